"""Remakes the manual's pictures from the real window: xvfb-run python -m docs.pictures.regenerate [NAME…]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.datasets import load_iris

from docs.pictures.camera import canvas_of, command, draw, opened, path_of_piece, photograph, settle, train
from docs.pictures.tour import THREE, tour
from nnplayground.lessons.reading import shipped_lessons
from tests.handwriting import THINGS
from tests.ui.driving import move, press, release

HERE = Path(__file__).parent
GUIDE = HERE.parent / "guide" / "pictures"
TWO, FOUR, SEVEN = "~02 20 51 53 26 09|09 69", "20 06 66|42 49", "00 60 29"


def shot(window):
    settle(window, 0.6)
    return photograph(window)


def enlarged(window, tab):
    window.workspace.panel(tab)
    window.workspace.tabs.bar.setFocus()
    window.workspace.enlarge(True)
    return shot(window)


def examples():
    with opened("draw") as window:
        command(window, "examples")
        return shot(window)


def first_digit():
    with opened("draw", captions=True) as window:
        draw(window, SEVEN)
        return shot(window)


def spiral():
    with opened("spiral") as window:
        train(window, 200)
        return shot(window)


def building():
    with opened("three-neurons") as window:
        train(window, 60)
        piece, path = path_of_piece(window, "layer", window.workspace.diagram.scene.layout.gap_x(2))
        press(piece, path[0])
        for point in path:
            move(piece, point)
        settle(window)
        picture = photograph(window, piece.mapTo(window, path[-1]))
        release(piece, path[-1])
        return picture


def training():
    with opened("overfitting") as window:
        window.workspace.unfold_settings()
        train(window, window.document.checkpoint.settings.epochs)
        settle(window, 2)
        return shot(window)


def mistakes():
    with opened("draw") as window:
        return enlarged(window, "mistakes")


def kernel():
    with opened("small-convolution") as window:
        draw(window, TWO)
        return shot(window)


def convolution():
    with opened("convolution") as window:
        draw(window, FOUR)
        return shot(window)


def drawings():
    with opened("own-drawings") as window:
        rng = np.random.default_rng(0)
        for key, thing in zip("123", THINGS.values(), strict=False):
            for _ in range(5):
                draw(window, thing, rng)
                QTest.keyClicks(canvas_of(window), key)
        train(window, 100)
        draw(window, THINGS["house"], rng)
        return shot(window)


def text():
    with opened("transformer") as window:
        QTest.keyClicks(window.workspace.panel("text").line, "little ash")
        return shot(window)


def gate():
    with opened("xor") as window:
        train(window, window.document.checkpoint.settings.epochs)
        window.workspace.panel("truth")
        return shot(window)


def table():
    iris = load_iris()
    lines = ["sepal length,sepal width,petal length,petal width,species"] + [
        ",".join([*map(str, row), iris.target_names[label]])
        for row, label in zip(iris.data, iris.target, strict=True)
    ]
    with opened("protein") as window, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "flowers.csv")
        path.write_text("\n".join(lines), "utf-8")
        window.opener.open_file(path)
        settle(window, 0.6)
        return photograph(QApplication.activeModalWidget(), alone=True)


def surfaces():
    with opened("three-neurons") as window:
        train(window, 80)
        return enlarged(window, "surfaces")


def digit_map():
    with opened("autoencoder") as window:
        draw(window, THREE)
        return shot(window)


def by_hand():
    with opened("by-hand") as window:
        window.workspace.panel("step")
        return shot(window)


def exporting():
    with opened("protein") as window:
        train(window, 40)
        bar = window.menuBar()
        bar.setActiveAction(bar.actions()[0])
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(each for each in menu.actions() if each.iconText() == "Export"))
        return shot(window)


def lesson():
    with opened("draw") as window:
        window.lessons.open(shipped_lessons()[0])
        return shot(window)


SCENES = (
    *(examples, first_digit, spiral, building, training, mistakes, kernel, convolution, drawings),
    *(text, gate, table, surfaces, digit_map, by_hand, exporting, lesson),
)


def main(*wanted):
    for scene in SCENES:
        name = scene.__name__.replace("_", "-")
        if name in wanted or not wanted:
            # 256 colours make a third of the bytes, and the pictures go into every wheel and bundle.
            picture = scene().quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
            picture.save(GUIDE / f"{name}.png", optimize=True)
    if "tour" in wanted or not wanted:
        tour(HERE / "tour.gif")


if __name__ == "__main__":
    app = QApplication([])
    main(*sys.argv[1:])
