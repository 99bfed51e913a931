"""Edits to an architecture. They touch no weights, so a drag can preview them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal, cast

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.editing.transformer_blocks import (
    block_gaps,
    branches,
    insert_attention,
    remove_branches,
    stream_layers,
)
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import (
    HIDDEN_KINDS,
    KINDS,
    LETTER_KINDS,
    Kind,
    Layer,
    Skip,
    SkipKind,
    of_kind,
    one_hot,
)

WIDEST_NEW_LAYER = 64
ADDED_KINDS = tuple(kind for kind in (*HIDDEN_KINDS, *LETTER_KINDS) if kind.name != "one-hot")


def with_layers(architecture: Architecture, layers: list[Layer]) -> Architecture:
    """The architecture with those layers. Skip connections stay where they still skip a layer."""
    place = {layer.id: index for index, layer in enumerate(layers)}
    skips = [
        skip
        for skip in architecture.skips
        if skip.source in place and skip.target in place and place[skip.target] > place[skip.source] + 1
    ]
    # A fresh id must not be that of a layer which has just gone, or it would inherit its weights.
    free = max(layer.id for layer in (*architecture.layers, *layers)) + 1
    named = (
        layer if layer.id >= 0 else replace(layer, id=free + index) for index, layer in enumerate(layers)
    )
    return Architecture(tuple(named), tuple(skips))


def with_fitting_layers(architecture: Architecture, layers: list[Layer]) -> Architecture:
    """Like `with_layers`, but it leaves out the layers and skip connections that do not fit their sources."""
    kept, shape = layers[:1], layers[0].output_shape()
    for layer in layers[1:]:
        with suppress(PlaygroundError):
            shape = layer.output_shape(shape)
            kept.append(layer)
    fitting = with_layers(replace(architecture, skips=()), kept)
    for skip in architecture.skips:
        with suppress(PlaygroundError):
            fitting = replace(fitting, skips=(*fitting.skips, skip))
    return fitting


def new_layer(architecture: Architecture, index: int, kind: str = "dense") -> Layer:
    """A layer that suits that place: like its neighbour, and wide enough to pass on what was learned."""
    before, hidden = architecture.shapes[index - 1], architecture.neuron_layers
    like = max((each for each in hidden if each < index), default=min(hidden, default=0))
    like = like if architecture.layers[like].has("activation") else 0
    activation = architecture.layers[like].activation if like else "relu" if before.is_map else "tanh"
    if architecture.letters and activation == "linear":  # as on the residual stream
        activation = "relu"
    if least := KINDS[kind].least_maps:
        return of_kind(kind, max(before.channels, least), activation)
    size = before.units if index > 1 and not before.is_map else min(max(before.units, 4), WIDEST_NEW_LAYER)
    return of_kind(kind, size, activation, architecture.layers[-1].biases)


def gaps_for(architecture: Architecture, kind: str) -> list[int]:
    """The numbers that a new layer of that kind could get, as far as its source is concerned."""
    return list(_gaps(architecture, kind))


def kinds_for(architecture: Architecture) -> list[Kind]:
    """The kinds of layer that can be added somewhere. One-hot is what is left without an embedding."""
    return [kind for kind in ADDED_KINDS if any(_gaps(architecture, kind.name))]


def _gaps(architecture: Architecture, kind: str) -> Iterator[int]:
    layer = of_kind(kind, 1, "linear")
    if layer.has("heads"):
        yield from block_gaps(architecture)
        return
    for gap, source in enumerate(architecture.shapes[:-1], 1):
        with suppress(PlaygroundError):
            if architecture.letters or layer.spec in LETTER_KINDS:  # then what follows it matters too
                add_layer(architecture, gap, kind)
            else:
                layer.output_shape(source)
            yield gap


def add_layer(architecture: Architecture, index: int, kind: str) -> Architecture:
    """Adds a layer of that kind that suits the place.

    Attention brings its normalisation and its residual, and an embedding takes the place of one-hot letters.
    """
    layer, source = new_layer(architecture, index, kind), architecture.shapes[index - 1]
    if (kind, index, architecture.layers[1].kind) == ("embedding", 1, "one-hot"):
        return _with_reader(architecture, layer)
    if architecture.letters and layer.has("heads"):
        return insert_attention(architecture, index)
    if architecture.letters:  # a reason of its own says more than that the residuals no longer fit
        insert_layer(replace(architecture, skips=()), index, layer)
    added = insert_layer(architecture, index, layer)
    if layer.spec in LETTER_KINDS and not source.is_map:
        text = tr("This kind of layer ({kind}) needs a row of several letters before it.")
        raise PlaygroundError(text.format(kind=tr(layer.spec.title)))
    return added


def _with_reader(architecture: Architecture, reader: Layer) -> Architecture:
    """The architecture with another layer behind the letters."""
    if architecture.tied_to(1) != {1}:
        raise PlaygroundError(tr("The residual stream begins with this layer. Remove the blocks first."))
    return with_layers(architecture, [architecture.layers[0], reader, *architecture.layers[2:]])


def replace_layer(architecture: Architecture, index: int, layer: Layer) -> Architecture:
    """Replaces one layer. Layers that are tied to it gain and lose neurons in the same places."""
    if layer.activation == "softmax" and layer.size == 1 and architecture.layers[index].size > 1:
        layer = replace(layer, activation="logistic")  # its counterpart for one output
    layers = list(architecture.layers)
    old = layers[index]
    if layer.kernel != old.kernel and layer.padding == old.padding and layer.has("neurons"):
        # The padding follows the kernel, so that each window stays where it was and the maps keep their size.
        padding = old.padding + math.ceil((layer.kernel - old.kernel) / 2)
        height, width, _ = architecture.shapes[index - 1]
        most = min(layer.kernel - 1, width, width if architecture.letters else height)
        layer = replace(layer, padding=max(0, min(padding, most)))
    layers[index] = layer
    for other in architecture.tied_to(index) - {index} if layer.neurons != old.neurons else ():
        stay = set(layer.neurons)
        kept = (own for own, theirs in zip(layers[other].neurons, old.neurons, strict=True) if theirs in stay)
        layers[other] = layers[other].with_neurons(tuple(kept)).resized(layer.size)
    return with_layers(architecture, layers)


def size_setting(architecture: Architecture, index: int) -> Literal["neurons", "heads", "window"]:
    """What resizing a layer changes: attention has heads, and an input of letters a window."""
    layer = architecture.layers[index]
    return "heads" if layer.has("heads") else "window" if layer.letters else "neurons"


def size_of(architecture: Architecture, index: int) -> int:
    layer = architecture.layers[index]
    sizes = {"heads": layer.heads, "window": layer.width, "neurons": architecture.shapes[index].channels}
    return sizes[size_setting(architecture, index)]


def is_resizable(architecture: Architecture, index: int) -> bool:
    layer = architecture.layers[index]
    return layer.has("neurons") and layer.kind != "one-hot"


def resize_layer(architecture: Architecture, index: int, size: int) -> Architecture:
    """Sets what `size_setting` names."""
    layer, setting = _resizable(architecture, index), size_setting(architecture, index)
    if setting == "window" and not 1 <= size <= limits.MAX_WINDOW:
        message = tr("For text, the window must lie between 1 and {most:,}.")
        raise PlaygroundError(message.format(most=limits.MAX_WINDOW))
    if setting == "neurons":
        return replace_layer(architecture, index, layer.resized(size))
    return replace_layer(
        architecture, index, replace(layer, heads=size) if setting == "heads" else replace(layer, width=size)
    )


def add_neuron(architecture: Architecture, index: int) -> Architecture:
    return resize_layer(architecture, index, size_of(architecture, index) + 1)


def remove_neuron(architecture: Architecture, index: int, neuron: int) -> Architecture:
    """Removes the neuron with that stable id. A hidden layer goes with its last neuron."""
    layer = _resizable(architecture, index)
    if layer.size == 1 and 0 < index < architecture.output:
        return remove_layer(architecture, index)
    return replace_layer(
        architecture, index, layer.with_neurons(tuple(n for n in layer.neurons if n != neuron))
    )


def move_neuron(architecture: Architecture, index: int, neuron: int, to: int) -> Architecture:
    grown = _resizable(architecture, to).resized(architecture.layers[to].size + 1)
    return remove_neuron(replace_layer(architecture, to, grown), index, neuron)


def insert_layer(architecture: Architecture, index: int, layer: Layer) -> Architecture:
    """Inserts the layer so that it becomes number `index`."""
    layers = list(architecture.layers)
    layers.insert(index, replace(layer, id=-1))
    return with_layers(architecture, layers)


def remove_layer(architecture: Architecture, index: int) -> Architecture:
    """Removes a layer. An embedding leaves one-hot letters, and a branch's end takes the branch along."""
    _require_hidden(architecture, index)
    if architecture.layers[index].kind == "embedding":
        return _with_reader(architecture, one_hot(architecture.letters))
    if branch := next((each for each in branches(architecture) if each[-1] == index), None):
        return remove_branches(architecture, branch)
    if index in stream_layers(architecture):
        return remove_branches(architecture, range(index, index + 1))
    return with_layers(architecture, [layer for at, layer in enumerate(architecture.layers) if at != index])


