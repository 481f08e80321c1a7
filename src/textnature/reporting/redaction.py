"""Redaction of a result: only labels, cluster names and the columns that the user named remain."""

from copy import deepcopy
from itertools import chain, count

from textnature.reporting.result_format import Result


def redact_result(result: Result) -> Result:
    """Return a copy without texts, notes and source names. Private ids become row numbers."""
    result = deepcopy(result)
    result["notes"] = []
    result["corpus"].update({"name": None, "label_source": None})
    result["evidence"]["phrases"] = []
    result["evidence"].pop("example", None)
    for document in result["documents"]:
        document.pop("excerpt", None)
        document.pop("text", None)
        document.pop("features", None)
    for passage in result["set_aside"]:
        passage.pop("excerpt", None)
    for cluster in chain(result["clusters"], *result["levels"].values()):
        name_words = cluster["name"].split(", ")
        cluster["keywords"] = [word for word in cluster["keywords"] if word in name_words]
    if "timeline" in result and result["timeline"].get("inferred", True):
        _remove_dates(result)
    if result["corpus"].get("private_ids", True):
        _replace_ids(result, _number_rows(result))
        result["corpus"]["private_ids"] = False
    return result


def _remove_dates(result: Result) -> None:
    del result["timeline"]
    result.pop("trends", None)
    result.pop("level_trends", None)
    for document in result["documents"]:
        document.pop("period", None)
        document.pop("counted_with", None)


def _number_rows(result: Result) -> dict[str, str]:
    """Map each id to its row number in clusters.csv."""
    ids = [document["id"] for document in result["documents"]]
    skipped_ids = [entry["id"] for entry in result["skipped"]]
    # If `skipped_rows` is absent, assume that the skipped rows are last.
    recorded_rows = result["corpus"].get("skipped_rows", [])
    skipped_rows = dict(zip(chain(recorded_rows, count(len(ids) + 1)), skipped_ids, strict=False))
    document_rows = (number for number in count(1) if number not in skipped_rows)
    rows = chain(zip(document_rows, ids, strict=False), skipped_rows.items())
    return {id: str(number) for number, id in rows}


def _replace_ids(result: Result, new_ids: dict[str, str]) -> None:
    for document in result["documents"]:
        document["id"] = new_ids[document["id"]]
        for overlap in document.get("overlaps", []):
            overlap["id"] = new_ids[overlap["id"]]
    for label_error in result["suspects"]:
        label_error["id"] = new_ids[label_error["id"]]
    for entry in result["skipped"]:
        entry["id"] = new_ids.get(entry["id"], "")
    id_lists = [entry["typical"] for entry in chain(result["clusters"], *result["levels"].values())]
    for ids in (*id_lists, *result["duplicates"], *result.get("near_duplicates", [])):
        ids[:] = [new_ids[id] for id in ids if id in new_ids]
