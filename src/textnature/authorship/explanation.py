"""The words and phrases whose rates draw a text toward one label rather than the others."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from textnature.authorship.named_features import NamedCounts, count_named_features
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Floats, Ints

_FEATURE_COUNT = 8
_CONTEXT_LENGTH = 60
# Of each kind, before those that repeat a word are dropped.
_CANDIDATE_COUNT = 30


@dataclass(frozen=True)
class FeatureEvidence:
    feature: str
    # Per 1,000 words: in the text, in the works of its label, and in those of the other labels.
    rates: list[float]
    # An occurrence, with the text before and after it. None if the text has none.
    context: tuple[str, str, str] | None


class _Candidate(NamedTuple):
    score: float
    name: str
    # (3,): as in `FeatureEvidence`, per word.
    rates: Floats


def explain_labels(
    words: TokenizedTexts,
    labels: Sequence[str | None],
    works: Ints,
    label_by_row: Mapping[int, str],
    stop_words: frozenset[str],
) -> dict[int, tuple[FeatureEvidence, ...]]:
    """The strongest evidence for each row's label in `label_by_row`.

    `labels` and `works` have an entry for each text, and the labelled ones are the references. The
    score is a feature's term in a linear discriminant of root rates with diagonal covariance.
    """
    known_rows = np.flatnonzero([label is not None for label in labels])
    names, codes = np.unique([label for label in labels if label is not None], return_inverse=True)
    (work_codes, _), work_indices = np.unique(
        [codes, works[known_rows]], axis=1, return_inverse=True
    )
    pooling = csr_array(
        (np.ones(len(known_rows)), (work_indices, known_rows)), (len(work_codes), len(words))
    )
    lengths = np.maximum(words.word_counts, 1)
    work_lengths = pooling @ lengths
    noise = float(np.mean(1 / (4 * work_lengths)))
    candidates: dict[int, list[_Candidate]] = {row: [] for row in label_by_row}
    for features in takewhile(
        lambda entry: entry.kind != "characters", count_named_features(words)
    ):
        work_rates = diags_array(1 / work_lengths) @ (pooling @ features.counts)
        for code, name in enumerate(names):
            if rows := [row for row, label in label_by_row.items() if label == name]:
                sides = work_rates[work_codes == code], work_rates[work_codes != code]
                for row, candidate in _rank_features(
                    features, lengths, rows, sides, noise, stop_words
                ):
                    candidates[row].append(candidate)
    return {
        row: tuple(
            FeatureEvidence(name, (1000 * rates).round(2).tolist(), _find_context(words, row, name))
            for _, name, rates in islice(_drop_redundant(entries), _FEATURE_COUNT)
        )
        for row, entries in candidates.items()
    }


def _drop_redundant(candidates: list[_Candidate]) -> Iterator[_Candidate]:
    """By descending score, the candidates that share no word with an earlier result."""
    seen_words: set[str] = set()
    for candidate in sorted(candidates, key=lambda entry: (-entry.score, entry.name)):
        if seen_words.isdisjoint(candidate.name.split(" ")):
            seen_words.update(candidate.name.split(" "))
            yield candidate


def _rank_features(
    features: NamedCounts,
    lengths: Ints,
    rows: list[int],
    sides: tuple[csr_array, csr_array],
    noise: float,
    stop_words: frozenset[str],
) -> Iterator[tuple[int, _Candidate]]:
    """The best features of each of `rows`.

    `sides` has the (works, features) rates of the label and of the others, and `noise` is the
    sampling variance of a root rate.
    """
    work_counts = np.array([side.shape[0] for side in sides])
    rates = np.array([side.mean(axis=0) for side in sides])
    roots = np.array([side.sqrt().mean(axis=0) for side in sides])
    variances = work_counts @ (rates - roots**2).clip(min=0) / work_counts.sum()
    # A rare feature has almost no observed variance, and would otherwise dominate.
    weights = (roots[0] - roots[1]) / (variances + noise)
    # The rates that are shown must point the same way as their roots.
    weights[weights * (rates[0] - rates[1]) <= 0] = 0
    for row in rows:
        own_rates = features.counts[[row]].toarray()[0] / lengths[row]
        scores = weights * (np.sqrt(own_rates) - roots.mean(axis=0))
        # An absence counts only where the other labels would have had the feature.
        scores[(own_rates == 0) & (rates[1] * lengths[row] < 1)] = 0
        columns = np.flatnonzero(scores > 0)
        ranking = columns[np.argsort(-scores[columns], kind="stable")]
        allowed = (c for c in ranking if stop_words.isdisjoint(features.get_name(c).split(" ")))
        for column in islice(allowed, _CANDIDATE_COUNT):
            shown_rates = np.append(own_rates[column], rates[:, column])
            yield row, _Candidate(float(scores[column]), features.get_name(column), shown_rates)


def _find_context(words: TokenizedTexts, row: int, feature: str) -> tuple[str, str, str] | None:
    """The middle occurrence of `feature` in the text at `row`."""
    tokens = words.token_ids[words.starts[row] : words.starts[row + 1]]
    positions = np.flatnonzero(words.is_word[tokens])
    sequence = words.term_indices[tokens[positions]]
    terms = [bisect_left(words.terms, term) for term in feature.split(" ")]
    matches = np.arange(len(sequence) - len(terms) + 1)
    for offset, term in enumerate(terms):
        matches = matches[sequence[matches + offset] == term]
    if not len(matches):
        return None
    first = matches[len(matches) // 2]
    start = positions[first]
    stop = positions[first + len(terms) - 1] + 1
    spans = tokens[:start][-_CONTEXT_LENGTH:], tokens[start:stop], tokens[stop:][:_CONTEXT_LENGTH]
    before, match, after = (
        re.sub(r"\s+", " ", "".join(words.token_strings[token] for token in span)) for span in spans
    )
    if len(before) > _CONTEXT_LENGTH:
        before = "…" + before[-_CONTEXT_LENGTH:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_LENGTH:
        after = after[:_CONTEXT_LENGTH].rsplit(" ", 1)[0] + "…"
    return before, match, after
