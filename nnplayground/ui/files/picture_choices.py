"""The import preview's part for pictures: drawings or photos, their size, and what the network will get."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Dataset
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.charts.pictures import draw_picture
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, Choice, Segments, column, label, row
from nnplayground.ui.widgets.picture import Picture

SIZES = (16, 24, 28, 32, 48, 64)


class Samples(Picture):
    """A line of a data set's pictures, taken from each class in turn."""

    dataset: Dataset | None = None

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (dataset := self.dataset) is None:
            return
        line, gap = theme.px(20), theme.GRID
        side, classes = box.height() - line, dataset.schema.classes
        labels = dataset.labels if classes else np.zeros(len(dataset), np.intp)
        count = int((box.width() + gap) // (side + gap))
        by_class = [np.flatnonzero(labels == each) for each in range(min(labels.max() + 1, count))]
        rows = [each[turn] for turn in range(count) for each in by_class if turn < len(each)][:count]
        pitch = (box.width() - side) // max(count - 1, 1)
        painter.setFont(theme.font(11))
        for place, stored in enumerate(sorted(rows, key=lambda stored: labels[stored])):
            tile = QRectF(box.left() + place * pitch, box.top(), side, side)
            draw_picture(painter, tile, dataset.schema.picture, dataset.inputs[stored])
            painter.setPen(theme.colours().border)
            painter.drawRect(tile.adjusted(0, 0, -1, -1))
            name = classes[labels[stored]] if classes else ""
            write(
                painter, QRectF(tile.left(), tile.bottom(), side, line), name, theme.colours().muted, CENTRE
            )


class PictureChoices(QWidget):
    """`read` hears the user's choice as the options `read_as` and `image_size`."""

    def __init__(self, read: Callable[..., object], side: int) -> None:
        super().__init__()
        self.kind = Segments(
            {
                "drawings": (tr("Drawings"), tr("Keep only the ink, cropped, as on the canvas.")),
                "photos": (tr("Photos"), tr("Keep the colours and the whole frame.")),
            },
            lambda kind: read(read_as=kind, image_size=None),
        )
        self.sizes = Choice(
            tr("Image size"),
            tr("Larger photos show more detail, and take longer to learn. It is --image-size."),
            {},
            lambda size: read(read_as="photos", image_size=int(size)),
        )
        self.sizes.setMinimumContentsLength(7)
        self.samples = Samples(tr("Samples"), "previewPictures", tr("What the network will get."))
        self.samples.setFixedHeight(theme.px(side + 20))
        self.kind.setObjectName("previewKind")
        self.sizes.setObjectName("previewSize")
        choices = row(label(tr("The network gets"), "muted"), self.kind, self.sizes, STRETCH)
        self.setLayout(column(choices, self.samples))
        self.kind.show_value("photos")  # if they were too many to read, a smaller size is on offer

    def show_dataset(self, dataset: Dataset | None) -> None:
        """Shows how that data was read. Without any, the choices stay as the user left them."""
        picture = dataset.schema.input.picture if dataset is not None else None
        self.samples.dataset = dataset if picture else None
        self.samples.update()
        if picture:
            self.kind.show_value("drawings" if picture.can_be_drawn else "photos")
        sizes = sorted({*SIZES, *([picture.width] if picture else [])})
        self.sizes.set_options({str(size): f"{size}×{size}" for size in sizes})
        self.sizes.show_value(str(picture.width) if picture else "")
        self.sizes.setVisible(self.kind.value == "photos")
