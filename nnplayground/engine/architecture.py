"""A network's layers and connections, and where each one's parameters lie in the flat vector."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, count
from typing import NamedTuple

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.immutable import FrozenDict
from nnplayground.engine.activations import ACTIVATIONS, activation_named
from nnplayground.engine.layers import (
    KINDS,
    LETTER_KINDS,
    SKIP_KINDS,
    Connection,
    Kind,
    Layer,
    Parameter,
    Shape,
    Skip,
)
from nnplayground.engine.layers.parameter import biases


class ParameterBlock(NamedTuple):
    """Where one named parameter lies in the flat vector."""

    layer: int
    connection: Connection | None  # None for the layer's biases
    parameter: Parameter
    span: slice

    @property
    def is_bias(self) -> bool:
        return self.connection is None

    @property
    def is_on_links(self) -> bool:
        """Whether these are the weights of its connection's links."""
        own = self.connection
        return own is not None and own.weight_count > 0 and own.parameters[0] == self.parameter


@dataclass(frozen=True)
class Architecture:
    """A network's layers and skip connections, without weights.

    Layer 0 is the input. Each later layer is fed by the one before it, and by any skip connections.

    Making one checks it, so an architecture that exists can be run.
    """

    layers: tuple[Layer, ...]
    skips: tuple[Skip, ...] = ()

    @staticmethod
    def of(layers: Iterable[Layer], skips: Iterable[Skip | tuple[int, int]] = ()) -> "Architecture":
        """The architecture of those layers, in which new ones get their ids."""
        layers = tuple(layers)
        free = count(max((layer.id for layer in layers), default=-1) + 1)
        named = (layer if layer.id >= 0 else replace(layer, id=next(free)) for layer in layers)
        return Architecture(tuple(named), tuple(Skip(*skip) for skip in skips))

    def __post_init__(self) -> None:
        self._check_layers()
        self._check_letters()
        for skip in self.skips:
            if skip.kind not in SKIP_KINDS:
                raise PlaygroundError(tr("There is no kind of layer called “{name}”.").format(name=skip.kind))
            self._check_skip(self.index_of(skip.source), self.index_of(skip.target))
        if len({skip[:2] for skip in self.skips}) < len(self.skips):
            raise PlaygroundError(tr("These two layers already have a skip connection."))
        if self.layers[-1].kind == "per-position":
            self._check_causality()
        most = limits.MAX_PICTURE_INPUTS if self.shapes[0].height > 1 else limits.MAX_INPUTS
        if self.shapes[0].units > most:
            raise PlaygroundError(
                tr("{count:,} inputs are past the limit of {limit:,}.").format(
                    count=self.shapes[0].units, limit=most
                )
            )
        if self.size > limits.MAX_PARAMETERS:
            raise PlaygroundError(
                tr("That network would have {count:,} parameters; the limit is {limit:,}.").format(
                    count=self.size, limit=limits.MAX_PARAMETERS
                )
            )
        if any(
            each.target_shape.positions * each.fan_in > limits.MAX_PARAMETERS for each in self.connections
        ):
            raise PlaygroundError(
                tr(
                    "That layer's windows would hold more than the limit of {limit:,} values. "
                    "Use a smaller kernel or fewer maps before it."
                ).format(limit=limits.MAX_PARAMETERS)
            )

    @property
    def output(self) -> int:
        """The output layer's number."""
        return len(self.layers) - 1

    @property
    def reads_images(self) -> bool:
        return self.shapes[0].is_map and not self.letters

    @property
    def letters(self) -> int:
        """The size of the alphabet that it reads, or 0 if it reads numbers."""
        return self.layers[0].letters

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        first, *rest = self.layers
        return tuple(
            accumulate(rest, lambda shape, layer: layer.output_shape(shape), initial=first.output_shape())
        )

    @cached_property
    def connections(self) -> tuple[Connection, ...]:
        return tuple(connection for group in self.incoming for connection in group)

    @cached_property
    def incoming(self) -> tuple[tuple[Connection, ...], ...]:
        """Per layer: the connection from the layer before it, then its skip connections."""
        groups: list[tuple[Connection, ...]] = [()]
        for index, layer in enumerate(self.layers[1:], 1):
            skips = sorted((self.index_of(s.source), s.kind) for s in self.skips if s.target == layer.id)
            kinds = [(index - 1, layer.spec), *((source, SKIP_KINDS[kind]) for source, kind in skips)]
            own = replace(layer, letters=self.letters) if self.letters else layer
            groups.append(
                tuple(
                    kind.connection.between(source, index, (self.shapes[source], self.shapes[index]), own)
                    for source, kind in kinds
                    if kind.connection is not None
                )
            )
        return tuple(groups)

    def outgoing(self, index: int) -> list[Connection]:
        return [each for each in self.connections if each.source == index]

    def connection(self, source: int, target: int) -> Connection | None:
        return next((each for each in self.incoming[target] if each.source == source), None)

    def kind_of(self, connection: Connection) -> Kind:
        """The record of the layer or the skip connection that it belongs to."""
        ids = self.layers[connection.source].id, self.layers[connection.target].id
        skips = (SKIP_KINDS[skip.kind] for skip in self.skips if skip[:2] == ids)
        return next(skips, self.layers[connection.target].spec)

    def bias_count(self, index: int) -> int:
        layer = self.layers[index]
        if not layer.biases:
            return 0
        return self.shapes[index].units if layer.bias_per_unit else self.incoming[index][0].distinct_units

    @cached_property
    def blocks(self) -> tuple[ParameterBlock, ...]:
        """All named parameters, layer by layer, each layer's biases last.

        In the vector, those that decay come before all others, so that weight decay is one slice.
        """
        named: list[tuple[int, Connection | None, Parameter]] = []
        for index, group in enumerate(self.incoming):
            named += [(index, each, parameter) for each in group for parameter in each.parameters]
            if bias_count := self.bias_count(index):
                named.append((index, None, biases(bias_count)))
        ends = {True: 0, False: sum(parameter.size for *_, parameter in named if parameter.decays)}
        blocks = []
        for index, connection, parameter in named:
            start = ends[parameter.decays]
            ends[parameter.decays] += parameter.size
            blocks.append(ParameterBlock(index, connection, parameter, slice(start, start + parameter.size)))
        return tuple(blocks)

    def blocks_of(self, index: int) -> list[ParameterBlock]:
        return [block for block in self.blocks if block.layer == index]

    def block_at(self, index: int) -> ParameterBlock:
        """The block that holds that place of the vector."""
        return next(block for block in self.blocks if block.span.start <= index < block.span.stop)

    @cached_property
    def weight_spans(self) -> dict[Connection, slice]:
        """Per connection, the weights of its links. The span is empty where those have none."""
        spans = {block.connection: block.span for block in self.blocks if block.is_on_links}
        return FrozenDict((each, spans.get(each, slice(0, 0))) for each in self.connections)

    @cached_property
    def bias_spans(self) -> tuple[slice, ...]:
        spans = {block.layer: block.span for block in self.blocks if block.is_bias}
        return tuple(spans.get(index, slice(0, 0)) for index in range(len(self.layers)))

    @cached_property
    def weight_count(self) -> int:
        """How many parameters decay. They are the start of the vector."""
        return sum(block.parameter.size for block in self.blocks if block.parameter.decays)

    @cached_property
    def size(self) -> int:
        """The length of the parameter vector, cut links included."""
        return sum(block.parameter.size for block in self.blocks)

    @cached_property
    def products(self) -> int:
        """Multiplications in one forward pass: the measure of how slow the network is."""
        return sum(connection.products for connection in self.connections)

    def index_of(self, layer_id: int) -> int:
        index = self.find(layer_id)
        if index is None:
            raise PlaygroundError(tr("That layer is no longer in the network."))
        return index

    def find(self, layer_id: int) -> int | None:
        return next((index for index, layer in enumerate(self.layers) if layer.id == layer_id), None)

    @cached_property
    def neuron_layers(self) -> tuple[int, ...]:
        """The hidden layers with neurons or maps of their own. The others keep those of their source."""
        return tuple(index for index in range(1, self.output) if self.layers[index].has("neurons"))

    def channel_owner(self, index: int) -> int:
        """The layer whose neurons or maps this one sends on: itself, if it has its own."""
        while not self.layers[index].has("neurons"):
            index -= 1
        return index

    def tied_to(self, index: int) -> set[int]:
        """That layer and all others whose neurons residual connections add to its own, one to one."""
        ends = ((each.source, each.target) for each in self.connections if each.ties_channels)
        pairs, tied = [set(map(self.channel_owner, pair)) for pair in ends], {index}
        while more := set().union(*(pair for pair in pairs if pair & tied)) - tied:
            tied |= more
        return tied

    def channel_ids(self, index: int) -> tuple[int, ...]:
        """Stable ids of a layer's neurons or maps."""
        return self.layers[self.channel_owner(index)].neurons

    def layer_name(self, index: int) -> str:
        """The layer's name wherever users read it: input, conv 1, max pool 2, hidden 3, output."""
        if 0 < index < self.output:
            return tr(self.layers[index].spec.layer_name).format(number=index)
        return tr("output") if index else tr("input")

    def outline(self) -> str:
        """The layers' shapes as text, such as 2-3-3-2, or 256-24×16×16-10 where there are maps.

        Where it reads letters, it is the window and then the neurons at each letter, or heads: 16-32-4h-27.
        """
        if self.letters:
            own = (layer for layer in self.layers[1:] if layer.has("neurons"))
            sizes = (f"{layer.heads}h" if layer.has("heads") else str(layer.size) for layer in own)
            return "-".join((str(self.shapes[0].units), *sizes))
        return "-".join((str(self.shapes[0].units), *(shape.outline for shape in self.shapes[1:])))

    def _check_layers(self) -> None:
        for layer in self.layers:
            if layer.kind not in KINDS:
                raise PlaygroundError(
                    tr("There is no kind of layer called “{name}”.").format(name=layer.kind)
                )
        inputs = [index for index, layer in enumerate(self.layers) if layer.spec.connection is None]
        if inputs != [0] or self.layers[-1].kind not in ("dense", "per-position"):
            raise PlaygroundError(
                tr("A network starts with its input and ends in a fully connected output layer.")
            )
        if len(self.layers) - 2 > limits.MAX_HIDDEN_LAYERS:
            raise PlaygroundError(
                tr("A network can have at most {limit} hidden layers.").format(limit=limits.MAX_HIDDEN_LAYERS)
            )
        if len({layer.id for layer in self.layers}) < len(self.layers):
            raise PlaygroundError(tr("Two layers have the same id."))
        for index, layer in enumerate(self.layers):
            if layer.activation not in ACTIVATIONS:
                raise PlaygroundError(
                    tr("Write “{name}” for that activation.").format(
                        name=activation_named(layer.activation).name
                    )
                )
            if layer.activation == "softmax" and (index < self.output or layer.size < 2):
                raise PlaygroundError(
                    tr("Softmax needs an output layer of two or more neurons to share out 1.")
                )
            activates = layer.activation != "linear"
            if (layer.biases and not layer.has("biases")) or (activates and not layer.has("activation")):
                raise PlaygroundError(
                    tr("This kind of layer ({kind}) has no biases or activation.").format(
                        kind=tr(layer.spec.title)
                    )
                )
            if layer.has("neurons") and min(layer.size, layer.height, layer.width) < 1:
                raise PlaygroundError(tr("A layer needs at least one neuron."))
            if not layer.has_distinct_ids:
                raise PlaygroundError(tr("Two neurons of one layer have the same id."))

    def _check_letters(self) -> None:
        if not self.letters:
            for layer in self.layers:
                if layer.spec in LETTER_KINDS:
                    text = tr("This kind of layer ({kind}) needs a network that reads letters.")
                    raise PlaygroundError(text.format(kind=tr(layer.spec.title)))
            return
        if any(layer.has("kernel") and layer.spec not in LETTER_KINDS for layer in self.layers):
            raise PlaygroundError(
                tr(
                    "This kind of layer slides a window over an image, "
                    "so it must follow an image input or a layer of maps."
                )
            )
        source, first = self.layers[:2]
        readers = [
            each for each in self.layers if each.spec.connection and each.spec.connection.reads_letters
        ]
        read_once = readers == [first] and all(skip.source != source.id for skip in self.skips)
        if not read_once or (source.height, source.size) != (1, 1) or self.letters < 1:
            raise PlaygroundError(
                tr("Letters must first go through one embedding or one-hot layer, right after the input.")
            )
        if first.kind == "one-hot" and first.size != self.letters:
            raise PlaygroundError(tr("A one-hot layer has exactly one neuron for each letter."))

    def _check_causality(self) -> None:
        for connection in self.connections:
            if not connection.is_causal:
                text = tr(
                    "This network predicts the next letter at each position, and that part ({kind}) "
                    "would let it see the letters that it is to predict."
                )
                raise PlaygroundError(text.format(kind=tr(self.kind_of(connection).title)))

    def _check_skip(self, source: int, target: int) -> None:
        if target <= source:
            raise PlaygroundError(
                tr(
                    "That would make a loop: a layer would need its own result before it could be worked "
                    "out. Connect to a later layer."
                )
            )
        if target == source + 1:
            raise PlaygroundError(tr("These two layers are already connected. Skip at least one layer."))
        if not (layer := self.layers[target]).has("activation"):
            raise PlaygroundError(
                tr("This kind of layer ({kind}) cannot take a skip connection.").format(
                    kind=tr(layer.spec.title)
                )
            )
