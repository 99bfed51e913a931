"""New rows are encoded as the training data was."""

import numpy as np
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.specs import Classes, Feature, Points, Schema
from nnplayground.data.tables import load_dataset, load_test_set, read_rows

POINTS = Schema(Points((Feature("x₁"), Feature("x₂"))), Classes(("colour",), ("0", "1")))


@pytest.fixture
def schema(save):
    text = "id,label,body mass,sex\n1,0,3.5,f\n2,1,4.5,m\n3,0,5.5,f\n4,1,6.5,m\n"
    return load_dataset(save(text, "train.csv")).schema


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("SEX,extra,Body_Mass\nM,a,7\nf,b,8.5\n", None),
        ("sex;label;body mass\nm;1,0;7\nf;0;8,5\n", [1, 0]),
        ("5,1,7,m\n6,,8.5,f\n", [1, np.nan]),
        ("5,7,m\n6,8.5,f\n", None),
        ("1,7,m\n0,8.5,f\n", [1, 0]),
        ("7,m\n8.5,f\n", None),
    ],
)
def test_columns_are_found_by_name_or_position(save, schema, text, targets):
    rows = read_rows(save(text), schema)
    np.testing.assert_array_equal(rows.inputs, [[7, 0, 1], [8.5, 1, 0]])
    np.testing.assert_equal(rows.targets, targets and np.c_[targets])


def test_every_row_is_kept_and_unseen_categories_are_counted(save, schema):
    rows = read_rows(save("body mass,sex\nNA,NA\n2,other\n3,f\n?,?\n"), schema)
    assert np.isnan(rows.inputs).sum(axis=1).tolist() == [3, 2, 0, 3]
    assert any("1 value not seen" in note and "“other” in row 3" in note for note in map(str, rows.notes))


def test_one_row_of_known_words_is_not_a_header(save):
    schema = load_dataset(save("sky,wind,play\n" + "sun,weak,yes\nrain,strong,no\n" * 2, "train.csv")).schema
    assert read_rows(save("sun,strong\n"), schema).inputs.tolist() == [[0, 1, 1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sex,height\nf,1\n", "no column “body mass”"),
        ("1,2,3,4,5,6\n", "6 columns.*2 / 3 / 4"),
        ("body mass,sex\n1,f\n", "no values for the target “label”"),
        ("body mass,sex,label\n1,f,0\n2,m,7\n", "Row 3 has the class “7”"),
    ],
)
def test_a_file_that_does_not_fit_is_explained(save, schema, text, message):
    with pytest.raises(PlaygroundError, match=message):
        load_test_set(save(text), schema)


def test_an_unknown_class_does_not_stop_a_prediction(save, schema):
    assert len(read_rows(save("body mass,sex,label\n1,f,0\n2,m,7\n"), schema).inputs) == 2


def test_a_test_set_keeps_the_order_of_the_classes(save, schema):
    dataset = load_test_set(save("body mass,sex,label\n1,f,1.0\n2,m,\n3,m,1\n"), schema)
    assert (dataset.inputs[:, 0].tolist(), dataset.targets[:, 0].tolist()) == ([1, 3], [1, 1])


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("x2,X1\n2,1\n", None),
        ("1 2\n", None),
        ("1 2 1\n", [1]),
        ("x1,x2,y\n1,2,0\n", [0]),
        ("a,b\n1,2\n", None),
    ],
)
def test_built_in_points(save, text, targets):
    rows = read_rows(save(text), POINTS)
    assert rows.inputs.tolist() == [[1, 2]]
    np.testing.assert_equal(rows.targets, targets and np.c_[targets])
