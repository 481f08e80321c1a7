"""Truecasing: giving texts in a single case the capitalization of the training texts."""

from dataclasses import dataclass
from itertools import compress
from typing import Literal, Self

import numpy as np

from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Ints

_MIN_UPPERCASE_WORD_COUNT = 3
_MIN_UPPERCASE_SHARE = 0.9
# A shorter text without capitals shows a writer's habit; a longer one was converted.
_MIN_LOWERCASE_WORD_COUNT = 200
_MAX_FORM_COUNT = 5000
_SENTENCE_BREAKS = (".", "!", "?", "\n", ' "', " '")


@dataclass(frozen=True, eq=False)
class Truecaser:
    """The letter case of the training texts."""

    case: Literal["lower", "upper", "mixed"]
    # The usual spelling of frequent words that have capitals inside a sentence.
    forms: tuple[str, ...]

    @classmethod
    def fit(cls, words: TokenizedTexts, rows: Ints) -> Self:
        """Learn from the texts at `rows` that have both cases."""
        is_uppercase, has_capital = _classify_case(words)
        if is_uppercase.all():
            return cls("upper", ())
        is_mixed = np.zeros(len(words), np.bool_)
        is_mixed[rows] = (~is_uppercase & (words.count_types(has_capital) > 0))[rows]
        if not is_mixed.any():
            return cls("lower", ())
        is_inner = words.expand_text_mask(is_mixed) & ~_find_sentence_starts(words)
        counts = np.bincount(words.token_ids[is_inner], minlength=len(words.token_strings))
        count_by_string = dict(zip(words.token_strings, counts.tolist(), strict=True))
        # A model stores the forms, so a name from a single text is left out.
        term_counts, terms = words.count_terms()
        text_counts = np.bincount(term_counts[rows].indices, minlength=len(terms) + 1)
        is_frequent = (counts > 1) & (text_counts[words.term_indices] > 1)
        forms = [
            form
            for form in compress(words.token_strings, (has_capital & is_frequent).tolist())
            if count_by_string[form] > count_by_string.get(form.lower(), 0)
        ]
        forms.sort(key=lambda form: (-count_by_string[form], form))
        return cls("mixed", tuple(forms[:_MAX_FORM_COUNT]))

    def transform(self, words: TokenizedTexts) -> TokenizedTexts:
        """Recase each text by its own words alone."""
        is_uppercase, has_capital = _classify_case(words)
        if self.case == "lower":
            return words.respell_tokens(_lower_word, has_capital)
        if self.case == "upper":
            return words.respell_tokens(
                str.upper, words.is_word, words.expand_text_mask(~is_uppercase)
            )
        is_long = words.word_counts >= _MIN_LOWERCASE_WORD_COUNT
        is_recased = is_uppercase | (is_long & (words.count_types(has_capital) == 0))
        if not is_recased.any():
            return words
        forms = {form.lower(): form for form in reversed(self.forms)}
        token_mask = words.expand_text_mask(is_recased)
        words = words.respell_tokens(
            lambda word: forms.get(word.lower()) or _lower_word(word), words.is_word, token_mask
        )
        token_mask &= _find_sentence_starts(words)
        return words.respell_tokens(
            lambda word: word[0].title() + word[1:], words.is_word, token_mask
        )


def _lower_word(word: str) -> str:
    return word.replace("İ", "i").lower()


def _classify_case(words: TokenizedTexts) -> tuple[BoolArray, BoolArray]:
    """Return whether each text is in capitals, and whether each token type has a capital."""
    is_upper = words.match_words(str.isupper)
    uppercase_counts = words.count_types(is_upper)
    # Words of scripts without case are counted, so acronyms among them do not qualify.
    other_counts = words.count_types(words.match_words(str.isalpha) & ~is_upper)
    min_counts = _MIN_UPPERCASE_SHARE * (uppercase_counts + other_counts)
    is_uppercase = uppercase_counts >= np.maximum(min_counts, _MIN_UPPERCASE_WORD_COUNT)
    return is_uppercase, words.match_words(lambda word: word != word.lower())


def _find_sentence_starts(words: TokenizedTexts) -> BoolArray:
    """Return (tokens,): whether each starts a text, a sentence or a quotation."""
    is_break = np.zeros(len(words.token_strings), np.bool_)
    for type_id in np.flatnonzero(~words.is_word).tolist():
        string = words.token_strings[type_id]
        is_break[type_id] = len(string) > 1 and any(mark in string for mark in _SENTENCE_BREAKS)
    is_start = np.append(False, is_break.take(words.token_ids))
    is_start[words.starts] = True
    return is_start[:-1]
