"""A measure as a user names it: a row of `MEASURE_SPECS`, with a context order if it has one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name

from textnature.compression.libraries import LibraryCompressor
from textnature.compression.ncd import Compressor
from textnature.compression.ppm.contexts import MAX_ORDER
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.measures.compression_distance import create_ncd_distance
from textnature.measures.pairwise import PairwiseDistance
from textnature.measures.specs import MEASURE_SPECS, MeasureSpec
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.text.batch import TextBatch

DEFAULT_ORDER = 6


@dataclass(frozen=True)
class Measure:
    name: str
    order: int | None = None
    word_count: int | None = None
    culling: int = 0

    def __str__(self) -> str:
        return ":".join(
            map(str, filter(None, (self.name, self.order, self.word_count, self.culling)))
        )

    @property
    def spec(self) -> MeasureSpec:
        return MEASURE_SPECS[self.name]

    @property
    def vectorizer_class(self) -> type[Vectorizer]:
        vectorizer_class: type[Vectorizer] = resolve_name(f"{__package__}.{self.spec.vectorizer}")
        return vectorizer_class

    @property
    def compressor(self) -> Compressor | None:
        if self.spec.compressor is None:
            return None
        target = resolve_name(f"textnature.compression.{self.spec.compressor}")
        # A library compressor is copied, so that its cache of sizes is freed with the fit.
        compressor: Compressor = replace(target) if self.order is None else target(self.order)
        return compressor

    @property
    def window(self) -> int | None:
        """The most bytes that a pair may have, if there is a limit."""
        compressor = self.compressor
        return compressor.window if isinstance(compressor, LibraryCompressor) else None

    def fit(self, texts: TextBatch, options: FitOptions) -> FittedMeasure[Vectorizer]:
        options = replace(options, word_count=self.word_count, culling=self.culling)
        return self.vectorizer_class.fit_once(texts, replace(options, measure=str(self)))

    def fit_distance(
        self, texts: TextBatch, length_correction: bool = True, stop_words: Collection[str] = ()
    ) -> PairwiseDistance:
        """The distances alone. A compressor then compresses nothing until they are requested."""
        if compressor := self.compressor:
            return create_ncd_distance(texts, compressor, length_correction)
        if not texts.extended_tokens:
            texts = TextBatch(texts.strings, texts.binary, extended_tokens=True)
        return self.fit(texts, FitOptions(frozenset(stop_words))).build_distance()

    def check_window(self, corpus: Corpus, past_window: bool | None = None) -> bool:
        """Whether some pair is too long for the compressor, which is refused unless `past_window`.

        `past_window` is None for a caller that has no such parameter.
        """
        if self.window is None:
            return False
        sizes = zip(map(len, TextBatch.from_corpus(corpus).encoded), corpus.ids, strict=True)
        return self.check_lengths(sorted(sizes)[-2:], past_window)

    def check_lengths(
        self, pair: Sequence[tuple[int, str]], past_window: bool | None = None
    ) -> bool:
        """`check_window` for one pair, given as the byte count and the name of each text."""
        byte_count = sum(size for size, _ in pair)
        if self.window is None or byte_count <= self.window:
            return False
        if not past_window:
            remedy = "" if past_window is None else "; `past_window=True` accepts meaningless pairs"
            raise InputError(
                f"{' and '.join(name for _, name in pair)} come to {byte_count:,} bytes, more than "
                f'the {self.window:,} that {self} can compare; use `measure="ppm"`, or split the '
                f"texts with `samples`{remedy}."
            )
        return True


def parse_measure(text: str) -> Measure:
    """A name in `MEASURE_SPECS`, followed by the numbers that it takes, each after a colon."""
    name, colon, order = text.strip().lower().partition(":")
    spec = MEASURE_SPECS.get(name)
    if spec and spec.selects_words and colon:
        match = re.fullmatch(r"([1-9][0-9]{0,8})(?::([0-9]{1,2}|100))?", order)
        if match is None:
            raise InputError(
                f"{text!r} is not {spec.usage}; give 1 or more words, and a culling from 0 to 100."
            )
        return Measure(name, word_count=int(match[1]), culling=int(match[2] or 0))
    if spec is None or (colon and spec.min_order is None):
        usages = ", ".join(spec.usage for spec in MEASURE_SPECS.values())
        raise InputError(f"There is no measure {text!r}; use one of {usages}.")
    if spec.min_order is None:
        return Measure(name)
    if colon and order not in map(str, range(spec.min_order, MAX_ORDER + 1)):
        raise InputError(
            f"{text!r} has no valid order; give one from {spec.min_order} to {MAX_ORDER}."
        )
    return Measure(name, int(order or DEFAULT_ORDER))


def parse_compressor(text: str) -> Measure:
    measure = parse_measure(text)
    if measure.compressor is None:
        names = ", ".join(spec.name for spec in MEASURE_SPECS.values() if spec.compressor)
        raise InputError(f"This needs a compressor, which {measure} is not; use one of {names}.")
    return measure
