"""The interface that every measure implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from textnature.feature_extraction.features import Features
from textnature.measures.pairwise import PairwiseDistance
from textnature.text.batch import TextBatch

if TYPE_CHECKING:
    from textnature.feature_extraction.encoder_source import EmbeddingSource


@dataclass(frozen=True)
class FitOptions:
    """A measure ignores the options that do not apply to it."""

    # Normalized by `normalize_stop_words`.
    stop_words: frozenset[str] = frozenset()
    length_correction: bool = True
    past_window: bool = False
    # A feature of a single text says nothing about clusters, but it can decide a label.
    min_document_count: int = 2
    # The number of most frequent words, if not the measure's own, and the percentage of texts in
    # which each must occur.
    word_count: int | None = None
    culling: int = 0
    # The measure's name, with its context order.
    measure: str = ""
    # None for the default encoder.
    embeddings: "EmbeddingSource | None" = None
    # For several fits on one batch: a lock and the result, for each class that is fitted.
    shared_fits: dict[type, tuple[Lock, list[Any]]] | None = None


V_co = TypeVar("V_co", bound="Vectorizer", covariant=True)


@dataclass(frozen=True, eq=False)
class FittedMeasure(Generic[V_co]):
    vectorizer: V_co
    # Of the training texts, as `vectorizer.transform` gives them.
    features: Features
    # Distances among the training texts. Classification does not need them, so they are deferred.
    build_distance: Callable[[], PairwiseDistance]


class Vectorizer(ABC):
    """A fitted mapping from any text to features.

    A subclass is a frozen dataclass. Its fields are stored in model files, so they are arrays,
    strings, numbers, bytes, tuples of those, or other such dataclasses.
    """

    @classmethod
    @abstractmethod
    def fit(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure[Any]:
        """Learn from `texts.unique_rows` in that order, so that row order has no effect."""

    @classmethod
    def fit_once(cls, texts: TextBatch, options: FitOptions) -> FittedMeasure[Self]:
        """`fit`, shared through `options.shared_fits` with the measures that contain this one."""
        if options.shared_fits is None:
            return cls.fit(texts, options)
        lock, results = options.shared_fits.setdefault(cls, (Lock(), []))
        with lock:
            if not results:
                results.append(cls.fit(texts, options))
        fitted: FittedMeasure[Self] = results[0]
        return fitted

    @abstractmethod
    def transform(self, texts: TextBatch) -> Features:
        """A text's features must not depend on the other `texts`."""
