"""Networks for text and sequences through every exporter, with an alphabet that would break careless code."""

import csv
import io
import json
import os
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.dataset import Dataset
from nnplayground.data.images.photos import photo_spec
from nnplayground.data.prepared import PreparedData
from nnplayground.data.sequences import sequence_spec
from nnplayground.data.specs import Classes, Schema
from nnplayground.data.specs.outputs import classes_or_values
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.engine import layers
from nnplayground.engine.inference import predict
from nnplayground.engine.layers import LETTER_KINDS, Layer, Skip, dense, embedding, per_position
from nnplayground.engine.transformer import transformer
from nnplayground.interchange.predictions import write_predictions
from nnplayground.project.writing import write_job
from tests.projects import make

LETTERS = "\"'\\%<=&{#^ \tяЖ猫😀"
LINES = ["".join(np.random.default_rng(n).choice(list(LETTERS), 1 + n % 9)) + "=я" for n in range(30)]
STARTS = ["", *LINES[:9], "Я", "<\n猫"]  # some longer than the window, one in the other case
SIZE, WINDOW = len(LETTERS) + 1, 6
NORM = layers.of_kind("layer-norm", 1, "linear")


def text(form="lines", window=WINDOW, **options):
    return PreparedData(text_dataset("text", corpus_of("\n".join(LINES) + "\n", form), window, **options))


def on_text(*hidden, window=WINDOW, **options):
    return make(text(window=window, every_position=False), *hidden, dense(SIZE, "softmax"), **options)


def blocks(data, slopes=False, **options):
    plan = transformer(SIZE, WINDOW, width=6, blocks=1, heads=2, slopes=slopes)
    return make(data, *plan.layers[1:], skips=plan.skips, **options)


NETWORKS = {
    "bigram": lambda: on_text(layers.one_hot(SIZE), window=1, optimizer="sgd"),
    "next letter": lambda: on_text(embedding(2), dense(5), NORM, off=[(1, 0)], loss="squared-error"),
    "transformer": lambda: blocks(text(), cut=0.2, optimizer="adamw", weight_decay=0.5),
    "prose": lambda: blocks(text("prose"), slopes=True, optimizer="sgd", weight_decay=0.3),
    "answers": lambda: make(
        text(window=12, answer_after="="),
        replace(embedding(1), frozen=True),
        layers.attention(3, 1, 1),
        per_position(SIZE, "softmax"),
        optimizer="sgd",
    ),
    "strides": lambda: on_text(
        embedding(3),
        replace(layers.sequence_convolution(4, "tanh", 4), stride=2, bias_per_unit=True),
        replace(layers.sequence_max_pool(3), stride=2, padding=1),
        Layer("global-average-pool"),
        dense(4),
        dense(4),
        skips=[Skip(1, 5), Skip(4, 6, "residual")],
        cut=0.2,
        optimizer="sgd",
    ),
    "one position": lambda: on_text(
        embedding(3),
        layers.sequence_convolution(4, "tanh", 3),
        Layer("global-max-pool"),
        dense(4),
        per_position(3, "tanh"),
        optimizer="sgd",
    ),
}


@pytest.fixture(params=NETWORKS)
def model(request):
    return api.Model(NETWORKS[request.param]())


def assert_agrees(got, model):
    expected = model.probabilities(STARTS)
    assert np.ptp(expected, axis=0).max() > 1e-3  # a constant answer would prove little
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-5 * expected.max())


def exported(model, folder, torch=False):
    model.export(folder / "network.py", torch=torch)
    return runpy.run_path(str(folder / "network.py"))


def test_these_networks_have_every_kind_of_layer_for_letters():
    used = {layer.kind for each in NETWORKS.values() for layer in each().current.network.layers}
    assert used >= {kind.name for kind in LETTER_KINDS}


@pytest.mark.parametrize("torch", [False, True])
def test_source_takes_strings_and_writes(model, tmp_path, torch):
    module = exported(model, tmp_path, torch)
    assert_agrees(module["predict"](STARTS), model)
    assert module["ALPHABET"][0] == "\n" and sorted(module["ALPHABET"][1:]) == sorted(LETTERS)
    assert module["predict"]("猫=").shape == (1, SIZE)
    ours = finish(write_job(model.checkpoint, ["猫="], temperature=0, length=9))
    assert module["write"]("猫=", temperature=0, length=9) == ours
    with pytest.raises(ValueError, match=r"never seen \['q'\]"):
        module["predict"](["q"])


def test_written_letters_follow_the_tempered_chances(tmp_path):
    model = api.Model(NETWORKS["bigram"]())
    module, chances = exported(model, tmp_path), model.probabilities([""])[0] ** 4
    written = module["write"](count=1500, temperature=0.25, seed=0, length=1)
    shares = [written.count(letter.strip("\n")) / 1500 for letter in module["ALPHABET"]]
    np.testing.assert_allclose(shares, chances / chances.sum(), atol=0.03)


def test_the_numpy_file_writes_when_it_is_run(tmp_path):
    api.Model(NETWORKS["transformer"]()).export(tmp_path / "network.py")
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}  # as a pipe is on Windows
    said = subprocess.check_output([sys.executable, "network.py", "猫", "😀"], cwd=tmp_path, env=narrow)
    assert [line[0] for line in said.decode().splitlines()] == ["猫", "😀"]


