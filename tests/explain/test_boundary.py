from dataclasses import replace

import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.data.painting import erase_points
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Feature
from nnplayground.data.splitting import Split
from nnplayground.explain.evaluation.leaks import trained_rows_in
from nnplayground.explain.input_space import boundary
from nnplayground.explain.input_space.boundary import (
    Lattice,
    boundary_of,
    field_job,
    shown_points,
    upsampled_classes,
)
from nnplayground.explain.input_space.plane import plane_of
from nnplayground.project import recipes

X, Y = np.meshgrid(np.linspace(0, 1, 41), np.linspace(0, 1, 41))
CENTRES = np.array([[0.2, 0.23], [0.81, 0.3], [0.47, 0.9]])


def nearness(x, y):
    return -np.square(np.stack([x, y], axis=-1)[..., None, :] - CENTRES).sum(axis=-1)


def example(name):
    return recipes.open_model(name).current


def field_of(now, side=21, plane=None):
    return finish(field_job(now, Lattice(now, plane or plane_of(now), side), shown_points(now)))


def test_the_boundary_of_a_disc_is_its_whole_circle():
    inside = 0.31 - np.hypot(X - 0.5, Y - 0.4)
    segments = boundary_of(np.stack([0 * inside, inside], axis=-1))
    assert np.linalg.norm(segments - (0.5, 0.4), axis=-1) == pytest.approx(0.31, abs=1e-3)
    length = np.linalg.norm(segments[:, 0] - segments[:, 1], axis=-1).sum()
    assert length == pytest.approx(2 * np.pi * 0.31, rel=0.005)


def test_three_classes_meet_where_their_centres_are_equally_near():
    ends = boundary_of(nearness(X, Y)).reshape(-1, 2)
    ranked = np.sort(nearness(*ends.T), axis=1)
    assert np.median(ranked[:, 2] - ranked[:, 1]) < 1e-12
    assert (ranked[:, 2] - ranked[:, 1]).max() < 0.02
    assert (ranked[:, 2] - ranked[:, 0]).min() < 0.02


def test_one_class_everywhere_has_no_boundary():
    assert boundary_of(np.zeros((5, 5, 2))).shape == (0, 2, 2)


def test_rounding_gives_the_nearest_centre():
    fine = np.linspace(0, 1, boundary.ROUNDED_SIDE)
    assert (
        np.mean(upsampled_classes(nearness(X, Y)) == nearness(*np.meshgrid(fine, fine)).argmax(axis=-1))
        > 0.9999
    )


@pytest.mark.parametrize("activation", [None, "step"])
def test_the_and_gates_boundary_is_the_line_where_z_is_zero(activation):
    field = field_of(example("and-gate") if activation is None else with_step_output())
    corners = -0.25 + 1.5 * field.boundary
    assert len(corners) and corners.sum(axis=-1) == pytest.approx(1.5, abs=1e-5)
    assert not len(field.wrong)


def with_step_output():
    now = example("and-gate")
    return replace(
        now, network=recipes.adjusted(now, activation="step").network.with_parameters(now.network.parameters)
    )


def test_x_runs_along_a_row_and_y_upwards_and_mistakes_are_found():
    now = example("and-gate")
    now = replace(now, network=now.network.with_parameters(np.float32([3, -1, -0.5])))
    field = field_of(now, side=7)
    x, y = np.meshgrid(*[np.linspace(-0.25, 1.25, 7)] * 2)
    assert field.values[..., 1] == pytest.approx(1 / (1 + np.exp(0.5 + y - 3 * x)), abs=1e-6)
    assert field.wrong.tolist() == [2]  # (1, 0)


def test_contributions_and_the_bias_add_up_to_the_curve():
    now = example("rain")
    field = field_of(now)
    assert sum(field.contributions.values()) + now.network.biases(2) == pytest.approx(
        field.values[:, 0], abs=1e-6
    )


def test_a_slice_is_in_the_users_units_and_the_same_in_pieces(monkeypatch):
    now = recipes.starter(load_builtin("protein-score"))
    row = now.data.dataset.inputs[5].copy()
    plane = plane_of(now, row, (4, 1))
    whole = field_of(now, plane=plane)
    training = now.data.dataset.inputs[now.data.rows["train"]]
    row[4], row[1] = plane.ranges[0][1], plane.ranges[1][0]
    spread = np.where(training.std(axis=0) > 1e-9, training.std(axis=0), 1)
    first, second = map(now.network.weights, now.network.architecture.connections)
    output = second @ np.tanh(first @ ((row - training.mean(axis=0)) / spread))
    answers = now.data.answers("train")[:, 0]
    assert whole.values[0, -1] == pytest.approx(output * answers.std() + answers.mean(), abs=1e-5)
    monkeypatch.setattr(boundary, "rows_within", lambda architecture, milliseconds: 1)
    assert field_of(now, plane=plane).values == pytest.approx(whole.values, abs=1e-5)


def test_huge_weights_leave_the_field_finite():
    now = recipes.restarted(example("spiral"), [4] * 32, "relu")
    field = field_of(replace(now, network=now.network.with_parameters(np.abs(now.network.parameters) * 1e12)))
    assert np.isfinite(field.values).all() and np.isfinite(field.boundary).all()


def test_a_large_set_is_shown_by_a_sample_of_each_part():
    points = shown_points(recipes.starter(load_builtin("moons", Generated(20_000))))
    assert np.bincount(points.parts).tolist() == [800, 0, 200]


def test_trained_rows_are_recognised_after_a_new_split_and_after_erasing():
    before = PreparedData(load_builtin("moons"))
    trained = {tuple(row) for row in before.dataset.inputs[before.rows["train"]]}
    for after in (
        replace(before, split=Split(seed=1)),
        replace(before, dataset=erase_points(before.dataset, before.rows["test"][:30])),
    ):
        expected = sum(tuple(row) in trained for row in after.dataset.inputs[after.rows["test"]])
        assert trained_rows_in("test", before, after) == expected > 0
    assert trained_rows_in("test", before, replace(before, split=Split(test=0.1))) == 0


def test_rounding_noise_has_no_boundary():
    scores = np.stack([np.zeros_like(X), X - 0.51], axis=-1)
    assert len(boundary_of(1e-3 * scores)) and not len(boundary_of(1e-7 * scores))


def test_the_frame_does_not_depend_on_a_name():
    spiral = load_builtin("spiral")
    renamed = replace(spiral, schema=spiral.schema.with_features((Feature("a"), Feature("b"))))
    usual, other, rain = (plane_of(recipes.starter(each)) for each in (spiral, renamed, load_builtin("rain")))
    assert other.ranges == usual.ranges
    assert rain.ranges[0] == pytest.approx((-0.08, 1.08))
