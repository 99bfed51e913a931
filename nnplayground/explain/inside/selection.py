"""Pointing at one place in a network: a layer, a neuron, a link or a bias."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from nnplayground.base.i18n import tr
from nnplayground.engine.architecture import Architecture, ParameterBlock
from nnplayground.engine.network import Network
from nnplayground.state.checkpoint import Checkpoint, subscript

BIAS = -2  # as a source unit: the bias node, which is always 1


def subscripts(indices: Iterable[int]) -> str:
    """Indices that count from 0, as subscripts that count from 1."""
    return ",".join(subscript(each + 1) for each in indices)


def superscript(layer: int) -> str:
    return f"({layer})".translate(str.maketrans("()0123456789", "⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹"))


@dataclass(frozen=True)
class Spot:
    """A place in a network: a layer, a neuron, a link or a bias.

    `Spot(2)` is a layer, `Spot(2, 0)` its first neuron, `Spot(2, 0, (1, 3))` a link into that neuron. Units
    count from 0 here and from 1 on screen.
    """

    layer: int
    unit: int | None = None
    source: tuple[int, int] | None = None  # (layer, unit or BIAS)
    entry: tuple[str, int] | None = None  # a parameter of the layer that is on no link: its name and place

    @staticmethod
    def bias_of(layer: int, unit: int) -> "Spot":
        return Spot(layer, unit, (layer - 1, BIAS))

    @property
    def is_neuron(self) -> bool:
        return self.unit is not None and self.source is None

    @property
    def is_bias(self) -> bool:
        return self.source is not None and self.source[1] == BIAS

    @property
    def neuron(self) -> "Spot":
        """The neuron that a link leads to, or a layer's first."""
        return Spot(self.layer, self.unit or 0)

    def parameter(self, network: Network) -> int | None:
        """Its place in the parameter vector, if it is a parameter."""
        if (block := self._block_of_entry(network.architecture)) is not None and self.entry is not None:
            return int(block.span.start + self.entry[1])
        if self.unit is None or self.source is None:
            return None
        if self.is_bias:
            return network.bias_index(self.layer, self.unit)
        connection = network.architecture.connection(self.source[0], self.layer)
        if connection is None or not connection.weight_count:
            return None
        found = network.weight_indices(connection, self.unit)[connection.sources(self.unit) == self.source[1]]
        return int(found[0]) if len(found) else None

    @property
    def symbol(self) -> str:
        """Its symbol, such as x₁, a₂⁽¹⁾, b₂⁽¹⁾ or w₂₃⁽¹⁾. For a parameter, `symbol_in` knows more."""
        if self.unit is None:
            return f"a{superscript(self.layer)}" if self.layer else "x"
        i, up = subscript(self.unit + 1), superscript(self.layer)
        if self.source is None:
            return f"a{i}{up}" if self.layer else f"x{i}"
        if self.is_bias:
            return f"b{i}{up}"
        if self.source[0] < self.layer - 1:  # a skip connection also names the layer that it comes from
            up = f"{up[:-1]}˒{superscript(self.source[0])[1:]}"
        return f"w{_subscripts(self.unit, self.source[1])}{up}"

    def symbol_in(self, architecture: Architecture) -> str:
        """Its symbol, with a parameter named as its layer names it, such as γ₂⁽¹⁾.

        A unit of a sequence has its position and its channel, and what positions share has no position.
        """
        shape = architecture.shapes[self.layer]
        if shape.is_sequence and self.layer and self.unit is not None and not self.entry:
            if self.source is None:
                return f"a{subscripts(shape.indices(self.unit))}{superscript(self.layer)}"
            own = architecture.connection(self.source[0], self.layer)
            places = [] if own is None else own.sources(self.unit).tolist()
            column = places.index(self.source[1]) if self.source[1] in places else self.source[1]
            shared = Spot(self.layer, self.unit % shape.channels, (self.source[0], column))
            return shared._symbol_of_parameter(architecture)
        return self._symbol_of_parameter(architecture)

    def _symbol_of_parameter(self, architecture: Architecture) -> str:
        block, place = self._block_of_entry(architecture), self.entry[1] if self.entry else 0
        if self.source is not None and self.unit is not None and not self.is_bias:
            on_links = (each for each in architecture.blocks_of(self.layer) if each.is_on_links)
            own = (each for each in on_links if each.connection and each.connection.source == self.source[0])
            block, place = next(own, None), self.unit
            if block is not None and (block.parameter.shape[1] > 1 or block.parameter.decays):
                return block.parameter.symbol.lower() + self.symbol[1:]
        if block is None:
            return self.symbol
        rows, columns = block.parameter.shape
        indices = _subscripts(*divmod(place, columns)) if columns > 1 else subscript(place % rows + 1)
        return block.parameter.symbol.lower() + indices + superscript(self.layer)

    def _block_of_entry(self, architecture: Architecture) -> ParameterBlock | None:
        own = architecture.blocks_of(self.layer) if self.entry else []
        return next((each for each in own if self.entry and each.parameter.name == self.entry[0]), None)

    def describe(self, now: Checkpoint) -> str:
        """Its name in words, with the user's own names for inputs and outputs."""
        architecture = now.network.architecture
        if self.unit is None:
            return architecture.layer_name(self.layer)
        if self.is_bias:
            return tr("bias of {neuron}").format(neuron=self.neuron.describe(now))
        if self.source is not None:
            return f"{Spot(*self.source).describe(now)} → {self.neuron.describe(now)}"
        shape, layer = architecture.shapes[self.layer], architecture.layer_name(self.layer)
        if architecture.letters and (shape.is_map or not self.layer):
            position, channel = divmod(self.unit, shape.channels)
            if not self.layer:
                return tr("letter {position}").format(position=position + 1)
            if self.layer == architecture.output:
                text = tr("output “{name}” after letter {position}")
                return text.format(name=now.schema.classes[channel], position=position + 1)
            text = tr("{layer}, neuron {number} at letter {position}")
            return text.format(layer=layer, number=channel + 1, position=position + 1)
        if shape.is_map:
            row, column, channel = shape.locate(self.unit)
            if self.layer or shape.channels > 1:
                text = tr("{layer}, map {map} at row {row}, column {column}")
            else:
                text = tr("pixel at row {row}, column {column}")
            return text.format(layer=layer, map=channel + 1, row=row + 1, column=column + 1)
        if self.layer == 0:
            return tr("input {name}").format(name=now.input_names[self.unit])
        if self.layer == architecture.output:
            name = now.output_names[self.unit]
            # A single output without a name of its own is called like its layer.
            return tr("output neuron") if name in (layer, "output") else tr("output {name}").format(name=name)
        return tr("{layer}, neuron {number}").format(layer=layer, number=self.unit + 1)

    def follow(self, old: Architecture, new: Network) -> "Spot | None":
        """The same place after an edit, found by stable ids; None if it is gone."""
        place = _follow_unit(self.layer, self.unit, old, new.architecture)
        if place is None or self.source is None or place.unit is None:
            return place
        if self.is_bias:
            link = Spot.bias_of(place.layer, place.unit)
        else:
            source = _follow_unit(*self.source, old, new.architecture)
            if source is None or source.unit is None:
                return place
            link = replace(place, source=(source.layer, source.unit))
        return place if link.parameter(new) is None else link


