"""The first paper's experiments on real texts."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.replication.cache import load_or_compute
from textnature.api.map import project_matrix
from textnature.corpus.corpus import Corpus
from textnature.experiments.distortion_grid.plan import LEVELS, REPEATS, plan_grid
from textnature.experiments.distortion_grid.running import iter_distance_matrices, run_grid
from textnature.experiments.distortion_grid.scores import GridScores, Trial
from textnature.linalg.distance_matrix import Distances
from textnature.manifold.projections import MapMethod
from textnature.measures.registry import parse_measure
from textnature.text.batch import TextBatch
from textnature.text.distortions import Distortions, Technique
from textnature.text.frequencies import Frequencies, read_frequencies

MEASURES = ("lzma", "bzip2", "ppmd:6", "ppm:6")
PROJECTIONS: tuple[MapMethod, ...] = get_args(MapMethod)
# The levels and repeats on the books, of which one lzma matrix compresses 190 MB.
BOOK_GRIDS = {
    "ppm:6": (LEVELS, REPEATS),
    "ppmd:6": ((0.1, 0.3, 0.5, 0.7, 0.9), 1),
    "bzip2": ((0.1, 0.3, 0.5, 0.7, 0.9), 1),
    "lzma": ((0.5,), 1),
}
# For each of the paper's other data sets: the substitute corpus and the cluster sizes.
SUBSTITUTE_DATA_SETS = {
    "UCI-KDD": ("newsgroups-2000.jsonl", (4, 4, 4, 4)),
    "IMDB": ("sagas", (4, 4, 3, 3)),
    "Medline": ("medline.jsonl", (3, 3, 3, 3)),
}
SAMPLE_COUNT = 10
DATA_SETS = ("Books", *SUBSTITUTE_DATA_SETS)


@cache
def load_bnc_frequencies(data_directory: Path) -> Frequencies:
    return read_frequencies(data_directory / "bnc-word-counts.tsv")


@cache
def load_corpora(data_directory: Path, data_set: str) -> list[Corpus]:
    """Load the books, or seeded samples of the paper's size."""
    if data_set == "Books":
        return [Corpus.read(data_directory / "books")]
    source, sizes = SUBSTITUTE_DATA_SETS[data_set]
    full_corpus = Corpus.read(data_directory / source)
    return [_sample_corpus(full_corpus, sizes, seed) for seed in range(SAMPLE_COUNT)]


@cache
def run_grids(
    data_directory: Path, data_set: str, measure: str, length_correction: bool = False
) -> list[GridScores]:
    """Return the grid scores of each corpus of `data_set`."""
    levels, repeats = BOOK_GRIDS[measure] if data_set == "Books" else (LEVELS[1:], 1)
    name = f"grid-{data_set}-{measure.partition(':')[0]}{'-corrected' * length_correction}"

    def score_corpus(corpus: Corpus) -> GridScores:
        def compute() -> object:
            plan = plan_grid(
                corpus,
                [measure],
                levels=levels,
                repeats=repeats,
                frequencies=load_bnc_frequencies(data_directory),
                length_correction=length_correction,
                past_window=True,
            )
            scores = run_grid(plan).scores
            return scores.trials, list(scores.sweep.items())

        inputs = [corpus.texts, corpus.labels, measure, levels, repeats]
        trials, sweep = load_or_compute(name, inputs, compute)
        return GridScores(tuple(Trial(*trial) for trial in trials), (measure,), dict(sweep))

    return [score_corpus(corpus) for corpus in load_corpora(data_directory, data_set)]


def score_book_projections(
    data_directory: Path, measure: str, technique: Technique, level: float
) -> dict[str, float]:
    [books] = load_corpora(data_directory, "Books")

    def compute() -> object:
        texts = Distortions(
            TextBatch.from_corpus(books), load_bnc_frequencies(data_directory)
        ).apply(technique, level)
        [matrix] = iter_distance_matrices(
            books, texts, [parse_measure(measure)], length_correction=False
        )
        return matrix.values.tolist()

    values = load_or_compute("books-matrix", [books.texts, measure, technique, level], compute)
    return score_projections(Distances(np.array(values), books.ids, books.labels))


def score_projections(matrix: Distances) -> dict[str, float]:
    """Return the silhouette of the labels under each projection method."""
    return {method: project_matrix(matrix, method).silhouette for method in PROJECTIONS}


def _sample_corpus(full_corpus: Corpus, sizes: Sequence[int], seed: int) -> Corpus:
    """Sample labels, and documents of each. `sizes` is descending."""
    rng = np.random.default_rng(seed)
    labels = np.array(full_corpus.labels)
    members = [np.flatnonzero(labels == label) for label in rng.permutation(np.unique(labels))]
    rows = []
    for size in sizes:
        label_rows = members.pop(
            next(index for index, label_rows in enumerate(members) if len(label_rows) >= size)
        )
        rows += rng.choice(label_rows, size, replace=False).tolist()
    return full_corpus.take(rows)
