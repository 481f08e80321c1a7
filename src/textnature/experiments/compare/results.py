"""The result of a comparison, on one corpus or averaged over several."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from statistics import fmean
from typing import Any, Self

from textnature.corpus.corpus import Corpus
from textnature.metrics.partitions import Scores, average_scores, score_partition
from textnature.utils.arrays import Ints
from textnature.utils.progress import track_stage


@dataclass(frozen=True)
class Trial:
    """One algorithm on one measure. Over several corpora `documents` is a sum; the rest, means."""

    measure: str
    algorithm: str
    scores: Scores
    clusters: float
    documents: int
    # The algorithm's run time, excluding the fit of the measure.
    seconds: float = field(compare=False)
    # Whether it ran on the smaller sample for slow compressors.
    reduced: bool = False

    @classmethod
    def from_labels(
        cls, measure: str, algorithm: str, corpus: Corpus, cluster_labels: Ints, seconds: float
    ) -> Self:
        predicted_labels = cluster_labels.tolist()
        scores = score_partition(corpus.labels, predicted_labels)
        return cls(measure, algorithm, scores, len(set(predicted_labels)), len(corpus), seconds)


@dataclass(frozen=True)
class Comparison:
    """`results` are sorted by descending BCubed F, with those on a reduced sample last."""

    results: tuple[Trial, ...]
    # Sentences for the user on what was sampled or left out.
    notes: tuple[str, ...]
    # For a collection, the comparison on each of its corpora.
    problems: Mapping[str, "Comparison"] = field(default_factory=dict, repr=False)

    @classmethod
    def from_trials(cls, trials: Iterable[Trial], notes: Iterable[str]) -> Self:
        sorted_trials = sorted(trials, key=lambda trial: (trial.reduced, -trial.scores.bcubed.f))
        return cls(tuple(sorted_trials), tuple(notes))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_inline_scores)


def _inline_scores(items: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(items)
    scores = fields.pop("scores", {})
    return {**fields, **scores}


def compare_corpora(
    corpora: Corpus | Mapping[str, Corpus], compare_corpus: Callable[[Corpus], Comparison]
) -> Comparison:
    """The comparison on one corpus, or the mean of those on several."""
    # Import now, to exclude the import from the first algorithm's time.
    import_module("sklearn.cluster")
    if isinstance(corpora, Corpus):
        return compare_corpus(corpora)
    problems = {}
    with track_stage("Comparing on each problem", len(corpora)) as advance:
        for name, corpus in corpora.items():
            problems[name] = compare_corpus(corpus)
            advance()
    trials_by_method: dict[tuple[str, str], list[Trial]] = {}
    for problem in problems.values():
        for trial in problem.results:
            trials_by_method.setdefault((trial.measure, trial.algorithm), []).append(trial)
    notes = (f"{name}: {note}" for name, problem in problems.items() for note in problem.notes)
    mean_trials = map(_average_trials, trials_by_method.values())
    return replace(Comparison.from_trials(mean_trials, notes), problems=problems)


def _average_trials(trials: Sequence[Trial]) -> Trial:
    return replace(
        trials[0],
        scores=average_scores([trial.scores for trial in trials]),
        clusters=fmean(trial.clusters for trial in trials),
        documents=sum(trial.documents for trial in trials),
        seconds=fmean(trial.seconds for trial in trials),
        reduced=any(trial.reduced for trial in trials),
    )
