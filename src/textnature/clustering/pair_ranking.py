"""Ranking document pairs by link strength."""

from itertools import combinations

import numpy as np

from textnature.clustering.links import compute_link_strengths
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.feature_extraction.counts import get_unique_indices
from textnature.measures.pairwise import PairwiseDistance
from textnature.text.batch import TextBatch

MAX_DOCUMENTS = 1000


def rank_links(corpus: Corpus, space: PairwiseDistance) -> list[tuple[str, str, float]]:
    """Return (id, id, score in [0, 1]) for all pairs by descending score. Duplicates score 1."""
    if len(corpus) > MAX_DOCUMENTS:
        raise InputError(
            f"{corpus.name} has {len(corpus):,} documents, and ranking all pairs is limited to "
            f"{MAX_DOCUMENTS:,}; cluster that directory separately."
        )
    texts = TextBatch.from_corpus(corpus)
    scores = np.ones((1, 1))
    if len(texts.unique_rows) > 1:
        scores = 1 / (1 + np.exp(-compute_link_strengths(-space.compute_matrix(texts.unique_rows))))
        np.fill_diagonal(scores, 1)
    documents = zip(corpus.ids, get_unique_indices(texts), strict=True)
    links = [
        (first_id, second_id, round(float(scores[row, column]), 6))
        for (first_id, row), (second_id, column) in combinations(documents, 2)
    ]
    return sorted(links, key=lambda link: -link[2])
