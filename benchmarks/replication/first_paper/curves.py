"""Figures 2 and 3: the clustering error of the books at each level."""

from collections.abc import Callable
from pathlib import Path
from statistics import correlation, fmean

from benchmarks.replication.first_paper.claims import Claim, Findings
from benchmarks.replication.first_paper.experiments import MEASURES, run_grids
from benchmarks.replication.markdown import format_list, format_table, join_blocks, wrap_paragraph
from textnature.experiments.distortion_grid.plan import LEVELS
from textnature.text.distortions import TECHNIQUES, Technique

PPM = ("ppmd:6", "ppm:6")
CURVE_MEASURES = ("bzip2", *PPM)
LOW_LEVELS = LEVELS[1:5]
HIGH_LEVELS = LEVELS[6:10]
MIN_CORRELATION = 0.95


def collect_findings(data_directory: Path) -> Findings:
    books = {measure: run_grids(data_directory, "Books", measure)[0] for measure in MEASURES}
    errors = {
        (measure, technique): {
            level: fmean(repeats)
            for level, repeats in scores.get_curve(measure, technique, "clustering_error").items()
        }
        for measure, scores in books.items()
        for technique in TECHNIQUES
    }
    correlations = {
        measure: correlation(
            *zip(*((trial.clustering_error, 1 - trial.dsc) for trial in trials), strict=True)
        )
        for measure in CURVE_MEASURES
        for trials in [[trial for trial in books[measure].trials if trial.measure == measure]]
    }

    def compute_error_increase(
        measure: str, technique: Technique, levels: tuple[float, ...]
    ) -> float:
        unshuffled = errors[measure, "oo"]
        shuffled = errors[measure, technique]
        return fmean(shuffled[level] - unshuffled[level] for level in levels if level in unshuffled)

    def evaluate_measures(holds: Callable[[str], bool]) -> dict[str, bool]:
        return {measure: holds(measure) for measure in CURVE_MEASURES}

    bzip2 = errors["bzip2", "oo"]
    claims = [
        Claim(
            "Figure 2",
            "The undistorted books give an errorless tree",
            {measure: errors[measure, "oo"][0] == 0 for measure in PPM},
        ),
        Claim(
            "Figure 2",
            "It stays errorless under masking up to level 0.9",
            {
                measure: not any(errors[measure, "oo"].get(level) for level in LEVELS[:10])
                for measure in PPM
            },
        ),
        Claim(
            "Figure 3",
            "With bzip2 the tree has errors, and masking removes them",
            bzip2[0] > 0 and 0 in bzip2.values(),
        ),
        Claim(
            "Figures 2, 3",
            "Shuffling the masks (RPA) harms more at high levels than at low",
            evaluate_measures(
                lambda measure: (
                    compute_error_increase(measure, "rpa", HIGH_LEVELS)
                    > max(0, compute_error_increase(measure, "rpa", LOW_LEVELS))
                )
            ),
        ),
        Claim(
            "Figures 2, 3",
            "Shuffling the other words (RPRW) harms more at low levels than at high",
            evaluate_measures(
                lambda measure: (
                    compute_error_increase(measure, "rprw", LOW_LEVELS)
                    > max(0, compute_error_increase(measure, "rprw", HIGH_LEVELS))
                )
            ),
        ),
        Claim(
            "Figures 2, 3",
            "Shuffling everything (RPE) harms at low and at high levels",
            evaluate_measures(
                lambda measure: (
                    min(
                        compute_error_increase(measure, "rpe", LOW_LEVELS),
                        compute_error_increase(measure, "rpe", HIGH_LEVELS),
                    )
                    > 0
                )
            ),
        ),
        Claim(
            "Figures 2, 3",
            "The clustering error and 1 − DSC behave alike",
            evaluate_measures(lambda measure: correlations[measure] >= MIN_CORRELATION),
        ),
    ]
    rows = (
        [measure, technique.upper()]
        + [f"{round(curve[level], 1):g}" if level in curve else "" for level in LEVELS]
        for (measure, technique), curve in errors.items()
    )
    markdown = join_blocks(
        "### Error curves of the books (Figures 2 and 3)",
        wrap_paragraph(f"""
            The mean clustering error at each level. A shuffle harms at low
            ({LOW_LEVELS[0]} to {LOW_LEVELS[-1]})
            or high ({HIGH_LEVELS[0]} to {HIGH_LEVELS[-1]}) levels
            if its mean error there exceeds that of OO.
            Over all trees, the error correlates with 1 − DSC at
            {format_list(f"{value:.3f} for {measure}" for measure, value in correlations.items())};
            {MIN_CORRELATION} or more counts as alike.
        """),
        format_table(["Measure", "Technique", *map(str, LEVELS)], rows),
    )
    return Findings(claims, markdown)
