"""From the user's units to the network's, and back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnplayground.base.immutable import freeze
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.specs import Schema

LARGEST = 1e15  # an absurd value must still fit float32 when squared
BLOCK_CELLS = 100_000  # large tables go through in blocks, so that temporary arrays stay in the cache


@dataclass(frozen=True)
class ExtraFeature:
    """An input worked out from the scaled inputs: the product of two columns, or the sine of one."""

    name: str
    title: str
    columns: tuple[int, ...]

    def __call__(self, scaled: Floats) -> Floats:
        values = scaled[:, self.columns]
        return np.asarray(values.prod(axis=1) if len(self.columns) == 2 else np.sin(values[:, 0]))


EXTRA_FEATURES = {
    feature.name: feature
    for feature in (
        ExtraFeature("x1-squared", "x₁²", (0, 0)),
        ExtraFeature("x2-squared", "x₂²", (1, 1)),
        ExtraFeature("x1-x2", "x₁x₂", (0, 1)),
        ExtraFeature("sin-x1", "sin x₁", (0,)),
        ExtraFeature("sin-x2", "sin x₂", (1,)),
    )
}


def possible_extras(schema: Schema) -> list[ExtraFeature]:
    columns = schema.input.size if schema.input.can_be_plotted else 0
    return [feature for feature in EXTRA_FEATURES.values() if max(feature.columns) < columns]


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns rows into the network's inputs: fills gaps, takes (x − centre) / spread, and adds the extras."""

    schema: Schema
    extras: tuple[ExtraFeature, ...]
    fill: Floats
    centre: Floats
    spread: Floats
    target_centre: Floats  # one for each target; 0 for classes
    target_spread: Floats

    def __post_init__(self) -> None:
        freeze(self.fill, self.centre, self.spread, self.target_centre, self.target_spread)

    @property
    def input_names(self) -> tuple[str, ...]:
        return (*self.schema.column_names, *(feature.title for feature in self.extras))

    @property
    def scales_targets(self) -> bool:
        return bool(self.target_centre.any() or (self.target_spread != 1).any())

    def encode(self, rows: Floats) -> Floats:
        if self.schema.input.picture and self.schema.scaling:
            gain, offset = self._pixel_line
            inputs = rows * gain.astype(rows.dtype)
            inputs += offset.astype(rows.dtype)
            return inputs.astype(np.float32, copy=False)
        if self.schema.input.picture or self.schema.input.letters:  # stored as the network takes it
            return rows.astype(np.float32, copy=False)
        encoded = np.empty((len(rows), len(self.centre) + len(self.extras)), np.float32)
        for block in _blocks(*rows.shape):
            self._encode_block(rows[block], encoded[block])
        return encoded

    def pixels(self, inputs: Floats) -> Floats:
        """The pixels in −1…1 that those inputs stand for. They differ only in an imported network."""
        if not self.schema.scaling:
            return inputs
        gain, offset = self._pixel_line
        return np.asarray((inputs - offset) / gain, np.float32)

    @cached_property
    def _pixel_line(self) -> tuple[Floats, Floats]:
        """The gain and offset from a stored pixel, by way of the source's greys, to its input."""
        low, high = self.schema.picture.pixel_range
        return (high - low) / 2 / self.spread, ((high + low) / 2 - self.centre) / self.spread

    def _encode_block(self, rows: Floats, out: Floats) -> None:
        with np.errstate(over="ignore"):
            scaled = rows - self.centre
            np.copyto(scaled, self.fill - self.centre, where=np.isnan(rows))
            scaled /= self.spread
        out[:, : len(self.centre)] = scaled.clip(-LARGEST, LARGEST, out=scaled)
        for at, feature in enumerate(self.extras, len(self.centre)):
            out[:, at] = feature(scaled)

    def encode_targets(self, targets: Floats, outputs: int) -> Floats:
        """Encodes (rows, targets) as (rows, outputs): scaled numbers, one yes/no column, or one-hot."""
        if self.schema.input.text:  # letters' numbers, which the engine knows by their integer type
            return targets
        if self.schema.classes:
            return self.schema.output.encode(targets, outputs).astype(np.float32, copy=False)
        with np.errstate(over="ignore"):
            scaled = (targets - self.target_centre) / self.target_spread
        return scaled.clip(-LARGEST, LARGEST).astype(np.float32)

    def decode(self, outputs: Floats) -> Floats:
        """One probability per class, or one value per target in the user's units."""
        if not self.schema.classes:
            return outputs.astype(np.float64) * self.target_spread + self.target_centre
        return self.schema.output.decode(outputs)


