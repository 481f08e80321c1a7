"""Style profiles: the relative frequencies of the most frequent features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import (
    count_document_frequencies,
    get_unique_indices,
    repeat_for_entries,
)
from textnature.feature_extraction.features import Features, View
from textnature.feature_extraction.rate_scaler import RateScaler
from textnature.linalg.vectors import MAX_COMPONENTS, compute_top_eigenpairs, normalize_rows
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints
from textnature.utils.parallel import map_parallel, split_into_batches

# Maps row indices to their sparse counts of all features.
CountFunction: TypeAlias = Callable[[Ints], csr_array]

# Features, their variances and the principal components are learned from this many texts.
_SAMPLE_SIZE = 1000
_TEXTS_PER_BATCH = 250
_CHARACTERS_PER_BATCH = 1_000_000
# A sample of more batches is counted a second time, to bound memory.
_MAX_CACHED_BATCH_COUNT = 24


@dataclass(frozen=True, eq=False)
class RateTable:
    """The rates of the features `columns` in `texts`, computed on request."""

    texts: TextBatch
    count_features: CountFunction
    columns: Ints
    # The result of `compute_rates` for the training sample.
    sample: tuple[Floats, Floats] | None = None

    @classmethod
    def fit(
        cls,
        texts: TextBatch,
        count_features: CountFunction,
        feature_count: int,
        min_document_count: int = 2,
        min_document_percentage: int = 0,
    ) -> "RateTable":
        """Select the `feature_count` features with the largest mean rate."""
        table = cls(texts, count_features, np.arange(0))
        sample_rows = texts.unique_rows[:_SAMPLE_SIZE]
        batches = table._split_rows(sample_rows)
        totals = document_counts = np.zeros(1)
        cached = []
        for group in split_into_batches(batches, _MAX_CACHED_BATCH_COUNT // 2):
            for rates, lengths in map_parallel(table._compute_sparse_rates, group):
                totals = totals + rates.sum(axis=0)
                document_counts = document_counts + count_document_frequencies(rates)
                if len(batches) <= _MAX_CACHED_BATCH_COUNT:
                    cached.append((rates, lengths))
        min_count = max(min_document_count, min_document_percentage * len(sample_rows) / 100)
        candidates = np.flatnonzero(document_counts >= min_count)
        columns = candidates[np.argsort(-totals[candidates], kind="stable")[:feature_count]]
        table = cls(texts, count_features, columns)
        if not cached:
            return cls(texts, count_features, columns, table.compute_rates(sample_rows))
        return cls(texts, count_features, columns, _stack(map_parallel(table._densify, cached)))

    def compute_rates(self, rows: Ints) -> tuple[Floats, Floats]:
        """The (rows, features) rates, and each row's total count of all features."""
        if self.sample is not None:
            sample_rows = self.texts.unique_rows[:_SAMPLE_SIZE]
            if np.array_equal(rows, sample_rows):
                return self.sample
            if np.isin(rows, sample_rows).all():
                order = np.argsort(sample_rows)
                indices = order[np.searchsorted(sample_rows, rows, sorter=order)]
                return self.sample[0][indices], self.sample[1][indices]
        batches = self._split_rows(rows)
        return _stack(map_parallel(lambda b: self._densify(self._compute_sparse_rates(b)), batches))

    def fit_scaler(self) -> RateScaler:
        return RateScaler.fit(*self.compute_rates(self.texts.unique_rows[:_SAMPLE_SIZE]))

    def to_view(self, scaler: RateScaler) -> View:
        return lambda rows: scaler.transform(*self.compute_rates(rows))

    def _densify(self, batch: tuple[csr_array, Floats]) -> tuple[Floats, Floats]:
        rates, lengths = batch
        return rates[:, self.columns].toarray(), lengths

    def _compute_sparse_rates(self, rows: Ints) -> tuple[csr_array, Floats]:
        counts = self.count_features(rows)
        lengths = np.maximum(counts.sum(axis=1), 1).astype(np.float32)
        rates = counts.data.astype(np.float32) / repeat_for_entries(lengths, counts)
        return csr_array((rates, counts.indices, counts.indptr), counts.shape), lengths

    def _split_rows(self, rows: Ints) -> list[Ints]:
        """Batches that are bounded in both row count and character count."""
        min_length = _CHARACTERS_PER_BATCH // _TEXTS_PER_BATCH
        lengths = [max(len(self.texts.strings[row]), min_length) for row in rows]
        batch_indices = np.cumsum(lengths) // _CHARACTERS_PER_BATCH
        return np.split(rows, np.flatnonzero(np.diff(batch_indices)) + 1)


def _stack(batches: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    rates, lengths = zip(*batches, strict=True)
    return np.vstack(rates), np.concatenate(lengths)


def reduce_views(texts: TextBatch, features: Features) -> Floats:
    """(texts, components): unit vectors along the principal components of a sample's views."""
    unique_rows = texts.unique_rows
    first, *others = np.split(unique_rows, range(_SAMPLE_SIZE, len(unique_rows), _SAMPLE_SIZE))
    sample = features.stack_views(first)
    variances, loadings = compute_top_eigenpairs(sample @ sample.T, MAX_COMPONENTS)
    components = sample.T @ (loadings / np.sqrt(variances)).astype(np.float32)
    projected = map_parallel(
        lambda rows: features.stack_views(rows) @ components, others, "Profiling texts"
    )
    return normalize_rows(np.vstack([sample @ components, *projected]))[get_unique_indices(texts)]
