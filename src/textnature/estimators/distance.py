"""Compression distances as a transformer."""

from collections.abc import Iterable
from typing import Self, cast

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from textnature.estimators.base import TextEstimator, list_texts
from textnature.exceptions import InputError
from textnature.measures.compression_distance import NcdDistance
from textnature.measures.registry import parse_compressor
from textnature.measures.tiles import Tiling, fill_matrix
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats
from textnature.utils.parallel import limit_threads, split_into_batches

# Texts transformed at a time, since the work takes several times the memory of its result.
_ROWS = 1024
MAX_CELL_COUNT = 20_000**2  # 3.2 GB


class CompressionDistance(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TextEstimator):  # type: ignore[misc]
    """Turn texts into their distances from the training texts, for ``metric="precomputed"``.

    One call returns at most 400 million distances (3.2 GB), so `fit_transform` takes at most 20,000
    texts. A larger request raises `InputError` before any work.

    Parameters
    ----------
    measure : str
        A compressor, such as "ppm:6" or "lzma". Identical texts are at distance 0.
    length_correction : bool
        Whether to remove the effect of length from the distances.
    n_jobs : int, optional
        The number of cores: all for None or -1, and all but one for -2.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(CompressionDistance(), KNeighborsClassifier(1, metric="precomputed"))
    >>> model = model.fit(["the cat purrs", "heavy rain is due"], ["pets", "weather"])
    >>> model.predict(["rain is falling"]).tolist()
    ['weather']
    """

    def __init__(
        self, measure: str = "ppm:6", *, length_correction: bool = True, n_jobs: int | None = None
    ) -> None:
        self.measure = measure
        self.length_correction = length_correction
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        """Store the texts `X`, and return the estimator. `y` is ignored."""
        measure = parse_compressor(self.measure)
        texts = TextBatch(list_texts(X))
        measure.check_lengths(_list_sizes(texts, "text")[-2:])
        self.measure_ = measure
        self.texts_ = texts
        self.distance_ = cast("NcdDistance", measure.fit_distance(texts, self.length_correction))
        self._n_features_out = len(texts)
        return self

    def transform(self, X: Iterable[str]) -> Floats:
        """(texts, fitted texts). A row does not depend on the other texts given with it."""
        check_is_fitted(self)
        texts = TextBatch(list_texts(X))
        _check_shape(len(texts), len(self.texts_))
        pair = _list_sizes(self.texts_, "fitted text")[-1], _list_sizes(texts, "text")[-1]
        self.measure_.check_lengths(pair)
        distances = np.empty((len(texts), len(self.texts_)))
        with limit_threads(self._resolve_jobs()):
            for rows in split_into_batches(range(len(texts)), _ROWS):
                distances[rows] = self.distance_.compute_out_of_sample(texts.take(np.array(rows)))
        return self._zero_duplicates(distances, texts)

    def fit_transform(self, X: Iterable[str], y: object = None) -> Floats:
        """The same as `fit` and then `transform`, for half the work."""
        texts = list_texts(X)
        _check_shape(len(texts), len(texts))
        self.fit(texts)
        distances = np.empty((len(self.texts_), len(self.texts_)))
        with limit_threads(self._resolve_jobs()):
            fill_matrix(distances, Tiling(self.texts_, self.measure_, self.distance_).iter_tiles())
        return self._zero_duplicates(distances, self.texts_)

    def _zero_duplicates(self, distances: Floats, texts: TextBatch) -> Floats:
        distances[texts.digests[:, None] == self.texts_.digests] = 0
        return distances


def _check_shape(row_count: int, column_count: int) -> None:
    if row_count * column_count > MAX_CELL_COUNT:
        raise InputError(
            f"X has {row_count:,} texts to compare with {column_count:,}, and CompressionDistance "
            f"returns at most {MAX_CELL_COUNT:,} distances at once; pass fewer texts, or call "
            "distances(texts, neighbours=10, approximate=True)."
        )


def _list_sizes(texts: TextBatch, noun: str) -> list[tuple[int, str]]:
    return sorted((len(text), f"{noun} {row}") for row, text in enumerate(texts.encoded))
