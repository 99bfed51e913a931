"""Sums written out with their numbers, so that each can be typed into a calculator."""

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import Letters
from nnplayground.engine.inference import Trace
from nnplayground.engine.network import Network
from nnplayground.engine.working import factor, note, number
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.formulas import digits_for, penalised_decay, scales_inputs, scales_target
from nnplayground.explain.maths.terms import is_off
from nnplayground.state.checkpoint import Checkpoint, subscript


def switched_off() -> str:
    return f"0 {note(tr('switched off'))}"


def renamed(network: Network, neuron: Spot, letter: str = "a") -> str:
    """The neuron's symbol with another letter, such as z₂⁽¹⁾ or δ₂⁽¹⁾."""
    return letter + neuron.symbol_in(network.architecture)[1:]


def letter_name(letters: Letters, row: Floats, position: int) -> str:
    """The letter at that position of the row, in quotes, or the word for padding."""
    if letters.is_padding(row)[position]:
        return tr("padding")
    return tr("“{letter}”").format(letter=letters.names[int(row[position])])


def input_equation(now: Checkpoint, row: Floats, trace: Trace, unit: int) -> Equation:
    """The equation from the user's own number to the network's input."""
    inputs, expression = trace.z[0][0], ""
    if unit >= len(row):
        columns = now.encoder.extras[unit - len(row)].columns
        factors = "·".join(factor(inputs[column]) for column in columns)
        expression = factors if len(columns) == 2 else f"sin({number(inputs[columns[0]])})"
    elif now.is_described and not now.schema.input.picture:
        encoder, missing = now.encoder, np.isnan(row[unit])
        centre, spread = encoder.centre[unit], encoder.spread[unit]
        given = f"{number(encoder.fill[unit])} {note(tr('filled in'))}" if missing else number(row[unit])
        if scales_inputs(now) and (centre, spread) != (0, 1):
            expression = f"({given} − {factor(centre)}) / {number(spread)}"
        elif missing:
            expression = given
    if is_off(now.network, Spot(0, unit)):
        expression = switched_off()
    return Equation(Spot(0, unit).symbol, expression, float(trace.a[0][0, unit]))


def softmax_group(network: Network, neuron: Spot) -> slice:
    """The units that share a softmax with this one: all those at its position."""
    count = network.architecture.shapes[neuron.layer].channels
    first = (neuron.unit or 0) // count * count
    return slice(first, first + count)


def activation_equation(network: Network, trace: Trace, neuron: Spot) -> Equation:
    activation, z, unit = network.activation(neuron.layer), trace.z[neuron.layer][0], neuron.unit or 0
    if is_off(network, neuron):
        expression = switched_off()
    elif activation.elementwise:
        expression = "" if activation.name == "linear" else activation.at(number(z[unit]))
    else:
        group = z[softmax_group(network, neuron)].astype(np.float64)
        top = (
            float(group.max()) if abs(group.max()) > 30 else 0.0
        )  # which cancels, and keeps exp within range
        total = np.exp(group - top).sum()
        power = f"{number(z[unit])} − {factor(top)}" if top else number(z[unit])
        words = tr("sum of all {count}").format(count=len(group))
        expression = f"exp({power}) / {number(total)} {note(words)}"
    return Equation(renamed(network, neuron), expression, float(trace.a[neuron.layer][0, unit]))


def target_index(now: Checkpoint, unit: int) -> str:
    """A subscript that tells several targets apart."""
    return subscript(unit + 1) if len(now.encoder.schema.targets) > 1 else ""


def answer_equation(now: Checkpoint, output: float, unit: int = 0) -> Equation | None:
    """The equation from an output back to the target's own units, where they differ."""
    if not scales_target(now):
        return None
    spread, centre = float(now.encoder.target_spread[unit]), float(now.encoder.target_centre[unit])
    digits = digits_for(centre, spread)
    expression = f"{factor(output)}·{number(spread)} + {factor(centre)}"
    return Equation("t̂" + target_index(now, unit), expression, output * spread + centre, digits - 1)


def cost_equation(now: Checkpoint, mean_loss: float) -> Equation:
    """The cost with its penalties, such as C = 0.25 + ½·0.01·30 = 0.4."""
    weights = now.network.parameters[: now.network.architecture.weight_count]
    terms, total = [number(mean_loss)], mean_loss
    if decay := penalised_decay(now.settings):
        squares = float(weights.dot(weights))
        terms.append(f"½·{number(decay)}·{number(squares)}")
        total += decay * squares / 2
    if l1 := now.settings.l1:
        sizes = float(np.abs(weights).sum())
        terms.append(f"{number(l1)}·{number(sizes)}")
        total += l1 * sizes
    return Equation("C", " + ".join(terms) if len(terms) > 1 else "", total)
