"""The note beside the pointer: what lies under it, with its live numbers and its picture."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.terms import link_input
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.diagram import lighting
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_painting import enlarged_tile
from nnplayground.ui.diagram.strips import Strip
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised

ENLARGED = 132
ENLARGED_SIDE = 44
WIDEST_BUBBLE = 300


def values_at(scene: DiagramScene, spot: Spot) -> str:
    """The note's text for a spot: a line of words, then the live numbers."""
    network = scene.now.network
    lines = [capitalised(spot.describe(scene.now))]
    if (index := spot.parameter(network)) is not None:
        weight, symbol = network.parameters[index], spot.symbol_in(network.architecture)
        equation = f"{symbol} = {show(weight, 4)}"
        lines.append(tr("{equation} (cut)").format(equation=equation) if network.is_cut(index) else equation)
        if scene.trace is not None and spot.source is not None and not spot.is_bias:
            name, entering = link_input(network, scene.trace, spot)
            product = f"{symbol} × {name} = {show(weight * entering, 4)}"
            lines.append(tr("Signal: {product}").format(product=product))
        if scene.gradient is not None:
            lines.append(f"∂E/∂{symbol} = {show(scene.gradient[index], 3)}")
    elif spot.unit is not None and not spot.layer and scene.trace is not None and scene.letters:
        letter, number = scene.letters[spot.unit], int(scene.trace.a[0].item(spot.unit))
        text = (
            tr("“{letter}”, number {number} of the alphabet").format(letter=letter, number=number)
            if letter
            else tr("padding")
        )
        lines.append(text)
        if letter and not number:
            lines.append(tr("The end of a line. It tells the network that a new one begins."))
    elif spot.is_neuron and scene.trace is not None:
        z, a = (
            show(signals[spot.layer].item(spot.unit or 0), 4) for signals in (scene.trace.z, scene.trace.a)
        )
        symbol = spot.symbol_in(network.architecture)
        lines.append(f"z = {z}    {symbol} = {a}" if spot.layer else f"{symbol} = {a}")
    return "\n".join(lines)


def enlarged_picture(scene: DiagramScene, spot: Spot) -> QImage | None:
    now = scene.now
    if not spot.is_neuron or spot.unit is None:
        return None
    if isinstance(strip := scene.layout.columns[spot.layer], Strip):
        return enlarged_tile(scene, strip, spot.unit)
    if lighting.shows_weight_pictures(now, spot.layer):
        values = lighting.weight_pictures(now, range(spot.unit, spot.unit + 1))[0]
    elif scene.plane is not None and lighting.has_heat_maps(now, scene.plane):
        values = lighting.heat_maps(now, scene.plane, {spot.layer: [spot.unit]}, ENLARGED_SIDE)[0][0]
    else:
        return None
    units = range(spot.unit, spot.unit + 1)
    return theme.image_of(lighting.pixels(now, scene.plane, spot.layer, units, values[None])[0])


def paint_bubble(
    painter: QPainter,
    at: QPointF,
    within: QRectF,
    text: str,
    picture: QImage | None = None,
    problem: bool = False,
    on_top: bool = False,
) -> None:
    """Paints the note beside the pointer, or `on_top` of the headers above it, in widget coordinates."""
    colours, font, pad = theme.colours(), theme.font(12), 5 if on_top else theme.GRID
    wrap = Qt.TextFlag.TextWordWrap
    widest = within.width() - 4 * pad if on_top else theme.px(WIDEST_BUBBLE)
    words = QFontMetricsF(font).boundingRect(QRectF(0, 0, widest, 1000), wrap, text).size()
    side = 0 if picture is None else theme.px(ENLARGED)
    height = 0 if picture is None else side * min(picture.height() / picture.width(), 1)
    width = 0 if picture is None else height * picture.width() / picture.height()
    box = QRectF(
        at + QPointF(18, 14), QSizeF(max(words.width() + 1, side) + 2 * pad, words.height() + 2 * pad)
    )
    box.setHeight(box.height() + (side and height + pad / 2))
    if on_top:
        box.moveTo(max(min(at.x() - box.width() / 2, within.right() - box.width() - 4), 4), 0.5)
    elif box.right() > within.right() - 4:
        box.moveRight(max(at.x() - 18, box.width() + 4))
    box.moveBottom(max(min(box.bottom(), within.bottom() - 4), box.height()))
    painter.setPen(QPen(QColor(colours.bad if problem else colours.border), 1))
    painter.setBrush(QColor(colours.raised))
    painter.drawRoundedRect(box, 6, 6)
    inside = box.adjusted(pad, pad, -pad, -pad)
    painter.setFont(font)
    painter.setPen(QColor(colours.text))
    painter.drawText(inside, wrap, text)
    if picture is not None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.width() > 16)
        painter.drawImage(
            QRectF(inside.center().x() - width / 2, inside.bottom() - height, width, height), picture
        )
