"""One bar for each class. Clicking a bar says which class the drawing really is."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu, QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.notation.numbers import chance, fixed
from nnplayground.ui.charts.painting import LEFT, RIGHT, is_on_screen, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text
from nnplayground.ui.widgets.picture import ARROWS, ENTER, Picture

WIDTH, COLUMN_WIDTH, LEAST_ROW, TALLEST_ROW = 88, 140, 15, 34
DIGITS_WIDTH = 100  # of a column whose names are single letters
MORE = -1  # in place of a class: the row that lists the classes there is no room for


class Bars(Picture):
    covers_card = True
    chosen = Signal(int)

    def __init__(self) -> None:
        tip = tr(
            "The network's output for each class. If its answer is wrong, click the right one: "
            "the drawing joins your own samples, which the network can then learn."
        )
        super().__init__(tr("Answer bars"), "answerBars", tip)
        self.setAccessibleName(tr("Outputs"))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.names: tuple[str, ...] = ()
        self.values: Floats | None = None
        self.are_shares = True  # only probabilities are written as percentages
        self.writes_winner = True  # off where its figure already stands above the bars
        self.zoom = 1.0
        self.truth: int | None = None
        self._pointed: int | None = None

    def sizeHint(self) -> QSize:
        return QSize(theme.px(WIDTH), 5 * theme.px(LEAST_ROW + 5))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def value_of(self, index: int) -> float | None:
        return None if self.values is None or index == MORE else float(self.values[index])

    def text_of(self, value: float) -> str:
        if self.are_shares:
            return chance(value)
        return fixed(value, 2)

    def places(self) -> dict[int, QRectF]:
        """Where each class is. If not all fit, the likeliest do."""
        most_rows = max(1, self.height() // theme.px(LEAST_ROW * self.zoom))
        narrowest = COLUMN_WIDTH if any(len(name) > 1 for name in self.names) else DIGITS_WIDTH
        most_columns = self.width() // theme.px(narrowest * self.zoom)
        columns = max(1, min(most_columns, -(-len(self.names) // most_rows)))
        room = columns * most_rows
        shown = list(range(len(self.names)))
        if len(shown) > room:
            ranked = shown if self.values is None else np.argsort(-self.values, kind="stable").tolist()
            shown = [*sorted(ranked[: room - 1]), MORE]
        rows = max(1, -(-len(shown) // columns))
        width = (self.width() + theme.GRID) / columns
        height = min(self.height() / rows, theme.px(TALLEST_ROW * self.zoom))
        return {
            index: QRectF(place // rows * width, place % rows * height, width - theme.GRID, height)
            for place, index in enumerate(shown)
        }

    def track_in(self, place: QRectF) -> QRectF:
        """The part of a class's place that a full bar would fill."""
        beside = max(map(len, self.names)) <= 1
        return place.adjusted(theme.px(11 * self.zoom + 4) * beside, 2, 0, -2)

    def tip_at(self, at: QPointF) -> str:
        index = self._class_at(at)
        name = "" if index is None or index == MORE else self.names[index]
        return f"{name}\n{self.accessibleDescription()}" if len(name) > 2 else ""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._class_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self._class_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shown = list(self.places())
        if event.key() in ARROWS and shown:
            place = shown.index(self._pointed) + sum(ARROWS[event.key()]) if self._pointed in shown else 0
            self._point_at(shown[place % len(shown)])
        elif event.key() in ENTER:
            self._choose(self._pointed)
        elif event.text() in self.names:
            self._choose(self.names.index(event.text()))
        else:
            super().keyPressEvent(event)

    def _class_at(self, point: QPointF) -> int | None:
        return next((index for index, place in self.places().items() if place.contains(point)), None)

    def _point_at(self, index: int | None) -> None:
        if index != self._pointed:
            self._pointed = index
            self.update()

    def _choose(self, index: int | None) -> None:
        if index is None or self.values is None:
            return
        if index != MORE:
            self.chosen.emit(index)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for each, name in enumerate(self.names):
            menu.addAction(plain_menu_text(" ".join(name[:60].split())), partial(self.chosen.emit, each))
        menu.popup(self.mapToGlobal(self.places()[MORE].topLeft().toPoint()))

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours, places = theme.colours(), self.places()
        winner = None if self.values is None else int(self.values.argmax())
        size = 11 * self.zoom
        names_fit_beside = all(len(name) <= 1 for name in self.names)
        font = theme.letter_font if names_fit_beside else theme.font
        fonts = font(size), font(size + 1, strong=True)
        for index, place in places.items():
            track = self.track_in(place)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.translucent(colours.hover, 0.75))
            painter.drawRoundedRect(track, 3, 3)
            value = self.value_of(index)
            is_said = index == winner and not self.writes_winner
            length = min(max(value or 0, 0), 1) * track.width()
            if length >= 0.5:
                tint = colours.positive if index == winner else colours.faint
                is_bare = is_said and names_fit_beside  # no text lies on it
                painter.setBrush(theme.translucent(tint, 1 if is_bare else 0.45))
                painter.drawRoundedRect(QRectF(track.x(), track.y(), length, track.height()), 3, 3)
            pointed = index == self._pointed and self.values is not None and is_on_screen(painter)
            if pointed or index == self.truth:
                painter.setPen(colours.muted if pointed else colours.good)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(track.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
            painter.setFont(fonts[index == winner])
            ink = colours.text if index == winner else colours.muted
            inside = track.adjusted(4, -2, -4, 2)
            number = "" if value is None or abs(value) < 0.005 or is_said else self.text_of(value)
            painter.setPen(ink)
            painter.drawText(inside, RIGHT, number)
            name = "…" if index == MORE else self.names[index]
            if names_fit_beside:
                painter.drawText(place.adjusted(2, 0, 0, 0), LEFT, name)
            else:
                taken = painter.fontMetrics().horizontalAdvance(number) + 3
                write(painter, inside.adjusted(0, 0, -taken, 0), name, ink, keep_end=True)
