from dataclasses import replace

import numpy as np
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.painting import add_points, blank_points, erase_points, move_point


def three_points():
    return add_points(blank_points(), [[0, 0], [1, 0], [0, 2]], [0, 1, 1])


def test_classes_grow_as_they_are_painted():
    painted = add_points(three_points(), (5, 6), 3)
    assert painted.schema.classes == ("A", "B", "C", "D")
    assert (painted.inputs[-1].tolist(), painted.targets[:, 0].tolist()) == ([5, 6], [0, 1, 1, 3])


def test_a_new_class_never_takes_a_name_in_use():
    named = replace(blank_points(), schema=blank_points().schema.with_classes(("A", "C")))
    assert add_points(named, (0, 0), 3).schema.classes == ("A", "C", "B", "D")


@pytest.mark.parametrize("label", [6, -1, 0.5])
def test_there_are_six_classes_at_most(label):
    with pytest.raises(PlaygroundError, match="6 classes"):
        add_points(blank_points(), (0, 0), label)


def test_regression_points_take_any_finite_value():
    assert add_points(blank_points(regression=True), (1, 2), -7.5).targets[:, 0].tolist() == [-7.5]
    moved = move_point(load_builtin("wave"), 3, [0.5], target=9)
    assert (moved.inputs[3, 0], moved.targets[3, 0]) == (0.5, 9)
    with pytest.raises(PlaygroundError, match="finite"):
        add_points(moved, [0], np.nan)


@pytest.mark.parametrize(
    "edit",
    [lambda d: add_points(d, (0, 0), 1), lambda d: move_point(d, 0, (9, 9)), lambda d: erase_points(d, [0])],
)
def test_an_edit_makes_the_set_ones_own_and_leaves_the_original(edit):
    moons = load_builtin("moons")
    edited = edit(edit(moons))
    assert (edited.builtin, edited.generated, edited.name) == (None, None, "Moons, edited")
    assert not np.array_equal(edited.inputs, moons.inputs)
    np.testing.assert_array_equal(moons.inputs, load_builtin("moons").inputs)


def test_erasing_keeps_the_classes():
    points = three_points()
    left = erase_points(points, [1, 2])
    assert (left.inputs.tolist(), left.schema.classes) == ([[0, 0]], ("A", "B"))
    assert erase_points(points, []) is points


def test_a_test_set_that_came_with_the_data_stays_at_the_end():
    points = add_points(replace(three_points(), test_rows=2), (7, 7), 0)
    assert points.inputs[-2:].tolist() == [[1, 0], [0, 2]]
    assert erase_points(points, [0, 3]).test_rows == 1


def test_only_points_can_be_painted():
    with pytest.raises(PlaygroundError, match="points"):
        add_points(load_builtin("xor"), (0.5, 0.5), 1)
