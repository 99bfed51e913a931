"""One neuron's activation as a curve over its own z, with the probe and the data placed on it."""

from dataclasses import dataclass

import numpy as np

from nnplayground.engine.activations import ACTIVATIONS, Activation
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace
from nnplayground.engine.network import Network
from nnplayground.explain.numbers import brief, parse_number, round_up, show

BINS = 40
POINTS = 121
LEAST_REACH = 2.0
FARTHEST = 1e300


@dataclass(frozen=True, eq=False)
class Response:
    activation: Activation
    z: Array  # rising, and as far below 0 as above
    value: Array
    derivative: Array
    counts: Array  # of the data's z, in equal bins from the first z to the last
    probe: tuple[float, float, float] | None  # z, g(z), g′(z)
    reading: tuple[str, str, str] | None  # the same as text


def response(network: Network, layer: int, unit: int, probe: Trace | None, sample: Trace) -> Response:
    """For a unit in a map, the data's z are those of the whole map.

    A softmax output is a logistic curve moved to where the other outputs, held still, match it.
    Without a probe they are held at z = 0.
    """
    activation = curve = network.activation(layer)
    channels = network.architecture.shapes[layer].channels
    seen = _finite(sample.z[layer][:, unit % channels :: channels].ravel())
    own = _finite(np.zeros(sample.z[layer].shape[1]) if probe is None else probe.z[layer][0])
    middle = 0.0
    if not activation.elementwise:
        curve, middle = ACTIVATIONS["logistic"], float(np.logaddexp.reduce(np.delete(own, unit)))
    bend = max((abs(region.end) for region in curve.regions[:-1]), default=0.0)
    needed = max(LEAST_REACH, abs(middle) + 1.3 * bend, 1.05 * abs(own[unit]), np.abs(seen).max(initial=0))
    reach = round_up(needed, (1, 2, 4, 8))  # so that the axis stands still while the weights move
    # The points just beside the middle keep a step upright and a bend sharp, however wide the view.
    near = middle + np.array([-6, -4, -3, -2, -1, -0.5, -1e-9, 0, 1e-9, 0.5, 1, 2, 3, 4, 6])
    z = np.union1d(np.linspace(-reach, reach, POINTS), near[np.abs(near) < reach])
    at = own[unit : unit + 1] - middle
    return Response(
        activation,
        z,
        curve(z - middle),
        np.nan_to_num(curve.derivative(z - middle)),
        np.histogram(seen, BINS, (-reach, reach))[0].astype(float),
        None if probe is None else (float(own[unit]), float(curve(at)[0]), float(curve.derivative(at)[0])),
        None if probe is None else _reading(curve, float(own[unit]), middle),
    )


def _reading(curve: Activation, z: float, middle: float) -> tuple[str, str, str]:
    """z gets as many digits as it takes to work out the other two from it."""

    def results(z: float) -> tuple[str, str]:
        at = np.array([z - middle])
        return brief(curve(at)[0]), brief(curve.derivative(at)[0])

    texts = (show(z, digits) for digits in range(3, 18))
    return next(text for text in texts if results(parse_number(text)) == results(z)), *results(z)


def _finite(values: Array) -> Array:
    return np.asarray(np.nan_to_num(values.astype(float)).clip(-FARTHEST, FARTHEST))
