"""A worked step told in stages: forward, the loss, backward, the chain rule and the update."""

from dataclasses import dataclass, replace
from string import Template
from typing import Literal, NamedTuple

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.data.specs import Input
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.working import factor, note, number, sum_of_products
from nnplayground.explain.inside.selection import Spot, name_of_parameter, spot_of_parameter
from nnplayground.explain.maths import formulas
from nnplayground.explain.maths.arithmetic import (
    activation_equation,
    answer_equation,
    input_equation,
    letter_name,
    renamed,
    switched_off,
    target_index,
)
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.loss_arithmetic import derivative_expression, loss_expression
from nnplayground.explain.maths.terms import gathered_error, is_off, link_input, terms_of, uses_of
from nnplayground.explain.maths.worked_step import WEIGHT_DIGITS, WorkedStep, update_equations
from nnplayground.explain.notation.numbers import listed, show

MOST_UNITS = 12
LONGEST_NAME = 20
EXERCISE_DIGITS = 6  # as textbooks print their answers
Row = tuple[Equation, ...]


class StepStage(NamedTuple):
    kind: Literal["input", "forward", "loss", "backward", "chain", "update"]
    layer: int = 0


@dataclass(frozen=True)
class Page:
    title: str
    rule: str  # LaTeX
    rows: list[Row]
    note: str = ""  # plain text; it may hold the user's names
    marked: int | None = None  # the row of the selected neuron, or of the result

    def with_digits(self, digits: int) -> "Page":
        rows = [tuple(replace(each, digits=max(each.digits, digits)) for each in row) for row in self.rows]
        return replace(self, rows=rows)


def stages_of(network: Network) -> list[StepStage]:
    layers = range(1, len(network.layers))
    forward = [StepStage("forward", layer) for layer in layers]
    backward = [StepStage("backward", layer) for layer in reversed(layers)]
    return [
        StepStage("input"),
        *forward,
        StepStage("loss"),
        *backward,
        StepStage("chain"),
        StepStage("update"),
    ]


def page_of(step: WorkedStep, stage: StepStage, selection: Spot | None = None) -> Page:
    with np.errstate(all="ignore"):
        if stage.kind == "loss":
            return _loss(step)
        if stage.kind in ("chain", "update"):
            return (chain_page if stage.kind == "chain" else update_page)(step, step.parameter_for(selection))
        return _layer(step, stage, selection)


