"""Layers as they are found in a graph, and the signals that run between them.

A `Signal` says, for each number of an ONNX tensor, which unit of which layer it is, and by what it has been
scaled and shifted since. So reshaping only moves those labels about, and a scale or a shift, such as a bias
or a batch normalisation, is folded into the layer before it if that is still a sum, or else into the next.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import PADDING, Layer, Shape, Skip
from nnplayground.engine.layers.normalisation import EPSILON
from nnplayground.engine.network import Network
from nnplayground.interchange.onnx_import.graph import Tensor, UnsupportedError

NEVER_FALLING = ("relu", "leaky-relu", "tanh", "logistic", "step")


@dataclass(frozen=True, eq=False)
class Stage:
    """A layer with its parameters, in the engine's layout."""

    layer: Layer
    shape: Shape
    source: "Stage | None" = None
    weights: Tensor | None = None  # a row for each neuron or map
    cut: Tensor | None = None  # true for a weight that the file does not have
    biases: Tensor | None = None  # (positions, channels)
    skips: tuple[tuple["Stage", Tensor | None], ...] = ()  # each source, with weights unless it is residual

    @property
    def is_sum(self) -> bool:
        """Whether it sends on its weighted sums as they are."""
        return self.weights is not None and self.layer.activation == "linear"

    @property
    def chain(self) -> list["Stage"]:
        """The layers from the input to this one."""
        return [*(self.source.chain if self.source else ()), self]


@dataclass(frozen=True, eq=False)
class Signal:
    """A tensor whose numbers are scale · a[units] + shift, where a is what the stage sends on."""

    stage: Stage
    units: Tensor  # PADDING for a constant, whose scale is 0
    scale: Tensor
    shift: Tensor
    is_logarithm: bool = False  # of all that, as after LogSoftmax
    is_shared: bool = False  # a residual sum reads it too, so nothing more can be folded into its stage

    @staticmethod
    def of(stage: Stage, units: Tensor | None = None) -> "Signal":
        """What the stage sends on; unless `units` says otherwise, as (1, maps, height, width)."""
        if units is None:
            units = np.arange(stage.shape.units).reshape(stage.shape).transpose(2, 0, 1)[None]
        return Signal(stage, units, np.ones(units.shape), np.zeros(units.shape))

    @property
    def is_whole(self) -> bool:
        """Whether it holds each unit exactly once."""
        count = self.stage.shape.units
        return self.units.size == count and np.array_equal(np.sort(self.units, None), np.arange(count))

    @property
    def is_plain(self) -> bool:
        return bool((self.scale == 1).all() and not self.shift.any())

    def moved(self, move: Callable[[Tensor], Tensor]) -> "Signal":
        """The same numbers in another arrangement."""
        return replace(self, units=move(self.units), scale=move(self.scale), shift=move(self.shift))

    def by_unit(self) -> tuple[Tensor, Tensor]:
        """The scale of each map, and the shifts as (positions, maps)."""
        if not self.is_whole:
            raise UnsupportedError(tr("It works on a part of a layer."))
        order, channels = np.argsort(self.units, None), self.stage.shape.channels
        scale, shift = (each.ravel()[order].reshape(-1, channels) for each in (self.scale, self.shift))
        if (scale != scale[0]).any():
            raise UnsupportedError(tr("It scales each place of a map differently."))
        return scale[0], shift


def scaled(signal: Signal, scale: Tensor | float, shift: Tensor | float) -> Signal:
    """scale · signal + shift, folded into the signal's layer where that can be done."""
    shape = np.broadcast_shapes(signal.units.shape, np.shape(scale), np.shape(shift))
    if np.prod(shape) != signal.units.size:
        raise UnsupportedError
    signal = replace(signal, scale=signal.scale * scale, shift=signal.shift * scale + shift)
    signal = signal.moved(lambda each: np.broadcast_to(each, shape))
    stage = signal.stage
    if stage.weights is None or not stage.is_sum or signal.is_shared or not signal.is_whole:
        return signal
    # A shift in the file gives a layer its biases even if they are all 0.
    adds = isinstance(shift, np.ndarray) and stage.biases is None
    if signal.is_plain and not adds:
        return signal
    gains, shifts = signal.by_unit()
    if stage.skips and (gains != 1).any():
        return signal
    if stage.biases is not None:
        shifts = shifts + gains * stage.biases
    biases = shifts if stage.biases is not None or adds or shifts.any() else None
    weights = stage.weights * np.resize(gains, len(stage.weights))[:, None]  # a local layer's maps take turns
    return Signal.of(replace(stage, weights=weights, biases=biases), signal.units)


