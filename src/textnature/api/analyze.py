"""The main job: the verdict, the clusters, and the views and evidence that a report shows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from textnature.api.analysis_views import Views, make_views
from textnature.api.category_options import CategoriesLike
from textnature.api.cluster import compute_clustering
from textnature.api.cluster_settings import ClusterSettings
from textnature.api.clustering_result import Clustering
from textnature.api.embedding_options import resolve_keep_shared_text
from textnature.api.nature import compute_verdict
from textnature.api.trends import Facet, Timeline, read_facet, read_timeline
from textnature.authorship.explanation import explain_labels
from textnature.authorship.overlap import find_overlaps
from textnature.classification.label_errors import LabelError, find_label_errors
from textnature.corpus.columns import ColumnLike
from textnature.corpus.corpus import Corpus, as_corpus
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike, read_vectors
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.model.examples import MAX_LABEL_COUNT
from textnature.model.predictions import Attribution
from textnature.model.training import TrainingSet, fit_label_model
from textnature.preprocessing.boilerplate import Boilerplate
from textnature.stats.evidence import Evidence, gather_evidence
from textnature.stats.trends import Trend
from textnature.stats.verdict import Verdict
from textnature.text.batch import TextBatch
from textnature.text.holdout_groups import find_holdout_groups
from textnature.text.near_duplicates import find_near_duplicates
from textnature.text.stop_words import normalize_stop_words
from textnature.utils.frames import FrameLibrary, build_data_frame
from textnature.utils.parallel import limit_threads

# As many as the page lists.
_MAX_EXPLAINED_COUNT = 300


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything that `analyze` found, and the settings that it was given."""

    corpus: Corpus
    set_aside: tuple[Boilerplate, ...] = field(repr=False)
    # What was analysed: the texts of `corpus` without what was `set_aside`.
    texts: tuple[str, ...] = field(repr=False)
    verdict: Verdict
    clustering: Clustering
    # None unless some documents have labels and others have none, and without categories.
    attribution: Attribution | None
    evidence: Evidence = field(repr=False)
    views: Views = field(repr=False)
    suspects: tuple[LabelError, ...] = field(repr=False)
    words: int
    language: str | None
    seed: int
    settings: Mapping[str, str | int | bool | None]
    # None unless the documents have dates in several periods.
    timeline: Timeline | None = None
    # The clusters whose share rises or falls beyond chance.
    trends: tuple[Trend, ...] = ()
    facet: Facet | None = None
    # With a timeline: a label for each document, shared by copies and by the chunks of one text.
    holdout_groups: tuple[int, ...] = field(default=(), repr=False)

    def to_columns(self) -> dict[str, list[Any]]:
        """The result columns of a table of the documents, by column name."""
        predicted = self.attribution.to_columns(self.corpus.ids) if self.attribution else {}
        return self.clustering.to_columns() | predicted

    def to_frame(self, library: FrameLibrary = "pandas") -> Any:
        """A row for each document that was not skipped, in input order."""
        return build_data_frame({"id": list(self.corpus.ids), **self.to_columns()}, library)

    def _repr_html_(self) -> str:
        return self.verdict._repr_html_() + self.clustering._repr_html_()


