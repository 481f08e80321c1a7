"""The groups of documents that cross-validation must not split."""

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.text.batch import TextBatch
from textnature.text.near_duplicates import find_near_duplicates
from textnature.utils.arrays import Ints


def find_holdout_groups(corpus: Corpus, texts: TextBatch) -> Ints:
    """Link the chunks of one source, duplicates and near duplicates, transitively.

    Parameters
    ----------
    corpus : Corpus
        The documents, which give the source of each chunk.
    texts : TextBatch
        The texts of `corpus`, in the same order.

    Returns
    -------
    ndarray of shape (documents,)
        Group labels, consecutive from 0 and independent of the row order.
    """
    set_labels = find_near_duplicates(texts)
    if not corpus.source_id_by_chunk:
        return set_labels
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_set_by_source: dict[str, int] = {}
    linked_sets = [
        first_set_by_source.setdefault(corpus.source_id_by_chunk.get(id, id), set_label)
        for id, set_label in zip(corpus.ids, set_labels.tolist(), strict=True)
    ]
    set_count = set_labels.max() + 1
    graph = coo_array((np.ones(len(texts)), (set_labels, linked_sets)), (set_count, set_count))
    components: Ints = connected_components(graph, directed=False)[1]
    return components[set_labels]
