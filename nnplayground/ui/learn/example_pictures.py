"""The gallery's pictures. Each is worked out from its example's own data and network."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.engine.inference import backpropagate, predict, trace
from nnplayground.engine.subnetworks import after
from nnplayground.explain.input_space.boundary import Lattice, field_job, shown_points
from nnplayground.explain.input_space.plane import plane_of
from nnplayground.explain.landscape.contours import contour_segments, depths
from nnplayground.explain.notation.numbers import fixed, whole
from nnplayground.project.examples import EXAMPLES, LADDER
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.marks import TRAINING, class_image
from nnplayground.ui.charts.painting import CENTRE, polygon, write
from nnplayground.ui.charts.pictures import digit_image
from nnplayground.ui.learn import text_pictures
from nnplayground.ui.style import theme

# Called on the GUI thread, for a frame of WIDTH × HEIGHT. It takes its colours from the theme of the moment.
Paint: TypeAlias = Callable[[QPainter], None]

WIDTH, HEIGHT = 220, 124
FRAME = QRectF(0, 0, WIDTH, HEIGHT)
MESH = 96
_ROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 33))
# The collection starts empty. These stand for a user's sun, house and cat: strokes of x + iy, from 0 to 10.
DOODLES: tuple[list[ArrayLike], ...] = (
    [5 + 5j + 2.4 * _ROUND, *(5 + 5j + ray * np.array([3.9, 5.3]) for ray in _ROUND[:-1:4])],
    [[5j, 5, 10 + 5j], [1.5 + 4j, 1.5 + 10j, 8.5 + 10j, 8.5 + 4j], [4 + 10j, 4 + 6.5j, 6 + 6.5j, 6 + 10j]],
    [
        [*(5 + 5.5j + 4.5 * _ROUND[:17]), 0.8, 3.5 + 2.2j, 6.5 + 2.2j, 9.2, 9.5 + 5.5j],
        [3.2 + 4.8j, 3.2 + 5.2j],
        [6.8 + 4.8j, 6.8 + 5.2j],
        [3.8 + 7.6j, 5 + 6.9j, 6.2 + 7.6j],
    ],
)


def picture_job(name: str) -> Job[Paint]:
    yield 0.0
    start = EXAMPLES[name].open().current
    if name in AS_OPENED:
        return AS_OPENED[name](start)
    run = Run(start)
    yield from run.to_epoch(start.settings.epochs)
    now = run.checkpoint()
    return _curve(now) if now.network.input_count == 1 else (yield from _boundary(now))


def _pen(colour: str | QColor, width: float) -> QPen:
    return QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)


def _on_frame(places: Floats) -> Floats:
    """Converts places from 0…1 across and upwards to the picture's coordinates."""
    return np.asarray(places * (WIDTH, -HEIGHT) + (0, HEIGHT))


def _draw_segments(painter: QPainter, segments: Floats, pen: QPen) -> None:
    painter.setPen(pen)
    painter.drawLines([QLineF(*ends) for ends in _on_frame(segments).reshape(-1, 4).tolist()])


def _draw_tile(painter: QPainter, box: QRectF, image: QImage) -> None:
    painter.drawImage(box, image)
    painter.setPen(QPen(QColor(theme.colours().border), 0.6))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)


def _heat(values: Floats) -> QImage:
    return theme.colours().heat_image(values / (np.abs(values).max() or 1))


def _test_digit(now: Checkpoint, digit: int) -> Floats:
    """Of that digit's test images, the one nearest to their mean."""
    data = now.require_data()
    rows = data.rows["test"]
    images = data.dataset.inputs[rows[data.dataset.has_class(digit)[rows]]]
    return np.asarray(images[np.square(images - images.mean(axis=0)).sum(axis=1).argmin()])


def _first_maps(now: Checkpoint, pixels: Floats) -> Floats:
    """The first layer's activations as (maps, y, x)."""
    maps = (
        trace(now.network, pixels[None]).a[1].reshape(now.schema.picture.height, now.schema.picture.width, -1)
    )
    return maps.transpose(2, 0, 1)


