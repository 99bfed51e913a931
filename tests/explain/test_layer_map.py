"""Maps of layers."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import predict, trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import dense, inputs
from nnplayground.engine.subnetworks import after, can_start_at
from nnplayground.explain.inside.layer_map import decoded_grid_job, layer_map, maps_job, usual_layer


def test_wide_layers_show_principal_components_and_their_share():
    values = np.random.default_rng(0).normal(size=(200, 6)) * [1, 5, 1, 3, 1, 1] + 7
    found, oracle = layer_map(1, values), PCA(2).fit(values)
    assert found.share == pytest.approx(oracle.explained_variance_ratio_.sum())
    np.testing.assert_allclose(np.abs(found.places), np.abs(oracle.transform(values)), atol=1e-9)
    np.testing.assert_allclose(found.place_of(found.activations_at(found.places)), found.places, atol=1e-9)


def test_the_map_stands_still_when_two_components_swap():
    values = np.linalg.qr(np.random.default_rng(0).normal(size=(200, 4)))[0] * 14
    first = layer_map(1, values * [3.05, 3, 1, 1])
    second = layer_map(1, values * [3, 3.05, 1, 1], first)
    assert np.abs(second.places - first.places).max() < 0.3 and second.ranges == first.ranges


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (2, 3), (3, 300), (50, 2)])
@pytest.mark.parametrize("value", [0.0, 1e30])
def test_few_rows_and_constant_layers_still_make_a_map(shape, value):
    found = layer_map(1, np.full(shape, value))
    assert np.isfinite(found.places).all() and all(low < high for low, high in found.ranges)


def separation(maps, layer):
    places, labels = maps.layers[layer].places[:600], maps.dataset.labels[maps.rows[:600]]
    distances = np.square(places[:, None] - places).sum(axis=2) + 1e9 * np.eye(600)
    return np.mean(labels[distances.argmin(axis=1)] == labels)


def test_classes_draw_apart_with_depth_and_with_training():
    model = api.load("draw")
    trained, fresh = finish(maps_job(model.checkpoint)), finish(maps_job(model.reset().checkpoint))
    assert separation(trained, 2) > max(separation(trained, 0), separation(fresh, 2)) + 0.15


def test_an_autoencoders_map_is_its_middle_and_decodes_as_the_network_does():
    now = api.load("autoencoder").checkpoint
    maps, layer = finish(maps_job(now)), usual_layer(now)
    signals = trace(now.network, now.data.dataset.inputs[maps.rows[:20]])
    np.testing.assert_allclose(maps.layers[layer].places[:20], signals.a[layer], atol=1e-4)
    decoder = after(now.network, layer)
    np.testing.assert_allclose(predict(decoder, signals.a[layer]), signals.outputs, atol=1e-5)
    (left, right), (low, high) = maps.layers[layer].ranges
    top_left = np.array([[left + (right - left) / 8, high - (high - low) / 4]])
    grid = finish(decoded_grid_job(maps, layer, 4, 2))
    np.testing.assert_allclose(grid[0, 0], predict(decoder, top_left)[0], atol=1e-5)


def test_a_skip_over_a_layer_stops_decoding_there_and_one_from_it_is_kept():
    plan = Architecture.of([inputs(3), dense(2), dense(4), dense(3)], [(1, 3)])
    network = initial_network(plan, 0, "default")
    signals = trace(network, np.eye(3))
    assert [can_start_at(plan, layer) for layer in range(4)] == [False, True, False, False]
    np.testing.assert_allclose(predict(after(network, 1), signals.a[1]), signals.outputs, atol=1e-6)


@pytest.mark.parametrize("name", ["tanh", "relu"])
def test_a_place_is_decoded_from_values_that_the_neurons_can_send(name):
    rng, activation = np.random.default_rng(0), ACTIVATIONS[name]
    values = activation(rng.normal(size=(500, 2)) @ rng.normal(size=(2, 8)))
    found = layer_map(1, values, bounds=activation.bounds)
    codes = found.activations_at(np.vstack([found.places, 10 * found.places]))
    assert activation.bounds[0] <= codes.min() and codes.max() <= activation.bounds[1]
    np.testing.assert_allclose(found.place_of(codes[:500]), found.places, atol=0.05 * np.ptp(found.places))
