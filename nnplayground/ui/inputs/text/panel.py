"""The input for text: a line to type in, Write, and samples. Its companion holds the next letter."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import TextWindow
from nnplayground.data.specs.alphabet import END
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.inside.writing_samples import Originals, Sample, first_text, samples_job
from nnplayground.explain.notation.numbers import fixed
from nnplayground.project.writing import draw, starts_for, tempered, text_spec
from nnplayground.ui.charts.painting import RIGHT
from nnplayground.ui.inputs.text.answer import NextLetterView
from nnplayground.ui.inputs.text.line import TextLine
from nnplayground.ui.inputs.text.own_text import ask_for_text
from nnplayground.ui.inputs.text.sheet import TAGS, Sheet
from nnplayground.ui.style import theme
from nnplayground.ui.style.motion import motion_wanted
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import (
    IconButton,
    Slider,
    action_button,
    column,
    label,
    row,
    set_style_property,
)
from nnplayground.ui.widgets.host import host_of
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

HOTTEST = 2.0
# For each form of text: the milliseconds for a letter, and the most letters of one Write.
WRITING = {"lines": (110, 60), "prose": (15, 300)}
SAMPLES_REST = 0.5  # seconds in training, so that each set can be read
MOST_SAMPLES = 12
LARGE = 460  # a panel this high and wide has larger letters


class TextPanel(Panel):
    watches = (
        Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.RUNNING | Change.DISPLAY
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._originals: Originals | None = None
        self._asked: str | None = None  # the probe's text as last set here; None with an unknown letter
        self._writing: Sample | None = None  # what Write has written so far, while it goes on
        self._earlier: list[Sample] = []  # what it wrote before, where there are no samples in their place
        self._drawn: int | None = None  # the letter that it adds next
        self._all_samples: list[Sample] = []  # of which as many are shown as fit
        self._random = np.random.default_rng()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._write_on)
        self._sampling = self.background(self._sample, self._show_samples, SAMPLES_REST)
        self._judging = self.background(self._judge, self._show_written)

        self.line, self.note = TextLine(), label(role="caption", wrap=True)
        self.note.setObjectName("textNote")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.line.moved.connect(self._read_line)
        self.line.returnPressed.connect(self._enter)
        self.companion = self.answer = NextLetterView()
        self.answer.bars.letter_chosen.connect(lambda letter: self.line.add(self._spec.alphabet[letter]))
        self.answer.bars.letter_questioned.connect(self._explain)

        self.write = QAction(tr("Write"), self)
        self.write.setObjectName("writeAction")
        tip = tr("Let the network go on from your text: it draws each letter by the chances in the bars.")
        self.write.setToolTip(plain_tip(tip))
        self.write.triggered.connect(self._begin_writing)
        self._write_button = action_button(self.write, named=True)
        self._write_button.setProperty("framed", True)
        tip = tr(
            "How boldly it writes. At 0 it always takes the likeliest letter, at 1 it keeps to its own "
            "chances, and above 1 unlikely letters gain. The network stays as it is."
        )
        self.temperature = Slider(tr("Temperature"), tip, 0, HOTTEST, self._temper, steps=20)
        self.temperature.setObjectName("temperature")
        self.temperature.setPageStep(2)
        self.temperature.show_value(1)
        self._temperature_caption = Readout()
        self._temperature_caption.setToolTip(self.temperature.toolTip())

        tip = tr("What Write wrote. Click a letter to see the chances from which it was drawn.")
        self.written = Sheet("writtenText", tr("Written text"), tip, tuple(TAGS))
        tip = tr(
            "What the network writes by itself, with its present weights. Whatever also stands in the "
            "training text is marked as copied. Click a letter to see the chances from which it was drawn."
        )
        self.samples = Sheet("writingSamples", tr("What it writes"), tip, ("copied", "right", "wrong"))
        for sheet in self.written, self.samples:
            sheet.picked.connect(self._inspect)
        self.samples.resized.connect(lambda: self._show_samples(self._all_samples))
        self._heading, self.tally = label(role="heading"), Readout(align=RIGHT)
        self.tally.setObjectName("samplesTally")
        tip = tr("Paste a list of names or a story, or drop a text file on the window.")
        self.own = IconButton(
            "content-paste", tr("Use your own text…"), tip, lambda: ask_for_text(self), True
        )
        self.own.setObjectName("ownTextButton")
        self.own.setProperty("framed", True)

        tools = row(
            self._write_button, column(self._temperature_caption, self.temperature, spacing=0), spacing=12
        )
        heading = row(self._heading, self.tally, stretch={1: 1})
        parts = self.line, self.note, tools, self.written, heading, self.samples, self.own
        self._parts = column(*parts, spacing=6, stretch={5: 1})
        self.setLayout(self._parts)

    @property
    def _spec(self) -> TextWindow:
        return text_spec(self.document.checkpoint)

    @property
    def _keeps_lines(self) -> bool:
        """Whether earlier lines stay on show, to be compared. A lesson without samples has room for them."""
        return self._spec.form == "lines" and not self.document.view.display.offers("samples")

    def refresh(self, changes: Change) -> None:
        now, view = self.document.checkpoint, self.document.view
        if (spec := now.schema.input.text) is None:
            return
        if changes & (Change.DATA | Change.OPENED):
            if changes & Change.OPENED or self._writing or not self._has_same_lines(now.data):
                self.written.present([])
            self._stop_writing() if changes & Change.OPENED else self._break_off_writing()
            self._sampling.cancel()
            self._originals = None if now.data is None else Originals(now.data)
            self._show_samples([])
        if changes & (Change.DATA | Change.THEME | Change.DISPLAY):
            self._restyle()
        if changes & Change.DISPLAY:
            self.own.setVisible(view.display.edits_data)
            self.answer.why.setVisible(view.display.offers("why"))
            self._show_samples(self._all_samples)
            if view.display.temperature != self.temperature.number:  # set by a lesson, or by opening
                self.temperature.show_value(view.display.temperature)
                self.written.present([])
            self._sampling.ask(urgent=True)
        probe = view.probe
        text = None if probe is None else spec.text_of(probe.row) if probe.text is None else probe.text
        if text != self._asked or changes & Change.OPENED:  # another view has set the input
            self._stop_writing()
            self._asked = text
            self.line.show_text(text or "")
        if changes & Change.OPENED:
            self.line.selectAll()  # so that typing replaces it
            QTimer.singleShot(0, self.line, self.line.setFocus)  # once the window has placed the focus
        self._show_answer()
        if changes & (Change.WEIGHTS | Change.RUNNING):
            self._sampling.ask(urgent=changes not in LIVE)

    def _has_same_lines(self, data: PreparedData | None) -> bool:
        """Whether the data differs at most in its window, so that what was written keeps its verdict."""
        if data is None or self._originals is None:
            return False
        old, corpus = self._originals.data, data.dataset.require_windows().corpus
        return old.split == data.split and old.dataset.require_windows().corpus is corpus

    def hideEvent(self, event: QHideEvent) -> None:
        self._break_off_writing()
        self.drop_jobs()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.document.checkpoint.schema.input.text:
            self._restyle()

    def _restyle(self) -> None:
        is_prose, more = self._spec.form == "prose", 6 * (min(self.width(), self.height()) > theme.px(LARGE))
        self.line.setStyleSheet(f"QLineEdit {{ font-size: {theme.px(20 + 2 * more)}px; }}")
        self.line.setPlaceholderText(tr("Type here"))
        self.written.set_look(is_prose, more + (13 if is_prose else 20))
        self.samples.set_look(is_prose, more + (13 if is_prose else 15))
        self._parts.setStretchFactor(self.written, 20 if self._keeps_lines else 2 * is_prose)
        self.written.setVisible(bool(self.written.samples))
        self._heading.setText(tr("New questions") if self._spec.answer_after else tr("What it writes"))
        self._write_button.setMinimumHeight(theme.px(30))
        self._write_button.setStyleSheet("QToolButton { padding: 3px 10px; font-weight: 600; }")
        self.answer.arrange()
        self._show_write_button()

    # The line and its answer

    def _read_line(self) -> None:
        self._stop_writing()
        self._ask(self.line.halves()[0])

    def _ask(self, text: str) -> None:
        spec = self._spec
        self._asked = None if spec.unknown(text) else text
        probe = None if self._asked is None else Probe(spec.row(text), text=text)
        self.document.view.set_probe(probe, dragging=self._writing is not None)

    def _enter(self) -> None:
        self.line.add(END) if self._spec.form == "prose" else self.write.trigger()

    def _inspect(self, before: str, after: str) -> None:
        self.line.show_text(before, after)
        self.line.setFocus()
        self._read_line()

    def _explain(self, letter: int) -> None:
        """Selects the output neuron for that letter, and shows its sum."""
        view, spec = self.document.view, self._spec
        if view.probe is not None:
            units = spec.next_of(
                view.probe.row, np.arange(spec.predictions * len(spec.alphabet), dtype=float)
            )
            view.select(Spot(self.document.network.architecture.output, int(units[letter])))
            host_of(self).show_panel("neuron")

    def _temper(self, temperature: float) -> None:
        self.document.view.set_display(temperature=temperature)

    def _chances(self) -> Floats | None:
        view = self.document.view
        if view.probe is None or view.trace is None:
            return None
        return np.nan_to_num(self._spec.next_of(view.probe.row, view.trace.outputs[0]))

    def _show_answer(self) -> None:
        spec, temperature = self._spec, self.temperature.number
        before, after = self.line.halves()
        following = spec.encode(after[0])[0] if after and not spec.unknown(after[0]) else None
        note, is_problem = self._note_on(before)
        doubtful = self.document.checkpoint.is_untrained or not self._has_learned(self._asked or "")
        outlined = following if self._writing is None else self._drawn
        self.answer.present(spec, self._chances(), temperature, doubtful, outlined)
        self.note.setText(note)
        set_style_property(self.note, "role", "problem" if is_problem else "caption")
        set_style_property(self.line, "invalid", is_problem)
        self.write.setEnabled(not is_problem)
        self._temperature_caption.setText(f"{tr('Temperature')} {fixed(temperature, 1)}")
        self._temperature_caption.set_short_text(tr("Temp. {value}").format(value=fixed(temperature, 1)))

    def _has_learned(self, text: str) -> bool:
        """Whether it was trained to go on from such a text. Of sums, it learns only the answers."""
        originals = self._originals
        if originals is None or not self._spec.answer_after:
            return True
        return originals.question_in(text.rpartition(END)[2]) in originals.answered

    def _note_on(self, text: str) -> tuple[str, bool]:
        """What to say under the line, and whether that is a problem."""
        spec = self._spec
        try:
            spec.encode(text)
        except PlaygroundError as error:
            return str(error), True
        if self._originals and not self._has_learned(text):
            example = first_text(self.document.checkpoint)
            return tr("It only learns to answer questions like {example}").format(example=example), False
        if self.document.checkpoint.is_untrained:
            return tr("This network is untrained. Press Train."), False
        note = ngettext("It sees the last {count} letter.", "It sees the last {count} letters.", spec.window)
        return tr("It sees only the last letter.") if spec.window == 1 else note.format(
            count=spec.window
        ), False

    # Write

    def _begin_writing(self) -> None:
        if self._writing is not None and self._spec.form == "prose":
            return self._finish_writing()
        start = self.line.halves()[0]
        start = start if self._spec.form == "prose" else start.rpartition(END)[2]
        (start,) = starts_for(self.document.checkpoint, start, 1, int(self._random.integers(2**31)))
        self._judging.cancel()
        self._writing = Sample(start, len(start))
        self._earlier = [*self.written.samples[:MOST_SAMPLES]] if self._keeps_lines else []
        self._timer.start(WRITING[self._spec.form][0] * motion_wanted())
        self._show_write_button()
        self.written.show()
        return self._draw_next()

    def _draw_next(self) -> None:
        """Shows the chances after what is written, and draws the next letter from those very bars."""
        assert self._writing is not None
        self.document.hold_worker()
        self.written.present([self._writing, *self._earlier])
        if not self._earlier:
            self.written.show_end()
        self._drawn = None
        self._ask(self._writing.text)
        if (chances := self._chances()) is None:
            return self._stop_writing()
        self._drawn = draw(tempered(chances, self.temperature.number), self._random.random())
        return self._show_answer()

    def _write_on(self) -> None:
        sample, spec = self._writing, self._spec
        if sample is None or self._drawn is None or self.document.waiter.is_waiting:
            return
        ends = spec.form == "lines" and not self._drawn
        if ends or len(sample.text) - sample.given >= WRITING[spec.form][1]:
            self._finish_writing()
        else:
            self._writing = Sample(sample.text + spec.alphabet[self._drawn], sample.given)
            self._draw_next()

    def _finish_writing(self) -> None:
        self._judging.restart()
        self._read_line()

    def _break_off_writing(self) -> None:
        """Stops in mid-word, and makes the typed line the input again."""
        if self._writing is not None and self.document.checkpoint.schema.input.text:
            self._read_line()
        self._stop_writing()

    def _stop_writing(self) -> None:
        if self._writing is not None:
            self._writing = None
            self._timer.stop()
            self._show_write_button()
            self.document.view.dragging = False

    def _show_write_button(self) -> None:
        spec = self.document.checkpoint.schema.input.text
        stops = self._writing is not None and spec is not None and spec.form == "prose"
        self.write.setText(tr("Stop") if stops else tr("Write"))
        self.write.setIcon(theme.icon("pause" if stops else "pencil-outline", theme.colours().accent))

    def _judge(self) -> Job[Sample] | None:
        sample = self._writing
        return self._originals.judge_job(sample.text, sample.given) if self._originals and sample else None

    def _show_written(self, sample: Sample) -> None:
        self.written.present([sample, *self._earlier])
        view = self.document.view
        view.note_tried(
            lines_written=view.tried.lines_written + 1,
            written_after=self._spec.decode(self._spec.encode(sample.text[: sample.given])),
            written_at=self.temperature.number,
            written_new=sample.verdict == "new",
        )

    # Samples

    def _sample(self) -> Job[list[Sample]] | None:
        now = self.document.checkpoint
        if not now.schema.input.text or (self._originals and self._originals.data) is not now.data:
            return None
        if now.data is None and self._spec.answer_after:  # the questions come from the data
            return None
        return samples_job(now, self._originals, MOST_SAMPLES, self.temperature.number)

    def _show_samples(self, samples: list[Sample]) -> None:
        is_offered = self.document.view.display.offers("samples")  # they can give a lesson's outcome away
        self._all_samples = samples = samples if is_offered else []
        samples = samples[: max(self.samples.height() // self.samples.line_height, 1)]
        self.samples.present(samples)
        self._heading.setVisible(is_offered and (bool(samples) or self._originals is not None))
        verdicts = [sample.verdict for sample in samples]
        if any(sample.copied for sample in samples):
            text = tr("tinted: copied")
        elif not any(verdicts):
            text = ""
        elif "right" in verdicts or "wrong" in verdicts:
            text = tr("{count} of {total} right").format(count=verdicts.count("right"), total=len(samples))
        else:
            text = tr("{count} of {total} copied").format(count=verdicts.count("copied"), total=len(samples))
        self.tally.setText(text)
