"""The arrangement of the window."""

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu, QSplitter, QWidget

from nnplayground.lessons.reading import shipped_lessons
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.widgets import notice_bar
from nnplayground.ui.widgets.readout import Readout
from tests.ui.driving import click, drag, named, settle, train_for, wait

CTRL = Qt.KeyboardModifier.ControlModifier


def find(window, name):
    return window.findChild(QWidget, name)


def place(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def side(window, name):
    wait(0.02)
    return min(find(window, name).size().toTuple())


@pytest.fixture
def presenting():
    windows = []

    def present(window):
        windows.append(window)
        QTest.keyClick(window, Qt.Key.Key_F9)

    yield present
    for window in windows:
        window.look.choose("light", False)


def test_it_reads_from_left_to_right(open_window):
    window = open_window("draw")
    canvas, diagram, answer = (
        place(find(window, name)) for name in ("digitCanvas", "networkDiagram", "predictedDigit")
    )
    assert canvas.right() < diagram.left() and diagram.right() < answer.left()
    assert diagram.width() > canvas.width() + answer.width()


@pytest.mark.parametrize(
    ("example", "name", "least"), [("draw", "digitCanvas", 300), ("spiral", "boundaryPlot", 330)]
)
def test_the_picture_is_large_and_grows(open_window, presenting, example, name, least):
    window = open_window(example)
    usual = side(window, name)
    assert usual >= least
    window.resize(1920, 1080)
    assert side(window, name) > 1.3 * usual
    window.resize(1366, 768)
    presenting(window)
    assert side(window, name) > 1.15 * usual
    assert find(window, "score").isVisible() and not window.workspace.settings.isVisible()
    assert window.size().toTuple() == (1366, 768)


@pytest.mark.parametrize("name", ["networkDiagram", "activationPanel", "curvesPanel", "boundaryPanel"])
def test_the_panel_with_the_focus_fills_the_window_and_stays_live(qtbot, open_window, name):
    window = open_window("spiral")
    panel, action = find(window, name), window.findChild(QAction, "enlargeAction")
    before = place(panel)
    QTest.mouseClick(
        window.windowHandle(), Qt.MouseButton.LeftButton, pos=before.bottomLeft() + QPoint(3, -2)
    )
    QTest.keyClick(window, Qt.Key.Key_E, CTRL)
    wait(0.02)
    assert action.isChecked()
    assert panel.width() > 0.95 * window.width() and panel.height() > 0.75 * window.height()
    picture = panel.grab().toImage()
    train_for(qtbot, window, 2)
    assert panel.grab().toImage() != picture
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    wait(0.02)
    assert not action.isChecked() and place(panel) == before


def test_the_canvas_is_enlarged_with_its_answer_by_one_click(open_window):
    window = open_window("draw")
    click(find(window, "answerEnlargeButton"))
    assert side(window, "digitCanvas") > 550 and find(window, "predictedDigit").isVisible()
    assert not find(window, "networkDiagram").isVisible()
    click(find(window, "answerEnlargeButton"))
    assert find(window, "networkDiagram").isVisible()


def test_dividers_are_remembered_and_can_be_reset(open_window):
    window = open_window("spiral")
    usual = find(window, "answerArea").width()
    drag(window.findChild(QSplitter, "stageDivider").handle(2), [(2, 50), (-98, 50)])
    assert find(window, "answerArea").width() == usual + 100
    again = open_window("xor")
    wait(0.02)
    assert find(again, "answerArea").width() == pytest.approx(usual + 100, abs=1)
    again.findChild(QAction, "resetLayoutAction").trigger()
    assert find(again, "answerArea").width() == usual == find(open_window("xor"), "answerArea").width()


def test_related_panels_share_a_tab(open_window):
    window = open_window("protein")
    workspace, bar = window.workspace, find(window, "lowerTabs")
    titles = [bar.tabText(tab) for tab in range(bar.count())]
    assert len(titles) <= 5
    click(bar, bar.tabRect(titles.index("Results")).center())
    assert workspace.front_tab == "mistakes"
    click(named(window, "What matters", QAbstractButton))
    click(bar, bar.tabRect(0).center())
    click(bar, bar.tabRect(titles.index("Results")).center())
    assert workspace.front_tab == "importance" and find(window, "importancePanel").isVisible()


def test_a_notice_covers_nothing_and_moves_nothing(open_window):
    window = open_window("draw")
    workspace, before = window.workspace, place(find(window, "networkDiagram"))
    window.document.notify("Something to know.", "Fix", print)
    wait(0.02)
    assert place(find(window, "networkDiagram")) == before
    covered = [
        each
        for each in window.findChildren(QAbstractButton)
        if each.isVisible()
        and not workspace.notices.isAncestorOf(each)
        and place(each).intersects(place(workspace.notices))
    ]
    assert not covered


def test_tab_goes_the_way_the_eye_does(open_window):
    window = open_window("draw")
    window.workspace.panel("neuron")
    click(find(window, "settingsRowButton"))
    parts = [
        "toolbar",
        "settingsRow",
        *(f"{n}Area" for n in ("input", "diagram", "answer", "tabs", "activation")),
    ]
    start, visited = find(window, "examplesButton"), []
    start.setFocus()
    while not visited or window.focusWidget() is not start:
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        visited += [
            n for n, part in enumerate(parts) if find(window, part).isAncestorOf(window.focusWidget())
        ]
        assert len(visited) < 200
    assert visited[:-1] == sorted(visited[:-1]) and set(visited) == set(range(len(parts)))


def test_presenting_folds_the_tabs_until_one_is_clicked(open_window, presenting):
    window = open_window("spiral")
    presenting(window)
    bar = find(window, "lowerTabs")
    assert not find(window, "curvesPanel").isVisible() and not window.document.view.display.editing_aids
    click(bar, bar.tabRect(0).center())
    assert find(window, "curvesPanel").isVisible() and find(window, "activationPanel").isVisible()


def test_presenting_keeps_what_a_lesson_points_at(open_window, presenting):
    window = open_window("xor")
    presenting(window)
    window.lessons.open(next(path for path in shipped_lessons() if "learning" in path.name))
    assert all(find(window, name).isVisible() for name in ("learningRate", "landscapePanel"))
    assert not find(window, "neuronPiece").isVisible()  # the lesson has no use for it


def clipped(window):
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or not isinstance(widget, QLabel | QAbstractButton) or not widget.text():
            continue
        name = f"{type(widget).__name__} {widget.text()[:40]!r}"
        if 0 < widget.font().pixelSize() < 11:
            yield f"{name} is too small"
        wraps = isinstance(widget, Readout) or (isinstance(widget, QLabel) and widget.wordWrap())
        if not wraps and widget.width() < widget.minimumSizeHint().width() - 2:
            yield f"{name} is cut short"


@pytest.mark.parametrize("example", ["draw", "and-gate", "spiral", "protein"])
def test_no_label_is_clipped_in_a_small_window(qtbot, open_window, example):
    window, faults = open_window(example), set()
    for size in ((1024, 768), (1280, 720)):
        window.resize(*size)
        for spec in PANELS:
            if spec.area == "tabs" and window.workspace.shows(spec.name):
                window.workspace.panel(spec.name)
                settle(qtbot, window)
                QApplication.processEvents()
                faults.update(f"{spec.name} at {size}: {fault}" for fault in clipped(window))
                assert window.size().toTuple() == size
    assert not faults, "\n".join(sorted(faults))


def test_without_data_its_chooser_stands_at_the_left(open_window, qtbot):
    window = open_window("xor")
    window.findChild(QAction, "newAction").trigger()
    chooser = window.workspace.panel("data")
    qtbot.waitUntil(lambda: chooser.mapTo(window, chooser.rect().topRight()).x() < window.width() / 4)


def test_a_notice_with_a_button_waits_until_training_runs(qtbot, open_window, monkeypatch):
    monkeypatch.setattr(notice_bar, "READING_MILLISECONDS", 1)
    monkeypatch.setattr(notice_bar, "MILLISECONDS_PER_LETTER", 0)
    window = open_window("spiral")
    window.document.notify("Advice", "Reset", window.document.reset)
    wait(0.05)
    assert window.workspace.notices.isVisible()
    window.document.train(True)
    qtbot.waitUntil(window.workspace.notices.isHidden)


def test_a_small_projector_shows_the_score_and_every_tab(open_window, presenting):
    window = open_window("spiral")
    window.resize(1024, 768)
    wait(0.05)
    assert not find(window, "undoButton").isEnabled()
    presenting(window)
    window.workspace.panel("curves")
    wait(0.05)
    tabs = window.workspace.tabs
    assert find(window, "score").isVisible() and tabs.bar.width() >= tabs.bar.sizeHint().width()
    click(tabs.menu_button)
    menu = tabs.findChild(QMenu)
    click(menu, menu.actionGeometry(menu.actions()[1]).center())
    assert window.workspace.front_tab == "landscape"


@pytest.mark.parametrize("language", ["de", "ru"])
@pytest.mark.parametrize("example", ["line", "protein", "draw"])
def test_no_translated_label_is_clipped(qtbot, speak, open_window, language, example):
    speak(language)
    window, faults = open_window(example), set()
    for spec in PANELS:
        if spec.area == "tabs" and window.workspace.shows(spec.name):
            window.workspace.panel(spec.name)
            wait(0.05)
            faults.update(f"{spec.name}: {fault}" for fault in clipped(window))
    assert not faults, "\n".join(sorted(faults))
