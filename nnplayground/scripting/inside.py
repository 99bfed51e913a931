"""A network's parameters, signals and curves as plain arrays, in the layout of docs/reference/python.md."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.columns import numbers_in
from nnplayground.data.dataset import Floats
from nnplayground.data.splitting import PARTS
from nnplayground.engine.architecture import ParameterBlock
from nnplayground.engine.inference import trace
from nnplayground.engine.layers import Shape, Windowed
from nnplayground.engine.network import Network
from nnplayground.engine.passes import micro_batch_rows
from nnplayground.state.checkpoint import Checkpoint


def activations(network: Network, inputs: Floats) -> list[Floats]:
    """What each layer sends on for those inputs, the input layer first."""
    plan, batch = network.architecture, micro_batch_rows(network.architecture)
    signals = [np.empty((len(inputs), *_sides(shape)), np.float32) for shape in plan.shapes]
    for start in range(0, len(inputs), batch):
        for signal, a in zip(signals, trace(network, inputs[start : start + batch]).a, strict=True):
            signal[start : start + batch] = a.reshape(len(a), *signal.shape[1:])
    return [*signals]


def _sides(shape: Shape) -> tuple[int, ...]:
    if not shape.is_map:
        return (shape.units,)
    return (shape.width, shape.channels) if shape.height == 1 else tuple(shape)


def history(now: Checkpoint) -> dict[str, Floats]:
    """The learning curves as columns of equal length, with NaN where a part had no rows."""
    points = now.curve.points
    columns = {
        "epoch": np.array([each.epochs for each in points]),
        "step": np.array([each.step for each in points], int),
    }
    for part in PARTS:
        scores = [point.scores.get(part) for point in points]
        if any(scores) or (now.data is not None and len(now.data.rows[part])):
            for metric in "loss", now.schema.metric:
                columns[f"{part}_{metric}"] = np.array(
                    [each.of(metric) if each else np.nan for each in scores]
                )
    return columns


class Editable:
    """A copy of a network's parameters that a user may change in place, and that can be read back."""

    def __init__(self, network: Network) -> None:
        self._copy = copy = network.with_parameters(network.parameters.copy())
        layers = range(1, len(copy.layers))
        self.weights = ByLayer("weights", [_first_parameter(copy, layer) for layer in layers])
        self.biases = ByLayer("biases", [copy.biases(layer) for layer in layers])
        self.parameters = ByName({_name(block): _shaped(copy, block) for block in copy.architecture.blocks})

    def changes(self, network: Network) -> Network | None:
        """The network with what was written into the arrays, or None if that is nothing."""
        values = self._copy.parameters
        if network.cut is not None:
            values[network.cut] = 0
        if np.array_equal(values, network.parameters):
            return None
        if not np.isfinite(values).all():
            values[...] = network.parameters
            raise PlaygroundError(tr("Weights and biases must be finite numbers. The change was taken back."))
        return network.with_parameters(values.copy())


class ByLayer(list[Floats]):
    """An array for each layer. Assigning to an item fills that array."""

    def __init__(self, name: str, arrays: Iterable[Floats]) -> None:
        super().__init__(arrays)
        self._name = name

    def __setitem__(self, index: Any, values: Any) -> None:
        arrays = list(self)
        arrays[index] = values
        self.fill(arrays)

    def fill(self, arrays: Any) -> None:
        if not isinstance(arrays, list | tuple) or len(arrays) != len(self):
            message = tr(
                "“{argument}” must be a list with one array for each layer after the input ({count})."
            )
            raise PlaygroundError(message.format(argument=self._name, count=len(self)))
        _fill([(f"{self._name}[{at}]", self[at], new) for at, new in enumerate(arrays)])

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class ByName(dict[str, Floats]):
    """An array for each named parameter. Assigning to an item fills that array."""

    def __setitem__(self, name: str, values: Any) -> None:
        self.fill({name: values})

    def update(self, *others: Any, **named: Any) -> None:
        self.fill(dict(*others, **named))

    def fill(self, values: Any) -> None:
        if not isinstance(values, Mapping) or not set(values) <= set(self):
            message = tr("Give the parameters as a dictionary with some of the names {names}.")
            raise PlaygroundError(message.format(names=", ".join(self)))
        _fill([(name, self[name], new) for name, new in values.items()])

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _fill(changes: list[tuple[str, Floats, Any]]) -> None:
    """Writes all the values into their arrays, or none if one does not fit."""
    read = [numbers_in(values) for *_, values in changes]
    for (name, array, _), numbers in zip(changes, read, strict=True):
        if numbers.shape != array.shape:
            message = tr("{name} has the shape {shape}, not {given}.")
            raise PlaygroundError(message.format(name=name, shape=array.shape, given=numbers.shape))
        if not (np.abs(numbers) <= np.finfo(array.dtype).max).all():
            raise PlaygroundError(tr("Weights and biases must be finite numbers. The change was taken back."))
    for (_, array, _), numbers in zip(changes, read, strict=True):
        array[...] = numbers


def _name(block: ParameterBlock) -> str:
    skips = block.connection is not None and block.connection.skips
    source = f"_from_{block.connection.source}" if block.connection and skips else ""
    return f"{block.layer}.{block.parameter.name}{source}"


def _first_parameter(network: Network, layer: int) -> Floats:
    own = network.architecture.incoming[layer][0]
    blocks = [block for block in network.architecture.blocks_of(layer) if block.connection == own]
    if len(blocks) > 2:  # queries, keys and values, which lie side by side
        return network.parameters[blocks[0].span.start : blocks[2].span.stop].reshape(
            3, *blocks[0].parameter.shape
        )
    return _shaped(network, blocks[0]) if blocks else network.parameters[:0]


def _shaped(network: Network, block: ParameterBlock) -> Floats:
    values, own = network.values(block), block.connection
    if own is None or not block.parameter.decays:  # biases, gains and slopes
        return values.reshape(-1)
    if not isinstance(own, Windowed):
        return values
    positions, maps, _, channels = own.weight_grid
    units = _sides(own.target_shape) if positions > 1 else (maps,)
    return values.reshape(*units, *own.kernel_shape[own.source_shape.height == 1 :], channels)
