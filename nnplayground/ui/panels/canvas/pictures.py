"""Pictures on their way in from the clipboard, and the small ones under the canvas."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QSizePolicy

from nnplayground.data.dataset import IMAGE_SIDE
from nnplayground.ui import theme
from nnplayground.ui.widgets.picture import Picture

LONGEST_SIDE = 1024
CAPTION = 15
SIDE = 4 * IMAGE_SIDE + 2  # only the caption grows in presentation mode, where height is scarce


def flattened(image: QImage) -> QImage:
    """Opaque, and no larger than reading needs. What is transparent becomes the paper that suits the ink."""
    if max(image.width(), image.height()) > LONGEST_SIDE:
        keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(LONGEST_SIDE, LONGEST_SIDE, keep, smooth)
    on_black, on_white = (_on(image, paper) for paper in (Qt.GlobalColor.black, Qt.GlobalColor.white))
    dark, light = greys_of(on_black), greys_of(on_white)
    opaque = dark[light - dark < 8]
    if opaque.size and np.ptp(opaque) > 96:
        # What is opaque holds both ink and paper, so the rest should look like that paper.
        return on_white if np.median(opaque) > 127 else on_black
    return on_black if dark.std() > light.std() else on_white


def _on(image: QImage, paper: Qt.GlobalColor) -> QImage:
    sheet = QImage(image.size(), QImage.Format.Format_RGB32)
    sheet.fill(paper)
    with QPainter(sheet) as painter:
        painter.drawImage(sheet.rect(), image)
    return sheet


def greys_of(opaque: QImage) -> NDArray[np.float32]:
    """From 0 to 255."""
    colours = opaque.convertToFormat(QImage.Format.Format_RGBX8888)
    channels = np.frombuffer(colours.constBits(), np.uint8).reshape(opaque.height(), opaque.width(), 4)
    return np.asarray(channels[..., :3].mean(axis=2, dtype=np.float32))


class Thumbnail(Picture):
    """A 16×16 image with sharp pixels, over a caption."""

    def __init__(self, name: str, title: str, tip: str, caption: tuple[tuple[str, str], ...]) -> None:
        """`caption` is pieces of text, each with the name of a theme colour."""
        super().__init__(title, name, tip)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.image: QImage | None = None
        self._caption = caption

    def sizeHint(self) -> QSize:
        return QSize(theme.px(SIDE), SIDE + theme.px(CAPTION))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def show_image(self, image: QImage | None) -> None:
        self.image = image
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        colours, side = theme.colours(), SIDE
        painter.translate((self.width() - side) // 2, 0)
        painter.fillRect(0, 0, side, side, colours.field)
        if self.image is not None:
            painter.drawImage(QRect(1, 1, side - 2, side - 2), self.image)
        painter.setPen(colours.line)
        painter.drawRect(0, 0, side - 1, side - 1)
        painter.setFont(theme.font(10))
        widths = [painter.fontMetrics().horizontalAdvance(text) for text, _ in self._caption]
        x = (side - sum(widths)) // 2
        for (text, colour), width in zip(self._caption, widths, strict=True):
            painter.setPen(getattr(colours, colour))
            painter.drawText(x, side + theme.px(CAPTION - 3), text)
            x += width
