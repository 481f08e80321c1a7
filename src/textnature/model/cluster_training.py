"""Fitting a model to a clustering."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from textnature.classification.classifier import LinearClassifier
from textnature.feature_extraction.features import Features
from textnature.measures.registry import Measure
from textnature.measures.vectorizer import FittedMeasure, Vectorizer
from textnature.model.baseline import UNASSIGNED, Baseline
from textnature.model.examples import (
    CLUSTER_PENALTY,
    MAX_LABEL_COUNT,
    Examples,
    get_max_example_count,
)
from textnature.model.model import Model
from textnature.model.training import TrainingSet, assemble_model


def fit_cluster_model(
    data: TrainingSet,
    measure: Measure,
    fitted: FittedMeasure[Vectorizer],
    cluster_numbers: Sequence[int],
    names: Sequence[str],
) -> Model:
    """A model on the features that were clustered. Clusters count from 1."""
    name_by_number = dict(enumerate(names, 1))
    return fit_named_clusters(
        data, measure, fitted.vectorizer, fitted.features, cluster_numbers, name_by_number
    )


def fit_named_clusters(
    data: TrainingSet,
    measure: Measure,
    vectorizer: Vectorizer,
    features: Features,
    cluster_numbers: Sequence[int],
    names: Mapping[int, str],
) -> Model:
    """`cluster_numbers` are keys of `names`, each at least once, or UNASSIGNED."""
    numbers, labels, sizes = np.unique(cluster_numbers, return_inverse=True, return_counts=True)
    # The classifier's columns go to the largest clusters.
    by_size = np.argsort(-sizes, kind="stable")
    numbers = numbers[by_size]
    examples = Examples.from_labels(data.corpus, data.texts, np.argsort(by_size)[labels])
    sample = examples.take(examples.labels < MAX_LABEL_COUNT)
    sample = sample.take(slice(get_max_example_count(features)))
    matrix = features.to_matrix(sample.rows)
    classifier, held_out = LinearClassifier.fit_and_validate(
        matrix, sample.labels, sample.holdout_groups, CLUSTER_PENALTY
    )
    model = assemble_model(data, examples, measure, vectorizer, classifier, sorted(names))
    coverages, has_few_known = model.assess_vocabulary(data.texts, is_held_out=True)
    is_novel = has_few_known[sample.rows] | matrix.find_zero_rows()
    baseline = Baseline.fit(
        sample, held_out, coverages[sample.rows], is_novel, numbers, data.corpus
    )
    label_indices = np.where(numbers == UNASSIGNED, -1, np.searchsorted(sorted(names), numbers))
    return replace(
        model,
        names=tuple(names[number] for number in sorted(names)),
        training_labels=label_indices[model.training_labels].astype(np.int32),
        column_labels=tuple(numbers[:MAX_LABEL_COUNT].tolist()),
        baseline=baseline,
    )
