"""Reading and validating the user's own vectors, which replace an encoder."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats

VectorsLike: TypeAlias = ArrayLike | os.PathLike[str]


def read_vectors(vectors: VectorsLike, corpus: Corpus) -> Floats:
    """(documents, dimensions), of unit length, from an array or the path of a .npy file.

    `vectors` has a row for each document, or for each input row including the skipped ones.
    """
    if corpus.source_id_by_chunk and corpus.origin.samples:
        raise InputError("`vectors` describes whole texts, which `samples` splits; omit one.")
    array = _load_array(vectors)
    if array.ndim != 2 or array.shape[1] < 2 or array.dtype.kind not in "biuf":
        raise InputError(
            "`vectors` must be real numbers of shape (texts, 2 or more dimensions), "
            f"got {array.dtype.name} of shape {array.shape}."
        )
    input_ids = corpus.listing.ids if corpus.listing else corpus.ids
    if len(array) != len(corpus):
        if len(array) != len(input_ids):
            raise InputError(
                f"`vectors` has {len(array):,} rows for {len(corpus) + len(corpus.skipped):,} "
                "texts; give one row for each text, in input order."
            )
        row_by_id = {id: row for row, id in enumerate(input_ids)}
        array = array[[row_by_id[id] for id in corpus.ids]]
    array = np.asarray(array, np.result_type(array.dtype, np.float32))
    scales = np.abs(array).max(axis=1, keepdims=True)
    if len(invalid_rows := np.flatnonzero(~np.isfinite(scales) | (scales == 0))):
        raise InputError(
            f"The row of `vectors` for the document '{corpus.ids[invalid_rows[0]]}' has NaN, "
            "infinity or only zeros; give every text a finite, nonzero vector."
        )
    # Scaled first, so that squares neither overflow nor underflow.
    return normalize_rows((array / scales).astype(np.float32, order="C"))


def _load_array(vectors: VectorsLike) -> np.ndarray:
    if not isinstance(vectors, str | os.PathLike):
        try:
            return np.asarray(vectors)
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError("`vectors` must be an array whose rows have one length.") from error
    try:
        # A memory map reads neither pickles nor more data than the file has.
        return np.lib.format.open_memmap(vectors, "r")
    except OSError as error:
        raise InputError(f"Cannot read {vectors} ({error.strerror}); name a .npy file.") from error
    except ValueError as error:
        raise InputError(
            f"{vectors} is not a complete .npy file of numbers (pickles and .npz are not read); "
            "save one float array with numpy.save."
        ) from error
