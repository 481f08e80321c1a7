"""The second paper's similarity: the cosine of stems weighted by augmented TF-IDF."""

import numpy as np
from scipy.sparse import csr_array

from textnature.feature_extraction.counts import count_document_frequencies, repeat_for_entries
from textnature.text.batch import TextBatch
from textnature.text.stems import stem_words
from textnature.utils.arrays import Floats


def compute_augmented_similarities(texts: TextBatch) -> Floats:
    """(texts, texts): cosines under the weights (0.5 + 0.5 f / max f) log(N / df).

    No word is dropped, and an absent stem has weight 0. A text whose stems all occur in every text
    has similarity 0 to every text, itself included.
    """
    counts, terms = texts.words.count_terms()
    if not terms:
        return np.zeros((len(texts), len(texts)))
    _, stem_indices = np.unique(
        np.array(stem_words(terms, texts.language), object), return_inverse=True
    )
    weights = counts @ csr_array((np.ones(len(terms)), stem_indices, np.arange(len(terms) + 1)))
    # Computed first, because max() may reorder `weights.data`.
    max_counts = weights.max(axis=1).toarray()
    weights.data = 0.5 + 0.5 * weights.data / repeat_for_entries(max_counts, weights)
    weights.data *= np.log(len(texts) / count_document_frequencies(weights))[weights.indices]
    weights.eliminate_zeros()
    norms = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= repeat_for_entries(norms, weights)
    similarities: Floats = (weights @ weights.T).toarray()
    return similarities
