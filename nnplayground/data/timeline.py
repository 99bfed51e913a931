"""When a data set's rows happened, and how those times are written and continued."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnplayground.base.immutable import freeze
from nnplayground.data.specs.inputs import Floats

DAY = 86_400
LEAST_TIMES = 3  # different ones, or the parts could not each have their own


@dataclass(frozen=True, eq=False)
class Timeline:
    """The time of each row, or of each value of a series. Rows of a test file have none."""

    name: str  # of the column; empty where a series is only counted
    times: Floats  # seconds since 1970, or else plain numbers such as years
    are_dates: bool = True
    values: Floats | None = None  # of a series, oldest first. Its rows are windows on them

    def __post_init__(self) -> None:
        freeze(self.times, self.values)

    @cached_property
    def orders_rows(self) -> bool:
        """Whether the rows run from oldest to newest, or the other way."""
        return is_monotonic(self.times) and len(np.unique(self.times)) >= LEAST_TIMES

    @cached_property
    def counts_months(self) -> bool:
        """Whether the dates are whole months apart: all on one day of the month, or all on its last."""
        return self.are_dates and (self._ends_months or np.ptp(self.times - _month_starts(self.times)) == 0)

    @cached_property
    def _ends_months(self) -> bool:
        return bool((_month_starts(self.times + DAY) == self.times + DAY).all())

    @cached_property
    def steps(self) -> Floats:
        """From each time to the next, in months where those are counted."""
        return np.diff(_months(self.times) if self.counts_months else self.times).astype(float)

    @cached_property
    def usual_step(self) -> float:
        forward = np.sort(self.steps[self.steps > 0])
        return float(forward[(len(forward) - 1) // 2]) if len(forward) else 1.0

    def future(self, count: int) -> Floats:
        """That many more times, at the usual step. Weekends are left out where the series has none."""
        ahead, last = self.usual_step * np.arange(1, count + 1), self.times[-1]
        if self.counts_months:
            starts = _seconds((_months(last) + np.array([[0], [1]]) + ahead.astype(int)).astype("M8[M]"))
            last_days = starts[1] - DAY
            same_days = np.minimum(starts[0] + last - _month_starts(last), last_days + last % DAY)
            return np.asarray(last_days if self._ends_months else same_days)
        if self.are_dates and self.usual_step == DAY and np.is_busday(_dates(self.times, "D")).all():
            return np.asarray(_seconds(np.busday_offset(_dates(last, "D"), range(1, count + 1))) + last % DAY)
        return np.asarray(last + ahead)

    def texts(self, times: ArrayLike) -> list[str]:
        """Times as ISO dates, as exact as this timeline's own; or as plain numbers."""
        if not self.are_dates:
            return [f"{each:.12g}" for each in np.ravel(times)]
        start = len("1970-01-01 ") if 0 <= self.times[0] <= self.times[-1] < DAY else 0  # only a clock
        return [str(each).replace("T", " ")[start:] for each in _dates(np.ravel(times), self._unit)]

    @cached_property
    def _unit(self) -> str:
        if (self.times == _month_starts(self.times)).all():
            return "M"
        return next((unit for unit, size in (("D", DAY), ("m", 60)) if not (self.times % size).any()), "s")


def is_monotonic(times: Floats) -> bool:
    steps = np.diff(times)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _dates(times: ArrayLike, unit: str) -> NDArray[np.datetime64]:
    return np.asarray(np.floor(times).astype(np.int64).astype("M8[s]").astype(f"M8[{unit}]"))


def _seconds(dates: NDArray[np.datetime64]) -> Floats:
    return dates.astype("M8[s]").astype(np.int64).astype(float)


def _months(times: ArrayLike) -> NDArray[np.int64]:
    return _dates(times, "M").astype(np.int64)


def _month_starts(times: ArrayLike) -> Floats:
    return _seconds(_dates(times, "M"))
