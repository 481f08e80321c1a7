"""How often `assign` reports a change between two periods, with and without one.

python -m benchmarks.periods DATA
"""

import sys
from pathlib import Path

import numpy as np

from textnature import Corpus, assign, cluster

CORPORA = {
    "airline.csv": None,
    "banking.jsonl": None,
    "bug-reports.csv": ["title", "body"],
    "stackoverflow.csv": None,
}
MAX_DOCUMENT_COUNT = 4500
RUN_COUNT = 5
PLANTED_SHARE = 0.05


def draw_topic(corpus, rng):
    """The texts of one random label."""
    label = rng.choice(sorted(set(corpus.labels)))
    return [text for text, other in zip(corpus.texts, corpus.labels, strict=True) if other == label]


def measure_planted(model, base, topic):
    """Whether a proposal is mostly `topic` and has half of it, and its unassigned share."""
    planted_count = min(len(topic), round(len(base) * PLANTED_SHARE / (1 - PLANTED_SHARE)))
    base = base[: round(planted_count * (1 - PLANTED_SHARE) / PLANTED_SHARE)]
    result = assign([*base, *topic[:planted_count]], model)
    hit_counts = [
        (sum(int(id) >= len(base) for id in entry.ids), entry.size) for entry in result.new_clusters
    ]
    is_found = any(2 * hits >= max(size, planted_count) for hits, size in hit_counts)
    return is_found, result.assignments[len(base) :].count(None) / planted_count


def main(data):
    corpora = {name: Corpus.read(data / name, text=text) for name, text in CORPORA.items()}
    print("corpus | false trend | false new | unassigned | own label found | other corpus found | "
          "its unassigned")  # fmt: skip
    for name, corpus in corpora.items():
        outcomes = []
        for seed in range(RUN_COUNT):
            rng = np.random.default_rng(seed)
            omitted = draw_topic(corpus, rng)
            texts = rng.permutation(np.array(corpus.texts, object))[:MAX_DOCUMENT_COUNT]
            texts = [text for text in texts if text not in omitted]
            model = cluster(texts[::2]).model
            unchanged = assign(texts[1::2], model)
            other = corpora[rng.choice([other for other in corpora if other != name])]
            outcomes.append(
                (
                    bool(unchanged.trends),
                    bool(unchanged.new_clusters),
                    unchanged.assignments.count(None) / len(unchanged.assignments),
                    measure_planted(model, texts[1::2], omitted)[0],
                    *measure_planted(model, texts[1::2], draw_topic(other, rng)),
                )
            )
        print(name, *(f"{mean:.2f}" for mean in np.mean(outcomes, axis=0)), sep=" | ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