def _layer(step: WorkedStep, stage: StepStage, selection: Spot | None) -> Page:
    now, trace, layer = step.before, step.backprop.trace, stage.layer
    network, name = now.network, now.network.architecture.layer_name(layer)
    values = (step.backprop.delta if stage.kind == "backward" else trace.a)[layer][0]
    is_image = stage.kind == "input" and network.architecture.reads_images  # where −1 is only paper
    sizes, shape = values if is_image else np.abs(values), network.architecture.shapes[layer]
    letters, text = now.schema.input.letters, now.schema.input.text
    among = np.arange(len(values))
    if letters and not layer:
        sizes = np.where(letters.is_padding(step.row), -1, among)  # the last letters
    elif (
        text
        and text.every_position
        and shape.is_sequence
        and (stage.kind == "forward" or _cancels(step, layer))
    ):
        among = among.reshape(-1, shape.channels)[step.answers.argmax()]  # where the letter is predicted
    units = sorted(among[np.argsort(-sizes[among], kind="stable")[:MOST_UNITS]].tolist())
    chosen = selection.unit if selection is not None and selection.layer == layer else None
    if chosen is not None and chosen not in units:
        units = [chosen, *units[:-1]]
    neurons = [Spot(layer, unit) for unit in units]
    notes = []
    if stage.kind == "input":
        title, scaling = tr("The sample"), formulas.input_formulas(now)
        rule = r" \qquad ".join(each.latex for each in scaling)
        rows: list[Row] = [(_named_input(step, unit),) for unit in units]
        if formulas.scales_inputs(now):
            notes.append(tr("Each number u is scaled by its mean and spread over the training rows."))
        elif network.architecture.reads_images:
            notes.append(pixel_scale(now.schema.input))
        elif letters:
            notes.append(tr("Each letter goes in as its number in the alphabet."))
        elif not scaling:
            notes.append(tr("The inputs go in as they are."))
    elif stage.kind == "forward":
        title, rule = tr("Forward: {layer}").format(layer=name), formulas.layer_formula(network, layer).latex
        rows = [_forward(step, each) for each in neurons]
        main = network.architecture.incoming[layer][0]
        notes += [tr(main.forward_note)] * any(len(row) > 2 for row in rows)
        if layer == network.architecture.output and formulas.scales_target(now):
            rows += [(each,) for unit in units if (each := answer_equation(now, float(values[unit]), unit))]
            notes.append(
                tr("t̂ is the answer in the units of {target}.").format(target=now.shown_schema.target)
            )
    else:
        title, rule = tr("Backward: {layer}").format(layer=name), _error_rule(step, layer)
        rows = [_error(step, each) for each in neurons]
        notes.append(_error_note(step, layer))
    if layer == network.architecture.output and now.shown_schema.classes and len(values) > 1:
        for place, unit in enumerate(units):  # outputs count from 1, but digits from 0
            name = _short(now.output_names[unit % shape.channels])
            named = name if text else tr("Class {name}").format(name=name)
            rows[place] = (_named(rows[place][0], named), *rows[place][1:])
    if len(units) < len(among) and (layer or not letters):
        words = tr("These are {shown} of {count:,} units: the largest, and any that you select.")
        notes.append(words.format(shown=len(units), count=len(among)))
    if len(among) < len(values):
        notes.append(tr("They stand at letter {position}.").format(position=step.answers.argmax() + 1))
    steps: list[Row] = list(
        dict.fromkeys((each,) for row in rows for each in row[:-2])
    )  # they stand first, once
    marked = None if chosen is None else len(steps) + units.index(chosen)
    return Page(title, rule, steps + [row[-2:] for row in rows], " ".join(notes), marked)


def pixel_scale(spec: Input) -> str:
    """What the lowest and highest pixel values stand for."""
    if spec.can_be_drawn:
        return tr("Pixels run from −1 for paper to 1 for ink.")
    return tr("Pixels run from −1 for dark to 1 for light.")


def _named_input(step: WorkedStep, unit: int) -> Equation:
    equation = input_equation(step.before, step.row, step.backprop.trace, unit)
    if letters := step.before.schema.input.letters:
        return _named(equation, letter_name(letters, step.row, unit))
    architecture = step.before.network.architecture
    pixel, channel = divmod(unit, channels := architecture.shapes[0].channels)
    number = f"{pixel + 1}.{channel + 1}" if channels > 1 else pixel + 1  # as `Picture` names its columns
    name = (
        tr("pixel {number}").format(number=number)
        if architecture.reads_images
        else step.before.input_names[unit]
    )
    return equation if name == equation.symbol else _named(equation, _short(name))


def _short(name: str) -> str:
    """The name, shortened in the middle, since a category stands at its end."""
    half = LONGEST_NAME // 2
    return f"{name[:half]}…{name[-half:]}" if len(name) > LONGEST_NAME else name


def _named(equation: Equation, name: str) -> Equation:
    return replace(equation, symbol=f"{name}: {equation.symbol}")


def is_error(equation: Equation) -> bool:
    """Whether it gives a neuron's δ. A class's name may stand before the symbol."""
    return equation.symbol.rpartition(": ")[2].startswith("δ")


def _forward(step: WorkedStep, neuron: Spot) -> Row:
    """The forward equations of a neuron: any intermediate results, z and a."""
    network, trace = step.before.network, step.backprop.trace
    terms = terms_of(network, trace, neuron, step.most_terms)
    z = Equation(renamed(network, neuron, "z"), terms.written(step.most_terms), terms.z)
    return *terms.steps, z, activation_equation(network, trace, neuron)


