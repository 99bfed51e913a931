"""The confusion matrix, with recall at the end of each row and precision under each column."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.explain.evaluation.mistakes import Review
from nnplayground.explain.notation.numbers import percent, with_percent_sign
from nnplayground.ui.charts.painting import (
    CENTRE,
    RIGHT,
    is_on_screen,
    write,
    write_placeholder,
    write_upright,
)
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import ARROWS, Picture

Cell = tuple[int, int]  # actual, predicted
STRONGEST = 0.52  # of the colour scale, so that the counts stay readable
SMALLEST_WRITTEN = 10  # in lower rows there are only colours, and the numbers are in the tooltips


class ConfusionMatrix(Picture):
    chosen = Signal()

    def __init__(self) -> None:
        tip = tr(
            "Each row is a target class and each column an answer of the network, so the diagonal is right. "
            "Recall is how much of a class was found; precision is how often an answer was right. "
            "Click a cell, or use the arrow keys, to see its samples."
        )
        super().__init__(tr("Confusion matrix"), "confusionMatrix", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.review: Review | None = None
        self.cell: Cell | None = None
        self._grid = QRectF()  # as last painted
        self._text_size = 11
        self._is_low = False  # too low for the caption above and the precision below

    def cell_box(self, cell: Cell) -> QRectF:
        count = len(self.review.confusion) if self.review else 1
        width, height = self._grid.width() / count, self._grid.height() / count
        return QRectF(self._grid.left() + cell[1] * width, self._grid.top() + cell[0] * height, width, height)

    def choose(self, cell: Cell | None) -> None:
        self.cell = cell
        self.update()
        self.chosen.emit()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.review is None:
            write_placeholder(painter, box, self.empty_text)
            return
        counts, colours = self.review.confusion, theme.colours()
        heads, names = self._lay_out(painter, box, self.review.data.shown_schema.classes)
        grid, count = self._grid, len(counts)
        # The root makes a few mistakes visible beside hundreds of right answers.
        strength = STRONGEST * np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        strength = np.where(counts > 0, np.minimum(0.1 + 1.2 * strength, STRONGEST), 0)
        zero, right, wrong = (
            np.array(QColor(c).getRgb()) for c in (colours.zero, colours.good, colours.hidden)
        )
        tints = np.where(np.eye(count, dtype=bool)[..., None], right, wrong)  # red and blue mean a sign
        red, green, blue, _ = (
            (zero + strength[..., None] * (tints - zero)).astype(np.uint32).transpose(2, 0, 1)
        )
        painter.drawImage(grid, theme.image_of(0xFF000000 | red << 16 | green << 8 | blue))
        if names:
            self._write_numbers(painter, self.review, heads, names)
        painter.setFont(theme.font(11))
        above = QRectF(grid.left(), grid.top() - px(27 if names else 15), grid.width(), px(13))
        if names and self._is_low:
            corner = QRectF(box.left(), box.top(), grid.left() - box.left() - px(4), px(14))
            write(painter, corner, tr("says →"), colours.muted, RIGHT)
        else:
            write(painter, above, tr("the network says"), colours.muted, CENTRE)
        write_upright(
            painter, QRectF(box.left(), grid.top(), px(13), grid.height()), tr("target"), colours.muted
        )
        if self.cell is not None and is_on_screen(painter):
            painter.setPen(QPen(QColor(colours.text), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self.cell_box(self.cell), 2, 2)

    def _lay_out(
        self, painter: QPainter, box: QRectF, classes: tuple[str, ...]
    ) -> tuple[list[str], list[str]]:
        """Places the grid. Returns the names of the columns and of the rows, if there is room for any."""
        count = len(classes)
        self._is_low = box.height() - px(42) < count * px(SMALLEST_WRITTEN + 1)
        top, foot = (px(14), 0) if self._is_low else (px(27), px(15))
        height = min((box.height() - top - foot) // count, px(120))
        if height < px(SMALLEST_WRITTEN) or box.width() - px(100) < count * px(14):
            self._grid = box.adjusted(px(16), px(16), -2, -2)
            return [], []
        self._text_size = 13 if height > px(40) and box.width() > px(700) else 11
        painter.setFont(theme.font(self._text_size))
        widest = max(map(painter.fontMetrics().horizontalAdvance, classes))
        spare = box.width() - px(58) - count * px(21)  # names give way before counts do
        margin = px(20) + max(min(widest + px(16), 0.34 * box.width(), spare), px(32))
        margin = max(margin, painter.fontMetrics().horizontalAdvance(tr("precision")) + px(6))
        width = min((box.width() - margin - px(38)) // count, px(140))
        self._grid = QRectF(round(box.left() + margin), box.top() + top, width * count, height * count)
        if widest <= min(width - 2, margin - px(20)):
            return list(classes), list(classes)
        numbers = [str(index + 1) for index in range(count)]  # stand in for names too long for a column
        return numbers, [f"{name}  {number}" for name, number in zip(classes, numbers, strict=True)]

    def _write_numbers(self, painter: QPainter, review: Review, heads: list[str], names: list[str]) -> None:
        grid, colours, first = self._grid, theme.colours(), self.cell_box((0, 0))
        card = QColor(colours.card)
        for cell in (self.cell_box((index, index)) for index in range(len(names))):
            painter.fillRect(QRectF(grid.left(), cell.top(), grid.width(), 1), card)
            painter.fillRect(QRectF(cell.left(), grid.top(), 1, grid.height()), card)
        painter.setFont(theme.font(13 if first.height() > px(28) else 11))
        painter.setPen(colours.text)
        for actual, said in np.argwhere(review.confusion).tolist():
            number = int(review.confusion[actual, said])
            text = str(number) if number < 10_000 or first.width() > px(56) else f"{number / 1000:.0f}k"
            painter.drawText(self.cell_box((actual, said)), CENTRE | Qt.TextFlag.TextDontClip, text)
        painter.setFont(theme.font(self._text_size))
        sign = first.width() >= px(34)
        left = px(16)
        for index, (recall, precision) in enumerate(zip(review.recall, review.precision, strict=True)):
            cell = self.cell_box((index, index))
            beside = QRectF(left, cell.top(), grid.left() - left - px(4), cell.height())
            write(painter, beside, names[index], colours.text, RIGHT, keep_end=True)
            above = QRectF(cell.left(), grid.top() - px(14), cell.width(), px(14))
            write(painter, above, heads[index], colours.text, CENTRE)
            after = QRectF(grid.right(), cell.top(), px(38), cell.height())
            write(painter, after, _whole_percent(recall, True), colours.muted, RIGHT)
            below = QRectF(cell.left() - 4, grid.bottom() + 1, cell.width() + 8, px(14))
            if not self._is_low:
                write(painter, below, _whole_percent(precision, sign), colours.muted, CENTRE)
        head = QRectF(grid.right(), grid.top() - px(14), px(38), px(14))
        write(painter, head, tr("recall"), colours.muted, RIGHT)
        foot = QRectF(0, grid.bottom() + 1, grid.left() - px(4), px(14))
        if not self._is_low:
            write(painter, foot, tr("precision"), colours.muted, RIGHT)

    def _cell_at(self, at: QPointF) -> Cell | None:
        if self.review is None or not self._grid.contains(at):
            return None
        count, within = len(self.review.confusion), at - self._grid.topLeft()
        down, across = within.y() / self._grid.height(), within.x() / self._grid.width()
        return min(int(down * count), count - 1), min(int(across * count), count - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self.choose(None if cell == self.cell else cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and self.review is not None:
            moved = np.add(self.cell, ARROWS[event.key()][::-1]) if self.cell else np.zeros(2, int)
            actual, said = moved.clip(0, len(self.review.confusion) - 1).tolist()
            self.choose((actual, said))
        elif event.key() == Qt.Key.Key_Escape and self.cell:
            self.choose(None)
        else:
            super().keyPressEvent(event)

    def tip_at(self, at: QPointF) -> str:
        if self.review is None or (cell := self._cell_at(at)) is None:
            return ""
        actual, said = (self.review.data.shown_schema.classes[index] for index in cell)
        lines = (
            tr("{count:,} × “{actual}” taken for “{said}”").format(
                count=self.review.confusion[cell], actual=actual, said=said
            ),
            tr("Recall of “{name}”: {share}").format(
                name=actual, share=_percent(self.review.recall[cell[0]])
            ),
            tr("Precision of “{name}”: {share}").format(
                name=said, share=_percent(self.review.precision[cell[1]])
            ),
        )
        return "\n".join(lines)


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else percent(share)


def _whole_percent(share: float, sign: bool) -> str:
    """A share in whole percent, which is 100 only where nothing at all was wrong."""
    if math.isnan(share):
        return "–"
    number = str(100 if share == 1 else min(round(100 * share), 99))
    return with_percent_sign(number) if sign else number
