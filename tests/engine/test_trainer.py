from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Perceptron

from nnplayground.data.images.jitter import jitter
from nnplayground.editing.pruning import cut_links
from nnplayground.engine import layers, passes
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.batches import Batches
from nnplayground.engine.inference import backpropagate, predict
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import FULL_BATCH, Settings
from nnplayground.engine.trainer import FLUSH_EVERY, DivergedError, Trainer

IMAGES = np.random.default_rng(0).uniform(-1, 1, (50, 256)).astype(np.float32)
TARGETS = np.eye(3, dtype=np.float32)[np.arange(50) % 3]
CORNERS = np.float32([[0, 0], [0, 1], [1, 0], [1, 1]])


def image_network(frozen=False):
    maps = replace(layers.convolution(2, stride=2), frozen=frozen)
    plan = [layers.image_input(), maps, layers.max_pool(), layers.dense(6), layers.dense(3, "softmax")]
    return initial_network(Architecture.of(plan))


def on_images(network, settings, progress=None):
    return Trainer(network, settings, IMAGES, TARGETS, progress, jitter)


def weights_after(trainer, epochs):
    while trainer.epoch < epochs:
        trainer.advance()
    return trainer.network().parameters


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(passes, "MICRO_BATCH_VALUES", 1400)
    assert passes.micro_batch_rows(image_network().architecture) == 8


@pytest.mark.parametrize("batch_size", [20, FULL_BATCH])
def test_pieces_add_up_to_the_whole_batch(small_pieces, batch_size):
    network = image_network()
    settings = Settings(optimizer="sgd", learning_rate=0.1, batch_size=batch_size)
    found = weights_after(on_images(network, settings), 1)
    batches, size = Batches(IMAGES, TARGETS, settings, None), batch_size or 50
    for start in range(0, 50, size):
        gradient = backpropagate(
            network, *batches.block(0, start, start + size).gathered(), settings.loss
        ).gradient
        network = network.with_parameters(network.parameters - 0.1 * gradient)
    np.testing.assert_allclose(found, network.parameters, atol=1e-6)


def test_an_epoch_uses_each_row_once_and_in_a_new_order():
    numbers = np.arange(50.0)[:, None]
    batches = Batches(numbers, -numbers, Settings(batch_size=7), None)
    (first, answers), (second, _) = batches.block(0, 0, 50).gathered(), batches.block(1, 0, 50).gathered()
    assert sorted(first[:, 0]) == sorted(second[:, 0]) == list(range(50))
    assert (answers == -first).all() and (first != second).any()


@pytest.mark.parametrize("batch_size", [1, 3, 20, FULL_BATCH])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_pace_and_pauses_change_nothing(small_pieces, optimizer, batch_size):
    settings = Settings(
        optimizer=optimizer,
        batch_size=batch_size,
        weight_decay=0.01,
        dropout=0.3,
        jitter=1,
        schedule="cosine",
        schedule_epochs=2,
    )
    flat_out = weights_after(on_images(image_network(), settings), 2)
    rng = np.random.default_rng(0)
    trainer = on_images(image_network(), settings)
    while trainer.epoch < 2:
        trainer.advance(rng.integers(1, 4))
        if rng.random() < 0.2:  # in the middle of a large batch too
            trainer = on_images(trainer.network(), settings, trainer.progress())
    np.testing.assert_array_equal(trainer.network().parameters, flat_out)


@pytest.mark.parametrize("change", [{"seed": 1}, {"dropout": 0.3}, {"jitter": 1}])
def test_chance_has_an_effect(change):
    plain, changed = (weights_after(on_images(image_network(), Settings(**each)), 1) for each in ({}, change))
    assert not np.allclose(plain, changed)


def test_dropout_keeps_the_mean_signal():
    plan = [layers.inputs(1), layers.dense(1, "linear", False), layers.dense(1, "linear")]
    network = Network(Architecture.of(plan), np.array([1.0, 1.0, 0.0]))
    settings = Settings("squared-error", "sgd", 1.0, FULL_BATCH, dropout=0.25)
    _, weight, bias = weights_after(Trainer(network, settings, np.ones((4000, 1)), np.zeros((4000, 1))), 1)
    # The hidden unit sends 4/3 three times in four, and otherwise 0: its mean is 1 and its mean square 4/3.
    assert (-bias, 1 - weight) == pytest.approx((1, 4 / 3), rel=0.03)


