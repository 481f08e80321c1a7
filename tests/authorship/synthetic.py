"""Synthetic authors, who differ in their rates of common words."""

import numpy as np

from tests.invented import make_vocabulary


def make_texts(author, text_count, seed=0, word_count=500, genre=0):
    vocabulary = make_vocabulary(np.random.default_rng(0), 150)
    weights = np.random.default_rng(author).lognormal(0, 0.5, 150) / np.arange(5, 155)
    weights *= np.random.default_rng(1000 + genre).lognormal(0, 1, 150)
    rng = np.random.default_rng([author, seed])
    return [
        " ".join(rng.choice(vocabulary, word_count, p=weights / weights.sum()))
        for _ in range(text_count)
    ]