def loss_equation(step: WorkedStep, trace: Trace) -> Equation:
    loss, activation = step.before.loss, step.before.network.layers[-1].activation
    scored = trace.z[-1][:, step.scored], trace.a[-1][:, step.scored], step.targets[None]
    z, outputs, targets = (each.astype(np.float64) for each in scored)
    value = float(loss.of_rows(activation, z, outputs, targets)[0])
    return Equation(
        "E", _weighted(step, loss_expression(loss, activation, z[0], outputs[0], targets[0])), value
    )


def _weighted(step: WorkedStep, expression: str) -> str:
    """The expression times the weight of the sample's class, if the classes are balanced."""
    return expression if step.class_weight is None else f"{number(step.class_weight)}·({expression})"


def _class_weight(step: WorkedStep, weight: float) -> Equation:
    counts = step.before.require_data().class_counts
    own, present = counts[int(step.answers[0])], sum(map(bool, counts))
    return Equation("c", f"{sum(counts)} / ({present}·{own})" if own else "", weight)


def _loss(step: WorkedStep) -> Page:
    now, trace, targets = step.before, step.backprop.trace, step.targets
    loss, schema, scaled = now.loss, now.shown_schema, formulas.scales_target(now)
    rows: list[Row] = []
    for unit in range(min(len(targets), MOST_UNITS)) if scaled else ():
        centre, spread = now.encoder.target_centre[unit], now.encoder.target_spread[unit]
        expression = f"({number(step.answers[unit])} − {factor(centre)}) / {number(spread)}"
        rows.append((Equation("y" + target_index(now, unit), expression, targets[unit]),))
    if step.class_weight is not None:
        rows.append((_class_weight(step, step.class_weight),))
    rows.append((loss_equation(step, trace),))
    answer = schema.classes[int(step.answers.max())] if schema.classes else _listed(step.answers)
    if answer == _listed(targets):
        text = tr("The target is y = {y}. The network says ŷ = {outputs}.")
    else:
        text = tr("The target is {answer}, so y = {y}. The network says ŷ = {outputs}.")
    text = text.format(answer=answer, y=_listed(targets), outputs=_listed(trace.a[-1][0]))
    if schema.input.text:
        text = tr("The next letter should be “{letter}”: y is 1 for it, and 0 for all others.").format(
            letter=answer
        )
    if step.class_weight is not None:
        text += " " + tr("Its class has the weight c = training rows / (classes · rows of this class).")
    title = (tr("Scaled loss: {loss}") if scaled else tr("Loss: {loss}")).format(loss=tr(loss.title))
    return Page(title, formulas.loss_latex(now), rows, text, len(rows) - 1)


def _listed(values: Array) -> str:
    text = listed([*map(_show_unlike_one, values[:MOST_UNITS]), *["…"] * (len(values) > MOST_UNITS)])
    return f"({text})" if len(values) > 1 else text


def _show_unlike_one(value: float) -> str:
    """The value with enough digits to differ from 1, which would contradict a loss that is not 0."""
    return next((text for digits in range(3, 9) if (text := show(value, digits)) != "1"), "1")


def _cancels(step: WorkedStep, layer: int) -> bool:
    """Whether this layer's error is simply ŷ − y."""
    network = step.before.network
    cancels = network.layers[-1].activation in step.before.loss.cancels_with
    return layer == network.architecture.output and (cancels or network.is_perceptron)


def _error_rule(step: WorkedStep, layer: int) -> str:
    network, by_output = step.before.network, r"\partial E / \partial \hat{y}"
    if _cancels(step, layer):
        return (
            r"\delta_i = \hat{y}_i - y_i" if step.class_weight is None else r"\delta_i = c\,(\hat{y}_i - y_i)"
        )
    if layer < network.architecture.output:
        outgoing = network.architecture.outgoing(layer)
        shares = dict.fromkeys(
            Template(each.backward_formula).substitute(layer=each.target) for each in outgoing
        )
        return rf"\delta_j = ({' + '.join(shares)}) \cdot g'(z_j)"
    if network.activation(layer).elementwise:
        return rf"\delta_i = {by_output}_i \cdot g'(z_i)"
    return rf"\delta_i = \hat{{y}}_i\,({by_output}_i - \sum_k \hat{{y}}_k\,{by_output}_k)"


