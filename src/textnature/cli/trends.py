"""The options and the terminal lines for dates, trends and facets."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.terminal import format_table

if TYPE_CHECKING:
    from textnature.api.trends import Facet, Timeline
    from textnature.stats.trends import PeriodShare, Trend

_MAX_TREND_ROWS = 20
_MAX_FACET_ROWS = 8
_MAX_VALUE_LENGTH = 30


@Parameter(name="*", group="Trends and facets")
@dataclass(frozen=True, kw_only=True)
class TrendOptions:
    date: Annotated[
        str | None, Parameter(help="The column that holds the dates; found by default.")
    ] = None
    date_order: Annotated[
        str | None, Parameter(help="dmy, mdy or ymd, for dates such as 03/04/24.")
    ] = None
    facet: Annotated[
        str | None, Parameter(help="A column by whose values to break down the groups.")
    ] = None


DEFAULT_TREND_OPTIONS = TrendOptions()


def format_trends(
    timeline: "Timeline", trends: Sequence["Trend"], names: Mapping[int, str]
) -> Iterator[str]:
    """Yield the time axis and the trends, the largest change first. `names` is by cluster."""
    yield (
        f"By {timeline.unit} of '{timeline.column}', from {timeline.starts[0]} to "
        f"{timeline.starts[-1]}"
        + (":" if trends else ", no group's share rises or falls beyond chance.")
    )
    if not trends:
        return
    shares = {trend.cluster: _compute_half_shares(trend.periods) for trend in trends}
    ranked = sorted(trends, key=lambda t: -abs(shares[t.cluster][1] - shares[t.cluster][0]))
    yield from format_table(
        ("Group", "Trend", "First half", "Second half", "Name"),
        (
            (
                trend.cluster,
                trend.direction,
                *(f"{share:.1%}" for share in shares[trend.cluster]),
                names[trend.cluster],
            )
            for trend in ranked[:_MAX_TREND_ROWS]
        ),
    )
    if len(trends) > _MAX_TREND_ROWS:
        yield f"  and {len(trends) - _MAX_TREND_ROWS:,} smaller; --json gives them all."


def format_facet(
    facet: "Facet", cluster_numbers: Sequence[int | None], names: Mapping[int, str]
) -> Iterator[str]:
    """Yield the most frequent values, each with its most overrepresented cluster."""
    value_sizes = Counter(facet.value_indices)
    cluster_sizes = Counter(cluster_numbers)
    counts = Counter(zip(facet.value_indices, cluster_numbers, strict=True))
    rows = []
    for index, value in enumerate(facet.values[:_MAX_FACET_ROWS] if names else ()):
        shares = {
            number: (
                counts[index, number] / value_sizes[index],
                cluster_sizes[number] / len(cluster_numbers),
            )
            for number in names
        }
        number = max(shares, key=lambda number: shares[number][0] - shares[number][1])
        percentages = (f"{share:.1%}" for share in shares[number])
        label = value if len(value) <= _MAX_VALUE_LENGTH else f"{value[: _MAX_VALUE_LENGTH - 1]}…"
        rows.append((label, value_sizes[index], number, *percentages, names[number]))
    yield f"By '{facet.column}', with the group that is most overrepresented in each value:"
    yield from format_table(("Value", "Size", "Group", "Share", "Overall", "Name"), rows)
    if len(facet.values) > _MAX_FACET_ROWS:
        yield f"  and {len(facet.values) - _MAX_FACET_ROWS:,} more; -o and --json give them all."


def _compute_half_shares(periods: Sequence["PeriodShare"]) -> list[float]:
    """The share before and after the period boundary that is nearest to the median document."""
    totals = list(accumulate(period.size for period in periods))
    split = min(range(1, len(periods)), key=lambda index: abs(2 * totals[index - 1] - totals[-1]))
    return [
        sum(period.share * period.size for period in half) / sum(period.size for period in half)
        for half in (periods[:split], periods[split:])
    ]
