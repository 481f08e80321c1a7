"""Every measure with every algorithm, as `cluster` would run them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from time import perf_counter

import numpy as np

from textnature.clustering.algorithms import ALGORITHMS, check_algorithm, plan_clustering
from textnature.clustering.classic import suppress_sklearn_warnings
from textnature.clustering.cluster_count import search_counts
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.text_clusters import has_steady_style
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.experiments.compare.results import Comparison, Trial, compare_corpora
from textnature.experiments.compare.samples import (
    DOCUMENTS,
    drop_near_duplicates,
    sample_by_label,
    sample_labelled,
    truncate_texts,
)
from textnature.feature_extraction.counts import get_unique_indices
from textnature.measures.registry import Measure, parse_measure
from textnature.measures.specs import MEASURE_SPECS
from textnature.model_selection.trials import evaluate_measures
from textnature.preprocessing.boilerplate import (
    describe_boilerplate,
    make_normalized_batch,
    remove_boilerplate,
)
from textnature.text.batch import TextBatch
from textnature.utils.parallel import limit_threads

_MAX_TOTAL_BYTES = 5_000_000
# A pairwise compressor reads each text twice for each other text, and has an overhead per pair, so
# both the bytes that it reads and the document count are limited.
_MAX_PAIRWISE_BYTES = 20_000_000
_MAX_PAIRWISE_DOCUMENTS = 100


def compare_measures(
    corpora: Corpus | Mapping[str, Corpus],
    *,
    measures: Sequence[str] = (),
    algorithms: Sequence[str] = (),
    clusters: int | None = None,
    documents: int = DOCUMENTS,
    keep_shared_text: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Comparison:
    """Rank the `measures` and `algorithms` by the agreement of their clusters with the labels.

    By default, all are tried except `embedding`, which downloads a model, and each infers the
    number of `clusters`. Given several named corpora, such as PAN's problems, the scores are their
    means.
    """
    for algorithm in algorithms or ALGORITHMS:
        check_algorithm(algorithm, clusters)
    parsed_measures = list(dict.fromkeys(map(parse_measure, measures)))
    grid = _Grid(tuple(dict.fromkeys(algorithms or ALGORITHMS)), clusters, seed)

    def compare_corpus(corpus: Corpus) -> Comparison:
        sample, notes = _prepare_sample(corpus, documents, keep_shared_text)
        selected_measures = parsed_measures or _list_default_measures(corpus.binary)
        return _compare_sample(sample, selected_measures, grid, notes)

    with limit_threads(jobs):
        return compare_corpora(corpora, compare_corpus)


@dataclass(frozen=True)
class _Grid:
    algorithms: tuple[str, ...]
    clusters: int | None
    seed: int

    def run(self, corpus: Corpus, measures: Sequence[Measure], notes: list[str]) -> Iterator[Trial]:
        """Yield a trial for each measure and algorithm; a failed one appends to `notes` instead."""
        texts = make_normalized_batch(corpus)

        def run_measure(measure: Measure) -> tuple[list[Trial], list[str]]:
            measure_notes: list[str] = []
            return list(self._run_measure(corpus, texts, measure, measure_notes)), measure_notes

        with suppress_sklearn_warnings():
            outcomes = evaluate_measures(run_measure, measures, texts)
        for trials, measure_notes in outcomes:
            yield from trials
            notes += measure_notes

    def _run_measure(
        self, corpus: Corpus, texts: TextBatch, measure: Measure, notes: list[str]
    ) -> Iterator[Trial]:
        space = measure.fit_distance(texts)
        has_features = ~space.find_featureless(texts.unique_rows)
        if not has_features.any():
            notes.append(f"No result for {measure}, which finds nothing that these texts share.")
            return
        points = ReducedFeatures.from_pairwise(space, texts.unique_rows[has_features])
        points = replace(points, is_steady_style=has_steady_style(texts, measure.spec.intent))
        # Four of the algorithms run the same search.
        cached_search = cache(search_counts)
        for algorithm in self.algorithms:
            plan = plan_clustering(points, algorithm, self.clusters, cached_search)
            start = perf_counter()
            try:
                predicted_labels = plan.run(points, self.seed)
            except InputError as error:
                # Omit the remedy after the semicolon, which names Python parameters.
                cause = str(error).partition(";")[0].removesuffix(".")
                notes.append(f"No result for {measure} with {algorithm}: {cause}.")
                continue
            seconds = perf_counter() - start
            # Texts without features form a cluster, or join the largest if the count is fixed.
            fill_label = np.bincount(predicted_labels).argmax() if self.clusters else -1
            cluster_labels = np.full(len(has_features), fill_label)
            cluster_labels[has_features] = predicted_labels
            cluster_labels = cluster_labels[get_unique_indices(texts)]
            yield Trial.from_labels(str(measure), algorithm, corpus, cluster_labels, seconds)


def _list_default_measures(binary: bool) -> list[Measure]:
    measures = [parse_measure(name) for name, spec in MEASURE_SPECS.items() if spec.is_compared]
    return [measure for measure in measures if measure.compressor or not binary]


def _prepare_sample(
    corpus: Corpus, documents: int, keep_shared_text: bool
) -> tuple[Corpus, list[str]]:
    sample, notes = sample_labelled(corpus, documents)
    sample, boilerplate = remove_boilerplate(sample, keep_shared_text)
    notes += describe_boilerplate(shared.characters for shared in boilerplate)
    sample, duplicate_notes = drop_near_duplicates(sample)
    notes += duplicate_notes
    sample, truncated_length = truncate_texts(sample, _MAX_TOTAL_BYTES)
    if truncated_length:
        notes.append(f"Longer texts were cut to their middle {truncated_length:,} bytes.")
    return sample, notes


def _compare_sample(
    sample: Corpus, measures: list[Measure], grid: _Grid, notes: list[str]
) -> Comparison:
    slow_measures = [measure for measure in measures if _needs_reduced_sample(measure, sample)]
    fast_measures = [measure for measure in measures if measure not in slow_measures]
    trials = list(grid.run(sample, fast_measures, notes))
    if slow_measures:
        best_trial = max(trials, key=lambda trial: trial.scores.bcubed.f, default=None)
        trials += _run_on_reduced_sample(sample, slow_measures, grid, best_trial, notes)
    if not trials:
        raise InputError(f"No selected measure can cluster {sample.name}; try the measure ppm.")
    return Comparison.from_trials(trials, notes)


def _needs_reduced_sample(measure: Measure, corpus: Corpus) -> bool:
    return bool(measure.window) and _reduce_sample(corpus, [measure])[0] is not corpus


def _reduce_sample(corpus: Corpus, slow_measures: Sequence[Measure]) -> tuple[Corpus, int | None]:
    sample = sample_by_label(corpus, _MAX_PAIRWISE_DOCUMENTS)
    window = min(measure.window for measure in slow_measures if measure.window)
    return truncate_texts(sample, _MAX_PAIRWISE_BYTES // (2 * len(sample)), window // 2)


def _run_on_reduced_sample(
    corpus: Corpus,
    slow_measures: list[Measure],
    grid: _Grid,
    best_trial: Trial | None,
    notes: list[str],
) -> list[Trial]:
    """Trials of `slow_measures`. `best_trial` is rerun on the same sample as a baseline."""
    sample, truncated_length = _reduce_sample(corpus, slow_measures)
    label_count = len(set(sample.labels))
    if grid.clusters and label_count < len(set(corpus.labels)):
        grid = replace(grid, clusters=min(grid.clusters, label_count))
    truncation_note = f", cut to {truncated_length:,} bytes," if truncated_length else ""
    note = (
        f"Compressing every pair is slow, so a reduced sample of {len(sample):,} texts"
        f"{truncation_note} with {label_count:,} labels served for "
        f"{', '.join(map(str, slow_measures))}."
    )
    if best_trial:
        baseline_grid = replace(grid, algorithms=(best_trial.algorithm,))
        for trial in baseline_grid.run(sample, [parse_measure(best_trial.measure)], []):
            note += (
                f" For scale, {trial.measure} with {trial.algorithm} has a BCubed F of "
                f"{trial.scores.bcubed.f:.3f} on it."
            )
    notes.append(note)
    return [replace(trial, reduced=True) for trial in grid.run(sample, slow_measures, notes)]
