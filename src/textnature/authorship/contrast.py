"""How each feature separates two sets of works. Every work has the same weight."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Floats, Ints

# Craig's segment length for Zeta.
_MAX_SEGMENT_LENGTH = 2000
_PSEUDOCOUNT = 0.5


@dataclass(frozen=True, eq=False)
class ContrastStatistics:
    """All (features,) but `rates`, and positive where the feature favors the first set."""

    scores: Floats
    zetas: Floats
    log_odds: Floats
    # (2, features): the mean over each set's works of the occurrences per word.
    rates: Floats


@dataclass(frozen=True, eq=False)
class Segments:
    """Texts cut to about `length` words, so that a feature is as likely to occur in each."""

    words: TokenizedTexts
    length: int
    # (segments,): the index of each segment's work.
    works: Ints
    # (works,)
    is_first: BoolArray

    @classmethod
    def from_texts(cls, words: TokenizedTexts, works: Ints, is_first: BoolArray) -> Self:
        """`works` (texts,) indexes `is_first`. Every text has a word."""
        word_counts = words.word_counts
        medians = [np.median(word_counts[is_first[works] == side]) for side in (True, False)]
        length = int(min(_MAX_SEGMENT_LENGTH, *medians))
        segment_counts = np.maximum(np.rint(word_counts / length), 1).astype(np.int64)
        rows = np.repeat(np.arange(len(words)), segment_counts)
        ordinals = np.arange(len(rows)) - (np.cumsum(segment_counts) - segment_counts)[rows]
        first_words = (np.cumsum(word_counts) - word_counts)[rows]
        first_words += ordinals * word_counts[rows] // segment_counts[rows]
        starts = np.flatnonzero(words.is_word[words.token_ids])[first_words]
        segments = words.slice_spans(starts, np.append(starts[1:], len(words.token_ids)))
        return cls(segments, length, works[rows], is_first)

    def compute_statistics(self, counts: csr_array) -> ContrastStatistics:
        """From (segments, features) `counts`."""
        lengths = self.words.word_counts
        work_lengths = np.bincount(self.works, lengths)
        sides = np.array([self.is_first, ~self.is_first])
        side_weights = sides / sides.sum(axis=1, keepdims=True)
        entries = lengths / work_lengths[self.works], (self.works, np.arange(len(lengths)))
        average_by_work = csr_array(entries)
        segment_rates = diags_array(1 / lengths) @ counts
        rates = side_weights @ (average_by_work @ segment_rates)
        shares = side_weights @ (average_by_work @ counts.sign())
        # Each set's rate is as precise as this many words' count would be.
        effective_lengths = 1 / (side_weights**2 @ (1 / work_lengths))
        pseudo_rate = _PSEUDOCOUNT / effective_lengths.min()
        log_rates = np.log(rates + pseudo_rate) - np.log(np.maximum(1 - rates, 0) + pseudo_rate)

        # The standard score of the difference under permutation of the works, with the Poisson
        # variance of a root added so that a rare feature cannot score high by chance.
        roots = average_by_work @ segment_rates.sqrt()
        means = side_weights @ roots
        variances = roots.power(2).mean(axis=0) - roots.mean(axis=0) ** 2
        variances += np.mean(1 / (4 * work_lengths))
        scores = (means[0] - means[1]) / np.sqrt(variances * np.sum(side_weights**2))
        return ContrastStatistics(scores, shares[0] - shares[1], log_rates[0] - log_rates[1], rates)
