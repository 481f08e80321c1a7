import pytest

from benchmarks.replication import cache
from benchmarks.replication.first_paper.claims import (
    Claim,
    compute_margin,
    is_significantly_greater,
    is_significantly_positive,
)


def test_experiment_runs_once_per_input(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_DIRECTORY", tmp_path)
    results = iter([1, 2])
    actual = [cache.load_or_compute("trial", [text], lambda: next(results)) for text in "aba"]
    assert actual == [1, 2, 1]


def test_significance_requires_exceeding_margin():
    assert compute_margin([1, 2, 3]) == pytest.approx(4.303 / 3**0.5, abs=0.001)
    assert is_significantly_positive([2, 3, 4]) and not is_significantly_positive([1, 2, 3])
    assert is_significantly_greater([5], [1, 2, 3]) and not is_significantly_greater(
        [4, 5, 6], [1, 2, 3]
    )


def test_claim_outcome_lists_measures_by_result():
    holds = {"lzma": True, "bzip2": False, "ppm": True}
    assert Claim("", "", holds).outcome == "**Partly**: with lzma and ppm, not with bzip2"
    assert Claim("", "", {"ppm": False}).outcome == "**No**, with ppm"
