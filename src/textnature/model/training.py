"""Fitting a model to labelled documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from textnature.authorship.overlap import find_works
from textnature.classification.classifier import MAX_VALIDATED_COUNT, LinearClassifier, Validation
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.feature_extraction.features import FeatureMatrix
from textnature.measures.registry import Measure, parse_measure
from textnature.measures.vectorizer import FitOptions, FittedMeasure, Vectorizer
from textnature.model.examples import (
    MAX_LABEL_COUNT,
    Examples,
    fit_classifier,
    get_max_example_count,
)
from textnature.model.model import Model
from textnature.model.novelty import KnownVocabulary
from textnature.model.table_layout import SourceColumns
from textnature.model.unknown_authors import UnknownAuthorDetector
from textnature.model_selection.measure_selection import choose_measure
from textnature.model_selection.trials import evaluate_measures
from textnature.preprocessing.boilerplate import Boilerplate, Preprocessor
from textnature.text.batch import TextBatch
from textnature.utils.progress import track_stage

LABEL_PENALTY = 0.3
_CANDIDATE_MEASURES = ("blend", "delta+chars", "tfidf", "ngrams", "delta", "chars")
_CANDIDATE_COMPRESSOR = "ppm:6"
# The default is used unless another measure is better by a standard error. Beyond the validated
# sample it is a sparse one, which learns from every example at a fraction of the cost.
_SMALL_DEFAULT = Measure("blend")
_LARGE_DEFAULT = Measure("ngrams")
# In examples. No smaller lead is significant at 5% by a sign test.
_MIN_LEAD = 5
# Word pairs double the time for book-length texts, whose frequent words suffice.
_MAX_NGRAM_MEAN_LENGTH = 100_000
# The compressor's time follows the total length, and that times the number of texts.
_MAX_COMPRESSED_CHARACTERS = 10_000_000
_MAX_COMPRESSED_WORK = 3_000_000_000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """A corpus after preprocessing, which is tokenized once."""

    preprocessor: Preprocessor
    corpus: Corpus
    texts: TextBatch
    # The texts before preprocessing, where exact copies are reported.
    original_texts: Sequence[str] = ()

    @classmethod
    def from_corpus(
        cls, corpus: Corpus, keep_shared_text: bool
    ) -> tuple["TrainingSet", tuple[Boilerplate, ...]]:
        """The training set, and the boilerplate that was removed from `corpus`."""
        preprocessor, cleaned, boilerplate = Preprocessor.fit_transform(corpus, keep_shared_text)
        preprocessor, texts = preprocessor.fit_batch(cleaned)
        return cls(preprocessor, cleaned, texts, corpus.texts), boilerplate


class _Fit(NamedTuple):
    measure: FittedMeasure[Vectorizer]
    classifier: LinearClassifier
    examples: Examples


def fit_label_model(
    data: TrainingSet, measure: str | None, options: FitOptions, seed: int = 0
) -> Model:
    """A model of the labelled documents, by `measure` or else by the one that validates best."""
    label_names = sorted({label for label in data.corpus.labels if label is not None})
    if not 2 <= len(label_names) <= MAX_LABEL_COUNT:
        raise InputError(
            f"{data.corpus.name} has {len(label_names):,} label{'s' * (len(label_names) != 1)} to "
            f"choose from; give it from 2 to {MAX_LABEL_COUNT:,}, as folder names or in a column "
            "that `label` names. For one author, use verify."
        )
    rows = np.flatnonzero([label is not None for label in data.corpus.labels])
    data = TrainingSet(data.preprocessor, data.corpus.take(rows), data.texts.take(rows))
    index_by_label = {name: index for index, name in enumerate(label_names)}
    labels = np.array([index_by_label[str(label)] for label in data.corpus.labels])
    examples = Examples.from_labels(data.corpus, data.texts, labels)
    examples = replace(examples, holdout_groups=find_works(data.corpus, data.texts)[examples.rows])
    options = replace(options, min_document_count=1)
    candidates = [parse_measure(measure)] if measure else _list_candidates(data.texts)
    candidates[0].check_window(data.corpus)
    source_count = np.unique([examples.labels, examples.holdout_groups], axis=1).shape[1]
    is_testable = source_count > len(label_names)
    trials = {}
    if candidates[1:] and is_testable:
        trials = _try_measures(candidates, data.texts, examples, options)
    validations = {m: f.classifier.validation for m, f in trials.items() if f.classifier.validation}
    ranking = sorted(
        validations, key=lambda m: (-validations[m].accuracy, validations[m].mean_squared_error)
    )
    best = (ranking or candidates)[0]
    default = _SMALL_DEFAULT if len(examples.rows) <= MAX_VALIDATED_COUNT else _LARGE_DEFAULT
    if default not in candidates:
        default = candidates[0]
    if default in validations and not _is_clearly_better(validations[best], validations[default]):
        best = default
    # Each of the two uses below may be the only one.
    get_choice = cache(partial(choose_measure, data.texts, seed=seed))
    if candidates[1:] and not ranking:
        best = parse_measure(get_choice().measure)
    with track_stage("Fitting the classifier"):
        is_fitted = best in trials and len(examples.rows) <= MAX_VALIDATED_COUNT
        fit = trials[best] if is_fitted else _fit_measure(data.texts, examples, options, best)
    model = assemble_model(
        data, examples, best, fit.measure.vectorizer, fit.classifier, label_names
    )
    model = replace(model, trials={str(m): validations[m].accuracy for m in ranking})
    if fit.classifier.thresholds is None or get_choice().by != "style":
        return model
    examples = fit.examples.take(slice(get_max_example_count(fit.measure.features)))
    sample = fit.measure.features.to_matrix(examples.rows[:MAX_VALIDATED_COUNT])
    return replace(model, unknown_authors=fit_detector(sample, examples, LABEL_PENALTY))


def fit_detector(
    matrix: FeatureMatrix, examples: Examples, penalty: float
) -> UnknownAuthorDetector:
    """`matrix` has the features of at least the first MAX_VALIDATED_COUNT of the `examples`."""
    priors = np.bincount(examples.labels) / len(examples.labels)
    sample = examples.take(slice(MAX_VALIDATED_COUNT))
    gram = matrix.take(np.arange(len(sample.rows))).compute_gram_matrix()
    return UnknownAuthorDetector.fit(gram, sample.labels, sample.holdout_groups, penalty, priors)


def assemble_model(
    data: TrainingSet,
    examples: Examples,
    measure: Measure,
    vectorizer: Vectorizer,
    classifier: LinearClassifier,
    labels: Iterable[int | str],
) -> Model:
    digests, indices, label_counts = np.unique(
        data.texts.digests[examples.rows], return_index=True, return_counts=True
    )
    return Model(
        measure=str(measure),
        labels=tuple(labels),
        names=(),
        binary=data.corpus.binary,
        preprocessor=data.preprocessor,
        vectorizer=vectorizer,
        classifier=classifier,
        vocabulary=KnownVocabulary.fit(data.texts, data.texts.unique_rows),
        training_digests=digests[label_counts == 1],
        training_labels=examples.labels[indices[label_counts == 1]].astype(np.int32),
        trials={},
        columns=SourceColumns.from_corpus(data.corpus),
    )


def _is_clearly_better(best: Validation, default: Validation) -> bool:
    lead = best.accuracy - default.accuracy
    variance = best.accuracy * (1 - best.accuracy) / best.example_count
    return bool(lead >= variance**0.5) and round(lead * best.example_count) >= _MIN_LEAD


def _list_candidates(texts: TextBatch) -> list[Measure]:
    names = [] if texts.binary else list(_CANDIDATE_MEASURES)
    character_count = sum(len(texts.strings[row]) for row in texts.unique_rows)
    if character_count > _MAX_NGRAM_MEAN_LENGTH * len(texts.unique_rows):
        names = [name for name in names if name not in (_SMALL_DEFAULT.name, _LARGE_DEFAULT.name)]
    max_count = min(_MAX_COMPRESSED_CHARACTERS, _MAX_COMPRESSED_WORK / len(texts.unique_rows))
    if texts.binary or character_count <= max_count:
        names.append(_CANDIDATE_COMPRESSOR)
    return list(map(parse_measure, names))


def _try_measures(
    measures: list[Measure], texts: TextBatch, examples: Examples, options: FitOptions
) -> dict[Measure, _Fit]:
    if len(examples.rows) > MAX_VALIDATED_COUNT:
        examples = examples.take(slice(MAX_VALIDATED_COUNT))
        texts = texts.take(examples.rows)
        examples = replace(examples, rows=np.arange(MAX_VALIDATED_COUNT))
    options = replace(options, shared_fits={})
    fits = evaluate_measures(partial(_fit_measure, texts, examples, options), measures, texts)
    return dict(zip(measures, fits, strict=True))


def _fit_measure(
    texts: TextBatch, examples: Examples, options: FitOptions, measure: Measure
) -> _Fit:
    fitted = measure.fit(texts, options)
    return _Fit(fitted, fit_classifier(fitted.features, examples, LABEL_PENALTY), examples)
