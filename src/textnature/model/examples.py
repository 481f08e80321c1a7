"""The examples that a classifier is fitted on."""

from dataclasses import dataclass

import numpy as np

from textnature.classification.classifier import LinearClassifier
from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.counts import get_unique_indices
from textnature.feature_extraction.features import Features
from textnature.text.batch import TextBatch
from textnature.text.holdout_groups import find_holdout_groups
from textnature.utils.arrays import BoolArray, Ints

MAX_LABEL_COUNT = 1000
_MAX_EXAMPLE_COUNT = 20_000
# Dense features take up to 50 kB for each example.
_MAX_DENSE_EXAMPLE_COUNT = 5000
# Clusters are compact in the features by construction, so they take a stronger ridge penalty.
CLUSTER_PENALTY = 3.0


@dataclass(frozen=True, eq=False)
class Examples:
    """The unique pairs of text and label, in an order in which any prefix is a fair sample."""

    rows: Ints
    labels: Ints
    holdout_groups: Ints
    # The number of documents with each pair.
    copy_counts: Ints

    @classmethod
    def from_labels(cls, corpus: Corpus, texts: TextBatch, labels: Ints) -> "Examples":
        unique_indices = get_unique_indices(texts)
        pairs, counts = np.unique(unique_indices * (labels.max() + 1) + labels, return_counts=True)
        indices, pair_labels = np.divmod(pairs, labels.max() + 1)
        # Two examples of every label come first, so that a sample has all labels.
        by_label = np.argsort(pair_labels, kind="stable")
        ranks = np.empty_like(by_label)
        sorted_labels = pair_labels[by_label]
        ranks[by_label] = np.arange(len(pairs)) - np.searchsorted(sorted_labels, sorted_labels)
        order = np.argsort(np.minimum(ranks, 2), kind="stable")
        rows = texts.unique_rows[indices[order]]
        return cls(
            rows, pair_labels[order], find_holdout_groups(corpus, texts)[rows], counts[order]
        )

    def take(self, indices: BoolArray | slice) -> "Examples":
        return Examples(*(array[indices] for array in vars(self).values()))


def compute_document_weight(corpus: Corpus) -> float:
    """The sources per document. Chunks of one text are not independent observations."""
    if not corpus.source_id_by_chunk:
        return 1.0
    return len({corpus.source_id_by_chunk.get(id, id) for id in corpus.ids}) / len(corpus)


def get_max_example_count(features: Features) -> int:
    return _MAX_DENSE_EXAMPLE_COUNT if features.views else _MAX_EXAMPLE_COUNT


def fit_classifier(features: Features, examples: Examples, penalty: float) -> LinearClassifier:
    examples = examples.take(slice(get_max_example_count(features)))
    matrix = features.to_matrix(examples.rows)
    return LinearClassifier.fit(matrix, examples.labels, examples.holdout_groups, penalty)
