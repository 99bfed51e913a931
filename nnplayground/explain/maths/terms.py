"""One neuron's sum, term by term, and the same for the error that flows back into it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array, Indices, largest
from nnplayground.engine.inference import Trace
from nnplayground.engine.layers import PADDING
from nnplayground.engine.network import Network
from nnplayground.engine.working import MOST_TERMS, Working, factor, sum_of_products
from nnplayground.explain.inside.selection import BIAS, Spot, subscripts, superscript
from nnplayground.explain.maths.equation import Equation

NO_PARAMETER = -1


@dataclass(frozen=True, eq=False)
class Terms:
    """Everything that enters one neuron. The bias comes first, as the weight of an input that is 1.

    A layer that does not explain itself link by link enters as one term.
    """

    neuron: Spot
    layers: Indices  # of each term's source
    units: Indices  # of each term's source, or BIAS; PADDING where there is none
    parameters: Indices  # each weight's place in the vector, or NO_PARAMETER
    inputs: Array
    weights: Array
    z: float
    names: dict[int, str]  # by term, where its input is not its source's activation
    workings: list[Working]  # one for each connection
    entries: dict[int, tuple[str, int]]  # by term, where its weight is on no link: as `Spot.entry`

    def __len__(self) -> int:
        return len(self.units)

    @cached_property
    def products(self) -> Array:
        return self.inputs * self.weights

    @property
    def steps(self) -> list[Equation]:
        """What the layer works out before the sum."""
        return steps_of(self.workings, self.neuron.layer)

    def written(self, most: int) -> str:
        """The whole sum as an expression, with the bias last."""
        bias = [factor(self.weights[0])] if self.units[0] == BIAS else []
        return " + ".join([written(self.workings, most), *bias])

    def link(self, term: int) -> Spot | None:
        if term in self.entries:
            return replace(self.neuron, entry=self.entries[term])
        source = int(self.layers[term]), int(self.units[term])
        return None if source[1] == PADDING else Spot(self.neuron.layer, self.neuron.unit, source)

    def term_of(self, link: Spot | None) -> int | None:
        if link is None or link.neuron != self.neuron:
            return None
        if link.source is None:
            return next((term for term, entry in self.entries.items() if entry == link.entry), None)
        found = np.flatnonzero((self.layers == link.source[0]) & (self.units == link.source[1]))
        return int(found[0]) if len(found) else None

    def largest(self, count: int, skip: int = 0, link: Spot | None = None) -> list[int]:
        """The bias, that link, and the largest products after the first `skip`, in their usual order."""
        kept = {0} if self.units[0] == BIAS else set()
        if (term := self.term_of(link)) is not None:
            kept.add(term)
        ranked = largest(np.abs(self.products), skip + count + len(kept))
        ranked = ranked[~np.isin(ranked, list(kept))]
        room = max(count - len(kept), 0)
        return sorted(kept.union(ranked[max(min(skip, len(ranked) - room), 0) :][:room].tolist()))

    def strongest(self, sign: float, chosen: Spot | None = None) -> Spot | None:
        """The link to follow back: the chosen one, or else the one that pushes the sum furthest that way.

        It is sought in the connection that pushes most, or a residual would beat each of many small terms.
        """
        own = [term for term in self.entries if self.inputs[term] != 1]  # which the layer works out itself
        terms, push = [*np.flatnonzero(self.units >= 0).tolist(), *own], sign * self.products
        if self.term_of(chosen) in terms:
            return chosen
        by_layer = np.bincount(self.layers[terms], push[terms])
        best = max(terms, key=lambda term: (by_layer[self.layers[term]], push[term]), default=None)
        return None if best is None else self.link(best)

    def rest(self, shown: list[int]) -> float:
        """What all the other terms add up to."""
        return float(np.delete(self.products, shown).sum())


def written(workings: Sequence[Working], most: int) -> str:
    """Their sum as an expression. The products of all that have no expression of their own come first."""
    plain, parts = [each for each in workings if not each.expression], []
    if plain:
        weights = np.concatenate([each.weights for each in plain], dtype=np.float64)
        inputs = np.concatenate([each.inputs for each in plain], dtype=np.float64)
        parts.append(sum_of_products(weights, inputs, most))
    return " + ".join(parts + [each.expression for each in workings if each.expression])


def steps_of(workings: Sequence[Working], layer: int) -> list[Equation]:
    """The intermediate results of that layer's workings."""
    lines = (line for each in workings for line in each.lines)
    return [
        Equation(_symbol(each.letter, each.indices, layer), each.expression, each.value) for each in lines
    ]