def _boundary(now: Checkpoint) -> Job[Paint]:
    plane, points = plane_of(now), shown_points(now)
    assert plane is not None
    inputs, labels = points.inputs[points.parts == TRAINING], points.answers[points.parts == TRAINING]
    radius, margin = (7.0, 1.6) if len(inputs) <= 4 else (2.1, 1.1)
    low, high = np.quantile(inputs, (0.02, 0.98), axis=0)
    reach = margin * (high - low)[1] / 2 * np.array([WIDTH / HEIGHT, 1])
    plane = replace(plane, ranges=tuple(zip((low + high) / 2 - reach, (low + high) / 2 + reach, strict=True)))
    field = yield from field_job(now, Lattice(now, plane, MESH), points)
    places = _on_frame(plane.places_of(inputs))

    def paint(painter: QPainter) -> None:
        colours = theme.colours()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(FRAME, class_image(field, sharp=False))
        if field.boundary is not None:
            _draw_segments(painter, field.boundary, _pen(colours.text, 1))
        painter.setPen(_pen(colours.card, radius / 4))
        for (x, y), label in zip(places.tolist(), labels, strict=True):
            painter.setBrush(colours.of_class(int(label)))
            painter.drawEllipse(QPointF(x, y), radius, radius)

    return paint


def _curve(now: Checkpoint) -> Paint:
    plane, points = plane_of(now), shown_points(now)
    assert plane is not None
    rows = plane.grid(MESH)
    answers = now.encoder.decode(predict(now.network, now.encoder.encode(rows)))[:, 0]
    low, span = points.answers.min(), np.ptp(points.answers)
    line, dots = (
        _on_frame(np.column_stack([plane.places_of(x), 0.1 + 0.8 * (y - low) / span]))
        for x, y in ((rows, answers), (points.inputs, points.answers))
    )

    def paint(painter: QPainter) -> None:
        painter.setPen(_pen(theme.colours().faint, 3.5))
        painter.drawPoints(polygon(dots))
        painter.setPen(_pen(theme.colours().accent, 2.5))
        painter.drawPolyline(polygon(line))

    return paint


def _bowl(start: Checkpoint) -> Paint:
    """A picture of the loss over weight and bias, and of the way down."""
    run, path = Run(start), [start.network.parameters]
    while run.trainer.epoch < start.settings.epochs:
        run.advance(1)
        path.append(run.trainer.network().parameters)
    steps = np.array(path)
    low, span = steps.min(axis=0), np.ptp(steps, axis=0)
    low, span = low - span * (0.12, 0.15), span * (1.24, 1.55)
    weights, biases = np.meshgrid(*np.linspace(low, low + span, MESH).T)
    inputs, targets = start.require_data().training_set(1, False)
    errors = weights[..., None] * inputs[:, 0] + biases[..., None] - targets[:, 0]
    depth = depths(np.square(errors).mean(axis=-1))
    contours, line = contour_segments(depth, np.linspace(0.03, 1, 14)), _on_frame((steps - low) / span)

    def paint(painter: QPainter) -> None:
        colours = theme.colours()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(FRAME, colours.heat_image(0.75 * (1 - depth[::-1]) ** 2))
        _draw_segments(painter, contours, _pen(theme.translucent(colours.text, 0.18), 0.7))
        painter.setPen(_pen(colours.text, 1.2))
        painter.drawPolyline(polygon(line))
        painter.setPen(_pen(colours.hidden, 8))
        painter.drawPoint(QPointF(*line[-1]))

    return paint


def _reading(now: Checkpoint) -> Paint:
    """A picture of a digit, the first neurons of the last hidden layer, and the outputs."""
    pixels = _test_digit(now, 3)
    signals = trace(now.network, pixels[None])
    hidden, outputs = signals.a[-2][0, :7], signals.outputs[0]
    weights = now.network.weights(now.network.architecture.incoming[-1][0])[:, :7]
    middle, right = (
        [QPointF(x, y) for y in np.linspace(12, 112, count)] for x, count in ((118, 7), (168, 10))
    )

    def paint(painter: QPainter) -> None:
        colours = theme.colours()
        _draw_tile(painter, QRectF(12, 22, 80, 80), digit_image(pixels))
        painter.setPen(_pen(colours.border, 0.8))
        painter.drawLines([QLineF(QPointF(92, 62 + 0.6 * (each.y() - 62)), each) for each in middle])
        _draw_links(painter, middle, right, weights)
        for places, lights in ((middle, hidden / hidden.max()), (right, outputs)):
            for at, light in zip(places, lights, strict=True):
                painter.setPen(_pen(colours.faint, 0.8))
                painter.setBrush(colours.signed(light))
                painter.drawEllipse(at, 4.5, 4.5)
        winner = int(outputs.argmax())
        painter.setFont(_font(44, strong=True))
        box = QRectF(176, right[winner].y() - 26, 40, 52)
        write(painter, box, now.answer_names[winner], colours.accent, CENTRE)

    return paint


