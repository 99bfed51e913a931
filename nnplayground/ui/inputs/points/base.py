"""What the boundary and the slice share: a plot of the plane that follows the document."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QHideEvent, QShowEvent

from nnplayground.base.i18n import tr
from nnplayground.data.splitting import PARTS
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.input_space.boundary import Field, Points, class_names, shown_points
from nnplayground.explain.input_space.plane import Plane
from nnplayground.explain.notation.numbers import fixed, listed, percent, round_up, show
from nnplayground.ui.inputs.points.feed import FieldFeed
from nnplayground.ui.inputs.points.readout import ProbeReadout
from nnplayground.ui.inputs.points.scene import BoundaryScene, answer_range
from nnplayground.ui.inputs.points.tools import Stroke
from nnplayground.ui.inputs.points.view import BoundaryView
from nnplayground.ui.widgets.controls import check_box, set_name_and_tooltip
from nnplayground.ui.widgets.panel import Panel

NEW_SCENE = Change.DATA | Change.ARCHITECTURE | Change.THEME | Change.OPENED


class PlanePanel(Panel):
    """The plot, the rounded switch and the readout, kept up to date. Subclasses arrange them."""

    watches = Change.ALL & ~(Change.CURVE | Change.SCORES | Change.PROJECT | Change.SETTINGS)

    def __init__(self, document: Document, name: str, object_name: str) -> None:
        super().__init__(document)
        self.plot, self.readout = BoundaryView(name, object_name), ProbeReadout()
        tip = tr(
            "Colour shows the network's answer at each place. A click or the arrow keys choose the input."
        )
        set_name_and_tooltip(self.plot, name, tip)
        self._rounded = check_box(
            tr("Rounded"),
            tr("Show only the class that wins, instead of how sure the network is."),
            lambda on: document.view.set_display(rounded=on),
        )
        self._rounded.setObjectName("roundedOutput")
        self._test_points = check_box(
            tr("Test points"), tr("Show the test points too."), lambda on: self.refresh(Change.ARCHITECTURE)
        )
        self._test_points.setObjectName("testPoints")
        self._test_points.setChecked(True)
        self._feed = FieldFeed(document, self._show_field)
        self._stroke: Stroke | None = None
        self._missed = Change.NONE

    @property
    def _holding_axes(self) -> bool:
        """Whether the axes stay as they are, so that they do not run away from under the brush."""
        return self._stroke is not None and self._stroke.is_current

    def refresh(self, changes: Change) -> None:
        view, old = self.document.view, self.plot.scene
        changes, self._missed = changes | self._missed, Change.NONE
        plane = old.plane if old is not None and self._holding_axes else view.plane
        if plane is None:
            return
        if old is None or changes & NEW_SCENE or not _same(old.plane, plane) or old.output != self._output():
            self._set_scene(plane, changes)
        elif changes & Change.DISPLAY:
            self.plot.show_field(self.plot.field, view.display.rounded)
        self._rounded.setChecked(view.display.rounded)
        self._feed.catch_up()
        self._show_probe()
        spot, hidden = view.hovered or view.selection, self.document.network.architecture.output - 1
        self.plot.highlighted = spot.unit if spot is not None and spot.layer == hidden else None
        if changes & (Change.PROBE | Change.SELECTION | Change.HOVER):
            self.plot.update()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._missed:
            self.refresh(Change.NONE)

    def hideEvent(self, event: QHideEvent) -> None:
        self._feed.stop()
        self._missed = Change.ARCHITECTURE

    def _output(self) -> int:
        """Which output is drawn, where there are several values."""
        focus, network = self.document.view.focus, self.document.network
        flat = self.plot.scene is not None and self.plot.scene.flat
        data = self.document.checkpoint.data
        if data is not None and data.schema.classes and not flat:
            return 0
        return (focus.unit or 0) if focus.layer == network.architecture.output else 0

    def _set_scene(self, plane: Plane, changes: Change) -> None:
        now, old, field = self.document.checkpoint, self.plot.scene, self.plot.field
        output, flat = self._output(), len(plane.columns) == 1
        points = self._points() if old is None or changes & NEW_SCENE or old.output != output else old.points
        answers = old.answers if old and self._holding_axes else answer_range(now, flat, output)
        scene = BoundaryScene(now, plane, points, answers, output)
        # The last picture stays until the next one is ready, as long as it means the same.
        meaning = plane.ranges, scene.classes, scene.output
        alike = old and (old.plane.ranges, old.classes, old.output) == meaning
        kept = replace(field, wrong=None) if field and alike and not changes & Change.OPENED else None
        self.plot.show_scene(scene)
        self.plot.show_field(kept, self.document.view.display.rounded)
        self._rounded.setVisible(bool(scene.classes))
        self._feed.start(scene)

    def _points(self) -> Points:
        points = shown_points(self.document.checkpoint, self._output())
        tested = points.parts == PARTS.index("test")
        self._test_points.setVisible(bool(tested.any()))
        return (
            points if self._test_points.isChecked() else Points(*(a[~tested] for a in vars(points).values()))
        )

    def _show_field(self, field: Field) -> None:
        scene = self.plot.scene
        if scene is not None and not scene.has_data and not scene.classes:  # no data says what to expect
            reach = round_up(max(float(np.abs(field.values[..., scene.output]).max()), 1.0))
            scene.answers = -reach, reach
            self.plot.show_scene(scene)
        self.plot.show_field(field, self.document.view.display.rounded)

    def _show_probe(self) -> None:
        now, view, scene = self.document.checkpoint, self.document.view, self.plot.scene
        if scene is None or view.probe is None or view.trace is None:
            return
        place = view.probe.row[list(scene.plane.columns)]
        place = np.where(np.isnan(place), now.encoder.fill[list(scene.plane.columns)], place).tolist()
        outputs, classes = view.trace.outputs, class_names(now)
        if classes:
            winner = now.schema.output.winner(outputs)
            chances = outputs[0] if outputs.shape[1] > 1 else [1 - outputs[0, 0], outputs[0, 0]]
            height = float(chances[1 if len(classes) == 2 else winner])
            chance = percent(chances[winner]) if 0 <= chances[winner] <= 1 else show(chances[winner])
            is_exact = scene.input.is_exhaustive or not scene.has_data
            answer = fixed(height, 5) if is_exact and outputs.shape[1] == 1 else None
            answer = answer or f"{classes[winner]}  {chance}"
            if scene.input.is_exhaustive and view.probe.answer is not None:
                answer += " · " + tr("target: {answer}").format(answer=classes[int(view.probe.answer)])
        else:
            height = float(now.encoder.decode(outputs.astype(float))[0, scene.output])
            answer = show(height, 4)
        self.plot.probe = (place[0], height if scene.flat else place[1])
        self.readout.show_reading(listed(map(show, place)), answer)

    def _probe_at(self, pixel: QPointF) -> Probe:
        scene, probe = self.plot.scene, self.document.view.probe
        assert scene is not None
        values = np.array(scene.plane.through if probe is None else probe.row, float)
        values[list(scene.plane.columns)] = scene.frame.place(pixel)[: len(scene.plane.columns)]
        return Probe(values)


def _same(one: Plane, other: Plane) -> bool:
    """Whether two planes are the same slice, which moving the probe within it does not change."""
    if one is other:
        return True
    if (one.columns, one.ranges) != (other.columns, other.ranges):
        return False
    first, second = (np.delete(each.through, each.columns) for each in (one, other))
    return np.array_equal(first, second, equal_nan=True)
