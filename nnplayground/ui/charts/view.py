"""The pyqtgraph view that fills a `Plot`."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from nnplayground.ui.charts.graph import Graph, ItemPool
from nnplayground.ui.charts.legend import Legend
from nnplayground.ui.charts.painting import is_on_screen, render_pixmap
from nnplayground.ui.style import theme


class PlotView(pg.GraphicsView):  # type: ignore[misc]
    """Shows a plot's graphs and legends. Its scene's coordinates are the plot's pixels."""

    def __init__(self, plot: QWidget) -> None:
        super().__init__(plot, background=None)
        # Taking a picture resizes hidden charts with their updates off, and a view made then would stay so.
        for widget in self, self.viewport():
            widget.setAttribute(Qt.WidgetAttribute.WA_UpdatesDisabled, False)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.setCentralItem(None)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # The scene's own updates come a round of events late, so each frame would be painted twice.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.scene().setItemIndexMethod(pg.GraphicsScene.ItemIndexMethod.NoIndex)
        self.is_exporting = False
        self._items = ItemPool(self.scene())
        self._built_for: object = None
        self._cache: QPixmap | None = None
        self.lower()
        self.show()

    def next_graph(self) -> Any:
        return self._items.take(Graph)

    def next_legend(self) -> Any:
        return self._items.take(Legend)

    def rebuild(self) -> None:
        """Has the plot add its items anew."""
        plot = self.parentWidget()
        self.setGeometry(plot.rect())
        self._built_for, self._cache, plot.graphs = self._look(), None, []
        plot.plot(QRectF(plot.rect()))
        self._items.hide_unused()
        for graph in plot.graphs:
            graph.finish(self.is_exporting)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        plot = self.parentWidget()
        with QPainter(self.viewport()) as painter:
            self.is_exporting = not is_on_screen(painter)
            if self._look() != self._built_for:
                self.rebuild()
            painter.fillRect(event.rect(), QColor(theme.colours().card))
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if plot.graphs:
                plot.paint_underlay(painter)
            painter.restore()
            if plot.is_cached and not self.is_exporting:
                painter.drawPixmap(0, 0, self._cached())
                return self._paint_marks(painter)
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            return self._paint_marks(painter)

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.save()
        self.parentWidget().paint(painter, QRectF(self.rect()))
        painter.restore()

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        if (plot := self.parentWidget()).graphs:
            painter.setFont(theme.font(plot.text_size))
            plot.paint_labels(painter)

    def _paint_marks(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if (plot := self.parentWidget()).graphs:
            plot.paint_marks(painter)
        plot.paint_focus(painter)

    def _cached(self) -> QPixmap:
        if self._cache is None:
            box = self.rect()
            self._cache = render_pixmap(
                box.size(), self.devicePixelRatioF(), lambda on: self.render(on, box, box)
            )
        return self._cache

    def _look(self) -> object:
        """All that the items depend on, apart from the plot's data and size."""
        return theme.colours().name, theme.px(100), self.devicePixelRatioF(), self.is_exporting
