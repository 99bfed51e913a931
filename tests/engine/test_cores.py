"""Work that is split for several cores, and Winograd's convolution, against the plain passes."""

import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from nnplayground.data.images.jitter import jitter
from nnplayground.engine import layers, threads
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.batches import Dropout
from nnplayground.engine.inference import backpropagate, predict, trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers.winograd import Winograd
from nnplayground.engine.passes import micro_batch_rows
from nnplayground.engine.settings import FULL_BATCH, Settings
from nnplayground.engine.trainer import DivergedError, Trainer
from nnplayground.project.examples import EXAMPLES

IMAGES = np.random.default_rng(0).uniform(-1, 1, (150, 256)).astype(np.float32)
TARGETS = np.eye(10, dtype=np.float32)[np.arange(150) % 10]
CONVOLUTION = EXAMPLES["convolution"].layers
WIDE = layers.dense(501), layers.dense(500), layers.dense(10, "softmax")


def network_of(plan, dtype=np.float32):
    network = initial_network(Architecture.of([layers.image_input(), *plan]))
    return network.with_parameters(network.parameters.astype(dtype))


@pytest.fixture
def with_cores(monkeypatch):
    """Stands in for a computer with that many."""
    controller, _ = threads._controller()

    def use(count):
        monkeypatch.setattr(threads, "_controller", lambda: (controller, count))
        monkeypatch.setattr(threads.os, "cpu_count", lambda: count)
        return threads.use_cores()

    return use


@pytest.mark.parametrize(("plan", "batch_size"), [(CONVOLUTION, 90), (WIDE, 140)])
def test_any_number_of_cores_gives_the_same_bits(with_cores, monkeypatch, plan, batch_size):
    def in_turn(parts, real=threads.run_all):
        used.add(threading.current_thread())
        real(parts)

    monkeypatch.setattr(threads, "run_all", in_turn)
    settings, before, results = (
        Settings(batch_size=batch_size, dropout=0.2, jitter=1),
        threading.enumerate(),
        [],
    )
    for count in (1, 2, 3, 8):
        used, trainer = set(), Trainer(network_of(plan), settings, IMAGES, TARGETS, None, jitter)
        with threadpool_limits(min(count, 2)), with_cores(count):
            assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} == {1}
            while not trainer.epoch:
                trainer.advance()
                assert set(threading.enumerate()) <= set(before)
            results.append(np.r_[trainer.network().parameters, predict(trainer.network(), IMAGES).ravel()])
        assert (len(used) > 1) == (count > 1)
        np.testing.assert_array_equal(results[-1], results[0])


def test_a_batch_of_the_convolution_has_a_part_for_each_of_four_cores():
    assert EXAMPLES["convolution"].settings.batch_size == 4 * micro_batch_rows(
        network_of(CONVOLUTION).architecture
    )


def test_small_networks_start_no_threads(with_cores, monkeypatch):
    monkeypatch.setattr(threads, "ThreadPoolExecutor", None)
    for name in ("net-5", "draw"):
        trainer = Trainer(network_of(EXAMPLES[name].layers), EXAMPLES[name].settings, IMAGES, TARGETS)
        with with_cores(4):
            trainer.advance()
        assert trainer.step


@pytest.mark.filterwarnings("error")
def test_divergence_on_other_threads_is_reported_as_usual(with_cores):
    network = network_of(CONVOLUTION)
    huge = network.with_parameters(network.parameters * 1e12)
    with with_cores(2), pytest.raises(DivergedError):
        Trainer(huge, Settings(batch_size=64), IMAGES, TARGETS).advance()


@pytest.mark.parametrize(
    ("plan", "by_winograd"),
    [
        (CONVOLUTION, True),
        ((layers.convolution(16, "tanh", 3, 1, 0), layers.convolution(17, padding=0), WIDE[-1]), True),
        ((layers.convolution(16, "tanh", 3, 1, 0), layers.convolution(17, padding=2), WIDE[-1]), True),
        ((layers.convolution(16, "tanh", 4, 1, 0), layers.convolution(16), WIDE[-1]), True),  # part of a tile
        ((layers.convolution(16, "tanh", 8, 1, 0), layers.convolution(16, padding=2), WIDE[-1]), True),
        (WIDE, False),
    ],
)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 2e-3)])
def test_a_step_follows_the_plain_gradient(with_cores, monkeypatch, plan, by_winograd, dtype, tolerance):
    network, rows, planned = network_of(plan, dtype), 24 if by_winograd else 150, []
    monkeypatch.setattr(
        Winograd, "forward", lambda self, real=Winograd.forward: planned.append(1) or real(self)
    )
    pieces = np.split(np.arange(rows), 6)  # too small to be split
    expected = np.mean(
        [backpropagate(network, IMAGES[each], TARGETS[each], "cross-entropy").gradient for each in pieces],
        axis=0,
    )
    assert not planned
    settings = Settings(optimizer="sgd", learning_rate=1, batch_size=FULL_BATCH)
    trainer = Trainer(network, settings, IMAGES[:rows], TARGETS[:rows])
    with with_cores(2):
        while not trainer.step:
            trainer.advance()
    assert bool(planned) == by_winograd
    found = network.parameters - trainer.network().parameters
    np.testing.assert_allclose(found, expected, atol=tolerance * np.abs(expected).max())


def test_dropout_depends_on_the_place_in_the_run_and_not_on_how_it_is_split():
    settings = Settings(dropout=0.3, seed=5)
    whole, jumping = Dropout(settings, 1, 37), Dropout(settings, 1, 37)
    masks = np.array([whole.kept(step, 64) for step in range(100)])
    for step, first in ((70, 48), (3, 16), (3, 0), (99, 32)):
        np.testing.assert_array_equal(jumping.kept(step, 16, first), masks[step, first : first + 16])
    assert masks.mean() == pytest.approx(0.7, abs=0.005)
    other_layer = np.array([Dropout(settings, 2, 37).kept(step, 64) for step in range(100)])
    for one, other in ((masks[1:], masks[:-1]), (masks[:, 1:], masks[:, :-1]), (masks, other_layer)):
        assert abs(np.corrcoef(one.ravel(), other.ravel())[0, 1]) < 0.01


def test_a_trace_is_not_overwritten_by_the_next_of_its_shape():
    network = network_of([layers.dense(5), layers.dense(10, "softmax")])
    first = trace(network, IMAGES[:3])
    trace(network.with_parameters(-network.parameters), IMAGES[3:6])
    hidden = np.tanh(IMAGES[:3] @ network.weights(network.architecture.connections[0]).T)
    np.testing.assert_array_equal(first.a[0], IMAGES[:3])
    np.testing.assert_allclose(first.a[1], hidden, atol=1e-5)
