import numpy as np
import pytest

from textnature.stats.periods import divide_into_periods, find_outliers
from textnature.stats.trends import find_trends

ROW_COUNT = 4000
PERIODS = np.arange(ROW_COUNT) * 12 // ROW_COUNT
STARTS = [f"2024-{month:02}-01" for month in range(1, 13)]
PLANTED = 99


def draw_clusters(planted_shares, seed=0):
    rng = np.random.default_rng(seed)
    is_planted = rng.random(ROW_COUNT) < planted_shares
    return np.where(is_planted, PLANTED, rng.integers(1, 20, ROW_COUNT))


def find_directions(clusters, groups=None):
    trends = find_trends(clusters.tolist(), PERIODS.tolist(), STARTS, groups)
    return {trend.cluster: trend.direction for trend in trends}


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        (np.where(PERIODS < 6, 0.03, 0.12), {PLANTED: "rising"}),
        (np.linspace(0.03, 0.12, ROW_COUNT), {PLANTED: "rising"}),
        (np.where(PERIODS < 3, 0.1, 0), {PLANTED: "falling"}),
        (np.where(PERIODS == 9, 0.5, 0.03), {}),
    ],
    ids=["step", "ramp", "disappearance", "burst"],
)
def test_planted_changes(shares, expected):
    assert find_directions(draw_clusters(shares)) == expected


def test_constant_and_overdispersed_shares_have_no_trend():
    noise = np.random.default_rng(0).uniform(0.02, 0.2, (20, 12))
    assert sum(bool(find_directions(draw_clusters(0.05, seed))) for seed in range(20)) <= 1
    assert sum(bool(find_directions(draw_clusters(row[PERIODS]))) for row in noise) <= 1


def test_group_counts_as_one_document():
    clusters = draw_clusters(np.where(PERIODS < 6, 0, 0.1))
    groups = np.where(clusters == PLANTED, -1, np.arange(ROW_COUNT)).tolist()
    assert PLANTED in find_directions(clusters)
    assert find_directions(clusters, groups) == {}


def test_unassigned_documents_count_and_undated_ones_do_not():
    clusters = [None] * 100 + [7] * 50 + [None] * 50 + [7] * 500
    [trend] = find_trends(clusters, [0] * 100 + [2] * 100 + [None] * 500, STARTS[:3])
    assert (trend.cluster, trend.direction) == (7, "rising")
    assert [(period.size, period.share) for period in trend.periods] == [
        (100, 0),
        (0, 0),
        (100, 0.5),
    ]


@pytest.mark.parametrize(
    ("clusters", "periods"), [([1, 1], [0, 1]), ([None, None], [0, 1]), ([1, 2], [None, None])]
)
def test_degenerate_tables_have_no_trend(clusters, periods):
    assert find_trends(clusters, periods, STARTS) == ()


@pytest.mark.parametrize(
    ("stop", "step", "expected"),
    [
        ("2024-01-04", "m", ("hour", "2024-01-03T00:00", 24)),
        ("2024-01-10", "h", ("day", "2024-01-03", 7)),
        ("2024-04-01", "D", ("week", "2024-01-01", 13)),
        ("2025-01-01", "D", ("month", "2024-01-01", 12)),
        ("2027-01-01", "D", ("quarter", "2024-01-01", 12)),
        ("2034-01-01", "D", ("year", "2024-01-01", 10)),
    ],
)
def test_unit_follows_the_range(stop, step, expected):
    times = np.arange("2024-01-03", stop, dtype=f"datetime64[{step}]").astype("datetime64[s]")
    unit, starts, indices = divide_into_periods(times)
    assert (unit, starts[0], len(starts)) == expected
    assert (np.array(starts, "datetime64[s]").searchsorted(times, "right") - 1 == indices).all()


@pytest.mark.parametrize(
    ("start", "extra", "outlier_count"),
    [
        ("2024-01-01", ["1970-01-01"] * 200 + ["9999-12-31", "2042-02-01", "1924-02-01"], 203),
        ("2024-01-01", ["2023-10-01"], 0),
        ("1969-12-01", ["1970-01-01"] * 200, 0),
    ],
)
def test_outliers_are_beyond_a_wide_gap(start, extra, outlier_count):
    times = np.append(np.datetime64(start) + np.arange(100), np.array(extra, "datetime64[s]"))
    is_outlier = find_outliers(times)
    assert (is_outlier[:100].sum(), is_outlier.sum()) == (0, outlier_count)
