"""The network's answer over one or two inputs: "Try it" for points and gates, and the Slice tab."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.input_space.plane import number_columns
from nnplayground.ui.inputs.points.base import NEW_SCENE, PlanePanel
from nnplayground.ui.inputs.points.tools import ERASER_RADIUS, Palette, Stroke, ToolStrip
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Choice, Form, column, label, row

CORNER = 28  # left free for the button that enlarges the panel
SNAP_RADIUS = 4  # pixels; this near to a stored point, the probe becomes that point


class BoundaryPanel(PlanePanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, tr("Decision boundary"), "boundaryView")
        self.tools, self._palette = ToolStrip(), Palette()
        self._kept: Probe | None = None  # what the probe goes back to when the pointer leaves
        self._pointed: Probe | None = None
        self._sampled = label(role="caption")
        self.plot.square.setObjectName("boundaryPlot")
        self._side = column(self.tools)
        footer = row(self.readout, self._palette, self._test_points, self._rounded, stretch={0: 1, 1: 1})
        footer.setContentsMargins(theme.GRID // 2, 0, theme.GRID, 0)
        body = row(self.plot, self._side, spacing=0, stretch={0: 1})
        self.setLayout(column(body, self._sampled, footer, spacing=0, stretch={0: 1}))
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
        if scene is not None and changes & (NEW_SCENE | Change.DISPLAY):
            one_target = len(self.document.checkpoint.schema.targets) == 1
            paints, corner = (
                scene.input.can_be_painted and one_target and self.document.view.display.edits_data,
                theme.px(CORNER),
            )
            self.tools.setVisible(paints)
            self.tools.setFixedWidth(corner)
            self._side.setContentsMargins(0 if paints else corner, corner + 4, 0, 0)
            if scene.total and not paints:
                self.tools.buttons["probe"].setChecked(True)
        if scene is None or not changes & NEW_SCENE:
            return
        self._kept = self._pointed = None
        if not self._holding_axes:
            self._sampled.setVisible(len(scene.points) < scene.total and self._test_points.isChecked())
            if not scene.input.can_be_painted or changes & Change.OPENED or not scene.total:
                self.tools.buttons["probe" if scene.total else "paint"].setChecked(True)
        text = tr("{shown:,} of {total:,} points are shown.")
        self._sampled.setText(text.format(shown=len(scene.points), total=scene.total))
        self._palette.show_scene(scene)
        self._show_tool()

    def _show_tool(self) -> None:
        tool, scene = self.tools.tool, self.plot.scene
        choosing = tool == "paint" and scene is not None and (bool(scene.classes) or not scene.flat)
        if tool != "probe" and not self._test_points.isChecked():  # or points would be erased unseen
            self._test_points.click()
        self._test_points.setEnabled(tool == "probe")
        self._palette.setVisible(choosing)
        self.readout.setVisible(not choosing)
        self.plot.eraser_radius = theme.px(ERASER_RADIUS) if tool == "erase" else 0
        self.plot.setCursor(Qt.CursorShape.OpenHandCursor if tool == "move" else Qt.CursorShape.CrossCursor)

    def _snapped_probe(self, pixel: QPointF) -> Probe:
        scene = self.plot.scene
        assert scene is not None
        near = scene.point_at(
            pixel, max(theme.px(SNAP_RADIUS), scene.marker_size * scene.input.is_exhaustive)
        )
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
        view.set_probe(self._pointed, hovering=True)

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
        probe = self._probe_at(pixel) if self._stroke else self._snapped_probe(pixel)
        self.document.view.set_probe(probe, dragging=True)

    def _release(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke is not None:
            stroke.finish()
            self.refresh(Change.DATA)
        self.document.view.end_drag()

    def _step(self, step: QPointF, carrying: bool) -> None:
        start = self.plot.probe_pixel()
        if carrying and self.tools.tool == "move":
            self._press(start)
            self._drag(start + step)
            self._release()
        else:
            self.document.view.set_probe(self._probe_at(start + step))


class SlicePanel(PlanePanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, tr("Slice"), "sliceView")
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
        self._side.setLayout(
            column(
                self._form,
                self._rounded,
                self._test_points,
                self.readout,
                self._advice,
                spacing=4,
                stretch={4: 1},
            )
        )
        self.setLayout(row(self._side, self.plot, spacing=2 * theme.GRID))
        # A row is typed with care, so here only a click moves the probe.
        self.plot.pressed.connect(self._move_probe)
        self.plot.dragged.connect(lambda pixel: self._move_probe(pixel, dragging=True))
        self.plot.released.connect(document.view.end_drag)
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
        notes = [tr("Click to try an input.")]
        if len(scene.plane.through) > len(scene.plane.columns):
            notes.append(tr("The other inputs keep their values."))
            notes += [tr("Points keep their own, so they need not match the colour.")] * bool(scene.total)
        if not scene.classes and now.network.output_count > 1:
            notes.insert(0, tr("Select an output in the diagram to see its values."))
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

    def _move_probe(self, pixel: QPointF, dragging: bool = False) -> None:
        self.document.view.set_probe(self._probe_at(pixel), dragging=dragging)
