"""The Fool it tab: gradient steps on the pixels, towards a wrong answer or a neuron's favourite image."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.engine.inference import trace
from nnplayground.explain.inside.features import feature_count, unit_of_feature
from nnplayground.explain.inside.fooling import Attack, Maximisation, attack_job, maximise_activation_job
from nnplayground.explain.inside.selection import Spot
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.panels.fool import story
from nnplayground.ui.panels.fool.picture import StepsPicture
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import (
    Choice,
    Segments,
    button,
    column,
    label,
    row,
    set_name_and_tooltip,
)
from nnplayground.ui.widgets.panel import Panel

FRAME_MILLISECONDS = 45
MOST_LISTED = 1024  # any other neuron can be selected in the diagram


class FoolPanel(Panel):
    """The Fool it tab.

    Once started, it follows the input and the weights. Only a request of the user's is played out.
    """

    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.SELECTION
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.result: Attack | Maximisation | None = None
        self._now = document.checkpoint  # whose weights gave the result
        self._original: Floats = np.empty(0)
        self._title = ""
        self._placed: Probe | None = None  # the result that was put on the canvas
        self._started = self._plays = False
        self._job = self.background(self._work, self._show)
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._advance)
        self.picture = StepsPicture()
        self.mode = Segments(
            {
                "answer": (tr("Wrong answer"), tr("Change an image until the network says what you choose.")),
                "neuron": (
                    tr("Favourite image"),
                    tr("From a blank picture, draw what excites one neuron most."),
                ),
            },
            lambda mode: self._switch(),
        )
        self._say = label(tr("Make it say"), "muted")
        self.target = Choice(tr("Wrong answer"), tr("The answer to aim for."), {}, lambda _: self._start())
        self.layers = Choice(
            tr("Layer"), tr("The neuron's layer."), {}, lambda layer: self._select(int(layer), 0)
        )
        self.layers.setMinimumContentsLength(8)
        self.neurons = Choice(
            tr("Neuron or map"),
            tr("For a map, its middle unit. You can also click any neuron in the diagram."),
            {},
            lambda feature: self._select(self._neuron.layer, int(feature)),
        )
        self.start = button(tr("Start"), tr("Watch the change grow, step by step."), self._start, True)
        self.steps = QSlider(Qt.Orientation.Horizontal)
        set_name_and_tooltip(self.steps, tr("Step"), tr("Go back and forth through the steps."))
        self.steps.valueChanged.connect(self._scrub)
        self.place = button(tr("Put on canvas"), tr("Make the result the network's input."), self._put)
        controls = {
            "foolMode": self.mode,
            "foolLabel": self._say,
            "foolTarget": self.target,
            "foolLayer": self.layers,
            "foolNeuron": self.neurons,
            "foolStart": self.start,
            "foolSteps": self.steps,
            "foolToCanvas": self.place,
        }
        for name, control in controls.items():
            control.setObjectName(name)
        self.steps.setMaximumWidth(theme.px(360))
        tools = row(*controls.values(), None, stretch={6: 100})
        self.setLayout(column(tools, self.picture, spacing=4, stretch={1: 1}))

    @property
    def step(self) -> int:
        return self.steps.value()

    def refresh(self, changes: Change) -> None:
        now = self.document.checkpoint
        if now.data is None or not now.schema.input.picture or not now.data.schema.classes:
            return
        if changes & (Change.DATA | Change.OPENED):
            self.target.set_options({str(index): name for index, name in enumerate(now.data.schema.classes)})
            self._started, self._placed = False, None
            self.picture.set_input(now.schema.picture)
            self.place.setText(tr("Put on canvas") if now.schema.input.can_be_drawn else tr("Use as input"))
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED | Change.SELECTION):
            self._list_neurons()
        moved = changes & (Change.PROBE | Change.DATA | Change.OPENED) and self._take_input()
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED):
            self._ask(plays=False)
        elif (changes & Change.SELECTION) if self._maximises else moved:
            self._ask(plays=self._maximises)
        elif changes & Change.WEIGHTS:
            self._job.ask(urgent=changes not in LIVE)
            self._present()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.drop_jobs()

    @property
    def _maximises(self) -> bool:
        return self.mode.value == "neuron"

    @property
    def _neuron(self) -> Spot:
        """The selected neuron or, failing that, the first output."""
        spot, architecture = self.document.view.selection, self.document.network.architecture
        if spot is None or not spot.layer:
            return Spot(architecture.output, 0)
        return Spot(
            spot.layer, unit_of_feature(architecture, spot.layer, 0) if spot.unit is None else spot.unit
        )

    def _take_input(self) -> bool:
        """Takes the canvas's image, or a held-out one if it is empty. Returns whether that is a new one."""
        data, probe = self.document.checkpoint.require_data(), self.document.view.probe
        if probe is not None and probe is self._placed:
            return False
        before, self._placed = self._original, None
        self._original = data.dataset.inputs[data.rows[data.held_out_part][0]] if probe is None else probe.row
        self._title = tr("A sample") if probe is None else tr("Original")
        return not np.array_equal(before, self._original)

    def _list_neurons(self) -> None:
        now, neuron = self.document.checkpoint, self._neuron
        architecture = now.network.architecture
        layers = range(1, len(architecture.layers))
        self.layers.set_options({str(each): capitalised(architecture.layer_name(each)) for each in layers})
        self.layers.show_value(str(neuron.layer))
        count = feature_count(architecture, neuron.layer)
        feature, is_output = (neuron.unit or 0) % count, neuron.layer == architecture.output
        listed = sorted({*range(min(count, MOST_LISTED)), feature})
        self.neurons.set_options({str(n): now.output_names[n] if is_output else str(n + 1) for n in listed})
        self.neurons.show_value(str(feature))

    def _select(self, layer: int, feature: int) -> None:
        unit = unit_of_feature(self.document.network.architecture, layer, feature)
        self.document.view.select(Spot(layer, unit))

    def _switch(self) -> None:
        self._started = False
        self._ask(plays=True)

    def _start(self) -> None:
        self._started = True
        self._ask(plays=True)

    def _ask(self, plays: bool) -> None:
        self._timer.stop()
        self.result, self._plays = None, plays
        self._job.restart()
        self._present()

    def _work(self) -> Job[tuple[Checkpoint, Attack | Maximisation]] | None:
        now, neuron = self.document.checkpoint, self._neuron
        work: Job[Attack | Maximisation]
        if not self.isVisible() or not (self._maximises or self._started):
            return None
        if self._maximises:
            blank = -1.0 if now.schema.input.can_be_drawn else 0.0
            work = maximise_activation_job(
                now.network, neuron.layer, neuron.unit or 0, now.encoder.encode, blank
            )
        else:
            work = attack_job(
                now.network, self._original, self.target.currentIndex(), now.settings.seed, now.encoder.encode
            )

        def job() -> Job[tuple[Checkpoint, Attack | Maximisation]]:
            return now, (yield from work)

        return job()

    def _show(self, found: tuple[Checkpoint, Attack | Maximisation]) -> None:
        at_end = self.result is None or self.step == self.steps.maximum()
        self._now, self.result = found
        with QSignalBlocker(self.steps):
            self.steps.setMaximum(max(len(self.result.images) - 1, 0))
            self.steps.setValue(0 if self._plays else self.steps.maximum() if at_end else self.step)
        if self._plays:
            self._timer.start()
        self._plays = False
        self._present()

    def _advance(self) -> None:
        with QSignalBlocker(self.steps):
            self.steps.setValue(self.step + 1)
        if self.step == self.steps.maximum():
            self._timer.stop()
        self._present()

    def _scrub(self) -> None:
        self._timer.stop()
        self._present()

    def _present(self) -> None:
        result, view = self.result, self.document.view
        control: QWidget
        for control in self._say, self.target:
            control.setVisible(not self._maximises)
        for control in self.layers, self.neurons:
            control.setVisible(self._maximises)
        for control in self.steps, self.place:
            control.setVisible(result is not None and len(result.images) > 1)
        if isinstance(result, Attack):
            self.picture.present(*story.of_attack(self._now, result, self.step, self._title))
            if result.fooled and self.step == self.steps.maximum():
                view.note_tried(fooled_by=float(result.sizes[-1]))
        elif self._maximises:
            name = "" if result is None else Spot(result.layer, result.unit).describe(self._now)
            self.picture.present(
                *story.of_maximisation(result, self.step, name, self.picture.input.can_be_drawn)
            )
            if result is not None:
                view.note_tried(favourite_shown=True)
        else:
            self._present_original()

    def _present_original(self) -> None:
        now = self.document.checkpoint
        outputs = np.nan_to_num(trace(now.network, now.encoder.encode(self._original[None])).outputs)
        tiles, _, text = story.before_attack(now, self._original, outputs[0], self._title)
        self.picture.present(tiles, None, "" if self._started else text)
        if not self._started and not self.target.view().isVisible():  # offer the second likeliest answer
            self.target.setCurrentIndex(int(np.argsort(now.encoder.decode(outputs)[0])[-2]))

    def _put(self) -> None:
        if self.result is not None:
            self._timer.stop()
            self._placed = Probe(self.result.images[self.step])
            self.document.view.set_probe(self._placed)
