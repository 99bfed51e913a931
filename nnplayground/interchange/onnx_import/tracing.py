"""Following one sample through a graph: constants are worked out, and all else becomes layers."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import allow_cancel
from nnplayground.engine import layers
from nnplayground.engine.layers import PADDING, Shape
from nnplayground.interchange.onnx_import import stages
from nnplayground.interchange.onnx_import.curves import ELEMENTWISE, find_curve, find_norm
from nnplayground.interchange.onnx_import.file import DamagedError
from nnplayground.interchange.onnx_import.graph import (
    Graph,
    Node,
    Tensor,
    UnsupportedError,
    attributes,
    passes_on,
)
from nnplayground.interchange.onnx_import.stages import Signal, Stage
from nnplayground.interchange.onnx_import.sums import added

# These only move numbers about.
LAYOUT = {"Reshape", "Flatten", "Transpose", "Squeeze", "Unsqueeze", "Gather", "Slice", "Pad", "Concat"}
SIZES = {"Shape", "Size"}
# Only these are worked out on constants. None of them has a graph inside it, or can run for long.
FOLDED = {
    *(*LAYOUT, *SIZES, *ELEMENTWISE, "Identity", "Constant", "ConstantOfShape", "Expand", "Tile", "Range"),
    *(
        "Equal",
        "Not",
        "Mod",
        "Floor",
        "Ceil",
        "Abs",
        "ReduceProd",
        "ReduceL2",
        "CastLike",
        "DequantizeLinear",
    ),
}
SMALLEST_PICTURE = 8  # a side; a smaller grid that no window slides over is taken as plain numbers


@dataclass(frozen=True, eq=False)
class Choice:
    """The class that a signal's largest number stands for, as scikit-learn's classifiers give it."""

    name: str  # of that signal
    labels: Tensor | None = None


class Tracer:
    """After `trace`, `values` has each tensor as a constant, a `Signal` or a `Choice`."""

    def __init__(self, graph: Graph, stated: Collection[str]) -> None:
        """`stated` are the keys of the metadata that an earlier nnplayground wrote, if one made the graph."""
        self.graph, self._stated = graph, stated
        size = sum(map(math.prod, graph.inputs.values()))
        self._raw = Stage(layers.inputs(size), Shape(1, 1, size))  # the inputs in the file's order and units
        self.values: dict[str, Any] = graph.constants | {
            name: Signal.of(self._raw, units) for name, units in graph.split(np.arange(size)).items()
        }
        # The first layer to read the inputs settles their order, and what is taken as their scaling.
        self._input: Stage | None = None
        self.order = np.arange(size)  # for each unit of the input layer, its place in the file's
        self.centre, self.spread, self.fill = np.zeros(size), np.ones(size), np.full(size, np.nan)
        self.labels: Tensor | None = None

    def trace(self) -> None:
        # Constants go first, since a spelt-out activation needs some that are listed after its start.
        for node in self.graph.nodes:
            if node.op_type in FOLDED and all(name in self.graph.constants for name in node.input if name):
                self._visit(node)
        for node in self.graph.nodes:
            allow_cancel()
            if node.output[0] not in self.values:
                self._visit(node)

    def entered(self, signal: Signal, as_maps: bool = False) -> Signal:
        """The signal as a layer reads it: if it comes from the inputs, relative to their scaling."""
        if signal.is_logarithm:
            raise UnsupportedError(tr("It comes after a softmax, which must be last here."))
        if signal.stage is not self._raw:
            return signal
        units, inside = signal.units, signal.units != PADDING
        if self._input is None:
            self._input = self._input_layer(signal, as_maps)
            used = inside & (signal.scale != 0)
            self.spread[units[used]] = 1 / signal.scale[used]
            self.centre[units[used]] = -signal.shift[used] / signal.scale[used]
        scale, shift = signal.scale * self.spread[units], signal.shift + signal.scale * self.centre[units]
        scale[np.abs(scale - 1) < 1e-12], shift[np.abs(shift) <= 1e-12 * np.abs(signal.shift)] = 1, 0
        return Signal(self._input, np.where(inside, np.argsort(self.order)[units], PADDING), scale, shift)

    def _input_layer(self, signal: Signal, as_maps: bool) -> Stage:
        size, declared = len(self.order), next(iter(self.graph.inputs.values()))
        sides = [side for side in declared if side > 1]
        sides = [math.isqrt(size)] * 2 if "pixel_range" in self._stated else sides
        if as_maps:
            grid = stages.unpadded(signal)[0].units[0].transpose(1, 2, 0)
        elif len(sides) == 2 and min(sides) >= SMALLEST_PICTURE:
            grid = self.order.reshape(*sides, 1)
        elif len(sides) == 3 and 3 in (sides[0], sides[2]) and sides[1] >= SMALLEST_PICTURE:
            grid = self.order.reshape(sides).transpose((0, 1, 2) if sides[2] == 3 else (1, 2, 0))
        else:
            return replace(self._raw)
        orders = (
            np.arange(size),
            np.arange(size).reshape(grid.shape[2], -1).T.ravel() if grid.size == size else (),
        )
        if not any(np.array_equal(grid.ravel(), each) for each in orders):
            raise UnsupportedError(
                tr("It slides a window over numbers that were rearranged, or are no maps.")
            )
        self.order = grid.ravel()
        return Stage(layers.image_input(*grid.shape), Shape(*grid.shape))

    def _visit(self, node: Node) -> None:
        try:
            self._apply(node, [self.values[name] if name else None for name in node.input])
        except UnsupportedError as error:
            text = (
                tr("{operator}, at node {number} of {count} (“{name}”), cannot become a layer here. {reason}")
                if error.args or node.op_type in (*OPERATORS, *LAYOUT)
                else tr(
                    "It uses {operator} at node {number} of {count} (“{name}”), which nnplayground lacks."
                )
            )
            nodes = self.graph.all_nodes
            place = {
                "number": nodes.index(node) + 1,
                "count": len(nodes),
                "name": (node.name or node.output[0])[-80:],
            }
            raise PlaygroundError(
                text.format(operator=node.op_type[:80], reason=error, **place).strip()
            ) from None

    def _apply(self, node: Node, inputs: list[Any]) -> None:
        operator, graph, name = node.op_type, self.graph, node.output[0]
        if node.domain not in ("", "ai.onnx", "ai.onnx.ml"):
            raise UnsupportedError
        signals = [at for at, each in zip(node.input, inputs, strict=True) if isinstance(each, Signal)]
        if choice := next((each for each in inputs if isinstance(each, Choice)), None):
            self.values[name] = self._chosen(node, choice, inputs)
        elif not signals or operator in SIZES:
            if operator not in FOLDED:
                raise UnsupportedError
            known = [each.units if isinstance(each, Signal) else each for each in inputs]
            self.values[name] = graph.constants[name] = graph.evaluate_within_limits(node, known)
        elif passes_on(node) or operator == "ZipMap":
            self.values[name] = inputs[0]
            if labels := [each for key, each in attributes(node).items() if key.startswith("classlabels")]:
                self.labels = np.array(labels[0])
        elif operator == "ArgMax":
            self.values[name] = Choice(node.input[0])
        elif operator in LAYOUT:
            self.values[name] = self._moved(node, graph.with_one_sample(node, inputs))
        elif (prepared := self._preparing_inputs(node, inputs)) is not None:
            self.values[name] = prepared
        elif curve := find_curve(graph, node, signals[0], self.values[signals[0]].units.ndim):
            signal = self.entered(self.values[signals[0]])
            if all(each in curve.nodes for each in graph.readers[signals[0]]):
                signal = replace(signal, is_shared=False)
            signal = stages.activated(signal, curve.settings)
            self.values |= dict.fromkeys(each.output[0] for each in curve.nodes)
            name = curve.nodes[-1].output[0]
            self.values[name] = stages.scaled(signal, curve.scale, curve.shift)
        elif norm := find_norm(graph, node, signals[0], self.values[signals[0]].units.shape):
            signal = stages.normalised(self.entered(self.values[signals[0]]), norm.epsilon, norm.gains.size)
            self.values |= dict.fromkeys(each.output[0] for each in norm.nodes)
            name = norm.nodes[-1].output[0]
            self.values[name] = stages.scaled(signal, norm.gains, norm.biases if norm.biases.any() else 0.0)
        elif len(signals) == 2 == len(inputs) and operator in ("Add", "Sum"):
            self.values[name] = added(*map(self.entered, inputs))
        elif operator in OPERATORS and len(signals) > 1:
            raise UnsupportedError(tr("It joins two branches."))
        elif operator in OPERATORS:
            self.values[name] = OPERATORS[operator](self, node, *inputs)
        else:
            raise UnsupportedError
        if isinstance(result := self.values[name], Signal):
            self.values[name] = self._ready_for_readers(result, graph.readers[name])

    def _ready_for_readers(self, signal: Signal, readers: list[Node]) -> Signal:
        """The signal, as a layer's own output if a residual sum is going to read it."""
        if len(signal.stage.chain) > limits.MAX_HIDDEN_LAYERS + 2:
            text = tr("A network can have at most {limit} hidden layers.")
            raise PlaygroundError(text.format(limit=limits.MAX_HIDDEN_LAYERS))
        if signal.stage.source and signal.stage.source.layer.activation == "softmax":
            raise UnsupportedError(tr("It comes after a softmax, which must be last here."))
        sums = (each for each in readers if each.op_type in ("Add", "Sum"))
        is_summed = any(self.graph.constants.keys().isdisjoint(each.input) for each in sums)
        if len(readers) < 2 or not is_summed or signal.stage is self._raw:
            return signal
        return replace(signal if (signal.scale == 1).all() else stages.as_layer(signal), is_shared=True)

    def _chosen(self, node: Node, choice: Choice, inputs: list[Any]) -> Choice:
        if node.op_type in ("ArrayFeatureExtractor", "Gather") and isinstance(inputs[0], np.ndarray):
            self.labels = inputs[0].ravel()
        elif node.op_type not in ("Identity", "Cast", "Reshape", "Squeeze", "Flatten", "Unsqueeze"):
            raise UnsupportedError
        return choice

    def _moved(self, node: Node, inputs: list[Any]) -> Signal:
        """Runs the node on the numbers' places, from 1, in place of the numbers. Padding gets 0."""
        parts = inputs if node.op_type == "Concat" else inputs[:1]
        if not all(isinstance(each, Signal) and each.stage is parts[0].stage for each in parts):
            raise UnsupportedError(tr("It joins two branches."))
        if any(isinstance(each, Signal) for each in inputs[len(parts) :]):
            raise UnsupportedError
        fills = [attributes(node).get("value"), *inputs[2:3]]
        if node.op_type == "Pad" and (any(fills) or attributes(node).get("mode", "constant") != "constant"):
            raise UnsupportedError(tr("It pads with something other than 0."))
        ends = np.cumsum([each.units.size for each in parts])
        numbered = [
            np.arange(end - each.units.size + 1.0, end + 1).reshape(each.units.shape)
            for each, end in zip(parts, ends, strict=True)
        ]
        places = self.graph.evaluate_within_limits(node, numbered + inputs[len(parts) :]).astype(np.intp)
        units, scale, shift = (
            np.concatenate([[padding], *(getattr(each, field).ravel() for each in parts)])[places]
            for field, padding in (("units", PADDING), ("scale", 0), ("shift", 0))
        )
        return Signal(parts[0].stage, units, scale, shift, parts[0].is_logarithm)

    def _preparing_inputs(self, node: Node, inputs: list[Any]) -> Signal | None:
        """The result of a node that fills gaps in the inputs or clips them, as our encoder does too."""
        signal = inputs[-1 if node.op_type == "Where" else 0]
        if not isinstance(signal, Signal) or signal.stage is not self._raw:
            return None
        if node.op_type == "Imputer" and np.isnan(attributes(node).get("replaced_value_float", 0)):
            fill = np.array(attributes(node)["imputed_value_floats"])
        elif node.op_type == "Where" and self._stated and isinstance(inputs[1], np.ndarray):
            fill = inputs[1]
        else:
            is_skipped = self._stated and node.op_type in ("IsNaN", "Clip")
            return signal if is_skipped else None
        self.fill[signal.units] = (fill - signal.shift) / signal.scale
        return signal


