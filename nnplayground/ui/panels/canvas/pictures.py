"""Pictures on their way between Qt and Pillow, and the small ones under the canvas."""

from PIL import Image
from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QSizePolicy

from nnplayground.data.dataset import IMAGE_SIDE
from nnplayground.ui import theme
from nnplayground.ui.widgets.picture import Picture

CAPTION = 15
SIDE = 4 * IMAGE_SIDE + 2  # only the caption grows in presentation mode, where height is scarce


def from_qt(image: QImage) -> Image.Image:
    rgba = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (rgba.width(), rgba.height()), bytes(rgba.constBits()))


def to_qt(rgb: Image.Image) -> QImage:
    pixels = rgb.tobytes()
    return QImage(pixels, rgb.width, rgb.height, 3 * rgb.width, QImage.Format.Format_RGB888).copy()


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
        painter.setFont(theme.font(11))
        widths = [painter.fontMetrics().horizontalAdvance(text) for text, _ in self._caption]
        x = (side - sum(widths)) // 2
        for (text, colour), width in zip(self._caption, widths, strict=True):
            painter.setPen(getattr(colours, colour))
            painter.drawText(x, side + theme.px(CAPTION - 3), text)
            x += width
