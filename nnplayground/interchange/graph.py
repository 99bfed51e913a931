"""A network's layers and weights, in the layout that ONNX and PyTorch use.

The engine numbers a layer's units position by position. ONNX and PyTorch go map by map, as
(rows, maps, height, width), so every array is put into that order here, once for all formats.
A sequence stays (rows, positions, channels), as transformers have it everywhere.
"""

from dataclasses import dataclass

import numpy as np

from nnplayground.base.i18n import in_english
from nnplayground.data.dataset import Floats
from nnplayground.data.encoding import Encoder
from nnplayground.engine.activations import Activation
from nnplayground.engine.architecture import Architecture, ParameterBlock
from nnplayground.engine.layers import LETTER_KINDS, Connection, Layer, Shape, SkipKind, WeightedSum
from nnplayground.engine.layers.along_sequence import SequenceConvolution
from nnplayground.engine.layers.attention import Attention
from nnplayground.engine.network import Network
from nnplayground.state.checkpoint import Checkpoint


@dataclass(frozen=True, eq=False)
class Weights:
    """One connection's weights, in the exporters' layout.

    Fully connected: (units, source units). Convolution: (maps, source maps, kernel, kernel). Locally
    connected: (maps, height, width, source maps, kernel, kernel). Convolution along a sequence: (channels,
    source channels, kernel).
    """

    source: int
    values: Floats
    kept: Floats | None  # 0 for each cut link and 1 for the others, where any is cut


@dataclass(frozen=True, eq=False)
class GraphLayer:
    """One layer. Biases and switches broadcast over its signal."""

    index: int
    name: str  # for comments in code, so never translated
    settings: Layer
    activation: Activation
    shape: tuple[int, ...]  # of one row: (units,), (positions, channels) or (maps, height, width)
    links: dict[int, Weights]  # by source, for the connections that are weighted sums
    skips: tuple[tuple[int, SkipKind], ...]  # each one's source and kind
    parameters: dict[str, Floats]  # by name; a column with a value for each map broadcasts as biases do
    kept: dict[str, Floats]  # for the parameters in which any entry is cut: 0 for those and 1 for the others
    biases: Floats | None
    switches: Floats | None  # 0 for each neuron or map that is switched off, where any is
    tie_margin: float  # taken off z before an activation that jumps, so that a tie stays a tie

    @property
    def weights(self) -> Weights:
        """The weights from the layer before."""
        return self.links[self.index - 1]

    @property
    def has_maps(self) -> bool:
        return len(self.shape) == 3

    @property
    def is_flat(self) -> bool:
        return len(self.shape) == 1

    @property
    def pixel_shape(self) -> tuple[int, ...]:
        """The shape as (height, width, maps), the order in which a row lists an image."""
        return *self.shape[1:], self.shape[0]


@dataclass(frozen=True, eq=False)
class Scaling:
    """The inputs' scaling: a missing value becomes `fill`, then each column (x − centre) / spread."""

    fill: Floats
    centre: Floats
    spread: Floats
    clips: bool = False  # to −1…1, as pixels are

    @property
    def scales(self) -> bool:
        return bool(self.centre.any() or (self.spread != 1).any())


def input_scaling(encoder: Encoder) -> Scaling:
    if (picture := encoder.schema.input.picture) is None:
        return Scaling(encoder.fill, encoder.centre, encoder.spread)
    low, high = picture.pixel_range
    if encoder.schema.scaling:
        return Scaling(np.full(picture.size, low), encoder.centre, encoder.spread)
    fill, centre, spread = (
        np.full(picture.size, value) for value in (low, (low + high) / 2, (high - low) / 2)
    )
    return Scaling(fill, centre, spread, clips=True)


