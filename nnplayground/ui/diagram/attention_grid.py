"""All of one layer's attention weights, as a grid of numbers for each head. It lies over the diagram."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, qGray

from nnplayground.base.i18n import tr
from nnplayground.ui.diagram.attention_lines import head_colour, shown_heads
from nnplayground.ui.diagram.layout import FOOTER, MARGIN, centred
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_placement import LETTER_LINE
from nnplayground.ui.diagram.strips import LetterLayout
from nnplayground.ui.diagram.text import TO_THE_LEFT, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised

TITLE, LETTERS, PADDING = 26, 16, 10  # heights of the title and of the letters above a grid
LARGEST_CELL, NUMBERED_CELL = 38, 15


@dataclass(frozen=True)
class AttentionGrid:
    scene: DiagramScene
    layer: int
    card: QRectF
    count: int  # of letters
    grids: dict[int, QRectF]  # by head

    @staticmethod
    def of(scene: DiagramScene) -> "AttentionGrid | None":
        """The open grid, if there is one."""
        layout = scene.layout
        if not isinstance(layout, LetterLayout) or scene.trace is None:
            return None
        strip = next(
            (each for each in layout.attending if layout.architecture.layers[each.layer].id == scene.grid),
            None,
        )
        if strip is None:
            return None
        card = QRectF(MARGIN / 2, 1.5, layout.size.width() - MARGIN, layout.size.height() - FOOTER - 2)
        return AttentionGrid.on_card(scene, strip.layer, card)

    @staticmethod
    def on_card(scene: DiagramScene, layer: int, card: QRectF) -> "AttentionGrid":
        """That layer's grid. Its heads stand in as many lines as make the cells largest."""
        room = card.adjusted(PADDING, TITLE, -PADDING, -PADDING / 2)
        heads, count = shown_heads(scene, layer), max(scene.lit_rows(scene.layout.columns[layer]), 1)

        def side_of(across: int) -> float:
            down = -(-len(heads) // across)
            side = min(room.width() / across - LETTERS - PADDING, room.height() / down - 2 * LETTERS)
            return max(min(side, LARGEST_CELL * count), 1)

        across = max(range(len(heads), 0, -1), key=side_of)
        side = side_of(across)
        side -= side % count * (side >= 4 * count)
        width, height = side + LETTERS + PADDING, side + 2 * LETTERS
        whole = centred(
            room.center().x(), room.center().y(), across * width - PADDING, -(-len(heads) // across) * height
        )
        left, top = round(whole.left() + LETTERS), round(whole.top() + 2 * LETTERS)
        grids = {
            head: QRectF(left + n % across * width, top + n // across * height, side, side)
            for n, head in enumerate(heads)
        }
        return AttentionGrid(scene, layer, card, count, grids)

    def trimmed(self) -> "AttentionGrid":
        """The same grid on a card without spare room above and below."""
        spare = min(each.top() for each in self.grids.values()) - self.card.top() - TITLE - 2 * LETTERS
        grids = {head: each.translated(0, -spare) for head, each in self.grids.items()}
        return replace(self, card=self.card.adjusted(0, 0, 0, PADDING / 2 - 2 * spare), grids=grids)

    @property
    def close_button(self) -> QRectF:
        return centred(self.card.right() - 16, self.card.top() + 15, 22, 22)

    def cell(self, head: int, row: int, source: int) -> QRectF:
        grid = self.grids[head]
        size = grid.width() / self.count
        return QRectF(grid.left() + source * size, grid.top() + row * size, size, size)

    def cell_at(self, point: QPointF) -> tuple[int, int, int] | None:
        """The head, the row, and the source row."""
        for head, grid in self.grids.items():
            inside = (point - grid.topLeft()) * (self.count / grid.width())
            if 0 <= inside.x() < int(inside.y()) + 1 and 0 <= inside.y() < self.count:
                return head, int(inside.y()), int(inside.x())
        return None

    def paint(self, painter: QPainter) -> None:
        colours, card = theme.colours(), self.card
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.setBrush(QColor(colours.card))
        painter.drawRoundedRect(card, 8, 8)
        centre = self.close_button.center()
        painter.setPen(QPen(QColor(colours.muted), 1.4, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(centre - way, centre + way) for way in (QPointF(4, 4), QPointF(4, -4))])
        self.paint_contents(painter, marks_focus=True)

    def paint_contents(self, painter: QPainter, marks_focus: bool = False) -> None:
        colours, card = theme.colours(), self.card
        name = capitalised(self.scene.layout.architecture.layer_name(self.layer))
        wordings = (
            tr("{layer}: how much each letter on the left looks at each letter above, in percent"),
            tr("{layer}, in percent"),
        )
        place = QRectF(card.left() + PADDING, card.top() + 4, card.width() - 44, 22)
        write(
            painter,
            place,
            *(each.format(layer=name) for each in wordings),
            colour=colours.text,
            size=12,
            align=TO_THE_LEFT,
        )
        for head in self.grids:
            self._paint_head(painter, head, marks_focus)

    def _paint_head(self, painter: QPainter, head: int, marks_focus: bool) -> None:
        scene, colours, grid = self.scene, theme.colours(), self.grids[head]
        weights, size = scene.attention(self.layer)[head], grid.width() / self.count
        low, high = (np.array(each.getRgb())[:3] for each in (QColor(colours.zero), head_colour(head)))
        mixed = (low + np.sqrt(weights.clip(0, 1))[..., None] * (high - low)).astype(np.uint32)
        pixels = np.asarray(0xFF000000 | mixed[..., 0] << 16 | mixed[..., 1] << 8 | mixed[..., 2])
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(
            grid,
            theme.image_of(
                np.where(np.tri(len(weights)), pixels, QColor(colours.card).rgb()).astype(np.uint32)
            ),
        )
        title = QRectF(grid.left(), grid.top() - 2 * LETTERS, grid.width(), LETTERS)
        write(
            painter,
            title,
            tr("head {number}").format(number=head + 1),
            str(head + 1),
            colour=head_colour(head),
            size=12,
            strong=True,
            align=TO_THE_LEFT,
        )
        seen, focus = (
            size * painter.worldTransform().m11(),
            scene.row_in_focus(scene.layout.columns[self.layer]),
        )
        for row, letter in enumerate(scene.letters[: self.count]) if seen >= LETTER_LINE - 3 else ():
            middle = self.cell(head, row, row).center()
            for x, y in ((grid.left() - LETTERS / 2, middle.y()), (middle.x(), grid.top() - LETTERS / 2)):
                write(painter, centred(x, y, 20, 20), letter, colour=colours.text, size=12, strong=True)
            for source, weight in (
                enumerate(weights[row, : row + 1].tolist()) if seen >= NUMBERED_CELL else ()
            ):
                ink = colours.muted if weight < 0.005 else _ink_on(QColor.fromRgb(int(pixels[row, source])))
                write(
                    painter,
                    self.cell(head, row, source).adjusted(-4, -4, 4, 4),
                    f"{100 * weight:.0f}",
                    colour=ink,
                )
        if marks_focus and focus is not None and focus < self.count:
            painter.setPen(QPen(QColor(colours.text), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.cell(head, focus, 0).united(self.cell(head, focus, focus)))


def _ink_on(fill: QColor) -> str:
    """The colour of text or of paper, whichever differs more from that fill."""
    colours = theme.colours()
    return max(colours.text, colours.card, key=lambda ink: abs(qGray(QColor(ink).rgb()) - qGray(fill.rgb())))
