"""The network in another program's graph, and what can be told of its inputs and outputs."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.specs import (
    Classes,
    Feature,
    Input,
    Numbers,
    Output,
    Picture,
    Scaling,
    Schema,
    Table,
    Values,
)
from nnplayground.engine.layers import Shape
from nnplayground.engine.network import Network
from nnplayground.engine.settings import Settings
from nnplayground.interchange.onnx_import import stages
from nnplayground.interchange.onnx_import.graph import Graph, Tensor
from nnplayground.interchange.onnx_import.stages import Signal
from nnplayground.interchange.onnx_import.tracing import Choice, Tracer
from nnplayground.state.checkpoint import Checkpoint, subscript

SETTINGS = Settings(learning_rate=0.001, epochs=50)
PICTURE_SETTINGS = Settings(learning_rate=0.0005, batch_size=64, epochs=3)


class Traced(NamedTuple):
    """A checkpoint, and how its outputs relate to a tensor of the graph."""

    now: Checkpoint
    tensor: str
    answer: Signal


def read_foreign(graph: Graph, metadata: Mapping[str, str]) -> Traced:
    """`metadata` is that of an earlier nnplayground, which names the inputs and outputs, or else empty."""
    names = {
        key: json.loads(metadata[key])
        for key in ("inputs", "outputs", "target", "pixel_range")
        if key in metadata
    }
    tracer = Tracer(graph, names)
    tracer.trace()
    tensor = _answer_name(tracer)
    answer = tracer.values[tensor]
    if not answer.is_logarithm:
        answer = tracer.entered(answer)
    is_chosen = any(isinstance(each, Choice) for each in tracer.values.values())
    is_binary = answer.units.ravel().tolist() == [0, 0] and answer.scale.ravel().tolist() == [-1, 1]
    if not is_binary and not stages.is_output(answer):
        answer = stages.as_output(answer)
    network = stages.network_of(answer.stage)
    output = _output(network, answer, tracer, names, is_binary or is_chosen)
    spec = _input(network.architecture.shapes[0], graph, names)
    scaling = None if "pixel_range" in names and spec.picture else _scaling(tracer, answer, output)
    now = Checkpoint(network, described=Schema(spec, output, scaling=scaling))
    return Traced(with_usual_settings(now), tensor, answer)


def with_usual_settings(now: Checkpoint) -> Checkpoint:
    """Settings for training on. A file does not say how it was trained."""
    are_chances = now.schema.classes and now.network.activation(-1).gives_probabilities
    usual = PICTURE_SETTINGS if now.schema.input.picture else SETTINGS
    return replace(now, settings=replace(usual, loss="cross-entropy" if are_chances else "squared-error"))


def numbered_classes(count: int) -> Classes:
    return Classes(("class",), tuple(map(str, range(count))), "integer")


def _answer_name(tracer: Tracer) -> str:
    """The output that comes last. A class or a ZipMap stands for the numbers that it was made from."""
    maps = {
        node.output[0]: node.input[0] for node in tracer.graph.nodes if node.op_type in ("ZipMap", "Identity")
    }
    found: list[str] = []
    for name in tracer.graph.outputs:
        name = value.name if isinstance(value := tracer.values[name], Choice) else name
        for _ in maps:
            name = maps.get(name, name)
        if isinstance(tracer.values[name], Signal):
            found.append(name)
    if not found:
        raise PlaygroundError(tr("Its outputs do not depend on its inputs."))
    return max(reversed(found), key=lambda name: len(tracer.values[name].stage.chain))


def _input(shape: Shape, graph: Graph, names: Mapping[str, Any]) -> Input:
    if shape.is_map:
        ends = names.get("pixel_range", (0, 1))
        return Picture(
            height=shape.height, width=shape.width, channels=shape.channels, pixel_range=tuple(ends)
        )
    are_columns = len(graph.inputs) == shape.units > 1
    given = names.get("inputs") or (list(graph.inputs) if are_columns else ())
    if len(given) == shape.units:
        return Table(tuple(Feature(str(name)) for name in given), standardise=True)
    return Numbers(tuple(Feature(f"x{subscript(unit + 1)}") for unit in range(shape.units)), standardise=True)


def _output(
    network: Network, answer: Signal, tracer: Tracer, names: Mapping[str, Any], chooses: bool
) -> Output:
    size, activation = network.output_count, network.layers[-1].activation
    given = tuple(map(str, names.get("outputs", ())))
    count, labels = max(size, 2), tracer.labels
    has_classes = (
        chooses
        or activation == "softmax"
        or (size == 1 and activation == "logistic" and answer.is_plain and not given)
    )
    if len(given) == count and "probabilities" in tracer.graph.outputs:
        return Classes((str(names.get("target")),), given)
    if labels is not None and len(labels) == count <= limits.MAX_CLASSES:
        texts = tuple(each.decode() if isinstance(each, bytes) else str(each) for each in labels.tolist())
        return Classes(("class",), texts, "integer" if labels.dtype.kind in "iu" else "text")
    if has_classes and count <= limits.MAX_CLASSES:
        return numbered_classes(count)
    numbered = tuple(f"y{subscript(unit + 1)}" for unit in range(size)) if size > 1 else ("y",)
    return Values(given if len(given) == size else numbered)


def _scaling(tracer: Tracer, answer: Signal, output: Output) -> Scaling:
    centre, spread = tracer.centre[tracer.order], tracer.spread[tracer.order]
    fill = () if np.isnan(tracer.fill).any() else _short(tracer.fill[tracer.order])
    scaling = Scaling(_short(centre), _short(spread), fill, planar=bool((np.diff(tracer.order) != 1).any()))
    if output.classes:
        return scaling
    return replace(scaling, target_centre=_short(answer.shift), target_spread=_short(answer.scale))


def _short(values: Tensor) -> tuple[float, ...]:
    """One number if all are the same."""
    numbers = tuple((values.ravel() + 0.0).tolist())
    if not all(map(math.isfinite, numbers)):
        raise PlaygroundError(tr("Some of its weights are not finite numbers."))
    return numbers[:1] if len(set(numbers)) == 1 else numbers
