"""What the estimators share: texts in, and one row out for each."""

from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any, cast

from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from textnature.corpus.corpus import Corpus, as_corpus
from textnature.exceptions import InputError
from textnature.utils.parallel import count_available_cores
from textnature.utils.seeds import check_seed


class TextEstimator(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _resolve_jobs(self) -> int | None:
        """`n_jobs` as `jobs`: -1 is all cores and -2 all but one. None is all cores too."""
        n_jobs: int | None = self.n_jobs
        if n_jobs == 0:
            raise InputError("n_jobs is 0; give a positive number, -1 for all cores, or None.")
        return (
            n_jobs if n_jobs is None or n_jobs > 0 else max(1, count_available_cores() + 1 + n_jobs)
        )

    def _resolve_seed(self) -> int:
        """`random_state` as `seed`."""
        if isinstance(self.random_state, Integral):
            check_seed(self.random_state)
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _resolve_stop_words(self) -> Collection[str]:
        stop_words: Collection[str] | None = self.stop_words
        return () if stop_words is None else stop_words


def list_texts(values: Corpus | Iterable[str | None]) -> list[str]:
    """A pipeline must keep its rows, so an empty or missing text becomes one space."""
    columns = list(getattr(values, "columns", ()))
    if len(columns) == 1:  # As `set_output` gives texts.
        values = cast("Any", values)[columns[0]]
    corpus = as_corpus(values)
    if not corpus.texts and not corpus.skipped:
        raise InputError("Got no texts; pass at least one.")
    if isinstance(values, Corpus):
        return list(corpus.texts)
    texts = [" "] * (len(corpus) + len(corpus.skipped))
    for id, text in zip(corpus.ids, corpus.texts, strict=True):
        texts[int(id)] = text
    return texts
