"""Backpropagation against finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.editing import architecture_edits
from nnplayground.engine import layers
from nnplayground.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate, stack_scores_job
from nnplayground.engine.losses import LOSSES, as_loss
from nnplayground.engine.network import Network
from tests.projects import PROJECTS


def assert_gradient_is_right(architecture, loss):
    rng = np.random.default_rng(1)
    network = Network(architecture, rng.normal(0, 0.4, architecture.size))
    inputs = rng.normal(size=(4, network.input_count))
    targets = np.eye(network.output_count)[rng.integers(network.output_count, size=4)]

    def loss_at(parameters, rows):
        return finish(
            stack_scores_job(network.with_parameters(parameters), rows, targets, as_loss(loss), 1.0)
        )[0].loss

    found = backpropagate(network, inputs, targets, loss)
    for index in rng.permutation(architecture.size)[:80]:
        nudge = np.zeros(architecture.size)
        nudge[index] = 1e-6
        derivative = (
            loss_at(network.parameters + nudge, inputs) - loss_at(network.parameters - nudge, inputs)
        ) / 2e-6
        assert found.gradient[index] == pytest.approx(derivative, rel=1e-4, abs=1e-7)
    nudge = 1e-6 * rng.normal(size=inputs.shape)
    change = (loss_at(network.parameters, inputs + nudge) - loss_at(network.parameters, inputs - nudge)) / 2
    assert (found.delta[0] * nudge).sum() == pytest.approx(change, rel=1e-4, abs=1e-12)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation_and_loss(activation, loss):
    hidden = activation if activation in HIDDEN_ACTIVATIONS else "tanh"
    plan = [layers.inputs(3), layers.dense(4, hidden), layers.dense(4, "tanh"), layers.dense(3, activation)]
    assert_gradient_is_right(Architecture.of(plan), loss)


@pytest.mark.parametrize(
    "layer",
    [
        *(layers.of_kind(kind.name, 3, "tanh") for kind in layers.HIDDEN_KINDS),
        *(
            replace(layers.of_kind(kind.name, 2, "tanh"), kernel=3, stride=2, padding=1)
            for kind in layers.HIDDEN_KINDS
            if "kernel" in kind.settings
        ),
        layers.convolution(3, "tanh", kernel=3, stride=2, padding=1, bias_per_unit=True),
        layers.convolution(2, "tanh", kernel=4, padding=0),
        layers.convolution(2, "tanh", kernel=2, stride=3, padding=1),
        layers.local(1, "tanh", kernel=5),
        layers.average_pool(3, 1, 1),
    ],
    ids=lambda layer: f"{layer.kind}-{layer.kernel}-{layer.stride}-{layer.padding}",
)
def test_image_layers(layer):
    plan = [layers.image_input(7, 6, 3), layers.convolution(3, "tanh"), layer, layers.dense(3, "softmax")]
    assert_gradient_is_right(Architecture.of(plan), "cross-entropy")


def test_skips_switched_off_neurons_and_missing_biases():
    plan = [layers.inputs(3), layers.dense(4, biases=False), layers.dense(4), layers.dense(2, "linear")]
    architecture = architecture_edits.switch_neuron(Architecture.of(plan, [(0, 2), (0, 3), (1, 3)]), 1, 2)
    assert_gradient_is_right(architecture, "squared-error")


@pytest.mark.parametrize("name", ["residual block", "residual maps"])
def test_normalisation_and_residuals(name):
    assert_gradient_is_right(PROJECTS[name]().current.network.architecture, "cross-entropy")


def test_a_layer_with_several_matrices(bare_kind):
    plan = [
        layers.inputs(3),
        layers.dense(4),
        layers.of_kind(bare_kind, 5, "tanh"),
        layers.dense(2, "softmax"),
    ]
    assert_gradient_is_right(Architecture.of(plan, [(0, 2)]), "cross-entropy")
