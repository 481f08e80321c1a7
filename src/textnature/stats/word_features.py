"""The features of the classifiers that the verdict compares: words, and pairs of adjacent words."""

import numpy as np
from scipy.sparse import csr_array, hstack

from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints


def count_words(words: TokenizedTexts) -> csr_array:
    """Return the (texts, features) counts of lowercased words and of punctuation marks."""
    return csr_array(hstack([words.count_terms()[0], words.count_punctuation()[0]], format="csr"))


def shuffle_term_sequence(words: TokenizedTexts, rng: np.random.Generator) -> Ints:
    """Permute `words.get_term_sequence()` within each text.

    Words that only punctuation separates move together: a shuffle that split "e.g." or an address
    would count spelling as word order.
    """
    is_word = words.is_word[words.token_ids]
    is_joined = np.roll(~is_word & ~words.has_whitespace[words.token_ids], 1)[is_word]
    text_indices = np.repeat(np.arange(len(words)), words.word_counts)
    is_joined &= np.diff(text_indices, prepend=-1) == 0
    keys = rng.random(len(text_indices))[np.cumsum(~is_joined) - 1]
    return words.get_term_sequence()[np.argsort(text_indices + keys, kind="stable")]


def count_pairs(sequence: Ints, word_counts: Ints) -> csr_array:
    """Return the (texts, pairs) counts of adjacent terms; a text's start and end are term 0."""
    padded = np.insert(sequence.astype(np.int64) + 1, np.append(0, np.cumsum(word_counts)), 0)
    keys, columns = np.unique(padded[:-1] << 32 | padded[1:], return_inverse=True)
    rows = np.repeat(np.arange(len(word_counts)), word_counts + 1)
    return csr_array((np.ones(len(rows)), (rows, columns)), (len(word_counts), len(keys)))
