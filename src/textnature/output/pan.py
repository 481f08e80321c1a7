"""Answers to author-clustering and author-verification problems, in PAN's format."""

import json
from collections.abc import Iterable, Mapping, Sequence

from textnature.io.pan import CLUSTERING_FILE_NAME, RANKING_FILE_NAME


def encode_answers(
    clusters: Iterable[Sequence[str]], links: Iterable[tuple[str, str, float]]
) -> dict[str, bytes]:
    """Encode a problem's two answer files from its clusters and its scored document pairs."""
    answers = {
        CLUSTERING_FILE_NAME: [
            [{"document": document} for document in cluster] for cluster in clusters
        ],
        RANKING_FILE_NAME: [
            {"document1": first, "document2": second, "score": score}
            for first, second, score in links
        ],
    }
    return {name: json.dumps(answer, indent=1).encode() for name, answer in answers.items()}


def encode_verification_answers(probabilities: Mapping[str, float]) -> bytes:
    """Encode `answers.txt` from each problem's probability; exactly 0.5 means unanswered."""
    return "".join(f"{name} {value:.6f}\n" for name, value in probabilities.items()).encode()
