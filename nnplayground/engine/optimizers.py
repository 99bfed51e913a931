"""Optimizers turn the gradient g into the change that is subtracted from the parameters."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.engine.arrays import Array, Op

# The PyTorch export and the worked step match on these names, so mypy reports one that they lack.
OptimizerName: TypeAlias = Literal["sgd", "momentum", "rmsprop", "adam", "adamw"]

MOMENTUM = 0.9
RMS_MEMORY = 0.9
ADAM_MEMORY = 0.999
EPSILON = 1e-8
WARM_UP_SHARE = 0.02  # of the trapezoid schedule


@dataclass(frozen=True)
class Optimizer:
    name: OptimizerName
    title: str
    # (g, moments, learning rate, number of the present update from 1): steps that overwrite g with the change
    plan: Callable[[Array, Array, Array, Callable[[], int]], list[Op]]
    formula: str  # LaTeX for the update of one weight
    usual_rate: float
    powers: tuple[int, ...] = ()  # it keeps a running sum of each of these powers of g, per parameter
    decays_directly: bool = False  # weight decay shrinks the weights instead of joining the gradient

    @property
    def moments(self) -> int:
        return len(self.powers)


def _number(value: float, like: Array) -> Array:
    """The value as a 0-D array. NumPy would convert a Python number on every call, at more than its cost."""
    return np.array(value, like.dtype)


def _decay_and_add(total: Array, memory: float, news: Array) -> list[Op]:
    """total = memory·total + news"""
    return [partial(np.multiply, total, _number(memory, total), total), partial(np.add, total, news, total)]


def _descent(g: Array, moments: Array, rate: Array, update: Callable[[], int]) -> list[Op]:
    return [partial(np.multiply, g, rate, g)]


def _momentum(g: Array, moments: Array, rate: Array, update: Callable[[], int]) -> list[Op]:
    (velocity,) = moments
    return [*_decay_and_add(velocity, MOMENTUM, g), partial(np.multiply, velocity, rate, g)]


def _rmsprop(g: Array, moments: Array, rate: Array, update: Callable[[], int]) -> list[Op]:
    (mean_square,), scratch = moments, np.empty_like(g)
    return [
        partial(np.square, g, scratch),
        partial(np.multiply, scratch, _number(1 - RMS_MEMORY, g), scratch),
        *_decay_and_add(mean_square, RMS_MEMORY, scratch),
        partial(np.sqrt, mean_square, scratch),
        partial(np.add, scratch, _number(EPSILON, g), scratch),
        partial(np.divide, g, scratch, g),
        partial(np.multiply, g, rate, g),
    ]


def _adam(g: Array, moments: Array, rate: Array, update: Callable[[], int]) -> list[Op]:
    # These are fading sums. The textbook's averages m̂ and v̂ are the sums divided by their total
    # weights, and dividing the two scalars instead of the vectors saves four passes over memory.
    total, total_square = moments
    epsilon, step_size = _number(EPSILON, g), np.empty(rate.shape, g.dtype)

    def correct_for_the_weights() -> None:
        count = update()
        weight = (1 - MOMENTUM**count) / (1 - MOMENTUM)
        root_weight = math.sqrt((1 - ADAM_MEMORY**count) / (1 - ADAM_MEMORY))
        epsilon[()] = EPSILON * root_weight
        step_size[()] = rate[()] * (root_weight / weight)

    return [
        correct_for_the_weights,
        *_decay_and_add(total, MOMENTUM, g),
        partial(np.square, g, g),
        *_decay_and_add(total_square, ADAM_MEMORY, g),
        partial(np.sqrt, total_square, g),
        partial(np.add, g, epsilon, g),
        partial(np.divide, total, g, g),
        partial(np.multiply, g, step_size, g),
    ]


_ADAM_FORMULA = r"w - \eta\,\frac{\hat{m}}{\sqrt{\hat{v}} + \epsilon}"

OPTIMIZERS: dict[str, Optimizer] = {
    optimizer.name: optimizer
    for optimizer in (
        Optimizer("sgd", N_("gradient descent"), _descent, r"w - \eta\,\nabla", 0.1),
        Optimizer("momentum", N_("momentum"), _momentum, rf"w - \eta\,({MOMENTUM}\,v + \nabla)", 0.02, (1,)),
        Optimizer(
            "rmsprop", "RMSProp", _rmsprop, r"w - \eta\,\frac{\nabla}{\sqrt{v} + \epsilon}", 0.003, (2,)
        ),
        Optimizer("adam", "Adam", _adam, _ADAM_FORMULA, 0.003, (1, 2)),
        Optimizer(
            "adamw",
            "AdamW",
            _adam,
            _ADAM_FORMULA + r" - \eta\,\lambda\,w",
            0.003,
            (1, 2),
            decays_directly=True,
        ),
    )
}


@dataclass(frozen=True)
class Schedule:
    name: str
    title: str
    factor: Callable[[float], float]  # of the learning rate, from the share of the schedule that has passed


SCHEDULES = {
    schedule.name: schedule
    for schedule in (
        Schedule("constant", N_("constant"), lambda passed: 1.0),
        Schedule("steps", N_("halving steps"), lambda passed: 0.5 ** int(5 * passed)),
        Schedule("exponential", N_("exponential"), lambda passed: 0.01**passed),
        Schedule("cosine", N_("cosine"), lambda passed: 0.01 + 0.99 * math.cos(passed * math.pi / 2) ** 2),
        Schedule(
            "trapezoid",
            N_("warm up, hold, fall"),
            lambda passed: 0.01 + 0.99 * min(passed / WARM_UP_SHARE, 1.0, 2 * (1 - passed)),
        ),
    )
}