def analyze(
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
    date: ColumnLike | None = None,
    date_order: str | None = None,
    facet: ColumnLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Analysis:
    """Run `nature` and `cluster`, and compute a map, nearest neighbors and, if small, a tree.

    Parameters
    ----------
    corpus : Corpus or iterable of str
        The documents. Where only some have labels, the others get predicted ones, unless
        `categories` is given.
    by, measure, algorithm, clusters, length_correction, past_window, stop_words, keep_shared_text
        As in `cluster`.
    encoder, vectors, categories, adjust_for
        As in `cluster`.
    date : str or iterable, optional
        The table's date column, or a date for each text. By default a column is searched for.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year in dates such as 03/04/24; inferred by default.
    facet : str or iterable, optional
        A column, or a value for each text, to cross-tabulate with the clusters.
    seed : int
        The seed of all random choices.
    jobs : int, optional
        The number of cores to use; all by default.

    Returns
    -------
    Analysis
        The ``verdict``, the ``clustering`` and, with partial labels, the ``attribution``; with
        dates, the ``timeline`` and the ``trends``; and the ``facet``.

    Raises
    ------
    InputError
        If a parameter is invalid, there are fewer than 2 documents or than `clusters`, or `date`
        is ambiguous without `date_order`.

    Examples
    --------
    >>> analysis = analyze(["cats purr", "cats nap and purr", "rain fell", "cold rain fell"])
    >>> analysis.verdict.verdict, len(analysis.clustering.groups)
    ('inconclusive', 2)
    """
    options = FitOptions(
        normalize_stop_words(stop_words), length_correction is not False, past_window
    )
    settings = ClusterSettings(by, measure, algorithm, clusters, options, seed)
    original = as_corpus(corpus)
    original.require_documents(2, "an analysis")
    settings = settings.with_constraints(original, categories, adjust_for)
    timeline, date_notes = read_timeline(original, date, date_order)
    facet_column, facet_notes = read_facet(original, facet)
    keep_shared_text = resolve_keep_shared_text(keep_shared_text, vectors)
    data, boilerplate = TrainingSet.from_corpus(original, keep_shared_text)
    settings = settings.with_embeddings(data, encoder, vectors)
    corpus = data.corpus
    texts = data.texts
    is_corrected = options.length_correction
    with limit_threads(jobs):
        clustering = compute_clustering(data, settings, jobs)
        verdict, sample = compute_verdict(corpus, TextBatch.from_corpus(corpus), is_corrected, seed)
        attribution = _attribute_unlabelled(original, data, settings, vectors)
        evidence = gather_evidence(
            texts, corpus.labels, clustering.names, verdict, is_corrected, seed, sample
        )
        fit_distance = partial(
            parse_measure(clustering.choice.measure).fit_distance,
            length_correction=is_corrected,
            stop_words=options.stop_words,
        )
        views = make_views(corpus, texts, clustering, fit_distance, seed)
    if settings.adjustment and views.tree:  # The replicates of the tree are not adjusted.
        views = replace(views, tree=replace(views.tree, support=None))
    groups = tuple(find_holdout_groups(corpus, texts).tolist()) if timeline else ()
    origin = original.origin.with_settings(options.stop_words, keep_shared_text)
    return Analysis(
        corpus=replace(original, origin=origin, notes=(*original.notes, *date_notes, *facet_notes)),
        set_aside=boilerplate,
        texts=corpus.texts,
        verdict=verdict,
        clustering=clustering,
        attribution=attribution,
        evidence=evidence,
        views=views,
        suspects=find_label_errors(
            corpus.labels, views.neighbor_indices, find_near_duplicates(texts)
        ),
        words=int(texts.words.word_counts.sum()),
        language=texts.language,
        seed=seed,
        settings={
            "by": by,
            "measure": settings.measure,
            "algorithm": algorithm,
            "clusters": clusters,
            "length_correction": length_correction,
            "keep_shared_text": keep_shared_text,
            "stop_words": len(options.stop_words) or None,
            **settings.describe_constraints(),
        },
        timeline=timeline,
        trends=timeline.find_trends(clustering.assignments, groups) if timeline else (),
        facet=facet_column,
        holdout_groups=groups,
    )


def _attribute_unlabelled(
    original: Corpus, data: TrainingSet, settings: ClusterSettings, vectors: VectorsLike | None
) -> Attribution | None:
    """None unless some documents have labels to choose from and others have none.

    Categories take precedence, since both give each document's predicted label.
    """
    labels = set(original.labels)
    if settings.categories:
        return None
    if None not in labels or not 2 <= len(labels) - 1 <= MAX_LABEL_COUNT:
        return None
    measure = None if settings.options.past_window else settings.measure
    model = fit_label_model(data, measure, settings.options, settings.seed)
    rows = [row for row, label in enumerate(original.labels) if label is None]
    vectors = None if vectors is None else read_vectors(vectors, original)[rows]
    result = replace(model.attribute(original.take(rows), vectors=vectors), set_aside=())
    known = data.corpus.take(row for row, label in enumerate(original.labels) if label is not None)
    result = result.with_overlaps(find_overlaps(data.corpus.take(rows), known))
    if original.binary:
        return result
    pairs = list(zip(rows, result.predictions, strict=True))
    features = explain_labels(
        data.texts.words,
        data.corpus.labels,
        find_holdout_groups(data.corpus, data.texts),
        {row: prediction.nearest for row, prediction in pairs[:_MAX_EXPLAINED_COUNT]},
        settings.options.stop_words,
    )
    predictions = (replace(entry, features=features.get(row, ())) for row, entry in pairs)
    return replace(result, predictions=tuple(predictions))
