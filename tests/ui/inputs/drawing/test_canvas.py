from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QCoreApplication, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QColor, QImage, QKeySequence, QPainter, QPen, QPolygonF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QMenu, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import drawing_schema
from nnplayground.data.specs.outputs import classes_or_values
from nnplayground.editing import edits
from nnplayground.engine.inference import predict
from tests.handwriting import DIGITS, photograph, strokes_of, written
from tests.ui.driving import click, drag, move, named, press, release, settle

ANGLES = np.linspace(0, 2 * np.pi, 40)
ZERO = [np.column_stack([0.3 - 0.3 * np.sin(ANGLES), 0.5 - 0.5 * np.cos(ANGLES)])]
SEVEN = [[(0, 0), (0.65, 0), (0.2, 1)]]
FOUR = [[(0.15, 0), (0, 0.55), (0.7, 0.55)], [(0.55, 0), (0.52, 1)]]


def draw(panel, digit, corner=(50, 30), size=140):
    for stroke in digit:
        drag(panel.pad, list(map(tuple, (np.array(stroke) * size + corner).tolist())))


def answer(panel):
    return panel.window().findChild(QLabel, "predictedDigit").text()


def pixels(panel):
    return panel.document.view.probe.row


def correct(panel, index):
    click(panel.reading.bars, panel.reading.bars.places()[index].center())


def choose(panel, tool):
    panel.findChild(QAction, f"{tool}Action").trigger()


def rest(panel):
    """The pause after which the canvas starts afresh, without the wait."""
    assert panel.pad.rest.isActive()
    panel.pad.rest.stop()
    panel.pad.rest.timeout.emit()


@pytest.fixture
def panel(open_window):
    return open_window("draw").workspace.panel("canvas")


def test_digits_are_read_wherever_and_however_large_they_are_drawn(panel):
    assert panel.window().findChild(QWidget, "digitCanvas") is panel.pad
    assert min(panel.pad.width(), panel.pad.height()) >= 200
    for name, digit in {"0": ZERO, "7": SEVEN, "4": FOUR}.items():
        seen = []
        for corner, size in ((50, 30), 140), ((5, 150), 35):
            assert answer(panel) == ""
            draw(panel, digit, corner, size)
            assert answer(panel) == name
            seen.append(pixels(panel))
            panel.window().findChild(QAction, "clearCanvasAction").trigger()
            assert not panel.pad.strokes
        np.testing.assert_allclose(*seen, atol=1e-4)


def test_bars_and_images_show_what_the_network_computes(qtbot, panel):
    draw(panel, SEVEN)
    outputs = predict(panel.document.network, pixels(panel)[None])[0]
    np.testing.assert_allclose(panel.reading.bars.values, outputs, atol=1e-6)
    settle(qtbot, panel.window())
    assert panel.reading.evidence.image.pixel(15, 15) != panel.reading.evidence.image.pixel(8, 1)
    QTest.keyClick(panel.pad, Qt.Key.Key_Delete)
    assert panel.reading.bars.values is panel.reading.evidence.image is None


def test_the_winning_figure_is_written_once(panel):
    draw(panel, SEVEN)
    assert "%" in panel.reading.answer.remark.text() and not panel.reading.bars.writes_winner
    QTest.keyClick(panel.pad, Qt.Key.Key_Delete)
    draw(panel, [[(0, 0.5), (1, 0.5)]])
    assert "%" not in panel.reading.answer.remark.text() and panel.reading.bars.writes_winner


def test_the_answer_comes_in_mid_stroke_and_from_a_finger(qtbot, panel):
    press(panel.pad, (50, 30))
    move(panel.pad, (140, 30))
    move(panel.pad, (80, 170))
    qtbot.waitUntil(lambda: answer(panel) == "7")
    panel.document.view.set_probe(None)
    move(panel.pad, (80, 180))
    release(panel.pad, (80, 180))
    assert answer(panel) == ""

    finger, screen = QTest.createTouchDevice(), panel.window().windowHandle()
    for step, x, y in ("press", 50, 30), ("move", 140, 30), ("move", 80, 170), ("release", 80, 170):
        touch = QTest.touchEvent(screen, finger, False)
        getattr(touch, step)(0, panel.pad.mapTo(panel.window(), QPoint(x, y)), screen).commit()
    qtbot.waitUntil(lambda: answer(panel) == "7")


