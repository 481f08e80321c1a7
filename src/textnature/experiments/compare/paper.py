"""The second paper's protocol: three algorithms on one matrix of similarities."""

from collections.abc import Mapping
from functools import partial
from time import perf_counter

from scipy.sparse.csgraph import connected_components

from textnature.clustering import classic
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.experiments.compare.augmented_tfidf import compute_augmented_similarities
from textnature.experiments.compare.results import Comparison, Trial, compare_corpora
from textnature.experiments.compare.samples import DOCUMENTS, sample_labelled
from textnature.text.batch import TextBatch
from textnature.utils.parallel import limit_threads
from textnature.utils.progress import track_stage

MEASURE = "augmented-tfidf"
KMEANS_N_INIT = 300
SPECTRAL_N_INIT = 100


def run_paper_comparison(
    corpora: Corpus | Mapping[str, Corpus],
    *,
    documents: int = DOCUMENTS,
    seed: int = 0,
    jobs: int | None = None,
) -> Comparison:
    """Affinity Propagation sets the cluster count for K-Means and Spectral Clustering.

    Given several named corpora, such as PAN's problems, the scores are their means.
    """
    with limit_threads(jobs):
        return compare_corpora(
            corpora, partial(_compare_algorithms, documents=documents, seed=seed)
        )


def _compare_algorithms(corpus: Corpus, documents: int, seed: int) -> Comparison:
    corpus, notes = sample_labelled(corpus, documents)
    similarities = compute_augmented_similarities(TextBatch.from_corpus(corpus))
    if not similarities.any():
        raise InputError(
            f"{corpus.name} has no word that some texts have and others lack, so the paper's "
            "weights are all 0; use the default protocol to try other measures."
        )
    if (component_count := connected_components(similarities > 0, directed=False)[0]) > 1:
        notes.append(
            f"The texts fall into {component_count:,} sets with no weighted word in common; "
            "Spectral Clustering needs a connected graph, and joined them by faint links."
        )
    with track_stage("Affinity Propagation"):
        start = perf_counter()
        try:
            cluster_labels, converged = classic.fit_affinity(similarities, None, seed)
        except InputError as error:
            raise InputError(
                f"Affinity Propagation does not converge on {corpus.name}, so there is no "
                f"cluster count; try a `seed` other than {seed}, or use the default protocol."
            ) from error
        trials = [
            Trial.from_labels(MEASURE, "affinity", corpus, cluster_labels, perf_counter() - start)
        ]
    if not converged:
        notes.append(
            "Affinity Propagation did not converge, so its clusters and the cluster count for "
            "K-Means and Spectral Clustering may be degenerate."
        )
    cluster_count = int(cluster_labels.max()) + 1
    for name, title, fit_predict, n_init in (
        ("kmeans", "K-Means", classic.kmeans, KMEANS_N_INIT),
        ("spectral", "Spectral Clustering", classic.spectral, SPECTRAL_N_INIT),
    ):
        with track_stage(f"{title}: {cluster_count:,} groups, {n_init} starts"):
            start = perf_counter()
            cluster_labels = fit_predict(similarities, cluster_count, seed, n_init)
            seconds = perf_counter() - start
            trials.append(Trial.from_labels(MEASURE, name, corpus, cluster_labels, seconds))
    return Comparison.from_trials(trials, notes)
