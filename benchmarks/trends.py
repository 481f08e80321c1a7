"""How often a planted rise is found, and how often shuffled dates give a trend.

python -m benchmarks.trends DATA

Each corpus is cut to 4,000 rows and clustered once, since clustering never sees dates. The dates
are the corpus's own, or else spread over a year. Each run deals them out again.

Shuffled: at random; the run fails if any cluster has a trend.
Cluster: the rows are resampled so that a random cluster goes from 3% to 12% of them, in a step or
a ramp; the run succeeds if it is rising. Label: the same for the 300 rows of one label, which the
clusters recover only in part; the run succeeds if the cluster with most of them is rising.
Burst: a cluster goes from 3% to 30% for one inner period; the run fails if it has a trend.
"""

import sys
from pathlib import Path

import numpy as np

from textnature import Corpus, cluster
from textnature.api.trends import read_timeline
from textnature.stats.trends import find_trends
from textnature.text.batch import TextBatch
from textnature.text.holdout_groups import find_holdout_groups

CORPORA = ("airline.csv", "stackoverflow.csv", "headlines.csv", "newsgroups-all.jsonl")
ROW_COUNT = 4000
THEME_SIZE = 300
RUN_COUNT = 200
POSITIONS = np.linspace(0, 1, ROW_COUNT)
PLANTED_SHARES = {"step": np.where(POSITIONS < 0.5, 0.03, 0.12), "ramp": 0.03 + 0.09 * POSITIONS}


def sample_corpus(path, rng):
    """Return a sample in which one label has THEME_SIZE rows, and the mask of those rows."""
    corpus = Corpus.read(path)
    labels = np.array(corpus.labels)
    names, sizes = np.unique(labels, return_counts=True)
    is_theme = labels == rng.choice(names[sizes >= THEME_SIZE])
    theme_rows = rng.choice(np.flatnonzero(is_theme), THEME_SIZE, replace=False)
    other_rows = rng.choice(np.flatnonzero(~is_theme), ROW_COUNT - THEME_SIZE, replace=False)
    return corpus.take([*theme_rows, *other_rows]), np.arange(ROW_COUNT) < THEME_SIZE


def plant_theme(is_theme, shares, rng):
    """Return the rows in a chronological order in which the theme's share follows `shares`."""
    positions = rng.choice(ROW_COUNT, is_theme.sum(), replace=False, p=shares / shares.sum())
    is_planted = np.isin(np.arange(ROW_COUNT), positions)
    rows = np.empty(ROW_COUNT, int)
    rows[is_planted] = rng.permutation(np.flatnonzero(is_theme))
    rows[~is_planted] = rng.permutation(np.flatnonzero(~is_theme))
    return rows


def measure_corpus(path, rng):
    corpus, has_label = sample_corpus(path, rng)
    numbers = np.array(cluster(corpus).assignments)
    groups = find_holdout_groups(corpus, TextBatch.from_corpus(corpus))
    days = np.datetime64("2024-01-01") + np.arange(ROW_COUNT) * 366 // ROW_COUNT
    timeline = read_timeline(corpus)[0] or read_timeline(corpus, days)[0]
    periods = np.sort(timeline.period_indices)

    def find_directions(cluster_numbers, row_groups=None):
        trends = find_trends(cluster_numbers.tolist(), periods, timeline.starts, row_groups)
        return {trend.cluster: trend.direction for trend in trends}

    def find_cluster_direction(shares):
        number = rng.choice(np.unique(numbers))
        others = rng.choice(numbers[numbers != number], ROW_COUNT)
        return find_directions(np.where(rng.random(ROW_COUNT) < shares, number, others)).get(number)

    def find_label_direction(shares):
        rows = plant_theme(has_label, shares, rng)
        return find_directions(numbers[rows], groups[rows]).get(label_cluster)

    runs = range(RUN_COUNT)
    label_cluster = np.bincount(numbers[has_label]).argmax()
    shuffles = (rng.permutation(ROW_COUNT) for _ in runs)
    counts = {"shuffled": sum(bool(find_directions(numbers[r], groups[r])) for r in shuffles)}
    for shape, shares in PLANTED_SHARES.items():
        counts[f"cluster {shape}"] = sum(find_cluster_direction(shares) == "rising" for _ in runs)
        counts[f"label {shape}"] = sum(find_label_direction(shares) == "rising" for _ in runs)
    inner_periods = periods[ROW_COUNT // 5 : -ROW_COUNT // 5]
    bursts = (np.where(periods == rng.choice(inner_periods), 0.3, 0.03) for _ in runs)
    counts["burst"] = sum(bool(find_cluster_direction(shares)) for shares in bursts)
    in_best = numbers == label_cluster
    print(
        f"{path.name}: {len(set(numbers))} clusters, {len(timeline.starts)} {timeline.unit}s; "
        f"the label's cluster has {in_best.sum()} rows, "
        f"{(in_best & has_label).sum()} of them with the label"
    )
    print("  " + ", ".join(f"{name} {count / RUN_COUNT:.1%}" for name, count in counts.items()))


if __name__ == "__main__":
    for name in CORPORA:
        measure_corpus(Path(sys.argv[1], name), np.random.default_rng(0))