def test_dots_stray_taps_and_strokes_off_the_sheet(panel):
    drag(panel.pad, [(290, 290), (291, 292)])
    assert "dot" in panel.reading.answer.remark.text()
    assert answer(panel) == "" and panel.reading.bars.values is None
    draw(panel, SEVEN, (10, 10), 60)
    with_tap = pixels(panel)
    click(named(panel, "Clear"))
    draw(panel, SEVEN, (10, 10), 60)
    np.testing.assert_array_equal(pixels(panel), with_tap)
    drag(panel.pad, [(100, 100), (100, 5000)])
    assert panel.pad.strokes[-1][-1, 1] == 1


def test_erasing_and_undoing(panel):
    draw(panel, SEVEN)
    seven = pixels(panel)
    choose(panel, "eraser")
    drag(panel.pad, [(10, 190), (20, 190)])  # meets nothing, so there is nothing to undo
    drag(panel.pad, [(60, 100), (190, 100)])
    assert len(panel.pad.strokes) == 2
    assert pixels(panel).reshape(16, 16)[7].max() < seven.reshape(16, 16)[7].max()
    click(named(panel, "Clear"))
    for _ in range(2):
        QTest.keyClick(panel.pad, Qt.Key.Key_Backspace)
    np.testing.assert_array_equal(pixels(panel), seven)
    click(named(panel.window(), "Undo"))
    assert answer(panel) == ""
    drag(panel.pad, [(100, 50), (100, 60)])
    drag(panel.pad, [(100, 50), (100, 60)], button=Qt.MouseButton.RightButton)
    assert panel.document.view.probe is None


def test_without_normalising_the_ink_stays_where_it_was_drawn(panel):
    draw(panel, SEVEN, (10, 10), 60)
    choose(panel, "normalise")
    image = pixels(panel).reshape(16, 16)
    assert image[:8, :8].max() > 0.9
    assert image[8:].max() == image[:, 8:].max() == -1


def test_a_stored_digit_shows_its_label_and_cannot_leak_into_training(panel):
    draw(panel, SEVEN)
    choose(panel, "randomImage")
    probe, data = panel.document.view.probe, panel.document.checkpoint.data
    assert probe.stored_row in data.rows["test"]
    assert panel.pad.note == f"Test image · target {probe.answer:.0f}"
    assert not panel.pad.strokes
    correct(panel, 3)
    assert panel.document.checkpoint.data.own is None
    draw(panel, ZERO)
    assert (answer(panel), panel.pad.picture) == ("0", None)


def test_a_correction_is_learned_without_wrecking_the_rest(qtbot, panel):
    document = panel.document
    settle(qtbot, panel.window())
    before = document.scores["test"].accuracy
    draw(panel, [[(0, 0), (0.8, 1)], [(0.8, 0), (0, 1)]])  # a cross, which the user calls 0
    assert answer(panel) != "0"
    correct(panel, 5)
    correct(panel, 0)
    assert document.checkpoint.data.own.targets[:, 0].tolist() == [0]
    assert len(panel.pad.strokes) == 2
    click(named(panel.reading, "Learn your samples"))
    settle(qtbot, panel.window())
    assert answer(panel) == "0"
    assert document.scores["test"].accuracy > before - 0.01


def test_own_samples_can_be_seen_removed_and_brought_back(panel):
    document, menu = panel.document, panel.reading.own.findChild(QMenu)

    def pick(text):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == text).trigger()

    for digit, key in (SEVEN, "1"), (FOUR, "9"):
        document.view.set_probe(None)
        draw(panel, digit)
        QTest.keyClicks(panel.reading.bars, key)
    assert named(panel.reading, "Own samples").text() == "2 samples ▾"
    pick("Target: 1")
    assert (answer(panel), panel.pad.note) == ("7", "Own sample · target 1")
    pick("Remove this one")
    assert document.checkpoint.data.own.targets[:, 0].tolist() == [9]
    pick("Remove all")
    assert document.checkpoint.data.own is None
    document.undo()
    assert named(panel.reading, "Own samples").text() == "1 sample ▾"


def test_the_strip_boxes_and_reads_each_digit(qtbot, panel):
    choose(panel, "postcode")
    qtbot.waitUntil(lambda: panel.pad.width() > 280)
    for left, digit in (100, FOUR), (20, SEVEN), (190, ZERO):
        draw(panel, digit, (left, 60), 80)
    assert [box.text for box in panel.pad.boxes] == ["7", "4", "0"]
    code = panel.window().findChild(QLabel, "predictedCode")
    assert (answer(panel), code.text(), code.isVisible()) == ("0", "740", True)
    panel.grab()


