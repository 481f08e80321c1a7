"""Held-out predictions of a linear classifier on sparse counts."""

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import chdtri

from textnature.feature_extraction.counts import count_document_frequencies, repeat_for_entries
from textnature.stats.svm import fit_svm
from textnature.utils.arrays import Floats, Ints

_FOLD_COUNT = 5
# The value of the constant feature, beside rows of unit length.
_INTERCEPT_SCALE = 0.3
_FAMILYWISE_ERROR_RATE = 0.05
# With few documents, held-out scores shrink toward their training mean, so the most frequent label
# wins too often. These fractions of that mean are subtracted.
_PRIOR_DISCOUNTS = (0.0, 0.7)
CANDIDATE_COUNT = 2 * len(_PRIOR_DISCOUNTS)


def assign_folds(label_codes: Ints, groups: Ints) -> Ints:
    """Return each row's fold. Groups stay whole, and are stratified by their first row's label."""
    _, first_rows, group_indices = np.unique(groups, return_index=True, return_inverse=True)
    ranks = np.argsort(np.lexsort((first_rows, label_codes[first_rows])))
    return ranks[group_indices] % _FOLD_COUNT


def predict_held_out(counts: csr_array, label_codes: Ints, groups: Ints) -> Ints:
    """Predict each row of `counts` (documents, features) from folds without its group.

    The most accurate of CANDIDATE_COUNT variants is returned: two weightings, each with every
    prior discount. TF-IDF of all features suits labels that depend on many. Where a few decide,
    the others would dilute them, so the second keeps those significant in the training folds.
    """
    folds = assign_folds(label_codes, groups)
    # Features are weighted by group: the chunks of a text would make its own words significant.
    _, first_rows, indices = np.unique(
        groups * (label_codes.max() + 1) + label_codes, return_index=True, return_inverse=True
    )
    group_counts = csr_array((np.ones(len(groups)), (indices, np.arange(len(groups))))) @ counts
    group_frequencies = count_document_frequencies(group_counts)
    is_shared = group_frequencies > 1
    group_counts = group_counts[:, is_shared]
    frequencies = counts[:, is_shared].astype(np.float32)
    frequencies.data = 1 + np.log(frequencies.data)
    idf = 1 + np.log(len(first_rows) / group_frequencies[is_shared])
    label_count = int(label_codes.max()) + 1
    critical_value = chdtri(label_count - 1, _FAMILYWISE_ERROR_RATE / max(len(idf), 1))
    predictions = np.empty((CANDIDATE_COUNT, len(folds)), np.int64)
    for fold in np.unique(folds):
        is_held_out = folds == fold
        rows = np.flatnonzero(~is_held_out)
        is_training = ~is_held_out[first_rows]
        statistics = _compute_g_statistics(
            group_counts[is_training], label_codes[first_rows[is_training]]
        )
        relevance = (1 + np.maximum(statistics - label_count + 1, 0) / label_count) ** 0.25
        fold_predictions = []
        for scales in (idf * relevance, statistics > critical_value):
            features = _scale_features(frequencies, scales)
            scores = features @ fit_svm(features, label_codes, rows, label_count)
            priors = scores[rows].mean(axis=0)
            for discount in _PRIOR_DISCOUNTS:
                fold_predictions.append((scores[is_held_out] - discount * priors).argmax(axis=1))
        predictions[:, is_held_out] = fold_predictions
    best_predictions: Ints = predictions[(predictions == label_codes).sum(axis=1).argmax()]
    return best_predictions


def _compute_g_statistics(features: csr_array, label_codes: Ints) -> Floats:
    """(features,): the G-test of the rows that have each feature, against each label's entries."""
    entries = repeat_for_entries(label_codes, features)
    label_shares = np.bincount(entries) / max(len(entries), 1)
    shape = label_codes.max() + 1, features.shape[1]
    table = csr_array((np.ones(len(entries)), (entries, features.indices)), shape).tocoo()
    totals = np.bincount(table.col, table.data, shape[1])
    terms = table.data * np.log(table.data / (totals[table.col] * label_shares[table.row]))
    return 2.0 * np.bincount(table.col, terms, shape[1])


def _scale_features(features: csr_array, scales: Floats) -> csr_array:
    """Scale the columns, drop those with scale 0, normalize the rows and append the intercept."""
    columns = np.flatnonzero(scales)
    scaled = features[:, columns]
    scaled.data *= scales[columns].astype(np.float32)[scaled.indices]
    scaled.data /= repeat_for_entries(np.sqrt(scaled.power(2).sum(axis=1)), scaled)
    intercept = csr_array(np.full((scaled.shape[0], 1), _INTERCEPT_SCALE, np.float32))
    return csr_array(hstack([scaled, intercept], format="csr"))
