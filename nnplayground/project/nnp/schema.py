"""The JSON inside a .nnp file. Arrays lie beside it, and are named here."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from nnplayground import limits
from nnplayground.data.dataset import Generated, Schema
from nnplayground.data.splitting import Split
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.settings import Settings
from nnplayground.project.checkpoint import Point, Scores
from nnplayground.project.marks import Mark

VERSION = 3
MOST_STEPS = 2**53
# Every installation has these, and they never change, so a project only names them.
NAMED_SETS = ("digits", "mnist")

Counter: TypeAlias = Annotated[int, Field(ge=0, le=MOST_STEPS)]


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Header(Record):
    format: Literal["nnplayground"]
    version: int = Field(ge=1)


class DatasetRecord(Record):
    name: str
    columns: Schema
    rows: int = Field(ge=0, le=2 * limits.MAX_ROWS)  # a data file and a test file
    inputs: str | None  # None for the large sets that come with the program
    targets: str | None
    test_rows: NonNegativeInt
    builtin: str | None
    generated: Generated | None
    notes: tuple[str, ...]
    once_trained: tuple[str, ...]


class DataRecord(Record):
    dataset: NonNegativeInt  # a place in the project's list of data sets
    split: Split
    extras: tuple[str, ...]
    own: NonNegativeInt | None
    autoencoder: bool = False  # each image is its own target
    scaled: bool = True


class BestRecord(Record):
    parameters: str
    epoch: Counter
    loss: float


class CheckpointRecord(Record):
    architecture: Architecture
    parameters: str
    cut: str | None
    settings: Settings
    data: DataRecord | None
    step: Counter
    epoch: Counter
    position: Counter
    epochs: float = Field(ge=0, le=MOST_STEPS)
    moments: str | None
    updates: Counter
    rate: RateState
    points: tuple[Point, ...]
    marks: tuple[Mark, ...]
    best: BestRecord | None


class PinRecord(Record):
    name: str
    checkpoint: CheckpointRecord
    scores: Scores


class ProjectRecord(Header):
    title: str
    datasets: tuple[DatasetRecord, ...]
    current: CheckpointRecord
    pins: tuple[PinRecord, ...]
