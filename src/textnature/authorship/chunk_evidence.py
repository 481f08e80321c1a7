"""Verification without a cohort: the distance between texts relative to that among their chunks."""

from itertools import pairwise

import numpy as np
from scipy.special import expit

from textnature.authorship.calibration import limit_odds
from textnature.feature_extraction.counts import count_document_frequencies
from textnature.stats.word_features import count_words
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats, Ints

# Nothing shows how far other authors are, so the probability stays between 0.15 and 0.85.
MAX_ODDS_WITHOUT_COHORT = 0.85 / 0.15
# In tokens, of which half are separators.
_MIN_CHUNK_LENGTH = 40
_MAX_CHUNK_LENGTH = 1000
_CHUNKS_PER_TEXT = 4
_FEATURE_COUNT = 150
_MIN_FEATURE_COUNT = 5
# The distance between two works of one author, in variances of a longest chunk, and the number of
# known texts that this prior counts as.
_PRIOR_DISTANCE = 0.25
_PRIOR_WEIGHT = 2
# Of the logistic function of the log ratio of distances, fitted on nine corpora. The midpoint falls
# with the reliability, since in short texts the tokens that both sides have are biased to agree.
_SLOPE = 3.0
_MIDPOINT_INTERCEPT = -0.8
_MIDPOINT_SLOPE = 1.2


def estimate_from_chunks(texts: TextBatch) -> float:
    """The probability that the first of `texts` has the author of the others, all distinct works.

    Chunks only estimate the sampling noise. The variation of the author is estimated between works.
    """
    lengths = np.diff(texts.words.starts)
    # A very short known text would set the chunk length for all.
    shortest = min(lengths[0], lengths[1:].max())
    if shortest < 2 * _MIN_CHUNK_LENGTH:
        return 0.5
    chunk_length = min(max(shortest // _CHUNKS_PER_TEXT, _MIN_CHUNK_LENGTH), _MAX_CHUNK_LENGTH)
    texts = texts.take(np.flatnonzero(lengths >= chunk_length))
    roots, sources = _compute_chunk_roots(texts, chunk_length)
    if roots.shape[1] < _MIN_FEATURE_COUNT:
        return 0.5
    chunk_counts = np.bincount(sources)
    means = np.add.reduceat(roots, np.cumsum(chunk_counts) - chunk_counts) / chunk_counts[:, None]
    variances = ((roots - means[sources]) ** 2).sum(axis=0) / (len(roots) - len(means))
    variances = np.maximum((variances + variances.mean()) / 2, np.finfo(np.float32).tiny)
    scale = _MAX_CHUNK_LENGTH / chunk_length

    def compute_distance(row: int, other_rows: Ints) -> tuple[float, float]:
        """The squared distance less its sampling noise, as for two texts, and that noise."""
        noise = 1 / chunk_counts[row] + np.mean(1 / chunk_counts[other_rows]) / len(other_rows)
        distance = np.mean((means[row] - means[other_rows].mean(axis=0)) ** 2 / variances)
        return (distance - noise) * scale * 2 / (1 + 1 / len(other_rows)), noise * scale

    known_rows = np.arange(1, len(texts))
    distance, noise = compute_distance(0, known_rows)
    held_out = [
        compute_distance(row, known_rows[known_rows != row])[0]
        for row in known_rows.tolist()
        if len(known_rows) > 1
    ]
    expected = (sum(held_out) + _PRIOR_WEIGHT * _PRIOR_DISTANCE) / (len(held_out) + _PRIOR_WEIGHT)
    log_ratio = np.log((max(distance, -noise / 2) + noise) / (max(expected, 0) + noise))
    # Where noise exceeds the distance that another author would add, the ratio says little.
    reliability = 1 / (1 + noise / 4)
    midpoint = _MIDPOINT_INTERCEPT + _MIDPOINT_SLOPE * reliability
    probability = float(expit(_SLOPE * reliability * (midpoint - log_ratio)))
    return limit_odds(probability, MAX_ODDS_WITHOUT_COHORT)


def _compute_chunk_roots(texts: TextBatch, chunk_length: int) -> tuple[Floats, Ints]:
    """The (chunks, features) roots of the rates of the most dispersed tokens; each chunk's text."""
    bounds = [
        np.linspace(start, stop, (stop - start) // chunk_length + 1).astype(np.int64)
        for start, stop in pairwise(texts.words.starts)
    ]
    sources = np.repeat(np.arange(len(texts)), [len(offsets) - 1 for offsets in bounds])
    starts = np.concatenate([offsets[:-1] for offsets in bounds])
    chunks = texts.words.slice_spans(starts, np.append(starts[1:], bounds[-1][-1]))
    counts = count_words(chunks)
    questioned_counts = count_document_frequencies(counts[np.flatnonzero(sources == 0)])
    total_counts = count_document_frequencies(counts)
    # A token of one side alone is more often a name, a topic or an editor's mark than a habit.
    is_shared = (questioned_counts > 0) & (questioned_counts < total_counts)
    # One that the shorter side is not expected to have would pass only where its rate is too high.
    shorter_share = min(np.mean(sources == 0), np.mean(sources > 0))
    candidates = np.flatnonzero(is_shared & (total_counts * shorter_share >= 1))
    columns = candidates[np.argsort(-total_counts[candidates], kind="stable")[:_FEATURE_COUNT]]
    totals = np.maximum(counts.sum(axis=1), 1)
    return np.sqrt(counts[:, columns].toarray() / totals[:, None]), sources