def _subscripts(row: int, column: int) -> str:
    i, j = subscript(row + 1), subscript(column + 1)
    return f"{i}{',' * (len(i + j) > 2)}{j}"


def _follow_unit(layer: int, unit: int | None, old: Architecture, new: Architecture) -> Spot | None:
    index = new.find(old.layers[layer].id)
    if index is None:
        return None
    if unit is not None:
        position, channel = divmod(unit, old.shapes[layer].channels)
        neuron, neurons = old.channel_ids(layer)[channel], new.channel_ids(index)
        if neuron in neurons and position < new.shapes[index].positions:
            return Spot(index, position * len(neurons) + neurons.index(neuron))
    return Spot(index)


def spot_of_parameter(network: Network, index: int) -> Spot:
    """The link or bias at that place in the vector. For a shared weight, its use in the middle of the map."""
    block = network.architecture.block_at(index)
    place, connection = index - block.span.start, block.connection
    if connection is None:
        return Spot.bias_of(block.layer, place)
    if not block.is_on_links:
        return Spot(block.layer, entry=(block.parameter.name, place))
    unit, column = divmod(place, connection.weight_shape[1])
    if connection.weight_shape[0] < connection.target_shape.units:
        unit += connection.target_shape.middle_unit
    source = int(connection.sources(unit)[column])
    return Spot(connection.target, unit, None if source < 0 else (connection.source, source))


def name_of_parameter(now: Checkpoint, index: int) -> tuple[str, str]:
    """The symbol of the parameter at that place in the vector, and what it is in words."""
    spot = spot_of_parameter(now.network, index)
    if spot.is_neuron:
        return "w", tr("padding → {neuron}").format(neuron=spot.describe(now))
    return spot.symbol_in(now.network.architecture), spot.describe(now)
