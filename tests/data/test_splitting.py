from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.painting import add_points, blank_points
from nnplayground.data.specs import Classes, Feature, Schema, Table
from nnplayground.data.splitting import Split, split_rows


def with_class_sizes(sizes):
    targets = np.repeat(np.arange(len(sizes)), sizes).astype(float)
    schema = Schema(
        Table((Feature("x"),), standardise=True), Classes(("y",), tuple(map(str, range(len(sizes)))))
    )
    return Dataset("", schema, np.arange(len(targets))[:, None] / 1, targets)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=2, max_size=8), st.floats(0, 0.5), st.floats(0, 0.4))
def test_every_row_is_in_one_part_and_every_class_is_trained_on(sizes, test, validation):
    dataset = with_class_sizes(sizes)
    parts = split_rows(dataset, Split(test, validation))
    assert sorted(np.concatenate(list(parts.values()))) == list(range(len(dataset)))
    assert len(set(dataset.targets[parts["train"], 0])) == len(sizes)


def test_each_class_gives_its_share():
    dataset = with_class_sizes([100, 40, 20, 2])
    parts = split_rows(dataset, Split(0.2, 0.1))
    counts = {
        name: np.bincount(dataset.targets[rows, 0].astype(int)).tolist() for name, rows in parts.items()
    }
    assert counts == {"test": [20, 8, 4], "validation": [10, 4, 2], "train": [70, 28, 14, 2]}


def test_the_seed_decides_and_validation_leaves_the_test_rows_alone():
    dataset = load_builtin("protein")
    first, watched, other = (
        split_rows(dataset, s)["test"] for s in (Split(), Split(0.2, 0.3), Split(seed=1))
    )
    assert set(first) == set(watched) != set(other)


def test_a_test_set_that_came_with_the_data_is_kept():
    parts = split_rows(replace(with_class_sizes([20, 20]), test_rows=5), Split(0.5, 0.2))
    assert parts["test"].tolist() == [35, 36, 37, 38, 39]
    assert len(parts["validation"]) == 7


def test_folds_cover_all_but_the_test_rows_and_spread_tiny_classes():
    dataset = with_class_sizes([50, 21, 2, 2])
    plain = split_rows(dataset, Split())
    folds = [split_rows(dataset, Split(fold=(k, 5))) for k in range(5)]
    assert sorted(np.concatenate([fold["test"] for fold in folds])) == sorted(plain["train"])
    for fold in folds:
        assert not set(fold["train"]) & {*fold["test"], *plain["test"]}
        assert len(set(dataset.targets[fold["train"], 0])) == 4


def test_painting_a_point_leaves_the_others_in_their_parts():
    moons = load_builtin("moons")
    before, after = (set(split_rows(d, Split())["test"]) for d in (moons, add_points(moons, [0.1, 0.2], 1)))
    assert len(before ^ after) <= 2


def test_gates_and_empty_planes_hold_nothing_out():
    assert [len(rows) for rows in split_rows(load_builtin("xor"), Split(0.5)).values()] == [4, 0, 0]
    assert [len(rows) for rows in split_rows(blank_points(), Split(0.2, 0.2)).values()] == [0, 0, 0]


@pytest.mark.parametrize("shares", [(0.9, 0.1), (-0.1, 0), (float("nan"), 0)])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(PlaygroundError, match="95%"):
        Split(*shares)