def move_layer(architecture: Architecture, index: int, to: int) -> Architecture:
    """Moves a hidden layer so that it becomes number `to`."""
    _require_hidden(architecture, index)
    _require_hidden(architecture, to)
    if {index, to} & set(stream_layers(architecture)):
        raise PlaygroundError(tr("That would break the residual stream. Move a whole block by its title."))
    layers = list(architecture.layers)
    layers.insert(to, layers.pop(index))
    return with_layers(architecture, layers)


def add_skip(architecture: Architecture, source: int, target: int, kind: str = "dense") -> Architecture:
    skip = Skip(architecture.layers[source].id, architecture.layers[target].id, cast(SkipKind, kind))
    return replace(architecture, skips=(*architecture.skips, skip))


def remove_skip(architecture: Architecture, source: int, target: int) -> Architecture:
    ids = architecture.layers[source].id, architecture.layers[target].id
    return replace(architecture, skips=tuple(skip for skip in architecture.skips if skip[:2] != ids))


def switch_neuron(architecture: Architecture, index: int, neuron: int) -> Architecture:
    """Switches the neuron off if it was on, and on if it was off."""
    if index == architecture.output:
        raise PlaygroundError(tr("An output neuron is part of the answer, so it cannot be switched off."))
    layer = architecture.layers[index]
    if layer.letters:
        raise PlaygroundError(tr("A letter is no neuron, so it cannot be switched off."))
    return replace_layer(architecture, index, replace(layer, off=tuple(sorted(set(layer.off) ^ {neuron}))))


def _resizable(architecture: Architecture, index: int) -> Layer:
    layer = architecture.layers[index]
    if not layer.has("neurons"):
        raise PlaygroundError(tr("This layer always has as many neurons or maps as the one before it."))
    return layer


def _require_hidden(architecture: Architecture, index: int) -> None:
    if not 0 < index < architecture.output:
        raise PlaygroundError(
            tr("The input and output layers stay at the ends, and cannot be moved or removed.")
        )
