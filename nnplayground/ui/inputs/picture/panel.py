"""The input for pictures that cannot be drawn: a stored one or the user's photo, and the answer to it."""

from functools import partial

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data import specs
from nnplayground.data.dataset import Floats
from nnplayground.data.images.photos import read_photo
from nnplayground.data.images.picture_files import PHOTO_SIDE, flatten_photo
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.ui.charts.pictures import draw_picture
from nnplayground.ui.inputs.drawing.pictures import from_qt, to_qt
from nnplayground.ui.inputs.row.sample import SamplePanel
from nnplayground.ui.widgets.controls import MenuButton, column, row
from nnplayground.ui.widgets.picture import Picture
from nnplayground.ui.widgets.readout import Readout


class PictureView(Picture):
    shown: tuple[specs.Picture, Floats] | None = None

    @property
    def room(self) -> QRectF:
        return QRectF(self.rect())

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
        self._hint = Readout("muted")
        self._hint.setText(tr("Drop or paste a photo of your own"))
        self._hint.set_short_text(tr("Drop a photo here"))
        self.photos = MenuButton(tr("Your photos"), tr("Go back to a photo that you dropped or pasted."))
        self.photos.setObjectName("ownPhotos")
        self.photos.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.photos.setText(f"{self.photos.text()} ▾")
        self.photos.hide()
        below = row(self._hint, self.photos, stretch={0: 1})
        self.setLayout(column(self.heading, self.picture, below, spacing=4, stretch={1: 1}))

    def show_picture(self, image: QImage | Image.Image) -> None:
        """Makes a photo the input, and lists it, since a pasted one may exist nowhere else."""
        if isinstance(image, QImage):
            if image.isNull():
                raise PlaygroundError(tr("That is not a file, a picture or a table."))
            image = from_qt(image)
        photo = flatten_photo(image)
        photo.thumbnail((2 * PHOTO_SIDE, 2 * PHOTO_SIDE))
        menu = self.photos.menu()
        name = tr("Photo {number}").format(number=len(menu.actions()) + 1)
        entry = menu.addAction(QIcon(QPixmap.fromImage(to_qt(photo))), name, partial(self._look_at, photo))
        entry.setIconVisibleInMenu(True)
        self.photos.show()
        self._look_at(photo)

    def _look_at(self, photo: Image.Image) -> None:
        self.document.view.set_probe(Probe(read_photo(photo, self.document.checkpoint.schema.picture)))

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
