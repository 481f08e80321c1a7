"""A test, without labels or clustering, for groups of texts that differ only in word order."""

from dataclasses import dataclass

import numpy as np

from textnature.linalg.offsets import remove_offsets
from textnature.measures.delta import DeltaVectorizer
from textnature.measures.pairs import PairVectorizer
from textnature.measures.vectorizer import FitOptions, Vectorizer
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Floats

_MIN_TEXTS = 8
_COMPONENT_COUNT = 3
# A one-sided level of about 2%, with Bonferroni's correction for the components.
_MIN_Z_SCORE = 2.5
# Topics and authors have their own phrases too, so a significant lead alone is not enough.
_MIN_CORRELATION_RATIO = 1.5
# Short texts share few pairs, so a component can rest on a handful of texts, and Fisher's z-score
# overstates it. The self-normalized score is at most the square root of their number.
_MIN_SELF_NORMALIZED_SCORE = 2


@dataclass(frozen=True)
class OrderStructure:
    """The correlation of a component of word order with two predictions of it."""

    with_order: float
    bag_of_words: float


def find_order_structure(texts: TextBatch, halves: TextBatch) -> OrderStructure | None:
    """Find a component of word order that recurs across halves, and that word rates do not explain.

    `halves` holds the first halves of `texts`, then the second halves. The principal components of
    one half's word order are predicted from the other half's, and from the whole texts' bags of
    words. Returns None unless word order predicts a component far better.
    """
    text_count = len(texts)
    if text_count < _MIN_TEXTS:
        return None
    first, second = map(_compute_similarities, np.split(_vectorize(PairVectorizer, halves), 2))
    bags = _compute_similarities(_vectorize(DeltaVectorizer, texts))
    statistics = []
    for source, target in ((first, second), (second, first)):
        components = np.linalg.eigh(source)[1][:, -_COMPONENT_COUNT:]
        products = components * (target @ components)
        statistics.append(
            (
                _correlate(components, target),
                np.maximum(_correlate(components, bags), 0),
                products.sum(axis=0) / np.sqrt((products**2).sum(axis=0) + 1e-12),
            )
        )
    with_order, bag_of_words, self_normalized_scores = np.mean(statistics, axis=0)
    z_scores = (np.arctanh(with_order) - np.arctanh(bag_of_words)) * np.sqrt(text_count - 3)
    z_scores[with_order < _MIN_CORRELATION_RATIO * bag_of_words] = 0
    z_scores[self_normalized_scores < _MIN_SELF_NORMALIZED_SCORE] = 0
    index = z_scores.argmax()
    if z_scores[index] < _MIN_Z_SCORE:
        return None
    return OrderStructure(float(with_order[index]), float(bag_of_words[index]))


def _vectorize(vectorizer: type[Vectorizer], texts: TextBatch) -> Floats:
    return vectorizer.fit(texts, FitOptions()).features.stack_views(np.arange(len(texts)))


def _compute_similarities(vectors: Floats) -> Floats:
    """Return centered cosines. The diagonal is 0, so that no text predicts itself."""
    return remove_offsets((vectors @ vectors.T).astype(np.float64))[0]


def _correlate(components: Floats, similarities: Floats) -> Floats:
    """Correlate each unit column with its similarity-weighted sum over the other texts."""
    predictions = similarities @ components
    norms = np.sqrt((predictions**2).sum(axis=0) + 1e-9)
    correlations: Floats = (components * predictions).sum(axis=0) / norms
    return correlations
