"""Textbook exercises without a window: typed numbers, conventions that differ, and worked sheets."""

import json
import re
import runpy
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.jobs import finish
from nnplayground.cli import main
from nnplayground.data.typed import split_cells
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import replace_layer
from nnplayground.explain.maths.counting import count_lines
from nnplayground.explain.maths.equation import calculate
from nnplayground.explain.maths.sheet import sheet_of, step_on_row
from nnplayground.explain.maths.worked_step import work_step
from nnplayground.explain.notation.numbers import parse_number
from nnplayground.explain.notation.typed_numbers import cells_of, dataset_of, matrix_of
from nnplayground.interchange.worked_sheet import sheet_latex
from nnplayground.project import recipes
from nnplayground.project.exercise import with_edited_table, with_typed_table
from nnplayground.state.checkpoint import Project

PUBLISHED_WEIGHTS = [0.149780716, 0.19956143, 0.24975114, 0.29950229]
PUBLISHED_WEIGHTS += [0.35891648, 0.408666186, 0.511301270, 0.561370121]


def switch(model, **fields):
    for index in range(1, len(model.checkpoint.network.layers)):
        plan = model.checkpoint.network.architecture
        plan = replace_layer(plan, index, replace(plan.layers[index], **fields))
        model.checkpoint = edits.with_architecture(model.checkpoint, plan)
    return model


def perceptron(rows, parameters, on_at_zero):
    dataset = dataset_of("t", [["a", "b", "y"], *split_cells(rows)], [False, False, True], False)
    start = recipes.adjusted(recipes.blank(2, (), 1), activation="step")
    model = switch(api.Model(Project("t", with_typed_table(start, dataset, True))), on_at_zero=on_at_zero)
    network = model.checkpoint.network.with_parameters(np.array(parameters, np.float32))
    model.checkpoint = replace(model.checkpoint, network=network)
    return model.change(learning_rate=1)


def test_by_hand_gives_the_published_figures():
    model = api.load("by-hand")
    assert model.predict([[0.05, 0.10]])[0] == pytest.approx([0.751365, 0.772928], abs=1e-6)
    assert model.scores()["train_loss"] == pytest.approx(0.298371, abs=1e-6)
    after = model.train(1).checkpoint.network.parameters
    assert after[:8] == pytest.approx(PUBLISHED_WEIGHTS, abs=1e-7)
    assert after[10] == pytest.approx(0.6 - 0.5 * 0.138498562, abs=1e-7)


def test_fixed_biases_hold_in_training_files_sheets_and_pytorch(tmp_path):
    switch(api.load("by-hand"), fixed_biases=True).save(tmp_path / "fixed.nnp")
    model = api.load(tmp_path / "fixed.nnp")
    assert [line.sum for line in count_lines(model.checkpoint.network)] == ["2 × 2 + 2 held fixed"] * 2
    sheet = sheet_of("", step_on_row(model.checkpoint), blanks=False)
    assert sum("held fixed" in line.arithmetic for line in sheet.sections[-2].lines) == 4
    assert sheet.sections[-1].lines[0].result == "0.291028"  # as published, where the biases stay
    model.export(tmp_path / "net.py", torch=True)
    trained = model.train(5).checkpoint.network.parameters
    assert trained[8:] == pytest.approx([0.35, 0.35, 0.6, 0.6])
    pytest.importorskip("torch")
    module = runpy.run_path(str(tmp_path / "net.py"))
    module["train"]([[0.05, 0.1]], [[0.01, 0.99]], epochs=5)
    np.testing.assert_allclose(module["predict"]([[0.05, 0.1]]), model.predict([[0.05, 0.1]]), atol=1e-6)


@pytest.mark.parametrize("on_at_zero", [False, True])
def test_the_perceptron_rule_takes_rows_in_order_with_either_step(on_at_zero):
    rows = [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1), (2, -1, 1)]
    model = perceptron("\n".join(" ".join(map(str, row)) for row in rows), [0, 0, 0], on_at_zero)
    weights = np.zeros(3)
    for a, b, wanted in rows * 3:
        z = weights @ (a, b, 1)
        weights += (wanted - (z >= 0 if on_at_zero else z > 0)) * np.array([a, b, 1])
    assert model.train(3).checkpoint.network.parameters.tolist() == weights.tolist()


