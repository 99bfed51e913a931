"""Projects that between them have every kind of layer, wiring and encoding."""

from dataclasses import replace
from functools import partial

import numpy as np

from nnplayground.data.arrays import dataset_from_arrays
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset, Generated
from nnplayground.data.encoding import EXTRA_FEATURES
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Drawing, Feature, Schema, Table, Values, drawing_schema
from nnplayground.data.specs.outputs import classes_or_values
from nnplayground.editing import architecture_edits, edits, pruning
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import (
    HIDDEN_KINDS,
    Skip,
    average_pool,
    convolution,
    dense,
    inputs,
    local,
    max_pool,
    of_kind,
)
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import Settings
from nnplayground.state.checkpoint import Project

HOSTILE = ("<b>x</b>", "=1+1", "a_b%", '"""', "'''\nraise SystemExit #", "back\\", "{0} größe\r猫")


def table(classes):
    rng = np.random.default_rng(1)
    features = (Feature(HOSTILE[3]), Feature("year"), Feature(HOSTILE[4], HOSTILE[:3]), Feature("constant"))
    numbers = rng.normal((-3, 1_000_000.37), (0.01, 20), (60, 2))
    rows = np.column_stack([numbers, np.eye(3)[rng.integers(3, size=60)], np.full(60, 7)])
    rows[::7, 0] = rows[::5, 2:5] = np.nan
    answers = np.arange(60.0) % len(classes) if classes else rng.normal(-5000, 300, 60)
    return PreparedData(
        Dataset(
            "table",
            Schema(Table(features, standardise=True), classes_or_values((HOSTILE[5],), classes)),
            rows,
            answers,
        )
    )


def images(pixel_range):
    rows = np.random.default_rng(2).uniform(-1, 1, (30, 256)).astype(np.float32)
    schema = replace(drawing_schema(tuple("abc")), input=Drawing(pixel_range=pixel_range))
    return PreparedData(Dataset("images", schema, rows, np.arange(30.0) % 3))


def make(data, *layers, skips=(), off=(), cut=0.0, **settings):
    architecture = Architecture.of([input_layer(data) if data else inputs(3), *layers], skips)
    for layer, neuron in off:
        architecture = architecture_edits.switch_neuron(architecture, layer, neuron)
    now = edits.fresh(architecture, Settings(batch_size=0, **settings), data)
    noise = np.random.default_rng(3).normal(0, 0.1, architecture.size).astype(np.float32)
    network = pruning.prune(now.network.with_parameters(now.network.parameters + noise), cut)
    return Project("".join(HOSTILE), replace(now, network=network))


def smooth_layers():
    return [dense(5, name) for name in HIDDEN_ACTIVATIONS if name != "step"]


