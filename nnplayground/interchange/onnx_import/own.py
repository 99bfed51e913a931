"""Reading back one of our own exports, whatever its kinds of layer."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import numpy_helper

from nnplayground.engine.arrays import Array
from nnplayground.interchange.description import described
from nnplayground.interchange.onnx_model import onnx_model
from nnplayground.state.checkpoint import Checkpoint, Project

_FIRST = np.float32(1).view(np.int32)  # the floats from 1 upwards serve as numbers for the parameters


def read_own(model: onnx.ModelProto, description: str) -> Checkpoint | None:
    """The network that was exported, or None if another program has changed the graph since.

    The same layers are exported with each parameter's number in its place, which shows where each one went.
    """
    blank = described(description)

    def with_parameters(parameters: Array) -> Checkpoint:
        return replace(blank, network=blank.network.with_parameters(parameters))

    size = blank.network.architecture.size
    numbers = np.arange(_FIRST, _FIRST + size, dtype=np.int32).view(np.float32)
    pattern = onnx_model(Project("", with_parameters(numbers))).graph
    if pattern.node != model.graph.node or len(pattern.initializer) != len(model.graph.initializer):
        return None
    parameters = np.zeros(size, np.float32)
    for numbered, given in zip(pattern.initializer, model.graph.initializer, strict=True):
        if numbered != given and "tie_margin" not in numbered.name:
            places = numpy_helper.to_array(numbered).view(np.int32) - _FIRST
            if numbered.dims != given.dims or not ((places >= 0) & (places < size)).all():
                return None
            parameters[places] = numpy_helper.to_array(given)
    return with_parameters(parameters)
