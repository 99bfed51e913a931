"""How the hidden layers bend the data, and a grid drawn over it, until something flat separates it."""

from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Floats
from nnplayground.engine.inference import trace
from nnplayground.explain.input_space.plane import Plane, encode
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import percent
from nnplayground.explain.surfaces.neurons import LARGEST, PlottedRows, clip_to_finite, round_span
from nnplayground.explain.surfaces.walk import WalkStage
from nnplayground.state.checkpoint import Checkpoint, subscript

GRID_LINES = 9
CUTS = {  # by the layer's width
    1: N_("The output cuts it with a threshold."),
    2: N_("The output cuts it with a line."),
    3: N_("The output cuts it with a plane."),
}


@dataclass(frozen=True, eq=False)
class Cloud:
    """A layer's grid lines, points and probe in two or three coordinates, each 0…1 along its axis."""

    axes: tuple[str, ...]
    spans: tuple[tuple[float, float], ...]
    lines: Floats  # (lines, nodes, axes)
    points: Floats  # (rows, axes)
    probe: Floats
    divider: Floats | None = None  # the corners of the line or plane at which the class changes
    spot: Spot | None = None


def principal_axes(values: Floats, count: int, before: Floats | None = None) -> tuple[Floats, float]:
    """Orthonormal columns that span the first principal components, and the share of variance they keep.

    Components flip and swap from one moment to the next while the space they span barely moves, so the
    columns are turned within it to lie as close as they can to `before`.
    """
    centred = values - values.mean(axis=0)
    wide = count <= len(centred) < centred.shape[1]
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    axes = vectors[:, : -count - 1 : -1]
    if wide:
        axes = np.linalg.qr(centred.T @ axes)[0]
    if before is not None and before.shape == axes.shape:
        left, _, right = np.linalg.svd(axes.T @ before)
        axes = axes @ left @ right
    total = variances.sum()
    return axes, float(variances[-count:].sum() / total) if total > 0 else 1.0


def plane_section(normal: Floats, offset: float) -> Floats | None:
    """The corners, in order, of the cut that normal·x + offset = 0 makes in the unit square or cube."""
    corners, found = np.array(list(product((0.0, 1.0), repeat=len(normal)))), []
    sides = corners @ normal + offset
    for a, b in combinations(range(len(corners)), 2):
        if (a ^ b).bit_count() == 1 and (sides[a] > 0) != (sides[b] > 0):
            found.append(corners[a] + (corners[b] - corners[a]) * sides[a] / (sides[a] - sides[b]))
    if not found:
        return None
    cut = np.array(found)
    seen = np.delete(cut - cut.mean(axis=0), np.abs(normal).argmax(), axis=1)
    return cut[np.argsort(np.arctan2(seen[:, 0], seen[:, -1]))]


