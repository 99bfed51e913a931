"""The Map tab: where the samples lie in one layer, beside the other layers or an autoencoder's drawings."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from nnplayground.base.i18n import ngettext, tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Code
from nnplayground.explain.inside.layer_map import Maps, decoded_grid_job, maps_job, usual_layer
from nnplayground.explain.notation.numbers import percent
from nnplayground.ui.panels.map.layers import LayerStrip
from nnplayground.ui.panels.map.plot import DecodedGrid, MapPlot
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import Choice, column, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

Found: TypeAlias = tuple[Maps, Floats | None]  # and the grid of decoded images
LEAST_REST = 0.3  # seconds in training; painting a new map takes 10 to 25 ms, which the job is not charged


class MapPanel(Panel):
    """The Map tab. Its maps lag behind training, as the budget allows; the marker follows at once."""

    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.RUNNING
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.maps: Maps | None = None
        self.layer = 0
        self._steady: Maps | None = None  # the last maps, even from before an edit
        self._chosen_id: int | None = None
        self._job = self.background(self._start, self._show, LEAST_REST)
        self.layers = Choice(
            tr("Layer"),
            tr("Go deeper to see the classes draw apart."),
            {},
            lambda layer: self.show_layer(int(layer)),
        )
        self.layers.setObjectName("mapLayer")
        self.layers.setMinimumContentsLength(8)
        self.plot, self.decoded, self.strip = MapPlot(), DecodedGrid(), LayerStrip()
        for view in self.plot, self.decoded:
            view.pointed.connect(self._point)
            view.released.connect(document.view.end_drag)
        self.strip.picked.connect(self.show_layer)
        self.caption, self._hint = Readout("strong"), Readout()
        self.caption.setObjectName("mapCaption")
        heading = row(self.layers, column(self.caption, self._hint, spacing=0), stretch={1: 1})
        beside = column(heading, self.decoded, self.strip, spacing=4, stretch={1: 1, 2: 1})
        self._halves = row(self.plot, beside, spacing=12, stretch={0: 9, 1: 11})
        self.setLayout(self._halves)
        self.decoded.hide()

    def refresh(self, changes: Change) -> None:
        now = self.document.checkpoint
        architecture = now.network.architecture
        if changes & Change.OPENED:
            self._chosen_id = self._steady = None
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED):
            names = map(architecture.layer_name, range(len(architecture.layers)))
            self.layers.set_options({str(layer): capitalised(name) for layer, name in enumerate(names)})
            chosen = None if self._chosen_id is None else architecture.find(self._chosen_id)
            self.layer = usual_layer(now) if chosen is None else chosen
            self.maps = None
            self._present()
            self._job.restart()
        elif changes & (Change.WEIGHTS | Change.RUNNING):
            self._job.ask(urgent=changes not in LIVE)
        self._mark()

    @property
    def description(self) -> str:
        hint = "" if self.decoded.isVisible() else f" {self._hint.text()}."
        return f"{self.layers.currentText()}. {self.caption.text()}.{hint}"

    def hideEvent(self, event: QHideEvent) -> None:
        self.drop_jobs()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # In a strip the words beside the map need the room; enlarged, the map does.
        upright, direction = self.height() > 0.9 * self.width(), QBoxLayout.Direction
        self._halves.setDirection(direction.TopToBottom if upright else direction.LeftToRight)
        self._halves.setStretch(0, 22 if upright else 14 if self.height() > 0.3 * self.width() else 9)
        if self.decoded.isVisible():
            self._job.ask(urgent=True)

    def _start(self) -> Job[Found] | None:
        now, layer, steady = self.document.checkpoint, self.layer, self._steady
        if now.data is None or not len(now.data.rows["train"]) or layer >= len(now.network.layers):
            return None
        cells = self.decoded.cells

        def job() -> Job[Found]:
            maps = steady if steady is not None and steady.now is now else (yield from maps_job(now, steady))
            return maps, (yield from decoded_grid_job(maps, layer, *cells)) if maps.decodes(layer) else None

        return job()

    def _show(self, found: Found) -> None:
        self.maps, self.decoded.images = found
        self._steady = self.maps
        self._present()

    def show_layer(self, layer: int) -> None:
        self.layer, self._chosen_id = layer, self.document.network.layers[layer].id
        self.decoded.images = None
        self._present()
        self._job.restart()

    def _present(self) -> None:
        maps, layer = self.maps, self.layer
        self.layers.show_value(str(layer))
        for view in self.plot, self.decoded, self.strip:
            view.present(maps, layer)
        if maps is None:
            return
        decodes, chart, images = maps.decodes(layer), maps.layers[layer], self.decoded.images
        self.strip.setVisible(not decodes)
        self.decoded.setVisible(decodes)
        if decodes:
            self._halves.activate()  # the grid's size decides how many images it needs
            if images is not None and images.shape[1::-1] != self.decoded.cells:
                self._job.ask(urgent=True)
        if chart.units > 2:
            text = tr("2 of {count:,} principal components: {share} of the variance")
        else:
            text = tr("The two values are the axes") if chart.units == 2 else tr("One value, along the axis")
        self.caption.setText(text.format(count=chart.units, share=percent(chart.share, 0)))
        count = len(maps.rows)
        if decodes:
            hint = tr("Drag to turn one image into another")
        elif maps.dataset.schema.classes:
            hint = ngettext(
                "{count:,} training sample, by class", "{count:,} training samples, by class", count
            )
        else:
            hint = tr("Training samples, coloured by {target}")
        self._hint.setText(hint.format(count=count, target=maps.dataset.shown_schema.targets[0]))
        self._mark()

    def _mark(self) -> None:
        """Places the marker, by the map's own weights so that it agrees with the dots while the map lags."""
        snapshot, here = self.document.view.snapshot, None
        if self.maps is not None:
            if snapshot.checkpoint.network is not self.maps.now.network:
                snapshot = replace(snapshot, checkpoint=self.maps.now)
            activations = snapshot.activations[self.layer]
            here = None if activations is None else self.maps.layers[self.layer].place_of(activations)
            outputs = snapshot.activations[-1]
            self.decoded.drawn = None if outputs is None else np.nan_to_num(outputs)
        for view in self.plot, self.decoded:
            view.here = here
            view.update()

    def _point(self, place: Floats, dragged: bool) -> None:
        maps, view = self.maps, self.document.view
        if maps is None:
            return
        chart = maps.layers[self.layer]
        if maps.decodes(self.layer):
            view.set_code(Code(self.layer, chart.activations_at(place)))
        else:
            spans = np.ptp(chart.ranges, axis=1) / self.plot.size().toTuple()
            nearest = int(maps.rows[np.square((chart.places - place) / spans).sum(axis=1).argmin()])
            if view.probe is None or view.probe.stored_row != nearest:
                view.set_probe(view.stored_probe(nearest), dragging=dragged)
        if dragged:
            view.note_tried(map_dragged=True)
