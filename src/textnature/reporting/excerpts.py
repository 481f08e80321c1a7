"""The texts and excerpts that result.json holds."""

from collections.abc import Sequence

# Characters in all whole texts: 20,000 documents of 2,500 each.
MAX_TOTAL_LENGTH = 50_000_000
# Limits of the excerpts.
_TOTAL_BYTES = 4_500_000
_MIN_BYTES = 100
_MAX_BYTES = 3_000
# Longer texts usually start with a title page, so their excerpt starts at the midpoint.
_LONG_TEXT_LENGTH = 30_000


def describe_texts(originals: Sequence[str], analyzed: Sequence[str]) -> list[dict[str, object]]:
    """Return the keys of each document in result.json that hold its text."""
    max_length = find_max_length([len(text) for text in originals], MAX_TOTAL_LENGTH)
    entries = []
    for text, excerpt in zip(originals, make_excerpts(analyzed), strict=True):
        entry: dict[str, object] = {"excerpt": excerpt}
        # Without `text`, an author's own ellipsis would be read as truncation.
        if text != excerpt or has_ellipsis(excerpt):
            entry["text"] = text[:max_length]
            if len(text) > max_length:
                entry["text_length"] = len(text)
        entries.append(entry)
    return entries


def find_max_length(lengths: Sequence[int], max_total: int) -> int:
    """Return the largest limit at which the truncated `lengths` sum to at most `max_total`."""
    remaining_total = max_total
    for index, length in enumerate(sorted(lengths)):
        equal_share = remaining_total // (len(lengths) - index)
        if length > equal_share:
            return equal_share
        remaining_total -= length
    return max_total


def has_ellipsis(excerpt: str) -> bool:
    """Return whether `excerpt` has the mark with which `make_excerpt` shows truncation."""
    return excerpt.startswith("… ") or excerpt.endswith(" …")


def make_excerpts(texts: Sequence[str]) -> list[str]:
    max_bytes = min(_MAX_BYTES, max(_MIN_BYTES, _TOTAL_BYTES // len(texts)))
    return [
        make_excerpt(text, max_bytes, len(text) // 2 if len(text) > _LONG_TEXT_LENGTH else 0)
        for text in texts
    ]


def make_excerpt(text: str, max_bytes: int, start: int = 0) -> str:
    """Return about `max_bytes` of UTF-8 from `start` on one line, with ellipses where truncated."""
    stop = start + 4 * max_bytes  # Allows for whitespace, which is collapsed.
    collapsed = " ".join(text[start:stop].split())
    snippet = collapsed.encode(errors="replace")[:max_bytes].decode(errors="ignore")
    if len(snippet) < len(collapsed) or stop < len(text):
        head, _, last_word = snippet.rpartition(" ")
        snippet = f"{head if len(last_word) < len(head) else snippet} …"
    if start:
        first_word, _, tail = snippet.partition(" ")
        snippet = f"… {tail if len(first_word) < len(tail) else snippet}"
    return snippet