def _draw_links(painter: QPainter, sources: list[QPointF], ends: list[QPointF], weights: Floats) -> None:
    for (end, source), weight in np.ndenumerate(weights / np.abs(weights).max()):
        colour = theme.colours().positive if weight > 0 else theme.colours().negative
        painter.setPen(_pen(theme.translucent(colour, 0.2 + 0.7 * abs(weight)), 0.3 + 1.6 * abs(weight)))
        painter.drawLine(sources[source], ends[end])


def _font(size: int, strong: bool = False) -> QFont:
    """A font of a fixed pixel size.

    The picture is scaled as a whole, so its text must not grow a second time in presentation mode.
    """
    font = theme.font(strong=strong)
    font.setPixelSize(size)
    return font


def _wiring(now: Checkpoint, numbered: bool = False) -> Paint:
    network = now.network
    across = np.linspace(24, WIDTH - 24, len(network.layers))
    gap = 64 if numbered else 40
    places = [
        [QPointF(x, HEIGHT / 2 + gap * (unit - (layer.size - 1) / 2)) for unit in range(layer.size)]
        for x, layer in zip(across, network.layers, strict=True)
    ]

    def paint(painter: QPainter) -> None:
        colours = theme.colours()
        painter.setFont(_font(11))
        for (sources, ends), incoming in zip(
            pairwise(places), network.architecture.incoming[1:], strict=True
        ):
            weights = network.weights(incoming[0])
            _draw_links(painter, sources, ends, weights)
            for unit, side in enumerate((-18, 2) if numbered else ()):
                box = QRectF(sources[unit], ends[unit]).adjusted(0, side, 0, side + 16)
                write(painter, box, fixed(weights[unit, unit], 2), colours.text, CENTRE)
        painter.setBrush(QColor(colours.card))
        painter.setPen(_pen(colours.muted, 1.2))
        for at in (at for layer in places for at in layer):
            painter.drawEllipse(at, 10, 10)

    return paint


