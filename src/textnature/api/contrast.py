"""The words, phrases and character n-grams that separate two labels."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from textnature.authorship.contrast import Segments
from textnature.authorship.named_features import FeatureKind, count_named_features
from textnature.authorship.overlap import find_works
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.preprocessing.boilerplate import (
    Boilerplate,
    make_normalized_batch,
    remove_boilerplate,
)

_MAX_LISTED_LABELS = 10
_MIN_WORK_COUNT = 3


@dataclass(frozen=True)
class ContrastFeature:
    """`score`, `zeta` and `log_odds` compare the label that it `favours` with the other."""

    feature: str
    kind: FeatureKind
    favours: str
    score: float
    zeta: float
    log_odds: float
    # Occurrences per 1,000 words, by label.
    rates: dict[str, float]


@dataclass(frozen=True)
class Contrast:
    # By descending score.
    features: tuple[ContrastFeature, ...]
    # The number of works of each of the two labels.
    sizes: dict[str, int]
    segment_length: int
    notes: tuple[str, ...]
    set_aside: tuple[Boilerplate, ...]

    def select_features(self, label: str, kind: FeatureKind) -> list[ContrastFeature]:
        return [entry for entry in self.features if (entry.favours, entry.kind) == (label, kind)]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def contrast_labels(
    corpus: Corpus,
    label: str,
    other: str | None = None,
    *,
    top: int = 20,
    keep_shared_text: bool = False,
) -> Contrast:
    """Find the words, phrases and character n-grams that separate two labels.

    Parameters
    ----------
    corpus : Corpus
        Labelled texts. Each has the same weight; copies, and chunks of one text, count once.
    label : str
        The first label.
    other : str, optional
        The second label. By default, all other labels together, named "not LABEL".
    top : int
        The number of features of each kind to return for each label.
    keep_shared_text : bool
        Whether to keep licenses, mail headers and templates.

    Returns
    -------
    Contrast
        ``features`` has each ``feature`` with its ``kind``, the label that it ``favours``, its
        ``score``, ``zeta`` and ``log_odds``, and its ``rates`` per 1,000 words.

    Raises
    ------
    InputError
        If a label has no text with words, the labels are equal, or `top` is below 1.

    Examples
    --------
    >>> texts = ["upon a hill", "upon the sea", "on a hill", "on the sea"]
    >>> corpus = Corpus.from_texts(texts, labels=["H", "H", "M", "M"])
    >>> contrast_labels(corpus, "H").select_features("H", "word")[0].feature
    'upon'
    """
    if top < 1:
        raise InputError(f"`top` must be 1 or more features, not {top}.")
    label = str(label)
    other = None if other is None else str(other)
    _check_labels(corpus, label, other)
    names = label, f"not {label}" if other is None else other
    notes = []
    if other is None and (unlabelled_count := corpus.labels.count(None)):
        notes.append(f"Documents with no label, which are not used: {unlabelled_count:,}.")
    corpus = corpus.take(
        row
        for row, name in enumerate(corpus.labels)
        if name is not None and (other is None or name in names)
    )
    corpus, boilerplate = remove_boilerplate(corpus, keep_shared_text)
    texts = make_normalized_batch(corpus)
    row_by_content = {
        (corpus.labels[row] == label, texts.digests[row]): row
        for row in texts.canonical_order
        if texts.words.word_counts[row]
    }
    if unused_count := len(corpus) - len(row_by_content):
        notes.append(f"Copies and documents without words, which are not used: {unused_count:,}.")
    codes: dict[tuple[bool, int], int] = {}
    work_labels = find_works(corpus, texts).tolist()
    works = [
        codes.setdefault((is_first, work_labels[row]), len(codes))
        for (is_first, _), row in row_by_content.items()
    ]
    sides = np.array([is_first for is_first, _ in codes], bool)
    sizes = dict(zip(names, (int(sides.sum()), int((~sides).sum())), strict=True))
    for name, size in sizes.items():
        if not size:
            raise InputError(f"The label {name!r} has no text with words; choose another label.")
        if size < _MIN_WORK_COUNT:
            notes.append(f"{name} has too few texts ({size}) to tell its habits from their topics.")
    words = texts.take(np.array([*row_by_content.values()])).words
    segments = Segments.from_texts(words, np.array(works), sides)
    candidates = sorted(
        _list_features(segments, names, top), key=lambda entry: (-entry.score, entry.feature)
    )
    ranks: Counter[tuple[str, str]] = Counter()
    features = []
    for entry in candidates:
        ranks[entry.favours, entry.kind] += 1
        if ranks[entry.favours, entry.kind] <= top:
            features.append(entry)
    return Contrast(tuple(features), sizes, segments.length, tuple(notes), boilerplate)


def _check_labels(corpus: Corpus, label: str, other: str | None) -> None:
    if not isinstance(corpus, Corpus) or not any(corpus.labels):
        raise InputError("The texts have no labels; give a corpus with a label for each text.")
    if corpus.binary:
        raise InputError("A contrast compares words, which binary files lack; omit `binary`.")
    labels = sorted(set(filter(None, corpus.labels)))
    for name in label, other:
        if name is not None and name not in labels:
            listed = ", ".join(map(repr, labels[:_MAX_LISTED_LABELS]))
            suffix = ", ..." if labels[_MAX_LISTED_LABELS:] else ""
            raise InputError(f"{corpus.name} has no label {name!r}; use one of {listed}{suffix}.")
    if label == other or len(labels) == 1:
        raise InputError(f"{label!r} has no other label to contrast with; give two different ones.")


def _list_features(
    segments: Segments, names: tuple[str, str], top: int
) -> Iterator[ContrastFeature]:
    for named in count_named_features(segments.words):
        statistics = segments.compute_statistics(named.counts)
        for sign, name in zip((1, -1), names, strict=True):
            # A feature on which the score and the mean rates disagree favors neither label.
            scores = np.where(sign * statistics.log_odds > 0, sign * statistics.scores, 0)
            columns = np.argsort(-scores, kind="stable")[:top]
            for column in columns[scores[columns] > 0].tolist():
                yield ContrastFeature(
                    named.get_name(column),
                    named.kind,
                    name,
                    float(scores[column]),
                    # Adding zero turns a rounded -0.0 into 0.0.
                    round(float(sign * statistics.zetas[column]), 9) + 0.0,
                    float(sign * statistics.log_odds[column]),
                    dict(zip(names, (1000 * statistics.rates[:, column]).tolist(), strict=True)),
                )
