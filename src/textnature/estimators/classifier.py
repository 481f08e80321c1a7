"""`assign` as an estimator."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from textnature.api.assign import fit_model
from textnature.corpus.corpus import Corpus
from textnature.estimators.base import TextEstimator, list_texts
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.measures.vectorizer import FitOptions
from textnature.text.stop_words import normalize_stop_words
from textnature.utils.arrays import Floats


class TextClassifier(ClassifierMixin, TextEstimator):  # type: ignore[misc]
    """Classify texts by the measure with the best held-out accuracy.

    An exact duplicate of a training text gets that text's label.

    Parameters
    ----------
    measure : str, optional
        The measure to use instead, such as "tfidf".
    encoder : str or path-like, optional
        A sentence encoder's hub name or directory. It implies the measure "embedding".
    stop_words : collection of str, optional
        Further words to ignore.
    random_state : int, RandomState or None
        The seed of all random choices.
    n_jobs : int, optional
        The number of cores: all for None or -1, and all but one for -2.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels, in their own type.
    class_prior_ : ndarray of float
        Their shares of the training texts, which are the probabilities for an empty text.
    model_ : Model
        What `predict` uses. Its labels are strings.

    Examples
    --------
    >>> texts = ["cats purr", "cats nap and purr", "rain fell", "cold rain fell"]
    >>> TextClassifier().fit(texts, [1, 1, 2, 2]).predict(["more rain"]).tolist()
    [2]
    """

    def __init__(
        self,
        measure: str | None = None,
        *,
        encoder: EncoderName | None = None,
        stop_words: Collection[str] | None = None,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.measure = measure
        self.encoder = encoder
        self.stop_words = stop_words
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str], y: ArrayLike) -> Self:
        """Fit to the texts `X` and their 2 to 1,000 labels `y`, and return the estimator."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        corpus = Corpus.from_texts(list_texts(X), labels=labels)
        # An empty string is a label here, not a missing one.
        corpus = replace(corpus, labels=tuple(str(labels[int(id)]) for id in corpus.ids))
        options = FitOptions(normalize_stop_words(self._resolve_stop_words()))
        self.model_, _ = fit_model(
            corpus,
            self.measure,
            options,
            False,
            self._resolve_seed(),
            self._resolve_jobs(),
            self.encoder,
        )
        self.classes_, counts = np.unique(labels, return_counts=True)
        self.class_prior_ = counts / counts.sum()
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """Return the likeliest of `classes_` for each text in `X`."""
        indices = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[indices]
        return labels

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """Return (texts, classes) probabilities, calibrated on held-out training texts."""
        check_is_fitted(self)
        texts = list_texts(X)
        corpus = Corpus.from_texts(texts)
        rows = list(map(int, corpus.ids))
        index_by_label = {str(label): index for index, label in enumerate(self.classes_)}
        columns = [index_by_label[str(label)] for label in self.model_.labels]
        probabilities = np.tile(self.class_prior_, (len(texts), 1))
        probabilities[rows] = 0
        estimates = self.model_.estimate_probabilities(corpus, self._resolve_jobs())
        probabilities[np.ix_(rows, columns)] = estimates
        return probabilities
