"""The second paper's Table 4, compared with its protocol on all PAN 2017 training problems."""

from pathlib import Path
from statistics import fmean, stdev

from benchmarks.replication.cache import load_or_compute
from benchmarks.replication.markdown import format_list, format_table, join_blocks, wrap_paragraph
from textnature.corpus.corpus import Corpus
from textnature.experiments.compare import run_paper_comparison
from textnature.io import pan
from textnature.metrics.partitions import average_scores, score_partition

TITLES = {
    "affinity": "Affinity Propagation",
    "kmeans": "K-Means",
    "spectral": "Spectral Clustering",
}
METRICS = ("precision", "recall", "f")
# As printed: precision, recall, F and seconds.
TABLE_4 = {
    "affinity": (0.704, 0.606, 0.651, 0.148),
    "kmeans": (0.619, 0.747, 0.677, 0.342),
    "spectral": (0.694, 0.833, 0.758, 0.317),
}
# The two problems that Tables 1 to 3 show, and the same four figures as printed for each.
EXAMPLES = ("problem001", "problem027")
TABLES_1_TO_3 = {
    "affinity": ((0.750, 0.554, 0.624, 0.1387), (0.678, 0.658, 0.616, 0.1589)),
    "kmeans": ((0.576, 0.720, 0.616, 0.2784), (0.663, 0.774, 0.615, 0.4063)),
    "spectral": ((0.532, 0.844, 0.556, 0.2949), (0.867, 0.823, 0.822, 0.3463)),
}


def render_section(data_directory: Path) -> str:
    corpora = {
        path.name: Corpus.read(path) for path in pan.list_problems(data_directory / "pan17-train")
    }
    inputs = [(corpus.texts, corpus.labels) for corpus in corpora.values()]
    run = load_or_compute("second-paper", inputs, lambda: run_paper_comparison(corpora).to_dict())
    means = _index_by_algorithm(run)
    problems = {name: _index_by_algorithm(problem) for name, problem in run["problems"].items()}
    singleton_scores = average_scores(
        [score_partition(problem.labels, problem.ids) for problem in corpora.values()]
    )
    return join_blocks(
        "## The second paper",
        wrap_paragraph(f"""
            `textnature compare DATA/pan17-train --protocol paper` runs its pipeline on all
            {len(corpora)} problems. The paper does not say how it scores groups. The nearest
            reading matches each true group with its best cluster and averages; BCubed is PAN's own
            score. Seconds are for one problem, on different machines, so compare only their order.
        """),
        "### Table 4",
        format_table(
            ("Algorithm", "Source", "Precision", "Recall", "F", "Seconds"),
            (row for name in TITLES for row in _build_rows(name, means[name])),
        ),
        wrap_paragraph(f"""
            For scale, leaving every text alone has a BCubed F of {singleton_scores.bcubed.f:.3f}.
        """),
        "### Claims",
        format_table(("The paper says", "Holds", "We find"), _evaluate_claims(means, problems)),
        "### The problems of Tables 1 to 3",
        format_table(
            ("Algorithm", "Problem", "Paper's F", "Our F", "Our groups"),
            (
                (TITLES[name], problem, published[2], result["best_match"]["f"], result["clusters"])
                for name in TITLES
                for problem, published in zip(EXAMPLES, TABLES_1_TO_3[name], strict=True)
                for result in [problems[problem][name]]
            ),
        ),
        wrap_paragraph(f"""
            The paper finds 5 groups in both. Its scores cannot all be recomputed: Tables 1 and 2
            print the same partition of the first problem with different scores. The precision,
            recall and seconds of Table 4 all lie within
            {_compute_max_example_deviation():.3f} of the means of
            these two problems alone, so that table may not cover the others.
        """),
    )


def _compute_max_example_deviation() -> float:
    return max(
        abs(TABLE_4[name][metric_index] - fmean(example[metric_index] for example in examples))
        for name, examples in TABLES_1_TO_3.items()
        for metric_index in (0, 1, 3)
    )


def _index_by_algorithm(run: dict) -> dict[str, dict]:
    return {trial["algorithm"]: trial for trial in run["results"]}


def _build_rows(name: str, result: dict) -> list[tuple]:
    return [
        (TITLES[name], "paper", *TABLE_4[name]),
        (
            "",
            "ours, best match",
            *(result["best_match"][key] for key in METRICS),
            result["seconds"],
        ),
        ("", "ours, BCubed", *(result["bcubed"][key] for key in METRICS), ""),
    ]


def _evaluate_claims(
    means: dict[str, dict], problems: dict[str, dict]
) -> list[tuple[str, str, str]]:
    claims = []
    for name, key, metric_name in (
        ("affinity", "precision", "precision"),
        ("spectral", "recall", "recall"),
        ("spectral", "f", "F"),
    ):
        best = max(means, key=lambda other: means[other]["best_match"][key])
        claims.append(
            (
                f"{TITLES[name]} has the best {metric_name}",
                _format_boolean(best == name),
                f"{TITLES[best]} has",
            )
        )
    differences = [
        problem["spectral"]["best_match"]["f"] - problem["kmeans"]["best_match"]["f"]
        for problem in problems.values()
    ]
    mean_difference = fmean(differences)
    error = 2 * stdev(differences) / len(differences) ** 0.5
    published = TABLE_4["spectral"][2] - TABLE_4["kmeans"][2]
    claims.append(
        (
            f"Spectral Clustering leads K-Means by {published:.3f} in F",
            _format_boolean(abs(mean_difference - published) <= error),
            f"{mean_difference:+.3f}, give or take {error:.3f} (two standard errors over problems)",
        )
    )
    fastest = sorted(means, key=lambda name: means[name]["seconds"])
    claims.append(
        (
            "Affinity Propagation is the fastest and K-Means the slowest",
            _format_boolean(fastest == ["affinity", "spectral", "kmeans"]),
            f"{format_list(TITLES[name] for name in fastest)}, in that order",
        )
    )
    return claims


def _format_boolean(holds: bool) -> str:
    return "yes" if holds else "no"
