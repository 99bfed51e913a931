"""A schema: what goes in, what comes out, and where both stood in the source file."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nnplayground.data.specs.inputs import (
    Feature,
    Floats,
    Input,
    LetterSequence,
    NumberFormat,
    Picture,
    TextWindow,
)
from nnplayground.data.specs.outputs import NextLetter, Output, Reconstruction
from nnplayground.data.specs.scaling import Scaling


@dataclass(frozen=True)
class Schema:
    """The description of a data set's rows, or of what a network without data takes and gives."""

    input: Input
    output: Output
    source_columns: int | None = None  # columns in the source file, ignored ones and targets included
    target_positions: tuple[int, ...] = ()  # their columns in the source file; if empty, they come last
    target_formats: tuple[NumberFormat | None, ...] = ()  # one for each target, or none at all
    drawings: bool = False  # a collection in classes that the user names, and can add to
    missing: tuple[str, ...] | None = None  # what the user said stands for a missing value; None to guess
    scaling: Scaling | None = None  # that of an imported network, which its weights were trained with
    example: tuple[float, ...] = ()  # a row to look at, for a network that came without data

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.input.features

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.input.column_names

    @property
    def targets(self) -> tuple[str, ...]:
        return self.output.names

    @property
    def target(self) -> str:
        return self.output.title

    @property
    def classes(self) -> tuple[str, ...]:
        return self.output.classes

    @property
    def metric(self) -> str:
        return self.output.metric

    @property
    def picture(self) -> Picture:
        """The input, for a view that applies to pictures alone."""
        assert self.input.picture is not None
        return self.input.picture

    @property
    def sequence(self) -> LetterSequence:
        """The input, for code that applies to sequences alone."""
        assert self.input.sequence is not None
        return self.input.sequence

    @property
    def reconstructs(self) -> bool:
        """Whether each input is its own target."""
        return isinstance(self.output, Reconstruction)

    @property
    def redraws_in_grey(self) -> bool:
        """Whether there is one output for each pixel, so that the outputs can be laid out as the picture."""
        return self.reconstructs and self.picture.channels == 1

    def from_source(self, rows: Floats) -> Floats:
        """Rows in the units of the source, as a data set stores them. An imported network clips no pixel."""
        if self.scaling is None or (picture := self.input.picture) is None:
            return self.input.from_source(rows)
        if self.scaling.planar:
            rows = rows.reshape(len(rows), picture.channels, -1).swapaxes(1, 2).reshape(rows.shape)
        low, high = picture.pixel_range
        return np.nan_to_num(2 * (rows - low) / (high - low) - 1, nan=-1)

    def takes_rows_of(self, other: "Schema") -> bool:
        """Whether a row of `other`, with its class, means the same here."""
        return self.classes == other.classes and self.input.takes_rows_of(other.input)

    def with_features(self, features: tuple[Feature, ...]) -> "Schema":
        return replace(self, input=replace(self.input, features=features))

    def with_classes(self, classes: tuple[str, ...]) -> "Schema":
        return replace(self, output=replace(self.output, classes=classes))

    def renamed(self, rename: Callable[[str], str]) -> "Schema":
        """The same with other names for its features, targets and classes."""
        names, classes = tuple(map(rename, self.targets)), tuple(map(rename, self.classes))
        schema = self.with_features(tuple(replace(each, name=rename(each.name)) for each in self.features))
        return replace(schema, output=replace(self.output, names=names, classes=classes))


def text_schema(spec: TextWindow) -> Schema:
    places = range(spec.window - spec.predictions + 2, spec.window + 2)
    return Schema(spec, NextLetter(tuple(f"letter {each}" for each in places), spec.names))