def _symbol(letter: str, indices: tuple[int, ...], layer: int) -> str:
    return letter + subscripts(indices) + superscript(layer)


def link_input(network: Network, trace: Trace, link: Spot) -> tuple[str, float]:
    """The symbol and the value of what a link's weight multiplies."""
    assert link.source is not None
    (layer, unit), connection = link.source, network.architecture.connection(link.source[0], link.layer)
    assert connection is not None
    letter = connection.input_letter
    plain = Spot(layer, unit).symbol_in(network.architecture)
    symbol = _symbol(letter, connection.source_shape.indices(unit), link.layer) if letter else plain
    return symbol, float(connection.link_inputs(trace.a[layer][0])[unit])


def terms_of(network: Network, trace: Trace, neuron: Spot, most: int = MOST_TERMS) -> Terms:
    """The terms of a neuron past the inputs, for the trace's first row."""
    layer, unit = neuron.layer, neuron.unit or 0
    names: dict[int, str] = {}
    entries: dict[int, tuple[str, int]] = {}
    workings = []
    groups: list[tuple[ArrayLike, ...]] = []
    if (bias := network.bias_index(layer, unit)) is not None:
        groups.append(([layer - 1], [BIAS], [bias], [1.0], [network.parameters[bias]]))
    for connection in network.architecture.incoming[layer]:
        first = sum(np.size(group[0]) for group in groups)
        a, parameters = trace.a[connection.source][0], network.parameters_of(connection)
        workings.append(working := connection.explain_forward(unit, a, parameters, most))
        units, indices = np.full(len(working.inputs), PADDING), np.full(len(working.inputs), NO_PARAMETER)
        linked, letter = connection.fan_in * working.by_link, connection.input_letter
        if linked:
            units[:linked] = connection.sources(unit)
        if linked and connection.weight_count:
            indices[:linked] = network.weight_indices(connection, unit)
        for term, each in enumerate(units[:linked].tolist() if letter else (), first):
            names[term] = _symbol(letter, connection.source_shape.indices(each), layer)
        title = tr(network.architecture.kind_of(connection).title)
        for at, term in enumerate(range(first + linked, first + len(units))):
            names[term] = _symbol(letter, (at,), layer) if letter else title
        name, places = working.entries
        if places:
            own = {first + linked + at: (name, place) for at, place in enumerate(places)}
            indices[linked:] = np.add(places, Spot(layer, entry=(name, 0)).parameter(network) or 0)
            entries |= own
        groups.append(
            (np.full(len(units), connection.source), units, indices, working.inputs, working.weights)
        )
    layers, units, indices, inputs, weights = (np.concatenate(each) for each in zip(*groups, strict=True))
    return Terms(
        neuron,
        layers,
        units,
        indices,
        inputs.astype(np.float64),
        weights.astype(np.float64),
        float(trace.z[layer][0, unit]),
        names,
        workings,
        entries,
    )


def is_off(network: Network, neuron: Spot) -> bool:
    ids = network.architecture.channel_ids(neuron.layer)
    return ids[(neuron.unit or 0) % len(ids)] in network.layers[neuron.layer].off


def gathered_error(
    network: Network, trace: Trace, delta: list[Array], neuron: Spot, most: int
) -> list[Equation]:
    """∂E/∂a of a hidden neuron, from all the layers that it feeds. Any intermediate results come first."""
    steps, workings, a = [], [], trace.a[neuron.layer][0]
    for each in network.architecture.outgoing(neuron.layer):
        parameters = network.parameters_of(each)
        workings.append(each.explain_backward(neuron.unit or 0, a, parameters, delta[each.target][0], most))
        steps += steps_of(workings[-1:], each.target)
    total = sum(float(each.weights.astype(np.float64) @ each.inputs) for each in workings)
    return [*steps, Equation(f"∂E/∂{neuron.symbol_in(network.architecture)}", written(workings, most), total)]


def uses_of(network: Network, trace: Trace, delta: list[Array], index: int) -> tuple[Array, Array]:
    """δ and the input at each use of a bias or a link's weight. Its gradient is the sum of their products."""
    block = network.architecture.block_at(index)
    (rows, columns), connection = block.parameter.shape, block.connection
    row, column = divmod(index - block.span.start, columns)
    errors = delta[block.layer][0, row::rows].astype(np.float64)
    if connection is None:
        return errors, np.ones(len(errors))
    sources = connection.sources(np.arange(row, connection.target_shape.units, rows)[:, None])[:, column]
    inputs = connection.link_inputs(trace.a[connection.source][0])[sources]
    return errors, np.where(sources == PADDING, 0, inputs).astype(np.float64)
