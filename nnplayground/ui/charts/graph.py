"""A pyqtgraph plot in the theme's colours. Only this module imports pyqtgraph; `Plot` loads it late."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QWidget

from nnplayground.data.dataset import Floats
from nnplayground.explain.numbers import round_up
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Range, Scale
from nnplayground.ui.charts.painting import CENTRE, RIGHT, draw_thick, is_on_screen, thin_pen, write
from nnplayground.ui.theme import px

DEEPEST_ZOOM = 10_000
EVERYWHERE = QRectF(-10_000, -10_000, 20_000, 20_000)
ALL_DATA = QRectF(-1e12, -1e12, 2e12, 2e12)  # the plot clips its items; true bounds are slow to find
NO_PEN = QPen(Qt.PenStyle.NoPen)


class Axis(pg.AxisItem):  # type: ignore[misc]
    """With fewer ticks than pyqtgraph's, and numbers written as everywhere else in the window."""

    def __init__(self, side: str, view_box: Any) -> None:
        super().__init__(side, linkView=view_box)
        self.meaning, self.length, self.labels_end = Scale(0, 1), 1.0, math.inf
        self.enableAutoSIPrefix(False)
        self.setStyle(autoExpandTextSpace=False, tickAlpha=255)
        self.setZValue(-1000)

    def tickSpacing(self, low: float, high: float, size: float) -> list[Range]:
        gap = px(15 if self.orientation == "left" else 28) + self.length / 18
        if self.orientation == "bottom":
            gap = max(gap, px(8) * (1 + len(self.meaning.label(high, (high - low) / 4))))
        step = round_up((high - low) / max(self.length / gap, 2 if self.length > px(28) else 0.99))
        return [(max(step, 1) if self.meaning.is_logarithmic else step, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.meaning.label(round(value / spacing) * spacing, spacing) for value in values]

    def boundingRect(self) -> QRectF:
        return EVERYWHERE  # or pyqtgraph leaves out the labels at either end

    def paint(self, painter: QPainter, *_: object) -> None:
        """pyqtgraph would replay a QPicture, whose size depends on the resolution of an export."""
        self.picture: Any = self.picture or self.generateDrawSpecs(painter)
        if self.picture:
            line, marks, labels = self.picture
            painter.setClipping(False)
            self.drawPicture(
                painter, line, marks, [one for one in labels if one[0].right() < self.labels_end]
            )


class CurveItem(pg.PlotCurveItem):  # type: ignore[misc]
    """Thickened with hairlines, since Qt takes milliseconds over one wide antialiased line."""

    def boundingRect(self) -> QRectF:
        return ALL_DATA

    def paint(self, painter: QPainter, *_: object) -> None:
        colour, weight, dashed = self.look
        to_pixels = self.sceneTransform()
        path = to_pixels.map(self.getPath())
        painter.setTransform(to_pixels.inverted()[0], True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if weight > 1:
            draw_thick(painter, lambda: painter.drawPath(path), colour, heavy=weight > 2)
        else:
            painter.strokePath(path, thin_pen(colour, dashed))


class Band(CurveItem):
    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(self.getPath(), self.colour)


class BarsItem(pg.BarGraphItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(x0=[0], x1=[0], y0=[0], y1=[0], pen=NO_PEN)

    def boundingRect(self) -> QRectF:
        return ALL_DATA


class Graph:
    """For each paint: `lay_out`, then add lines, bars and dots in the data's units, then `render`.

    The scene is rendered with the owner's painter, so the screen and every export take the same path.
    """

    def __init__(self, owner: QWidget) -> None:
        self._view = pg.GraphicsView(owner, background=None)
        self._view.hide()
        self._view.resetTransform()
        self._view.setViewportUpdateMode(self._view.ViewportUpdateMode.NoViewportUpdate)
        self._scene = self._view.scene()
        self._scene.setItemIndexMethod(self._scene.ItemIndexMethod.NoIndex)
        self._scene.setSceneRect(EVERYWHERE)
        self.view_box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.view_box.setFlag(self.view_box.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.left, self.bottom = Axis("left", self.view_box), Axis("bottom", self.view_box)
        for item in (self.view_box, self.left, self.bottom):
            self._scene.addItem(item)
        self.x = self.y = Scale(0, 1)
        self.area = QRectF()  # of the data, in the owner's pixels
        self.is_zoomed = False
        self.zooms_y = True
        self._laid_out: object = None
        self._items: dict[tuple[type, int], Any] = {}
        self._used: Counter[type] = Counter()

    def lay_out(
        self,
        box: QRectF,
        x: Scale,
        y: Scale,
        x_name: str = "",
        size: int = 11,
        framed: bool = False,
        bare: bool = False,
    ) -> None:
        """The axes take their room out of `box`. If `framed`, they stand outside it; if `bare`, nowhere."""
        self._used.clear()
        self.left.setVisible(not bare)
        self.bottom.setVisible(not bare)
        self._box, self._x_name, self._font = box, x_name, theme.font(size)
        wanted = (
            QRectF(box),
            x,
            y,
            x_name,
            self._font,
            theme.colours().name,
            self.is_zoomed and self.visible_ranges,
        )
        if wanted == self._laid_out:
            return
        self._laid_out = wanted
        if not self.is_zoomed:
            self.x = x
            self._span("x", x)
        if not (self.is_zoomed and self.zooms_y):
            self.y = y
            self._span("y", y)
        metrics, left, bottom = QFontMetrics(self._font), self.left, self.bottom
        line, left.meaning, bottom.meaning = metrics.height(), self.y, self.x
        self._name_below = bool(x_name) and (box.height() > px(220) or bool(x.names))
        area = QRectF(
            box
            if framed
            else box.adjusted(0, line / 2, -max(px(10), line * 0.75), -line * (1 + self._name_below) - 5)
        )
        left.length = area.height()
        ((step, places),) = left.tickValues(*left.range, left.length)
        names = [metrics.elidedText(n, Qt.TextElideMode.ElideRight, int(0.3 * box.width())) for n in y.names]
        widest = max(map(metrics.horizontalAdvance, names or left.tickStrings(places, 1, step)), default=0)
        area.setLeft(area.left() + (not framed) * (max(widest, px(14)) + 8))
        self.area = area = QRectF(area.toRect())
        area.setSize(area.size().expandedTo(QRectF(0, 0, 8, 8).size()))
        bottom.length = area.width()
        inline = bool(x_name) and not self._name_below
        name_starts = box.right() - area.left() - metrics.horizontalAdvance(x_name)
        edge = math.inf if framed else box.right() - area.left() + 3  # cut off, 30000 would read as 3000
        bottom.labels_end = name_starts - 6 if inline else edge
        longest = max(map(metrics.horizontalAdvance, x.names), default=0) + 4
        every = math.ceil(longest * len(x.names) / area.width()) or 1
        left.setTicks([list(enumerate(names))] if names else None)
        bottom.setTicks([list(enumerate(x.names))[::every]] if x.names else None)
        self.view_box.setGeometry(area)
        left.setWidth(1)
        left.setGeometry(QRectF(area.left() - 1, area.top(), 1, area.height()))
        bottom.setHeight(1)
        bottom.setGeometry(QRectF(area.left(), area.bottom(), area.width(), 1))
        colours, grid = theme.colours(), 0 if framed or names else -int(area.width())
        for axis, pen, tick, length in (
            (left, NO_PEN, colours.line if grid else None, grid),
            (bottom, NO_PEN if framed else thin_pen(colours.border), colours.border, 2),
        ):
            axis.setStyle(tickFont=self._font, tickLength=length)
            axis.setPen(pen)
            axis.setTickPen(NO_PEN if tick is None else thin_pen(tick))
            axis.setTextPen(colours.text if axis.meaning.names else colours.muted)

    def line(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        colour: str | QColor,
        weight: int = 2,
        dashed: bool = False,
        connect: str = "all",
    ) -> None:
        """`weight` runs from 1 to 3. With `connect="pairs"` each two points make a line of their own."""
        item = self._next(CurveItem)
        item.look = colour, weight, dashed
        item.setData(x=self.x.place(xs), y=self.y.place(ys), connect=connect)

    def band(self, xs: Floats, lows: Floats, highs: Floats, colour: QColor) -> None:
        item = self._next(Band)
        item.colour = colour
        item.setData(x=self.x.place(np.r_[xs, xs[::-1]]), y=self.y.place(np.r_[lows, highs[::-1]]))

    def level(self, y: float, colour: str | QColor) -> None:
        """A dashed line right across."""
        self.line(self.visible_ranges[0], (y, y), colour, 1, dashed=True)

    def bars(self, x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike, colour: QColor) -> None:
        x, y = self.x.place, self.y.place
        left, right, low, high = np.broadcast_arrays(x(x0), x(x1), y(y0), y(y1))
        if len(left):
            self._next(BarsItem).setOpts(x0=left, x1=right, y0=low, y1=high, brush=colour)

    def dots(self, xs: ArrayLike, ys: ArrayLike, colour: str | QColor, size: float) -> None:
        self._next(pg.ScatterPlotItem).setData(
            x=self.x.place(xs), y=self.y.place(ys), size=px(10 * size) / 10, pen=NO_PEN, brush=QColor(colour)
        )

    def render(self, painter: QPainter) -> None:
        for (kind, index), item in self._items.items():
            item.setVisible(index < self._used[kind])
            if kind is pg.ScatterPlotItem:  # shapes instead of cached pixels
                item.setExportMode(not is_on_screen(painter), {"antialias": True})
        overhang = px(4) if self._used[pg.ScatterPlotItem] and not self.is_zoomed else 1
        painter.save()
        painter.setPen(theme.colours().muted)  # without a pen, the axes would measure their labels as empty
        painter.setBrush(Qt.BrushStyle.NoBrush)  # the view box would fill itself with it
        painter.setClipRect(self.area.toRect().adjusted(-overhang, -overhang, overhang, overhang))
        whole = QRectF(0, 0, self._box.right() + 50, self._box.bottom() + 50)
        self._scene.render(painter, whole, whole)
        painter.restore()
        painter.setFont(self._font)
        under = QRectF(
            self.area.left(), 0, self._box.right() - self.area.left(), painter.fontMetrics().height()
        )
        under.moveBottom(self._box.bottom() - (not self._name_below))
        if self._x_name:
            write(painter, under, self._x_name, theme.colours().muted, CENTRE if self._name_below else RIGHT)

    # Between the data's units and pixels

    @property
    def visible_ranges(self) -> tuple[Range, Range]:
        """The x and y in view, on linear scales."""
        (left, right), (low, high) = self.view_box.viewRange()
        return (left * self.x.unit, right * self.x.unit), (low * self.y.unit, high * self.y.unit)

    def across(self, values: ArrayLike) -> Floats:
        low, high = self.bottom.range
        return np.asarray(
            self.area.left() + (self.x.place(values) - low) * (self.area.width() / (high - low))
        )

    def up(self, values: ArrayLike) -> Floats:
        low, high = self.left.range
        return np.asarray(
            self.area.bottom() - (self.y.place(values) - low) * (self.area.height() / (high - low))
        )

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.across(x)), float(self.up(y)))

    def x_at(self, pixel: QPointF) -> float:
        return float(np.interp(pixel.x(), (self.area.left(), self.area.right()), self.visible_ranges[0]))

    # Zoom. While zoomed the axes stand still, so that training does not move the place being looked at.

    def zoom(self, factor: float, x: float, y: float = 0.0) -> None:
        """About that point. A factor below 1 comes closer."""
        centre = QPointF(x / self.x.unit, y / self.y.unit)
        self.view_box.scaleBy((factor, factor if self.zooms_y else 1), centre)
        (low, high), _ = self.visible_ranges
        self.is_zoomed = high - low < 0.999 * (self.x.high - self.x.low)

    def pan(self, across: float, up: float) -> None:
        """By shares of what is in view."""
        seen = self.view_box.viewRect()
        self.view_box.translateBy((across * seen.width(), up * seen.height()))

    def _span(self, axis: str, scale: Scale) -> None:
        low, high = scale.place((scale.low, scale.high)).tolist()
        slack = 1e-7 * (high - low)  # keeps the ticks at either end, whatever the rounding
        low, high, closest = low - slack, high + slack, (high - low) / DEEPEST_ZOOM
        self.view_box.setLimits(**{f"{axis}Min": low, f"{axis}Max": high, f"min{axis.upper()}Range": closest})
        self.view_box.setRange(**{f"{axis}Range": (low, high)})

    def _next(self, kind: type) -> Any:
        """Items are kept from paint to paint, and handed out again in the same order."""
        key = kind, self._used[kind]
        self._used[kind] += 1
        if key not in self._items:
            self._items[key] = kind()
            self.view_box.addItem(self._items[key], ignoreBounds=True)
        self._items[key].setZValue(self._used.total())
        return self._items[key]