@pytest.mark.parametrize("on_at_zero", [False, True])
def test_a_tie_reads_the_same_in_files_and_exports(on_at_zero, tmp_path):
    perceptron("1 1 1", [0.3, 0.4, -0.7], on_at_zero).save(tmp_path / "tie.nnp")
    model, rows = api.load(tmp_path / "tie.nnp"), np.array([[1, 1], [0, 1], [2, 1]], np.float32)
    wanted = [on_at_zero, 0, 1]
    assert model.predict(rows) == wanted
    sheet = sheet_of("", step_on_row(model.checkpoint), blanks=False)
    assert sheet.sections[1].lines[-1].result == str(int(on_at_zero))
    assert (r"\geq" in sheet.rules[0]) == on_at_zero
    model.export(tmp_path / "tie.onnx")
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(tmp_path / "tie.onnx", providers=["CPUExecutionProvider"])
    assert session.run(None, {session.get_inputs()[0].name: rows})[0].ravel().tolist() == wanted
    for torch in (False, True):
        if torch:
            pytest.importorskip("torch")
        model.export(tmp_path / "tie.py", torch)
        assert runpy.run_path(str(tmp_path / "tie.py"))["predict"](rows).ravel().tolist() == wanted


def test_several_unscaled_targets_on_the_command_line(tmp_path, capsys):
    inputs = np.random.default_rng(0).uniform(-1, 1, (60, 2))
    table, saved = tmp_path / "table.csv", str(tmp_path / "two.nnp")
    values = np.hstack([inputs @ [[2, 0], [1, -3]] + [1, 0], inputs])
    np.savetxt(table, values, delimiter=",", header="p,q,a,b", comments="")
    options = "--target p --target q --no-scaling --hidden none --learning-rate 0.1 --patience 0 --json"
    assert main(["train", "--data", str(table), *options.split(), "--epochs", "150", "-o", saved]) == 0
    assert json.loads(capsys.readouterr().out)["test_rmse"] < 1e-3
    assert api.load(saved).checkpoint.network.parameters == pytest.approx([2, 1, 0, -3, 1, 0], abs=1e-3)
    assert main(["predict", saved, str(table)]) == 0
    head, *lines = capsys.readouterr().out.splitlines()
    assert head == "p,q"
    np.testing.assert_allclose(np.loadtxt(lines, delimiter=","), values[:, :2], atol=2e-3)


def test_python_takes_several_targets():
    rows = np.random.default_rng(0).normal(size=(30, 3))
    assert api.table(rows, rows[:, :2]).schema.targets == ("y1", "y2")
    dataset = api.table(rows, {"p": rows[:, 0], "q": [1, 2, 3] * 10})
    assert dataset.schema.targets == ("p", "q") and dataset.targets[2].tolist() == [rows[2, 0], 3]
    assert np.shape(api.build(dataset).train(1).predict(rows)) == (30, 2)
    for bad, cause in (([[1, None]] * 30, "missing"), ([[1, "a"]] * 30, "numbers only")):
        with pytest.raises(PlaygroundError, match=cause):
            api.table(rows, bad)


def test_unscaled_gaps_are_still_filled_with_the_mean():
    data = api.build(api.table([[10, 1], [np.nan, 2]] * 9, [1.5, 2.5] * 9)).scale(False).checkpoint.data
    assert data.encoder.encode(np.array([[np.nan, 7]])).tolist() == [[10, 7]]


@pytest.mark.parametrize(
    "text",
    [
        *("0.5 -1\n2 0.25", "0,5\t-1\r\n2\t0,25\r\n", "0,5;-1\n2;0,25", "0,5 -1; 2 0,25", "0.5,-1\n2,0.25"),
        *("[[0.5, -1], [2, 0.25]]", "[0.5 -1; 2 0.25]", "1/2 −1 2 1/4", "0,5, -1, 2, 0,25"),
    ],
)
def test_a_matrix_in_any_usual_spelling(text):
    assert matrix_of(text, 2, 2, 4).tolist() == [0.5, -1, 2, 0.25]


def test_whole_numbers_between_commas_are_told_by_the_shape():
    assert matrix_of("1,2\n3,4", 2, 2, 4).tolist() == [1, 2, 3, 4]
    assert matrix_of("1,2\n3,4", 2, 1, 2).tolist() == [1.2, 3.4]


@pytest.mark.parametrize(
    ("text", "cause"), [("1 2\n3 4\n5 6", "transposed"), ("1 2 3", "does not fit"), ("1 x 3", "not a number")]
)
def test_a_matrix_that_does_not_fit_says_why(text, cause):
    with pytest.raises(PlaygroundError, match=cause):
        matrix_of(text, 2, 3, 6)


