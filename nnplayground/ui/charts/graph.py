"""A pyqtgraph view box with two axes, in the theme's colours, and the items that go into it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsItem, QGraphicsSimpleTextItem

from nnplayground.data.dataset import Floats
from nnplayground.ui.charts.axes import Range, Scale
from nnplayground.ui.charts.painting import draw_thick, elided, thin_pen
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

DEEPEST_ZOOM = 10_000
NO_CONTENTS = QGraphicsItem.GraphicsItemFlag.ItemHasNoContents  # spares a container's calls into Python
NO_PEN = QPen(Qt.GlobalColor.black, 0, Qt.PenStyle.NoPen)  # of no width, which bounds would allow for


class ItemPool:
    """Hands out the same items in the same order at each replot: `setData` is cheaper than a new item."""

    def __init__(self, parent: Any) -> None:
        self.items: dict[tuple[type, int], Any] = {}
        self._parent = parent
        self._taken: Counter[type] = Counter()

    def take(self, kind: type) -> Any:
        """The next item of that kind, in front of those taken before."""
        key = kind, self._taken[kind]
        self._taken[kind] += 1
        if key not in self.items:
            self.items[key] = kind()
            self._parent.addItem(self.items[key])
        item, depth = self.items[key], self._taken.total()
        item.show()
        if item.zValue() != depth:
            item.setZValue(depth)
        return item

    def hide_unused(self) -> None:
        for (kind, index), item in self.items.items():
            if index >= self._taken[kind]:
                item.hide()
        self._taken.clear()


class Axis(pg.AxisItem):  # type: ignore[misc]
    """An axis whose ticks and room the graph chooses."""

    def __init__(self, side: str, view_box: "ViewBox") -> None:
        super().__init__(side, pen=NO_PEN, linkView=view_box)
        self.enableAutoSIPrefix(False)
        self.setStyle(autoExpandTextSpace=False, hideOverlappingLabels=100)  # pixels that labels may jut out
        self.setZValue(view_box.zValue() - 1)  # the grid lies behind the data

    def show_ticks(
        self, ticks: dict[float, str], font: QFont, scale: Scale, colour: str, length: int
    ) -> None:
        """Sets the ticks and their look. A negative length runs into the plot, as a grid line."""
        self.setTicks([list(ticks.items())])
        self.setStyle(tickFont=font, tickLength=length, tickAlpha=255 if length else 0)
        self.setTickPen(thin_pen(colour))
        self.setTextPen(theme.colours().text if scale.names else theme.colours().muted)


class ViewBox(pg.ViewBox):  # type: ignore[misc]
    """A view box that clips a little beyond its edges, so that a dot or a line there is whole."""

    overhang = QMarginsF()

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect() + self.overhang)

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.boundingRect())
        return path


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    """A curve thickened with hairlines, since Qt takes milliseconds over one wide antialiased line."""

    def __init__(self) -> None:
        super().__init__(pen=None)
        self.colour: str | QColor = ""
        self.weight, self.dashed = 1, False

    def boundingRect(self) -> QRectF:
        """The bounds of its path, which is needed anyway."""
        return QRectF(self.getPath().controlPointRect())

    def paint(self, painter: QPainter, *_: object) -> None:
        path = painter.transform().map(self.getPath())
        painter.resetTransform()
        if self.weight > 1:
            draw_thick(painter, lambda: painter.drawPath(path), self.colour, heavy=self.weight > 2)
        else:
            painter.strokePath(path, thin_pen(self.colour, self.dashed))


class Band(Curve):
    """The area that a closed curve surrounds."""

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.fillPath(self.getPath(), QColor(self.colour))


class Dot(QGraphicsEllipseItem):
    """A single dot, at a fraction of a scatter plot's cost."""

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations)
        self.setPen(NO_PEN)


class Bars(pg.BarGraphItem):  # type: ignore[misc]
    """Rectangles without an outline."""

    def __init__(self) -> None:
        super().__init__(x0=[0], x1=[0], y0=[0], y1=[0], pen=NO_PEN)

    def pixelPadding(self) -> int:
        """No room for an outline, which is slow to work out."""
        return 0


