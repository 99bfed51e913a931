"""A grid of small pictures to pick from, as large as the room allows. It scrolls when they do not fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QStyle, QToolTip

from nnplayground.engine.arrays import Array
from nnplayground.ui.charts.number_grid import paint_numbers
from nnplayground.ui.charts.painting import CENTRE, is_on_screen, write, write_placeholder
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import set_name_and_tooltip
from nnplayground.ui.widgets.picture import ARROWS

SMALLEST, LARGEST, SMALLEST_PATCH, GAP, MARGIN = 32, 208, 9, 4, 4
NUMBERED_PIXEL = 32


@dataclass(frozen=True)
class Pictures:
    count: int = 0
    image: Callable[[int], QImage] = lambda index: QImage()
    tip: Callable[[int], str] = str
    field: Callable[[int], tuple[int, int, int]] | None = None  # top, left and side, in pixels, to outline
    # If larger than 1 × 1, the pictures are numbered as units are, and stand in place in maps of this size.
    map_size: tuple[int, int] = (1, 1)
    numbers: Callable[[int], Array] | None = None  # written on the pictures, where there is room
    names: Sequence[str] = ()  # written in their corners
    empty: str = ""  # said when there are none


class FeatureGallery(QAbstractScrollArea):
    picked = Signal(int)

    def __init__(self, name: str, title: str, tip: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setProperty("picture", title)
        set_name_and_tooltip(self, title, tip)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.pictures = Pictures()
        self.current: int | None = None
        self._corners: NDArray[np.int_] = np.empty((0, 2), int)
        self._size = 1

    def sizeHint(self) -> QSize:
        return QSize(theme.px(160), theme.px(60))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.px(60), theme.px(40))

    def present(self, pictures: Pictures, current: int | None) -> None:
        moved = current != self.current or pictures.count != self.pictures.count
        self.pictures, self.current = pictures, current
        self._arrange()
        if moved and current is not None and current < pictures.count:
            bar, place = self.verticalScrollBar(), self.place(current)
            below = place.bottom() + MARGIN - self.viewport().height()
            bar.setValue(bar.value() + min(max(below, 0), place.top() - MARGIN))
        self.viewport().update()

    def place(self, index: int) -> QRect:
        x, y = self._corners[index].tolist()
        return QRect(x, y - self.verticalScrollBar().value(), self._size, self._size)

    @property
    def whole_height(self) -> int:
        """The height that the pictures take, as they are arranged now."""
        return int(self._corners[:, 1].max(initial=0)) + self._size + MARGIN

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        count, (rows, columns) = self.pictures.count, self.pictures.map_size
        tiles, side = max(1, count // (rows * columns)), max(rows, columns)
        # The scroll bar's room is always left free, so that its coming and going moves nothing.
        width, height = self.width() - theme.GRID - 2 * MARGIN + GAP, self.height() - 2 * MARGIN + GAP
        fitting = max(
            min(width // across, height // -(-tiles // across)) for across in range(1, min(tiles, 99) + 1)
        )
        least = max(theme.px(SMALLEST), side * SMALLEST_PATCH)
        tile = min(max(fitting - GAP, least), side * theme.px(LARGEST), width - GAP)
        if side == 1 and tile < 40:
            tile = max(tile // 16 * 16, 16)  # small pictures need pixels of equal size
        cell = max(tile // side, 2)
        pitch = cell * side + GAP * (1 + (side > 1))
        position, which = np.divmod(np.arange(count), tiles)
        down, along = np.divmod(which, max(1, (width + GAP * (side > 1)) // pitch))
        self._corners = MARGIN + np.column_stack(
            [along * pitch + position % columns * cell, down * pitch + position // columns * cell]
        )
        self._size = cell - (min(3, cell // 6) if side > 1 else cell // 12 * (cell > 48))
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, self.whole_height - self.height()))
        bar.setPageStep(self.height())
        bar.setSingleStep(cell // 2)

    def _at(self, point: QPoint) -> int | None:
        offset = (point.x(), point.y() + self.verticalScrollBar().value()) - self._corners
        hits = np.flatnonzero(((offset >= -1) & (offset <= self._size)).all(axis=1))
        return int(hits[0]) if len(hits) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._at(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self.picked.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS:
            super().keyPressEvent(event)
            return
        right, down = ARROWS[event.key()]
        step = right + down * int(np.count_nonzero(self._corners[:, 1] == MARGIN))
        in_reading_order = np.lexsort(self._corners.T).tolist()
        place = 0 if self.current is None else in_reading_order.index(self.current) + step
        if 0 <= place < len(in_reading_order):
            self.picked.emit(in_reading_order[place])

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self._at(event.pos())) is not None:
            QToolTip.showText(event.globalPos(), plain_tip(self.pictures.tip(index)), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pictures = theme.colours(), self.pictures
        tops = self._corners[:, 1] - self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            if not pictures.count:
                write_placeholder(painter, QRectF(self.viewport().rect()), pictures.empty)
            for index in np.flatnonzero((tops > -self._size) & (tops < self.height())).tolist():
                place, image = self.place(index), pictures.image(index)
                size = image.size().scaled(place.size(), Qt.AspectRatioMode.KeepAspectRatio)
                place = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, CENTRE, size, place)
                is_square = image.width() == image.height()
                if pictures.numbers and is_square and self._size >= image.width() * theme.px(NUMBERED_PIXEL):
                    paint_numbers(painter, QRectF(place), pictures.numbers(index), image)
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                else:
                    painter.drawImage(place, image)
                if pictures.map_size == (1, 1):
                    painter.setPen(colours.line)
                    painter.drawRect(place.adjusted(-1, -1, 0, 0))
                if pictures.names:
                    _write_name(painter, place, pictures.names[index])
                if pictures.field is not None:
                    top, left, side = pictures.field(index)
                    across, down = place.width() / image.width(), place.height() / image.height()
                    field = QRectF(left * across, top * down, side * across, side * down).toRect()
                    field = field.translated(place.topLeft()) & place
                    painter.setPen(QPen(QColor(colours.hidden), 1 + (self._size > 90)))
                    painter.drawRect(field.adjusted(0, 0, -1, -1))
            if not is_on_screen(painter):
                return
            if self.current is not None and pictures.count:
                painter.setPen(QPen(QColor(colours.text), 2 + self.hasFocus()))
                painter.drawRect(self.place(self.current).adjusted(-2, -2, 2, 2))
            elif self.hasFocus():
                painter.setPen(colours.accent)
                painter.drawRect(self.viewport().rect().adjusted(0, 0, -1, -1))


def _write_name(painter: QPainter, place: QRect, name: str) -> None:
    painter.setFont(theme.font(14 if place.width() > theme.px(120) else 11, strong=True))
    size = painter.fontMetrics().size(0, name) + QSize(theme.px(6), 0)
    plate = QRect(place.topLeft(), size) & place
    painter.fillRect(plate, theme.translucent(theme.colours().card, 0.9))
    write(painter, plate, name, theme.colours().text, CENTRE)
