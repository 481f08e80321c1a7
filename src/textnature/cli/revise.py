"""`textnature revise`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.cluster_options import Encoder, Vectors
from textnature.cli.options import DEFAULT_RUN_OPTIONS, RunOptions
from textnature.cli.terminal import format_table, print_notes
from textnature.exceptions import InputError

if TYPE_CHECKING:
    from textnature.revision.revise import RevisedRun

_MAX_CLUSTER_ROWS = 40


def revise(
    directory: Annotated[
        Path, Parameter(name="DIR", help="The output folder of analyze or cluster.")
    ],
    /,
    *,
    rename: Annotated[
        list[str] | None, Parameter(help="N=NAME: give group N this name. Edits may be repeated.")
    ] = None,
    merge: Annotated[
        list[str] | None, Parameter(help="A,B: merge groups; A keeps its number and name.")
    ] = None,
    split: Annotated[list[str] | None, Parameter(help="N: divide group N in two.")] = None,
    drop: Annotated[
        list[str] | None, Parameter(help="N: remove group N, and leave its rows unassigned.")
    ] = None,
    level: Annotated[
        str | None, Parameter(help="coarser or finer: make that level the main one.")
    ] = None,
    from_table: Annotated[
        Path | None,
        Parameter(name="--from", help="The table, after you changed cluster or cluster_name."),
    ] = None,
    output: Annotated[
        Path | None, Parameter(alias="-o", help="An .xlsx file to which to write the table too.")
    ] = None,
    texts: Annotated[
        Path | None, Parameter(help="The folder that the table lists, if it has moved.")
    ] = None,
    encoder: Encoder = None,
    vectors: Vectors = None,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.revision.revise import revise as revise_run

    with running.execution_context():
        result = revise_run(
            directory,
            rename=_parse_names(rename or []),
            merge=[_parse_numbers("merge", value) for value in merge or ()],
            split=[number for value in split or () for number in _parse_numbers("split", value)],
            drop=[number for value in drop or () for number in _parse_numbers("drop", value)],
            level=level,
            from_table=from_table,
            output=output,
            texts=texts,
            encoder=encoder,
            vectors=vectors,
            seed=running.seed,
            jobs=running.jobs,
        )
    print_notes(*result.notes)
    running.print_result(result.to_dict(), _format_run(result), None)


def _parse_names(values: list[str]) -> dict[int, str]:
    names: dict[int, str] = {}
    for value in values:
        number, separator, name = value.partition("=")
        if not separator or not number.strip().isdecimal():
            raise InputError(
                f"`rename` takes a group's number and name, as in 3=Billing: '{value}'."
            )
        if names.setdefault(int(number), name) != name:
            raise InputError(f"`rename` gives group {int(number)} two names; choose one.")
    return names


def _parse_numbers(parameter: str, value: str) -> list[int]:
    parts = [part.strip() for part in value.split(",")]
    if not all(map(str.isdecimal, parts)):
        raise InputError(f"`{parameter}` takes groups' numbers, as in 3,7, not '{value}'.")
    return list(map(int, parts))


def _format_run(result: "RevisedRun") -> Iterator[str]:
    yield from result.changes or ["No group and no name has changed."]
    rows = [(number, result.sizes[number], name) for number, name in result.names.items()]
    yield from format_table(("Group", "Size", "Name"), rows[:_MAX_CLUSTER_ROWS])
    if len(rows) > _MAX_CLUSTER_ROWS:
        yield f"  and {len(rows) - _MAX_CLUSTER_ROWS:,} more; --json gives them all."
    if unassigned_count := result.assignments.count(None):
        yield f"Documents with no group: {unassigned_count:,}."
    yield f"Wrote {', '.join(map(str, result.paths))}."
