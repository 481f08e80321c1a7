"""The estimated run time of a plan, from a pilot run."""

from collections import Counter
from collections.abc import Callable
from time import process_time

import numpy as np

from textnature.api.tree import quartet_tree
from textnature.compression.libraries import LibraryCompressor
from textnature.experiments.distortion_grid.plan import Plan
from textnature.experiments.distortion_grid.running import iter_distance_matrices
from textnature.measures.registry import Measure
from textnature.text.batch import TextBatch
from textnature.utils.parallel import count_available_cores, get_job_count

# The pilot reads this many bytes of this many documents, so that it ends within seconds.
_PILOT_BYTES = 1 << 21
_PILOT_DOCUMENTS = 200
_PILOT_PAIRS = 4
_PAIR_BYTES = 1 << 19
_WARM_UP_DOCUMENTS = 12


def estimate_seconds(plan: Plan) -> float:
    """Approximate, for idle cores: distorted texts compress at different speeds."""
    # Warm up, to exclude compilation and loading from the measurement.
    _run_pilot(plan, _WARM_UP_DOCUMENTS, 1 << 14)
    matrix_seconds, tree_seconds = _run_pilot(plan, _PILOT_DOCUMENTS, _PILOT_BYTES)
    seconds = 0.0
    for measures, distortion_count in Counter(plan.measures_by_distortion.values()).items():
        other_seconds = [matrix_seconds[measure] for measure in measures if measure.name != "ppm"]
        ppm_seconds = [matrix_seconds[measure] for measure in measures if measure.name == "ppm"]
        ppm_total = sum(ppm_seconds) if plan.length_correction else max(ppm_seconds, default=0)
        seconds += distortion_count * (
            sum(other_seconds) + ppm_total + len(measures) * tree_seconds
        )
    return seconds / min(get_job_count(), count_available_cores())


def _run_pilot(
    plan: Plan, max_documents: int, max_bytes: int
) -> tuple[dict[Measure, float], float]:
    """CPU seconds for a whole matrix of each measure, and for a tree."""
    all_texts = TextBatch.from_corpus(plan.corpus)
    corpus = plan.corpus.take(all_texts.canonical_order[:max_documents])
    fraction = min(1.0, max_bytes / sum(map(len, corpus.texts)))
    texts = TextBatch([text[: 1 + int(fraction * len(text))] for text in corpus.texts])
    total_bytes = sum(map(len, all_texts.encoded))
    byte_ratio = total_bytes / sum(map(len, texts.encoded))
    document_ratio = len(all_texts) / len(texts)

    def time_matrix(measure: Measure) -> float:
        library = measure.compressor
        if not isinstance(library, LibraryCompressor):
            matrix_iterator = iter_distance_matrices(
                corpus, texts, [measure], plan.length_correction
            )
            return byte_ratio * _time_call(lambda: next(matrix_iterator))
        pair_indices = np.resize(np.arange(len(texts)), (_PILOT_PAIRS, 2))
        pairs = [(texts.encoded[x] + texts.encoded[y])[:_PAIR_BYTES] for x, y in pair_indices]
        seconds_per_byte = _time_call(lambda: list(map(library.size, pairs))) / sum(map(len, pairs))
        return seconds_per_byte * total_bytes * (2 * len(all_texts) - 1)

    measures = {*plan.measures, *plan.sweep}
    # One pass at the highest order of ppm also gives the lower orders.
    highest_order_ppm = Measure("ppm", max(measure.order or 1 for measure in measures))
    proxies = {
        measure: highest_order_ppm if measure.name == "ppm" else measure for measure in measures
    }
    seconds = {measure: time_matrix(measure) for measure in set(proxies.values())}
    [matrix] = iter_distance_matrices(corpus, texts, [Measure("ppm", 2)], False)
    tree_seconds = document_ratio**2 * _time_call(lambda: quartet_tree(matrix, plan.seed))
    return {measure: seconds[proxy] for measure, proxy in proxies.items()}, tree_seconds


def _time_call(function: Callable[[], object]) -> float:
    start = process_time()
    function()
    return process_time() - start
