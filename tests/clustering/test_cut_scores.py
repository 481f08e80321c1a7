import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.clustering.reference import make_blobs
from textnature.clustering import word_likelihood
from textnature.clustering.graph import NeighborGraph
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.word_likelihood import WordLikelihood


def compute_reference_gain(presence, labels):
    """Refit without each text, and predict each of its words from its other words."""
    frequencies = (presence.sum(axis=0) - 1) / presence.sum()
    prior_count = word_likelihood._PRIOR_WEIGHT * presence.sum() / (labels.max() + 1)
    gains = []
    for text, words in enumerate(map(np.flatnonzero, presence)):
        members = np.eye(labels.max() + 1)[labels].T
        members[:, text] = 0
        counts = members @ presence + prior_count * frequencies
        totals = members @ presence.sum(axis=1) + prior_count
        probabilities = counts / totals[:, None]
        ratios = []
        for word in words:
            likelihoods = probabilities[:, words[words != word]].prod(axis=1)
            posterior = members.sum(axis=1) * np.sqrt(likelihoods)
            ratios.append(posterior @ probabilities[:, word] / posterior.sum() / frequencies[word])
        if len(words) > 1:
            gains.append(np.log(ratios).mean())
    return np.mean(gains)


@pytest.mark.parametrize("seed", range(3))
def test_gain_matches_reference(seed):
    rng = np.random.default_rng(seed)
    presence = (rng.random((40, 12)) < 0.3) * 1.0
    labels = rng.permutation(np.arange(40) % 4)
    gain = WordLikelihood.from_weights(csr_array(presence)).compute_gain(labels)
    assert gain == pytest.approx(compute_reference_gain(presence, labels), abs=1e-6)


def test_modularity_matches_reference():
    vectors, labels = make_blobs(3, 10, noise=0.3)
    graph = NeighborGraph.from_points(ReducedFeatures.from_vectors(vectors))
    adjacency = np.zeros((30, 30))
    np.put_along_axis(adjacency, graph.indices, 1 / np.arange(1, 11), axis=1)
    adjacency = (adjacency + adjacency.T) / (2 * adjacency.sum())
    degrees = adjacency.sum(axis=0)
    expected = (adjacency - np.outer(degrees, degrees))[labels[:, None] == labels].sum()
    assert graph.compute_modularity(labels) == pytest.approx(expected)


def test_flattening_shrinks_only_dominant_components():
    rng = np.random.default_rng(0)
    points = ReducedFeatures.from_vectors(rng.standard_normal((120, 40)) * [6, 4, *[1] * 38])
    deviations = points.flatten_components().vectors.std(axis=0)
    original = points.vectors.std(axis=0)
    assert original[0] / np.median(original) > 4
    assert deviations[0] / np.median(deviations) < 2
    assert deviations[20] / deviations[30] == pytest.approx(original[20] / original[30], rel=0.1)
