"""A chart's title and legend, as rows of pyqtgraph legends."""

import html
import math
from collections.abc import Sequence
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from nnplayground.ui.charts.graph import NO_CONTENTS
from nnplayground.ui.charts.painting import Key, elided, thin_pen
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

SAMPLE_WIDTH, GAP = 16, 8
ELLIPSIS = Key("", "…")  # a key without a colour has no sample


class Sample(pg.ItemSample):  # type: ignore[misc]
    """A short piece of a key's line, or its swatch."""

    def paint(self, painter: QPainter, *_: object) -> None:
        key, middle = self.item, self.minimumHeight() // 2
        if key.swatch:
            key.swatch(painter, QPointF(px(6), middle))
        elif key.colour:
            painter.setPen(thin_pen(key.colour, True) if key.dashed else QPen(QColor(key.colour), 2))
            painter.drawLine(QPointF(1, middle), QPointF(px(SAMPLE_WIDTH - 5), middle))


class Entry(NamedTuple):
    """A key as it is set: its font, the colour of its name, and the width of its name and value."""

    key: Key
    font: QFont
    ink: str
    width: int


class LegendRow(pg.LegendItem):  # type: ignore[misc]
    """One line of keys. Names are escaped, as labels take HTML, and values are plain text beside them."""

    def __init__(self, entries: Sequence[Entry], height: int) -> None:
        super().__init__((1, height), horSpacing=0, frame=False, colCount=len(entries), sampleType=Sample)
        self.setFlag(NO_CONTENTS)
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.cells: list[tuple[Sample, QGraphicsSimpleTextItem]] = []
        for column, (key, font, ink, width) in enumerate(entries):
            self.addItem(key, "")
            sample, label = self.items[-1]
            sample.setFixedWidth(_sample_width(key))
            sample.setFixedHeight(height)
            label.setFlag(NO_CONTENTS)
            label.item.setFont(font)
            label.item.document().setDocumentMargin(0)
            name = f"<span style='white-space: pre'>{html.escape(key.name)}</span>"
            label.setText(name, color=ink, size=f"{font.pixelSize()}px", justify="left")
            label.setMaximumHeight(label.minimumHeight())
            self.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter)
            self.layout.setColumnFixedWidth(2 * column + 1, width + px(GAP))
            self.cells.append((sample, value := QGraphicsSimpleTextItem(label)))
            value.setFont(font)
            value.setBrush(QColor(theme.colours().text))
            value.setX(label.minimumWidth() + px(5))
            label.item.setTextWidth(width + px(GAP))  # it clips, and an SVG may be shown in a wider font
        self.layout.activate()


class Legend(pg.ItemGroup):  # type: ignore[misc]
    """A title and keys, which wrap like words."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[LegendRow] = []
        self._wrapped_for: object = None
        self._built_for: object = None

    def lay_out(self, box: QRectF, title: str, keys: Sequence[Key], size: int, most_lines: int) -> int:
        """Shows as many keys as fit in that many lines, and returns their height."""
        measure, line = QFontMetrics(theme.font(size)).horizontalAdvance, px(size + 5)
        # Values get room to spare, so that the legend stands still while they change.
        rooms = [max(measure(key.value), measure("0.0000")) + px(4) if key.value else 0 for key in keys]
        names = [(key.name, bool(key.colour), bool(key.swatch)) for key in keys]
        wanted = box.width(), title, names, rooms, line, most_lines, theme.colours().name
        if wanted != self._wrapped_for:
            self._wrapped_for = wanted
            entries = _entries(title, keys, rooms, size, box.width())
            self._build(_wrap(entries, box.width(), most_lines), line)
        cells = [cell for row in self.rows for cell in row.cells if cell[0].item is not ELLIPSIS]
        for (sample, value), key in zip(cells[bool(title) :], keys, strict=False):
            sample.item = key
            value.setText(key.value)
        self.setPos(box.topLeft().toPoint())
        return len(self.rows) * line

    def _build(self, lines: list[list[Entry]], height: int) -> None:
        """Makes the rows anew if they would differ. That is slow, and most changes of width leave them."""
        shown = [[(key.name, _sample_width(key), *rest) for key, *rest in entries] for entries in lines]
        wanted = shown, height, theme.colours().name
        if wanted == self._built_for:
            return
        self._built_for = wanted
        for row in self.rows:
            row.hide()
            row.deleteLater()
        self.rows = [LegendRow(entries, height) for entries in lines]
        for index, row in enumerate(self.rows):
            self.addItem(row)
            row.setY(index * height)


def _sample_width(key: Key) -> int:
    return px(SAMPLE_WIDTH) if key.colour else 0


def _entries(title: str, keys: Sequence[Key], rooms: list[int], size: int, width: float) -> list[Entry]:
    """The title and the keys, with that room after each key's name, each shortened to fit a line."""

    def entry(key: Key, font: QFont, ink: str, room: int) -> Entry:
        name = elided(key.name, font, width - _sample_width(key) - room)
        return Entry(
            key._replace(name=name), font, ink, QFontMetrics(font).horizontalAdvance(name) + 1 + room
        )

    colours = theme.colours()
    ink = colours.muted if any(key.value or key.swatch or not key.colour for key in keys) else colours.text
    heading = [entry(Key("", title), theme.font(size, strong=True), colours.text, px(4))] if title else []
    return heading + [entry(key, theme.font(size), ink, room) for key, room in zip(keys, rooms, strict=True)]


def _wrap(entries: list[Entry], width: float, most_lines: int) -> list[list[Entry]]:
    """The entries in lines of that width. If they need more lines, the last ends in an ellipsis."""
    lines: list[list[Entry]] = []
    x = math.inf
    for entry in entries:
        if x + _sample_width(entry.key) + entry.width > width + 1:
            if len(lines) >= max(most_lines, 1):
                lines[-1].append(entry._replace(key=ELLIPSIS))
                break
            x = 0
            lines.append([])
        lines[-1].append(entry)
        x += _sample_width(entry.key) + entry.width + px(GAP)
    return lines
