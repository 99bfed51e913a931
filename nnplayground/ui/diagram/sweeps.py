"""The diagram's two animations: the signal going forward, and a whole step of training."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPainterPath, QPen, QPixmap

from nnplayground.base.i18n import tr
from nnplayground.document.view_state import Emphasis
from nnplayground.engine.inference import Trace
from nnplayground.explain.inside.activity import most_active
from nnplayground.explain.inside.step_trace import StepTrace
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.diagram import link_painting, links, overlay, pulses
from nnplayground.ui.diagram.captions import ABOVE_WORDS
from nnplayground.ui.diagram.decorations import skip_path
from nnplayground.ui.diagram.layout import FOOTER, HEADER, Layout
from nnplayground.ui.diagram.magnifier import Magnifier
from nnplayground.ui.diagram.nodes import LAMP_NUMBER_WIDTH
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.text import TO_THE_LEFT, write
from nnplayground.ui.style import theme

VEIL = 0.72  # the opacity of what covers the layers that the signal has not reached
MOST_GLOWING = 8  # nodes in a layer
GLOW = 0.8  # for how long a node glows, counted in layers


def _between(progress: float, start: float, end: float) -> float:
    return min(max((progress - start) / (end - start), 0.0), 1.0)


def _front_x(layout: Layout, front: float) -> float:
    """The x of pulses that have come this many layers."""
    gap = min(max(int(front), 0), len(layout.columns) - 2)
    source, target = layout.columns[gap : gap + 2]
    start = source.x + source.half
    return start + (front - gap) * (target.entry - start)


class SignalSweep:
    """The animation of the signal along the strongest links. Each layer lights as it arrives.

    It is painted over the finished picture, and leaves the outputs uncovered, so no answer waits for it.
    """

    seconds = 0.9

    def __init__(self, scene: DiagramScene, trace: Trace) -> None:
        self._layout, architecture = scene.layout, scene.layout.architecture
        self.pulses = pulses.signal_pulses(scene, trace)
        self._glows: list[tuple[int, QPainterPath, float]] = []  # a layer, a node's outline, its brightness
        for column in (each for each in scene.layout.node_columns if each.layer):
            values = np.nan_to_num(trace.a[column.layer][0])
            lit = pulses.peaks(values, column.channels) / (np.abs(values).max() or 1)
            self._glows += [
                (column.layer, overlay.rings(scene, column, channel), float(lit[channel]))
                for channel in most_active(architecture, column.layer, values, MOST_GLOWING)
                if abs(lit[channel]) > 0.2
            ]

    def paint(self, painter: QPainter, progress: float) -> None:
        layout, colours = self._layout, theme.colours()
        front = progress * (layout.architecture.output + GLOW)
        if not layout.architecture.letters:  # where it would flash at every key
            self._paint_veil(painter, front, VEIL * _between(progress, 0, 0.06))
        for layer, outline, light in self._glows:
            if 0 < (age := (front - layer + 0.1) / (GLOW + 0.1)) < 1:
                opacity = 0.55 * abs(light) * math.sin(math.pi * math.sqrt(age))
                colour = theme.translucent(colours.signed(math.copysign(1, light)), opacity)
                painter.strokePath(outline, QPen(colour, 2 + 3 * age))
        pulses.paint_pulses(painter, self.pulses, front)

    def _paint_veil(self, painter: QPainter, front: float, opacity: float) -> None:
        layout, card = self._layout, theme.colours().card
        soft, right = 0.2 * layout.pitch, layout.columns[-1].entry
        # It keeps just ahead of the pulses, and crosses a layer quickly once they have arrived.
        stops = [(0.0, layout.columns[0].x + layout.columns[0].half)]
        for column in layout.columns[1:]:
            stops += [(column.layer, column.entry - soft), (column.layer + 0.2, column.x + column.width / 2)]
        left = float(np.interp(front, *np.transpose(stops)))
        if left < right:
            shades = QLinearGradient(left, 0, left + soft, 0)
            shades.setColorAt(0, theme.translucent(card, 0))
            shades.setColorAt(1, theme.translucent(card, opacity))
            top, bottom = HEADER - 4, layout.size.height() - FOOTER
            painter.fillRect(QRectF(QPointF(left, top), QPointF(right, bottom)), shades)


class StepSweep:
    """The animation of a step: a sample goes forward, its error back, and the most changed links swell.

    It covers the live picture, since it shows another input, and the weights from before the step.
    """

    seconds = 3.0
    FORWARD_END, BACKWARD_END, FADING = 0.32, 0.66, 0.94  # as shares of that

    def __init__(
        self,
        scene: DiagramScene,
        step: StepTrace,
        magnifier: Magnifier,
        render: Callable[[DiagramScene], QPixmap],
    ) -> None:
        self.step, self._layout = step, scene.layout
        trace, errors = step.backprop.trace, step.backprop.delta
        layout = magnifier.applied(scene.layout, [a[0] for a in trace.a])
        self._forward = replace(
            scene,
            layout=layout,
            now=step.before,
            trace=trace,
            decoded=(),
            selection=None,
            gradient=None,
            kept={},
        )
        emphasis = Emphasis(0, "update", (None, *(each[0] for each in errors[1:])), step.reach)
        self._backward = replace(self._forward, emphasis=emphasis, kept={})
        network, sizes = step.before.network, [trace.a[0], *map(np.abs, errors[1:])]
        self._backward.kept["links"] = links.choose_links(
            network, scene.layout, network.parameters, Trace(sizes, sizes), scene.link_budget
        )
        self._signal = SignalSweep(self._forward, trace)
        self.arrows = pulses.error_pulses(self._backward, errors, step.reach)
        self._pictures = render(self._forward), render(self._backward)
        self._dropped = overlay.dropped_units(step.after)
        linked = {column.layer for column in scene.layout.node_columns}
        spots = [spot for spot in step.most_changed() if spot.layer in linked]
        # Where no links are drawn, a layer stands for its parameters: their mean change.
        moved = np.abs(step.after.network.parameters - network.parameters)
        self.changed_layers = {
            layer: float(np.concatenate([moved[block.span] for block in own]).mean())
            for layer in range(len(network.layers))
            if not linked and (own := network.architecture.blocks_of(layer))
        }
        self.changed = links.Links.joined([links.links_into(network, scene.layout, spot) for spot in spots])
        places = self.changed.parameters
        self.changes = step.after.network.parameters[places] - network.parameters[places]

    def paint(self, painter: QPainter, progress: float) -> None:
        layout, output = self._layout, self._layout.architecture.output
        painter.save()
        painter.setOpacity(1 - _between(progress, self.FADING, 1))
        self._paint_picture(painter, self._pictures[0], 0)
        if progress < self.FORWARD_END:
            self._signal.paint(painter, progress / self.FORWARD_END)
            self._forward.paint_numbers(painter)
            words = tr("A training sample goes forward"), tr("sample forward")
        else:
            back = _between(progress, self.FORWARD_END, self.BACKWARD_END)
            front = output + 0.3 - back * (output + 0.3 + pulses.TAIL + pulses.LAG)
            edge = self._clear_of_numbers(_front_x(layout, min(max(front, 0), output)))
            if front <= 0:  # clear of the input's lamps, which the error does not light
                edge += 8
            self._paint_picture(painter, self._pictures[1], edge)
            pulses.paint_pulses(painter, self.arrows, front, backward=True)
            if progress < self.BACKWARD_END:
                self._forward.paint_numbers(painter)
                words = tr("Its error comes back"), tr("error back")
            elif len(self.changes):
                self._paint_changes(painter, _between(progress, self.BACKWARD_END, self.BACKWARD_END + 0.08))
                words = tr("These links changed most"), tr("changed most")
            elif most := max(self.changed_layers.values(), default=0):
                grown = _between(progress, self.BACKWARD_END, self.BACKWARD_END + 0.08)
                for layer, size in self.changed_layers.items():
                    overlay.paint_lane(
                        painter, self._backward, layer, theme.colours().error, 0.11 * grown * size / most
                    )
                words = tr("More colour, more change"), tr("changed most")
            else:
                words = tr("No weight changed"), tr("no change")
        overlay.paint_dropout(painter, self._forward, self._dropped)
        self._paint_words(painter, words, progress >= self.FORWARD_END)
        painter.restore()

    def _clear_of_numbers(self, edge: float) -> float:
        """The edge, moved back to a node's side where it would cut the δ beside that node in two.

        A δ beside a square is uncovered at once, since its last digits alone would be another number.
        """
        for column in self._layout.columns[1:-1]:
            right = column.x + column.half
            if right < edge < right + LAMP_NUMBER_WIDTH and self._backward.has_pictures(column):
                return edge if column.is_map or column.folded else right
        return edge

    def _paint_picture(self, painter: QPainter, picture: QPixmap, from_x: float) -> None:
        size = self._layout.size
        painter.save()
        painter.setClipRect(QRectF(from_x, 0, size.width() - from_x, size.height() + ABOVE_WORDS))
        painter.resetTransform()
        painter.drawPixmap(0, 0, picture)
        painter.restore()

    def _paint_changes(self, painter: QPainter, grown: float) -> None:
        colours, sizes = theme.colours(), np.abs(self.changes) / np.abs(self.changes).max()
        widest = 4.5 if self._layout.numbered else 1.6
        for place, size in enumerate(sizes.tolist()):
            colour = theme.translucent(colours.error, grown * (0.3 + 0.6 * size))
            painter.setPen(QPen(colour, 0.8 + widest * size * grown, c=Qt.PenCapStyle.FlatCap))
            ends = int(self.changed.origins[place]), int(self.changed.layers[place])
            if (connection := self._layout.architecture.connection(*ends)) and connection.skips:
                painter.strokePath(skip_path(self._layout, connection), painter.pen())
            else:
                painter.drawLine(QLineF(*self.changed.lines[place].tolist()))
        if self._layout.numbered:
            boxes = self._backward.keep("changes", lambda: link_painting.place_numbers(self.changed.lines))
            texts = ["+" * (change > 0) + show(change, 2) for change in self.changes.tolist()]
            link_painting.paint_numbers(painter, boxes, texts, colours.error)

    def _paint_words(self, painter: QPainter, wordings: tuple[str, str], of_error: bool) -> None:
        """Paints the step's number and its stage under the input, which has no settings there."""
        layout, colours = self._layout, theme.colours()
        footers = (layout.controls(column.layer).get("settings") for column in layout.columns)
        width = next(filter(None, footers), QRectF(layout.size.width(), 0, 1, 1)).left() - 12
        place = QRectF(8, layout.size.height() - FOOTER - 3, width, 15)
        number = self.step.after.progress.step
        steps = tr("Step {number:,} in slow motion"), tr("Step {number:,}")
        write(
            painter,
            place,
            *(each.format(number=number) for each in steps),
            colour=colours.muted,
            align=TO_THE_LEFT,
        )
        ink = colours.error if of_error else colours.text
        write(
            painter, place.translated(0, 13), *wordings, colour=ink, size=12, strong=True, align=TO_THE_LEFT
        )
