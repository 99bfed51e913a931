"""The records in a .nnp file's JSON. Arrays lie beside it, and are named here.

These classes alone are the format: no class of the running program is written as it is.
A record takes from an object only the attributes that it lists, so renaming one fails loudly.
"""

import dataclasses
import math
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, TypeAdapter

from nnplayground.base import limits
from nnplayground.base.i18n import tr
from nnplayground.data.specs import (
    Classes,
    Drawing,
    Feature,
    Input,
    LetterSequence,
    NumberFormat,
    Numbers,
    Output,
    Picture,
    Points,
    Reconstruction,
    Scaling,
    Schema,
    Series,
    Table,
    TextWindow,
    TruthTable,
    Values,
    text_schema,
)
from nnplayground.data.specs.alphabet import END
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import Score
from nnplayground.engine.layers import Layer, Skip
from nnplayground.project.nnp.archive import require
from nnplayground.state.checkpoint import Scores

VERSION = 3
MOST_STEPS = 2**53
# Every installation has these, and they never change, so a project only names them.
NAMED_SETS = ("digits", "mnist")
NAMED_TEXTS = ("places-en", "places-de", "places-ru", "sums")

Counter: TypeAlias = Annotated[int, Field(ge=0, le=MOST_STEPS)]
Epochs: TypeAlias = Annotated[float, Field(ge=0, le=MOST_STEPS)]


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, from_attributes=True)


class Header(Record):
    format: Literal["nnplayground"]
    version: int = Field(ge=1)


class LayerRecord(Record):
    """A layer of any kind. `options` are its other settings, where they differ from the defaults."""

    kind: str
    id: int
    neurons: tuple[int, ...]
    off: tuple[int, ...]
    activation: str
    options: dict[str, bool | int | float | str]

    @classmethod
    def of(cls, layer: Layer) -> Self:
        values = {field: getattr(layer, field.name) for field in dataclasses.fields(Layer)}
        common = {field.name: values.pop(field) for field in list(values) if field.name in cls.model_fields}
        options = {field.name: value for field, value in values.items() if value != field.default}
        return cls(**common, options=options)

    def build(self) -> Layer:
        return _LAYER.validate_python(self.options | dict(self))


_LAYER = TypeAdapter(Layer)  # checks the options' types


class SkipRecord(Record):
    source: int  # a layer's id
    target: int
    kind: str


class ArchitectureRecord(Record):
    layers: tuple[LayerRecord, ...]
    skips: tuple[SkipRecord, ...]

    @classmethod
    def of(cls, architecture: Architecture) -> Self:
        skips = map(SkipRecord.model_validate, architecture.skips)
        return cls(layers=tuple(map(LayerRecord.of, architecture.layers)), skips=tuple(skips))

    def build(self) -> Architecture:
        skips = tuple(Skip(**dict(skip)) for skip in self.skips)
        return Architecture(tuple(layer.build() for layer in self.layers), skips)


class FormatRecord(Record):
    low: float
    high: float
    decimal_mark: Literal["", ".", ","]
    unit: str | None
    missing_codes: tuple[float, ...]
    stray_units: tuple[str, ...] = ()
    tick: str = ""
    reads_limits: bool = False


def _format(record: FormatRecord | None) -> NumberFormat | None:
    return None if record is None else NumberFormat(**dict(record))


class FeatureRecord(Record):
    name: str
    categories: tuple[str, ...]
    position: int | None
    format: FormatRecord | None = None

    def build(self) -> Feature:
        return Feature(self.name, self.categories, self.position, _format(self.format))


class NumbersRecord(Record):
    kind: Literal["numbers", "table", "points", "gate"]
    features: tuple[FeatureRecord, ...]
    standardise: bool

    def build(self) -> Input:
        cls = next(each for each in (Numbers, Table, Points, TruthTable) if each.kind == self.kind)
        return cls(tuple(each.build() for each in self.features), self.standardise)


class SeriesRecord(Record):
    kind: Literal["series"]
    name: str
    window: int = Field(ge=1, le=limits.MAX_INPUTS)
    format: FormatRecord | None

    def build(self) -> Series:
        return Series(name=self.name, window=self.window, format=_format(self.format))


