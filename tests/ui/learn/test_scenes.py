"""Making a lesson in the window, and presenting it as scenes."""

import tomllib
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.markup import plain
from nnplayground.lessons.own import OwnLesson, as_markdown, as_words
from nnplayground.lessons.reading import open_lesson
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.files.shelf import kept_work
from nnplayground.ui.tasks.background import tasks_of
from nnplayground.ui.window import open_windows
from tests.discs import discs
from tests.ui.driving import click, type_into
from tests.ui.files.answering import choosing, finish_tasks

Key = Qt.Key
AWKWARD = '# 2*3*4 <b>"x"</b> &amp; $a_1$ \\ \'\'\' """\n1. ![a](b.png) | `c`\n- Größe, размер\n==='


def press(window, key):
    QTest.keyClick(QApplication.focusWidget() or window, key)


def add(window, title):
    window.menus.actions["addStep"].trigger()
    composer = window.lessons.composer
    assert composer.title.hasFocus()
    type_into(composer.title, title)
    return composer


def titles(composer):
    return [step["title"] for step in tomllib.loads(composer.lesson.path.read_text("utf-8")).get("step", [])]


def choose(composer, text):
    composer.more.menu().aboutToShow.emit()
    next(action for action in composer.more.menu().actions() if action.text() == text).trigger()


def areas(window):
    names = "input", "diagram", "answer", "tabs", "activation"
    return [name for name in names if window.findChild(QWidget, f"{name}Area").isVisible()]


def state(window):
    view, now = window.document.view, window.document.checkpoint
    probe = view.probe.row.astype(np.float32).tobytes(), view.probe.stored_row, view.probe.text
    looks = view.selection, window.workspace.front_tab, view.display.head, view.display.grid
    return now.network.parameters.tobytes(), len(now.data.dataset), probe, looks


@pytest.fixture
def window(open_window):
    window = open_window("xor")
    yield window
    window.look.choose(window.look.theme, False)


def test_a_teachers_words_stay_words():
    assert plain(as_markdown(AWKWARD)) == " ".join(AWKWARD.split())
    assert as_words(as_markdown(AWKWARD)) == AWKWARD
    assert as_words("**bold** by hand") is None


def test_a_talk_comes_back_as_it_was_added_also_from_the_file_that_is_handed_on(window, tmp_path):
    view, workspace, states = window.document.view, window.workspace, []
    window.document.reset(seed=7)
    view.select(Spot.bias_of(1, 1))
    workspace.panel("neuron")
    click(workspace.tabs.bar, workspace.tabs.bar.tabRect(workspace.tabs.bar.currentIndex()).center())
    states.append(state(window))
    add(window, "<b>Bias")
    window.open_example("protein")
    view.set_probe(Probe(np.r_[np.nan, view.probe.row[1:] / 3]))
    view.select(Spot(1))
    states.append(state(window))
    add(window, "A row")
    window.open_example("sums")
    view.set_probe(Probe(window.document.checkpoint.schema.input.text.row("17+25="), text="17+25="))
    attention = next(layer for layer in window.document.network.layers if layer.has("heads"))
    workspace.diagram.show_attention(1, attention.id)
    workspace.diagram.setFocus()
    workspace.enlarge(True)
    states.append(state(window))
    composer = add(window, "Attention")
    shown = ["tabs"], ["input", "diagram", "answer"], ["diagram"]

    def play(column):
        for index, key in zip(
            (0, 1, 2, 2, 1), [Key.Key_PageDown] * 3 + [Key.Key_PageUp, Key.Key_Escape], strict=True
        ):
            assert state(window) == states[index] and areas(window) == shown[index] and not column.isVisible()
            assert window.lessons.scenes.title.text() == titles(composer)[index]
            assert not view.display.editing_aids
            assert index < 2 or workspace.diagram.scene.grid == attention.id
            workspace.diagram.setFocus()  # which has its own use for these keys
            press(window, key)
        assert column.isVisible() and not window.look.presenting and len(areas(window)) > 3
        assert not window.lessons.scenes.isVisible() and not window.isFullScreen()

    shelved = len(kept_work())
    click(composer.present)
    QTest.qWaitForWindowActive(window)
    play(composer)
    assert len(kept_work()) == shelved and not window.document.modified

    with choosing(write=(path := tmp_path / "talk.nnlesson")):
        click(composer.hand_on)
    composer.lesson.path.parent.rename(moved := tmp_path / "moved")
    window.lessons.open(path)
    moved.rename(composer.lesson.path.parent)
    window.menus.actions["presentation"].trigger()
    play(window.lessons.panel)


