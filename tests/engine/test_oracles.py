"""The engine against scikit-learn, SciPy, PyTorch and plain loops."""

import numpy as np
import pytest
from scipy import special
from sklearn.neural_network import MLPClassifier, MLPRegressor

from nnplayground.engine import layers
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate, predict, trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import PADDING
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.network import Network

IMAGE_LAYERS = [
    layers.convolution(3, "tanh"),
    layers.convolution(1, "tanh", kernel=1, padding=0),
    layers.convolution(2, "tanh", kernel=4, padding=3),
    layers.convolution(3, "tanh", kernel=3, stride=2, bias_per_unit=True),
    layers.convolution(2, "tanh", kernel=2, stride=3),
    layers.convolution(2, "tanh", kernel=6, padding=0),
    layers.convolution(2, "tanh", kernel=9, stride=5, padding=2),
    layers.local(2, "tanh", kernel=3, stride=2, padding=1),
    layers.local(1, "tanh", kernel=2, stride=2),
    layers.max_pool(),
    layers.max_pool(4, 4),
    layers.max_pool(3, 2, 1),
    layers.max_pool(2, 1),
    layers.average_pool(),
    layers.average_pool(3, 1, 1),
]
each_image_layer = pytest.mark.parametrize(
    "layer", IMAGE_LAYERS, ids=lambda layer: f"{layer.kind}-{layer.kernel}-{layer.stride}-{layer.padding}"
)


def random_network(*plan):
    architecture = Architecture.of(plan)
    return Network(architecture, np.random.default_rng(0).normal(0, 0.4, architecture.size))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("hidden", ["linear", "logistic", "tanh", "relu"])
@pytest.mark.parametrize(("outputs", "activation"), [(3, "softmax"), (1, "logistic"), (1, "linear")])
def test_predictions_equal_scikit_learns(hidden, outputs, activation):
    rows = np.random.default_rng(0).normal(size=(30, 4))
    kind = MLPRegressor if activation == "linear" else MLPClassifier
    model = kind(
        hidden_layer_sizes=(6, 5), activation=hidden.replace("linear", "identity"), max_iter=3, random_state=0
    )
    model.fit(rows, np.arange(30) % max(outputs, 2))
    network = random_network(
        layers.inputs(4), layers.dense(6, hidden), layers.dense(5, hidden), layers.dense(outputs, activation)
    )
    for connection, w, b in zip(
        network.architecture.connections, model.coefs_, model.intercepts_, strict=True
    ):
        network.weights(connection)[...], network.biases(connection.target)[...] = w.T, b
    expected = (
        model.predict(rows)[:, None] if kind is MLPRegressor else model.predict_proba(rows)[:, -outputs:]
    )
    np.testing.assert_allclose(predict(network, rows), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "oracle", "tolerance"),
    [
        ("step", lambda z: np.heaviside(z, 0), 0),
        ("logistic", special.expit, 1e-6),
        ("leaky-relu", lambda z: np.where(z > 0, z, z / 100), 1e-6),
        ("gelu", lambda z: z * special.ndtr(z), 1e-3),  # ours is the tanh form
        ("sine", np.sin, 1e-6),
        ("softmax", lambda z: special.softmax(z, axis=-1), 1e-6),
    ],
)
@pytest.mark.parametrize("shape", [(12,), (4, 3), (2, 3, 2)])
def test_activations_from_far_left_to_far_right(name, oracle, tolerance, shape):
    z = np.array([-1e4, -200, -5, -2, -0.5, 0, 0.5, 2, 5, 200, 1e4, 1e4], np.float32).reshape(shape)
    np.testing.assert_allclose(ACTIVATIONS[name](z), oracle(z), rtol=1e-6, atol=tolerance)


@pytest.mark.parametrize(
    ("activation", "z", "targets", "expected"),
    [
        ("softmax", [5000, -5000, 0], [0, 1, 0], 10_000),
        ("softmax", [5000, -5000, 0], [1, 0, 0], 0),
        ("softmax", [-5000, -5000], [1, 0], np.log(2)),
        ("logistic", [-5000], [1], 5000),
        ("logistic", [5000], [0], 5000),
        ("logistic", [5000], [1], 0),
    ],
)
def test_cross_entropy_is_exact_at_extreme_z(activation, z, targets, expected):
    architecture = Architecture.of([layers.inputs(1), layers.dense(len(z), activation, biases=False)])
    found = backpropagate(
        Network(architecture, np.float32(z)), np.ones((1, 1)), np.float32([targets]), "cross-entropy"
    )
    assert found.loss == pytest.approx(expected)
    np.testing.assert_array_equal(found.gradient, found.trace.outputs[0] - targets)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_loss_and_gradient_is_finite_at_extreme_z(activation, loss):
    architecture = Architecture.of([layers.inputs(1), layers.dense(3, activation, biases=False)])
    network = Network(architecture, np.float32([1e5, -1e5, 0]))
    found = backpropagate(network, np.ones((3, 1)), np.eye(3), loss)
    assert np.isfinite([found.loss, *found.gradient]).all()