class PictureRecord(Record):
    kind: Literal["picture", "drawing"]
    height: PositiveInt
    width: PositiveInt
    channels: PositiveInt
    pixel_range: tuple[float, float]
    features: tuple[FeatureRecord, ...]  # none where the pixels are simply numbered

    def build(self) -> Input:
        shape = self.height, self.width, self.channels
        fits = math.prod(shape) <= limits.MAX_PICTURE_INPUTS and len(self.features) in (0, math.prod(shape))
        cls = Drawing if self.kind == "drawing" else Picture
        require(
            fits and (cls is Picture or 8 <= self.height == self.width),
            tr("Its columns do not fit its data."),
        )
        require(
            1e-30 < abs(self.pixel_range[1] - self.pixel_range[0]) < 1e39,
            tr("Its paper and ink are unusable."),
        )
        features = tuple(each.build() for each in self.features)
        return cls(features=features, **self.model_dump(exclude={"kind", "features"}))


class TextWindowRecord(Record):
    kind: Literal["text"]
    alphabet: str = Field(min_length=2, max_length=limits.MAX_CLASSES)
    window: int = Field(ge=1, le=limits.MAX_WINDOW)
    form: Literal["lines", "prose"]
    every_position: bool
    answer_after: str = Field(max_length=1)

    def build(self) -> TextWindow:
        usable = self.alphabet[0] == END and len(set(self.alphabet)) == len(self.alphabet)
        require(usable, tr("Its text is unusable."))
        return TextWindow(**self.model_dump(exclude={"kind"}))


class SequenceRecord(Record):
    kind: Literal["sequence"]
    alphabet: str = Field(min_length=2, max_length=limits.MAX_CLASSES)
    window: int = Field(ge=1, le=limits.MAX_SEQUENCE)
    name: str
    position: NonNegativeInt | None

    def build(self) -> LetterSequence:
        usable = self.alphabet[0] == END and len(set(self.alphabet)) == len(self.alphabet)
        require(usable, tr("Its text is unusable."))
        return LetterSequence(**self.model_dump(exclude={"kind"}))


class OutputRecord(Record):
    kind: Literal["classes", "values", "input", "letters"]
    names: tuple[str, ...]
    classes: tuple[str, ...]
    label_type: Literal["text", "integer", "float", "boolean", "bytes"]

    def build(self) -> Output:
        require(
            self.kind != "letters", tr("Its classes are unusable.")
        )  # those follow from a text's alphabet
        has_classes = self.kind == "classes"
        usable = 2 <= len(self.classes) <= limits.MAX_CLASSES if has_classes else not self.classes
        require(usable, tr("Its classes are unusable."))
        require(
            1 <= len(self.names) <= (1 if has_classes else limits.MAX_UNITS), tr("Its targets are unusable.")
        )
        cls = next(each for each in (Classes, Values, Reconstruction) if each.kind == self.kind)
        return cls(self.names, self.classes, self.label_type)


class ScalingRecord(Record):
    centre: tuple[float, ...]
    spread: tuple[float, ...]
    fill: tuple[float, ...]
    target_centre: tuple[float, ...]
    target_spread: tuple[float, ...]
    extras: tuple[str, ...]
    planar: bool

    def build(self, inputs: int, targets: int) -> Scaling:
        fits = {len(self.centre), len(self.spread), len(self.fill) or 1} <= {1, inputs} and all(self.spread)
        fits &= {len(self.target_centre), len(self.target_spread)} <= {1, targets} and all(self.target_spread)
        require(fits, tr("Its columns do not fit its data."))
        return Scaling(**dict(self))


class SchemaRecord(Record):
    input: NumbersRecord | SeriesRecord | PictureRecord | TextWindowRecord | SequenceRecord = Field(
        discriminator="kind"
    )
    output: OutputRecord
    source_columns: int | None
    target_positions: tuple[int, ...]
    target_formats: tuple[FormatRecord | None, ...] = ()
    drawings: bool = False
    missing: tuple[str, ...] | None = None
    scaling: ScalingRecord | None = None
    example: tuple[float, ...] = ()

    @classmethod
    def of(cls, schema: Schema) -> Self:
        record = cls.model_validate(schema)
        spec = schema.input
        if isinstance(record.input, PictureRecord) and spec == dataclasses.replace(spec, features=()):
            record.input.features = ()
        return record

    def build(self) -> Schema:
        if isinstance(self.input, TextWindowRecord):
            return text_schema(self.input.build())
        formats = tuple(map(_format, self.target_formats))
        layout = self.source_columns, self.target_positions, formats
        spec, output = self.input.build(), self.output.build()
        scaling = self.scaling.build(spec.size, len(output.names)) if self.scaling else None
        example = self.example if len(self.example) == spec.size else ()
        return Schema(spec, output, *layout, self.drawings, self.missing, scaling, example)


