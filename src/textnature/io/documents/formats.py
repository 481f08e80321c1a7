"""The body text of a file that is one document."""

import re
from collections.abc import Callable

from textnature.io.documents.mail import count_messages, is_mail, split_mailbox
from textnature.io.documents.markup import extract_html_text, is_html
from textnature.io.documents.mime import extract_mail_text
from textnature.io.documents.pdf import extract_pdf_text
from textnature.io.documents.rtf import extract_rtf_text
from textnature.io.documents.word import extract_word_text
from textnature.io.documents.xml_text import extract_xml_text
from textnature.io.sources.archives import ARCHIVE_SUFFIXES
from textnature.io.sources.decoding import UnreadableError
from textnature.io.sources.files import File
from textnature.io.tables.formats import TABLE_READERS

_PROLOG_BYTES = 4096
# Skipped by suffix, so that large media files are never opened.
_MEDIA_SUFFIXES = (
    *(".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"),
    *(".avi", ".flac", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ogg", ".wav", ".webm"),
)
_SKIP_REASONS = (
    dict.fromkeys(_MEDIA_SUFFIXES, "a picture, sound or film; --binary compares any bytes")
    | dict.fromkeys(TABLE_READERS, "a table; name it on its own to read its rows")
    | dict.fromkeys(ARCHIVE_SUFFIXES, "an archive; name it on its own to read its files")
    | dict.fromkeys([".doc", ".odt", ".pages"], "a format that is not read; save it as .docx")
)


def is_document(file: File) -> bool:
    return file.suffix not in _SKIP_REASONS


def extract_text(file: File) -> str:
    if not is_document(file):
        raise UnreadableError(_SKIP_REASONS[file.suffix])
    try:
        return EXTRACTORS.get(file.suffix, _extract_by_content)(file)
    except RecursionError as error:
        raise UnreadableError("nested too deeply") from error


def detect_suffix(file: File) -> str:
    """The suffix of the format that the content has, if `file.suffix` does not determine one.

    Mail directories and crawlers save files with no suffix or an arbitrary one.
    """
    if file.suffix in (".txt", ".mbox", *EXTRACTORS) or not is_document(file):
        return file.suffix
    data = file.read_bytes()
    if is_mail(data):
        return ".mbox" if count_messages(data) > 1 else ".eml"
    if re.match(rb"%PDF-\d\.\d\s*[\r\n%]", data):
        return ".pdf"
    if data.startswith(rb"{\rtf1"):
        return ".rtf"
    if is_html(data[:_PROLOG_BYTES].decode("utf-8-sig", "replace")):
        return ".html"
    return file.suffix


def _extract_by_content(file: File) -> str:
    if file.suffix == ".txt":
        return file.read_text()
    loaded_file = File.from_bytes(file.id, file.read_bytes(), file.suffix)
    suffix = detect_suffix(loaded_file)
    if suffix == ".mbox":
        return "\n\n".join(map(extract_text, split_mailbox(loaded_file)))
    text = EXTRACTORS.get(suffix, File.read_text)(loaded_file)
    file.guessed_encoding = loaded_file.guessed_encoding
    # A page in UTF-16 is recognizable only after decoding.
    return extract_html_text(text) if suffix not in EXTRACTORS and is_html(text) else text


EXTRACTORS: dict[str, Callable[[File], str]] = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], lambda file: extract_html_text(file.read_text())),
    **dict.fromkeys([".xml", ".tei"], lambda file: extract_xml_text(file.read_text())),
    ".eml": lambda file: extract_mail_text(file.read_bytes()),
    ".pdf": lambda file: extract_pdf_text(file.read_bytes()),
    ".docx": lambda file: extract_word_text(file.id, file.read_bytes()),
    ".rtf": lambda file: extract_rtf_text(file.read_bytes()),
}
