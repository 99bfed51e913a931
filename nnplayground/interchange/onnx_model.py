"""A network as an ONNX model, from the user's units to the user's units."""

import json
from typing import Any, assert_never

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from nnplayground.data.encoding import Encoder
from nnplayground.engine.layers.normalisation import EPSILON
from nnplayground.interchange.description import KEY, describe
from nnplayground.interchange.graph import (
    GraphLayer,
    Weights,
    cannot_export,
    end_names,
    graph_layers,
    input_scaling,
)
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
    ends = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", len(names)])]
        for name, names in (("inputs", inputs), (answer, columns))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", next(ends), next(ends), graph.constants),
        producer_name=KEY,
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    names = {
        "title": project.title,
        "inputs": inputs,
        "outputs": columns,
        "target": columns[0] if schema.input.series else schema.target,
    }
    pixels = {"pixel_range": picture.pixel_range} if (picture := schema.input.picture) else {}
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in (names | pixels).items()}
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

    def add_layer(self, layer: GraphLayer, encoder: Encoder) -> None:
        z = self._main_sum(layer, encoder)
        for source, kind in layer.skips:
            match kind:
                case "dense":
                    share = self._dense(layer.links[source])
                    share = self.reshape(share, layer.shape) if layer.has_maps else share
                case "residual":
                    share = self.a[source]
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
        window = {
            "kernel_shape": [settings.kernel] * 2,
            "strides": [settings.stride] * 2,
            "pads": [settings.padding] * 4,
        }
        match settings.kind:
            case "input":
                x = _encoded(self, encoder)
                if layer.has_maps and layer.shape[0] > 1:
                    return self.op("Transpose", self.reshape(x, layer.pixel_shape), perm=[0, 3, 1, 2])
                return self.reshape(x, layer.shape) if layer.has_maps else x
            case "dense":
                return self._dense(layer.weights)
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
            case (
                "one-hot"
                | "embedding"
                | "position"
                | "attention"
                | "per-position"
                | "sequence-convolution"
                | "sequence-max-pool"
                | "global-max-pool"
                | "global-average-pool"
            ):
                raise cannot_export(settings)
            case _:
                assert_never(settings.kind)

    def _dense(self, weights: Weights) -> str:
        a = self.a[weights.source]
        flat = self.op("Flatten", a) if self.layers[weights.source].has_maps else a
        return self.op("Gemm", flat, self.constant("weights", weights.values), transB=1)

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
    outputs = graph.a[-1]
    if not encoder.schema.classes:
        spread = graph.op("Mul", outputs, graph.constant("target_spread", encoder.target_spread))
        values = graph.op("Add", spread, graph.constant("target_centre", encoder.target_centre))
        return graph.op("Add", values, _last_values(graph)) if encoder.schema.input.series else values
    if graph.layers[-1].shape == (1,):
        return graph.op("Concat", graph.op("Sub", graph.constant("one", 1), outputs), outputs, axis=1)
    return outputs
