"""The texts in the page. They are compressed, and decoded after the first screen is drawn."""

import json
import unicodedata
import zlib
from base64 import b64encode
from collections.abc import Sequence

from textnature.reporting.excerpts import has_ellipsis
from textnature.reporting.result_format import Document

# Higher levels take several times as long, and save about a tenth.
_COMPRESSION_LEVEL = 3


def encode_texts(documents: Sequence[Document]) -> str:
    """Return base64 of deflated JSON: the excerpts, and the texts, null where they are the same."""
    columns = [
        [_normalize_text(document.get("excerpt", "")) for document in documents],
        [
            _normalize_text(document["text"]) if "text" in document else None
            for document in documents
        ],
    ]
    payload = json.dumps(columns, ensure_ascii=False).encode(errors="replace")
    return b64encode(zlib.compress(payload, _COMPRESSION_LEVEL)).decode()


def find_truncated_rows(documents: Sequence[Document]) -> dict[int, int | None]:
    """Map each row with a partial text to its full length, or None if only an excerpt is stored."""
    return {
        row: document.get("text_length")
        for row, document in enumerate(documents)
        if "text_length" in document
        or ("text" not in document and has_ellipsis(document.get("excerpt", "")))
    }


def _normalize_text(text: str) -> str:
    """Use composed characters, as keyboards do, so that a query matches."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
