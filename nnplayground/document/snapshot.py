"""What one frame shows: one checkpoint and one input, with the signals that all views share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.engine.cost import sample_rows
from nnplayground.engine.inference import Trace, backpropagate, trace
from nnplayground.engine.subnetworks import after
from nnplayground.explain.input_space.plane import encode
from nnplayground.state.checkpoint import Checkpoint


@dataclass(frozen=True, eq=False)
class Probe:
    """The one input that every view follows."""

    row: Floats  # in the user's units; a picture's pixels in −1…1
    answers: Floats | None = None  # (targets,): the right class or values, where they are known
    stored_row: int | None = None  # its place in the data set, if it came from there
    text: str | None = None  # all that was typed, of which the row holds the last letters

    @property
    def answer(self) -> float | None:
        """The true answer, if known, for data with one target."""
        return None if self.answers is None else float(self.answers[0])


@dataclass(frozen=True, eq=False)
class Code:
    """A place on an autoencoder's map, in place of a probe: the signal starts in a hidden layer."""

    layer: int
    activations: Floats


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A checkpoint and an input, with their signals. Each is worked out once, when a view asks for it."""

    checkpoint: Checkpoint
    probe: Probe | None
    code: Code | None = None

    def looking_at(self, probe: Probe | None, code: Code | None = None) -> "Snapshot":
        """The same checkpoint with another input. What does not depend on the input is kept."""
        other = Snapshot(self.checkpoint, probe, code)
        known = vars(self).keys() & {"sample_trace", "gradient"}
        vars(other).update({name: vars(self)[name] for name in known})
        return other

    @cached_property
    def trace(self) -> Trace | None:
        """Every z and activation for the probe, each as (1, units). None while there is no probe."""
        if self.probe is None:
            return None
        return trace(self.checkpoint.network, encode(self.checkpoint, self.probe.row[None]))

    def trace_into(self, layer: int) -> Trace | None:
        """The trace into that layer, for the probe or an earlier code. Layers before the code hold zeros."""
        if self.code is None or layer <= self.code.layer:
            return self.trace
        dark = [np.zeros((1, shape.units)) for shape in self.checkpoint.network.architecture.shapes]
        return Trace(*([*dark[: self.code.layer], *each] for each in (self._decoded.z, self._decoded.a)))

    @cached_property
    def activations(self) -> tuple[Floats | None, ...]:
        """Each layer's activations, for the probe or from the code on. None where no signal passes."""
        signals = self.trace if self.code is None else self._decoded
        found = [] if signals is None else [a[0] for a in signals.a]
        return (*[None] * (len(self.checkpoint.network.layers) - len(found)), *found)

    @cached_property
    def _decoded(self) -> Trace:
        assert self.code is not None
        return trace(after(self.checkpoint.network, self.code.layer), self.code.activations[None])

    @cached_property
    def sample_trace(self) -> Trace:
        """The trace of the first training rows: 300 of them for a small network, fewer for a large one."""
        now = self.checkpoint
        count = sample_rows(now.network.architecture, 16, 300)
        return trace(now.network, now.sample(count))

    @cached_property
    def gradient(self) -> Floats | None:
        """The loss's gradient on the first training rows. None without any."""
        now, data = self.checkpoint, self.checkpoint.data
        if data is None or not len(data.rows["train"]):
            return None
        count = sample_rows(now.network.architecture, 2, 200)
        targets = data.sample_targets(count, now.network.output_count)
        found = backpropagate(now.network, data.sample(count), targets, now.loss)
        return np.nan_to_num(found.gradient)
