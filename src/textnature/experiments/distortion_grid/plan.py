"""What a grid will compute: its measures, and each distinct distortion once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.linalg.distance_matrix import describe_measure
from textnature.measures.registry import Measure, parse_measure
from textnature.text.batch import TextBatch
from textnature.text.distortions import TECHNIQUES, Distortions, Technique, check_distortion
from textnature.text.frequencies import Frequencies, load_frequencies
from textnature.trees.building import MAX_LEAVES

LEVELS = tuple(step / 10 for step in range(11))
REPEATS = 12
ORDERS = (2, 3, 4, 5, 6)
MAX_LEVELS = 101
MAX_REPEATS = 1_000
# The masking level of the paper's distorted projections.
_EXAMPLE_LEVEL = 0.8
_EQUIVALENT_IF_UNMASKED: dict[Technique, Technique] = {"rpa": "oo", "rpe": "rprw"}
_EQUIVALENT_IF_FULLY_MASKED: dict[Technique, Technique] = {"rprw": "oo", "rpe": "rpa"}


class Cell(NamedTuple):
    """Grid coordinates. Repeats count from 1; `oo` shuffles nothing, and has only one."""

    technique: Technique
    level: float
    repeat: int = 1


class Distortion(NamedTuple):
    """The arguments of `Distortions.apply`."""

    technique: Technique
    level: float
    seed: int


UNDISTORTED = Cell("oo", 0.0)


@dataclass(frozen=True, eq=False)
class Plan:
    corpus: Corpus
    distortions: Distortions
    # Cells that would give the same texts share one distortion.
    cells: dict[Cell, Distortion]
    measures: tuple[Measure, ...]
    # One compressor at each of ORDERS, for the texts in their original order.
    sweep: tuple[Measure, ...]
    levels: tuple[float, ...]
    repeats: int
    frequencies: str
    length_correction: bool
    # The measures for which some pairs are too long.
    past_window: tuple[str, ...]
    seed: int

    @property
    def measures_by_distortion(self) -> dict[Distortion, tuple[Measure, ...]]:
        """Each distinct distortion, with the measures that it needs."""
        with_sweep = tuple(dict.fromkeys(self.measures + self.sweep))
        return {
            distortion: with_sweep if distortion.technique == "oo" else self.measures
            for distortion in self.cells.values()
        }

    @property
    def examples(self) -> list[Cell]:
        """The cells whose trees and maps are drawn: the undistorted one, and one per technique."""
        level = min(filter(None, self.levels), key=lambda level: abs(level - _EXAMPLE_LEVEL))
        return [UNDISTORTED, *(Cell(technique, level) for technique in TECHNIQUES)]

    def format_measure(self, measure: str) -> str:
        """A measure's name, with its length correction and window caveats."""
        is_compressor = parse_measure(measure).compressor is not None
        length_corrected = self.length_correction and is_compressor
        return describe_measure(measure, length_corrected, measure in self.past_window)


