"""One object per gesture, from the first move to the release. Points are in the diagram's coordinates."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.editing.edits import check_ends
from nnplayground.editing.pruning import cut_links, restore_links
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import Connection
from nnplayground.engine.network import Network, count_layers
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram.decorations import paint_skip
from nnplayground.ui.diagram.drops import Aim, Drop
from nnplayground.ui.diagram.editable import EditableDiagram
from nnplayground.ui.diagram.layout import HEADER, centred
from nnplayground.ui.diagram.link_painting import as_lines
from nnplayground.ui.diagram.links import crosses, weights_crossed
from nnplayground.ui.diagram.overlay import paint_lane
from nnplayground.ui.diagram.text import write
from nnplayground.ui.style import theme

Ghost = Literal["neuron", "layer", "bias", "skip", "line", "handle"]
SIGNS = {"neuron": "", "bias": "1", "skip": "+"}  # in the ghosts that are one circle


def architecture_after(now: Checkpoint, drop: Drop) -> Architecture:
    """The architecture after the drop. Raises PlaygroundError with the reason if it would be refused."""
    architecture = drop.change(now.network.architecture)
    check_ends(now, architecture)
    return architecture


class Gesture(ABC):
    cursor = Qt.CursorShape.ClosedHandCursor

    def __init__(self, diagram: EditableDiagram, start: QPointF) -> None:
        self.diagram, self.start, self.point = diagram, start, start
        self.words = ""  # shown beside the pointer
        self.refused = False
        self.parameters: int | None = None  # the count that letting go would give

    @abstractmethod
    def move(self, point: QPointF) -> None: ...

    def release(self) -> None:  # noqa: B027
        """Ends the gesture. One that acts as it goes has nothing left to do."""

    def paint(self, painter: QPainter) -> None:  # noqa: B027
        """Paints the gesture's preview. One that acts as it goes has none."""


class Pan(Gesture):
    def move(self, point: QPointF) -> None:
        self.diagram.pan_by(point - self.start)


class Drag(Gesture):
    """A drag that shows where it would land and what that would do, and edits only when let go."""

    def __init__(
        self, diagram: EditableDiagram, start: QPointF, aim: Aim, ghost: Ghost, hint: str = ""
    ) -> None:
        super().__init__(diagram, start)
        self._drop_at, self._ghost, self._hint = aim, ghost, hint
        self._drop: Drop | None = None
        self._new_skips: set[Connection] = set()

    def move(self, point: QPointF) -> None:
        self.point, self._drop = point, self._drop_at(self.diagram.scene.layout, point)
        self.words, self.refused, self.parameters, self._new_skips = self._hint, False, None, set()
        if self._drop is None:
            return
        now = self.diagram.document.checkpoint
        try:
            architecture = architecture_after(now, self._drop)
        except PlaygroundError as error:
            self.words, self.refused = str(error), True
            return
        if self._ghost == "skip":
            self._new_skips = set(architecture.connections) - set(now.network.architecture.connections)
        cut = sum(count.cut for count in now.network.counts)
        self.parameters = max(sum(count.parameters for count in count_layers(architecture)) - cut, 0)
        count = self.parameters
        if cut:  # some of the cut links may go with the edit
            total = ngettext(
                "{outline}: about {count:,} parameter", "{outline}: about {count:,} parameters", count
            )
        else:
            total = ngettext("{outline}: {count:,} parameter", "{outline}: {count:,} parameters", count)
        self.words = f"{self._drop.label}\n{total.format(outline=architecture.outline(), count=count)}"

    def release(self) -> None:
        if self._drop is not None:
            self.diagram.apply(self._drop)

    def paint(self, painter: QPainter) -> None:
        scene, colours, drop = self.diagram.scene, theme.colours(), self._drop
        colour = colours.bad if self.refused else colours.accent
        if drop is not None and drop.layer is not None:
            paint_lane(painter, scene, drop.layer, colour, 0.16)
        if drop is not None and drop.gap is not None:
            slot = QRectF(
                scene.layout.gap_x(drop.gap) - 13, HEADER, 26, scene.layout.size.height() - HEADER - 32
            )
            painter.setPen(QPen(QColor(colour), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(theme.translucent(colour, 0.16))
            painter.drawRoundedRect(slot, 13, 13)
        for skip in self._new_skips:
            paint_skip(painter, scene.layout, skip, colour)
        painter.setPen(QPen(QColor(colours.text), 1.5))
        painter.setBrush(QColor(colours.card))
        if (sign := SIGNS.get(self._ghost)) is not None:
            painter.drawEllipse(self.point, 11, 11)
            write(painter, centred(self.point.x(), self.point.y(), 20, 20), sign, colour=colours.text)
        elif self._ghost == "layer":
            for offset in (-20, 0, 20):
                painter.drawEllipse(self.point + QPointF(0, offset), 8, 8)
        else:
            painter.setPen(QPen(QColor(colour), 2 if self._ghost == "line" else 4, c=Qt.PenCapStyle.RoundCap))
            end, half = QPointF(self.start.x(), self.point.y()), QPointF(12, 0)
            painter.drawLine(
                QLineF(self.start, self.point) if self._ghost == "line" else QLineF(end - half, end + half)
            )


class CutAcross(Gesture):
    """Cuts the links that a straight line crosses, drawn or not. If all are cut already, restores them."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, diagram: EditableDiagram, start: QPointF) -> None:
        super().__init__(diagram, start)
        self.move(start)

    def move(self, point: QPointF) -> None:
        scene, network = self.diagram.scene, self.diagram.document.network
        links = scene.links.where(scene.links.parameters < network.architecture.weight_count)
        line = QLineF(self.start, point)
        self.point, self._crossed = point, links.where(crosses(links.lines, line))
        self._indices = weights_crossed(scene.layout, line)
        cut = 0 if network.cut is None else int(np.count_nonzero(network.cut[self._indices]))
        self._restores = cut == len(self._indices)
        change = cut if self._restores else cut - len(self._indices)
        self.parameters = network.parameter_count + change
        count = self._count = abs(change)
        if self._restores:
            words = ngettext("Restore {count:,} weight", "Restore {count:,} weights", count)
        else:
            words = ngettext("Cut {count:,} weight", "Cut {count:,} weights", count)
        self._label = words.format(count=count)
        self._has_unseen = len(self._indices) > len(self._crossed.lines)
        unseen = "\n" + tr("This includes links that are not drawn.") if self._has_unseen else ""
        self.words = self._label + unseen if count else ""

    def release(self) -> None:
        def change(network: Network) -> Network:
            return (restore_links if self._restores else cut_links)(network, self._indices)

        document, count = self.diagram.document, self._count
        if count and document.rewire(self._label, change) and self._has_unseen and not self._restores:
            text = ngettext(
                "That cut {count:,} weight, counting links that are not drawn.",
                "That cut {count:,} weights, counting links that are not drawn.",
                count,
            )
            document.notify(text.format(count=count))

    def paint(self, painter: QPainter) -> None:
        colours = theme.colours()
        painter.setPen(QPen(QColor(colours.good if self._restores else colours.text), 1.5))
        painter.drawLines(as_lines(self._crossed.lines))
        painter.setPen(QPen(QColor(colours.bad), 1.5, Qt.PenStyle.DashLine))
        painter.drawLine(self.start, self.point)
