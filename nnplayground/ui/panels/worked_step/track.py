"""The stages of a worked step as stops on a line."""

from collections.abc import Callable
from itertools import groupby, pairwise

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from nnplayground.base.i18n import N_, tr
from nnplayground.explain.maths.stages import StepStage
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip

NAMES = {
    "input": N_("input"),
    "forward": N_("forward"),
    "loss": N_("loss"),
    "backward": N_("backward"),
    "chain": N_("chain rule"),
    "update": N_("update"),
}
SHARES = 0.8, 1.1, 0.7, 1.3, 1.3, 1.0  # of the width, for the phases in their order


class Track(QAbstractSlider):
    def __init__(self, moved: Callable[[], object]) -> None:
        super().__init__()
        set_name_and_tooltip(
            self,
            tr("Stage"),
            tr("Forward to the loss, then back to the weights. Click a stage, or use the arrow keys."),
        )
        self.setObjectName("stageTrack")
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._stages: list[StepStage] = []
        self._lead = 0.0
        self.valueChanged.connect(lambda: moved())

    @property
    def place(self) -> int:
        return self.value()

    def show_stages(self, stages: list[StepStage], place: int) -> None:
        self._stages = stages
        with QSignalBlocker(self):
            self.setRange(0, len(stages) - 1)
            self.setValue(place)
        self.update()

    def move_by(self, stages: int) -> None:
        self.setValue(self.place + stages)

    def show_lead(self, share: float) -> None:
        """Draws the line that share of the way on to the next stage, while it plays."""
        if share != self._lead:
            self._lead = share
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(theme.px(240), theme.px(30))

    def stops(self) -> list[float]:
        """Where each stage lies. Every phase has room for its name, however many layers there are."""
        counts = [len(list(group)) for _, group in groupby(self._stages, lambda stage: stage.kind)]
        shares = [share + 0.12 * min(count - 1, 6) for share, count in zip(SHARES, counts, strict=False)]
        unit, left, found = self.width() / (sum(shares) or 1), 0.0, []
        for count, share in zip(counts, shares, strict=True):
            found += [left + unit * share * (stop + 0.5) / count for stop in range(count)]
            left += unit * share
        return found

    def mousePressEvent(self, event: QMouseEvent) -> None:
        stops = self.stops()
        self.setValue(min(range(len(stops)), key=lambda stop: abs(stops[stop] - event.position().x())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (stops := self.stops()):
            return
        colours, y = theme.colours(), theme.px(8)
        here, following = stops[self.place], stops[min(self.place + 1, len(stops) - 1)]
        reached = here + self._lead * (following - here)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in ((colours.border, stops[-1]), (colours.accent, reached)):
                painter.setPen(QPen(QColor(colour), 2))
                painter.drawLine(QPointF(stops[0], y), QPointF(end, y))
            painter.setPen(Qt.PenStyle.NoPen)
            if self.hasFocus():
                painter.setBrush(theme.translucent(colours.accent, 0.3))
                painter.drawEllipse(QPointF(stops[self.place], y), y, y)
            for place, x in enumerate(stops):
                radius = theme.px(5 if place == self.place else 3 if len(stops) < 30 else 1)
                painter.setBrush(QColor(colours.accent if place <= self.place else colours.faint))
                painter.drawEllipse(QPointF(x, y), radius, radius)
            self._paint_names(painter, stops, 2 * y)

    def _paint_names(self, painter: QPainter, stops: list[float], top: float) -> None:
        """Paints the phases' names, or only the present one if they would touch."""
        colours, present, boxes = theme.colours(), self._stages[self.place].kind, {}
        painter.setFont(theme.font(11, strong=True))
        for kind, group in groupby(zip(self._stages, stops, strict=True), lambda each: each[0].kind):
            xs, width = [x for _, x in group], painter.fontMetrics().horizontalAdvance(tr(NAMES[kind])) + 2
            left = min(max((xs[0] + xs[-1] - width) / 2, 0), self.width() - width)
            boxes[kind] = QRectF(left, top, width, self.height() - top)
        touch = any(first.intersects(second) for first, second in pairwise(boxes.values()))
        for kind in [present] if touch else boxes:
            painter.setFont(theme.font(11, kind == present))
            painter.setPen(colours.text if kind == present else colours.muted)
            painter.drawText(boxes[kind], Qt.AlignmentFlag.AlignCenter, tr(NAMES[kind]))
