"""A data set: rows in the user's own units, and the schema that says what the numbers mean."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.i18n import N_, Language, language, tr
from nnplayground.immutable import freeze

Floats: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.intp]
Task: TypeAlias = Literal["regression", "binary", "multiclass"]
Kind: TypeAlias = Literal["points", "gate", "image", "table"]
LabelType: TypeAlias = Literal["text", "integer", "float", "boolean", "bytes"]
Label: TypeAlias = str | int | float | bool | bytes

IMAGE_SIDE = 16
PIXELS = IMAGE_SIDE * IMAGE_SIDE

# From a class's name to its label. The table editor writes a real minus sign.
_LABEL_PARSERS: dict[LabelType, Callable[[str], Label]] = {
    "text": str,
    "integer": lambda name: int(name.replace("−", "-")),
    "float": lambda name: float(name.replace("−", "-")),
    "boolean": lambda name: bool(("False", "True").index(name)),
    "bytes": lambda name: name.encode("latin-1"),
}


@dataclass(frozen=True)
class NumberFormat:
    """How a column's numbers were written in the training file. New files are read by it."""

    low: float
    high: float
    decimal_mark: Literal["", ".", ","] = ""  # empty if no cell had one
    unit: str | None = ""  # such as kg, $ or %; durations are in s; None if it is not known
    missing_codes: tuple[float, ...] = ()
    stray_units: tuple[str, ...] = ()  # those of cells that counted as missing


@dataclass(frozen=True)
class Feature:
    """One column of the source: a number, or a category that becomes one input per value."""

    name: str
    categories: tuple[str, ...] = ()
    position: int | None = None  # its column in the source file, from 0, for files without a header
    format: NumberFormat | None = None  # None for words, and where the source is not known

    @property
    def width(self) -> int:
        return len(self.categories) or 1


@dataclass(frozen=True)
class Schema:
    """What a data set's columns mean.

    `points` are one or two numbers that can be plotted, `gate` is a truth table, `image` is 16×16
    pixels in −1…1 (1 is ink, row by row from the top) and `table` is everything else.
    """

    kind: Kind
    features: tuple[Feature, ...]
    targets: tuple[str, ...]  # their names: one for classes, one or more for regression
    classes: tuple[str, ...] = ()  # none for regression
    standardise: bool = False  # a table in its own units, whose numbers can be scaled for the network
    pixel_range: tuple[float, float] = (-1.0, 1.0)  # paper and ink in the file that images came from
    source_columns: int | None = None  # columns in the source file, ignored ones and targets included
    target_positions: tuple[int, ...] = ()  # their columns in the source file; if empty, they come last
    target_formats: tuple[NumberFormat | None, ...] = ()  # one for each target, or none at all
    drawings: bool = False  # images in classes that the user names, and can add to
    label_type: LabelType = "text"  # of the answers that came from Python; `classes` holds them as text

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes in the type that they came in, or as text once an edit has added one that is not."""
        try:
            return tuple(map(_LABEL_PARSERS[self.label_type], self.classes))
        except ValueError:
            return self.classes

    @property
    def target(self) -> str:
        """The targets' names as one text."""
        return "image" if self.reconstructs else ", ".join(self.targets)

    @cached_property
    def reconstructs(self) -> bool:
        """Whether each image is its own target, as for an autoencoder."""
        return self.kind == "image" and self.targets == self.column_names

    @property
    def task(self) -> Task:
        if not self.classes:
            return "regression"
        return "binary" if len(self.classes) == 2 else "multiclass"

    @property
    def metric(self) -> str:
        """The score that says how well this data is learned."""
        return "accuracy" if self.classes else "rmse"

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        """One name per column of `Dataset.inputs`."""
        return tuple(
            name
            for feature in self.features
            for name in [f"{feature.name} = {value}" for value in feature.categories] or [feature.name]
        )

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Each feature's columns in `Dataset.inputs`."""
        ends = np.cumsum([feature.width for feature in self.features]).tolist()
        return tuple(slice(end - f.width, end) for f, end in zip(self.features, ends, strict=True))


def image_schema(classes: tuple[str, ...] = tuple("0123456789")) -> Schema:
    pixels = tuple(Feature(f"pixel {index + 1}") for index in range(PIXELS))
    return Schema("image", pixels, (N_("digit"),), classes)


@dataclass(frozen=True)
class Generated:
    """The settings that a generated set was made with."""

    count: int = 300
    noise: float = 0.1  # 0…1
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows and their answers. The arrays are read-only."""

    name: str
    schema: Schema
    inputs: Floats  # (rows, columns): user's units, categories one-hot, NaN where a value is missing
    targets: Floats  # (rows, targets): the class's index, or the values to predict. A vector is one column
    test_rows: int = 0  # this many rows at the end are a test set that came with the data
    builtin: str | None = None  # the catalogue's name, while the rows are exactly the catalogue's
    generated: Generated | None = None
    notes: tuple[str, ...] = field(default=())  # what reading filled in, dropped or left out
    labelled: "Dataset | None" = None  # where the images are their own targets: the same rows with labels
    once_trained: frozenset[str] = frozenset()  # fingerprints of training drawings that were removed

    def __post_init__(self) -> None:
        freeze(self.inputs, self.targets)
        shape = len(self.inputs), len(self.schema.targets)
        if self.targets.shape != shape:
            object.__setattr__(self, "targets", self.targets.reshape(shape))
            freeze(self.targets)

    @property
    def title(self) -> str:
        """The name to show. A built-in set's `name` stays English, for files and JSON."""
        return tr(self.name) if self.builtin else self.name

    @property
    def shown_schema(self) -> Schema:
        """The schema to take names from for the screen: a built-in set's are translated, a user's never.

        Files, exports and all logic use `schema`.
        """
        schema, spoken = self.schema, language()
        is_painted = schema.kind in ("points", "gate") and not schema.standardise  # on a built-in set
        if spoken.code == "en" or not (self.builtin or is_painted):
            return schema
        if spoken not in self._shown_schemas:
            self._shown_schemas[spoken] = replace(
                schema,
                features=tuple(replace(each, name=tr(each.name)) for each in schema.features),
                targets=tuple(map(tr, schema.targets)),
                classes=tuple(map(tr, schema.classes)),
            )
        return self._shown_schemas[spoken]

    @cached_property
    def _shown_schemas(self) -> dict[Language, Schema]:
        return {}

    @property
    def labels(self) -> Indices:
        """Each row's class, as an index into `schema.classes`."""
        return self.targets[:, 0].astype(np.intp)

    @cached_property
    def for_autoencoder(self) -> "Dataset":
        """The same images, each its own target. Nothing is copied."""
        schema = image_schema(())
        schema = replace(schema, targets=schema.column_names, pixel_range=self.schema.pixel_range)
        return replace(self, schema=schema, targets=self.inputs, labelled=self.as_labelled)

    @property
    def as_labelled(self) -> "Dataset":
        """With the targets that the rows came with."""
        return self if self.labelled is None else self.labelled

    def __len__(self) -> int:
        return len(self.inputs)
