"""A whole worked step as a sheet: what is given, then every number of every stage."""

from dataclasses import dataclass, replace

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.working import as_typed
from nnplayground.explain.inside.selection import spot_of_parameter
from nnplayground.explain.maths import formulas
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.stages import (
    EXERCISE_DIGITS,
    MOST_UNITS,
    Page,
    Row,
    chain_page,
    loss_equation,
    page_of,
    stages_of,
    update_page,
    why_held,
)
from nnplayground.explain.maths.worked_step import WEIGHT_DIGITS, WorkedStep, optimizer_state, work_step
from nnplayground.explain.notation.numbers import localize_formula, show
from nnplayground.state.checkpoint import Checkpoint, subscript

MOST_PARAMETERS = 120


@dataclass(frozen=True)
class SheetLine:
    symbol: str
    arithmetic: str
    result: str | None  # None is a blank to fill in


@dataclass(frozen=True)
class Section:
    title: str
    rules: list[str]  # LaTeX
    lines: list[SheetLine]
    note: str = ""


@dataclass(frozen=True)
class Sheet:
    title: str
    task: str
    rules: list[str]  # LaTeX
    given: list[str]
    sections: list[Section]


def step_on_row(now: Checkpoint, row: int | None = None) -> WorkedStep:
    """The worked step for that row of the data set, or for the first training row."""
    dataset = now.require_data().dataset
    row = int(now.training_rows[0]) if row is None else row
    return finish(work_step(now, dataset.inputs[row], dataset.targets[row]))


def sheet_of(name: str, step: WorkedStep, blanks: bool) -> Sheet:
    now, network = step.before, step.before.network
    size = network.architecture.size
    if size > MOST_PARAMETERS or max(shape.units for shape in network.architecture.shapes) > MOST_UNITS:
        message = tr(
            "A worked sheet writes out every number, so it takes at most {most} parameters and {units} units "
            "in a layer. This network is {outline}, with {count:,} parameters."
        )
        outline = network.architecture.outline()
        raise PlaygroundError(
            message.format(most=MOST_PARAMETERS, units=MOST_UNITS, outline=outline, count=size)
        )
    if step.trace_after is None:
        raise PlaygroundError(tr("This step would make the weights run away. Lower the learning rate."))
    trace_after, step = step.trace_after, replace(step, most_terms=size)
    pages = [page_of(step, stage) for stage in stages_of(network)[:-2]]
    with np.errstate(all="ignore"):
        chains, updates = ([page(step, at) for at in range(size)] for page in (chain_page, update_page))
        after = replace(loss_equation(step, trace_after), symbol=tr("new {symbol}").format(symbol="E"))
    symbols = [spot_of_parameter(network, at).symbol_in(network.architecture) for at in range(size)]
    changes: list[Row] = [
        (replace(each, symbol=f"{each.symbol} ({symbol})") if row is not page.rows[-1] else each,)
        for symbol, page in zip(symbols, updates, strict=True)
        for row in page.rows
        for each in row
        if each.expression
    ]
    rule = r"\partial E / \partial w_{ij} = \delta_i \cdot a_j \qquad \partial E / \partial b_i = \delta_i"
    own = (formulas.chain_letters(block) for block in network.architecture.blocks if block.is_on_links)
    for letter, carried in dict.fromkeys(each for each in own if each[0] != "w"):
        rule += rf" \qquad \partial E / \partial {letter}_i = \delta_i \cdot {carried}"
    pages += [
        Page(tr("The gradient"), rule, [page.rows[-1] for page in chains]),
        Page(updates[0].title, updates[0].rule, changes, tr("∇ is the gradient, and Δ the change.")),
        Page(tr("The loss with the new parameters"), "", [(after,)]),
    ]
    # The sample's own page is part of what is given, and the loss's note would give the outputs away.
    sections = [_section(page, blanks and at > 0) for at, page in enumerate(pages)]
    task = tr("One step of backpropagation through a {outline} network, with {loss} and {optimizer}.").format(
        outline=network.architecture.outline(),
        loss=tr(LOSSES[now.settings.loss].title),
        optimizer=tr(OPTIMIZERS[now.settings.optimizer].title),
    )
    task += " " + tr("The first index of a weight is the neuron that it leads into.")
    rules = [localize_formula(each.latex, latex=True) for each in formulas.definitions(network)]
    return Sheet(name, task, rules, _given(step, symbols), sections)


def _section(page: Page, blanks: bool) -> Section:
    equations: list[Equation] = [each for row in page.with_digits(EXERCISE_DIGITS).rows for each in row]
    lines = [
        SheetLine(e.symbol, "", None) if blanks else SheetLine(e.symbol, e.arithmetic, e.result)
        for e in equations
    ]
    rules = [localize_formula(page.rule, latex=True)] * bool(page.rule)
    return Section(page.title, rules, lines, "" if blanks else page.note)


def _given(step: WorkedStep, symbols: list[str]) -> list[str]:
    now, network = step.before, step.before.network

    def fact(symbol: str, value: float) -> str:
        return f"{symbol} = {show(as_typed(value), WEIGHT_DIGITS)}"

    several = len(step.targets) > 1
    facts = [fact("y" + subscript(at) * several, each) for at, each in enumerate(step.targets, 1)]
    settings = {"c": step.class_weight, "η": step.rate, "λ": now.settings.weight_decay, "λ₁": now.settings.l1}
    facts += [fact(symbol, value) for symbol, value in settings.items() if value]
    for at, symbol in enumerate(symbols):
        asides = (
            [why_held(network, at)]
            if why_held(network, at)
            else [fact(*e) for e in optimizer_state(now, at).items()]
        )
        facts.append(fact(symbol, network.parameters[at]) + f" ({', '.join(asides)})" * bool(asides))
    return facts
