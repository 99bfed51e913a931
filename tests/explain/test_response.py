import numpy as np
import pytest

from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import dense, inputs
from nnplayground.explain.inside.response import response

ROWS = np.random.default_rng(0).normal(size=(40, 2)).astype(np.float32)


def network_with(activation):
    return initial_network(Architecture.of([inputs(2), dense(3, activation), dense(4, "softmax")]))


@pytest.mark.parametrize("scale", [1, 1e30])
@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_the_range_stays_near_six_and_far_rows_are_counted_at_its_edges(activation, scale):
    network = network_with(activation)
    network = network.with_parameters(network.parameters * np.float32(scale))
    probe = trace(network, 9 * ROWS[:1])
    for layer in range(3):
        found = response(network, layer, 1, probe, trace(network, ROWS))
        z = trace(network, ROWS).z[layer][:, 1]
        assert found.z[-1] - found.z[0] == 12
        assert found.probe == probe.z[layer][0, 1]
        assert found.shares.sum() == pytest.approx(1)
        assert found.shares[[0, -1]] == pytest.approx([np.mean(z < found.z[0]), np.mean(z >= found.z[-1])])
        assert float(found.reading[1].replace("−", "-")) == pytest.approx(
            probe.a[layer][0, 1], 1e-2, 1e-3
        ) or (
            scale > 1 and (layer == 2 or activation == "sine")  # float32 itself has no digits left there
        )
        assert np.isfinite([found.value(found.z), found.derivative(found.z)]).all()


def test_softmax_is_drawn_with_the_other_outputs_held():
    network = network_with("tanh")
    probe = trace(network, ROWS[:1])
    found = response(network, 2, 1, probe, trace(network, ROWS))
    others = np.exp(probe.z[2][0, [0, 2, 3]]).sum()
    np.testing.assert_allclose(found.value(found.z), np.exp(found.z) / (np.exp(found.z) + others), 1e-4)
    np.testing.assert_allclose(
        found.derivative(found.z), np.exp(found.z) * others / (np.exp(found.z) + others) ** 2, 1e-4
    )
