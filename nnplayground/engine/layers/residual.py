"""The residual connection."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Op
from nnplayground.engine.layers.connection import Buffers, SingleLink
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.parameter import Values
from nnplayground.engine.working import Working, factor, note


@dataclass(frozen=True)
class Residual(SingleLink):
    """Adds its source unchanged: zᵢ = … + aᵢ."""

    forward_note = N_("The residual connection adds its input unchanged.")
    backward_note = N_("A residual connection hands δ back unchanged.")
    formula = "$source"
    backward_formula = r"\delta_j^{($layer)}"
    mixes_maps = False
    grows_exactly = True
    ties_channels = True

    def __post_init__(self) -> None:
        if self.source_shape != self.target_shape:
            raise PlaygroundError(
                tr(
                    "A residual connection adds one layer to another, so both need the same size. "
                    "Here they would be {source} and {target}."
                ).format(source=self.source_shape.outline, target=self.target_shape.outline)
            )

    def forward(self, buffers: Buffers) -> list[Op]:
        return [partial(np.copyto, buffers.z, buffers.a)]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [partial(np.copyto, out, delta)]

    @property
    def stacks(self) -> bool:
        return True

    def fixed_weights(self, unit: int, parameters: Values) -> Array:
        return np.ones(1)

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        return _unchanged(a[unit])

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        return _unchanged(delta[unit])


def _unchanged(value: float) -> Working:
    """One term that is always written out, however small."""
    return Working(np.ones(1), np.array([value]), f"{factor(value)} {note(tr('residual'))}")


RESIDUAL = Kind(
    "residual",
    title=N_("residual connection"),
    connection=Residual,
    piece=N_("residual"),
    icon="plus-circle-outline",
    tip=N_("A residual connection: adds an earlier layer of the same size, unchanged. Drag it onto a layer."),
    words=N_("residual connection, residual connections"),
    meaning=N_(
        "A shortcut that adds an earlier layer's values to a later layer's sums, without weights, "
        "so the error has a short way back."
    ),
)
