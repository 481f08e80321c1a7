"""`cluster` as an estimator."""

from collections.abc import Collection, Iterable
from typing import Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from textnature.api.category_options import CategoriesLike
from textnature.api.cluster import cluster
from textnature.estimators.base import TextEstimator, list_texts
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.model.model import Model
from textnature.utils.arrays import Ints


class TextClusterer(ClusterMixin, TextEstimator):  # type: ignore[misc]
    """Cluster texts, estimating the number of clusters unless it is given.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters.
    by, measure, algorithm : str
        As in `textnature.cluster`.
    encoder : str or path-like, optional
        A sentence encoder's hub name or directory. It implies the measure "embedding".
    categories : path-like, Corpus, mapping or list of str, optional
        As in `textnature.cluster`.
    stop_words : collection of str, optional
        Further words to ignore.
    random_state : int, RandomState or None
        The seed of all random choices.
    n_jobs : int, optional
        The number of cores: all for None or -1, and all but one for -2.

    Attributes
    ----------
    labels_ : ndarray of int
        Each text's cluster, from 0 for the largest, or -1 for an empty text.
    names_ : list of str
        The name of each cluster.
    clustering_ : Clustering
        The whole result of `textnature.cluster`.
    model_ : Model
        What `predict` uses. Its clusters count from 1.

    Examples
    --------
    >>> texts = ["cats purr", "cats nap and purr", "rain fell", "cold rain fell"]
    >>> clusterer = TextClusterer().fit(texts)
    >>> "rain" in clusterer.names_[clusterer.predict(["more rain fell today"])[0]]
    True
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        by: str = "auto",
        measure: str | None = None,
        algorithm: str = "auto",
        encoder: EncoderName | None = None,
        categories: CategoriesLike | None = None,
        stop_words: Collection[str] | None = None,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.by = by
        self.measure = measure
        self.algorithm = algorithm
        self.encoder = encoder
        self.categories = categories
        self.stop_words = stop_words
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def model_(self) -> Model:
        return self.clustering_.model

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        """Cluster the texts `X`, and return the estimator. `y` is ignored."""
        texts = list_texts(X)
        self.clustering_ = cluster(
            texts,
            by=self.by,
            measure=self.measure,
            encoder=self.encoder,
            algorithm=self.algorithm,
            clusters=self.n_clusters,
            categories=self.categories,
            stop_words=self._resolve_stop_words(),
            seed=self._resolve_seed(),
            jobs=self._resolve_jobs(),
        )
        self.labels_ = np.full(len(texts), -1)
        self.labels_[list(map(int, self.clustering_.ids))] = self.clustering_.assignments
        self.labels_[self.labels_ > 0] -= 1
        self.names_ = [group.name for group in self.clustering_.groups]
        return self

    def predict(self, X: Iterable[str]) -> Ints:
        """Return the nearest cluster of each text in `X`, numbered as in `labels_`."""
        check_is_fitted(self)
        numbers = self.model_.predict(list_texts(X), self._resolve_jobs())
        return np.array([(number or 0) - 1 for number in numbers])