def test_the_drawing_comes_along_to_the_convolution(panel):
    draw(panel, FOUR)
    choose(panel, "tryConvolution")
    assert panel.document.network.layers[1].kind == "convolution"
    assert answer(panel) == "4"


def test_pictures_on_any_paper(panel):
    for ink, paper in (
        ("black", "white"),
        ("white", "navy"),
        ("black", "transparent"),
        ("white", "transparent"),
    ):
        image = QImage(243, 180, QImage.Format.Format_ARGB32)
        image.fill(QColor(paper))
        with pytest.raises(PlaygroundError, match="No ink"):
            panel.show_picture(image)
        with QPainter(image) as painter:
            painter.setPen(QPen(QColor(ink), 6))
            painter.drawPolyline(QPolygonF([QPointF(60 + 100 * x, 40 + 100 * y) for x, y in SEVEN[0]]))
        panel.document.view.set_probe(None)
        panel.show_picture(image)
        assert answer(panel) == "7", (ink, paper)
    with pytest.raises(PlaygroundError):
        panel.show_picture(QImage())
    assert answer(panel) == "7"


@pytest.mark.parametrize("classes", [(), ("no", "yes"), tuple(f"<b>letter {n}" for n in range(40))])
def test_any_classes_with_their_own_names(qtbot, panel, classes):
    images = np.random.default_rng(0).uniform(-1, 1, (200, 256)).astype(np.float32)
    schema = replace(drawing_schema(), output=classes_or_values(("digit",), classes))
    data = PreparedData(Dataset("letters", schema, images, np.arange(200.0) % (len(classes) or 9)))
    width = panel.width()
    panel.document.edit("Data", lambda now: edits.with_data(now, data))
    draw(panel, SEVEN)
    settle(qtbot, panel.window())
    panel.grab()
    assert panel.width() <= width
    if classes:
        winner = int(panel.reading.bars.values.argmax())
        assert answer(panel) == classes[winner]
        correct(panel, winner)
        assert panel.document.checkpoint.data.own.targets[:, 0].tolist() == [winner]
    else:
        assert np.isfinite(float(answer(panel).replace("−", "-")))


def test_the_undo_keys_take_back_strokes_before_edits(panel):
    document = panel.document
    trained = document.network
    document.reset()
    fresh = document.network
    panel.pad.setFocus()
    draw(panel, FOUR)
    for strokes_left in (1, 0):
        QTest.keySequence(panel.pad, QKeySequence.StandardKey.Undo)
        assert len(panel.pad.strokes) == strokes_left and document.network is fresh
    QTest.keySequence(panel.pad, QKeySequence.StandardKey.Undo)
    np.testing.assert_array_equal(document.network.parameters, trained.parameters)


def test_a_picture_of_several_digits_goes_to_the_strip(panel):
    digits = [written(strokes_of(dict(DIGITS)[digit])) for digit in (2, 0, 7)]
    panel.show_picture(Image.fromarray(photograph(digits, "box", np.random.default_rng(0))))
    assert panel.findChild(QAction, "postcodeAction").isChecked()
    assert [box.text for box in panel.pad.boxes] == ["2", "0", "7"]
    panel.show_picture(Image.fromarray(photograph(digits[:1], "ruled", np.random.default_rng(0))))
    assert (answer(panel), panel.pad.is_strip, panel.pad.boxes) == ("2", False, ())


@pytest.mark.parametrize("example", ["draw", "convolution"])
def test_the_note_on_unfamiliar_drawings_is_current_at_release(open_window, example):
    panel = open_window(example).workspace.panel("canvas")
    note, size = panel.window().findChild(QWidget, "unfamiliarNote"), panel.pad.size()
    dash, plus = [[(0, 0.5), (1, 0.5)]], [[(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 1)]]
    for drawing, unfamiliar in (dash, True), (SEVEN, False), (plus, True), (FOUR, False):
        assert not note.isVisible()
        draw(panel, drawing)
        assert note.isVisible() == panel.reading.unfamiliar.nearest.isVisible() == unfamiliar
        assert panel.pad.size() == size
        QTest.keyClick(panel.pad, Qt.Key.Key_Delete)
    draw(panel, plus)
    correct(panel, 4)
    assert not note.isVisible()