@in_english()
def end_names(now: Checkpoint) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of what an exported network takes and gives. For a series, those are its own values."""
    if series := now.schema.input.series:
        return series.value_names, (series.name,)
    return now.schema.column_names, now.schema.classes or now.target_names


def graph_layers(network: Network) -> list[GraphLayer]:
    with in_english():
        return [_graph_layer(network, index) for index in range(len(network.layers))]


def _graph_layer(network: Network, index: int) -> GraphLayer:
    architecture, layer = network.architecture, network.layers[index]
    shape, layout = architecture.shapes[index], _layout(architecture, index)
    incoming = architecture.incoming[index]
    own = [block for block in architecture.blocks_of(index) if block.connection in incoming[:1]]
    on = ~np.isin(architecture.channel_ids(index), layer.off)
    return GraphLayer(
        index,
        architecture.layer_name(index),
        layer,
        network.activation(index),
        layout,
        {each.source: _weights(network, each) for each in incoming if isinstance(each, WeightedSum)},
        tuple(
            sorted(
                (architecture.index_of(s.source), s.kind) for s in architecture.skips if s.target == layer.id
            )
        ),
        {block.parameter.name: _laid_out(network.values(block), block, architecture) for block in own},
        {
            block.parameter.name: _laid_out(
                (~network.cut[block.span]).astype(np.float32), block, architecture
            )
            for block in own
            if network.cut is not None and network.cut[block.span].any()
        },
        _by_map(network.biases(index), shape, layout) if layer.biases else None,
        None if on.all() else _by_map(on.astype(np.float32), shape, layout),
        network.tie_margin(index) * (-1 if layer.on_at_zero else 1)
        if network.activation(index).jumps
        else 0.0,
    )


def _layout(architecture: Architecture, index: int) -> tuple[int, ...]:
    """The shape of one row of the layer's signal."""
    height, width, channels = shape = architecture.shapes[index]
    if not architecture.letters:
        return (channels, height, width) if _has_maps(architecture, index) else (channels,)
    # It stays a sequence, if only of one position, as long as a layer for sequences is still to come.
    to_come = any(layer.spec in LETTER_KINDS for layer in architecture.layers[index:])
    return (width, channels) if index and (to_come or _has_maps(architecture, index)) else (shape.units,)


def _has_maps(architecture: Architecture, index: int) -> bool:
    """Whether the layer's signal has a height and a width, as it does behind a window even if both are 1."""
    if architecture.shapes[index].is_map:
        return True
    return bool(index and architecture.incoming[index][0].window) and _has_maps(architecture, index - 1)


def _by_map(values: Floats, shape: Shape, layout: tuple[int, ...]) -> Floats:
    """One value per map, or one per unit, shaped to broadcast over the layer's signal."""
    if len(layout) < 3:
        return values if len(values) == shape.channels else values.reshape(layout)
    return values.reshape((1, 1, -1) if len(values) == shape.channels else shape).transpose(2, 0, 1)


def _laid_out(values: Floats, block: ParameterBlock, architecture: Architecture) -> Floats:
    """A named parameter in the exporters' layout: an axis with a place for each unit goes map by map."""
    assert block.connection is not None
    shapes = {"source": block.connection.source_shape, "target": block.connection.target_shape}
    axes, values = block.parameter.axes, values.reshape(block.parameter.shape)
    if axes == ("target", None) and values.shape[1] == 1 and not isinstance(block.connection, Attention):
        return _by_map(values[:, 0], shapes["target"], _layout(architecture, block.layer))
    if architecture.letters:
        return values
    for axis, owner in enumerate(axes):
        if owner is not None:
            by_position = np.arange(values.shape[axis]).reshape(-1, shapes[owner].channels)
            values = values.take(by_position.T.ravel(), axis)
    return values


def _weights(network: Network, connection: Connection) -> Weights:
    height, width, maps = connection.target_shape
    shape: tuple[int, ...] = connection.weight_shape
    source_maps, along_sequence = connection.source_shape.channels, bool(network.architecture.letters)
    if isinstance(connection, SequenceConvolution):
        shape = maps, source_maps, connection.kernel
    elif (window := connection.window) and not along_sequence:
        positions = () if connection.shared_kernel else (height, width)
        shape = maps, *positions, source_maps, window.kernel, window.kernel

    def reordered(values: Floats) -> Floats:
        if along_sequence and len(shape) == 2:
            return values.reshape(shape)
        return values.reshape(connection.weight_grid).transpose(1, 0, 3, 2).reshape(shape)

    cut = None if network.cut is None else network.cut[network.architecture.weight_spans[connection]]
    kept = reordered((~cut).astype(np.float32)) if cut is not None and cut.any() else None
    return Weights(connection.source, reordered(network.weights(connection)), kept)
