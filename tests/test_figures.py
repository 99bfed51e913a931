"""Figures, summaries and progress in the Python interface. One process draws all of them."""

import base64
import io
import os
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from nnplayground import api
from nnplayground.base import i18n
from nnplayground.base.home import home
from nnplayground.cli import main
from nnplayground.scripting import figure, progress
from nnplayground.scripting.views import VIEWS

ROWS = np.random.default_rng(0).normal(size=(100, 3))
YES, NO, COLUMN = "<b>yes", "no & $x$", "<i>a"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    series = tmp_path_factory.mktemp("series") / "sales.csv"
    series.write_text("year,sales\n" + "".join(f"{1900 + n},{n + 5 * np.sin(n):.1f}\n" for n in range(80)))
    classes = api.table(ROWS, np.where(ROWS[:, 0] + ROWS[:, 1] > 0, YES, NO), [COLUMN, "b", "c"])
    return {
        "table": api.build(classes, hidden=[3]).train(2),
        "series": api.build(series),
        **{name: api.load(name) for name in ("xor", "autoencoder", "bigram", "transformer")},
    }


def texts_in(path):
    return ["".join(each.itertext()).strip() for each in ElementTree.parse(path).iterfind(".//{*}text")]


CASES = {
    "diagram": ("table", {}, COLUMN),
    "curves": ("table", {}, "Accuracy"),
    "boundary": ("xor", {}, "x₁"),
    "slice": ("table", {}, COLUMN),
    "confusion": ("table", {}, "On 20 test rows."),
    "roc": ("table", {}, "false alarms"),
    "residuals": ("series", {}, "Residual"),
    "reconstructions": ("autoencoder", {}, "The worst of"),
    "importance": ("table", {}, COLUMN),
    "forecast": ("series", {}, "future"),
    "features": ("autoencoder", {"layer": 2}, "Hidden 2: "),
    "map": ("table", {"layer": 0}, "2 of 3 principal components"),
    "surfaces": ("xor", {}, "Weighted sum"),
    "attention": ("transformer", {"text": "qz", "layer": 9}, "Attention 9"),
    "letters": ("transformer", {}, "vowels"),
    "pairs": ("bigram", {}, "Counted in the text"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_is_drawn_to_its_end(models, view, tmp_path):
    name, options, expected = CASES[view]
    models[name].figure(view, **options).save(tmp_path / "a.svg")
    texts = texts_in(tmp_path / "a.svg")
    assert expected in " ".join(texts) and not any(text.endswith("…") for text in texts)
    assert view in api.Model.figure.__doc__


def test_the_features_of_a_sequence_are_its_filters(tmp_path):
    api.load("peptides").figure("features").save(tmp_path / "a.svg")
    assert "finds “antimicrobial”" in texts_in(tmp_path / "a.svg")


def test_a_figure_keeps_its_moment_and_has_the_models_numbers(models, tmp_path):
    model = api.Model(models["table"].project)
    rows = model.checkpoint.data.rows["test"]
    truth = np.where(ROWS[rows, 0] + ROWS[rows, 1] > 0, YES, NO)
    _, counts = np.unique(np.char.add(truth, model.predict(ROWS[rows])), return_counts=True)
    matrix = model.figure("confusion")
    model.train(30)
    matrix.save(tmp_path / "a.svg")
    texts = texts_in(tmp_path / "a.svg")
    assert sorted(int(text) for text in texts if text.isdigit()) == sorted(counts)
    assert YES in texts and NO in texts
    png, shown = matrix._repr_png_()
    assert Image.open(io.BytesIO(png)).width == 2 * shown["width"]


def test_stored_settings_are_neither_read_nor_changed(models, speak, tmp_path, qapp):
    models["table"].save(saved := tmp_path / "m.nnp")
    command = ["export", str(saved), str(picture := tmp_path / "a.svg"), "--view", "curves"]
    assert main(command) == 0
    usual = picture.read_bytes()
    stored = {"preferences.ini": "[General]\ntheme=dark\ncurves=loss\n", "language.txt": "de"}
    for name, text in stored.items():
        (home() / name).write_text(text)
    speak("")
    assert main(command) == 0 and picture.read_bytes() == usual
    assert main([*command, "--language", "ru"]) == 0 and "эпохи" in texts_in(picture)
    assert {path.name: path.read_text() for path in home().iterdir()} == stored
    assert i18n.language().code == "de"


@pytest.mark.parametrize(
    "name, view, options, cause",
    [
        ("xor", "features", {}, "does not apply.* diagram, boundary, confusion, roc, surfaces.$"),
        ("xor", "loss", {}, "no view “loss”.* diagram, boundary"),
        ("xor", "curves", {}, "until the model has been trained"),
        ("xor", None, {}, "“view” must be text"),
        ("xor", "diagram", {"layer": 1}, "takes no layer"),
        ("xor", "diagram", {"text": "a"}, "takes no text"),
        ("xor", "diagram", {"language": "xx"}, "en, de, ru"),
        ("transformer", "attention", {"layer": 1}, r"4 \(attention 4\), 9 "),
        ("transformer", "attention", {"text": "€"}, "€"),
    ],
)
def test_a_wrong_argument_names_its_cause(models, name, view, options, cause):
    with pytest.raises(api.PlaygroundError, match=cause):
        models[name].figure(view, **options)


def test_a_model_shows_its_diagram_and_facts_or_why_it_cannot(models, monkeypatch):
    model = api.Model(type(project := models["table"].project)("<b>", project.current))
    assert repr(model) == "<Model <b>: 3-3-1, 16 parameters, epoch 2>"
    page = ElementTree.fromstring(model._repr_html_().replace('100%">', '100%"/>'))
    assert page.find("p").text == "<b>: 3-3-1, 16 parameters, epoch 2"
    assert base64.b64decode(page.find("img").get("src").split(",")[1]).startswith(b"\x89PNG")
    monkeypatch.setattr(figure, "_drawer", figure._Drawer())
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setitem(os.environ, "PYTHONHOME", os.devnull)  # so that the second process cannot start
    assert re.search("cannot be drawn.*16 parameters", model._repr_html_())


def test_only_long_training_in_a_terminal_shows_a_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    model = api.load("xor")
    for is_terminal, delay, report in (True, 600, None), (False, 0, None), (True, 0, bool), (True, 0, None):
        assert not screen.getvalue()
        screen.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(progress, "DELAY", delay)
        model.train(3, report)
    assert re.search(r"training \d+%", screen.getvalue())
