"""Every kind of layer, activation, loss and optimizer, taken from its table, through every exporter."""

import re
import runpy
from dataclasses import replace

import numpy as np
import pytest

from nnplayground.api import Model
from nnplayground.editing import edits
from nnplayground.engine.layers import convolution, dense, of_kind
from nnplayground.engine.layers.normalisation import LayerNorm
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.explain.diagnosis import fixes
from nnplayground.explain.maths.formulas import function_latex
from nnplayground.interchange.graph import graph_layers
from nnplayground.project.examples import EXAMPLES
from tests.projects import EVERY_KIND, images, make


@pytest.fixture(params=EVERY_KIND)
def model(request):
    return Model(EVERY_KIND[request.param]())


def training_rows(model):
    data = model.checkpoint.data
    return data.dataset.inputs[data.rows["train"]].astype(np.float32)


def assert_agrees(predict, model):
    expected = model.probabilities(training_rows(model))
    assert np.ptp(expected, axis=0).max() > 1e-3  # a constant answer would prove little
    np.testing.assert_allclose(
        predict(training_rows(model)), expected, rtol=0, atol=1e-5 * np.abs(expected).max()
    )


def test_onnx(model, tmp_path):
    model.export(tmp_path / "network.onnx")
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(tmp_path / "network.onnx", providers=["CPUExecutionProvider"])
    assert_agrees(lambda rows: session.run(None, {"inputs": rows})[0], model)


def test_numpy(model, tmp_path):
    model.export(tmp_path / "network.py")
    assert_agrees(runpy.run_path(str(tmp_path / "network.py"))["predict"], model)


def test_torch_predicts_and_trains_as_the_engine_does(model, tmp_path):
    pytest.importorskip("torch")
    model.export(tmp_path / "network.py", torch=True)
    module = runpy.run_path(str(tmp_path / "network.py"))
    assert_agrees(module["predict"], model)
    if any(layer.activation == "step" for layer in model.checkpoint.network.layers):
        return  # nothing learns through a step
    rows, before, loss = training_rows(model), model.probabilities(training_rows(model)), model.scores()
    losses = module["train"](rows, model.checkpoint.data.answers("train"), epochs=3)
    assert losses[0] == pytest.approx(loss["train_loss"], rel=1e-3)
    after = model.train(3).probabilities(rows)
    change = np.abs(after - before).max()
    assert change > 0
    np.testing.assert_allclose(module["predict"](rows), after, rtol=0, atol=0.01 * change)


def test_columns_for_the_units_of_maps_go_map_by_map(bare_kind):
    layers = convolution(2, stride=4), of_kind(bare_kind, 4, "tanh"), dense(3, "softmax")
    network = make(images((-1.0, 1.0)), *layers).current.network
    maps = np.random.default_rng(0).normal(size=(4, 4, 2))
    np.testing.assert_allclose(
        graph_layers(network)[2].parameters["down"] @ maps.transpose(2, 0, 1).ravel(),
        network.parameters_of(network.architecture.incoming[2][0])["down"] @ maps.ravel(),
    )


def test_a_matrix_behind_a_single_neuron_stays_a_matrix(bare_kind):
    network = make(None, dense(1), of_kind(bare_kind, 3, "tanh"), dense(2)).current.network
    assert graph_layers(network)[2].parameters["down"].shape == (3, 1)


def test_torch_holds_the_pruned_entries_of_a_named_parameter_at_zero(monkeypatch, tmp_path):
    pytest.importorskip("torch")
    own = LayerNorm.parameters.fget
    monkeypatch.setattr(
        LayerNorm, "parameters", property(lambda self: (replace(own(self)[0], decays=True, start=0.0),))
    )
    layers = convolution(6, stride=4), of_kind("layer-norm", 1, "linear"), dense(3, "softmax")
    model = Model(make(images((-1.0, 1.0)), *layers, cut=0.5))
    model.export(tmp_path / "network.py", torch=True)
    module = runpy.run_path(str(tmp_path / "network.py"))
    before = module["model"].gains2.detach().numpy().copy()
    module["train"](training_rows(model), model.checkpoint.data.answers("train"), epochs=2)
    after = module["model"].gains2.detach().numpy()
    assert before.any() and not before.all()
    np.testing.assert_array_equal(after == before, before == 0)


def test_latex(model, tmp_path):
    model.export(tmp_path / "network.tex")
    text, now = (tmp_path / "network.tex").read_text("utf-8"), model.checkpoint
    assert text.count("{") - text.count(r"\{") == text.count("}") - text.count(r"\}")
    for index, layer in enumerate(now.network.layers):
        formula = layer.spec.connection.formula if index else ""
        assert all(part.strip() in text for part in re.split(r"\$\w+", formula))
        assert layer.activation == "linear" or function_latex(now.network.activation(index)) in text
    assert LOSSES[now.settings.loss].formula(now.network.layers[-1].activation) in text
    assert OPTIMIZERS[now.settings.optimizer].formula in text


@pytest.mark.parametrize("weights", [(0.3, 0.4, -0.7), (0.1, 0.3, -0.4), (0.1, 0.2, -0.3)])
def test_a_step_unit_is_off_at_a_tie_in_every_export(weights, tmp_path):
    project, rows = EXAMPLES["and-gate"].open(), np.array([[1, 1], [1, 1.01]], np.float32)
    now = fixes.activation("step", [1])(project.current)
    now = replace(now, network=now.network.with_parameters(np.array(weights, np.float32)))
    model = Model(replace(project, current=now))
    model.export(tmp_path / "network.onnx")
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(tmp_path / "network.onnx", providers=["CPUExecutionProvider"])
    assert session.run(None, {"inputs": rows})[0][:, 1].tolist() == [0, 1]
    for torch in (False, True):
        if torch:
            pytest.importorskip("torch")
        model.export(tmp_path / "network.py", torch=torch)
        assert runpy.run_path(str(tmp_path / "network.py"))["predict"](rows)[:, 1].tolist() == [0, 1]


def test_torch_learns_nothing_through_a_step_output_behind_a_hidden_layer(tmp_path):
    pytest.importorskip("torch")
    project = EXAMPLES["xor"].open()
    now = fixes.activation("step", [2])(edits.reset(project.current))
    Model(replace(project, current=now)).export(tmp_path / "network.py", torch=True)
    module = runpy.run_path(str(tmp_path / "network.py"))
    before = [each.tolist() for each in module["model"].parameters()]
    assert module["train"](now.data.dataset.inputs, now.data.dataset.targets, epochs=3)[0] > 0
    assert [each.tolist() for each in module["model"].parameters()] == before
