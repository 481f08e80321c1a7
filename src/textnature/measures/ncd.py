"""Compressors as vectorizers: a text's coordinates follow from its distances to references."""

from dataclasses import dataclass

import numpy as np

from textnature.compression.ncd import Compressor
from textnature.feature_extraction.features import Features
from textnature.linalg.landmark_mds import LandmarkMds
from textnature.measures.compression_distance import (
    MAX_REFERENCE_COUNT,
    Expectation,
    create_ncd_distance,
)
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class NcdVectorizer(Vectorizer):
    measure: str
    references: tuple[bytes, ...]
    # None without length correction.
    expectation: Expectation | None
    scaling: LandmarkMds
    past_window: bool

    @classmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure["NcdVectorizer"]:
        compressor = _create_compressor(options.measure)
        distance = create_ncd_distance(texts, compressor, options.length_correction)
        reference_rows = texts.unique_rows[:MAX_REFERENCE_COUNT]
        scaling, _ = LandmarkMds.fit(distance.compute_matrix(reference_rows))
        references = tuple(texts.encoded[row] for row in reference_rows)
        vectorizer = cls(
            options.measure, references, distance.expectation, scaling, options.past_window
        )

        def compute_coordinates(rows: Ints) -> Floats:
            distances = distance.compute_block(rows, reference_rows)
            return vectorizer._project(distances, [texts.encoded[row] for row in rows])

        return FittedMeasure(vectorizer, Features([(1, compute_coordinates)]), lambda: distance)

    def transform(self, texts: TextBatch) -> Features:
        longest_reference = max(map(len, self.references)), "a reference text"
        longest_text = max(map(len, texts.encoded)), "the longest new text"
        parse_measure(self.measure).check_lengths(
            [longest_reference, longest_text], self.past_window or None
        )
        compressor = _create_compressor(self.measure)

        def compute_coordinates(rows: Ints) -> Floats:
            encoded = [texts.encoded[row] for row in rows]
            lengths = compressor(encoded, self.references)
            if self.expectation is None:
                return self._project(lengths.compute_ncd((np.arange(0),)), encoded)
            distances = self.expectation.compute_out_of_sample(
                lengths, encoded, self.references, self.expectation.reference_offsets
            )
            return self._project(distances, encoded)

        return Features([(1, compute_coordinates)])

    def _project(self, distances: Floats, encoded: list[bytes]) -> Floats:
        """As in the fit, no text is nearer to a reference than its nearest neighbor is."""
        column_by_text = {text: column for column, text in enumerate(self.references)}
        for row, text in enumerate(encoded):
            if (column := column_by_text.get(text)) is not None:
                distances[row, column] = 0
        # A near duplicate of a reference has an inflated offset, which shifts its other distances.
        shifts = np.median(distances - self.scaling.mean_distances, axis=1, keepdims=True)
        return self.scaling.transform(np.maximum(distances - shifts, self.scaling.self_distances))


def _create_compressor(measure: str) -> Compressor:
    compressor = parse_measure(measure).compressor
    assert compressor is not None
    return compressor
