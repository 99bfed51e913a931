"""Paints a unit's source map, its patch × kernel = products, their sum and its own map."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.specs import Picture
from nnplayground.engine.arrays import Array
from nnplayground.explain.maths.patch import Patch
from nnplayground.ui.charts.number_grid import paint_numbers
from nnplayground.ui.charts.painting import CENTRE, LEFT, RIGHT, write
from nnplayground.ui.charts.pictures import channel_image
from nnplayground.ui.panels.neuron.grid_layout import GAP, Boxes, Part, caption_box, cells_in, thumbnails
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

LARGE_SIDE = 160  # grids of this size get larger text


def paint_captions(painter: QPainter, boxes: Boxes, patch: Patch) -> None:
    """Paints the names above the parts, and the signs between them."""
    colours, is_large = theme.colours(), boxes["patch"].height() > px(LARGE_SIDE)
    painter.setFont(theme.font(13 if is_large else 11))
    captions: dict[Part, str] = {
        "patch": tr("the input") if patch.is_whole else tr("patch"),
        "kernel": tr("weights") if patch.is_whole else tr("kernel"),
        "products": tr("products"),
        "target": tr("output map"),
    }
    signs: dict[Part, str] = {"kernel": "×", "products": "=", "sum": "→"}
    if "source" in boxes:
        captions["source"] = _source_caption(painter, patch, boxes["source"].width() - px(GAP))
    for part in captions.keys() & boxes.keys():
        write(painter, caption_box(boxes[part]), captions[part], colours.muted, CENTRE)
    painter.setFont(theme.font(15))
    for part in signs.keys() & boxes.keys():
        before = QRectF(boxes[part].left() - px(GAP), boxes[part].top(), px(GAP), boxes[part].height())
        write(painter, before, signs[part], colours.muted, CENTRE)
    if patch.maps_read > 1:
        write(painter, caption_box(boxes["source"]).adjusted(px(GAP / 2), 0, 0, 0), "‹", colours.accent, LEFT)
        write(
            painter, caption_box(boxes["source"]).adjusted(0, 0, -px(GAP / 2), 0), "›", colours.accent, RIGHT
        )


def paint_grids(
    painter: QPainter, boxes: Boxes, patch: Patch, marked_term: int | None, picture: Picture | None
) -> None:
    """Paints the patch, the kernel and their products.

    Each keeps its scale of colour while the window slides, so that a faint patch looks faint.
    """
    terms, window = patch.terms, patch.window
    inputs, weights, products = (each[patch.places] for each in (terms.inputs, terms.weights, terms.products))
    reach, strongest = _source_reach(patch), _reach(weights)
    grids: dict[Part, tuple[Array, float]] = {
        "patch": (inputs, reach),
        "kernel": (weights, strongest),
        "products": (products, _reach(products) if patch.is_whole else reach * strongest),
    }
    marked = patch.places == marked_term
    if not window.weight_count and weights.min() < weights.max():
        marked |= weights == weights.max()  # the one input that pooling passes on
    for part in grids.keys() & boxes.keys():
        values, end = grids[part]
        image = _image(values / end, picture if part == "patch" else None, patch.channel)
        paint_numbers(painter, boxes[part], values, image)
        if part == "patch":
            _paint_padded_cells(painter, boxes[part], patch)
        for row, column in np.argwhere(marked).tolist():
            _paint_frame(painter, cells_in(boxes[part], window.kernel, QRectF(column, row, 1, 1)))


def paint_sum(painter: QPainter, box: QRectF, lines: list[tuple[str, str]]) -> QRectF:
    """Paints the lines of the sum, and returns where they stand."""
    colours, size = theme.colours(), 13 if box.height() > px(LARGE_SIDE) else 12
    height = max(min(px(2 * size - 2), box.height() / len(lines)), px(14))
    whole = QRectF(box.left(), box.center().y() - height * len(lines) / 2, box.width(), height * len(lines))
    for place, (name, number) in enumerate(lines):
        line = QRectF(box.left(), whole.top() + place * height, box.width(), height)
        painter.setFont(theme.font(size, strong=place == len(lines) - 1))
        room = line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(number) - 4, 0)
        write(painter, room, name, colours.muted)
        write(painter, line, number, colours.text, RIGHT)
        if place == len(lines) - 2:
            painter.setPen(QColor(colours.border))
            painter.drawLine(QLineF(line.topLeft(), line.topRight()))
    return whole


def paint_sources(
    painter: QPainter, boxes: Boxes, patch: Patch, place: QPointF, picture: Picture | None
) -> None:
    """Paints the source maps with the window on them.

    `place` is the window's column and row in its own map; while it glides, they are not whole.
    """
    colours, window = theme.colours(), patch.window
    (height, width, _), span, padding = window.source_shape, patch.source_span, window.padding
    seen = QRectF(place.x() * window.stride, place.y() * window.stride, window.kernel, window.kernel)
    shares = patch.source_maps / _source_reach(patch)
    small = thumbnails(patch, boxes["sources"]) if "sources" in boxes else {}
    for channel, box in (*small.items(), (patch.channel, boxes["source"])):
        padded = cells_in(box, span, QRectF(0, 0, width + 2 * padding, height + 2 * padding))
        if padding:
            _hatch(painter, padded)
        image = _image(shares[:, :, channel], picture, channel)
        painter.drawImage(cells_in(box, span, QRectF(padding, padding, width, height)), image)
        is_thumbnail = box is not boxes["source"]
        _outline(
            painter, padded, colours.accent if is_thumbnail and channel == patch.channel else colours.border
        )
        frame = cells_in(box, span, seen)
        _outline(painter, frame, colours.text) if is_thumbnail else _paint_frame(painter, frame)
    to = boxes["patch"]
    painter.setPen(QPen(QColor(colours.faint), 1))
    if to.top() > boxes["source"].bottom():
        painter.drawLines(
            [QLineF(frame.bottomLeft(), to.topLeft()), QLineF(frame.bottomRight(), to.topRight())]
        )
    else:
        painter.drawLines(
            [QLineF(frame.topRight(), to.topLeft()), QLineF(frame.bottomRight(), to.bottomLeft())]
        )


def paint_target(
    painter: QPainter, box: QRectF, patch: Patch, place: QPointF, result: QRectF, is_filling: bool
) -> None:
    """Paints the unit's own map.

    While it `is_filling`, the cells after the unit's are empty. A line leads from `result` to the unit.
    """
    colours, (height, width), cell = theme.colours(), patch.target_map.shape, box.width() / patch.target_span
    frame = cells_in(box, patch.target_span, QRectF(place.x(), place.y(), 1, 1))
    box = cells_in(box, patch.target_span, QRectF(0, 0, width, height))
    pixels = colours.signed_pixels(patch.target_map / _reach(patch.target_map))
    if is_filling:
        painter.setPen(QPen(QColor(colours.line), 0))
        across, down = QLineF(box.topLeft(), box.topRight()), QLineF(box.topLeft(), box.bottomLeft())
        painter.drawLines([across.translated(0, step * cell) for step in range(1, height)])
        painter.drawLines([down.translated(step * cell, 0) for step in range(1, width)])
        row, column = patch.position
        pixels.flat[row * width + column + 1 :] = 0  # transparent
    painter.drawImage(box, theme.image_of(pixels))
    _outline(painter, box, colours.border)
    painter.setPen(QPen(QColor(colours.faint), 1))
    if result.top() > box.bottom():
        painter.drawLine(QLineF(result.center().x(), result.top() - 4, frame.center().x(), frame.bottom()))
    else:
        painter.drawLine(
            QLineF(result.right() + 4, result.bottom() - px(10), frame.left(), frame.center().y())
        )
    _paint_frame(painter, frame)


def _image(shares: Array, picture: Picture | None, channel: int) -> QImage:
    """Values in −1…1 in the colours of that picture, if they are its pixels."""
    shares = np.nan_to_num(shares)
    return channel_image(picture, channel, shares) if picture else theme.colours().heat_image(shares)


def _source_caption(painter: QPainter, patch: Patch, room: float) -> str:
    if not patch.window.source:
        return (
            (tr("red"), tr("green"), tr("blue"))[patch.channel] if patch.maps_read == 3 else tr("the input")
        )
    number, count = patch.channel + 1, patch.source_maps.shape[2]
    wordings = (
        tr("{layer}, map {map}").format(layer=patch.source_name, map=number),
        tr("map {number} of {count}").format(number=number, count=count),
    )
    fitting = (each for each in wordings if painter.fontMetrics().horizontalAdvance(each) <= room)
    return next(fitting, f"{number} / {count}")


def _paint_padded_cells(painter: QPainter, box: QRectF, patch: Patch) -> None:
    """Marks the patch's cells that lie on padding. A maximum passes over them, so they get no number."""
    colours, kernel = theme.colours(), patch.window.kernel
    has_numbers = box.width() / kernel >= px(16) and patch.window.counts_padding
    for row, column in np.argwhere(patch.on_padding).tolist():
        cell = cells_in(box, kernel, QRectF(column, row, 1, 1))
        _hatch(painter, cell)
        _outline(painter, cell, colours.border)
        write(painter, cell, "0" * has_numbers, colours.text, CENTRE)


def _source_reach(patch: Patch) -> float:
    """The end of the source's colour scale, which all the maps that are added up share."""
    return _reach(patch.source_maps if patch.maps_read > 1 else patch.source_map)


def _reach(values: Array) -> float:
    return float(np.abs(values).max()) or 1.0


def _hatch(painter: QPainter, box: QRectF) -> None:
    """Marks padding. Any plain colour would pass for a value."""
    colours = theme.colours()
    painter.fillRect(box, QColor(colours.card))
    painter.fillRect(box, QBrush(QColor(colours.border), Qt.BrushStyle.BDiagPattern))


def _outline(painter: QPainter, box: QRectF, colour: str) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(colour), 1))
    painter.drawRect(box)


def _paint_frame(painter: QPainter, frame: QRectF) -> None:
    colours = theme.colours()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((colours.card, 4), (colours.text, 2)):
        painter.setPen(QPen(QColor(colour), width, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(frame)
