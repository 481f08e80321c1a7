"""Reversible escaping of ids for formats with reserved characters."""

import re
from urllib.parse import quote

_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_SPACES = " \t\x1f\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_BYTE_ORDER_MARK = "\ufeff"


class PercentCodec:
    """Percent-encodes line ends and `reserved`, and `%` only where it would start an escape."""

    def __init__(self, reserved: str = "") -> None:
        reserved += _LINE_ENDS + _BYTE_ORDER_MARK
        self._characters = {quote(character): character for character in reserved + "%"}
        codes = "|".join(self._characters)
        self._code = re.compile(codes)
        self._reserved = re.compile(f"[{re.escape(reserved)}]|(?={codes})%")

    def encode(self, name: str) -> str:
        return self._reserved.sub(lambda match: quote(match[0]), name)

    def decode(self, text: str) -> str:
        return self._code.sub(lambda match: self._characters[match[0]], text)


LINE_CODEC = PercentCodec()
WORD_CODEC = PercentCodec(_SPACES)