def test_every_change_has_a_way_back_also_after_a_restart(window, open_window):
    first = window.document.network.parameters
    composer = add(window, "One")
    window.document.reset(seed=3)
    add(window, "Two")
    ids = [step.id for step in composer.outline.steps]
    click(composer.tools["up"])
    assert titles(composer) == ["Two", "One"]
    click(composer.tools["remove"])
    assert titles(composer) == ["One"]
    click(window.workspace.notices.fix_button)
    click(composer.tools["undo"])
    assert titles(composer) == ["One", "Two"] and [step.id for step in composer.outline.steps] == ids
    click(composer.tools["remove"])
    click(composer.tools["replace"])
    composer.text.setPlainText(AWKWARD + "\x1b")
    assert window.lessons.may_close()

    later = open_window("line")
    later.menus.actions["myLesson"].trigger()
    composer = later.lessons.composer
    assert composer.text.toPlainText() == AWKWARD
    click(composer.tools["show"])
    assert np.array_equal(later.document.network.parameters, window.document.network.parameters)
    choose(composer, "Bring back “Two”")
    choose(composer, "Bring back “One”")
    click(composer.tools["show"])
    assert np.array_equal(later.document.network.parameters, first)
    assert [step.id for step in open_lesson(composer.lesson.path).lesson.step] == ids


def test_edits_by_hand_are_kept_and_a_question_brings_the_column_back(window):
    composer = add(window, "One")
    add(window, "Two")
    path = composer.lesson.path
    question = '\n[[question]]\ntext = "How many?"\nanswer = 4  # of course\n'
    path.write_text("# My notes\n" + path.read_text("utf-8") + question, "utf-8")
    click(composer.tools["up"])
    text = path.read_text("utf-8")
    assert (
        titles(composer) == ["Two", "One"]
        and "\n\n\n" not in text
        and "# My notes" in text
        and "4  # of course" in text
    )

    path.write_text(text + "oops", "utf-8")
    window.menus.actions["addStep"].trigger()
    assert (
        "not valid TOML" in window.workspace.notices.notice.text and path.read_text("utf-8") == text + "oops"
    )
    path.write_text(text, "utf-8")
    composer.toggle(), composer.toggle()

    click(composer.present)
    QTest.qWaitForWindowActive(window)
    panel = window.lessons.panel
    press(window, Key.Key_PageDown)
    assert panel.attempt.index == 1 and not panel.isVisible()
    press(window, Key.Key_PageDown)
    assert panel.isVisible() and not window.lessons.scenes.isVisible()
    type_into(panel.page.field, "4")
    assert panel.attempt.is_done


def test_a_lesson_without_scenes_keeps_its_column(window, tmp_path):
    (path := tmp_path / "old.toml").write_text(
        'title = "Old"\n[[step]]\ntext = "Look"\nsetup = { data = "xor" }'
    )
    window.lessons.open(path)
    window.menus.actions["presentation"].trigger()
    press(window, Key.Key_Escape)
    assert window.look.presenting and window.lessons.panel.isVisible() and not OwnLesson.all()


def test_a_pasted_photo_is_handed_on_with_its_step(window, qtbot, tmp_path):
    window.opener.open_file(discs(tmp_path / "discs", 4))
    qtbot.waitUntil(lambda: bool(window.findChild(ImportPreview)) and not tasks_of(window))
    click(window.findChild(ImportPreview).use_button)
    finish_tasks(qtbot, window)
    window.workspace.show_picture(Image.effect_mandelbrot((50, 40), (-2, -1, 1, 1), 20).convert("RGB"))
    before = state(window)
    window.menus.actions["addStep"].trigger()
    with choosing(write=(path := tmp_path / "talk.nnlesson")):
        click(window.lessons.composer.hand_on)
    window.lessons.open(path)
    assert window.lessons.panel.attempt.page.setup.photo and state(window) == before


@pytest.mark.parametrize("detour", [False, True])
def test_another_language_leaves_a_talk_where_it_is(window, detour):
    add(window, "One")
    window.open_example("line")
    composer = add(window, "Two")
    click(composer.present)
    window.open_example("three-neurons") if detour else window.document.reset(seed=5)
    before, others = window.document.checkpoint, set(open_windows())
    with mock.patch.multiple(window, shut_down=mock.DEFAULT, deleteLater=mock.DEFAULT):  # the fixture's job
        window._replace_window()
    (successor,) = set(open_windows()) - others
    scenes = successor.lessons.scenes
    try:
        assert successor.document.checkpoint is before and scenes.isVisible() != detour
        QTest.qWaitForWindowActive(successor)
        press(successor, Key.Key_PageDown)
        assert scenes.title.text() == "Two" and successor.document.checkpoint.data.dataset.name == "Line"
        press(successor, Key.Key_Escape)
        assert not successor.look.presenting and not successor.isFullScreen()
    finally:
        successor.shut_down(keep_work=False)
        successor.hide()
        successor.deleteLater()


def test_a_step_opens_while_the_diagram_is_hidden_and_has_other_layers(window):
    layers, composer = window.document.network.architecture, add(window, "One")
    window.open_example("line")
    window.hide()
    composer.tools["show"].click()
    window.show()
    assert window.workspace.diagram.scene.layout.architecture == layers
