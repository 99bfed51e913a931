"""Edits of trained examples keep what was learned, and training goes on well after them."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.editing import architecture_edits as change
from nnplayground.editing import edits
from nnplayground.editing import transformer_blocks as blocks
from nnplayground.editing.pruning import prune
from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate, predict
from nnplayground.engine.layers import dense
from nnplayground.engine.learning_rate import RateState
from nnplayground.project import recipes
from nnplayground.project.examples import EXAMPLES
from nnplayground.state.checkpoint import Project
from tests.benchmarks.edits import changed, everywhere, score, train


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


def possible_edits(now):
    """The architectures that one gesture can lead to."""
    plan = now.network.architecture
    tries = [partial(everywhere, plan, name) for name in HIDDEN_ACTIVATIONS]
    for index, layer in enumerate(plan.layers[1:-1], 1):
        tries += [
            partial(change.remove_layer, plan, index),
            partial(change.move_layer, plan, index, index + 1),
            partial(change.add_skip, plan, index - 1, index + 1),
            partial(changed, plan, index, frozen=True),
            partial(changed, plan, index, biases=False),
            *(
                partial(change.resize_layer, plan, index, size)
                for size in (1, change.size_of(plan, index) // 2, change.size_of(plan, index) + 1)
            ),
        ]
        for name in ("kernel", "stride", "padding") if layer.has("kernel") else ():
            tries += [partial(changed, plan, index, **{name: getattr(layer, name) + by}) for by in (-1, 1)]
    for gap, kind in product(range(1, plan.output + 1), change.ADDED_KINDS):
        tries.append(partial(change.add_layer, plan, gap, kind.name))
    if plan.letters:
        tries += [partial(change.resize_layer, plan, 0, plan.layers[0].width + by) for by in (-2, -1, 1, 3)]
        tries += [partial(blocks.insert_block, plan, gap) for gap in blocks.block_gaps(plan)]
        for block in blocks.blocks_in(plan):
            tries.append(partial(blocks.remove_branches, plan, block))
            tries += [partial(blocks.move_block, plan, block, gap) for gap in blocks.block_gaps(plan)]
    for each in tries:
        with suppress(PlaygroundError):
            yield each()


@pytest.mark.parametrize(("layer", "kernel"), [(2, 5), (1, 7)])
def test_a_larger_kernel_changes_no_output(layer, kernel):
    before = trained("convolution")
    after = edited(before, changed, layer, kernel=kernel)
    assert after.network.layers[layer].padding == kernel // 2
    assert_same_outputs(before, after)


def test_a_longer_stride_keeps_most_answers():
    before = trained("convolution")
    after = edited(before, changed, 1, stride=2)
    rows, labels = before.data.inputs("test")[:300], before.data.answers("test")[:300, 0]
    assert np.mean(predict(after.network, rows).argmax(axis=1) == labels) > 0.8


def test_an_edit_that_loses_much_starts_the_schedule_again():
    after = edited(trained("draw"), change.resize_layer, 2, 3)
    assert after.progress.rate.schedule_factor(after.settings, after.epochs) == 1


def test_halving_a_layer_keeps_its_most_useful_neurons():
    before = trained("draw")
    assert score(edited(before, change.resize_layer, 1, 64)) >= 96.5
    first_half = edited(before, change.resize_layer, 1, 64, options={"these_neurons": True})
    assert first_half.network.layers[1].neurons == tuple(range(64))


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


def test_a_network_that_has_learned_nothing_is_not_adjusted():
    stalled = train(EXAMPLES["vanishing-gradients"].recipe(), 20)
    after = edited(stalled, everywhere, "relu")
    np.testing.assert_array_equal(after.network.parameters, stalled.network.parameters)
    assert after.unadjusted is None and score(train(after, 100)) > 90


def weights_and_biases(now, layer):
    return np.column_stack(
        [now.network.weights(now.network.architecture.incoming[layer][0]), now.network.biases(layer)]
    )


def test_the_unadjusted_network_has_the_old_weights_as_they_were():
    before = trained("spiral")
    one, two, three = (weights_and_biases(before, layer) for layer in (1, 2, 3))
    for function, arguments, expected in (
        (everywhere, ["relu"], [one, two, three]),
        (change.remove_neuron, [1, 3], [np.delete(one, 3, 0), np.delete(two, 3, 1), three]),
        (change.remove_layer, [2], [one, three]),
        (change.insert_layer, [2, dense(16)], [one, np.eye(16, 17), two, three]),
    ):
        after = edited(before, function, *arguments)
        assert after.unadjusted.network.architecture == after.network.architecture
        for layer, values in enumerate(expected, 1):
            np.testing.assert_array_equal(weights_and_biases(after.unadjusted, layer), values)
        assert score(after) > score(after.unadjusted)


def test_an_edit_that_needs_no_adjusting_reports_none():
    for function, *arguments in (
        (change.resize_layer, 1, 200),
        (change.add_skip, 0, 2),
        (change.switch_neuron, 1, 0),
        (change.insert_layer, 2, dense(128, "relu")),
    ):
        assert edited(trained("draw"), function, *arguments).unadjusted is None
    assert edited(trained("convolution"), changed, 2, kernel=5).unadjusted is None


def test_a_wider_middle_does_not_sharpen_an_autoencoder_until_it_is_trained():
    before = trained("autoencoder")
    assert_same_outputs(before, edited(before, change.resize_layer, 3, 16))
    assert_same_outputs(before, edited(before, change.add_skip, 2, 4))
    assert score(edited(before, change.remove_layer, 3)) < score(before) + 0.5


def test_no_edit_improves_a_half_trained_network():
    before = train(EXAMPLES["spiral"].recipe(), 40)
    for architecture in possible_edits(before):
        after = edits.with_architecture(before, architecture)
        if after.unadjusted:
            assert score(after) < score(before) + 4, architecture.outline()  # the standard error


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


def test_the_less_is_left_to_learn_the_longer_the_warm_up():
    lengths = []
    for epochs in 1, 60, 500:
        before = trained("spiral") if epochs == 500 else train(EXAMPLES["spiral"].recipe(), epochs)
        after = edited(before, change.add_neuron, 1)
        rows, targets = after.data.training_set(1)
        error = np.mean((predict(after.network, rows) - targets) ** 2) / targets.var()
        lengths.append(after.progress.rate.warm_up_end - after.progress.step)
        assert lengths[-1] == pytest.approx(np.clip(20 / error, 20, 5000), abs=1)
        assert after.rate == pytest.approx(0.01 * before.rate)
    assert lengths[0] < lengths[1] < lengths[2]


def test_changed_weights_or_data_end_a_warm_up():
    before = trained("spiral")
    easing = edited(before, change.add_neuron, 1)
    assert edits.with_weights(easing, prune(easing.network, 0.5)).rate == before.rate
    assert edits.with_data(easing, replace(easing.data), keep_run=True).rate == before.rate


def test_a_saved_warm_up_that_ends_low_goes_on_until_the_next_edit(tmp_path):
    deeper = edited(trained("spiral"), change.insert_layer, 2, dense(16))
    step = deeper.progress.step
    as_format_2 = RateState(0.0, False, step - 50, step + 50, 0.01, 0.05)
    old = replace(deeper, progress=replace(deeper.progress, rate=as_format_2))
    api.Model(Project("", old)).save(tmp_path / "old.nnp")
    later = train(api.load(tmp_path / "old.nnp").checkpoint, 10)
    assert later.rate == pytest.approx(0.05 * later.settings.learning_rate) and score(later) > 95
    assert edited(later, change.add_neuron, 1).progress.rate.warm_up_to == 1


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
    assert shipped.rate == pytest.approx(0.003 / 100)
    for after in (
        edited(shipped, change.add_neuron, 1),
        edits.with_weights(shipped, prune(shipped.network, 0.5)),
    ):
        later = replace(after, progress=replace(after.progress, step=after.progress.step + 5000))
        assert later.rate >= 0.003 / 4


def test_a_given_rate_holds_until_reset_or_a_new_schedule():
    typed = recipes.adjusted(trained("draw"), learning_rate=0.003)
    assert typed.rate == replace(typed, epochs=300.0).rate == 0.003
    assert replace(edits.reset(typed), epochs=100.0).rate == pytest.approx(0.003 * 0.505)
    scheduled = edits.with_settings(typed, schedule="exponential")
    assert (scheduled.rate, replace(scheduled, epochs=300.0).rate) == pytest.approx((0.003, 0.0003))


def test_a_layer_too_wide_to_weigh_every_neuron_is_shrunk_too():
    now = EXAMPLES["29-parameters"].recipe()
    first, *_, last = now.network.layers
    plan = Architecture.of([first, dense(600, "relu"), dense(600, "relu"), last])
    wide = train(edits.fresh(plan, replace(now.settings, learning_rate=0.003), now.data), 4)
    assert score(edited(wide, change.resize_layer, 1, 300)) >= score(wide) - 2 > 80


@cache
def briefly_trained(name):
    start = EXAMPLES[name].recipe()
    if start.data.schema.input.can_be_drawn:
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
        choices = [each for each in possible_edits(now) if each.size < 30_000]
        architecture = choices[rng.integers(len(choices))]
        title = architecture.outline()
        now = edits.with_architecture(now, architecture)
        network = now.network
        assert network.architecture.shapes == architecture.shapes, title
        assert np.isfinite(network.parameters).all() and network.parameters.dtype == np.float32, title
        assert network.cut is None or not network.parameters[network.cut].any(), title
        assert now.progress.moments.shape == (2, architecture.size), title
        assert np.isfinite(now.progress.moments).all() and now.progress.moments[1].min() >= 0, title
