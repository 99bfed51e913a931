"""Every technical word on screen gives its sentence."""

import html
import re

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QTextBrowser, QToolTip, QWidget

from nnplayground.base import i18n
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.layers import KINDS
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.explain.notation.glossary import GLOSSARY, mentions
from nnplayground.ui.diagram import bubble
from nnplayground.ui.panels.curves.chart import CurvesChart
from nnplayground.ui.widgets.painted_text import PaintedText
from nnplayground.ui.widgets.word_tips import terms_in
from tests.ui.driving import hover, settle

# Words that a newcomer would stumble over, written down apart from the glossary.
JARGON = re.compile(
    r"\b(?:accuracy|activation|adam|backprop|batch|bias|boundar|class(?!ic)|conv(?!e)|cross-|decay|dropout|epoch"
    r"|gradient|hidden|jitter|kernel|layer|logistic|loss|momentum|neuron|optimizer|overfit|padding|parameter"
    r"|pixel|pool|rate\b|recall|relu|residual|rmse|sample|seed|softmax|stride|tanh|training|validation|weight"
    r"|xor|logit|patch|patience|variance)\w*",
    re.IGNORECASE,
)


def tip_at(widget, point):
    """Moves the pointer there, and sends what Qt sends once it has rested."""
    window = widget.window()
    for place in (point + QPoint(1, 0), point):
        QTest.mouseMove(window.windowHandle(), widget.mapTo(window, place))
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, point, widget.mapToGlobal(point)))
    return html.unescape(QToolTip.text())


def place_of(widget, word):
    painted = PaintedText(widget)
    start = painted.text.index(word)
    return painted.boxes(start, start + len(word))[0].center().toPoint()


def meaning(name):
    return next(term.meaning for term in GLOSSARY if term.name == name)


@pytest.mark.parametrize(
    ("example", "tabs"),
    [
        ("draw", ("curves",)),
        ("small-convolution", ("neuron",)),
        ("xor", ("truth", "step", "formula")),
        ("protein", ("mistakes",)),
    ],
)
def test_no_technical_word_on_screen_lacks_its_sentence(open_window, qtbot, example, tabs):
    window, met = open_window(example), set()
    window.workspace.panel("training")
    for tab in tabs:
        window.workspace.panel(tab)
        settle(qtbot, window)
        for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
            painted = PaintedText(widget)
            words = list(JARGON.finditer(painted.text))
            explained = terms_in(widget, window.document) if words else []
            for word in words:
                centre = painted.boxes(*word.span())[0].center()
                assert any(box.contains(centre) for _, box in explained), (word[0], painted.text)
                met.add((widget.objectName(), word[0].lower()))
    assert len(met) > 15 and ("networkDiagram", "hidden") in met


def test_a_painted_word_is_explained_above_the_widgets_own_tooltip(open_window, qtbot):
    window = open_window("draw")
    diagram = window.workspace.diagram
    assert meaning("bias") in tip_at(diagram, place_of(diagram, "bias"))
    assert meaning("ReLU") in tip_at(diagram, place_of(diagram, "ReLU"))
    train = window.findChild(QWidget, "trainButton")
    for _ in range(2):
        own = tip_at(train, QPoint(4, 4))
        assert own.startswith("<qt>Start or pause")
        tip = tip_at(train, place_of(train, "Train"))
        assert meaning("training") in tip and tip.endswith(f"<p>{own}</p>")


def test_the_diagram_says_in_one_tooltip_what_a_part_is_and_what_can_be_done_with_it(open_window):
    diagram = open_window("draw").workspace.diagram
    tip = tip_at(diagram, place_of(diagram, "hidden"))
    assert meaning("hidden layer") in tip and "Drag sideways" in tip
    for word in ("input", "output"):
        assert "stays in its place" in tip_at(diagram, place_of(diagram, word))
    assert "shown large" in tip_at(diagram, place_of(diagram, "8 of 128"))


def test_a_neurons_picture_of_its_weights_is_explained(open_window, monkeypatch):
    diagram, notes = open_window("draw").workspace.diagram, []
    monkeypatch.setattr(bubble, "paint_bubble", lambda painter, at, within, text, picture: notes.append(text))
    for layer, has_picture in (1, True), (2, False):
        node = diagram.scene.layout.columns[layer].rect(0)
        hover(diagram, diagram.transform.map(node.center()).toPoint())
        diagram.repaint()
        assert f"Hidden {layer}" in notes[-1] and ("Ink on blue" in notes[-1]) == has_picture


def test_looking_for_words_leaves_a_charts_readout_in_place(open_window, qtbot):
    window = open_window("draw")
    settle(qtbot, window)
    chart = window.findChild(CurvesChart)
    hover(chart, chart.rect().center())
    before = chart.grab().toImage()
    assert terms_in(chart, window.document) and chart.grab().toImage() == before


def test_the_entries_of_a_list_that_pops_up_are_explained(open_window, qtbot):
    window = open_window("xor")
    window.workspace.panel("training")
    box = window.findChild(QComboBox, "optimizer")
    QTest.mouseMove(window.windowHandle(), box.mapTo(window, box.rect().center()))
    box.showPopup()
    entries = box.view().viewport()
    qtbot.waitUntil(lambda: meaning("Adam") in tip_at(entries, place_of(entries, "AdamW")))
    box.hidePopup()


def test_a_users_column_is_not_taken_for_a_term(open_window, qtbot, tmp_path):
    rows = "".join(f"{50 + row},{150 + row % 7},{'ab'[row % 2]}\n" for row in range(40))
    (tmp_path / "people.csv").write_text("weight,height,team\n" + rows)
    window = open_window(str(tmp_path / "people.csv"))
    diagram = window.workspace.diagram
    place = place_of(diagram, "weight")
    assert not any(box.contains(place) for _, box in terms_in(diagram, window.document))


@pytest.mark.parametrize("code", ["en", "de", "ru"])
def test_each_language_finds_its_terms_and_the_names_of_the_engine(monkeypatch, code):
    language = i18n.load(code)
    monkeypatch.setattr(i18n, "language", lambda: language)
    for term in GLOSSARY:
        assert [each.term for each in mentions(term.name)] == [term]
    records = (record for table in (ACTIVATIONS, KINDS, LOSSES, OPTIMIZERS) for record in table.values())
    assert [each.title for each in records if not mentions(i18n.tr(each.title))] == []


def test_the_symbols_under_the_activation_curve_are_terms():
    found = sorted(mentions("z = 2 → g(z) = 2   g′ = 1"), key=lambda each: each.start)
    assert [each.term.name for each in found] == ["weighted sum", "activation", "slope"]


def test_help_lists_the_same_sentences_and_finds_one(open_window):
    window = open_window("xor")
    window.menus.actions["glossary"].trigger()
    sheet = window.findChild(QWidget, "helpSheet")
    page = sheet.findChild(QTextBrowser)
    assert all(term.meaning in page.toPlainText() for term in GLOSSARY)
    QTest.keyClicks(sheet.findChild(QLineEdit), "Epochs")
    assert page.toPlainText() == f"Epoch\n{meaning('epoch')}"
    sheet.close()
