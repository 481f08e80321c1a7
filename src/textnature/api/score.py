"""Scores of predicted clusters or verification answers against the truth, read from files."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import product
from math import isnan
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import CLUSTERS_FILENAME, pan
from textnature.io.tables.label_table import find_added_column, index_labels, read_table
from textnature.io.tables.options import LABEL_NAMES, TableOptions
from textnature.io.tables.table import Table
from textnature.metrics.partitions import Scores, average_scores, score_partition
from textnature.metrics.ranking import compute_average_precision
from textnature.metrics.verification import VerificationScores, score_verification

Labels: TypeAlias = Mapping[str, str | None]

_TRUE_COLUMNS = ("label", *sorted(LABEL_NAMES - {"label"}))
_PREDICTED_COLUMNS = ("cluster", "predicted_label")


@dataclass(frozen=True)
class ScoreReport:
    """With several `problems`, the scores are their means."""

    scores: Scores
    # None unless the prediction ranks pairs.
    average_precision: float | None
    documents: int
    problems: Mapping[str, "ScoreReport"]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_inline_scores)


@dataclass(frozen=True)
class VerificationReport:
    scores: VerificationScores
    documents: int
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_inline_scores)


def _inline_scores(items: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(items)
    return {**fields.pop("scores", {}), **fields}


def score_files(
    truth: Path, predicted: Path, header: int | None = None
) -> ScoreReport | VerificationReport:
    """Each path is a table of ids and labels, a labelled directory, or PAN's truth or answers.

    `header` is the header row, or 0 for none, of a table whose label column is not found by name.
    """
    truth_file = truth / pan.TRUTH_FILE_NAME if truth.is_dir() else truth
    if pan.is_verification_truth(truth_file):
        answers_file = predicted / pan.ANSWERS_FILE_NAME if predicted.is_dir() else predicted
        return _score_answers(truth_file, answers_file)
    truth_directory = truth / "truth" if (truth / "truth").is_dir() else truth
    names = [problem.name for problem in pan.list_problems(truth_directory)]
    if not names:
        return _score_problem(truth, predicted, header)
    _check_same_ids(
        names, [problem.name for problem in pan.list_problems(predicted)], truth, predicted
    )
    problems = {name: _score_problem(truth_directory / name, predicted / name) for name in names}
    precisions = [problem.average_precision for problem in problems.values()]
    known_precisions = [precision for precision in precisions if precision is not None]
    notes = [f"{name}: {note}" for name, problem in problems.items() for note in problem.notes]
    if 0 < len(known_precisions) < len(names):
        notes.append(
            f"Problems with no {pan.RANKING_FILE_NAME}, which score 0: {precisions.count(None)}."
        )
    return ScoreReport(
        average_scores([problem.scores for problem in problems.values()]),
        fmean(precision or 0 for precision in precisions) if known_precisions else None,
        sum(problem.documents for problem in problems.values()),
        problems,
        tuple(notes),
    )


def _score_answers(truth: Path, predicted: Path) -> VerificationReport:
    is_same = pan.read_verification_truth(truth)
    answers = pan.read_verification_answers(predicted)
    probabilities = dict.fromkeys(is_same, 0.5) | answers
    _check_same_ids(is_same, probabilities, truth, predicted)
    missing_count = len(is_same) - len(answers)
    notes = [f"Problems with no answer, which count as undecided: {missing_count:,}."]
    scores = score_verification(list(is_same.values()), list(probabilities.values()))
    return VerificationReport(scores, len(is_same), tuple(notes if missing_count else ()))


def _score_problem(truth: Path, predicted: Path, header: int | None = None) -> ScoreReport:
    pairs = list(
        product(
            _read_labels(truth, _TRUE_COLUMNS + _PREDICTED_COLUMNS, header),
            _read_labels(predicted, _PREDICTED_COLUMNS + _TRUE_COLUMNS, header),
        )
    )
    # Take the first pair with any common id, so that partly different ids raise an error instead of
    # matching by row number.
    true_labels, predicted_labels = next(
        (pair for pair in pairs if pair[0].keys() & pair[1].keys()), pairs[0]
    )
    _check_same_ids(true_labels, predicted_labels, truth, predicted)
    labelled_ids = [id for id, label in true_labels.items() if label is not None]
    if not labelled_ids:
        raise InputError(f"{truth} has no labels; give each id its true label.")
    notes = []
    if len(labelled_ids) < len(true_labels):
        notes.append(
            "Documents with no true label, which are not scored: "
            f"{len(true_labels) - len(labelled_ids):,}."
        )
    if unassigned_count := sum(predicted_labels[id] is None for id in labelled_ids):
        notes.append(
            f"Documents with no predicted group, each scored as alone: {unassigned_count:,}."
        )
    cluster_labels: list[Hashable] = [predicted_labels[id] or (id,) for id in labelled_ids]
    scores = score_partition([true_labels[id] for id in labelled_ids], cluster_labels)
    ranking_score = _score_ranking(true_labels, predicted)
    return ScoreReport(scores, ranking_score, len(labelled_ids), {}, tuple(notes))


def _read_labels(path: Path, columns: tuple[str, ...], header: int | None) -> Sequence[Labels]:
    """The labels by id, once for each way to identify the documents."""
    if (path / pan.CLUSTERING_FILE_NAME).is_file():
        return [pan.read_clustering(path)]
    if (path / CLUSTERS_FILENAME).is_file():
        path /= CLUSTERS_FILENAME
    if path.is_dir():
        corpus = Corpus.read(path)
        if not any(corpus.labels):
            raise InputError(
                f"{path} has no labels and no {pan.CLUSTERING_FILE_NAME}; "
                "pass a table of ids and labels."
            )
        skipped = dict.fromkeys(document.id for document in corpus.skipped)
        return [{**dict(zip(corpus.ids, corpus.labels, strict=True)), **skipped}]
    table = _read_label_table(path, columns, header)
    column = find_added_column(table, columns)
    if column is None and len(table.header) != 2:
        raise InputError(f"{path} has no column of groups; give it the columns id and label.")
    return index_labels(str(path), table, 1 if column is None else column)


def _read_label_table(path: Path, columns: tuple[str, ...], header: int | None) -> Table:
    if header is not None:
        with suppress(InputError):
            if find_added_column(table := read_table(path, TableOptions()), columns) is not None:
                return table
    return read_table(path, TableOptions(header=header))


def _score_ranking(true_labels: Labels, predicted: Path) -> float | None:
    if not (predicted / pan.RANKING_FILE_NAME).is_file():
        return None
    links = pan.read_ranking(predicted)
    for first_id, second_id, score in links:
        if first_id not in true_labels or second_id not in true_labels or isnan(score):
            raise InputError(
                f"{predicted / pan.RANKING_FILE_NAME} has a link "
                f"({first_id}, {second_id}, {score}) that cannot be ranked; "
                "each link needs two of the problem's ids and a number."
            )
    known_labels = {id: label for id, label in true_labels.items() if label is not None}
    known_links = [link for link in links if {*link[:2]} <= known_labels.keys()]
    return compute_average_precision(known_labels, known_links)


def _check_same_ids(
    true_ids: Collection[str], predicted_ids: Collection[str], truth: Path, predicted: Path
) -> None:
    for missing_ids, source_path, target_path in (
        (set(true_ids) - set(predicted_ids), truth, predicted),
        (set(predicted_ids) - set(true_ids), predicted, truth),
    ):
        if missing_ids:
            suffix = f" and {len(missing_ids) - 1:,} more" if len(missing_ids) > 1 else ""
            raise InputError(
                f"{target_path} lacks '{min(missing_ids)}'{suffix}, which {source_path} has; "
                "give both the same ids."
            )
