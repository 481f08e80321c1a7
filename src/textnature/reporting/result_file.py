"""Encoding and decoding of result.json. Decoding validates all that the page relies on."""

import json
from collections import Counter
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import msgspec

from textnature.exceptions import InputError
from textnature.reporting.result_format import FORMAT, VERSION, Result


def encode_result(result: Result) -> bytes:
    text = json.dumps(result, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # A file name that is not valid Unicode holds lone surrogates.
    return f"{text}\n".encode(errors="replace")


def read_result(path: Path) -> Result:
    try:
        data = msgspec.json.decode(path.read_bytes())
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(
                f"{path} is not a result of textnature analyze; name the result.json that it wrote."
            )
        version = msgspec.convert(data.get("format_version"), int)
        if version > VERSION:
            raise InputError(
                f"{path} has format version {version} and this textnature reads up to {VERSION}; "
                "upgrade textnature."
            )
        result = msgspec.convert(data, Result)
        _check_references(result)
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}); name a result.json from textnature analyze."
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not a result.json ({error}); run textnature analyze again."
        ) from error
    return result


def _check_references(result: Result) -> None:
    """Validate the cross-references and sizes that the types cannot express."""
    documents = result["documents"]
    clusters = result["clusters"]
    document_count = len(documents)
    neighbor_rows = [row for document in documents for row in document["neighbours"]]
    unknown_ids = {id for cluster in clusters for id in cluster["typical"]}
    unknown_ids |= {entry["id"] for entry in result["suspects"]}
    unknown_ids |= {entry["id"] for document in documents for entry in document.get("overlaps", [])}
    if "example" in result["evidence"]:
        unknown_ids.add(result["evidence"]["example"]["id"])
    unknown_ids -= {document["id"] for document in documents}
    _require(
        document_count > 1 and max(neighbor_rows, default=0) < document_count and not unknown_ids,
        "documents are missing",
    )
    cluster_sizes = Counter(
        document["cluster"] for document in documents if document["cluster"] is not None
    )
    declared_sizes = sorted((cluster["cluster"], cluster["size"]) for cluster in clusters)
    _require(
        declared_sizes == sorted(cluster_sizes.items()), "its clusters do not match its documents"
    )
    _check_timeline(result)
    facet_size = len(result["facet"]["values"]) if "facet" in result else 0
    _require(
        all(document.get("facet", -1) < facet_size for document in documents),
        "its facet does not match its documents",
    )
    if "tree" in result:
        joins = result["tree"]["joins"]
        children = sorted(child for join in joins for child in join)
        is_topological = all(max(join) < node for node, join in enumerate(joins, document_count))
        _require(
            is_topological and children == list(range(2 * document_count - 2)), "its tree is broken"
        )
    if "distances" in result:
        lengths = [len(row) for row in result["distances"]]
        _require(lengths == list(range(document_count)), "its distances do not match its documents")


def _check_timeline(result: Result) -> None:
    documents = result["documents"]
    periods = result["timeline"]["periods"] if "timeline" in result else []
    sizes = Counter(document["period"] for document in documents if "period" in document)
    _require(
        sizes == Counter({index: period["size"] for index, period in enumerate(periods)})
        and ("timeline" not in result or bool(sizes))
        and all(document.get("counted_with", 0) < len(documents) for document in documents),
        "its timeline does not match its documents",
    )
    starts = [period["start"] for period in periods]
    try:
        is_chronological = all(a < b for a, b in pairwise(map(datetime.fromisoformat, starts)))
    except (ValueError, TypeError):
        is_chronological = False
    _require(is_chronological, "its periods are not dates in chronological order")
    levels = [(result["clusters"], result.get("trends", []))] + [
        (result["levels"].get(name, []), trends)
        for name, trends in result.get("level_trends", {}).items()
    ]
    for clusters, trends in levels:
        numbers = {cluster["cluster"] for cluster in clusters}
        for trend in trends:
            trend_starts = [period["start"] for period in trend["periods"]]
            _require(
                trend["cluster"] in numbers and bool(starts) and trend_starts == starts,
                "its trends do not match its clusters and periods",
            )


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise msgspec.ValidationError(message)
