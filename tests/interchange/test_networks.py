"""Exported networks are run by NumPy, PyTorch and onnxruntime, and compared with the engine."""

import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest

from nnplayground.api import Model
from nnplayground.base.errors import PlaygroundError
from nnplayground.interchange.formats import export_network


def assert_agrees(got, project, rows, tolerance=1e-5):
    expected = Model(project).probabilities(rows)
    assert np.ptp(expected, axis=0).max() > 1e-3  # a constant answer would prove little
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def run_source(project, folder, torch=False):
    if torch:
        pytest.importorskip("torch")
    export_network(project, folder / "network.py", torch)
    return runpy.run_path(str(folder / "network.py"))


def test_onnx_agrees_and_names_its_columns(project, rows, tmp_path):
    path = tmp_path / "network.ONNX"
    export_network(project, path)
    onnx.checker.check_model(path, full_check=True)
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    (given,) = session.get_inputs()
    assert (given.type, given.shape) == ("tensor(float)", ["rows", rows.shape[1]])
    assert_agrees(session.run(None, {given.name: rows})[0], project, rows)
    names = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    schema = project.current.encoder.schema
    assert (names["title"], tuple(names["inputs"])) == (project.title, schema.column_names)
    assert tuple(names["outputs"]) == (schema.classes or project.current.output_names)


@pytest.mark.parametrize("torch", [False, True])
def test_source_agrees_and_keeps_names_as_text(project, rows, tmp_path, torch):
    module = run_source(project, tmp_path, torch)
    assert_agrees(np.asarray(module["predict"](rows)), project, rows)
    assert len(module["predict"](rows[0].tolist())) == 1
    assert module["TITLE"] == project.title
    assert tuple(module["INPUTS"]) == project.current.encoder.schema.column_names
    with pytest.raises(ValueError, match="Each row needs"):
        module["predict"](rows[:, 1:])


def test_the_numpy_file_stands_alone(project_named, tmp_path):
    export_network(project_named("convolution"), tmp_path / "network.py")
    code = "import sys, network; network.predict([0] * 256); print('nnplayground' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "False"


@pytest.mark.parametrize("name", ["classes", "regression", "extras", "perceptron", "convolution", "local"])
def test_the_torch_file_trains_on_as_the_engine_does(project_named, name, tmp_path):
    """With cut links, frozen layers, penalties and each optimizer."""
    model = Model(project_named(name)).change(learning_rate=0.01)
    module = run_source(model.project, tmp_path, torch=True)
    data = model.checkpoint.data
    rows = data.dataset.inputs[data.rows["train"]]
    if data.schema.input.can_be_drawn:
        rows = np.interp(rows, (-1, 1), data.schema.input.pixel_range)
    before = model.probabilities(rows)
    module["train"](rows, data.answers("train"), epochs=60 if name == "perceptron" else 3)
    after = model.train(60 if name == "perceptron" else 3).probabilities(rows)
    change = np.abs(after - before).max()
    assert change > 0
    np.testing.assert_allclose(module["predict"](rows), after, rtol=0, atol=0.01 * change)


def test_cut_links_stay_cut_in_torch(project_named, tmp_path):
    model = Model(project_named("local")).change(optimizer="adam", dropout=0.2)
    module = run_source(model.project, tmp_path, torch=True)
    dataset = model.checkpoint.data.dataset
    module["train"]((dataset.inputs + 1) / 2, dataset.targets, epochs=2)
    zeros = sum(
        int((each.weight == 0).sum()) for each in module["model"].children() if hasattr(each, "weight")
    )
    assert zeros == model.checkpoint.network.cut.sum() > 0
    assert (module["predict"](dataset.inputs) == module["predict"](dataset.inputs)).all()  # no dropout


@pytest.mark.parametrize("ending", [".py", ".onnx"])
def test_a_title_that_is_not_unicode_is_still_exported(project_named, tmp_path, ending):
    export_network(replace(project_named("no data"), title="caf\udce9"), tmp_path / f"network{ending}")
    assert b"caf" in (tmp_path / f"network{ending}").read_bytes()


def test_an_unknown_ending_names_the_choices(project_named, tmp_path):
    with pytest.raises(PlaygroundError, match=r"\.onnx, \.py, \.tex, \.svg, \.pdf, \.png"):
        export_network(project_named("no data"), tmp_path / "network.h5")
    with pytest.raises(PlaygroundError, match=r"PyTorch code goes into a \.py file"):
        export_network(project_named("no data"), tmp_path / "network.onnx", torch=True)
    assert not list(tmp_path.iterdir())


def test_the_ending_tex_writes_a_latex_document(project_named, tmp_path):
    export_network(project_named("regression"), tmp_path / "network.TeX")
    assert r"\begin{document}" in (tmp_path / "network.TeX").read_text(encoding="utf-8")
