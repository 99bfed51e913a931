"""Transformer blocks. A block is no kind of layer, but a run of five ordinary ones with two residuals."""

from dataclasses import replace

from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import Skip

BLOCK = ("layer-norm", "attention", "layer-norm", "per-position", "per-position")
WIDENING = 4  # of a block's small network


def with_block(
    architecture: Architecture, index: int, heads: int = 4, head_size: int = 0, slopes: bool = False
) -> Architecture:
    """The architecture with a pre-norm block whose first layer gets that number.

    The block passes its input on unchanged while its attention's `output`, its last layer's `weights`
    and the biases of those two are 0. By default the heads share out the width.
    """
    old, neurons = architecture.layers, architecture.channel_ids(index - 1)
    width = len(neurons)
    block = (
        layers.layer_norm(),
        layers.attention(width, heads, head_size, slopes).with_neurons(neurons),
        layers.layer_norm(),
        layers.per_position(WIDENING * width, "relu"),
        layers.per_position(width, "linear").with_neurons(neurons),
    )
    free = max(layer.id for layer in old) + 1
    block_layers = tuple(replace(layer, id=free + place) for place, layer in enumerate(block))
    source, middle, end = old[index - 1].id, block_layers[1].id, block_layers[-1].id
    # Whatever read the layer before the block now reads the block.
    skips = (skip._replace(source=end) if skip.source == source else skip for skip in architecture.skips)
    return Architecture(
        (*old[:index], *block_layers, *old[index:]),
        (*skips, Skip(source, middle, "residual"), Skip(middle, end, "residual")),
    )


def find_blocks(architecture: Architecture) -> list[range]:
    """The layer numbers of each whole block."""
    kinds, ids = zip(*((layer.kind, layer.id) for layer in architecture.layers), strict=True)
    return [
        range(first, first + len(BLOCK))
        for first in range(1, architecture.output - len(BLOCK) + 1)
        if kinds[first : first + len(BLOCK)] == BLOCK
        and Skip(ids[first - 1], ids[first + 1], "residual") in architecture.skips
        and Skip(ids[first + 1], ids[first + 4], "residual") in architecture.skips
    ]


def transformer(
    letters: int, window: int, width: int = 32, blocks: int = 2, heads: int = 4, slopes: bool = False
) -> Architecture:
    """A small GPT: embedding, position, blocks, normalisation, and a softmax at each position."""
    architecture = Architecture.of(
        [
            layers.letter_input(window, letters),
            layers.embedding(width),
            layers.position(),
            layers.layer_norm(),
            layers.per_position(letters, "softmax"),
        ]
    )
    for _ in range(blocks):
        architecture = with_block(architecture, architecture.output - 1, heads, slopes=slopes)
    return architecture
