"""A network as an ONNX model, from the user's units to the user's units."""

import json
from typing import Any, assert_never

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from nnplayground.data.encoding import Encoder
from nnplayground.engine.layers.attention import PROJECTIONS
from nnplayground.engine.layers.normalisation import EPSILON
from nnplayground.interchange.description import KEY, describe
from nnplayground.interchange.graph import GraphLayer, Weights, end_names, graph_layers, input_scaling
from nnplayground.state.checkpoint import Project

# The first pair that has Gelu. Left to itself, onnx writes its newest, which runtimes may not read yet.
OPSET, IR_VERSION = 20, 9


def onnx_bytes(project: Project) -> bytes:
    return bytes(onnx_model(project).SerializeToString())


def onnx_model(project: Project) -> onnx.ModelProto:
    now = project.current
    encoder, layers = now.encoder, graph_layers(now.network)
    schema = encoder.schema
    graph = _Graph(layers)
    for layer in layers:
        graph.add_layer(layer, encoder)
    answer = "probabilities" if schema.classes else "values"
    graph.nodes.append(helper.make_node("Identity", [_decoded(graph, encoder)], [answer]))
    inputs, columns = end_names(now)
    text = schema.input.text
    positions = [text.window] if text and text.every_position else []
    ends = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", *shape])]
        for name, shape in (("inputs", [len(inputs)]), (answer, [*positions, len(columns)]))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", next(ends), next(ends), graph.constants),
        producer_name=KEY,
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    names: dict[str, object] = {
        "title": project.title,
        "inputs": inputs,
        "outputs": columns,
        "target": columns[0] if schema.input.series else schema.target,
    }
    if picture := schema.input.picture:
        names["pixel_range"] = picture.pixel_range
    if letters := schema.input.letters:
        names["alphabet"] = letters.alphabet
        names["padding"] = "left" if text and not text.every_position else "right"
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in names.items()}
    texts[KEY] = describe(now)
    helper.set_model_props(
        model, {key: text.encode(errors="replace").decode() for key, text in texts.items()}
    )
    onnx.checker.check_model(model, full_check=True)
    return model


