"""The one store of checkpoints: undo, redo, the moments to rewind to, and pinned runs, within one budget."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.engine.arrays import Flags
from nnplayground.project.checkpoint import Checkpoint, Curve, Pin, Point

DEFAULT_BUDGET = 64_000_000  # bytes
OVERHEAD = 6_000  # a checkpoint's own objects and its list of curve points, roughly
FEWEST_MOMENTS = 6
FEWEST_UNDO_STEPS = 10  # kept even past the budget: undo matters more than memory


@dataclass(frozen=True, eq=False)
class Step:
    """What undo or redo goes back to."""

    label: str
    checkpoint: Checkpoint
    gesture: object = None  # steps of one gesture, such as a slider's drag, are undone together
    settings_only: bool = False  # undoing it leaves the weights as they are by then


class History:
    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.undo_steps: list[Step] = []
        self.redo_steps: list[Step] = []
        self._pins: tuple[Pin, ...] = ()
        self._moments: dict[Point, Checkpoint] = {}
        self._held = 0  # bytes in undo steps and pins; the moments get the rest
        self._moment_bytes = 0
        self._lock = threading.Lock()  # the worker keeps moments while the window reads them

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self._pins

    @pins.setter
    def pins(self, pins: tuple[Pin, ...]) -> None:
        self._pins = pins
        with self._lock:  # the next moment that is kept thins the others to fit
            self._held = self._held_bytes()

    def record(self, step: Step) -> None:
        """Call before an edit, with the checkpoint that it is about to replace."""
        self.redo_steps.clear()
        if step.gesture is None or not self.undo_steps or self.undo_steps[-1].gesture != step.gesture:
            self.undo_steps.append(step)
            self._fit_budget(step.checkpoint.curve)

    def end_gesture(self) -> None:
        if self.undo_steps:
            self.undo_steps[-1] = replace(self.undo_steps[-1], gesture=None)

    def undo(self, now: Checkpoint) -> Step:
        """The present is kept for redo, so whatever was trained since the edit can be had back."""
        return self._swap(now, self.undo_steps, self.redo_steps)

    def redo(self, now: Checkpoint) -> Step:
        return self._swap(now, self.redo_steps, self.undo_steps)

    def keep(self, moment: Checkpoint) -> None:
        """Remember the checkpoint behind its curve's last point."""
        with self._lock:
            if earlier := self._moments.get(moment.curve.points[-1]):
                self._moment_bytes -= _moment_bytes(earlier)
            self._moments[moment.curve.points[-1]] = moment
            self._moment_bytes += _moment_bytes(moment)
            self._thin_moments(moment.curve)

    def moments(self, curve: Curve) -> list[Checkpoint]:
        """Those kept along that curve, oldest first."""
        with self._lock:
            return [self._moments[point] for point in curve.points if point in self._moments]

    @property
    def bytes_used(self) -> int:
        return self._held_bytes() + self._moment_bytes

    def _swap(self, now: Checkpoint, source: list[Step], destination: list[Step]) -> Step:
        step = source.pop()
        destination.append(replace(step, checkpoint=now, gesture=None))
        self.end_gesture()
        self._fit_budget(step.checkpoint.curve)
        return step

    def _held_bytes(self) -> int:
        holders: list[Step | Pin] = [*self.undo_steps, *self.redo_steps, *self.pins]
        arrays = {id(array): array.nbytes for each in holders for array in _arrays(each.checkpoint)}
        return sum(arrays.values()) + OVERHEAD * len(holders)

    def _fit_budget(self, curve: Curve) -> None:
        held = self._held_bytes()
        while held > 0.75 * self.budget and len(self.undo_steps) > FEWEST_UNDO_STEPS:
            # Old edits merge into the very first, which stays, so the beginning can always be reached.
            del self.undo_steps[1 : 2 + (len(self.undo_steps) - FEWEST_UNDO_STEPS) // 10]
            self.undo_steps[0] = replace(self.undo_steps[0], label="Earlier edits", settings_only=False)
            held = self._held_bytes()
        with self._lock:
            self._held = held
            self._thin_moments(curve)

    def _thin_moments(self, curve: Curve) -> None:
        while self._moment_bytes > self.budget - self._held and len(self._moments) > FEWEST_MOMENTS:
            self._moment_bytes -= _moment_bytes(self._moments.pop(self._least_missed(curve)))

    def _least_missed(self, curve: Curve) -> Point:
        """A moment of an abandoned run if there is one, or else the one with the closest neighbours."""
        on_curve = [point for point in curve.points if point in self._moments]
        if len(on_curve) < len(self._moments):
            wanted = set(on_curve)
            return next(point for point in self._moments if point not in wanted)
        when = np.sqrt([point.step for point in on_curve])  # more happens early in a run
        return on_curve[1 + int(np.argmin(when[2:] - when[:-2]))]


def _weights(checkpoint: Checkpoint) -> Iterator[Floats]:
    yield checkpoint.network.parameters
    if checkpoint.progress.moments is not None:
        yield checkpoint.progress.moments
    if checkpoint.best is not None:
        yield checkpoint.best.parameters


def _arrays(checkpoint: Checkpoint) -> Iterator[Floats | Flags]:
    yield from _weights(checkpoint)
    if checkpoint.network.cut is not None:
        yield checkpoint.network.cut
    if checkpoint.data is not None and checkpoint.data.schema.kind == "points":  # painting copies them
        yield checkpoint.data.dataset.inputs


def _moment_bytes(checkpoint: Checkpoint) -> int:
    return OVERHEAD + sum(array.nbytes for array in _weights(checkpoint))
