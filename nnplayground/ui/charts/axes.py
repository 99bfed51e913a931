"""What an axis spans and how its values are written. Ends are round numbers, so ranges move in steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nnplayground.base.i18n import localize
from nnplayground.data.dataset import Floats
from nnplayground.explain.notation.numbers import round_up, show, with_percent_sign

Range = tuple[float, float]
TINY, HUGE = 1e-12, 1e300
NINES = ("0", "90", "99", "≥99.9")


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    kind: Literal["linear", "percent", "log", "nines"] = "linear"  # nines: the log of the share that is wrong
    names: tuple[str, ...] = ()  # of the values 0, 1, 2…, in place of numbers

    @property
    def is_logarithmic(self) -> bool:
        return self.kind in ("log", "nines")

    @property
    def unit(self) -> float:
        """The unit of the coordinates: 1, except for ranges too large or small for Qt's transforms."""
        size = max(abs(self.low), abs(self.high), 1 / HUGE)
        return 1.0 if 1e-6 < size < 1e9 else 10.0 ** math.floor(math.log10(size))

    def place(self, values: ArrayLike) -> Floats:
        """The coordinates that pyqtgraph gets: the values themselves, or their logarithms."""
        values = np.asarray(values, float)
        if self.is_logarithmic:
            inside = values.clip(self.low, self.high)
            return np.asarray(np.log10(inside) if self.kind == "log" else -np.log10(1 - inside))
        beyond = 100 * (self.high - self.low)
        return np.asarray(np.minimum(np.maximum(values, self.low - beyond), self.high + beyond) / self.unit)

    def ticks(
        self, ends: Range, length: float, gap: float, measure: Callable[[str], int] = lambda _: 0
    ) -> dict[float, str]:
        """Places and labels for an axis that many pixels long. `measure` is a label's extent along it."""
        if self.names:
            every = math.ceil((max(map(measure, self.names)) + 4) * len(self.names) / max(length, 1))
            return dict(list(enumerate(self.names))[::every])
        low, high = ends
        gap = max(gap + length / 18, 1.3 * measure(self.label(high, (high - low) / 4) + "0"))
        step = round_up((high - low) / max(length / gap, 2 if length > 28 else 0.99))
        step = max(step, 1) if self.is_logarithmic else step
        places = (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
        return {place: self.label(place, step) for place in places}

    def label(self, place: float, step: float) -> str:
        if self.is_logarithmic:
            return (
                show(10.0**place) if self.kind == "log" else with_percent_sign(localize(NINES[round(place)]))
            )
        digits = max(3, 1 + math.ceil(math.log10(max(abs(place), step) / step)))
        if self.kind == "percent":
            return with_percent_sign(show(100 * place, digits))
        return show(place * self.unit, digits)


def ticks(ends: Range, most: float) -> dict[float, str]:
    """Round numbers between the ends, at most that many steps apart, with their texts."""
    (low, high), step = ends, round_up((ends[1] - ends[0]) / max(most, 2))
    places = (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
    return {place: Scale(0, 1).label(place, step) for place in places}


def linear_scale(low: float, high: float) -> Scale:
    """A linear scale that holds both ends, widened to round numbers."""
    low, high = max(min(low, HUGE / 10), -HUGE), min(high, HUGE)
    span = high - low if high - low > 1e-9 * abs(high) + 1 / HUGE else abs(high) or 1.0
    step = round_up(span / 8)
    first = math.floor(low / step + 1e-9)
    return Scale(first * step, max(math.ceil(high / step - 1e-9), first + 1) * step)


def logarithmic_scale(low: float, high: float) -> Scale:
    """A logarithmic scale that holds both ends, widened to powers of ten."""
    first = math.floor(math.log10(min(max(low, TINY), HUGE)))
    return Scale(
        10.0**first, 10.0 ** max(math.ceil(math.log10(min(max(high, TINY), HUGE))), first + 1), "log"
    )
