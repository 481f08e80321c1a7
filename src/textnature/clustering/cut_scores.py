"""The statistics of a cut through the hierarchy, and the score that ranks cuts by them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textnature.clustering.centroids import compute_leading_silhouettes, compute_silhouettes
from textnature.clustering.graph import NeighborGraph
from textnature.clustering.hierarchy import Hierarchy
from textnature.clustering.word_likelihood import WordLikelihood
from textnature.utils.arrays import Floats, Ints

# Kaufman and Rousseeuw's least silhouettes for a substantial and for a reasonable structure.
MIN_SUBSTANTIAL_SILHOUETTE = 0.25
_MIN_REASONABLE_SILHOUETTE = 0.5
# Among fewer texts, held-out words and latent components mostly reflect single words.
_RELIABLE_TEXT_COUNT = 3000
_EFFICIENCY_POWER = 0.75
# Latent vectors give single keywords components of their own, so their silhouette counts for less.
_LATENT_SILHOUETTE_POWER = 0.25
_LATENT_SILHOUETTE_OFFSET = 0.5
# A lower gain counts as this, so that the other factors rank the cuts of a tiny corpus.
_MIN_GAIN = 0.01


class CutStatistics(NamedTuple):
    """Those that a measure does not need are 0."""

    modularity: float
    # Along the leading components; it peaks where their eigenvalues have a gap.
    leading_silhouette: float
    silhouette: float
    # Both in nats: the gain in likelihood of a held-out word, and the entropy of the labels.
    gain: float
    entropy: float
    flattened_modularity: float
    flattened_silhouette: float


class CutScorer:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        weights = hierarchy.sample.sparse_weights
        self._likelihood = None if weights is None else WordLikelihood.from_weights(weights)
        self._flattened_graph = None
        if hierarchy.points.is_steady_style:
            self._flattened_graph = NeighborGraph.from_points(hierarchy.flattened)

    def compute_statistics(self, labels: Ints) -> CutStatistics:
        hierarchy = self._hierarchy
        graph = self._flattened_graph
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return CutStatistics(
            hierarchy.graph.compute_modularity(labels),
            float(compute_leading_silhouettes(hierarchy.diffused, labels).mean()),
            float(compute_silhouettes(hierarchy.sample.vectors, labels).mean()),
            self._likelihood.compute_gain(labels) if self._likelihood else 0,
            float(-shares @ np.log(shares)),
            graph.compute_modularity(labels) if graph else 0,
            float(compute_silhouettes(hierarchy.flattened.vectors, labels).mean()) if graph else 0,
        )

    def score_cuts(self, statistics: Sequence[CutStatistics]) -> Floats:
        columns = _to_columns(statistics)
        if self._likelihood:
            return self._score_topic_cuts(columns)
        silhouettes = columns["silhouette"]
        is_style = self._hierarchy.points.is_steady_style
        # Modularity cannot resolve clusters of a few texts, however distinct they are.
        if silhouettes.max() >= (
            MIN_SUBSTANTIAL_SILHOUETTE if is_style else _MIN_REASONABLE_SILHOUETTE
        ):
            return silhouettes
        scores = columns["modularity"] * columns["leading_silhouette"]
        if not is_style:
            return scores
        # Authors of a few texts each show only once period and genre are flattened.
        flattened_scores = columns["flattened_modularity"] * columns["flattened_silhouette"]
        return max(scores, flattened_scores, key=lambda each: silhouettes[each.argmax()])

    def _score_topic_cuts(self, columns: dict[str, Floats]) -> Floats:
        """Modularity is nearly flat over a range of counts; held-out words select within it.

        Their gain for each nat that the labels cost peaks where further clusters stop being
        topics. One nat is added to the cost, so that two clusters are not free.
        """
        points = self._hierarchy.points
        reliability = min(1, len(points) / _RELIABLE_TEXT_COUNT) ** 2
        efficiencies = np.maximum(columns["gain"], _MIN_GAIN) / (columns["entropy"] + 1)
        silhouettes = columns["leading_silhouette"]
        if points.is_latent:
            offset = _LATENT_SILHOUETTE_OFFSET * (1 - reliability)
            silhouettes = np.power(silhouettes + offset, _LATENT_SILHOUETTE_POWER)
        scores: Floats = columns["modularity"] * silhouettes
        return scores * np.power(efficiencies, _EFFICIENCY_POWER * reliability)


def _to_columns(statistics: Sequence[CutStatistics]) -> dict[str, Floats]:
    """Negative values become 0, so that a product of two is not positive."""
    return dict(zip(CutStatistics._fields, np.maximum(statistics, 0).T, strict=True))