def test_torch_trains_on_text_as_the_engine_does(model, tmp_path):
    module, data = exported(model, tmp_path, torch=True), model.checkpoint.data
    if data.schema.input.text.form == "prose":  # a passage goes on from the letter before it
        x, y = (
            module["torch"].tensor(each[:]).long()
            for each in (data.inputs("train"), data.targets("train", 1))
        )
        module["train"].__globals__["examples"] = lambda texts: (x, y)
    before, loss = model.probabilities(STARTS), model.scores()["train_loss"]
    assert module["train"](data.texts("train"), epochs=3)[0] == pytest.approx(loss, rel=1e-4)
    after = model.train(3).probabilities(STARTS)
    change = np.abs(after - before).max()
    assert change > 0
    np.testing.assert_allclose(module["predict"](STARTS), after, rtol=0, atol=0.01 * change)


def test_torch_asks_for_each_letter_of_prose_once(tmp_path):
    module, prose = exported(api.Model(NETWORKS["prose"]()), tmp_path, torch=True), "\n".join(LINES)
    x, y = module["examples"](prose)
    letters = np.array(module["ALPHABET"])
    assert ("".join(letters[x[y >= 0]]), "".join(letters[y[y >= 0]])) == ("\n" + prose[:-1], prose)


def test_onnx_agrees_and_comes_back_whole(model, tmp_path):
    model.export(tmp_path / "network.onnx")
    old, back = model.checkpoint, api.load(tmp_path / "network.onnx")
    new, spec = back.checkpoint, old.schema.input.text
    assert (new.network.architecture, new.settings) == (old.network.architecture, old.settings)
    assert new.schema == old.schema and np.array_equal(new.network.parameters, old.network.parameters)
    assert np.array_equal(back.probabilities(STARTS), model.probabilities(STARTS))
    session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "network.onnx")
    assert json.loads(session.get_modelmeta().custom_metadata_map["alphabet"]) == spec.alphabet
    rows = spec.rows(STARTS)
    assert_agrees([*map(spec.next_of, rows, session.run(None, {"inputs": rows})[0])], model)


@pytest.mark.parametrize("classes", [("a", "=", "猫"), ("a", "%"), ()])
def test_sequences_in_every_format(classes, tmp_path):
    spec, answers = (
        sequence_spec("=1", LINES),
        np.arange(30.0) % len(classes) if classes else np.arange(30.0) ** 2,
    )
    schema = Schema(spec, classes_or_values(("answer",), classes))
    dataset = Dataset("sequences", schema, spec.rows(LINES), answers)
    model = api.build(dataset, batch_size=0, optimizer="sgd", dropout=0, schedule="constant")
    texts = [*LINES[:5], "猫 \nqЯ", "=" * 40]  # with a letter never seen, and too long

    def ours(now):
        return now.encoder.decode(predict(now.network, spec.rows(texts)))

    expected, data = ours(model.checkpoint), model.checkpoint.data
    assert np.ptp(expected, axis=0).max() > 1e-3
    model.export(tmp_path / "network.onnx")
    back, module = api.load(tmp_path / "network.onnx").checkpoint, exported(model, tmp_path, torch=True)
    assert np.array_equal(ours(back), expected) and (back.schema.input, back.schema.classes) == (
        spec,
        classes,
    )
    session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "network.onnx")
    for got in (
        session.run(None, {"inputs": spec.rows(texts)})[0],
        exported(model, tmp_path)["predict"](texts),
        module["predict"](texts),
    ):
        np.testing.assert_allclose(got, expected, rtol=0, atol=1e-5 * np.abs(expected).max())
    module["train"]([LINES[row] for row in data.rows["train"]], data.answers("train"), epochs=3)
    after = ours(model.train(3).checkpoint)
    np.testing.assert_allclose(
        module["predict"](texts), after, rtol=0, atol=0.01 * np.abs(after - expected).max()
    )


def test_photos_come_back_whole(tmp_path):
    rows = np.random.default_rng(0).uniform(-1, 1, (9, 8 * 8 * 3)).astype(np.float32)
    schema = Schema(photo_spec(8, 3), Classes(("kind",), ("猫", "=1", '"')))
    data = PreparedData(Dataset("photos", schema, rows, np.arange(9.0) % 3))
    model = api.Model(make(data, layers.convolution(3, "tanh"), layers.max_pool(), dense(3, "softmax")))
    model.export(tmp_path / "network.onnx")
    back, photos = api.load(tmp_path / "network.onnx"), 127.5 * (rows + 1)
    assert back.checkpoint.schema == schema
    assert np.array_equal(back.probabilities(photos), model.probabilities(photos))


def test_predictions_keep_letters_as_text(tmp_path):
    model, out = api.Model(NETWORKS["transformer"]()), io.StringIO()
    (tmp_path / "lines.txt").write_text('=я"\n猫\\😀\n', "utf-8")
    write_predictions(model.checkpoint, tmp_path / "lines.txt", out)
    heads, *rows = csv.reader(io.StringIO(out.getvalue()))
    assert {"'=", '"', "\\", "⏎", "⇥", "😀"} < set(heads) and len(heads) == SIZE + 2
    assert [row[0] for row in rows] == ["'=я\"", "猫\\😀"]
