"""A chart's title and legend, as rows of pyqtgraph legends."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from nnplayground.ui import theme
from nnplayground.ui.charts.graph import NO_CONTENTS
from nnplayground.ui.charts.painting import elided, thin_pen
from nnplayground.ui.charts.plot import Key
from nnplayground.ui.theme import px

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


class LegendRow(pg.LegendItem):  # type: ignore[misc]
    """One line of keys. Names are escaped, as labels take HTML, and values are plain text beside them."""

    def __init__(self, keys: Sequence[Key], fonts: Sequence[QFont], inks: Sequence[str], line: int) -> None:
        super().__init__((1, line), horSpacing=0, frame=False, colCount=len(keys), sampleType=Sample)
        self.setFlag(NO_CONTENTS)
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.cells: list[tuple[Sample, QGraphicsSimpleTextItem]] = []
        for key, font, ink in zip(keys, fonts, inks, strict=True):
            self.addItem(key, "")
            sample, label = self.items[-1]
            sample.setFixedWidth(px(SAMPLE_WIDTH) if key.colour else 0)
            sample.setFixedHeight(line)
            label.setFlag(NO_CONTENTS)
            label.item.setFont(font)
            label.item.document().setDocumentMargin(0)
            label.setText(html.escape(key.name), color=ink, size=f"{font.pixelSize()}px")
            label.setMaximumHeight(label.minimumHeight())
            self.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter)
            self.cells.append((sample, value := QGraphicsSimpleTextItem(label)))
            value.setFont(font)
            value.setBrush(QColor(theme.colours().text))
            value.setX(label.minimumWidth() + px(4))


class Legend(pg.ItemGroup):  # type: ignore[misc]
    """A title and keys, which wrap like words."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[LegendRow] = []
        self._shown = 0  # of the title and the keys
        self._built_for: object = None

    def lay_out(self, box: QRectF, title: str, keys: Sequence[Key], size: int, most_lines: int) -> int:
        """Shows as many keys as fit in that many lines, and returns their height."""
        measure = QFontMetrics(theme.font(size)).horizontalAdvance
        # Values get room to spare, so that the legend stands still while they change.
        rooms = [max(measure(key.value), measure("0.0000")) + px(4) if key.value else 0 for key in keys]
        looks = [(key.name, bool(key.colour), bool(key.swatch)) for key in keys]
        wanted = box.width(), title, looks, rooms, px(size), most_lines, theme.colours().name
        if wanted != self._built_for:
            self._built_for = wanted
            self._build(box.width(), title, keys, rooms, size, most_lines)
        cells = [cell for row in self.rows for cell in row.cells][bool(title) : self._shown]
        for (sample, value), key in zip(cells, keys, strict=False):
            sample.item = key
            value.setText(key.value)
        self.setPos(box.topLeft().toPoint())
        return len(self.rows) * px(size + 5)

    def _build(
        self, width: float, title: str, keys: Sequence[Key], rooms: list[int], size: int, most_lines: int
    ) -> None:
        colours, font, line = theme.colours(), theme.font(size), px(size + 5)
        ink = (
            colours.muted if any(key.value or key.swatch or not key.colour for key in keys) else colours.text
        )
        entries = [(Key("", title), theme.font(size, strong=True), colours.text, px(4))] * bool(title)
        entries += [(key, font, ink, room) for key, room in zip(keys, rooms, strict=True)]
        lines: list[list[tuple[Key, QFont, str, int]]] = []
        x, self._shown = width, 0
        for key, own_font, own_ink, room in entries:
            sample = px(SAMPLE_WIDTH) if key.colour else 0
            name = elided(key.name, own_font, width - sample - room)
            wide = QFontMetrics(own_font).horizontalAdvance(name) + 1 + room
            if x + sample + wide > width + 1 or not lines:
                if len(lines) >= max(most_lines, 1):
                    lines[-1].append((ELLIPSIS, font, ink, line))
                    break
                x = 0
                lines.append([])
            lines[-1].append((key._replace(name=name), own_font, own_ink, wide + px(GAP)))
            x += sample + wide + px(GAP)
            self._shown += 1
        for row in self.rows:
            row.hide()
            row.deleteLater()
        self.rows = []
        for index, cells in enumerate(lines):
            row_keys, fonts, inks, widths = zip(*cells, strict=True)
            self.rows.append(row := LegendRow(row_keys, fonts, inks, line))
            self.addItem(row)
            for column, wide in enumerate(widths):
                row.layout.setColumnFixedWidth(2 * column + 1, wide)
            row.setY(index * line)
            row.layout.activate()
