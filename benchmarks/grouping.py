"""Clustering quality compared with baselines that are given the true cluster count.

python -m benchmarks.grouping DATA [corpora] [holdout] [null] [pan] [subsamples] [order] [embedding]
"""

import json
import sys
from collections import Counter
from contextlib import ExitStack
from itertools import chain, product
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize, scale

from benchmarks import planted
from textnature import Corpus, cluster
from textnature.clustering import cut_scores, reduced_features
from textnature.clustering.pair_ranking import rank_links
from textnature.io import pan
from textnature.metrics.partitions import score_partition
from textnature.metrics.ranking import compute_average_precision
from textnature.text.batch import TextBatch

ENGLISH_TOPIC_CORPORA = (
    "newsgroups-2000.jsonl",
    "medline.jsonl",
    "sagas",
    "stackoverflow.csv",
    "headlines.csv",
    "agnews.jsonl",
    "snippets.jsonl",
    "banking.jsonl",
    "airline.csv",
)
CORPORA = {
    "topic": (*ENGLISH_TOPIC_CORPORA, "bug-reports.csv", "chinese-reviews.jsonl"),
    "style": (
        "books",
        "british-fiction",
        "federalist",
        "reuters-authors.jsonl",
        "english-excerpts.jsonl",
        "polish-excerpts.jsonl",
        "latin.jsonl",
    ),
}
SUBSAMPLED = {
    "topic": ("newsgroups-all.jsonl", "medline.jsonl", "stackoverflow.csv", "headlines.csv"),
    "style": ("reuters-authors.jsonl", "federalist"),
}
SAMPLE_COUNT = 10


def run_lsa_kmeans(corpus, cluster_count):
    min_df = 5 if len(corpus) >= 200 else 2
    vectorizer = TfidfVectorizer(stop_words="english", max_df=0.5, min_df=min_df)
    if TextBatch.from_corpus(corpus).language == "zh":
        vectorizer.set_params(analyzer="char", ngram_range=(1, 2), stop_words=None)
    weights = vectorizer.fit_transform(corpus.texts)
    svd = TruncatedSVD(min(100, min(weights.shape) - 1), random_state=0)
    vectors = normalize(svd.fit_transform(weights))
    return [
        KMeans(cluster_count, n_init=5, random_state=seed).fit_predict(vectors) for seed in range(3)
    ]


def run_delta_ward(corpus, cluster_count):
    counts = CountVectorizer(token_pattern=r"\w+").fit_transform(corpus.texts)
    top_columns = np.argsort(-np.asarray(counts.sum(axis=0)).ravel(), kind="stable")[:1000]
    shares = normalize(counts, "l1")[:, top_columns].toarray()
    return [fcluster(linkage(normalize(scale(shares)), "ward"), cluster_count, "maxclust")]


BASELINES = {"topic": run_lsa_kmeans, "style": run_delta_ward}


def read_corpus(path):
    corpus = Corpus.read(path, text=("title", "body") if path.stem == "bug-reports" else None)
    is_undisputed = [label not in ("disputed", "joint") for label in corpus.labels]
    return corpus.take(np.flatnonzero(is_undisputed))


def score_baseline(corpus, by):
    runs = BASELINES[by](corpus, len(set(corpus.labels)))
    return fmean(score_partition(corpus.labels, labels.tolist()).ami for labels in runs)


