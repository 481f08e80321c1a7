"""The text of a PDF."""

import re
from contextlib import closing

from textnature.io.documents.hyphenation import LINE_END_HYPHEN, resolve_hyphens
from textnature.io.sources.decoding import UnreadableError, require_extra

# PDFium does not mark a hyphen at the end of a page, nor one that a space follows.
_UNMARKED_HYPHEN = re.compile(r"(?<=[^\W\d])[-\u2010\xad] ?\r?\n(?=[^\W\d])")


def extract_pdf_text(data: bytes) -> str:
    with require_extra("documents"):
        import pypdfium2
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            text = "\n".join(page.get_textpage().get_text_range() for page in pdf)
    except pypdfium2.PdfiumError as error:
        raise UnreadableError("damaged, or protected by a password") from error
    if not text.strip():
        raise UnreadableError("a PDF without text, such as a scan; run OCR on it first")
    return resolve_hyphens(_UNMARKED_HYPHEN.sub(LINE_END_HYPHEN, text))
