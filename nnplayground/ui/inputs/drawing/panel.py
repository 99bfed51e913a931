"""The input for drawings: a square to draw on, over a line of tools. Its companion holds the answer."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QKeyEvent, QResizeEvent

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Floats
from nnplayground.data.images.guess import are_photos
from nnplayground.data.images.picture_files import flatten
from nnplayground.data.images.pictures import read_for
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.data.images.segmentation import split_digits
from nnplayground.data.specs import Picture
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.collecting import put_in_class
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.engine.inference import trace
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.pictures import picture_image
from nnplayground.ui.inputs.drawing.history import StrokeHistory
from nnplayground.ui.inputs.drawing.pad import Pad
from nnplayground.ui.inputs.drawing.pictures import from_qt, to_qt
from nnplayground.ui.inputs.drawing.reading import ReadingView, name_of
from nnplayground.ui.inputs.drawing.second_stroke import completes
from nnplayground.ui.inputs.drawing.sheet import DigitBox
from nnplayground.ui.inputs.drawing.strokes import Strokes, is_dot, without_stray_dots
from nnplayground.ui.inputs.drawing.tools import Tools
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.host import host_of
from nnplayground.ui.widgets.panel import Panel

ORIGINS = {"train": N_("Training image"), "validation": N_("Validation image"), "test": N_("Test image")}
LEAST_SIDE, TOOLS_HEIGHT, GAP = 130, 28, 4


class CanvasPanel(Panel):
    watches = (
        Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.RUNNING | Change.DISPLAY
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._pixels: Floats | None = None  # the input's row, if the pad shows its strokes or picture
        self._digits: list[tuple[Strokes, Floats]] = []  # from left to right; in a picture, boxes for strokes
        self._is_reporting = False
        self._random = np.random.default_rng(document.checkpoint.settings.seed)
        self.companion = self.reading = ReadingView(document)
        self.pad = Pad(
            StrokeHistory(document),
            self._may_be_finished,
            lambda old, new: completes(old, new, self.reading.unfamiliar.strangeness, self._spec),
        )
        self.tools = Tools(self.pad)
        self.pad.setParent(self)
        self.tools.setParent(self)
        self.pad.drawn.connect(self._read_strokes)
        self.tools.strip.triggered.connect(self._switch_strip)
        self.tools.normalise.toggled.connect(self._normalise)
        self.tools.random.triggered.connect(self._show_stored)
        self.tools.convolution.triggered.connect(self._open_convolution)

    @property
    def _spec(self) -> Picture:
        return self.document.checkpoint.schema.picture

    def minimumSizeHint(self) -> QSize:
        return QSize(LEAST_SIDE, LEAST_SIDE + GAP + theme.px(TOOLS_HEIGHT))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        schema = self.document.checkpoint.encoder.schema
        place = (int(event.text()) - 1) % 10 if event.text().isdecimal() else len(schema.classes)
        if schema.drawings and place < len(schema.classes):
            put_in_class(self.document, place)
        else:
            super().keyPressEvent(event)

    def show_picture(self, image: QImage | Image.Image) -> None:
        """Read a photo, scan or screenshot. Several digits go to the postcode strip."""
        if isinstance(image, QImage):
            image = Image.new("L", (1, 1)) if image.isNull() else from_qt(image)
        picture = flatten(image)
        digits = read_for(self.document.checkpoint.encoder.schema, np.asarray(picture))
        if not digits:
            raise PlaygroundError(tr("No ink was found in that picture. It should show clear lines."))
        self._set_strip(len(digits) > 1)
        self._digits = [((np.reshape(digit.box, (2, 2)),), digit.pixels) for digit in digits]
        self.pad.wipe(to_qt(picture), tr("Your picture"))
        self._report(digits[-1].pixels)
        if are_photos([picture]):
            self.document.notify(
                tr("That looks like a photo. This network sees only ink, so it gets just the lines.")
            )

    def refresh(self, changes: Change) -> None:
        now, probe, pad = self.document.checkpoint, self.document.view.probe, self.pad
        if not now.schema.input.can_be_drawn:
            return
        if Change.OPENED in changes and (probe is None or probe.row is not self._pixels):
            self._digits, self._pixels = [], None
            pad.forget()
            self._set_strip(False)
        if Change.THEME in changes:
            self._arrange()
        if changes not in LIVE:
            classes = (now.data.dataset.as_labelled.schema if now.data else now.schema).classes
            pad.takes_digits = not now.schema.drawings and all(len(name) == 1 for name in classes)
            pad.offers_strip = pad.takes_digits and not now.schema.reconstructs
            pad.is_strip &= pad.offers_strip
            is_ours = (
                probe.row is self._pixels if probe else self._is_reporting or Change.PROBE not in changes
            )
            if not is_ours:
                self._digits, self._pixels = [], None
                pad.wipe(
                    *(
                        ()
                        if probe is None
                        else (picture_image(now.schema.picture, probe.row), self._origin(probe))
                    )
                )
            if Change.DATA in changes and probe is None and now.schema.drawings:
                pad.forget()  # the drawing is in its class now, and Ctrl+Z is to take it out again
            convolves = any(each.shared_kernel for each in now.network.architecture.connections)
            self.tools.convolution.setVisible(pad.offers_strip and not convolves)
            self.tools.random.setVisible(now.data is not None and len(now.data.dataset) > 0)
            self.tools.refresh()
        self.reading.refresh(changes, self._read_strip(), is_dot(pad.strokes))

    def _arrange(self) -> None:
        tools = theme.px(TOOLS_HEIGHT)
        side = min(self.width(), self.height() - tools - GAP)
        left, top = (self.width() - side) // 2, (self.height() - side - tools - GAP) // 2
        self.pad.setGeometry(left, top, side, side)
        self.tools.setGeometry(left, top + side + GAP, side, tools)

    def _may_be_finished(self) -> bool:
        """Whether a pause may end the drawing. One of many strokes must be recognised first."""
        is_recognised = not (self.document.checkpoint.is_untrained or self.reading.unfamiliar.applies)
        return self.pad.takes_digits or is_recognised

    def _origin(self, probe: Probe) -> str:
        data = self.document.checkpoint.data
        if data is None or probe.answer is None:
            return ""
        parts = (
            tr(ORIGINS[part])
            for part, rows in data.rows.items()
            if probe.stored_row is not None and probe.stored_row in rows
        )
        classes = data.dataset.as_labelled.schema.classes
        truth = classes[int(probe.answer)] if classes else show(probe.answer)
        return tr("{origin} · target {label}").format(origin=next(parts, tr("Own sample")), label=truth)

    def _read_strokes(self) -> None:
        self.document.hold_worker()
        pad = self.pad
        groups = split_digits(without_stray_dots(pad.strokes)) if pad.is_strip else [list(pad.strokes)]
        known = {tuple(map(id, strokes)): pixels for strokes, pixels in self._digits if pad.is_strip}
        digits = []
        for strokes in (without_stray_dots(tuple(group)) for group in groups):
            pixels = known.get(tuple(map(id, strokes)))
            if pixels is None and not is_dot(strokes):  # magnified, a shaky tap would look like a digit
                pixels = ink_strokes(strokes, None if pad.is_normalised else (1, 1), self._spec)
            if pixels is not None:
                digits.append((strokes, pixels))
        order = {id(stroke): place for place, stroke in enumerate(pad.strokes)}
        latest = max(digits, key=lambda digit: order[id(digit[0][-1])], default=None)
        self._digits = digits
        self._report(None if latest is None else latest[1])

    def _report(self, pixels: Floats | None) -> None:
        self._pixels, self._is_reporting = pixels, True
        try:
            self.document.view.set_probe(None if pixels is None else Probe(pixels), dragging=self.pad.is_held)
        finally:
            self._is_reporting = False

    def _read_strip(self) -> list[str]:
        now, pad = self.document.checkpoint, self.pad
        names, boxes = [], []
        if pad.is_strip and self._digits:
            outputs = trace(
                now.network, now.encoder.encode(np.array([row for _, row in self._digits]))
            ).outputs
            names = [name_of(each, now.encoder.schema.classes) for each in now.encoder.decode(outputs)]
            for (strokes, pixels), name in zip(self._digits, names, strict=True):
                points = np.concatenate(strokes)
                (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
                boxes.append(DigitBox((left, top, right, bottom), name, pixels is self._pixels))
        if tuple(boxes) != pad.boxes:
            pad.boxes = tuple(boxes)
            pad.update()
        return names

    def _normalise(self, on: bool) -> None:
        self.pad.is_normalised = on
        self.pad.update()
        if self.pad.strokes:
            self._read_strokes()

    def _set_strip(self, on: bool) -> None:
        self.pad.is_strip = on
        self.tools.normalise.setChecked(True)

    def _switch_strip(self, on: bool) -> None:
        self.pad.forget()
        self._set_strip(on)
        self._read_strokes()

    def _open_convolution(self) -> None:
        """Opens the convolutional example with the same drawing, for a second opinion."""
        strokes, was_strip = self.pad.strokes, self.pad.is_strip
        if host_of(self).open_example("convolution"):
            self._set_strip(was_strip)
            self.pad.restore(strokes)

    def _show_stored(self) -> None:
        data = self.document.checkpoint.data
        if data is not None:
            stored = int(self._random.choice(data.rows[data.final_part]))
            self.document.view.set_probe(self.document.view.stored_probe(stored))
