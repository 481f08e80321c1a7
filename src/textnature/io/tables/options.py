"""The user's options for reading a table, and the column names that are recognized by default."""

import re
from dataclasses import dataclass

from textnature.io.sources.decoding import normalize_text
from textnature.io.tables.cells import MAX_NAME_LENGTH

TEXT_NAMES = {"text", "texts", "fulltext", "body", "content", "contents", "document", "sentence"}
TEXT_NAMES |= {"abstract", "article", "comment", "description", "message", "post", "review"}
LABEL_NAMES = {"label", "labels", "class", "category", "target", "group", "tag"}
LABEL_NAMES |= {"author", "topic", "genre", "sentiment"}
ID_NAMES = {"id", "docid", "documentid", "identifier", "key", "file", "filename", "uuid"}
# These identify a header row, but not the role of a column.
_OTHER_NAMES = {"title", "subject", "summary", "question", "answer", "name", "date", "url"}
_OTHER_NAMES |= {"comments", "feedback", "headline", "notes", "response", "tweet"}
_KNOWN_NAMES = TEXT_NAMES | LABEL_NAMES | ID_NAMES | _OTHER_NAMES
NO_HEADER = 0


@dataclass(frozen=True)
class TableOptions:
    """Columns are given by name, or by number from 1."""

    text: tuple[str, ...] = ()
    label: str | None = None
    id: str | None = None
    # The header's row number from 1, as a spreadsheet shows it, or NO_HEADER.
    header: int | None = None
    guess_labels: bool = True
    # Names from the table that this one is compared with: its text and id columns, which are used
    # here if they exist, and all its columns, none of which is otherwise guessed to be the text.
    reference_text_columns: tuple[str, ...] = ()
    reference_id_columns: tuple[str, ...] = ()
    reference_header: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name in (*self.text, self.label, self.id) if name is not None]

    def is_requested_name(self, cell: str) -> bool:
        names = [name for name in self.columns if not name.isdecimal()]
        return any(len(cell) <= 2 * len(n) + 10 and fold_name(cell) == fold_name(n) for n in names)

    def is_text_name(self, cell: str) -> bool:
        return cell in self.text or (len(cell) <= MAX_NAME_LENGTH and fold_name(cell) in TEXT_NAMES)

    def is_column_name(self, cell: str) -> bool:
        return is_known_name(cell) or self.is_requested_name(cell)


def is_known_name(cell: str) -> bool:
    return len(cell) <= MAX_NAME_LENGTH and fold_name(cell) in _KNOWN_NAMES


def fold_name(name: str) -> str:
    """A column's name without letter case and word separators."""
    return re.sub(r"[\s_-]", "", normalize_text(name)).casefold()
