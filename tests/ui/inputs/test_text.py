"""Text in the window: typing, the bars, Write, the samples, and the tabs for the small models."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QLineF, QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QWidget

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.prepared import PreparedData
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.document.edit_report import report
from nnplayground.editing import edits
from nnplayground.explain.inside.letter_map import letter_class
from nnplayground.explain.inside.writing_samples import Originals
from nnplayground.explain.landscape.slices import Sample, Slice
from nnplayground.project.data_options import with_data_options
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.recipes import on_dataset
from nnplayground.project.writing import next_chances, write_job
from nnplayground.ui.charts.bars import MORE
from nnplayground.ui.files.shelf import Origin
from nnplayground.ui.inputs.drawing.answer import Headline
from nnplayground.ui.panels.first_steps import FirstStepsPanel
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style.motion import choose_motion
from tests.ui.driving import LEFT, click, settle
from tests.ui.files.answering import finish_tasks
from tests.ui.files.test_importing import preview_of

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def typing(open_window, qtbot):
    def open_one(name):
        choose_motion(False)
        window = open_window(name)
        settle(qtbot, window)
        panel = window.workspace.panel("text")
        assert panel.line is window.findChild(QWidget, "textInput")
        return window, panel

    return open_one


def keys(window, *pressed, held=Qt.KeyboardModifier.NoModifier):
    """Through the window, as a keyboard's come, so that shortcuts have their chance."""
    for key in pressed:
        QTest.keyClick(window.windowHandle(), key, held)


def write(qtbot, window, panel):
    click(window.findChild(QWidget, "writeButton"))
    qtbot.waitUntil(lambda: not window.document.view.dragging)
    settle(qtbot, window)
    return window.findChild(QWidget, "writtenText").toPlainText()


def test_the_bars_follow_each_key_the_cursor_and_the_temperature(typing):
    window, panel = typing("transformer")
    now, bars, letter = (
        window.document.checkpoint,
        panel.answer.bars,
        window.findChild(QLabel, "predictedLetter"),
    )
    spec = now.schema.input.text
    for length in range(1, 7):  # the first key replaces what was there, and Space sets nothing off
        keys(window, "l new "[length - 1])
        chances = next_chances(now, "l new "[:length])
        assert bars.values == pytest.approx(np.sort(chances)[::-1], abs=1e-5)
        assert letter.text() == bars.names[0] == spec.names[chances.argmax()]
    assert window.document.checkpoint is now and {"␣", "⏎"} < set(bars.names)

    assert MORE in bars.places() and sum(map(bars.value_of, bars.places())) == pytest.approx(1, abs=1e-5)

    second = spec.alphabet[bars.order[1]]
    click(bars, bars.places()[1].center())
    likeliest = spec.alphabet[bars.order[0]]
    QTest.keyClick(bars, Key.Key_Down)
    QTest.keyClick(bars, Key.Key_Return)
    assert panel.line.text() == "l new " + second + likeliest

    keys(window, Key.Key_Left)
    chances = np.sort(next_chances(now, "l new " + second))[::-1]
    assert bars.values == pytest.approx(chances, abs=1e-5) and bars.names[bars.truth] == likeliest
    for _ in range(5):
        QTest.keyClick(panel.temperature, Key.Key_Left)
    assert bars.values == pytest.approx(chances**2 / (chances**2).sum(), abs=1e-5)

    click(window.findChild(QWidget, "whyButton"))
    view = window.document.view
    assert window.workspace.front_tab == "neuron" and view.selection.layer == now.network.architecture.output
    assert view.trace.outputs[0, view.selection.unit] == pytest.approx(chances[0], abs=1e-5)

    loss = window.document.scores["test"].loss
    assert window.findChild(QLabel, "score").text() == f"{math.exp(loss):.1f}"
    tabs = {each.name for each in PANELS if each.area == "tabs" and window.workspace.shows(each.name)}
    assert "letters" in tabs and not tabs & {"pairs", "mistakes", "threshold", "importance", "fool", "map"}


