"""The fitted normalization of typography, letter case and diacritics."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from textnature.preprocessing.accents import AccentRestorer
from textnature.preprocessing.letter_case import Truecaser
from textnature.text.batch import TextBatch
from textnature.text.stems import rank_terms
from textnature.text.typography import normalize_characters, normalize_punctuation
from textnature.text.words import TokenizedTexts, normalize_word

_LANGUAGE_SAMPLE_SIZE = 300
_LANGUAGE_SAMPLE_LENGTH = 100_000
_LINE_END_HYPHEN_PATTERN = re.compile(r"[-‐][ \t]*\n[ \t]*")


@dataclass(frozen=True, eq=False)
class Normalizer:
    """Respells token types, so that the texts are tokenized once. No text affects another."""

    languages: tuple[str, ...]
    truecaser: Truecaser
    accent_restorer: AccentRestorer

    @classmethod
    def fit_transform(cls, strings: Sequence[str]) -> tuple[Self, TextBatch]:
        """Return the normalizer, and the result of its `transform` on `strings`."""
        source = _tokenize_strings(strings)
        rows = source.unique_rows
        sample_rows = rows[:_LANGUAGE_SAMPLE_SIZE].tolist()
        max_length = _LANGUAGE_SAMPLE_LENGTH // len(sample_rows)
        sample = [source.strings[row][:max_length] for row in sample_rows]
        languages = TextBatch(sample, extended_tokens=True).languages
        truecaser = Truecaser.fit(source.words, rows)
        verbatim = _apply_truecaser(source, truecaser)
        words = _normalize_typography(verbatim, languages)
        accent_restorer = AccentRestorer.fit(words, rows, languages)
        texts = _make_batch(accent_restorer.transform(words), verbatim)
        return cls(languages, truecaser, accent_restorer), texts

    def transform(self, strings: Sequence[str]) -> TextBatch:
        """Return `strings` in the spelling of the training texts."""
        verbatim = _apply_truecaser(_tokenize_strings(strings), self.truecaser)
        words = _normalize_typography(verbatim, self.languages)
        return _make_batch(self.accent_restorer.transform(words), verbatim)


def _apply_truecaser(texts: TextBatch, truecaser: Truecaser) -> TextBatch:
    words = truecaser.transform(texts.words)
    return texts if words is texts.words else TextBatch.from_tokens(words, extended_tokens=True)


def _make_batch(words: TokenizedTexts, verbatim: TextBatch) -> TextBatch:
    if words is verbatim.words:
        return verbatim
    texts = TextBatch.from_tokens(words, extended_tokens=True)
    texts.verbatim = verbatim
    return texts


def _tokenize_strings(strings: Sequence[str]) -> TextBatch:
    return TextBatch([normalize_characters(text) for text in strings], extended_tokens=True)


def _normalize_typography(texts: TextBatch, languages: Sequence[str]) -> TokenizedTexts:
    words = _join_hyphenated_words(texts.words, languages)
    # `TextBatch.unquoted` needs the line breaks of a text with quoted lines.
    has_quote = np.array([text[:1] == ">" or "\n>" in text for text in texts.strings], np.bool_)
    has_apostrophe = np.array(["’" in string for string in words.token_strings], np.bool_)
    type_mask = ~words.is_word | has_apostrophe
    if not has_quote.any():
        return words.respell_tokens(normalize_punctuation, type_mask)
    words = words.respell_tokens(partial(normalize_punctuation, line_break="\n"), type_mask)
    token_mask = words.expand_text_mask(~has_quote)
    return words.respell_tokens(normalize_punctuation, ~words.is_word, token_mask)


def _join_hyphenated_words(words: TokenizedTexts, languages: Sequence[str]) -> TokenizedTexts:
    """Undo line breaks after a hyphen: "exam-ple" is one listed word, "well-known" is two."""
    strings = words.token_strings
    hyphen_ids = [
        type_id
        for type_id in np.flatnonzero(~words.is_word).tolist()
        if _LINE_END_HYPHEN_PATTERN.fullmatch(strings[type_id])
    ]
    if not hyphen_ids:
        return words
    indices = np.flatnonzero(np.isin(words.token_ids, hyphen_ids))
    indices = indices[~np.isin(indices, words.starts) & ~np.isin(indices + 1, words.starts)]
    token_ids = words.token_ids.copy()
    token_ids[indices] = len(strings)
    # In a run of hyphens, only the first can join, so that no token is in two words.
    indices = indices[np.diff(indices, prepend=-2) > 2]
    pairs = zip(*words.token_ids[[indices - 1, indices + 1]].tolist(), strict=True)
    joined = [strings[left] + strings[right] for left, right in pairs]
    is_listed = np.isfinite(rank_terms([normalize_word(word) for word in joined], languages))
    indices = indices[is_listed]
    token_ids[indices - 1] = len(strings) + 1 + np.flatnonzero(is_listed)
    deleted = np.sort(np.append(indices, indices + 1))
    return TokenizedTexts.from_types(
        np.delete(token_ids, deleted),
        words.starts - np.searchsorted(deleted, words.starts),
        [*strings, "-", *joined],
        np.r_[words.is_word, False, np.ones(len(joined), np.bool_)],
    )
