"""Pictures on their way between Qt and Pillow."""

from PIL import Image
from PySide6.QtGui import QImage


def from_qt(image: QImage) -> Image.Image:
    rgba = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (rgba.width(), rgba.height()), bytes(rgba.constBits()))


def to_qt(rgb: Image.Image) -> QImage:
    pixels = rgb.tobytes()
    return QImage(pixels, rgb.width, rgb.height, 3 * rgb.width, QImage.Format.Format_RGB888).copy()
