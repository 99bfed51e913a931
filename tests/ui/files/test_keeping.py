"""Whatever replaces the open project keeps it, and going back in training keeps the user's data."""

import json
import os
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nnplayground import api
from nnplayground.base.home import home
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.images import drawings
from nnplayground.data.painting import add_points
from nnplayground.data.typed import split_cells
from nnplayground.document.collecting import edit_collection
from nnplayground.project import own_drawings, recipes
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files import autosave, shelf
from nnplayground.ui.files.shelf import Origin, Slot, kept_work
from nnplayground.ui.widgets.data_gesture import DataGesture
from nnplayground.ui.widgets.pinning import pin_present
from nnplayground.ui.widgets.table_editor import edit_table, open_editor
from nnplayground.ui.window import open_windows
from tests.ui.driving import click, drag, move, press, release, settle
from tests.ui.files.answering import Answer, answering, notice, run, submenu

Key = Qt.Key


def draw(window, count, seed=0):
    """Scribbles, each put into the next class by its key."""
    pad, rng = window.findChild(QWidget, "digitCanvas"), np.random.default_rng(seed)
    for number in range(count):
        drag(pad, [tuple(place) for place in rng.uniform(0.1, 0.9, (5, 2)) * pad.size().toTuple()])
        QTest.keyClicks(pad, "123"[number % 3])


def rows(window):
    return len(window.document.checkpoint.data.dataset)


def train(qtbot, window, epochs=2):
    window.document.train_for(epochs)
    qtbot.waitUntil(lambda: not window.document.running)
    settle(qtbot, window)


def test_an_example_opens_unasked_and_one_click_goes_back_with_undo(open_window):
    window = open_window("own-drawings")
    draw(window, 4)
    with answering():
        window.open_example("xor")
        assert "kept under File ▸ Recover" in notice(window)
        click(window.workspace.notices.fix_button)
    assert rows(window) == 4 and window.isWindowModified() and kept_work() == []
    window.menus.actions["undo"].trigger()
    assert rows(window) == 3


def test_a_column_with_thousands_is_pasted_as_one():
    assert split_cells("price\n1,250,000\n1,200.50") == [["price"], ["1,250,000"], ["1,200.50"]]


def test_editing_one_cell_leaves_the_others_as_they_were(open_window):
    window = open_window("xor")
    edit_table(window, window.document, pasted="1.234\t1.5\t0\n2.125\t2\t1")
    open_editor(window).accept()
    edit_table(window, window.document, pasted="0,5\t0,25\t1")
    open_editor(window).accept()
    assert window.document.checkpoint.data.dataset.inputs[:, 0].tolist() == [1.234, 2.125, 0.5]


def test_a_pin_keeps_rows_typed_since_also_under_other_names(qtbot, open_window):
    window = open_window("xor")
    type_cells(window, "1 2 3 4 5 6").accept()
    pin_present(window.document)
    settle(qtbot, window)
    edit_table(window, window.document, pasted="a\tb\tc\n7\t8\t9")
    open_editor(window).accept()
    window.document.restore(window.document.history.pins[0])
    assert rows(window) == 3 and window.document.checkpoint.data.schema.targets == ("c",)


def test_going_back_in_mid_drag_gives_the_other_network_no_input(qtbot, open_window):
    window = open_window("draw")
    window.document.change_settings(learning_rate=0.123)
    window.open_example("xor")
    view = window.findChild(QWidget, "boundaryView")
    qtbot.waitUntil(lambda: view.repaint() or view.scene is not None)
    press(view, middle := view.rect().center())
    window.menus.actions["goBack"].trigger()
    move(view, (middle.x() + 20, middle.y()))
    release(view, middle)
    assert window.document.title == "draw" and window.document.view.probe is None


def test_replaced_work_is_there_after_a_restart_and_mere_training_is_not(qtbot, open_window):
    window = open_window("own-drawings")
    draw(window, 4)
    window.open_example("xor")
    window.document.step()
    settle(qtbot, window)
    window.document.reset()
    window.open_example("rain")
    assert not notice(window) and [work.origin.title for work in kept_work()] == ["xor", "own-drawings"]
    with answering():
        assert window.close()

    later = open_window("xor")
    (entry, _, _) = submenu(later, "Recover")
    assert not notice(later) and "4 samples of your own" in entry.text()
    entry.trigger()
    assert rows(later) == 4


def test_other_data_does_not_take_drawings_away_for_good(open_window):
    window = open_window("own-drawings")
    draw(window, 4)
    window.document.edit("Change data", lambda now: recipes.switched_to(now, load_builtin("moons")))
    window.file.autosaver.wait()
    assert "data that you made is kept" in notice(window)
    assert [len(work.read().project.current.data.dataset) for work in kept_work()] == [4]


