"""Assigning a new period's texts to clusters, and comparing it with the fitted one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.counts import get_unique_indices
from textnature.feature_extraction.encoder_vectors import VectorsLike
from textnature.model.baseline import UNASSIGNED, Baseline
from textnature.model.emerging import EmergingTopic, find_emerging_topics
from textnature.model.examples import compute_document_weight
from textnature.model.model import Model
from textnature.model.predictions import Attribution
from textnature.stats.period_shares import (
    FALSE_ALARM_RATE,
    compute_excess_p_values,
    find_share_changes,
)
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import limit_threads

# A topic is new if its earlier share was at most this fraction of its present one.
_MAX_EARLIER_RATIO = 0.25
_DIRECTIONS: dict[int, Literal["rising", "falling"]] = {1: "rising", -1: "falling"}


@dataclass(frozen=True)
class ClusterShare:
    """A cluster's share of both periods. Documents of new clusters count for no cluster."""

    number: int
    name: str
    # The new documents in it.
    size: int
    share: float
    # From held-out predictions of the fitted documents. None for a model file before format 3.
    earlier_share: float | None
    # None unless the share changes beyond chance.
    direction: Literal["rising", "falling"] | None


@dataclass(frozen=True)
class NewCluster:
    """New documents that share a topic which the fitted corpus all but lacks."""

    name: str
    ids: tuple[str, ...]

    @property
    def size(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, kw_only=True)
class ClusterAssignment(Attribution):
    """An attribution to clusters, with what has changed since they were fitted."""

    # Each document's cluster, None where none fits. It never depends on the other documents.
    assignments: tuple[int | None, ...] = field(repr=False)
    shares: tuple[ClusterShare, ...] = field(repr=False)
    new_clusters: tuple[NewCluster, ...]
    # The number of fitted documents behind each `earlier_share`.
    earlier_size: int | None
    # Why the periods are not compared, if they are not.
    comparison_note: str | None

    @property
    def trends(self) -> tuple[ClusterShare, ...]:
        """The clusters whose share changes beyond chance."""
        return tuple(entry for entry in self.shares if entry.direction)

    def group_rows(self) -> tuple[list[list[int]], dict[int | None, list[int]]]:
        """The rows of each new cluster, and the other rows by cluster, the clearest case first."""
        row_by_id = {entry.id: row for row, entry in enumerate(self.predictions)}
        topic_rows = [[row_by_id.pop(id) for id in entry.ids] for entry in self.new_clusters]
        rows_by_cluster: dict[int | None, list[int]] = {e.number: [] for e in self.shares}
        rows_by_cluster[None] = []
        for row in sorted(row_by_id.values(), key=lambda row: -self.predictions[row].margin):
            rows_by_cluster[self.assignments[row]].append(row)
        return topic_rows, rows_by_cluster

    def summarize(self) -> str:
        """One sentence on what has changed."""
        if self.comparison_note:
            return self.comparison_note
        directions = Counter(entry.direction for entry in self.shares)
        counts = {
            "new": len(self.new_clusters),
            "rising": directions["rising"],
            "falling": directions["falling"],
        }
        parts = [
            f"{count:,} {kind} group{'s' * (count > 1)}" for kind, count in counts.items() if count
        ]
        if not parts:
            return "No group's share has changed beyond chance, and there is no new group."
        return f"Since the earlier period: {', '.join(parts)}."

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        names = {entry.number: entry.name for entry in self.shares}
        for document, number in zip(fields["documents"], self.assignments, strict=True):
            document.update(cluster=number, cluster_name=names.get(number or UNASSIGNED))
        return fields | {
            "clusters": [
                {
                    "cluster": entry.number,
                    "name": entry.name,
                    "size": entry.size,
                    "share": entry.share,
                    "earlier_share": entry.earlier_share,
                }
                for entry in self.shares
            ],
            "trends": [
                {
                    "cluster": entry.number,
                    "direction": entry.direction,
                    "periods": [
                        {"start": None, "size": self.earlier_size, "share": entry.earlier_share},
                        {"start": None, "size": len(self.assignments), "share": entry.share},
                    ],
                }
                for entry in self.trends
            ],
            "new_clusters": [
                {"name": entry.name, "size": entry.size, "ids": list(entry.ids)}
                for entry in self.new_clusters
            ],
        }


