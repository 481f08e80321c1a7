"""The two-dimensional projection of a set of documents, with its silhouette."""

from dataclasses import dataclass

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.counts import get_unique_indices
from textnature.linalg.distance_matrix import Distances, describe_measure
from textnature.linalg.ordering import compute_canonical_order
from textnature.manifold.projections import MapMethod, project_points, resolve_map_method
from textnature.measures.registry import parse_measure
from textnature.metrics.silhouette import compute_silhouette
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats
from textnature.utils.progress import track_stage

_METHOD_NAMES = {"tsne": "t-SNE", "classical": "Classical scaling", "stress": "Stress MDS"}


@dataclass(frozen=True, eq=False)
class MapResult:
    """Row i of `points` is `ids[i]`."""

    points: Floats
    ids: tuple[str, ...]
    labels: tuple[str | None, ...] | None
    method: MapMethod
    # Of the labels on the map; None without two labels, or if no two documents share one.
    silhouette: float | None
    # As in `Distances`.
    measure: str | None
    length_corrected: bool
    past_window: bool

    @property
    def title(self) -> str:
        return f"{_METHOD_NAMES[self.method]} of {len(self.ids):,} documents"

    @property
    def caption_parts(self) -> list[str]:
        """Short phrases for a caption."""
        facts = [describe_measure(self.measure, self.length_corrected, self.past_window)]
        if self.silhouette is not None:
            facts.append(f"silhouette {self.silhouette:.3f}")
        return facts


def project_matrix(distances: Distances, method: MapMethod = "tsne", seed: int = 0) -> MapResult:
    sort_order = compute_canonical_order(distances)
    values = distances.values
    points = project_points(
        lambda rows, columns: values[np.ix_(rows, columns)], sort_order, method, seed=seed
    )
    points = points[np.argsort(sort_order)]
    return MapResult(
        points,
        distances.ids,
        distances.labels,
        resolve_map_method(method, len(sort_order)),
        compute_silhouette(points, distances.labels or (), seed),
        distances.measure,
        distances.length_corrected,
        distances.past_window,
    )


def project_corpus(
    corpus: Corpus,
    measure: str,
    method: MapMethod = "tsne",
    seed: int = 0,
    *,
    length_correction: bool = False,
    past_window: bool = False,
) -> MapResult:
    """Builds no full matrix, so the corpus may be of any size. Duplicates share a point."""
    parsed_measure = parse_measure(measure)
    texts = TextBatch.from_corpus(corpus)
    exceeds_window = parsed_measure.check_window(corpus, past_window)
    with track_stage(f"Measuring by {parsed_measure}"):
        space = parsed_measure.fit_distance(texts, length_correction)
    points = project_points(space.compute_block, texts.unique_rows, method, seed=seed)
    points = points[get_unique_indices(texts)]
    return MapResult(
        points,
        corpus.ids,
        corpus.labels if any(corpus.labels) else None,
        resolve_map_method(method, len(texts.unique_rows)),
        compute_silhouette(points, corpus.labels, seed),
        str(parsed_measure),
        length_correction and parsed_measure.compressor is not None,
        exceeds_window,
    )
