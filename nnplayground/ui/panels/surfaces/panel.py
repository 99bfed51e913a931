"""Surfaces in 3-D: a walk through the network's stages, one neuron alone, and how a layer warps the data."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QResizeEvent

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.engine.cost import rows_within
from nnplayground.explain.input_space.plane import Plane
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.surfaces.neurons import NeuronSurfaces, PlottedRows, Surface, rows_on
from nnplayground.explain.surfaces.raster import Camera
from nnplayground.explain.surfaces.walk import WalkStage, neuron_stages, walk
from nnplayground.explain.surfaces.warp import GRID_LINES, Cloud, Warp
from nnplayground.ui.panels.surfaces.canvas import SurfacesCanvas
from nnplayground.ui.panels.surfaces.pictures import SurfaceScene
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import STRETCH, Choice, IconButton, Segments, label, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.side_bar import SideBar

PASS_MILLISECONDS = 10  # larger networks get a coarser mesh and fewer points
SIDE_TRAINING, SIDE_PAUSED, SIDE_LEAST = 25, 49, 9
MOST_UNITS = 100_000  # with more, even the coarsest mesh would freeze the window
CURVE_NODES = 97
MOST_ROWS, FEWEST_ROWS = 160, 16
ROOMY_HEIGHT, NARROW = 330, 850


class SurfacesPanel(Panel):
    throttled = True
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.RUNNING | Change.PROBE
    watches |= Change.SELECTION | Change.DISPLAY

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.modes = Segments(
            {
                "walk": (tr("Walk-through"), tr("How the network's surface is built, stage by stage.")),
                "neuron": (tr("Neuron"), tr("The selected neuron's surface alone.")),
                "warp": (tr("Warp"), tr("How a hidden layer bends the data until a line can separate it.")),
            },
            lambda mode: self._show(),
        )
        self.modes.setObjectName("surfacesMode")
        self.signals = Choice(
            tr("Signal"),
            tr("The weighted sum z, what the activation function makes of it, or both."),
            {"both": tr("Both"), "z": tr("Sum z"), "a": tr("Activation")},
            lambda which: self._show(),
        )
        self.layers = Choice(tr("Layer"), tr("The layer whose work is shown."), {}, self._choose_layer)
        self.layers.setObjectName("surfacesLayer")
        self.canvas = SurfacesCanvas()
        self.canvas.picked.connect(document.view.select)
        self.canvas.opened.connect(self._open_neuron)
        self._slice_note = label(tr("A slice through the current row"), "caption", wrap=True)
        self._slice_note.setToolTip(
            tr("The other inputs keep that row's values. The points lie off the slice.")
        )
        turn_back = IconButton(
            "rotate-3d-variant",
            tr("Turn back"),
            tr("Back to the first view. Drag a surface to turn it."),
            lambda: self.canvas.look_from(Camera()),
            named=True,
        )
        side = SideBar(self.modes, self.signals, self.layers, self._slice_note, STRETCH, turn_back)
        self.setLayout(row(side, self.canvas, spacing=theme.GRID // 2, stretch={1: 1}))
        self.signals.hide()
        self._target = Spot(1, 0)  # the neuron that the walk-through leads to
        self._warped_layer = 1
        self._warp = Warp()
        self._rows: tuple[Plane, PlottedRows] | None = None
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._show_put_off)

    def refresh(self, changes: Change) -> None:
        document = self.document
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED):
            network = document.network
            self._target = Spot(network.architecture.output, int(network.output_count == 2))
            self._warped_layer, self._warp = network.architecture.output - 1, Warp()
            self.layers.clear()
        elif changes & Change.SELECTION:
            self._follow(document.view.selection)
        self._show(moving=changes != Change.RUNNING or document.running)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._neurons_shown(event.size()) != self._neurons_shown(event.oldSize()):
            self._later.start(0)

    @staticmethod
    def _neurons_shown(size: QSize) -> int:
        return 5 if size.height() >= theme.px(ROOMY_HEIGHT) else 3 if size.width() >= theme.px(NARROW) else 2

    def _follow(self, spot: Spot | None) -> None:
        """Makes the neuron the target, unless it feeds the present target and so is already in view."""
        if spot is None or spot.layer == 0:
            return
        output = self.document.network.architecture.output
        feeders = [each.source for each in self.document.network.architecture.incoming[self._target.layer]]
        if spot.layer not in feeders or spot.source is not None:
            self._target = (
                spot.neuron if spot.unit is not None or spot.layer != self._target.layer else self._target
            )
        in_view = self.modes.value == "warp" and spot.layer == self._warped_layer - 1
        if spot.layer < output and not in_view:
            self._warped_layer = spot.layer

    def _choose_layer(self, key: str) -> None:
        if self.modes.value == "warp":
            self._warped_layer = int(key)
        else:
            network = self.document.network
            second_of_two = int(key) == network.architecture.output and network.output_count == 2
            self._target = Spot(int(key), int(second_of_two))
        self._show()

    def _open_neuron(self, spot: Spot) -> None:
        self.modes.show_value("neuron")
        self.document.view.select(spot)
        self._show()

    def _show_put_off(self) -> None:
        if self.isVisible():
            self._show(moving=True)

    def _show(self, moving: bool = False) -> None:
        view, canvas = self.document.view, self.canvas
        self._later.stop()
        self._show_controls()
        plane = view.plane
        units = sum(shape.units for shape in self.document.network.architecture.shapes)
        if plane is None or units > MOST_UNITS:
            canvas.empty_text = tr("This network has too many neurons to draw surfaces.") if plane else ""
            canvas.present(None, (), moving)
            return
        budget = rows_within(self.document.network.architecture, PASS_MILLISECONDS)
        if self._rows is None or self._rows[0] is not plane:
            most = int(np.clip(budget // 3, FEWEST_ROWS, MOST_ROWS))
            self._rows = plane, rows_on(self.document.checkpoint, plane, most)
        rows = self._rows[1]
        probe = None if view.probe is None else plane.places_of(view.probe.row[None])[0]
        on_plane = probe is not None and bool(((probe >= 0) & (probe <= 1)).all())
        canvas.selected, canvas.training = view.selection, self.document.running
        canvas.empty_text = tr("Without a hidden layer nothing is warped. Drag one into the diagram.")
        canvas.present(
            SurfaceScene(plane, rows, probe if on_plane else None), self._stages(plane, rows, budget), moving
        )
        self._slice_note.setVisible(len(plane.through) > len(plane.columns))

    def _stages(self, plane: Plane, rows: PlottedRows, budget: int) -> Sequence[WalkStage[Surface | Cloud]]:
        """The stages for the present mode. `budget` is how many inputs the network can take in a moment."""
        now, view, mode = self.document.checkpoint, self.document.view, self.modes.value
        probe = None if view.probe is None else view.probe.row
        most = SIDE_TRAINING if self.document.running else SIDE_PAUSED
        if mode == "warp":
            nodes = int(np.clip(budget // (2 * GRID_LINES), SIDE_LEAST, most))
            return (
                self._warp.stages(now, plane, rows, probe, self._warped_layer, nodes)
                if self._warped_layer
                else ()
            )
        if len(plane.columns) == 2:
            side = int(np.clip(budget**0.5, SIDE_LEAST, most))
        else:
            side = int(np.clip(budget, SIDE_LEAST, CURVE_NODES))
        land = NeuronSurfaces(now, plane, rows, probe, side)
        if mode == "neuron":
            return neuron_stages(land, view.focus, self.signals.currentData())
        return walk(
            land,
            self._target,
            view.selection,
            max(self._neurons_shown(self.size()), 3 * (len(plane.columns) == 1)),
        )

    def _show_controls(self) -> None:
        now, mode = self.document.checkpoint, self.modes.value
        last = now.network.architecture.output - (mode == "warp")
        if self.layers.count() != last:
            name = now.network.architecture.layer_name
            self.layers.set_options({str(n): capitalised(name(n)) for n in range(1, last + 1)})
        self.layers.show_value(str(self._warped_layer if mode == "warp" else self._target.layer))
        self.layers.setVisible(mode != "neuron" and last > 1)
        self.signals.setVisible(mode == "neuron")