class Warp:
    """Makes the pictures of the warped data. It keeps its last axes, so that the next ones are steady."""

    def __init__(self) -> None:
        self._axes: dict[object, Floats] = {}
        self._grid_shape = (0, 0)
        self._sample = slice(0)

    def stages(
        self, now: Checkpoint, plane: Plane, rows: PlottedRows, probe: Floats | None, layer: int, nodes: int
    ) -> list[WalkStage[Cloud]]:
        """The stages from the input through hidden layer `layer`. Each grid line has `nodes` nodes."""
        grid = _grid(plane, nodes)
        inputs = np.vstack([*grid, rows.inputs, plane.through if probe is None else probe])
        self._grid_shape, count = grid.shape[:2], grid.shape[0] * nodes
        self._sample = slice(count, -1) if len(rows.inputs) > 4 else slice(0, count, 3)
        signals = trace(now.network, encode(now, inputs))
        start = self._cloud(plane.places_of(inputs), plane.names, ((0, 1),) * len(plane.names))
        start = replace(start, spans=(*plane.ranges, (-1, 1))[:2], spot=Spot(0))
        stages = [WalkStage(tr("Input"), tr("The data, with a grid over it."), (start,))]
        if layer == 1:
            stages.append(self._layer(now, 1, clip_to_finite(signals.z[1]), "z"))
        else:
            stages.append(self._layer(now, layer - 1, clip_to_finite(signals.a[layer - 1]), "a"))
        values = clip_to_finite(signals.a[layer])
        stages.append(self._layer(now, layer, values, "a"))
        if (rule := _output_rule(now, layer, rows)) is not None:
            stages[-1] = _divided(stages[-1], *rule, rows.classes)
            stages.append(self._along_rule(values, *rule, rows.classes))
        return stages

    def _layer(self, now: Checkpoint, layer: int, values: Floats, symbol: str) -> WalkStage[Cloud]:
        width, g = values.shape[1], now.network.activation(layer)
        bent = tr("Bent by {activation}.").format(activation=tr(g.title))
        caption = tr("Stretched, turned and shifted.") if symbol == "z" else bent
        if width <= 3:
            names = tuple(symbol + subscript(unit + 1) for unit in range(width))
            bounds = g.finite_bounds if symbol == "a" else None
            spans = tuple(bounds or round_span(column) for column in values.T)
        else:
            key, sample = (layer, symbol), values[self._sample]
            self._axes[key], kept = principal_axes(sample, 3, self._axes.get(key))
            values = (values - sample.mean(axis=0)) @ self._axes[key]
            reach = round_span(np.abs(values))[1]
            names, spans = ("u₁", "u₂", "u₃"), ((-reach, reach),) * 3
            text = tr("3 principal components of {count} keep {share} of the variance.")
            caption += " " + text.format(count=width, share=percent(kept, 0))
        title = tr("Weighted sums") if symbol == "z" else Spot(layer).describe(now)
        return WalkStage(title, caption, (replace(self._cloud(values, names, spans), spot=Spot(layer)),))

    def _along_rule(self, values: Floats, weights: Floats, bias: float, classes: int) -> WalkStage[Cloud]:
        """The layer seen from the side on which the output's rule is exactly a line, however wide it is."""
        z = values @ weights + bias
        across = values - np.outer(values @ weights, weights) / max(float(weights @ weights), 1 / LARGEST)
        sample = across[self._sample]
        self._axes["across"], _ = principal_axes(sample, 1, self._axes.get("across"))
        seen = np.column_stack([z, (across - sample.mean(axis=0)) @ self._axes["across"]])
        reaches = (round_span(np.abs(column))[1] for column in seen.T)
        spans = tuple((-reach, reach) if reach > 1e-6 else (-1, 1) for reach in reaches)
        cloud = self._cloud(seen, (tr("logit") if classes else "z", tr("across")), spans)
        if not classes:
            return WalkStage(tr("What the output sees"), tr("The answer depends on z alone."), (cloud,))
        divided = replace(cloud, divider=np.array([[0.5, 0.0], [0.5, 1.0]]))
        return WalkStage(tr("What the output sees"), tr("It can only draw this straight line."), (divided,))

    def _cloud(self, values: Floats, names: tuple[str, ...], spans: tuple[tuple[float, float], ...]) -> Cloud:
        if len(names) == 1:
            values, names, spans = np.hstack([values, 0 * values]), (*names, ""), (*spans, (-1, 1))
        low, high = np.array(spans).T
        places = (values - low) / (high - low)
        count = self._grid_shape[0] * self._grid_shape[1]
        return Cloud(
            names, spans, places[:count].reshape(*self._grid_shape, -1), places[count:-1], places[-1]
        )


def _grid(plane: Plane, nodes: int) -> Floats:
    """The grid's nodes as (lines, nodes, columns), in the user's units."""
    if len(plane.columns) == 1:
        places = np.linspace(0, 1, nodes)[None, :, None]
    else:
        lines = np.stack(np.meshgrid(np.linspace(0, 1, nodes), np.linspace(0, 1, GRID_LINES)), axis=-1)
        places = np.concatenate([lines, lines[..., ::-1]])
    return plane.rows_at(places)


def _output_rule(now: Checkpoint, layer: int, rows: PlottedRows) -> tuple[Floats, float] | None:
    """Weights and bias of the one sum that the answer depends on, where this layer alone feeds it."""
    network = now.network
    main, *skips = network.architecture.incoming[-1]
    rising = network.layers[-1].activation in ("logistic", "softmax", "step")
    single = network.output_count == 1 or rows.classes == 2
    if main.source != layer or skips or not single or (rows.classes and not rising):
        return None
    mix = np.array([1.0] if network.output_count == 1 else [-1.0, 1.0])
    biases = network.biases(-1)
    return mix @ network.weights(main), float(mix @ biases) if len(biases) else 0.0


def _divided(stage: WalkStage[Cloud], weights: Floats, bias: float, classes: int) -> WalkStage[Cloud]:
    (cloud,) = stage.pictures
    if len(weights) > 3 or not classes:
        return stage
    normal = np.pad(weights, (0, len(cloud.axes) - len(weights)))
    low, high = np.array(cloud.spans).T
    divider = plane_section(normal * (high - low), float(normal @ low + bias))
    caption = f"{stage.caption} {tr(CUTS[len(weights)])}"
    return WalkStage(stage.title, caption, (replace(cloud, divider=divider),))
