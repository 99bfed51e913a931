"""Painting, moving and erasing points: the buttons, and what each does on the plot."""

from collections.abc import Callable
from dataclasses import replace
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.data import painting
from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.marks import class_swatch, sprite
from nnplayground.ui.inputs.points.scene import BoundaryScene
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    Slider,
    column,
    label,
    row,
    set_name_and_tooltip,
)
from nnplayground.ui.widgets.data_gesture import DataGesture

TOOLS = {
    "probe": ("crosshairs", N_("Try an input"), N_("Point at the plot to try that input. Click to keep it.")),
    "paint": ("brush", N_("Paint points"), N_("Click or drag to add points. Enter adds one at the ring.")),
    "move": (
        "cursor-move",
        N_("Move points"),
        N_("Drag a point. Shift and the arrow keys move the one in the ring."),
    ),
    "erase": (
        "eraser",
        N_("Erase points"),
        N_("Drag over points to erase them. Enter erases around the ring."),
    ),
}
DAB_SPACING, GRAB_RADIUS, ERASER_RADIUS = 10, 10, 12  # pixels


class ToolStrip(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("pointTools")
        self._group = QButtonGroup(self)
        self.buttons = {key: IconButton(icon, tr(name), tr(tip)) for key, (icon, name, tip) in TOOLS.items()}
        for key, button in self.buttons.items():
            button.setObjectName(f"{key}Tool")
            button.setCheckable(True)
            button.setStyleSheet("QToolButton { padding: 2px 0; }")
            self._group.addButton(button)
        self.buttons["probe"].setChecked(True)
        self._group.buttonToggled.connect(lambda _, on: self.changed.emit() if on else None)
        self.setLayout(column(*self.buttons.values(), STRETCH, spacing=2))

    @property
    def tool(self) -> str:
        return next(key for key, button in self.buttons.items() if button.isChecked())


class Palette(QWidget):
    """What the brush paints: one of six classes, or a value."""

    def __init__(self) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self._swatches = [QToolButton() for _ in range(painting.MAX_PAINTED_CLASSES)]
        for index, swatch in enumerate(self._swatches):
            swatch.setObjectName(f"paintClass{index + 1}")
            swatch.setCheckable(True)
            swatch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            swatch.setStyleSheet("QToolButton { padding: 1px 2px; }")
            self._group.addButton(swatch, index)
        self._swatches[0].setChecked(True)
        self._number = label(role="muted")
        self._value = Slider(
            tr("Value to paint"), tr("The value of the points you paint."), -1, 1, self._spell, 20
        )
        self._classes: tuple[str, ...] = ()
        self._value.show_value(1)
        self.setLayout(row(*self._swatches, self._value, self._number, STRETCH, spacing=2))

    @property
    def answer(self) -> float:
        return self._group.checkedId() if self._classes else self._value.number

    def show_scene(self, scene: BoundaryScene) -> None:
        self._classes = scene.classes
        unused = [letter for letter in ascii_uppercase if letter not in scene.classes]
        for index, (swatch, name) in enumerate(zip(self._swatches, (*scene.classes, *unused), strict=False)):
            swatch.setVisible(bool(scene.classes))
            swatch.setIcon(sprite(theme.px(16), self.devicePixelRatioF(), class_swatch(index, 12)))
            set_name_and_tooltip(
                swatch,
                tr("Class {name}").format(name=name),
                tr("Paint points of class {name}.").format(name=name),
            )
        self._value.low, self._value.high = scene.answers
        self._value.setVisible(not scene.classes)
        self._number.setVisible(not scene.classes)
        self._spell(self._value.number)

    def _spell(self, value: float) -> None:
        self._number.setFixedWidth(theme.px(48))
        self._number.setText(" " + show(value))


class Stroke:
    """One use of a tool, from press to release: one undo step."""

    def __init__(
        self, document: Document, scene: BoundaryScene, tool: str, answer: float, start: QPointF
    ) -> None:
        self._gesture, self._scene, self._tool, self._answer = DataGesture(document), scene, tool, answer
        self._last = start
        grabbed = scene.point_at(start, theme.px(GRAB_RADIUS))
        self._row = None if grabbed is None else int(scene.points.rows[grabbed])
        self._grip = QPointF() if grabbed is None else QPointF(*scene.pixels[grabbed]) - start
        self._document = document
        self._dataset = document.checkpoint.data and document.checkpoint.data.dataset

    @property
    def is_current(self) -> bool:
        """Whether the data is still the stroke's, and was not changed by Undo or the like."""
        data = self._document.checkpoint.data
        return data is not None and data.dataset is self._dataset

    def begin(self) -> None:
        if self._tool != "move":
            self._dab([self._last])

    def extend(self, pixel: QPointF) -> None:
        if self._tool == "move":
            self._move(pixel + self._grip)
            return
        line, spacing = QLineF(self._last, pixel), theme.px(DAB_SPACING if self._tool == "paint" else 2)
        dabs = [line.pointAt(n * spacing / line.length()) for n in range(1, int(line.length() / spacing) + 1)]
        if dabs:
            self._last = dabs[-1]
            self._dab([dab for dab in dabs if self._scene.frame.box.contains(dab)])

    def finish(self) -> None:
        self._gesture.finish()

    def _dab(self, pixels: list[QPointF]) -> None:
        if not pixels:
            return
        scene = self._scene
        if self._tool == "erase":
            self._change(lambda dataset: painting.erase_points(dataset, self._rows_under(dataset, pixels)))
            return
        places = np.array([scene.frame.place(pixel) for pixel in pixels])
        answers = places[:, 1] if scene.flat and not scene.classes else self._answer
        self._change(
            lambda dataset: painting.add_points(dataset, places[:, : len(scene.plane.columns)], answers)
        )

    def _move(self, pixel: QPointF) -> None:
        scene, row = self._scene, self._row
        if row is not None:
            place = scene.frame.place(pixel)
            value = place[1] if scene.flat and not scene.classes else None
            self._change(
                lambda dataset: painting.move_point(dataset, row, place[: len(scene.plane.columns)], value)
            )

    def _rows_under(self, dataset: Dataset, pixels: list[QPointF]) -> list[int]:
        scene, inputs = self._scene, dataset.inputs
        places = scene.frame.pixels(
            inputs[:, 0], scene.heights(dataset.targets[:, 0]) if scene.flat else inputs[:, 1]
        )
        under = np.zeros(len(dataset), bool)
        for pixel in (*pixels[:-1:3], pixels[-1]):
            under |= np.hypot(*(places - (pixel.x(), pixel.y())).T) <= theme.px(ERASER_RADIUS)
        rows: list[int] = np.flatnonzero(under).tolist()
        return rows

    def _change(self, change: Callable[[Dataset], Dataset]) -> None:
        def changed(data: PreparedData) -> PreparedData:
            self._dataset = change(data.dataset)
            return replace(data, dataset=self._dataset)

        if self.is_current:
            self._gesture.change(tr(TOOLS[self._tool][1]), changed)