SQUARED = {"loss": "squared-error"}
PROJECTS = {
    "classes": lambda: make(table(HOSTILE), *smooth_layers(), dense(7, "softmax"), optimizer="sgd", l1=0.1),
    "regression": lambda: make(
        table(()),
        dense(4, biases=False),
        dense(1, "linear"),
        optimizer="momentum",
        weight_decay=0.1,
        **SQUARED,
    ),
    "extras": lambda: make(
        PreparedData(load_builtin("moons"), extras=tuple(EXTRA_FEATURES)),
        replace(dense(4), frozen=True),
        dense(3),
        dense(1, "logistic"),
        skips=[(0, 2), (0, 3), (1, 3)],
        off=[(0, 1), (1, 2)],
        cut=0.3,
        optimizer="rmsprop",
    ),
    "steps": lambda: make(table(("-1", "1")), dense(6, "step"), dense(2, "logistic"), **SQUARED),
    "perceptron": lambda: make(PreparedData(load_builtin("and")), dense(1, "step"), optimizer="sgd"),
    "convolution": lambda: make(
        images((255.0, 0.0)),
        convolution(3, "tanh"),
        max_pool(3, 2, 1),
        convolution(2, "gelu", kernel=2, padding=0, bias_per_unit=True),
        average_pool(3, 2, 1),
        dense(3, "softmax"),
        skips=[(1, 3), (2, 5)],
        off=[(1, 1), (4, 0)],
        cut=0.2,
        optimizer="adamw",
        weight_decay=0.5,
    ),
    "local": lambda: make(
        images((0.0, 1.0)),
        local(2, stride=2, padding=1),
        local(3, kernel=4, stride=3),
        convolution(4, "sine", kernel=2, padding=0),
        dense(3, "tanh"),
        skips=[(0, 2)],
        cut=0.2,
        optimizer="sgd",
    ),
    "residual block": lambda: make(
        PreparedData(load_builtin("moons")),
        dense(4),
        of_kind("layer-norm", 1, "linear"),
        dense(2, "relu"),
        dense(4, "linear"),
        replace(of_kind("layer-norm", 1, "linear"), activation="tanh"),
        dense(2, "softmax"),
        skips=[Skip(1, 4, "residual"), Skip(2, 5, "residual"), Skip(0, 3, "residual"), Skip(3, 5)],
        off=[(1, 2)],
        optimizer="sgd",
        weight_decay=0.3,
    ),
    "residual maps": lambda: make(
        images((-1.0, 1.0)),
        convolution(4, "tanh", stride=2),
        of_kind("layer-norm", 1, "linear"),
        convolution(4, "tanh"),
        dense(3, "softmax"),
        skips=[Skip(1, 3, "residual")],
        optimizer="sgd",
        weight_decay=0.3,
    ),
    "no data": lambda: make(None, dense(4), dense(2, "logistic")),
}


def _with_layer(layer):
    """After a convolution, so that the gradient has to pass through it."""
    return make(
        images((-1.0, 1.0)), convolution(3, "tanh", stride=2), layer, dense(3, "softmax"), optimizer="sgd"
    )


def _on_points(hidden="tanh", output="softmax", **settings):
    settings = {"optimizer": "sgd", "learning_rate": 0.01, "weight_decay": 0.3} | settings
    return make(
        PreparedData(load_builtin("clusters", Generated(24))), dense(4, hidden), dense(4, output), **settings
    )


def _several_targets():
    dataset = table(()).dataset
    schema = replace(dataset.schema, output=Values(HOSTILE[:2]))
    targets = np.column_stack([dataset.targets, np.linspace(0, 0.01, 60)])
    data = PreparedData(replace(dataset, schema=schema, inputs=dataset.inputs.round(), targets=targets))
    return make(data, dense(4), dense(2, "linear"), **SQUARED)


# Built from the engine's tables, so whatever is added to one of those is tested without an entry here.
_USUAL = {kind.name: of_kind(kind.name, 2, "tanh") for kind in HIDDEN_KINDS}
EVERY_KIND = {
    **{name: partial(_with_layer, layer) for name, layer in _USUAL.items()},
    **{
        f"{name}, padded": partial(_with_layer, replace(layer, kernel=3, stride=2, padding=1))
        for name, layer in _USUAL.items()
        if layer.has("kernel")
    },
    **{
        name: partial(_on_points, name if name in HIDDEN_ACTIVATIONS else "tanh", name, **SQUARED)
        for name in ACTIVATIONS
    },
    **{
        f"{loss}, {output}": partial(_on_points, output=output, loss=loss)
        for loss in LOSSES
        for output in ("softmax", "logistic", "linear")
    },
    **{name: partial(_on_points, optimizer=name) for name in OPTIMIZERS},
    "several targets": _several_targets,
}


def lopsided(*counts):
    """A table of overlapping blobs, with that many rows in each class."""
    labels = np.repeat(np.arange(len(counts)), counts)
    rows = np.random.default_rng(0).normal(labels[:, None], 1, (len(labels), 2))
    return dataset_from_arrays(rows, labels, None)
