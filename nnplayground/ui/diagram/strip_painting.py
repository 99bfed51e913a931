"""Painting a network that reads letters: the letters, their tiles, the blocks and the stream."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import ngettext, tr
from nnplayground.editing.architecture_edits import size_of
from nnplayground.engine.arrays import Array
from nnplayground.engine.layers import PADDING
from nnplayground.explain.notation.numbers import chance, whole
from nnplayground.ui.diagram import attention_lines
from nnplayground.ui.diagram.layout import Column, Control, centred
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_placement import GUESSES, LETTER_LINE, letters_in_a_line
from nnplayground.ui.diagram.strips import STREAM_LANE, Alphabet, LetterLayout, Strip
from nnplayground.ui.diagram.text import TO_THE_LEFT, TO_THE_RIGHT, width_of, write
from nnplayground.ui.style import theme

SOFTENED = 0.85  # of the colours: so many cells at full strength would drown the attention
BAND = 12  # the stream's thickness
ENLARGED_CELL, ENLARGED_WIDTH = 18, 176
Hint = QPainter.RenderHint


def paint_backdrop(painter: QPainter, layout: LetterLayout) -> None:
    """Paints what lies under the tiles and stands still: the blocks, and the stream through them."""
    colours = theme.colours()
    painter.setPen(QPen(theme.translucent(colours.faint, 0.35), 1))
    painter.setBrush(theme.translucent(colours.hover, 0.4))
    for block in layout.blocks:
        painter.drawRoundedRect(layout.frame(block).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
    if not layout.stream:
        return
    y, first, last = layout.top - STREAM_LANE / 2 - 1, layout.stream[0], layout.stream[-1]
    rim = min(3, layout.gap_before(last.layer).width() / 3)
    shape = QPainterPath()
    shape.setFillRule(Qt.FillRule.WindingFill)
    shape.addRect(QRectF(first.x, y - BAND / 2, last.x - first.x, BAND))
    for strip in layout.stream:
        tooth = strip.span().adjusted(-rim, 0, rim, rim)
        tooth.setTop(y - BAND / 2)
        shape.addRoundedRect(tooth, 4, 4)
    painter.fillPath(shape, theme.translucent(colours.faint, 0.28))
    painter.setPen(QPen(QColor(colours.muted), 1.1, c=Qt.PenCapStyle.RoundCap))
    painter.setBrush(QColor(colours.card))
    across, down = QPointF(2.5, 0), QPointF(0, 2.5)
    for source, strip in zip(layout.stream, layout.stream[1:], strict=False):
        plus = QPointF(strip.x, y)
        painter.drawEllipse(plus, 5, 5)
        painter.drawLines([QLineF(plus - across, plus + across), QLineF(plus - down, plus + down)])
        if strip.x - source.x > 30:
            tip = QPointF(strip.x - 11, y)
            painter.drawPolyline([tip - across - down, tip, tip - across + down])
    if (room := layout.stream[1].x - first.x - 20) > 0:
        place = QRectF(first.x, y - 7, room, 14)
        write(painter, place, tr("residual stream"), tr("stream"), colour=colours.muted)


def paint_strips(painter: QPainter, scene: DiagramScene, layout: LetterLayout) -> None:
    """Paints all that follows the input."""
    _paint_lanes(painter, scene, layout)
    attention_lines.paint_lines(painter, scene, layout)
    painter.setRenderHint(Hint.Antialiasing, False)
    for strip in layout.strips[1:]:
        _paint_tiles(painter, scene, strip)
    painter.setRenderHint(Hint.Antialiasing)
    _paint_letters(painter, scene, layout.strips[0])
    if not layout.node_columns:
        _paint_guesses(painter, scene, layout.strips[-1])


def _paint_lanes(painter: QPainter, scene: DiagramScene, layout: LetterLayout) -> None:
    """Joins each tile to those that it reads. The row in focus is darker, and shows a whole window."""
    colours, plain, strong = theme.colours(), [], []
    for source, target in zip(layout.strips, layout.strips[1:], strict=False):
        if target in layout.attending:
            continue
        left, right, lit = source.x + source.half, target.entry, scene.lit_rows(target)
        middles = ((np.arange(lit) + 0.5) * len(source.ys) / len(target.ys)).astype(np.intp)
        starts, ends = source.ys[middles].tolist(), target.ys[:lit].tolist()
        if target.row > target.node:  # or they would be mere hatching
            plain += [QLineF(left, start, right, end) for start, end in zip(starts, ends, strict=True)]
        if (row := scene.row_in_focus(target)) is not None and row < lit:
            first, last = rows_read(layout, target.layer, row, row)
            strong += [QLineF(left, y, right, ends[row]) for y in source.ys[first : last + 1].tolist()]
    for lines, colour in ((plain, colours.border), (strong, colours.muted)):
        painter.setPen(QPen(QColor(colour), 0))
        painter.drawLines(lines)


def rows_read(layout: LetterLayout, layer: int, first: int, last: int) -> tuple[int, int]:
    """The first and last rows of the strip before that those rows read."""
    main = layout.architecture.incoming[layer][0]
    if main.source_shape.channels == 1 or not main.fan_in:
        return 0 if layout.architecture.layers[layer].has("heads") else first, last
    sources = main.sources(np.array([[first], [last]]) * main.target_shape.channels)
    rows = sources[sources != PADDING] // main.source_shape.channels
    return (int(rows.min()), int(rows.max())) if len(rows) else (first, last)


def _tile_pixels(scene: DiagramScene, strip: Strip, values: Array, rows: int) -> np.ndarray:
    """The colours of the first rows' tiles, one below the other. Spare cells are transparent."""
    lit = scene.brightness(values[: rows * strip.channels]).reshape(rows, -1)
    is_answer = strip.layer == scene.layout.architecture.output
    pixels = np.zeros((rows, strip.lines * strip.across), np.uint32)
    pixels[:, : strip.channels] = scene.pixels(lit if is_answer else SOFTENED * lit)
    return pixels.reshape(-1, strip.across)