def dense(signal: Signal, matrix: Tensor) -> Signal:
    """The signal, taken as one row, times a matrix of (inputs, outputs), as (1, outputs)."""
    source, units, size = signal.stage, signal.units.ravel(), matrix.shape[1]
    check_count(size * source.shape.units)
    weights, rows = np.zeros((source.shape.units, size)), matrix * signal.scale.reshape(-1, 1)
    if signal.is_whole:
        weights[units] = rows
    else:
        np.add.at(weights, units, rows)
    biases = signal.shift.reshape(1, -1) @ matrix if signal.shift.any() else None
    stage = Stage(layers.dense(size, "linear"), Shape(1, 1, size), source, weights.T, biases=biases)
    return Signal.of(stage, np.arange(size)[None])


def unpadded(signal: Signal) -> tuple[Signal, Tensor]:
    """Maps of (1, maps, height, width) without a frame of constants, and its top, left, bottom and right."""
    if signal.units.ndim != 4:
        raise UnsupportedError(tr("Only windows over pictures can be read, with a height and a width."))
    inside = (signal.units != PADDING).any(axis=(0, 1))
    (top, bottom), (left, right) = (np.flatnonzero(inside.any(axis=axis))[[0, -1]] for axis in (1, 0))
    frame = np.array([top, left, inside.shape[0] - 1 - bottom, inside.shape[1] - 1 - right])
    return signal.moved(lambda each: each[..., top : bottom + 1, left : right + 1]), frame


