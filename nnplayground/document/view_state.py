"""What the user is looking at: probe, selection and display options. None of it affects training."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.document.changes import Change
from nnplayground.document.snapshot import Code, Probe, Snapshot
from nnplayground.engine.inference import Trace
from nnplayground.explain.input_space.plane import Plane, plane_of
from nnplayground.explain.inside.activity import active_unit
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.inside.writing_samples import first_text
from nnplayground.lessons.tried import Tried
from nnplayground.state.checkpoint import Checkpoint


@dataclass(frozen=True, eq=False)
class Emphasis:
    """One stage of the worked step, for the diagram to animate."""

    layer: int  # a backward stage multiplies the links out of it; the others, the links into it
    stage: Literal["forward", "loss", "backward", "chain", "update"]
    values: tuple[Floats | None, ...]  # per layer, one number per unit to light it by; None leaves it dark
    reach: float = 0.0  # the largest |δ| of the whole step, so that all layers share one scale


@dataclass(frozen=True)
class Display:
    bias_nodes: bool = True
    thresholds: bool = False  # a bias b is shown as the threshold θ = −b
    gradients: bool = False  # links show the size of their gradient instead of their weight
    editing_aids: bool = True  # handles, tools and the like; hidden while presenting
    signals: bool | None = None  # links show weight × activation; None does so for images and letters
    rounded: bool = False  # outputs are rounded to their class
    slice_columns: tuple[int, ...] = ()  # the two inputs that a table is sliced along
    emphasis: Emphasis | None = None
    temperature: float = 1.0  # at which a network for text writes
    head: int | None = None  # the only head of attention that is shown
    grid: int | None = None  # the id of the layer whose grid of attention is open
    attended: tuple[int, int, int, int] | None = (
        None  # the share being worked out: layer, head, position, source
    )
    tools: frozenset[str] | None = None  # the only controls that a lesson uses, by its names for them
    data_locked: bool = False  # by a lesson

    def offers(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools

    @property
    def edits_data(self) -> bool:
        return self.editing_aids and not self.data_locked


def shows_signals(now: Checkpoint, choice: bool | None) -> bool:
    plan = now.network.architecture
    return bool(plan.reads_images or plan.letters) if choice is None else choice


class ViewState:
    def __init__(self, start: Checkpoint, announce: Callable[[Change], object]) -> None:
        self._now = start
        self._announce = announce
        self.display = Display()
        self.tried = Tried()
        self.snapshot = Snapshot(start, self._first_probe())
        self.selection: Spot | None = None
        self.hovered: Spot | None = None
        self.hovering = False  # the probe only follows the pointer, and was not placed
        self.dragging = False  # the input is in mid-stroke or mid-drag
        self.chosen = self.probe  # the latest probe that came to rest
        # The activations when the input and the weights last stood still. What is magnified and in focus
        # follows these, so that it does not flicker.
        self.settled: tuple[Floats | None, ...] = ()
        self._active_units: dict[int, int] = {}  # by layer
        self._plane: Plane | None = None
        self._settle()

    @property
    def probe(self) -> Probe | None:
        return self.snapshot.probe

    @property
    def trace(self) -> Trace | None:
        return self.snapshot.trace

    @property
    def plane(self) -> Plane | None:
        """What heat maps and surfaces span. The same object for as long as it stays the same plane."""
        if self._plane is None:
            through = None if self.probe is None else self.probe.row
            self._plane = plane_of(self._now, through, self.display.slice_columns)
        return self._plane

    @property
    def focus(self) -> Spot:
        """The selected neuron; failing that, one that is on, in the selected layer or the first."""
        spot = self.selection or Spot(1)
        if spot.unit is not None:
            return spot.neuron
        return Spot(spot.layer, self._active_units[spot.layer])

    def set_probe(self, probe: Probe | None, hovering: bool = False, dragging: bool = False) -> None:
        data = self._now.data
        if probe is not None and data is not None and data.schema.input.is_exhaustive:
            for row in np.flatnonzero((data.dataset.inputs == probe.row).all(axis=1)):
                probe = probe if probe.stored_row == row else self.stored_probe(int(row))  # with its target
        self.hovering, self.dragging = hovering, dragging
        self.snapshot = self.snapshot.looking_at(probe)
        if not (hovering or dragging):
            self._settle()
        if self._plane is not None and len(self._plane.through) > len(self._plane.columns):
            self._plane = None  # a slice passes through the probe
        self._announce(Change.PROBE)

    def set_code(self, code: Code) -> None:
        """Shows that code in place of the probe. It counts as being dragged until `end_drag`."""
        self.snapshot, self.dragging = self.snapshot.looking_at(None, code), True
        self._announce(Change.PROBE)

    def end_drag(self) -> None:
        if self.dragging:
            self.dragging = False
            self._settle()
            self._announce(Change.PROBE)

    def note_tried(self, **done: Any) -> None:
        if (tried := replace(self.tried, **done)) != self.tried:
            self.tried = tried
            self._announce(Change.HOVER)  # the cheapest change: lessons hear it, and no panel is refreshed

    def stored_probe(self, row: int) -> Probe:
        assert self._now.data is not None
        dataset = self._now.data.dataset
        return Probe(dataset.inputs[row], dataset.as_labelled.targets[row], row)

    def select(self, spot: Spot | None) -> None:
        if spot != self.selection:
            self.selection = spot
            self._announce(Change.SELECTION)

    def hover(self, spot: Spot | None) -> None:
        if spot != self.hovered:
            self.hovered = spot
            self._announce(Change.HOVER)

    def set_display(self, **options: Any) -> None:
        self.display = replace(self.display, **options)
        if "slice_columns" in options:
            self._plane = None
        self._announce(Change.DISPLAY)

    def follow(self, now: Checkpoint, changes: Change, running: bool) -> Change:
        """Keep up with the document. Returns what changed here as a result."""
        old, self._now = self._now, now
        if now is not old:
            same_layers = not changes & (Change.ARCHITECTURE | Change.DATA)
            self.snapshot = Snapshot(now, self.probe, self.snapshot.code if same_layers else None)
        if not changes & (Change.ARCHITECTURE | Change.DATA):
            if running or self.hovering or self.dragging or not changes & (Change.WEIGHTS | Change.RUNNING):
                return Change.NONE
            focus = self.focus
            self._settle()
            return Change.NONE if self.focus == focus else Change.PROBE
        self._plane = self.hovered = None
        self.display = replace(self.display, emphasis=None, attended=None)
        same_project = not changes & Change.OPENED
        self.tried = self.tried if same_project else Tried()
        if self.selection is not None:
            self.selection = (
                self.selection.follow(old.network.architecture, now.network) if same_project else None
            )
        if self.probe and same_project and (row := _row_at_same_time(self.probe, old, now)) is not None:
            self.snapshot = Snapshot(now, self.stored_probe(row))
            self.display = replace(self.display, slice_columns=())
        elif self.probe is None or not same_project or _columns(old) != _columns(now):
            typed = self.probe.text if same_project and self.probe else None
            self.snapshot = Snapshot(now, self._first_probe(typed))
            self.display = replace(self.display, slice_columns=())
        elif (old.data and old.data.dataset) is not (now.data and now.data.dataset):
            is_kept = self.probe.stored_row is None and not now.schema.input.text
            probe = Probe(self.probe.row) if is_kept else self._first_probe(self.probe.text)
            self.snapshot = Snapshot(now, probe)
        if not same_project:
            self.dragging, self._active_units = False, {}
            self.display = replace(self.display, head=None, grid=None, temperature=1.0)
        if changes & Change.ARCHITECTURE or not self.dragging:  # painting points changes the data in mid-drag
            self._settle()
        return Change.PROBE | Change.SELECTION | Change.HOVER | Change.DISPLAY

    def _settle(self) -> None:
        architecture, before = self._now.network.architecture, self._active_units
        self.chosen, self.settled, self._active_units = self.probe, self.snapshot.activations, {}
        text = self._now.schema.input.text
        for layer, values in enumerate(self.settled):
            shape = architecture.shapes[layer]
            unit = shape.middle_unit
            if values is not None and text and self.probe and shape.is_map:  # the others may be padding
                last = text.position(self.probe.row)
                unit = last * shape.channels + int(values.reshape(-1, shape.channels)[last].argmax())
            elif values is not None:
                unit = active_unit(architecture, layer, values, before.get(layer, unit))
            self._active_units[layer] = unit

    def _first_probe(self, typed: str | None = None) -> Probe | None:
        data, spec = self._now.data, self._now.schema.input
        if spec.text:
            text = first_text(self._now) if typed is None or spec.text.unknown(typed) else typed
            return Probe(spec.text.row(text), text=text)
        if spec.can_be_drawn:
            return None  # an empty canvas predicts nothing
        if data is None:
            return Probe(np.array(self._now.schema.example or np.ones(spec.size)))
        rows = self._now.training_rows
        if len(rows) and spec.can_be_typed and data.scaled and data.schema.classes:
            # The split lists the rarest classes first, and they are the ones that a network gets wrong.
            rows = rows[data.dataset.has_class(int(data.dataset.class_counts(rows).argmax()))[rows]]
        return self.stored_probe(int(rows[0])) if len(rows) else Probe(np.zeros(spec.size))


def _row_at_same_time(probe: Probe, old: Checkpoint, now: Checkpoint) -> int | None:
    """If only the window on a series has changed, the row that forecasts the same value, or the nearest."""
    if not (old.data and now.data and now.schema.input.series) or _columns(old) == _columns(now):
        return None
    before, after = old.data.dataset, now.data.dataset
    row = len(before) - 1 if probe.stored_row is None else probe.stored_row
    return max(row + len(after) - len(before), 0) if before.timeline is after.timeline else None


def _columns(now: Checkpoint) -> object:
    return type(now.schema.input), now.schema.features, now.schema.input.sequence
