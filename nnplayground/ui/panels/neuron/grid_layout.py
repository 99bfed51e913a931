"""Where the two maps and the arithmetic between them lie."""

from typing import Literal, TypeAlias

from PySide6.QtCore import QPointF, QRectF, QSize

from nnplayground.explain.maths.patch import Patch
from nnplayground.ui.style.theme import px

Part: TypeAlias = Literal["sources", "source", "patch", "kernel", "products", "sum", "target"]
Boxes: TypeAlias = dict[Part, QRectF]

SUM_WIDTH, POOLED_WIDTH, GAP, CAPTION = 132, 84, 20, 20
EASY_SIDE, LARGEST_SIDE = 72, 480
THUMBNAILS = 4  # of the source maps, in a strip beside the one shown


def lay_out(patch: Patch, size: QSize) -> Boxes:
    """The parts' boxes: in one row from left to right, or in two where that shows the maps larger."""
    arithmetic: list[Part] = ["patch", "kernel", "products"] if patch.window.weight_count else ["patch"]
    if patch.is_whole:
        return _in_one_row([*arithmetic, "sum"], size)
    parts: list[Part] = ["source", *arithmetic, "sum", "target"]
    if patch.maps_read > 1:
        parts.insert(0, "sources")
    row, rows = _in_one_row(parts, size), _in_two_rows(arithmetic, "sources" in parts, size)
    easy = min(px(EASY_SIDE), row["patch"].width())
    if rows["patch"].width() >= easy and rows["source"].width() > row["source"].width():
        return rows
    for spare in ("sources", "products"):
        if row["patch"].width() < min(px(EASY_SIDE), _tallest(size)):
            parts = [part for part in parts if part != spare]
            row = _in_one_row(parts, size)
    return row


def thumbnails(patch: Patch, strip: QRectF) -> dict[int, QRectF]:
    """The thumbnails' boxes by source map, for the few maps that include the one shown."""
    first = max(min(patch.channel - patch.channel % THUMBNAILS, patch.maps_read - THUMBNAILS), 0)
    side = strip.width() - px(3)
    pitch = (strip.height() - side) / (THUMBNAILS - 1)
    return {
        first + place: QRectF(strip.left() - px(3), round(strip.top() + place * pitch), side, side)
        for place in range(min(patch.maps_read, THUMBNAILS))
    }


def caption_box(box: QRectF) -> QRectF:
    """The room for a caption above the box."""
    return QRectF(box.left() - px(GAP / 2), box.top() - px(CAPTION), box.width() + px(GAP), px(CAPTION))


def cells_in(box: QRectF, side: int, cells: QRectF) -> QRectF:
    """Where those cells lie in a box with `side` cells across."""
    cell = box.width() / side
    return QRectF(box.topLeft() + cells.topLeft() * cell, cells.size() * cell)


def cell_at(box: QRectF, side: int, at: QPointF) -> tuple[int, int]:
    """The row and column at that point, in a box with `side` cells across."""
    inside = (at - box.topLeft()) * (side / box.width())
    return min(int(inside.y()), side - 1), min(int(inside.x()), side - 1)


def _tallest(size: QSize) -> int:
    return min(size.height() - px(CAPTION) - 6, px(LARGEST_SIDE))


def _sum_width(parts: list[Part]) -> int:
    return px(SUM_WIDTH if "kernel" in parts else POOLED_WIDTH)


def _in_one_row(parts: list[Part], size: QSize) -> Boxes:
    has_strip = "sources" in parts
    spaced: list[Part] = [part for part in parts if part != "sources"]
    room = size.width() - _sum_width(parts) - px(GAP) * (len(spaced) - 0.5)
    side = int(max(min(room / (len(spaced) - 1 + has_strip / THUMBNAILS), _tallest(size)), 8))
    strip = has_strip * side // THUMBNAILS
    width = strip + side * (len(spaced) - 1) + _sum_width(parts) + px(GAP) * (len(spaced) - 1)
    left, top = (size.width() - width) // 2, (size.height() - side + px(CAPTION)) // 2
    boxes = _side_by_side(spaced, left + strip, top, side)
    if has_strip:
        boxes["sources"] = QRectF(left, top, strip, side)
    return boxes


def _in_two_rows(arithmetic: list[Part], has_strip: bool, size: QSize) -> Boxes:
    """The boxes in two rows: the two maps, and below them the arithmetic that leads between them."""
    width, height = size.width() - px(GAP), size.height() - px(3.5 * CAPTION)
    below = (width - _sum_width(arithmetic)) / len(arithmetic) - px(GAP)
    side = int(min(below, 0.4 * height, px(LARGEST_SIDE / 2)))
    large = int(min((width - 2 * px(GAP)) / (2 + has_strip / THUMBNAILS), height - side, px(LARGEST_SIDE)))
    strip = has_strip * large // THUMBNAILS
    lower = len(arithmetic) * (side + px(GAP)) + _sum_width(arithmetic)
    upper = max(lower, strip + 2 * large + 2 * px(GAP))
    left, top = (size.width() - upper) // 2, (height - large - side) // 2 + px(1.25 * CAPTION)
    boxes = _side_by_side(
        [*arithmetic, "sum"], (size.width() - lower) // 2, top + large + px(2 * CAPTION), side
    )
    boxes["source"] = QRectF(left + strip, top, large, large)
    boxes["target"] = QRectF(left + upper - large, top, large, large)
    if has_strip:
        boxes["sources"] = QRectF(left, top, strip, large)
    return boxes


def _side_by_side(parts: list[Part], left: int, top: int, side: int) -> Boxes:
    boxes: Boxes = {}
    for part in parts:
        width = _sum_width(parts) if part == "sum" else side
        boxes[part] = QRectF(left, top, width, side)
        left += width + px(GAP)
    return boxes
