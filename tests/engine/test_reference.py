"""The fast passes and the trainer against engine/reference.py."""

from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from nnplayground.engine import layers, reference
from nnplayground.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate
from nnplayground.engine.losses import LOSSES, LossName
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS, SCHEDULES, OptimizerName
from nnplayground.engine.settings import FULL_BATCH, Settings
from nnplayground.engine.trainer import Trainer

ROWS, TARGETS = np.split(np.random.default_rng(0).normal(size=(7, 5)), [3], axis=1)


def network_of(activation):
    plan = [layers.inputs(3), layers.dense(5, activation), layers.dense(4), layers.dense(2, activation)]
    architecture = Architecture.of(plan)
    return Network(architecture, np.random.default_rng(1).normal(0, 0.6, architecture.size))


def by_the_textbook(network):
    """The activations, and the gradient of the squared error laid out like the parameters."""
    dense = []
    for each in network.architecture.connections:
        g = network.activation(each.target)
        dense.append(
            reference.DenseLayer(network.weights(each), network.biases(each.target), g, g.derivative)
        )
    z, a = reference.forward(dense, ROWS)
    weights, biases = zip(*reference.backward(dense, z, a, a[-1] - TARGETS), strict=True)
    return a, np.concatenate([each.ravel() for each in weights + biases])


@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_the_passes_equal_the_textbook(activation):
    network = network_of(activation)
    a, gradient = by_the_textbook(network)
    found = backpropagate(network, ROWS, TARGETS, "squared-error")
    np.testing.assert_allclose(np.hstack(found.trace.a), np.hstack(a), atol=1e-12)
    np.testing.assert_allclose(found.gradient, gradient, atol=1e-12)


@pytest.mark.parametrize(("decay", "l1"), [(0, 0), (0.3, 0), (0, 0.2)])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_training_equals_the_textbook(optimizer, decay, l1):
    assert optimizer in reference.OPTIMIZERS, "Write this optimizer out in engine/reference.py."
    network, rate = network_of("tanh"), 0.02
    settings = Settings("squared-error", optimizer, rate, FULL_BATCH, weight_decay=decay, l1=l1)
    trainer = Trainer(network, settings, ROWS, TARGETS)
    w, m, v = network.parameters, 0, 0
    is_weight = np.arange(len(w)) < network.architecture.weight_count
    direct = OPTIMIZERS[optimizer].decays_directly
    for t in range(1, 21):
        _, g = by_the_textbook(network.with_parameters(w))
        g += is_weight * (l1 * np.sign(w) + (not direct) * decay * w)
        direction, m, v = reference.OPTIMIZERS[optimizer](g, m, v, t)
        w = w - rate * (direction + is_weight * direct * decay * w)
        trainer.advance(1)
    np.testing.assert_allclose(trainer.network().parameters, w, rtol=1e-7)


@pytest.mark.parametrize(
    ("names", "table"), [(layers.LayerKind, layers.KINDS), (LossName, LOSSES), (OptimizerName, OPTIMIZERS)]
)
def test_every_name_has_its_record_in_the_table(names, table):
    assert set(get_args(names)) == set(table)


def test_the_manual_names_every_choice():
    folder = Path(__file__).parents[2] / "docs" / "reference"
    page = "".join((folder / name).read_text("utf-8") for name in ("command-line.md", "training.md"))
    missing = [
        name for name in (*HIDDEN_ACTIVATIONS, *LOSSES, *OPTIMIZERS, *SCHEDULES) if f"`{name}`" not in page
    ]
    assert not missing, "Name these in docs/reference/training.md, or an activation in command-line.md."


@pytest.mark.parametrize("name", HIDDEN_ACTIVATIONS)
def test_an_activations_record_describes_its_function(name):
    g, z = ACTIVATIONS[name], np.linspace(-300, 300, 60_001)
    a = g(z)
    assert np.clip(g.bounds, -2, 2) == pytest.approx(np.clip([a.min(), a.max()], -2, 2), abs=1e-3)
    assert g.periodic == (np.count_nonzero(np.diff(a > 0.5)) > 2)
    if g.saturates_beyond:
        share = g.derivative(np.array([g.saturates_beyond]))[0] / g.derivative(z).max()
        assert share == pytest.approx(0.04, abs=0.005)
