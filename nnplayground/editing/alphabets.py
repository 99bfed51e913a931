"""A network for one alphabet, changed to read and write another."""

from dataclasses import replace

import numpy as np

from nnplayground.data.specs import Schema
from nnplayground.engine import layers
from nnplayground.engine.arrays import Indices
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.network import Network
from nnplayground.state.checkpoint import Checkpoint


def with_alphabet(now: Checkpoint, schema: Schema) -> Checkpoint:
    """The run with the schema's letters. Those that both alphabets have keep what was learned about them."""
    old, new = now.schema.input.letters, schema.input.letters
    if old is None or new is None or old.alphabet == new.alphabet:
        return now
    before, count = now.network, len(new.alphabet)
    plan, last = before.architecture, before.architecture.output
    lettered = {index for index, layer in enumerate(plan.layers) if layer.kind == "one-hot"}
    lettered |= {last} if schema.input.text else set()
    changed = [
        layer.with_neurons(layers.one_hot(count).neurons) if index in lettered else layer
        for index, layer in enumerate(plan.layers)
    ]
    plan = replace(plan, layers=(replace(changed[0], letters=count), *changed[1:]))
    network = initial_network(plan, now.settings.seed, now.settings.start)
    cut = None if before.cut is None else np.zeros(plan.size, bool)
    # A letter that is new in this case starts from what was learned about the other.
    ours = [at for at, letter in enumerate(new.alphabet) if not old.unknown(letter)]
    theirs = [old.encode(new.alphabet[at])[0] if at else 0 for at in ours]
    places = _places(before, lettered, theirs), _places(network, lettered, ours)
    network.parameters[places[1]] = before.parameters[places[0]]
    if cut is not None and before.cut is not None:
        cut[places[1]] = before.cut[places[0]]
    progress = replace(now.progress, moments=None, updates=0, sample=None)
    return replace(now, network=Network(plan, network.parameters, cut), progress=progress)


def _places(network: Network, lettered: set[int], letters: list[int]) -> Indices:
    """The places of all parameters but those of other letters than these, in the order of `letters`.

    The `lettered` layers have one neuron for each letter.
    """
    found = []
    for block in network.architecture.blocks:
        places = np.arange(block.span.start, block.span.stop).reshape(block.parameter.shape)
        link = block.connection
        if block.layer in lettered or (link and link.reads_letters):
            places = places[letters]
        if link and link.source in lettered:
            places = places.reshape(len(places), -1, network.architecture.letters)[..., letters]
        found.append(places.ravel())
    return np.concatenate(found)