# Operators on one signal and constants


def _constants(*inputs: Any) -> None:
    if any(isinstance(each, Signal) for each in inputs):
        raise UnsupportedError(tr("It takes the signal in place of its weights."))


def _scaled(tracer: Tracer, signal: Signal, scale: Tensor | float, shift: Tensor | float) -> Signal:
    return stages.scaled(tracer.entered(signal) if signal.is_logarithm else signal, scale, shift)


def _arithmetic(tracer: Tracer, node: Node, left: Any, right: Any = None) -> Signal:
    signal, constant = (left, right) if isinstance(left, Signal) else (right, left)
    match node.op_type:
        case "Add" | "Sum":
            return _scaled(tracer, signal, 1.0, 0.0 if constant is None else constant)
        case "Sub":
            return _scaled(
                tracer, signal, *((1.0, np.asarray(-constant)) if signal is left else (-1.0, constant))
            )
        case "Mul":
            return _scaled(tracer, signal, constant, 0.0)
        case "Div" if signal is left:
            return _scaled(tracer, signal, 1 / constant, 0.0)
        case "Neg":
            return _scaled(tracer, signal, -1.0, 0.0)
    raise UnsupportedError


def _scaler(tracer: Tracer, node: Node, signal: Signal) -> Signal:
    scale, offset = (np.array(attributes(node)[name]) for name in ("scale", "offset"))
    return _scaled(tracer, signal, scale, -offset * scale)


