"""An ONNX graph, run node by node on one sample by ONNX's reference evaluator, in float64."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import allow_cancel
from nnplayground.interchange.onnx_import.file import DamagedError

Tensor: TypeAlias = NDArray[Any]
Node: TypeAlias = onnx.NodeProto

FLOAT_TYPES = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)
# The evaluator runs a batch normalisation of an older opset as if it were in training.
BATCH_NORM_OPSET = 15


class UnsupportedError(Exception):
    """A node does what no layer of ours does. The argument, if any, says what."""


def attributes(node: Node) -> dict[str, Any]:
    values = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {name: value.decode() if isinstance(value, bytes) else value for name, value in values.items()}


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        self.opsets = {
            "" if each.domain == "ai.onnx" else each.domain: each.version for each in model.opset_import
        }
        self.constants = {each.name: _widened(numpy_helper.to_array(each)) for each in graph.initializer}
        self.outputs = [each.name for each in graph.output]
        self.all_nodes = list(graph.node)
        self.nodes = ancestors(self.all_nodes, self.outputs)
        self.readers: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                self.readers[name].append(node)
        declared = {
            each.name: [max(side.dim_value, 0) for side in each.type.tensor_type.shape.dim]
            for each in graph.input
            if each.name not in self.constants and each.name in self.readers
        }
        if not declared:
            raise DamagedError
        if any(name.endswith("/Sub/y:0") for name in declared):  # TensorFlow's name for the missing mean
            text = tr(
                "Keras left the mean of its Normalization layer out of the file. "
                "Put {layer} in that layer's place, and export it again."
            )
            raise PlaygroundError(text.format(layer="Rescaling(1 / std, -mean / std)"))
        self.inputs, self.batch = _sample_shapes(declared)
        self._cells = 0

    def evaluate(self, node: Node, inputs: Sequence[Tensor | None]) -> Tensor:
        """The node's first output. An input that was left out is None."""
        first = inputs[0] if inputs else None
        if first is not None and passes_on(node):
            return first.astype(np.float64) if node.op_type == "Cast" else first
        if node.op_type == "Erfc":  # not ONNX's, but Keras writes it for its GELU
            return 1 - self.evaluate(helper.make_node("Erf", node.input, node.output), inputs)
        node, feeds = self._prepared(node, inputs)
        opsets = self.opsets | ({"": BATCH_NORM_OPSET} if node.op_type == "BatchNormalization" else {})
        # Given a bare node, the evaluator would take it to be of the newest opset.
        *sources, result = map(helper.make_empty_tensor_value_info, (*feeds, "y"))
        alone = helper.make_graph([node], "node", sources, [result])
        with np.errstate(all="ignore"):
            (found,) = ReferenceEvaluator(alone, opsets=opsets).run(None, feeds)
        return _widened(np.asarray(found))

    def evaluate_within_limits(self, node: Node, inputs: Sequence[Tensor | None]) -> Tensor:
        """As `evaluate`, but a few bytes that call for a vast tensor are refused before it is made."""
        if node.op_type not in ("Constant", "Erfc") and not node.domain and not passes_on(node):
            plain, feeds = self._prepared(node, inputs)
            types = {
                name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(each.dtype), each.shape)
                for name, each in feeds.items()
            }
            small = {name: numpy_helper.from_array(each) for name, each in feeds.items() if each.size <= 64}
            schema = onnx.defs.get_schema(node.op_type, self.opsets[""])
            found = onnx.shape_inference.infer_node_outputs(schema, plain, types, small)
            self._cells += math.prod(side.dim_value for side in found["y"].tensor_type.shape.dim)
        if self._cells > 5 * limits.MAX_PARAMETERS:
            raise UnsupportedError(tr("Its result would be past the limits of memory."))
        return self.evaluate(node, inputs)

    def with_one_sample(self, node: Node, inputs: Sequence[Any]) -> list[Any]:
        """The inputs of a node that works on the signal, with a fixed batch size in a new shape made 1."""
        if node.op_type == "Reshape" and len(inputs) == 2 and inputs[1][:1].tolist() == [self.batch]:
            return [inputs[0], np.array([1, *inputs[1][1:]], np.int64)]
        return list(inputs)

    def run(self, row: Tensor, wanted: str) -> Tensor:
        """The tensor of that name for one sample, whose inputs lie side by side in the row."""
        values = self.constants | self.split(row)
        for node in ancestors(self.nodes, [wanted]):
            allow_cancel()
            if node.output[0] not in values:
                inputs = [values[name] if name else None for name in node.input]
                values[node.output[0]] = self.evaluate(node, self.with_one_sample(node, inputs))
        return values[wanted]

    def split(self, row: Tensor) -> dict[str, Tensor]:
        """One sample's numbers as the graph's inputs."""
        parts = np.split(row, np.cumsum([math.prod(shape) for shape in self.inputs.values()])[:-1])
        return {name: part.reshape(self.inputs[name]) for name, part in zip(self.inputs, parts, strict=True)}

    def _prepared(self, node: Node, inputs: Sequence[Tensor | None]) -> tuple[Node, dict[str, Tensor]]:
        """The node by itself, with one output and with what the evaluator would get wrong spelt out."""
        names = ["" if each is None else f"x{place}" for place, each in enumerate(inputs)]
        domain = "" if node.domain == "ai.onnx" else node.domain
        alone = helper.make_node(node.op_type, names, ["y"], domain=domain)
        given = attributes(node)
        kept = {"epsilon"} if node.op_type == "BatchNormalization" else set(given)
        if given.get("ceil_mode") and not any(given.get("pads", ())):
            kept.discard("count_include_pad")  # it would count what hangs over the edge
        alone.attribute.extend(each for each in node.attribute if each.name in kept)
        if node.op_type.endswith("Softmax") and self.opsets[""] < 13 and not alone.attribute:
            alone.attribute.append(helper.make_attribute("axis", 1))
        return alone, {name: each for name, each in zip(names, inputs, strict=True) if each is not None}


