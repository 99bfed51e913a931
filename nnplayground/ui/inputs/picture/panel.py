"""The input for pictures that cannot be drawn: one of the stored ones, and the answer to it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnplayground.base.i18n import tr
from nnplayground.data import specs
from nnplayground.data.dataset import Floats
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.ui.charts.pictures import draw_picture
from nnplayground.ui.inputs.row.sample import CORNER, SamplePanel
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import column
from nnplayground.ui.widgets.picture import Picture


class PictureView(Picture):
    shown: tuple[specs.Picture, Floats] | None = None

    @property
    def room(self) -> QRectF:
        """The picture's room: all but a strip as high as the heading, so that it is centred in its card."""
        return QRectF(self.rect()).adjusted(0, 0, 0, -px(CORNER))

    def present(self, picture: specs.Picture, values: Floats) -> None:
        self.shown = picture, values
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.shown is not None:
            draw_picture(painter, self.room, *self.shown)


class PicturePanel(SamplePanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.picture = PictureView(
            tr("Picture"), "inputPicture", tr("The picture that the network is looking at.")
        )
        self.redrawn = PictureView(tr("Reconstruction"), "redrawnPicture", tr("The outputs as a picture."))
        self.answer_column.addWidget(self.redrawn, 4)
        self.setLayout(column(self.heading, self.picture, spacing=4, stretch={1: 1}))

    def arrange(self) -> None:
        super().arrange()
        self.redrawn.setVisible(self.document.checkpoint.schema.reconstructs)

    def show_input(self, probe: Probe) -> None:
        self.picture.present(self.document.checkpoint.schema.picture, probe.row)

    def show_answer(self, probe: Probe, outputs: Floats) -> None:
        schema = self.document.checkpoint.schema
        if schema.reconstructs:
            self.redrawn.present(schema.picture, outputs)
        else:
            super().show_answer(probe, outputs)