def test_typed_classes_come_back_as_they_were_typed():
    cells = [["x", "kind"], ["0.1", "dog"], ["−2", "cat"]]
    dataset = dataset_of("t", [*cells, ["", ""]], [False, True], as_classes=True)
    assert dataset.labels.tolist() == [1, 0] and cells_of(dataset) == cells


@pytest.mark.parametrize("name", ["by-hand", "29-parameters", "rain"])
def test_a_sheet_works_out_every_parameter(name):
    step = step_on_row(api.load(name).change(hidden=[6, 5] if name == "rain" else None).train(1).checkpoint)
    sheet, blank = (sheet_of(name, step, blanks) for blanks in (False, True))
    lines = [line for section in sheet.sections for line in section.lines]
    for line in lines:
        assert "other" not in line.arithmetic
        if not np.isnan(value := calculate(line.arithmetic)):
            assert value == pytest.approx(parse_number(line.result), rel=1e-5, abs=1e-12)
    new = [parse_number(line.result) for line in sheet.sections[-2].lines if line.symbol.startswith("new")]
    assert new == pytest.approx(step.after.network.parameters, abs=1e-6)
    asked = [line for section in blank.sections[1:] for line in section.lines]
    assert [line.symbol for line in asked] == [line.symbol for line in lines[len(sheet.sections[0].lines) :]]
    assert not any(line.arithmetic or line.result for line in asked) and blank.given == sheet.given
    assert "U+" not in sheet_latex(sheet)


@pytest.mark.parametrize("code", ["de", "ru"])
@pytest.mark.parametrize("name", ["by-hand", "29-parameters", "rain"])
def test_latex_can_print_every_sign_of_a_translated_sheet(code, name, speak):
    speak(code)
    latex = sheet_latex(sheet_of(name, step_on_row(api.load(name).checkpoint), False))
    assert not re.findall(r"U\+(?!04)\w+", latex)  # Cyrillic has code points only as a fallback


def test_sheets_on_the_command_line(tmp_path, capsys):
    for kind in ("answers", "blanks"):
        assert main(["export", "by-hand", str(tmp_path / f"{kind}.tex"), "--sheet-with", kind]) == 0
    answers, blanks = ((tmp_path / f"{kind}.tex").read_text("utf-8") for kind in ("answers", "blanks"))
    assert re.search("0.751365.*0.298371.*0.1497807.*0.358916", answers, re.DOTALL)
    assert not re.search("0.75|0.298|0.149", blanks)
    assert main(["export", "draw", str(tmp_path / "large.tex"), "--sheet-with", "answers"]) == 1
    assert "at most 120 parameters" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_sheet_compiles_and_keeps_names_as_text(tmp_path):
    dataset = dataset_of("t", [[r"\bad{ $_^2", "y%"], ["1", "2"], ["3", "1"]], [False, True], False)
    step = step_on_row(with_typed_table(recipes.blank(), dataset, as_textbook=False))
    (tmp_path / "sheet.tex").write_text(sheet_latex(sheet_of(r"\end{x}", step, False)), "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "sheet.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]


def test_other_data_in_the_window_is_shuffled_scaled_and_tested_again():
    now = recipes.switched_to(api.load("by-hand").checkpoint, recipes.open_dataset("protein"))
    assert now.settings.shuffles and now.data.scaled and len(now.data.rows["test"])


def test_one_hot_numbers_train_with_softmax_and_keep_their_loss_through_an_edit():
    roles = [False, True, True, True]
    dataset = dataset_of("t", split_cells("x a b c\n1 0 1 0"), roles, False)
    now = with_typed_table(recipes.blank(), dataset, as_textbook=True)
    model = switch(api.Model(Project("t", recipes.adjusted(now, hidden=[]))), activation="softmax")
    chance = model.change(loss="cross-entropy").train(3).predict([[1]])[0][1]
    assert model.scores()["train_loss"] == pytest.approx(-np.log(chance), rel=1e-5)
    model.checkpoint = with_edited_table(
        model.checkpoint, dataset_of("t", split_cells("x p q r\n1 0 0 1"), roles, False)
    )
    assert model.checkpoint.settings.loss == "cross-entropy"


def test_a_worked_step_on_the_only_row_is_an_epoch():
    now = api.load("by-hand").checkpoint
    after = finish(work_step(now, now.data.dataset.inputs[0], now.data.dataset.targets[0])).after
    assert (after.epochs, after.progress.epoch, after.progress.step) == (1, 1, 1)