def plan_grid(
    corpus: Corpus,
    measures: Iterable[str] = ("ppm:6",),
    *,
    levels: Iterable[float] = LEVELS,
    repeats: int = REPEATS,
    frequencies: Frequencies | str | Path | None = None,
    length_correction: bool = False,
    past_window: bool = False,
    seed: int = 0,
) -> Plan:
    """Validate a distortion experiment and list its distinct distortions.

    The defaults are the paper's, except for the compressor and the word frequencies.

    Parameters
    ----------
    corpus : Corpus
        Text documents, of which at least four are labelled, with at least two distinct labels.
    measures : iterable of str, default=("ppm:6",)
        Context orders are swept with the first measure that has an order, or else with ppm.
    levels : iterable of float, default=(0.0, 0.1, ..., 1.0)
        Masking levels in [0, 1]; at least one must be above 0.
    repeats : int, default=12
        Number of shuffles for each technique and level.
    frequencies : Frequencies, str or Path, optional
        The word frequencies that determine which words each level masks.
    length_correction : bool, default=False
        Remove the dependence of compression distances on document length.
    past_window : bool, default=False
        Allow pairs that exceed a compressor's window, and mark the results.
    seed : int, default=0
        Seed of the shuffles and of the tree search.

    Returns
    -------
    Plan
        The argument of `run_grid`.

    Raises
    ------
    InputError
        If the corpus is binary, too small, too large or lacks labels, a parameter is out of range,
        or a pair exceeds a window without `past_window`.
    """
    parsed_measures = tuple(dict.fromkeys(map(parse_measure, measures)))
    sweep_name = next((measure.name for measure in parsed_measures if measure.order), "ppm")
    sweep = tuple(Measure(sweep_name, order) for order in ORDERS)
    levels = sorted(set(map(float, levels)))
    _check_parameters(parsed_measures, levels, repeats)
    _check_corpus(corpus)
    exceeding_measures = [
        str(measure)
        for measure in {*parsed_measures, *sweep}
        if measure.check_window(corpus, past_window)
    ]
    texts = TextBatch.from_corpus(corpus)
    if not isinstance(frequencies, Frequencies):
        frequencies = load_frequencies(texts, frequencies)
    distortions = Distortions(texts, frequencies)
    return Plan(
        corpus=corpus,
        distortions=distortions,
        cells=_build_cells(distortions, levels, repeats, seed),
        measures=parsed_measures,
        sweep=sweep,
        levels=tuple(levels),
        repeats=repeats,
        frequencies=frequencies.source,
        length_correction=length_correction,
        past_window=tuple(sorted(exceeding_measures)),
        seed=seed,
    )


def _build_cells(
    distortions: Distortions, levels: list[float], repeats: int, seed: int
) -> dict[Cell, Distortion]:
    # The masks of successive levels are nested, so the unmasked word count identifies them.
    unmasked_counts = {
        level: int(distortions.apply("oo", level).words.word_counts.sum())
        for level in {0.0, *levels}
    }
    lowest_levels = {
        unmasked_counts[level]: level for level in sorted(unmasked_counts, reverse=True)
    }
    cells = {UNDISTORTED: Distortion("oo", 0.0, 0)}
    for level in levels:
        for technique in TECHNIQUES:
            equivalent = technique
            if unmasked_counts[level] == unmasked_counts[0.0]:
                equivalent = _EQUIVALENT_IF_UNMASKED.get(equivalent, equivalent)
            if unmasked_counts[level] == 0:
                equivalent = _EQUIVALENT_IF_FULLY_MASKED.get(equivalent, equivalent)
            for repeat in [1] if technique == "oo" else range(1, repeats + 1):
                # A cell's shuffle is independent of which other cells are requested.
                [shuffle_seed] = np.random.SeedSequence(
                    [seed, repeat, unmasked_counts[level]]
                ).generate_state(1)
                cells[Cell(technique, level, repeat)] = Distortion(
                    equivalent,
                    lowest_levels[unmasked_counts[level]],
                    0 if equivalent == "oo" else int(shuffle_seed),
                )
    return cells


def _check_parameters(measures: tuple[Measure, ...], levels: list[float], repeats: int) -> None:
    for level in levels:
        check_distortion("oo", level)
    if not measures:
        raise InputError("The grid has no measure; pass at least one, such as ppm:6.")
    if not any(levels) or len(levels) > MAX_LEVELS:
        raise InputError(
            f"`levels` must have 1 to {MAX_LEVELS - 1} values above 0, over which the scores are "
            f"averaged; got {np.count_nonzero(levels):,}."
        )
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"`repeats` must be from 1 to {MAX_REPEATS:,}; got {repeats}.")


def _check_corpus(corpus: Corpus) -> None:
    corpus.require_documents(4, "the paper's protocol")
    if corpus.binary:
        raise InputError("The paper's protocol masks and shuffles words; omit `binary=True`.")
    if len(corpus) > MAX_LEAVES:
        raise InputError(
            f"{corpus.name} has {len(corpus):,} documents and the paper's trees hold at most "
            f"{MAX_LEAVES:,}; take a sample, or use the default protocol."
        )
    label_counts = Counter(label for label in corpus.labels if label is not None)
    if len(label_counts) < 2 or max(label_counts.values()) < 2 or label_counts.total() < 4:
        raise InputError(
            f"{corpus.name} lacks the labels that the paper's protocol scores trees by; label four "
            "or more documents with two or more labels, or use the default protocol."
        )
