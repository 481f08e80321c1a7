"""Masking frequent words and shuffling words. Whitespace and punctuation keep their positions."""

from hashlib import sha256
from typing import Literal, TypeAlias, get_args

import numpy as np

from textnature.exceptions import InputError
from textnature.text.batch import TextBatch
from textnature.text.frequencies import Frequencies
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.kernels import kernel

# Original order; randomly permute the asterisks, the remaining words, or everything.
Technique: TypeAlias = Literal["oo", "rpa", "rprw", "rpe"]
TECHNIQUES: tuple[Technique, ...] = get_args(Technique)


class Distortions:
    """Generates distorted copies of `texts`. Without `frequencies`, no word is masked."""

    def __init__(self, texts: TextBatch, frequencies: Frequencies | None = None) -> None:
        self._texts = texts
        terms = texts.words.terms
        thresholds = frequencies.get_thresholds(terms) if frequencies else [np.inf] * len(terms)
        # (token types,). Separators have term index -1, which selects the appended infinity.
        self._thresholds = np.append(thresholds, np.inf)[texts.words.term_indices]
        self._digests = texts.digests

    def compute_fingerprint(self) -> str:
        """Hash the texts and the masking threshold of each of their words."""
        return sha256(self._digests.tobytes() + self._thresholds.tobytes()).hexdigest()

    def apply(self, technique: Technique, level: float = 0.0, seed: int = 0) -> TextBatch:
        """Mask the most frequent words up to the cumulative frequency `level`, then permute."""
        check_distortion(technique, level)
        words = self._texts.words
        # The tolerance keeps a threshold that equals `level` from rounding to below it.
        is_masked = self._thresholds < (level - 1e-12 if level < 1 else 2)
        is_unmasked_word = words.is_word & ~is_masked
        tokens = words.token_ids.copy()
        if technique != "oo":
            is_movable = {"rpa": is_masked, "rprw": is_unmasked_word, "rpe": words.is_word}
            # A seed per text makes its permutation independent of the rest of the batch.
            seeds = self._digests ^ np.random.SeedSequence(seed).generate_state(1, np.uint64)
            _permute_tokens(tokens, words.starts, is_movable[technique], seeds.view(np.int64))
        strings = [
            "*" * len(string) if masked else string
            for string, masked in zip(words.token_strings, is_masked.tolist(), strict=True)
        ]
        distorted = TokenizedTexts(tokens, words.starts, strings, is_unmasked_word)
        return TextBatch.from_tokens(distorted, self._texts.binary)


def check_distortion(technique: str, level: float) -> None:
    if technique not in TECHNIQUES:
        raise InputError(
            f"There is no technique {technique!r}; "
            f"set `technique` to one of {', '.join(TECHNIQUES)}."
        )
    if not 0 <= level <= 1:
        raise InputError(f"The masking level {level} is out of range; it must be from 0.0 to 1.0.")


@kernel
def _permute_tokens(tokens: Ints, starts: Ints, is_movable: BoolArray, seeds: Ints) -> None:
    """Shuffle in place, within each text, the tokens whose type `is_movable` (token types,).

    `seeds` (texts,) seeds a 64-bit linear congruential generator, whose top 31 bits drive an
    inside-out Fisher-Yates shuffle.
    """
    movable_offsets = np.empty(len(tokens), np.int32)
    for text in range(len(seeds)):
        state = seeds[text]
        start = starts[text]
        movable_count = 0
        for index in range(start, starts[text + 1]):
            if is_movable[tokens[index]]:
                movable_offsets[movable_count] = index - start
                movable_count += 1
                state = state * 6364136223846793005 + 1442695040888963407
                other = (
                    start + movable_offsets[(((state >> 33) & 0x7FFFFFFF) * movable_count) >> 31]
                )
                tokens[index], tokens[other] = tokens[other], tokens[index]
