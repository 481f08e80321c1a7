"""The table of word frequencies that `delta` and `burrows` standardize."""

from dataclasses import dataclass

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.measures.burrows import BurrowsVectorizer
from textnature.measures.delta import DeltaVectorizer
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.preprocessing.boilerplate import (
    Boilerplate,
    make_normalized_batch,
    remove_boilerplate,
)
from textnature.utils.arrays import Floats

_MAX_CELL_COUNT = 20_000_000


@dataclass(frozen=True, eq=False)
class FrequencyTable:
    # The most frequent first.
    words: tuple[str, ...]
    # (documents, words), of all the tokens of a document that the measure counts.
    percentages: Floats
    set_aside: tuple[Boilerplate, ...]


def compute_frequencies(corpus: Corpus, measure: str, keep_shared_text: bool) -> FrequencyTable:
    parsed_measure = parse_measure(measure)
    if not parsed_measure.spec.selects_words:
        raise InputError(
            f'{parsed_measure} has no table of words; use `measure="burrows"` or `measure="delta"`.'
        )
    corpus.require_documents(2, "a frequency table")
    corpus, boilerplate = remove_boilerplate(corpus, keep_shared_text)
    texts = make_normalized_batch(corpus)
    vectorizer = parsed_measure.fit(texts, FitOptions()).vectorizer
    assert isinstance(vectorizer, BurrowsVectorizer | DeltaVectorizer)
    words = vectorizer.rates.tokens
    if len(words) * len(texts) > _MAX_CELL_COUNT:
        raise InputError(
            f"{len(texts):,} documents by {len(words):,} words exceed {_MAX_CELL_COUNT:,} cells; "
            'choose fewer words, as in `measure="burrows:100"`.'
        )
    rates, _ = vectorizer.rates.transform(texts).compute_rates(np.arange(len(texts)))
    return FrequencyTable(words, np.round(100 * rates.astype(np.float64), 6), boilerplate)
