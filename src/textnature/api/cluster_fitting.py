"""From a preprocessed corpus to its clusters: the measure, the adjustment and the categories."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from textnature.api.cluster_settings import ClusterSettings
from textnature.clustering.adjustment import estimate_max_count, fit_adjusted_measure
from textnature.clustering.algorithms import MAX_PAIRWISE_POINTS, PAIRWISE_ALGORITHMS
from textnature.clustering.categories.remainder import cluster_remainder
from textnature.clustering.categories.self_training import NO_CATEGORY, assign_categories
from textnature.clustering.categories.similarities import compute_seed_similarities
from textnature.clustering.reduced_features import ReducedFeatures, to_cosine_distance
from textnature.clustering.text_clusters import TextClusters, cluster_texts
from textnature.exceptions import InputError
from textnature.measures.pairwise import PairwiseDistance
from textnature.measures.registry import Measure, parse_measure
from textnature.measures.vectorizer import FittedMeasure, Vectorizer
from textnature.model.training import TrainingSet
from textnature.model_selection.measure_selection import (
    MeasureChoice,
    choose_measure,
    make_explicit_choice,
)
from textnature.text.batch import TextBatch
from textnature.utils.progress import track_stage


@dataclass(frozen=True, eq=False)
class CorpusClusters:
    choice: MeasureChoice
    fitted: FittedMeasure[Vectorizer]
    distance: PairwiseDistance
    clusters: TextClusters
    # The category of each unique text, or None where none fits. Empty without categories.
    category_names: tuple[str | None, ...]
    # The words that the clusters' names must not have.
    ignored_words: frozenset[str]
    notes: tuple[str, ...]


def fit_corpus_clusters(data: TrainingSet, settings: ClusterSettings) -> CorpusClusters:
    """The corpus's labels are not read, unless they are the column to adjust for."""
    texts = data.texts
    if (settings.cluster_count or 0) > len(texts.unique_rows):
        raise InputError(
            f"{data.corpus.name} has too few different texts ({len(texts.unique_rows):,}) for "
            f"{settings.cluster_count:,} groups; lower `clusters` or leave it out."
        )
    choice = _choose_measure(texts, settings)
    measure = parse_measure(choice.measure)
    is_past_window = measure.check_window(data.corpus, settings.options.past_window)
    with track_stage(f"Measuring by {measure}"):
        fitted = measure.fit(texts, settings.options)
        distance = fitted.build_distance()
    ignored_words = settings.options.stop_words
    max_count = None
    notes = []
    if adjustment := settings.adjustment:
        with track_stage("Adjusting"):
            distance = to_cosine_distance(texts, distance)
            if settings.cluster_count is None:
                max_count = estimate_max_count(texts, distance, choice.by)
            fitted, specific_words = fit_adjusted_measure(
                texts, measure, settings.options, adjustment.values, distance, fitted
            )
            distance = fitted.build_distance()
        ignored_words |= specific_words | adjustment.words
        notes.append(adjustment.describe())
    source = settings.options.embeddings
    cluster_subset = partial(
        cluster_texts,
        intent=choice.by,
        reads_texts=not (source and source.is_precomputed),
        algorithm=settings.algorithm,
        seed=settings.seed,
        max_cluster_count=max_count,
    )
    category_names: tuple[str | None, ...] = ()
    if categories := settings.categories:
        with track_stage("Assigning categories"):
            seeds = categories.make_seeds(data, compares_form=choice.by != "topic")
            cosine_distance = to_cosine_distance(texts, distance)
            points = ReducedFeatures.from_pairwise(cosine_distance, texts.unique_rows)
            stop_words = settings.options.stop_words
            similarities = compute_seed_similarities(texts, seeds, fitted, points, stop_words)
            labels = assign_categories(similarities, points)
        clusters = cluster_remainder(
            texts, cosine_distance, points, labels, settings.cluster_count, cluster_subset
        )
        category_names = tuple(
            None if label == NO_CATEGORY else seeds.names[label] for label in labels.tolist()
        )
    else:
        clusters = cluster_subset(texts, distance, settings.cluster_count)
    notes += _list_notes(settings, measure, is_past_window, clusters)
    return CorpusClusters(
        choice, fitted, distance, clusters, category_names, ignored_words, tuple(notes)
    )


def _choose_measure(texts: TextBatch, settings: ClusterSettings) -> MeasureChoice:
    if settings.measure is not None:
        return make_explicit_choice(parse_measure(settings.measure))
    if settings.by != "auto" or not settings.categories or settings.categories.has_long_examples:
        return choose_measure(texts, settings.by, settings.seed)
    choice = choose_measure(texts, "topic", settings.seed)
    if choice.by != "topic":
        return choice
    return replace(choice, reason="The categories are given by names, keywords or short texts.")


def _list_notes(
    settings: ClusterSettings, measure: Measure, is_past_window: bool, clusters: TextClusters
) -> Iterator[str]:
    fit = clusters.fit
    if clusters.is_random:
        yield "The texts differ no more than if their words had been dealt to them at random" + (
            ", so they form one group."
            if clusters.structure == "none"
            else ", so the groups mean nothing."
        )
    if is_past_window:
        yield f"Some pairs are too long for {measure}, so their distances mean nothing."
    if settings.options.stop_words and measure.compressor:
        yield f"The stop words were only kept out of the groups' names; {measure} reads every byte."
    if fit.is_isolated.any() and len(fit.is_isolated) > 1:
        yield (
            f"{fit.is_isolated.sum():,} of the texts shared little that the measure counts with "
            "any other; their confidence is 0."
        )
    if settings.algorithm in PAIRWISE_ALGORITHMS and (~fit.is_isolated).sum() > MAX_PAIRWISE_POINTS:
        yield (
            f"The {settings.algorithm} algorithm grouped a sample of {MAX_PAIRWISE_POINTS:,} "
            "texts; each of the others joined its nearest group."
        )
    if not fit.converged:
        yield "Affinity Propagation did not converge, so its groups are unreliable."
