"""The words that occur in dates, from the CLDR data in ICU."""

import unicodedata
from collections.abc import Set
from datetime import date
from functools import cache

import regex

# Those whose dates are written with the Gregorian calendar's months and years.
_LANGUAGES = (
    "en de fr es pt it nl sv da nb fi is pl cs sk sl hr sr sr_Latn bg ru uk ro hu el tr et lv lt "
    "ca id ms fil vi sw af ar hi bn ja zh ko"
)
# Ordinal suffixes, and spellings that current CLDR data lacks.
_EXTRA_WORDS = ("st", "nd", "rd", "th", "er", "o", "of", "the", "r", "tues", "thur", "thurs")
_EXTRA_MONTHS = {"en": {"sept": 9}, "de": {"mrz": 3, "janner": 1}, "es": {"sep": 9}}
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_ACCENTS = regex.compile(r"\p{Block=Combining_Diacritical_Marks}")


def split_words(text: str) -> list[str]:
    """The words of `text`, without letter case and accents."""
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return list(_WORD.findall(folded))


def build_vocabulary(words: Set[str]) -> dict[str, int]:
    """Map those of `words` that can occur in a date to their month's number, or else to 0.

    Languages that know more of `words` take precedence: "listopad" is November in Polish and
    October in Croatian. A word on which equally ranked languages disagree is omitted.
    """
    is_english = words <= _load_language("en").keys()
    languages = [_load_language(code) for code in (["en"] if is_english else _LANGUAGES.split())]
    coverages = [len(words & language.keys()) for language in languages]
    vocabulary = {}
    for word in words:
        ranked = [
            (coverage, language[word])
            for coverage, language in zip(coverages, languages, strict=True)
            if word in language
        ]
        numbers = {number for coverage, number in ranked if coverage == max(ranked)[0]}
        if numbers and len(numbers - {0}) <= 1:
            vocabulary[word] = max(numbers)
    return vocabulary


@cache
def _load_language(code: str) -> dict[str, int]:
    from icu4py.messageformat import MessageFormat

    full_format = MessageFormat("{day,date,full} {day,date,medium} {day,date,EEE}", code)
    month_format = MessageFormat("{day,date,MMM|LLL|MMMM|LLLL}", code)
    week = " ".join(full_format.format({"day": date(2024, 1, day)}) for day in range(8, 15))
    vocabulary = dict.fromkeys((*split_words(week), *_EXTRA_WORDS), 0)
    for month in range(1, 13):
        for name in month_format.format({"day": date(2024, month, 15)}).split("|"):
            if not any(map(str.isdigit, name)):
                # Catalan has a preposition before the name.
                vocabulary[split_words(name)[-1]] = month
    return vocabulary | _EXTRA_MONTHS.get(code, {})
