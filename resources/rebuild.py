"""Rebuilds the data and the trained examples: python -m nnplayground.resources.rebuild [data] [EXAMPLE…]"""

import sys
from dataclasses import replace
from pathlib import Path

from nnplayground.api import Model
from nnplayground.editing.edits import with_architecture
from nnplayground.project.examples import EXAMPLES
from nnplayground.state.checkpoint import Checkpoint, Project

from .build_data import build_data


def train_example(name: str) -> None:
    for file, recipe in EXAMPLES[name].recipes_by_file().items():
        model = Model(Project(name, recipe)).train()
        # The optimizer's memory would triple the file, and it builds up again within a few steps.
        progress = replace(model.checkpoint.progress, moments=None, updates=0)
        model.checkpoint = _with_dead_maps_last(replace(model.checkpoint, progress=progress))
        model.save(Path(__file__).parent / "examples" / file)
        print(file, model.scores())


def _with_dead_maps_last(now: Checkpoint) -> Checkpoint:
    """The same function, with the maps whose kernels decayed to nothing behind those that views open on."""
    network, layers = now.network, list(now.network.layers)
    for each in network.architecture.connections:
        if each.shared_kernel:
            layer, dead = layers[each.target], abs(network.weights(each)).max(axis=1) < 0.005
            order = dead.argsort(kind="stable")
            layers[each.target] = layer.with_neurons(tuple(layer.neurons[at] for at in order))
    ordered = replace(network.architecture, layers=tuple(layers))
    return replace(now, network=network.with_parameters(with_architecture(now, ordered).network.parameters))


def main(names: list[str]) -> None:
    for name in names or ["data", *(name for name, example in EXAMPLES.items() if example.ships_trained)]:
        if name == "data":
            build_data()
        else:
            train_example(name)


if __name__ == "__main__":
    main(sys.argv[1:])
