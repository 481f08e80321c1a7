"""The probability that a questioned text has the author of some known texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logit

from textnature.authorship.calibration import Calibration, limit_odds
from textnature.authorship.chunk_evidence import estimate_from_chunks
from textnature.authorship.cohort import Cohort
from textnature.authorship.profiles import StyleProfiler
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints

MIN_COHORT_SIZE = 10
# Half of the tokens are separators.
MIN_TOKEN_COUNT = 40
# A pair that is further from the background than this share of its texts is outside its domain.
_DOMAIN_QUANTILE = 0.8
# Scores of one author grow with length, so a calibration holds only for similar lengths.
_MAX_LENGTH_RATIO = 3


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows of one `TextBatch`. The known texts are distinct works, and may be none."""

    questioned_row: int
    known_rows: Ints


class Estimate(NamedTuple):
    probability: float
    # What the probability was calibrated on.
    basis: Literal["background", "collection", "chunks", "none"]


NO_EVIDENCE = Estimate(0.5, "none")


def has_evidence(texts: TextBatch, problem: Problem) -> bool:
    """Whether both sides have enough words to compare."""
    rows = np.append(problem.questioned_row, problem.known_rows)
    lengths = texts.words.starts[rows + 1] - texts.words.starts[rows]
    return bool(min(lengths[0], lengths[1:].sum()) >= MIN_TOKEN_COUNT)


def verify_without_background(texts: TextBatch, problem: Problem) -> Estimate:
    if not has_evidence(texts, problem):
        return NO_EVIDENCE
    rows = np.append(problem.questioned_row, problem.known_rows)
    return Estimate(estimate_from_chunks(texts.take(rows)), "chunks")


class Verifier:
    """One author's known texts, among background texts by others.

    `authors` (background,) has a code from 0 for each background text. The texts of the trials that
    calibrate a score are cut to the lengths of the known and the questioned texts.
    """

    def __init__(
        self, texts: TextBatch, known_rows: Ints, background_rows: Ints, authors: Ints, seed: int
    ) -> None:
        known_lengths = np.diff(texts.words.starts)[known_rows]
        self._texts = texts
        self._known_rows = known_rows
        self._seed = seed
        self._background = texts.take(background_rows)
        self._profiler = StyleProfiler.fit(self._background)
        self._references = texts.take(np.append(known_rows, background_rows))
        profiles = self._profiler.transform(_truncate_texts(self._references, known_lengths.max()))
        self._cohort = Cohort(profiles, np.append(np.zeros_like(known_rows), authors + 1))
        # By the rule of succession, n other authors support odds of at most n + 1.
        self._max_odds = authors.max() + 2
        self._known_atypicality = self._profiler.compute_atypicality(texts.take(known_rows))
        self._known_limit = self._compute_domain_limit(np.median(known_lengths))
        self._calibrations: dict[int, tuple[Calibration, float]] = {}

    def verify_problem(self, problem: Problem) -> Estimate:
        """The known rows of `problem` are among those of the constructor."""
        if not has_evidence(self._texts, problem):
            return NO_EVIDENCE
        indices = np.flatnonzero(np.isin(self._known_rows, problem.known_rows))
        questioned = self._texts.take(np.array([problem.questioned_row]))
        score = self._cohort.score_profile(self._profiler.transform(questioned)[0], indices)
        calibration, limit = self._calibrate_for_length(len(questioned.words.token_ids))
        probability = limit_odds(calibration.predict_probability(score), self._max_odds)
        estimate = Estimate(probability, "background")
        [atypicality] = self._profiler.compute_atypicality(questioned)
        if atypicality + self._known_atypicality[indices].mean() <= limit + self._known_limit:
            return estimate
        # A genre or period that the background lacks makes any two texts similar, so the score
        # can only refute.
        return min(estimate, verify_without_background(self._texts, problem))

    def _calibrate_for_length(self, token_count: int) -> tuple[Calibration, float]:
        """The calibration and the domain limit for a questioned text of about `token_count`."""
        max_length = np.diff(self._references.words.starts).max()
        length = 2 ** round(np.log2(min(token_count, max_length)))
        if length not in self._calibrations:
            profiles = self._profiler.transform(_truncate_texts(self._references, length))
            calibration = self._cohort.calibrate(profiles, len(self._known_rows), self._seed)
            self._calibrations[length] = calibration, self._compute_domain_limit(length)
        return self._calibrations[length]

    def _compute_domain_limit(self, token_count: float) -> float:
        """Shorter texts deviate less, so the background is cut to `token_count`."""
        excerpts = _truncate_texts(self._background, int(token_count))
        return float(np.quantile(self._profiler.compute_atypicality(excerpts), _DOMAIN_QUANTILE))


def is_in_domain(texts: TextBatch, background: TextBatch) -> bool:
    """Whether the median text is of the kind, and about the length, that `background` has."""
    lengths = [np.median(batch.words.word_counts) for batch in (texts, background)]
    if not 0 < max(lengths) <= _MAX_LENGTH_RATIO * min(lengths):
        return False
    profiler = StyleProfiler.fit(background)
    limit = np.quantile(profiler.compute_atypicality(background), _DOMAIN_QUANTILE)
    return bool(np.median(profiler.compute_atypicality(texts)) <= limit)


def score_problems(texts: TextBatch, problems: Sequence[Problem]) -> Floats:
    """(problems,): scores, with all other `texts` as the cohort. Each needs a known text.

    The log-odds from chunks are added, since they rely neither on the cohort nor on its features.
    """
    cohort = Cohort(StyleProfiler.fit(texts).transform(texts), np.arange(len(texts)))
    scores = [
        cohort.score_member(problem.questioned_row, problem.known_rows) for problem in problems
    ]
    estimates = [verify_without_background(texts, problem) for problem in problems]
    fused: Floats = scores + logit([estimate.probability for estimate in estimates])
    return fused


def _truncate_texts(texts: TextBatch, token_count: int) -> TextBatch:
    starts = texts.words.starts
    stops = np.minimum(starts[1:], starts[:-1] + token_count)
    return TextBatch.from_tokens(texts.words.slice_spans(starts[:-1], stops))
