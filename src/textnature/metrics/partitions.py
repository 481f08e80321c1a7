"""External clustering metrics: BCubed, best-match F-score, ARI and AMI."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import product
from math import fsum, lgamma
from statistics import fmean

import numpy as np

from textnature.utils.arrays import Floats, Ints


@dataclass(frozen=True)
class Overlap:
    """Precision, recall and F-score. Merging true clusters lowers precision; splitting, recall."""

    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class Scores:
    """Metrics that are 1 for a perfect clustering; `ari` and `ami` are 0 at chance level."""

    # Averages over documents, each of which counts itself; F is the harmonic mean of the two.
    bcubed: Overlap
    # Averages over true clusters, each matched to the predicted cluster with the highest F-score.
    best_match: Overlap
    # The adjusted Rand index.
    ari: float
    # Adjusted mutual information, relative to the arithmetic mean of the two entropies.
    ami: float


@dataclass(frozen=True, eq=False)
class _Contingency:
    """The nonzero cells of the contingency table, with their row and column sums."""

    true_cluster: Ints
    intersection_size: Ints
    true_size: Ints
    predicted_size: Ints


def score_partition(
    true_labels: Iterable[Hashable], predicted_labels: Iterable[Hashable]
) -> Scores:
    """Compare two clusterings, each given as one label per document.

    >>> score_partition("aabb", [1, 1, 1, 1]).bcubed.precision
    0.5
    """
    true_codes, predicted_codes = np.array(
        list(zip(_encode_labels(true_labels), _encode_labels(predicted_labels), strict=True))
    ).T
    true_sizes = np.bincount(true_codes)
    predicted_sizes = np.bincount(predicted_codes)
    cells, intersection_size = np.unique(
        true_codes * len(predicted_sizes) + predicted_codes, return_counts=True
    )
    rows, columns = np.divmod(cells, len(predicted_sizes))
    table = _Contingency(rows, intersection_size, true_sizes[rows], predicted_sizes[columns])
    # Identical partitions, for which the adjusted scores can be 0 / 0.
    if len(cells) == len(true_sizes) == len(predicted_sizes):
        return Scores(_compute_bcubed(table), _compute_best_match(table), 1.0, 1.0)
    return Scores(
        _compute_bcubed(table),
        _compute_best_match(table),
        _compute_ari(intersection_size, true_sizes, predicted_sizes),
        _compute_ami(table, true_sizes, predicted_sizes),
    )


def average_scores(scores: Sequence[Scores]) -> Scores:
    """Macro-average each metric over problems, as PAN does."""

    def average_overlaps(overlaps: Iterable[Overlap]) -> Overlap:
        return Overlap(*map(fmean, zip(*map(astuple, overlaps), strict=True)))

    return Scores(
        average_overlaps(score.bcubed for score in scores),
        average_overlaps(score.best_match for score in scores),
        fmean(score.ari for score in scores),
        fmean(score.ami for score in scores),
    )


def _encode_labels(labels: Iterable[Hashable]) -> list[int]:
    codes: dict[Hashable, int] = {}
    return [codes.setdefault(label, len(codes)) for label in labels]


# Sums are taken with `fsum`, which rounds the same way whatever the order of the documents.
def _compute_bcubed(table: _Contingency) -> Overlap:
    document_count = int(table.intersection_size.sum())
    precision = fsum(table.intersection_size**2 / table.predicted_size) / document_count
    recall = fsum(table.intersection_size**2 / table.true_size) / document_count
    return Overlap(precision, recall, 2 * precision * recall / (precision + recall))


def _compute_best_match(table: _Contingency) -> Overlap:
    precision = table.intersection_size / table.predicted_size
    recall = table.intersection_size / table.true_size
    f = 2 * table.intersection_size / (table.predicted_size + table.true_size)
    sort_order = np.lexsort((-precision, -f, table.true_cluster))
    best_cells = sort_order[np.unique(table.true_cluster[sort_order], return_index=True)[1]]
    return Overlap(fmean(precision[best_cells]), fmean(recall[best_cells]), fmean(f[best_cells]))


def _compute_ari(intersection_size: Ints, true_sizes: Ints, predicted_sizes: Ints) -> float:
    shared_pairs, true_pairs, predicted_pairs, total_pairs = (
        int((sizes * (sizes - 1) // 2).sum())
        for sizes in (
            intersection_size,
            true_sizes,
            predicted_sizes,
            intersection_size.sum(keepdims=True),
        )
    )
    expected = true_pairs * predicted_pairs / total_pairs
    return (shared_pairs - expected) / ((true_pairs + predicted_pairs) / 2 - expected)


def _compute_ami(table: _Contingency, true_sizes: Ints, predicted_sizes: Ints) -> float:
    document_count = int(true_sizes.sum())
    mutual_information = fsum(
        _compute_information_terms(
            table.intersection_size, table.true_size * table.predicted_size, document_count
        )
    )
    sizes = np.concatenate([true_sizes, predicted_sizes])
    entropy = fsum(_compute_information_terms(sizes, sizes * sizes, document_count)) / 2
    expected = _compute_expected_mutual_information(true_sizes, predicted_sizes, document_count)
    return (mutual_information - expected) / (entropy - expected)


def _compute_information_terms(
    intersection_size: Ints, size_product: Ints | int, document_count: int
) -> Floats:
    terms: Floats = (
        intersection_size
        / document_count
        * np.log(intersection_size * document_count / size_product)
    )
    return terms


def _compute_expected_mutual_information(
    true_sizes: Ints, predicted_sizes: Ints, document_count: int
) -> float:
    """Return the expected mutual information under the hypergeometric model.

    Clusters of equal size share a term. scikit-learn visits every pair of clusters, which takes
    minutes and gigabytes for thousands of small clusters.
    """
    log_factorial = np.fromiter(map(lgamma, range(1, document_count + 2)), float)

    def compute_log_binomial(n: int, k: Ints | int) -> Floats:
        logs: Floats = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
        return logs

    size_histograms = (
        np.transpose(np.unique(sizes, return_counts=True)).tolist()
        for sizes in (true_sizes, predicted_sizes)
    )
    expected = 0.0
    for (a, a_count), (b, b_count) in product(*size_histograms):
        intersection_size = np.arange(max(1, a + b - document_count), min(a, b) + 1)
        logs = (
            compute_log_binomial(a, intersection_size)
            + compute_log_binomial(document_count - a, b - intersection_size)
            - compute_log_binomial(document_count, b)
        )
        expected += (
            a_count
            * b_count
            * float(
                np.exp(logs) @ _compute_information_terms(intersection_size, a * b, document_count)
            )
        )
    return expected