def print_row(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def benchmark_corpora(data_directory):
    print_header("Corpus", "Peer", "Ours", "By", "True groups", "Found", "Structure")
    for by, names in CORPORA.items():
        scores = []
        for name in names:
            corpus = read_corpus(data_directory / name)
            result = cluster(corpus)
            scores.append((score_baseline(corpus, by), result.agreement.ami))
            counts = len(set(corpus.labels)), len(result.groups)
            print_row(Path(name).stem, *scores[-1], result.choice.by, *counts, result.structure)
        print_row(f"**{by} mean**", *np.mean(scores, axis=0), "", "", "", "")


def benchmark_holdout(data_directory):
    """Tune on all corpora of a suite but one, and score that one."""
    grids = {
        "topic": {
            (cut_scores, "_LATENT_SILHOUETTE_POWER"): (0.25, 0.5),
            (cut_scores, "_EFFICIENCY_POWER"): (0.25, 0.75),
        },
        "style": {
            (reduced_features, "_MAX_FLATTENED_COUNT"): (3, 12),
            (reduced_features, "_MAX_DEVIATION_RATIO"): (1.3, 1.5),
        },
    }
    print_header("Suite", "Worst setting", "Best setting", "Leave-one-corpus-out")
    for by, grid in grids.items():
        settings = list(product(*grid.values()))
        scores = np.zeros((len(CORPORA[by]), len(settings)))
        for row, name in enumerate(CORPORA[by]):
            corpus = read_corpus(data_directory / name)
            for column, values in enumerate(settings):
                with ExitStack() as stack:
                    for target, value in zip(grid, values, strict=True):
                        stack.enter_context(patch.object(*target, value))
                    scores[row, column] = cluster(corpus).agreement.ami
        totals = scores.sum(axis=0)
        held_out = [row[(totals - row).argmax()] for row in scores]
        print_row(by, totals.min() / len(scores), totals.max() / len(scores), fmean(held_out))


def benchmark_null(data_directory):
    """Deal the words of 30 to 1,000 real texts, up to 3,000 of each, at random among them."""
    rng = np.random.default_rng(0)
    structures = []
    for name in (*ENGLISH_TOPIC_CORPORA, "bug-reports.csv", *CORPORA["style"][2:]):
        texts = read_corpus(data_directory / name).texts
        for text_count in (30, 100, 300, 1000):
            words = [texts[row].split()[:3000] for row in rng.permutation(len(texts))[:text_count]]
            dealt = rng.permutation(np.array(list(chain.from_iterable(words)), object))
            parts = np.split(dealt, np.cumsum([len(text) for text in words])[:-1])
            structures.append(cluster([" ".join(part) for part in parts]).structure)
    print(f"\nNo structure in {structures.count('none')} of {len(structures)} null corpora.")


def benchmark_embedding(data_directory):
    print_header("Corpus", "True groups", "Found", "AMI")
    scores = []
    for name in ENGLISH_TOPIC_CORPORA:
        corpus = read_corpus(data_directory / name)
        result = cluster(corpus, measure="embedding")
        scores.append(result.agreement.ami)
        print_row(Path(name).stem, len(set(corpus.labels)), len(result.groups), scores[-1])
    print_row("**mean**", "", "", fmean(scores))


def benchmark_pan(data_directory):
    collection = data_directory / "pan17-train"
    index = json.loads((collection / "info.json").read_bytes())
    language_by_problem = {entry["folder"]: entry["language"] for entry in index}
    scores = {}
    for problem in pan.list_problems(collection):
        corpus = Corpus.read(problem)
        result = cluster(corpus, by="style")
        true_labels = dict(zip(corpus.ids, corpus.labels, strict=True))
        bcubed_f = score_partition(corpus.labels, result.assignments).bcubed.f
        precision = compute_average_precision(true_labels, rank_links(corpus, result.distance))
        scores.setdefault(language_by_problem[problem.name], []).append((bcubed_f, precision))
    scores["**all**"] = [pair for pairs in scores.values() for pair in pairs]
    print_header("Language", "Problems", "BCubed F", "MAP")
    for language, pairs in scores.items():
        print_row(language, len(pairs), *np.mean(pairs, axis=0))


def sample_corpus(corpus, rng):
    """Sample 2 or more labels and 10 to 200 documents of each; both counts are log-uniform."""
    names = sorted(name for name, size in Counter(corpus.labels).items() if size >= 5)
    cluster_count, cluster_size = (
        round(np.exp(rng.uniform(*np.log(span)))) for span in ((2, len(names)), (10, 200))
    )
    labels = np.array(corpus.labels)
    selected_labels = rng.choice(names, cluster_count, replace=False)
    return corpus.take(
        np.concatenate(
            [
                rng.permutation(np.flatnonzero(labels == name))[:cluster_size]
                for name in selected_labels
            ]
        )
    )


def benchmark_subsamples(data_directory):
    print_header(
        "Drawn from", "Intent", "Peer", "Ours", "Over 0.05 below the peer", "Count within 2x"
    )
    rng = np.random.default_rng(2)
    for by, names in SUBSAMPLED.items():
        for name in names:
            full_corpus = read_corpus(data_directory / name)
            results = []
            for _ in range(SAMPLE_COUNT):
                corpus = sample_corpus(full_corpus, rng)
                result = cluster(corpus, by=by)
                ratio = len(result.groups) / len(set(corpus.labels))
                results.append(
                    (score_baseline(corpus, by), result.agreement.ami, 0.5 <= ratio <= 2)
                )
            baseline_scores, textnature_scores, is_count_close = np.array(results).T
            shares = (
                f"{int(sum(flags))} of {SAMPLE_COUNT}"
                for flags in (textnature_scores < baseline_scores - 0.05, is_count_close)
            )
            print_row(
                Path(name).stem, by, baseline_scores.mean(), textnature_scores.mean(), *shares
            )


def benchmark_order(data_directory):
    print_header("Corpora", "Chose order", "Default", "`--measure ppm`", "`--measure tfidf`")
    for name, make_corpus in {
        "order only": planted.sample_order_clusters,
        "real groups": planted.sample_real_clusters,
    }.items():
        rng = np.random.default_rng(1)
        order_count = 0
        scores = []
        for _ in range(2 * SAMPLE_COUNT):
            texts, labels = make_corpus(data_directory, rng)
            corpus = Corpus.from_texts(texts, labels=labels)
            results = [cluster(corpus, measure=measure) for measure in (None, "ppm", "tfidf")]
            order_count += results[0].choice.by == "order"
            scores.append([result.agreement.ami for result in results])
        print_row(name, f"{order_count} of {2 * SAMPLE_COUNT}", *np.mean(scores, axis=0))


TABLES = {
    "corpora": benchmark_corpora,
    "holdout": benchmark_holdout,
    "null": benchmark_null,
    "pan": benchmark_pan,
    "subsamples": benchmark_subsamples,
    "order": benchmark_order,
    "embedding": benchmark_embedding,
}

if __name__ == "__main__":
    for table in sys.argv[2:] or TABLES:
        TABLES[table](Path(sys.argv[1]))