def _batch_norm(tracer: Tracer, node: Node, signal: Signal, *statistics: Tensor) -> Signal:
    _constants(*statistics)
    gain, bias, mean, variance = (each.reshape(-1, *[1] * (signal.units.ndim - 2)) for each in statistics)
    scale = gain / np.sqrt(variance + attributes(node).get("epsilon", 1e-5))
    return _scaled(tracer, signal, scale, bias - mean * scale)


def _product(tracer: Tracer, node: Node, left: Any, right: Any, bias: Any = None) -> Signal:
    """MatMul and Gemm, with the signal as a row on the left or as a column on the right."""
    _constants(bias)
    given, is_left = attributes(node), isinstance(left, Signal)
    signal, matrix = (left, right) if is_left else (right, left)
    if bool(given.get("transB" if is_left else "transA")) == is_left:
        matrix = matrix.T
    is_vector = matrix.ndim == 1
    matrix = matrix[:, None] if is_vector else matrix
    if matrix.ndim != 2 or signal.units.size != len(matrix):
        raise UnsupportedError(tr("It works on a part of a layer."))
    result = stages.dense(tracer.entered(signal), matrix * given.get("alpha", 1.0))
    size, ones = [] if is_vector else [-1], [1] * (signal.units.ndim - 1)
    result = Signal.of(result.stage, result.units.reshape(ones + size if is_left else size + ones))
    return result if bias is None else stages.scaled(result, 1.0, np.asarray(bias * given.get("beta", 1.0)))