def _paint_tiles(painter: QPainter, scene: DiagramScene, strip: Strip) -> None:
    colours, values = theme.colours(), scene.lights(strip.layer)
    lit = 0 if values is None else scene.lit_rows(strip)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.translucent(colours.faint, 0.1))
    painter.drawRects(strip.tiles[lit:])
    if values is None or not lit:
        return
    painter.setBrush(Qt.BrushStyle.NoBrush)  # in a PDF, images would take on its opacity
    image = theme.image_of(_tile_pixels(scene, strip, values, lit))
    painter.setRenderHint(
        Hint.SmoothPixmapTransform, strip.across > strip.width * painter.worldTransform().m11()
    )
    if strip.node == strip.row:
        painter.drawImage(strip.span(0, lit - 1), image)
        return
    for row, tile in enumerate(strip.tiles[:lit]):
        painter.drawImage(tile, image, QRectF(0, row * strip.lines, strip.across, strip.lines))


def paint_alphabet(painter: QPainter, scene: DiagramScene, column: Alphabet) -> None:
    """Paints a letter in each node, lit relative to the brightest."""
    colours, values, spec = theme.colours(), scene.lights(column.layer), scene.now.schema.input.letters
    assert spec is not None
    lit = np.zeros(column.channels) if values is None else np.nan_to_num(scene.brightness(values))
    lit = lit if scene.shows_errors else lit / (np.abs(lit).max() or 1)
    for channel, (fill, light) in enumerate(zip(scene.pixels(lit).tolist(), lit.tolist(), strict=True)):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgb(fill))
        painter.drawEllipse(rect := column.rect(channel))
        ink = colours.card if abs(light) > 0.65 else colours.text
        write(
            painter,
            rect.adjusted(0, -3, 0, 2),
            spec.names[channel],
            colour=ink,
            size=12,
            strong=abs(light) > 0.3,
        )


