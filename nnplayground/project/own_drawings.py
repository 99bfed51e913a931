"""The network for the user's own drawings, and the edits of their collection."""

from dataclasses import replace
from functools import cache
from importlib import resources

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.images import drawings
from nnplayground.data.prepared import PreparedData
from nnplayground.editing import edits
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import dense
from nnplayground.engine.network import Network
from nnplayground.engine.settings import Settings
from nnplayground.engine.subnetworks import with_layers_of
from nnplayground.project.nnp.reader import read_project
from nnplayground.state.checkpoint import Checkpoint

# Strong jitter stands in for the hands that a few drawings do not show.
SETTINGS = Settings(learning_rate=0.003, batch_size=20, epochs=100, weight_decay=0.001, jitter=2.0)
MOST_SAMPLES = 100_000


def empty_collection() -> Dataset:
    return drawings.collection(tr("Your drawings"), (tr("sun"), tr("house"), tr("cat")))


def start(data: PreparedData, from_digits: bool = True, settings: Settings = SETTINGS) -> Checkpoint:
    """A first network for drawings: the maps of `convolution` under a new output layer.

    The maps are as they were trained, and frozen, or else fresh.
    """
    reader = _digit_reader()
    first, *rest = (
        layer for layer, shape in zip(reader.layers, reader.architecture.shapes, strict=True) if shape.is_map
    )
    maps = [replace(layer, frozen=from_digits and bool(layer.neurons)) for layer in rest]
    architecture = Architecture.of([first, *maps, dense(len(data.schema.classes), "softmax")])
    fresh = edits.fresh(architecture, settings, data)
    borrowed = range(1, 1 + len(maps)) if from_digits else ()
    return replace(fresh, network=with_layers_of(fresh.network, reader, borrowed))


def starts_from_digits(now: Checkpoint) -> bool:
    return any(layer.frozen for layer in now.network.layers)


def with_collection(now: Checkpoint, data: PreparedData) -> Checkpoint:
    """The checkpoint on a changed collection. What was learned stays; an untrained network stays so."""
    if data is now.data:
        return now
    changed = edits.with_data(now, data, keep_run=True)
    if not now.progress.step and changed.network is not now.network:
        return edits.reset(changed)
    return changed


def without_class(now: Checkpoint, label: int) -> Checkpoint:
    """Removes a class and its output neuron. The other neurons keep their weights."""
    assert now.data is not None
    data, architecture = drawings.without_class(now.data, label), now.network.architecture
    *before, last = architecture.layers
    last = last.with_neurons(last.neurons[:label] + last.neurons[label + 1 :])
    smaller = replace(architecture, layers=(*before, last))
    changed = edits.with_architecture(replace(now, data=None), smaller, these_neurons=True)
    return replace(changed, data=data)


@cache
def _digit_reader() -> Network:
    with (resources.files("nnplayground.resources") / "examples" / "convolution.nnp").open("rb") as file:
        return read_project(file, "convolution").current.network