def _error_note(step: WorkedStep, layer: int) -> str:
    network = step.before.network
    if _cancels(step, layer) and step.class_weight is not None:
        return tr("The output's error δ is ŷ − y, times the weight c of the sample's class.")
    if network.is_perceptron:
        return tr("The perceptron rule: a step is flat, so the error ŷ − y is passed straight through it.")
    if network.layers[layer].activation == "step":
        return tr("A step has derivative 0, so no error gets past it. Logistic neurons would let it through.")
    if _cancels(step, layer):
        return tr("δ = ∂E/∂z. With this loss and this activation, the chain rule cancels down to ŷ − y.")
    if layer == network.architecture.output:
        return tr("δ = ∂E/∂z: how the loss changes with the output, times the activation's derivative g′(z).")
    text = tr(
        "Each neuron gathers weight·δ from those that it feeds, and multiplies by its derivative g′(z)."
    )
    more = dict.fromkeys(tr(each.backward_note) for each in network.architecture.outgoing(layer))
    return " ".join(filter(None, (text, *more)))


def _error(step: WorkedStep, neuron: Spot) -> Row:
    """A neuron's error equations: any intermediate results, ∂E/∂a and δ; δ alone if the chain cancels."""
    network, trace, layer, unit = step.before.network, step.backprop.trace, neuron.layer, neuron.unit or 0
    symbol, delta = renamed(network, neuron, "δ"), float(step.backprop.delta[layer][0, unit])
    output = trace.a[layer][0, unit]
    outputs, place = trace.a[-1][:, step.scored], unit - step.scored.start
    if layer == network.architecture.output and not 0 <= place < len(step.targets):
        return (Equation(symbol, f"0 {note(tr('not scored'))}", delta),)
    if _cancels(step, layer):
        return (
            Equation(symbol, _weighted(step, f"{number(output)} − {factor(step.targets[place])}"), delta),
        )
    derivatives = np.empty_like(outputs)
    if layer < network.architecture.output:
        leading = gathered_error(network, trace, step.backprop.delta, neuron, step.most_terms)
    else:
        loss = step.before.loss
        loss.derivative(outputs, step.targets[None], derivatives)
        derivatives *= step.class_weight or 1
        expression = _weighted(step, derivative_expression(loss, float(output), float(step.targets[place])))
        leading = [Equation(f"∂E/∂{renamed(network, neuron)}", expression, float(derivatives[0, place]))]
    activation, by_output = network.activation(layer), leading[-1].value
    if is_off(network, neuron):
        chained = f"{factor(by_output)}·{switched_off()}"
    elif activation.elementwise:
        derivative = activation.derivative(trace.z[layer][:, unit])[0]
        chained = f"{factor(by_output)}·{factor(derivative)} [g′]"
    else:
        mean = float(derivatives[0] @ outputs[0])
        chained = f"{factor(output)}·({number(by_output)} − {factor(mean)} [Σ])"
    return *leading, Equation(symbol, chained, delta)


