import numpy as np
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate
from nnplayground.engine.initializers import STARTS, initial_network
from nnplayground.engine.layers import Skip, convolution, dense, image_input, inputs, max_pool, of_kind
from nnplayground.engine.network import Network

NORM = of_kind("layer-norm", 1, "linear")
BLOCK = Architecture.of(
    [inputs(3), dense(5), NORM, dense(4, "relu"), dense(5, "linear"), dense(3, "softmax")],
    [Skip(1, 4, "residual")],
)


def test_a_block_equals_pytorchs():
    torch = pytest.importorskip("torch")
    functional, rng = torch.nn.functional, np.random.default_rng(0)
    network, rows = Network(BLOCK, rng.normal(size=BLOCK.size)), rng.normal(size=(3, 3))
    found = backpropagate(network, rows, np.eye(3), "cross-entropy")

    vector, x = (torch.tensor(each, requires_grad=True) for each in (network.parameters, rows))
    w1, w3, w4, w5, b1, gains, b2, b3, b4, b5 = vector.split([15, 20, 20, 15, 5, 5, 5, 4, 5, 3])
    a = functional.linear(x, w1.view(5, 3), b1).tanh()
    inner = functional.linear(functional.layer_norm(a, [5], gains, b2), w3.view(4, 5), b3).relu()
    logits = functional.linear(a + functional.linear(inner, w4.view(5, 4), b4), w5.view(3, 5), b5)
    functional.cross_entropy(logits, torch.arange(3)).backward()
    np.testing.assert_allclose(found.trace.z[-1], logits.detach().numpy(), atol=1e-12)
    np.testing.assert_allclose(found.gradient, vector.grad.numpy(), atol=1e-12)
    np.testing.assert_allclose(found.delta[0], x.grad.numpy(), atol=1e-12)


@pytest.mark.parametrize("start", STARTS)
def test_gains_start_at_1_and_do_not_decay(start):
    others = initial_network(BLOCK, start=start).parameters[BLOCK.weight_count :]
    assert others.tolist() == [0] * 5 + [1] * 5 + [0] * 17


def test_a_residual_between_maps_has_no_weights():
    plan = [image_input(8), *[convolution(4)] * 3, dense(1)]
    plain, residual, weighted = (
        Architecture.of(plan, s).size for s in ([], [Skip(1, 3, "residual")], [(1, 3)])
    )
    assert (residual - plain, weighted - plain) == (0, 65_536)


@pytest.mark.parametrize(
    ("plan", "skips", "reason"),
    [
        ([inputs(2), dense(3), dense(4), dense(1)], [Skip(0, 2, "residual")], "would be 2 and 4"),
        (
            [image_input(8), convolution(4), max_pool(), convolution(4), dense(1)],
            [Skip(1, 3, "residual")],
            "would be 4×8×8 and 4×4×4",
        ),
        ([inputs(2), dense(2), dense(2)], [Skip(0, 2, "residual"), Skip(0, 2)], "already have"),
        ([inputs(2), dense(2), dense(2)], [Skip(0, 2, "gated")], "no kind of layer called “gated”"),
        ([inputs(2), dense(1), NORM, dense(1)], [], "at least two"),
    ],
)
def test_what_cannot_work_is_explained(plan, skips, reason):
    with pytest.raises(PlaygroundError, match=reason):
        Architecture.of(plan, skips)