class GeneratedRecord(Record):
    count: int = Field(ge=0, le=limits.MAX_ROWS)
    noise: float = Field(ge=0, le=1)
    seed: NonNegativeInt


class TimelineRecord(Record):
    name: str
    count: int = Field(ge=0, le=limits.MAX_ROWS)
    times: str
    are_dates: bool
    values: str | None  # of a series


class TextRecord(Record):
    letters: str  # their numbers in the alphabet
    count: int = Field(ge=2, le=2 * limits.MAX_TEXT_LETTERS + 3)  # a text and a test text
    test_start: PositiveInt


class DatasetRecord(Record):
    name: str
    columns: SchemaRecord
    rows: int = Field(ge=0, le=2 * limits.MAX_ROWS)  # a data file and a test file
    inputs: str | None  # None for a series, and for the large sets that come with the program
    targets: str | None
    test_rows: NonNegativeInt
    builtin: str | None
    generated: GeneratedRecord | None
    notes: tuple[str, ...]
    once_trained: tuple[str, ...]
    timeline: TimelineRecord | None = None
    text: TextRecord | None = None  # None for the built-in ones. Its rows are cut anew, so `rows` is 0


class SplitRecord(Record):
    test: float
    validation: float
    seed: int
    fold: None = None  # the folds of a cross-validation are never saved
    ordered: bool = False
    own_stream: bool = False


class DataRecord(Record):
    dataset: NonNegativeInt  # a place in the project's list of data sets
    split: SplitRecord
    extras: tuple[str, ...]
    own: NonNegativeInt | None
    autoencoder: bool = False  # each picture is its own target
    scaled: bool = True


class SettingsRecord(Record):
    loss: str
    optimizer: str
    learning_rate: float
    batch_size: int
    epochs: int
    weight_decay: float
    l1: float
    dropout: float
    jitter: float
    schedule: str
    schedule_epochs: int
    patience: int
    start: str
    seed: int
    row_order: str = "shuffled"
    balance: bool = False


class RateRecord(Record):
    schedule_start: float = 0.0
    held: bool = False
    warm_up_start: int = 0
    warm_up_end: int = 0
    warm_up_from: float = 1.0
    warm_up_to: float = 1.0


class ScoreRecord(Record):
    loss: float
    accuracy: float
    rmse: float
    balanced_accuracy: float | None = None
    rows_right: float | None = None


ScoreRecords: TypeAlias = dict[Literal["train", "validation", "test"], ScoreRecord]


def build_scores(records: ScoreRecords) -> Scores:
    return {part: Score(**dict(record)) for part, record in records.items()}


class PointRecord(Record):
    epochs: Epochs
    step: Counter
    scores: ScoreRecords


class MarkRecord(Record):
    epochs: Epochs
    kind: str
    value: int | float | str | None
    points_before: Counter


class BestRecord(Record):
    parameters: str
    epoch: Counter
    loss: float


class CheckpointRecord(Record):
    architecture: ArchitectureRecord
    parameters: str
    cut: str | None
    settings: SettingsRecord
    data: DataRecord | None
    described: SchemaRecord | None = None
    step: Counter
    epoch: Counter
    position: Counter
    epochs: Epochs
    moments: str | None
    updates: Counter
    rate: RateRecord
    points: tuple[PointRecord, ...]
    marks: tuple[MarkRecord, ...]
    best: BestRecord | None


class PinRecord(Record):
    name: str
    checkpoint: CheckpointRecord
    scores: ScoreRecords


class ProjectRecord(Header):
    title: str
    datasets: tuple[DatasetRecord, ...]
    current: CheckpointRecord
    pins: tuple[PinRecord, ...]
