"""pyqtgraph between our own axes. It is slow to import, so that waits until there is something to plot."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QResizeEvent

from nnplayground.data.dataset import Floats
from nnplayground.ui.charts.axes import Axes, Scale
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.painting import is_on_screen, say, thin_pen
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.picture import ARROWS, Picture

OVERHANG = 6  # pixels around the axes, so that a dot on the edge is whole

DEEPEST_ZOOM, KEY_ZOOM, KEY_PAN = 10_000, 1.5, 0.1
ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_PageUp: 1 / KEY_ZOOM, Qt.Key.Key_PageDown: KEY_ZOOM}


class Plot(Picture):
    """Call `show_axes`, then give each named item its data. Items stay until they are given new data.

    pyqtgraph gets shares of the axes, from 0 to 1, so that no value is too large or too small for it.
    """

    def __init__(self, name: str, object_name: str, tip: str = "") -> None:
        super().__init__(name, object_name, tip)
        self.whole: tuple[Scale, Scale] | None = None  # x and y, before any zooming
        self._names = "", ""
        self._items: dict[
            str, tuple[Any, QPen, dict[str, Any]]
        ] = {}  # pyqtgraph's item, its pen and its data
        self._export_scale: float | None = None

    @cached_property
    def view(self) -> Any:
        """pyqtgraph's widget, which lies over the axes' area."""
        view = _pyqtgraph().GraphicsView(self, background=None)
        view.setStyleSheet("background: transparent;")
        view.setCacheMode(view.CacheModeFlag.CacheNone)
        view.setAntialiasing(True)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        return view

    @cached_property
    def _box(self) -> Any:
        box = _pyqtgraph().ViewBox(enableMenu=False, defaultPadding=0)
        box.setFlag(box.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        box.setRange(xRange=(0, 1), yRange=(0, 1))
        self.view.addItem(box)
        return box

    @property
    def scales(self) -> tuple[Scale, Scale]:
        """Of what is in view."""
        assert self.whole is not None
        return self.whole

    @property
    def area(self) -> QRectF:
        return Axes.area_in(QRectF(self.rect()), self.scales[1])

    def show_axes(self, x: Scale, y: Scale, x_name: str, y_name: str) -> None:
        self.whole, self._names = (x, y), (x_name, y_name)
        self._place_view()
        self.view.show()

    def show_nothing(self) -> None:
        if self.whole is not None:
            self.whole = None
            self.view.hide()
        self.update()

    def dots(
        self, name: str, xs: ArrayLike, ys: ArrayLike, colour: str | QColor, size: float, hollow: bool = False
    ) -> None:
        x, y = self._shares(xs, ys)
        pen, brush = (
            (QPen(QColor(colour), 1.5), None) if hollow else (QPen(Qt.PenStyle.NoPen), QColor(colour))
        )
        self._set(name, "ScatterPlotItem", pen, x=x, y=y, size=px(10 * size) / 10, brush=brush)

    def line(self, name: str, xs: ArrayLike, ys: ArrayLike, colour: str, dashed: bool = False) -> None:
        x, y = self._shares(xs, ys)
        self._set(name, "PlotCurveItem", thin_pen(colour, dashed), x=x, y=y, antialias=True)

    def error_bars(self, name: str, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, colour: QColor) -> None:
        (x, low), (_, high) = self._shares(xs, lows), self._shares(xs, highs)
        pen, seen = QPen(colour, 2 * px(3), c=Qt.PenCapStyle.FlatCap), high > low
        self._set(name, "ErrorBarItem", pen, x=x[seen], y=low[seen], top=(high - low)[seen])

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.whole is None:
            say(painter, box, self.empty_text)
            return
        scale = None if is_on_screen(painter) else painter.deviceTransform().m11()
        if scale != self._export_scale:
            self._export_scale = scale
            for item in self._items.values():
                self._apply(*item)
        self.paint_axes(painter, Axes(painter, box, *self.scales))

    def paint_axes(self, painter: QPainter, axes: Axes) -> None:
        """Everything behind the items."""
        axes.paint(*self._names)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_view()

    def _place_view(self) -> None:
        if self.whole is not None:
            area, overhang = self.area, px(OVERHANG)
            self.view.setGeometry(area.adjusted(-overhang, -overhang, overhang, overhang).toRect())
            self._box.setGeometry(QRectF(overhang, overhang, area.width(), area.height()))
        self.update()

    def _set(self, name: str, kind: str, pen: QPen, **data: Any) -> None:
        if name in self._items:
            item = self._items[name][0]
        else:
            item = getattr(_pyqtgraph(), kind)()
            self._box.addItem(item, ignoreBounds=True)
        self._items[name] = item, pen, data
        self._apply(item, pen, data)

    def _apply(self, item: Any, pen: QPen, data: dict[str, Any]) -> None:
        """An export gets shapes instead of cached pixels, and pens as wide as its resolution needs."""
        pen = QPen(pen)
        pen.setCosmetic(True)
        pen.setWidthF(pen.widthF() * (self._export_scale or 1))
        item.setExportMode(self._export_scale is not None, {"antialias": True})
        item.setData(pen=pen, **data)

    def _shares(self, xs: ArrayLike, ys: ArrayLike) -> tuple[Floats, Floats]:
        assert self.whole is not None
        return self.whole[0].share(xs), self.whole[1].share(ys)


class ZoomablePlot(Plot):
    """For linear scales. The wheel zooms, a drag pans, and a double click goes back to the whole."""

    clicked = Signal(QPointF)
    zoomed = Signal()

    def __init__(self, name: str, object_name: str, tip: str) -> None:
        super().__init__(name, object_name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, False)
        self.view.scene().sigMouseClicked.connect(self._click)
        least = 1 / DEEPEST_ZOOM
        self._box.setLimits(xMin=0, xMax=1, yMin=0, yMax=1, minXRange=least, minYRange=least)
        self._box.sigRangeChanged.connect(self._range_changed)

    @property
    def is_zoomed(self) -> bool:
        return not np.allclose(self._box.viewRange(), (0, 1))

    @property
    def scales(self) -> tuple[Scale, Scale]:
        if not self.is_zoomed:
            return super().scales
        x, y = map(Scale.between, super().scales, self._box.viewRange())
        return x, y

    def show_axes(self, x: Scale, y: Scale, x_name: str, y_name: str) -> None:
        """While zoomed the axes stand still, so that training does not move the place being looked at."""
        super().show_axes(*(self.whole if self.whole and self.is_zoomed else (x, y)), x_name, y_name)

    def zoom_out(self) -> None:
        self._box.setRange(xRange=(0, 1), yRange=(0, 1))

    def pixels(self, xs: ArrayLike, ys: ArrayLike) -> Floats:
        x, y = self.scales
        return Frame(self.area, (x.low, x.high), (y.low, y.high)).pixels(xs, ys)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ZOOM_KEYS:
            self._box.scaleBy((ZOOM_KEYS[event.key()],) * 2)
        elif event.key() in ARROWS:
            (across, down), seen = ARROWS[event.key()], self._box.viewRect()
            self._box.translateBy((KEY_PAN * across * seen.width(), -KEY_PAN * down * seen.height()))
        elif event.key() == Qt.Key.Key_Home:
            self.zoom_out()
        else:
            super().keyPressEvent(event)

    def _range_changed(self) -> None:
        self._box.setFlag(self._box.GraphicsItemFlag.ItemClipsChildrenToShape, self.is_zoomed)
        self._place_view()
        self.zoomed.emit()

    def _click(self, event: Any) -> None:
        if event.double():
            self.zoom_out()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.scenePos() + QPointF(self.view.pos()))


def _pyqtgraph() -> Any:
    import pyqtgraph

    return pyqtgraph
