"""Edits of trained examples keep what was learned, and training goes on well after them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from nnplayground import api
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.editing import architecture_edits as change
from nnplayground.engine.editing.pruning import prune
from nnplayground.engine.inference import backpropagate, predict, trace
from nnplayground.engine.layers import dense
from nnplayground.project import edits, recipes
from nnplayground.project.checkpoint import Project
from nnplayground.project.examples import EXAMPLES
from tests.benchmarks.edits import changed, everywhere, noise, possible_edits, score, train


@cache
def trained(name, seed=0):
    example = EXAMPLES[name]
    return (
        example.open().current if example.ships_trained else train(edits.reset(example.recipe(), seed), 500)
    )


def edited(now, function, *arguments, options=None, **fields):
    architecture = function(now.network.architecture, *arguments, **fields)
    return edits.with_architecture(now, architecture, **options or {})


def assert_same_outputs(one, other):
    rows = one.data.inputs("test")[:60]
    np.testing.assert_allclose(predict(one.network, rows), predict(other.network, rows), atol=1e-4)


def scores_by_epoch(now, epochs):
    for _ in range(epochs):
        now = train(now)
        yield score(now)


@pytest.mark.parametrize(("layer", "kernel"), [(2, 5), (1, 7)])
def test_a_larger_kernel_changes_no_output(layer, kernel):
    before = trained("convolution")
    after = edited(before, changed, layer, kernel=kernel)
    assert after.network.layers[layer].padding == kernel // 2
    assert_same_outputs(before, after)


def test_a_longer_stride_keeps_most_answers_and_relearns_at_the_full_rate():
    before = trained("convolution")
    after = edited(before, changed, 1, stride=2)
    rows, labels = before.data.inputs("test")[:300], before.data.answers("test")[:300, 0]
    assert np.mean(predict(after.network, rows).argmax(axis=1) == labels) > 0.8
    assert after.progress.rate.schedule_factor(after.settings, after.epochs) == 1


def test_halving_a_layer_keeps_its_most_useful_neurons():
    before = trained("draw")
    assert score(edited(before, change.resize_layer, 1, 64)) >= 96.5
    first_half = edited(before, change.resize_layer, 1, 64, options={"these_neurons": True})
    assert first_half.network.layers[1].neurons == tuple(range(64))


def test_a_single_map_left_of_the_first_layer_relearns_at_the_full_rate():
    after = edited(trained("convolution"), change.resize_layer, 1, 1)
    assert after.progress.rate.schedule_factor(after.settings, after.epochs) == 1


def test_a_twin_goes_before_a_neuron_of_its_own_kind():
    now = edited(trained("spiral"), change.add_neuron, 1)
    network = now.network.with_parameters(now.network.parameters.copy())
    into, out = (network.weights(each[0]) for each in network.architecture.incoming[1:3])
    into[16], network.biases(1)[16] = into[3], network.biases(1)[3]
    out[:, 16] = out[:, 3] = out[:, 3] / 2
    after = edited(edits.with_weights(now, network), change.resize_layer, 1, 16)
    assert set(range(17)) - set(after.network.layers[1].neurons) in ({3}, {16})
    np.testing.assert_allclose(*(predict(each.network, now.sample(99)) for each in (now, after)), atol=0.01)


def test_without_its_first_hidden_layer_draw_reads_95_percent_an_epoch_later():
    assert score(train(edited(trained("draw"), change.remove_layer, 1))) >= 95


def test_relu_becomes_tanh_by_rescaling_or_by_a_plain_swap():
    before = trained("draw")
    assert score(edited(before, everywhere, "tanh")) >= 93
    swapped = edited(before, everywhere, "tanh", options={"plain_swap": True})
    np.testing.assert_array_equal(swapped.network.parameters, before.network.parameters)


def test_a_network_that_has_learned_nothing_only_gets_the_new_activations_starting_size():
    stalled = train(EXAMPLES["vanishing-gradients"].recipe(), 20)
    after = edited(stalled, everywhere, "relu")
    first = stalled.network.architecture.connections[0]
    np.testing.assert_allclose(
        after.network.weights(first), 2**0.5 * stalled.network.weights(first), rtol=1e-6
    )
    assert score(train(after, 100)) > 90


def test_tanh_and_logistic_convert_exactly_and_go_on_learning():
    before = trained("spiral")
    after = edited(before, everywhere, "logistic")
    assert_same_outputs(before, after)
    assert min(scores_by_epoch(after, 30)) > 95
    back = edited(after, everywhere, "tanh")
    np.testing.assert_allclose(back.network.parameters, before.network.parameters, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_spiral_survives_a_layer_dropped_between_its_two(seed):
    assert min(scores_by_epoch(edited(trained("spiral", seed), change.insert_layer, 2, dense(16)), 30)) > 95


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("autoencoder", "3: remove"),
        ("autoencoder", "3: skip it"),
        ("draw", "sine everywhere"),
        ("net-1", "1: insert dense"),
        ("net-1", "1: insert local"),
        ("rain", "1: switch a neuron off"),
    ],
)
def test_an_edit_that_leaves_much_to_learn_keeps_up_with_reset(name, title):
    before = train(EXAMPLES[name].recipe(), 8) if name == "net-1" else trained(name)
    after = edits.with_architecture(before, dict(possible_edits(before))[title])
    reset = score(train(edits.reset(after)))
    assert score(train(after)) >= reset - noise(before, reset)


@pytest.mark.parametrize("activation", ["relu", "leaky-relu", "gelu"])
def test_a_rectifying_layer_with_room_to_spare_changes_no_answer_and_bends_among_the_data(activation):
    before = briefly_trained("net-1")
    after = edited(before, change.insert_layer, 1, dense(64, activation))
    rows = before.data.inputs("test")
    np.testing.assert_allclose(predict(after.network, rows), predict(before.network, rows), atol=0.1)
    on = (trace(after.network, rows).z[1] > 0).mean(axis=0)
    assert 0.2 < on.min() < on.max() < 0.8


def test_gradient_descent_goes_on_the_more_gently_the_more_a_new_layer_amplifies():
    before = train(EXAMPLES["zip-code"].recipe())
    first, second = (
        edited(before, change.insert_layer, gap, dense(size, "logistic")) for gap, size in ((1, 64), (2, 12))
    )
    assert first.progress.rate.warm_up_to < second.progress.rate.warm_up_to / 2
    assert score(train(first)) > score(before) - 1


def test_a_saturated_layer_is_toned_down_behind_a_new_one_for_gradient_descent_alone():
    before = train(EXAMPLES["zip-code"].recipe(), 6)
    rows = before.sample(300)
    for optimizer, toned_down in (("sgd", True), ("adam", False)):
        start = edits.with_settings(before, optimizer=optimizer)
        after = edited(start, change.insert_layer, 1, dense(256, "tanh"))
        ratio = trace(after.network, rows).z[2].std() / trace(before.network, rows).z[1].std()
        assert ratio < 0.6 if toned_down else ratio == pytest.approx(1, abs=0.05)
        assert score(after) > score(before) - 1


def test_switching_a_neuron_keeps_the_low_rate_that_an_earlier_edit_needs():
    deeper = train(edited(trained("spiral"), change.insert_layer, 2, dense(8)), 20)
    off = edited(deeper, change.switch_neuron, 1, 0)
    assert score(off) < 90 and off.rate <= deeper.rate
    assert min(scores_by_epoch(edited(off, change.switch_neuron, 1, 0), 5)) > 95


def test_cut_links_stay_cut_when_a_layer_is_refitted():
    before = trained("draw")
    before = edits.with_weights(before, prune(before.network, 0.3))
    after = edited(before, change.resize_layer, 1, 96)
    assert 0.2 < after.network.cut.mean() < 0.4 and not after.network.parameters[after.network.cut].any()
    assert score(after) > score(before) - 2


def test_an_edit_reads_no_test_row():
    before = trained("spiral")
    inputs = before.data.dataset.inputs.copy()
    inputs[before.data.rows["test"]] = 0
    blind = replace(before, data=replace(before.data, dataset=replace(before.data.dataset, inputs=inputs)))
    one, other = (edited(each, change.resize_layer, 1, 5).network for each in (before, blind))
    np.testing.assert_array_equal(one.parameters, other.parameters)


def test_the_optimizers_averages_follow_their_weights():
    before = trained("spiral")
    after = edited(before, change.add_neuron, 1)
    assert after.progress.updates == before.progress.updates
    for old, new in zip(before.progress.moments, after.progress.moments, strict=True):
        old, new = before.network.with_parameters(old), after.network.with_parameters(new)
        for pair in zip(old.architecture.connections, new.architecture.connections, strict=True):
            np.testing.assert_array_equal(new.weights(pair[1])[:16, :16], old.weights(pair[0]))
        np.testing.assert_array_equal(new.biases(1)[:16], old.biases(1))


def test_momentum_is_rescaled_as_the_gradient_is():
    def gradient(now):
        targets = now.data.targets("train", 1)
        return backpropagate(now.network, now.data.inputs("train"), targets, now.settings.loss).gradient

    before = edits.with_settings(trained("spiral"), optimizer="momentum")
    before = replace(before, progress=replace(before.progress, moments=gradient(before)[None]))
    after = edited(before, everywhere, "logistic")
    np.testing.assert_allclose(after.progress.moments[0, :32], gradient(after)[:32], rtol=0.02, atol=1e-7)


def test_a_warm_up_is_the_same_across_saving_and_pausing(tmp_path):
    start = edited(trained("spiral"), change.insert_layer, 2, dense(16))
    api.Model(Project("", train(start, 3))).save(tmp_path / "paused.nnp")
    paused = api.load(tmp_path / "paused.nnp").checkpoint
    assert start.rate < paused.rate < start.settings.learning_rate
    np.testing.assert_array_equal(train(paused, 4).network.parameters, train(start, 7).network.parameters)


def test_the_trainer_steps_at_the_rate_in_force():
    settings = {"optimizer": "sgd", "learning_rate": 0.5, "batch_size": 0, "schedule": "cosine"}
    spent = train(recipes.adjusted(EXAMPLES["xor"].recipe(), **settings), 150)
    assert spent.rate == pytest.approx(0.005)
    grown = edited(spent, change.add_neuron, 1)
    for now in (spent, grown, train(grown, 20), edits.with_rate(grown, 0.2)):
        rows, targets = now.data.training_set(1)
        gradient = backpropagate(now.network, rows, targets, now.settings.loss).gradient
        expected = now.network.parameters - now.rate * gradient
        np.testing.assert_allclose(train(now).network.parameters, expected, atol=2e-7)


def test_an_edited_network_is_not_left_at_a_spent_rate():
    shipped = trained("draw")
    assert shipped.rate == pytest.approx(0.003 / 32)
    for after in (
        edited(shipped, change.add_neuron, 1),
        edits.with_weights(shipped, prune(shipped.network, 0.5)),
    ):
        later = replace(after, progress=replace(after.progress, step=after.progress.step + 50))
        assert later.rate >= 0.003 / 4


def test_a_given_rate_holds_until_reset_or_a_new_schedule():
    typed = recipes.adjusted(trained("draw"), learning_rate=0.003)
    assert typed.rate == replace(typed, epochs=150.0).rate == 0.003
    assert replace(edits.reset(typed), epochs=50.0).rate == 0.003 / 4
    scheduled = edits.with_settings(typed, schedule="exponential")
    assert (scheduled.rate, replace(scheduled, epochs=150.0).rate) == pytest.approx((0.003, 0.0003))


def test_a_layer_too_wide_to_weigh_every_neuron_is_shrunk_too():
    now = EXAMPLES["29-parameters"].recipe()
    first, *_, last = now.network.layers
    plan = Architecture.of([first, dense(600, "relu"), dense(600, "relu"), last])
    wide = train(edits.fresh(plan, replace(now.settings, learning_rate=0.003), now.data), 4)
    assert score(edited(wide, change.resize_layer, 1, 300)) >= score(wide) - 2 > 80


@cache
def briefly_trained(name):
    start = EXAMPLES[name].recipe()
    if start.data.schema.kind == "image":
        digits = start.data.dataset
        few = replace(
            digits, inputs=digits.inputs[:400], targets=digits.targets[:400], test_rows=100, builtin=None
        )
        start = replace(start, data=replace(start.data, dataset=few))
    return train(start, 6)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["net-4", "29-parameters", "rain"])
def test_any_chain_of_edits_gives_the_network_that_was_asked_for(name, seed):
    rng, now = np.random.default_rng(seed), briefly_trained(name)
    now = edits.with_weights(now, prune(now.network, 0.1))
    for _ in range(5):
        choices = [each for each in possible_edits(now) if each[1].size < 30_000]
        title, architecture = choices[rng.integers(len(choices))]
        now = edits.with_architecture(now, architecture)
        network = now.network
        assert network.architecture.shapes == architecture.shapes, title
        assert np.isfinite(network.parameters).all() and network.parameters.dtype == np.float32, title
        assert network.cut is None or not network.parameters[network.cut].any(), title
        assert now.progress.moments.shape == (2, architecture.size), title
        assert np.isfinite(now.progress.moments).all() and now.progress.moments[1].min() >= 0, title
