"""Reading a .nnp file. Nothing in it is trusted: every size is checked before memory is spent on it."""

import json
import math
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from nnplayground import limits
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.dataset import PIXELS, Dataset, Schema
from nnplayground.data.prepared import PreparedData
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.trainer import TrainerState
from nnplayground.errors import PlaygroundError
from nnplayground.project.adapt_to_data import input_layer, output_layer
from nnplayground.project.checkpoint import Best, Checkpoint, Curve, Pin, Project
from nnplayground.project.nnp import migrations, schema
from nnplayground.project.nnp.writer import MANIFEST, NAMED_SETS

MAX_MANIFEST_BYTES = 50_000_000
MAX_PROJECT_BYTES = 4_000_000_000  # room for the largest table and the largest network that the limits allow
ARRAY_HEADER_BYTES = 4096
PACKINGS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # the others cannot be unpacked a little at a time
FLOATS = np.dtype(np.float32), np.dtype(np.float64)
# What zipfile and NumPy raise on broken or encrypted entries, and migrations on a malformed document.
BROKEN = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    AttributeError,
    EOFError,
    LookupError,
    NotImplementedError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


class _DamagedError(Exception):
    pass


def open_project(path: Path) -> Project:
    try:
        with path.open("rb") as file:
            return read_project(file, path.name)
    except OSError as error:
        raise PlaygroundError(f"Cannot open {path}: {error.strerror or error}.") from error


def read_project(file: IO[bytes], name: str) -> Project:
    foreign = PlaygroundError(f"{name} is not an nnplayground project.")
    if file.read(2) != b"PK":
        raise foreign
    try:
        with zipfile.ZipFile(file) as archive:
            if MANIFEST not in archive.namelist():
                raise foreign
            return _Reader(archive, name).project()
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise foreign from error
        place = ".".join(map(str, first["loc"])) or MANIFEST
        raise PlaygroundError(f"{name} is damaged at {place}: {first['msg']}.") from error
    except _DamagedError as error:
        raise PlaygroundError(f"{name} is damaged: {error}.") from error
    except BROKEN as error:
        raise PlaygroundError(f"{name} is damaged or was cut short, so it cannot be opened.") from error


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise _DamagedError(fault)


