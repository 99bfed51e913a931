"""Where the rows lie in each layer, seen in two dimensions, and what an autoencoder draws for a place."""

from dataclasses import dataclass

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.cost import rows_within
from nnplayground.engine.inference import predict_job, trace
from nnplayground.engine.passes import micro_batch_rows
from nnplayground.engine.subnetworks import after, can_start_at
from nnplayground.explain.notation.numbers import round_up
from nnplayground.explain.surfaces.neurons import clip_to_finite
from nnplayground.explain.surfaces.warp import principal_axes
from nnplayground.state.checkpoint import Checkpoint

Range = tuple[float, float]
FEWEST_ROWS, MOST_ROWS = 300, 2000
MILLISECONDS = 150
MOST_VALUES = 20_000_000  # of all layers together
LARGEST_EIGENPROBLEM = 256  # a wider layer's components are fitted to this many rows
OUTLIERS = 0.004  # the share of rows that may lie beyond each end of an axis
LOOSEST_FIT = 0.6  # an axis stands still until the rows fill less of it than this
UNBOUNDED = (-np.inf, np.inf)
CORRECTIONS = 30


@dataclass(frozen=True, eq=False)
class LayerMap:
    """A layer's activations, projected onto two axes.

    One or two neurons are the axes themselves. More are seen in the plane of two principal components.
    """

    layer: int
    centre: Floats  # (units,)
    axes: Floats  # (units, 2)
    share: float  # of the rows' variance that lies in the plane
    places: Floats  # (rows, 2). With one neuron, the rows are spread upwards at random
    ranges: tuple[Range, ...]
    bounds: Range  # of the activation

    @property
    def units(self) -> int:
        return len(self.centre)

    def place_of(self, activations: Floats) -> Floats:
        return np.asarray((clip_to_finite(activations) - self.centre) @ self.axes)

    def activations_at(self, places: Floats) -> Floats:
        """The activations that lie at those places of the map, kept within the neurons' bounds.

        Clipping moves a point off its place, so it is moved back along the axes and clipped again.
        """
        found: Floats = self.centre + places @ self.axes.T
        for _ in range(CORRECTIONS):
            if np.array_equal(clipped := found.clip(*self.bounds), found):
                break
            found = clipped + (places - self.place_of(clipped)) @ self.axes.T
        return clipped


@dataclass(frozen=True, eq=False)
class Maps:
    """The same training rows in every layer, from the input on."""

    now: Checkpoint
    rows: Indices  # in the data set
    layers: tuple[LayerMap, ...]

    @property
    def dataset(self) -> Dataset:
        """The data set with its labels, also for an autoencoder."""
        return self.now.require_data().dataset.as_labelled

    @property
    def answers(self) -> Floats:
        """For each row, the number that colours it: its class, or its first target."""
        return np.asarray(self.dataset.targets[self.rows, 0])

    def decodes(self, layer: int) -> bool:
        return self.now.schema.reconstructs and can_start_at(self.now.network.architecture, layer)


def usual_layer(now: Checkpoint) -> int:
    """The layer to show first: an autoencoder's narrowest, or else the last hidden one."""
    architecture = now.network.architecture
    hidden = range(architecture.output - 1, 0, -1) or [architecture.output]
    if now.schema.reconstructs:
        return min(hidden, key=lambda layer: architecture.shapes[layer].units)
    return hidden[0]


def row_count(architecture: Architecture) -> int:
    fitting = MOST_VALUES // sum(shape.units for shape in architecture.shapes)
    affordable = min(max(rows_within(architecture, MILLISECONDS), FEWEST_ROWS), MOST_ROWS)
    return max(min(affordable, fitting), 4)


def maps_job(now: Checkpoint, before: Maps | None = None) -> Job[Maps]:
    """Projects the training rows in every layer.

    Axes and ranges stay as close as they can to those `before`, so that the picture is steady.
    """
    data, architecture = now.require_data(), now.network.architecture
    inputs, batch = data.sample(row_count(architecture)), micro_batch_rows(architecture)
    micro_batches = []
    for first in range(0, len(inputs), batch):
        micro_batches.append(trace(now.network, inputs[first : first + batch]).a)
        yield first / len(inputs) / 2
    earlier = {}
    if before is not None and before.now.data is data:
        earlier = {
            layer.id: each for layer, each in zip(before.now.network.layers, before.layers, strict=True)
        }
    layers = []
    for index, layer in enumerate(architecture.layers):
        old = earlier.get(layer.id)
        if index == 0 and old is not None and len(old.places) == len(inputs):
            layers.append(old)  # training does not move the inputs
        else:
            values = clip_to_finite(np.vstack([each[index] for each in micro_batches]))
            layers.append(layer_map(index, values, old, now.network.activation(index).bounds))
        yield (1 + index / len(architecture.layers)) / 2
    return Maps(now, data.rows["train"][: len(inputs)], tuple(layers))


def layer_map(
    layer: int, values: Floats, before: LayerMap | None = None, bounds: Range = UNBOUNDED
) -> LayerMap:
    """Projects one layer's activations onto two axes.

    `bounds` are the activation's. A neuron's own axis ends at them, so that each place can occur.
    """
    rows, units = values.shape
    if before is not None and before.units != units:
        before = None
    axes: Floats = np.eye(units, 2)
    centre, share = np.zeros(units), 1.0
    if units > 2:
        fitted = values[:LARGEST_EIGENPROBLEM] if units > LARGEST_EIGENPROBLEM else values
        centre = values.mean(axis=0)
        if rows > 2:
            axes, _ = principal_axes(fitted, 2, before.axes if before else None)
    places = (values - centre) @ axes
    if units > 2 and (variance := values.var(axis=0).sum()) > 0:
        share = min(float(places.var(axis=0).sum() / variance), 1.0)
    if units == 1:
        places[:, 1] = np.random.default_rng(0).uniform(-1, 1, rows)
    ranges = tuple(_steady_range(places[:, axis], before.ranges[axis] if before else None) for axis in (0, 1))
    if np.isfinite(bounds).all() and units == 2:
        ranges = tuple((max(low, bounds[0]), min(high, bounds[1])) for low, high in ranges)
    return LayerMap(layer, centre, axes, share, places, ranges, bounds)


def _steady_range(values: Floats, before: Range | None) -> Range:
    beyond = int(OUTLIERS * len(values))
    low, high = np.sort(values)[[beyond, -1 - beyond]].tolist()
    if (
        before
        and before[0] <= low
        and high <= before[1]
        and high - low > LOOSEST_FIT * (before[1] - before[0])
    ):
        return before
    span = high - low if high - low > 1e-6 * abs(high) + 1e-12 else abs(high) or 1.0
    step = round_up(span / 30)
    return float(np.floor(low / step - 1) * step), float(np.ceil(high / step + 1) * step)


def decoded_grid_job(maps: Maps, layer: int, columns: int, rows: int) -> Job[Floats]:
    """What the network draws for the middle of each cell of the map, row by row from the top left."""
    chart = maps.layers[layer]
    (left, right), (low, high) = chart.ranges
    across, up = np.linspace(left, right, 2 * columns + 1)[1::2], np.linspace(high, low, 2 * rows + 1)[1::2]
    places = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    images = yield from predict_job(after(maps.now.network, layer), chart.activations_at(places))
    return np.nan_to_num(images).reshape(rows, columns, -1)
