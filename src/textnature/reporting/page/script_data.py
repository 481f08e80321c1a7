"""The data that the page's scripts read. Documents are columnar, and -1 is a missing index."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from textnature.output import NO_LABEL
from textnature.reporting.page.confusion import find_confused_pairs
from textnature.reporting.page.embedded_texts import find_truncated_rows
from textnature.reporting.page.legend import build_legend
from textnature.reporting.page.quotes import select_quote
from textnature.reporting.result_format import Cluster, Result
from textnature.trees.layout import compute_layout
from textnature.trees.tree import Tree
from textnature.utils.arrays import Floats

_MAX_THEME_COUNT = 15
# A level is named by its key in a document.
_MAIN_LEVEL = "cluster"


def build_script_data(result: Result, row_by_id: Mapping[str, int]) -> dict[str, Any]:
    documents = result["documents"]
    points = np.array([document["point"] for document in documents])
    labels = _list_labels(result)
    label_indices: dict[str | None, int] = {label: index for index, label in enumerate(labels)}
    facet = result.get("facet")
    timeline = result.get("timeline")
    facet_values = facet["values"] if facet else []
    columns: dict[str, list[Any]] = {
        "id": [document["id"] for document in documents],
        "label": [label_indices.get(document.get("label"), -1) for document in documents],
        "confidence": [document["confidence"] for document in documents],
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "neighbors": [document["neighbours"] for document in documents],
        "facet": _index_column(result, "facet", range(len(facet_values))),
        "period": _index_column(
            result, "period", range(len(timeline["periods"]) if timeline else 0)
        ),
    }
    levels = {}
    for level, clusters in _list_levels(result).items():
        columns[level] = _index_column(result, level, [entry["cluster"] for entry in clusters])
        levels[level] = _describe_clusters(
            result, level, clusters, columns[level], points, row_by_id
        )
    pairs = find_confused_pairs(columns["label"], columns["neighbors"])
    return {
        "documents": columns,
        "levels": levels,
        "themeLevel": _select_theme_level(result, columns),
        "maxThemeCount": _MAX_THEME_COUNT,
        "by": result["by"],
        "structure": result.get("structure"),
        "labels": _describe_legend(labels, columns["label"], points),
        "noLabel": NO_LABEL,
        "hasCategories": "attribution" not in result
        and any("predicted_label" in document for document in documents),
        "predictions": _list_predictions(result),
        "accuracyByLabel": result["attribution"].get("accuracy_by_label", {})
        if "attribution" in result
        else {},
        "confusedPairs": [asdict(pair) for pair in pairs],
        "labelErrors": [
            {"row": row_by_id[error["id"]], "label": error["label"], "votes": error["neighbours"]}
            for error in result["suspects"]
        ],
        "facetColumn": facet["column"] if facet else None,
        "facetValues": _describe_legend(facet_values, columns["facet"], points),
        "timeline": timeline,
        "hasTexts": "excerpt" in documents[0],
        "truncatedRows": find_truncated_rows(documents),
        "phrases": result["evidence"]["phrases"],
        "phraseOwner": "label" if result["basis"] == "labels" else "group",
        "setAside": result["set_aside"],
        "skipped": result["skipped"],
        "tree": _build_tree_data(result),
        "distances": result.get("distances"),
    }


def _list_labels(result: Result) -> list[str]:
    counts = Counter(filter(None, (document.get("label") for document in result["documents"])))
    return sorted(counts, key=lambda label: (-counts[label], label))


def _list_levels(result: Result) -> dict[str, list[Cluster]]:
    """Return the clusters of each level, coarsest level and largest cluster first."""
    levels = {
        "coarser": result["levels"].get("coarser", []),
        _MAIN_LEVEL: result["clusters"],
        "finer": result["levels"].get("finer", []),
    }
    return {
        level: sorted(clusters, key=lambda cluster: -cluster["size"])
        for level, clusters in levels.items()
        if clusters or level == _MAIN_LEVEL
    }


def _select_theme_level(result: Result, columns: Mapping[str, list[Any]]) -> str:
    """Return the level of the first screen, which must cover every document that has a cluster."""
    if len(result["clusters"]) <= _MAX_THEME_COUNT or "coarser" not in columns:
        return _MAIN_LEVEL
    pairs = zip(columns[_MAIN_LEVEL], columns["coarser"], strict=True)
    return _MAIN_LEVEL if any(main >= 0 > coarser for main, coarser in pairs) else "coarser"


def _index_column(result: Result, key: str, values: list[int] | range) -> list[int]:
    """Return the index in `values` of each document's `key`."""
    indices: dict[object, int] = {value: index for index, value in enumerate(values)}
    return [indices.get(document.get(key), -1) for document in result["documents"]]


def _describe_legend(names: list[str], indices: list[int], points: Floats) -> list[dict[str, Any]]:
    return [asdict(entry) for entry in build_legend(names, np.array(indices), points)]


def _describe_clusters(
    result: Result,
    level: str,
    clusters: list[Cluster],
    indices: list[int],
    points: Floats,
    row_by_id: Mapping[str, int],
) -> list[dict[str, Any]]:
    trends = (
        result.get("trends") if level == _MAIN_LEVEL else result.get("level_trends", {}).get(level)
    )
    directions = {trend["cluster"]: trend["direction"] for trend in trends or []}
    # None if the level was not tested.
    default_direction = None if trends is None else "steady"
    entries = _describe_legend([cluster["name"] for cluster in clusters], indices, points)
    for entry, cluster in zip(entries, clusters, strict=True):
        typical_rows = [row_by_id[id] for id in cluster["typical"] if id in row_by_id]
        quote = select_quote(
            [result["documents"][row] for row in typical_rows], cluster["keywords"]
        )
        entry.update(
            number=cluster["cluster"],
            size=cluster["size"],
            keywords=cluster["keywords"],
            stability=cluster["stability"],
            typicalRow=typical_rows[0] if typical_rows else None,
            quote={"row": typical_rows[quote[0]], "text": quote[1]} if quote else None,
            direction=directions.get(cluster["cluster"], default_direction),
        )
    return entries


def _list_predictions(result: Result) -> list[dict[str, Any]]:
    return [
        {
            "row": row,
            "label": document["predicted_label"],
            "nearest": document.get("nearest_label"),
            "probability": document.get("probability"),
            "margin": document.get("margin"),
        }
        for row, document in enumerate(result["documents"])
        if "predicted_label" in document
    ]


def _build_tree_data(result: Result) -> dict[str, Any] | None:
    if "tree" not in result:
        return None
    tree = Tree(np.array(result["tree"]["joins"]))
    coordinates = compute_layout(tree)
    return {
        "parents": coordinates.parents.tolist(),
        "x": coordinates.x.round(4).tolist(),
        "y": coordinates.y.round(2).tolist(),
        "order": np.argsort(coordinates.y[: tree.leaf_count]).tolist(),
        "support": result["tree"].get("support"),
    }
