"""Reading a chart as a person does: by the numbers on its axes, and by the colours of its pixels."""

import re
import shutil
import subprocess
from collections import defaultdict

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from nnplayground.ui.files.pictures import MARGIN, RASTER_SCALE, save_picture, widget_picture
from nnplayground.ui.widgets.painted_text import PaintedText

NUMBER = re.compile(r"(−?[\d.]+(?:e−?\d+)?)(%?)")
PDFTOPPM = shutil.which("pdftoppm")


def painted_words(widget):
    """Each word that the widget paints, with its box."""
    painted = PaintedText(widget)
    return [(word[0], painted.boxes(*word.span())[0]) for word in re.finditer(r"\S+", painted.text)]


class Axes:
    """The mapping from data to pixels, fitted to where the tick labels are painted.

    `part` is the chart's share of the widget (left, top, width, height); `names` are labels that stand for
    numbers.
    """

    def __init__(self, widget, part=(0, 0, 1, 1), names=None, log_y=False):
        size, self.log_y = (widget.width(), widget.height()), log_y
        room, rows, columns = QRectF(*np.multiply(part, 2 * size)), defaultdict(list), defaultdict(list)
        for word, box in painted_words(widget):
            value = (names or {}).get(word)
            if value is None and (number := NUMBER.fullmatch(word)):
                value = float(number[1].replace("−", "-")) / (100 if number[2] else 1)
            if value is not None and room.contains(box.center()):
                rows[round(box.center().y())].append((value, box))
                columns[_near(columns, box.right())].append((value, box))
        across = rows[max(y for y in rows if len(rows[y]) > 1)]  # the lowest row of numbers
        up = columns[min(x for x in columns if len(columns[x]) > 1)]  # and the leftmost column
        self.labels = [box for _, box in across + up]
        self._x = _straight([(value, box.center().x()) for value, box in across])
        self._y = _straight([(self._height(value), box.center().y()) for value, box in up])

    def point(self, x, y):
        return QPointF(self._x(x), self._y(self._height(y)))

    def _height(self, y):
        return np.log10(y) if self.log_y else y


def _near(known, place):
    return next((each for each in known if abs(each - place) < 1.5), place)


def _straight(ticks):
    values, pixels = np.transpose(ticks)
    line = np.poly1d(np.polyfit(values, pixels, 1))
    assert np.abs(line(values) - pixels).max() < 1.5, f"the ticks are not evenly spaced: {ticks}"
    return line


class Pixels:
    """An image of a widget, addressed in the widget's coordinates."""

    def __init__(self, image, scale=1, margin=0):
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        shape = image.height(), image.width(), 4
        self.rgb = np.frombuffer(image.constBits(), np.uint8).reshape(shape)[..., :3].astype(int)
        self._scale, self._margin = scale, margin

    def inside(self, box):
        edges = (np.array(box.getCoords()) + self._margin) * self._scale
        left, top, right, bottom = edges.round().astype(int).clip(0)
        return self.rgb[top:bottom, left:right].reshape(-1, 3)

    def has(self, colour, at, reach=2.5):
        """Whether a pixel that near has that colour, give or take antialiasing."""
        near = self.inside(QRectF(at, at).adjusted(-reach, -reach, reach, reach))
        return np.abs(near - QColor(colour).getRgb()[:3]).max(axis=1).min() < 50

    def differs(self, other, at, reach=16):
        box = QRectF(at, at).adjusted(-reach, -reach, reach, reach)
        return np.abs(self.inside(box) - other.inside(box)).max() > 50

    def has_ink(self, box):
        return np.ptp(self.inside(box), axis=0).max() > 50


def on_screen(widget):
    image = widget.grab().toImage()
    return Pixels(image, image.devicePixelRatio())


def everywhere(widget, folder):
    """The widget on screen and in each export, rendered back. Reading a PDF needs Poppler."""
    found = {"screen": on_screen(widget)}
    for ending in ("png", "svg", "pdf"):
        save_picture(widget_picture(widget), folder / f"chart.{ending}")
    found["png"] = Pixels(QImage(folder / "chart.png"), RASTER_SCALE, MARGIN)
    image = QImage(2 * (widget.size() + QSize(2 * MARGIN, 2 * MARGIN)), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(folder / "chart.svg")).render(painter)
    found["svg"] = Pixels(image, 2, MARGIN)
    if PDFTOPPM:
        size = "-scale-to-x", str(image.width()), "-scale-to-y", str(image.height())
        page = subprocess.run([PDFTOPPM, *size, folder / "chart.pdf"], capture_output=True, check=True)
        found["pdf"] = Pixels(QImage.fromData(page.stdout), 2, MARGIN)
    return found
