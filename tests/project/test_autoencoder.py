"""Images as their own targets: the shipped example, training, files and exports."""

import csv
import runpy
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api, cli
from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.engine.inference import predict
from nnplayground.engine.trainer import Trainer
from nnplayground.explain.evaluation.reconstructions import reconstructions_job
from nnplayground.project.run import Run

DIGITS = load_builtin("digits")


def few(count=400):
    return replace(
        DIGITS, inputs=DIGITS.inputs[:count], targets=DIGITS.targets[:count], test_rows=0, builtin=None
    )


@pytest.fixture
def pixels_file(tmp_path):
    np.savetxt(tmp_path / "rows.csv", np.column_stack([few(30).labels, few(30).inputs]), "%.6g", ",")
    return tmp_path / "rows.csv"


def test_the_shipped_network_draws_test_digits_through_two_neurons():
    model, images = api.load("autoencoder"), DIGITS.inputs[-DIGITS.test_rows :]
    error = np.sqrt(np.mean(np.square(np.array(model.predict(images)) - images)))
    assert min(layer.size for layer in model.checkpoint.network.layers[1:]) == 2
    assert model.scores()["test_rmse"] == pytest.approx(error, abs=1e-5) and error <= 0.49


def test_the_images_are_held_once_and_keep_their_labels(tmp_path):
    api.load("autoencoder").save(tmp_path / "a.nnp")
    data = api.load(tmp_path / "a.nnp").checkpoint.data
    assert data.dataset.targets is data.dataset.inputs is DIGITS.inputs
    assert data.dataset.as_labelled is DIGITS and (tmp_path / "a.nnp").stat().st_size < 400_000
    inputs, targets = data.training_set(256)
    assert inputs is targets


def test_other_images_keep_it_an_autoencoder_also_in_a_file(tmp_path, pixels_file):
    model = api.load("autoencoder").use_data(few(), test=pixels_file)
    model.save(tmp_path / "a.nnp")
    again = api.load(tmp_path / "a.nnp")
    dataset = again.checkpoint.data.dataset
    assert dataset.targets is dataset.inputs and dataset.test_rows == 30
    assert dataset.as_labelled.labels.tolist() == [*few().labels, *few(30).labels]
    assert again.scores() == model.scores() and model.scores()["test_rmse"] < 0.52
    assert again.use_data("moons").info()["outputs"] == 1


def test_jitter_distorts_the_target_with_the_input():
    """Training with jitter equals training without it on the distorted images."""
    now = api.load("autoencoder").use_data(few(80)).change(jitter=1.0, batch_size=0).checkpoint
    run = Run(now, curves=False)
    images, *_ = run.trainer._batches.block(0, 0, run.trainer.rows)
    assert np.abs(images - now.data.inputs("train")).mean() > 0.05
    plain = Trainer(now.network, now.settings, images.copy(), images.copy())
    for trainer in run.trainer, plain:
        trainer.advance(1)
    assert plain.step == 1
    np.testing.assert_array_equal(run.trainer.network().parameters, plain.network().parameters)


def test_one_more_neuron_in_the_middle_keeps_the_picture():
    model = api.load("autoencoder")
    before = model.scores()["test_rmse"]
    assert model.change(hidden=[128, 64, 3, 64, 128]).scores()["test_rmse"] == pytest.approx(before, abs=1e-4)


def test_a_much_wider_middle_is_no_better_before_it_is_trained():
    model = api.load("autoencoder")
    before = model.scores()["test_rmse"]
    at_once = model.change(hidden=[128, 64, 12, 64, 128]).scores()["test_rmse"]
    assert at_once == pytest.approx(before, abs=1e-4) and model.train(1).scores()["test_rmse"] < before


def test_several_runs_at_once():
    runs = api.load("autoencoder").use_data(few(100)).change(epochs=2, jitter=1.0).train_runs(2)
    assert runs[0]["test_rmse"] != runs[1]["test_rmse"] and not any(run["diverged"] for run in runs)


def test_predictions_and_exports_give_the_pixels(tmp_path, pixels_file, capsys):
    model, images = api.load("autoencoder"), few(30).inputs
    expected = predict(model.checkpoint.network, images)
    cli.main(["predict", "autoencoder", str(pixels_file)])
    heads, *rows = csv.reader(capsys.readouterr().out.splitlines())
    assert heads[-1] == "pixel 256"
    np.testing.assert_allclose(np.array(rows, float), expected, atol=1e-3)
    for name in "a.onnx", "a.py":
        model.export(tmp_path / name)
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    np.testing.assert_allclose(
        session.run(None, {session.get_inputs()[0].name: images})[0], expected, atol=1e-4
    )
    np.testing.assert_allclose(runpy.run_path(str(tmp_path / "a.py"))["predict"](images), expected, atol=1e-4)


def test_the_worst_reconstructions_come_first():
    now = api.load("autoencoder").use_data(few()).checkpoint
    found = finish(reconstructions_job(now.network, now.data, "test"))
    images = DIGITS.inputs[found.rows]
    squares = np.square(predict(now.network, images) - images)
    np.testing.assert_allclose(found.errors, np.sqrt(squares.mean(axis=1)), atol=1e-5)
    assert (np.diff(found.errors) <= 0).all()
    ones = np.sqrt(squares[DIGITS.labels[found.rows] == 1].mean())
    assert dict(found.by_class())["1"] == pytest.approx(ones, abs=1e-5)
