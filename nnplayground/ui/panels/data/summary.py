"""The present data set at a glance: a button with its picture, and a bar of how its rows are split."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS, Part
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.charts.painting import write
from nnplayground.ui.panels.data.thumbnails import SIDE, icon_thumbnail, thumbnail
from nnplayground.ui.text import plain_tip
from nnplayground.ui.widgets.controls import explain


class DataButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("chooseData")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.show_data(None)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(160), theme.px(SIDE + 12))

    def show_data(self, data: PreparedData | None) -> None:
        ratio = self.devicePixelRatioF()
        notes: tuple[str, ...] = ()
        if data is None:
            self._picture, self.lines = icon_thumbnail("plus", ratio), [tr("No data"), tr("Choose a set")]
        else:
            dataset, classes, notes = data.dataset, len(data.schema.classes), data.dataset.notes[:8]
            self._picture = thumbnail(dataset, ratio)
            self.lines = [
                dataset.title,
                (tr("1 row") if len(dataset) == 1 else tr("{count:,} rows").format(count=len(dataset))),
                tr("{count:,} classes").format(count=classes) if classes else tr("regression"),
            ]
        advice = tr("Click to choose other data. The hidden layers are kept.")
        explain(self, tr("Choose data"), "\n".join((", ".join(self.lines), *notes, advice)))
        self.updateGeometry()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, left, line = theme.colours(), theme.px(SIDE + 14), theme.px(16)
        with QPainter(self) as painter:
            painter.drawPixmap(theme.px(6), theme.px(6), self._picture)
            chevron = theme.px(16)
            corner = self.width() - chevron - 4, (self.height() - chevron) // 2
            theme.icon("chevron-down").paint(painter, *corner, chevron, chevron)
            top = (self.height() - line * len(self.lines)) / 2
            for index, text in enumerate(self.lines):
                painter.setFont(theme.font(11) if index else theme.font(strong=True))
                box = QRectF(left, top + index * line, self.width() - left - 6, line)
                write(painter, box, text, colours.muted if index else colours.text)


class SplitBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rowCounts")
        self.counts: dict[Part, int] = {}

    def show_data(self, data: PreparedData) -> None:
        self.counts = {part: len(data.rows[part]) for part in PARTS if len(data.rows[part])}
        self.setAccessibleName(", ".join(f"{n:,} {part_name(part)}" for part, n in self.counts.items()))
        tip = tr("Training rows teach, validation rows steer early stopping, and test rows only judge.")
        self.setToolTip(plain_tip(tip))
        self.setFixedHeight(theme.px(38))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, total, gap = theme.colours(), sum(self.counts.values()), 2
        room, left = self.width() - gap * (len(self.counts) - 1), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for part, count in self.counts.items():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colours.of_part(part))
                painter.drawRoundedRect(QRectF(left, 0, room * count / total, 4), 2, 2)
                left += room * count / total + gap
                for text, font, base in (
                    (f"{count:,}", theme.font(12, strong=True), 20),
                    (part_name(part), theme.font(11), 34),
                ):
                    spare = self.width() - QFontMetrics(font).horizontalAdvance(text)
                    painter.setFont(font)
                    painter.setPen(colours.of_part(part) if base == 20 else QColor(colours.muted))
                    painter.drawText(QPointF(spare * PARTS.index(part) / 2, theme.px(base)), text)
