"""Compression distances, plain or with the effect of length removed.

The plain NCD mostly measures how unequal two lengths are. In the corrected form, a pair's
similarity is its gain over the geometric mean of its sizes, less its expectation given only each
text's mean similarity and the two lengths. The distance is exp(-similarity): positive for any
gain, about 1 for unrelated texts, and set to 0 for exact duplicates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from textnature.compression.ncd import CodeLengths, Compressor, PairCompressor, compress_block
from textnature.feature_extraction.counts import get_unique_indices
from textnature.linalg.offsets import remove_offsets
from textnature.measures.pairwise import PairwiseDistance
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints

# The expectation is fitted on this many texts, so a pair's distance never depends on the rest.
MAX_REFERENCE_COUNT = 300
# Up to this many texts, all pairs are computed once and cached.
_MAX_CACHED_TEXT_COUNT = 2500
# Texts compared with the references at a time, which bounds the memory.
_OFFSET_BATCH_SIZE = 4096
# Shrinks the effect of the two lengths where few references have such lengths.
_RIDGE_PENALTY = 3.0


@dataclass(frozen=True, eq=False)
class Expectation:
    """A pair's expected similarity is offset(x) + offset(y) + basis(x) @ weights @ basis(y)."""

    reference_offsets: Floats
    knots: Floats
    basis_mean: Floats
    weights: Floats

    @classmethod
    def fit(cls, lengths: CodeLengths) -> Self:
        """From the code lengths among the references."""
        log_sizes = np.log(lengths.row_sizes)
        reference_count = len(log_sizes)
        knots = np.linspace(log_sizes.min(), log_sizes.max(), 1 + int(np.ceil(np.ptp(log_sizes))))
        basis = _evaluate_basis(log_sizes, knots)
        basis_mean = basis.mean(axis=0)
        basis = basis - basis_mean
        shape = (len(knots), len(knots))
        if reference_count < 4:  # Three offsets would explain three pairs completely.
            return cls(np.zeros(reference_count), knots, basis_mean, np.zeros(shape))
        # Least squares over the off-diagonal pairs, first for the offsets, then for the weights.
        residuals, offsets = remove_offsets(_compute_similarities(lengths))
        gram = basis.T @ basis
        diagonal = (basis[:, :, None] * basis[:, None]).reshape(reference_count, -1)
        normal = np.kron(gram, gram) - diagonal.T @ diagonal + _RIDGE_PENALTY * np.eye(gram.size)
        weights = np.linalg.solve(normal, (basis.T @ residuals @ basis).ravel()).reshape(shape)
        return cls(offsets, knots, basis_mean, weights)

    def estimate_offsets(self, lengths: CodeLengths, columns: Ints | None = None) -> Floats:
        """For texts that are not references. `columns` of `lengths` are the references, or all."""
        similarities = _compute_similarities(lengths)
        to_references = similarities if columns is None else similarities[:, columns]
        offsets: Floats = to_references.mean(axis=1) - self.reference_offsets.mean()
        return offsets

    def compute_distances(
        self, lengths: CodeLengths, row_offsets: Floats, column_offsets: Floats
    ) -> Floats:
        # Summed term by term, because a matrix product rounds differently in each shape.
        eigenvalues, eigenvectors = np.linalg.eigh(self.weights)
        rows = self._rotate_basis(lengths.row_sizes, eigenvectors)
        columns = self._rotate_basis(lengths.column_sizes, eigenvectors)
        exponents = np.zeros(lengths.gains.shape)
        for term, eigenvalue in enumerate(eigenvalues):
            exponents += eigenvalue * lengths.combine(np.multiply, rows[:, term], columns[:, term])
        exponents += lengths.combine(np.add, row_offsets, column_offsets)
        exponents -= _compute_similarities(lengths)
        return np.exp(exponents, out=exponents)

    def compute_out_of_sample(
        self,
        lengths: CodeLengths,
        row_texts: Sequence[bytes],
        column_texts: Sequence[bytes],
        column_offsets: Floats,
        reference_columns: Ints | None = None,
    ) -> Floats:
        """`compute_distances` for new `row_texts`, whose offsets are estimated."""
        estimates = self.estimate_offsets(lengths, reference_columns)
        # A duplicate of a training text takes its offset, whose mean excludes the text itself.
        offset_by_text = dict(zip(column_texts, column_offsets, strict=True))
        offsets = [offset_by_text.get(*pair) for pair in zip(row_texts, estimates, strict=True)]
        return self.compute_distances(lengths, np.array(offsets), column_offsets)

    def _rotate_basis(self, sizes: Floats, eigenvectors: Floats) -> Floats:
        unique_sizes, indices = np.unique(sizes, return_inverse=True)  # Pairs repeat their texts.
        basis = _evaluate_basis(np.log(unique_sizes), self.knots) - self.basis_mean
        rotated: Floats = (basis[:, :, None] * eigenvectors).sum(axis=1)[indices]
        return rotated


