"""A calm first screen, with everything else one click away."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QImage, QKeySequence, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QWidget,
)

from nnplayground.lessons.reading import shipped_lessons
from nnplayground.ui.diagram import decorations
from nnplayground.ui.diagram.text import width_of
from nnplayground.ui.learn.pointer import CONTROLS
from tests.ui.driving import click, drag, move, press, release, settle, wait
from tests.ui.hands import Hands
from tests.ui.workspace.test_workspace import clipped, find, place

KINDS = QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit
# Every name that a lesson could point at in version 2, by an example that has it.
NAMES = {
    "draw": "first data training canvas activation diagnosis diagram tabs counter train step-button "
    "epoch-button reset full-speed neuron-piece layer-piece learning-rate batch-size optimizer weight-decay "
    "more-settings dropout schedule patience choose-data",
    "xor": "boundary truth curves landscape neuron formula step surfaces compare",
    "protein": "row slice importance mistakes map",
    "net-1": "features fool",
    "own-drawings": "drawings",
}


def controls(window):
    widgets = [each for each in window.findChildren(QWidget) if isinstance(each, KINDS) and each.isVisible()]
    return len(widgets) + find(window, "lowerTabs").count()


def trigger(window, name):
    window.findChild(QAction, f"{name}Action").trigger()


def test_the_first_screen_is_calm(qtbot, open_window):
    window = open_window("draw")
    settle(qtbot, window)
    assert controls(window) <= 26
    for name in ("digitCanvas", "networkDiagram", "predictedDigit", "parameterCount", "activationPanel"):
        assert find(window, name).isVisible()
    for name in ("learningRate", "optimizer", "epochCount", "convolutionPiece", "diagramEnlargeButton"):
        assert not find(window, name).isVisible()
    curves = window.workspace.panel("curves")
    curves.grab()
    assert len(curves.chart.graphs) == 1
    QTest.mouseMove(window.windowHandle(), place(find(window, "networkDiagram")).center())
    assert find(window, "diagramEnlargeButton").isVisible()
    QTest.mouseMove(window.windowHandle(), QPoint(2, 2))
    trigger(window, "step")
    qtbot.waitUntil(find(window, "epochCount").isVisible)


def test_an_example_has_its_gallery_title_on_screen(open_window):
    window = open_window("draw")
    assert window.windowTitle().startswith("Draw a digit") and window.document.title == "draw"


def test_the_stretched_accuracy_axis_is_explained_while_it_is_shown(qtbot, open_window):
    window = open_window("draw")
    hint = window.workspace.panel("curves").hint
    qtbot.waitUntil(lambda: hint.isVisible() and "stretched near 100%" in hint.text())
    trigger(window, "reset")
    qtbot.waitUntil(lambda: "stretched" not in hint.text())


def test_an_untrained_answer_is_called_a_guess(qtbot, open_window):
    window = open_window("protein")
    verdict = find(window, "rowAnswer")
    assert verdict.accessibleName().startswith("only a guess:")
    trigger(window, "step")
    qtbot.waitUntil(lambda: verdict.accessibleName().startswith("site"))


def test_a_lesson_has_no_empty_status_line(qtbot, open_window):
    window = open_window("xor")
    window.lessons.open(shipped_lessons()[0])
    settle(qtbot, window)
    assert find(window, "statusLine").height() <= 1


@pytest.mark.parametrize("width", [900, 1024, 1366])
def test_bias_nodes_are_all_named_or_none(qtbot, open_window, monkeypatch, width):
    window, names = open_window("draw"), []
    window.resize(width, 768)
    settle(qtbot, window)

    def note(painter, place, *wordings, **style):
        names.extend(each for each in wordings if each == "bias" and width_of(each) <= place.width())

    monkeypatch.setattr(decorations, "write", note)
    image = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        decorations.paint_decorations(painter, find(window, "networkDiagram").scene)
    assert len(names) == 3 if width >= 1024 else len(names) in (0, 3)


def test_what_was_unfolded_stays_so_after_a_restart(qtbot, open_window):
    window = open_window("draw")
    piece = find(window, "layerPiece")
    click(piece, piece.arrow_box.center())
    for name in ("settingsRowButton", "moreSettings", "dataOptions", "activationChoice"):
        click(find(window, name))
    trigger(window, "bothCurves")
    assert window.document.undo_label is None  # the arrow added no layer

    again = open_window("draw")
    for name in ("learningRate", "dropout", "validationShare", "activationPicker", "maxPoolPiece"):
        assert find(again, name).isVisible()
    assert again.workspace.panel("curves").chart.curves.metrics == ("loss", "accuracy")
    hands = Hands(again, qtbot)
    hands.carry("maxPool", hands.gap(1))
    assert again.document.network.layers[1].kind == "max-pool"
    QTest.keyClick(find(again, "layerPiece"), Qt.Key.Key_Down)
    assert not find(again, "maxPoolPiece").isVisible()


def test_a_lesson_can_point_at_every_released_name(qtbot, open_window, tmp_path):
    steps = [(example, name) for example, names in NAMES.items() for name in names.split()]
    assert {name for _, name in steps} <= set(CONTROLS)
    text = 'title = "All"\nshow = []\n'
    for example, name in steps:
        text += f'[[step]]\ntext = "t"\npoint_at = "{name}"\ncheck = {{ pins = 9 }}\n'
        text += f'setup = {{ example = "{example}" }}\n' * (name == NAMES[example].split()[0])
    (tmp_path / "all.toml").write_text(text)
    window = open_window("xor")
    window.lessons.open(tmp_path / "all.toml")
    panel = window.lessons.panel
    for _, name in steps:
        target = find(window, CONTROLS[name])
        assert panel.pointer.target is target and target.isVisible(), name
        if window.workspace.settings_wanted:
            click(find(window, "settingsRowButton"))  # so that the next step has to unfold them again
        click(panel.next)
    window.lessons.open(tmp_path / "all.toml")
    window.open_example("line")
    assert window.workspace.front_tab == "landscape"


def test_one_undo_takes_back_strokes_and_edits_in_their_order(open_window):
    window = open_window("draw")
    pad, undo, states = find(window, "digitCanvas"), find(window, "undoButton"), []

    def state():
        return len(pad.strokes), window.document.network.parameter_count

    for act in (
        lambda: drag(pad, [(60, 60), (200, 60)]),
        lambda: click(find(window, "neuronPiece")),
        lambda: drag(pad, [(200, 60), (100, 250)]),
        lambda: trigger(window, "clearCanvas"),
        lambda: click(find(window, "neuronPiece")),
    ):
        states.append(state())
        act()
    states.append(state())
    assert len(set(states)) == len(states)
    undo.setFocus()
    for wanted in states[-2::-1]:
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Space)
        assert state() == wanted
    assert not undo.isEnabled()
    for wanted in states[1:]:
        QTest.keySequence(pad, QKeySequence("Ctrl+Y"))
        assert state() == wanted


@pytest.mark.parametrize("command", ["new", "undo", "clearCanvas"])
def test_a_command_in_mid_stroke_ends_the_stroke(open_window, command):
    window = open_window("draw")
    pad = find(window, "digitCanvas")
    drag(pad, [(60, 60), (60, 200)])
    press(pad, (150, 60))
    move(pad, (150, 200))
    trigger(window, command)
    assert not pad.is_held
    left = pad.strokes
    move(pad, (200, 200))
    release(pad, (200, 200))
    assert pad.strokes is left


def test_examples_open_on_their_attraction(open_window):
    window = open_window("line")
    for example, name in (("line", "landscapePanel"), ("autoencoder", "mapPanel"), ("by-hand", "stepPanel")):
        window.open_example(example)
        wait(0.02)
        assert min(find(window, name).size().toTuple()) > 550 and find(window, name).isVisible()
        assert find(window, "networkDiagram").isVisible() and not window.workspace.shows_activation
        assert find(window, "lowerTabs").count() <= 5
    trigger(window, "activationCurve")
    assert find(window, "activationPanel").isVisible()
    window.open_example("draw")
    wait(0.02)
    assert place(find(window, "networkDiagram")).bottom() < place(find(window, "lowerTabs")).top()


def test_the_lesson_on_the_map_has_it_tall(open_window):
    window = open_window("xor")
    window.lessons.open(next(path for path in shipped_lessons() if path.stem == "15-map"))
    assert window.workspace.front_tab == "curves"
    window.lessons.panel.attempt.turn_to(1)
    wait(0.02)
    assert find(window, "mapPanel").isVisible() and find(window, "mapPanel").height() > 550


@pytest.mark.parametrize("language", ["de", "ru"])
def test_it_works_on_a_screen_of_960_by_540(qtbot, speak, open_window, language):
    speak(language)
    window = open_window("draw")
    window.resize(960, 460)  # less the title bar and the task bar
    wait(0.05)
    assert window.size().toTuple() == (960, 460) and not list(clipped(window))
    for name in ("examplesButton", "lessonsButton", "trainButton"):
        assert find(window, name).toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon
    for name in ("digitCanvas", "predictedDigit", "score", "parameterCount", "undoButton", "lowerTabs"):
        assert find(window, name).visibleRegion().boundingRect() == find(window, name).rect(), name
    bar, chart = find(window, "lowerTabs"), find(window, "learningCurves")
    click(bar, bar.tabRect(0).center())
    qtbot.waitUntil(lambda: chart.view.viewport().visibleRegion().boundingRect() == chart.rect())
