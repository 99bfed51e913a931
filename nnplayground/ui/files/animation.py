"""A training run replayed as an animated GIF."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QMargins, QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.data.tables.source import stage
from nnplayground.document.document import Document
from nnplayground.document.waiting import Report
from nnplayground.engine.inference import Trace, trace
from nnplayground.explain.input_space.boundary import Field, Lattice, Points, field_job, shown_points
from nnplayground.explain.input_space.plane import Plane, encode, plane_of
from nnplayground.explain.notation.numbers import show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.system.files import replacing
from nnplayground.ui.charts.metrics import score_text
from nnplayground.ui.diagram.picture import diagram_size, paint_diagram
from nnplayground.ui.files.pictures import Drawable, raster, widget_picture
from nnplayground.ui.inputs.points.scene import BoundaryScene, answer_range
from nnplayground.ui.inputs.points.view import BoundaryView
from nnplayground.ui.style import theme

MOST_FRAMES = 60
FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 120, 2000
LARGEST_DIAGRAM = QSize(820, 520)
CAPTION_HEIGHT = 52
BOUNDARY_SIZE = QSize(340, 380)
BOUNDARY_NODES = 80
MARGIN = 2 * theme.GRID


@dataclass(frozen=True, eq=False)
class _FrameContent:
    snapshot: Checkpoint
    trace: Trace | None
    boundary: tuple[Plane, Points, Field] | None


class Animation(QObject):
    """A run's GIF. It is made, and its frames painted, on the GUI thread; `write` does the rest off it."""

    _wanted = Signal(object, object)  # a _FrameContent, and the Future for its frame

    def __init__(self, document: Document, parent: QObject) -> None:
        self.snapshots = chosen_snapshots(document.snapshots())
        if len(self.snapshots) < 2:
            raise PlaygroundError(tr("There is no run to replay. Train the network for a while first."))
        super().__init__(parent)
        self._probe = document.view.probe
        self._diagram = diagram_size(self.snapshots[-1])
        self._view = BoundaryView(tr("Decision boundary"))  # one for all frames keeps its axes and points
        self._view.resize(BOUNDARY_SIZE)
        self._plotted: object = None
        self.destroyed.connect(self._view.deleteLater)
        self._wanted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def write(self, path: Path, report: Report) -> None:
        try:
            with replacing(path) as file:
                frames = self._frames(report)
                durations = [FRAME_MILLISECONDS] * (len(self.snapshots) - 1) + [LAST_FRAME_MILLISECONDS]
                next(frames).save(
                    file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0
                )
        finally:
            self.deleteLater()

    def _frames(self, report: Report) -> Iterator[Image.Image]:
        for index, snapshot in enumerate(self.snapshots):
            share_done = index / len(self.snapshots)
            row, spec = None if self._probe is None else self._probe.row, snapshot.schema.input.letters
            if self._probe and spec:  # its window may have been another then
                row = spec.row(self._probe.text or spec.text_of(self._probe.row))
            activations = None if row is None else trace(snapshot.network, encode(snapshot, row[None]))
            frame: Future[Image.Image] = Future()
            self._wanted.emit(
                _FrameContent(
                    snapshot, activations, _boundary(snapshot, stage(report, share_done, share_done))
                ),
                frame,
            )
            while True:
                report(share_done)
                with suppress(TimeoutError):
                    yield _in_256_colours(frame.result(timeout=0.02))
                    break

    def _deliver(self, content: _FrameContent, frame: "Future[Image.Image]") -> None:
        try:
            image = raster(self._picture(content), 1).convertToFormat(QImage.Format.Format_RGB888)
            size = image.width(), image.height()
            frame.set_result(
                Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "RGB", image.bytesPerLine())
            )
        except Exception as error:
            frame.set_exception(error)

    def _picture(self, content: _FrameContent) -> Drawable:
        diagram = self._diagram.scaled(
            self._diagram.boundedTo(LARGEST_DIAGRAM), Qt.AspectRatioMode.KeepAspectRatio
        )
        plot = BOUNDARY_SIZE.grownBy(QMargins(0, 0, MARGIN, MARGIN)) if content.boundary else QSize(0, 0)
        size = QSize(diagram.width() + plot.width(), CAPTION_HEIGHT + max(diagram.height(), plot.height()))

        def paint(painter: QPainter) -> None:
            self._paint_caption(painter, size.width(), content.snapshot)
            middle = (CAPTION_HEIGHT + size.height()) // 2
            if content.boundary:
                corner = QPoint(diagram.width(), middle - plot.height() // 2)
                painter.drawImage(corner, self._boundary_image(content.snapshot, *content.boundary))
            painter.translate(QPoint(0, middle - diagram.height() // 2))
            paint_diagram(painter, diagram, content.snapshot, content.trace)

        return Drawable(tr("Training"), size, paint)

    def _boundary_image(self, snapshot: Checkpoint, plane: Plane, points: Points, field: Field) -> QImage:
        if (plotted := (snapshot.data, snapshot.network.architecture)) != self._plotted:
            self._plotted, answers = plotted, answer_range(snapshot, len(plane.columns) == 1)
            self._view.show_scene(BoundaryScene(snapshot, plane, points, answers, 0))
        self._view.show_field(field, rounded=False)
        return raster(widget_picture(self._view), 1, as_on_screen=True)

    def _paint_caption(self, painter: QPainter, width: int, snapshot: Checkpoint) -> None:
        colours = theme.colours()
        line = QRect(MARGIN, 0, width - 2 * MARGIN, CAPTION_HEIGHT - theme.GRID)
        painter.setFont(theme.font(15, strong=True))
        painter.setPen(QColor(colours.text))
        for side, text in zip(
            (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), caption(snapshot), strict=True
        ):
            painter.drawText(line, side | Qt.AlignmentFlag.AlignVCenter, text)
        bar = QRect(MARGIN, line.bottom(), line.width(), 3)
        painter.fillRect(bar, QColor(colours.line))
        bar.setWidth(round(bar.width() * snapshot.progress.step / self.snapshots[-1].progress.step))
        painter.fillRect(bar, QColor(colours.accent))


def chosen_snapshots(snapshots: list[Checkpoint]) -> list[Checkpoint]:
    """The snapshots that become frames.

    Closer together at the start, where more happens. Only measured ones, so that captions are true.
    """
    measured = {each.progress.step: each for each in snapshots if _is_measured(each)}
    kept = [measured[step] for step in sorted(measured)]
    if len(kept) <= MOST_FRAMES:
        return kept
    when = np.sqrt(sorted(measured))
    places = np.searchsorted(when, np.linspace(when[0], when[-1], MOST_FRAMES))
    return [kept[place] for place in np.unique(places)]


def caption(snapshot: Checkpoint) -> tuple[str, str]:
    data = snapshot.require_data()
    part = data.held_out_part
    score = snapshot.curve.points[-1].scores[part]
    return tr("epoch {epoch}").format(epoch=show(snapshot.epochs)), score_text(part, data.lead_metric, score)


def _boundary(snapshot: Checkpoint, report: Report) -> tuple[Plane, Points, Field] | None:
    plane = plane_of(snapshot) if snapshot.schema.input.can_be_plotted else None
    if plane is None:
        return None
    points = shown_points(snapshot)
    return (
        plane,
        points,
        finish(field_job(snapshot, Lattice(snapshot, plane, BOUNDARY_NODES), points), report),
    )


def _in_256_colours(frame: Image.Image) -> Image.Image:
    reduced = frame.quantize(method=Image.Quantize.FASTOCTREE)
    # Averaging tints the paper a little, and differently in each frame, which would flicker.
    palette = np.reshape(reduced.getpalette() or [], (-1, 3))
    palette[reduced.tobytes()[0]] = frame.getpixel((0, 0))
    reduced.putpalette(palette.ravel().tolist())
    return reduced


def _is_measured(snapshot: Checkpoint) -> bool:
    curve = snapshot.curve
    return not curve.awaits_point and curve.points[-1].step == snapshot.progress.step
