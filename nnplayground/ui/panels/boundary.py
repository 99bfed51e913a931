"""The network's answer over one or two inputs: "Try it" for points and gates, and the Slice tab."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.engine.looking import classes_of
from nnplayground.explain.boundary import Field, class_names, shown_points
from nnplayground.explain.numbers import percent, show
from nnplayground.explain.plane import Plane, number_columns
from nnplayground.ui import theme
from nnplayground.ui.changes import Change
from nnplayground.ui.document import Document
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.boundary_feed import FieldFeed
from nnplayground.ui.panels.boundary_frame import round_up
from nnplayground.ui.panels.boundary_readout import Readout
from nnplayground.ui.panels.boundary_scene import Scene, answer_range
from nnplayground.ui.panels.boundary_tools import ERASER_RADIUS, Palette, Stroke, ToolStrip
from nnplayground.ui.panels.boundary_view import BoundaryView
from nnplayground.ui.text import tr
from nnplayground.ui.view import Probe
from nnplayground.ui.widgets import Choice, Form, check_box, column, label, row

NEW_SCENE = Change.DATA | Change.ARCHITECTURE | Change.THEME | Change.OPENED
SNAP_RADIUS = 4  # pixels; this near to a stored point, the probe becomes that point


class PlanePanel(Panel):
    """The plot, the rounded switch and the readout, kept up to date. Subclasses arrange them."""

    watches = Change.ALL & ~(Change.CURVE | Change.SCORES | Change.PROJECT | Change.SETTINGS)

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document)
        self.plot, self.readout = BoundaryView(name), Readout()
        self.plot.setAccessibleDescription(tr("The arrow keys move the probe."))
        self._rounded = check_box(
            tr("Rounded"),
            tr("Show only the class that wins, instead of how sure the network is."),
            lambda on: document.view.set_display(rounded=on),
        )
        self._rounded.setObjectName("roundedOutput")
        self._feed = FieldFeed(document, self._show_field)
        self._stroke: Stroke | None = None
        self._missed = Change.NONE

    @property
    def _holding_axes(self) -> bool:
        """So that they do not run away from under the brush."""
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
        if self.document.checkpoint.data is not None and (
            self.plot.scene is None or not self.plot.scene.flat
        ):
            return 0
        return (focus.unit or 0) if focus.layer == network.architecture.output else 0

    def _set_scene(self, plane: Plane, changes: Change) -> None:
        now, old, field = self.document.checkpoint, self.plot.scene, self.plot.field
        points = shown_points(now) if old is None or changes & NEW_SCENE else old.points
        answers = old.answers if old and self._holding_axes else answer_range(now, len(plane.columns) == 1)
        scene = Scene(now, plane, points, answers, self._output())
        # The last picture stays until the next one is ready, as long as it means the same.
        alike = old and (old.plane.ranges, old.classes, old.output) == (
            plane.ranges,
            scene.classes,
            scene.output,
        )
        kept = replace(field, wrong=None) if field and alike and not changes & Change.OPENED else None
        self.plot.show_scene(scene)
        self.plot.show_field(kept, self.document.view.display.rounded)
        self._rounded.setVisible(bool(scene.classes))
        self._feed.start(scene)

    def _show_field(self, field: Field) -> None:
        scene = self.plot.scene
        if scene is not None and scene.kind is None and not scene.classes:  # no data says what to expect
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
            winner = int(classes_of(outputs)[0])
            chances = outputs[0] if outputs.shape[1] > 1 else [1 - outputs[0, 0], outputs[0, 0]]
            height = float(chances[1 if len(classes) == 2 else winner])
            figure = percent(chances[winner]) if 0 <= chances[winner] <= 1 else show(chances[winner])
            answer = show(height, 5) if scene.kind in ("gate", None) and outputs.shape[1] == 1 else None
            answer = answer or f"{classes[winner]}  {figure}"
        else:
            height = float(now.encoder.decode(outputs)[0, scene.output])
            answer = show(height, 4)
        self.plot.probe = (place[0], height if scene.flat else place[1])
        self.readout.show_reading(", ".join(map(show, place)), answer)

    def _probe_at(self, pixel: QPointF) -> Probe:
        scene, probe = self.plot.scene, self.document.view.probe
        assert scene is not None
        values = np.array(scene.plane.through if probe is None else probe.row, float)
        values[list(scene.plane.columns)] = scene.frame.place(pixel)[: len(scene.plane.columns)]
        return Probe(values)


class BoundaryPanel(PlanePanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, tr("Decision boundary"))
        self.plot.setObjectName("boundaryView")
        self.tools, self._palette = ToolStrip(), Palette()
        self._kept: Probe | None = None  # what the probe goes back to when the pointer leaves
        self._pointed: Probe | None = None
        self._sampled = label(role="caption")
        footer = row(self.readout, self._palette, self._rounded, spacing=4)
        footer.setStretch(0, 1)
        footer.setStretch(1, 1)
        self.setLayout(column(row(self.plot, self.tools, spacing=4), self._sampled, footer, spacing=4))
        self.tools.changed.connect(self._show_tool)
        self.plot.hovered.connect(self._hover)
        self.plot.left.connect(self._leave)
        self.plot.pressed.connect(self._press)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(self._release)
        self.plot.stepped.connect(self._step)

    def refresh(self, changes: Change) -> None:
        super().refresh(changes)
        scene = self.plot.scene
        if scene is None or not changes & NEW_SCENE:
            return
        self.tools.setVisible(scene.kind == "points")
        self._kept = self._pointed = None
        if not self._holding_axes:
            self._sampled.setVisible(len(scene.points) < scene.total)
            if scene.kind != "points" or changes & Change.OPENED or not scene.total:
                self.tools.buttons["probe" if scene.total else "paint"].setChecked(True)
        text = tr("{shown:,} of {total:,} points are shown.")
        self._sampled.setText(text.format(shown=len(scene.points), total=scene.total))
        self._palette.show_scene(scene)
        self._show_tool()

    def _show_tool(self) -> None:
        tool, scene = self.tools.tool, self.plot.scene
        choosing = tool == "paint" and scene is not None and (bool(scene.classes) or not scene.flat)
        self._palette.setVisible(choosing)
        self.readout.setVisible(not choosing)
        self.plot.eraser_radius = theme.px(ERASER_RADIUS) if tool == "erase" else 0
        self.plot.setCursor(Qt.CursorShape.OpenHandCursor if tool == "move" else Qt.CursorShape.CrossCursor)

    def _snapped_probe(self, pixel: QPointF) -> Probe:
        scene = self.plot.scene
        assert scene is not None
        near = scene.point_at(pixel, max(theme.px(SNAP_RADIUS), scene.marker_size * (scene.kind == "gate")))
        return (
            self._probe_at(pixel)
            if near is None
            else self.document.view.stored_probe(int(scene.points.rows[near]))
        )

    def _hover(self, pixel: QPointF) -> None:
        view = self.document.view
        if view.probe is not self._pointed:
            self._kept = view.probe
        self._pointed = self._snapped_probe(pixel)
        view.set_probe(self._pointed)

    def _leave(self) -> None:
        if self._kept is not None and self.document.view.probe is self._pointed:
            self.document.view.set_probe(self._kept)
        self._kept = self._pointed = None

    def _press(self, pixel: QPointF) -> None:
        if self.tools.tool == "probe":
            self.document.view.set_probe(self._snapped_probe(pixel))
        elif self.plot.scene is not None:
            self.document.view.set_probe(self._probe_at(pixel))
            scene, tool = self.plot.scene, self.tools.tool
            self._stroke = Stroke(self.document, scene, tool, self._palette.answer, pixel)
            self._stroke.begin()

    def _drag(self, pixel: QPointF) -> None:
        if self._stroke is not None:
            self._stroke.extend(pixel)
        self.document.view.set_probe(self._probe_at(pixel) if self._stroke else self._snapped_probe(pixel))

    def _release(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke is not None:
            stroke.finish()
            self.refresh(Change.DATA)

    def _step(self, step: QPointF, carrying: bool) -> None:
        start = self.plot.probe_pixel()
        if carrying and self.tools.tool == "move":
            self._press(start)
            self._drag(start + step)
            self._release()
        else:
            self.document.view.set_probe(self._probe_at(start + step))


class SlicePanel(PlanePanel):
    live_interval = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document, tr("Slice"))
        self.plot.setObjectName("sliceView")
        self.plot.setCursor(Qt.CursorShape.CrossCursor)
        self._axes = (
            Choice(
                tr("Across"), tr("The input that runs to the right."), {}, lambda key: self._choose(0, key)
            ),
            Choice(tr("Up"), tr("The input that runs upwards."), {}, lambda key: self._choose(1, key)),
        )
        self._form = Form()
        for choice in self._axes:
            self._form.add(choice)
        self._advice = label(role="caption", wrap=True)
        self._advice.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._side = QWidget()
        side = column(self._form, self._rounded, self.readout, self._advice, spacing=4)
        side.setStretch(3, 1)
        self._side.setLayout(side)
        self.setLayout(row(self._side, self.plot, spacing=2 * theme.GRID))
        # A row is typed with care, so here only a click moves the probe.
        self.plot.pressed.connect(self._move_probe)
        self.plot.dragged.connect(self._move_probe)
        self.plot.stepped.connect(lambda step, _: self._move_probe(self.plot.probe_pixel() + step))

    def refresh(self, changes: Change) -> None:
        super().refresh(changes)
        now, scene = self.document.checkpoint, self.plot.scene
        if scene is None or not changes & (NEW_SCENE | Change.DISPLAY):
            return
        if changes & NEW_SCENE:
            names = now.input_names
            options = {str(index): names[index][:60] for index in number_columns(now)}
            self._axes[0].set_options(options)
            self._axes[1].set_options({**options, "": tr("the answer")})
            self._form.setRowVisible(self._axes[1], len(options) > 1)
            self._side.setFixedWidth(theme.px(176))
        for choice, key in zip(self._axes, (*map(str, scene.plane.columns), ""), strict=False):
            choice.show_value(key)
        notes = [tr("Click to move the probe.")]
        if len(scene.plane.through) > len(scene.plane.columns):
            notes.append(tr("The other inputs keep its values."))
            notes += [tr("Points keep their own, so they need not match the colour.")] * bool(scene.total)
        self._advice.setText(" ".join(notes))

    def _choose(self, axis: int, key: str) -> None:
        assert self.plot.scene is not None
        columns: list[int | None] = [*self.plot.scene.plane.columns, None][:2]
        chosen = int(key) if key else None
        if chosen == columns[1 - axis]:
            columns.reverse()
        else:
            columns[axis] = chosen
        self.document.view.set_display(slice_columns=tuple(each for each in columns if each is not None))

    def _move_probe(self, pixel: QPointF) -> None:
        self.document.view.set_probe(self._probe_at(pixel))


def _same(one: Plane, other: Plane) -> bool:
    """Moving the probe within a slice leaves it the same slice."""
    if one is other:
        return True
    held = (np.delete(each.through, each.columns) for each in (one, other))
    return (one.columns, one.ranges) == (other.columns, other.ranges) and np.array_equal(
        *held, equal_nan=True
    )
