"""One unit of a layer of maps: the patch that it reads in one map, and what it does with it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.inference import Trace
from nnplayground.engine.layers import PADDING, Windowed
from nnplayground.engine.layers.locally_connected import Local
from nnplayground.engine.network import Network
from nnplayground.engine.working import sum_of_products
from nnplayground.explain.inside.selection import BIAS, Spot
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.terms import Terms, terms_of
from nnplayground.explain.notation.numbers import fixed, show

DECIMALS, MOST_PRODUCTS = 3, 9


@dataclass(frozen=True, eq=False)
class Patch:
    terms: Terms
    window: Windowed
    channel: int  # the source map
    places: Indices  # (kernel, kernel): the terms that come from that map
    source_maps: Array  # (height, width, maps)
    target_map: Array
    a: float
    function: str  # what gives the unit's output: its activation, or its kind of pooling
    source_name: str  # of the layer

    @property
    def source_map(self) -> Array:
        return self.source_maps[:, :, self.channel]

    @property
    def source_span(self) -> int:
        """The side of the smallest square that holds the source map with its padding."""
        return max(self.window.source_shape[:2]) + 2 * self.window.padding

    @property
    def target_span(self) -> int:
        return max(self.window.target_shape[:2])

    @property
    def maps_read(self) -> int:
        return self.window.fan_in // self.window.kernel**2

    @property
    def on_padding(self) -> Flags:
        """Which places of the patch lie outside the source map, as (kernel, kernel)."""
        return np.asarray(self.terms.units[self.places] == PADDING)

    @property
    def position(self) -> tuple[int, int]:
        """The unit's row and column in its map."""
        return self.window.target_shape.locate(self.terms.neuron.unit or 0)[:2]

    @property
    def is_whole(self) -> bool:
        """Whether the unit reads a whole grey image, so that there is no window to slide."""
        window = self.window
        covers = window.source_shape == (window.kernel, window.kernel, 1)
        return covers and not window.source and not window.target_shape.is_map

    @property
    def total(self) -> float:
        return float(self.terms.products[self.places].sum())

    @property
    def bias(self) -> float | None:
        return float(self.terms.weights[0]) if self.terms.units[0] == BIAS else None

    @property
    def rest(self) -> float | None:
        """What the other source maps add."""
        if self.maps_read == 1:
            return None
        others = self.terms.layers == self.window.source
        others[self.places] = others[self.terms.units == BIAS] = False
        return float(self.terms.products[others].sum())

    @property
    def skipped_in(self) -> float | None:
        """What skip connections add."""
        skips = self.terms.layers != self.window.source
        return float(self.terms.products[skips].sum()) if skips.any() else None

    def unit_at(self, row: int, column: int) -> Spot:
        """The unit of the same map that is nearest to that place."""
        shape, neuron = self.window.target_shape, self.terms.neuron
        y, x = min(max(row, 0), shape.height - 1), min(max(column, 0), shape.width - 1)
        return Spot(neuron.layer, shape.unit_at(y, x, (neuron.unit or 0) % shape.channels))


def window_of(network: Network, layer: int) -> Windowed | None:
    """The layer's sliding window, if it has one. A fully connected layer's is a whole square, grey image."""
    first = network.architecture.incoming[layer][0] if layer else None
    if network.architecture.letters:  # a stretch of letters is no square patch
        return None
    if first is None or isinstance(first, Windowed):
        return first
    image = first.source_shape
    reads_all = first.weight_count and first.fan_in == image.units
    if layer > 1 or not reads_all or not image.is_map or image != (image.width, image.width, 1):
        return None
    return Local(0, 1, image, first.target_shape, image.width, stride=1, padding=0)


def patch_of(network: Network, trace: Trace, neuron: Spot, channel: int | None = None) -> Patch:
    """The unit's patch in source map `channel`, by default the one that adds most. Pooling reads its own."""
    window, unit = window_of(network, neuron.layer), neuron.unit or 0
    assert window is not None
    terms, own = terms_of(network, trace, neuron), unit % window.target_shape.channels
    first = int(terms.units[0] == BIAS)
    places = np.arange(first, first + window.fan_in).reshape(window.kernel, window.kernel, -1)
    if not window.weight_count:
        channel = own
    elif channel is None:
        channel = int(np.abs(terms.products[places].sum(axis=(0, 1))).argmax())
    channel %= window.source_shape.channels
    sources = window.source_shape.as_maps(trace.a[window.source])[0]
    target = window.target_shape.as_maps(trace.a[window.target])[0, :, :, own]
    shown = places[:, :, channel % places.shape[2]]
    a = float(trace.a[neuron.layer][0, unit])
    function = tr(network.activation(neuron.layer).title) if window.weight_count else window.function
    name = network.architecture.layer_name(window.source)
    return Patch(terms, window, channel, shown, sources, target, a, function, name)


def sum_lines(patch: Patch, most_decimals: int = 5) -> list[tuple[str, str]]:
    """Names and numbers, from the sum to the output. The addends gain decimals until they give z."""
    if not patch.window.weight_count:
        return [(patch.function, fixed(patch.a, DECIMALS))]
    every = {
        tr("sum"): patch.total,
        tr("+ other maps"): patch.rest,
        tr("+ skips"): patch.skipped_in,
        tr("+ bias"): patch.bias,
    }
    addends, z = {name: value for name, value in every.items() if value is not None}, patch.terms.z
    for decimals in range(DECIMALS, most_decimals + 1):
        by_hand = sum(round(value, decimals) for value in addends.values())
        if abs(by_hand - round(z, DECIMALS)) < 0.4999 * 10**-DECIMALS:
            break
    lines = [(name, fixed(value, decimals)) for name, value in addends.items()]
    output = show(patch.a, 1) if abs(patch.a) < 0.0005 else fixed(patch.a, DECIMALS)
    return [*lines, ("z", fixed(z, DECIMALS)), (f"{patch.function}(z)", output)]


def sum_equation(patch: Patch) -> Equation:
    """The products' sum written out, with the digits that the cells have no room for."""
    inputs, weights = (each[patch.places].ravel() for each in (patch.terms.inputs, patch.terms.weights))
    return Equation(tr("sum"), sum_of_products(inputs, weights, MOST_PRODUCTS), patch.total)


def changing_windows(patch: Patch) -> Flags:
    """For each unit of the map, in reading order, whether its patch differs from the one before."""
    window = patch.window
    every = sliding_window_view(np.pad(patch.source_map, window.padding), (window.kernel, window.kernel))
    patches = every[:: window.stride, :: window.stride].reshape(window.target_shape.positions, -1)
    return np.append(True, (patches[1:] != patches[:-1]).any(axis=1))
