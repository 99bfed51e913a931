"""One neuron's sum, term by term, and the same for the error that flows back into it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nnplayground.engine.arrays import Array, Indices, largest
from nnplayground.engine.inference import Trace
from nnplayground.engine.layers import PADDING, Pool, Windowed
from nnplayground.engine.network import Network
from nnplayground.explain.selection import BIAS, Spot

NO_PARAMETER = -1


@dataclass(frozen=True, eq=False)
class Terms:
    """Everything that enters one neuron. The bias comes first, as the weight of an input that is 1.

    Pooling has no weights of its own, so ∂z/∂input stands for them: 1/k² for an average, for example.
    """

    neuron: Spot
    layers: Indices  # of each term's source
    units: Indices  # of each term's source, or BIAS or PADDING
    parameters: Indices  # each weight's place in the vector, or NO_PARAMETER
    inputs: Array
    weights: Array
    z: float

    def __len__(self) -> int:
        return len(self.units)

    @cached_property
    def products(self) -> Array:
        return self.inputs * self.weights

    def link(self, term: int) -> Spot | None:
        source = int(self.layers[term]), int(self.units[term])
        return None if source[1] == PADDING else Spot(self.neuron.layer, self.neuron.unit, source)

    def term_of(self, link: Spot | None) -> int | None:
        if link is None or link.source is None or link.neuron != self.neuron:
            return None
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

    def rest(self, shown: list[int]) -> float:
        """What all the other terms add up to."""
        return float(np.delete(self.products, shown).sum())


def terms_of(network: Network, trace: Trace, neuron: Spot) -> Terms:
    """For a neuron past the inputs, and the trace's first row."""
    layer, unit = neuron.layer, neuron.unit or 0
    incoming = network.architecture.incoming[layer]
    groups: list[tuple[ArrayLike, ...]] = []
    if (bias := network.bias_index(layer, unit)) is not None:
        groups.append(([layer - 1], [BIAS], [bias], [1.0], [network.parameters[bias]]))
    for connection in incoming:
        units = connection.sources(unit)
        inputs = np.where(units == PADDING, 0, trace.a[connection.source][0, units])
        if isinstance(connection, Pool):
            indices, weights = np.full(len(units), NO_PARAMETER), _pool_weights(connection, trace, unit)
        else:
            indices = network.weight_indices(connection, unit)
            weights = network.parameters[indices]
        groups.append((np.full(len(units), connection.source), units, indices, inputs, weights))
    layers, units, indices, inputs, weights = (np.concatenate(each) for each in zip(*groups, strict=True))
    return Terms(
        neuron,
        layers,
        units,
        indices,
        inputs.astype(np.float64),
        weights.astype(np.float64),
        float(trace.z[layer][0, unit]),
    )


def is_off(network: Network, neuron: Spot) -> bool:
    ids = network.architecture.channel_ids(neuron.layer)
    return ids[(neuron.unit or 0) % len(ids)] in network.layers[neuron.layer].off


def returning_terms(network: Network, trace: Trace, delta: list[Array], neuron: Spot) -> tuple[Array, Array]:
    """The weight of each link out of a neuron, and the δ at its far end. Their products add up to ∂E/∂a."""
    unit, weights, errors = neuron.unit or 0, [], []
    for connection in network.architecture.connections:
        if connection.source != neuron.layer:
            continue
        if isinstance(connection, Windowed):
            readers, leaving = _windows_over(network, trace, connection, unit)
        else:
            readers, leaving = np.arange(connection.target_shape.units), network.weights(connection)[:, unit]
        weights.append(leaving)
        errors.append(delta[connection.target][0, readers])
    return np.concatenate(weights, dtype=np.float64), np.concatenate(errors, dtype=np.float64)


def uses_of(network: Network, trace: Trace, delta: list[Array], index: int) -> tuple[Array, Array]:
    """δ and the input at each place where a parameter is used. Its gradient is the sum of their products."""
    architecture = network.architecture
    for layer, span in enumerate(architecture.bias_spans):
        if span.start <= index < span.stop:
            errors = delta[layer][0, index - span.start :: span.stop - span.start]
            return errors.astype(np.float64), np.ones(len(errors))
    connection, span = next(each for each in architecture.weight_spans.items() if index < each[1].stop)
    rows, columns = connection.weight_shape
    row, column = divmod(index - span.start, columns)
    units = np.arange(row, connection.target_shape.units, rows)
    patches = connection.patches(trace.a[connection.source][:1])[0, :, column]
    inputs = patches[units // connection.target_shape.channels % len(patches)]
    return delta[connection.target][0, units].astype(np.float64), inputs.astype(np.float64)


def _pool_weights(pool: Pool, trace: Trace, unit: int) -> Array:
    units = pool.sources(unit)
    inside = units != PADDING
    return pool.derivatives(np.where(inside, trace.a[pool.source][0, units], 0), inside)


def _windows_over(network: Network, trace: Trace, window: Windowed, unit: int) -> tuple[Indices, Array]:
    """The units whose windows cover a source unit, and the weight that each gives it."""
    channels, (down, count, maps) = window.source_shape.channels, window.target_shape
    row, column, channel = window.source_shape.locate(unit)
    y, x = (at + window.padding - np.arange(n) * window.stride for at, n in ((row, down), (column, count)))
    tops, lefts = np.nonzero(np.outer((y >= 0) & (y < window.kernel), (x >= 0) & (x < window.kernel)))
    positions, taps = tops * count + lefts, y[tops] * window.kernel + x[lefts]
    if isinstance(window, Pool):
        readers = positions * maps + channel
        shares = [
            _pool_weights(window, trace, reader)[tap] for reader, tap in zip(readers, taps, strict=True)
        ]
        return readers, np.array(shares)
    readers = (positions[:, None] * maps + np.arange(maps)).ravel()
    weights = network.weights(window)
    return readers, weights[readers % len(weights), np.repeat(taps * channels + channel, maps)]
