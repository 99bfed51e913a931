"""A row of pixels as an image: ink in the page's own colours, and any other picture in its own."""

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from nnplayground.data.dataset import Floats
from nnplayground.data.specs import DRAWING, Picture
from nnplayground.ui.style import theme

TINTS = np.array([[1, 0.35, 0.3], [0.35, 1, 0.4], [0.35, 0.6, 1]])  # pure blue is too dark to show detail


def picture_image(picture: Picture, values: Floats) -> QImage:
    """An image of values in −1…1. Three channels are RGB; any other number is shown as their mean."""
    pixels = np.where(np.isnan(values), 0, values).reshape(picture.shape)
    if picture.can_be_drawn:
        return theme.colours().ink_image(pixels[:, :, 0])
    return colour_image(pixels if picture.channels == 3 else pixels.mean(axis=2, keepdims=True).repeat(3, 2))


def colour_image(rgb: Floats) -> QImage:
    """An image of (height, width, 3) in −1…1. Weights and changes can be shown so too: 0 is grey."""
    red, green, blue = (
        np.rint(127.5 * (np.nan_to_num(rgb).clip(-1, 1) + 1)).astype(np.uint32).transpose(2, 0, 1)
    )
    return theme.image_of(0xFF000000 | red << 16 | green << 8 | blue)


def channel_image(picture: Picture, channel: int, values: Floats) -> QImage:
    """An image of (height, width) values from one of a picture's channels, from black to its colour."""
    if picture.can_be_drawn:
        return theme.colours().ink_image(np.nan_to_num(values))
    tint = TINTS[channel] if picture.channels == 3 else np.ones(3)
    return colour_image((values[:, :, None] + 1) * tint - 1)


def digit_image(values: Floats) -> QImage:
    return picture_image(DRAWING, values)


def fitted(picture: Picture, box: QRectF) -> QRectF:
    """The largest rectangle of the picture's proportions in the middle of the box."""
    place = QRectF(box)
    place.setSize(
        QSizeF(picture.width, picture.height).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    )
    place.moveCenter(box.center())
    return place


def draw_picture(painter: QPainter, box: QRectF, picture: Picture, values: Floats) -> None:
    painter.drawImage(fitted(picture, box), picture_image(picture, values))


def whole_pixels(picture: Picture, room: float) -> int:
    """The largest side within `room` on which all its pixels are equally large; at least its own."""
    longest = max(picture.height, picture.width)
    return max(int(room) // longest, 1) * longest
