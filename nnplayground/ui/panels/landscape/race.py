"""The race's controls: each optimizer's rate and standing. It also plays the race at a pace to watch."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.document.worker import Ticket
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.explain.landscape.race import RACERS, STEPS, Race
from nnplayground.explain.landscape.survey import Landscape
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.axes import Scale, linear_scale, logarithmic_scale
from nnplayground.ui.charts.plot import Plot
from nnplayground.ui.panels.landscape.look import Trail, racer_colour
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import button, column, label, row
from nnplayground.ui.widgets.number_field import NumberField
from nnplayground.ui.widgets.readout import Readout

STEPS_PER_SECOND = 40
FRAME_MILLISECONDS = 16


def checked_rate(rate: float) -> float:
    if not 0 < rate <= 1e6:
        raise PlaygroundError(tr("A rate must be above 0, and at most a million."))
    return rate


class RaceChart(Plot):
    def __init__(self) -> None:
        super().__init__(tr("The race's losses"), "raceChart", tr("Each optimizer's loss after each step."))
        self.losses: dict[str, list[float]] = {}

    def plot(self, box: QRectF) -> None:
        if not self.losses:
            return
        graph, trails = self.add_graph(), self.losses.values()
        low, high = min(map(min, trails)), max(each[0] for each in trails)
        scale = logarithmic_scale(low, high) if high > 10 * low else linear_scale(low, high)
        graph.lay_out(self.add_heading(box, tr("Loss")), Scale(0, STEPS), scale, tr("step", "of training"))
        for name, losses in self.losses.items():
            graph.line(np.arange(len(losses)), losses, racer_colour(name))


class RaceBoard(QWidget):
    advanced = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.race: Race | None = None
        self.step = 0  # the one on screen
        self.wanted = False  # once asked for, a race starts again whenever the ball or a rate has moved
        self._land: Landscape | None = None
        self._ticket: Ticket | None = None
        self._typed: dict[str, float] = {}
        self._began = 0.0
        self._clock = QTimer(self, interval=FRAME_MILLISECONDS)
        self._clock.timeout.connect(self._advance)
        self.fields: dict[str, NumberField] = {}
        self._names: dict[str, QLabel] = {}
        self.standings: dict[str, Readout] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(theme.GRID // 2)
        grid.setColumnStretch(2, 1)
        for line, name in enumerate(RACERS):
            title = capitalised(tr(OPTIMIZERS[name].title))
            tip = tr("The learning rate of {optimizer} in this race.").format(optimizer=title)
            self.fields[name] = field = NumberField(title, tip, partial(self._set_rate, name))
            field.setObjectName(f"{name}RaceRate")
            self._names[name], self.standings[name] = label(title, "caption"), Readout()
            for place, widget in enumerate((self._names[name], field, self.standings[name])):
                grid.addWidget(widget, line, place)
        tip = tr(
            "All four descend from the ball, moving only these two weights. The network stays as it is. "
            "The winner is the first to get 99.99% of the way to the lowest final loss, and to stay there."
        )
        self.start_button = button(tr("Race"), tip, self._ask, primary=True)
        self.start_button.setObjectName("startRace")
        self.verdict, self.chart = Readout("strong"), RaceChart()
        self.verdict.setObjectName("raceVerdict")
        last = row(self.start_button, self.verdict, stretch={1: 1})
        self.setLayout(column(grid, last, self.chart, None, spacing=theme.GRID // 2, stretch={2: 100}))

    @property
    def trails(self) -> list[Trail]:
        descents = self.race.descents if self.race else {}
        return [
            Trail(np.array(each.places[: self.step + 1]), racer_colour(name))
            for name, each in descents.items()
        ]

    def restyle(self) -> None:
        for name in RACERS:
            self._names[name].setStyleSheet(f"color: {racer_colour(name)}; font-weight: 600")
            self.fields[name].setFixedSize(theme.px(62), theme.px(24))

    def forget(self) -> None:
        """Clears the race and the typed rates, for another landscape altogether."""
        self._typed.clear()
        self.wanted = False
        self.follow(None)

    def follow(self, land: Landscape | None, may_start: bool = True) -> None:
        self._land, race = land, self.race
        if race and not (land and land.ground is race.ground and np.array_equal(land.ball, race.start)):
            self._stop()
        if land and self.race is None:
            for name, rate in (land.rates | self._typed).items():
                self.fields[name].show_value(rate)
            if self.wanted and may_start:
                self._start(land.rates | self._typed)
        self._show()

    def _ask(self) -> None:
        self.wanted = True
        self._stop()
        if self._document.running:
            self._document.train(False)  # the race starts once the landscape stands still
        else:
            self.follow(self._land)

    def _set_rate(self, name: str, rate: float) -> None:
        self._typed[name] = checked_rate(rate)
        self._stop()
        self.follow(self._land, not self._document.running)

    def _start(self, rates: dict[str, float]) -> None:
        assert self._land is not None
        self.race = Race(self._land.ground, self._land.ball, rates)
        self._ticket = self._document.submit(self.race.run(), lambda _: None)
        self._began = time.perf_counter()
        self._clock.start()

    def _stop(self) -> None:
        if self._ticket is not None:
            self._ticket.cancel()
        self._clock.stop()
        self.race, self._ticket, self.step = None, None, 0

    def _advance(self) -> None:
        assert self.race is not None
        self.step = min(self.race.steps, int((time.perf_counter() - self._began) * STEPS_PER_SECOND))
        if self.step == STEPS:
            self._clock.stop()
            self._document.view.note_tried(race_winner=next(iter(self.race.finishes()), ""))
        self._show()

    def _show(self) -> None:
        descents, over = self.race.descents if self.race else {}, self.step == STEPS
        finishes = self.race.finishes() if self.race and over else {}
        for name, standing in self.standings.items():
            each, text = descents.get(name), tr("learning rate")
            if name in finishes:
                text = tr("step {step}").format(step=finishes[name])
            elif each and each.diverged and self.step >= len(each.losses):
                text = tr("diverged")
            elif each:
                text = tr("loss {loss}").format(
                    loss=show(each.losses[min(self.step, len(each.losses) - 1)], 2)
                )
            standing.setText(text)
        if finishes:
            verdict = tr("{optimizer} wins").format(optimizer=self._names[next(iter(finishes))].text())
        elif over:
            verdict = tr("None got any lower")
        else:
            verdict = tr("Step {step} of {steps}").format(step=self.step, steps=STEPS) if self.race else ""
        self.verdict.setText(verdict)
        self.chart.losses = {name: each.losses[: self.step + 1] for name, each in descents.items()}
        self.chart.replot()
        self.advanced.emit()