def test_squared_error_is_half_the_sum_averaged_over_rows():
    network = Network(
        Architecture.of([layers.inputs(1), layers.dense(2, "linear")]), np.float32([1, 2, 0, 0])
    )
    assert (
        backpropagate(network, np.array([[1], [3]]), np.zeros((2, 2)), "squared-error").loss
        == (2.5 + 22.5) / 2
    )


@each_image_layer
def test_each_unit_is_the_sum_over_its_own_links(layer):
    """The views explain a unit from `sources` and `weight_indices`, which the fast passes do not use."""
    network = random_network(
        layers.image_input(6, 9, 3), layers.convolution(2, "tanh"), layer, layers.dense(2)
    )
    signals = trace(network, np.random.default_rng(1).normal(size=(1, 162)))
    (connection,) = network.architecture.incoming[2]
    of_all = connection.sources(np.arange(connection.target_shape.units)[:, None])
    for unit, z in enumerate(signals.z[2][0]):
        sources = connection.sources(unit)
        assert sources.tolist() == of_all[unit].tolist()
        seen = np.where(sources == PADDING, 0, signals.a[1][0, sources])
        if layer.kind.endswith("pool"):
            expected = seen[sources != PADDING].max() if layer.kind == "max-pool" else seen.mean()
        else:
            weights = network.parameters[network.weight_indices(connection, unit)]
            expected = weights @ seen + network.parameters[network.bias_index(2, unit)]
        assert z == pytest.approx(expected)


def through_torch(torch, network, parameters, images):
    functional, architecture = torch.nn.functional, network.architecture
    maps = images.reshape(-1, *architecture.shapes[0]).permute(0, 3, 1, 2)
    for connection in architecture.connections:
        layer, (height, width, channels) = network.layers[connection.target], connection.target_shape
        w = parameters[architecture.weight_spans[connection]]
        b = parameters[architecture.bias_spans[connection.target]]
        kernel, stride, padding = layer.kernel, layer.stride, layer.padding
        if layer.kind == "dense":
            return functional.linear(maps.permute(0, 2, 3, 1).flatten(1), w.reshape(channels, -1), b)
        if layer.kind.endswith("pool"):
            pool = functional.max_pool2d if layer.kind == "max-pool" else functional.avg_pool2d
            maps = pool(maps, kernel, stride, padding)
            continue
        w = w.reshape(-1, channels, kernel, kernel, maps.shape[1]).permute(0, 1, 4, 2, 3)
        if layer.kind == "convolution":
            z = functional.conv2d(maps, w[0], None, stride, padding)
        else:
            patches = functional.unfold(maps, kernel, padding=padding, stride=stride)
            z = torch.einsum("nkp,pck->ncp", patches, w.flatten(2)).unflatten(2, (height, width))
        biased = z.permute(0, 2, 3, 1).reshape(-1, len(b)) + b
        maps = biased.reshape(-1, height, width, channels).permute(0, 3, 1, 2).tanh()
    raise AssertionError("A network ends in a dense layer.")


@each_image_layer
def test_image_layers_equal_pytorchs(layer):
    torch = pytest.importorskip("torch")
    network = random_network(
        layers.image_input(6, 9, 3), layers.convolution(2, "tanh"), layer, layers.dense(3, "softmax")
    )
    images = np.random.default_rng(1).normal(size=(3, 162))
    images[0] = 0  # blank paper, where max pooling has to break ties
    found = backpropagate(network, images, np.eye(3), "cross-entropy")

    parameters, inputs = (torch.tensor(each, requires_grad=True) for each in (network.parameters, images))
    logits = through_torch(torch, network, parameters, inputs)
    torch.nn.functional.cross_entropy(logits, torch.arange(3)).backward()
    np.testing.assert_allclose(found.trace.z[-1], logits.detach().numpy(), atol=1e-12)
    np.testing.assert_allclose(found.gradient, parameters.grad.numpy(), atol=1e-12)
    np.testing.assert_allclose(found.delta[0], inputs.grad.numpy(), atol=1e-12)


@pytest.mark.parametrize("activation", ["linear", "relu"])
def test_sensible_starts_keep_z_the_same_size_through_deep_networks(activation):
    plan = [layers.inputs(200), *[layers.dense(200, activation)] * 8]
    signals = trace(initial_network(Architecture.of(plan)), np.random.default_rng(0).normal(size=(50, 200)))
    assert 0.5 < signals.z[-1].std() / signals.z[1].std() < 2


def test_starts():
    architecture = Architecture.of([layers.inputs(100), layers.dense(100), layers.dense(2, "softmax")])

    def weights(seed=0, start="default"):
        drawn, biases = np.split(
            initial_network(architecture, seed, start).parameters, [architecture.weight_count]
        )
        assert not biases.any()
        return drawn

    assert weights().std() == pytest.approx(0.1, rel=0.05)
    assert (weights() == weights()).all() and (weights() != weights(seed=1)).all()
    assert not weights(start="zero").any()
    assert np.unique(weights(start="equal")).tolist() == [pytest.approx(0.1)]
    assert weights(start="tiny").std() < 0.001 and weights(start="huge").std() > 1
