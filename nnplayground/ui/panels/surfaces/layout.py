"""Where each stage, its words and each of its pictures go."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QStaticText, QTextOption, QTransform

from nnplayground.explain.surfaces.neurons import Surface
from nnplayground.explain.surfaces.walk import WalkStage
from nnplayground.explain.surfaces.warp import Cloud
from nnplayground.ui.style import theme

GAP = 12
PICTURE_SHAPE = 1.1  # width over height
LARGE_FROM = 200  # pictures this wide get larger words
ONE_LINE_FROM = 84  # labels of narrower pictures take two lines
SLACK = 1.5  # a picture's room is at most this many times as wide as it needs


@dataclass(frozen=True, eq=False)
class Tile:
    room: QRectF
    picture: Surface | Cloud
    labelled: bool = False  # a picture alone in its stage has its label in the title


class Arrangement:
    """Pictures of one size, in one row or two, whichever makes them larger."""

    def __init__(self, stages: Sequence[WalkStage[Surface | Cloud]], size: QSize) -> None:
        self.tiles: list[Tile] = []
        self.rooms: list[QRectF] = []  # one for each stage
        self.captions: list[QStaticText] = []
        self.text_size, self.line, self.caption_height = 11, 0, 0.0
        self.label_lines = 0
        if not stages:
            return
        gap, counts = theme.px(GAP), [max(len(stage.pictures), 1) for stage in stages]

        def across(rows: list[range]) -> float:
            return min((size.width() - gap * len(row)) / sum(counts[n] for n in row) for row in rows)

        def fitting(rows: list[range]) -> float:
            return min(across(rows), (size.height() / len(rows) - theme.px(64)) * PICTURE_SHAPE)

        count = len(stages)
        rows = max([[range(count)], *([range(n), range(n, count)] for n in range(1, count))], key=fitting)
        self.text_size = 13 if fitting(rows) >= theme.px(LARGE_FROM) else 11
        self.line = theme.px(self.text_size + 5)
        width = max(min(across(rows), max(SLACK * fitting(rows), theme.px(200))), 8)
        self.captions = [
            _caption(stage.caption, self.text_size, int(width * pictures + gap / 2), theme.px(100))
            for stage, pictures in zip(stages, counts, strict=True)
        ]
        pitch = size.height() / len(rows)
        self.caption_height = min(max(each.size().height() for each in self.captions), pitch / 2)
        self.label_lines = (max(counts) > 1) * (1 + (width < theme.px(ONE_LINE_FROM)))
        words = self.line * (1 + self.label_lines) + self.caption_height
        height = min(pitch - gap * (len(rows) - 1), words + width)
        for level, row in enumerate(rows):
            x = (size.width() + gap - sum(counts[n] * width + gap for n in row)) / 2
            for n in row:
                room = QRectF(x, level * pitch + (pitch - height) / 2, counts[n] * width, height)
                above = self.line * (1 + self.label_lines * (counts[n] == 1))  # level with labelled pictures
                first = QRectF(x, room.top() + above, width, max(height - above - self.caption_height, 8))
                self.rooms.append(room)
                self.tiles += [
                    Tile(first.translated(place * width, 0), picture, counts[n] > 1)
                    for place, picture in enumerate(stages[n].pictures)
                ]
                x += room.width() + gap


@lru_cache(maxsize=32)
def _caption(text: str, size: int, width: int, zoom: int) -> QStaticText:
    caption = QStaticText(text)
    caption.setTextFormat(Qt.TextFormat.PlainText)
    caption.setTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
    caption.setTextWidth(width)
    caption.prepare(QTransform(), theme.font(size))
    return caption
