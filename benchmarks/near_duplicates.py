"""Pairwise precision and recall on planted near duplicates, and CPU time on one large set.

python -m benchmarks.near_duplicates DATA

A fifth of the texts of 10 words or more get two copies each. In a copy, 1 word in 20 (rounded,
and at least one) is replaced, inserted or deleted. Strict precision counts every pair of different
source texts as an error; precision excuses the pairs that are found before planting too.
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np

from textnature import Corpus
from textnature.text.batch import TextBatch
from textnature.text.near_duplicates import find_near_duplicates

CORPORA = (
    "stackoverflow.csv",
    "banking.jsonl",
    "airline.csv",
    "newsgroups-2000.jsonl",
    "medline.jsonl",
    "chinese-reviews.jsonl",
    "british-fiction",
)
LARGE_SET_SIZES = (5000, 50_000, 200_000)


def edit_text(words, row, rng):
    token_ids = words.token_ids[words.starts[row] : words.starts[row + 1]]
    tokens = [words.token_strings[token] for token in token_ids]
    word_indices = np.flatnonzero(words.is_word[token_ids])
    for index in rng.choice(word_indices, max(1, round(len(word_indices) / 20)), replace=False):
        term = words.terms[rng.integers(len(words.terms))]
        tokens[index] = (term, f"{tokens[index]} {term}", "")[rng.integers(3)]
    return "".join(tokens)


def count_pairs(*labelings):
    """Count the pairs of rows that are equal in every labeling."""
    sizes = np.unique(np.column_stack(labelings), axis=0, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def measure_planted_copies(path, rng):
    texts = TextBatch(sorted(set(Corpus.read(path).texts)))
    word_counts = texts.words.word_counts
    eligible_rows = np.flatnonzero(word_counts >= 10)
    copied_rows = np.repeat(rng.choice(eligible_rows, len(eligible_rows) // 5, replace=False), 2)
    copies = [edit_text(texts.words, row, rng) for row in copied_rows]
    sources = np.append(np.arange(len(texts)), copied_rows)
    labels = find_near_duplicates(TextBatch([*texts.strings, *copies]))
    unplanted_labels = find_near_duplicates(texts)[sources]
    is_short = word_counts[sources] <= 20
    recalls = [
        f"{count_pairs(labels[mask], sources[mask]) / count_pairs(sources[mask]):.3f}"
        if count_pairs(sources[mask])
        else "-"
        for mask in (is_short, ~is_short)
    ]
    precisions = [
        f"{count_pairs(labels, truth) / count_pairs(labels):.3f}"
        for truth in (unplanted_labels, sources)
    ]
    return path.stem, str(len(copies)), *recalls, *precisions


def measure_large_set(copy_count, rng):
    words = TextBatch(
        [" ".join(f"w{index}" for index in range(20)), *map(str, range(99_999))]
    ).words
    texts = TextBatch([edit_text(words, 0, rng) for _ in range(copy_count)])
    _ = texts.words.word_counts, texts.words.term_indices, texts.unique_rows
    start = process_time()
    share = np.bincount(find_near_duplicates(texts)).max() / copy_count
    return f"{copy_count:,} copies: {share:.1%} in one set, {process_time() - start:.2f} s"


def main(data_directory):
    rng = np.random.default_rng(0)
    print("Corpus | Copies | Recall, 10 to 20 words | Recall, longer | Precision | Strict")
    for name in CORPORA:
        print(" | ".join(measure_planted_copies(data_directory / name, rng)), flush=True)
    for copy_count in LARGE_SET_SIZES:
        print(measure_large_set(copy_count, rng))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
