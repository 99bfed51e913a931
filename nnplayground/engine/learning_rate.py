"""The learning rate in force: the setting, times the schedule's factor, times the warm-up after an edit."""

import math
from dataclasses import dataclass, replace

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine.optimizers import SCHEDULES
from nnplayground.engine.settings import Settings

LIVE_FACTOR = 0.25  # enough to relearn quickly, and little enough not to shake what is still good
WARM_UP_FROM = 0.01
WARM_UP_STEPS = 20  # divided by the share of the error of guessing that is left
LONGEST_WARM_UP = 5000
MUCH_LEFT = 0.1  # with a larger share left, the schedule starts again


@dataclass(frozen=True)
class RateState:
    """What edits and typed rates have done to this run's learning rate. Reset clears it."""

    schedule_start: float = 0.0  # in epochs
    held: bool = False  # a rate was typed in mid-run, and the schedule leaves it alone
    warm_up_start: int = 0  # in steps
    warm_up_end: int = 0
    warm_up_from: float = 1.0  # the factor at its first step
    warm_up_to: float = 1.0  # and from its end on; below 1 only in runs from files of format 2

    def __post_init__(self) -> None:
        in_order = 0 <= self.warm_up_start <= self.warm_up_end <= 2**53
        if not (
            in_order and abs(self.schedule_start) <= 2**53 and 0 < self.warm_up_from <= self.warm_up_to <= 1
        ):
            raise PlaygroundError(tr("The learning rate's schedule or warm-up is out of range."))

    def schedule_passed(self, settings: Settings, epochs: float) -> float:
        """The share of the schedule that has passed: 0 at its start, and 1 at its end and ever after."""
        return min(max(epochs - self.schedule_start, 0) / settings.schedule_epochs, 1.0)

    def schedule_factor(self, settings: Settings, epochs: float) -> float:
        return (
            1.0 if self.held else SCHEDULES[settings.schedule].factor(self.schedule_passed(settings, epochs))
        )

    def rewound(self, settings: Settings, epochs: float) -> "RateState":
        """The schedule, moved back as far as it takes to give at least `LIVE_FACTOR`."""
        if self.schedule_factor(settings, epochs) >= LIVE_FACTOR:
            return self
        factor = SCHEDULES[settings.schedule].factor
        passed = max(tenths / 10 for tenths in range(10) if factor(tenths / 10) >= LIVE_FACTOR)
        if self.schedule_passed(settings, epochs) < passed:  # it is still warming up
            return self
        return replace(self, schedule_start=epochs - passed * settings.schedule_epochs)

    def after_edit(self, settings: Settings, epochs: float, step: int, error: float) -> "RateState":
        """The state with a warm-up from 1%, which is the slower the less the network has left to learn.

        `error` is its squared error, as a share of that of guessing.
        """
        start = epochs if error > MUCH_LEFT else self.rewound(settings, epochs).schedule_start
        steps = math.ceil(WARM_UP_STEPS / max(error, WARM_UP_STEPS / LONGEST_WARM_UP))
        return RateState(start, self.held, step, step + steps, WARM_UP_FROM)

    def without_warm_up(self) -> "RateState":
        return RateState(self.schedule_start, self.held)

    def warm_up_factor(self, step: int) -> float:
        """The warm-up's factor on the rate. It grows by the same ratio with each step."""
        if step >= self.warm_up_end:
            return self.warm_up_to
        left = (self.warm_up_end - step) / max(self.warm_up_end - self.warm_up_start, 1)
        return float(self.warm_up_to * (self.warm_up_from / self.warm_up_to) ** min(left, 1.0))

    def factor(self, settings: Settings, epochs: float, step: int) -> float:
        return self.schedule_factor(settings, epochs) * self.warm_up_factor(step)


def rate_in_force(settings: Settings, state: RateState, epochs: float, step: int) -> float:
    """The η of the update that follows `step` earlier ones."""
    return settings.learning_rate * state.factor(settings, epochs, step)
