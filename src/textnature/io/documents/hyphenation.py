"""Hyphens at line ends: kept in a compound (well-known), dropped in a divided word."""

import re
from collections import Counter
from collections.abc import Mapping
from math import log10

import chardet

LINE_END_HYPHEN = "\ufffe"  # PDFium's marker, which replaces both the hyphen and the line end.
_DIVIDED_WORD = re.compile(rf"(?<!\w)(\w++){LINE_END_HYPHEN}(?=(\w+))")
_WORD = re.compile(rf"[\w{LINE_END_HYPHEN}]+")
_HYPHENATED_PAIR = re.compile(r"(?<!\w)(\w++)[-\u2010\u2011](?=(\w+))")
# Languages that write compounds as one word, so most compounds are in no frequency list.
_COMPOUNDING_LANGUAGES = {"da", "de", "fi", "hu", "is", "nb", "nl", "sv"}
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og", "eller"}
_LANGUAGE_SAMPLE_LENGTH = 5000
_MIN_COVERAGE = 0.6
# On the Zipf scale, log10 of the occurrences per billion words.
_MIN_CLOSED_ZIPF = 3.0
_MIN_PART_ZIPF = 3.5


def resolve_hyphens(text: str) -> str:
    """Replace each `LINE_END_HYPHEN` by a hyphen or by nothing.

    The document's own spelling decides, then capitalization, then word frequencies.
    """
    if LINE_END_HYPHEN not in text:
        return text
    import wordfreq

    folded_text = text.casefold()
    word_counts = Counter(_WORD.findall(folded_text))
    pair_counts = Counter(_HYPHENATED_PAIR.findall(folded_text))
    language = _identify_language(text, word_counts)
    frequencies = wordfreq.get_frequency_dict(language) if language else {}

    def join_parts(match: re.Match[str]) -> str:
        left, right = map(str.casefold, match.groups())
        continues_with_hyphen = text.startswith("-", match.end(2))
        if pair_counts[left, right] != word_counts[left + right]:
            keep_hyphen = pair_counts[left, right] > word_counts[left + right]
        elif language and right in _CONJUNCTIONS and left + right not in frequencies:
            # Either "bread-and-butter", or a suspended hyphen as in "pre- and post-war".
            return f"{match[1]}-" if continues_with_hyphen else f"{match[1]}- "
        elif not _is_syllable_break(match[1], match[2]):
            keep_hyphen = True
        else:
            keep_hyphen = language not in _COMPOUNDING_LANGUAGES and _is_compound(
                left, right, frequencies
            )
        return f"{match[1]}-" if keep_hyphen else match[1]

    return _DIVIDED_WORD.sub(join_parts, text).replace(LINE_END_HYPHEN, "-")


def _is_syllable_break(left: str, right: str) -> bool:
    """Whether a typesetter could divide a word here: not in X-ray, anti-Semitic or COVID-19."""
    has_same_case = left[-1].isupper() == right[0].isupper()
    return len(left) > 1 and (left[-1] + right[0]).isalpha() and has_same_case


def _is_compound(left: str, right: str, frequencies: Mapping[str, float]) -> bool:
    """Whether both parts are common words and their concatenation is not."""
    left_zipf, right_zipf, closed_zipf = (
        _get_zipf(word, frequencies) for word in (left, right, left + right)
    )
    if closed_zipf <= 0:
        # A long common word after a rare one, as in "fibronectin-related", is no suffix.
        is_long_word = len(right) > 5 and right_zipf >= _MIN_PART_ZIPF
        return is_long_word or min(left_zipf, right_zipf) >= _MIN_PART_ZIPF - 1
    # Short syllables such as "in" and "ing" are frequent tokens too, so they are no evidence.
    is_syllable = len(left) <= 3 or (len(right) <= 3 and right_zipf < 5.5)
    if is_syllable and closed_zipf >= _MIN_CLOSED_ZIPF - 1:
        return False
    return closed_zipf < _MIN_CLOSED_ZIPF and min(left_zipf, right_zipf) >= _MIN_PART_ZIPF


def _identify_language(text: str, word_counts: Counter[str]) -> str | None:
    """The language of `text`; None if wordfreq has no list that covers most of its words."""
    import wordfreq

    sample = text[:_LANGUAGE_SAMPLE_LENGTH].replace(LINE_END_HYPHEN, "").encode(errors="replace")
    detected_language = chardet.detect(sample)["language"] or "en"
    # Detection is unreliable for a short text, so English is always a candidate.
    candidates = {"en", "nb" if detected_language == "no" else detected_language}
    words = [word for word in word_counts if word.isalpha()][:_LANGUAGE_SAMPLE_LENGTH]
    scores = {}
    for language in sorted(candidates & wordfreq.available_languages().keys()):
        frequencies = wordfreq.get_frequency_dict(language)
        if sum(word in frequencies for word in words) >= _MIN_COVERAGE * len(words):
            scores[language] = sum(_get_zipf(word, frequencies) for word in words)
    return max(scores, key=scores.__getitem__, default=None)


def _get_zipf(word: str, frequencies: Mapping[str, float]) -> float:
    return log10(frequencies[word]) + 9 if word in frequencies else 0