class Graph(pg.GraphicsLayout):  # type: ignore[misc]
    """A view box and its axes. Call `lay_out`, then add lines, bars and dots in the data's units.

    pyqtgraph's PlotItem is the same with a menu of dozens of widgets, which it builds despite `enableMenu`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.view_box = ViewBox(enableMenu=False, defaultPadding=0)
        self.left, self.bottom = (Axis(side, self.view_box) for side in ("left", "bottom"))
        self.setFlag(NO_CONTENTS)
        self.view_box.setFlag(NO_CONTENTS)
        self.setSpacing(0)
        self.setContentsMargins(0, 0, 0, 0)
        self.view_box.setMinimumSize(1, 1)
        for item, row, column in ((self.left, 0, 0), (self.view_box, 0, 1), (self.bottom, 1, 1)):
            self.addItem(item, row, column)
        self.x_scale = self.y_scale = Scale(0, 1)
        self.area = QRectF()  # of the data, in the plot's pixels
        self._x_name = QGraphicsSimpleTextItem(self)
        self._items = ItemPool(self.view_box)
        self._laid_out_for: object = None

    def lay_out(
        self,
        box: QRectF,
        x: Scale,
        y: Scale,
        x_name: str = "",
        size: int = 11,
        outside: Sequence[str] | None = None,
    ) -> None:
        """Sets the ranges and the ticks, and fits the graph into `box`.

        With `outside`, such as `("left",)`, the data alone fills the box, and those axes stand beside it.
        """
        wanted = QRectF(box), x, y, x_name, px(size), outside, theme.colours().name
        if (wanted, self.view_box.viewRange()) == self._laid_out_for:
            return
        self._set_ranges(x, y)
        self._laid_out_for = wanted, self.view_box.viewRange()
        font, framed = theme.font(size), outside is not None
        metrics, (x_range, y_range) = QFontMetrics(font), self.view_box.viewRange()
        line, measure = metrics.height(), metrics.horizontalAdvance
        name_below = box.height() > px(220) or bool(x.names)
        below = line * (1 + (bool(x_name) and name_below)) + 5
        area = QRectF(box) if framed else box.adjusted(0, line / 2, -max(px(10), line * 0.75), -below)
        up = self.y_scale.ticks(y_range, area.height(), px(15))
        up = {place: elided(text, font, 0.3 * box.width()) if y.names else text for place, text in up.items()}
        beside = max([px(14), *map(measure, up.values())]) + 8
        self._fit(area if framed else area.adjusted(beside, 0, 0, 0), beside, below)
        self.view_box.prepareGeometryChange()
        side = 1 if self.is_zoomed else px(4)  # zoomed curves would run into the labels
        self.view_box.overhang = QMarginsF() if framed else QMarginsF(side, px(4), side, px(4))

        colours, area = theme.colours(), self.area
        self._x_name.setFont(font)
        self._x_name.setBrush(QColor(colours.muted))
        self._x_name.setText(name := elided(x_name, font, box.right() - area.left()))
        name_starts = box.right() - measure(name)
        name_x = (area.left() + name_starts) // 2 if name_below else name_starts
        self._x_name.setPos(QPointF(name_x, round(box.bottom()) - line - (not name_below)) - self.pos())

        # A label under the name is left out, as is one that is cut off: 30000 would read as 3000.
        end = np.inf if framed else name_starts - 6 if x_name and not name_below else box.right() + 3
        across = self.x_scale.ticks(x_range, area.width(), px(28), measure)
        for place, text in across.items():
            if self.view_box.mapViewToScene(QPointF(place, 0)).x() + measure(text) / 2 >= end:
                across[place] = ""
        sides = ("left", "bottom") if outside is None else outside
        grid = 0 if framed or y.names else -int(area.width())
        self.left.show_ticks(up if "left" in sides else {}, font, y, colours.line, grid)
        self.bottom.show_ticks(across if "bottom" in sides else {}, font, x, colours.border, 2)
        self.bottom.setPen(NO_PEN if framed else thin_pen(colours.border))

    def _fit(self, area: QRectF, beside: int, below: int) -> None:
        """Puts the view box on whole pixels at `area`, with that much room for the axes."""
        self.area = area = QRectF(area.toRect())
        area.setSize(area.size().expandedTo(QSizeF(8, 8)))
        self.left.setWidth(beside)
        self.bottom.setHeight(below)
        self.setGeometry(area.adjusted(-beside, 0, 0, below))
        self.layout.activate()

    def line(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        colour: str | QColor,
        weight: int = 2,
        dashed: bool = False,
        connect: str = "all",
    ) -> None:
        """Adds a line of a weight from 1 to 3. With `connect="pairs"` each two points make a line."""
        item = self._items.take(Curve)
        item.colour, item.weight, item.dashed = colour, weight, dashed
        item.setData(x=self.x_scale.place(xs), y=self.y_scale.place(ys), connect=connect)

    def level(self, y: float, colour: str | QColor) -> None:
        """Adds a dashed line right across."""
        self.line(self.visible_ranges[0], (y, y), colour, 1, dashed=True)

    def band(self, xs: Floats, lows: Floats, highs: Floats, colour: QColor) -> None:
        x, y = self.x_scale.place(np.r_[xs, xs[::-1]]), self.y_scale.place(np.r_[lows, highs[::-1]])
        item = self._items.take(Band)
        item.colour = colour
        item.setData(x=x, y=y)

    def bars(self, x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike, colour: QColor) -> None:
        x, y = self.x_scale.place, self.y_scale.place
        left, right, low, high = np.broadcast_arrays(x(x0), x(x1), y(y0), y(y1))
        if len(left):
            self._items.take(Bars).setOpts(x0=left, x1=right, y0=low, y1=high, brush=colour)

    def dots(self, xs: ArrayLike, ys: ArrayLike, colour: str | QColor, size: float) -> None:
        self._items.take(pg.ScatterPlotItem).setData(
            x=self.x_scale.place(xs),
            y=self.y_scale.place(ys),
            size=px(10 * size) / 10,
            pen=NO_PEN,
            brush=QColor(colour),
        )

    def dot(self, x: float, y: float, colour: str | QColor, radius: float) -> None:
        if not np.isnan(y):
            item, radius = self._items.take(Dot), px(10 * radius) / 10
            item.setRect(-radius, -radius, 2 * radius, 2 * radius)
            item.setBrush(QColor(colour))
            item.setPos(self._place(x, y))

    def finish(self, exporting: bool) -> None:
        """Hides the items that were not added again. An export gets shapes instead of cached pixels."""
        self._items.hide_unused()
        for item in self._items.items.values():
            if isinstance(item, pg.ScatterPlotItem):
                item.setExportMode(exporting, {"antialias": True})

    # Between the data's units and the plot's pixels

    @property
    def visible_ranges(self) -> tuple[Range, Range]:
        """The x and y in view, on linear scales."""
        ((left, right), (low, high)), x, y = self.view_box.viewRange(), self.x_scale.unit, self.y_scale.unit
        return (left * x, right * x), (low * y, high * y)

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(self.view_box.mapViewToScene(self._place(x, y)))

    def pixels(self, xs: ArrayLike, ys: ArrayLike) -> Floats:
        """The pixels of many points, as (points, 2)."""
        to = self.view_box.childTransform()
        places = np.column_stack(np.broadcast_arrays(self.x_scale.place(xs), self.y_scale.place(ys)))
        return np.asarray(places * (to.m11(), to.m22()) + self.view_box.mapViewToScene(QPointF()).toTuple())

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        """The nearest x and y in view, on linear scales."""
        place, ((left, right), (low, high)) = self.view_box.mapSceneToView(pixel), self.visible_ranges
        x, y = place.x() * self.x_scale.unit, place.y() * self.y_scale.unit
        return min(max(x, left), right), min(max(y, low), high)

    def _place(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.x_scale.place(x)), float(self.y_scale.place(y)))

    # Zoom

    @property
    def is_zoomed(self) -> bool:
        low, high = self.visible_ranges[0]
        return high - low < 0.999 * (self.x_scale.high - self.x_scale.low)

    def pan(self, across: float, up: float = 0) -> None:
        """Moves by shares of what is in view."""
        seen = self.view_box.viewRect()
        self.view_box.translateBy((across * seen.width(), up * seen.height()))

    def zoom_out(self) -> None:
        self.view_box.scaleBy((DEEPEST_ZOOM, DEEPEST_ZOOM))

    def _set_ranges(self, x: Scale, y: Scale) -> None:
        """Sets the axes' ranges, except zoomed ones, so that training does not move what is looked at."""
        zoomed = self.is_zoomed
        for axis, scale, zooms in zip("xy", (x, y), self.view_box.mouseEnabled(), strict=True):
            if not (zoomed and zooms):
                setattr(self, f"{axis}_scale", scale)
                low, high = scale.place((scale.low, scale.high)).tolist()
                slack = 1e-7 * (high - low)  # keeps the ticks at either end, whatever the rounding
                low, high, least = low - slack, high + slack, (high - low) / DEEPEST_ZOOM
                limits = {f"{axis}Min": low, f"{axis}Max": high, f"min{axis.upper()}Range": least}
                self.view_box.setLimits(**limits)
                self.view_box.setRange(**{f"{axis}Range": (low, high)})
