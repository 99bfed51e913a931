"""A network's layers and connections, and where each one's parameters lie in the flat vector."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, count, pairwise

from nnplayground import limits
from nnplayground.engine.activations import ACTIVATIONS, activation_named
from nnplayground.engine.layers import KINDS, Connection, Dense, Layer, Shape, Windowed
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import tr
from nnplayground.immutable import FrozenDict


@dataclass(frozen=True)
class Architecture:
    """Layer 0 is the input. Each later layer is fed by the one before it, and by any skip connections.

    Making one checks it, so an architecture that exists can be run.
    """

    layers: tuple[Layer, ...]
    skips: tuple[tuple[int, int], ...] = ()  # (source, target) by layer id

    @staticmethod
    def of(layers: Iterable[Layer], skips: Iterable[tuple[int, int]] = ()) -> "Architecture":
        """Gives new layers their ids."""
        layers = tuple(layers)
        free = count(max((layer.id for layer in layers), default=-1) + 1)
        named = (layer if layer.id >= 0 else replace(layer, id=next(free)) for layer in layers)
        return Architecture(tuple(named), tuple(skips))

    def __post_init__(self) -> None:
        self._check_layers()
        for source, target in self.skips:
            self._check_skip(self.index_of(source), self.index_of(target))
        if len(set(self.skips)) < len(self.skips):
            raise PlaygroundError(tr("These two layers already have a skip connection."))
        if self.shapes[0].units > limits.MAX_INPUTS:
            raise PlaygroundError(
                tr("{count:,} inputs are past the limit of {limit:,}.").format(
                    count=self.shapes[0].units, limit=limits.MAX_INPUTS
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
        return self.shapes[0].is_map

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        first = Shape(self.layers[0].height, self.layers[0].width, self.layers[0].size)
        return tuple(accumulate(self.layers[1:], _shape_after, initial=first))

    @cached_property
    def connections(self) -> tuple[Connection, ...]:
        return tuple(connection for group in self.incoming for connection in group)

    @cached_property
    def incoming(self) -> tuple[tuple[Connection, ...], ...]:
        """Per layer: the connection from the layer before it, then its skip connections."""
        skips = sorted((self.index_of(source), self.index_of(target)) for source, target in self.skips)
        groups: list[tuple[Connection, ...]] = [()]
        for index, layer in enumerate(self.layers[1:], 1):
            ends = index - 1, index, self.shapes[index - 1], self.shapes[index]
            cls = layer.spec.connection
            assert cls is not None
            window = layer.kernel, layer.stride, layer.padding
            main = cls(*ends, *window) if issubclass(cls, Windowed) else cls(*ends)
            extra = (Dense(s, t, self.shapes[s], self.shapes[t]) for s, t in skips if t == index)
            groups.append((main, *extra))
        return tuple(groups)

    def connection(self, source: int, target: int) -> Connection | None:
        return next((each for each in self.incoming[target] if each.source == source), None)

    def bias_count(self, index: int) -> int:
        layer, shape = self.layers[index], self.shapes[index]
        if not layer.biases:
            return 0
        return shape.channels if layer.spec.shares_weights and not layer.bias_per_unit else shape.units

    # The vector holds all weights first and all biases last, so weight decay is one slice.
    @cached_property
    def weight_spans(self) -> dict[Connection, slice]:
        spans = _spans((connection.weight_count for connection in self.connections), 0)
        return FrozenDict(zip(self.connections, spans, strict=True))

    @cached_property
    def weight_count(self) -> int:
        return sum(connection.weight_count for connection in self.connections)

    @cached_property
    def bias_spans(self) -> tuple[slice, ...]:
        return _spans(map(self.bias_count, range(len(self.layers))), self.weight_count)

    @property
    def size(self) -> int:
        """The length of the parameter vector, cut links included."""
        return int(self.bias_spans[-1].stop)

    @cached_property
    def products(self) -> int:
        """Multiplications in one forward pass: the measure of how slow the network is."""
        return sum(connection.links for connection in self.connections)

    def index_of(self, layer_id: int) -> int:
        index = self.find(layer_id)
        if index is None:
            raise PlaygroundError(tr("That layer is no longer in the network."))
        return index

    def find(self, layer_id: int) -> int | None:
        return next((index for index, layer in enumerate(self.layers) if layer.id == layer_id), None)

    def channel_ids(self, index: int) -> tuple[int, ...]:
        """Stable ids of a layer's neurons or maps."""
        while self.layers[index].pools:
            index -= 1
        return self.layers[index].neurons

    def layer_name(self, index: int) -> str:
        """The layer's name wherever users read it: input, conv 1, max pool 2, hidden 3, output."""
        if 0 < index < self.output:
            return tr(self.layers[index].spec.layer_name).format(number=index)
        return tr("output") if index else tr("input")

    def outline(self) -> str:
        """The layers' shapes as text, such as 2-3-3-2, or 256-24×16×16-10 where there are maps."""
        return "-".join((str(self.shapes[0].units), *(shape.outline for shape in self.shapes[1:])))

    def _check_layers(self) -> None:
        for layer in self.layers:
            if layer.kind not in KINDS:
                raise PlaygroundError(
                    tr("There is no kind of layer called “{name}”.").format(name=layer.kind)
                )
        inputs = [index for index, layer in enumerate(self.layers) if layer.spec.connection is None]
        if inputs != [0] or not self.layers[-1].is_dense:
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
            if (index == 0 or layer.pools) and (layer.biases or layer.activation != "linear"):
                raise PlaygroundError(tr("The input and pooling layers have no biases or activation."))
            if not layer.pools and (not layer.neurons or min(layer.height, layer.width) < 1):
                raise PlaygroundError(tr("A layer needs at least one neuron."))
            if not layer.has_distinct_ids:
                raise PlaygroundError(tr("Two neurons of one layer have the same id."))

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
        if self.layers[target].pools:
            raise PlaygroundError(tr("A pooling layer has no weights, so it cannot take a skip connection."))


