"""Causal self-attention with several heads. `reference.attention` is the same as a textbook writes it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Op
from nnplayground.engine.layers.connection import Buffers, Connection, Heads
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.parameter import Parameter, Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape

PROJECTIONS = ("queries", "keys", "values")


@dataclass(frozen=True)
class Attention(Connection):
    """Each position takes a weighted mean of the values of itself and the positions before it.

    Head h owns rows h·size to (h + 1)·size of the queries, keys and values, and those columns of the output.
    The size does not depend on the number of heads, so a head can come or go and leave the others alone.
    """

    heads: int
    head_size: int
    slopes: bool

    formula = r"$output \operatorname{attention}($queries $source, $keys $source, $values $source)"
    grows_exactly = True

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        if min(layer.heads, layer.head_size) < 1:
            raise PlaygroundError(tr("Attention needs at least one head, with a size of at least 1."))
        count = layer.heads * source.positions * max(source.positions, layer.head_size)
        if count > limits.MAX_UNITS:
            raise PlaygroundError(
                tr(
                    "That attention would hold {count:,} values; the limit is {limit:,}. "
                    "Use a shorter window or fewer heads."
                ).format(count=count, limit=limits.MAX_UNITS)
            )
        return source._replace(channels=layer.size)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        inner = self.heads * self.head_size
        reading, writing = (inner, self.source_shape.channels), (self.target_shape.channels, inner)
        slopes = Parameter("slopes", "m", "m", (self.heads, 1), start=0.25, spread=0.0, decays=False)
        return (
            Parameter("queries", "Q", "W_Q", reading, axes=(None, "source")),
            Parameter("keys", "K", "W_K", reading, axes=(None, "source")),
            Parameter("values", "V", "W_V", reading, axes=(None, "source")),
            Parameter("output", "O", "W_O", writing, axes=("target", None)),
            *([slopes] if self.slopes else []),
        )

    @property
    def products(self) -> int:
        return super().products + 2 * self.heads * self.head_size * self.target_shape.positions**2

    def attend(self, a: Array, parameters: Values) -> Heads:
        a = self.source_shape.by_position(a.astype(np.float64))
        q, k, v = (self._by_head(a @ parameters[name].T)[0] for name in PROJECTIONS)
        scores = q @ k.mT / self.head_size**0.5
        if self.slopes:
            scores -= parameters["slopes"][..., None] * self._distances(a)
        scores[:, self._distances(a) < 0] = -np.inf
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        return Heads(q, k, v, scores, weights, weights @ v)

    def _distances(self, like: Array) -> Array:
        """How far position s lies before position t, at [t, s]."""
        places = np.arange(self.target_shape.positions, dtype=like.dtype)
        return places[:, None] - places

    def _by_head(self, table: Array) -> Array:
        """A view of (rows·positions, heads·size) as (rows, heads, positions, size)."""
        return table.reshape(-1, self.target_shape.positions, self.heads, self.head_size).swapaxes(1, 2)

    def _grids(self, table: Array) -> Array:
        """A view of (s, rows·heads·t) as (rows, heads, s, t), where position t looks at position s.

        NumPy is slow along short rows, and this order gives the softmax few and long ones.
        """
        return table.reshape(len(table), -1, self.heads, len(table)).transpose(1, 2, 0, 3)

    def forward(self, buffers: Buffers) -> list[Op]:
        a, z = self.source_shape.by_position(buffers.a), self.target_shape.by_position(buffers.z)
        own, count = buffers.parameters, self.target_shape.positions
        q, k, v, mixed = np.empty((4, len(a), self.heads * self.head_size), a.dtype)
        weights = np.empty((count, len(a) * self.heads), a.dtype)
        buffers.kept.update(q=q, k=k, v=v, mixed=mixed, weights=weights)
        grids, each = self._grids(weights), np.empty(weights.shape[1], a.dtype)
        distances = self._distances(a).T
        later = np.where(distances < 0, -np.inf, 0).astype(a.dtype)
        steps: list[Op] = [
            *(partial(np.matmul, a, own[n].T, out) for n, out in zip(PROJECTIONS, (q, k, v), strict=True)),
            partial(np.multiply, q, self.head_size**-0.5, q),
            partial(np.matmul, self._by_head(k), self._by_head(q).mT, grids),
            partial(np.add, grids, later, grids),
        ]
        if self.slopes:
            steps.append(lambda: np.subtract(grids, own["slopes"][..., None] * distances, grids))
        return [
            *steps,
            partial(np.maximum.reduce, weights, 0, out=each),
            partial(np.subtract, weights, each, weights),
            partial(np.exp, weights, weights),
            partial(np.add.reduce, weights, 0, out=each),
            partial(np.divide, weights, each, weights),
            partial(np.matmul, grids.mT, self._by_head(v), self._by_head(mixed)),
            partial(np.matmul, mixed, own["output"].T, z),
        ]

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        a, delta = self.source_shape.by_position(buffers.a), self.target_shape.by_position(delta)
        q, k, v, mixed, weights = (buffers.kept[name] for name in ("q", "k", "v", "mixed", "weights"))
        dq, dk, dv, d_mixed = np.empty((4, *q.shape), a.dtype)
        buffers.kept["errors"] = dq, dk, dv
        d_scores, by_head = np.empty_like(weights), self._by_head
        d_grids = self._grids(d_scores)
        steps: list[Op] = [
            partial(np.matmul, delta.T, mixed, out["output"]),
            partial(np.matmul, delta, buffers.parameters["output"], d_mixed),
            partial(np.matmul, self._grids(weights), by_head(d_mixed), by_head(dv)),
            partial(np.matmul, by_head(v), by_head(d_mixed).mT, d_grids),
            lambda: np.multiply(d_scores - (d_scores * weights).sum(0), weights, d_scores),
            partial(np.matmul, d_grids, by_head(q), by_head(dk)),
            partial(np.matmul, d_grids.mT, by_head(k), by_head(dq)),
            partial(np.multiply, dq, self.head_size**-0.5, dq),
            *(partial(np.matmul, d.T, a, out[n]) for n, d in zip(PROJECTIONS, (dq, dk, dv), strict=True)),
        ]
        if self.slopes:
            steps.append(
                partial(np.einsum, "bhst,ts->h", d_grids, -self._distances(a), out=out["slopes"][:, 0])
            )
        return steps

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        out, (dq, dk, dv), own = (
            self.source_shape.by_position(out),
            buffers.kept["errors"],
            buffers.parameters,
        )
        return [lambda: np.add(dq @ own["queries"] + dk @ own["keys"], dv @ own["values"], out)]


ATTENTION = Kind(
    "attention",
    title=N_("attention"),
    connection=Attention,
    layer_name=N_("attention {number}"),
    settings=("neurons", "activation", "biases", "heads", "head_size", "slopes"),
    defaults={"activation": "linear", "heads": 4, "head_size": 8},
    least_maps=2,
    piece=N_("attention"),
    tip=N_("Attention: each letter chooses which of the letters so far to take information from."),
)
