"""A permutation-invariant order for the rows of a distance matrix."""

from hashlib import sha256

import numpy as np

from textnature.linalg.distance_matrix import Distances
from textnature.utils.arrays import Ints


def compute_canonical_order(distances: Distances) -> Ints:
    """Return the row indices sorted by row sum, then by a weighted sum of squares.

    Ties are broken by the hash of the id, because alphabetical order would make the documents of
    each label adjacent.
    """
    # Terms are sorted first, as a sum's rounding depends on their order.
    row_sums = np.array([np.sort(row).sum(dtype=np.float64) for row in distances.values])
    weighted_sums = [np.sort(row * row_sums * row).sum() for row in distances.values]
    digests = [sha256(id.encode(errors="surrogatepass")).hexdigest() for id in distances.ids]
    return np.lexsort((np.array(digests), np.array(weighted_sums), row_sums))
