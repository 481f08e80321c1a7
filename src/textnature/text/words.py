"""Tokenized texts as integer arrays, for counting, slicing and permuting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class TokenizedTexts:
    """Texts as sequences of tokens. A token is a word or a separator (whitespace, punctuation)."""

    token_ids: Ints  # (tokens,): the type id of each token, for all texts concatenated.
    starts: Ints  # (texts + 1,): the index of each text's first token, then the token count.
    token_strings: list[str]  # (token types,)
    is_word: BoolArray  # (token types,)

    @classmethod
    def from_types(
        cls, token_ids: Ints, starts: Ints, token_strings: list[str], is_word: BoolArray
    ) -> Self:
        """Construct from token types that may be unused or equal, which are dropped or merged."""
        is_used = _find_used_types(token_ids, len(token_strings))
        used_strings = list(compress(token_strings, is_used.tolist()))
        id_by_string = dict(zip(dict.fromkeys(used_strings), count()))
        new_ids = np.zeros(len(token_strings), np.int32)
        new_ids[is_used] = np.fromiter(map(id_by_string.__getitem__, used_strings), np.int32)
        new_is_word = np.zeros(len(id_by_string), np.bool_)
        new_is_word[new_ids[is_used]] = is_word[is_used]
        return cls(new_ids.take(token_ids), starts, list(id_by_string), new_is_word)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def terms(self) -> list[str]:
        """The sorted vocabulary of normalized words."""
        return sorted({term for term in self._normalized_strings if term})

    @cached_property
    def term_indices(self) -> Ints:
        """(token types,): the index in `terms`, or -1 for a separator."""
        indices = {term: index for index, term in enumerate(self.terms)}
        return np.array([indices.get(term, -1) for term in self._normalized_strings], np.int32)

    @cached_property
    def term_totals(self) -> Ints:
        """(terms,): the occurrence count over all texts."""
        type_counts = np.bincount(self.token_ids, minlength=len(self.token_strings))
        return np.bincount(self.term_indices + 1, type_counts, len(self.terms) + 1)[1:].astype(
            np.int64
        )

    @cached_property
    def word_counts(self) -> Ints:
        """(texts,): the word count."""
        return self.count_types(self.is_word)

    @cached_property
    def has_whitespace(self) -> BoolArray:
        """(token types,): whether each contains a whitespace character."""
        return np.array([any(map(str.isspace, string)) for string in self.token_strings], bool)

    def get_term_sequence(self) -> Ints:
        """Return (words,): the term index of each word, for all texts concatenated."""
        return self.term_indices[self.token_ids[self.is_word[self.token_ids]]]

    def match_words(self, predicate: Callable[[str], object]) -> BoolArray:
        """Return (token types,): whether each is a word that satisfies `predicate`."""
        is_match: BoolArray = np.fromiter(map(bool, map(predicate, self.token_strings)), np.bool_)
        return is_match & self.is_word

    def count_types(self, type_mask: BoolArray) -> Ints:
        """Return (texts,): the number of tokens whose type is in `type_mask` (token types,)."""
        return _sum_by_text(self.token_ids, self.starts, type_mask.astype(np.int64))

    def expand_text_mask(self, text_mask: BoolArray) -> BoolArray:
        """Return (tokens,): the value in `text_mask` (texts,) of each token's text."""
        return np.repeat(text_mask, np.diff(self.starts))

    def respell_tokens(
        self,
        respell: Callable[[str], str],
        type_mask: BoolArray,
        token_mask: BoolArray | None = None,
    ) -> Self:
        """Apply `respell` to the tokens of a type in `type_mask`, within `token_mask` if given."""
        type_count = len(self.token_strings)
        if token_mask is not None:
            type_mask = type_mask & _find_used_types(self.token_ids[token_mask], type_count)
        new_strings = {
            type_id: string
            for type_id in np.flatnonzero(type_mask).tolist()
            if (string := respell(self.token_strings[type_id])) != self.token_strings[type_id]
        }
        if not new_strings:
            return self
        new_ids = np.arange(type_count, dtype=np.int32)
        new_ids[list(new_strings)] = type_count + np.arange(len(new_strings))
        token_ids = new_ids.take(self.token_ids)
        if token_mask is not None:
            token_ids = np.where(token_mask, token_ids, self.token_ids)
        is_word = np.append(self.is_word, self.is_word[list(new_strings)])
        strings = [*self.token_strings, *new_strings.values()]
        return self.from_types(token_ids, self.starts, strings, is_word)

    def count_terms(self) -> tuple["csr_array", list[str]]:
        """Return the (texts, terms) count matrix and `terms`."""
        return self._term_counts.copy(), self.terms

    def count_punctuation(self) -> tuple["csr_array", list[str]]:
        """Return the (texts, marks) count matrix of punctuation marks, and the sorted marks."""
        from scipy.sparse import coo_array

        pairs = [
            (type_id, mark)
            for type_id in np.flatnonzero(~self.is_word)
            for mark in self.token_strings[type_id]
            if not mark.isspace()
        ]
        marks = sorted({mark for _, mark in pairs})
        columns = {mark: column for column, mark in enumerate(marks)}
        cells = np.array([(row, columns[mark]) for row, mark in pairs], np.int32).reshape(-1, 2)
        type_count = len(self.token_strings)
        mark_counts = coo_array((np.ones(len(cells), np.int32), cells.T), (type_count, len(marks)))
        separator_ids = np.where(self.is_word, -1, np.arange(type_count)).astype(np.int32)
        separator_counts = self._count_tokens(separator_ids, type_count)
        return (separator_counts @ mark_counts.tocsr()).sorted_indices(), marks

    def slice_spans(self, starts: Ints, stops: Ints) -> Self:
        """Make text i from the tokens `starts[i]:stops[i]`, and drop the unused token types."""
        offsets = np.concatenate([[0], np.cumsum(stops - starts)])
        indices = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts)
        tokens = self.token_ids[indices]
        is_used = np.bincount(tokens, minlength=len(self.token_strings)) > 0
        new_ids = np.cumsum(is_used, dtype=np.int32) - 1
        strings = [self.token_strings[type_id] for type_id in np.flatnonzero(is_used).tolist()]
        return type(self)(new_ids[tokens], offsets, strings, self.is_word[is_used])

    def encode(self) -> list[bytes]:
        """Detokenize each text to UTF-8."""
        type_bytes = [string.encode(errors="surrogatepass") for string in self.token_strings]
        offsets = np.cumsum([0, *map(len, type_bytes)])
        bounds = np.cumsum(
            np.append(0, _sum_by_text(self.token_ids, self.starts, np.diff(offsets)))
        )
        output = np.empty(bounds[-1], np.uint8)
        _join_tokens(self.token_ids, np.frombuffer(b"".join(type_bytes), np.uint8), offsets, output)
        return [output[start:stop].tobytes() for start, stop in pairwise(bounds)]

    @cached_property
    def _term_counts(self) -> "csr_array":
        return self._count_tokens(self.term_indices, len(self.terms))

    @cached_property
    def _normalized_strings(self) -> list[str]:
        return [
            (string.lower() if string.isascii() else normalize_word(string)) if is_word else ""
            for string, is_word in zip(self.token_strings, self.is_word.tolist(), strict=True)
        ]

    def _count_tokens(self, type_columns: Ints, column_count: int) -> "csr_array":
        from scipy.sparse import csr_array

        arrays = _count_columns(self.token_ids, self.starts, type_columns, column_count)
        return csr_array(arrays, (len(self), column_count)).sorted_indices()