class _Graph:
    def __init__(self, layers: list[GraphLayer]) -> None:
        self.layers = layers
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.a: list[str] = []  # the name of what each layer sends on

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"layer{len(self.a)}_{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, role: str, values: ArrayLike, dtype: type = np.float32) -> str:
        name = f"layer{len(self.a)}_{role}_{len(self.constants)}"
        with np.errstate(over="ignore"):
            self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def reshape(self, signal: str, shape: tuple[int, ...]) -> str:
        return self.op("Reshape", signal, self.constant("shape", (-1, *shape), np.int64))

    def _shaped_like(self, layer: GraphLayer, flat: str) -> str:
        return flat if layer.is_flat else self.reshape(flat, layer.shape)

    def add_layer(self, layer: GraphLayer, encoder: Encoder) -> None:
        z = self._main_sum(layer, encoder)
        for source, kind in layer.skips:
            match kind:
                case "dense":
                    share = self._shaped_like(layer, self._dense(layer.links[source]))
                case "residual":
                    is_alike = self.layers[source].shape == layer.shape  # but for axes of length 1, it is
                    share = self.a[source] if is_alike else self.reshape(self.a[source], layer.shape)
                case _:
                    assert_never(kind)
            z = self.op("Add", z, share)
        if layer.biases is not None:
            z = self.op("Add", z, self.constant("biases", layer.biases))
        if layer.tie_margin:
            z = self.op("Sub", z, self.constant("tie_margin", np.array([layer.tie_margin], np.float32)))
        a = layer.activation.onnx(self.op, z)
        if layer.switches is not None:
            a = self.op("Mul", a, self.constant("switches", layer.switches))
        self.a.append(a)

    def _main_sum(self, layer: GraphLayer, encoder: Encoder) -> str:
        settings = layer.settings
        axes = len(layer.shape) - 1
        window = {
            "kernel_shape": [settings.kernel] * axes,
            "strides": [settings.stride] * axes,
            "pads": [settings.padding] * 2 * axes,
        }
        match settings.kind:
            case "input" if settings.letters:
                return self.op("Cast", "inputs", to=onnx.TensorProto.INT64)
            case "input":
                x = _encoded(self, encoder)
                if layer.has_maps and layer.shape[0] > 1:
                    return self.op("Transpose", self.reshape(x, layer.pixel_shape), perm=[0, 3, 1, 2])
                return self._shaped_like(layer, x)
            case "dense":
                return self._shaped_like(layer, self._dense(layer.weights))
            case "local":
                return self._local(layer, layer.weights)
            case "convolution":
                return self.op("Conv", self.a[-1], self.constant("weights", layer.weights.values), **window)
            case "max-pool":
                return self.op("MaxPool", self.a[-1], ceil_mode=int(settings.rounds_up), **window)
            case "average-pool":
                return self.op("AveragePool", self.a[-1], count_include_pad=1, **window)
            case "layer-norm":
                return self._layer_norm(layer)
            case "one-hot":
                depth = self.constant("letters", settings.size, np.int64)
                return self.op("OneHot", self.a[-1], depth, self.constant("off_and_on", (0, 1)))
            case "embedding":
                return self.op("Gather", self.constant("vectors", layer.parameters["vectors"]), self.a[-1])
            case "position":
                return self.op("Add", self.a[-1], self.constant("vectors", layer.parameters["vectors"]))
            case "attention":
                return self._attention(layer)
            case "per-position":
                return self.op("MatMul", self.a[-1], self.constant("weights", layer.weights.values.T))
            case "sequence-convolution":
                return self._along("Conv", self.constant("weights", layer.weights.values), **window)
            case "sequence-max-pool":
                return self._along("MaxPool", **window)
            case "global-max-pool":
                return self.op("ReduceMax", self.a[-1], self.constant("positions", [1], np.int64))
            case "global-average-pool":
                return self.op("ReduceMean", self.a[-1], self.constant("positions", [1], np.int64))
            case _:
                assert_never(settings.kind)

    def _dense(self, weights: Weights) -> str:
        a = self.a[weights.source]
        flat = a if self.layers[weights.source].is_flat else self.op("Flatten", a)
        return self.op("Gemm", flat, self.constant("weights", weights.values), transB=1)

    def _along(self, operator: str, *inputs: str, **window: Any) -> str:
        """Slides a window along a sequence. ONNX does so on the last axis, so the positions go there."""
        z = self.op(operator, self.op("Transpose", self.a[-1], perm=[0, 2, 1]), *inputs, **window)
        return self.op("Transpose", z, perm=[0, 2, 1])

    def _attention(self, layer: GraphLayer) -> str:
        own, positions = layer.parameters, layer.shape[0]
        heads, size = layer.settings.heads, layer.settings.head_size

        def by_head(name: str) -> str:
            product = self.op("MatMul", self.a[-1], self.constant(name, own[name].T))
            order = [0, 2, 3, 1] if name == "keys" else [0, 2, 1, 3]
            return self.op("Transpose", self.reshape(product, (positions, heads, size)), perm=order)

        queries, keys, values = map(by_head, PROJECTIONS)
        distances = np.arange(positions)[:, None] - np.arange(positions)
        scores = self.op("Mul", self.op("MatMul", queries, keys), self.constant("scale", size**-0.5))
        if layer.settings.slopes:
            slopes = self.constant("slopes", own["slopes"][..., None])
            scores = self.op("Sub", scores, self.op("Mul", slopes, self.constant("distances", distances)))
        scores = self.op("Add", scores, self.constant("mask", np.where(distances < 0, -np.inf, 0)))
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), values)
        mixed = self.reshape(self.op("Transpose", mixed, perm=[0, 2, 1, 3]), (positions, heads * size))
        return self.op("MatMul", mixed, self.constant("output", own["output"].T))

    def _layer_norm(self, layer: GraphLayer) -> str:
        """Adds a layer normalisation. ONNX normalises the last axis, so maps are moved there and back."""
        a = self.op("Transpose", self.a[-1], perm=[0, 2, 3, 1]) if layer.has_maps else self.a[-1]
        z = self.op(
            "LayerNormalization",
            a,
            self.constant("gains", layer.parameters["gains"].ravel()),
            epsilon=EPSILON,
        )
        return self.op("Transpose", z, perm=[0, 3, 1, 2]) if layer.has_maps else z

    def _local(self, layer: GraphLayer, weights: Weights) -> str:
        """Adds a locally connected layer.

        ONNX has no such operator: gather each position's window, and multiply by its own weights.
        """
        kernel, stride, padding = layer.settings.kernel, layer.settings.stride, layer.settings.padding
        maps, height, width = self.layers[weights.source].shape
        height, width = height + 2 * padding, width + 2 * padding
        places = np.arange(maps * height * width).reshape(maps, height, width)
        windows = sliding_window_view(places, (kernel, kernel), axis=(1, 2))[:, ::stride, ::stride]
        windows = windows.transpose(1, 2, 0, 3, 4).reshape(*layer.shape[1:], -1)
        padded = self.op("Pad", self.a[-1], self.constant("pads", (0, 0, padding, padding) * 2, np.int64))
        patches = self.op(
            "Gather", self.op("Flatten", padded), self.constant("windows", windows, np.int64), axis=1
        )
        own = self.constant("weights", weights.values.reshape(*layer.shape, -1))
        return self.op("Einsum", patches, own, equation="ryxw,myxw->rmyx")