def _spans(sizes: Iterable[int], start: int) -> tuple[slice, ...]:
    return tuple(slice(*ends) for ends in pairwise(accumulate(sizes, initial=start)))


def _shape_after(source: Shape, layer: Layer) -> Shape:
    height, width = _window_counts(source, layer) if layer.uses_window else (1, 1)
    shape = Shape(height, width, source.channels if layer.pools else layer.size)
    if shape.units > limits.MAX_UNITS:
        raise PlaygroundError(
            tr("A layer of {count:,} units is past the limit of {limit:,}.").format(
                count=shape.units, limit=limits.MAX_UNITS
            )
        )
    return shape


def _window_counts(source: Shape, layer: Layer) -> tuple[int, int]:
    kernel, padding, side = layer.kernel, layer.padding, min(source.height, source.width)
    if not source.is_map:
        raise PlaygroundError(
            tr(
                "This kind of layer ({kind}) slides a window over an image, "
                "so it must follow an image input or a layer of maps."
            ).format(kind=tr(layer.spec.title))
        )
    if kernel < 1 or layer.stride < 1 or padding < 0:
        raise PlaygroundError(tr("Kernel and stride must be at least 1, and padding at least 0."))
    if layer.stride > side + 2 * padding:
        raise PlaygroundError(
            tr("A stride of {stride} steps right off maps of {size}.").format(
                stride=layer.stride, size=source.map_size
            )
        )
    most_padding = min(kernel // 2 if layer.pools else kernel - 1, side)
    if padding > most_padding:
        raise PlaygroundError(
            tr("A {kernel}×{kernel} window takes a padding of at most {padding} here.").format(
                kernel=kernel, padding=most_padding
            )
        )
    if kernel > side + 2 * padding:
        raise PlaygroundError(
            tr(
                "A {kernel}×{kernel} window does not fit into maps of {size}. "
                "Use a smaller kernel, more padding or less pooling."
            ).format(kernel=kernel, size=source.map_size)
        )
    height, width = ((length + 2 * padding - kernel) // layer.stride + 1 for length in source[:2])
    return height, width
