import runpy
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.api import Model
from nnplayground.engine.inference import predict
from nnplayground.project.data_options import with_data_options
from nnplayground.ui.files import pictures
from nnplayground.ui.files.animation import MOST_FRAMES, caption, chosen_snapshots
from nnplayground.ui.tasks.background import tasks_of
from tests.interchange.test_letters import NETWORKS
from tests.ui.driving import click, settle, train_for
from tests.ui.files.answering import choosing, notice, run, submenu

NAMES = ["<b>x</b>", "=1+1", "a_b%&\x02"]


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4).astype(int)


def test_every_picture_is_written_in_every_format(qtbot, open_window, tmp_path):
    (tmp_path / "t.csv").write_text(
        ",".join(NAMES) + "".join(f"\n{n * 0.7},{n % 5},{n % 2}" for n in range(40))
    )
    window = open_window(str(tmp_path / "t.csv"))
    settle(qtbot, window)
    offered = submenu(window, "Save Picture")
    assert [action.text() for action in offered][:1] == ["Diagram"] and len(offered) > 2
    for action in offered:
        for kind in ("PNG picture (*.png)", "SVG drawing (*.svg)", "PDF drawing (*.pdf)"):
            with choosing(write=tmp_path / action.text(), kind=kind):
                action.trigger()
        drawing = ElementTree.parse(tmp_path / f"{action.text()}.svg").getroot()
        width = float(drawing.get("viewBox").split()[2])
        assert Image.open(tmp_path / f"{action.text()}.png").width == pictures.RASTER_SCALE * width
        assert b"/FontFile" in (tmp_path / f"{action.text()}.pdf").read_bytes()
        if action.text() == "Diagram":
            assert {"<b>x</b>", "=1+1"} <= {text.strip() for text in drawing.itertext()}


def test_letters_stay_text_in_pictures_and_the_gif(qtbot, open_window, tmp_path):
    Model(NETWORKS["transformer"]()).save(tmp_path / "text.nnp")
    window = open_window(str(tmp_path / "text.nnp"))
    window.findChild(QWidget, "textInput").setText('<&"猫😀')
    window.document.step_epoch()
    settle(qtbot, window)
    for action in submenu(window, "Save Picture"):
        with choosing(write=tmp_path / action.text(), kind="SVG drawing (*.svg)"):
            action.trigger()
    texts = {path.stem: set(ElementTree.parse(path).getroot().itertext()) for path in tmp_path.glob("*.svg")}
    assert len(texts) > 1 and set('<&"猫😀') <= texts["Diagram"]
    run(qtbot, window, "exportAnimation", write=tmp_path / "run.gif")
    assert Image.open(tmp_path / "run.gif").n_frames == 2


def test_the_gif_of_a_sequence_outlasts_a_change_of_its_window(qtbot, open_window, tmp_path):
    window = open_window("peptides")
    window.document.step_epoch()
    settle(qtbot, window)
    window.document.edit("shorter", lambda now: with_data_options(now, window=20))
    window.document.step_epoch()
    settle(qtbot, window)
    run(qtbot, window, "exportAnimation", write=tmp_path / "run.gif")
    assert {each.schema.input.size for each in chosen_snapshots(window.document.snapshots())} == {20, 56}
    assert Image.open(tmp_path / "run.gif").n_frames > 2


def test_the_svg_shows_what_the_png_shows(open_window, tmp_path):
    picture = pictures.diagram_picture(open_window("29-parameters").document.checkpoint)
    pictures.save_picture(picture, tmp_path / "d.svg")
    drawn = QImage(picture.size, QImage.Format.Format_RGB32)
    with QPainter(drawn) as painter:
        # Qt's reader takes a list of fonts for one name.
        QSvgRenderer((tmp_path / "d.svg").read_bytes().replace(b", Arial, sans-serif", b"")).render(painter)
    differs = np.abs(pixels_of(drawn) - pixels_of(pictures.raster(picture, 1))).max(axis=2) > 64
    assert differs.mean() < 0.01


def test_a_plot_is_copied_from_its_context_menu(qtbot, open_window):
    window = open_window("xor")
    plot = window.findChild(QWidget, "boundaryView")
    at = plot.rect().center()
    QApplication.sendEvent(plot, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, plot.mapToGlobal(at)))
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(menu.actions()[0])
    QTest.keyClick(menu, Qt.Key.Key_Return)
    copied = QApplication.clipboard().image()
    QApplication.clipboard().clear()
    assert copied.width() > 3 * plot.width() and pixels_of(copied).std() > 10


def test_network_and_curves_are_exported(qtbot, open_window, tmp_path):
    window = open_window("xor")
    assert not window.menus.actions["exportCurves"].isEnabled()
    train_for(qtbot, window, 3)
    run(qtbot, window, "exportPy", write=tmp_path / "net")
    rows = np.array([[0, 1], [1, 1]], np.float32)
    exported = runpy.run_path(tmp_path / "net.py")["predict"](rows)
    assert exported[:, -1] == pytest.approx(predict(window.document.network, rows)[:, -1], abs=1e-5)
    run(qtbot, window, "exportCurves", write=tmp_path / "curves.csv")
    assert (tmp_path / "curves.csv").read_text().count("\n") > len(window.document.checkpoint.curve.points)


def test_a_run_becomes_a_gif_and_is_not_disturbed(qtbot, open_window, tmp_path):
    window, path = open_window("xor"), tmp_path / "run.gif"
    document = window.document
    for _ in range(4):
        document.step_epoch()
        settle(qtbot, window)
    before = document.checkpoint
    run(qtbot, window, "exportAnimation", write=path)
    frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(Image.open(path))]
    assert len(frames) == 5 and (frames[0] != frames[-1]).any()
    assert {tuple(frame[0, 0]) for frame in frames} == {(255, 255, 255)}
    assert document.checkpoint is before and "run.gif" in notice(window)

    train_for(qtbot, window, 300)
    moments = chosen_snapshots(document.snapshots())
    assert 20 < len(moments) <= MOST_FRAMES and caption(moments[0])[0] == "epoch 0"
    written = path.read_bytes()
    with choosing(write=path):
        window.menus.actions["exportAnimation"].trigger()
    click(tasks_of(window)[0].cancel_button)
    qtbot.waitUntil(lambda: not tasks_of(window))
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == written
