"""Moves the window over a map, cell by cell in reading order."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from nnplayground.engine.arrays import Array, Flags
from nnplayground.ui.style.motion import Animation

# Seconds on one cell: at first, at most once it has sped up, and where the numbers stay the same.
FIRST_STAY, USUAL_STAY, BLANK_STAY = 0.7, 0.35, 0.02
SPEEDING_UP = 0.8  # each stay, as a share of the one before
MOST_SECONDS = 8.0  # for all the usual stays together
GLIDE = 0.15  # seconds from one cell to the next, if the stay is as long; it eases out


def dwell_times(changing: Flags, first: int) -> Array:
    """Seconds on each cell from `first` on. It starts slowly enough to read, and hurries over blank paper."""
    usual = min(MOST_SECONDS / changing.sum(), USUAL_STAY)
    changing = np.append(True, changing[first + 1 :])
    slowly = FIRST_STAY * SPEEDING_UP ** (np.cumsum(changing) - 1)
    return np.where(changing, np.maximum(slowly, usual), BLANK_STAY)


class Slide:
    """The animation of a window that slides over a map.

    `moved` hears each frame in which the window moves, and whether it has gone on to another cell. It does
    not hear `play` or `stop`.
    """

    def __init__(self, widget: QWidget, moved: Callable[[bool], object]) -> None:
        self._moved = moved
        self._first = 0
        self._arrivals: Array = np.zeros(2)  # seconds at which it reaches each cell from the first, and ends
        self._shown = 0, 0.0
        self.is_asked_for = False
        self.animation = Animation(widget, self._advance)

    @property
    def cell(self) -> int | None:
        """The cell that the window is on, or None unless it plays."""
        return self._shown[0] if self.animation.playing else None

    @property
    def lag(self) -> float:
        """The share of the way from the cell before that is still to go."""
        return self._shown[1]

    def play(self, changing: Flags, first: int = 0, asked_for: bool = False) -> None:
        """Starts sliding from cell `first`. `changing` is as from `changing_windows`."""
        self.stop()
        self._first, self._shown, self.is_asked_for = first, (first, 0.0), asked_for
        self._arrivals = np.append(0, np.cumsum(dwell_times(changing, first)))
        self.animation.play(self._arrivals[-1], asked_for)

    def stop(self) -> None:
        self.animation.stop()

    def _advance(self) -> None:
        if not self.animation.playing:
            return
        seconds = self.animation.currentTime() / 1000
        passed = int(np.searchsorted(self._arrivals[1:-1], seconds, "right"))
        came, leaves = self._arrivals[passed : passed + 2]
        lag = max(1 - (seconds - came) / min(leaves - came, GLIDE), 0.0) ** 3 if passed else 0.0
        before, self._shown = self._shown, (self._first + passed, lag)
        if self._shown != before:
            self._moved(self._shown[0] != before[0])
