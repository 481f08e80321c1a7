"""The page that compares a new period with the one that the clusters were fitted on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from textnature.api.assign_clusters import ClusterAssignment, ClusterShare
from textnature.api.trends import Facet, Timeline
from textnature.corpus.corpus import Corpus
from textnature.reporting.member_summary import select_quotes
from textnature.reporting.page.rendering import get_environment, read_styles

_MAX_FACET_VALUE_COUNT = 8


@dataclass(frozen=True)
class _Members:
    """The new documents of one cluster, one new cluster, or none."""

    size: int
    quotes: list[str]
    # Their share of each period that has documents, and of each of the commonest facet values.
    period_shares: list[float]
    facet_shares: list[float]


def render_comparison(
    new: Corpus,
    result: ClusterAssignment,
    timeline: Timeline | None,
    facet: Facet | None,
    has_excerpts: bool,
) -> bytes:
    """The page has no script. Without `has_excerpts`, it quotes no text and names no file."""
    topic_rows, rows_by_cluster = result.group_rows()
    period_indices = timeline.period_indices if timeline else ()
    value_indices = facet.value_indices if facet else ()
    period_sizes = _count_indices(period_indices)
    value_sizes = dict(list(_count_indices(value_indices).items())[:_MAX_FACET_VALUE_COUNT])

    def describe_members(rows: list[int], name: str = "") -> _Members:
        return _Members(
            len(rows),
            select_quotes(new, rows, name) if has_excerpts else [],
            _compute_shares(period_indices, period_sizes, rows),
            _compute_shares(value_indices, value_sizes, rows),
        )

    shares = sorted(result.shares, key=_get_sort_key)
    page = get_environment().get_template("comparison.html")
    return page.render(
        name=PurePath(new.name).name if has_excerpts else None,
        size=len(new),
        skipped_count=len(new.skipped),
        result=result,
        clusters=[(e, describe_members(rows_by_cluster[e.number], e.name)) for e in shares],
        new_clusters=[
            (entry, describe_members(rows, entry.name))
            for entry, rows in zip(result.new_clusters, topic_rows, strict=True)
        ],
        unassigned=describe_members(rows_by_cluster[None][::-1]),
        max_share=max(0.01, *(max(entry.share, entry.earlier_share or 0) for entry in shares)),
        timeline=timeline,
        facet=facet,
        facet_values=[facet.values[index] for index in value_sizes] if facet else [],
        style=read_styles("base", "comparison"),
    ).encode(errors="replace")


def _get_sort_key(entry: ClusterShare) -> tuple[float, float]:
    """The significant changes come first, the largest first; then the others by size."""
    change = abs(entry.share - (entry.earlier_share or 0)) if entry.direction else 0
    return -change, -entry.share


def _count_indices(indices: Sequence[int | None]) -> dict[int, int]:
    return dict(sorted(Counter(index for index in indices if index is not None).items()))


def _compute_shares(
    indices: Sequence[int | None], sizes: dict[int, int], rows: list[int]
) -> list[float]:
    counts = Counter(indices[row] for row in rows if indices)
    return [counts[index] / size for index, size in sizes.items()]
