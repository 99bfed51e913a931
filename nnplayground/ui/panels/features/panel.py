"""The Features tab: what each neuron of one layer looks for, and the samples that excite the selected one."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QHideEvent, QImage

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Picture
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.engine.cost import rows_within
from nnplayground.explain.inside.features import (
    Favourites,
    favourites_job,
    feature_count,
    receptive_field,
    unit_of_feature,
    weight_pictures,
)
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.pictures import colour_image, picture_image
from nnplayground.ui.panels.features.gallery import FeatureGallery, Pictures
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import Choice, column, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

SEARCH_MILLISECONDS = 300
FEWEST_SEARCHED, MOST_SEARCHED = 200, 2000
OUTSIDE_FIELD = 0.25  # how strongly ink is shown where the neuron cannot see it


class FeaturesPanel(Panel):
    watches = (
        Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.SELECTION | Change.PROBE | Change.RUNNING
    )
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._now, self._layer, self._feature = document.checkpoint, 0, 0
        self._favourites: Favourites | None = None
        self._search = self.background(self._find_favourites, self._found)
        self.layers = Choice(
            tr("Layer"),
            tr("Go deeper to see simple features combine into complex ones."),
            {},
            lambda layer: self.show_layer(int(layer)),
        )
        self.layers.setObjectName("featureLayer")
        self.layers.setMinimumContentsLength(8)
        self.features = FeatureGallery(
            "featureGallery",
            tr("Features"),
            tr("What each neuron or map of this layer looks for. Click one to select it."),
        )
        self.samples = FeatureGallery(
            "featureSamples",
            tr("Strongest samples"),
            tr("The images that excite it most, strongest first. Click one to show it to the network."),
        )
        self.features.picked.connect(self._select)
        self.samples.picked.connect(self._probe)
        self._kind, self._key = Readout("strong"), Readout()
        self._title, self._searched = Readout("strong"), Readout()
        heading = row(self.layers, column(self._kind, self._key, spacing=0), stretch={1: 1})
        halves = row(
            column(heading, self.features, spacing=4),
            column(column(self._title, self._searched, spacing=0), self.samples, spacing=4),
            stretch={0: 4, 1: 3},
        )
        self.setLayout(halves)

    def refresh(self, changes: Change) -> None:
        now, focus = self.document.checkpoint, self.document.view.focus
        if now.data is None or not now.schema.input.picture:
            return
        architecture, layer = now.network.architecture, max(focus.layer, 1)
        rebuilt = changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED)
        if rebuilt:
            names = {
                str(n): capitalised(architecture.layer_name(n)) for n in range(1, len(architecture.layers))
            }
            self.layers.set_options(names)
        if rebuilt or layer != self._layer:
            self._search.cancel()
            self._favourites = None
            self.layers.show_value(str(layer))
        self._now, self._layer = now, layer
        self._feature = (focus.unit or 0) % feature_count(architecture, layer) if focus.layer else 0
        if self._favourites is None or changes & (Change.WEIGHTS | Change.RUNNING):
            self._search.ask(urgent=self._favourites is None and changes not in LIVE)
        if changes != Change.PROBE:
            self._show_features()
        self._show_samples()

    def show_layer(self, layer: int) -> None:
        self.document.view.select(Spot(layer))

    @property
    def description(self) -> str:
        return f"{self.layers.currentText()}: {self._kind.text()}. {self._key.text()}."

    def hideEvent(self, event: QHideEvent) -> None:
        self.drop_jobs()

    @property
    def _data(self) -> PreparedData:
        assert self._now.data is not None
        return self._now.data

    @property
    def _search_count(self) -> int:
        affordable = rows_within(self._now.network.architecture, SEARCH_MILLISECONDS)
        return min(max(affordable, FEWEST_SEARCHED), MOST_SEARCHED, len(self._data.rows["train"]))

    def _find_favourites(self) -> Job[Favourites]:
        images = self._data.dataset.inputs[self._data.rows["train"][: self._search_count]]
        return favourites_job(self._now.network, images, self._layer, self._now.encoder.encode)

    def _found(self, favourites: Favourites) -> None:
        self._favourites = favourites
        self._show_features()
        self._show_samples()

    def _name(self, feature: int) -> str:
        architecture, layer = self._now.network.architecture, self._layer
        if feature_count(architecture, layer) < architecture.shapes[layer].units:
            return tr("{layer}, map {map}").format(layer=architecture.layer_name(layer), map=feature + 1)
        return Spot(layer, feature).describe(self._now)

    def _show_features(self) -> None:
        network, colours = self._now.network, theme.colours()
        kind, found = network.layers[self._layer].spec, self._favourites
        shape, picture = network.architecture.shapes[self._layer], self._now.schema.picture
        by_unit = feature_count(network.architecture, self._layer) == shape.units
        map_size = (shape.height, shape.width) if by_unit else (1, 1)
        weights = weight_pictures(network) if self._layer == 1 else None
        size = receptive_field(network.architecture, self._layer)[2]
        seen = f"{min(size, picture.height)}×{min(size, picture.width)}"
        self._kind.setText(
            tr("{kind}, sees {size} pixels").format(kind=capitalised(tr(kind.title)), size=seen)
        )
        if weights is not None:
            in_colour = picture.channels == 3
            if in_colour:
                self._key.setText(tr("Weights: the colours shown excite, and grey is 0"))
            elif picture.can_be_drawn:
                self._key.setText(tr("Weights: ink on blue excites, ink on red inhibits"))
            else:
                self._key.setText(tr("Weights: light on blue excites, light on red inhibits"))
            image = colour_image if in_colour else colours.heat_image
            pictures = Pictures(
                len(weights),
                lambda index: image(weights[index] / (np.abs(weights[index]).max() or 1)),
                lambda index: tr("{name}\nWeights from {low} to {high}").format(
                    name=capitalised(self._name(index)),
                    low=show(weights[index].min()),
                    high=show(weights[index].max()),
                ),
                map_size=map_size,
                numbers=None if in_colour else lambda index: weights[index],
            )
        else:
            self._key.setText(tr("Each is the mean of its strongest samples"))
            pictures = Pictures(empty=tr("Looking through the samples…"))
            if found is not None:
                part = replace(picture, height=min(size, picture.height), width=min(size, picture.width))
                pictures = Pictures(
                    len(found.averages),
                    lambda index: picture_image(part, found.averages[index, : part.height, : part.width]),
                    lambda index: capitalised(self._name(index)),
                    map_size=map_size,
                )
        if self._layer == network.architecture.output and self._now.encoder.schema.classes:
            pictures = replace(pictures, names=self._now.output_names)
        self.features.present(pictures, self._feature if pictures.count else None)

    def _show_samples(self) -> None:
        found, feature, dataset = self._favourites, self._feature, self._data.dataset.as_labelled
        self._title.setText(capitalised(self._name(feature)))
        self._searched.setText(
            tr("The images that excite it most, out of {count:,}").format(count=self._search_count)
        )
        if found is None:
            self.samples.present(Pictures(empty=tr("Looking through the samples…")), None)
            return
        rows = self._data.rows["train"][found.rows[feature]].tolist()
        corners, picture = found.corners[feature].tolist(), dataset.schema.picture
        classes, probe = dataset.schema.classes, self.document.view.probe

        def field(index: int) -> tuple[int, int, int]:
            return corners[index][0], corners[index][1], found.size

        def tip(index: int) -> str:
            target = dataset.targets[rows[index], 0]
            truth = classes[int(target)] if classes else show(target)
            return tr("Target {label}, z = {z}").format(label=truth, z=show(found.z[feature, index]))

        pictures = Pictures(
            len(rows),
            lambda index: _faded_outside(picture, dataset.inputs[rows[index]], *field(index)),
            tip,
            field if found.size < max(picture.height, picture.width) else None,
        )
        stored = None if probe is None else probe.stored_row
        self.samples.present(pictures, rows.index(stored) if stored in rows else None)

    def _select(self, feature: int) -> None:
        unit = unit_of_feature(self._now.network.architecture, self._layer, feature)
        self.document.view.select(Spot(self._layer, unit))

    def _probe(self, index: int) -> None:
        if self._favourites is not None:
            stored = int(self._data.rows["train"][self._favourites.rows[self._feature, index]])
            self.document.view.set_probe(self.document.view.stored_probe(stored))


def _faded_outside(picture: Picture, pixels: Floats, top: int, left: int, size: int) -> QImage:
    strength = np.full((picture.height, picture.width, 1), OUTSIDE_FIELD if picture.can_be_drawn else 0.75)
    strength[max(top, 0) : max(top + size, 0), max(left, 0) : max(left + size, 0)] = 1
    return picture_image(picture, (pixels.reshape(picture.shape) + 1) * strength - 1)
