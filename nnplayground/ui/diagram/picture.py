"""The diagram as a figure, without a window: for export, thumbnails and reports."""

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QPainter

from nnplayground.engine.inference import Trace
from nnplayground.explain.input_space.plane import plane_of
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram import nodes
from nnplayground.ui.diagram.attention_grid import AttentionGrid
from nnplayground.ui.diagram.decorations import paint_decorations
from nnplayground.ui.diagram.layout import Options
from nnplayground.ui.diagram.legend import SCALE_SIZE, paint_legend
from nnplayground.ui.diagram.magnifier import Magnifier
from nnplayground.ui.diagram.placement import lay_out, least_size
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_painting import paint_backdrop
from nnplayground.ui.diagram.strip_placement import rows_for
from nnplayground.ui.diagram.strips import LetterLayout
from nnplayground.ui.style import theme

FIGURE_LINKS = 1200
FIGURE_PITCH = 110
TALLEST_ATTENTION = 860


def diagram_size(now: Checkpoint) -> QSize:
    architecture = now.network.architecture
    if now.schema.input.letters:
        return QSize(round(max(least_size(now, FIGURE_PITCH).width(), 560)), 460)
    tallest = max(shape.channels for shape in architecture.shapes)
    width = least_size(now, max(90, min(600 / architecture.output, 180))).width() - 120
    return QSize(round(width), min(max(150 + 50 * tallest, 340), 560))


def paint_moving_parts(painter: QPainter, scene: DiagramScene) -> None:
    """Paints what follows the input and the weights, and what lies under that."""
    if isinstance(scene.layout, LetterLayout):
        paint_backdrop(painter, scene.layout)
    scene.paint_links(painter)
    nodes.paint_nodes(painter, scene)


def paint_scene(painter: QPainter, scene: DiagramScene) -> None:
    """Paints the whole scene except the numbers on the links."""
    paint_moving_parts(painter, scene)
    nodes.paint_tiles(painter, scene)
    paint_decorations(painter, scene)
    nodes.paint_lamps_and_outputs(painter, scene)


def paint_diagram(
    painter: QPainter,
    size: QSize,
    now: Checkpoint,
    trace: Trace | None = None,
    signals: bool | None = None,
    head: int | None = None,
) -> None:
    """Paints the diagram into `size`, lit by any `trace`. `signals` and `head` are as in the scene."""
    least, legend = least_size(now), SCALE_SIZE.height()
    scale = min(1.0, size.width() / least.width(), size.height() / (least.height() + legend))
    room = QSizeF(size) / scale
    layout = lay_out(now, room - QSizeF(0, legend), Options(editing=False, rows=rows_for(now, trace)), scale)
    if trace is not None:
        layout = Magnifier().applied(layout, [a[0] for a in trace.a])
    scene = DiagramScene(
        now,
        layout,
        trace,
        plane_of(now),
        signals=signals,
        head=head,
        link_budget=FIGURE_LINKS,
        wide_links=FIGURE_LINKS,
    )
    painter.save()
    painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.colours().card))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.scale(scale, scale)
    paint_scene(painter, scene)
    scene.paint_numbers(painter)
    paint_legend(painter, QRectF(0, room.height() - legend - 2, room.width(), legend), scene)
    painter.restore()


def attention_grid(now: Checkpoint, trace: Trace, layer: int, width: int) -> AttentionGrid:
    """That layer's attention weights for those letters, on a card that is no higher than they need."""
    layout = lay_out(now, QSizeF(diagram_size(now)), Options(editing=False, rows=rows_for(now, trace)), 1.0)
    scene = DiagramScene(now, layout, trace)
    return AttentionGrid.on_card(scene, layer, QRectF(0, 0, width, TALLEST_ATTENTION)).trimmed()
