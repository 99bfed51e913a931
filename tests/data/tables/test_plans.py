"""What is guessed about columns, and how it is overridden."""

import datetime

import numpy as np
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.tables import build_dataset, describe, guess_plan, read_table

ROWS = range(30)


def table_of(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_table("\n".join("\t".join(map(str, row)) for row in rows))


def beside_others(name, cells):
    return table_of(**{name: cells}, x=[i * 0.5 for i in ROWS], answer=[i % 2 for i in ROWS])


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("PassengerId", [i * 7 for i in ROWS], "ignored"),
        ("n", [i + 1 for i in ROWS], "ignored"),
        ("humid", [i * 7 for i in ROWS], "number"),
        ("shop_id", [i % 3 for i in ROWS], "category"),
        ("person", [f"Person {i}" for i in ROWS], "ignored"),
        ("Comments", ["fine", "too late", "", "", ""] * 6, "ignored"),
        ("Note", ["gut", "sehr gut", "schlecht"] * 10, "category"),
        ("start_price", [45_000 + i % 3 for i in ROWS], "number"),
        ("created_at", [45_000 + i % 3 for i in ROWS], "ignored"),
        ("band", ["15-", "25-", "35+"] * 10, "category"),
        ("constant", [5] * 30, "ignored"),
        ("blank", ["NA"] * 30, "ignored"),
        ("children", ["0", "1", "3+"] * 10, "category"),
        ("place", ["1st", "2nd", "3rd"] * 10, "category"),
        ("mass", [f"{i}.5 kg" for i in ROWS], "number"),
        ("day", [45_000 + i % 3 for i in ROWS], "ignored"),
        ("salary", [45_000 + i % 3 for i in ROWS], "number"),
    ],
)
def test_roles(name, cells, role):
    assert guess_plan(beside_others(name, cells)).columns[0].role == role


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT%H:%M:%S+01:00",
        "%a, %d %b %Y",
    ],
)
def test_dates_are_left_out_however_they_are_spelled(spelling):
    days = [datetime.datetime(2024, 3, 1 + i % 3).strftime(spelling) for i in ROWS]
    column = guess_plan(beside_others("laid", days)).columns[0]
    assert (column.role, str(column.reason)) == ("ignored", "dates or times")


@pytest.mark.parametrize("word", ["oops", "inf", "1e99", "1_0", "12 kg"])
def test_a_stray_word_is_reported_and_the_column_stays_numbers(word):
    table = beside_others("size", [word if i == 4 else i % 3 for i in ROWS])
    dataset = build_dataset(table, guess_plan(table))
    assert dataset.schema.column_names == ("size", "x")
    assert np.flatnonzero(np.isnan(dataset.inputs[:, 0])).tolist() == [4]
    assert any("“size”" in note and f"“{word}” in row 6" in note for note in map(str, dataset.notes))


@pytest.mark.parametrize(
    ("cells", "task", "classes"),
    [
        (["10.0", "9.0", "2"] * 10, "multiclass", ("2", "9", "10")),
        (["-1", "1"] * 15, "binary", ("-1", "1")),
        (["+", "-"] * 15, "binary", ("+", "-")),
        ([i * i for i in ROWS], "regression", ()),
        ([0.5, 1.5, 2.5] * 10, "regression", ()),
    ],
)
def test_the_task_follows_from_the_target(cells, task, classes):
    table = beside_others("Result", cells)
    plan = guess_plan(table, "RESULT")
    schema = build_dataset(table, plan).schema
    assert (plan.task, schema.output.task, schema.classes) == (task, task, classes)
    assert guess_plan(table, "1") == plan


def test_missing_values_stay_nan_and_rows_without_a_target_go():
    table = table_of(a=[1, "", 3, 4, 5], b=["u", "v", "?", "u", "v"], label=["p", "q", "p", "NA", "q"])
    dataset = build_dataset(table, guess_plan(table))
    np.testing.assert_array_equal(dataset.inputs, [[1, 1, 0], [np.nan, 0, 1], [3, np.nan, np.nan], [5, 0, 1]])
    assert (dataset.schema.input.kind, dataset.schema.input.standardise) == ("table", True)
    assert tuple(map(str, dataset.notes)) == (
        "Dropped 1 row without a target, first row 5.",
        "Filled in 2 missing values: 1 in “a”, 1 in “b”.",
        "Took NA as missing in “label”. If it is a category, give --missing none.",
    )


def test_a_counting_column_is_kept_when_it_is_the_only_input():
    table = table_of(x=ROWS, y=[i * i for i in ROWS])
    schema = build_dataset(table, guess_plan(table)).schema
    assert (schema.input.kind, schema.column_names) == ("points", ("x",))


def test_every_guess_can_be_overridden():
    table = beside_others("grade", [i % 3 for i in ROWS])
    plan = guess_plan(table)
    assert describe(plan) == [
        "grade: number (0 to 2)",
        "x: number (0 to 14.5)",
        "answer: target (the last column)",
        "Task: binary, from 2 inputs.",
    ]
    as_category = plan.with_role(0, "category")
    assert as_category.input_count == build_dataset(table, as_category).inputs.shape[1] == 4
    moved = plan.with_role(0, "target")
    assert ([c.role for c in moved.columns], moved.task) == (["target", "number", "number"], "multiclass")
    assert build_dataset(table, moved.with_task("regression")).schema.classes == ()
    with pytest.raises(PlaygroundError, match="No column is the target"):
        build_dataset(table, plan.with_role(2, "ignored"))


def test_an_unusable_target_is_explained():
    table = beside_others("same", ["a"] * 30)
    with pytest.raises(PlaygroundError, match=r"no column “other”.*“same”, “x”, “answer”"):
        guess_plan(table, "other")
    with pytest.raises(PlaygroundError, match="only one value"):
        build_dataset(table, guess_plan(table, "same"))