def _window(node: Node, signal: Signal, kernel: Sequence[int]) -> tuple[int, Tensor]:
    """The stride, and the padding at the top, left, bottom and right."""
    stages.unpadded(signal)
    given, sides = attributes(node), np.array(signal.units.shape[2:])
    strides, pads = given.get("strides", [1]), np.array(given.get("pads", [0] * 4))
    if len(set(strides)) > 1:
        raise UnsupportedError(tr("Its window or its padding is not the same along both sides."))
    stride = int(strides[0])
    if (mode := given.get("auto_pad", "")).startswith("SAME"):
        total = np.maximum((-(-sides // stride) - 1) * stride + kernel - sides, 0)
        pads = np.concatenate([total // 2, total - total // 2][:: 1 if mode == "SAME_UPPER" else -1])
    if stride < 1 or pads.min() < 0 or max(stride, pads.max(), *kernel) > 2 * sides.max() + SMALLEST_PICTURE:
        raise UnsupportedError(tr("Its window does not fit its maps."))
    return stride, pads


def _convolution(tracer: Tracer, node: Node, signal: Any, weights: Any, bias: Any = None) -> Signal:
    _constants(weights, bias)
    given = attributes(node)
    if tuple(given.get("kernel_shape", weights.shape[2:])) != weights.shape[2:]:
        raise DamagedError
    groups, gaps = given.get("group", 1), given.get("dilations", [1, 1])
    span = [(side - 1) * gap + 1 for side, gap in zip(weights.shape[2:], gaps, strict=False)]
    stride, pads = _window(node, signal, span)
    maps, channels = len(weights), signal.units.shape[1]
    stages.check_count(maps * channels * math.prod(span))
    kernels, held = np.zeros((maps, channels, *span)), np.zeros((maps, channels, *span), bool)
    own_group = np.arange(maps)[:, None] * groups // maps == np.arange(channels) * groups // channels
    held[own_group, :: gaps[0], :: gaps[1]] = True
    kernels[held] = weights.ravel()
    if signal.units.shape[2:] == tuple(span) == (1, 1):  # maps of one place are plain neurons
        result = stages.dense(tracer.entered(signal), kernels[:, :, 0, 0].T)
        result = Signal.of(result.stage)
    else:
        result = stages.convolution(tracer.entered(signal, as_maps=True), kernels, held, stride, pads)
    return result if bias is None else stages.scaled(result, 1.0, bias[:, None, None])


def _local(tracer: Tracer, node: Node, signal: Any, weights: Any = None) -> Signal:
    """The Einsum with which our exports write a locally connected layer."""
    if attributes(node)["equation"] != "ryxw,myxw->rmyx":
        raise UnsupportedError
    _constants(weights)
    return stages.local(tracer.entered(signal), weights)


def _pool(tracer: Tracer, node: Node, signal: Signal) -> Signal:
    given, sides = attributes(node), signal.units.shape[2:]
    kernel, is_max = given.get("kernel_shape", sides), "Max" in node.op_type
    stride, stated = _window(node, signal, kernel)
    if sides == (1, 1):
        return signal
    pads, signal = stated.copy(), tracer.entered(signal, as_maps=True)
    if given.get("ceil_mode"):  # a last window may hang over the edge, if it starts inside
        over = -(sides + pads[:2] + pads[2:] - kernel) % stride
        pads[2:] += over * (pads[2:] + over < kernel)
    inner, frame = stages.unpadded(signal)
    if tuple(kernel) == sides and not (pads + frame).any():
        return stages.pooled_whole(signal, is_max)
    wanted = tuple((sides + pads[:2] + pads[2:] - kernel) // stride + 1)
    top, left = (pads + frame)[:2].tolist()
    layer = (layers.max_pool if is_max else layers.average_pool)(kernel[0], stride, top)
    counted = stated * given.get("count_include_pad", 0)
    if max(given.get("dilations", [1])) == 1:
        if kernel[0] == kernel[1] and top == left and (is_max or (counted == pads).all()):
            for each in layer, replace(layer, rounds_up=is_max):
                if each.output_shape(signal.stage.shape)[:2] == wanted:
                    return stages.pooled(inner, each)
        if not is_max:
            return stages.uneven_mean(signal, kernel, stride, pads, counted)
    raise UnsupportedError(tr("Its window or its padding is not the same along both sides."))


def _reduction(tracer: Tracer, node: Node, signal: Signal, axes: Any = None) -> Signal:
    """A mean or maximum over each whole map, which is global pooling."""
    given, rank, maps = attributes(node), signal.units.ndim, signal.stage.shape
    axes = sorted(int(each) % rank for each in (given.get("axes", ()) if axes is None else axes))
    if math.prod(signal.units.shape[axis] for axis in axes) != maps.positions:
        raise UnsupportedError
    whole = signal.moved(lambda each: np.moveaxis(each, axes, range(-len(axes), 0)).reshape(1, -1, *maps[:2]))
    result = stages.pooled_whole(tracer.entered(whole), node.op_type == "ReduceMax")
    shape = np.sum(signal.units, tuple(axes), keepdims=bool(given.get("keepdims", 1))).shape
    return result.moved(lambda each: each.reshape(shape))


def _layer_norm(tracer: Tracer, node: Node, signal: Any, gains: Any, bias: Any = None) -> Signal:
    _constants(gains, bias)
    signal = stages.normalised(tracer.entered(signal), attributes(node).get("epsilon", 1e-5), gains.size)
    return stages.scaled(signal, gains, 0.0 if bias is None else bias)


def _softmax(tracer: Tracer, node: Node, signal: Signal) -> Signal:
    if not signal.is_logarithm:  # the softmax of a LogSoftmax is that softmax again
        signal = tracer.entered(signal)
        signal = signal if stages.is_output(signal) else stages.as_output(signal)
        signal = stages.activated(signal, {"activation": "softmax"})
    return replace(signal, is_logarithm=node.op_type == "LogSoftmax")


def _logarithm(tracer: Tracer, node: Node, signal: Signal) -> Signal:
    """Log of a softmax, and Exp of that."""
    if signal.stage.layer.activation != "softmax" or signal.is_logarithm == (node.op_type == "Log"):
        raise UnsupportedError
    return replace(signal, is_logarithm=not signal.is_logarithm)


OPERATORS: dict[str, Callable[..., Signal]] = {
    **dict.fromkeys(("Add", "Sum", "Sub", "Mul", "Div", "Neg"), _arithmetic),
    **dict.fromkeys(("MatMul", "Gemm"), _product),
    **dict.fromkeys(("MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"), _pool),
    **dict.fromkeys(("ReduceMean", "ReduceMax"), _reduction),
    **dict.fromkeys(("Softmax", "LogSoftmax"), _softmax),
    **dict.fromkeys(("Log", "Exp"), _logarithm),
    "Conv": _convolution,
    "Einsum": _local,
    "BatchNormalization": _batch_norm,
    "LayerNormalization": _layer_norm,
    "Scaler": _scaler,
}
