"""The equations of one stage, with their equals signs under each other."""

import html
import re

from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QTextDocument, qGray
from PySide6.QtWidgets import QWidget

from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.stages import Row, is_error
from nnplayground.ui.style import theme

SLACK = 1.2  # a table is about that much wider than its text
TWO_COLUMNS, LONG_LIST = 860, 5  # in that width, a longer list is set in two columns, or bare values in four


class Sums(QWidget):
    """A painted table of equations. A label would lay it out several times over, too slow for training."""

    def __init__(self, colour: str) -> None:
        super().__init__()
        self._colour = colour  # its name in the theme
        self._rows: list[Row] = []
        self._marked: int | None = None
        self._largest_error = 0.0
        self.zoom = 1.0
        self._text = QTextDocument(self, documentMargin=0, undoRedoEnabled=False)

    def show_rows(self, rows: list[Row], marked: int | None, largest_error: float) -> None:
        self._rows, self._marked, self._largest_error = rows, marked, largest_error
        self.setAccessibleName("; ".join(str(each) for row in rows for each in row))
        self._lay_out()

    def set_zoom(self, zoom: float) -> None:
        if zoom != self.zoom:
            self.zoom = zoom
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._text.drawContents(painter, event.rect())

    def _lay_out(self) -> None:
        colours, lines, rows = theme.colours(), [], self._rows
        is_list = len(rows) > LONG_LIST and self._marked is None and all(len(row) == 1 for row in rows)
        if in_columns := is_list and self.width() >= theme.px(TWO_COLUMNS * self.zoom):
            down = -(-len(rows) // (2 if any(row[0].arithmetic for row in rows) else 4))
            rows = [sum(rows[first::down], ()) for first in range(down)]
        font = theme.font(theme.TEXT_SIZE * self.zoom)
        # A neuron's two equations stand side by side only if neither would have to break.
        widths = (
            QFontMetrics(font).horizontalAdvance(" ".join(map(str, row))) for row in rows if len(row) > 1
        )
        is_wide = in_columns or SLACK * max(widths, default=0) <= self.width()
        pairs = is_wide and any(len(row) > 1 for row in self._rows)
        for index, row in enumerate(rows):
            shade = f" bgcolor={colours.accent_soft}" * (index == self._marked)
            for line in [row] if is_wide else [(each,) for each in row]:
                cells = (
                    _cells(each, place > 0, pairs and len(line) == 1, self.zoom, self._largest_error)
                    for place, each in enumerate(line)
                )
                lines.append(f"<tr{shade}>{''.join(cells)}</tr>")
        self._text.clear()
        self._text.setDefaultFont(font)
        self._text.setTextWidth(self.width())
        style = f"cellpadding={round(6 * self.zoom - 5)} style='color:{getattr(colours, self._colour)}'"
        table = f"<table cellspacing=0 {style}>{''.join(lines)}</table>"
        self._text.setHtml(table if lines else "")
        self.setFixedHeight(round(self._text.size().height()) if lines else 0)
        self.update()


def _cells(equation: Equation, indented: bool, alone: bool, zoom: float, largest_error: float) -> str:
    # A line may break between two terms, but not within one.
    arithmetic = html.escape(equation.arithmetic).replace(" ", "&nbsp;").replace("·", "&nbsp;·&nbsp;")
    arithmetic = re.sub("&nbsp;([+−]&nbsp;)", r" \1", arithmetic).replace(",&nbsp;", ", ")
    aside = f"color:{theme.colours().muted}; font-size:{theme.px(11 * zoom)}px"
    arithmetic = re.sub(r"\[(.*?)]", rf"<span style='{aside}'>\1</span>", arithmetic)
    arithmetic = re.sub(r"\^(\d+)", r"<sup>\1</sup>", arithmetic)
    result = f"=&nbsp;<b>{equation.result}</b>&nbsp;"
    if is_error(equation):
        fill = theme.colours().of_error(equation.value / (largest_error or 1))
        chip = f"background-color:{fill.name()}; color:{'white' if qGray(fill.rgb()) < 140 else 'black'}"
        result = f"=&nbsp;<b style='{chip}'>&nbsp;{equation.result}&nbsp;</b>&nbsp;"
    style = f"padding-left:{theme.px(20 if indented else 4)}px; white-space:nowrap"
    symbol = f"<td align=right style='{style}'>{html.escape(equation.symbol)}&nbsp;</td>"
    left = f"=&nbsp;{arithmetic} " * bool(arithmetic)
    if alone or not arithmetic:
        return f"{symbol}<td colspan={5 if alone else 2}>{left}{result}</td>"
    return f"{symbol}<td>{left}</td><td valign=bottom style='white-space:nowrap'>&nbsp;{result}</td>"
