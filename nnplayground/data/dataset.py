"""A data set: rows in the user's own units, and the schema that says what the numbers mean."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.i18n import Language, Text, language, tr
from nnplayground.base.immutable import freeze
from nnplayground.data.specs import Reconstruction, Schema
from nnplayground.data.text.windows import Windows
from nnplayground.data.timeline import Timeline

Floats: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.intp]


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
    notes: tuple[Text, ...] = field(default=())  # what reading filled in, dropped or left out
    labelled: "Dataset | None" = None  # where the images are their own targets: the same rows with labels
    once_trained: frozenset[str] = frozenset()  # fingerprints of training drawings that were removed
    timeline: Timeline | None = None
    windows: Windows | None = None  # of a text. `inputs` and `targets` are then `LazyRows`: index them

    def __post_init__(self) -> None:
        if self.windows is not None:
            return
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
        is_painted = schema.input.can_be_plotted and not schema.input.standardise  # on a built-in set
        if spoken.code == "en" or schema.input.text or not (self.builtin or is_painted):
            return schema
        if spoken not in self._shown_schemas:
            self._shown_schemas[spoken] = schema.renamed(tr)
        return self._shown_schemas[spoken]

    @cached_property
    def _shown_schemas(self) -> dict[Language, Schema]:
        return {}

    @property
    def is_in_time_order(self) -> bool:
        """Whether a random split would let the network learn from the future."""
        if text := self.schema.input.text:
            return text.form == "prose"
        return self.timeline is not None and self.timeline.orders_rows

    def require_windows(self) -> Windows:
        """The windows, for code that applies to text alone."""
        assert self.windows is not None
        return self.windows

    @property
    def labels(self) -> Indices:
        """Each row's class, as an index into `schema.classes`, for data with one class in each row."""
        return self.targets[:, 0].astype(np.intp)

    def has_class(self, label: int) -> NDArray[np.bool_]:
        """For each row, whether that class is among its targets."""
        return np.asarray((self.targets == label).any(axis=1))

    def class_counts(self, rows: Indices | slice = slice(None)) -> Indices:
        """How often each class is among the targets of those rows."""
        labels = self.targets[rows].astype(np.intp)
        return np.bincount(labels[labels >= 0], minlength=len(self.schema.classes))

    @cached_property
    def for_autoencoder(self) -> "Dataset":
        """The same pictures, each its own target. Nothing is copied."""
        pixels = replace(self.schema.input, features=())
        schema = Schema(pixels, Reconstruction(pixels.column_names))
        return replace(self, schema=schema, targets=self.inputs, labelled=self.as_labelled)

    @property
    def as_labelled(self) -> "Dataset":
        """The same rows with the targets that they came with."""
        return self if self.labelled is None else self.labelled

    def __len__(self) -> int:
        return len(self.inputs)
