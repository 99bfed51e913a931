"""Qt's PDF writer, set up for pictures and for A4 pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter

from nnplayground.system.files import replacing

DOTS_PER_INCH = 96  # of the screen's pixels, in which everything is laid out
MARGIN_MILLIMETRES = 18


@contextmanager
def buffer_for(path: Path) -> Iterator[QBuffer]:
    """Yields a buffer for Qt to write into, which replaces the file once all of it is there."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    yield buffer
    with replacing(path) as file:
        file.write(buffer.data().data())


def pdf_writer(buffer: QBuffer, title: str, size: QPageSize, margin_millimetres: float = 0) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF(*[margin_millimetres] * 4), QPageLayout.Unit.Millimeter)
    return writer


@contextmanager
def a4_pages(path: Path, title: str) -> Iterator[QPdfWriter]:
    with buffer_for(path) as buffer:
        yield pdf_writer(buffer, title, QPageSize(QPageSize.PageSizeId.A4), MARGIN_MILLIMETRES)