def _encoded(graph: _Graph, encoder: Encoder) -> str:
    scaling, x = input_scaling(encoder), "inputs"
    if encoder.schema.input.series:
        x = graph.op("Sub", x, _last_values(graph))
    if scaling.scales:
        # float32 cannot hold a centre such as 1,000,000.37, so it is taken off in two parts.
        coarse = scaling.centre.astype(np.float32)
        x = graph.op("Sub", x, graph.constant("centre", coarse))
        x = graph.op("Sub", x, graph.constant("centre_remainder", scaling.centre - coarse))
        x = graph.op("Div", x, graph.constant("spread", scaling.spread))
    fill = graph.constant("fill", (scaling.fill - scaling.centre) / scaling.spread)
    x = graph.op("Where", graph.op("IsNaN", "inputs"), fill, x)
    if scaling.clips:
        x = graph.op("Clip", x, graph.constant("paper", -1), graph.constant("ink", 1))
    extras = []
    for feature in encoder.extras:
        factors = [
            graph.op("Gather", x, graph.constant("column", [c], np.int64), axis=1) for c in feature.columns
        ]
        extras.append(graph.op("Mul" if len(factors) == 2 else "Sin", *factors))
    return graph.op("Concat", x, *extras, axis=1) if extras else x


def _last_values(graph: _Graph) -> str:
    return graph.op("Gather", "inputs", graph.constant("last", [-1], np.int64), axis=1)


def _decoded(graph: _Graph, encoder: Encoder) -> str:
    outputs, last, text = graph.a[-1], graph.layers[-1], encoder.schema.input.text
    if not last.is_flat and not (text and text.every_position):
        outputs = graph.op("Flatten", outputs)
    if not encoder.schema.classes:
        spread = graph.op("Mul", outputs, graph.constant("target_spread", encoder.target_spread))
        values = graph.op("Add", spread, graph.constant("target_centre", encoder.target_centre))
        return graph.op("Add", values, _last_values(graph)) if encoder.schema.input.series else values
    if last.shape[-1] == 1 and not text:
        return graph.op("Concat", graph.op("Sub", graph.constant("one", 1), outputs), outputs, axis=1)
    return outputs
