"""The first minute: draw a digit, make the network forget, watch it learn again, and add to it."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe, Snapshot
from nnplayground.engine.inference import predict
from nnplayground.explain.notation.numbers import percent
from nnplayground.project.examples import EXAMPLES, START_UP_EXAMPLE

Action = Literal[
    "pick", "forget", "train", "pause", "more", "neuron", "layer", "restore", "examples", "lessons"
]

# Steps a second, and how many more after each step. A digit is learned in the first 30 steps, which take
# five seconds at this pace. The other 440 of the epoch take five more.
FIRST_PACE, PACE_PER_STEP = 1.5, 0.48
PACE_TOLERANCE = 1.1  # every change of pace makes all views refresh
PICKED_FROM = 20
AS_GOOD = 0.01  # in accuracy; a network this close to the shipped one has little left to learn


@dataclass(frozen=True)
class Hint:
    fact: str
    invitation: str
    actions: tuple[Action, ...] = ()  # the first does what the invitation asks


def watching_pace(step: int) -> float:
    return FIRST_PACE + PACE_PER_STEP * step


class FirstMinute:
    """The guide through the first minute.

    Its hint follows from what is on screen, so it stays true through Undo and steps taken out of order.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._shipped = EXAMPLES[START_UP_EXAMPLE].open().current
        self._random = np.random.default_rng()
        self._pace: float | None = None  # that was last set here, while training is slowed down
        self._user_set_pace = False
        self._has_relearned = self._reached_end = False
        self._read_before: Probe | None = None  # the digit that was last read before forgetting

    @property
    def applies(self) -> bool:
        document, shipped = self._document, self._shipped.require_data()
        data = document.checkpoint.data
        is_example = document.title == START_UP_EXAMPLE and document.path is None
        return (
            is_example and data is not None and (data.dataset, data.split) == (shipped.dataset, shipped.split)
        )

    def hint(self, unfamiliar: bool) -> Hint:
        """The hint for the present state. `unfamiliar` says that the drawing is unlike the training set."""
        now, digit = self._document.checkpoint, self._answer(self._document.view.snapshot)
        is_past_shipped = now.epochs > self._shipped.epochs
        if self._document.running and self._is_fully_trained and now.require_data().own is None:
            fact = tr("It is fully trained, so more training changes little.")
            return Hint(fact, tr("Pause it. It keeps what it has learned."), ("pause",))
        if now.epochs == self._shipped.epochs or (is_past_shipped and not self._has_relearned):
            self._read_before = self._document.view.probe or self._read_before
            return self._before_forgetting(digit, unfamiliar)
        if not now.progress.step and not self._document.running:
            return self._forgotten(digit)
        if not now.progress.epoch:
            return self._learning(digit)
        self._has_relearned = True
        return self._learned(digit, unfamiliar)

    def pick_digit(self) -> None:
        """Puts a test image on the canvas: the clearest of a few, for the trained network."""
        data, view = self._shipped.require_data(), self._document.view
        rows = self._random.choice(data.rows["test"], PICKED_FROM)
        outputs = predict(self._shipped.network, data.encoder.encode(data.dataset.inputs[rows]))
        clearest = data.schema.output.confidence(outputs, data.dataset.targets[rows]).argmax()
        view.set_probe(view.stored_probe(int(rows[clearest])))

    def forget(self) -> None:
        self._document.train(False)
        self._document.reset()

    def restore(self) -> None:
        self._document.train(False)
        self._document.edit(tr("Bring it back"), lambda now: replace(self._shipped, data=now.data))

    def slow_down(self) -> None:
        """Paces the first epoch after forgetting, whatever starts it. A pace that the user chose stays."""
        document = self._document
        if self._pace is not None or not self._is_in_first_epoch or document.view.probe is None:
            return
        is_fresh = not document.checkpoint.progress.step and math.isinf(document.pace)
        was_slowed = self._suits(document.pace)  # in the window before a change of language
        if (is_fresh or was_slowed) and not self._user_set_pace:
            self._set_pace()
            document.changed.connect(self._keep_pace)

    def stop_pacing(self) -> None:
        pace, self._pace = self._pace, None
        self._document.changed.disconnect(self._keep_pace)
        if self._document.pace == pace:
            self._document.reset_pace()

    @property
    def _is_in_first_epoch(self) -> bool:
        return self.applies and not self._document.checkpoint.progress.epoch

    @property
    def _is_fully_trained(self) -> bool:
        score, earlier = self._document.scores.get("test"), self._shipped.curve.points[-1].scores["test"]
        is_as_good = score is not None and score.accuracy > earlier.accuracy - AS_GOOD
        return is_as_good and self._document.checkpoint.epochs > self._shipped.epochs

    def _suits(self, pace: float) -> bool:
        return 1 <= watching_pace(self._document.checkpoint.progress.step) / pace < PACE_TOLERANCE

    def _set_pace(self) -> None:
        self._pace = watching_pace(self._document.checkpoint.progress.step)
        self._document.set_pace(self._pace)

    def _keep_pace(self, changes: Change) -> None:
        self._user_set_pace |= self._pace not in (None, self._document.pace)
        if self._document.pace != self._pace or not self._is_in_first_epoch:
            self.stop_pacing()
        elif not self._suits(self._document.pace):
            self._set_pace()

    def _answer(self, snapshot: Snapshot) -> str | None:
        trace = snapshot.trace
        return None if trace is None else snapshot.checkpoint.answer_names[int(trace.outputs[0].argmax())]

    def _earlier_answer(self) -> str | None:
        return self._answer(Snapshot(self._shipped, self._document.view.probe))

    def _before_forgetting(self, digit: str | None, unfamiliar: bool) -> Hint:
        if self._reached_end:
            return Hint(
                tr("The network is fully trained again."),
                tr("Open another example, or take the short course."),
                ("examples", "lessons"),
            )
        if digit is None:
            example = EXAMPLES[START_UP_EXAMPLE]
            return Hint(tr(example.description), tr(example.invitation), ("pick",))
        if unfamiliar:
            fact = tr("This is unlike the digits that it learned from, so {digit} is only a guess.")
            return Hint(fact.format(digit=digit), tr("Clear the square, and draw one digit."), ("pick",))
        return Hint(
            tr("It reads this as {digit}. Nobody gave it rules: it learned from samples.").format(
                digit=digit
            ),
            tr("Now make it forget, and watch it learn again."),
            ("forget",),
        )

    def _forgotten(self, digit: str | None) -> Hint:
        if digit is None:
            invitation = tr("Draw a digit, so that you can watch it learn to read that one.")
            return Hint(tr("It has forgotten everything."), invitation, ("pick",))
        if digit == self._earlier_answer():
            fact = tr("It has forgotten everything, so {digit} is only a lucky guess.")
        else:
            fact = tr("It has forgotten everything, so {digit} is only a guess.")
        invitation = tr("Train it, and watch the answer on the right.")
        return Hint(fact.format(digit=digit), invitation, ("train",))

    def _learning(self, digit: str | None) -> Hint:
        now = self._document.checkpoint
        counts = {"seen": now.progress.position, "total": len(now.training_rows), "digit": digit}
        if digit is None:
            fact = tr("Digits seen so far: {seen:,} of {total:,}.")
        else:
            fact = tr("Digits seen so far: {seen:,} of {total:,}. It reads your digit as {digit}.")
        if not self._document.running:
            return Hint(fact.format(**counts), tr("Train on, until it has seen them all once."), ("train",))
        invitation = tr("Watch the answer: each step corrects the weights a little.")
        return Hint(fact.format(**counts), invitation, ("pause",))

    def _learned(self, digit: str | None, unfamiliar: bool) -> Hint:
        network, shipped = self._document.network, self._shipped.network
        sizes = {layer.id: layer.size for layer in shipped.layers}
        has_neuron = any(layer.size > sizes.get(layer.id, math.inf) for layer in network.layers)
        has_layer = any(layer.id not in sizes for layer in network.layers)
        count = tr("Parameters: {before:,} at first, {count:,} now.").format(
            before=shipped.parameter_count, count=network.parameter_count
        )
        if has_neuron and has_layer:
            self._reached_end = True
            invitation = tr("Open another example, take the short course, or bring the first network back.")
            return Hint(f"{count} {self._score()}", invitation, ("examples", "lessons", "restore"))
        if has_neuron:
            fact = f"{count} {tr('Each new link has a weight, and each new neuron a bias.')}"
            invitation = tr(
                "Now drag a whole layer into a gap. Until it is trained, it only passes the signal on."
            )
            return Hint(fact, invitation, ("layer",))
        invitation = tr("Now drag a neuron onto a layer, and watch the parameters at the top.")
        earlier = self._earlier_answer()
        if has_layer or digit is None or unfamiliar:
            return Hint(f"{count} {self._score()}" if has_layer else self._score(), invitation, ("neuron",))
        probe, before = self._document.view.probe, self._read_before
        if probe is None or before is None or not np.array_equal(probe.row, before.row):
            reading = tr("It reads this as {digit}.")
        elif digit == earlier:
            reading = tr("It reads this as {digit} again.")
        else:
            reading = tr("It says {digit}, not {earlier} as before.")
        fact = f"{reading.format(digit=digit, earlier=earlier)} {self._score()}"
        return Hint(fact, invitation, ("neuron",) if digit == earlier else ("neuron", "more"))

    def _score(self) -> str:
        """A sentence that says why the network is worse than the one that it began as."""
        score, earlier = self._document.scores.get("test"), self._shipped.curve.points[-1].scores["test"]
        if self._is_fully_trained:
            return tr("The network is fully trained again.")
        if score is None or score.accuracy >= earlier.accuracy:
            return ""
        text = tr("It gets {score} right; the earlier {earlier} took {epochs} epochs of training.")
        return text.format(
            score=percent(score.accuracy),
            earlier=percent(earlier.accuracy),
            epochs=self._shipped.progress.epoch,
        )
