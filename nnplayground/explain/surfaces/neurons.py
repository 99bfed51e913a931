"""Each neuron as a surface over the plane of inputs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.engine.inference import trace
from nnplayground.explain.input_space.plane import Plane, encode
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import round_up
from nnplayground.state.checkpoint import Checkpoint

ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 5, 6, 8)
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Surface:
    label: str
    values: Floats  # at the nodes: (y, x), or (x,) with one input
    span: tuple[float, float]  # of the height axis
    at_probe: float
    spot: Spot | None = None
    tint: tuple[float, float] = (0.0, 1.0)  # the values that get the diverging scale's middle and + end
    of_class: int | None = None  # instead, 0…1 fades in this class's colour
    contest: Floats | None = None  # (candidates, *nodes): the surface is the number of the greatest
    is_class: bool = False  # its values are classes, and get their colours
    flat: bool = False  # seen as a map on the floor
    at_rows: Floats | None = None  # the heights at which data points are drawn


@dataclass(frozen=True, eq=False)
class PlottedRows:
    """The first training rows, to be drawn as points."""

    inputs: Floats
    places: Floats  # (rows, axes), 0…1 across the plane
    targets: Floats  # (rows, targets)
    classes: int  # 0 for regression
    are_corners: bool  # of a gate's truth table

    @property
    def answers(self) -> Floats:
        """The class, or the first target."""
        return self.targets[:, 0]


def rows_on(now: Checkpoint, plane: Plane, most: int) -> PlottedRows:
    if now.data is None:
        return PlottedRows(
            np.empty((0, len(plane.through))), np.empty((0, len(plane.columns))), np.empty((0, 1)), 0, False
        )
    chosen, schema = now.data.rows["train"][:most], now.data.schema
    inputs = now.data.dataset.inputs[chosen]
    places = plane.places_of(inputs)
    inside = ((places >= 0) & (places <= 1)).all(axis=1)  # leaves out missing values too
    answers = now.data.dataset.targets[chosen][inside]
    return PlottedRows(
        inputs[inside], places[inside], answers, len(schema.classes), schema.input.is_exhaustive
    )


def round_span(values: Floats, with_zero: bool = True) -> tuple[float, float]:
    """The values' range with round ends, so that an axis holds still while training moves them a little."""
    low, high = float(values.min()), float(values.max())
    if with_zero:
        size = max(-low, high)
        reach = round_up(size, ROUND_NUMBERS) if size >= 1 / LARGEST else 1.0
        return (-reach if low < 0 else 0.0), (reach if high > 0 or low >= 0 else 0.0)
    step = 10.0 ** math.floor(math.log10(max(high - low, 1e-6 * abs(high)) or 1)) / 2
    return math.floor(low / step) * step, (math.floor(high / step) + 1) * step


class NeuronSurfaces:
    """One pass of the network over the plane's nodes, the data points and the probe."""

    def __init__(
        self, now: Checkpoint, plane: Plane, rows: PlottedRows, probe: Floats | None, side: int
    ) -> None:
        self.now, self.plane, self.rows = now, plane, rows
        self.shape = (side,) * len(plane.columns)
        self.node_count = math.prod(self.shape)
        probed = plane.through if probe is None else probe
        rows_seen = np.vstack([plane.lattice(np.linspace(0, 1, side)), rows.inputs, probed])
        self.trace = trace(now.network, encode(now, rows_seen))

    def sum_of(self, spot: Spot) -> Surface:
        """The surface of the neuron's z."""
        label = spot.symbol.replace("a", "z")
        return self._surface(label, self.trace.z[spot.layer][:, spot.unit or 0], spot)

    def activation_of(self, spot: Spot) -> Surface:
        network, unit = self.now.network, spot.unit or 0
        name, column = network.layers[spot.layer].activation, self.trace.a[spot.layer][:, unit]
        label = spot.symbol if spot.layer else self.now.input_names[unit]
        surface = self._surface(label, column, spot, network.activation(spot.layer).finite_bounds)
        may_jump = spot.layer < network.architecture.output or self.rows.classes
        if name == "step" and column.any() and may_jump:  # the cliff is as straight as z, not as the mesh
            z = self.sum_of(spot).values
            surface = replace(surface, contest=np.stack([np.zeros_like(z), z]))
        return (
            self._as_answer(surface, column, unit) if spot.layer == network.architecture.output else surface
        )

    def bias(self, into: Spot) -> Surface:
        ones = np.ones(len(self.trace.outputs))
        return self._surface("1", ones, Spot.bias_of(into.layer, into.unit or 0), (0, 1))

    def decision(self) -> Surface:
        """The surface of the winning class's number."""
        network, outputs = self.now.network, self.trace.outputs
        name = network.layers[-1].activation
        # These rise with z, which is smoother between the nodes and does not round to a tie.
        scores = self.trace.z[-1] if name in ("logistic", "softmax") else outputs - 0.5
        if network.output_count == 1:
            scores = self.trace.z[-1] if name == "step" else scores
            scores = np.hstack([np.zeros_like(scores), scores])
        scores = clip_to_finite(scores)
        surface = self._surface(tr("class"), scores.argmax(axis=1), None, (0, scores.shape[1] - 1))
        contest = scores[: self.node_count].T.reshape(-1, *self.shape)
        return replace(surface, contest=contest, is_class=True, at_rows=self.rows.answers)

    def _surface(
        self, label: str, column: Floats, spot: Spot | None, span: tuple[float, float] | None = None
    ) -> Surface:
        column = clip_to_finite(column)
        values, at_rows = column[: self.node_count], column[self.node_count : -1]
        span = span or round_span(values)
        tint = 0.0, max(-span[0], span[1], 1.0)
        return Surface(
            label, values.reshape(self.shape), span, float(column[-1]), spot, tint, at_rows=at_rows
        )

    def _as_answer(self, surface: Surface, column: Floats, unit: int) -> Surface:
        """An output's surface in the user's units, with the right answers placed on it."""
        now, answers = self.now, self.rows.answers
        if now.data is None:
            return replace(surface, label=now.output_names[unit])
        if not now.data.schema.classes:
            answers = self.rows.targets[:, unit]
            centre, spread = now.encoder.target_centre[unit], now.encoder.target_spread[unit]
            column = clip_to_finite(column.astype(np.float64) * spread + centre)
            span = round_span(
                np.concatenate([column[: self.node_count], clip_to_finite(answers)]), with_zero=False
            )
            surface = self._surface(now.output_names[unit], column, surface.spot, span)
            tint = centre, max(centre - span[0], span[1] - centre)
            return replace(surface, tint=tint, at_rows=answers)
        single = now.network.output_count == 1
        return replace(
            surface,
            label="ŷ" if single else f"ŷ({now.output_names[unit]})",
            span=(min(surface.span[0], 0), max(surface.span[1], 1)),
            of_class=1 if single else unit,
            at_rows=(answers == (1 if single else unit)).astype(np.float64),
        )


def clip_to_finite(values: Floats) -> Floats:
    """The values clipped to ±`LARGEST` and without NaN, since huge weights can overflow even float64."""
    return np.asarray(np.fmax(np.fmin(values, LARGEST, dtype=np.float64), -LARGEST))
