"""Operations on sparse (texts, features) matrices of counts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def count_document_frequencies(counts: "csr_array") -> Ints:
    """(columns,): the number of rows with an entry in each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def repeat_for_entries(values: NDArray[Any], matrix: "csr_array") -> NDArray[Any]:
    """Repeat each row's value for each of that row's stored entries."""
    return np.repeat(values, np.diff(matrix.indptr))


def get_unique_indices(texts: TextBatch) -> Ints:
    """(texts,): the index in `texts.unique_rows` of each text, or of the one that it duplicates."""
    return np.searchsorted(texts.digests[texts.unique_rows], texts.digests)


def look_up_names(names: Sequence[str], vocabulary: Sequence[str]) -> Ints:
    """(names,): the index of each in `vocabulary`, or -1."""
    index_by_name = {name: index for index, name in enumerate(vocabulary)}
    return np.array([index_by_name.get(name, -1) for name in names], np.int64)


def map_columns(counts: "csr_array", new_columns: Ints, column_count: int) -> "csr_array":
    """Add each column to its column of `new_columns` in a float32 matrix; -1 drops it."""
    from scipy.sparse import csr_array

    mapped = np.flatnonzero(new_columns >= 0)
    entries = np.ones(len(mapped), np.float32), (mapped, new_columns[mapped])
    return counts.astype(np.float32) @ csr_array(entries, (len(new_columns), column_count))
