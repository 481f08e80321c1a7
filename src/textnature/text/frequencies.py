"""Word frequency lists: from wordfreq, from a file, or counted in the texts."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from textnature.exceptions import InputError
from textnature.io.sources.decoding import UnreadableError, decode_bytes, normalize_text
from textnature.text.batch import TextBatch
from textnature.text.words import normalize_word
from textnature.utils.arrays import Floats

_ROW_PATTERN = re.compile(
    r'\s*("?)(?P<word>\S+?)\1[\s,;|]+("?)(?P<count>\d+(\.\d+)?([eE][-+]?\d\d?)?)\3[\s,;|]*'
)


@dataclass(frozen=True, eq=False)
class Frequencies:
    """`words` by descending frequency, with ties in alphabetical order."""

    words: list[str]
    # (words,): the total relative frequency of the preceding words. A higher level masks the word.
    thresholds: Floats
    source: str
    # wordfreq normalizes words by language, for example by removing vowel points.
    language: str | None = None

    @classmethod
    def from_counts(cls, counts: Mapping[str, float], source: str) -> "Frequencies":
        words = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
        return cls.from_ranking(words, np.array([counts[word] for word in words]), source)

    @classmethod
    def from_ranking(
        cls, words: list[str], counts: Floats, source: str, language: str | None = None
    ) -> "Frequencies":
        cumulative_counts = np.cumsum(np.append(0.0, counts))
        return cls(words, cumulative_counts[:-1] / cumulative_counts[-1], source, language)

    def get_thresholds(self, terms: list[str]) -> Floats:
        """Return the masking threshold of each term, or infinity if it is not in `words`."""
        if self.language:
            from wordfreq.preprocess import preprocess_text

            # Lowercase ASCII is already normalized in every language.
            terms = [
                term if term.isascii() else preprocess_text(term, self.language)  # type: ignore[arg-type]
                for term in terms
            ]
        return np.array([self._threshold_by_word.get(term, np.inf) for term in terms])

    @cached_property
    def _threshold_by_word(self) -> dict[str, float]:
        return dict(zip(self.words, self.thresholds.tolist(), strict=True))


def load_frequencies(texts: TextBatch, source: str | Path | None = None) -> Frequencies:
    """Load the file `source`, count `texts` if it is "corpus", or default to their language."""
    if source is None and texts.language:
        return load_language_frequencies(texts.language)
    if source is None or source == "corpus":
        counts = dict(zip(texts.words.terms, texts.words.term_totals.tolist(), strict=True))
        return Frequencies.from_counts(counts, "the corpus's own counts")
    return read_frequencies(Path(source))


@cache
def load_language_frequencies(language: str, wordlist: str = "best") -> Frequencies:
    import wordfreq

    # wordfreq lists multi-digit numbers as templates, such as "00", which are not words.
    is_template = wordfreq.numbers.has_digit_sequence
    # Bin i holds the words of frequency 10 ** (-i / 100).
    bins = [
        sorted(word for word in words if word.isalpha() or not is_template(word))
        for words in wordfreq.get_frequency_list(language, wordlist)
    ]
    bin_frequencies = [wordfreq.cB_to_freq(-index) for index in range(len(bins))]
    counts = np.repeat(bin_frequencies, list(map(len, bins)))
    source = f"wordfreq's list for {language!r}"
    return Frequencies.from_ranking(list(chain.from_iterable(bins)), counts, source, language)


def read_frequencies(path: Path) -> Frequencies:
    """Read a word and its count from each line, skipping any title and header lines."""
    try:
        lines = normalize_text(decode_bytes(path.read_bytes())[0]).split("\n")
    except (OSError, UnreadableError) as error:
        raise InputError(
            f"Cannot read {path} as text; set `frequencies` to a file of words and counts."
        ) from error
    counts: dict[str, float] = defaultdict(float)
    for line_number, line in enumerate(lines, 1):
        if row := _ROW_PATTERN.fullmatch(line):
            counts[normalize_word(row["word"])] += float(row["count"])
        elif counts and line.strip("\t ,;|"):
            raise InputError(f"Line {line_number} of {path} must be a word and its count.")
    if not any(counts.values()):
        raise InputError(f"{path} has no counts; each line must be a word, a tab and its count.")
    return Frequencies.from_counts(counts, path.name)
