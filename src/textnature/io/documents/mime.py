"""The subject and body text of a MIME message."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from textnature.io.documents.markup import extract_html_text
from textnature.io.sources.decoding import UTF8_BOM, UnreadableError, decode_charset

if TYPE_CHECKING:
    from email.message import Message

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?:\s+(?==\?))?)+")
_EMBEDDED_MESSAGES = ("message/rfc822", "message/global", "message/news")
# Subtypes of text/* that a mail reader does not display as text.
_DATA_SUBTYPES = {
    "calendar",
    "css",
    "directory",
    "rfc822-headers",
    "rtf",
    "vcard",
    "x-vcard",
    "xml",
}
_SIGNATURE_SEPARATOR = "-- "


def extract_mail_text(data: bytes) -> str:
    """The subject and each inline text part, including those of forwarded messages."""
    from email import message_from_bytes
    from email.errors import MessageError

    try:
        texts = list(_iter_message_texts(message_from_bytes(data.removeprefix(UTF8_BOM))))
    except (MessageError, ValueError, LookupError, TypeError) as error:
        raise UnreadableError("a damaged message") from error
    if not texts:
        raise UnreadableError("a message with no subject or body text")
    return "\n\n".join(texts)


def _iter_message_texts(message: "Message") -> Iterator[str]:
    if subject := _decode_subject(message):
        yield subject
    yield from _iter_part_texts(message)


def _decode_subject(message: "Message") -> str:
    raw_value = next(
        (value for name, value in message.raw_items() if name.lower() == "subject"), ""
    )
    subject = re.sub(r"\r?\n", "", raw_value)
    if not subject.isascii() or "\x1b" in subject:
        # A header has no charset of its own, and senders use that of the body.
        charset = next(filter(None, message.get_charsets()), None)
        subject = decode_charset(subject.encode("ascii", "surrogateescape"), charset)
    return _ENCODED_WORDS.sub(_decode_words, subject).strip()


def _decode_words(match: re.Match[str]) -> str:
    """Decode a run of RFC 2047 encoded words; `email.policy` would use Python's charset names."""
    from email.errors import HeaderParseError
    from email.header import decode_header

    try:
        chunks = decode_header(match[0])
    except HeaderParseError:
        return match[0]  # Invalid base64, which mail readers display as it is.
    return "".join(
        decode_charset(chunk, charset.partition("*")[0]) for chunk, charset in chunks if charset
    )


def _iter_part_texts(part: "Message") -> Iterator[str]:
    content_type = part.get_content_type()
    children = cast("list[Message]", part.get_payload()) if part.is_multipart() else []
    if content_type in _EMBEDDED_MESSAGES:
        for child in children:
            yield from _iter_message_texts(_decode_embedded_message(part, child))
    elif part.get_content_disposition() == "attachment":
        return
    elif content_type == "multipart/alternative" and children:
        children = sorted(children, key=lambda child: child.get_content_type() != "text/plain")
        yield from next(filter(None, (list(_iter_part_texts(child)) for child in children)), [])
    elif content_type.startswith("multipart/") and children:
        for child in children:
            yield from _iter_part_texts(child)
    # A multipart body whose boundary is missing has no children, and is displayed as text.
    elif content_type.startswith(("text/", "multipart/")):
        text = "" if part.get_content_subtype() in _DATA_SUBTYPES else _decode_body(part)
        if text.strip():
            yield text


def _decode_embedded_message(part: "Message", child: "Message") -> "Message":
    """Undo base64 on a forwarded message, which RFC 2046 forbids and `email` leaves encoded."""
    from base64 import b64decode
    from email import message_from_bytes

    if child.keys() or str(part["content-transfer-encoding"]).strip().lower() != "base64":
        return child
    return message_from_bytes(b64decode(str(child.get_payload())))


def _decode_body(part: "Message") -> str:
    if encoding := part["content-transfer-encoding"]:
        # `email` does not recognize a value with trailing white space.
        part.replace_header("content-transfer-encoding", str(encoding).strip())
    text = decode_charset(cast(bytes, part.get_payload(decode=True)), part.get_content_charset())
    if part.get_content_subtype() == "html":
        return extract_html_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        return _unwrap_flowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text


def _unwrap_flowed(text: str, delete_space: bool) -> str:
    """Join the soft line breaks of format=flowed (RFC 3676, section 4)."""
    chunks: list[str] = []
    open_depth = None  # The quote depth of the previous line, if it ended in a soft break.
    for line in re.split(r"\r?\n", text):
        unquoted_line = line.lstrip(">")
        depth = len(line) - len(unquoted_line)
        content = unquoted_line.removeprefix(" ")
        is_separator = content == _SIGNATURE_SEPARATOR
        if depth != open_depth or is_separator:
            chunks.append(f"\n{'>' * depth} " if depth else "\n")
        is_flowed = content.endswith(" ") and not is_separator
        chunks.append(content[:-1] if is_flowed and delete_space else content)
        open_depth = depth if is_flowed else None
    return "".join(chunks).removeprefix("\n")
