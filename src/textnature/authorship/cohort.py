"""Similarities standardized against a cohort of other authors' texts (symmetric normalization)."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from textnature.authorship.calibration import Calibration
from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats, Ints

_IMPOSTORS_PER_TEXT = 3
# Trials of one author are correlated, so they count as at most this many independent ones.
_MAX_TRIALS_PER_AUTHOR = 3
_MIN_DEVIATION = 1e-3


class Cohort:
    """Reference texts: (texts, features) `profiles`, and (texts,) `authors` as codes from 0.

    Each author has the same weight, so that a prolific one does not define what is typical.
    """

    def __init__(self, profiles: Floats, authors: Ints) -> None:
        self.authors = authors
        self._weights = (1 / np.bincount(authors)[authors]).astype(profiles.dtype)
        self._profiles = profiles
        self._center = self._weights @ profiles / self._weights.sum()
        self._vectors = normalize_rows(profiles - self._center)

    @cached_property
    def _similarities(self) -> Floats:
        return self._vectors @ self._vectors.T

    def score_member(self, row: int, known_rows: Ints) -> float:
        """The standard score of the cosine of text `row` with the centroid of `known_rows`."""
        centroid_similarities = self._similarities[known_rows].mean(axis=0)
        return self._standardize(self._similarities[row], centroid_similarities, row, known_rows)

    def score_profile(self, profile: Floats, known_rows: Ints) -> float:
        """`score_member` for a new text.

        It shifts the center as an average member does, so that its score compares with theirs.
        """
        center = self._center + (profile - self._center) / (len(self.authors) + 1)
        vectors = normalize_rows(np.vstack([self._profiles, profile]) - center)
        members = vectors[:-1]
        centroid = members[known_rows].mean(axis=0)
        return self._standardize(members @ vectors[-1], members @ centroid, None, known_rows)

    def _standardize(
        self, similarities: Floats, centroid_similarities: Floats, row: int | None, known_rows: Ints
    ) -> float:
        """The mean of two standard scores: among the text's cosines, and among the centroid's.

        Both are (texts,). Neither counts `row` or the authors of `known_rows`.
        """
        weights = np.where(np.isin(self.authors, self.authors[known_rows]), 0, self._weights)
        if row is not None:
            weights[row] = 0
        if not weights.any():
            return 0.0
        norm = max(centroid_similarities[known_rows].mean(), _MIN_DEVIATION) ** 0.5
        cosine = similarities[known_rows].mean() / norm
        sides = np.array([similarities, centroid_similarities / norm])
        means = np.average(sides, axis=1, weights=weights)
        variances = np.average((sides - means[:, None]) ** 2, axis=1, weights=weights)
        return float(np.mean((cosine - means) / np.maximum(np.sqrt(variances), _MIN_DEVIATION)))

    def calibrate(self, excerpts: Floats, known_count: int, seed: int) -> Calibration:
        """Hold out each text, and score it against its own author and against others.

        `excerpts` (texts, features) has the profile of the part of each text that is questioned.
        A trial has up to `known_count` known texts.
        """
        similarities = normalize_rows(excerpts - self._center) @ self._vectors.T
        trials = list(self._draw_trials(known_count, seed))
        scores = [
            self._standardize(similarities[row], self._similarities[known].mean(axis=0), row, known)
            for row, known in trials
        ]
        is_same = [self.authors[row] == self.authors[known[0]] for row, known in trials]
        trial_counts = np.minimum(np.bincount(self.authors) - 1, _MAX_TRIALS_PER_AUTHOR)
        return Calibration.fit(np.array(scores), np.array(is_same, bool), trial_counts.sum())

    def _draw_trials(self, known_count: int, seed: int) -> Iterator[tuple[int, Ints]]:
        rng = np.random.default_rng(seed)
        for row, author in enumerate(self.authors):
            other_rows = np.flatnonzero(self.authors != author)
            impostors = self.authors[rng.permutation(other_rows)[:_IMPOSTORS_PER_TEXT]]
            for candidate in (author, *impostors):
                rows = np.flatnonzero(self.authors == candidate)
                if (rows != row).any():
                    yield row, rng.permutation(rows[rows != row])[:known_count]
