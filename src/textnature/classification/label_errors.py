"""Detection of likely label errors from nearest neighbors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from textnature.utils.arrays import Ints

_MIN_VOTES = 4


@dataclass(frozen=True)
class LabelError:
    """No independent neighbor of the document at `row` has its label; `votes` have `label`."""

    row: int
    label: str
    votes: int


def find_label_errors(
    labels: Sequence[str | None], neighbor_indices: Ints, duplicate_sets: Ints | None = None
) -> tuple[LabelError, ...]:
    """Find the documents whose nearest neighbors agree on another label.

    Parameters
    ----------
    labels : sequence of (str or None)
        The label of each document. A label that only one set of near duplicates has is exempt.
    neighbor_indices : ndarray of shape (documents, neighbors)
        The rows of each document's nearest neighbors.
    duplicate_sets : ndarray of shape (documents,), optional
        Equal for near duplicates; by default there are none. A document's own near duplicates can
        contradict its label but cannot confirm it. Any other set has one vote for each label.

    Returns
    -------
    tuple of LabelError
        Sorted by descending votes.
    """
    sets = list(range(len(labels))) if duplicate_sets is None else duplicate_sets.tolist()
    set_counts = Counter(label for label, _ in set(zip(labels, sets, strict=True)))
    errors = []
    for row, (label, indices) in enumerate(zip(labels, neighbor_indices.tolist(), strict=True)):
        if label is None or set_counts[label] == 1:
            continue
        pairs = [(labels[index], sets[index]) for index in indices]
        conflicting = [
            other for other, set_label in pairs if set_label == sets[row] and other != label
        ]
        independent = [other for other, set_label in dict.fromkeys(pairs) if set_label != sets[row]]
        votes = Counter(other for other in conflicting + independent if other is not None)
        if not votes or label in votes:
            continue
        [(majority_label, vote_count)] = votes.most_common(1)
        if vote_count >= _MIN_VOTES:
            errors.append(LabelError(row, majority_label, vote_count))
    return tuple(sorted(errors, key=lambda error: -error.votes))
