"""Teaching the network classes of one's own."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.images import drawings
from nnplayground.document.collecting import edit_collection
from nnplayground.engine.inference import predict
from nnplayground.state.checkpoint import NO_DRAWINGS
from nnplayground.ui.files.drawing_folders import add_folder
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.tasks.background import tasks_of
from nnplayground.ui.widgets.pinning import pin_present
from tests.handwriting import THINGS, strokes_of, written
from tests.ui.driving import click, drag, named, settle, type_into
from tests.ui.files.answering import notice


@pytest.fixture
def window(open_window):
    return open_window("own-drawings")


def draw(window, thing, rng):
    pad = window.findChild(QWidget, "digitCanvas")
    for stroke in strokes_of(THINGS[thing], rng):
        drag(pad, list(map(tuple, (stroke[::8] * 200 + 60).tolist())))
    return pad


def collect(window, things, each):
    rng = np.random.default_rng(0)
    for key, thing in things.items():
        for _ in range(each):
            QTest.keyClicks(draw(window, thing, rng), key)


def train(qtbot, window):
    window.findChild(QAction, "trainAction").trigger()
    settle(qtbot, window)  # it stops by itself


def answer(window):
    return window.findChild(QLabel, "predictedDigit").text()


def contents(window):
    dataset = window.document.checkpoint.data.dataset
    return {name: int((dataset.labels == place).sum()) for place, name in enumerate(dataset.schema.classes)}


def test_from_an_empty_collection_to_right_answers_and_another_class(qtbot, window):
    document, panel, rng = window.document, window.workspace.panel("drawings"), np.random.default_rng(1)
    collect(window, {"1": "sun", "2": "house", "3": "cat"}, 4)
    assert contents(window) == {"sun": 4, "house": 4, "cat": 4} and answer(window) == ""
    frozen = ~document.network.trainable()
    borrowed = document.network.parameters[frozen]
    train(qtbot, window)
    assert panel.advice.text().startswith("Right on 3 of 3 test drawings: the true score may be 44%")
    for thing in "sun", "house", "cat":
        document.view.set_probe(None)
        draw(window, thing, rng)
        assert answer(window) == thing

    click(panel.new_class)
    type_into(panel.cards[3].name, "<b>fish")
    assert answer(window) == "cat"
    document.view.set_probe(None)
    for _ in range(3):
        draw(window, "fish", rng)
        click(named(panel, "Add to <b>fish"))
    train(qtbot, window)
    draw(window, "fish", rng)
    assert answer(window) == "<b>fish"

    row = document.view.probe.row[None]
    before = predict(document.network, row)[0, [0, 2, 3]]
    click(panel.cards[1].remove)
    assert contents(window) == {"sun": 4, "cat": 4, "<b>fish": 3}
    np.testing.assert_allclose(predict(document.network, row)[0], before / before.sum(), atol=1e-5)
    document.reset()
    np.testing.assert_array_equal(document.network.parameters[~document.network.trainable()], borrowed)


def test_relabelling_removing_renaming_and_undo(window):
    panel = window.workspace.panel("drawings")
    collect(window, {"1": "sun"}, 3)
    QTest.keySequence(window.findChild(QWidget, "digitCanvas"), QKeySequence.StandardKey.Undo)
    assert contents(window)["sun"] == 2
    click(panel.cards[0].drawings.viewport(), (20, 20))
    click(named(panel, "Add to cat"))
    assert contents(window) == {"sun": 1, "house": 0, "cat": 1}
    click(panel.cards[2].drawings.viewport(), (20, 20))
    QTest.keyClick(panel.cards[2].drawings, Qt.Key.Key_Delete)
    type_into(panel.cards[0].name, "star")
    type_into(panel.cards[1].name, "STAR")
    assert contents(window) == {"star": 1, "house": 0, "cat": 0} and panel.cards[1].name.text() == "house"
    assert "already" in window.workspace.notices.notice.text
    for _ in range(3):
        window.document.undo()
    assert contents(window) == {"sun": 2, "house": 0, "cat": 0} and panel.cards[0].name.text() == "sun"


def test_both_starts_are_compared_on_the_same_test_drawings(qtbot, window):
    document, panel = window.document, window.workspace.panel("drawings")
    collect(window, {"1": "sun", "2": "house"}, 4)
    document.change_settings(epochs=5)
    train(qtbot, window)
    click(panel.start.buttons["nothing"])
    assert document.network.trainable() is None and not document.checkpoint.progress.step
    train(qtbot, window)
    assert panel.advice.text().startswith("Test drawings right, of 2:")


def test_every_view_copes_without_any_drawing(qtbot, window):
    assert window.workspace.front_tab == "drawings" and window.workspace.tabs.bar.count() <= 7
    window.findChild(QAction, "trainAction").trigger()
    assert "no drawings yet" in window.workspace.notices.notice.text
    for _ in range(2):
        for spec in PANELS:
            if window.workspace.shows(spec.name):
                window.workspace.panel(spec.name)
                settle(qtbot, window)
                window.grab()
        draw(window, "house", None)


def test_a_class_pools_its_drawings_through_a_folder(qtbot, open_window, window, tmp_path, monkeypatch):
    folder = tmp_path / "pool"
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))

    def run(target, action):
        target.findChild(QAction, f"{action}Action").trigger()
        qtbot.waitUntil(lambda: not tasks_of(target))

    collect(window, {"1": "sun", "3": "cat"}, 2)
    run(window, "exportDrawings")
    (folder / "fish").mkdir()
    fish = ImageOps.expand(written(strokes_of(THINGS["fish"])), 20)
    fish.save(folder / "fish" / "theirs.jpg")
    run(window, "addDrawings")
    assert contents(window) == {"sun": 2, "house": 0, "cat": 2, "fish": 1}
    other = open_window(str(folder))
    assert contents(other) == {"cat": 2, "fish": 1, "sun": 2} and other.workspace.front_tab == "drawings"
    other.workspace.show_picture(Image.open(folder / "fish" / "theirs.jpg"))
    np.testing.assert_array_equal(
        other.document.view.probe.row, other.document.checkpoint.data.dataset.inputs[2]
    )


def test_an_empty_collection_asks_for_drawings_and_not_for_points(open_window):
    window, notices = open_window("own-drawings"), []
    window.document.noticed.connect(notices.append)
    pin_present(window.document)
    assert notices[-1].text == window.workspace.panel("mistakes").matrix.empty_text == NO_DRAWINGS
    assert window.workspace.panel("step").page.note == NO_DRAWINGS


def test_a_folder_that_is_refused_says_why(qtbot, window, tmp_path):
    def refuse(before, after):
        raise PlaygroundError("The lesson keeps its data.")

    (tmp_path / "fish").mkdir()
    ImageOps.expand(written(strokes_of(THINGS["fish"])), 20).save(tmp_path / "fish" / "one.png")
    window.document.guard, notices = refuse, []
    window.document.noticed.connect(notices.append)
    add_folder(window.file, tmp_path)
    qtbot.waitUntil(lambda: bool(notices))
    assert [notice.text for notice in notices] == ["The lesson keeps its data."]


def test_a_class_past_the_first_page_is_the_one_that_typing_names(window, monkeypatch):
    monkeypatch.setattr("nnplayground.ui.inputs.drawing.collection.panel.PAGE", 3)
    panel = window.workspace.panel("drawings")
    click(panel.new_class)
    type_into(window.focusWidget(), "tree")
    draw(window, "sun", np.random.default_rng(0))
    click(panel.cards[0].add)
    collect(window, {"2": "house"}, 1)
    assert contents(window) == {"sun": 0, "house": 1, "cat": 0, "tree": 1}
    QTest.keyClick(panel.page, Qt.Key.Key_Up)
    assert [card.name.text() for card in panel.cards] == ["sun", "house", "cat"]
    QTest.keyClick(panel.page, Qt.Key.Key_Down)
    click(panel.cards[0].remove)
    assert len(panel.cards) == 3 and not panel.page.isVisible()


def test_with_only_test_drawings_train_says_so_and_they_can_be_exported(qtbot, window, tmp_path, monkeypatch):
    collect(window, {"1": "sun"}, 4)
    edit_collection(window.document, "", lambda data: drawings.without(data, data.rows["train"]))
    window.findChild(QAction, "trainAction").trigger()
    assert "All drawings are kept for testing" in notice(window)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *arguments, **options: str(tmp_path))
    window.findChild(QAction, "exportDrawingsAction").trigger()
    qtbot.waitUntil(lambda: not tasks_of(window))
    assert len(list(tmp_path.glob("sun/*.png"))) == 1
