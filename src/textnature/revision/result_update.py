"""Bringing a result.json in line with edited clusters."""

from typing import Any

import msgspec
import numpy as np

from textnature.exceptions import InputError
from textnature.metrics.partitions import score_partition
from textnature.model.baseline import UNASSIGNED
from textnature.reporting.redaction import redact_result
from textnature.reporting.result_format import VERSION, Cluster, Phrases, Result
from textnature.reporting.trends import update_trends
from textnature.revision.edits import Editor
from textnature.revision.hierarchy import LEVEL_NAMES, Level
from textnature.revision.stored_run import StoredRun
from textnature.utils.arrays import Ints


def update_result(result: Result, editor: Editor) -> Result:
    """The map, the neighbors and the verdict do not depend on the clusters, and stay."""
    if len(result["documents"]) != len(editor.history.ids):
        raise InputError(
            f"The files in {editor.run.directory} are from different runs; run analyze again."
        )
    result_rows = np.array(editor.run.input_indices)
    hierarchy = editor.hierarchy
    old_clusters = _index_by_members(result)
    documents: list[dict[str, Any]] = [
        {key: value for key, value in document.items() if key not in LEVEL_NAMES}
        | {"cluster": None}
        for document in result["documents"]
    ]
    ids = [documents[row]["id"] for row in result_rows]
    clusters = {}
    for key, level in {"cluster": hierarchy.main, **hierarchy.levels}.items():
        for row, number in zip(result_rows.tolist(), level.numbers.tolist(), strict=True):
            if number != UNASSIGNED:
                documents[row][key] = number
        clusters[key] = _describe_level(level, result_rows, ids, old_clusters, editor)
    for row in result_rows[editor.is_moved_by_user]:
        documents[row]["confidence"] = 1.0
    for row, label in zip(result_rows, editor.name_categories() or (), strict=False):
        documents[row]["predicted_label"] = label
    fields: dict[str, Any] = dict(result) | {"documents": documents}
    fields["clusters"] = clusters.pop("cluster")
    fields["levels"] = clusters
    if any(document["cluster"] is None for document in documents):
        fields["format_version"] = VERSION
    updated: Result = msgspec.convert(fields, Result)
    updated["evidence"]["phrases"] = _rename_phrases(result, updated)
    if agreement := updated["agreement"]:
        labelled = [document for document in documents if "label" in document]
        agreement["ami"] = score_partition(
            [document["label"] for document in labelled],
            [document["cluster"] or UNASSIGNED for document in labelled],
        ).ami
    if len(updated["clusters"]) > 1 and result.get("structure") == "none":
        updated["structure"] = "weak"
    update_trends(updated)
    return redact_result(updated) if _is_redacted(result, editor.run) else updated


def _is_redacted(result: Result, run: StoredRun) -> bool:
    return not run.model.binary and "excerpt" not in result["documents"][0]


def _index_by_members(result: Result) -> dict[bytes, Cluster]:
    """The clusters of all levels, by the sorted indices of their documents."""
    clusters = {}
    for key, entries in {**result["levels"], "cluster": result["clusters"]}.items():
        numbers = np.array([document.get(key) or UNASSIGNED for document in result["documents"]])
        for entry in entries:
            clusters[np.flatnonzero(numbers == entry["cluster"]).tobytes()] = entry
    return clusters


def _rename_phrases(old: Result, new: Result) -> list[Phrases]:
    """Phrases of a cluster follow its name, and lapse when its members change."""
    if old["basis"] == "labels":
        return old["evidence"]["phrases"]
    old_clusters = _index_by_members(old | {"levels": {}})
    new_names = {
        old_clusters[members]["name"]: entry["name"]
        for members, entry in _index_by_members(new | {"levels": {}}).items()
        if members in old_clusters
    }
    phrases = old["evidence"]["phrases"]
    return [
        {**entry, "of": new_names[entry["of"]]} for entry in phrases if entry["of"] in new_names
    ]


def _describe_level(
    level: Level,
    result_rows: Ints,
    ids: list[str],
    old_clusters: dict[bytes, Cluster],
    editor: Editor,
) -> list[dict[str, Any]]:
    """A cluster with the members of an earlier one, of any level, keeps its description."""
    members = {number: np.flatnonzero(level.numbers == number) for number in level.names}
    matches = {n: old_clusters.get(np.sort(result_rows[members[n]]).tobytes()) for n in members}
    changed = [number for number, match in matches.items() if match is None]
    keywords = editor.describer.extract_keywords(level, changed)
    descriptions: list[dict[str, Any]] = []
    for number, name in level.names.items():
        description = matches[number] or {
            "keywords": keywords[number],
            "typical": [ids[row] for row in editor.describer.find_typical_rows(members[number])],
            "stability": None,
        }
        size = len(members[number])
        descriptions.append({**description, "cluster": number, "name": name, "size": size})
    return descriptions