def test_an_unknown_letter_is_named_and_the_line_outlives_edits_and_undo(typing, qtbot):
    window, panel = typing("next-letter")
    keys(window, *"ashfo")
    QApplication.sendEvent(
        panel.line, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, "😀")
    )
    assert "never seen 😀" in panel.note.text() and not panel.answer.letter.text()
    assert not window.findChild(QAction, "writeAction").isEnabled()
    keys(window, Key.Key_Backspace)
    assert panel.answer.letter.text() and panel.note.text() == "It sees the last 3 letters."

    document = window.document
    panel.write.trigger()  # an edit in mid-word ends the writing
    document.edit("Window", lambda now: with_data_options(now, window=4))
    assert document.checkpoint.schema.input.text_of(document.view.probe.row) == "shfo"
    keys(window, Key.Key_Z, held=CTRL)
    assert document.checkpoint.schema.input.size == 3 and panel.line.text() == "ashfo"

    # The map has each letter where the embedding has it, and the vowels together.
    plot, spec = window.workspace.panel("letters").plot, document.checkpoint.schema.input
    vectors = document.network.parameters_of(document.network.architecture.incoming[1][0])["vectors"]
    at = plot.place_of(spec.alphabet.index("e"))
    assert plot.graphs[0].value_at(at) == pytest.approx(vectors[spec.alphabet.index("e")], abs=0.01)
    click(plot, at)
    assert panel.line.text() == "ashfoe"

    plot.chart.places[:4] = plot.chart.places[4]  # letters in one place step aside, and can each be read
    plot.replot()
    assert min(QLineF(*pair).length() for pair in combinations(plot.discs, 2)) > 1.5 * plot.radius
    click(plot, plot.discs[3])
    assert panel.line.text() == "ashfoe" + spec.alphabet[3]


def test_write_goes_on_from_the_line_and_sums_are_marked(typing, qtbot):
    window, panel = typing("sums")
    keys(window, *"17+2")
    assert "questions like" in panel.note.text() and panel.answer.remark.text() == "only a guess"
    keys(window, *"5=")
    assert write(qtbot, window, panel) == "17+25=042" and panel.written.samples[0].verdict == "right"
    assert panel.line.text() == window.document.view.probe.text == "17+25="

    window.document.reset()
    settle(qtbot, window)
    tested = set(window.document.checkpoint.data.texts("test"))
    for sample in panel.samples.samples:
        a, b = map(int, sample.text[:5].split("+"))
        assert f"{a:02}+{b:02}={a + b:03}" in tested and sample.verdict == "wrong"
    assert panel.tally.text() == f"0 of {len(panel.samples.samples)} right" != "0 of 0 right"


def test_the_table_of_pairs_points_at_the_weight_behind_a_chance(typing, qtbot):
    window, panel = typing("bigram")
    document, chart = window.document, window.findChild(QWidget, "letterPairs")
    alphabet, lines = document.checkpoint.schema.input.alphabet, document.checkpoint.data.texts("train")
    counts = Counter(pair for line in lines for pair in pairwise(f"\n{line}\n") if pair[0] == "t")
    pair = alphabet.index("t"), alphabet.index("h")
    click(chart, chart.cell(chart.squares()[1], pair).center())
    weight = document.network.parameters[document.view.selection.parameter(document.network)]
    (_, counted), (sentence, learned) = chart.working(chart.pair)
    share = counts["t", "h"] / counts.total()
    assert counted == f"{counts['t', 'h']:,} ÷ {counts.total():,} = {share:.1%}"
    assert sentence.endswith(f"“h” is {weight:.3g}") and panel.line.text() == "t"
    bar = panel.answer.bars.values[panel.answer.bars.names.index("h")]
    assert learned.endswith(f"{bar:.1%}") and bar == pytest.approx(share, abs=0.01)
    assert chart.tables.agreement > 0.98
    document.reset()
    settle(qtbot, window)
    assert chart.tables.agreement < 0.6


def test_pasted_names_are_learned_and_copies_are_marked(typing, qtbot):
    window, panel = typing("bigram")
    names = [a + b + c for a in "bdlmn" for b in "aeiou" for c in ("na", "ra", "lo")]
    click(window.findChild(QWidget, "ownTextButton"))
    dialog = window.findChild(QDialog, "ownTextDialog")
    QGuiApplication.clipboard().setText("\n".join(names))
    QTest.keyClick(dialog.text, Key.Key_V, CTRL)
    click(dialog.findChild(QWidget, "useOwnText"))
    finish_tasks(qtbot, window)
    QTest.keyClick(preview_of(window), Key.Key_Return)
    finish_tasks(qtbot, window)
    settle(qtbot, window)
    document = window.document
    assert panel.tally.text().startswith("0 of") and "untrained" in panel.note.text()

    document.set_pace(math.inf)
    click(window.findChild(QWidget, "trainButton"))
    qtbot.waitUntil(lambda: not document.running)  # it stops by itself
    settle(qtbot, window)
    trained_on, samples = document.checkpoint.data.texts("train"), panel.samples.samples
    assert [each.verdict == "copied" for each in samples] == [each.text in trained_on for each in samples]
    assert sum(each.text in names for each in samples) > len(samples) / 2

    QTest.mouseClick(panel.samples.viewport(), LEFT, pos=QPoint(1, 5))
    assert panel.line.halves() == ("", samples[0].text)
    assert panel.answer.bars.names[panel.answer.bars.truth] == samples[0].text[0]
    QTest.keyClick(panel.temperature, Key.Key_Home)
    assert [write(qtbot, window, panel)] == finish(write_job(document.checkpoint, [""], 0))
    panel.line.setText("bana")
    assert write(qtbot, window, panel) == "bana" and panel.written.samples[0].verdict == "finished"

    document.edit("Window", lambda now: with_data_options(now, window=2))  # there are more rows than lines
    assert Origin.of(document.work(), "open").made_rows == len(names)


