"""Language identification among the languages that wordfreq supports."""

import gzip
from functools import cache
from math import fsum, log

import msgpack
import numpy as np
import wordfreq

from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints

# wordfreq bins words by frequency in centibels: bin i holds those of 10 ** (-i / 100).
_COMMON_BIN_COUNT = 370
# Prose overlaps its language's list by 0.2 or more, and titles by slightly less.
_MIN_OVERLAP = 0.1
_SAMPLE_SIZE = 1000
_MAX_TOKENS_PER_TEXT = 400
_MIN_LANGUAGE_SHARE = 0.03
_MIN_LANGUAGE_TEXT_COUNT = 3
# The frequency assumed for a word that is not among a language's common words.
_RARE_FREQUENCY = 2e-5
# A text is in another language if that is this much more likely, in nats: one or two words.
_MIN_LOG_LIKELIHOOD_RATIO = 7


def identify_language(words: TokenizedTexts) -> str | None:
    """Return the language whose common words share the most probability mass with the texts.

    A general-purpose identifier returns languages that have no list, and a language for a genome.
    """
    totals = words.term_totals
    word_count = max(1, int(totals.sum()))
    observed: dict[str, float] = {}
    for term_index in totals.argsort(kind="stable")[-5000:].tolist():
        term = words.terms[term_index].casefold()
        observed[term] = observed.get(term, 0) + int(totals[term_index]) / word_count
    overlap, language = max(
        (fsum(min(common[word], observed[word]) for word in common.keys() & observed.keys()), code)
        for code, common in _load_common_words().items()
    )
    return language if overlap >= _MIN_OVERLAP else None


def identify_languages(words: TokenizedTexts, rows: Ints, primary: str | None) -> tuple[str, ...]:
    """Return each language of a sizeable share of the texts at `rows`, the main one first.

    `rows` are in random order. Naive Bayes on common words proposes a language for each text, and
    `identify_language` must confirm it on those texts together.
    """
    starts = words.starts[rows[:_SAMPLE_SIZE]]
    stops = np.minimum(words.starts[rows[:_SAMPLE_SIZE] + 1], starts + _MAX_TOKENS_PER_TEXT)
    sample = words.slice_spans(starts, stops)
    counts, terms = sample.count_terms()
    index_by_term = {term.casefold(): index for index, term in enumerate(terms)}
    codes = sorted(_load_common_words())
    log_ratios = np.zeros((len(terms), len(codes)), np.float32)
    for column, code in enumerate(codes):
        common = _load_common_words()[code]
        for word in common.keys() & index_by_term.keys():
            # Single Latin letters are initials, units and variables in any language.
            if len(word) > 1 or not word.isascii():
                log_ratios[index_by_term[word], column] = log(common[word] / _RARE_FREQUENCY)
    scores = counts @ log_ratios
    columns = scores.argmax(axis=1)
    languages: list[str] = []
    min_count = max(_MIN_LANGUAGE_TEXT_COUNT, _MIN_LANGUAGE_SHARE * len(sample))
    # The most likely first, so that a language explains the texts of its close relatives.
    for column in np.argsort(-scores.sum(axis=0), kind="stable"):
        baselines = scores[:, [codes.index(code) for code in languages]].max(axis=1, initial=0)
        is_foreign = scores[:, column] - baselines >= _MIN_LOG_LIKELIHOOD_RATIO
        members = np.flatnonzero(is_foreign & (columns == column))
        if len(members) >= min_count:
            subset = sample.slice_spans(sample.starts[members], sample.starts[members + 1])
            if (language := identify_language(subset)) and language not in languages:
                languages.append(language)
    # `primary` is identified on all words together, so in a mixture it can be a third language.
    if primary and len(languages) < 2:
        return tuple(dict.fromkeys([primary, *languages]))
    return tuple(languages)


@cache
def _load_common_words() -> dict[str, dict[str, float]]:
    """Load each language's few hundred most frequent words, without unpacking the rest."""
    frequencies_by_language = {}
    for language, path in wordfreq.available_languages("small").items():
        with gzip.open(path) as file:
            bins = msgpack.Unpacker(file, read_size=1 << 13)
            bins.read_array_header()
            bins.skip()  # The format's header.
            frequencies_by_language[language] = {
                word: wordfreq.cB_to_freq(-index)
                for index in range(_COMMON_BIN_COUNT)
                for word in bins.unpack()
                if not any(map(str.isdigit, word))
            }
    return frequencies_by_language
