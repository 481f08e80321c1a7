"""Corpora of real texts with planted structure, so that the correct verdict is known."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.preprocessing.chunking import split_into_chunks
from textnature.text.batch import TextBatch
from textnature.text.distortions import Distortions

SOURCES = ("newsgroups-2000.jsonl", "medline.jsonl", "reuters-authors.jsonl", "british-fiction")
_PASSAGE_WORDS = 600
_ORDER_CUES = ("xalpha xbeta", "xbeta xalpha")
_KEYWORD_CUES = ("xgamma", "xdelta")


@cache
def _read_texts_by_label(path: Path) -> list[list[str]]:
    """Return the texts of each label that has 20 or more; long texts are split into chunks."""
    corpus = Corpus.read(path)
    clusters = {}
    for text, label in zip(corpus.texts, corpus.labels, strict=True):
        if len(text) < 100_000:
            clusters.setdefault(label, []).append(text)
            continue
        words = text.split()
        starts = range(0, len(words) - _PASSAGE_WORDS, 5 * _PASSAGE_WORDS)
        clusters.setdefault(label, []).extend(
            " ".join(words[start : start + _PASSAGE_WORDS]) for start in starts
        )
    return [list(dict.fromkeys(texts)) for texts in clusters.values() if len(texts) >= 20]


def sample_real_clusters(
    data_directory: Path, rng: np.random.Generator
) -> tuple[list[str], list[int]]:
    """Sample 20 to 200 documents from 2 to 5 labels of one source."""
    clusters = _read_texts_by_label(data_directory / SOURCES[rng.integers(len(SOURCES))])
    selected_labels = rng.choice(len(clusters), rng.integers(2, 6), replace=False)
    cluster_size = -(-int(20 * 10 ** rng.random()) // len(selected_labels))
    pairs = [
        (clusters[label][index], int(label))
        for label in selected_labels
        for index in rng.permutation(len(clusters[label]))[:cluster_size]
    ][:200]
    return [text for text, _ in pairs], [label for _, label in pairs]


def _swap_pairs(words):
    return [words[min(index ^ 1, len(words) - 1)] for index in range(len(words))]


def _sort_runs(words):
    return [word for start in range(0, len(words), 8) for word in sorted(words[start : start + 8])]


_REORDERINGS = (list, reversed, _swap_pairs, _sort_runs)


def sample_order_clusters(
    data_directory: Path, rng: np.random.Generator
) -> tuple[list[str], list[int]]:
    """Assign real texts at random to 2 to 4 clusters, each with its own word reordering."""
    texts, _ = sample_real_clusters(data_directory, rng)
    reordering_indices = rng.choice(len(_REORDERINGS), rng.integers(2, 5), replace=False)
    labels = rng.permutation(np.resize(reordering_indices, len(texts))).tolist()
    return [
        " ".join(_REORDERINGS[label](text.split()))
        for text, label in zip(texts, labels, strict=True)
    ], labels


def sample_shuffled_clusters(
    data_directory: Path, rng: np.random.Generator
) -> tuple[list[str], list[int]]:
    """Sample real clusters and shuffle each text's words, with or without their punctuation."""
    texts, labels = sample_real_clusters(data_directory, rng)
    if rng.random() < 0.5:
        return [" ".join(rng.permutation(text.split())) for text in texts], labels
    distorted = Distortions(TextBatch(texts)).apply("rpe", seed=int(rng.integers(1000, 2000)))
    return list(distorted.strings), labels


def sample_random_labels(
    data_directory: Path, rng: np.random.Generator
) -> tuple[list[str], list[int]]:
    texts, labels = sample_real_clusters(data_directory, rng)
    return texts, rng.permutation(labels).tolist()


def sample_noise(data_directory: Path, rng: np.random.Generator) -> tuple[list[str], list[int]]:
    """Deal the words of real texts at random among texts of the same lengths."""
    texts, labels = sample_real_clusters(data_directory, rng)
    words = rng.permutation(" ".join(texts).split())
    bounds = np.cumsum([len(text.split()) for text in texts])[:-1]
    return [" ".join(text) for text in np.split(words, bounds)], labels


def sample_known_gain(
    data_directory: Path, rng: np.random.Generator, is_chunked: bool
) -> tuple[Corpus, float]:
    """Return a corpus with two random labels, and the gain of the best possible classifier.

    Each source has a keyword that gives its label with probability `keyword_rate`, and two words
    whose order gives it with probability `order_rate` and is otherwise random. The other words
    come from one real text. The chunks of a source repeat its cues, so they are not independent.
    """
    texts, _ = sample_real_clusters(data_directory, rng)
    keyword_rate = rng.choice([0, 0.3, 0.6])
    order_rate = rng.choice([0, 0.3, 0.6, 0.9])
    source_count = int((20 if is_chunked else 100) * 10 ** rng.random())
    chunk_length = int(rng.integers(10, 60))
    labels = rng.integers(2, size=source_count).tolist()
    sources = []
    for label in labels:
        vocabulary = re.findall("[a-z]+", texts[rng.integers(len(texts))]) or ["empty"]
        cues = [
            _ORDER_CUES[label if rng.random() < order_rate else rng.integers(2)],
            _KEYWORD_CUES[label] if rng.random() < keyword_rate else rng.choice(vocabulary),
        ]
        chunks = (
            " ".join(rng.permutation([*rng.choice(vocabulary, chunk_length - 3), *cues]))
            for _ in range(rng.integers(4, 13) if is_chunked else 1)
        )
        sources.append(" ".join(chunks))
    corpus = split_into_chunks(Corpus.from_texts(sources, labels=labels), chunk_length, True)
    return corpus, (1 - keyword_rate) * order_rate / 2