def test_the_window_predicts_a_folder_of_pictures(qtbot, panel, tmp_path, monkeypatch):
    seven = photograph([written(strokes_of(dict(DIGITS)[7]))], "ruled", np.random.default_rng(0))
    Image.fromarray(seven).save(tmp_path / "seven.png")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "answers.csv"), ""))
    panel.window().findChild(QAction, "predictFolderAction").trigger()
    qtbot.waitUntil((tmp_path / "answers.csv").exists)
    assert "\nseven.png,7," in (tmp_path / "answers.csv").read_text(encoding="utf-8-sig")


def test_after_a_rest_the_canvas_starts_afresh_visibly_and_undoably(panel):
    three = strokes_of(dict(DIGITS)[3])
    for digit, name in (SEVEN, "7"), ([[(0.3, 0), (0.3, 1)]], "1"), (FOUR, "4"):
        click(named(panel, "Clear"))
        draw(panel, three)
        before = panel.pad.grab().toImage()
        rest(panel)
        click(panel.pad, (300, 300))  # a tap changes nothing
        assert answer(panel) == "3" and panel.pad.grab().toImage() != before and "afresh" in panel.pad.caption
        draw(panel, digit)
        assert (answer(panel), len(panel.pad.strokes)) == (name, len(digit))
        for _ in digit:
            click(named(panel.window(), "Undo"))
        assert (answer(panel), panel.pad.is_stale) == ("3", False)
        for _ in digit:
            QTest.keySequence(panel.pad, QKeySequence("Ctrl+Y"))
        assert answer(panel) == name


def test_a_slow_writer_keeps_every_stroke(panel):
    for digit, shape in DIGITS:
        click(named(panel, "Clear"))
        for stroke in strokes_of(shape):
            draw(panel, [stroke], size=200)
            rest(panel)
        assert len(panel.pad.strokes) == shape.count("|") + 1, (digit, shape)


def test_an_untrained_network_says_so_and_nothing_moves(qtbot, panel):
    window = panel.window()
    note, parts = window.findChild(QWidget, "untrainedNote"), (panel.pad, panel.reading, panel.reading.bars)
    places = [part.geometry() for part in parts]
    draw(panel, SEVEN)
    assert not note.isVisible()
    panel.document.reset()
    settle(qtbot, window)
    assert note.isVisible() and "sure" not in panel.reading.answer.remark.text()
    panel.document.step()
    settle(qtbot, window)
    assert not note.isVisible() and [part.geometry() for part in parts] == places


def test_canvas_undo_stays_within_the_project(panel):
    draw(panel, FOUR)
    click(named(panel.window(), "Undo"))
    panel.window().open_example("convolution")
    QTest.keyClick(panel.pad, Qt.Key.Key_Backspace)
    QTest.keySequence(panel.pad, QKeySequence("Ctrl+Y"))
    assert not panel.pad.strokes


def test_mouse_moves_are_merged_only_in_drags_elsewhere(panel):
    window, merging = panel.window(), Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
    for widget in panel.pad, panel.reading.answer:
        place = widget.mapTo(window, widget.rect().center())
        QTest.mousePress(window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
        assert QCoreApplication.testAttribute(merging) == (widget is not panel.pad)
        QTest.mouseRelease(window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
        assert not QCoreApplication.testAttribute(merging)


def test_a_picture_on_the_command_line_is_read(open_window, tmp_path):
    seven = photograph([written(strokes_of(dict(DIGITS)[7]))], "ruled", np.random.default_rng(0))
    Image.fromarray(seven).save(tmp_path / "photo.png")
    panel = open_window(str(tmp_path / "photo.png")).workspace.panel("canvas")
    assert (answer(panel), panel.pad.note) == ("7", "Your picture")


def test_measuring_a_large_set_of_images_does_not_hold_up_the_pen(qtbot, panel):
    digits = panel.document.checkpoint.data.dataset
    own = Dataset("scans", digits.schema, digits.inputs[:600], digits.targets[:600])
    panel.document.edit("Data", lambda now: edits.with_data(now, PreparedData(own)))
    note = panel.window().findChild(QWidget, "unfamiliarNote")
    draw(panel, [[(0, 0.5), (1, 0.5)]])
    assert answer(panel) and not note.isVisible()
    settle(qtbot, panel.window())
    assert note.isVisible()