def enlarged_tile(scene: DiagramScene, strip: Strip, unit: int) -> QImage | None:
    """The unit's tile, magnified, with a frame around its cell."""
    values, (row, channel) = scene.lights(strip.layer), divmod(unit, strip.channels)
    if values is None or not strip.layer or row >= scene.lit_rows(strip):
        return None
    pixels = _tile_pixels(scene, strip, values, scene.lit_rows(strip))[row * strip.lines :][: strip.lines]
    cell = theme.px(max(min(ENLARGED_CELL, ENLARGED_WIDTH // max(pixels.shape)), 2))
    image = theme.image_of(pixels.repeat(cell, axis=0).repeat(cell, axis=1)).copy()
    with QPainter(image) as painter:
        line, place = divmod(channel, strip.across)
        painter.setPen(QPen(QColor(theme.colours().text), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(place * cell + 1, line * cell + 1, cell - 2, cell - 2)
    return image


def _paint_letters(painter: QPainter, scene: DiagramScene, strip: Strip) -> None:
    """Writes the input. Where rows are too low for that, one line holds the letters of several."""
    colours, letters, focus = theme.colours(), scene.letters, scene.row_in_focus(strip)
    together = letters_in_a_line(strip.row * painter.worldTransform().m11())
    size = int(min(max(0.62 * strip.node, 11), 26))
    plates = [tile.adjusted(0, 0, 0, (together - 1) * strip.row) for tile in strip.tiles[::together]]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.translucent(colours.faint, 0.12))
    for plate in plates:
        painter.drawRoundedRect(plate.adjusted(0, 0, 0, -(together > 1)), 3, 3)
    if together * strip.row * painter.worldTransform().m11() < 0.75 * LETTER_LINE:  # they would overlap
        return
    for row, letter in enumerate(letters[: len(strip.ys)]):
        place, chosen = plates[row // together], row == focus
        if together > 1:
            step = (strip.width - 4) / together
            place = QRectF(strip.entry + 2 + row % together * step, place.top(), step, place.height())
        if chosen:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.text))
            painter.drawRoundedRect(place, 3, 3)
        ink, room = (
            colours.card if chosen else colours.text,
            centred(place.center().x(), place.center().y(), 3 * strip.width, 40),
        )
        write(painter, room, letter, colour=ink, size=size, strong=together == 1)


def _paint_guesses(painter: QPainter, scene: DiagramScene, strip: Strip) -> None:
    """Writes beside each row the letter that the network expects next, and its probability."""
    values, text = scene.lights(strip.layer), scene.now.schema.input.text
    if values is None or text is None or scene.shows_errors:
        return
    colours, focus, lit = theme.colours(), scene.row_in_focus(strip), scene.lit_rows(strip)
    chances = np.nan_to_num(values).reshape(-1, strip.channels)
    is_crowded = strip.row * painter.worldTransform().m11() < LETTER_LINE
    asked = scene.letters.index(text.answer_after) if text.answer_after in scene.letters[:lit] else 0
    for row in range(lit):
        # Nothing is learned about the letters of a question, so its guesses would mislead.
        if row != focus and (is_crowded or row < (asked or lit * bool(text.answer_after))):
            continue
        best, chosen = int(chances[row].argmax()), row == focus
        place = QRectF(strip.x + strip.half + 6, strip.ys[row] - 10, GUESSES - 4, 20)
        name, ink = text.names[best], colours.text if chosen else colours.muted
        write(painter, place, name, colour=ink, size=12, strong=True, align=TO_THE_LEFT)
        place.setLeft(place.left() + width_of(name, 12, True))
        write(painter, place, chance(chances[row, best]), colour=ink, strong=chosen, align=TO_THE_RIGHT)


def paint_letter_control(
    painter: QPainter, scene: DiagramScene, layout: LetterLayout, column: Column, name: Control
) -> bool:
    """Paints a control that is unlike those of other networks, and returns whether it was one."""
    colours, index, rect = theme.colours(), column.layer, layout.controls(column.layer)[name]
    layer = layout.architecture.layers[index]
    if name == "block":
        number = [block[0] for block in layout.blocks].index(index) + 1
        text = tr("block {number}").format(number=number)
        write(painter, rect.adjusted(8, 2, 0, 0), text, colour=colours.text, strong=True, align=TO_THE_LEFT)
    elif name == "heads":
        attention_lines.paint_chips(painter, scene, layout, index)
    elif name == "grid":
        attention_lines.paint_grid_button(painter, rect, scene.grid == layer.id)
    elif name == "size":
        count = size_of(layout.architecture, index)
        heads = [ngettext("{count} head", "{count} heads", count).format(count=count)] * layer.has("heads")
        write(
            painter,
            rect.adjusted(-2, 0, 2, 0),
            *heads,
            whole(count),
            colour=colours.text,
            size=13,
            strong=True,
        )
    elif name == "settings" and layout.is_slim(column):
        painter.save()
        painter.translate(rect.center())
        painter.rotate(-90)
        write(painter, centred(3, -1, 40, 20), tr(layer.spec.piece), colour=colours.muted)
        painter.restore()
    else:
        return False
    return True
