"""Text in the diagram: never smaller than 11 pixels as painted, and never wider than its place."""

import math
from functools import cache, lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from nnplayground.ui.style import theme

SMALLEST = 11
UNCLIPPED = Qt.TextFlag.TextDontClip.value
CENTRED = Qt.AlignmentFlag.AlignCenter
TO_THE_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
TO_THE_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@cache
def diagram_font(size: int = SMALLEST, strong: bool = False) -> QFont:
    """A font of a fixed pixel size.

    The diagram is scaled as a whole, so its text must not grow a second time in presentation mode.
    """
    font = theme.font(strong=strong)
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@lru_cache(4096)
def width_of(text: str, size: int = SMALLEST, strong: bool = False) -> float:
    return QFontMetricsF(diagram_font(size, strong)).horizontalAdvance(text)


def legible(painter: QPainter, size: int) -> int:
    """That font size, or a larger one where the diagram is scaled down."""
    return legible_at(math.sqrt(abs(painter.worldTransform().determinant())), size)


def legible_at(scale: float, size: int) -> int:
    return max(size, math.ceil(SMALLEST / scale - 1e-6))


def write(
    painter: QPainter,
    rect: QRectF,
    *wordings: str,
    colour: str | QColor,
    size: int = SMALLEST,
    strong: bool = False,
    align: Qt.AlignmentFlag = CENTRED,
    elide: bool = False,
) -> None:
    """Writes the first wording that fits. Failing that, the last is shortened (`elide`) or left out."""
    size = legible(painter, size)
    font = diagram_font(size, strong)
    text = next((each for each in wordings if width_of(each, size, strong) <= rect.width()), "")
    if elide and not text:
        text = QFontMetricsF(font).elidedText(wordings[-1], Qt.TextElideMode.ElideMiddle, rect.width())
    if text and size <= rect.height():
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(rect, align.value | UNCLIPPED, text)
