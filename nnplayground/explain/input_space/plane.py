"""The stretch of input space that heat maps and surfaces show."""

from dataclasses import dataclass

import numpy as np

from nnplayground.data.builtin.points import rain
from nnplayground.data.dataset import Floats
from nnplayground.state.checkpoint import Checkpoint

FREE_RANGE = (-3.0, 3.0)
GATE_RANGE = (-0.25, 1.25)
MARGIN = 0.08
DOMAINS = {rain.schema.features: rain.domain}  # built-in inputs that do not span the free range


@dataclass(frozen=True, eq=False)
class Plane:
    """A slice of input space: one or two columns vary, and the others keep their values in `through`.

    All values are in the user's units.
    """

    columns: tuple[int, ...]
    names: tuple[str, ...]
    ranges: tuple[tuple[float, float], ...]
    through: Floats

    def grid(self, side: int) -> Floats:
        """Rows for the centres of `side` cells per axis: x runs fastest, and y from its lowest value up."""
        return self.lattice((np.arange(side) + 0.5) / side)

    def lattice(self, places: Floats) -> Floats:
        """Rows for these places along every axis, in the order of `grid`."""
        axes = np.meshgrid(*[places] * len(self.columns))
        return self.rows_at(np.column_stack([axis.ravel() for axis in axes]))

    def rows_at(self, places: Floats) -> Floats:
        """The input rows at those places, which are (…, axes), each 0…1 across the plane."""
        low, high = np.array(self.ranges).T
        rows = np.tile(self.through, (*places.shape[:-1], 1))
        rows[..., list(self.columns)] = low + places * (high - low)
        return rows

    def places_of(self, rows: Floats) -> Floats:
        low, high = np.array(self.ranges).T
        return np.asarray((rows[:, list(self.columns)] - low) / (high - low))


def number_columns(now: Checkpoint) -> list[int]:
    """The input columns that can be an axis."""
    spec = now.schema.input
    pairs = zip(spec.features, spec.spans, strict=True) if spec.has_axes else ()
    return [span.start for feature, span in pairs if not feature.categories]


def plane_of(now: Checkpoint, through: Floats | None = None, columns: tuple[int, ...] = ()) -> Plane | None:
    """The plane along those columns, or the first two. None where no column can be an axis."""
    possible = number_columns(now)
    if not possible:
        return None
    if not columns or not set(columns) <= set(possible):
        columns = tuple(possible[:2])
    names = now.input_names
    through = np.zeros(now.schema.input.size) if through is None else np.asarray(through, np.float64)
    return Plane(columns, tuple(names[c] for c in columns), tuple(_range(now, c) for c in columns), through)


def _range(now: Checkpoint, column: int) -> tuple[float, float]:
    if now.data is None:
        return FREE_RANGE
    schema = now.data.schema
    if schema.input.is_exhaustive:
        return GATE_RANGE
    values = now.data.dataset.inputs[:50_000, column]
    values = values[~np.isnan(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if (
        not schema.input.standardise
    ):  # built-in and painted points keep one frame, so painting does not shift it
        start, end = DOMAINS.get(schema.features, FREE_RANGE)
        margin = MARGIN * (end - start)
        return min(start - margin, low), max(end + margin, high)
    margin = MARGIN * (high - low) or max(abs(high), 1.0) / 2
    return low - margin, high + margin


def encode(now: Checkpoint, rows: Floats) -> Floats:
    """Converts rows from the user's units to the network's."""
    return now.encoder.encode(rows)
