"""One real training step on one sample, and the update of one parameter written out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import assert_never, cast

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import TextWindow
from nnplayground.data.typed import can_be_typed
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Backprop, Trace, backpropagate, trace
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.losses import UNSCORED
from nnplayground.engine.optimizers import (
    ADAM_MEMORY,
    EPSILON,
    MOMENTUM,
    OPTIMIZERS,
    RMS_MEMORY,
    OptimizerName,
)
from nnplayground.engine.trainer import DivergedError, Trainer
from nnplayground.engine.working import MOST_TERMS, as_typed, factor, note, number
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.terms import NO_PARAMETER, terms_of
from nnplayground.explain.notation.numbers import show
from nnplayground.state.checkpoint import Checkpoint

SMALLEST_RATE = 1e-12  # that settings allow
MOST_EXACT = 500  # parameters
WEIGHT_DIGITS = 7  # all that a float32 holds, since an update may be tiny beside its weight


@dataclass(frozen=True, eq=False)
class WorkedStep:
    before: Checkpoint
    row: Floats  # in the user's units
    answers: Floats  # (targets,): the class's index, the values in the user's units, or letters' numbers
    targets: Array  # the `scored` outputs, as the network should give them
    backprop: Backprop
    rate: float
    after: Checkpoint | None  # None if the step makes the weights run away
    trace_after: Trace | None
    most_terms: int = MOST_TERMS  # that a sum writes out

    @property
    def scored(self) -> slice:
        """The outputs that the loss looks at: for text, those after one letter."""
        text = self.before.schema.input.text
        first = int(self.answers.argmax()) * len(self.targets) if text else 0
        return slice(first, first + len(self.targets))

    @property
    def class_weight(self) -> float | None:
        """The weight c of the sample's class, or None unless the classes are balanced."""
        loss = self.before.loss
        return float(loss.row_weights(self.targets.astype(float))) if loss.class_weights else None

    @cached_property
    def largest_error(self) -> float:
        """The largest |δ| of any neuron, which ends the scale of colour that all δs share."""
        return max(float(np.nan_to_num(np.abs(each).max())) for each in self.backprop.delta[1:])

    def parameter_for(self, spot: Spot | None) -> int:
        """The selected weight, or the steepest of the selected neuron or layer, or of the first layer."""
        network, gradient = self.before.network, self.backprop.gradient
        architecture = network.architecture
        if spot is not None and (index := spot.parameter(network)) is not None:
            return index
        if spot is not None and spot.layer and spot.unit is not None:
            own = terms_of(network, self.backprop.trace, spot.neuron).parameters
            own = own[(own != NO_PARAMETER) & (own != network.bias_index(spot.layer, spot.unit))]
            if len(own):
                return int(own[np.abs(gradient[own]).argmax()])
        weighted = [each for each in architecture.blocks if not each.is_bias]
        wanted = [each for each in weighted if spot is not None and each.layer == spot.layer]
        moving = [each for each in weighted if not network.layers[each.layer].frozen]
        span = (wanted or moving or weighted)[0].span
        steepness = np.abs(gradient[span])
        if network.cut is not None:
            steepness[network.cut[span]] = -1
        return int(span.start + steepness.argmax())


def _one_letter(text: TextWindow, row: Floats, answer: Floats | float) -> Floats:
    """Targets that score one letter: the last of a stored row's, or the given one after the row's last."""
    given, targets = np.ravel(answer), np.full(text.predictions, UNSCORED, np.int16)
    if len(given) == len(targets):
        last = np.flatnonzero(given != UNSCORED)[-1]
        targets[last] = given[last]
    else:
        targets[text.position(row)] = given[0]
    return cast(Floats, targets)


def work_step(now: Checkpoint, row: Floats, answer: Floats | float) -> Job[WorkedStep]:
    """One real training step on this one sample, without dropout or jitter."""
    network, settings = now.network, now.settings
    inputs = now.encoder.encode(row[None])
    text = now.schema.input.text
    answers = _one_letter(text, row, answer) if text else np.reshape(answer, len(now.encoder.schema.targets))
    targets = now.encoder.encode_targets(answers[None], network.output_count)
    if now.data is not None and can_be_typed(now.data.dataset) and network.architecture.size <= MOST_EXACT:
        # An exercise is printed to six digits, the last of which float32 would sometimes tip over.
        exact = np.vectorize(as_typed)
        backprop = backpropagate(
            network.with_parameters(exact(network.parameters)), exact(inputs), exact(targets), now.loss
        )
    else:
        backprop = backpropagate(network, inputs, targets, now.loss)
    wanted = (np.arange(len(text.alphabet)) == answers.max()).astype(np.float32) if text else targets[0]
    yield 0.3
    # A trainer of one row cannot tell where the schedule stands, so it is given the present rate.
    rate = max(now.rate, SMALLEST_RATE)
    alone = replace(settings, dropout=0.0, schedule="constant", learning_rate=rate)
    start = replace(now.progress, position=0, rate=RateState())
    trainer = Trainer(network, alone, inputs, targets, start, class_weights=now.loss.class_weights)
    try:
        trainer.advance(1)
    except DivergedError:
        return WorkedStep(now, row, answers, wanted, backprop, rate, None, None)
    yield 0.7
    # The step lies outside the epoch's order, unless its row is all there is.
    only_row = now.data is not None and not text and np.array_equal(now.data.sample(2), inputs)
    epoch, position = now.progress.epoch + only_row, now.progress.position
    progress = replace(trainer.progress(), epoch=epoch, position=position, rate=now.progress.rate)
    stepped = replace(
        now, network=trainer.network(), progress=progress, epochs=now.epochs + only_row, best=None
    )
    after = stepped.marked("worked-step")
    return WorkedStep(now, row, answers, wanted, backprop, rate, after, trace(after.network, inputs))


