"""A one-vs-rest linear support vector machine for sparse rows, fast enough to cross-validate."""

import numpy as np
from scipy.sparse import csr_array

from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel

# Held-out accuracy stops changing long before the weights converge.
_EPOCH_COUNT = 4


def fit_svm(
    features: csr_array,
    label_codes: Ints,
    rows: Ints,
    label_count: int,
    epoch_count: int = _EPOCH_COUNT,
) -> Floats:
    """Return the (features, labels) weights fitted to `rows`, which must be in random order.

    The loss is the squared hinge with C = 1, and there is no intercept. The result is the mean of
    all iterates, because with noisy labels the last one depends mostly on the last rows.
    """
    weights = np.zeros((features.shape[1], label_count), np.float32)
    mean_weights = np.zeros_like(weights)
    duals = np.zeros((features.shape[0], label_count), np.float32)
    matrix = features.data, features.indices, features.indptr
    # An update is part of all later iterates, so it enters their mean with this factor.
    for factors in np.linspace(1, 0, epoch_count * len(rows), False).reshape(epoch_count, -1):
        _run_epoch(*matrix, label_codes, rows, factors, duals, weights, mean_weights)
    return mean_weights


@kernel
def _run_epoch(
    values: Floats,
    columns: Ints,
    offsets: Ints,
    label_codes: Ints,
    rows: Ints,
    factors: Floats,
    duals: Floats,
    weights: Floats,
    mean_weights: Floats,
) -> None:
    """Apply one pass of dual coordinate descent over `rows` of a CSR matrix X.

    `duals` (documents, labels) stays non-negative, and `weights` (features, labels) stays equal to
    X' (signs * duals). `mean_weights` receives each update times its entry of `factors` (rows,).
    """
    scores = np.empty(weights.shape[1], np.float32)
    steps = np.empty_like(scores)
    for index, row in enumerate(rows):
        scores[:] = 0
        curvature = 0.5  # The squared hinge adds 1 / (2 C) to the diagonal of the dual problem.
        for entry in range(offsets[row], offsets[row + 1]):
            value = values[entry]
            column = columns[entry]
            curvature += value * value
            for label in range(len(scores)):
                scores[label] += value * weights[column, label]
        for label in range(len(scores)):
            sign = 1.0 if label == label_codes[row] else -1.0
            gradient = sign * scores[label] - 1 + 0.5 * duals[row, label]
            step = max(-gradient / curvature, -duals[row, label])
            duals[row, label] += step
            steps[label] = sign * step
        factor = np.float32(factors[index])
        for entry in range(offsets[row], offsets[row + 1]):
            value = values[entry]
            column = columns[entry]
            for label in range(len(steps)):
                weights[column, label] += value * steps[label]
                mean_weights[column, label] += factor * value * steps[label]
