"""The diagram as a figure, without a window: for export, thumbnails and reports."""

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QPainter

from nnplayground.engine.inference import Trace
from nnplayground.explain.plane import plane_of
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui import theme
from nnplayground.ui.diagram.decorations import paint_decorations
from nnplayground.ui.diagram.layout import diagram_font, lay_out, least_size
from nnplayground.ui.diagram.legend import LEGEND_SIZE, paint_legend
from nnplayground.ui.diagram.links import bundles_of
from nnplayground.ui.diagram.scene import DiagramScene

FIGURE_LINKS = 1200


def diagram_size(now: Checkpoint) -> QSize:
    tallest = max(shape.channels for shape in now.network.architecture.shapes)
    width = least_size(now).width() + 70 * len(now.network.layers)
    return QSize(round(width), min(max(150 + 44 * tallest, 340), 560))


def paint_diagram(painter: QPainter, size: QSize, now: Checkpoint, trace: Trace | None = None) -> None:
    """Fills `size`. The nodes are lit by `trace`, if there is one."""
    least, legend = least_size(now), QSizeF(LEGEND_SIZE)
    scale = min(1.0, size.width() / least.width(), size.height() / (least.height() + legend.height()))
    room = QSizeF(size) / scale
    layout = lay_out(now, room - QSizeF(0, legend.height()), {}, bias_nodes=True)
    bundles = bundles_of(now.network, layout)
    scene = DiagramScene(
        now, layout, bundles, trace, plane_of(now), link_budget=FIGURE_LINKS, wide_links=FIGURE_LINKS
    )
    painter.save()
    painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.colours().card))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.scale(scale, scale)
    scene.paint_links(painter)
    scene.paint_nodes(painter)
    paint_decorations(painter, scene, controls=False)
    scene.paint_lamps_and_outputs(painter)
    corner = QRectF(
        room.width() - legend.width(), room.height() - legend.height() - 2, legend.width(), legend.height()
    )
    paint_legend(painter, corner, diagram_font(11), scene.full_strength)
    painter.restore()
