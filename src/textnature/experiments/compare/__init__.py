"""Measures and algorithms, scored against the labels."""

from textnature.experiments.compare.paper import run_paper_comparison
from textnature.experiments.compare.ranking import compare_measures
from textnature.experiments.compare.results import Comparison, Trial

__all__ = ["Comparison", "Trial", "compare_measures", "run_paper_comparison"]
