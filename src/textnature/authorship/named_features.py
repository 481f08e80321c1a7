"""Counts of words, phrases and character n-grams, with a readable name for each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints

FeatureKind: TypeAlias = Literal["word", "phrase", "characters"]

_MAX_PHRASE_LENGTH = 3
_NGRAM_LENGTHS = (3, 4)
_MIN_PHRASE_COUNT = 3
# An n-gram that mostly occurs in one word only restates that word.
_MAX_WORD_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class NamedCounts:
    kind: FeatureKind
    # (texts, features)
    counts: csr_array
    get_name: Callable[[int], str]


def count_named_features(words: TokenizedTexts) -> Iterator[NamedCounts]:
    """Words, phrases within punctuation, and n-grams within words, whose edges are "_"."""
    counts, terms = words.count_terms()
    yield NamedCounts("word", counts, terms.__getitem__)
    yield from _count_phrases(words)
    ngrams, names = _find_ngrams(terms, words.term_totals)
    yield NamedCounts("characters", counts @ ngrams, names.__getitem__)


def _count_phrases(words: TokenizedTexts) -> Iterator[NamedCounts]:
    # A blank line ends a phrase, as punctuation does.
    is_space = np.array(
        [string.isspace() and string.count("\n") < 2 for string in words.token_strings], bool
    )
    indices = np.flatnonzero(~is_space[words.token_ids])
    # Punctuation is -1, and so is the end of the last text.
    sequence = np.append(words.term_indices[words.token_ids[indices]], -1)
    rows = np.append(np.searchsorted(words.starts, indices, "right") - 1, -1)
    starts = np.flatnonzero(sequence >= 0)
    codes = sequence[starts].astype(np.int64)
    for length in range(2, _MAX_PHRASE_LENGTH + 1):
        ends = starts + length - 1
        is_phrase = (sequence[ends] >= 0) & (rows[ends] == rows[starts])
        keys = codes[is_phrase] * len(words.terms) + sequence[ends[is_phrase]]
        _, codes, totals = np.unique(keys, return_inverse=True, return_counts=True)
        is_frequent = totals[codes] >= _MIN_PHRASE_COUNT
        starts = starts[is_phrase][is_frequent]
        _, first_indices, codes = np.unique(
            codes[is_frequent], return_index=True, return_inverse=True
        )
        entries = np.ones(len(codes), np.int32), (rows[starts], codes)
        phrases = sequence[starts[first_indices, None] + np.arange(length)]
        counts = csr_array(entries, (len(words), len(phrases)))
        yield NamedCounts("phrase", counts, _create_phrase_namer(phrases, words.terms))


def _create_phrase_namer(phrases: Ints, terms: list[str]) -> Callable[[int], str]:
    return lambda column: " ".join(terms[index] for index in phrases[column])


def _find_ngrams(terms: list[str], term_totals: Ints) -> tuple[csr_array, list[str]]:
    """The (terms, n-grams) counts of the n-grams that several words share, and those n-grams."""
    column_by_name: dict[str, int] = {}
    columns = []
    indptr = [0]
    for term in terms:
        padded = f"_{term}_"
        columns += [
            column_by_name.setdefault(padded[start : start + length], len(column_by_name))
            for length in _NGRAM_LENGTHS
            for start in range(len(padded) - length + 1)
        ]
        indptr.append(len(columns))
    entries = np.ones(len(columns), np.int32), columns, indptr
    counts = csr_array(entries, (len(terms), len(column_by_name)))
    occurrences = (counts * term_totals[:, None]).tocsc()
    is_shared = occurrences.max(axis=0).toarray() <= _MAX_WORD_SHARE * occurrences.sum(axis=0)
    names = [name for name, shared in zip(column_by_name, is_shared, strict=True) if shared]
    return counts[:, is_shared], names