def assign_to_clusters(
    new: Corpus, model: Model, vectors: VectorsLike | None, jobs: int | None
) -> ClusterAssignment:
    """`Model.attribute`, and the comparison of `new` as a whole with the fitted corpus."""
    texts, boilerplate = model.preprocess(new)
    with limit_threads(jobs):
        outcome = model.classify(texts, model.read_vectors(vectors, new))
        numbers = np.where(
            outcome.is_accepted, np.array(model.labels)[outcome.label_indices], UNASSIGNED
        )
        weights = np.full(len(new), compute_document_weight(new))
        if note := _check_comparable(model.baseline, new):
            model = replace(model, baseline=None)
        topic_indices = _find_new_topics(texts, numbers, weights, model)
    counted_numbers = np.where(topic_indices >= 0, UNASSIGNED, numbers)
    return ClusterAssignment(
        **vars(model.describe_outcome(new.ids, outcome, boilerplate)),
        assignments=tuple(number or None for number in numbers.tolist()),
        shares=tuple(_compare_shares(model, counted_numbers, weights)),
        new_clusters=_name_topics(texts, new.ids, topic_indices),
        earlier_size=round(model.baseline.size) if model.baseline else None,
        comparison_note=note,
    )


def _check_comparable(baseline: Baseline | None, new: Corpus) -> str | None:
    if baseline is None:
        return "The model has no record of its own period; fit it again to compare the two."
    if baseline.chunk_length == new.origin.samples:
        return None
    option = f"with --samples {baseline.chunk_length}" if baseline.chunk_length else "whole"
    return f"The earlier texts were read {option}; read these likewise to compare the periods."


def _compare_shares(model: Model, numbers: Ints, weights: Floats) -> Iterator[ClusterShare]:
    labels = list(model.name_by_number)
    sizes = np.bincount(numbers, minlength=labels[-1] + 1)[labels].tolist()
    earlier_shares: list[float | None] = [None] * len(labels)
    directions = np.zeros(len(labels), int)
    if baseline := model.baseline:
        earlier_counts = np.array([baseline.counts.get(number, 0) for number in labels])
        earlier_shares = (earlier_counts / baseline.size).round(4).tolist()
        counts = np.bincount(numbers, weights, labels[-1] + 1)[labels].astype(float)
        directions = find_share_changes(earlier_counts, counts, weights.sum() / baseline.size)
    for index, (number, name) in enumerate(model.name_by_number.items()):
        share = round(sizes[index] / len(numbers), 4)
        direction = _DIRECTIONS.get(directions[index])
        yield ClusterShare(number, name, sizes[index], share, earlier_shares[index], direction)


def _find_new_topics(texts: TextBatch, numbers: Ints, weights: Floats, model: Model) -> Ints:
    """(texts,): the index of each one's new topic, or -1."""
    topic_indices = np.full(len(texts.unique_rows), -1)
    if (baseline := model.baseline) and not model.binary:
        is_unassigned = numbers == UNASSIGNED
        p_value = compute_excess_p_values(
            np.array(weights[is_unassigned].sum()),
            np.array(baseline.counts.get(UNASSIGNED, 0)),
            weights.sum() / baseline.size,
        )
        outliers = is_unassigned[texts.unique_rows] if p_value < FALSE_ALARM_RATE else None
        unique_numbers = numbers[texts.unique_rows]
        topics = find_emerging_topics(texts, model.vocabulary, outliers)
        new_topics = [topic for topic in topics if _is_new(topic, unique_numbers, baseline)]
        for index, topic in enumerate(sorted(new_topics, key=lambda topic: -len(topic.members))):
            topic_indices[topic.members] = index
    return topic_indices[get_unique_indices(texts)]


def _is_new(topic: EmergingTopic, numbers: Ints, baseline: Baseline) -> bool:
    """Whether it was all but absent, and is not a small cluster that has grown."""
    if topic.earlier_share > _MAX_EARLIER_RATIO * len(topic.members) / len(numbers):
        return False
    votes = np.bincount(numbers[topic.members])
    majority = int(votes.argmax())
    if majority == UNASSIGNED or 2 * votes[majority] <= len(topic.members):
        return True
    return bool(2 * topic.earlier_share < baseline.counts.get(majority, 0) / baseline.size)


def _name_topics(texts: TextBatch, ids: tuple[str, ...], indices: Ints) -> tuple[NewCluster, ...]:
    topic_count = indices.max() + 1
    if not topic_count:
        return ()
    from textnature.clustering.naming import KeywordExtractor, make_cluster_names

    labels = np.where(indices < 0, topic_count, indices)[texts.unique_rows]
    keywords = KeywordExtractor(texts, texts.unique_rows).extract_keywords(labels)[:topic_count]
    return tuple(
        NewCluster(name, tuple(ids[row] for row in np.flatnonzero(indices == index)))
        for index, name in enumerate(make_cluster_names(keywords))
    )