def passes_on(node: Node) -> bool:
    """Whether the node leaves numbers as they are, once training is over."""
    if node.op_type == "Cast":
        return attributes(node).get("to") in FLOAT_TYPES
    return node.op_type in ("Identity", "Dropout")


def ancestors(nodes: Sequence[Node], names: Iterable[str]) -> list[Node]:
    """The nodes that those tensors depend on, in their order."""
    wanted, found = set(names), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            wanted.update(filter(None, node.input))
            found.append(node)
    return found[::-1]


def _sample_shapes(declared: dict[str, list[int]]) -> tuple[dict[str, tuple[int, ...]], int]:
    """Each input's shape for one sample, and the batch size, which is 0 unless it is fixed."""
    first = next(iter(declared.values()))
    if len(declared) > 1 and any(len(sides) != 2 or sides[0] != first[0] for sides in declared.values()):
        text = tr("It takes several inputs ({names}), but a network here takes one row or one picture.")
        raise PlaygroundError(text.format(names=", ".join(declared)[:200]))
    is_batched = len(first) > 1 or first == [0]
    shapes = {name: (1, *sides[1:]) if is_batched else tuple(sides) for name, sides in declared.items()}
    if not first or not all(map(all, shapes.values())):
        raise PlaygroundError(tr("It does not say how large its input is. Export it with a fixed size."))
    if (count := sum(map(math.prod, shapes.values()))) > limits.MAX_PICTURE_INPUTS:
        text = tr("{count:,} inputs are past the limit of {limit:,}.")
        limit = limits.MAX_PICTURE_INPUTS if len(first) > 2 else limits.MAX_INPUTS
        raise PlaygroundError(text.format(count=count, limit=limit))
    return shapes, first[0] if is_batched else 0


def _widened(tensor: Tensor) -> Tensor:
    return tensor.astype(np.float64, copy=False) if tensor.dtype.kind == "f" else tensor
