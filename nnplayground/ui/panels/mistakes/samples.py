"""A list of samples: pictures as they look, and other rows as their values."""

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nnplayground.base.i18n import tr
from nnplayground.explain.evaluation.mistakes import Review, row_in_words
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.ui.charts.painting import CENTRE, RIGHT, thin_pen, write
from nnplayground.ui.charts.pictures import draw_picture
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import set_name_and_tooltip

Index = QModelIndex | QPersistentModelIndex
FEATURES_LISTED = 16


class _Samples(QAbstractListModel):
    review: Review | None = None
    places: tuple[int, ...] = ()  # in the review's arrays

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.places)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        roles = Qt.ItemDataRole
        if self.review is None or role not in (roles.ToolTipRole, roles.AccessibleTextRole):
            return None
        place = self.places[index.row()]
        actual, said, detail = _verdict(self.review, place)
        lines = [
            tr("Target: {answer}").format(answer=actual),
            tr("The network says: {said} ({detail})").format(said=said, detail=detail),
        ]
        text = "\n".join([*lines, *_values(self.review, place)])
        return plain_tip(text) if role == roles.ToolTipRole else text


class SampleList(QListView):
    picked = Signal(int)  # a row of the data set

    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True, resizeMode=QListView.ResizeMode.Adjust)
        self.setObjectName("mistakeList")
        set_name_and_tooltip(
            self, tr("Samples"), tr("The worst come first. Click one, or press Enter on it, to try it.")
        )
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setMinimumSize(px(80), px(40))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.probed_row: int | None = None
        self.samples = _Samples(self)
        self.setModel(self.samples)
        self.setItemDelegate(_Painter(self))
        self.pressed.connect(self._pick)  # while training, the list may have changed by the release
        self.activated.connect(self._pick)

    @property
    def picture_side(self) -> int:
        """The pictures' side: larger in a tall list, but independent of the count, which keeps changing."""
        review = self.samples.review
        least = 2 if review is None or review.data.schema.input.can_be_drawn else 4
        return px(16) * min(max(self.height() // px(170), least), 6)

    @property
    def caption_lines(self) -> int:
        """Two where the names of classes are too long to share a line."""
        classes = self.samples.review.data.schema.classes if self.samples.review else ()
        return 1 + any(len(name) > 2 for name in classes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()

    def present(self, review: Review | None, places: list[int]) -> None:
        pictures = review is not None and review.data.schema.input.picture is not None
        if pictures != self.isWrapping():
            self.setWrapping(pictures)
            self.setFlow(QListView.Flow.LeftToRight if pictures else QListView.Flow.TopToBottom)
        current = self.currentIndex().row()
        self.samples.beginResetModel()
        self.samples.review, self.samples.places = review, tuple(places)
        self.samples.endResetModel()
        if self.hasFocus():  # training must not take the keyboard's place away
            self.setCurrentIndex(self.samples.index(min(current, len(places) - 1)))

    def _pick(self, index: QModelIndex) -> None:
        if self.samples.review is not None:
            self.picked.emit(int(self.samples.review.rows[self.samples.places[index.row()]]))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: SampleList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        side, caption = self._view.picture_side, px(6 + 16 * self._view.caption_lines)
        return QSize(side + px(16), side + caption) if self._view.isWrapping() else QSize(1, px(34))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        review, colours = self._view.samples.review, theme.colours()
        if review is None:
            return
        place = self._view.samples.places[index.row()]
        box = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5)
        probed = review.rows[place] == self._view.probed_row
        focused = option.state & QStyle.StateFlag.State_HasFocus
        if probed or focused:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(thin_pen(colours.accent if focused else colours.accent_soft))
            painter.setBrush(QColor(colours.accent_soft if probed else colours.card))
            painter.drawRoundedRect(box, 4, 4)
        actual, said, detail = _verdict(review, place)
        verdict = f"{actual} → {said}"
        painter.setFont(theme.font(11))
        if self._view.isWrapping():
            side = self._view.picture_side
            picture = QRectF(option.rect.left() + px(8), option.rect.top() + px(4), side, side)
            draw_picture(
                painter, picture, review.data.schema.picture, review.data.dataset.inputs[review.rows[place]]
            )
            lines = [verdict] if self._view.caption_lines == 1 else [actual, f"→ {said}"]
            painter.setFont(theme.font(13 if side > px(48 * len(lines)) else 11))
            for number, text in enumerate(lines):
                line = QRectF(box.left(), picture.bottom() + px(1 + 16 * number), box.width(), px(16))
                write(painter, line, text, colours.muted, CENTRE)
            return
        line = QRectF(box.left() + px(6), box.top() + px(2), box.width() - px(12), px(15))
        write(painter, line, detail, colours.muted, RIGHT)
        room = painter.fontMetrics().horizontalAdvance(detail) + px(8)
        write(painter, line.adjusted(0, 0, -room, 0), verdict, colours.text)
        painter.setFont(theme.font(11))
        write(painter, line.translated(0, px(14)), " · ".join(_values(review, place)), colours.muted)


def _verdict(review: Review, place: int) -> tuple[str, str, str]:
    """The right answer, the network's, and how sure or how far off it was."""
    actual, said, classes = review.actual[place], review.predicted[place], review.data.shown_schema.classes
    if not classes:
        return show(actual, 4), show(said, 4), tr("off by {error}").format(error=show(abs(actual - said)))
    output = review.sureness[place]
    return classes[int(actual)], classes[int(said)], percent(output, 0) if 0 <= output <= 1 else show(output)


def _values(review: Review, place: int) -> list[str]:
    dataset = review.data.dataset
    if (series := dataset.schema.input.series) and (timeline := dataset.timeline):
        return timeline.texts(timeline.times[review.rows[place] + series.window])
    most = 0 if dataset.schema.input.picture else FEATURES_LISTED
    return row_in_words(dataset.shown_schema, dataset.inputs[review.rows[place]], most)
