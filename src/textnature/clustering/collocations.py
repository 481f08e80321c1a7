"""Collocations and their usual spelling, in a bounded sample of texts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Floats, Ints

_MIN_TEXT_COUNT = 40
_MAX_TEXT_COUNT = 200
_MAX_TOKEN_COUNT = 100_000
_WINDOW_LENGTH = 300
_MIN_COUNT = 3
# A collocation is this many times as frequent as if its first and last words were independent.
_MIN_LIFT = 3
# A function word at either end accompanies this share of the uses of the word next to it,
_MIN_EDGE_SHARE = 0.5
# and that share is this many times its own relative frequency.
_MIN_EDGE_LIFT = 25
# Added to the uses of that word, so that a few coincidences do not suffice.
_EDGE_PSEUDOCOUNT = 6
# Content words follow a determiner ("my", "an") this often, but a preposition or particle less.
_MIN_DETERMINER_SHARE = 0.6
# An n-gram that one word continues in this share of its uses is a fragment.
_MIN_FRAGMENT_SHARE = 0.8
_MAX_SPELLING_COUNT = 30
_MID_SENTENCE_WEIGHT = 10
# Soft hyphens and a final possessive.
_IGNORED_PATTERN = re.compile("\u00ad|['’]s$")
_CONNECTORS = ("-", "_", "/", ".", "&")


class WordClass(IntEnum):
    EXCLUDED = 0
    # Appears in a keyword only beside a content word.
    FUNCTION = 1
    CONTENT = 2


@dataclass(frozen=True)
class Ngram:
    """A sequence of stem ids, with the index of the first word of each occurrence in a sample."""

    stems: tuple[int, ...]
    starts: Ints


@dataclass(frozen=True, eq=False)
class WordSample:
    """The words of some texts, or of windows of long ones, concatenated."""

    # All of shape (words,). Token indices refer to `TokenizedTexts.token_ids`.
    token_indices: Ints
    text_indices: Ints
    stems: Ints
    # Whether the next word can continue a phrase.
    is_connected: BoolArray
    text_count: int

    def count_texts(self, word_indices: Ints) -> int:
        return len(set(self.text_indices[word_indices].tolist()))


class CollocationFinder:
    """Finds bigrams and trigrams of stems in any subset of the texts at `rows`.

    `stem_by_term` (terms,) holds stem ids, and `classes` (stems,) a `WordClass` for each.
    """

    def __init__(
        self, words: TokenizedTexts, rows: Ints, stem_by_term: Ints, classes: Ints
    ) -> None:
        self._words = words
        self._classes = classes
        self._stem_by_type = np.append(stem_by_term, -1)[words.term_indices]
        self._is_connector = np.array([_is_connector(text) for text in words.token_strings], bool)
        sample = self.sample_words(rows, scale=10)
        counts = np.bincount(sample.stems, minlength=len(classes))
        precedes_content = sample.is_connected & (
            classes[np.roll(sample.stems, -1)] == WordClass.CONTENT
        )
        content_counts = np.bincount(sample.stems[precedes_content], minlength=len(classes))
        min_shares = np.maximum(_MIN_EDGE_SHARE, _MIN_EDGE_LIFT * counts / max(1, counts.sum()))
        min_shares[content_counts > _MIN_DETERMINER_SHARE * counts] = np.inf
        # (stems,): the share of a word's uses that a stem must accompany to be attached to it.
        self._min_edge_shares: Floats = np.where(classes == WordClass.CONTENT, 0, min_shares)

    def sample_words(self, rows: Ints, scale: int = 1) -> WordSample:
        """Sample the first of `rows`. `scale` multiplies the limits on texts and tokens."""
        rows = rows[: scale * _MAX_TEXT_COUNT]
        starts = self._words.starts[rows]
        full_lengths = self._words.starts[rows + 1] - starts
        max_token_count = scale * _MAX_TOKEN_COUNT
        lengths = np.minimum(full_lengths, max_token_count // min(len(rows), _MIN_TEXT_COUNT))
        text_count = int(np.count_nonzero(lengths.cumsum() <= max_token_count))
        lengths[text_count:] = 0
        text_indices = np.repeat(np.arange(len(rows)), lengths)
        offsets = np.arange(lengths.sum()) - (lengths.cumsum() - lengths)[text_indices]
        # A longer text gives evenly spaced windows.
        skips = (full_lengths - lengths) // (lengths // _WINDOW_LENGTH + 1)
        offsets += offsets // _WINDOW_LENGTH * skips[text_indices]
        token_indices = starts[text_indices] + offsets
        token_ids = self._words.token_ids[token_indices]
        stems = self._stem_by_type[token_ids]
        indices = np.flatnonzero(stems >= 0)
        gaps = np.diff(token_indices[indices])
        is_connected = np.zeros(len(indices), bool)
        is_connected[:-1] = (np.diff(text_indices[indices]) == 0) & (
            (gaps == 1) | (gaps == 2) & self._is_connector[token_ids[indices[:-1] + 1]]
        )
        return WordSample(
            token_indices[indices], text_indices[indices], stems[indices], is_connected, text_count
        )

    def find_collocations(
        self, sample: WordSample, seeds: Ints, min_text_count: int
    ) -> Iterator[Ngram]:
        """Yield those that contain a stem of `seeds` and occur in `min_text_count` texts."""
        stems, local_ids, counts = np.unique(sample.stems, return_inverse=True, return_counts=True)
        is_seed = np.isin(stems, seeds)[local_ids]
        is_usable = ((counts >= _MIN_COUNT) & (self._classes[stems] != WordClass.EXCLUDED))[
            local_ids
        ]
        starts = np.flatnonzero(is_usable)
        keys = local_ids[starts]
        for length in (2, 3):
            can_extend = sample.is_connected[starts + length - 2]
            can_extend[can_extend] = is_usable[starts[can_extend] + length - 1]
            starts = starts[can_extend]
            keys = keys[can_extend] * len(stems) + local_ids[starts + length - 1]
            indices = starts[:, None] + np.arange(length)
            selected = np.flatnonzero(is_seed[indices].any(axis=1))
            selected = selected[np.argsort(keys[selected], kind="stable")]
            _, offsets, ngram_counts = np.unique(
                keys[selected], return_index=True, return_counts=True
            )
            ngram_ids = local_ids[indices[selected[offsets]]]
            is_collocation = ngram_counts >= max(_MIN_COUNT, min_text_count)
            is_collocation &= self._test_association(
                stems[ngram_ids], counts[ngram_ids], ngram_counts, len(sample.stems)
            )
            for index in np.flatnonzero(is_collocation):
                occurrences = starts[selected[offsets[index] :][: ngram_counts[index]]]
                if sample.count_texts(occurrences) >= min_text_count:
                    yield Ngram(tuple(stems[ngram_ids[index]].tolist()), occurrences)

    def is_fragment(self, sample: WordSample, ngram: Ngram) -> bool:
        """Return whether `ngram` is a collocation that one more word usually extends."""
        if len(ngram.stems) == 1:
            return False
        # Index -1 is the last word of the sample, which is never connected.
        previous = ngram.starts - 1
        last = ngram.starts + len(ngram.stems) - 1
        for edge_stem, indices in (
            (ngram.stems[0], previous[sample.is_connected[previous]]),
            (ngram.stems[-1], last[sample.is_connected[last]] + 1),
        ):
            for stem, count in Counter(sample.stems[indices].tolist()).most_common(1):
                # "my exchange rate" does not extend "exchange rate"; "demo of a" extends "demo of".
                is_content = self._classes[edge_stem] == WordClass.CONTENT
                min_share = max(
                    _MIN_FRAGMENT_SHARE, self._min_edge_shares[stem] if is_content else 0
                )
                if count >= min_share * len(last):
                    return True
        return False

    def get_spelling(self, sample: WordSample, ngram: Ngram) -> tuple[str, float]:
        """Return the most frequent form of `ngram` in its usual case, and that form's share."""
        starts = ngram.starts[:: -(-len(ngram.starts) // _MAX_SPELLING_COUNT)]
        occurrences = Counter(
            (tuple(self._words.token_ids[first : last + 1].tolist()), is_initial)
            for first, last, is_initial in zip(
                sample.token_indices[starts].tolist(),
                sample.token_indices[starts + len(ngram.stems) - 1].tolist(),
                (~sample.is_connected[starts - 1]).tolist(),
                strict=True,
            )
        )
        lowercase_counts: Counter[str] = Counter()
        form_counts: Counter[str] = Counter()
        for (tokens, is_initial), count in occurrences.items():
            text = "".join(self._words.token_strings[token] for token in tokens)
            form = " ".join(_IGNORED_PATTERN.sub("", text).split())
            lowercase_counts[form.lower()] += count
            # A capital that may only start a sentence says little about the word.
            is_weak = is_initial and form == form.capitalize() != form.lower()
            form_counts[form] += count * (1 if is_weak else _MID_SENTENCE_WEIGHT)
        [(lowercase, total)] = lowercase_counts.most_common(1)
        forms = (form for form, _ in form_counts.most_common() if form.lower() == lowercase)
        return next(forms), total / len(starts)

    def _test_association(
        self, stems: Ints, word_counts: Ints, ngram_counts: Ints, sample_size: int
    ) -> BoolArray:
        """Return (ngrams,). `stems` and `word_counts` have the shape (ngrams, length)."""
        is_associated: BoolArray = (
            ngram_counts * sample_size >= _MIN_LIFT * word_counts[:, 0] * word_counts[:, -1]
        ) & (stems[:, 0] != stems[:, -1])
        is_content = self._classes[stems] == WordClass.CONTENT
        for edge, inner in ((0, 1), (-1, -2)):
            shares = ngram_counts / (word_counts[:, inner] + _EDGE_PSEUDOCOUNT)
            is_fixed = shares >= self._min_edge_shares[stems[:, edge]]
            is_associated &= is_content[:, edge] | is_content[:, inner] & is_fixed
        return is_associated


def _is_connector(separator: str) -> bool:
    """Return whether a phrase can span `separator`: spaces, a wrapped line or a hyphen."""
    return separator in _CONNECTORS or (separator.isspace() and separator.count("\n") < 2)
