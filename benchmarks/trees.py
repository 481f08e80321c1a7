"""Quartet trees compared with the best known ones, and t-SNE with scikit-learn's.

python -m benchmarks.trees DATA [JOBS]
"""

import json
import sys
import time
from pathlib import Path

from sklearn.manifold import TSNE, trustworthiness

from textnature.api.map import project_matrix
from textnature.api.tree import quartet_tree
from textnature.output.matrices import read_matrix
from textnature.utils.parallel import limit_threads


def time_call(function, *arguments):
    """Return the result, and the formatted wall-clock and CPU seconds."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    result = function(*arguments)
    return result, f"{time.perf_counter() - wall_start:.3f} | {time.process_time() - cpu_start:.3f}"


def benchmark_trees(directory):
    """Both scores use the reference's exact bounds, so that only the costs differ."""
    print("| Matrix | S(T) | Best known | Neighbour joining |")
    print("|---|---|---|---|")
    for name, reference in json.loads((directory / "reference.json").read_text()).items():
        matrix = read_matrix(directory / f"{name}.txt")
        costs = quartet_tree(matrix).cost, reference["cost"], quartet_tree(matrix, method="nj").cost
        cost_range = reference["greatest"] - reference["least"]
        scores = " | ".join(f"{(reference['greatest'] - cost) / cost_range:.7f}" for cost in costs)
        print(f"| {name} | {scores} |")


def benchmark_maps(directory):
    project_matrix(read_matrix(directory / "news-14.txt"))
    matrix = read_matrix(directory / "digits-1000.txt")
    baseline = TSNE(metric="precomputed", init="random", random_state=0)
    print("| t-SNE of digits-1000 | Trustworthiness | Seconds | CPU |\n|---|---|---|---|")
    for name, (points, times) in {
        "textnature": time_call(lambda: project_matrix(matrix).points),
        "scikit-learn": time_call(baseline.fit_transform, matrix.values),
    }.items():
        score = trustworthiness(matrix.values, points, n_neighbors=10, metric="precomputed")
        print(f"| {name} | {score:.4f} | {times} |")


if __name__ == "__main__":
    with limit_threads(int(sys.argv[2]) if sys.argv[2:] else None):
        benchmark_trees(Path(sys.argv[1]) / "matrices")
    print()
    benchmark_maps(Path(sys.argv[1]) / "matrices")
