"""Nothing is tied to 16×16 ink: pictures of 10 × 14 pixels in three channels go all the way through."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from nnplayground import api
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Classes, Picture, Schema
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import convolution, dense, max_pool
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.charts.pictures import fitted
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.widgets.controls import Segments
from tests.ui.driving import click, drag, named, settle

PICTURE = Picture(height=10, width=14, channels=3, pixel_range=(0, 255))
COLOURS = "red", "green", "blue"


def squares(count=90):
    """A square of the class's colour, anywhere on a dark ground. Only its colour tells the class."""
    rng, labels = np.random.default_rng(0), np.arange(count) % 3
    pixels = rng.uniform(-1, -0.6, (count, *PICTURE.shape)).astype(np.float32)
    for each, label, y, x in zip(
        pixels, labels, rng.integers(6, size=count), rng.integers(10, size=count), strict=True
    ):
        each[y : y + 5, x : x + 5, label] = 1
    schema = Schema(PICTURE, Classes(("colour",), COLOURS))
    return Dataset("squares", schema, pixels.reshape(count, -1), labels.astype(float))


def trained(kind):
    dataset = squares().for_autoencoder if kind == "autoencoder" else squares()
    model = api.build(dataset, hidden=[12], activation="tanh", learning_rate=0.002, batch_size=8)
    now = model.checkpoint
    if kind == "convolution":
        plan = Architecture.of([input_layer(now.data), convolution(4), max_pool(), dense(3, "softmax")])
        model.checkpoint = edits.fresh(plan, now.settings, now.data)
    return model.train(200 if kind == "autoencoder" else 60)


@pytest.fixture(scope="module", params=["dense", "convolution", "autoencoder"])
def saved(request, tmp_path_factory):
    model, path = trained(request.param), tmp_path_factory.mktemp("pictures") / "squares.nnp"
    model.save(path)
    return model, path


def test_it_learns_reopens_and_exports(saved):
    model, path = saved
    scores, rows = model.scores(), 127.5 * (squares().inputs[:6] + 1)
    if model.checkpoint.schema.reconstructs:
        assert scores["test_rmse"] < 0.9 * scores["baseline_rmse"]
    else:
        assert scores["test_accuracy"] == 1
    again, expected = api.load(path), model.probabilities(rows)
    assert again.checkpoint.schema == model.checkpoint.schema and again.scores() == scores
    assert not model.info()["classes"] or again.predict(rows) == [*COLOURS] * 2
    for ending in "py", "onnx", "tex":
        again.export(path.with_suffix(f".{ending}"))
    np.testing.assert_allclose(
        runpy.run_path(str(path.with_suffix(".py")))["predict"](rows), expected, atol=1e-4
    )
    session = pytest.importorskip("onnxruntime").InferenceSession(path.with_suffix(".onnx"))
    np.testing.assert_allclose(session.run(None, {"inputs": rows})[0], expected, atol=1e-4)


def test_every_tab_opens_and_the_input_is_shown_in_its_colours(saved, open_window, qtbot):
    window = open_window(str(saved[1]))
    workspace, view = window.workspace, window.document.view
    shown = [spec.name for spec in PANELS if workspace.shows(spec.name)]
    assert {"picture", "features", "map", "mistakes", "step"} <= set(shown) and "canvas" not in shown
    view.select(Spot(1, 1))
    for name in shown:
        panel = workspace.panel(name)
        for page in [page for each in panel.findChildren(Segments) for page in each.buttons.values()] or [
            None
        ]:
            if page is not None and page.isVisible():
                click(page)
            settle(qtbot, window)
            window.repaint()  # an error while painting fails the test
    panel = workspace.panel("picture")
    click(named(panel, "Next sample"))
    pixels = view.probe.row.reshape(PICTURE.shape)
    y, x, channel = np.unravel_index(pixels.argmax(), pixels.shape)
    place = fitted(PICTURE, panel.picture.room)
    at = place.left() + (x + 0.5) * place.width() / 14, place.top() + (y + 0.5) * place.height() / 10
    seen = QColor(panel.picture.grab().toImage().pixel(*map(int, at))).getRgb()[:3]
    np.testing.assert_allclose(seen, 127.5 * (pixels[y, x] + 1), atol=1)
    assert (
        window.document.checkpoint.schema.reconstructs or panel.verdict.readings[0].answer == COLOURS[channel]
    )


@pytest.mark.parametrize(("source", "editor"), [("dense", "picture"), ("small-convolution", "canvas")])
def test_a_network_without_data_keeps_what_goes_in_and_comes_out(
    open_window, qtbot, tmp_path, source, editor
):
    model = trained(source) if source == "dense" else api.load(source)
    now = model.checkpoint
    rows = now.data.dataset.inputs[:3] if editor == "canvas" else 127.5 * (now.data.dataset.inputs[:3] + 1)
    expected = model.predict(rows)
    model.checkpoint = replace(now, data=None, described=now.schema)
    model.save(tmp_path / "bare.nnp")
    again = api.load(tmp_path / "bare.nnp")
    assert again.predict(rows) == expected and again.reset(hidden=[3]).checkpoint.schema == now.schema
    window = open_window(str(tmp_path / "bare.nnp"))
    if editor == "canvas":
        pad = window.workspace.pad
        drag(pad, [(pad.width() / 2, share * pad.height()) for share in (0.2, 0.4, 0.6, 0.8)])
        assert window.findChild(QLabel, "predictedDigit").text() == "1"
    for spec in PANELS:
        if window.workspace.shows(spec.name):
            window.workspace.panel(spec.name)
            settle(qtbot, window)
            window.repaint()
    assert window.workspace.shows(editor) and not window.workspace.shows("row")
