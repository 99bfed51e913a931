"""Causal self-attention with several heads. `reference.attention` is the same as a textbook writes it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Indices, Op, aligned
from nnplayground.engine.layers.connection import Buffers, Connection, Heads
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.parameter import Parameter, Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.working import Working

PROJECTIONS = ("queries", "keys", "values")
SPARE_COLUMNS = 16
NEGLIGIBLE = 1e-12  # in float32, adding it and taking it off again loses whatever is below 1e-19


@dataclass(frozen=True)
class Attention(Connection):
    """Each position takes a weighted mean of the values of itself and the positions before it.

    Head h owns rows h·size to (h + 1)·size of the queries, keys and values, and those columns of the output.
    The size does not depend on the number of heads, so a head can come or go and leave the others alone.
    """

    heads: int
    head_size: int
    slopes: bool

    formula = r"$output \operatorname{attention}($queries $source, $keys $earlier, $values $earlier)"
    input_letter = "h"
    forward_note = N_("h is what the heads bring from the letters so far.")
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
        slopes = Parameter("slopes", "m", "m", (self.heads, 1), start=0.5, spread=0.0, decays=False)
        return (
            Parameter("queries", "Wq", "W_Q", reading, axes=(None, "source")),
            Parameter("keys", "Wk", "W_K", reading, axes=(None, "source")),
            Parameter("values", "Wv", "W_V", reading, axes=(None, "source")),
            Parameter("output", "Wo", "W_O", writing, axes=("target", None)),
            *([slopes] if self.slopes else []),
        )

    @property
    def products(self) -> int:
        return super().products + 2 * self.heads * self.head_size * self.target_shape.positions**2

    @property
    def gathered(self) -> int:
        return self.heads * self.target_shape.positions * (self.target_shape.positions + 4 * self.head_size)

    @property
    def is_causal(self) -> bool:
        return True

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

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        position, channel = divmod(unit, self.target_shape.channels)
        mixed = self.attend(a, parameters).mixed[:, position].ravel()
        places = range(channel * len(mixed), (channel + 1) * len(mixed))
        return Working(parameters["output"][channel], mixed, by_link=False, entries=("output", places))

    def uses(self, name: str, place: int, a: Array, parameters: Values) -> tuple[Indices, Array] | None:
        if name != "output":
            return None
        channel, head, part = np.unravel_index(
            place, (self.target_shape.channels, self.heads, self.head_size)
        )
        units = np.arange(channel, self.target_shape.units, self.target_shape.channels)
        return units, self.attend(a, parameters).mixed[head, :, part]

    def definitions(self) -> list[tuple[str, str]]:
        score = r"e_{ts} = \mathbf{q}_t \cdot \mathbf{k}_s / \sqrt{d}"
        if self.slopes:
            scores = (
                tr("Letter t's score for letter s, in a head of size d and slope m"),
                score + r" - m\,(t - s)",
            )
        else:
            scores = tr("Letter t's score for letter s, in a head of size d"), score
        return [
            (
                tr("Each head mixes its own part of the values; their results stand end to end"),
                r"\operatorname{attention}(\mathbf{q}_t, \mathbf{k}_{\leq t}, \mathbf{v}_{\leq t}) = "
                r"\mathbf{h}_t = \sum_{s \leq t} \alpha_{ts}\,\mathbf{v}_s",
            ),
            (
                tr("The shares of attention are the softmax of the scores"),
                r"\alpha_{ts} = \exp(e_{ts}) / \sum_{r \leq t} \exp(e_{tr})",
            ),
            scores,
        ]

    def _distances(self, like: Array) -> Array:
        """How far position s lies before position t, at [t, s]."""
        places = np.arange(self.target_shape.positions, dtype=like.dtype)
        return places[:, None] - places

    def _by_head(self, table: Array) -> Array:
        """A view of (rows·positions, heads·size) as (rows, heads, positions, size)."""
        return table.reshape(-1, self.target_shape.positions, self.heads, self.head_size).swapaxes(1, 2)

    def _grids(self, table: Array) -> Array:
        """A view of (s, rows·heads·t + spare) as (rows, heads, s, t), where position t looks at s.

        NumPy is slow along short rows, and this order gives the softmax few and long ones. The spare columns
        keep those from lying a power of two apart, where they would push each other out of the cache.
        """
        return table[:, :-SPARE_COLUMNS].reshape(len(table), -1, self.heads, len(table)).transpose(1, 2, 0, 3)

    def forward(self, buffers: Buffers) -> list[Op]:
        a, z = self.source_shape.by_position(buffers.a), self.target_shape.by_position(buffers.z)
        own, inner = buffers.parameters, self.heads * self.head_size
        joined = np.empty((3 * inner, a.shape[1]), a.dtype)  # W_Q / √size, W_K and W_V
        # Keys and values lie transposed, since BLAS multiplies small matrices twice as fast that way.
        q, mixed = aligned((2, len(a), inner), a.dtype)
        keys_and_values = aligned((2 * inner, len(a) + SPARE_COLUMNS), a.dtype)[:, : len(a)]
        k, v = (self._by_head(each.T) for each in np.split(keys_and_values, 2))
        weights = aligned((self.target_shape.positions, len(a) * self.heads + SPARE_COLUMNS), a.dtype)
        weights[:, -SPARE_COLUMNS:], grids = 0, self._grids(weights)
        buffers.kept.update(joined=joined, qkv=(self._by_head(q), k, v), mixed=mixed, weights=weights)
        return [
            partial(np.concatenate, [own[name] for name in PROJECTIONS], 0, joined),
            partial(np.multiply, joined[:inner], self.head_size**-0.5, joined[:inner]),
            partial(np.matmul, a, joined[:inner].T, q),
            partial(np.matmul, joined[inner:], a.T, keys_and_values),
            partial(np.matmul, k, self._by_head(q).mT, grids),
            *self._add_penalties(own, weights),
            *self._softmax(weights),
            partial(np.matmul, grids.mT, v, self._by_head(mixed)),
            partial(np.matmul, mixed, own["output"].T, z),
        ]

    def _add_penalties(self, parameters: Values, scores: Array) -> list[Op]:
        """Steps that add −∞ to the scores of later positions, and take off slope·distance."""
        distances, penalties = self._distances(scores).T, np.zeros_like(scores)
        later = np.where(distances < 0, -np.inf, 0).astype(scores.dtype)
        grids = self._grids(penalties)
        grids[...] = later
        add = partial(np.add, scores, penalties, scores)
        if not self.slopes:
            return [add]
        by_head = np.empty(grids.shape[1:], scores.dtype)
        return [
            partial(np.multiply, np.ascontiguousarray(distances), parameters["slopes"][..., None], by_head),
            partial(np.subtract, later, by_head, by_head),
            partial(np.copyto, grids, by_head),
            add,
        ]

    def _softmax(self, table: Array) -> list[Op]:
        """Steps that turn each column into its softmax."""
        each, tiny = np.empty(table.shape[1], table.dtype), np.array(NEGLIGIBLE, table.dtype)
        # Slopes make far weights subnormal, which is slow on many processors. This rounds them to 0.
        flush = [partial(np.add, table, tiny, table), partial(np.subtract, table, tiny, table)]
        return [
            partial(np.maximum.reduce, table, 0, out=each),
            partial(np.subtract, table, each, table),
            partial(np.exp, table, table),
            *(flush if self.slopes else []),
            partial(np.ones(len(table), table.dtype).dot, table, each),
            partial(np.divide, table, each, table),
        ]

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        """Steps back through `forward`. Here d_x is ∂E/∂x."""
        a, delta = self.source_shape.by_position(buffers.a), self.target_shape.by_position(delta)
        (q, k, v), mixed, weights = (buffers.kept[name] for name in ("qkv", "mixed", "weights"))
        d_scores, spare = buffers.scratch.view(0, weights.shape), buffers.scratch.view(1, (4, *mixed.shape))
        d_mixed, d_joined = spare[0], np.empty_like(buffers.kept["joined"])
        buffers.kept["d_qkv"] = d_qkv = spare[1:].reshape(len(a), -1)
        d_q, d_k, d_v = map(self._by_head, np.split(d_qkv, 3, axis=1))
        grids, d_grids = self._grids(weights), self._grids(d_scores)
        mean, factors = np.empty(weights.shape[1], a.dtype), (self.head_size**-0.5, 1, 1)
        steps: list[Op] = [
            partial(np.matmul, delta.T, mixed, out["output"]),
            partial(np.matmul, delta, buffers.parameters["output"], d_mixed),
            partial(np.matmul, grids, self._by_head(d_mixed), d_v),
            partial(d_scores[:, -SPARE_COLUMNS:].fill, 0),
            partial(np.matmul, v, self._by_head(d_mixed).mT, d_grids),  # d_weights, at first
            partial(np.einsum, "sj,sj->j", d_scores, weights, out=mean),
            partial(np.subtract, d_scores, mean, d_scores),
            partial(np.multiply, d_scores, weights, d_scores),
            partial(np.matmul, d_grids, q, d_k),
            partial(np.matmul, d_grids.mT, k, d_q),
            partial(np.matmul, d_qkv.T, a, d_joined),
            *(
                partial(np.multiply, part, factor, out[name])
                for name, part, factor in zip(PROJECTIONS, np.split(d_joined, 3), factors, strict=True)
            ),
        ]
        if self.slopes:
            # A score falls by slope·(t − s). Those of one t add up to 0, which leaves Σ s·d_score.
            by_head = mean[:-SPARE_COLUMNS].reshape(-1, self.heads, len(weights))
            steps.append(partial(np.arange(len(weights), dtype=a.dtype).dot, d_scores, mean))
            steps.append(partial(np.add.reduce, by_head, (0, 2), out=out["slopes"][:, 0]))
        return steps

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        kept = buffers.kept
        return [partial(np.matmul, kept["d_qkv"], kept["joined"], self.source_shape.by_position(out))]


ATTENTION = Kind(
    "attention",
    title=N_("attention"),
    connection=Attention,
    layer_name=N_("attention {number}"),
    settings=("neurons", "activation", "biases", "heads", "head_size", "slopes"),
    defaults={"activation": "linear", "heads": 4, "head_size": 8},
    least_maps=2,
    piece=N_("attention"),
    icon="eye-outline",
    tip=N_("Attention: each letter chooses which of the letters so far to take information from."),
)