def test_a_network_without_its_text_still_shows_what_it_writes(open_window, qtbot, tmp_path):
    api.load("bigram").export(tmp_path / "mine.onnx")
    window = open_window(str(tmp_path / "mine.onnx"))
    settle(qtbot, window)
    panel = window.workspace.panel("text")
    written = finish(write_job(window.document.checkpoint, [""] * 12, 1, length=40))
    assert panel.samples.toPlainText().split("\n")[:3] == written[:3] and not panel.tally.text()
    assert "press Write" in window.findChild(FirstStepsPanel).invitation.text()


def test_the_large_letter_is_whole_and_l_is_not_a_capital_i(qtbot):
    qtbot.addWidget(headline := Headline("", ""))
    headline.resize(200, 90)

    def picture(letter):
        headline.setText(letter)
        image = headline.grab().toImage()
        return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()

    for letter in "gyрÄЙ":
        assert len(np.unique(picture(letter)[[0, -1]])) == 1, letter
    stems = [(pixels != pixels[0, 0]).any(axis=0).sum() for pixels in map(picture, "|lI")]
    assert min(stems[1:]) > 1.5 * stems[0]  # neither is a bare stroke


@pytest.mark.parametrize("name", ["bigram", "sums"])
def test_the_landscapes_gradient_and_an_edits_report_know_letters(name):
    now = edits.reset(EXAMPLES[name].open().current)
    ground = Slice.along(now.network, (1, len(now.network.parameters) - 1), Sample.of(now))
    place, step = ground.place_of(now.network), 0.02
    heights = finish(ground.heights(place + step * np.vstack([np.eye(2), -np.eye(2)])))
    slopes = (heights[:2] - heights[2:]) / (2 * step)
    assert ground.loss_and_gradient(place)[1] == pytest.approx(slopes, rel=0.05, abs=2e-5)
    found = finish(report("Reset", replace(EXAMPLES[name].open().current, data=now.data), now))
    assert found.costly and found.text.startswith("Test perplexity") and "%" not in found.text


def test_copied_stretches_of_prose_are_found():
    story = " ".join(f"word{n * n}" for n in range(300)) + "\n"
    data = PreparedData(text_dataset("story", corpus_of(story, "prose")))
    known, unknown = data.texts("train")[0][:30], data.texts("test")[0][:30]
    sample = finish(Originals(data).judge_job(f"dd{known}dd{unknown}"))
    assert sample.copied == (range(2, 32),)


def test_letters_are_classed_in_three_alphabets():
    classes = {"aÜёЯώ": "vowel", "ßйbλ": "consonant", "7": "digit", "- \n字ь": "other"}
    for letters, expected in classes.items():
        assert set(map(letter_class, letters)) == {expected}


def test_what_was_written_outlasts_another_window_but_not_another_split(typing, qtbot):
    window, panel = typing("next-letter")
    written = write(qtbot, window, panel)
    for options, left in ({"window": 2}, written), ({"split": "ordered"}, ""):
        window.document.edit("", partial(with_data_options, **options))
        settle(qtbot, window)
        assert panel.written.toPlainText() == left


def test_a_line_that_is_still_being_judged_does_not_reach_another_text(typing, qtbot):
    window, panel = typing("bigram")
    other = text_dataset("own", corpus_of("".join(f"a{n}\n" for n in range(120)), "lines"))
    panel.line.setText("sk")
    panel.write.trigger()
    panel._finish_writing()
    window.document.edit("", partial(on_dataset, dataset=other))
    settle(qtbot, window)
    assert not panel.written.samples and not window.document.view.tried.lines_written
