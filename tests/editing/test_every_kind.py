"""Edits in and around normalisation, residual connections, and a layer that offers no help."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.prepared import PreparedData
from nnplayground.editing import architecture_edits as change
from nnplayground.editing import edits, pruning
from nnplayground.engine.inference import classes_of, predict
from nnplayground.engine.layers import Skip, convolution, dense, of_kind
from nnplayground.project.experiments import SWEEPS, sweep
from nnplayground.state.checkpoint import Project
from tests.editing.test_carry_over import possible_edits
from tests.projects import PROJECTS, images, make

NORM = of_kind("layer-norm", 1, "linear")


def train(now, epochs):
    return api.Model(Project("", now)).train(epochs).checkpoint


@cache
def trained():
    return api.build("circles", hidden=[8, 8, 8], learning_rate=0.02).train(40).checkpoint


def edited(now, function, *arguments):
    return edits.with_architecture(now, function(now.network.architecture, *arguments))


def outputs(now):
    return predict(now.network, now.sample(200))


def agreement(before, after):
    return np.mean(classes_of(outputs(before)) == classes_of(outputs(after)))


def named(now, name):
    (block,) = (each for each in now.network.architecture.blocks if each.parameter.name == name)
    return now.network.values(block)


@pytest.mark.parametrize("edit", [(change.insert_layer, 2, NORM), (change.add_skip, 1, 3, "residual")])
def test_added_in_mid_run_it_keeps_the_answers_and_says_so(edit):
    after = edited(trained(), *edit)
    assert agreement(trained(), after) > 0.97
    assert after.unadjusted.network.architecture == after.network.architecture
    assert agreement(trained(), train(after, 3)) > 0.97


def test_gains_follow_their_neurons():
    before = train(edited(trained(), change.insert_layer, 2, NORM), 3)
    gains = named(before, "gains")
    np.testing.assert_array_equal(
        named(edited(before, change.remove_neuron, 1, 2), "gains"), np.delete(gains, 2, 0)
    )
    wider = edited(before, change.resize_layer, 1, 16)
    np.testing.assert_array_equal(named(wider, "gains")[:8], gains)
    assert agreement(before, wider) > 0.97  # although the new neurons move μ and σ


def test_gains_are_neither_cut_nor_pruned():
    network = edited(trained(), change.insert_layer, 2, NORM).network
    (span,) = (each.span for each in network.architecture.blocks if each.parameter.name == "gains")
    assert pruning.prune(network, 1.0).parameters[span].all()
    with pytest.raises(PlaygroundError, match="Only weights"):
        pruning.cut_links(network, [span.start])


def test_layers_joined_by_a_residual_gain_and_lose_neurons_together():
    before = edited(trained(), change.add_skip, 1, 3, "residual")
    wider = edited(before, change.add_neuron, 3)
    assert wider.network.architecture.outline() == "2-9-8-9-1"
    np.testing.assert_allclose(outputs(wider), outputs(before), atol=1e-6)
    for narrower in (edited(before, change.remove_neuron, 1, 2), edited(before, change.resize_layer, 3, 6)):
        first, _, third = (layer.neurons for layer in narrower.network.layers[1:4])
        assert first == third != tuple(range(len(first)))
        assert agreement(before, narrower) > 0.95


def test_other_data_drops_only_the_residuals_that_no_longer_fit():
    after = edits.with_data(PROJECTS["residual block"]().current, PreparedData(load_builtin("protein")))
    assert [skip[:2] for skip in after.network.architecture.skips] == [(1, 4), (2, 5), (3, 5)]


def test_two_outputs_with_a_residual_become_one():
    moons = PreparedData(load_builtin("moons"))
    now = make(moons, dense(2), dense(3), dense(2, "softmax"), skips=[Skip(1, 3, "residual")]).current
    assert edited(now, change.resize_layer, 3, 1).network.architecture.outline() == "2-1-3-1"


def test_sweeps_leave_normalisation_and_residuals_in_their_places():
    now = edited(edited(trained(), change.add_skip, 1, 3, "residual"), change.insert_layer, 2, NORM)
    assert SWEEPS["width"].for_network(now).values == (2, 4, 8, 16, 32)
    assert list(finish(sweep(edits.with_settings(now, epochs=1), "depth", 2))) == [0, 1, 2, 3, 4, 6]
    plan = SWEEPS["width"].apply(now, 4).network.architecture
    assert (plan.outline(), plan.layers[2].kind, len(plan.skips)) == ("2-4-4-4-4-1", "layer-norm", 1)


def test_parameters_without_links_are_carried_over_by_name(bare_kind):
    before = train(edited(trained(), change.insert_layer, 2, of_kind(bare_kind, 6, "tanh")), 5)
    assert agreement(trained(), before) > 0.95
    for layer in (1, 2):
        np.testing.assert_allclose(
            outputs(edited(before, change.add_neuron, layer)), outputs(before), atol=1e-3
        )
    fewer = edited(before, change.remove_neuron, 1, 0)
    np.testing.assert_array_equal(named(fewer.unadjusted, "down"), named(before, "down")[:, 1:])


def test_parameters_for_each_unit_of_maps_follow_their_maps(bare_kind):
    layers = convolution(2, stride=4), of_kind(bare_kind, 4, "tanh"), dense(3, "softmax")
    before = make(images((-1.0, 1.0)), *layers).current
    np.testing.assert_allclose(outputs(edited(before, change.add_neuron, 1)), outputs(before), atol=1e-6)


@pytest.mark.parametrize("kind", ["bare", "layer-norm"])
def test_every_edit_works_beside_it(kind, bare_kind):
    now = edited(
        edited(trained(), change.add_skip, 1, 3, "residual"), change.insert_layer, 2, of_kind(kind, 8, "tanh")
    )
    now = replace(now, network=pruning.prune(now.network, 0.1))
    for architecture in possible_edits(now):
        after = edits.with_architecture(now, architecture)
        assert np.isfinite(outputs(after)).all()
        assert after.network.cut is None or not after.network.parameters[after.network.cut].any()
