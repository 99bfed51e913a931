"""Gradient steps on the pixels."""

from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import predict, trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import convolution, dense, image_input, local, max_pool
from nnplayground.explain.drawings.saliency import lead
from nnplayground.explain.inside.fooling import (
    attack_job,
    lead_gradient,
    maximise_activation_job,
    sum_gradient,
    with_noise,
)

PLANS = {
    "dense with a skip": ([replace(dense(6), off=(1,)), dense(5, "relu"), dense(4, "softmax")], [(0, 2)]),
    "maps": ([convolution(2, "tanh"), max_pool(), local(), dense(3, "logistic")], []),
    "one output": ([dense(4), dense(1, "logistic")], []),
}


def network_of(layers, skips=()):
    made = initial_network(Architecture.of([image_input(), *layers], skips), 0, "default")
    noise = np.random.default_rng(0).normal(0, 0.1, made.architecture.size)
    return made.with_parameters(made.parameters + noise)


def differences(function, pixels):
    steps = 1e-6 * np.eye(len(pixels))
    return (function(pixels + steps) - function(pixels - steps)) / 2e-6


def rms(change):
    return np.linalg.norm(change, axis=-1) / 16


@pytest.mark.parametrize("name", PLANS)
def test_pixel_gradients_match_finite_differences(name):
    network, pixels = network_of(*PLANS[name]), np.random.default_rng(1).uniform(-1, 1, 256)
    for target in 0, 1:
        expected = differences(lambda rows, at=target: lead(trace(network, rows).z[-1], at), pixels)
        assert expected.any()
        np.testing.assert_allclose(lead_gradient(network, target)(pixels), expected, atol=1e-7)
    for layer, shape in list(enumerate(network.architecture.shapes))[1:]:
        unit = shape.units // 3
        expected = differences(lambda rows, at=layer, n=unit: trace(network, rows).z[at][:, n], pixels)
        np.testing.assert_allclose(sum_gradient(network, layer, unit)(pixels), expected, atol=1e-7)


def test_for_a_straight_boundary_the_change_is_the_distance_to_it():
    network = network_of([dense(1, "logistic")])
    weights = network.parameters[:-1]
    original = -0.2 * weights / rms(weights) / 4 + 0.01
    distance = -(weights @ original + network.parameters[-1]) / np.linalg.norm(weights) / 16
    attack = finish(attack_job(network, original, 1))
    assert attack.fooled and 0.02 < distance <= attack.sizes[-1] <= distance + 0.0041


def test_the_shipped_network_is_fooled_but_not_by_noise_and_no_weight_changes():
    now = api.load("draw").checkpoint
    before, images = now.network.parameters.copy(), now.data.inputs("test")[:6]
    for image, said in zip(images, predict(now.network, images).argmax(axis=1), strict=True):
        target = (said + 3) % 10
        attack = finish(attack_job(now.network, image, target))
        answers = predict(now.network, attack.images).argmax(axis=1)
        assert attack.fooled and answers[-1] == target and target not in answers[:-1]
        assert np.abs([attack.images, attack.noisy]).max() <= 1
        assert (np.diff(attack.sizes) > 0).all()
        np.testing.assert_allclose(rms(attack.noisy - image), rms(attack.images - image), atol=1e-5)
        assert predict(now.network, attack.noisy[-1:]).argmax() == said
    finish(maximise_activation_job(now.network, 2, 5))
    np.testing.assert_array_equal(now.network.parameters, before)


def test_nothing_is_claimed_without_a_gradient_or_a_wrong_answer():
    network, pixels = network_of([dense(4, "step"), dense(3, "softmax")]), np.zeros(256)
    for target in range(3):
        attack = finish(attack_job(network, pixels, target))
        assert not attack.fooled and len(attack.images) == 1


def test_a_first_layer_neuron_wants_ink_on_its_positive_weights():
    network = network_of([dense(3, "relu"), dense(2, "softmax")])
    weights, found = (
        network.weights(network.architecture.incoming[1][0])[2],
        finish(maximise_activation_job(network, 1, 2)),
    )
    assert (found.images[0] == -1).all() and (np.diff(found.z) > 0).all()
    np.testing.assert_array_equal(found.images[-1] > -1, weights > 0)
    np.testing.assert_allclose(found.z, found.images @ weights + network.biases(1)[2], atol=1e-5)


def test_noise_keeps_its_size_on_blank_paper():
    sizes = np.array([0, 0.01, 0.5, 1])
    noisy = with_noise(np.full(256, -1.0), sizes, np.random.default_rng(0))
    np.testing.assert_allclose(rms(noisy + 1), sizes, atol=1e-5)