def _kernels(now: Checkpoint) -> Paint:
    pixels, side = _test_digit(now, 2), now.network.layers[1].kernel
    maps = _first_maps(now, pixels)
    kernels = now.network.weights(now.network.architecture.incoming[1][0]).reshape(-1, side, side)

    def paint(painter: QPainter) -> None:
        _draw_tile(painter, QRectF(10, 22, 80, 80), digit_image(pixels))
        painter.setPen(_pen(theme.colours().hidden, 2))
        painter.drawRect(QRectF(55, 27, 5 * side, 5 * side))
        for index, (kernel, found) in enumerate(zip(kernels, maps, strict=True)):
            x, y = 106 + 56 * (index % 2), 10 + 56 * (index // 2)
            _draw_tile(painter, QRectF(x, y, 48, 48), _heat(found))
            _draw_tile(painter, QRectF(x - 5, y - 4, 18, 18), _heat(kernel))

    return paint


def _many_maps(now: Checkpoint) -> Paint:
    maps = _first_maps(now, _test_digit(now, 5))[:15]

    def paint(painter: QPainter) -> None:
        for index, found in enumerate(maps):
            _draw_tile(painter, QRectF(14 + 39 * (index % 5), 5 + 39 * (index // 5), 36, 36), _heat(found))

    return paint


def _decoded(now: Checkpoint) -> Paint:
    """What the autoencoder draws for a grid of places on its map."""
    narrowest = min(range(1, len(now.network.layers)), key=lambda index: now.network.layers[index].size)
    across, down = np.meshgrid(np.linspace(-0.85, 0.85, 9), np.linspace(0.8, -0.8, 5))
    codes = np.column_stack([across.ravel(), down.ravel()]).astype(np.float32)
    images = predict(after(now.network, narrowest), codes)

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for index, pixels in enumerate(images):
            painter.drawImage(
                QRectF(6 + 23.5 * (index % 9), 5 + 23.5 * (index // 9), 20, 20), digit_image(pixels)
            )

    return paint


def _doodles(now: Checkpoint) -> Paint:
    def paint(painter: QPainter) -> None:
        for index, strokes in enumerate(DOODLES):
            painter.setPen(_pen(theme.colours().of_class(index), 3.5))
            for stroke in strokes:
                points = 5 * np.array(stroke) + complex(16 + 69 * index, 37)
                painter.drawPolyline(polygon(np.column_stack([points.real, points.imag])))

    return paint


def _postcode(now: Checkpoint) -> Paint:
    digits = [_test_digit(now, digit) for digit in (8, 0, 3, 2, 6)]

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for index, pixels in enumerate(digits):
            box = QRectF(11 + 40 * index, 38, 37, 48)
            painter.drawImage(box.adjusted(3, 8, -3, -8), digit_image(pixels))
            painter.setPen(_pen(theme.colours().hidden, 1.2))
            painter.drawRect(box)

    return paint


def _table(now: Checkpoint) -> Paint:
    """A picture of the first row of each of the commonest classes."""
    dataset = now.require_data().dataset
    classes = np.argsort(-dataset.class_counts(), kind="stable")[:5]
    rows = [dataset.inputs[dataset.has_class(each)][0, :2] for each in classes]

    def paint(painter: QPainter) -> None:
        colours = theme.colours()
        painter.setFont(_font(11))
        for line, (label, values) in enumerate(zip(classes.tolist(), rows, strict=True)):
            top = 8 + 22 * line
            for place, value in enumerate(values):
                cell = QRectF(8 + 36 * place, top, 34, 20)
                painter.fillRect(cell, theme.translucent(colours.muted, 0.3 * value))
                write(painter, cell, fixed(value, 2), colours.text, CENTRE)
            write(painter, QRectF(78, top, 16, 20), "…", colours.muted, CENTRE)
            cell = QRectF(96, top, WIDTH - 104, 20)
            painter.fillRect(cell, theme.translucent(colours.of_class(label).name(), 0.35))
            write(painter, cell.adjusted(5, 0, -2, 0), now.shown_schema.classes[label], colours.text)

    return paint


def _bars(values: list[float], counted: bool) -> Paint:
    def paint(painter: QPainter) -> None:
        colours, width = theme.colours(), (WIDTH - 20) / len(values)
        painter.setFont(_font(11))
        for index, value in enumerate(values):
            left, height = 10 + index * width, max(80 * value / max(values), 1)
            bar = QRectF(left + 4, 104 - height, width - 8, height)
            painter.fillRect(bar, QColor(colours.output if counted else colours.error))
            write(painter, QRectF(left, 106, width, 15), str(index + 1), colours.muted, CENTRE)
            if counted:
                write(
                    painter, QRectF(left, bar.top() - 16, width, 15), whole(int(value)), colours.text, CENTRE
                )

    return paint


def _gradients(now: Checkpoint) -> Paint:
    """A bar chart of the size of δ in each layer."""
    inputs, targets = now.require_data().training_set(1, False)
    deltas = backpropagate(now.network, inputs, targets, now.loss).delta[1:]
    return _bars([float(np.linalg.norm(delta, axis=1).mean()) for delta in deltas], counted=False)


def _parameter_counts(now: Checkpoint) -> Paint:
    return _bars([EXAMPLES[name].recipe().network.parameter_count for name in LADDER], counted=True)


# The others are trained first, and show their boundary or their curve.
AS_OPENED: dict[str, Callable[[Checkpoint], Paint]] = {
    "draw": _reading,
    "own-drawings": _doodles,
    "small-convolution": _kernels,
    "convolution": _many_maps,
    "autoencoder": _decoded,
    "zip-code": _postcode,
    "line": _bowl,
    "protein": _table,
    "29-parameters": _wiring,
    "by-hand": partial(_wiring, numbered=True),
    "vanishing-gradients": _gradients,
    "bigram": partial(text_pictures.pairs, FRAME),
    "next-letter": partial(text_pictures.letter_map, FRAME),
    "transformer": partial(text_pictures.written, FRAME),
    "sums": partial(text_pictures.written, FRAME),
    "peptides": partial(text_pictures.stretches, FRAME),
    LADDER[0]: _parameter_counts,
}
