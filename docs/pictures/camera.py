"""Opens the real window, works it, and photographs it."""

import os
import tempfile
from contextlib import contextmanager

from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.ui import create_window
from nnplayground.ui.style.motion import choose_motion
from nnplayground.ui.tasks.background import tasks_of
from tests.handwriting import strokes_of
from tests.ui.driving import drag, wait

SIZE = 1200, 675
ARROW = (0, 0), (0, 22), (6, 17), (10, 26), (14, 24), (10, 16), (17, 16)


def settle(window, seconds=0.3):
    wait(seconds)
    while window.document.is_busy or tasks_of(window):
        wait(0.05)
    wait(seconds)


@contextmanager
def opened(example, captions=False, motion=False):
    """A window as a new user finds it. Without motion, no picture catches something half-way."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(NNPLAYGROUND_HOME=home, NNPLAYGROUND_LANGUAGE="en")
        choose_motion(motion)
        window = create_window(example)
        window.look.choose("light", presenting=False)
        window.resize(*SIZE)
        window.show()
        if not captions:
            command(window, "captions")
        settle(window)
        yield window
        for each in QApplication.topLevelWidgets():
            each.hide()
        window.shut_down(keep_work=False)


def command(window, name):
    window.menus.actions[name].trigger()


def photograph(window, pointer=None, alone=False):
    """The window with its open menus and dialogs, and with an arrow at `pointer`."""
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    with QPainter(image) as painter:
        for each in QApplication.topLevelWidgets():
            if each.isVisible() and each is not window and not alone:
                painter.drawPixmap(window.mapFromGlobal(each.mapToGlobal(QPoint())), each.grab())
    picture = Image.frombytes("RGBX", image.size().toTuple(), bytes(image.constBits())).convert("RGB")
    if pointer is not None:
        ImageDraw.Draw(picture).polygon(
            [(pointer.x() + x, pointer.y() + y) for x, y in ARROW], "black", "white"
        )
    return picture


def canvas_of(window):
    return window.findChild(QWidget, "digitCanvas")


def pen_paths(window, shape, rng=None):
    """The strokes of a shape from tests/handwriting.py, in the middle of the canvas."""
    canvas, strokes = canvas_of(window), strokes_of(shape, rng)
    middle = max(stroke[:, 0].max() for stroke in strokes) / 2, 0.5
    centre, size = QPointF(canvas.rect().center()), 0.62 * canvas.height()
    return [[centre + QPointF(*point) * size for point in stroke[::4] - middle] for stroke in strokes]


def draw(window, shape, rng=None):
    for path in pen_paths(window, shape, rng):
        drag(canvas_of(window), path)


def path_of_piece(window, name, x):
    """A piece of the diagram's palette, and its way to that x of the scene."""
    piece, diagram = window.findChild(QWidget, f"{name}Piece"), window.workspace.diagram
    goal = QPointF(diagram.transform.map(QPointF(x, 0)).x(), 0.4 * diagram.height())
    start, end = QPointF(piece.rect().center()), piece.mapFromGlobal(diagram.mapToGlobal(goal))
    return piece, [start + (end - start) * min(n / 9, 1) for n in range(14)]


def train(window, epochs):
    window.document.set_pace(float("inf"))
    window.document.train_for(epochs)
    while window.document.running:
        wait(0.02)
    settle(window, 0.1)
