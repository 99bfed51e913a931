"""Choosing which neurons or maps go when a layer shrinks."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from nnplayground.editing.signals import LazyForward
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.inference import predict
from nnplayground.engine.layers import WeightedSum
from nnplayground.engine.network import Network

# In a wider layer, size alone settles the clear cases, and only this many around the cut are weighed up.
CANDIDATES = 256
MAX_SAMPLES = 8_000
RIDGE = 1e-4


def keeping_most_useful(before: LazyForward, architecture: Architecture) -> Architecture:
    """The architecture in which each layer that was cut short has the old one's most useful neurons."""
    old = before.network.architecture
    layers, most_useful = list(architecture.layers), cache(partial(_most_useful, before))
    for index in architecture.neuron_layers:
        layer = layers[index]
        if (was := old.find(layer.id)) is None or {0, old.output} & old.tied_to(was):
            continue
        full = old.layers[was]
        if layer.size < full.size and layer.neurons == full.neurons[: layer.size]:
            deciding = max(old.tied_to(was))  # tied layers keep the same places
            kept = tuple(full.neurons[place] for place in most_useful(deciding, layer.size))
            layers[index] = replace(layer, off=full.off).with_neurons(kept)
    return replace(architecture, layers=tuple(layers))


def useful_heads_first(network: Network, architecture: Architecture, rows: Array) -> Indices | None:
    """An order of the parameters that changes no output, and has last the heads that the edit can best spare.

    None if no layer loses a head. A head is as useful as the outputs change without it.
    """
    old, order = network.architecture, None
    for layer in architecture.layers:
        was = old.find(layer.id)
        if was is None or not layer.has("heads") or layer.heads >= (count := old.layers[was].heads):
            continue
        order = np.arange(old.size) if order is None else order
        places = {
            block.parameter.name: np.arange(block.span.start, block.span.stop).reshape(block.parameter.shape)
            for block in old.blocks
            if block.connection == old.incoming[was][0]
        }
        places["output"] = places["output"].T  # now each head owns a run of rows in all of them
        said, harm = predict(network, rows), []
        for own in places["output"].reshape(count, -1):
            parameters = network.parameters.copy()
            parameters[own] = 0
            harm.append(np.square(predict(network.with_parameters(parameters), rows) - said).sum())
        kept, gone = np.split(np.argsort(np.negative(harm), kind="stable"), [layer.heads])
        for by_head in (each.reshape(count, -1) for each in places.values()):
            order[by_head] = by_head[[*sorted(kept), *gone]]
    return order


def _most_useful(before: LazyForward, index: int, count: int) -> Indices:
    """The places of the most useful neurons, in order: those that add to the next z what others cannot."""
    network, width = before.network, before.network.layers[index].size
    plan = network.architecture
    last = min((each for each in plan.neuron_layers if each > index), default=plan.output) - 1
    outgoing = [
        each for each in plan.connections if index <= each.source <= last and isinstance(each, WeightedSum)
    ]
    weights = np.vstack(
        [network.weights(each).reshape(-1, width) for each in outgoing] or [np.ones((1, width))]
    )
    a = before.outputs(last).reshape(-1, width)
    a = a[np.random.default_rng(0).permutation(len(a))[:MAX_SAMPLES]]
    a -= a.mean(axis=0)

    by_size = np.argsort(-np.linalg.norm(a, axis=0) * np.linalg.norm(weights, axis=0), kind="stable")
    sure = max(0, min(count - CANDIDATES // 2, width - CANDIDATES))
    open_ = by_size[sure : sure + CANDIDATES]
    chosen = open_[_eliminate(a[:, open_], weights[:, open_].T, count - sure)]
    return np.sort(np.concatenate([by_size[:sure], chosen]))


def _eliminate(a: Array, weights: Array, count: int) -> Indices:
    """Backward elimination: drops the cheapest column of `a` and hands its weights to the rest, in turn."""
    a, weights = a.astype(np.float64), weights.astype(np.float64)
    if weights.shape[1] > len(weights):  # only the rows' inner products matter
        variances, axes = np.linalg.eigh(weights @ weights.T)
        weights = axes * np.sqrt(np.maximum(variances, 0))
    gram = a.T @ a
    ridge = RIDGE * gram.diagonal().mean() + 1e-12
    inverse = np.linalg.inv(gram + ridge * np.eye(len(gram)))
    weights = inverse @ (gram @ weights)  # a neuron that never varies is worth nothing, whatever its weights
    kept = np.ones(len(gram), bool)
    for _ in range(len(gram) - count):
        places = np.flatnonzero(kept)
        dropped = places[np.argmin(np.square(weights).sum(axis=1)[places] / inverse.diagonal()[places])]
        share = inverse[:, dropped, None] / inverse[dropped, dropped]
        weights -= share * weights[dropped]
        inverse -= share * inverse[dropped]
        kept[dropped] = False
    return np.flatnonzero(kept)
