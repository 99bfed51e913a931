"""Finding out which text a widget paints, and where."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPaintDevice, QPaintEngine, QRegion, QTextItem, QTransform
from PySide6.QtWidgets import QGraphicsView, QWidget


@dataclass(frozen=True)
class _Run:
    """Letters that were painted in one go."""

    text: str
    start: int  # its place in the whole text
    font: QFont
    box: QRectF  # in the painter's coordinates
    transform: QTransform


class PaintedText(QPaintEngine):
    """The text that a widget paints without its children, found by having it paint itself.

    This reads labels, tabs, lists and charts alike. It misses text that a widget keeps in a pixmap.
    """

    def __init__(self, widget: QWidget) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.text = ""
        self._runs: list[_Run] = []
        view = widget.findChild(QGraphicsView, options=Qt.FindChildOption.FindDirectChildrenOnly)
        source = widget if view is None else view.viewport()  # a chart's view fills it, and paints for it
        QWidget.render(source, _Device(self, widget), QPoint(), QRegion(), QWidget.RenderFlag(0))

    def boxes(self, start: int, end: int) -> list[QRectF]:
        """Where that part of `text` is in the widget: one box, or several if it is wrapped."""
        found = []
        for run in self._runs:
            first, last = max(start - run.start, 0), min(end - run.start, len(run.text))
            if first < last:
                measure = QFontMetricsF(run.font).horizontalAdvance
                left, right = measure(run.text[:first]), measure(run.text[:last])
                box = QRectF(run.box.left() + left, run.box.top(), right - left, run.box.height())
                found.append(run.transform.mapRect(box))
        return found

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        box = QRectF(at.x(), at.y() - item.ascent(), item.width(), item.ascent() + item.descent())
        last = self._runs[-1].box if self._runs else None
        # An underlined letter, or one from another font, comes apart from the rest of its word.
        if last is not None and (last.topRight() - box.topLeft()).manhattanLength() > 1:
            self.text += " "
        self._runs.append(_Run(item.text(), len(self.text), item.font(), box, self.painter().transform()))
        self.text += item.text()

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def _ignore(self, *arguments: object) -> bool:
        return True

    begin = end = updateState = _ignore  # type: ignore[assignment]
    drawEllipse = drawImage = drawLines = drawPath = drawPixmap = _ignore  # type: ignore[assignment]
    drawPoints = drawPolygon = drawRects = drawTiledPixmap = _ignore  # type: ignore[assignment]


class _Device(QPaintDevice):
    def __init__(self, engine: QPaintEngine, like: QWidget) -> None:
        super().__init__()
        self._engine, self._like = engine, like

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        """The metrics of the widget's screen, unscaled, so that places are in the widget's coordinates."""
        return _UNSCALED.get(metric) or self._like.metric(metric)


_UNSCALED = {
    QPaintDevice.PaintDeviceMetric.PdmDevicePixelRatio: 1,
    QPaintDevice.PaintDeviceMetric.PdmDevicePixelRatioScaled: int(QPaintDevice.devicePixelRatioFScale()),
}
