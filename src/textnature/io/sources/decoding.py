"""Decoding and normalizing text, and the error for an unreadable file."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import chardet

from textnature.exceptions import InputError
from textnature.utils.extras import format_install_command

UTF8_BOM = b"\xef\xbb\xbf"
# Bell, backspace and end-of-file marks, which chardet would classify as binary data.
_TERMINAL_CODES = bytes.maketrans(b"\a\b\x1a", b"   ")
# Obsolete 7-bit encodings whose escapes occur in ASCII text, such as `~{~a~}` in Lisp.
_ASCII_ESCAPE_ENCODINGS = ("hz", "utf-7")
# UTF-8, and the OEM and ANSI code pages in which archivers on Windows write file names.
_NAME_ENCODINGS = (
    *("utf-8", "cp850", "cp852", "cp857", "cp737", "cp775", "cp862", "cp866", "cp720", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "cp1250", "cp1251", "cp1252"),
)
# Mail in these charsets often has 8-bit bytes of another one.
_UNSPECIFIED_CHARSETS = ("us-ascii", "ascii")
# The WHATWG decoders accept more than Python's codecs of the same name.
_SUPERSET_CODECS = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext", "utf-16-le": "utf-16"}


class UnreadableError(Exception):
    """One file cannot be used. The message is the reason, as a phrase."""


@contextmanager
def require_readable(name: str) -> Iterator[None]:
    """Convert UnreadableError to InputError, for a file that cannot be skipped."""
    try:
        yield
    except UnreadableError as error:
        raise InputError(f"Cannot read {name} ({error}); fix it or pass another file.") from error


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Convert ImportError to an UnreadableError with the install command for `extra`."""
    try:
        yield
    except ImportError as error:
        raise UnreadableError(f"needs a reader: {format_install_command(extra)}") from error


def decode_bytes(data: bytes) -> tuple[str, str]:
    """The text and the name of its encoding."""
    printable_data = (
        data.translate(_TERMINAL_CODES).replace(b"\x1b[", b" [").replace(b"\x1b]", b" ]")
    )
    encoding = chardet.detect(
        printable_data,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_ASCII_ESCAPE_ENCODINGS,
    )["encoding"]
    if encoding is None:
        raise UnreadableError("not text; --binary compares any bytes")
    return data.decode(encoding, "replace").rstrip("\x1a"), encoding


def decode_charset(data: bytes, charset: str | None) -> str:
    """Decode `data` as mail readers do for the label `charset`: `iso-8859-1` is Windows-1252."""
    import webencodings

    if charset is None or charset in _UNSPECIFIED_CHARSETS:
        return decode_bytes(data)[0]
    encoding = webencodings.lookup(charset)
    # WHATWG omits or blocks some charsets of mail, such as UTF-7 and ISO-2022-KR.
    codec = encoding.codec_info.name if encoding and encoding.name != "replacement" else charset
    try:
        return data.decode(_SUPERSET_CODECS.get(codec, codec), "replace")
    except (LookupError, ValueError):  # Not a charset, such as `unknown-8bit` or `default`.
        return decode_bytes(data)[0]


def detect_name_encoding(names: Iterable[bytes]) -> str:
    """One encoding for all the non-ASCII names of an archive; one name is too short a sample."""
    sample = b"".join(dict.fromkeys(names))  # Spaces would make Chinese names look Korean.
    result = chardet.detect(
        sample, max_bytes=len(sample) or 1, compat_names=False, include_encodings=_NAME_ENCODINGS
    )
    return result["encoding"] or "cp437"


def normalize_text(text: str) -> str:
    """Convert to NFC with Unix newlines; drop the BOM; replace NBSP and lone surrogates."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    text = text.encode(errors="replace").decode().lstrip("\ufeff").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)
