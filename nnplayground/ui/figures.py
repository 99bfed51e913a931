"""The window's views as figures for a report, drawn by its own panels without a window."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Notice
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe, Snapshot
from nnplayground.explain.inside.writing_samples import first_text
from nnplayground.scripting.views import LAYERS, View
from nnplayground.state.checkpoint import Checkpoint, Project
from nnplayground.ui.charts.metrics import on_rows_text
from nnplayground.ui.diagram.picture import attention_grid
from nnplayground.ui.files.pictures import MARGIN, Drawable, diagram_picture, widget_picture
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from nnplayground.ui.tasks.frames import GarbageCollector

WIDTH = 640  # 17 cm, the width of the text on an A4 page
MOST_UNLIT = 32  # units in a layer; the diagram magnifies some of a wider one, which would be blank
CAPTION = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Source:
    """Where a figure comes from: a panel of the registry, and the attribute that has its picture."""

    panel: str
    picture: str
    size: tuple[int, int]
    caption: Callable[[Any], str] = lambda panel: ""  # what the panel says beside the picture
    fit: Callable[[Any], object] = lambda picture: None  # so that nothing scrolls, and no room is left over


def _fit_matrix(matrix: Any) -> None:
    count = len(matrix.review.confusion)
    width = max(min(220 + 110 * count, WIDTH), 160 + 24 * count)
    height = max(min(44 + 70 * count, 420), 44 + 20 * count)
    matrix.setFixedSize(min(width, 2 * WIDTH), min(height, 2 * WIDTH))


def _fit_bars(chart: Any) -> None:
    chart.setFixedHeight(60 + 24 * len(chart.bars))


def _fit_logos(logos: Any) -> None:
    logos.setFixedHeight(22 + 120 * -(-len(logos.likings) // 3))


def _fit_gallery(gallery: Any) -> None:
    gallery.setFixedHeight(gallery.whole_height)


def _checked_rows(panel: Any) -> str:
    return on_rows_text(panel.review.part, len(panel.review.rows))


def _held_out_rows(panel: Any) -> str:
    data = panel.document.checkpoint.require_data()
    return on_rows_text(data.held_out_part, len(data.rows[data.held_out_part]))


def _fixed_inputs(panel: Any) -> str:
    return tr("The other inputs have the values of one training row.") if _is_slice(panel.document) else ""


def _is_slice(document: Document) -> bool:
    plane = document.view.plane
    return plane is not None and len(plane.through) > len(plane.columns)


def _own_caption(panel: Any) -> str:
    return str(panel.caption.text())


SOURCES = {
    "curves": Source("curves", "chart", (720, 280), lambda panel: panel.hint.text()),
    "boundary": Source("slice", "plot", (440, 440)),
    "slice": Source("slice", "plot", (440, 440), _fixed_inputs),
    "confusion": Source("mistakes", "matrix", (WIDTH, 420), _checked_rows, _fit_matrix),
    "roc": Source("threshold", "chart", (400, 380), _held_out_rows),
    "residuals": Source("mistakes", "charts", (WIDTH, 300), _checked_rows),
    "reconstructions": Source("mistakes", "worst", (WIDTH, 170), _own_caption),
    "importance": Source("importance", "chart", (WIDTH, 300), _own_caption, _fit_bars),
    "forecast": Source("forecast", "chart", (WIDTH, 300)),
    "features": Source("features", "features", (WIDTH, 400), lambda panel: panel.description, _fit_gallery),
    "map": Source("map", "plot", (WIDTH, 480), lambda panel: panel.description),
    "surfaces": Source("surfaces", "canvas", (WIDTH, 400), _fixed_inputs),
    "letters": Source("letters", "plot", (WIDTH, 440), _own_caption),
    "pairs": Source("pairs", "chart", (WIDTH, 360), _own_caption),
}
LOGOS = Source("filters", "logos", (WIDTH, 0), fit=_fit_logos)  # the features of a sequence


@contextmanager
def figure(project: Project, view: View) -> Iterator[Drawable]:
    """Yields the view once it has finished computing."""
    if view.name not in SOURCES:
        yield _from_diagram(project.current, view)
        return
    GarbageCollector.install()
    is_logos = view.name == "features" and project.current.schema.input.sequence
    source, document = LOGOS if is_logos else SOURCES[view.name], Document(project)
    panel = next(spec for spec in PANELS if spec.name == source.panel).build(document)
    holder = QWidget()  # a window with a layout would have the offscreen platform print a warning
    panel.setParent(holder)
    try:
        document.noticed.connect(_raise_problem)
        picture: QWidget = getattr(panel, source.picture)
        holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        panel.show_details(True)
        panel.resize(2 * WIDTH, WIDTH)
        holder.resize(panel.size())
        holder.show()
        if view.layer is not None and not is_logos:
            panel.show_layer(view.layer)  # type: ignore[attr-defined]
        _settle(document)
        picture.setFixedSize(*source.size)
        source.fit(picture)
        _settle(document)
        yield _with_caption(widget_picture(picture), source.caption(panel))
    finally:
        document.close()
        holder.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _from_diagram(now: Checkpoint, view: View) -> Drawable:
    letters, text, row, caption = now.schema.input.letters, view.text, None, ""
    if text is None and now.schema.input.text:
        text = first_text(now)
    is_wide = max(shape.units for shape in now.network.architecture.shapes) > MOST_UNLIT
    if letters and text is not None:
        row = letters.row(text)
    elif now.data is not None and len(now.training_rows) and (letters or is_wide):
        row, caption = now.data.dataset.inputs[int(now.training_rows[0])], tr("Lit by one training sample.")
    trace = None if row is None else Snapshot(now, Probe(row)).trace
    if view.name == "diagram":
        return _with_caption(diagram_picture(now, trace, signals=None if letters else False), caption)
    if trace is None:
        raise PlaygroundError(tr("Give a text for the network to read."))
    layer = LAYERS["attention"](now)[0] if view.layer is None else view.layer
    grid = attention_grid(now, trace, layer, WIDTH)
    return Drawable(tr("Attention"), grid.card.size().toSize(), grid.paint_contents)


def _settle(document: Document) -> None:
    QCoreApplication.processEvents()
    while document.is_busy or document.budget.waiting:
        time.sleep(0.002)
        document.tick()
        QCoreApplication.processEvents()


def _raise_problem(notice: Notice) -> None:
    if notice.problem:
        raise PlaygroundError(notice.text)


def _with_caption(picture: Drawable, text: str) -> Drawable:
    if not text.strip():
        return picture
    font, width = theme.font(11), picture.size.width() - 2 * MARGIN
    height = QFontMetrics(font).boundingRect(0, 0, width, 0, CAPTION, text).height()

    def paint(painter: QPainter) -> None:
        painter.save()
        picture.paint(painter)
        painter.restore()
        painter.setFont(font)
        painter.setPen(theme.colours().muted)
        painter.drawText(QRectF(MARGIN, picture.size.height(), width, height + MARGIN), CAPTION, text)

    return Drawable(picture.name, picture.size + QSize(0, height + MARGIN), paint)
