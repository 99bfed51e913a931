import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.interchange.curves import curves_csv
from nnplayground.interchange.predictions import write_predictions
from nnplayground.interchange.spreadsheet import text_cell


def predictions(model, text, folder):
    (folder / "rows.csv").write_text(text, encoding="utf-8")
    out = io.StringIO()
    notes = write_predictions(model.checkpoint, folder / "rows.csv", out)
    return list(csv.reader(io.StringIO(out.getvalue(), newline=""))), notes


def built(answers):
    rows = np.random.default_rng(0).normal(size=(len(answers), 2))
    return api.build(api.table(rows, answers, ["width", "height"]))


def test_one_probability_per_class_for_each_row(tmp_path):
    model = built(["no", "yes"] * 5)
    (header, *lines), notes = predictions(model, "height,other,width\n2,x,1\n,y,3\n2,z,1\n", tmp_path)
    rows = [[1, 2], [3, np.nan], [1, 2]]
    assert header == ["prediction", "no", "yes"]
    assert [line[0] for line in lines] == model.predict(rows)
    np.testing.assert_allclose(np.array(lines)[:, 1:].astype(float), model.probabilities(rows), rtol=1e-6)
    assert "1 missing value" in notes[0]


def test_values_keep_their_digits_beside_a_large_offset(tmp_path):
    model = built(np.linspace(-1e9, -1e9 + 1, 10))
    (header, (value,)), _ = predictions(model, "width,height\n1,2\n", tmp_path)
    assert header == ["prediction"]
    assert float(value) == pytest.approx(model.predict([1, 2])[0], abs=1e-6, rel=0)


def test_classes_never_become_formulas_or_split_rows(tmp_path):
    model = built(["=1+1", "-1", '"""', "a\rb", "prediction"] * 2)
    (header, line), _ = predictions(model, "width,height\n1,2\n", tmp_path)
    assert header == ["prediction", '"""', "-1", "'=1+1", "a\nb", "P(prediction)"]
    assert len(line) == len(header)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-cmd|x"])
def test_formulas_are_made_text(text):
    assert text_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "-0.5", "+3", "-1e-3", "a=b", "<b>x</b>"])
def test_numbers_and_words_stay(text):
    assert text_cell(text) == text


@pytest.mark.parametrize("header", ["", "x1,x2,x3\n", "a,b,c\n"])
def test_a_network_without_data_takes_plain_numbers(project_named, tmp_path, header):
    model = api.Model(project_named("no data"))
    (names, *lines), _ = predictions(model, f"{header}1,2,3\n-4,5,6\n", tmp_path)
    assert names == ["prediction", "ŷ₁", "ŷ₂"]
    expected = model.probabilities([[1, 2, 3], [-4, 5, 6]])
    np.testing.assert_allclose(np.array(lines)[:, 1:].astype(float), expected, rtol=1e-6)


def test_images_are_read_in_the_units_of_their_file(project_named, tmp_path):
    model = api.Model(project_named("local"))
    rows = np.random.default_rng(0).uniform(0, 1, (4, 256)).round(3)
    (_, *lines), _ = predictions(model, "\n".join(",".join(map(str, row)) for row in rows), tmp_path)
    np.testing.assert_allclose(np.array(lines)[:, 1:].astype(float), model.probabilities(rows), atol=1e-5)


def test_curves_hold_every_point_and_change():
    model = api.build("moons").train(2).change(learning_rate=0.5).train(1).change(dropout=0.1)
    *measured, last = csv.DictReader(io.StringIO(curves_csv(model.checkpoint)))
    assert [row["epoch"] for row in measured] == ["0", "1", "2", "2", "3"]
    assert [row["change"] for row in measured] == ["", "", "", "learning rate 0.5", ""]
    assert float(measured[-1]["test_accuracy"]) == pytest.approx(model.scores()["test_accuracy"])
    assert (last["epoch"], last["train_loss"], last["change"]) == ("3", "", "dropout 0.1")


def test_curves_of_a_regression_and_of_nothing():
    now = api.build("rain").train(1).checkpoint
    assert curves_csv(now).startswith("epoch,step,train_loss,train_rmse,test_loss,test_rmse,change\n")
    assert curves_csv(replace(now, curve=type(now.curve)())) == "epoch,step,change\n"
