"""One neuron's activation as a curve over its own z, with the current input and the data placed on it."""

from dataclasses import dataclass

import numpy as np

from nnplayground.engine.activations import ACTIVATIONS, Activation
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace
from nnplayground.engine.network import Network
from nnplayground.explain.notation.numbers import brief, parse_number, show

REACH = 6.0  # on a wider axis every activation looks like a step or a ReLU
BINS = 36
SHIFT_DECIMALS = 4
FARTHEST = 1e300
# The points just beside 0 keep a step upright and a bend sharp.
Z = np.sort([*np.linspace(-REACH, REACH, 73), -1e-9, 1e-9])


@dataclass(frozen=True, eq=False)
class Response:
    activation: Activation
    curve: Activation  # g(z) is curve(z − shift)
    shift: float  # for softmax, ln of the sum of exp z over the other outputs; else 0
    z: Array  # rising, over the range in view
    shares: Array  # of the data's z: below the range, in each of its equal bins, and above it
    probe: float | None  # z for the current input

    def value(self, z: Array) -> Array:
        return self.curve(z - self.shift)

    def derivative(self, z: Array) -> Array:
        return _finite(self.curve.derivative(z - self.shift))

    @property
    def reading(self) -> tuple[str, str, str]:
        """z, g(z) and g′(z) as text. The last two follow from z as it is printed, so a calculator agrees.

        z gets more digits where rounding it would change them.
        """
        assert self.probe is not None
        true = self.results(self.probe)
        texts = (show(self.probe, digits) for digits in range(3, 18))
        return next(text for text in texts if self.results(parse_number(text)) == true), *true

    def results(self, z: float) -> tuple[str, str]:
        """g(z) and g′(z) as text."""
        at = np.array([z])
        return brief(self.value(at)[0]), brief(self.derivative(at)[0])


def response(network: Network, layer: int, unit: int, probe: Trace | None, sample: Trace) -> Response:
    """One unit's activation curve, with the probe's z and the sample's on it.

    For a unit in a map, the data's z are those of the whole map.

    A softmax output is a logistic curve moved to where the other outputs, held still, match it.
    Without a probe they are held at z = 0.
    """
    activation = curve = network.activation(layer)
    channels = network.architecture.shapes[layer].channels
    sampled = _finite(sample.z[layer][:, unit % channels :: channels].ravel())
    own = _finite(np.zeros(sample.z[layer].shape[1]) if probe is None else probe.z[layer][0])
    shift = 0.0
    if not activation.elementwise:
        beside = own.reshape(-1, channels)[unit // channels]  # each position has a softmax of its own
        others = float(np.logaddexp.reduce(np.delete(beside, unit % channels)).clip(-1e6, 1e6))
        curve, shift = ACTIVATIONS["logistic"], round(others, SHIFT_DECIMALS)  # as it is printed
    middle = 2.0 * round(shift / 2)  # so that the axis moves in steps
    bins = np.floor((sampled - middle + REACH) * (BINS / 2 / REACH)).clip(-1, BINS).astype(int) + 1
    shares = np.bincount(bins, minlength=BINS + 2) / max(len(sampled), 1)
    return Response(activation, curve, shift, Z + middle, shares, None if probe is None else float(own[unit]))


def _finite(values: Array) -> Array:
    return np.asarray(np.where(np.isnan(values), 0, values.astype(float)).clip(-FARTHEST, FARTHEST))
