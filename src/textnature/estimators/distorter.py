"""The distortions as a transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from textnature.estimators.base import TextEstimator, list_texts
from textnature.text.batch import TextBatch
from textnature.text.distortions import Distortions, Technique, check_distortion
from textnature.text.frequencies import load_frequencies


class Distorter(TransformerMixin, TextEstimator):  # type: ignore[misc]
    """Mask the most frequent words, and shuffle words.

    Parameters
    ----------
    technique : {"oo", "rpa", "rprw", "rpe"}
        Keep the order, or shuffle the masks, the remaining words or everything.
    level : float
        The share of running text whose words are masked, from 0 to 1.
    frequencies : str, optional
        A file of words and counts, or "corpus" for the training texts' own. By default, the list
        for their language.
    random_state : int, RandomState or None
        The seed of the shuffles.

    Examples
    --------
    >>> Distorter(level=0.3).fit_transform(["The end of the story is in the last chapter."])
    ['*** end ** *** story ** ** *** last chapter.']
    """

    def __init__(
        self,
        technique: Technique = "oo",
        level: float = 0.5,
        *,
        frequencies: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.technique = technique
        self.level = level
        self.frequencies = frequencies
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        """Load or count the word frequencies, and return the estimator. `y` is ignored."""
        check_distortion(self.technique, self.level)
        self.frequencies_ = load_frequencies(TextBatch(list_texts(X)), self.frequencies)
        return self

    def transform(self, X: Iterable[str]) -> list[str]:
        """Return the distorted texts of `X`."""
        check_is_fitted(self)
        distortions = Distortions(TextBatch(list_texts(X)), self.frequencies_)
        return list(distortions.apply(self.technique, self.level, self._resolve_seed()).strings)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return the name of the one output column, for `set_output`."""
        check_is_fitted(self)
        return np.array(["text"], object)
