"""Layer normalisation."""

from functools import partial

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Op, aligned
from nnplayground.engine.layers.connection import Buffers, SingleLink
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.parameter import Parameter, Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.working import Line, Working, factor, number, written_sum

EPSILON = 1e-5  # added to the variance, as in PyTorch


def _statistics(groups: Array) -> tuple[Array, Array]:
    """The mean μ and the standard deviation σ along the last axis."""
    return groups.mean(axis=-1, keepdims=True), np.sqrt(groups.var(axis=-1, keepdims=True) + EPSILON)


class LayerNorm(SingleLink):
    """zᵢ = γᵢ·x̂ᵢ, where x̂ᵢ = (aᵢ − μ) / σ.

    μ and σ are taken over all neurons, or over all maps at one position.
    """

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        if source.channels < 2:
            raise PlaygroundError(
                tr("Normalisation compares neurons or maps, so the layer before it needs at least two.")
            )
        return source

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        column = self.target_shape.channels, 1
        return (
            Parameter(
                "gains", "γ", r"\gamma", column, start=1.0, spread=0.0, decays=False, axes=("target", None)
            ),
        )

    @property
    def stacks(self) -> bool:
        return not self.target_shape.is_map

    def _groups(self, signal: Array) -> Array:
        """A view with one row for each set of values that are normalised together."""
        return signal.reshape(-1, self.target_shape.channels)

    # NumPy is slow along short rows, so sums are products with a column, and a value for each group is
    # repeated by a product with a row of ones.

    def _mean(self, groups: Array, out: Array) -> Op:
        count = self.target_shape.channels
        return partial(groups.dot, np.full((count, 1), 1 / count, groups.dtype), out)

    def _repeat(self, column: Array, out: Array) -> Op:
        return partial(column.dot, np.ones((1, self.target_shape.channels), out.dtype), out)

    def _times_gains(self, buffers: Buffers, signal: Array, out: Array) -> Op:
        by_row = buffers.kept["gains"]
        return partial(np.multiply, signal.reshape(buffers.a.shape), by_row, out.reshape(buffers.a.shape))

    def forward(self, buffers: Buffers) -> list[Op]:
        a, z, gains = self._groups(buffers.a), self._groups(buffers.z), buffers.parameters["gains"][..., 0]
        x, sigma = aligned(a.shape, a.dtype), np.empty((len(a), 1), a.dtype)
        by_row = np.empty(buffers.a.shape[1:], a.dtype)  # the gains again for each position
        buffers.kept.update(x=x, sigma=sigma, gains=by_row)
        return [
            self._mean(a, sigma),  # it holds μ at first
            self._repeat(sigma, z),
            partial(np.subtract, a, z, x),
            partial(np.square, x, z),
            self._mean(z, sigma),
            partial(np.add, sigma, np.array(EPSILON, a.dtype), sigma),
            partial(np.sqrt, sigma, sigma),
            self._repeat(sigma, z),
            partial(np.divide, x, z, x),
            partial(np.copyto, by_row.reshape(-1, *gains.shape), gains),
            self._times_gains(buffers, x, z),
        ]

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        """Steps for ∂E/∂γᵢ = Σ δᵢ·x̂ᵢ over all rows and positions."""
        x, gradient = buffers.kept["x"], out["gains"][..., 0]
        products, total = buffers.scratch.view(0, x.shape), np.empty(gradient.shape, x.dtype)
        by_gain = products.reshape(-1, total.size)
        return [
            partial(np.multiply, self._groups(delta), x, products),
            partial(np.ones(len(by_gain), x.dtype).dot, by_gain, total.ravel()),
            partial(np.copyto, gradient, total),  # those of a stack lie apart
        ]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps for ∂E/∂aⱼ = (γⱼ·δⱼ − p − x̂ⱼ·q) / σ, where p is the mean of γ·δ, and q that of γ·δ·x̂."""
        x, sigma = buffers.kept["x"], buffers.kept["sigma"]
        result, spare = self._groups(out), buffers.scratch.view(0, x.shape)
        p, q = np.empty_like(sigma), np.empty_like(sigma)
        return [
            self._times_gains(buffers, delta, result),
            partial(np.multiply, result, x, spare),
            self._mean(result, p),
            self._mean(spare, q),
            self._repeat(p, spare),
            partial(np.subtract, result, spare, result),
            self._repeat(q, spare),
            partial(np.multiply, x, spare, spare),
            partial(np.subtract, result, spare, result),
            self._repeat(sigma, spare),
            partial(np.divide, result, spare, result),
        ]

    # Each unit has one link, from the unit in the same place. It carries x̂, and its weight is γ.

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        return 1, self.target_shape.channels, 1, 1

    def link_inputs(self, a: Array) -> Array:
        groups = self._groups(a.astype(np.float64))
        mean, sigma = _statistics(groups)
        return ((groups - mean) / sigma).reshape(a.shape)

    input_letter = "x̂"
    input_latex = r"\hat{x}_i"
    forward_note = N_("μ is the inputs' mean, and σ their spread.")
    backward_note = N_(
        "Normalisation ties its inputs together, so it takes off p, the mean of γ·δ, "
        "and x̂·q, where q is the mean of γ·δ·x̂."
    )
    formula = r"$gains \odot \operatorname{norm}($source)"
    backward_formula = r"\frac{\gamma_j\,\delta_j^{($layer)} - p - \hat{x}_j\,q}{\sigma}"

    def _group_of(self, unit: int, signal: Array) -> tuple[Array, int, tuple[int, ...]]:
        """The values that are normalised with the unit's, its place among them, and their subscript."""
        position, place = divmod(unit, self.target_shape.channels)
        group = self._groups(signal)[position].astype(np.float64)
        return group, place, (position,) if self.target_shape.is_map else ()

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        values, place, which = self._group_of(unit, a)
        mean, sigma = (each.item() for each in _statistics(values))
        x, count = (values[place] - mean) / sigma, len(values)
        total = written_sum(values, lambda i: factor(values[i]), most)
        squares = written_sum(
            (values - mean) ** 2, lambda i: f"({number(values[i])} − {factor(mean)})²", most
        )
        lines = (
            Line("μ", which, f"({total}) / {count}", mean),
            Line("σ", which, f"√(({squares}) / {count} + {number(EPSILON)})", sigma),
            Line(
                "x̂",
                self.target_shape.indices(unit),
                f"({number(values[place])} − {factor(mean)}) / {number(sigma)}",
                x,
            ),
        )
        return Working(parameters["gains"][place], np.array([x]), lines=lines)

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        (values, place, which), errors = self._group_of(unit, a), self._group_of(unit, delta)[0]
        mean, sigma = (each.item() for each in _statistics(values))
        x, gains, count = (values - mean) / sigma, parameters["gains"][:, 0], len(values)
        p, q = float(np.mean(gains * errors)), float(np.mean(gains * errors * x))

        def scaled(i: int) -> str:
            return f"{factor(gains[i])}·{factor(errors[i])}"

        aligned = written_sum(gains * errors * x, lambda i: f"{scaled(i)}·{factor(x[i])}", most)
        lines = (
            Line("p", which, f"({written_sum(gains * errors, scaled, most)}) / {count}", p),
            Line("q", which, f"({aligned}) / {count}", q),
        )
        expression = f"({scaled(place)} − {factor(p)} − {factor(x[place])}·{factor(q)}) / {number(sigma)}"
        return Working.of((gains[place] * errors[place] - p - x[place] * q) / sigma, expression, lines)

    def definitions(self) -> list[tuple[str, str]]:
        if self.target_shape.is_sequence:
            caption = tr("Normalisation, over the n neurons at each letter")
        elif self.target_shape.is_map:
            caption = tr("Normalisation, over the n maps at each position")
        else:
            caption = tr("Normalisation, over the n neurons")
        return [
            (caption, r"\operatorname{norm}(\mathbf{a})_i = \hat{x}_i = (a_i - \mu) / \sigma"),
            (
                tr("where"),
                r"\mu = \frac{1}{n} \sum_j a_j, \quad "
                r"\sigma = \sqrt{\frac{1}{n} \sum_j (a_j - \mu)^2 + 10^{-5}}",
            ),
        ]

    def start_near_identity(self, parameters: Values, biases: Array, a: Array) -> None:
        """Sets the gains and biases to put back the usual σ and μ."""
        mean, sigma = _statistics(self._groups(a))
        parameters["gains"][...], biases[...] = sigma.mean(), mean.mean()


LAYER_NORM = Kind(
    "layer-norm",
    title=N_("layer normalisation"),
    connection=LayerNorm,
    layer_name=N_("norm {number}"),
    settings=("activation", "biases"),
    defaults={"activation": "linear"},
    piece=N_("norm"),
    icon="scale-balance",
    tip=N_("Layer normalisation: brings the values of the layer before to mean 0 and spread 1."),
    words=N_("layer normalisation, normalisation, norm"),
    meaning=N_(
        "A layer that shifts and scales the numbers that reach it to mean 0 and spread 1, and then "
        "gives each a learned gain γ and a bias."
    ),
)
