"""A step's checks, held against a situation and put into words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.lessons.checks import MEASURES, SCALED_TITLES, Situation, Value
from nnplayground.lessons.lesson import Range, Step
from nnplayground.lessons.sentences import AT_LEAST, AT_MOST, BETWEEN, Miss, sentence_for
from nnplayground.project.run import measure

Checks = Mapping[str, Value | Range]


@dataclass(frozen=True)
class Condition:
    name: str
    wanted: Value | Range
    value: Value | None
    title: str

    @property
    def holds(self) -> bool:
        value, wanted = self.value, self.wanted
        if value is None:
            return False
        if isinstance(wanted, Range):
            return wanted.holds(float(value))
        return (
            math.isclose(float(value), wanted, rel_tol=1e-6) if isinstance(wanted, float) else value == wanted
        )

    def words(self, names: Mapping[str, str] = {}) -> str:
        """What is still to do, such as "The training accuracy must be at least 95% (now 62.0%)."

        `names` has the values' titles.
        """
        wanted = self.wanted
        if isinstance(wanted, bool):
            return tr(self.title if wanted else MEASURES[self.name].otherwise)
        low, high = (wanted.at_least, wanted.at_most) if isinstance(wanted, Range) else (wanted, wanted)
        goal = (
            "{low}" if low == high else tr(AT_LEAST if high is None else AT_MOST if low is None else BETWEEN)
        )
        goal = goal.format(low=self._shown(low, names, 6), high=self._shown(high, names, 6))
        seems_met = any(replace(self, value=each).holds for each in self._rounded())
        value = self._shown(self.value, names, 7 if seems_met else 3)
        text = tr(sentence_for(self.name, self._miss(low), wanted))
        return text.format(measure=tr(self.title), goal=goal, value=value)

    def _miss(self, low: Value | None) -> Miss:
        if self.value is None or self.value == "":
            return "absent"
        if isinstance(self.value, str):
            return "other"
        return "low" if low is not None and self.value < float(low) else "high"

    def _rounded(self) -> list[float]:
        return [] if self.value is None or isinstance(self.value, str) else [float(f"{self.value:.3g}")]

    def _shown(self, value: Value | None, names: Mapping[str, str], digits: int = 3) -> str:
        if value is None or value == "":
            return "–"
        if isinstance(value, str):
            if self.name in ("optimizer", "race_winner") and value in OPTIMIZERS:
                return tr(OPTIMIZERS[value].title)
            is_activation = self.name.endswith("activation") and value in ACTIVATIONS
            return tr(ACTIVATIONS[value].title if is_activation else names.get(value, value))
        if not MEASURES[self.name].share:
            return show(value, digits)
        exact = next((places for places in range(3) if round(value, places + 2) == value), 3)
        return percent(value, 1 if digits == 3 else exact)


def is_answered(page: Step, tries: list[str], revealed: bool) -> bool:
    """Whether the page's question, if it has one, needs no further try."""
    return (revealed or any(map(page.accepts, tries))) if page.graded else (bool(tries) or not page.asks)


def conditions(checks: Checks, situation: Situation) -> list[Condition]:
    titles = SCALED_TITLES if situation.now.data and situation.now.encoder.scales_targets else {}
    return [
        Condition(name, wanted, MEASURES[name].read(situation), titles.get(name, MEASURES[name].title))
        for name, wanted in checks.items()
    ]


def measured(situation: Situation) -> Job[Situation]:
    """The situation with the scores of exactly this network. Ticking and marking both go by these."""
    now = situation.now
    scores = {} if now.data is None else (yield from measure(now.network, now.data, now.loss))
    return replace(situation, scores=scores)
