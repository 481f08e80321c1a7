"""Clustering documents without being told the number of clusters."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from textnature.api.category_options import CategoriesLike
from textnature.api.cluster_fitting import fit_corpus_clusters
from textnature.api.cluster_settings import ClusterSettings
from textnature.api.clustering_result import Agreement, Cluster, Clustering, ClusterLevel
from textnature.api.embedding_options import resolve_keep_shared_text
from textnature.clustering.grouping import Partition
from textnature.clustering.naming import KeywordExtractor, make_cluster_names
from textnature.corpus.columns import ColumnLike
from textnature.corpus.corpus import Corpus, as_corpus
from textnature.feature_extraction.counts import get_unique_indices, look_up_names
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.metrics.partitions import score_partition
from textnature.model.cluster_training import fit_cluster_model
from textnature.model.model import Model
from textnature.model.training import TrainingSet
from textnature.text.batch import TextBatch
from textnature.text.near_duplicates import find_near_duplicates
from textnature.text.stop_words import normalize_stop_words
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.parallel import limit_threads

ISOLATED_NAME = "nothing in common with other texts"
_TYPICAL_COUNT = 3


def cluster(
    corpus: Corpus | Iterable[str],
    *,
    by: str = "auto",
    measure: str | None = None,
    encoder: EncoderName | None = None,
    vectors: VectorsLike | None = None,
    algorithm: str = "auto",
    clusters: int | None = None,
    categories: CategoriesLike | None = None,
    adjust_for: ColumnLike | None = None,
    length_correction: bool | None = None,
    past_window: bool = False,
    stop_words: Iterable[str] = (),
    keep_shared_text: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Clustering:
    """Cluster the documents, and name the clusters.

    Parameters
    ----------
    corpus : Corpus or iterable of str
        The documents. Labels serve only to report the agreement.
    by : {"auto", "topic", "style"}
        What the clusters should reflect. "auto" decides from the texts.
    measure : str, optional
        A measure, such as "tfidf" or "ppm:6". It overrides `by`.
    encoder : str or path-like, optional
        A sentence encoder's hub name or directory. It implies the measure "embedding".
    vectors : array-like or path-like, optional
        Embeddings to cluster, or their .npy file: a row for each text, in input order.
    algorithm : {"auto", "affinity", "kmeans", "spectral", "hierarchical", "leiden"}
        The clustering algorithm.
    clusters : int, optional
        The number of clusters; estimated by default. With `categories`, that of further clusters.
    categories : path-like, Corpus, mapping or iterable of str, optional
        Categories to sort the texts into: a table with the columns label and text, a labelled
        Corpus, a mapping from names to keywords or examples, or names alone. The texts that fit
        none form further clusters.
    adjust_for : str or iterable, optional
        A column, or a value for each text, whose effect is removed before clustering.
    length_correction : bool, optional
        Whether a compressor's distances are corrected for length, as they are by default.
    past_window : bool
        Whether to accept pairs of texts that are too long for the compressor.
    stop_words : iterable of str
        Further words to ignore.
    keep_shared_text : bool
        Whether to keep licenses, mail headers and templates.
    seed : int
        The seed of all random choices.
    jobs : int, optional
        The number of cores to use; all by default.

    Returns
    -------
    Clustering
        The ``groups``; each document's ``assignments``, ``names`` and ``confidences``; and a
        ``model`` for new texts. With `categories`, each document's ``predicted_labels``.

    Raises
    ------
    InputError
        If a parameter is invalid, or there are fewer than 2 documents or than `clusters`.

    Examples
    --------
    >>> result = cluster(["the cats purr", "the cats nap", "cold rain fell", "the rain is cold"])
    >>> result.assignments, [group.name for group in result.groups]
    ((1, 1, 2, 2), ['cats, nap, purr', 'cold, rain, fell'])
    """
    options = FitOptions(
        normalize_stop_words(stop_words), length_correction is not False, past_window
    )
    settings = ClusterSettings(by, measure, algorithm, clusters, options, seed)
    corpus = as_corpus(corpus)
    corpus.require_documents(2, "grouping")
    settings = settings.with_constraints(corpus, categories, adjust_for)
    keep_shared_text = resolve_keep_shared_text(keep_shared_text, vectors)
    data, boilerplate = TrainingSet.from_corpus(corpus, keep_shared_text)
    settings = settings.with_embeddings(data, encoder, vectors)
    with limit_threads(jobs):
        return replace(compute_clustering(data, settings, jobs), set_aside=boilerplate)


def compute_clustering(
    data: TrainingSet, settings: ClusterSettings, jobs: int | None
) -> Clustering:
    """`cluster` after preprocessing. `jobs` applies to the model, which is fitted on first use."""
    corpus = data.corpus
    texts = data.texts
    result = fit_corpus_clusters(data, settings)
    measure = parse_measure(result.choice.measure)
    fit = result.clusters.fit
    extractor = KeywordExtractor(texts, texts.unique_rows, result.ignored_words)
    describe = partial(
        _describe_partition, fit.is_isolated, result.category_names, corpus.ids, texts, extractor
    )
    unique_indices = get_unique_indices(texts)
    fitted = result.fitted
    predicted_labels = result.category_names and tuple(
        result.category_names[index] for index in unique_indices.tolist()
    )
    category_notes = settings.categories.describe(predicted_labels) if settings.categories else []
    main = describe(fit.main)
    originals = data.original_texts

    def fit_model() -> Model:
        with limit_threads(jobs):
            names = [group.name for group in main.groups]
            return fit_cluster_model(data, measure, fitted, main.assignments, names)

    return Clustering(
        assignments=main.assignments,
        groups=main.groups,
        ids=corpus.ids,
        confidences=tuple(fit.confidences[unique_indices].round(3).tolist()),
        structure=result.clusters.structure,
        choice=result.choice,
        algorithm=settings.algorithm,
        length_corrected=settings.options.length_correction and measure.compressor is not None,
        levels={name: describe(partition) for name, partition in fit.levels.items()},
        duplicates=_list_duplicates(corpus.ids, look_up_names(originals, originals)),
        near_duplicates=_list_duplicates(corpus.ids, find_near_duplicates(texts)),
        agreement=_compute_agreement(corpus.labels, main.assignments),
        notes=(*category_notes, *result.notes),
        distance=result.distance,
        fit_model=fit_model,
        predicted_labels=predicted_labels or None,
    )


def _describe_partition(
    is_isolated: BoolArray,
    category_names: Sequence[str | None],
    ids: tuple[str, ...],
    texts: TextBatch,
    extractor: KeywordExtractor,
    partition: Partition,
) -> ClusterLevel:
    """Number the clusters by size, name them, and give each duplicate its original's cluster."""
    unique_indices = get_unique_indices(texts)
    sizes = np.bincount(partition.cluster_labels[unique_indices])
    _, first_rows = np.unique(partition.cluster_labels, return_index=True)
    labels = np.argsort(np.lexsort((first_rows, -sizes)))[partition.cluster_labels]
    keywords = extractor.extract_keywords(labels)
    by_centrality = np.lexsort((-partition.centrality, labels))
    members = np.split(by_centrality, np.cumsum(np.bincount(labels))[:-1])
    # Among duplicates, the id that sorts first stands for all, whatever its row.
    first_ids = dict(sorted(zip(unique_indices.tolist(), ids, strict=True), reverse=True))
    clusters = []
    folded_categories = {name.casefold() for name in set(category_names) if name}
    descriptions = zip(members, make_cluster_names(keywords), np.sort(sizes)[::-1], strict=True)
    for index, (rows, name, size) in enumerate(descriptions):
        stability = float(partition.stability[rows[0]])
        has_own_name = len(rows) == 1 and keywords[index]
        if is_isolated[rows].all() and not has_own_name:
            name = ISOLATED_NAME
        if name.casefold() in folded_categories:
            name = f"{name} ({index + 1})"
        category = category_names[rows[0]] if category_names else None
        clusters.append(
            Cluster(
                number=index + 1,
                name=category or name,
                size=int(size),
                keywords=keywords[index],
                typical=tuple(first_ids[row] for row in rows[:_TYPICAL_COUNT].tolist()),
                stability=None if np.isnan(stability) else round(stability, 3),
            )
        )
    return ClusterLevel(tuple((labels[unique_indices] + 1).tolist()), tuple(clusters))


def _list_duplicates(ids: tuple[str, ...], set_labels: Ints) -> tuple[tuple[str, ...], ...]:
    ids_by_set: dict[int, list[str]] = {}
    for row in np.flatnonzero(np.bincount(set_labels)[set_labels] > 1):
        ids_by_set.setdefault(set_labels[row], []).append(ids[row])
    return tuple(map(tuple, ids_by_set.values()))


def _compute_agreement(
    labels: tuple[str | None, ...], assignments: tuple[int, ...]
) -> Agreement | None:
    """None unless there are two labels, and two documents share one."""
    rows = [row for row, label in enumerate(labels) if label is not None]
    true_labels = [labels[row] for row in rows]
    if not 1 < len(set(true_labels)) < len(true_labels):
        return None
    scores = score_partition(true_labels, [assignments[row] for row in rows])
    return Agreement(scores.ami, len(rows), len(set(true_labels)))
