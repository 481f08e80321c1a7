"""Pairwise distances between documents, as a matrix or as nearest neighbors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, overload

import numpy as np

from textnature.corpus.corpus import Corpus, as_corpus
from textnature.exceptions import InputError
from textnature.linalg.distance_matrix import Distances
from textnature.measures.registry import Measure, parse_measure
from textnature.measures.tiles import Tile, Tiling, fill_matrix
from textnature.neighbors import Neighbors
from textnature.text.batch import TextBatch
from textnature.utils.parallel import limit_threads
from textnature.utils.tasks import Scheduler

MAX_DOCUMENTS = 20_000
MAX_NEIGHBORS = 1000


@dataclass(frozen=True, eq=False)
class AllPairs:
    """A validated request for a corpus's pairwise distances, which are computed on demand."""

    corpus: Corpus
    measure: Measure
    length_corrected: bool
    past_window: bool
    scheduler: Scheduler

    @classmethod
    def from_corpus(
        cls,
        corpus: Corpus,
        measure: str,
        length_correction: bool = False,
        past_window: bool = False,
        scheduler: Scheduler = None,
    ) -> "AllPairs":
        parsed_measure = parse_measure(measure)
        corpus.require_documents(2, "a distance")
        length_corrected = length_correction and parsed_measure.compressor is not None
        return cls(
            corpus,
            parsed_measure,
            length_corrected,
            parsed_measure.check_window(corpus, past_window),
            scheduler,
        )

    def iter_tiles(self) -> Iterator[Tile]:
        texts = TextBatch.from_corpus(self.corpus)
        distance = self.measure.fit_distance(texts, self.length_corrected)
        yield from Tiling(texts, self.measure, distance, self.scheduler).iter_tiles()

    def compute_matrix(self) -> Distances:
        corpus = self.corpus
        if len(corpus) > MAX_DOCUMENTS:
            raise InputError(
                f"{corpus.name} has {len(corpus):,} documents, and a matrix in memory is limited "
                f"to {MAX_DOCUMENTS:,}; write it as .npy, or request `neighbours`."
            )
        values = np.empty((len(corpus), len(corpus)))
        fill_matrix(values, self.iter_tiles())
        labels = corpus.labels if any(corpus.labels) else None
        return Distances(
            values, corpus.ids, labels, str(self.measure), self.length_corrected, self.past_window
        )

    def find_neighbors(self, neighbor_count: int, approximate: bool = False) -> Neighbors:
        """Ties go to the id that sorts first. `approximate` must pass `check_approximate`."""
        from textnature.measures.neighbor_search import search_neighbors

        if not 1 <= neighbor_count <= MAX_NEIGHBORS:
            raise InputError(
                f"`neighbours` must be from 1 to {MAX_NEIGHBORS:,}; got {neighbor_count}."
            )
        id_order = np.array(sorted(range(len(self.corpus)), key=self.corpus.ids.__getitem__))
        texts = TextBatch.from_corpus(self.corpus)
        distance = self.measure.fit_distance(texts, self.length_corrected)
        return search_neighbors(
            texts, self.measure, distance, id_order, neighbor_count, approximate, self.scheduler
        )


def check_approximate(
    approximate: bool, neighbor_count: int | None, measure: str, scheduler: Scheduler
) -> None:
    """Raise `InputError` if `approximate` is set with arguments that it does not support."""
    if not approximate:
        return
    if neighbor_count is None:
        raise InputError("`approximate=True` needs `neighbours`; a matrix is always exact.")
    if parse_measure(measure).compressor is None:
        raise InputError(
            f"`approximate=True` needs a compressor, which {measure} is not; omit it for "
            "the exact search, which is much faster with this measure."
        )
    if scheduler is not None:
        raise InputError("`approximate=True` runs on this machine; omit it or `scheduler`.")


@overload
def distances(
    corpus: Corpus | Iterable[str],
    measure: str = ...,
    *,
    length_correction: bool = ...,
    past_window: bool = ...,
    jobs: int | None = ...,
    scheduler: Scheduler = ...,
    neighbours: None = ...,
    approximate: Literal[False] = ...,
) -> Distances: ...
@overload
def distances(
    corpus: Corpus | Iterable[str],
    measure: str = ...,
    *,
    length_correction: bool = ...,
    past_window: bool = ...,
    jobs: int | None = ...,
    scheduler: Scheduler = ...,
    neighbours: int,
    approximate: bool = ...,
) -> Neighbors: ...
def distances(
    corpus: Corpus | Iterable[str],
    measure: str = "ppm:6",
    *,
    length_correction: bool = False,
    past_window: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    neighbours: int | None = None,
    approximate: bool = False,
) -> Distances | Neighbors:
    """Compute the square distance matrix, or each document's nearest neighbors, in input order.

    Parameters
    ----------
    corpus : Corpus or iterable of str
        Two or more documents, and at most 20,000 for a matrix.
    measure : str, default="ppm:6"
        Any measure. A compressor gives the normalized compression distance.
    length_correction : bool, default=False
        Remove the dependence of a compression distance on document length.
    past_window : bool, default=False
        Allow pairs that exceed the compressor's window, and mark the result.
    jobs : int, optional
        Maximum number of cores.
    scheduler : distributed.Client or str, optional
        A Dask client or scheduler address, whose workers do the compression.
    neighbours : int, optional
        Return this many nearest documents for each, from 1 to 1,000, instead of the matrix.
    approximate : bool, default=False
        With `neighbours` and a compressor, compare only likely neighbors, in near-linear time. Some
        true neighbors are missed; the distances returned are exact.

    Returns
    -------
    Distances
        The matrix as `values`, with the documents' `ids` and `labels`.
    Neighbors
        With `neighbours`: `indices` into the corpus and `distances`, each of shape (documents,
        neighbours), nearest first. Ties go to the id that sorts first.

    Raises
    ------
    InputError
        If the document count is out of range, `measure` is unknown, a pair exceeds the window
        without `past_window`, `scheduler` is unreachable, or `approximate` does not apply.

    Examples
    --------
    >>> matrix = distances(["the cat sat on the mat", "the cat sat on a hat", "1, 2, 3, go!"])
    >>> bool(matrix.values[0, 1] < matrix.values[0, 2])
    True
    >>> distances(["the cat sat", "1, 2, 3, go!", "the cat sat down"], neighbours=1).indices[0]
    array([2])
    """
    check_approximate(approximate, neighbours, measure, scheduler)
    pairs = AllPairs.from_corpus(
        as_corpus(corpus), measure, length_correction, past_window, scheduler
    )
    with limit_threads(jobs):
        if neighbours is None:
            return pairs.compute_matrix()
        return pairs.find_neighbors(neighbours, approximate)
