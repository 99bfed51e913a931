"""What a network has written, as text that can be selected and copied."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from nnplayground.base.i18n import N_, tr
from nnplayground.data.specs.alphabet import END
from nnplayground.explain.inside.writing_samples import Sample, Verdict
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip

# A verdict's tag, and its colour in the theme.
TAGS: dict[Verdict, tuple[str, str]] = {
    "new": (N_("new"), "good"),
    "copied": (N_("copied"), "warning"),
    "right": (N_("right"), "good"),
    "wrong": (N_("wrong"), "bad"),
    "finished": (N_("it ends here"), "muted"),  # or Write would seem to have done nothing
}


class Sheet(QPlainTextEdit):
    """Samples, one under the other. Given letters are muted, copies are tinted, and verdicts are tags."""

    picked = Signal(str, str)  # a clicked sample: its text before that place, and after it
    resized = Signal()

    def __init__(self, object_name: str, name: str, tip: str, tagged: Sequence[Verdict]) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setObjectName(object_name)
        set_name_and_tooltip(self, name, tip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setAcceptDrops(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self.samples: Sequence[Sample] = ()
        self._tagged = tagged
        self._is_prose = False

    def sizeHint(self) -> QSize:
        return QSize(0, self.line_height)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    @property
    def line_height(self) -> int:
        return self.fontMetrics().lineSpacing() + 1

    def set_look(self, is_prose: bool, size: int) -> None:
        self._is_prose = is_prose
        self.setStyleSheet(
            f"QPlainTextEdit {{ background: transparent; border: none; font-size: {theme.px(size)}px; }}"
        )
        self.ensurePolished()
        self.setLineWrapMode(self.LineWrapMode.WidgetWidth if is_prose else self.LineWrapMode.NoWrap)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAsNeeded if is_prose else policy.ScrollBarAlwaysOff)
        self.updateGeometry()
        self.present(self.samples)

    def present(self, samples: Sequence[Sample]) -> None:
        self.samples, colours, scrolled = samples, theme.colours(), self.verticalScrollBar().value()
        given, copied, plain = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        given.setForeground(QColor(colours.muted))
        copied.setBackground(theme.translucent(colours.warning, 0.2))
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        for number, sample in enumerate(samples):
            cursor.insertText(END * bool(number) + sample.text[: sample.given], given)
            done = sample.given
            for stretch in (each for each in sample.copied if each.stop > sample.given):
                cursor.insertText(sample.text[done : stretch.start], plain)
                cursor.insertText(sample.text[max(done, stretch.start) : stretch.stop], copied)
                done = stretch.stop
            cursor.insertText(sample.text[done:], plain)
        cursor.endEditBlock()
        self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()

    def show_end(self) -> None:
        self.moveCursor(QTextCursor.MoveOperation.End)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        cursor = self.textCursor()
        if event.button() == Qt.MouseButton.LeftButton and self.samples and not cursor.hasSelection():
            moves = QTextCursor.MoveOperation
            ends = (moves.Start, moves.End) if self._is_prose else (moves.StartOfBlock, moves.EndOfBlock)
            halves = [QTextCursor(cursor) for _ in ends]
            for half, end in zip(halves, ends, strict=True):
                half.movePosition(end, QTextCursor.MoveMode.KeepAnchor)
            self.picked.emit(*(half.selectedText().replace("\u2029", END) for half in halves))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, block = theme.colours(), self.document().firstBlock()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(10, strong=True))
            for sample in self.samples:
                if sample.verdict in self._tagged:
                    word, ink = tr(TAGS[sample.verdict][0]), getattr(colours, TAGS[sample.verdict][1])
                    line = self.blockBoundingGeometry(block).translated(self.contentOffset())
                    tag = QRectF(
                        0, 0, painter.fontMetrics().horizontalAdvance(word) + theme.px(10), theme.px(15)
                    )
                    end = line.left() + self.fontMetrics().horizontalAdvance(block.text()) + theme.px(8)
                    left = min(end, self.viewport().width() - tag.width())
                    tag.moveTopLeft(QPointF(left, line.top() + (self.line_height - tag.height()) / 2))
                    painter.setPen(Qt.PenStyle.NoPen)
                    for fill in QColor(colours.card), theme.translucent(ink, 0.14):
                        painter.setBrush(fill)
                        painter.drawRoundedRect(tag, 4, 4)
                    write(painter, tag, word, ink, CENTRE)
                block = block.next()
