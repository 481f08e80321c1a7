"""Selection of a short passage that represents a cluster."""

import re
from collections.abc import Iterator, Sequence

from textnature.reporting.excerpts import make_excerpt
from textnature.reporting.result_format import Document

_MAX_LENGTH = 180
_MIN_LENGTH = 30
_SELF_CONTAINED_BONUS = 0.9
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])")
_SYMBOL = re.compile(r"[\d<>{}\[\]()=|\\/_*#`~:;]")


def select_quote(documents: Sequence[Document], keywords: Sequence[str]) -> tuple[int, str] | None:
    """Return an index into `documents`, which are sorted most typical first, and its passage."""
    candidates = [
        (index, passage, bonus + _score_passage(passage, keywords))
        for index, document in enumerate(documents)
        for passage, bonus in _iter_passages(document)
    ]
    if not candidates:
        return None
    index, passage, _ = max(candidates, key=lambda candidate: candidate[2])
    return index, passage if len(passage) <= _MAX_LENGTH else make_excerpt(passage, _MAX_LENGTH)


def _iter_passages(document: Document) -> Iterator[tuple[str, float]]:
    """Yield each passage with its bonus: a title or a whole text needs no context."""
    excerpt = document.get("excerpt", "")
    if len(excerpt) <= _MAX_LENGTH:
        if excerpt:
            yield excerpt, _SELF_CONTAINED_BONUS
        return
    # A title ends with a blank line, which the excerpt has lost.
    title = " ".join(document.get("text", "")[: _MAX_LENGTH + 2].partition("\n\n")[0].split())
    if 0 < len(title) < _MAX_LENGTH - _MIN_LENGTH and excerpt.startswith(title):
        is_salutation = title.endswith((",", ":"))
        yield title, 0.0 if is_salutation else _SELF_CONTAINED_BONUS
        excerpt = excerpt.removeprefix(title).lstrip()
    yield from ((sentence, 0.0) for sentence in _SENTENCE_BOUNDARY.split(excerpt) if sentence)


def _score_passage(passage: str, keywords: Sequence[str]) -> float:
    """Score the leading keywords in `passage`, with penalties for code, fragments and length."""
    visible = passage[:_MAX_LENGTH].lower()
    keyword_score = sum(
        1 / rank for rank, keyword in enumerate(keywords[:5], 1) if keyword.lower() in visible
    )
    symbol_share = len(_SYMBOL.findall(visible)) / len(visible)
    length_penalty = 0.7 * (len(passage) < _MIN_LENGTH) + 0.7 * (len(passage) > _MAX_LENGTH)
    return keyword_score - 20 * symbol_share - length_penalty
