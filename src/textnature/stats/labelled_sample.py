"""Samples of increasing size for cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.stats.sampling import encode_labels, resolve_labels
from textnature.text.batch import TextBatch
from textnature.text.holdout_groups import find_holdout_groups
from textnature.text.near_duplicates import find_near_duplicates
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints

_MIN_DOCUMENTS = 20
_MIN_GROUPS = 8
_MAX_LABELS = 200
# Words and separators: about twice the word count.
_TOKEN_BUDGETS = (800_000, 3_200_000, 12_800_000)
_MIN_EXCERPT_TOKENS = 2000
# The time and memory of a fit are proportional to tokens times labels.
_MAX_COST = 200_000_000


@dataclass(frozen=True, eq=False)
class LabelledSample:
    """Labelled texts, or the middle of long ones, in an order that content alone decides.

    `groups` is consecutive from 0, and marks the documents that must be held out together.
    `is_exhaustive` is true if no limit excluded a usable document.
    """

    words: TokenizedTexts
    label_codes: Ints
    groups: Ints
    is_exhaustive: bool


def draw_labelled_samples(corpus: Corpus, texts: TextBatch) -> Iterator[LabelledSample]:
    """Yield growing samples, up to the whole corpus or the limit; none if it has too few texts."""
    rows, label_codes, groups = _select_usable_rows(corpus, texts)
    usable_count = len(rows)
    label_ranks = np.argsort(np.argsort(-np.bincount(label_codes), kind="stable"))
    keep_mask = label_ranks[label_codes] < _MAX_LABELS
    rows = rows[keep_mask]
    label_codes = label_codes[keep_mask]
    groups = groups[keep_mask]
    label_count = len(np.unique(label_codes))
    if len(rows) < _MIN_DOCUMENTS or label_count < 2:
        return
    full_lengths = np.diff(texts.words.starts)[rows]
    for budget in sorted({min(budget, _MAX_COST // label_count) for budget in _TOKEN_BUDGETS}):
        is_complete = full_lengths.sum() <= budget
        max_length = budget if is_complete else max(_MIN_EXCERPT_TOKENS, budget // len(rows))
        lengths = np.minimum(full_lengths, max_length)
        starts = texts.words.starts[rows] + (full_lengths - lengths) // 2
        count = np.count_nonzero(np.cumsum(lengths) <= budget)
        sample_labels = np.unique(label_codes[:count], return_inverse=True)[1]
        sample_groups = np.unique(groups[:count], return_inverse=True)[1]
        if sample_labels.any() and sample_groups.max() + 1 >= _MIN_GROUPS:
            words = texts.words.slice_spans(starts[:count], (starts + lengths)[:count])
            yield LabelledSample(words, sample_labels, sample_groups, bool(count == usable_count))
        if is_complete:
            return


def _select_usable_rows(corpus: Corpus, texts: TextBatch) -> tuple[Ints, Ints, Ints]:
    """Return the rows, label codes and holdout groups of the documents that can be tested.

    Near duplicates with the same label count once. A label that occurs in one group only can never
    be predicted, and is excluded.
    """
    labels = resolve_labels(texts, corpus.labels)
    rows = texts.unique_rows[[labels[row] is not None for row in texts.unique_rows]]
    label_codes = encode_labels([labels[row] for row in rows])
    groups = find_holdout_groups(corpus, texts)[rows]
    indices = _find_first_pairs(find_near_duplicates(texts)[rows], label_codes)
    group_counts = np.bincount(label_codes[_find_first_pairs(groups, label_codes)])
    indices = indices[group_counts[label_codes[indices]] > 1]
    return rows[indices], label_codes[indices], groups[indices]


def _find_first_pairs(first: Ints, second: Ints) -> Ints:
    """Return the sorted indices at which each pair (first[i], second[i]) first occurs."""
    return np.sort(np.unique(first.astype(np.int64) << 32 | second, return_index=True)[1])
