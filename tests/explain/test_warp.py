import numpy as np
import pytest
from sklearn.decomposition import PCA

from nnplayground.base.jobs import finish
from nnplayground.engine.inference import classes_of, predict
from nnplayground.explain.input_space.plane import plane_of
from nnplayground.explain.surfaces.neurons import rows_on
from nnplayground.explain.surfaces.warp import Warp, plane_section, principal_axes
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run


def warped(name, epochs):
    now = finish(Run(EXAMPLES[name].recipe(), curves=False).until(epochs))
    plane = plane_of(now)
    rows = rows_on(now, plane, 100)
    return now, rows, Warp().stages(now, plane, rows, None, now.network.architecture.output - 1, 9)


@pytest.mark.parametrize("shape", [(60, 8), (20, 50)])
def test_the_axes_span_the_principal_components(shape):
    values = np.random.default_rng(0).normal(size=shape) * np.arange(shape[1]) + 3
    axes, kept = principal_axes(values, 3)
    oracle = PCA(3, svd_solver="full").fit(values)
    assert axes @ axes.T == pytest.approx(oracle.components_.T @ oracle.components_, abs=1e-8)
    assert kept == pytest.approx(oracle.explained_variance_ratio_.sum())


def test_the_axes_hold_still_when_two_components_swap():
    noise = np.random.default_rng(0).normal(size=(2000, 5))
    before, _ = principal_axes(noise * [3.2, 3, 2, 0.1, 0.1], 3)
    after, _ = principal_axes(noise * [3, 3.2, 2, 0.1, 0.1], 3, before)
    assert after == pytest.approx(before, abs=0.01)


def test_a_plane_can_cut_the_cube_in_a_regular_hexagon_or_miss_it():
    corners = plane_section(np.ones(3), -1.5)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    assert sides == pytest.approx([0.5**0.5] * 6)
    assert plane_section(np.ones(3), 1) is None


@pytest.mark.parametrize("name", ["three-neurons", "spiral"])
def test_each_point_lies_on_the_side_of_the_line_that_the_network_says(name):
    now, rows, stages = warped(name, 30)
    (cloud,) = stages[-1].pictures
    said = classes_of(predict(now.network, rows.inputs))
    assert set(said) == {0, 1}
    assert ((cloud.points[:, 0] > cloud.divider[0, 0]) == said).all()


def test_two_neurons_are_their_own_axes_and_the_line_is_where_the_output_is_undecided():
    now, rows, stages = warped("xor", 1000)
    (cloud,) = stages[2].pictures
    network = now.network
    first, second = map(network.weights, network.architecture.connections)
    assert 2 * cloud.points - 1 == pytest.approx(np.tanh(rows.inputs @ first.T + network.biases(1)), abs=1e-5)
    assert (2 * cloud.divider - 1) @ second[0] + network.biases(2) == pytest.approx([0, 0], abs=1e-5)
