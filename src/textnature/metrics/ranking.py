"""Average precision of a ranking of same-cluster document pairs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from math import comb


def compute_average_precision(
    truth: Mapping[str, Hashable], links: Iterable[tuple[str, str, float]]
) -> float:
    """PAN's score of `links` (document, document, score), given each document's true cluster.

    Pairs are unordered and count once, at their highest score; ties keep the order given. A true
    link that is not listed counts as missed. The score is 0 if there are no true links.

    >>> compute_average_precision({"a": 1, "b": 1, "c": 2}, [("a", "c", 0.9), ("b", "a", 0.4)])
    0.5
    """
    sorted_links = sorted(links, key=lambda link: -link[2])
    pairs = dict.fromkeys((min(a, b), max(a, b)) for a, b, _ in sorted_links if a != b)
    ranks = [rank for rank, (a, b) in enumerate(pairs, 1) if truth[a] == truth[b]]
    true_link_count = sum(comb(size, 2) for size in Counter(truth.values()).values())
    return sum(hit_count / rank for hit_count, rank in enumerate(ranks, 1)) / max(
        true_link_count, 1
    )
