"""Evidence for the verdict: masking curves, an example sentence and distinctive bigrams."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textnature.measures.registry import parse_measure
from textnature.stats.phrases import find_distinctive_bigrams
from textnature.stats.sampling import Sample, resolve_labels
from textnature.stats.signal import Signal
from textnature.stats.verdict import Verdict
from textnature.text.batch import TextBatch
from textnature.text.distortions import Distortions
from textnature.text.frequencies import Frequencies, load_frequencies
from textnature.text.tokenizer import tokenize
from textnature.utils.parallel import map_parallel

_MASKING_LEVELS = (0.0, 0.3, 0.6, 0.9)
_EXAMPLE_MASKING_LEVEL = 0.5

# The curves need eight distance matrices, so they use a smaller sample than the verdict.
_MAX_CURVE_DOCUMENTS = 150
_MAX_CURVE_TOKENS = 200_000
_SENTENCE_END = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])|\n\s*\n")
_MAX_SENTENCES = 400
_MAX_SENTENCES_PER_TEXT = 20
_TARGET_WORD_COUNT = 16
_MAX_SENTENCE_LENGTH = 300


@dataclass(frozen=True)
class LevelSignal:
    """The signal with the most frequent words masked up to `level`."""

    level: float
    original: float
    shuffled: float


@dataclass(frozen=True)
class Example:
    """A sentence of the document at `row`, masked up to `level`, and with its words shuffled."""

    row: int
    level: float
    original: str
    masked: str
    shuffled: str


@dataclass(frozen=True)
class Evidence:
    """`phrases` is keyed by label if the verdict's basis is "labels", and otherwise by cluster."""

    signal_by_level: tuple[LevelSignal, ...]
    example: Example | None
    phrases: dict[str, tuple[str, ...]]


def gather_evidence(
    texts: TextBatch,
    labels: Sequence[str | None],
    cluster_names: Sequence[str],
    verdict: Verdict,
    length_correction: bool,
    seed: int,
    sample: Sample,
) -> Evidence:
    """`sample` is the one that `compute_verdict` drew from `texts`."""
    if not sample.has_words():
        return Evidence((), None, {})
    frequencies = load_frequencies(texts)
    return Evidence(
        _compute_masking_curves(sample, frequencies, verdict, length_correction, seed)
        if verdict.order_share
        else (),
        _select_example(texts, frequencies, seed),
        find_distinctive_bigrams(
            texts, resolve_labels(texts, labels) if verdict.basis == "labels" else cluster_names
        ),
    )


def _compute_masking_curves(
    sample: Sample, frequencies: Frequencies, verdict: Verdict, length_correction: bool, seed: int
) -> tuple[LevelSignal, ...]:
    words = sample.texts.words
    bounds = words.starts[: _MAX_CURVE_DOCUMENTS + 1]
    starts = bounds[:-1]
    stops = np.minimum(bounds[1:], starts + _MAX_CURVE_TOKENS // len(starts))
    texts = TextBatch.from_tokens(words.slice_spans(starts, stops))
    label_codes = None if sample.label_codes is None else sample.label_codes[:_MAX_CURVE_DOCUMENTS]
    signal = Signal(Sample(texts, label_codes), parse_measure(verdict.measure), length_correction)
    # Tokenize again: a sample's words include punctuation, and a frequency list's do not.
    variants = [
        Distortions(TextBatch(variant.strings), frequencies)
        for variant in (signal.texts, Distortions(signal.texts).apply("rpe", seed=seed))
    ]

    def score_level(level: float) -> LevelSignal:
        signals = (float(signal.score(variant.apply("oo", level))[0]) for variant in variants)
        return LevelSignal(level, *signals)

    return tuple(map_parallel(score_level, _MASKING_LEVELS, "Masking words"))


def _select_example(texts: TextBatch, frequencies: Frequencies, seed: int) -> Example | None:
    """Select the sentence closest to plain prose of _TARGET_WORD_COUNT words."""
    candidates = [
        (int(row), " ".join(sentence.split()))
        for row in texts.unique_rows[:_MAX_SENTENCES]
        for sentence in _split_middle_sentences(texts.strings[row])
        if 0 < len(sentence.strip()) <= _MAX_SENTENCE_LENGTH
    ][:_MAX_SENTENCES]
    if not candidates:
        return None
    sentences = [sentence for _, sentence in candidates]
    word_counts = tokenize(sentences).word_counts
    penalties = [
        len(re.findall(r"[^\w\s,]|[\d_]", text)) + sum(map(str.isupper, text)) for text in sentences
    ]
    best_index = int(np.argmin(np.abs(word_counts - _TARGET_WORD_COUNT) + penalties))
    if word_counts[best_index] < 3:
        return None
    row, sentence = candidates[best_index]
    distortions = Distortions(TextBatch([sentence]), frequencies)
    [masked] = distortions.apply("oo", _EXAMPLE_MASKING_LEVEL).strings
    [shuffled] = distortions.apply("rpe", seed=seed).strings
    return Example(row, _EXAMPLE_MASKING_LEVEL, sentence, masked, shuffled)


def _split_middle_sentences(text: str) -> list[str]:
    """The complete sentences after the midpoint of `text`, or all if there are none."""
    sentences = _SENTENCE_END.split(text[len(text) // 2 :], _MAX_SENTENCES_PER_TEXT + 1)[1:-1]
    return sentences or _SENTENCE_END.split(text, _MAX_SENTENCES_PER_TEXT)
