import numpy as np
import pytest

from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import dense, inputs
from nnplayground.explain.response import response

ROWS = np.random.default_rng(0).normal(size=(40, 2)).astype(np.float32)


def network_with(activation):
    return initial_network(Architecture.of([inputs(2), dense(3, activation), dense(4, "softmax")]))


@pytest.mark.parametrize("scale", [1, 1e30])
@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_the_probe_and_every_row_are_in_view(activation, scale):
    network = network_with(activation)
    network = network.with_parameters(network.parameters * np.float32(scale))
    probe = trace(network, 9 * ROWS[:1])
    for layer in range(3):
        found = response(network, layer, 1, probe, trace(network, ROWS))
        assert found.z[0] < found.probe[0] < found.z[-1]
        assert found.probe[:2] == pytest.approx((probe.z[layer][0, 1], probe.a[layer][0, 1]), 1e-4, 1e-6)
        assert found.counts.sum() == len(ROWS)
        assert np.isfinite([found.value, found.derivative]).all()


def test_softmax_is_drawn_with_the_other_outputs_held():
    network = network_with("tanh")
    probe = trace(network, ROWS[:1])
    found = response(network, 2, 1, probe, trace(network, ROWS))
    others = np.exp(probe.z[2][0, [0, 2, 3]]).sum()
    np.testing.assert_allclose(found.value, np.exp(found.z) / (np.exp(found.z) + others), 1e-5)
    np.testing.assert_allclose(
        found.derivative, np.exp(found.z) * others / (np.exp(found.z) + others) ** 2, 1e-5
    )
