"""A time axis for a set of dates: its range without outliers, and its consecutive periods."""

from itertools import pairwise
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from textnature.utils.arrays import BoolArray, Ints

Unit: TypeAlias = Literal["year", "quarter", "month", "week", "day", "hour"]
Times: TypeAlias = NDArray[np.datetime64]

# Each unit as a multiple of a NumPy unit, and its offset: NumPy's day 0 is a Thursday.
_UNIT_SPECS = {
    "year": ("Y", 1, 0),
    "quarter": ("M", 3, 0),
    "month": ("M", 1, 0),
    "week": ("D", 7, 3),
    "day": ("D", 1, 0),
    "hour": ("h", 1, 0),
}
_MIN_PERIOD_COUNT = 8
_MAX_PERIOD_COUNT = 60
# What databases, spreadsheets and Unix store for an unknown date.
_SENTINEL_DAYS = np.array(
    [
        *("0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01"),
        *("1969-12-31", "1970-01-01", "2099-12-31", "2999-12-31", "9999-01-01", "9999-12-31"),
    ],
    "datetime64[D]",
)
_TAIL_FRACTION = 0.03
_MAX_GAP_RATIO = 3
_MIN_OUTLIER_GAP = np.timedelta64(31, "D")


def find_outliers(times: Times) -> BoolArray:
    """Mask the times beyond a gap that is several times the range of the central ones."""
    is_sentinel = np.isin(times.astype("datetime64[D]"), _SENTINEL_DAYS)
    central = np.sort(times if is_sentinel.all() else times[~is_sentinel])
    tail_count = int(np.ceil(_TAIL_FRACTION * len(central))) if len(central) >= 10 else 0
    low = central[tail_count]
    high = central[-1 - tail_count]
    distinct = np.unique(times)
    is_gap = np.diff(distinct) > max(_MAX_GAP_RATIO * (high - low), _MIN_OUTLIER_GAP)
    segment_starts = distinct[1:][is_gap]
    segments = np.searchsorted(segment_starts, times, side="right")
    is_outlier: BoolArray = segments != np.searchsorted(segment_starts, low, side="right")
    return is_outlier


def divide_into_periods(times: Times) -> tuple[Unit, list[str], Ints]:
    """Return the unit, the ISO 8601 start of each period, and each time's period index.

    >>> times = np.array(["2024-01-31", "2024-02-29", "2024-04-30"], "datetime64[s]")
    >>> divide_into_periods(times)
    ('month', ['2024-01-01', '2024-02-01', '2024-03-01', '2024-04-01'], array([0, 1, 3]))
    """
    unit = _select_unit(np.unique(times))
    numbers = _compute_period_numbers(times, unit)
    starts = _compute_starts(np.arange(numbers.min(), numbers.max() + 1), unit)
    labels = np.datetime_as_string(starts, "m" if unit == "hour" else "D")
    return unit, labels.tolist(), numbers - numbers.min()


def _select_unit(distinct_times: Times) -> Unit:
    """The coarsest unit with enough periods, or with all the resolution that the times have."""
    units: tuple[Unit, ...] = get_args(Unit)
    for unit, finer_unit in pairwise(units):
        numbers = _compute_period_numbers(distinct_times, unit)
        is_aligned = (_compute_starts(numbers, unit) == distinct_times).all()
        # Monthly data may be dated at the end or in the middle of each month.
        is_monthly = unit == "month" and np.diff(numbers).all()
        finer_count = np.ptp(_compute_period_numbers(distinct_times, finer_unit)) + 1
        has_enough = np.ptp(numbers) + 1 >= _MIN_PERIOD_COUNT
        if is_aligned or is_monthly or has_enough or finer_count > _MAX_PERIOD_COUNT:
            return unit
    return units[-1]


def _compute_period_numbers(times: Times, unit: Unit) -> Ints:
    code, length, offset = _UNIT_SPECS[unit]
    return (times.astype(f"datetime64[{code}]").astype(np.int64) + offset) // length


def _compute_starts(numbers: Ints, unit: Unit) -> Times:
    code, length, offset = _UNIT_SPECS[unit]
    return (numbers * length - offset).astype(f"datetime64[{code}]")
