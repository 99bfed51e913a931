"""The network as LaTeX, for the formula view and the exported document. No user's text enters a formula."""

from dataclasses import dataclass
from itertools import pairwise
from string import Template

import numpy as np

from nnplayground.base.i18n import in_english, ngettext, tr
from nnplayground.data.specs import Scaling
from nnplayground.engine.activations import Activation
from nnplayground.engine.architecture import ParameterBlock
from nnplayground.engine.layers import Connection
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import Settings
from nnplayground.explain.inside.selection import superscript
from nnplayground.explain.notation.numbers import show
from nnplayground.state.checkpoint import Checkpoint

MOST_LINES = 16  # rows and columns of a matrix that is still written out


@dataclass(frozen=True)
class Formula:
    caption: str  # plain text
    pieces: tuple[str, ...]  # a line may break between two

    @property
    def latex(self) -> str:
        return " ".join(self.pieces)


@dataclass(frozen=True)
class Block:
    """A stretch of the parameter vector, read row by row as a matrix."""

    symbol: str
    latex: str
    span: slice
    columns: int

    @property
    def count(self) -> int:
        return int(self.span.stop - self.span.start)

    @property
    def rows(self) -> int:
        return -(-self.count // self.columns)

    @property
    def is_small(self) -> bool:
        return max(self.rows, self.columns) <= MOST_LINES


def number_latex(value: float, digits: int = 6) -> str:
    with in_english():  # `localize_formula` gives it a comma where it is shown
        mantissa, _, exponent = show(value, digits).replace("−", "-").partition("e")
    return rf"{mantissa} \cdot 10^{{{exponent}}}" if exponent else mantissa


def digits_for(centre: float, spread: float) -> int:
    """Enough digits that a value near `centre` keeps five digits once the centre is taken off."""
    return 5 + int(np.clip(np.ceil(np.log10(abs(centre) / spread + 1)), 0, 11))


def function_latex(activation: Activation) -> str:
    return r"\operatorname{" + activation.title.replace(" ", "") + "}"


def _signal(network: Network, layer: int, at: str = "") -> str:
    if layer == network.architecture.output:
        return r"\hat{\mathbf{y}}" + at
    if layer:
        return rf"\mathbf{{a}}^{{({layer})}}{at}"
    return "x" + at if at else r"\mathbf{x}"


def _position_subscript(network: Network, first: int, last: int) -> str:
    """The subscript t, if those layers work on a sequence one position at a time."""
    plan = network.architecture
    inside = (each for each in plan.connections if first <= each.target <= last)
    return "_t" * bool(
        plan.letters and all(each.is_causal and each.target_shape.is_sequence for each in inside)
    )


def _matrix(block: ParameterBlock) -> str:
    skip = block.connection if block.connection is not None and block.connection.skips else None
    return f"{block.parameter.latex}^{{({block.layer}{f',{skip.source}' if skip else ''})}}"


def chain_letters(block: ParameterBlock) -> tuple[str, str]:
    """LaTeX for one entry of the biases or of the links' weights, and for what it multiplies."""
    if block.connection is None:
        return "b", "1"
    symbol = block.parameter.symbol
    return symbol.lower() if symbol.isascii() else block.parameter.latex, block.connection.input_latex


def _filled(template: str, network: Network, connection: Connection, at: str = "", source: str = "") -> str:
    """One of a connection's LaTeX templates, with the names that it has in this network."""
    plan = network.architecture
    return Template(template).substitute(
        {block.parameter.name: _matrix(block) for block in plan.blocks if block.connection == connection},
        layer=connection.target,
        name=plan.kind_of(connection).name.replace("-", ""),
        source=source or _signal(network, connection.source, at),
        earlier=_signal(network, connection.source, at and r"_{\leq t}"),
        at=at,
    )


def _around(network: Network, index: int, inside: bool, at: str) -> tuple[str, str]:
    """What stands before and after a layer's input. `inside` another layer, it may need brackets."""
    layer, (main, *skips) = network.layers[index], network.architecture.incoming[index]
    before, _, after = _filled(main.formula, network, main, at, "$").partition("$")
    before, after = before.rstrip(), after.replace("$", _signal(network, main.source, at))
    added = [_filled(skip.formula, network, skip, at).replace(" ", r"\,") for skip in skips]
    added += [_matrix(block) for block in network.architecture.blocks_of(index) if block.is_bias]
    is_call = ((before.startswith(r"\operatorname") and after == ")") or after == "]") and not added
    after += "".join(f"+ {term}" for term in added)
    if layer.activation != "linear":
        before, after = f"{function_latex(network.activation(index))}({before}", after + ")"
    elif (inside or layer.off) and not is_call:
        before, after = "(" + before, after + ")"
    if layer.off:
        before = rf"\mathbf{{o}}^{{({index})}} \odot {before}"
    if layer.off and inside:
        before, after = "(" + before, after + ")"
    return before, after


def _nested(network: Network, last: int, first: int = 1) -> tuple[str, ...]:
    at = _position_subscript(network, first, last)
    befores, afters = zip(
        *(_around(network, index, index < last, at) for index in range(first, last + 1)), strict=True
    )
    pieces = [f"{_signal(network, last, at)} =", *reversed(befores), _signal(network, first - 1, at)]
    for after in afters:
        if after.startswith("+"):
            pieces.append("{} " + after)  # the braces make it a plus between two things, with room around it
        else:
            pieces[-1] += after
    return tuple(pieces)


def layer_caption(network: Network, index: int) -> str:
    architecture, layer = network.architecture, network.layers[index]
    shape, channels = architecture.shapes[index], architecture.shapes[index].channels
    if architecture.letters and shape.is_sequence:
        neurons = ngettext("{count:,} neuron", "{count:,} neurons", channels).format(count=channels)
        parts = [tr("{neurons} at each position t").format(neurons=neurons)]
        parts += [f"{tr(layer.spec.title)} {layer.kernel_size}"] * bool(layer.kernel_size)
        if "heads" in layer.spec.settings:
            heads = ngettext(
                "{count:,} head of size {size:,}", "{count:,} heads of size {size:,}", layer.heads
            )
            parts.append(heads.format(count=layer.heads, size=layer.head_size))
    elif shape.is_map or layer.kernel_size:
        maps = ngettext("{count:,} map of {size}", "{count:,} maps of {size}", channels)
        parts = [
            maps.format(count=channels, size=shape.map_size),
            f"{tr(layer.spec.title)} {layer.kernel_size}".strip(),
        ]
    else:
        parts = [ngettext("{count:,} neuron", "{count:,} neurons", channels).format(count=channels)]
    if layer.off:
        parts.append(tr("{count:,} switched off").format(count=len(layer.off)))
    if cut := network.counts[index].cut:
        parts.append(tr("{count:,} cut and held at 0").format(count=cut))
    if layer.frozen:
        parts.append(tr("frozen"))
    elif layer.fixed_biases and layer.biases:
        parts.append(tr("biases held fixed"))
    return f"{architecture.layer_name(index)}: {', '.join(parts)}"


def layer_formula(network: Network, index: int) -> Formula:
    return Formula(
        layer_caption(network, index), (" ".join(_nested(network, index, index)).replace("{} ", ""),)
    )


def scales_inputs(now: Checkpoint) -> bool:
    if now.data is None:  # an imported network may bring its own scaling
        scaling = now.schema.scaling
        return now.schema.input.standardise and scaling is not None and scaling != Scaling()
    return now.data.can_be_scaled and now.data.scaled


def scales_target(now: Checkpoint) -> bool:
    return scales_inputs(now) and not now.encoder.schema.classes


def input_formulas(now: Checkpoint) -> list[Formula]:
    found = []
    if scales_inputs(now):
        caption = tr("Each number u is scaled by its mean and spread over the training rows")
        caption = tr("Each number u is scaled as the imported file says") if now.schema.scaling else caption
        found.append(Formula(caption, (r"x_j = (u_j - \mu_j) / s_j",)))
    if extras := now.encoder.extras:
        pieces = []
        for unit, extra in enumerate(extras, len(now.encoder.centre) + 1):
            factors = r"\,".join(f"x_{column + 1}" for column in extra.columns)
            pieces.append(
                rf"x_{unit} = {factors}" if len(extra.columns) == 2 else rf"x_{unit} = \sin {factors}"
            )
        found.append(Formula(tr("Extra inputs"), (*(piece + r",\ " for piece in pieces[:-1]), pieces[-1])))
    if now.network.layers[0].off:
        found.append(
            Formula(
                tr("Some inputs are switched off"),
                (r"\mathbf{x} \leftarrow \mathbf{o}^{(0)} \odot \mathbf{x}",),
            )
        )
    return found


def _output_formulas(now: Checkpoint) -> list[Formula]:
    if not scales_target(now):
        return []
    if len(now.encoder.schema.targets) > 1:
        return [
            Formula(tr("Back to the targets' own units"), (r"\hat{t}_i = s_{t_i}\,\hat{y}_i + \mu_{t_i}",))
        ]
    scale = now.encoder.target_centre.item(), now.encoder.target_spread.item()
    centre, spread = number_latex(scale[0], digits_for(*scale)), number_latex(scale[1])
    latex = rf"\hat{{t}} = {spread}\,\hat{{y}} + {centre}".replace("+ -", "- ")
    return [Formula(tr("Back to the target's own units"), (latex,))]


def definitions(network: Network) -> list[Formula]:
    """What the names and signs in the layers' formulas mean."""
    found = []
    for activation in dict.fromkeys(map(network.activation, range(len(network.layers)))):
        if activation.name not in ("linear", "tanh"):
            argument = "(z)" if activation.elementwise else r"(\mathbf{z})_i"
            found.append(
                Formula(tr("where"), (f"{function_latex(activation)}{argument} = {activation.formula}",))
            )
    for each in network.architecture.connections:
        name = network.architecture.layer_name(each.target)
        found += [
            Formula(words.format(layer=name), (_filled(latex, network, each),))
            for words, latex in each.definitions()
        ]
    if any(layer.off for layer in network.layers):
        found.append(Formula(tr("Switches: 0 for a unit that is off, else 1"), (r"o_i \in \{0, 1\}",)))
    return list(dict.fromkeys(found))


def layer_formulas(now: Checkpoint) -> list[Formula]:
    network = now.network
    layers = [layer_formula(network, index) for index in range(1, len(network.layers))]
    return [*input_formulas(now), *layers, *_output_formulas(now), *definitions(network)]


def nested_formulas(now: Checkpoint) -> list[Formula]:
    """The network as one function. A layer that is read again keeps its name, or the length would double."""
    network = now.network
    output, connections = network.architecture.output, network.architecture.connections
    reused = {
        each.source
        for each in connections
        if each.skips or "$earlier" in each.formula or each.formula.count("$source") > 1
    }
    if network.architecture.letters:  # too deep for one line: each part begins where a named one ends
        parts = [_nested(network, last, first + 1) for first, last in pairwise(sorted({0, *reused, output}))]
        parts.reverse()
    else:
        parts = [_nested(network, layer) for layer in (output, *sorted(reused - {0}))]
    whole = Formula(tr("The whole network is one function"), parts[0])
    named = [Formula(tr("where"), each) for each in parts[1:]]
    return [*input_formulas(now), whole, *named, *_output_formulas(now)]


def blocks(network: Network) -> list[Block]:
    architecture, found = network.architecture, []
    for block in architecture.blocks:
        symbol = block.parameter.symbol + superscript(block.layer)
        if block.connection is not None and block.connection.skips:
            source = architecture.layer_name(block.connection.source)
            symbol = tr("{matrix} from {layer}").format(matrix=symbol, layer=source)
        found.append(Block(symbol, _matrix(block), block.span, block.parameter.shape[1]))
    return found


def matrix_formula(network: Network, block: Block) -> Formula:
    if not block.is_small:
        return Formula("", (rf"{block.latex} \in \mathbb{{R}}^{{{block.rows} \times {block.columns}}}",))
    rows = network.parameters[block.span].reshape(-1, block.columns)
    body = r" \\ ".join(" & ".join(number_latex(value) for value in row) for row in rows)
    array = rf"\begin{{array}}{{{'r' * block.columns}}} {body} \end{{array}}"  # pmatrix stops at ten columns
    return Formula("", (rf"{block.latex} = \left({array}\right)",))


def vector_formula(network: Network) -> Formula:
    """The parameters' names in the order of the engine's vector."""
    names = [block.latex + "," for block in sorted(blocks(network), key=lambda block: block.span.start)]
    size = network.architecture.size
    end = rf"{names[-1][:-1]}) \in \mathbb{{R}}^{{{size}}}"
    count = network.parameter_count
    if size > count:
        caption = tr("All {count:,} parameters as one vector, and {cut:,} cut and held at 0")
    else:
        caption = tr("All {count:,} parameters as one vector")
    caption = caption.format(count=count, cut=size - count)
    return Formula(caption, (r"\boldsymbol{\theta} = (", *names[:-1], end))


def vector_numbers(network: Network) -> Formula:
    """The whole vector with its numbers, or nothing where they are too many."""
    if network.architecture.size > MOST_LINES**2:
        return Formula("", ())
    return Formula("", (rf"\boldsymbol{{\theta}} = ({', '.join(map(number_latex, network.parameters))})",))


def penalised_decay(settings: Settings) -> float:
    """The weight decay that is part of the cost. AdamW's is not: it shrinks the weights directly."""
    return 0.0 if OPTIMIZERS[settings.optimizer].decays_directly else settings.weight_decay


def loss_latex(now: Checkpoint) -> str:
    """The loss of one row, with its class's weight c if the classes are balanced."""
    plain = now.loss.formula(now.network.layers[-1].activation)
    sign = "-" * plain.startswith("-")
    return rf"E = {sign}c \cdot {plain.removeprefix(sign)}" if now.loss.class_weights else f"E = {plain}"


def cost_formulas(now: Checkpoint) -> list[Formula]:
    settings = now.settings
    loss, optimizer = now.loss, OPTIMIZERS[settings.optimizer]
    cost = [r"C(\boldsymbol{\theta}) = \frac{1}{N} \sum_{n=1}^{N} E_n"]
    if penalised_decay(settings):
        cost.append(r"{} + \frac{1}{2}\,\lambda \sum w^2")
    if settings.l1:
        cost.append(r"{} + \lambda_1 \sum |w|")
    if now.schema.input.text:
        mean, one = tr("Cost over N predicted letters"), tr("Loss of one letter: {loss}")
    else:
        mean, one = tr("Cost over N training rows"), tr("Loss of one row: {loss}")
    found = [Formula(mean, tuple(cost)), Formula(one.format(loss=tr(loss.title)), (loss_latex(now),))]
    if weights := loss.class_weights:
        values = ", ".join(
            [*map(number_latex, weights[:MOST_LINES]), *[r"\ldots"] * (len(weights) > MOST_LINES)]
        )
        caption = tr("Weight of class k of K, from all training rows")
        found.append(Formula(caption, (r"c = \frac{N}{K \cdot N_k}", rf"{{}} \in \{{{values}\}}")))
    if scales_target(now):
        found.append(Formula(tr("The target t is scaled first"), (r"y = (t - \mu_t) / s_t",)))
    if now.network.is_perceptron:
        update = tr("Update by {optimizer}, where ∇ is the perceptron rule's error times the input")
    elif settings.weight_decay and optimizer.decays_directly:
        update = tr("Update by {optimizer}, with ∇ = ∂C/∂w; its weight decay acts here, not in C")
    else:
        update = tr("Update by {optimizer}, with ∇ = ∂C/∂w")
    update = update.format(optimizer=tr(optimizer.title))
    return [*found, Formula(update, (rf"w \leftarrow {optimizer.formula}",))]
