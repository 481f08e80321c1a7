"""Predicting the labels or clusters of new texts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from textnature.api.embedding_options import resolve_measure
from textnature.authorship.overlap import find_overlaps
from textnature.corpus.corpus import Corpus, as_corpus
from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_source import EmbeddingSource, EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.model.model import Model
from textnature.model.predictions import Attribution
from textnature.model.rolling import WindowModel, attribute_windows, skip_boilerplate
from textnature.model.windows import Windows
from textnature.preprocessing.boilerplate import Boilerplate
from textnature.text.stop_words import normalize_stop_words
from textnature.utils.parallel import limit_threads
from textnature.utils.seeds import check_seed


class _KnownFit(NamedTuple):
    model: Model
    # The labelled texts without their `boilerplate`.
    references: Corpus
    boilerplate: tuple[Boilerplate, ...]
    options: FitOptions


def assign(
    new: Corpus | Iterable[str],
    known: Corpus | Model,
    *,
    window: int | None = None,
    step: int | None = None,
    measure: str | None = None,
    encoder: EncoderName | None = None,
    vectors: VectorsLike | None = None,
    stop_words: Iterable[str] = (),
    keep_shared_text: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Attribution:
    """Predict one of the known labels, or none, for each new text.

    Parameters
    ----------
    new : Corpus or iterable of str
        The texts to label. Their own labels are ignored, and they have no effect on each other.
    known : Corpus or Model
        Labelled texts to fit a model on, or a fitted model.
    window : int, optional
        Also predict each window of this many words, and find where the label changes.
    step : int, optional
        The words from the start of one window to the next; a quarter of `window` by default.
    measure : str, optional
        The measure to fit. By default, the one with the best held-out accuracy.
    encoder : str or path-like, optional
        A sentence encoder's hub name or directory: the one to fit with, or that of the model.
    vectors : array-like or path-like, optional
        A row for each new text, if `known` is a model that was fitted on vectors.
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
    Attribution
        ``predictions`` has a ``label``, a ``nearest`` label, its ``probability`` and ``margin``,
        and the ``overlaps`` with known texts, for each new text. With `window`, ``rolling`` has
        ``windows`` and ``change_points``. For a model of clusters without `window`, it also has the
        ``assignments``, and the ``shares``, ``trends`` and ``new_clusters`` of the new period.

    Raises
    ------
    InputError
        If `known` has fewer than 2 or more than 1,000 labels, or if it is a Model and `measure`,
        `stop_words` or `keep_shared_text` is given, or if `step` is not from 1 to `window`.

    Examples
    --------
    >>> texts = ["cats purr", "cats nap and purr", "rain fell", "cold rain fell"]
    >>> known = Corpus.from_texts(texts, labels=["pets", "pets", "weather", "weather"])
    >>> assign(["my cats purr"], known).predictions[0].nearest
    'pets'
    """
    check_seed(seed)
    new = as_corpus(new)
    new.require_documents(1, "assigning")
    options = FitOptions(normalize_stop_words(stop_words))
    if not isinstance(known, Corpus | Model):
        raise InputError(
            f"known is a {type(known).__name__}; pass a labelled Corpus, or a Model such as "
            "Model.load(path) or cluster(texts).model."
        )
    if window is None and step is not None:
        raise InputError(f"`step` is {step}, but there are no windows; give `window` too.")
    if window is not None and vectors is not None:
        raise InputError("`vectors` describe whole texts; omit them or `window`.")
    windows = None if window is None else Windows(new, window, step)
    if isinstance(known, Model):
        is_other_measure = measure is not None and str(parse_measure(measure)) != known.measure
        if is_other_measure or options.stop_words or keep_shared_text:
            raise InputError(
                f"The model is already fitted, with {known.measure}; omit `measure`, `stop_words` "
                "and `keep_shared_text`, or name labelled texts."
            )
        model = known if encoder is None else known.with_encoder(encoder)
        if model.names and window is None:
            from textnature.api.assign_clusters import assign_to_clusters

            return assign_to_clusters(new, model, vectors, jobs)
        if windows is None:
            return model.attribute(new, jobs, vectors=vectors)
        result, cleaned = _attribute_texts(model, new, jobs)
        with limit_threads(jobs):
            return replace(result, rolling=attribute_windows(WindowModel(model), windows, cleaned))
    if vectors is not None:
        raise InputError(
            f"{known.name} has no vectors to compare `vectors` with; use a model that was fitted "
            "on vectors, or analyze labelled and unlabelled texts together."
        )
    fit = _fit_known(known, measure, options, keep_shared_text, seed, jobs, encoder)
    result, cleaned = _attribute_texts(fit.model, new, jobs)
    result = replace(result, set_aside=(*fit.boilerplate, *result.set_aside))
    result = result.with_overlaps(find_overlaps(cleaned, fit.references))
    if windows is None:
        return result
    from textnature.model.window_training import fit_window_model

    with limit_threads(jobs):
        window_model = fit_window_model(fit.model, fit.references, windows, measure, fit.options)
        return replace(result, rolling=attribute_windows(window_model, windows, cleaned))


def _attribute_texts(model: Model, new: Corpus, jobs: int | None) -> tuple[Attribution, Corpus]:
    """`model.attribute`, and `new` without boilerplate."""
    cleaned, boilerplate = model.preprocessor.transform(new)
    return replace(skip_boilerplate(model).attribute(cleaned, jobs), set_aside=boilerplate), cleaned


def fit_model(
    known: Corpus,
    measure: str | None,
    options: FitOptions,
    keep_shared_text: bool,
    seed: int,
    jobs: int | None,
    encoder: EncoderName | None = None,
) -> tuple[Model, tuple[Boilerplate, ...]]:
    """A model of the labelled documents of `known`, and the boilerplate that they had."""
    fit = _fit_known(known, measure, options, keep_shared_text, seed, jobs, encoder)
    return fit.model, fit.boilerplate


def _fit_known(
    known: Corpus,
    measure: str | None,
    options: FitOptions,
    keep_shared_text: bool,
    seed: int,
    jobs: int | None,
    encoder: EncoderName | None,
) -> _KnownFit:
    # Training imports the clustering algorithms, which a stored model does not need.
    from textnature.model.training import TrainingSet, fit_label_model

    measure = resolve_measure(measure, encoder)
    if encoder is not None:
        options = replace(options, embeddings=EmbeddingSource.from_encoder(encoder))
    data, boilerplate = TrainingSet.from_corpus(_select_labelled(known), keep_shared_text)
    with limit_threads(jobs):
        return _KnownFit(
            fit_label_model(data, measure, options, seed), data.corpus, boilerplate, options
        )


def _select_labelled(corpus: Corpus) -> Corpus:
    return corpus.take(row for row, label in enumerate(corpus.labels) if label is not None)