def chain_page(step: WorkedStep, index: int) -> Page:
    network, backprop = step.before.network, step.backprop
    spot, (symbol, words) = spot_of_parameter(network, index), name_of_parameter(step.before, index)
    if spot.entry is not None:  # on no link, so only its layer knows how it acts
        own, expression, text = network.architecture.block_at(index).connection, "", f"{symbol}: {words}."
        if own and (
            uses := own.uses(*spot.entry, backprop.trace.a[own.source][0], network.parameters_of(own))
        ):
            expression = sum_of_products(backprop.delta[spot.layer][0, uses[0]], uses[1])
            text += " " + tr("Each unit that uses it adds its δ·input.")
        gradient = Equation(f"∂E/∂{symbol}", expression, float(backprop.gradient[index]))
        return Page(tr("The chain rule"), "", [(gradient,)], text, 0)
    errors, inputs = uses_of(network, backprop.trace, backprop.delta, index)
    gradient = Equation(f"∂E/∂{symbol}", sum_of_products(errors, inputs), float(backprop.gradient[index]))
    letter, carried = formulas.chain_letters(network.architecture.block_at(index))
    link = rf"\frac{{\partial E}}{{\partial z_i}} \cdot \frac{{\partial z_i}}{{\partial {letter}}}"
    rule = rf"\frac{{\partial E}}{{\partial {letter}}} = "
    notes = [f"{symbol}: {words}."]
    if len(errors) > 1:
        rule += rf"\sum_i {link} = \sum_i \delta_i \cdot {carried}"
        rows: list[Row] = []
        text = tr("It is shared by {count:,} units, so their products δ·input are added.")
        notes.append(text.format(count=len(errors)))
    else:
        rule += rf"{link} = \delta_i \cdot {carried}"
        source = link_input(network, backprop.trace, spot)[0] if spot.source and not spot.is_bias else ""
        by_weight = Equation(
            f"∂{renamed(network, spot.neuron, 'z')}/∂{symbol}", f"[{source}]" * bool(source), inputs[0]
        )
        rows = [*((each,) for each in _error(step, spot.neuron)), (by_weight,)]
    notes.append(tr("Select any link to follow it instead."))
    return Page(tr("The chain rule"), rule, [*rows, (gradient,)], " ".join(notes), len(rows))


def why_held(network: Network, index: int) -> str:
    """Why training leaves that parameter alone. Empty if it does not."""
    block = network.architecture.block_at(index)
    layer = network.layers[block.layer]
    if network.is_cut(index):
        return tr("the link is cut")
    if layer.frozen:
        return tr("its layer is frozen")
    return tr("the bias is held fixed") * (layer.fixed_biases and block.is_bias)


def update_page(step: WorkedStep, index: int) -> Page:
    now, (symbol, words) = step.before, name_of_parameter(step.before, index)
    optimizer, old = OPTIMIZERS[now.settings.optimizer], float(now.network.parameters[index])
    title, rule = (
        tr("Update: {optimizer}").format(optimizer=tr(optimizer.title)),
        rf"w \leftarrow {optimizer.formula}",
    )
    if step.after is None or step.trace_after is None:
        return Page(
            title, rule, [], tr("This step would make the weights run away. Lower the learning rate.")
        )
    new = float(step.after.network.parameters[index])
    if reason := why_held(now.network, index):
        equations = [Equation("Δ", note(reason), 0.0)]
    else:
        equations = update_equations(step, index)
    expression = f"{number(old)} + {factor(equations[-1].value)}"
    equations.append(Equation(tr("new {symbol}").format(symbol=symbol), expression, new, WEIGHT_DIGITS))
    rows: list[Row] = []
    for each in equations:  # a corrected average stands beside the one it corrects
        beside = each.symbol.endswith("\u0302")
        rows.append((*rows.pop(), each) if beside else (each,))
    if formulas.scales_target(now):
        effect = tr("With every parameter updated like this, the scaled loss goes from {before} to {after}.")
    else:
        effect = tr(
            "With every parameter updated like this, the sample's loss goes from {before} to {after}."
        )
    before, after = (loss_equation(step, each).result for each in (step.backprop.trace, step.trace_after))
    notes = [
        tr("{symbol}: {name}; ∇ is its gradient.").format(symbol=symbol, name=words),
        effect.format(before=before, after=after),
    ]
    if any(each.symbol.endswith("\u0302") for each in equations):
        notes.append(tr("The power counts the updates that went into the averages."))
    if now.settings.batch_size != 1:
        notes.append(tr("In training, ∇ is averaged over a batch."))
    if now.settings.dropout or now.settings.jitter:
        notes.append(tr("Dropout and jitter are left out here."))
    return Page(title, rule, rows, " ".join(notes), len(rows) - 1)
