"""The diagram and the plots as SVG, PDF and PNG, or on the clipboard."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPicture,
    QRegion,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.engine.inference import Trace
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram.picture import diagram_size, paint_diagram
from nnplayground.ui.files.pdf import DOTS_PER_INCH, buffer_for, pdf_writer
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.picture import exporting

MARGIN = theme.GRID
RASTER_SCALE = 4
LONGEST_RASTER_SIDE = 6000
METRES_PER_INCH = 0.0254
NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True)
class Drawable:
    name: str
    size: QSize
    paint: Callable[[QPainter], object]


def diagram_picture(
    now: Checkpoint, trace: Trace | None = None, signals: bool | None = None, head: int | None = None
) -> Drawable:
    size = diagram_size(now)
    return Drawable(
        tr("Diagram"), size, lambda painter: paint_diagram(painter, size, now, trace, signals, head)
    )


def widget_picture(widget: QWidget) -> Drawable:
    """A widget as a drawable picture, named by its property "picture"."""
    size = widget.size() + QSize(2 * MARGIN, 2 * MARGIN)
    return Drawable(str(widget.property("picture")), size, partial(_paint_widget, widget))


def save_picture(picture: Drawable, path: Path, scale: float | None = None) -> None:
    """Writes the picture in the format that the ending names, or as a PNG of that `scale`."""
    with buffer_for(path) as buffer:
        _png(picture, buffer, scale) if scale else KINDS[path.suffix.lower()][1](picture, buffer)


def copy_picture(picture: Drawable) -> None:
    QGuiApplication.clipboard().setImage(raster(picture))


def raster(picture: Drawable, scale: float = RASTER_SCALE, as_on_screen: bool = False) -> QImage:
    """The picture as an image. `as_on_screen` is quicker, but shows any hover and selection marks."""
    scale = min(scale, LONGEST_RASTER_SIDE / max(picture.size.width(), picture.size.height()))
    image = QImage(picture.size * scale, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.colours().card))
    image.setDevicePixelRatio(scale)
    _paint(picture, image, as_on_screen)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(scale * DOTS_PER_INCH / METRES_PER_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _paint(picture: Drawable, device: QPaintDevice, as_on_screen: bool = False) -> None:
    with exporting(not as_on_screen), QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(QRect(QPoint(), picture.size), QColor(theme.colours().card))
        painter.setFont(theme.font())
        picture.paint(painter)


def _paint_widget(widget: QWidget, painter: QPainter) -> None:
    QWidget.render(widget, painter, QPoint(MARGIN, MARGIN), QRegion(), QWidget.RenderFlag.DrawChildren)


def _png(picture: Drawable, buffer: QBuffer, scale: float = RASTER_SCALE) -> None:
    raster(picture, scale).save(buffer, "PNG")  # type: ignore[call-overload]


def _svg(picture: Drawable, buffer: QBuffer) -> None:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the tiny profile cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(DOTS_PER_INCH)
    generator.setSize(picture.size)
    generator.setViewBox(QRect(QPoint(), picture.size))
    generator.setTitle(picture.name)
    generator.setDescription("")
    # Painted directly, the clips would lack each widget's offset, and viewers would cut the charts off.
    _paint(picture, recording := QPicture())
    with QPainter(generator) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(recording.logicalDpiX() / DOTS_PER_INCH, recording.logicalDpiY() / DOTS_PER_INCH)
        recording.play(painter)
    buffer.close()
    family = f'font-family="{theme.font().family()}'.encode()
    others = b', Arial, sans-serif"'  # few readers have the theme's font, and a wider one would be cut off
    buffer.setData(NOT_IN_XML.sub(b" ", buffer.data().data()).replace(family + b'"', family + others))


def _pdf(picture: Drawable, buffer: QBuffer) -> None:
    inches = QSizeF(picture.size) / DOTS_PER_INCH
    page = QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    _paint(picture, pdf_writer(buffer, picture.name, page))


KINDS: dict[str, tuple[str, Callable[[Drawable, QBuffer], None]]] = {
    ".png": (N_("PNG picture"), _png),
    ".svg": (N_("SVG drawing"), _svg),
    ".pdf": (N_("PDF drawing"), _pdf),
}