def test_training_leaves_the_networks_it_was_given_and_gave_out_alone():
    network = image_network()
    trainer = on_images(network, Settings())
    snapshot = trainer.network()
    weights_after(trainer, 1)
    assert (network.parameters == image_network().parameters).all()
    assert (snapshot.parameters == network.parameters).all()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_cut_links_stay_zero_and_frozen_layers_stay_put(optimizer):
    settings = Settings(optimizer=optimizer, learning_rate=0.01, batch_size=10, weight_decay=0.1, l1=0.01)
    warmed_up = on_images(image_network(), settings)  # so that the optimizer remembers them moving
    weights_after(warmed_up, 1)
    cut = np.arange(20, 200, 7)
    before = cut_links(image_network(frozen=True).with_parameters(warmed_up.network().parameters), cut)
    after = weights_after(on_images(before, settings, warmed_up.progress()), 3)
    maps = before.architecture.connections[0]
    fixed = np.r_[before.architecture.weight_spans[maps], cut, before.architecture.bias_spans[1]]
    assert not after[cut].any()
    assert np.flatnonzero(after == before.parameters).tolist() == fixed.tolist()


def lone_step_neuron(weights):
    return Network(Architecture.of([layers.inputs(2), layers.dense(1, "step")]), np.array(weights))


@pytest.mark.parametrize("loss", ["squared-error", "cross-entropy"])
def test_a_lone_step_neuron_follows_the_perceptron_rule(loss):
    rows = np.random.default_rng(0).normal(size=(40, 2))
    classes = (rows.sum(axis=1, keepdims=True) > 0.5).astype(float)
    settings = Settings(loss, "sgd", 0.1, batch_size=1)
    found = weights_after(Trainer(lone_step_neuron([0.3, -0.2, 0.05]), settings, rows, classes), 1)
    rows, classes = Batches(rows, classes, settings, None).block(0, 0, 40).gathered()
    oracle = Perceptron(eta0=0.1, max_iter=1, tol=None, shuffle=False)
    oracle.fit(rows, classes[:, 0], coef_init=[[0.3, -0.2]], intercept_init=[0.05])
    np.testing.assert_allclose(found, [*oracle.coef_[0], *oracle.intercept_])


def test_the_perceptron_rule_learns_nand():
    nand = np.float32([[1], [1], [1], [0]])
    trainer = Trainer(
        lone_step_neuron([0.0] * 3), Settings(optimizer="sgd", learning_rate=0.1, batch_size=1), CORNERS, nand
    )
    weights_after(trainer, 30)
    np.testing.assert_array_equal(predict(trainer.network(), CORNERS), nand)


@pytest.mark.parametrize(("rate", "batch_size"), [(0.03, 1), (1e6, 1), (2, 20), (2, FULL_BATCH)])
def test_divergence_leaves_the_last_sound_weights(small_pieces, rate, batch_size):
    network = initial_network(Architecture.of([layers.inputs(256), layers.dense(3, "linear")]))
    settings = Settings("squared-error", "sgd", rate, batch_size)
    fast, slow = on_images(network, settings), on_images(network, settings)
    with pytest.raises(DivergedError, match="diverged"):
        weights_after(fast, 1000)
    with pytest.raises(DivergedError):
        while True:
            last_sound = slow.step, slow.network().parameters
            slow.advance(1)
    for trainer in (fast, slow):
        assert trainer.step == last_sound[0]
        np.testing.assert_array_equal(trainer.network().parameters, last_sound[1])
    assert np.isfinite(last_sound[1]).all()

    calmer = on_images(fast.network(), replace(settings, learning_rate=0.001), fast.progress())
    assert np.linalg.norm(weights_after(calmer, fast.epoch + 3)) < np.linalg.norm(last_sound[1])


def test_the_moments_of_a_dead_unit_reach_zero_instead_of_lingering_as_subnormals():
    network = initial_network(Architecture.of([layers.inputs(2), layers.dense(1, "logistic")]))
    settings = Settings(batch_size=1)
    alive = Trainer(network, settings, CORNERS, CORNERS[:, :1])
    weights_after(alive, 1)
    dead = Trainer(
        alive.network(), settings, np.zeros((FLUSH_EVERY, 2)), np.ones((FLUSH_EVERY, 1)), alive.progress()
    )
    weights_after(dead, 5)
    assert alive.progress().moments[0, :2].all() and not dead.progress().moments[0, :2].any()


def test_a_burst_is_fewer_steps_where_updates_are_dear():
    def steps(width):
        plan = [layers.inputs(256), layers.dense(width), layers.dense(width), layers.dense(3, "softmax")]
        trainer = on_images(initial_network(Architecture.of(plan)), Settings(batch_size=1))
        trainer.advance()
        return trainer.step

    assert steps(4) == 50 and steps(512) < 10
