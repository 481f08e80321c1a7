"""The overlapping windows of texts, and the disjoint segments that they share."""

import numpy as np

from textnature.authorship.split_statistics import SEGMENT_LENGTH
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.preprocessing.chunking import cut_text, divide_evenly, find_word_offsets
from textnature.utils.arrays import Floats, Ints

_STEPS_PER_WINDOW = 4
_MAX_WINDOW_COUNT = 100_000
_MAX_TOTAL_WORDS = 200_000_000


class Windows:
    """The windows of `length` words, `step` apart, in each text of a corpus.

    The last window ends with its text, and a shorter text is one window.
    """

    def __init__(self, corpus: Corpus, length: int, step: int | None) -> None:
        if corpus.binary:
            raise InputError("Binary files have no words to count; omit `window` or `binary=True`.")
        if length < 1:
            raise InputError(f"`window` must be 1 or more words, not {length}.")
        default_step = max(length // _STEPS_PER_WINDOW, 1)
        step = default_step if step is None else step
        if not 1 <= step <= length:
            raise InputError(f"`step` must be from 1 to the {length} of `window`, not {step}.")
        self.corpus = corpus
        self.length = length
        self.step = step
        self.segment_length = min(default_step, SEGMENT_LENGTH)
        self._offsets = find_word_offsets(corpus.texts)
        word_counts = [len(offsets) - 1 for offsets in self._offsets]
        last_starts = [max(count - length, 0) for count in word_counts]
        starts = [np.array([*range(0, last, step), last]) for last in last_starts]
        window_counts = list(map(len, starts))
        # (texts + 1,): the index of each text's first window, then the window count.
        self.bounds = np.cumsum([0, *window_counts])
        # All (windows,): the row of the text, the first word and one past the last.
        self.rows = np.repeat(np.arange(len(corpus)), window_counts)
        self.starts = np.concatenate(starts)
        self.ends = self.starts + np.array([min(n, length) for n in word_counts])[self.rows]
        word_count = (self.ends - self.starts).sum()
        if len(self.rows) > _MAX_WINDOW_COUNT or word_count > _MAX_TOTAL_WORDS:
            raise InputError(
                f"There would be {len(self.rows):,} windows with {word_count:,} words, and the "
                f"limits are {_MAX_WINDOW_COUNT:,} and {_MAX_TOTAL_WORDS:,}; raise `step`."
            )
        # For each text, the first word of each segment, then the word count.
        self.segment_bounds = [
            divide_evenly(count, max(round(count / self.segment_length), 1))
            for count in word_counts
        ]

    def get_spans(self, row: int) -> tuple[Ints, Ints]:
        """The `starts` and `ends` of the windows of text `row`."""
        indices = slice(*self.bounds[row : row + 2])
        return self.starts[indices], self.ends[indices]

    def extract_texts(self, indices: Ints) -> list[str]:
        spans = zip(self.rows[indices], self.starts[indices], self.ends[indices], strict=True)
        return [
            self.corpus.texts[row][
                self._offsets[row][start] if start else 0 : self._offsets[row][end]
            ]
            for row, start, end in spans
        ]

    def extract_segments(self, row: int) -> list[str]:
        segment_count = len(self.segment_bounds[row]) - 1
        return cut_text(self.corpus.texts[row], self._offsets[row], segment_count)

    def find_segments_within(self, row: int, excerpt: str) -> tuple[int, int]:
        """The range of segments within `excerpt`, or all if it is no substring of text `row`."""
        offsets = self._offsets[row][self.segment_bounds[row]]
        text = self.corpus.texts[row]
        start = text.find(excerpt)
        if start < 0:
            return 0, len(offsets) - 1
        first = int(np.searchsorted(offsets, start))
        last = int(np.searchsorted(offsets, start + len(excerpt), side="right")) - 1
        return first, last

    def average_segments(self, row: int, values: Floats) -> Floats:
        """(windows, k): the mean of the (segments, k) `values` of text `row` over each window.

        A segment weighs as many words as it has in the window.
        """
        if len(values) == 1:
            return values.repeat(self.bounds[row + 1] - self.bounds[row], axis=0)
        bounds = self.segment_bounds[row]
        weighted = np.diff(bounds)[:, None] * values
        sums = np.cumsum(weighted, axis=0) - weighted
        words = np.array(self.get_spans(row))
        segments = np.searchsorted(bounds[:-1], words, side="right") - 1
        integrals = sums[segments] + (words - bounds[segments])[..., None] * values[segments]
        means: Floats = (integrals[1] - integrals[0]) / (words[1] - words[0])[:, None]
        return means

    def interpolate_segments(self, row: int, values: Floats) -> Floats:
        """(segments, k): the (windows, k) `values` of text `row`, at each segment's center."""
        bounds = self.segment_bounds[row]
        centers = np.mean(self.get_spans(row), axis=0)
        positions = np.interp((bounds[:-1] + bounds[1:]) / 2, centers, np.arange(len(centers)))
        lower = positions.astype(int)
        upper = np.minimum(lower + 1, len(values) - 1)
        fractions = (positions - lower)[:, None]
        interpolated: Floats = (1 - fractions) * values[lower] + fractions * values[upper]
        return interpolated
