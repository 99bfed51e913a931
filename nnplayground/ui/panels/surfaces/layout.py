"""Where each stage and each of its pictures goes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize

from nnplayground.explain.surfaces.neurons import Surface
from nnplayground.explain.surfaces.walk import WalkStage
from nnplayground.explain.surfaces.warp import Cloud
from nnplayground.ui import theme

GAP, TITLE, CAPTION, LABEL = 12, 16, 26, 11
PICTURE_SHAPE = 1.2  # width over height


@dataclass(frozen=True, eq=False)
class Tile:
    room: QRectF
    picture: Surface | Cloud
    labelled: bool = False  # a picture alone in its stage has its label in the title


class Arrangement:
    def __init__(self, stages: Sequence[WalkStage[Surface | Cloud]], size: QSize) -> None:
        """In one row or two, whichever gives the larger pictures."""
        self._width, height_in_all, gap = size.width(), size.height(), theme.px(GAP)
        self.tiles: list[Tile] = []
        self.rooms: list[QRectF] = []  # one for each stage
        self.caption_height = 0
        if not stages:
            return
        shares = [_share(stage) for stage in stages]
        narrow = self._width / sum(shares) < theme.px(125) and height_in_all < theme.px(300)
        self.caption_height = theme.px(CAPTION * (1.4 if narrow else 1))
        words = theme.px(TITLE) + self.caption_height

        def picture_width(rows: list[range]) -> float:
            widest = max(sum(shares[index] for index in row) for row in rows)
            return min(self._width / widest - gap, (height_in_all / len(rows) - words) * PICTURE_SHAPE)

        half = len(stages) // 2 or 1
        rows = max([range(len(stages))], [range(half), range(half, len(stages))], key=picture_width)
        height = min(height_in_all / len(rows), words + picture_width(rows) * 1.25)
        for level, row in enumerate(rows):
            widths = self._widths([stages[index] for index in row], picture_width(rows))
            x = (self._width + gap - sum(widths)) / 2
            y = (height_in_all - height * len(rows)) / 2 + level * height
            for index, width in zip(row, widths, strict=True):
                room = QRectF(x, y, width - gap, height - gap / 2 * (level < len(rows) - 1))
                self.rooms.append(room)
                inner = room.adjusted(0, theme.px(TITLE), 0, -self.caption_height)
                self.tiles += _tiled(inner, stages[index].pictures)
                x += width

    def _widths(self, stages: Sequence[WalkStage[Surface | Cloud]], picture_width: float) -> list[float]:
        """Gaps included. Room that single pictures cannot use goes to the stages of several."""
        shares, total = [_share(stage) for stage in stages], self._width + theme.px(GAP)
        least = min(total / sum(shares), picture_width + theme.px(3 * GAP))
        others = [max(len(stage.pictures) - 1, 0) for stage in stages]
        spare = total - least * sum(shares)
        each = min(spare / max(sum(others), 1), least * 0.8)
        rest = min((spare - each * sum(others)) / len(stages), least)
        return [least * share + each * count + rest for share, count in zip(shares, others, strict=True)]


def _share(stage: WalkStage[Surface | Cloud]) -> float:
    return 1.0 if len(stage.pictures) < 3 else 1.3


def _tiled(room: QRectF, pictures: Sequence[Surface | Cloud]) -> list[Tile]:
    count = max(len(pictures), 1)

    def picture_width(columns: int) -> float:
        height = room.height() / math.ceil(count / columns) - theme.px(LABEL)
        return min(room.width() / columns - theme.px(16), height * PICTURE_SHAPE)

    columns = max(range(1, count + 1), key=picture_width)
    levels, width = math.ceil(count / columns), room.width() / columns
    height = min(room.height() / levels, width + theme.px(LABEL) if count > 1 else math.inf)
    first = QRectF(room.left(), room.center().y() - levels * height / 2, width, height)
    return [
        Tile(first.translated(index % columns * width, index // columns * height), each, count > 1)
        for index, each in enumerate(pictures)
    ]
