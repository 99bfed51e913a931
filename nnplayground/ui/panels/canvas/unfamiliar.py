"""The note that a drawing is unlike the training data, and the training images nearest to it."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QWidget

from nnplayground.data.dataset import IMAGE_SIDE
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.familiarity import Familiarity, TrainingImages
from nnplayground.explain.numbers import show
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.marks import digit_image
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.widgets.controls import row
from nnplayground.ui.widgets.picture import Picture

NEAREST, SIDE, GAP, CAPTION = 3, 2 * IMAGE_SIDE, 4, 15


class NearestImages(Picture):
    """A few training images, each over its label."""

    def __init__(self) -> None:
        tip = tr("The training images that are most like yours, with their labels.")
        super().__init__(tr("Nearest training images"), "nearestImages", tip)
        self.setFixedSize(NEAREST * (SIDE + GAP), SIDE + theme.px(CAPTION))
        self.familiarity: Familiarity | None = None
        self.classes: tuple[str, ...] = ()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(theme.font(11))
        for place, each in enumerate(self.familiarity.nearest if self.familiarity else ()):
            left = place * (SIDE + GAP)
            painter.drawImage(QRect(left, 0, SIDE, SIDE), digit_image(each.pixels))
            label = self.classes[int(each.answer)] if self.classes else show(each.answer)
            under = QRectF(QPointF(left, SIDE), QPointF(left + SIDE, box.bottom()))
            write(painter, under, label, theme.colours().muted, CENTRE)


class Unfamiliar(QWidget):
    """Its room is kept while it says nothing, so that the canvas never moves under the pen."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._index: TrainingImages | None = None
        self._judged: tuple[Probe | None, PreparedData | None] = None, None
        self.familiarity: Familiarity | None = None  # of the probe, unless that is a stored image
        self.note = QLabel(tr("Unlike anything it was trained on.\nThe nearest images:"), wordWrap=True)
        self.note.setObjectName("unfamiliarNote")
        self.note.setProperty("role", "problem")
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.note.setToolTip(tr("A network must pick one of its classes, so it can be sure and still wrong."))
        self.nearest = NearestImages()
        self.setLayout(row(self.note, self.nearest, stretch={0: 1}))
        self.setFixedHeight(self.nearest.height())

    def refresh(self) -> None:
        """Takes a few milliseconds, and nothing while the probe and the data stay the same."""
        data, probe = self._document.checkpoint.data, self._document.view.probe
        assert data is not None
        if self._index is None or not self._index.covers(data):
            self._index = TrainingImages(data)
            self._document.submit(self._index.prepare_job(), lambda _: None)
        if probe is not self._judged[0] or data is not self._judged[1]:
            self._judged, self.familiarity = (probe, data), None
            if probe is not None and probe.stored_row is None:
                self.familiarity = self._index.judge(probe.row, data, NEAREST)
        self.nearest.familiarity, self.nearest.classes = self.familiarity, data.schema.classes
        self.nearest.update()
        for widget in self.note, self.nearest:
            widget.setVisible(self.familiarity is not None and self.familiarity.is_unfamiliar)
