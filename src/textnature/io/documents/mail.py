"""Finding messages: in a file without a mail suffix, and in an mbox file."""

import re

from textnature.io.sources.decoding import UTF8_BOM, UnreadableError
from textnature.io.sources.files import File

_HEADER_BLOCK = re.compile(rb"(?:From .*\n)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++)(?:\r?\n|\Z)")
_SENDER_ADDRESS = re.compile(rb"^from:.*(\n[ \t].*)?@", re.MULTILINE)
# A typed memo may have the visible fields, but only software writes the transport ones.
_VISIBLE_FIELDS = {b"from", b"to", b"subject", b"date", b"newsgroups", b"content-type"}
_TRANSPORT_FIELDS = {
    b"content-transfer-encoding",
    b"message-id",
    b"mime-version",
    b"received",
    b"return-path",
}
# A message starts at a "From " line that a header follows.
_MESSAGE_START = re.compile(rb"^From .*\n(?=[!-9;-~]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def is_mail(data: bytes) -> bool:
    """Whether `data` starts with the header block of a mail or news message."""
    block = _HEADER_BLOCK.match(data.removeprefix(UTF8_BOM))
    if block is None:
        return False
    header = block[1].lower()
    fields = {line.partition(b":")[0] for line in header.split(b"\n")}
    fields &= _VISIBLE_FIELDS | _TRANSPORT_FIELDS
    return len(fields) > 1 and bool(fields & _TRANSPORT_FIELDS or _SENDER_ADDRESS.search(header))


def count_messages(data: bytes) -> int:
    """The number of messages, or 0 if `data` does not start with one."""
    data = data.removeprefix(UTF8_BOM)
    return len(_MESSAGE_START.findall(data)) if _MESSAGE_START.match(data) else 0


def split_mailbox(mailbox: File) -> list[File]:
    """Each message of an mbox file, with the id `MAILBOX/NUMBER`."""
    preamble, *contents = _MESSAGE_START.split(mailbox.read_bytes().removeprefix(UTF8_BOM))
    if preamble.strip() or not contents:
        raise UnreadableError("not in mbox format")
    return [
        File.from_bytes(f"{mailbox.id}/{number}", _unescape_message(content), ".eml")
        for number, content in enumerate(contents, 1)
    ]


def _unescape_message(message: bytes) -> bytes:
    """Undo what a mailbox adds: `>` before "From ", and a blank line at the end."""
    if message.endswith((b"\n\n", b"\n\r\n")):
        message = message[:-1].removesuffix(b"\r")
    return _ESCAPED_FROM.sub(rb"\1", message)
