"""`textnature score`"""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.options import DEFAULT_RUN_OPTIONS, HeaderRow, RunOptions
from textnature.cli.terminal import format_table

if TYPE_CHECKING:
    from textnature.api.score import VerificationReport


def score(
    truth: Annotated[
        Path, Parameter(help="A table of ids and labels, a labelled folder, or a PAN collection.")
    ],
    predicted: Annotated[
        Path, Parameter(help="A table of ids and groups, such as a clusters.csv, or PAN answers.")
    ],
    /,
    *,
    header: HeaderRow = None,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.score import VerificationReport, score_files

    result = score_files(truth, predicted, header)
    if isinstance(result, VerificationReport):
        running.print_result(result.to_dict(), _format_verification(result), None)
        return
    scores = result.scores
    qualifier = f", as means over {len(result.problems):,} problems" if result.problems else ""
    lines = [
        f"Scores of {result.documents:,} documents{qualifier}:",
        *format_table(
            ("", "Precision", "Recall", "F"),
            [("BCubed", *astuple(scores.bcubed)), ("Best match", *astuple(scores.best_match))],
        ),
        f"Adjusted Rand index: {scores.ari:.3f}",
        f"Adjusted mutual information: {scores.ami:.3f}",
    ]
    if result.average_precision is not None:
        lines.append(f"Average precision of the ranked pairs: {result.average_precision:.3f}")
    running.print_result(result.to_dict(), [*lines, *result.notes], None)


def _format_verification(result: "VerificationReport") -> Iterator[str]:
    scores = result.scores
    yield f"Scores of {result.documents:,} problems, {scores.undecided:,} of them undecided:"
    yield f"c@1: {scores.c_at_1:.3f}"
    if scores.auc is None:
        yield "AUC is undefined, since all problems have the same true answer."
    else:
        yield f"AUC: {scores.auc:.3f}"
        yield f"AUC times c@1: {scores.final_score:.3f}"
    yield from result.notes
