"""Mail headers and licenses, which are recognized by their conventions alone."""

import re

_GUTENBERG_START = re.compile(
    r"^ *\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}|^\*END[* ]+THE SMALL PRINT.*",
    re.MULTILINE | re.IGNORECASE,
)
_GUTENBERG_END = re.compile(
    r"^ *(\*{3} ?)?END OF (TH(E|IS) )?PROJECT GUTENBERG", re.MULTILINE | re.IGNORECASE
)
# No license is longer, so a marker further from the ends belongs to the text.
_MAX_LICENSE_LENGTH = 40_000

_HEADER_BLOCK = re.compile(r"(From .*\n)?([A-Za-z][\w.-]*:.*\n([ \t]+\S.*\n)*){3,}(?=[ \t]*\n)")
_SENDER = re.compile(r"^From:.*@", re.MULTILINE | re.IGNORECASE)
_SUBJECT = re.compile(r"^Subject:(.*(\n[ \t].*)*)", re.MULTILINE | re.IGNORECASE)


def split_gutenberg_license(text: str) -> tuple[str, str]:
    """What stands outside Project Gutenberg's start and end markers, and what stands between."""
    if "Gutenberg" not in text and "GUTENBERG" not in text:
        return "", text
    opening = _GUTENBERG_START.finditer(text, 0, _MAX_LICENSE_LENGTH)
    start = max((marker.end() for marker in opening), default=0)
    closing = _GUTENBERG_END.search(text, max(start, len(text) - _MAX_LICENSE_LENGTH))
    end = closing.start() if closing else len(text)
    return text[:start] + text[end:], text[start:end]


def split_mail_header(text: str) -> tuple[str, str]:
    """The mail or news header that starts a text, and the subject and body, which are its own."""
    block = _HEADER_BLOCK.match(text)
    if not block or not _SENDER.search(block[0]):
        return "", text
    header, body = block[0], text[block.end() :]
    if subject := _SUBJECT.search(header):
        return header[: subject.start(1)] + header[subject.end() :], f"{subject[1]}\n{body}"
    return header, body