def test_work_that_cannot_be_kept_is_asked_about(open_window):
    window = open_window("xor")
    (home() / "autosave").write_text("in the way")
    window.document.change_settings(learning_rate=0.123)
    with answering(Answer.Cancel) as asked:
        assert not window.open_example("rain")
    assert "Cannot write in" in asked[0] and window.document.title == "xor"


def test_the_shelf_is_bounded_warns_first_and_keeps_data_longest(qtbot, open_window, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_WORKS", 2)
    window = open_window("own-drawings")
    draw(window, 1)
    for name in "xor", "rain", "and-gate":
        window.document.change_settings(learning_rate=0.123)
        window.open_example(name)
    assert "“XOR” goes next" in notice(window)
    assert [work.origin.title for work in kept_work()] == ["rain", "xor", "own-drawings"]
    window.document.change_settings(learning_rate=0.123)
    window.open_example("xor")
    assert [work.origin.title for work in kept_work()] == ["and-gate", "rain", "own-drawings"]
    assert "“Chance of rain” goes next" in notice(open_window("xor"))


@pytest.mark.parametrize("way", ["rewind", "pin"])
def test_going_back_in_training_keeps_later_drawings(qtbot, open_window, tmp_path, way):
    window = open_window("own-drawings")
    document = window.document
    draw(window, 12)
    train(qtbot, window)
    pin_present(document)
    settle(qtbot, window)
    earlier = document.checkpoint
    draw(window, 9, seed=1)
    train(qtbot, window)
    if way == "rewind":
        document.rewind(next(each for each in document.snapshots() if each.epochs == earlier.epochs))
    else:
        document.restore(document.history.pins[0])
    np.testing.assert_array_equal(document.network.parameters, earlier.network.parameters)
    train(qtbot, window, 1)
    run(qtbot, window, "save", write=tmp_path / "a.nnp")
    saved = open_project(tmp_path / "a.nnp").current
    assert len(saved.data.dataset) == 21 and saved.epochs == pytest.approx(3, abs=0.5)


def test_training_on_from_before_an_edit_keeps_the_edited_network(qtbot, open_window):
    window = open_window("xor")
    document = window.document
    train(qtbot, window)
    document.edit("Widen", lambda now: recipes.adjusted(now, hidden=[5]))
    document.rewind(document.snapshots()[0])
    train(qtbot, window)
    window.file.autosaver.wait()
    assert [work.origin.outline for work in kept_work()] == ["2-5-1"]


def test_after_rewinding_each_class_keeps_its_own_neuron(qtbot, open_window):
    window = open_window("own-drawings")
    document = window.document
    draw(window, 6)
    train(qtbot, window)
    earlier = document.checkpoint
    document.edit("Remove class", lambda now: own_drawings.without_class(now, 0))
    edit_collection(document, "Add class", lambda data: drawings.with_class(data, "tree"))
    draw(window, 3, seed=1)
    train(qtbot, window)
    document.rewind(next(each for each in document.snapshots() if each.epochs == earlier.epochs))
    now = document.checkpoint
    assert now.data.schema.classes == ("house", "cat", "tree") and rows(window) == 7
    np.testing.assert_array_equal(now.network.parameters[-3:-1], earlier.network.parameters[-2:])


def test_a_pin_keeps_points_painted_since_but_brings_its_own_data_back_from_another_set(qtbot, open_window):
    document = (window := open_window("three-neurons")).document
    pin_present(document)
    settle(qtbot, window)
    before, gesture = rows(window), DataGesture(document)
    gesture.change("Paint", lambda data: type(data)(add_points(data.dataset, [0.5, 0.5], 1), data.split))
    gesture.finish()
    document.restore(pin := document.history.pins[0])
    assert rows(window) == before + 1 and "data as you have it now" in notice(window)
    document.edit("Change data", lambda now: recipes.switched_to(now, load_builtin("spiral")))
    document.restore(pin)
    assert document.checkpoint is pin.checkpoint


def typed(window):
    edit_table(window, window.document)
    return open_editor(window).grid.cells()[1:-1]


def type_cells(window, text):
    edit_table(window, window.document)
    grid = open_editor(window).grid
    for cell in text.split():
        QTest.keyClicks(grid, cell)
        QTest.keyClick(grid.focusWidget(), Key.Key_Tab)
    return open_editor(window)


def test_typed_cells_outlive_escape_another_example_and_closing(open_window):
    window, cells = open_window("xor"), [["1", "2", "3"], ["4", "5", "6"]]
    QTest.keyClick(type_cells(window, "1 2 3 4 5 6"), Key.Key_Escape)
    assert open_editor(window) is None and typed(window) == cells
    window.open_example("rain")
    assert open_editor(window) is None
    window.menus.actions["goBack"].trigger()
    assert typed(window) == cells
    with answering():
        assert window.close()

    later = open_window("rain")
    assert "typed cells" in notice(later)
    click(later.workspace.notices.fix_button)
    assert open_editor(later).grid.cells()[1:-1] == cells
    click(open_editor(later).discard)
    assert later.document.draft is None
    click(later.workspace.notices.fix_button)
    open_editor(later).accept()
    assert later.document.draft is None and later.document.checkpoint.data.dataset.targets.tolist() == [
        [3],
        [6],
    ]


def test_another_language_keeps_typed_cells_and_never_lets_go_of_the_autosave(
    qtbot, open_window, speak, monkeypatch
):
    speak("")
    monkeypatch.setattr(autosave, "DELAY", 0)
    window = open_window("xor")
    type_cells(window, "1 2 3")
    qtbot.waitUntil(lambda: any(home().glob("autosave/*/project.nnp")))
    monkeypatch.setattr(autosave, "DELAY", 1000)
    monkeypatch.setattr(window, "deleteLater", lambda: None)  # the fixture closes it
    window.choose_language("de")
    (successor,) = open_windows()
    assert len(list(home().glob("autosave/*/project.nnp"))) == 1 and kept_work() == []
    assert open_editor(successor).grid.cells()[1] == ["1", "2", "3"]
    click(open_editor(successor).discard)
    assert successor.close()


@pytest.mark.parametrize(
    ("language", "text", "values", "is_noted"),
    [
        ("en", "1,200\t1\t0\n125,000\t2\t1", [1200, 125_000], True),
        ("en", "1,200\t1.5\t0\n125,000\t2\t1", [1200, 125_000], True),
        ("en", "1,200\t1\t0\n0,5\t2\t1", [1.2, 0.5], False),
        ("en", "1.234,5\t1\t0\n1/2\t2\t1", [1234.5, 0.5], False),
        ("en", "$1,200.50\t1\t0\n($3)\t2\t1", [1200.5, -3], False),
        ("de", "1,200\t1\t0\n125,000\t2\t1", [1.2, 125], False),
    ],
)
def test_pasted_cells_are_read_as_in_a_file(open_window, speak, language, text, values, is_noted):
    speak(language)
    window = open_window("xor")
    edit_table(window, window.document, pasted=text)
    open_editor(window).accept()
    assert window.document.checkpoint.data.dataset.inputs[:, 0].tolist() == values
    assert ("Read “1,200”" in notice(window)) == is_noted


@pytest.mark.parametrize(("age", "is_offered"), [(5, False), (shelf.STALE_SECONDS + 5, True)])
def test_another_computers_work_is_offered_once_its_lock_is_stale(open_window, age, is_offered):
    slot = Slot()
    slot.write(api.load("rain").project, Origin(title="rain"))
    slot.release()
    lock = slot.folder.with_suffix(".lock")
    lock.write_text("1\nnnplayground\nanother-computer\nanother-id\nanother-boot\n")
    os.utime(lock, (time.time() - age,) * 2)
    assert ("“Chance of rain”" in notice(open_window("xor"))) == is_offered


def test_a_window_keeps_its_lock_fresh_and_writes_again_if_its_copy_was_taken(
    qtbot, open_window, monkeypatch
):
    monkeypatch.setattr(autosave, "DELAY", 0)
    window = open_window("xor")
    window.document.change_settings(learning_rate=0.123)
    qtbot.waitUntil(lambda: any(home().glob("autosave/*/project.nnp")))
    window.file.autosaver.wait()
    (lock,) = home().glob("autosave/*.lock")
    os.utime(lock, (0, 0))
    lock.with_suffix("").rename(home() / "taken")
    window.file.autosaver._heartbeat.start(10)
    qtbot.waitUntil(lambda: lock.stat().st_mtime > 0 and any(home().glob("autosave/*/project.nnp")))


def test_the_autosave_of_version_2_keeps_its_file_and_learner(tmp_path):
    slot = Slot()
    slot.write(api.load("rain").project, Origin())
    slot.origin_file.write_text(json.dumps(["rain", str(tmp_path / "a.nnp"), "", "Ann"]))
    slot.release()
    work = kept_work()[0].read()
    assert (work.path, work.learner) == (tmp_path / "a.nnp", "Ann") and not work.is_example


@pytest.mark.parametrize(
    ("example", "tab", "name"), [("autoencoder", "map", "plot"), ("line", "landscape", "plot")]
)
def test_a_new_network_in_mid_drag_ends_the_drag(qtbot, open_window, example, tab, name):
    window = open_window(example)
    plot = getattr(window.workspace.panel(tab), name)
    qtbot.waitUntil(lambda: bool(plot.graphs))
    press(plot, middle := plot.graphs[0].area.center())
    QTest.keyClick(window, Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    move(plot, (middle.x() + 20, middle.y()))
    release(plot, middle)
    assert window.document.checkpoint.data is None and not window.document.undo_label
