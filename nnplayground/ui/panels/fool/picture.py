"""A row of captioned images, with a chart of how they came about."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import DRAWING, Picture
from nnplayground.ui.charts.axes import Scale, linear_scale
from nnplayground.ui.charts.painting import CENTRE, thin_pen, write
from nnplayground.ui.charts.pictures import draw_picture, fitted, whole_pixels
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import set_name_and_tooltip

GAP = 0.24  # between images, as a share of their side
LEAST_CHART = 190


@dataclass(frozen=True, eq=False)
class ImageTile:
    title: str
    pixels: Floats | None = None
    remark: str = ""
    sign: str = ""  # before it, such as + or =
    signed: bool = False  # a difference of images, in −1…1 of the diverging scale
    tone: str = "text"  # the remark's colour in the theme


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    sizes: Floats
    lines: tuple[tuple[str, str, Floats], ...]  # name, colour in the theme, and a value for each size
    step: int
    shares: bool = False


def _tip(picture: Picture) -> str:
    if picture.can_be_drawn:
        return tr(
            "Blue adds ink and red takes it away; the colours are magnified. A change's size is the root "
            "mean square of its {count} differences, where paper is −1 and ink is 1. No weight changes."
        ).format(count=picture.size)
    return tr(
        "The change is magnified, and grey is none. Its size is the root mean square of its differences, "
        "where black is −1 and white is 1. No weight changes."
    )


class StepsPicture(Plot):
    def __init__(self) -> None:
        super().__init__(tr("Changing the pixels"), "foolPicture", _tip(DRAWING))
        self.input: Picture = DRAWING
        self.tiles: tuple[ImageTile, ...] = ()
        self.chart: Chart | None = None
        self._places: list[QRectF] = []  # of the tiles
        self._rest = QRectF()

    def set_input(self, picture: Picture) -> None:
        self.input = picture
        set_name_and_tooltip(self, self.accessibleName(), _tip(picture))

    def present(self, tiles: tuple[ImageTile, ...], chart: Chart | None, text: str = "") -> None:
        """Shows the tiles, and the chart or else the text."""
        self.tiles, self.chart, self.empty_text = tiles, chart, text
        self.replot()

    def plot(self, box: QRectF) -> None:
        self._places, self._rest = [], box
        if not self.tiles:
            return
        line, across = self.line_height + 2, len(self.tiles) * (1 + GAP) - GAP
        beside = min((box.width() - px(LEAST_CHART)) / (across + GAP), box.height() - 2 * line)
        above = min(box.width() / across, 0.58 * box.height() - 2 * line)
        room, least = max(beside, above), whole_pixels(self.input, 0)
        side = whole_pixels(self.input, room) if room > 4 * least else max(int(room), 16)
        if above > beside:
            left, top = box.center().x() - across * side / 2, box.top() + line / 2
            rest = QRectF(left, top + side + 3 * line, across * side, 0)
            rest.setBottom(box.bottom())
        else:
            left, top = box.left() + 1, box.center().y() - side / 2 - line
            rest = box.adjusted((across + GAP) * side, 0, 0, 0)
        lefts = (round(left + index * side * (1 + GAP)) for index in range(len(self.tiles)))
        self._places, self._rest = [QRectF(x, round(top + line), side, side) for x in lefts], rest
        if self.chart is not None:
            self._add_chart(self.chart, rest)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        super().paint(painter, self._rest)
        for tile, place in zip(self.tiles, self._places, strict=True):
            self._draw_tile(painter, tile, place, self.line_height + 2)

    def _draw_tile(self, painter: QPainter, tile: ImageTile, place: QRectF, line: int) -> None:
        colours, gap = theme.colours(), GAP * place.width()
        if tile.pixels is None:
            painter.fillRect(fitted(self.input, place), QColor(colours.field))
            painter.setFont(theme.font(place.height() / px(30) * 10, strong=True))
            write(painter, place, "?", colours.line, CENTRE)
        elif tile.signed and self.input.can_be_drawn:
            change = tile.pixels.reshape(self.input.shape).mean(axis=2)
            painter.drawImage(fitted(self.input, place), colours.heat_image(change))
        else:
            draw_picture(painter, place, self.input, tile.pixels)
        painter.setPen(thin_pen(colours.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(fitted(self.input, place).adjusted(-0.5, -0.5, 0.5, 0.5))
        spare = gap / 2 - 2 if place.left() > gap else 0
        words = QRectF(place.left() - spare, place.top() - line - 1, place.width() + 2 * spare, line)
        painter.setFont(theme.font(self.text_size))
        write(painter, words, tile.title, colours.muted, CENTRE)
        painter.setFont(theme.font(self.text_size + 1, strong=True))
        words.moveTop(place.bottom() + 2)
        write(painter, words, tile.remark, getattr(colours, tile.tone), CENTRE)
        painter.setFont(theme.font(1.6 * self.text_size))
        write(
            painter,
            QRectF(place.left() - gap, place.top(), gap, place.height()),
            tile.sign,
            colours.muted,
            CENTRE,
        )

    def _add_chart(self, chart: Chart, box: QRectF) -> None:
        colours, graph, seen = theme.colours(), self.add_graph(), slice(chart.step + 1)
        keys = [Key(getattr(colours, tone), name) for name, tone, _ in chart.lines if name]
        low, high = min(each.min() for *_, each in chart.lines), max(each.max() for *_, each in chart.lines)
        y = Scale(0, 1, "percent") if chart.shares else linear_scale(float(low), float(high))
        x = linear_scale(0, float(chart.sizes.max()))
        room = self.add_heading(box, chart.title, keys)
        graph.lay_out(room, x, y, tr("size"), self.text_size)
        for _, tone, values in chart.lines[::-1]:
            graph.line(chart.sizes[seen], values[seen], getattr(colours, tone), self.line_weight)
        for _, tone, values in chart.lines[::-1]:
            graph.dot(chart.sizes[chart.step], values[chart.step], getattr(colours, tone), 3.5)
