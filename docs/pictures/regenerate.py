"""Remakes the manual's pictures from the real window: xvfb-run python -m docs.pictures.regenerate"""

import math
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.editing import edits
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project
from nnplayground.ui import create_window
from tests.ui.driving import move, press, release, wait

FOLDER = Path(__file__).parent
FILM_SIZE = 1024, 576
FRAME_MILLISECONDS = 110


def settle(window):
    wait(0.3)
    while window.document.is_busy:
        wait(0.05)


@contextmanager
def opened(example, theme="light"):
    window = create_window(example)
    window.look.choose(theme, presenting=False)
    window.resize(1366, 768)
    window.show()
    settle(window)
    yield window
    window.shut_down(keep_work=False)
    window.hide()


def photograph(window, pointer=None):
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    picture = Image.frombytes("RGBX", image.size().toTuple(), bytes(image.constBits())).convert("RGB")
    if pointer is not None:
        arrow = [(0, 0), (0, 22), (6, 17), (10, 26), (14, 24), (10, 16), (17, 16)]
        ImageDraw.Draw(picture).polygon(
            [(pointer.x() + x, pointer.y() + y) for x, y in arrow], "black", "white"
        )
    return picture


def three(side):
    """Two arcs, as a pen would go."""
    upper = [(96 + 38 * math.sin(turn), 64 - 32 * math.cos(turn)) for turn in np.linspace(-1.1, 3.3, 27)]
    lower = [(94 + 46 * math.sin(turn), 132 - 37 * math.cos(turn)) for turn in np.linspace(0, 4.4, 27)]
    return [QPointF(*point) * (side / 200) for point in upper + lower]


def film_drag(window, widget, path, every):
    frames = []
    press(widget, path[0])
    for count, point in enumerate(path):
        move(widget, point)
        if count % every == 0:
            wait(0.02)
            frames.append(photograph(window, widget.mapTo(window, point)))
    release(widget, path[-1])
    return frames


def film_training(window, frames, epochs_each):
    """Epoch by epoch, so that the film is the same on any machine."""
    film = []
    for _ in range(frames):
        for _ in range(epochs_each):
            before = window.document.checkpoint.progress.epoch
            window.document.step_epoch()
            while window.document.checkpoint.progress.epoch == before:
                wait(0.005)
        settle(window)
        film.append(photograph(window))
    return film


def tour():
    with opened("draw") as window:
        film = [photograph(window)] * 6
        canvas = window.findChild(QWidget, "digitCanvas")
        film += film_drag(window, canvas, three(canvas.width()), every=3)
        settle(window)
        film += [photograph(window)] * 12
        film[-1].save(FOLDER / "draw.png", optimize=True)
    with opened("spiral") as window:
        document, diagram = window.document, window.workspace.diagram
        document.open(
            Project("spiral", edits.reset(recipes.adjusted(document.checkpoint, [10], learning_rate=0.02)))
        )
        film += film_training(window, 8, 5)
        piece = window.findChild(QWidget, "layerPiece")
        gap = diagram.transform.map(QPointF(diagram.scene.layout.gap_x(2), 170))
        start, end = QPointF(piece.rect().center()), piece.mapFromGlobal(diagram.mapToGlobal(gap))
        film += film_drag(window, piece, [start + (end - start) * min(n / 9, 1) for n in range(14)], every=1)
        film += film_training(window, 22, 8)
        film += [film[-1]] * 10
    film = [frame.resize(FILM_SIZE, Image.Resampling.LANCZOS) for frame in film]
    sheet = Image.fromarray(np.vstack(film[:: len(film) // 8])).quantize(
        255
    )  # one palette keeps still parts still
    first, *rest = (frame.quantize(palette=sheet, dither=Image.Dither.NONE) for frame in film)
    first.save(FOLDER / "tour.gif", save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0)


def surfaces():
    with opened("three-neurons", "dark") as window:
        window.workspace.panel("surfaces")
        film_training(window, 1, 80)
        window.workspace.tabs.bar.setFocus()
        window.workspace.enlarge(True)
        settle(window)
        photograph(window).save(FOLDER / "surfaces.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["NNPLAYGROUND_HOME"] = home
        app = QApplication([])
        tour()
        surfaces()