def plain_encoder(schema: Schema, extras: tuple[ExtraFeature, ...] = ()) -> Encoder:
    """An encoder that scales nothing, and takes a missing value as 0."""
    zeros, target_zeros = np.zeros(len(schema.column_names)), np.zeros(len(schema.targets))
    return Encoder(schema, extras, zeros, zeros, zeros + 1, target_zeros, target_zeros + 1)


def stated_encoder(schema: Schema, extras: tuple[str, ...] | None = None) -> Encoder:
    """The encoder that the schema's own scaling calls for, or a plain one if it has none."""
    if (scaling := schema.scaling) is None:
        return plain_encoder(schema)
    names = scaling.extras if extras is None else extras
    columns = scaling.fill or scaling.centre, scaling.centre, scaling.spread
    return Encoder(
        schema,
        tuple(feature for feature in possible_extras(schema) if feature.name in names),
        *(np.full(schema.input.size, each) for each in columns),
        *(np.full(len(schema.targets), each) for each in (scaling.target_centre, scaling.target_spread)),
    )


def fit_encoder(
    dataset: Dataset, training_rows: Indices, extras: tuple[str, ...], scaled: bool = True
) -> Encoder:
    """An encoder whose means and spreads come from the training rows alone."""
    schema = dataset.schema
    if schema.scaling and (scaled or schema.input.picture):
        return stated_encoder(schema, extras)
    features = tuple(feature for feature in possible_extras(schema) if feature.name in extras)
    if schema.input.sequence and not schema.classes and len(training_rows):
        centre, spread = _mean_and_spread(dataset.targets[training_rows])
        return replace(plain_encoder(schema), target_centre=centre, target_spread=spread)
    if not schema.input.standardise or not len(training_rows):
        return plain_encoder(schema, features)
    blocks = _blocks(dataset.inputs.shape[1], len(training_rows))
    rows = np.sort(training_rows)  # memory is quickest to read in order
    mean, spread = np.hstack([_mean_and_spread(dataset.inputs[:, block].take(rows, 0)) for block in blocks])
    if not scaled:
        return replace(plain_encoder(schema, features), fill=mean)
    is_number = np.repeat([not f.categories for f in schema.features], [f.width for f in schema.features])
    target = (np.zeros(1), np.ones(1)) if schema.classes else _mean_and_spread(dataset.targets[training_rows])
    return Encoder(schema, features, mean, mean * is_number, np.where(is_number, spread, 1.0), *target)


def _blocks(count: int, cells_each: int) -> list[slice]:
    size = max(1, BLOCK_CELLS // cells_each)
    return [slice(start, start + size) for start in range(0, count, size)]


def _mean_and_spread(values: Floats) -> tuple[Floats, Floats]:
    values = values.astype(np.float64, order="F")  # NumPy is slow along short rows
    gaps = np.isnan(values)
    count = np.maximum(len(values) - np.count_nonzero(gaps, axis=0), 1)
    np.copyto(values, 0, where=gaps)
    # Dividing by a power of two is exact, and keeps the squares of 1e200 or 1e-200 within range.
    unit = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0, initial=0))[1])
    values /= unit
    mean = values.sum(axis=0) / count
    values -= mean
    np.copyto(values, 0, where=gaps)
    spread = np.sqrt(np.square(values, out=values).sum(axis=0) / count)
    varies = spread > 1e-12 * np.abs(mean)  # a constant column keeps only rounding noise
    return mean * unit, np.where(varies, spread * unit, np.maximum(np.abs(mean * unit), 1.0))
