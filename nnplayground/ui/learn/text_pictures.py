"""The gallery's pictures of the examples that read letters. Each is worked out from the trained network."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from nnplayground.base.jobs import finish
from nnplayground.engine.inference import predict
from nnplayground.explain.inside.sequences import stretch_evidence_job
from nnplayground.project.writing import starts_for, text_spec, write_job
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.inputs.sequence.evidence import cell_boxes, paint_letters
from nnplayground.ui.style import theme

Paint = Callable[[QPainter], None]

VOWELS = "aeiouäöüаеёиоуыэюя"
LINES = 5


def pairs(frame: QRectF, now: Checkpoint) -> Paint:
    """The chance of each letter (column) after each letter (row)."""
    chances = predict(now.network, np.arange(now.network.output_count, dtype=np.float32)[:, None])
    return lambda painter: painter.drawImage(frame, theme.colours().heat_image(np.sqrt(chances)))


def letter_map(frame: QRectF, now: Checkpoint) -> Paint:
    """Each letter where its embedding puts it."""
    places = now.network.parameters_of(now.network.architecture.incoming[1][0])["vectors"]
    shares = (places - places.min(axis=0)) / np.ptp(places, axis=0)
    corners = (shares * (frame.width() - 24, frame.height() - 24) + 4).tolist()

    def paint(painter: QPainter) -> None:
        colours = theme.colours()
        for name, (x, y) in zip(text_spec(now).names, corners, strict=True):
            _set_font(painter, 12, strong=name in VOWELS)
            write(
                painter,
                QRectF(x, y, 16, 16),
                name,
                colours.output if name in VOWELS else colours.muted,
                CENTRE,
            )

    return paint


def written(frame: QRectF, now: Checkpoint) -> Paint:
    """Some lines that it writes, none of which it was trained on."""
    starts, known = starts_for(now, "", 3 * LINES), now.require_data().training_lines
    lines = finish(write_job(now, starts, temperature=0.7))
    new = [(start, line) for start, line in zip(starts, lines, strict=True) if line not in known][:LINES]

    def paint(painter: QPainter) -> None:
        colours, height = theme.colours(), (frame.height() - 12) / LINES
        _set_font(painter, 14)
        for place, (start, line) in enumerate(new):
            box = QRectF(0, 6 + place * height, frame.width(), height)
            box.setLeft((frame.width() - painter.fontMetrics().horizontalAdvance(line)) / 2)
            for part, colour in (start, colours.text), (line[len(start) :], colours.output):
                painter.setPen(QColor(colour))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, part)
                box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(part))

    return paint


def stretches(frame: QRectF, now: Checkpoint) -> Paint:
    """A sequence, coloured by what speaks for its answer."""
    spec, rows = now.schema.sequence, now.require_data().sample(20)
    row = min(rows, key=lambda each: abs(len(spec.text_of(each)) - 30))
    _, evidence = finish(stretch_evidence_job(now, row))
    cells = cell_boxes(frame.adjusted(8, 8, -8, -8), len(evidence), frame.width())
    return lambda painter: paint_letters(painter, cells, spec.text_of(row), evidence / abs(evidence).max())


def _set_font(painter: QPainter, size: int, strong: bool = False) -> None:
    font = theme.font(strong=strong)
    font.setPixelSize(size)  # the picture is scaled as a whole
    painter.setFont(font)
