"""A workbook's summary row for the documents of one cluster, and their quotes."""

from collections.abc import Sequence

from textnature.corpus.corpus import Corpus
from textnature.output.workbook import SummaryRow
from textnature.reporting.excerpts import make_excerpt

NUMERIC_COLUMNS = (
    "cluster", "confidence", "coarser_cluster", "finer_cluster", "margin", "probability",
)  # fmt: skip
_QUOTE_BYTES = 240
_QUOTE_COUNT = 3


def summarize_members(
    corpus: Corpus,
    rows: Sequence[int],
    number: int | None,
    name: str,
    direction: str | None = None,
) -> SummaryRow:
    """`rows` are sorted by confidence, the highest first."""
    quotes = select_quotes(corpus, rows, name)
    return SummaryRow(number, name, len(rows), len(rows) / len(corpus), direction, quotes)


def select_quotes(corpus: Corpus, rows: Sequence[int], name: str) -> list[str]:
    """Excerpts of the first distinct texts, preferring those with the keywords in `name`."""
    if corpus.binary:
        return []
    keywords = name.lower().split(", ")
    excerpts = dict.fromkeys(make_excerpt(corpus.texts[row], _QUOTE_BYTES) for row in rows[:100])
    ranked = sorted(excerpts, key=lambda text: -sum(word in text.lower() for word in keywords))
    return ranked[:_QUOTE_COUNT]
