"""An axis of time, with its ticks on round dates."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnplayground.data.timeline import DAY
from nnplayground.explain.notation.numbers import round_up
from nnplayground.ui.charts.axes import Range, Scale

YEAR = 365.25 * DAY
# NumPy's units of time: their length in seconds, and how many of them may lie between two ticks.
UNITS = {
    "s": (1, (1, 5, 15, 30)),
    "m": (60, (1, 5, 15, 30)),
    "h": (3600, (1, 3, 6, 12)),
    "D": (DAY, (1, 2, 7, 14)),
    "M": (YEAR / 12, (1, 2, 3, 6)),
    "Y": (YEAR, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000)),
}


@dataclass(frozen=True)
class TimeScale(Scale):
    """A scale whose value x stands for the time `origin + x · stride`, which keeps Qt's numbers small."""

    origin: float = 0.0
    stride: float = 1.0
    are_dates: bool = True

    def ticks(
        self, ends: Range, length: float, gap: float, measure: Callable[[str], int] = lambda _: 0
    ) -> dict[float, str]:
        start, end = (self.origin + each * self.stride for each in ends)
        per_pixel = (end - start) / max(length, 1)
        if self.are_dates:
            found = _round_dates(start, end, lambda text: (measure(text) + gap) * per_pixel)
        else:
            step = round_up((measure(f"{end:.0f}") + 1.5 * gap) * per_pixel)
            numbers = (n * step for n in range(math.ceil(start / step), math.floor(end / step) + 1))
            found = {number: f"{number:.12g}" for number in numbers}
        return {(time - self.origin) / self.stride: text for time, text in found.items()}


def _round_dates(start: float, end: float, room_for: Callable[[str], float]) -> dict[float, str]:
    """The closest round dates whose labels have room. `room_for` gives a label's need in seconds."""
    for unit, (seconds, counts) in UNITS.items():
        first, last = np.array([start, end]).astype("M8[s]").astype(f"M8[{unit}]").astype(np.int64)
        room = room_for(_label(np.datetime64(int(last), unit), unit))  # type: ignore[call-overload]
        if count := next((each for each in counts if each * seconds >= room), 0):
            zero = -1970 if unit == "Y" else 4 if unit == "D" else 0  # the year 0, and a Monday
            dates = np.arange(first + (zero - first) % count, last + 1, count).astype(f"M8[{unit}]")
            times = dates.astype("M8[s]").astype(np.int64).tolist()
            return {
                time: _label(date, unit) for time, date in zip(times, dates, strict=True) if time >= start
            }
    return {}


def _label(date: np.datetime64, unit: str) -> str:
    day, _, clock = str(date.astype("M8[m]") if unit == "h" else date).partition("T")
    return f"{day[5:]} {clock}" if unit == "h" else clock or day
