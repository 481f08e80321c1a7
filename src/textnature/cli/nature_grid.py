"""`textnature nature --protocol paper`"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from textnature.cli.options import (
    FrequencyList,
    PastWindow,
    ReadOptions,
    RunOptions,
    SchedulerAddress,
    list_inputs,
)
from textnature.cli.terminal import format_table, print_notes
from textnature.exceptions import InputError

if TYPE_CHECKING:
    from textnature.experiments.distortion_grid.plan import Plan
    from textnature.experiments.distortion_grid.running import GridResult


@Parameter(name="*", group="With --protocol paper")
@dataclass(frozen=True, kw_only=True)
class GridOptions:
    output: Annotated[
        Path | None, Parameter(alias="-o", help="A folder for the tables and figures.")
    ] = None
    format: Annotated[
        list[Literal["svg", "pdf", "png"]] | None,
        Parameter(help="The figures' format; svg by default. May be repeated."),
    ] = None
    levels: Annotated[
        str | None,
        Parameter(
            help="Levels of masking, such as 0.3,0.6,0.9, or a number of even steps from 0 to 1; "
            "10 steps by default."
        ),
    ] = None
    repeats: Annotated[
        int | None, Parameter(help="Shuffles for each technique and level; 12 by default.")
    ] = None
    frequencies: FrequencyList = None
    past_window: PastWindow = False
    scheduler: SchedulerAddress = None

    def list_set_options(self) -> list[str]:
        """Return the names of the options that differ from their defaults."""
        names = (
            name
            for name, value in asdict(self).items()
            if value != getattr(DEFAULT_GRID_OPTIONS, name)
        )
        return [f"--{name.replace('_', '-')}" for name in names]


DEFAULT_GRID_OPTIONS = GridOptions()


def run_grid_command(
    paths: list[Path],
    measures: list[str],
    length_correction: bool,
    grid: GridOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    from textnature.experiments.distortion_grid.plan import LEVELS, REPEATS, plan_grid
    from textnature.experiments.distortion_grid.running import run_grid
    from textnature.experiments.distortion_grid.timing import estimate_seconds
    from textnature.output.grid import check_grid_directory, write_grid

    if grid.format and not grid.output:
        raise InputError("--format has no figures to apply to; name a directory for them with -o.")
    levels = LEVELS if grid.levels is None else _parse_levels(grid.levels)
    suffixes = [f".{name}" for name in grid.format or ["svg"]]
    corpus = reading.read(paths)
    inputs = list_inputs(corpus, grid.frequencies)
    with running.execution_context():
        plan = plan_grid(
            corpus,
            measures,
            levels=levels,
            repeats=REPEATS if grid.repeats is None else grid.repeats,
            frequencies=grid.frequencies,
            length_correction=length_correction,
            past_window=grid.past_window,
            seed=running.seed,
        )
        if grid.output:
            check_grid_directory(grid.output, plan, suffixes, inputs)
        print_notes(_format_time_estimate(plan, estimate_seconds(plan)))
        result = run_grid(plan, scheduler=grid.scheduler)
        lines = list(_format_scores(result))
        if grid.output:
            write_grid(grid.output, result, suffixes, inputs)
            lines += ["", f"Wrote the tables and figures to {grid.output}."]
    running.print_result(result.to_dict(), lines, corpus)


def _parse_levels(text: str) -> list[float]:
    """Parse a step count or a list of masking levels. "1" is the level 1.0."""
    from textnature.experiments.distortion_grid.plan import MAX_LEVELS

    if text in map(str, range(2, MAX_LEVELS)):
        return [step / int(text) for step in range(int(text) + 1)]
    try:
        return [float(level) for level in text.split(",")]
    except ValueError as error:
        raise InputError(
            f"Cannot read --levels {text!r}; give levels such as 0.3,0.6,0.9, or a number of steps."
        ) from error


def _format_time_estimate(plan: "Plan", seconds: float) -> str:
    if seconds < 90:
        duration = "a few seconds" if seconds < 10 else f"about {round(seconds, -1):.0f} seconds"
    elif seconds < 90 * 60:
        duration = f"about {seconds / 60:.0f} minutes"
    else:
        duration = f"about {seconds / 3600:,.0f} hours"
    advice = " Fewer --levels or --repeats make it shorter." if seconds >= 90 else ""
    return (
        f"Scoring {len(plan.measures_by_distortion):,} distortions of "
        f"{len(plan.corpus):,} documents; estimated time: {duration}.{advice}"
    )


def _format_scores(result: "GridResult") -> Iterator[str]:
    from textnature.text.distortions import TECHNIQUES

    plan = result.plan
    scores = result.scores
    levels = ", ".join(f"{level:g}" for level in plan.levels if level)
    yield f"Means over levels {levels} of {plan.frequencies}:"
    rows = []
    for measure, relative in scores.dsc_relative.items():
        for technique in TECHNIQUES:
            repeat_scores = scores.compute_relative_dsc_by_repeat(measure, technique)
            rows.append(
                [
                    plan.format_measure(measure),
                    technique.upper(),
                    scores.mean(measure, technique, "clustering_error"),
                    scores.mean(measure, technique),
                    relative.get(technique, 0.0),
                    f"{min(repeat_scores):.3f} to {max(repeat_scores):.3f}"
                    if len(repeat_scores) > 1
                    else "",
                ]
            )
    range_header = f"in {plan.repeats} repeats" if plan.repeats > 1 else ""
    yield from format_table(
        ["measure", "technique", "clustering error", "DSC", "DSC^r", range_header], rows
    )
    yield "  OO only masks. RPA shuffles the masks, RPRW the remaining words, RPE everything."
    yield "  DSC^r is 0 where a shuffle does no harm, and rises with the harm."
    yield "  One tree is noisy; without --protocol, nature gives a verdict with an interval."
    yield ""
    best_orders = scores.best_orders if len(scores.best_orders) < len(scores.sweep) else []
    yield f"Under OO, by the order of {plan.sweep[0].name}:"
    yield from format_table(
        ["order", "clustering error", "DSC", ""],
        (
            [
                order,
                scores.mean(measure, "oo", "clustering_error"),
                scores.mean(measure, "oo"),
                "best" if order in best_orders else "",
            ]
            for order, measure in scores.sweep.items()
        ),
    )
