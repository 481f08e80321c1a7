"""Synthetic texts whose clusters differ in a known way."""

import numpy as np

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def make_vocabulary(rng, word_count):
    return ["".join(rng.choice(_SYLLABLES, rng.integers(1, 4))) for _ in range(word_count)]


def make_keyword_clusters(
    cluster_count=3, cluster_size=12, draw_word_count=lambda rng: 200, seed=0, weight=3
):
    """Return texts and labels: random words, with each cluster's keywords scaled by `weight`."""
    rng = np.random.default_rng(seed)
    common_words = make_vocabulary(rng, 150)
    pools = [common_words + make_vocabulary(rng, 40) * weight for _ in range(cluster_count)]
    labels = np.repeat(range(cluster_count), cluster_size).tolist()
    return [" ".join(rng.choice(pools[label], draw_word_count(rng))) for label in labels], labels


def make_order_clusters(cluster_count=3, cluster_size=12, seed=0):
    """Return texts and labels: equal word frequencies, with cluster-specific trigrams."""
    rng = np.random.default_rng(seed)
    words = make_vocabulary(rng, 120)
    phrases = [rng.permutation(words).reshape(-1, 3) for _ in range(cluster_count)]
    labels = np.repeat(range(cluster_count), cluster_size).tolist()
    return [" ".join(rng.choice(phrases[label], 70).ravel()) for label in labels], labels
