"""`textnature nature`"""

from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from textnature.cli.nature_grid import DEFAULT_GRID_OPTIONS, GridOptions, run_grid_command
from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    CorpusPaths,
    LengthCorrection,
    ReadOptions,
    RunOptions,
)
from textnature.exceptions import InputError

if TYPE_CHECKING:
    from textnature.stats.verdict import Verdict


def nature(
    paths: CorpusPaths,
    /,
    *,
    protocol: Annotated[
        Literal["paper"] | None,
        Parameter(help="In place of the verdict, score a tree for each of a grid of distortions."),
    ] = None,
    measure: Annotated[
        list[str] | None,
        Parameter(
            help="ppm[:ORDER], ppmd[:ORDER], lzma, bzip2 or deflate; ppm:6 by default. "
            "With --protocol paper it may be repeated."
        ),
    ] = None,
    length_correction: LengthCorrection = None,
    grid: GridOptions = DEFAULT_GRID_OPTIONS,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    measures = measure or ["ppm:6"]
    if protocol:
        run_grid_command(paths, measures, bool(length_correction), grid, reading, running)
        return
    if len(measures) > 1:
        raise InputError("The verdict takes one --measure; give one, or add --protocol paper.")
    if set_options := grid.list_set_options():
        raise InputError(
            f"{set_options[0]} belongs to --protocol paper; add that, or leave it out."
        )

    from textnature.api.nature import nature as compute_verdict

    corpus = reading.read(paths)
    with running.execution_context():
        verdict = compute_verdict(
            corpus,
            measure=measures[0],
            length_correction=length_correction is not False,
            keep_shared_text=reading.keep_shared_text,
            seed=running.seed,
        )
    running.print_result(verdict.to_dict(), format_verdict(verdict, corpus.label_source), corpus)


def format_verdict(verdict: "Verdict", label_source: str | None) -> list[str]:
    sample = verdict.sample
    documents = f"{sample.documents:,}"
    if sample.documents < sample.of:
        documents = f"{documents} of the {sample.of:,}"
    basis = f"the labels from {label_source}" if verdict.basis == "labels" else "no labels"
    if label_source and verdict.basis != "labels":
        basis = (
            "not the labels, which leave no groups to compare: two labels each need two different "
            "texts that have no other label"
        )
    words = f", about {sample.words:,} words of each," if sample.words > 1 else ""
    return [
        f"Verdict: {verdict.verdict}",
        f"  {verdict.explanation}",
        f"  {verdict.advice}",
        f"  Based on {documents} documents{words} and {basis}.",
    ]
