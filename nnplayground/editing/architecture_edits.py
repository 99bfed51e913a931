"""Edits to an architecture. They touch no weights, so a drag can preview them."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import cast

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import KINDS, Layer, Skip, SkipKind, of_kind

WIDEST_NEW_LAYER = 64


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
    activation = architecture.layers[like].activation if like else "relu" if before.is_map else "tanh"
    if least := KINDS[kind].least_maps:
        return of_kind(kind, max(before.channels, least), activation)
    size = before.units if index > 1 and not before.is_map else min(max(before.units, 4), WIDEST_NEW_LAYER)
    return of_kind(kind, size, activation, architecture.layers[-1].biases)


def gaps_for(architecture: Architecture, kind: str) -> list[int]:
    """The numbers that a new layer of that kind could get, as far as its source is concerned."""
    layer, gaps = of_kind(kind, 1, "linear"), []
    for gap, source in enumerate(architecture.shapes[:-1], 1):
        with suppress(PlaygroundError):
            layer.output_shape(source)
            gaps.append(gap)
    return gaps


def replace_layer(architecture: Architecture, index: int, layer: Layer) -> Architecture:
    """Replaces one layer. Layers that are tied to it gain and lose neurons in the same places."""
    if layer.activation == "softmax" and layer.size == 1 and architecture.layers[index].size > 1:
        layer = replace(layer, activation="logistic")  # its counterpart for one output
    layers = list(architecture.layers)
    old = layers[index]
    if layer.kernel != old.kernel and layer.padding == old.padding and layer.has("neurons"):
        # The padding follows the kernel, so that each window stays where it was and the maps keep their size.
        padding = old.padding + math.ceil((layer.kernel - old.kernel) / 2)
        most = min(layer.kernel - 1, *architecture.shapes[index - 1][:2])
        layer = replace(layer, padding=max(0, min(padding, most)))
    layers[index] = layer
    for other in architecture.tied_to(index) - {index} if layer.neurons != old.neurons else ():
        stay = set(layer.neurons)
        kept = (own for own, theirs in zip(layers[other].neurons, old.neurons, strict=True) if theirs in stay)
        layers[other] = layers[other].with_neurons(tuple(kept)).resized(layer.size)
    return with_layers(architecture, layers)


def resize_layer(architecture: Architecture, index: int, size: int) -> Architecture:
    return replace_layer(architecture, index, _resizable(architecture, index).resized(size))


def add_neuron(architecture: Architecture, index: int) -> Architecture:
    return resize_layer(architecture, index, architecture.layers[index].size + 1)


def remove_neuron(architecture: Architecture, index: int, neuron: int) -> Architecture:
    """Removes the neuron with that stable id. A hidden layer goes with its last neuron."""
    layer = _resizable(architecture, index)
    if layer.size == 1 and 0 < index < architecture.output:
        return remove_layer(architecture, index)
    return replace_layer(
        architecture, index, layer.with_neurons(tuple(n for n in layer.neurons if n != neuron))
    )


def move_neuron(architecture: Architecture, index: int, neuron: int, to: int) -> Architecture:
    return remove_neuron(add_neuron(architecture, to), index, neuron)


def insert_layer(architecture: Architecture, index: int, layer: Layer) -> Architecture:
    """Inserts the layer so that it becomes number `index`."""
    layers = list(architecture.layers)
    layers.insert(index, replace(layer, id=-1))
    return with_layers(architecture, layers)


def remove_layer(architecture: Architecture, index: int) -> Architecture:
    _require_hidden(architecture, index)
    return with_layers(architecture, [layer for at, layer in enumerate(architecture.layers) if at != index])


def move_layer(architecture: Architecture, index: int, to: int) -> Architecture:
    """Moves a hidden layer so that it becomes number `to`."""
    _require_hidden(architecture, index)
    _require_hidden(architecture, to)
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