def convolution(signal: Signal, kernels: Tensor, held: Tensor, stride: int, pads: Tensor) -> Signal:
    """A convolution by (maps, source maps, height, width), of which the file has the weights that are `held`.

    Ours are square and evenly padded. Any other is a larger one of those with some of its links cut.
    """
    inner, frame = unpadded(signal)
    source, (gains, _) = inner.stage, _as_maps(inner).by_unit()
    sides, own = np.array(source.shape[:2]), np.array(kernels.shape[2:])
    before, after = np.split(pads + frame, 2)
    wanted = (sides + before + after - own) // stride + 1
    most = (pads + frame).max() + own.max()
    for padding, growth in product(range(before.max(), most), range(stride + most)):
        kernel = int((padding - before + own).max()) + growth
        if np.array_equal((sides + 2 * padding - kernel) // stride + 1, wanted):
            break
    else:
        raise UnsupportedError(tr("Its window or its padding is not the same along both sides."))
    layer = layers.convolution(len(kernels), "linear", kernel, stride, int(padding))
    shape = layer.output_shape(source.shape)
    check_count(max(len(kernels), shape.positions) * kernel**2 * source.shape.channels)
    margins = (0, 0), (0, 0), *zip(padding - before, kernel - own - padding + before, strict=True)
    weights, kept = (
        np.pad(each, margins).transpose(0, 2, 3, 1).reshape(len(kernels), -1)
        for each in (kernels * gains[:, None, None], held)
    )
    biases = None
    if signal.shift.any():  # near the edge, less of it is seen
        shifts = np.pad(signal.shift[0], np.array([(0, 0), pads[::2], pads[1::2]]))
        windows = sliding_window_view(shifts, tuple(own), axis=(1, 2))[:, ::stride, ::stride]
        biases = np.tensordot(windows, kernels, ((0, 3, 4), (1, 2, 3))).reshape(-1, len(kernels))
    return Signal.of(Stage(layer, shape, source, weights, None if kept.all() else ~kept, biases))


def local(signal: Signal, weights: Tensor) -> Signal:
    """A locally connected layer, from its windows as (1, height, width, taps) and each map's weights."""
    source, (maps, *sides, taps) = signal.stage, weights.shape
    kernel, units = math.isqrt(taps // source.shape.channels), Signal.of(source).units[0]
    for padding, stride in product(range(kernel), range(1, units.shape[1] + 1)):
        framed = np.pad(units, [(0, 0), *[(padding, padding)] * 2], constant_values=PADDING)
        if min(framed.shape[1:]) < kernel:
            continue
        windows = sliding_window_view(framed, (kernel, kernel), axis=(1, 2))[:, ::stride, ::stride]
        if np.array_equal(np.moveaxis(windows, 0, 2).ravel(), signal.units.ravel()):
            layer = layers.local(maps, "linear", kernel, stride, padding)
            rows = weights.reshape(maps, *sides, -1, kernel**2).transpose(1, 2, 0, 4, 3).reshape(-1, taps)
            return Signal.of(Stage(layer, Shape(sides[0], sides[1], maps), source, rows))
    raise UnsupportedError


def uneven_mean(signal: Signal, kernel: Sequence[int], stride: int, pads: Tensor, counted: Tensor) -> Signal:
    """Average pooling that ours cannot do, as a frozen local layer. Of the `pads`, only `counted` count."""
    channels, sides = signal.units.shape[1], signal.units.shape[2:]
    check_count(channels**2 * math.prod(kernel))
    held = np.broadcast_to(np.eye(channels, dtype=bool)[:, :, None, None], (channels, channels, *kernel))
    sums = convolution(signal, held * 1.0, held, stride, pads).stage
    assert sums.weights is not None
    check_count(sums.shape.positions * sums.weights.size)
    inside = np.pad(np.ones(sides + counted[:2] + counted[2:]), (pads - counted).reshape(2, 2).T)
    counts = sliding_window_view(inside, tuple(kernel))[::stride, ::stride].sum(axis=(2, 3)).reshape(-1, 1)
    weights = (sums.weights / counts[:, :, None]).reshape(sums.shape.units, -1)
    biases = None if sums.biases is None else sums.biases / counts
    layer = replace(sums.layer, kind="local", frozen=True)
    return Signal.of(Stage(layer, sums.shape, sums.source, weights, np.asarray(weights == 0), biases))


def pooled_whole(signal: Signal, is_max: bool) -> Signal:
    """Global pooling. Our windows are square, so oblong maps get a larger one with padding."""
    short, long = sorted(signal.units.shape[2:])
    if long == 1:
        return signal
    kernel = 2 * long - short
    result = pooled(
        signal, (layers.max_pool if is_max else layers.average_pool)(kernel, kernel, long - short)
    )
    return result if is_max else scaled(result, kernel**2 / (short * long), 0.0)


def normalised(signal: Signal, epsilon: float, count: int) -> Signal:
    """Layer normalisation over `count` numbers. Another ε is the same as ours on scaled inputs."""
    if count != signal.stage.shape.channels or epsilon <= 0:
        raise UnsupportedError(tr("Ours normalises the neurons or maps at one place."))
    if not math.isclose(epsilon, EPSILON, rel_tol=1e-6):
        signal = scaled(signal, math.sqrt(EPSILON / epsilon), 0.0)
    signal = signal if signal.is_plain else as_layer(signal)
    norm = Stage(Layer("layer-norm"), signal.stage.shape, signal.stage, np.ones((count, 1)))
    return Signal.of(norm, signal.units)


def pooled(signal: Signal, layer: Layer) -> Signal:
    """The signal behind a pooling layer. A scale and shift of each map pass through it, if they can."""
    gains, shifts = _as_maps(signal).by_unit()
    passes = (gains >= 0).all() if layer.kind == "max-pool" else not (shifts.any() and layer.padding)
    if not (passes and (shifts == shifts[0]).all()):
        return pooled(as_layer(signal), layer)
    result = Signal.of(Stage(layer, layer.output_shape(signal.stage.shape), signal.stage))
    return scaled(result, gains[:, None, None], shifts[0][:, None, None])


def as_layer(signal: Signal) -> Signal:
    """The signal as the sums of a new layer, in which each unit has one link, from the same place."""
    (gains, shifts), shape = signal.by_unit(), signal.stage.shape
    check_count(len(gains) ** 2)
    layer = (
        layers.convolution(len(gains), "linear", 1, 1, 0)
        if shape.is_map
        else layers.dense(len(gains), "linear")
    )
    cut = ~np.eye(len(gains), dtype=bool)
    return Signal.of(
        Stage(layer, shape, signal.stage, np.diag(gains), cut, shifts if shifts.any() else None), signal.units
    )


def is_output(signal: Signal) -> bool:
    """Whether it is a fully connected layer's neurons in their order, as a network's outputs must be."""
    in_order = np.array_equal(signal.units.ravel(), np.arange(signal.stage.shape.units))
    return signal.stage.layer.kind == "dense" and in_order


def as_output(signal: Signal) -> Signal:
    """The signal as the sums of a new fully connected layer, in which each neuron has one link."""
    check_count(signal.units.size * max(signal.units.size, signal.stage.shape.units))
    stage = dense(signal, np.eye(signal.units.size)).stage
    return Signal.of(
        replace(stage, cut=np.asarray(stage.weights == 0)),
        np.arange(signal.units.size).reshape(signal.units.shape),
    )


def activated(signal: Signal, settings: dict[str, Any]) -> Signal:
    """The signal behind an activation, which those settings of a layer describe."""
    pools, stage = [], signal.stage
    # The largest of a window stays the largest under a function that never falls.
    while stage.layer.kind == "max-pool" and stage.source and settings["activation"] in NEVER_FALLING:
        pools.append(stage)
        stage = stage.source
    if signal.is_shared or not (stage.is_sum and signal.is_plain):
        return activated(as_layer(signal), settings)
    stage = replace(stage, layer=replace(stage.layer, **settings))
    for pool in reversed(pools):
        stage = replace(pool, source=stage)
    return replace(signal, stage=stage)


def network_of(last: Stage) -> Network:
    chain = last.chain
    biases = [_shortest(stage.biases) for stage in chain]
    settings = (
        replace(stage.layer, biases=own is not None, bias_per_unit=own is not None and len(own) > 1)
        for stage, own in zip(chain, biases, strict=True)
    )
    skips = [
        Skip(chain.index(source), index, "residual" if weights is None else "dense")
        for index, stage in enumerate(chain)
        for source, weights in stage.skips
    ]
    architecture = Architecture.of(settings, skips)
    parameters, cut = np.zeros(architecture.size, np.float32), np.zeros(architecture.size, bool)
    for block in architecture.blocks:
        stage = chain[block.layer]
        if block.connection is None:
            values = biases[block.layer]
        elif (source := chain[block.connection.source]) is not stage.source:
            values = dict(stage.skips)[source]
        else:
            values, cut[block.span] = stage.weights, False if stage.cut is None else stage.cut.ravel()
        assert values is not None
        with np.errstate(over="ignore"):
            parameters[block.span] = values.ravel()
    return Network(architecture, parameters, cut if cut.any() else None)


def _shortest(biases: Tensor | None) -> Tensor | None:
    """One bias for each map, unless they differ from place to place."""
    return biases[:1] if biases is not None and np.allclose(biases, biases[0], 1e-9, 1e-12) else biases


def _as_maps(signal: Signal) -> Signal:
    if not np.array_equal(signal.units, Signal.of(signal.stage).units):
        raise UnsupportedError(tr("It slides a window over numbers that were rearranged, or are no maps."))
    return signal


def check_count(count: int) -> None:
    if count > limits.MAX_PARAMETERS:
        raise PlaygroundError(
            tr("Those layers would pass the limit of {limit:,} parameters.").format(
                limit=limits.MAX_PARAMETERS
            )
        )
