"""Language-specific stems and frequency ranks of words."""

import re
from collections.abc import Sequence

import numpy as np
import Stemmer

from textnature.text.frequencies import load_language_frequencies
from textnature.utils.arrays import Floats

# wordfreq language codes that differ in Snowball.
_SNOWBALL_CODES = {"nb": "no", "sh": "sr"}
# Variation selectors, skin tones, and the dot that lowercasing leaves of a Turkish "İ".
_MODIFIER_PATTERN = re.compile("(?<=.)[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]|(?<=i)\u0307")


def stem_words(words: list[str], language: str | None) -> list[str]:
    """Stem lowercase `words`, or return them unchanged if Snowball does not support `language`."""
    if language is None:
        return words
    try:
        stemmer = Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0)
    except KeyError:
        return words
    return list(stemmer.stemWords(words))


def stem_terms(terms: list[str], languages: Sequence[str]) -> list[str]:
    """Stem each term in the language that ranks it highest, or in the first if none lists it.

    The variants of an emoji have one stem.
    """
    terms = [term if term.isascii() else _MODIFIER_PATTERN.sub("", term) for term in terms]
    if len(languages) < 2:
        return stem_words(terms, next(iter(languages), None))
    best = np.argmin([get_frequency_ranks(terms, language) for language in languages], axis=0)
    stems = [stem_words(terms, language) for language in languages]
    return [stems[row][column] for column, row in enumerate(best.tolist())]


def rank_terms(terms: list[str], languages: Sequence[str]) -> Floats:
    """Return each term's lowest zero-based frequency rank in any of `languages`.

    Parameters
    ----------
    terms : list of str
        Lowercase words.
    languages : sequence of str
        Language codes, usually `TextBatch.languages`.

    Returns
    -------
    ndarray of shape (terms,)
        Infinity for a term that no language lists.
    """
    ranks = np.full(len(terms), np.inf)
    for language in languages:
        np.minimum(ranks, get_frequency_ranks(terms, language), out=ranks)
    return ranks


def get_frequency_ranks(words: list[str], language: str | None) -> Floats:
    """Return zero-based frequency ranks; infinity for a rare word or if `language` is None."""
    if language is None:
        return np.full(len(words), np.inf)
    frequencies = load_language_frequencies(language, "small")
    thresholds = frequencies.get_thresholds(words)
    ranks = np.searchsorted(frequencies.thresholds, thresholds)
    return np.where(np.isinf(thresholds), np.inf, ranks)
