"""The layers that turn letters into vectors: one-hot, embedding and position."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Indices, Op, one_hot_steps
from nnplayground.engine.layers.connection import Buffers, SingleLink
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.parameter import Parameter, Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.working import Working, number


@dataclass(frozen=True)
class OneHot(SingleLink):
    """At each position, 1 in the channel of its letter and 0 in all others."""

    letters: int

    reads_letters = True
    formula = r"\operatorname{onehot}($source)"
    forward_note = N_("It is 1 for its own letter, and 0 for all others.")

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        return source._replace(channels=layer.size)

    def _read_numbers(self, buffers: Buffers) -> tuple[Indices, Op]:
        """A buffer for the letters' numbers as integers, and the step that fills it."""
        buffers.kept["numbers"] = numbers = np.empty(buffers.a.size, np.intp)
        return numbers, partial(np.copyto, numbers, buffers.a.reshape(-1), "unsafe")

    def forward(self, buffers: Buffers) -> list[Op]:
        numbers, read = self._read_numbers(buffers)
        return [read, *one_hot_steps(numbers, self.target_shape.by_position(buffers.z))]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [partial(out.fill, 0)]  # a letter's number is a name, and cannot change by a little

    def sources(self, unit: int | Indices) -> Indices:
        return np.atleast_1d(unit // self.target_shape.channels)

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        position, channel = divmod(unit, self.target_shape.channels)
        return Working.of(value := float(a[position] == channel), number(value))

    def definitions(self) -> list[tuple[str, str]]:
        caption = tr("For the letter with number x, counted from 0")
        return [
            (
                caption,
                r"\operatorname{onehot}(x)_{x + 1} = 1, \quad \operatorname{onehot}(x)_{i \neq x + 1} = 0",
            )
        ]


class Embedding(OneHot):
    """At each position, the row of a table that its letter's number picks."""

    formula = "$vectors[$source]"
    forward_note = N_("The letter picks its row of the table V.")

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        shape = self.letters, self.target_shape.channels
        return (Parameter("vectors", "V", "V", shape, spread=1.0, axes=(None, "target")),)

    @property
    def products(self) -> int:
        return self.target_shape.units

    def forward(self, buffers: Buffers) -> list[Op]:
        (numbers, read), z = self._read_numbers(buffers), self.target_shape.by_position(buffers.z)
        return [read, partial(buffers.parameters["vectors"].take, numbers, 0, z, "clip")]

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        """Steps that add up δ for each letter. As a product, that is far quicker than `np.add.at`."""
        one_hot = buffers.scratch.view(0, (buffers.a.size, self.letters))
        total = partial(np.matmul, one_hot.T, self.target_shape.by_position(delta), out["vectors"])
        return [*one_hot_steps(buffers.kept["numbers"], one_hot), total]

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        position, channel = divmod(unit, self.target_shape.channels)
        place = int(a[position]) * self.target_shape.channels + channel
        weights = parameters["vectors"].take([place])
        return Working(weights, np.ones(1), by_link=False, entries=("vectors", [place]))

    def uses(self, name: str, place: int, a: Array, parameters: Values) -> tuple[Indices, Array]:
        letter, channel = divmod(place, self.target_shape.channels)
        positions = np.flatnonzero(a == letter)
        return positions * self.target_shape.channels + channel, np.ones(len(positions))

    def definitions(self) -> list[tuple[str, str]]:
        caption = tr("The letter with number x, counted from 0, picks a row")
        return [(caption, r"V[x]_i = V_{x + 1,\,i}")]


class Position(SingleLink):
    """Adds a learned vector for each position: z = a + P."""

    formula = "$source + $vectors$at"
    forward_note = N_("Each position adds its own row of the table P.")
    backward_formula = r"\delta_j^{($layer)}"
    mixes_maps = False
    grows_exactly = True

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        shape = self.target_shape.positions, self.target_shape.channels
        return (Parameter("vectors", "P", "P", shape, spread=0.1, axes=(None, "target")),)

    def forward(self, buffers: Buffers) -> list[Op]:
        return [partial(np.add, buffers.a, buffers.parameters["vectors"].reshape(-1), buffers.z)]

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        return [partial(np.ones(len(delta), delta.dtype).dot, delta, out["vectors"].reshape(-1))]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [partial(np.copyto, out, delta)]

    @property
    def products(self) -> int:
        return self.target_shape.units

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        weights = np.array([1, parameters["vectors"].flat[unit]])
        return Working(weights, np.array([a[unit], 1]), entries=("vectors", [unit]))

    def uses(self, name: str, place: int, a: Array, parameters: Values) -> tuple[Indices, Array]:
        return np.array([place]), np.ones(1)

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        return Working(np.ones(1), delta[[unit]])

    def start_near_identity(self, parameters: Values, biases: Array, a: Array) -> None:
        parameters["vectors"][...] = 0


ONE_HOT = Kind(
    "one-hot",
    title=N_("one-hot"),
    connection=OneHot,
    layer_name=N_("one-hot {number}"),
    settings=("neurons",),
    piece=N_("one-hot"),
    tip=N_("One-hot: a neuron for each letter, which is 1 for that letter and 0 for all others."),
)

EMBEDDING = Kind(
    "embedding",
    title=N_("embedding"),
    connection=Embedding,
    layer_name=N_("embedding {number}"),
    settings=("neurons",),
    least_maps=8,
    piece=N_("embedding"),
    icon="alphabetical-variant",
    tip=N_("An embedding: gives each letter a list of numbers that it learns."),
)

POSITION = Kind(
    "position",
    title=N_("position embedding"),
    connection=Position,
    layer_name=N_("position {number}"),
    piece=N_("position"),
    icon="format-list-numbered",
    tip=N_("A position embedding: adds learned numbers that tell where in the text each letter stands."),
)
