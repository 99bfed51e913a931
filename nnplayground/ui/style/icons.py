"""Icons painted from their outlines in resources/look/icons.txt, so that they are sharp at any size."""

from functools import cache, lru_cache
from importlib import resources

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, qWarning
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

# The outlines are a font's: a square of 512 units, y upwards from −64. A sixteenth of each side is margin.
SVG = '<svg viewBox="-36 -484 584 584"><path transform="scale(1 -1)" fill="{colour}" d="{outline}"/></svg>'


@cache
def outlines() -> dict[str, str]:
    text = (resources.files("nnplayground.resources") / "look" / "icons.txt").read_text("utf-8")
    return dict(line.split(" ", 1) for line in text.splitlines())


@lru_cache(512)
def outline_icon(name: str, colour: str, disabled_colour: str) -> QIcon:
    if name not in outlines():
        qWarning(f"Missing! Run: python -m nnplayground.resources.icons {name}")
        return QIcon()
    return QIcon(_Engine(outlines()[name], colour, disabled_colour))


@lru_cache(512)
def _renderer(outline: str, colour: str) -> QSvgRenderer:
    renderer = QSvgRenderer(SVG.format(outline=outline, colour=colour).encode())
    renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    return renderer


class _Engine(QIconEngine):
    def __init__(self, outline: str, colour: str, disabled_colour: str) -> None:
        super().__init__()
        self._outline, self._colour, self._disabled_colour = outline, colour, disabled_colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = self._disabled_colour if mode == QIcon.Mode.Disabled else self._colour
        _renderer(self._outline, colour).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        if not size.isEmpty():
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Engine(self._outline, self._colour, self._disabled_colour)
