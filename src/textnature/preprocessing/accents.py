"""Restoring the diacritics that some writers omit."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from textnature.text.stems import rank_terms
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints

# The diacritics of Latin, Greek and Cyrillic, and the Arabic madda and hamza.
_DIACRITIC_PATTERN = re.compile("[\u0300-\u036f\u0653-\u0655]")
# These decompose, but nobody omits their marks.
_INDIVISIBLE_LETTERS = "йЙїЇўЎؤئ"
_UNDECOMPOSED_LETTERS = {"ı": "i", "ł": "l", "ø": "o", "đ": "d", "ß": "ss", "œ": "oe", "æ": "ae"}
_BASE_LETTERS = _UNDECOMPOSED_LETTERS | {
    letter: _DIACRITIC_PATTERN.sub("", decomposed)
    for letter in map(chr, chain(range(0xC0, 0x2B0), range(0x386, 0x700), range(0x1E00, 0x1FFD)))
    if _DIACRITIC_PATTERN.search(decomposed := unicodedata.normalize("NFD", letter), 1)
    and letter not in _INDIVISIBLE_LETTERS
}
_STRIP_TABLE = str.maketrans(_BASE_LETTERS)
_ACCENTED_LETTER_PATTERN = re.compile(f"[{''.join(_BASE_LETTERS)}]")
_MAX_TERM_COUNT = 5000
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
# A misspelling is at least this many times rarer than the word, by rank and in accented texts.
_MIN_RARITY_RATIO = 10
# An unaccented word that ranks this many times higher than the accented one is never replaced.
_MAX_DOMINANCE_RATIO = 3
# A shorter unlisted word can equal another without its diacritics by chance.
_MIN_UNLISTED_LENGTH = 5


@dataclass(frozen=True, eq=False)
class AccentRestorer:
    """Changes only texts that have no diacritics, so "sno" beside "är" stays "sno"."""

    # Unaccented spellings that are not words, and their accented forms.
    misspellings: dict[str, str]
    # Those that are also words, which are replaced only in a text that has a misspelling,
    homographs: dict[str, str]
    # or in any text if most unaccented training texts have one.
    is_omission_usual: bool
    # If the training texts have no diacritics, new texts lose theirs.
    strips_accents: bool

    @classmethod
    def fit(cls, words: TokenizedTexts, rows: Ints, languages: Sequence[str]) -> Self:
        """Pair the frequent accented words of the texts at `rows` with unaccented spellings."""
        has_accent = words.match_words(_ACCENTED_LETTER_PATTERN.search)
        if not has_accent.any():
            return cls({}, {}, False, True)
        counts, terms = words.count_terms()
        counts = counts[rows]
        is_accented = words.count_types(has_accent)[rows] > 0
        term_totals = counts[is_accented].sum(axis=0)
        totals = dict(zip(terms, term_totals.tolist(), strict=True))
        columns = np.unique(words.term_indices[has_accent])
        # A model stores the forms, so an unlisted word from a single text is left out.
        is_shared = np.bincount(counts.indices, minlength=len(terms))[columns] > 1
        is_listed = np.isfinite(rank_terms([terms[column] for column in columns], languages))
        columns = columns[is_shared | is_listed]
        columns = columns[np.argsort(term_totals[columns], kind="stable")[-_MAX_TERM_COUNT:]]
        # Among words with one unaccented spelling, the most frequent is last and so prevails.
        forms = {
            _strip_accents(spelling): term
            for term in map(terms.__getitem__, columns.tolist())
            for spelling in (term, term.translate(_DIGRAPHS))
        }
        plain_ranks = rank_terms(list(forms), languages).tolist()
        ranks = rank_terms(list(forms.values()), languages).tolist()
        misspellings = {}
        homographs = {}
        for (plain, term), plain_rank, rank in zip(forms.items(), plain_ranks, ranks, strict=True):
            plain_total = totals.get(plain, 0)
            if plain_total >= totals[term] or _MAX_DOMINANCE_RATIO * plain_rank < rank:
                continue
            is_rare = plain_rank >= _MIN_RARITY_RATIO * (rank + 1)
            is_decidable = rank < np.inf or len(plain) >= _MIN_UNLISTED_LENGTH
            if is_rare and is_decidable and _MIN_RARITY_RATIO * plain_total <= totals[term]:
                misspellings[plain] = term
            else:
                homographs[plain] = term
        hits = counts[~is_accented] @ np.array([term in misspellings for term in terms], np.int32)
        return cls(misspellings, homographs, 2 * int(np.count_nonzero(hits)) > len(hits), False)

    def transform(self, words: TokenizedTexts) -> TokenizedTexts:
        """Respell each text by its own words alone."""
        has_accent = words.match_words(_ACCENTED_LETTER_PATTERN.search)
        if self.strips_accents:
            return words.respell_tokens(_strip_accents, has_accent)
        is_unaccented = words.count_types(has_accent) == 0
        if not is_unaccented.any():
            return words
        if not self.is_omission_usual:
            is_misspelled = words.match_words(lambda word: word.lower() in self.misspellings)
            is_unaccented &= words.count_types(is_misspelled) > 0
        token_mask = words.expand_text_mask(is_unaccented)
        return words.respell_tokens(self._restore_word, words.is_word, token_mask)

    def _restore_word(self, word: str) -> str:
        term = word.lower()
        form = self.misspellings.get(term) or self.homographs.get(term)
        if form is None:
            return word
        return form.upper() if word.isupper() else form.capitalize() if word[0].isupper() else form


def _strip_accents(word: str) -> str:
    return word.translate(_STRIP_TABLE)
