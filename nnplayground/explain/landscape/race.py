"""The engine's optimizers descending a slice, with the gradient of all its rows at every step."""

from collections.abc import Mapping

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.explain.landscape.slices import HIGHEST, Slice

RACERS = ("sgd", "momentum", "rmsprop", "adam")
STEPS = 200
FINISH = 1e-4  # the share of the whole descent that may be left at the finish line
RUNAWAY = 1e6
LARGEST_RATE = 100


class Descent:
    """One optimizer's trail. `places[n]` and `losses[n]` are those after n steps."""

    def __init__(self, ground: Slice, start: Floats, optimizer: str, rate: float) -> None:
        self._ground, self.rate = ground, rate
        loss, gradient = ground.loss_and_gradient(start)
        self._gradient, moments = gradient.copy(), np.zeros((OPTIMIZERS[optimizer].moments, len(start)))
        self._update = OPTIMIZERS[optimizer].plan(
            self._gradient, moments, np.array(rate), lambda: len(self.places)
        )
        self.places, self.losses = [start], [loss]
        self.diverged = False

    def step(self) -> None:
        if self.diverged:
            return
        with np.errstate(all="ignore"):
            for op in self._update:
                op()
            place = self.places[-1] - self._gradient
        loss, self._gradient[...] = self._ground.loss_and_gradient(place)
        self.diverged = not (np.abs(place).max() < RUNAWAY and loss < HIGHEST)
        if not self.diverged:
            self.losses.append(loss)
            self.places.append(place)


class Race:
    """A race of optimizers. The trails grow while `run` works, and may be read up to `steps`."""

    def __init__(self, ground: Slice, start: Floats, rates: Mapping[str, float]) -> None:
        self.ground, self.start, self.rates = ground, start, dict(rates)
        self.descents: dict[str, Descent] = {}
        self.steps = 0

    def run(self) -> Job[None]:
        self.descents = {
            name: Descent(self.ground, self.start, name, self.rates[name]) for name in self.rates
        }
        while self.steps < STEPS:
            for descent in self.descents.values():
                descent.step()
                yield self.steps / STEPS
            self.steps += 1

    def finishes(self) -> dict[str, int]:
        """The step from which each stays below the finish line, earliest first. Others are left out."""
        trails = {name: np.array(each.losses) for name, each in self.descents.items() if not each.diverged}
        if not trails:
            return {}
        first, best = next(iter(trails.values()))[0], min(losses[-1] for losses in trails.values())
        if first - best <= 1e-5 * first:  # it began at the bottom, or nobody got any lower
            return {}
        line = best + FINISH * (first - best)
        steps = {
            name: int(np.flatnonzero(each > line)[-1]) + 1
            for name, each in trails.items()
            if each[-1] <= line
        }
        return dict(sorted(steps.items(), key=lambda item: (item[1], trails[item[0]][-1])))


def fair_rates(ground: Slice, start: Floats, reach: float) -> dict[str, float]:
    """Rates at which each racer is stable at the start, and crosses a map of that reach in good time."""
    gradient, nudge = ground.loss_and_gradient(start)[1], reach / 100
    hessian = (
        np.array(
            [ground.loss_and_gradient(start + nudge * axis)[1] - gradient for axis in np.eye(len(start))]
        )
        / nudge
    )
    with np.errstate(all="ignore"):
        descent = min(
            LARGEST_RATE, reach / 3 / np.linalg.norm(gradient), 1 / np.abs(hessian).sum(axis=1).max()
        )
    rates = descent, descent / 3, reach / 60, reach / 30
    return {name: float(f"{max(rate, 1e-12):.1g}") for name, rate in zip(RACERS, rates, strict=True)}
