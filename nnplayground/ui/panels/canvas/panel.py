"""“Try it” for images: draw a digit, and see what the network gets and what it makes of it."""

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from nnplayground.data.dataset import IMAGE_SIDE, Floats
from nnplayground.data.images.picture_files import flatten
from nnplayground.data.images.pictures import read_digits
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.data.images.segmentation import split_digits
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.engine.inference import trace
from nnplayground.engine.network import Network
from nnplayground.errors import PlaygroundError
from nnplayground.explain.numbers import show
from nnplayground.explain.saliency import evidence_job
from nnplayground.i18n import N_, tr
from nnplayground.ui import theme
from nnplayground.ui.charts.marks import digit_image
from nnplayground.ui.host import host_of
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.canvas.answer import Answer
from nnplayground.ui.panels.canvas.own import OwnSamples
from nnplayground.ui.panels.canvas.pad import Box, Pad
from nnplayground.ui.panels.canvas.pictures import Thumbnail, from_qt, to_qt
from nnplayground.ui.panels.canvas.strokes import DOT, Strokes, size_of, without_strays
from nnplayground.ui.panels.canvas.unfamiliar import Unfamiliar
from nnplayground.ui.widgets.bars import Bars
from nnplayground.ui.widgets.controls import STRETCH, IconButton, check_box, column, row

ORIGINS = {"train": N_("Training image"), "validation": N_("Validation image"), "test": N_("Test image")}
TALL = 460  # with this much height, the bars go under the canvas


class CanvasPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.RUNNING

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._pixels: Floats | None = None  # the probe's row, if the pad shows its strokes or picture
        self._digits: list[tuple[Strokes, Floats]] = []  # from left to right; in a picture, boxes for strokes
        self._random = np.random.default_rng(document.checkpoint.settings.seed)
        self._question: tuple[Network, Floats, int]  # whose evidence is wanted
        self._evidence_job = self.background(lambda: evidence_job(*self._question), self._show_evidence)
        self.pad, self.bars, self.answer = Pad(), Bars(), Answer()
        self.own = OwnSamples(document, self._open_convolution)
        self.unfamiliar = Unfamiliar(document)
        self.pad.drawn.connect(self._read_strokes)
        self.bars.chosen.connect(self.own.add_probe)
        self.received = Thumbnail(
            "receivedImage",
            tr("What the network gets"),
            tr("The 16×16 image that the network really receives: 256 numbers from −1 (paper) to 1 (ink)."),
            ((tr("it sees"), "muted"),),
        )
        self.evidence = Thumbnail(
            "evidenceImage",
            tr("For and against"),
            tr(
                "Each bit of ink is rubbed out in turn. Blue ink speaks for the answer: without it "
                "the network is less sure. Red ink speaks against it."
            ),
            ((tr("for"), "positive"), (" · ", "faint"), (tr("against"), "negative")),
        )
        self._sheet = row(self.pad, self.bars, spacing=6, stretch={0: 1})
        reading = row(self.received, self.evidence, self.answer, stretch={2: 1})
        parts = self._sheet, self._tools(), reading, self.unfamiliar, self.own
        self.setLayout(column(*parts, spacing=theme.GRID // 2, stretch={0: 1}))

    def _tools(self) -> QBoxLayout:
        self._eraser = IconButton(
            "eraser", tr("Eraser"), tr("Rub ink out. The right mouse button does so too."), self._switch_tool
        )
        self._undo = IconButton(
            "undo-variant", tr("Undo stroke"), tr("Take back the last stroke (Backspace)."), self.pad.undo
        )
        self._clear = IconButton("broom", tr("Clear"), tr("Wipe the canvas (Delete)."), self.pad.clear)
        stored = IconButton(
            "dice-5-outline",
            tr("Random test digit"),
            tr("Show a random image from the test set, which training never sees."),
            self._show_stored,
        )
        self._strip = IconButton(
            "email-outline",
            tr("Postcode strip"),
            tr("Write several digits side by side: each is boxed and read."),
            self._switch_strip,
        )
        self._normalise = check_box(
            tr("Normalise"),
            tr(
                "Crop the drawing to its ink and scale it to fill the image, as was done for training. "
                "Switch this off and draw small or in a corner to see why."
            ),
            lambda on: self._read_again(),
            checked=True,
        )
        self._eraser.setCheckable(True)
        self._strip.setCheckable(True)
        tools = {
            "clearButton": self._clear,
            "undoStrokeButton": self._undo,
            "eraserButton": self._eraser,
            "randomDigitButton": stored,
            "stripButton": self._strip,
        }
        for name, tool in (*tools.items(), ("normaliseSwitch", self._normalise)):
            tool.setObjectName(name)
        return row(*tools.values(), STRETCH, self._normalise, spacing=2)

    def show_picture(self, image: QImage | Image.Image) -> None:
        """Read a photo, scan or screenshot. Several digits go to the postcode strip."""
        if isinstance(image, QImage):
            image = Image.new("L", (1, 1)) if image.isNull() else from_qt(image)
        picture = flatten(image)
        digits = read_digits(np.asarray(picture))
        if not digits:
            raise PlaygroundError(tr("No ink was found in that picture. It should show clear digits."))
        self._set_strip(len(digits) > 1)
        self._digits = [((np.reshape(digit.box, (2, 2)),), digit.pixels) for digit in digits]
        self._pixels = digits[-1].pixels
        self.pad.wipe(to_qt(picture), tr("Your picture"))
        self.document.view.set_probe(Probe(self._pixels))

    def refresh(self, changes: Change) -> None:
        now, probe = self.document.checkpoint, self.document.view.probe
        if now.data is None or now.data.schema.kind != "image":
            return
        if changes not in LIVE:
            self._show_probe(probe)
            self.own.refresh()
            self.unfamiliar.refresh()
            self._arrange()
        signals, classes = self.document.view.trace, now.data.schema.classes
        outputs = None if signals is None else now.encoder.decode(signals.outputs)[0]
        self.bars.names, self.bars.values = classes, outputs if classes else None
        self.bars.are_shares = now.network.layers[-1].activation == "softmax"
        self.bars.update()
        readings = self._read_strip()
        if signals is None or outputs is None:
            self.answer.present("", tr("no answer yet"))
            self._evidence_job.cancel()
            self.evidence.show_image(None)
            return
        self.answer.present(self._name(outputs), " ".join(readings) or self._remark(outputs))
        self._question = now.network, signals.a[0][0], int(outputs.argmax()) if classes else 1
        self._evidence_job.ask(urgent=changes not in LIVE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        tall = self.height() >= theme.px(TALL)
        self._sheet.setDirection(
            QBoxLayout.Direction.TopToBottom if tall else QBoxLayout.Direction.LeftToRight
        )
        self.bars.setVisible(tall or not self.pad.is_strip)

    def _show_probe(self, probe: Probe | None) -> None:
        classes = self.document.checkpoint.encoder.schema.classes
        image = None if probe is None else digit_image(probe.row)
        if probe is None or probe.row is not self._pixels:
            self._digits, self._pixels = [], None
            self.pad.wipe(image, "" if probe is None else self._origin(probe))
        self.received.show_image(image)
        self.bars.truth = self.own.label_of_probe()
        if probe is not None and probe.stored_row is not None and probe.answer is not None and classes:
            self.bars.truth = int(probe.answer)
        self._undo.setEnabled(bool(self.pad.earlier))
        self._clear.setEnabled(probe is not None)
        self._eraser.setEnabled(bool(self.pad.strokes))
        if not self.pad.strokes:
            self._eraser.setChecked(False)
            self._switch_tool()

    def _origin(self, probe: Probe) -> str:
        data = self.document.checkpoint.data
        if data is None or probe.answer is None:
            return ""

        parts = (
            tr(ORIGINS[part])
            for part, rows in data.rows.items()
            if probe.stored_row is not None and probe.stored_row in rows
        )
        truth = data.schema.classes[int(probe.answer)] if data.schema.classes else show(probe.answer)
        return tr("{origin} · true label {label}").format(origin=next(parts, tr("Own sample")), label=truth)

    def _name(self, outputs: Floats) -> str:
        classes = self.bars.names
        return classes[int(outputs.argmax())] if classes else show(outputs[0])

    def _remark(self, outputs: Floats) -> str:
        if self.pad.strokes and self._digits and size_of(*self._digits[0][0]) <= DOT:
            return tr("only a dot so far")
        if not self.bars.names:
            return ""
        figure = self.bars.text_of(outputs.max())
        remark = (tr("{value} sure") if self.bars.are_shares else tr("output {value}")).format(value=figure)
        if self.bars.truth is None:
            return remark
        right = self.bars.truth == outputs.argmax()
        return (tr("right · {remark}") if right else tr("wrong · {remark}")).format(remark=remark)

    def _read_strokes(self) -> None:
        pad = self.pad
        groups = (
            [tuple(group) for group in split_digits(without_strays(pad.strokes))]
            if pad.is_strip
            else [pad.strokes]
        )
        frame = None if pad.is_strip or self._normalise.isChecked() else pad.frame
        known = {tuple(map(id, strokes)): pixels for strokes, pixels in self._digits if pad.is_strip}
        digits = []
        for strokes in map(without_strays, groups):
            pixels = known.get(tuple(map(id, strokes)))
            if pixels is None and strokes:
                # Magnified, a shaky tap looks like a digit.
                is_dot = frame is None and size_of(*strokes) <= DOT
                pixels = ink_strokes([strokes[0][:1]] if is_dot else strokes, frame)
            if pixels is not None:
                digits.append((strokes, pixels))
        order = {id(stroke): place for place, stroke in enumerate(pad.strokes)}
        latest = max(digits, key=lambda digit: order[id(digit[0][-1])], default=None)
        self._digits, self._pixels = digits, None if latest is None else latest[1]
        self.document.view.set_probe(None if self._pixels is None else Probe(self._pixels))

    def _read_strip(self) -> list[str]:
        now, pad = self.document.checkpoint, self.pad
        names, boxes = [], []
        if pad.is_strip and self._digits:
            outputs = trace(now.network, np.array([pixels for _, pixels in self._digits])).outputs
            names = [self._name(each) for each in now.encoder.decode(outputs)]
            for (strokes, pixels), name in zip(self._digits, names, strict=True):
                points = np.concatenate(strokes)
                (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
                boxes.append(Box((left, top, right, bottom), name, pixels is self._pixels))
        if tuple(boxes) != pad.boxes:
            pad.boxes = tuple(boxes)
            pad.update()
        return names

    def _read_again(self) -> None:
        if self.pad.strokes:
            self._digits = []
            self._read_strokes()

    def _switch_tool(self) -> None:
        self.pad.erasing = self._eraser.isChecked()

    def _set_strip(self, on: bool) -> None:
        if on != self.pad.is_strip:
            self.pad.is_strip = on
            self._strip.setChecked(on)
            self._normalise.setEnabled(not on)
            self._normalise.setChecked(True)
            self._arrange()

    def _switch_strip(self) -> None:
        self._set_strip(self._strip.isChecked())
        self.pad.clear()
        self.pad.earlier.clear()
        self._undo.setEnabled(False)

    def _open_convolution(self) -> None:
        """The drawing comes along, for a second opinion."""
        had_strokes = bool(self.pad.strokes)
        host_of(self).open_example("convolution")
        if had_strokes and not self.pad.strokes:
            self.pad.undo()

    def _show_stored(self) -> None:
        data = self.document.checkpoint.data
        if data is not None:
            stored = int(self._random.choice(data.rows[data.held_out_part]))
            self.document.view.set_probe(self.document.view.stored_probe(stored))

    def _show_evidence(self, evidence: Floats) -> None:
        scaled = evidence / (np.abs(evidence).max() or 1)
        self.evidence.show_image(theme.colours().heat_image(scaled.reshape(IMAGE_SIDE, IMAGE_SIDE)))
