"""A matrix, a tree and its scores for every distortion of a plan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, cast, get_args

import numpy as np

from textnature.api.tree import quartet_tree
from textnature.compression.libraries import LibraryCompressor
from textnature.compression.ppm.lengths import compute_code_lengths
from textnature.corpus.corpus import Corpus
from textnature.experiments.distortion_grid.plan import Cell, Distortion, Plan
from textnature.experiments.distortion_grid.scores import GridScores, Score, Trial
from textnature.linalg.distance_matrix import Distances
from textnature.measures.registry import Measure
from textnature.text.batch import TextBatch
from textnature.text.distortions import TECHNIQUES
from textnature.utils.parallel import get_job_count, limit_threads, map_parallel, map_processes
from textnature.utils.tasks import MapFunction, Scheduler, map_serial, run_tasks

# Above this much text across all workers, they compute one matrix at a time to save memory.
_MAX_CONCURRENT_BYTES = 1 << 26
_DESCRIPTION = "Distorting texts and scoring their trees"

# A distortion, its measures, and whether to return the first measure's matrix.
_Task: TypeAlias = tuple[Distortion, tuple[Measure, ...], bool]
# The clustering error and DSC of each measure, and the first measure's matrix if requested.
_Outcome: TypeAlias = tuple[dict[Measure, tuple[int, float]], Distances | None]


@dataclass(frozen=True, eq=False)
class GridResult:
    """The result of `run_grid`.

    Attributes
    ----------
    plan : Plan
        The plan that was run.
    scores : GridScores
        The scores of every tree, and their summaries `dsc_relative` and `dsc_by_order`.
    examples : dict of Cell to Distances
        The first measure's matrix for each of `plan.examples`.
    """

    plan: Plan
    scores: GridScores
    examples: dict[Cell, Distances]

    def to_dict(self) -> dict[str, Any]:
        plan = self.plan
        scores = self.scores
        return {
            "dsc_relative": scores.dsc_relative,
            "dsc_by_order": {str(order): dsc for order, dsc in scores.dsc_by_order.items()},
            "order_measure": plan.sweep[0].name,
            **{
                score: {
                    measure: {
                        technique: scores.mean(measure, technique, score)
                        for technique in TECHNIQUES
                    }
                    for measure in scores.measures
                }
                for score in get_args(Score)
            },
            "levels": plan.levels,
            "repeats": plan.repeats,
            "frequencies": plan.frequencies,
            "length_corrected": plan.length_correction,
            "past_window": plan.past_window,
            "seed": plan.seed,
        }


def run_grid(plan: Plan, jobs: int | None = None, scheduler: Scheduler = None) -> GridResult:
    """Build and score a tree for every distortion and measure of a plan.

    Parameters
    ----------
    plan : Plan
        The result of `plan_grid`.
    jobs : int, optional
        Maximum number of cores.
    scheduler : distributed.Client or str, optional
        A Dask client or scheduler address, whose workers process the distortions.

    Returns
    -------
    GridResult
        The scores, and the matrices of the plan's example cells.

    Raises
    ------
    InputError
        If `jobs` is out of range or `scheduler` is unreachable.
    """
    example_distortions = {plan.cells[cell] for cell in plan.examples}
    measures_by_distortion = plan.measures_by_distortion
    tasks = [
        (distortion, measures, distortion in example_distortions)
        for distortion, measures in measures_by_distortion.items()
    ]
    with limit_threads(jobs):
        outcomes = dict(
            zip(measures_by_distortion, _score_distortions(plan, tasks, scheduler), strict=True)
        )
    trials = [
        Trial(str(measure), *cell, *scores)
        for cell, distortion in plan.cells.items()
        for measure, scores in outcomes[distortion][0].items()
        if measure in plan.measures or cell.technique == "oo"
    ]
    trials.sort(key=lambda trial: (trial.measure, TECHNIQUES.index(trial.technique)))
    sweep = {cast("int", measure.order): str(measure) for measure in plan.sweep}
    return GridResult(
        plan,
        GridScores(tuple(trials), tuple(map(str, plan.measures)), sweep),
        {cell: cast("Distances", outcomes[plan.cells[cell]][1]) for cell in plan.examples},
    )


def iter_distance_matrices(
    corpus: Corpus, texts: TextBatch, measures: Sequence[Measure], length_correction: bool
) -> Iterator[Distances]:
    """Yield each measure's matrix of `texts`, with the ids and labels of `corpus`."""
    orders = [measure.order for measure in measures if measure.name == "ppm" and measure.order]
    # All orders of ppm share one pass.
    lengths_by_order = (
        compute_code_lengths(texts.encoded, None, orders)
        if orders and not length_correction
        else {}
    )
    for measure in measures:
        if measure.name == "ppm" and measure.order in lengths_by_order:
            values = lengths_by_order[measure.order].compute_ncd(np.diag_indices(len(texts)))
        else:
            values = measure.fit_distance(texts, length_correction).compute_matrix(
                np.arange(len(texts))
            )
        yield Distances(values, corpus.ids, corpus.labels, str(measure))


def _score_distortions(plan: Plan, tasks: list[_Task], scheduler: Scheduler) -> Iterator[_Outcome]:
    corpus = plan.corpus
    compressors = [measure.compressor for measure in plan.measures]
    map_function: MapFunction = map_parallel
    if get_job_count() * sum(map(len, corpus.texts)) > _MAX_CONCURRENT_BYTES:
        map_function = map_serial
    elif any(
        isinstance(compressor, LibraryCompressor) and compressor.holds_gil
        for compressor in compressors
    ):
        map_function = map_processes
    settings = plan.distortions.compute_fingerprint(), plan.length_correction, plan.seed
    keyed_tasks = [((settings, corpus.ids, corpus.labels, task), task) for task in tasks]
    return run_tasks(
        partial(_score_distortion, plan), keyed_tasks, _DESCRIPTION, scheduler, map_function
    )


def _score_distortion(plan: Plan, task: _Task) -> _Outcome:
    distortion, measures, keep_matrix = task
    texts = plan.distortions.apply(*distortion)
    scores = {}
    example = None
    distance_matrices = iter_distance_matrices(plan.corpus, texts, measures, plan.length_correction)
    for measure, matrix in zip(measures, distance_matrices, strict=True):
        tree = quartet_tree(matrix, plan.seed)
        # The plan has checked that there are labels to score by.
        scores[measure] = cast("tuple[int, float]", (tree.clustering_error, tree.dsc))
        if keep_matrix and measure == measures[0]:
            example = matrix
    return scores, example
