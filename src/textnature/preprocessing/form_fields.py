"""The "Name: value" fields of a form that many texts were entered in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import median

_FIELD_PATTERN = re.compile(r"^[*_]{0,2}+([^\W\d][\w ()/'-]{0,39}+)[*_]{0,2}+[:：](?!//)(.*)", re.M)
_MIN_FIELD_COUNT = 2
MAX_FORM_LENGTH = 10_000
# The median value of a field such as a name, a date or a menu choice is no longer than this.
_MAX_METADATA_LENGTH = 25


def find_form_fields(texts: Iterable[str], min_count: int) -> dict[str, bool]:
    """Map each field name of at least `min_count` texts to whether its values are free text."""
    values: defaultdict[str, list[str]] = defaultdict(list)
    for text in texts:
        fields = _match_fields(text)
        for field in fields if len(fields) >= _MIN_FIELD_COUNT else ():
            values[field[1]].append(field[2].strip())
    return {
        name: median(len(value.encode()) for value in values[name]) > _MAX_METADATA_LENGTH
        for name in sorted(values)
        if len(values[name]) >= min_count
    }


def split_form_fields(text: str, is_free_text: Mapping[str, bool]) -> tuple[str, str]:
    """Return the field names and metadata values in `text`, and the rest.

    A record of nothing but short fields keeps all its values.
    """
    fields = [field for field in _match_fields(text) if field[1] in is_free_text]
    if len(fields) < _MIN_FIELD_COUNT:
        return "", text
    metadata_length = sum(len(field[0]) for field in fields if not is_free_text[field[1]])
    has_free_text = len(text) - metadata_length > _MAX_METADATA_LENGTH
    kept = []
    removed = []
    offset = 0
    for field in fields:
        is_metadata = has_free_text and not is_free_text[field[1]]
        # An unusually long value is an answer, even in a field that most leave short.
        is_metadata &= len(field[2]) <= 2 * _MAX_METADATA_LENGTH
        kept.append(text[offset : field.start()])
        offset = field.end() if is_metadata else field.start(2)
        removed.append(text[field.start() : offset])
    return "\n".join(removed), "".join(kept) + text[offset:]


def _match_fields(text: str) -> list[re.Match[str]]:
    """A name that recurs in `text` is a speaker in a dialogue, not a field."""
    if len(text) > MAX_FORM_LENGTH or "\n" not in text or not (":" in text or "：" in text):
        return []
    fields = list(_FIELD_PATTERN.finditer(text))
    counts = Counter(field[1] for field in fields)
    return [field for field in fields if counts[field[1]] == 1]