def _check_schema(schema: Schema) -> None:
    widths = {"image": (PIXELS,), "gate": (2,), "points": (1, 2), "table": range(1, limits.MAX_INPUTS + 1)}
    _require(
        sum(each.width for each in schema.features) in widths[schema.kind], "its columns do not fit its data"
    )
    _require(
        len(schema.classes) != 1 and len(schema.classes) <= limits.MAX_CLASSES, "its classes are unusable"
    )
    _require(
        1e-30 < abs(schema.pixel_range[1] - schema.pixel_range[0]) < 1e39, "its paper and ink are unusable"
    )
    count = len(schema.features)
    places = [at if each.position is None else each.position for at, each in enumerate(schema.features)]
    places.append(count if schema.target_position is None else schema.target_position)
    columns = schema.source_columns or count + 1
    placed = len(set(places)) == len(places) and 0 <= min(places) <= max(places) < columns <= limits.MAX_ROWS
    _require(placed or schema.kind == "image", "its columns' places in their file are wrong")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name = archive, name
        self._datasets: list[Dataset] = []
        self._read: set[str] = set()

    def project(self) -> Project:
        sizes = {entry.filename: entry.file_size for entry in self._archive.infolist()}
        if sizes[MANIFEST] > MAX_MANIFEST_BYTES or sum(sizes.values()) > MAX_PROJECT_BYTES:
            raise self._too_large()
        packed = all(entry.compress_type in PACKINGS for entry in self._archive.infolist())
        _require(packed, "it is compressed in a way that projects never are")
        with self._archive.open(MANIFEST) as entry:
            text = entry.read(sizes[MANIFEST])
        version = schema.Header.model_validate_json(text).version
        if version > schema.VERSION:
            raise PlaygroundError(
                f"{self._name} was saved by a newer nnplayground (format version {version}; "
                f"this one reads up to {schema.VERSION}). Update nnplayground to open it."
            )
        if version < schema.VERSION:
            document = json.loads(text)
            migrations.upgrade(document, version)
            text = json.dumps(document).encode()
        try:
            record = schema.ProjectRecord.model_validate_json(text)
        except PlaygroundError as error:  # from the checks in Architecture, Settings and Split
            raise PlaygroundError(f"{self._name} cannot be opened. {error}") from error
        self._datasets = [self._dataset(each) for each in record.datasets]
        pins = tuple(Pin(pin.name, self._checkpoint(pin.checkpoint), pin.scores) for pin in record.pins)
        current = self._checkpoint(record.current)
        if sum(size for name, size in sizes.items() if name not in self._read) > limits.MAX_FILE_BYTES:
            raise self._too_large()
        return Project(record.title, current, pins)

    def _too_large(self) -> PlaygroundError:
        return PlaygroundError(
            f"{self._name} is too large: unpacked, it is past the limit for what it holds."
        )

    def _array(
        self, name: str, shape: tuple[int, ...], types: tuple[np.dtype[Any], ...] = FLOATS
    ) -> NDArray[Any]:
        _require(name not in self._read, f"{name} is used twice")
        self._read.add(name)
        if self._archive.getinfo(name).file_size > 8 * math.prod(shape) + ARRAY_HEADER_BYTES:
            raise self._too_large()
        with self._archive.open(name) as entry:
            np.lib.format.read_magic(entry)
            found, _, dtype = np.lib.format.read_array_header_1_0(entry)
            _require(found == shape and dtype in types, f"{name} does not hold the numbers it should")
            entry.seek(0)
            return np.lib.format.read_array(entry, allow_pickle=False)

    def _numbers(self, name: str, *shape: int) -> NDArray[np.float32]:
        numbers = self._array(name, shape)
        _require(
            (np.abs(numbers) <= np.finfo(np.float32).max).all(), f"{name} holds numbers that are not finite"
        )
        return numbers.astype(np.float32, copy=False)

    def _dataset(self, record: schema.DatasetRecord) -> Dataset:
        if record.inputs is None or record.targets is None:
            _require(record.builtin in NAMED_SETS, "its data is missing")
            return load_builtin(str(record.builtin))
        schema = record.columns
        _check_schema(schema)
        columns = len(schema.column_names)
        if record.rows * columns > 2 * limits.MAX_CELLS:
            raise self._too_large()
        known = record.builtin in (None, *CATALOGUE) and record.builtin not in NAMED_SETS
        _require(known, "its rows are not those of the built-in set that it names")
        if made := record.generated:
            sound = 0 <= made.count <= limits.MAX_ROWS and 0 <= made.noise <= 1 and made.seed >= 0
            _require(sound, "its data's controls are out of range")
        inputs = self._array(record.inputs, (record.rows, columns))
        targets = self._array(record.targets, (record.rows,))
        gaps_allowed = schema.standardise and schema.kind != "image"
        usable = ~np.isinf(inputs) if gaps_allowed else np.isfinite(inputs)
        _require(usable.all() and np.isfinite(targets).all(), "its data holds numbers that are not finite")
        _require(
            not schema.classes or np.isin(targets, range(len(schema.classes))).all(), "a class is unknown"
        )
        _require(schema.kind != "image" or (np.abs(inputs) <= 1.01).all(), "its pixels are out of range")
        _require(record.test_rows <= record.rows, "it has more test rows than rows")
        rest = record.test_rows, record.builtin, record.generated, record.notes
        return Dataset(record.name, schema, inputs, targets, *rest)

    def _data(self, record: schema.DataRecord, network: Network) -> PreparedData:
        _require(max(record.dataset, record.own or 0) < len(self._datasets), "its data is missing")
        own = None if record.own is None else self._datasets[record.own]
        _require(record.split.fold is None, "its split is that of a cross-validation")
        data = PreparedData(self._datasets[record.dataset], record.split, record.extras, own)
        first, wanted = network.layers[0], input_layer(data)
        fits = (first.side, first.size) == (wanted.side, wanted.size)
        fits &= network.output_count in (output_layer(data.schema).size, len(data.schema.classes))
        _require(fits, "its network does not fit its data")
        if own is not None:
            alike = (
                own.schema.classes == data.schema.classes
                and own.inputs.shape[1:] == data.dataset.inputs.shape[1:]
            )
            _require(alike and len(own), "its own samples do not fit its data")
        return data

    def _checkpoint(self, record: schema.CheckpointRecord) -> Checkpoint:
        size = record.architecture.size
        cut = None if record.cut is None else self._array(record.cut, (size,), (np.dtype(bool),))
        network = Network(record.architecture, self._numbers(record.parameters, size), cut)
        if cut is not None:
            only_weights = not cut[record.architecture.weight_count :].any()
            _require(only_weights and not network.parameters[cut].any(), "its cut links are wrong")
        times = [(each.step, each.epochs) for each in record.points]
        times += [(each.points_before, each.epochs) for each in record.marks]
        _require(
            all(0 <= min(each) <= max(each) <= schema.MOST_STEPS for each in times), "its curves are wrong"
        )
        kept = OPTIMIZERS[record.settings.optimizer].moments
        moments = None if record.moments is None else self._numbers(record.moments, kept, size)
        best = None
        if record.best is not None:
            best = Best(self._numbers(record.best.parameters, size), record.best.epoch, record.best.loss)
        return Checkpoint(
            network,
            record.settings,
            None if record.data is None else self._data(record.data, network),
            TrainerState(record.step, record.epoch, record.position, moments, record.updates),
            Curve(record.points, record.marks),
            best,
            record.epochs,
        )
