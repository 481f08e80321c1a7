"""From an analysis to the contents of result.json."""

import platform
from dataclasses import asdict
from hashlib import sha256
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import msgspec
import numpy as np

from textnature.api.analyze import Analysis
from textnature.corpus.corpus import Corpus
from textnature.output.table import get_listing
from textnature.reporting.excerpts import describe_texts
from textnature.reporting.result_format import BASE_VERSION, FORMAT, Result
from textnature.reporting.trends import update_trends
from textnature.utils.arrays import Floats

_LIBRARIES = ("textnature", "numpy", "scipy", "numba", "scikit-learn", "wordfreq")


def build_result(analysis: Analysis) -> Result:
    """Build the contents of result.json. Keys that `Result` does not declare are dropped."""
    corpus = analysis.corpus
    clustering = analysis.clustering.to_dict()
    _extend_documents(clustering["documents"], analysis)
    skipped_ids = {entry.id for entry in corpus.skipped}
    versions = {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}
    result = {
        "format": FORMAT,
        "format_version": BASE_VERSION,
        "corpus": {
            # Parent directories are private, so only the last component is stored.
            "name": None if corpus.name == Corpus.name else PurePath(corpus.name).name or None,
            "words": analysis.words,
            "language": analysis.language,
            "label_source": corpus.label_source,
            "fingerprint": _hash_corpus(corpus),
            "private_ids": corpus.has_private_ids,
            "skipped_rows": [
                n for n, id in enumerate(get_listing(corpus).ids, 1) if id in skipped_ids
            ],
        },
        "run": {"versions": versions, "seed": analysis.seed, "settings": analysis.settings},
        "skipped": [asdict(entry) for entry in corpus.skipped],
        **analysis.verdict.to_dict(),
        **clustering,
        "set_aside": [asdict(passage) for passage in analysis.set_aside],
        "notes": [*corpus.notes, *clustering["notes"]],
        "evidence": _serialize_evidence(analysis),
        "suspects": [
            {"id": corpus.ids[error.row], "label": error.label, "neighbours": error.votes}
            for error in analysis.suspects
        ],
    }
    if analysis.attribution:
        result["attribution"] = analysis.attribution.to_dict()
    if tree := analysis.views.tree:
        result["tree"] = {"joins": tree.tree.joins.tolist(), "score": round(tree.score, 6)}
        if tree.support is not None:
            result["tree"]["support"] = _round_to_list(tree.support[len(corpus) :])
    if distances := analysis.views.distances:
        result["distances"] = [
            _round_to_list(row[:index]) for index, row in enumerate(distances.values)
        ]
    if analysis.timeline:
        result["timeline"] = analysis.timeline.to_dict()
    if analysis.facet:
        result["facet"] = analysis.facet.to_dict()
    typed_result = msgspec.convert(result, Result)
    update_trends(typed_result)
    return typed_result


def _extend_documents(documents: list[dict[str, Any]], analysis: Analysis) -> None:
    points = _round_to_list(_scale_to_unit_square(analysis.views.points))
    neighbors = analysis.views.neighbor_indices.tolist()
    for row, (document, label) in enumerate(zip(documents, analysis.corpus.labels, strict=True)):
        document.update(point=points[row], neighbours=neighbors[row])
        if label is not None:
            document["label"] = label
    _add_column_indices(documents, analysis)
    if analysis.attribution:
        documents_by_id = {document["id"]: document for document in documents}
        for prediction in analysis.attribution.predictions:
            documents_by_id[prediction.id].update(prediction.to_dict())
    if not analysis.corpus.binary:
        entries = describe_texts(analysis.corpus.texts, analysis.texts)
        for document, entry in zip(documents, entries, strict=True):
            document.update(entry)


def _add_column_indices(documents: list[dict[str, Any]], analysis: Analysis) -> None:
    indices_by_key = {
        "period": analysis.timeline.period_indices if analysis.timeline else (),
        "facet": analysis.facet.value_indices if analysis.facet else (),
    }
    for key, indices in indices_by_key.items():
        for row, index in enumerate(indices):
            if index is not None:
                documents[row][key] = index
    first_rows: dict[int, int] = {}
    for row, group in enumerate(analysis.holdout_groups):
        if first_rows.setdefault(group, row) != row:
            documents[row]["counted_with"] = first_rows[group]


def _serialize_evidence(analysis: Analysis) -> dict[str, Any]:
    evidence = analysis.evidence
    entries: dict[str, Any] = {
        "signal_by_level": [asdict(level) for level in evidence.signal_by_level],
        "phrases": [{"of": name, "phrases": phrases} for name, phrases in evidence.phrases.items()],
    }
    if example := evidence.example:
        entries["example"] = {"id": analysis.corpus.ids[example.row], **asdict(example)}
    return entries


def _hash_corpus(corpus: Corpus) -> str:
    """Return a SHA-256 of the ids, labels and texts that is independent of their order."""
    digests = [
        sha256(f"{id}\0{label or ''}\0{text}".encode(errors="surrogatepass")).digest()
        for id, label, text in zip(corpus.ids, corpus.labels, corpus.texts, strict=True)
    ]
    return sha256(b"".join(sorted(digests))).hexdigest()


def _scale_to_unit_square(points: Floats) -> Floats:
    low = points.min(axis=0)
    high = points.max(axis=0)
    scaled: Floats = 0.5 + (points - (low + high) / 2) / ((high - low).max() or 1)
    return scaled.clip(0, 1)


def _round_to_list(values: Floats) -> Any:
    return np.round(values.astype(np.float64), 4).tolist()
