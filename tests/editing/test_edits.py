"""Edits keep what was learned."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.editing import architecture_edits, edits, pruning
from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import predict, trace
from nnplayground.engine.layers import convolution, dense, image_input, inputs, local, max_pool
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project

SMOOTH = [name for name in HIDDEN_ACTIVATIONS if name != "step"]


@cache
def trained(kind):
    if kind == "points":
        spiral = load_builtin("spiral", Generated(count=1500))
        return api.build(spiral, hidden=[12, 12], batch_size=64).train(80).checkpoint
    digits = load_builtin("digits")
    few = replace(
        digits, inputs=digits.inputs[:2000], targets=digits.targets[:2000], test_rows=500, builtin=None
    )
    model = api.build(few, hidden=[32, 24], learning_rate=0.003, batch_size=32)
    if kind == "maps":
        plan = [image_input(), convolution(4, stride=2), convolution(6), max_pool(), dense(10, "softmax")]
        model.checkpoint = edits.fresh(
            Architecture.of(plan), model.checkpoint.settings, model.checkpoint.data
        )
    return model.train(8).checkpoint


def edited(now, change, *arguments):
    return edits.with_architecture(now, change(now.network.architecture, *arguments))


def outputs(now):
    return predict(now.network, now.sample(300))


def accuracy(now):
    return api.Model(Project("", now)).scores()["test_accuracy"]


def train(now, epochs=1):
    return api.Model(Project("", now)).train(epochs).checkpoint


def weights_into(now, layer):
    return now.network.weights(now.network.architecture.incoming[layer][0])


@pytest.mark.parametrize("kind", ["points", "digits", "maps"])
@pytest.mark.parametrize("layer", [1, 2])
def test_a_new_neuron_changes_no_output_and_then_learns(kind, layer):
    before = trained(kind)
    after = edited(before, architecture_edits.add_neuron, layer)
    np.testing.assert_allclose(outputs(after), outputs(before), atol=1e-5)
    later = train(after)
    assert np.abs(weights_into(later, layer)[-1] - weights_into(after, layer)[-1]).max() > 1e-4
    silenced = edited(later, architecture_edits.switch_neuron, layer, later.network.layers[layer].neurons[-1])
    assert np.abs(outputs(silenced) - outputs(later)).max() > 1e-5


def test_neurons_added_one_by_one_are_not_twins():
    now = edited(
        edited(trained("points"), architecture_edits.add_neuron, 1), architecture_edits.add_neuron, 1
    )
    assert not np.allclose(*weights_into(now, 1)[-2:])


def test_the_other_neurons_make_up_for_a_removed_one_by_least_squares():
    before = trained("digits")
    after = edited(before, architecture_edits.remove_neuron, 1, 3)
    np.testing.assert_array_equal(weights_into(after, 1), np.delete(weights_into(before, 1), 3, axis=0))
    old, new = (trace(each.network, before.data.inputs("train")) for each in (before, after))
    known = np.column_stack([new.a[1], np.ones(len(new.a[1]))])
    best = known @ np.linalg.lstsq(known, old.z[2])[0]
    assert np.square(new.z[2] - old.z[2]).mean() < 1.1 * np.square(best - old.z[2]).mean()


def test_a_removed_maps_mean_effect_passes_through_pooling():
    before = trained("maps")
    after = edited(before, architecture_edits.remove_neuron, 2, 0)
    means = [trace(each.network, before.data.inputs("train")).z[-1].mean(axis=0) for each in (before, after)]
    np.testing.assert_allclose(*means, atol=1e-3)


@pytest.mark.parametrize("activation", SMOOTH)
@pytest.mark.parametrize("kind", ["points", "digits", "maps"])
def test_inserting_a_layer_as_wide_as_the_one_before_costs_under_a_point(kind, activation):
    before = trained(kind)
    architecture, score = before.network.architecture, accuracy(before)
    assert score > 0.8
    for gap in range(1, architecture.output + 1):
        shape = architecture.shapes[gap - 1]
        among_maps = architecture.layers[gap].has("kernel")
        layer = convolution(shape.channels, activation) if among_maps else dense(shape.units, activation)
        after = edited(before, architecture_edits.insert_layer, gap, layer)
        assert accuracy(after) > score - 0.01, gap


@pytest.mark.parametrize("activation", SMOOTH)
@pytest.mark.parametrize(("kind", "width", "epochs"), [("points", 12, 30), ("digits", 32, 8)])
def test_training_goes_on_well_after_an_insertion(kind, width, epochs, activation):
    before = trained(kind)
    after = edited(before, architecture_edits.insert_layer, 2, dense(width, activation))
    np.testing.assert_array_equal(weights_into(after, 1), weights_into(before, 1))
    latest = train(after, epochs).curve.points[-4:]
    assert np.mean([point.scores["test"].accuracy for point in latest]) > accuracy(before) - 0.03


def test_a_layer_in_front_of_saturated_neurons_survives_plain_gradient_descent():
    before = api.load("zip-code").train(3).checkpoint
    after = edited(before, architecture_edits.insert_layer, 1, dense(64, "logistic"))
    assert accuracy(after) > accuracy(before) - 0.04
    assert accuracy(train(after, 1)) > accuracy(before) - 0.08


@pytest.mark.parametrize(
    ("kind", "change", "arguments", "cost"),
    [
        ("digits", architecture_edits.insert_layer, (2, dense(12)), 0.03),
        ("digits", architecture_edits.insert_layer, (2, dense(50, "relu")), 0.01),
        ("digits", architecture_edits.insert_layer, (1, convolution(3)), 0.02),
        ("digits", architecture_edits.insert_layer, (1, local()), 0.02),
        ("digits", architecture_edits.insert_layer, (1, max_pool()), 0.06),
        ("digits", architecture_edits.remove_layer, (1,), 0.06),
        ("digits", architecture_edits.remove_layer, (2,), 0.03),
        ("digits", architecture_edits.move_layer, (1, 2), 0.06),
        ("maps", architecture_edits.remove_layer, (2,), 0.1),
        ("maps", architecture_edits.remove_layer, (3,), 0.04),
        ("maps", architecture_edits.move_layer, (3, 2), 0.1),
    ],
)
def test_other_changes_of_depth_refit_instead_of_starting_again(kind, change, arguments, cost):
    before = trained(kind)
    assert accuracy(edited(before, change, *arguments)) > accuracy(before) - cost


def test_removing_a_layer_in_front_of_pooling_refits_the_layer_behind_it():
    before = edited(trained("maps"), architecture_edits.insert_layer, 3, convolution(6, "logistic"))
    assert accuracy(edited(before, architecture_edits.remove_layer, 3)) > accuracy(before) - 0.02


@pytest.mark.parametrize("changes", [{"kernel": 5, "padding": 2}, {"kind": "local"}, {"bias_per_unit": True}])
def test_a_more_general_image_layer_takes_over_from_a_convolution(changes):
    before = trained("maps")
    after = edited(before, architecture_edits.replace_layer, 2, replace(before.network.layers[2], **changes))
    assert accuracy(after) > accuracy(before) - 0.01


@pytest.mark.parametrize(("kind", "source", "target"), [("points", 0, 2), ("maps", 0, 2), ("maps", 1, 4)])
def test_a_skip_connection_starts_silent_and_learns(kind, source, target):
    before = trained(kind)
    after = edited(before, architecture_edits.add_skip, source, target)
    np.testing.assert_allclose(outputs(after), outputs(before), atol=1e-6)
    later = train(after).network
    assert later.weights(later.architecture.connection(source, target)).any()
    again = edited(after, architecture_edits.remove_skip, source, target)
    np.testing.assert_allclose(outputs(again), outputs(before), atol=1e-5)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_cut_links_and_frozen_layers_survive_edits_and_training(optimizer):
    now = edits.with_settings(trained("points"), optimizer=optimizer, weight_decay=0.01, l1=0.001)
    count = now.network.parameter_count
    now = edits.with_weights(now, pruning.cut_links(now.network, [0, 5, 30]))
    assert now.network.parameter_count == count - 3
    now = edited(now, architecture_edits.replace_layer, 3, replace(now.network.layers[3], frozen=True))
    now = edited(now, architecture_edits.add_neuron, 1)
    later = train(now)
    assert np.flatnonzero(later.network.cut).tolist() == [0, 5, 32]
    assert not later.network.parameters[later.network.cut].any()
    np.testing.assert_array_equal(weights_into(later, 3), weights_into(now, 3))


def test_pruning_cuts_the_weakest_and_restoring_changes_no_output():
    network = trained("digits").network
    pruned = pruning.prune(network, 0.3)
    assert pruned.cut.sum() == round(0.3 * network.architecture.weight_count)
    span = network.architecture.weight_spans[network.architecture.connections[0]]
    sizes, cut = np.abs(network.parameters[span]), pruned.cut[span]
    assert sizes[cut].max() <= sizes[~cut].min()
    np.testing.assert_array_equal(pruning.restore_links(pruned).parameters, pruned.parameters)


def test_two_classes_can_be_told_by_one_output_or_two():
    before = trained("points")
    two = edited(before, architecture_edits.add_neuron, 3)
    np.testing.assert_allclose(outputs(two)[:, 1:], outputs(before), atol=1e-5)
    np.testing.assert_allclose(
        outputs(edited(two, architecture_edits.resize_layer, 3, 1)), outputs(before), atol=1e-5
    )


def test_edits_of_a_network_that_has_run_away_stay_finite():
    now = recipes.adjusted(recipes.blank(hidden=[6] * 12), activation="relu")
    now = edits.with_weights(now, now.network.with_parameters(now.network.parameters * 1e5))
    for change, *arguments in [
        (architecture_edits.insert_layer, 12, dense(2)),
        (architecture_edits.remove_layer, 11),
        (architecture_edits.remove_neuron, 11, 0),
        (architecture_edits.add_neuron, 12),
    ]:
        assert np.isfinite(edited(now, change, *arguments).network.parameters).all()


def test_only_a_network_without_data_can_change_its_ends():
    assert edited(recipes.blank(), architecture_edits.resize_layer, 0, 5).network.input_count == 5
    for layer, size in [(0, 3), (3, 3)]:
        with pytest.raises(PlaygroundError, match="The data fixes"):
            edited(trained("points"), architecture_edits.resize_layer, layer, size)


@pytest.mark.parametrize(
    ("plan", "skips", "reason"),
    [
        ([inputs(2), dense(2), dense(1)], [(2, 1)], "loop"),
        ([inputs(2), convolution(2), dense(1)], [], "must follow an image"),
        ([image_input(), convolution(2, kernel=19), dense(1)], [], "does not fit"),
        ([image_input(), convolution(2, stride=99), dense(1)], [], "stride of 99"),
        ([image_input(), convolution(999), convolution(1, kernel=15, padding=7), dense(1)], [], "windows"),
        ([inputs(5000), dense(5000), dense(1)], [], "20,000,000"),
        ([inputs(2), *[dense(2)] * 34], [], "32 hidden layers"),
        ([inputs(2), dense(3).with_neurons((0, 1, 0))], [], "same id"),
        ([inputs(2), dense(2).with_neurons((4, 4))], [], "same id"),
    ],
)
def test_a_shape_that_cannot_work_is_explained(plan, skips, reason):
    with pytest.raises(PlaygroundError, match=reason):
        Architecture.of(plan, skips)
