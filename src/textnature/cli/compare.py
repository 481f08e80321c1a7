"""`textnature compare`"""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    MEASURES_HELP,
    CorpusPaths,
    ReadOptions,
    RunOptions,
)
from textnature.cli.terminal import format_table
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io.records import Skipped

if TYPE_CHECKING:
    from textnature.experiments.compare import Comparison

_MAX_NOTES = 10


def compare(
    paths: CorpusPaths,
    /,
    *,
    protocol: Annotated[
        Literal["paper"] | None, Parameter(help="Run the second paper's three algorithms instead.")
    ] = None,
    measure: Annotated[
        list[str] | None,
        Parameter(help=f"Try only these (repeat it, or use commas): {MEASURES_HELP}."),
    ] = None,
    algorithm: Annotated[
        list[str] | None,
        Parameter(help="Try only these: auto, affinity, kmeans, spectral, hierarchical or leiden."),
    ] = None,
    clusters: Annotated[
        int | None, Parameter(help="The number of groups; each finds its own by default.")
    ] = None,
    documents: Annotated[int, Parameter(help="Sample a larger corpus down to this many.")] = 1000,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    if protocol and (measure or algorithm or clusters is not None):
        raise InputError(
            "The paper's protocol fixes --measure, --algorithm and --clusters; leave them out."
        )
    from textnature.experiments import compare as experiment

    corpora = _read_corpora(paths, reading)
    with running.execution_context():
        if protocol:
            result = experiment.run_paper_comparison(
                corpora, documents=documents, seed=running.seed
            )
        else:
            result = experiment.compare_measures(
                corpora,
                measures=_split_commas(measure),
                algorithms=_split_commas(algorithm),
                clusters=clusters,
                documents=documents,
                keep_shared_text=reading.keep_shared_text,
                seed=running.seed,
            )
    lines = [
        *(_format_paper_results(result) if protocol else _format_ranking(result)),
        *result.notes[:_MAX_NOTES],
    ]
    if len(result.notes) > _MAX_NOTES:
        lines.append(f"There are {len(result.notes):,} notes in all; --json lists them.")
    running.print_result(result.to_dict(), lines, _merge_diagnostics(corpora))


def _read_corpora(paths: list[Path], reading: ReadOptions) -> Corpus | dict[str, Corpus]:
    from textnature.io import pan

    if len(paths) == 1 and pan.is_collection(paths[0]):
        return {problem.name: reading.read([problem]) for problem in pan.list_problems(paths[0])}
    return reading.read(paths)


def _merge_diagnostics(corpora: Corpus | Mapping[str, Corpus]) -> Corpus:
    """Return one corpus with the skipped documents and notes of all `corpora`."""
    if isinstance(corpora, Corpus):
        return corpora
    named_corpora = corpora.items()
    return replace(
        next(iter(corpora.values())),
        skipped=tuple(
            Skipped(f"{name}/{entry.id}", entry.reason)
            for name, corpus in named_corpora
            for entry in corpus.skipped
        ),
        notes=tuple(f"{name}: {line}" for name, corpus in named_corpora for line in corpus.notes),
    )


def _split_commas(names: list[str] | None) -> list[str]:
    return [name.strip() for argument in names or () for name in argument.split(",")]


def _describe_sample(result: "Comparison") -> str:
    qualifier = f", as means over {len(result.problems):,} problems" if result.problems else ""
    return f"{result.results[0].documents:,} documents{qualifier}"


def _format_paper_results(result: "Comparison") -> Iterator[str]:
    yield f"The paper's protocol on {_describe_sample(result)}."
    yield "Precision, recall and F match each label with its best group; BCubed's follow."
    yield from format_table(
        ("Algorithm", "Groups", "Precision", "Recall", "F", "BCubed P", "R", "F", "Seconds"),
        (
            (
                trial.algorithm,
                trial.clusters,
                *astuple(trial.scores.best_match),
                *astuple(trial.scores.bcubed),
                trial.seconds,
            )
            for trial in result.results
        ),
    )


def _format_ranking(result: "Comparison") -> Iterator[str]:
    for reduced, title in (
        (False, f"Agreement with the labels of {_describe_sample(result)}, by BCubed F:"),
        (True, "On a reduced sample, where scores are not comparable with others:"),
    ):
        rows = [
            (
                trial.measure,
                trial.algorithm,
                trial.clusters,
                *astuple(trial.scores.bcubed),
                trial.scores.ami,
                trial.seconds,
            )
            for trial in result.results
            if trial.reduced == reduced
        ]
        if rows:
            yield title
            yield from format_table(
                ("Measure", "Algorithm", "Groups", "Precision", "Recall", "F", "AMI", "Seconds"),
                rows,
            )
    best_trial = result.results[0]
    yield f"Best here: cluster --measure {best_trial.measure} --algorithm {best_trial.algorithm}"
