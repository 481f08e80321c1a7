"""Parallel evaluation of several measures on the same texts."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from textnature.measures.registry import Measure
from textnature.text.batch import TextBatch
from textnature.utils.parallel import map_parallel
from textnature.utils.tasks import map_serial

Result = TypeVar("Result")


def evaluate_measures(
    evaluate: Callable[[Measure], Result], measures: Sequence[Measure], texts: TextBatch
) -> list[Result]:
    """Evaluate vector measures in parallel, then compressors serially, as each uses all cores."""
    compressors = [measure for measure in measures if measure.compressor]
    vector_measures = [measure for measure in measures if not measure.compressor]
    if vector_measures:
        _ = texts.words, texts.language  # Fill the caches once, not in every thread.
    results = map_parallel(evaluate, vector_measures, "Trying measures")
    results += map_serial(evaluate, compressors, "Trying compressors")
    result_by_measure = dict(zip(vector_measures + compressors, results, strict=True))
    return [result_by_measure[measure] for measure in measures]
