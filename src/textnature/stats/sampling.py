"""A bounded sample of a corpus, so that the verdict's cost is independent of the corpus size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textnature.text.batch import TextBatch
from textnature.text.tokenizer import tokenize
from textnature.utils.arrays import Ints

_MAX_CHARACTERS = 1_500_000
MAX_DOCUMENTS = 1200
# Comparing all pairs costs about the number of documents times their total length.
_MAX_COST = 300_000_000
_MIN_EXCERPT_LENGTH = 4000
# Each label contributes this many documents per round, so that rare labels still yield pairs.
_LABEL_BATCH_SIZE = 12
# Mean token length, in characters, from which tokens are not treated as words.
MAX_MEAN_WORD_LENGTH = 30


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct texts, or the middle of long ones, tokenized at whitespace.

    Punctuation stays attached to its word: a shuffle that split "e.g." or an address would count
    spelling as word order. `label_codes` is None for an unlabelled sample. `is_exhaustive` is true
    if no limit excluded a usable document.
    """

    texts: TextBatch
    label_codes: Ints | None
    is_exhaustive: bool = False

    def has_words(self) -> bool:
        """False for binary files, and for sequences whose only whitespace is newlines."""
        character_count = sum(len("".join(text.split())) for text in self.texts.strings)
        word_count = int(self.texts.words.word_counts.sum())
        return not self.texts.binary and character_count < MAX_MEAN_WORD_LENGTH * word_count

    def split_half(self) -> tuple[TextBatch, TextBatch]:
        """Split each text at a space just after its midpoint, or else at the midpoint."""
        first_halves = []
        second_halves = []
        for text in self.texts.strings:
            midpoint = (len(text) + 1) // 2
            offset = max(midpoint, text.find(" ", midpoint, midpoint + 40))
            first_halves.append(text[:offset])
            second_halves.append(text[offset:] or " ")
        binary = self.texts.binary
        return _tokenize_at_spaces(first_halves, binary), _tokenize_at_spaces(second_halves, binary)


def draw_sample(
    texts: TextBatch, labels: Sequence[str | None], window: int | None = None, cost_factor: int = 1
) -> Sample:
    """Sample by content alone. The sample is labelled if the labels give pairs to compare.

    `window` is the window of a pairwise compressor in bytes; it reduces the sample.
    `cost_factor` multiplies the limit on the cost of comparing all pairs.
    """
    rows = texts.unique_rows
    resolved_labels = resolve_labels(texts, labels)
    label_codes = encode_labels([resolved_labels[row] for row in rows])
    label_counts = np.bincount(label_codes[label_codes >= 0])
    is_labelled = len(label_counts) >= 2 and label_counts.sum() >= 4 and label_counts.max() >= 2
    if is_labelled:
        rows = rows[label_codes >= 0]
        label_codes = label_codes[label_codes >= 0]
        rounds = rank_within_labels(label_codes) // _LABEL_BATCH_SIZE
        sort_order = np.lexsort((label_codes, rounds, label_counts[label_codes] == 1))
        rows = rows[sort_order]
        label_codes = label_codes[sort_order]
    max_length = max(_MIN_EXCERPT_LENGTH, _MAX_CHARACTERS // len(rows))
    max_cost = _MAX_COST
    if window:  # Two texts, at up to four bytes a character, must fit.
        max_length = min(max_length // 8, window // 8)
        max_cost = _MAX_COST // 100
    excerpts = [extract_middle(texts.strings[row], max_length) for row in rows[:MAX_DOCUMENTS]]
    costs = np.cumsum([len(excerpt) for excerpt in excerpts]) * np.arange(1, len(excerpts) + 1)
    document_count = np.count_nonzero(costs <= max_cost * cost_factor)
    sampled_texts = _tokenize_at_spaces(excerpts[:document_count], texts.binary)
    sampled_labels = label_codes[:document_count] if is_labelled else None
    return Sample(sampled_texts, sampled_labels, bool(document_count == len(rows)))


def _tokenize_at_spaces(strings: Sequence[str], binary: bool) -> TextBatch:
    texts = TextBatch(strings, binary)
    texts.words = tokenize(strings, keep_punctuation=True)
    return texts


def resolve_labels(texts: TextBatch, labels: Sequence[str | None]) -> list[str | None]:
    """Give exact duplicates their common label, or None if their labels conflict."""
    labels_by_text: dict[str, set[str]] = {}
    for text, label in zip(texts.strings, labels, strict=True):
        labels_by_text.setdefault(text, set()).update(() if label is None else [label])
    label_sets = (labels_by_text[text] for text in texts.strings)
    return [min(label_set) if len(label_set) == 1 else None for label_set in label_sets]


def encode_labels(labels: Sequence[str | None]) -> Ints:
    """Encode in order of appearance, so that label names have no effect; -1 for None."""
    codes: dict[str | None, int] = {None: -1}
    return np.array([codes.setdefault(label, len(codes) - 1) for label in labels], np.int64)


def rank_within_labels(label_codes: Ints) -> Ints:
    """For each element, the number of earlier elements with the same label."""
    counts: Counter[int] = Counter()
    ranks = np.empty(len(label_codes), np.int64)
    for index, code in enumerate(label_codes.tolist()):
        ranks[index] = counts[code]
        counts[code] += 1
    return ranks


def extract_middle(text: str, length: int) -> str:
    """The central `length` characters; atypical parts, such as title pages, are at the ends."""
    start = max(0, (len(text) - length) // 2)
    return text[start : start + length]