class NcdDistance(PairwiseDistance):
    """The plain NCD. It has no references and no expectation."""

    def __init__(self, texts: TextBatch, compressor: Compressor) -> None:
        self.texts = texts.encoded
        self.compressor = compressor
        self.references: Ints = np.arange(0)

    @property
    def expectation(self) -> Expectation | None:
        return None

    def compute_matrix(self, rows: Ints) -> Floats:
        return self.convert_lengths(self._compute_lengths(rows, None), rows, rows)

    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        return self.convert_lengths(self._compute_lengths(rows, columns), rows, columns)

    def compute_pairs(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """(pairs,): the distances of the distinct pairs `(first_rows[i], second_rows[i])`."""
        rows, indices = np.unique([first_rows, second_rows], return_inverse=True)
        lengths = cast("PairCompressor", self.compressor).compress_pairs(
            [self.texts[row] for row in rows], *indices.reshape(2, -1)
        )
        return self.convert_lengths(lengths, first_rows, second_rows)

    def compute_out_of_sample(self, texts: TextBatch) -> Floats:
        """(texts, training texts)"""
        return self.compressor(texts.encoded, self.texts).compute_ncd((np.arange(0),))

    def convert_lengths(self, lengths: CodeLengths, rows: Ints, columns: Ints) -> Floats:
        """The distances for code lengths that were computed elsewhere."""
        return lengths.compute_ncd(np.nonzero(lengths.combine(np.equal, rows, columns)))

    def learn_references(self, rows: Ints | None, lengths: CodeLengths) -> None:
        """Take the code lengths from `rows` to the references; None means the references."""

    def _compute_lengths(self, rows: Ints, columns: Ints | None) -> CodeLengths:
        return compress_block(self.texts, self.compressor, rows, columns)


class CorrectedNcdDistance(NcdDistance):
    """The first unique texts in canonical order are the references."""

    def __init__(self, texts: TextBatch, compressor: Compressor) -> None:
        super().__init__(texts, compressor)
        self.references = texts.unique_rows[:MAX_REFERENCE_COUNT]
        self._unique_rows = texts.unique_rows
        self._unique_indices = get_unique_indices(texts)
        # By unique index; NaN until computed.
        self._offsets = np.full(len(texts.unique_rows), np.nan)
        self._expectation: Expectation | None = None
        self._all_lengths: CodeLengths | None = None

    @property
    def expectation(self) -> Expectation:
        if self._expectation is None:
            self.learn_references(None, self._get_lengths(self.references, None))
        assert self._expectation is not None
        return self._expectation

    def compute_out_of_sample(self, texts: TextBatch) -> Floats:
        lengths = self.compressor(texts.encoded, self.texts)
        training_offsets = self._compute_offsets(np.arange(len(self.texts)))
        return self.expectation.compute_out_of_sample(
            lengths, texts.encoded, self.texts, training_offsets, self.references
        )

    def convert_lengths(self, lengths: CodeLengths, rows: Ints, columns: Ints) -> Floats:
        offsets = self._compute_offsets(rows), self._compute_offsets(columns)
        distances = self.expectation.compute_distances(lengths, *offsets)
        indices = self._unique_indices[rows], self._unique_indices[columns]
        distances[lengths.combine(np.equal, *indices)] = 0
        return distances

    def learn_references(self, rows: Ints | None, lengths: CodeLengths) -> None:
        if rows is None:
            expectation = Expectation.fit(lengths)
            self._offsets[: len(self.references)] = expectation.reference_offsets
            self._expectation = expectation
            return
        indices = self._unique_indices[rows]
        is_other = indices >= len(self.references)  # A duplicate of a reference is that reference.
        self._offsets[indices[is_other]] = self.expectation.estimate_offsets(lengths)[is_other]

    def _compute_offsets(self, rows: Ints) -> Floats:
        _ = self.expectation  # Fitting it sets the offsets of the references.
        indices = self._unique_indices[rows]
        missing = self._unique_rows[np.unique(indices[np.isnan(self._offsets[indices])])]
        for start in range(0, len(missing), _OFFSET_BATCH_SIZE):
            batch = missing[start : start + _OFFSET_BATCH_SIZE]
            self.learn_references(batch, self._get_lengths(batch, self.references))
        return self._offsets[indices]

    def _compute_lengths(self, rows: Ints, columns: Ints | None) -> CodeLengths:
        if self._all_lengths is None and len(self._unique_rows) <= _MAX_CACHED_TEXT_COUNT:
            self._all_lengths = super()._compute_lengths(self._unique_rows, None)
        return self._get_lengths(rows, columns)

    def _get_lengths(self, rows: Ints, columns: Ints | None) -> CodeLengths:
        """From the cached matrix if there is one, without filling that cache."""
        if self._all_lengths is None:
            return super()._compute_lengths(rows, columns)
        row_indices = self._unique_indices[rows]
        column_indices = row_indices if columns is None else self._unique_indices[columns]
        sizes = self._all_lengths.row_sizes
        gains = self._all_lengths.gains[np.ix_(row_indices, column_indices)]
        return CodeLengths(sizes[row_indices], sizes[column_indices], gains)


def create_ncd_distance(
    texts: TextBatch, compressor: Compressor, length_correction: bool
) -> NcdDistance:
    return (CorrectedNcdDistance if length_correction else NcdDistance)(texts, compressor)


def _compute_similarities(lengths: CodeLengths) -> Floats:
    products = lengths.combine(np.multiply, lengths.row_sizes, lengths.column_sizes)
    similarities: Floats = lengths.gains / np.sqrt(products)
    return similarities


def _evaluate_basis(values: Floats, knots: Floats) -> Floats:
    """(values, knots): hat functions, which are linear between knots and constant beyond them."""
    return np.column_stack([np.interp(values, knots, hat) for hat in np.eye(len(knots))])