def normalize_word(word: str) -> str:
    """Lowercase `word`, straighten its apostrophes and remove its soft hyphens."""
    return word.lower().replace("’", "'").replace("\u00ad", "")


@kernel
def _find_used_types(tokens: Ints, type_count: int) -> BoolArray:
    """Return (token types,): whether each occurs in `tokens`."""
    is_used = np.zeros(type_count, np.bool_)
    for token in tokens:
        is_used[token] = True
    return is_used


@kernel
def _sum_by_text(tokens: Ints, starts: Ints, values: Ints) -> Ints:
    """Return (texts,): the sum of `values` (token types,) over each text's tokens."""
    sums = np.zeros(len(starts) - 1, np.int64)
    for text in range(len(sums)):
        for token in tokens[starts[text] : starts[text + 1]]:
            sums[text] += values[token]
    return sums


@kernel
def _count_columns(
    tokens: Ints, starts: Ints, type_columns: Ints, column_count: int
) -> tuple[Ints, Ints, Ints]:
    """Return the CSR data, indices and indptr of a (texts, columns) count matrix.

    `type_columns` (token types,) is the column of each type, or -1 to skip it.
    """
    counts = np.empty(len(tokens), np.int32)
    indices = np.empty(len(tokens), np.int32)
    indptr = np.zeros(len(starts), np.int32)
    entry_stops = np.zeros(column_count, np.int32)  # One past each column's latest entry.
    entry_count = 0
    for text in range(len(starts) - 1):
        for index in range(starts[text], starts[text + 1]):
            column = type_columns[tokens[index]]
            if column < 0:
                continue
            if entry_stops[column] <= indptr[text]:
                counts[entry_count] = 0
                indices[entry_count] = column
                entry_count += 1
                entry_stops[column] = entry_count
            counts[entry_stops[column] - 1] += 1
        indptr[text + 1] = entry_count
    return counts[:entry_count], indices[:entry_count], indptr


@kernel
def _join_tokens(tokens: Ints, type_bytes: Ints, offsets: Ints, output: Ints) -> None:
    """Fill `output` with `type_bytes[offsets[token]:offsets[token + 1]]` for each token."""
    output_index = 0
    for token in tokens:
        for index in range(offsets[token], offsets[token + 1]):
            output[output_index] = type_bytes[index]
            output_index += 1
