"""Dividing one cluster of a fitted model in two."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from textnature.classification.classifier import LinearClassifier
from textnature.clustering.grouping import fit_clusters
from textnature.clustering.naming import KeywordExtractor, make_cluster_names
from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.counts import get_unique_indices
from textnature.feature_extraction.features import Features
from textnature.feature_extraction.profiles import reduce_views
from textnature.measures.lsa import build_latent_distance
from textnature.measures.pairwise import CosineDistance
from textnature.model.examples import CLUSTER_PENALTY, Examples, get_max_example_count
from textnature.text.batch import TextBatch
from textnature.text.stop_words import normalize_stop_words
from textnature.utils.arrays import Ints


class Split(NamedTuple):
    # (members,): 0 for the larger part and 1 for the smaller.
    labels: Ints
    classifier: LinearClassifier
    # The share of held-out members that the classifier gives to the smaller part.
    smaller_share: float


def fit_split(
    corpus: Corpus, texts: TextBatch, vectorize: Callable[[], Features], seed: int
) -> Split | None:
    """Cluster the members `texts` into two parts; None if no two of them differ."""
    if len(texts.unique_rows) < 2:
        return None
    features = vectorize()
    if features.views:
        distance = CosineDistance(reduce_views(texts, features), features.sparse)
    else:
        assert features.sparse is not None
        distance = build_latent_distance(texts, features.sparse)
    if np.count_nonzero(~distance.find_featureless(texts.unique_rows)) < 2:
        return None
    fit = fit_clusters(distance, texts.unique_rows, cluster_count=2, seed=seed)
    labels = fit.main.cluster_labels[get_unique_indices(texts)]
    if not labels.any():
        return None
    if labels.mean() > 0.5:
        labels = 1 - labels
    examples = Examples.from_labels(corpus, texts, labels)
    examples = examples.take(slice(get_max_example_count(features)))
    classifier, held_out = LinearClassifier.fit_and_validate(
        features.to_matrix(examples.rows), examples.labels, examples.holdout_groups, CLUSTER_PENALTY
    )
    predicted = examples.labels.copy()
    predicted[held_out.rows] = held_out.scores.argmax(axis=1)
    return Split(labels, classifier, float(np.average(predicted, weights=examples.copy_counts)))


def name_parts(
    texts: TextBatch, members: Ints, labels: Ints, name: str, stop_words: Iterable[str]
) -> list[str]:
    """Name both parts against the other `texts`. A `name` that the user chose becomes a prefix."""
    extractor = KeywordExtractor(texts, texts.unique_rows, normalize_stop_words(stop_words))
    all_labels = np.full(len(texts), 2)
    all_labels[members] = labels
    all_labels = all_labels[texts.unique_rows]
    names = make_cluster_names(extractor.extract_keywords(all_labels)[:2])
    parent_keywords = extractor.extract_keywords(all_labels // 2)[0]
    first_word, comma, _ = name.partition(", ")
    is_generated = first_word in parent_keywords and (comma or len(parent_keywords) == 1)
    return names if is_generated else [f"{name}: {part_name}" for part_name in names]
