"""The Landscape tab: the loss over one weight, over two, along the whole run, and a race of optimizers."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.editing.pruning import set_parameter
from nnplayground.engine.network import Network
from nnplayground.explain.landscape.path import up_to_next_edit
from nnplayground.explain.landscape.survey import Extent, Landscape, Request, refine_job, survey, usual_reach
from nnplayground.ui.panels.landscape.controls import TrialRate, WeightChoices
from nnplayground.ui.panels.landscape.plot import LandscapePlot
from nnplayground.ui.panels.landscape.race import RaceBoard
from nnplayground.ui.panels.landscape.relief import LandscapeRelief
from nnplayground.ui.panels.landscape.words import ball_text, rows_text
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    Segments,
    button,
    check_box,
    column,
    holding,
    label,
    row,
    set_style_property,
)
from nnplayground.ui.widgets.data_gesture import DataGesture
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout
from nnplayground.ui.widgets.side_bar import SideBar

AXES = {"one": 1, "two": 2, "run": 0, "race": 2}  # how many weights each mode chooses
DETAILS_WIDTH, CONTROLS_WIDTH, ROOMY_HEIGHT = 232, 360, 400
# For each shape of the panel, the grid cells of the side bar, the pictures and the details.
CELLS = {
    "wide": ((0, 0, 2, 1), (0, 1, 2, 1), (0, 2, 2, 1)),
    "tall": ((0, 2, 1, 1), (0, 1, 2, 1), (1, 2, 1, 1)),
    "narrow": ((1, 0, 1, 1), (0, 0, 1, 3), (1, 2, 1, 1)),
}
KEY_SHARE = 0.05  # of the reach, for one press of an arrow key
REACHES = 1e-3, 1e4


class LandscapePanel(Panel):
    throttled = True
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.SETTINGS
    watches |= Change.SELECTION | Change.RUNNING

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.land: Landscape | None = None
        self._extent: Extent | None = None
        self._zoomed = False
        self._last_in_view = 0, math.inf  # the step and the loss when the view last held the ball
        self._axes: tuple[int, ...] | None = None  # the parameters that the extent was chosen for
        self._own_rate = document.checkpoint.settings.learning_rate
        self._survey = self.background(self._surveying, self._present)
        self._sharpening = self.background(
            lambda: refine_job(self.land) if self.land else None, self._present
        )
        self._resized = QTimer(self, singleShot=True)
        self._resized.timeout.connect(self._ask)
        self.plot, self.relief, self.board = LandscapePlot(), LandscapeRelief(), RaceBoard(document)
        self.plot.dragged.connect(self._drag_to)
        self.plot.dropped.connect(self._drop)
        self.plot.stepped.connect(self._nudge)
        self.plot.zoomed.connect(self._zoom)
        self.plot.resized.connect(self._resized.start)
        self.board.advanced.connect(self._show_trails)
        self.choices, self.rate = WeightChoices(self._ask), TrialRate(self._ask)
        self.rows, self.words = Readout(), label(role="caption", wrap=True)
        self.rows.setObjectName("landscapeRows")
        self.words.setObjectName("landscapeWords")
        tip = tr("Move this one weight as gradient descent would at this rate.")
        self.take_step = button(tr("Take this step"), tip, self._take_step)
        self.take_step.setObjectName("landscapeStep")
        details = self.choices, self.rate, self.words, row(self.take_step, STRETCH), self.board, STRETCH
        self._details = holding(column(*details, spacing=theme.GRID // 2, stretch={4: 100}))
        self._pictures = row(self.plot, self.relief, stretch={0: 6, 1: 5})
        self._parts = self._side_bar(), holding(column(self._pictures, self.rows, spacing=0, stretch={0: 1}))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(theme.GRID)
        self._grid.setColumnStretch(1, 1)
        self._place("wide")

    def _place(self, shape: str) -> None:
        """Arranges the pictures and the controls.

        In a tall panel the pictures stand one above the other, with all controls beside or below them.
        """
        self._shape = shape
        for part, cell in zip((*self._parts, self._details), CELLS[shape], strict=True):
            self._grid.removeWidget(part)
            self._grid.addWidget(part, *cell)
        self._grid.setAlignment(self._parts[0], Qt.AlignmentFlag.AlignLeft)
        self._grid.setRowStretch(0, int(shape == "narrow"))
        self._grid.setRowStretch(1, int(shape != "narrow"))
        direction = QBoxLayout.Direction
        self._pictures.setDirection(direction.LeftToRight if shape == "wide" else direction.TopToBottom)

    def _side_bar(self) -> SideBar:
        self.modes = Segments(
            {
                "one": (tr("One weight"), tr("The loss as a curve, its tangent, and the steps of a rate.")),
                "two": (tr("Two weights"), tr("The loss as a map, with the way downhill.")),
                "run": (tr("Whole run"), tr("The path that training took, on the plane that holds it best.")),
                "race": (tr("Race"), tr("Four optimizers descend the same map together.")),
            },
            lambda mode: self._ask(),
        )
        self.modes.setObjectName("landscapeMode")
        self.modes.show_value("two")
        self.in_3d = check_box(tr("3-D"), tr("Show the map as a surface too."), lambda on: self._ask(), True)
        self.in_3d.setObjectName("landscape3d")
        tip = tr("Give each column of numbers mean 0 and spread 1. Without that, a bowl can become a ravine.")
        self.scaled = check_box(tr("Scale data"), tip, self._set_scaled)
        self.scaled.setObjectName("landscapeScaled")
        closer = IconButton(
            "magnify-plus-outline", tr("Zoom in"), tr("Closer to the ball."), lambda: self._zoom(0.5)
        )
        wider = IconButton(
            "magnify-minus-outline", tr("Zoom out"), tr("A wider view."), lambda: self._zoom(2)
        )
        closer.setObjectName("landscapeZoomIn")
        wider.setObjectName("landscapeZoomOut")
        return SideBar(self.modes, self.scaled, row(self.in_3d, STRETCH, closer, wider, spacing=0), STRETCH)

    def show_mode(self, mode: str) -> None:
        self.modes.show_value(mode)
        self._ask()

    def refresh(self, changes: Change) -> None:
        document, opened = self.document, bool(changes & Change.OPENED)
        now = document.checkpoint
        reshaped = changes & (Change.ARCHITECTURE | Change.DATA)
        clicked = changes & Change.SELECTION and (opened or not reshaped)
        self.choices.follow(now, opened, document.view.selection if clicked else None)
        if opened or now.settings.learning_rate != self._own_rate:
            self._own_rate, self.rate.tried = now.settings.learning_rate, None
        if opened:
            self._axes = None
        if changes & Change.THEME:
            self.board.restyle()
        self._ask(urgent=changes not in LIVE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        upright = self.width() - theme.px(CONTROLS_WIDTH) < self.height() and self.height() > theme.px(280)
        is_narrow = self.width() < theme.px(2 * DETAILS_WIDTH) and self.height() >= theme.px(ROOMY_HEIGHT)
        shape = "narrow" if is_narrow else "tall" if upright else "wide"
        if shape != self._shape:
            self._place(shape)
        self._show_controls()

    def hideEvent(self, event: QHideEvent) -> None:
        self.drop_jobs()

    def _ask(self, urgent: bool = True) -> None:
        mode, view = self.modes.value, self.document.view
        axes = self.choices.indices[: AXES[mode]]
        if axes != self._axes:
            self._axes, self._extent, self._zoomed = axes, None, False
            self._survey.cancel()
            self.board.forget()
            self.land = None
            self.plot.present(None, [], tr("Measuring the loss…"))
        view.note_tried(landscape_mode=mode)
        self._show_controls()
        self._sharpening.cancel()
        if self.isVisible():
            self._survey.ask(urgent)

    def _surveying(self) -> Job[Landscape | None] | None:
        now, mode, axes = self.document.checkpoint, self.modes.value, self._axes or ()
        if now.data is None or not len(now.data.rows["train"]):
            self._present(None, tr("There are no training rows yet."))
            return None
        if len(self.choices.indices) < (AXES[mode] or 2):
            self._present(None, tr("This network has too few weights for that."))
            return None
        area = self.plot.map_area
        aspect = 1.0 if mode == "one" else round(area.width() / area.height(), 2) or 0.01
        extent = replace(self._extent or Extent((0, 0), 1), aspect=aspect)
        if axes and self._extent is None:
            extent = Extent.around_zero(now.network, axes, aspect)
        self._extent = extent
        rate = self.rate.rate_for(now) if mode == "one" else None
        snapshots = up_to_next_edit(self.document.snapshots(), now)
        return survey(Request(now, snapshots, axes, extent, rate, mode == "race"), self.land)

    def _follows_ball(self, land: Landscape) -> bool:
        """Moves the view if the ball has outgrown it, and returns whether it did.

        It stays while training drives the loss up: on a map that grew too, the ball would seem to stay put.
        """
        now, axes, extent = land.request.now, land.request.indices, land.extent
        if not axes or extent != self._extent or self.plot.dragging:
            return False
        if extent.holds(land.ball) and (self._zoomed or extent.reach >= usual_reach(now.network, axes)):
            self._last_in_view = now.progress.step, land.loss
            return False
        step, loss = self._last_in_view
        if now.progress.step > step and land.loss > loss:
            return False
        fresh = Extent.around_zero(now.network, axes, extent.aspect)
        self._extent = replace(extent, centre=tuple(land.ball.tolist())) if self._zoomed else fresh
        return self._extent != extent

    def _present(self, land: Landscape | None, why_not: str = "") -> None:
        if land is not None and self._follows_ball(land):
            self._survey.ask(urgent=True)
            return
        self.land = land
        names = [spot.symbol_in(self.document.network.architecture) for spot in self.choices.spots]
        names = names if self._axes else [tr("direction 1"), tr("direction 2")]
        self.plot.present(
            land, names, why_not or tr("Train the network, and the path that it takes appears here.")
        )
        self.relief.training = self.document.running
        self.relief.present(land, names)
        self.rows.setText(rows_text(land) if land else "")
        self.words.setText(ball_text(land) if land else "")
        still = not (self.document.running or self.plot.dragging or self._survey.is_pending)
        self.board.follow(land if land and land.request.racing else None, still)
        if land and still and not land.is_sharp:
            self._sharpening.ask(urgent=True)

    def _show_trails(self) -> None:
        self.plot.trails = self.relief.trails = self.board.trails
        self.plot.update()
        self.relief.update()

    def _show_controls(self) -> None:
        mode, data, roomy = (
            self.modes.value,
            self.document.checkpoint.data,
            self.height() >= theme.px(ROOMY_HEIGHT),
        )
        self.choices.arrange(AXES[mode], side_by_side=mode == "race" and not roomy)
        shown = {
            self.rate: mode == "one",
            self.take_step: mode == "one",
            self.words: mode != "race",
            self.board: mode == "race",
            self.board.chart: roomy and self._shape != "narrow",
            self.in_3d: mode != "one",
            self.relief: mode != "one" and self.in_3d.isChecked(),
            self.scaled: data is not None and data.can_be_scaled,
        }
        for widget, visible in shown.items():
            widget.setVisible(visible)
        self.scaled.setChecked(data is not None and data.scaled)
        self._details.setFixedWidth(theme.px(DETAILS_WIDTH + 40 * (roomy and self._shape == "wide")))
        for words in (self.words, self.rows):
            set_style_property(words, "role", "muted" if roomy else "caption")

    # Gestures

    def _drag_to(self, place: Floats) -> None:
        if self._axes:
            self._set_weights(place, gesture=self)
        elif self.land is not None:
            path = self.land.path
            self._rewind(int(np.square(path.places - place).sum(axis=1).argmin()))

    def _drop(self) -> None:
        self.document.end_gesture()
        self._ask()

    def _nudge(self, right: int, up: int) -> None:
        land = self.land
        if land is not None and self._axes:
            step = KEY_SHARE * land.extent.reach * np.array([right, up])[: len(self._axes)]
            self._set_weights(self.document.network.parameters[list(self._axes)] + step)
        elif land is not None:
            steps = [each.progress.step for each in land.path.snapshots]
            here = int(np.searchsorted(steps, self.document.checkpoint.progress.step))
            self._rewind(min(max(here + right + up, 0), len(steps) - 1))

    def _rewind(self, index: int) -> None:
        assert self.land is not None
        snapshots, document = self.land.path.snapshots, self.document
        same_layers = document.present.network.architecture == snapshots[-1].network.architecture
        snapshot = document.present if index == len(snapshots) - 1 and same_layers else snapshots[index]
        if snapshot is not document.checkpoint and snapshot in document.snapshots():
            document.rewind(snapshot)

    def _take_step(self) -> None:
        if self.land is not None and self.land.steps is not None:
            self._set_weights(self.land.ball - self.land.steps.rate * self.land.gradient)

    def _set_weights(self, values: Floats, gesture: object = None) -> None:
        def moved(network: Network) -> Network:
            for index, value in zip(axes, values.tolist(), strict=True):
                network = set_parameter(network, index, value)
            return network

        axes = self._axes or ()
        if not np.array_equal(self.document.network.parameters[list(axes)], values.astype(np.float32)):
            self.document.view.note_tried(ball_moved=True)
            self.document.rewire(tr("Move the ball"), moved, gesture)

    def _zoom(self, factor: float) -> None:
        if self._extent is not None and self.land is not None:
            reach = float(np.clip(self._extent.reach * factor, *REACHES))
            self._extent, self._zoomed = Extent(tuple(self.land.ball.tolist()), reach), True
            self._ask()

    def _set_scaled(self, on: bool) -> None:
        gesture = DataGesture(self.document)
        name = tr("Scale the numbers") if on else tr("Leave the numbers unscaled")
        gesture.change(name, lambda data: replace(data, scaled=on))
        gesture.finish()
