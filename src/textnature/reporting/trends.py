"""The trends in a result, recomputed from its documents."""

from typing import Any

import msgspec

from textnature.reporting.result_format import Result, Trend
from textnature.stats.trends import find_trends


def update_trends(result: Result) -> None:
    """Set `trends` and `level_trends` from the documents' current clusters, if there are dates."""
    if "timeline" not in result:
        return
    documents: list[Any] = result["documents"]
    starts = [period["start"] for period in result["timeline"]["periods"]]
    period_indices = [document.get("period") for document in documents]
    groups = [document.get("counted_with", row) for row, document in enumerate(documents)]

    def compute_trends(key: str) -> list[Trend]:
        numbers = [document.get(key) for document in documents]
        trends = find_trends(numbers, period_indices, starts, groups)
        return msgspec.convert([trend.to_dict() for trend in trends], list[Trend])

    result["trends"] = compute_trends("cluster")
    result["level_trends"] = {name: compute_trends(name) for name in result["levels"]}
