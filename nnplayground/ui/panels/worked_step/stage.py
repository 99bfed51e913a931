"""One stage of a worked step: its title and rule, its equations, and a note."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnplayground.document.document import Document
from nnplayground.explain.maths.stages import Page, is_error
from nnplayground.ui.panels.worked_step.error_scale import ErrorScale
from nnplayground.ui.panels.worked_step.sums import Sums
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import column, label, row
from nnplayground.ui.widgets.maths import Maths


class StageView(QWidget):
    """One stage's view. Among its neighbours, the current one has a bar in the margin and they are paler."""

    def __init__(self, document: Document, is_current: bool) -> None:
        super().__init__()
        self._is_current = is_current
        self._title = label(role="strong" if is_current else "heading")
        self._note = label(role="muted", wrap=True)
        colour = "text" if is_current else "muted"
        self._rule, self.sums = Maths(document, colour=colour, inline=True), Sums(colour)
        self._scale = ErrorScale()
        heading = row(self._title, self._rule, self._scale, spacing=2 * theme.GRID, stretch={1: 1})
        self.setLayout(column(heading, self.sums, self._note, spacing=4))
        self._note.setVisible(is_current)

    def show_page(self, page: Page, largest_error: float) -> None:
        self._title.setText(page.title)
        self._rule.set_latex(page.rule)
        self.sums.show_rows(page.rows, page.marked if self._is_current else None, largest_error)
        has_errors = any(is_error(each) for line in page.rows for each in line)
        self._scale.show_reach(largest_error if has_errors and self._is_current else 0.0)
        self._note.setText(page.note)

    def set_zoom(self, zoom: float, has_neighbours: bool) -> None:
        self.sums.set_zoom(zoom)
        self._rule.set_size(16 * zoom)
        self.setContentsMargins(2 * theme.GRID * has_neighbours, 0, 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_current and self.contentsMargins().left():
            with QPainter(self) as painter:
                painter.fillRect(0, 0, theme.px(3), self.height(), QColor(theme.colours().accent))