# Each takes the gradient, the running sums and the update's number, and gives the equations that lead
# to the direction, then the direction as written and as a number.
Direction = tuple[list[Equation], str, float]


def _descent(g: float, sums: Sequence[float], update: int) -> Direction:
    return [], factor(g), g


def _momentum(g: float, sums: Sequence[float], update: int) -> Direction:
    v = Equation("v", f"{MOMENTUM}·{factor(sums[0])} + {factor(g)}", MOMENTUM * sums[0] + g)
    return [v], factor(v.value), v.value


def _average(symbol: str, memory: float, old: float, written: str, new: float) -> Equation:
    expression = f"{memory}·{factor(old)} + {show(1 - memory)}·{written}"
    return Equation(symbol, expression, memory * old + (1 - memory) * new)


def _over_root(top: float, square: float) -> tuple[str, float]:
    return f"{factor(top)} / (√({factor(square)}) + {show(EPSILON)})", top / (math.sqrt(square) + EPSILON)


def _rmsprop(g: float, sums: Sequence[float], update: int) -> Direction:
    v = _average("v", RMS_MEMORY, sums[0], f"({number(g)})²", g * g)
    return [v], *_over_root(g, v.value)


def _adam(g: float, sums: Sequence[float], update: int) -> Direction:
    # The engine keeps fading sums; the textbook's m and v are fixed multiples of them.
    m = _average("m", MOMENTUM, (1 - MOMENTUM) * sums[0], factor(g), g)
    v = _average("v", ADAM_MEMORY, (1 - ADAM_MEMORY) * sums[1], f"({number(g)})²", g * g)
    m_hat, v_hat = (
        Equation(
            f"{each.symbol}\u0302",
            f"{factor(each.value)} / (1 − {memory}^{update})",
            each.value / (1 - memory**update),
        )
        for each, memory in ((m, MOMENTUM), (v, ADAM_MEMORY))
    )
    return [m, m_hat, v, v_hat], *_over_root(m_hat.value, v_hat.value)


def _direction(name: OptimizerName) -> Callable[[float, Sequence[float], int], Direction]:
    match name:
        case "sgd":
            return _descent
        case "momentum":
            return _momentum
        case "rmsprop":
            return _rmsprop
        case "adam" | "adamw":
            return _adam
        case _:
            assert_never(name)


def _running_sums(now: Checkpoint, index: int) -> tuple[list[float], int]:
    """The optimizer's sums for that parameter, and the number of the coming update."""
    progress, kept = now.progress, OPTIMIZERS[now.settings.optimizer].moments
    if progress.moments is not None and len(progress.moments) == kept:
        return progress.moments[:, index].tolist(), progress.updates + 1
    return [0.0] * kept, 1


def optimizer_state(now: Checkpoint, index: int) -> dict[str, float]:
    """What the optimizer keeps for that parameter before the step, in the textbook's terms."""
    sums, update = _running_sums(now, index)
    if len(sums) == 2:
        return {"m": (1 - MOMENTUM) * sums[0], "v": (1 - ADAM_MEMORY) * sums[1], "t": update}
    return dict(zip("v", sums, strict=False))


def update_equations(step: WorkedStep, index: int) -> list[Equation]:
    """The equations from the gradient to the change of one free parameter, in the textbook's terms."""
    now = step.before
    settings, progress, optimizer = now.settings, now.progress, OPTIMIZERS[now.settings.optimizer]
    w, g = float(now.network.parameters[index]), float(step.backprop.gradient[index])
    is_weight = index < now.network.architecture.weight_count
    decay, l1 = settings.weight_decay * is_weight, settings.l1 * is_weight
    parts = [number(g)]
    if decay and not optimizer.decays_directly:
        parts.append(f"{number(decay)}·{factor(w)} {note(tr('weight decay'))}")
        g += decay * w
    if l1:
        parts.append(f"{number(l1)}·{factor(np.sign(w))} {note(tr('L1 penalty'))}")
        g += l1 * float(np.sign(w))
    found = [Equation("∇", " + ".join(parts) if len(parts) > 1 else "", g)]
    shares = (
        (progress.rate.schedule_factor(settings, now.epochs), tr("schedule")),
        (progress.rate.warm_up_factor(progress.step), tr("warm-up")),
    )
    if factors := [f"{number(share)} {note(name)}" for share, name in shares if share != 1]:
        found.append(Equation("η", "·".join((number(settings.learning_rate), *factors)), step.rate))

    sums, update = _running_sums(now, index)
    leading, written, direction = _direction(optimizer.name)(g, sums, update)
    expression, change = f"−{factor(step.rate)}·{written}", -step.rate * direction
    if decay and optimizer.decays_directly:
        expression += f" − {factor(step.rate)}·{number(decay)}·{factor(w)} {note(tr('weight decay'))}"
        change -= step.rate * decay * w
    return [*found, *leading, Equation("Δ", expression, change)]
