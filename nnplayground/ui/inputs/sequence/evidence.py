"""A sequence in lines of letters, each coloured by how much it speaks for the answer."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import Picture, is_on_screen

LARGEST_CELL, LEGIBLE_CELL, TALL = 34, 9, 1.3
KEY_LINE = 18
STRONGEST = 0.7  # of the scale's colours, so that letters can be read on them


def cell_boxes(box: QRectF, count: int, largest: float) -> list[QRectF]:
    """Boxes for that many letters in lines, as large as fits."""
    across = max(math.ceil(box.width() / largest), 1)
    while across < count and math.ceil(count / across) * TALL * box.width() / across > box.height():
        across += 1
    side = box.width() / across
    places = (divmod(at, across) for at in range(count))
    return [QRectF(box.left() + x * side, box.top() + y * side * TALL, side, side * TALL) for y, x in places]


def paint_letters(painter: QPainter, cells: list[QRectF], text: str, shares: Floats) -> None:
    """Paints each letter on the colour of its share, from −1 to 1."""
    colours, font = theme.colours(), theme.font(strong=True)
    side = cells[0].width() if cells else 0
    font.setPixelSize(max(round(0.66 * side), 1))
    painter.setFont(font)
    for cell, letter, share in zip(cells, text, shares.tolist(), strict=True):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours.signed(STRONGEST * share))
        painter.drawRoundedRect(cell.adjusted(0.5, side / 12, -0.5, -side / 12), side / 8, side / 8)
        if side >= LEGIBLE_CELL:
            painter.setPen(colours.text)
            painter.drawText(cell, CENTRE, letter)


class EvidenceView(Picture):
    picked = Signal(int)  # a letter's position

    def __init__(self) -> None:
        tip = tr(
            "Which stretches speak for the answer. Each is replaced by random letters in turn: the more "
            "the answer suffers, the stronger the colour. The frame is what the selected neuron reads."
        )
        super().__init__(tr("Sequence"), "sequenceEvidence", tip)
        self.text = ""
        self.evidence: Floats = np.zeros(0)  # it may lag behind the text
        self.least = 1.0  # weaker evidence than this never gets the full colour
        self.framed = range(0)
        self.keys = "", ""  # what the two colours mean

    def cells(self) -> list[QRectF]:
        return cell_boxes(
            QRectF(self.rect()).adjusted(1, 1, -1, -px(2 * KEY_LINE + 4)), len(self.text), px(LARGEST_CELL)
        )

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours, cells = theme.colours(), self.cells()
        if not cells:
            return
        shares = np.zeros(len(cells))
        known = self.evidence[: len(cells)]
        shares[: len(known)] = known / np.abs(known).max(initial=self.least)
        paint_letters(painter, cells, self.text, shares)
        lines: dict[float, QRectF] = {}
        for cell in cells[max(self.framed.start, 0) : self.framed.stop] if is_on_screen(painter) else ():
            lines[cell.top()] = lines.get(cell.top(), cell).united(cell)
        painter.setPen(QPen(QColor(colours.text), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for line in lines.values():
            painter.drawRoundedRect(line.adjusted(0, 1, 0, -1), 4, 4)
        painter.setFont(theme.font(12))
        for number, key in enumerate(filter(None, self.keys)):
            line = QRectF(1, cells[-1].bottom() + px(4 + number * KEY_LINE), box.width(), px(KEY_LINE))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colours.signed(STRONGEST * (1 - 2 * number)))
            painter.drawRoundedRect(QRectF(line.left(), line.top() + px(4), px(10), px(10)), 2, 2)
            write(painter, line.adjusted(px(15), 0, -2, 0), key, colours.muted)

    def _letter_at(self, at: QPointF) -> int | None:
        return next((place for place, cell in enumerate(self.cells()) if cell.contains(at)), None)

    def tip_at(self, at: QPointF) -> str:
        if (place := self._letter_at(at)) is None or place >= len(self.evidence):
            return ""
        text = tr("Letter {position}, {letter}: with random letters around here, the answer loses {amount}.")
        return text.format(position=place + 1, letter=self.text[place], amount=show(self.evidence[place], 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._letter_at(event.position())) is not None:
            self.picked.emit(place)
