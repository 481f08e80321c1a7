"""The output directory of a distortion grid: tidy tables and figures."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from textnature.api.map import project_matrix
from textnature.api.tree import quartet_tree
from textnature.experiments.distortion_grid.plan import UNDISTORTED, Cell, Plan
from textnature.experiments.distortion_grid.running import GridResult
from textnature.experiments.distortion_grid.scores import Trial
from textnature.figures.grid import render_errors, render_orders, render_relative_dsc
from textnature.figures.map import render_map
from textnature.figures.tree import render_tree
from textnature.linalg.distance_matrix import Distances
from textnature.output.table import encode_csv
from textnature.storage.destinations import check_output_directory
from textnature.storage.writing import write_directory
from textnature.text.distortions import TECHNIQUES
from textnature.utils.progress import track_stage


def check_grid_directory(
    directory: Path, plan: Plan, suffixes: Sequence[str], inputs: Collection[Path]
) -> None:
    """Raise the errors of `write_grid` before the grid is computed."""
    check_output_directory(directory, _get_renderers(plan, suffixes), "nature", inputs)


def write_grid(
    directory: Path, result: GridResult, suffixes: Sequence[str], inputs: Collection[Path] = ()
) -> None:
    renderers = _get_renderers(result.plan, suffixes)
    contents = {}
    with track_stage("Drawing figures", len(renderers)) as advance:
        for name, render in renderers.items():
            contents[name] = render(result)
            advance()
    write_directory(directory, contents, "nature", inputs)


def _get_renderers(plan: Plan, suffixes: Sequence[str]) -> dict[str, Callable[[GridResult], bytes]]:
    figures: dict[str, Callable[..., bytes]] = {
        "dsc-relative": render_relative_dsc,
        "orders": render_orders,
    }
    for measure in map(str, plan.measures):
        figures[f"errors-{measure.replace(':', '')}"] = partial(render_errors, measure=measure)
    for cell in plan.examples:
        name = "undistorted" if cell == UNDISTORTED else cell.technique
        figures[f"trees/{name}"] = partial(_render_cell_tree, cell=cell)
        figures[f"maps/{name}"] = partial(_render_cell_map, cell=cell)
    return {
        "grid.json": lambda result: json.dumps(result.to_dict(), indent=2).encode(),
        "trials.csv": _encode_trials,
        "summary.csv": _encode_summary,
        "orders.csv": _encode_orders,
        **{
            name + suffix: partial(draw, suffix=suffix)
            for name, draw in figures.items()
            for suffix in suffixes
        },
    }


def _encode_trials(result: GridResult) -> bytes:
    rows = ([*trial, trial.measure in result.plan.past_window] for trial in result.scores.trials)
    return encode_csv([*Trial._fields, "past_window"], rows)


def _encode_summary(result: GridResult) -> bytes:
    scores = result.scores
    return encode_csv(
        ["measure", "technique", "clustering_error", "dsc", "dsc_relative", "past_window"],
        (
            [
                measure,
                technique,
                scores.mean(measure, technique, "clustering_error"),
                scores.mean(measure, technique),
                relative.get(technique, 0.0),
                measure in result.plan.past_window,
            ]
            for measure, relative in scores.dsc_relative.items()
            for technique in TECHNIQUES
        ),
    )


def _encode_orders(result: GridResult) -> bytes:
    mean = result.scores.mean
    return encode_csv(
        ["measure", "order", "clustering_error", "dsc"],
        (
            [measure, order, mean(measure, "oo", "clustering_error"), mean(measure, "oo")]
            for order, measure in result.scores.sweep.items()
        ),
    )


def _render_cell_tree(result: GridResult, suffix: str, cell: Cell) -> bytes:
    return render_tree(quartet_tree(_get_cell_distances(result, cell), result.plan.seed), suffix)


def _render_cell_map(result: GridResult, suffix: str, cell: Cell) -> bytes:
    return render_map(
        project_matrix(_get_cell_distances(result, cell), seed=result.plan.seed), suffix
    )


def _get_cell_distances(result: GridResult, cell: Cell) -> Distances:
    """Return the distances of `cell`, with the distortion in `measure` for figure captions."""
    measure = result.plan.format_measure(result.scores.measures[0])
    distortion = (
        "undistorted" if cell == UNDISTORTED else f"{cell.technique.upper()} at {cell.level:g}"
    )
    return replace(result.examples[cell], measure=f"{measure}, {distortion}")
