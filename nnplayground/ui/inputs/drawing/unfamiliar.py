"""The note that a drawing is unlike the training data, and the training images nearest to it."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.data import specs
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.drawings.familiarity import Familiarity, TrainingImages
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.painting import CENTRE, RIGHT, write
from nnplayground.ui.charts.pictures import picture_image, whole_pixels
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import column, label
from nnplayground.ui.widgets.picture import Picture

NEAREST, GAP, CAPTION = 3, 4, 15


class NearestImages(Picture):
    """A few training images, each over its label."""

    def __init__(self) -> None:
        tip = tr("The training images that are most like yours, with their targets.")
        super().__init__(tr("Nearest training images"), "nearestImages", tip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.familiarity: Familiarity | None = None
        self.classes: tuple[str, ...] = ()
        self.spec: specs.Picture = specs.DRAWING

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours, caption, title = theme.colours(), theme.px(CAPTION), tr("Nearest:")
        painter.setFont(theme.font(11))
        taken = painter.fontMetrics().horizontalAdvance(title) + 2 * GAP
        room = min(self.height() - caption, (self.width() - taken) // NEAREST - GAP)
        side = max(room, specs.DRAWING.width) if room < 2 * self.spec.width else whole_pixels(self.spec, room)
        left = (self.width() + taken - NEAREST * (side + GAP)) // 2
        write(painter, QRect(0, 0, left - 2 * GAP, side), title, colours.muted, RIGHT)
        for each in self.familiarity.nearest if self.familiarity else ():
            painter.drawImage(QRect(left, 0, side, side), picture_image(self.spec, each.pixels))
            painter.setPen(colours.line)
            painter.drawRect(QRectF(left, 0, side, side).adjusted(0.5, 0.5, -0.5, -0.5))
            name = self.classes[int(each.answer)] if self.classes else show(each.answer)
            write(painter, QRect(left - 1, side, side + 2, caption), name, colours.muted, CENTRE)
            left += side + GAP


class Unfamiliar(QWidget):
    def __init__(self, document: Document, ready: Callable[[], object]) -> None:
        """Makes the note. `ready` is called when a verdict that waited for the data to be measured is due."""
        super().__init__()
        self._document, self._ready = document, ready
        self._index: TrainingImages | None = None
        self._judged: tuple[Probe | None, PreparedData | None] = None, None
        self.familiarity: Familiarity | None = None  # of the input, unless that is a stored image
        self.note = label(tr("Unlike anything it was trained on"), "strong", wrap=True)
        self.note.setObjectName("unfamiliarNote")
        self.note.setAlignment(CENTRE)
        self.note.setToolTip(tr("A network must pick one of its classes, so it can be sure and still wrong."))
        self.nearest = NearestImages()
        self.setLayout(column(self.note, self.nearest, spacing=3, stretch={1: 1}))

    @property
    def applies(self) -> bool:
        return self.familiarity is not None and self.familiarity.is_unfamiliar

    def strangeness(self, pixels: Floats) -> float | None:
        """An image's distance from the training images. Above 1, it is unfamiliar."""
        found = self._judge(pixels)
        return None if found is None else found.distance / (found.limit + 1e-9)

    def refresh(self) -> None:
        """Judges the input anew if it or the data has changed, which takes a few milliseconds."""
        data, probe = self._document.checkpoint.data, self._document.view.probe
        assert data is not None
        if self._index is None or not self._index.covers(data):
            self._index = TrainingImages(data)
            self._document.submit(self._index.prepare_job(), self._prepared)
        if probe is not self._judged[0] or data is not self._judged[1]:
            self._judged = probe, data
            is_new = probe is not None and probe.stored_row is None
            self.familiarity = self._judge(probe.row) if probe and is_new else None
        self.nearest.familiarity = self.familiarity
        self.nearest.classes = data.dataset.as_labelled.schema.classes
        self.nearest.spec = data.schema.picture
        self.nearest.update()

    def _judge(self, pixels: Floats) -> Familiarity | None:
        data = self._document.checkpoint.data
        if data is None or self._index is None or not self._index.is_ready:
            return None
        return self._index.judge(pixels, data, NEAREST)

    def _prepared(self, _: None) -> None:
        if self.familiarity is None and self._judged[0] is not None:
            self._judged = None, None
            self._ready()
