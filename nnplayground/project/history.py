"""The one store of checkpoints: undo, redo, snapshots to rewind to, and pinned runs, within one budget."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.engine.arrays import Flags
from nnplayground.engine.settings import Settings
from nnplayground.state.checkpoint import Checkpoint, Curve, Pin, Point

DEFAULT_BUDGET = 64_000_000  # bytes
OVERHEAD = 6_000  # a checkpoint's own objects and its list of curve points, roughly
UNDO_SHARE = 0.75  # of the room; snapshots get the rest
PIN_SHARE = 0.5  # pins are never dropped, but they take no more than this of the budget from the others


@dataclass(frozen=True, eq=False)
class UndoStep:
    """What undo or redo goes back to."""

    label: str
    state: Checkpoint | Settings  # the settings alone, once a change of settings has given up its weights
    gesture: object = None  # steps of one gesture, such as a slider's drag, are undone together
    settings_only: bool = False  # undoing it leaves the weights as they are by then
    epochs_after: float = 0.0  # where the run stood once the change was made; any more were trained since


class History:
    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.undo_steps: list[UndoStep] = []
        self.redo_steps: list[UndoStep] = []
        self.merged_steps = 0  # undo steps that have been merged to stay within the budget
        self._pins: tuple[Pin, ...] = ()
        self._snapshots: dict[Point, Checkpoint] = {}
        self._held = 0  # bytes in undo steps and pins; the snapshots get the rest
        self._snapshot_bytes = 0
        self._lock = threading.Lock()  # the worker keeps snapshots while the window reads them

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self._pins

    @pins.setter
    def pins(self, pins: tuple[Pin, ...]) -> None:
        self._pins = pins
        with self._lock:  # the next snapshot that is kept thins the others to fit
            self._held = self._pin_bytes() + self._step_bytes()

    def record(self, step: UndoStep, curve: Curve) -> None:
        """Note an edit, with the checkpoint that it replaces. `curve` is that of the run from now on."""
        self.redo_steps.clear()
        if step.gesture is not None and self.undo_steps and self.undo_steps[-1].gesture == step.gesture:
            self.undo_steps[-1] = replace(self.undo_steps[-1], epochs_after=step.epochs_after)
        else:
            self.undo_steps.append(step)
            self._fit_budget(curve)

    def end_gesture(self) -> None:
        if self.undo_steps:
            self.undo_steps[-1] = replace(self.undo_steps[-1], gesture=None)

    def undo(self, now: Checkpoint, then: Checkpoint) -> None:
        """Note that the last undo step led from `now` to `then`. Redo leads back, training included."""
        self._swap(now, then, self.undo_steps, self.redo_steps)

    def redo(self, now: Checkpoint, then: Checkpoint) -> None:
        self._swap(now, then, self.redo_steps, self.undo_steps)

    def keep(self, snapshot: Checkpoint) -> None:
        """Remember the checkpoint behind its curve's last point."""
        with self._lock:
            if earlier := self._snapshots.get(snapshot.curve.points[-1]):
                self._snapshot_bytes -= _snapshot_bytes(earlier)
            self._snapshots[snapshot.curve.points[-1]] = snapshot
            self._snapshot_bytes += _snapshot_bytes(snapshot)
            self._thin_snapshots(snapshot.curve)

    def snapshots(self, curve: Curve) -> list[Checkpoint]:
        """The snapshots kept along that curve, oldest first."""
        with self._lock:
            return [self._snapshots[point] for point in curve.points if point in self._snapshots]

    @property
    def bytes_used(self) -> int:
        return _bytes(pin.checkpoint for pin in self.pins) + self._step_bytes() + self._snapshot_bytes

    def _swap(
        self, now: Checkpoint, then: Checkpoint, source: list[UndoStep], destination: list[UndoStep]
    ) -> None:
        destination.append(replace(source.pop(), state=now, gesture=None, epochs_after=then.epochs))
        self.end_gesture()
        self._fit_budget(then.curve)

    def _pin_bytes(self) -> int:
        return min(_bytes(pin.checkpoint for pin in self.pins), int(PIN_SHARE * self.budget))

    def _step_bytes(self) -> int:
        states = (step.state for step in (*self.undo_steps, *self.redo_steps))
        return _bytes(state for state in states if isinstance(state, Checkpoint))

    def _fit_budget(self, curve: Curve) -> None:
        """Frees history until it fits the memory budget.

        The first state and the last edit stay whatever their size, so both can always be reached.
        """
        pins, steps = self._pin_bytes(), self.undo_steps
        room = UNDO_SHARE * (self.budget - pins)
        if self._step_bytes() > room:
            steps[:], self.redo_steps[:] = (
                map(_without_weights, steps),
                map(_without_weights, self.redo_steps),
            )
        while self._step_bytes() > room:
            heavy = [place for place, step in enumerate(steps) if isinstance(step.state, Checkpoint)]
            if len(heavy) <= 2:
                break
            first, last = heavy[0], heavy[1 + (len(heavy) - 3) // 10]
            steps[first : last + 1] = [UndoStep(tr("Earlier edits"), steps[first].state, epochs_after=np.nan)]
            self.merged_steps += last - first
        with self._lock:
            self._held = pins + self._step_bytes()
            self._thin_snapshots(curve)

    def _thin_snapshots(self, curve: Curve) -> None:
        room = max(self.budget - self._held, (1 - UNDO_SHARE) * (1 - PIN_SHARE) * self.budget)
        while self._snapshot_bytes > room:
            self._snapshot_bytes -= _snapshot_bytes(self._snapshots.pop(self._snapshot_to_drop(curve)))

    def _snapshot_to_drop(self, curve: Curve) -> Point:
        """The snapshot to drop next: one of an abandoned run, or else the one with the closest neighbours."""
        on_curve = [point for point in curve.points if point in self._snapshots]
        if len(on_curve) < len(self._snapshots):
            wanted = set(on_curve)
            return next(point for point in self._snapshots if point not in wanted)
        if len(on_curve) < 3:
            return on_curve[-1]
        when = np.sqrt([point.step for point in on_curve])  # more happens early in a run
        return on_curve[1 + int(np.argmin(when[2:] - when[:-2]))]


def _without_weights(step: UndoStep) -> UndoStep:
    """The step without its weights if it changed only settings, which can be undone without them."""
    if step.settings_only and isinstance(step.state, Checkpoint):
        return replace(step, state=step.state.settings)
    return step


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
    data = checkpoint.data
    if data is not None and (
        data.schema.input.can_be_painted or data.schema.drawings
    ):  # each edit copies them
        yield data.dataset.inputs


def _bytes(checkpoints: Iterable[Checkpoint]) -> int:
    """The memory that the checkpoints take. An array that several of them share counts once."""
    checkpoints = list(checkpoints)
    arrays = {id(array): array.nbytes for each in checkpoints for array in _arrays(each)}
    return sum(arrays.values()) + OVERHEAD * len(checkpoints)


def _snapshot_bytes(checkpoint: Checkpoint) -> int:
    return OVERHEAD + sum(array.nbytes for array in _weights(checkpoint))
