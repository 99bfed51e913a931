"""Reading an ONNX file, and any weights that lie beside it. Nothing in it is trusted."""

import math
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.system.files import note_input


class DamagedError(Exception):
    """The model breaks ONNX's own rules."""


def read_model(source: Path | bytes) -> onnx.ModelProto:
    """The model with all its weights in it. Those in other files must lie within its own folder."""
    try:
        model = onnx.load_model_from_string(_content(source) if isinstance(source, Path) else source)
    except DecodeError as error:
        raise DamagedError from error
    if not (model.graph.node and model.graph.output and model.opset_import):
        raise DamagedError
    held = (each.t for node in model.graph.node for each in node.attribute if each.HasField("t"))
    tensors = [*model.graph.initializer, *held]
    # Twice the limit leaves room for what is no parameter, such as a batch normalisation's statistics.
    if (count := sum(abs(math.prod(each.dims)) for each in tensors)) > 2 * limits.MAX_PARAMETERS:
        text = tr("That network would have {count:,} parameters; the limit is {limit:,}.")
        raise PlaygroundError(text.format(count=count, limit=limits.MAX_PARAMETERS))
    for tensor in tensors:
        if tensor.data_location == tensor.EXTERNAL:
            _load_beside(tensor, source)
    return model


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(limits.MAX_FILE_BYTES + 1)
    if len(content) > limits.MAX_FILE_BYTES:
        text = tr("It is larger than the limit of {limit:,} MB.")
        raise PlaygroundError(text.format(limit=limits.MAX_FILE_BYTES // 1_000_000))
    note_input(path)
    return content


def _load_beside(tensor: onnx.TensorProto, source: Path | bytes) -> None:
    place = {each.key: each.value for each in tensor.external_data}
    name = place.get("location", "")
    missing = tr("Its weights are in a second file, “{name}”, which is missing. Keep both in one folder.")
    if not isinstance(source, Path):
        raise PlaygroundError(missing.format(name=name))
    path = (source.parent / name).resolve()
    if not path.is_relative_to(source.parent.resolve()):
        text = tr("Its weights are said to be in “{name}”, outside the model's folder, so they are not read.")
        raise PlaygroundError(text.format(name=name))
    if not path.is_file():
        raise PlaygroundError(missing.format(name=name))
    size = abs(math.prod(tensor.dims)) * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
    with path.open("rb") as file:
        file.seek(max(int(place.get("offset", 0)), 0))
        tensor.raw_data = file.read(size)
    if len(tensor.raw_data) < size:
        raise PlaygroundError(tr("Its weights file “{name}” was cut short.").format(name=name))
    tensor.data_location = tensor.DEFAULT
    del tensor.external_data[:]
    note_input(path)
