"""The present data set at a glance: a button with its picture, and how its rows are split."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from nnplayground.base.i18n import N_, ngettext, tr
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS
from nnplayground.ui.charts.painting import write
from nnplayground.ui.panels.data.thumbnails import icon_thumbnail, thumbnail
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip

PICTURE, LONGEST_TITLE = 22, 150
COUNTS = {
    "train": N_("{count:,} training"),
    "validation": N_("{count:,} validation"),
    "test": N_("{count:,} test"),
}


class DataButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("chooseData")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.show_data(None)

    def sizeHint(self) -> QSize:
        text = QFontMetrics(theme.font(strong=True)).horizontalAdvance(self.title)
        return QSize(min(text, theme.px(LONGEST_TITLE)) + theme.px(PICTURE + 36), theme.px(PICTURE + 6))

    def show_data(self, data: PreparedData | None) -> None:
        ratio = self.devicePixelRatioF()
        facts: tuple[str, ...] = ()
        if data is None:
            self._picture, self.title = icon_thumbnail("plus", ratio), tr("Choose data")
        else:
            dataset, classes = data.dataset, len(data.schema.classes)
            self._picture, self.title = thumbnail(dataset, ratio), dataset.title
            rows = ngettext("{count:,} row", "{count:,} rows", len(dataset)).format(count=len(dataset))
            task = ngettext("{count:,} class", "{count:,} classes", classes).format(count=classes)
            numbers = tr("forecast") if data.schema.input.series else tr("regression")
            if data.schema.input.picture:
                rows = ngettext("{count:,} picture", "{count:,} pictures", len(dataset)).format(
                    count=len(dataset)
                )
            elif data.schema.input.sequence:
                rows = ngettext("{count:,} sequence", "{count:,} sequences", len(dataset)).format(
                    count=len(dataset)
                )
            elif data.schema.input.text:
                length = len(dataset.require_windows().corpus.letters) - 1
                rows = ngettext("{count:,} letter", "{count:,} letters", length).format(count=length)
                task = tr("an alphabet of {count:,}").format(count=classes)
            facts = (
                f"{self.title} · {rows} · {task if classes else numbers}",
                *map(str, dataset.notes[:8]),
            )
        advice = tr("Click to choose other data. The hidden layers are kept.")
        set_name_and_tooltip(self, tr("Choose data"), "\n".join((*facts, advice)))
        self.updateGeometry()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        side, chevron = theme.px(PICTURE), theme.px(16)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(theme.px(4), (self.height() - side) // 2, side, side, self._picture)
            corner = self.width() - chevron - 4, (self.height() - chevron) // 2
            theme.icon("chevron-down").paint(painter, *corner, chevron, chevron)
            painter.setFont(theme.font(strong=True))
            box = QRectF(self.rect()).adjusted(side + theme.px(10), 0, -chevron - 4, 0)
            write(painter, box, self.title, theme.colours().text)


def split_text(data: PreparedData) -> str:
    """The parts' sizes as text, such as “120 training · 30 test”. A text's are in lines or letters."""
    sizes, text = {part: len(data.rows[part]) for part in PARTS}, data.schema.input.text
    if text:
        sizes = {p: len(data.pieces[p]) if text.form == "lines" else data.letter_count(p) for p in PARTS}
    parts = [tr(COUNTS[part]).format(count=size) for part, size in sizes.items() if size]
    parts += [tr("in lines") if text.form == "lines" else tr("in letters")] if text else []
    parts += [tr("in order of time")] * data.split.ordered
    return " · ".join(parts + [tr("unscaled")] * (data.can_be_scaled and not data.scaled))
