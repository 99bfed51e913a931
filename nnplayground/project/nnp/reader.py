"""Reading a .nnp file. Nothing in it is trusted."""

import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.builtin.digits import as_saved
from nnplayground.data.dataset import Dataset, Generated
from nnplayground.data.encoding import stated_encoder
from nnplayground.data.images.photos import from_bytes
from nnplayground.data.images.sizes import drawn_for
from nnplayground.data.prepared import PreparedData
from nnplayground.data.series import series_dataset
from nnplayground.data.specs import DRAWING, Schema, Series, TextWindow
from nnplayground.data.splitting import Split
from nnplayground.data.text.corpus import Corpus
from nnplayground.data.text.datasets import recut, text_dataset
from nnplayground.data.timeline import Timeline
from nnplayground.editing.adapt_to_data import input_layer, input_layer_for, output_layer
from nnplayground.engine.layers import Layer
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import Settings
from nnplayground.engine.trainer import TrainerState
from nnplayground.project.nnp import migrations, records
from nnplayground.project.nnp.archive import (
    BROKEN,
    MANIFEST,
    ArchiveReader,
    DamagedError,
    TooLargeError,
    require,
)
from nnplayground.project.nnp.records import NAMED_SETS, build_scores
from nnplayground.state.checkpoint import Best, Checkpoint, Curve, Pin, Point, Project
from nnplayground.state.marks import Mark
from nnplayground.system.files import note_input
from nnplayground.system.own_files import refuse_own_file

FLOATS = np.dtype(np.float32), np.dtype(np.float64)
PIXELS = *FLOATS, np.dtype(np.uint8)

ArraySource: TypeAlias = Callable[[str, tuple[int, ...]], NDArray[Any] | None]  # by name and expected shape


def open_project(path: Path) -> Project:
    try:
        with path.open("rb") as file:
            project = read_project(file, path.name)
    except OSError as error:
        message = tr("Cannot open {path}: {reason}.").format(path=path, reason=error.strerror or error)
        raise PlaygroundError(message) from error
    note_input(path, is_project=True)
    return project


def read_project(file: IO[bytes], name: str) -> Project:
    foreign = PlaygroundError(tr("{name} is not an nnplayground project.").format(name=name))
    if file.read(2) != b"PK":
        raise foreign
    try:
        with zipfile.ZipFile(file) as zipped:
            if MANIFEST not in zipped.namelist():
                refuse_own_file(name, b"PK", wanted=".nnp")
                raise foreign
            archive = ArchiveReader(zipped)
            project = _Reader(archive.array).project(_upgraded(archive.manifest, name))
            archive.check_unread_entries()
            return project
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("format",):
            raise foreign from error
        message = tr("{name} is damaged. {fault}").format(name=name, fault=first_fault(error))
    except DamagedError as error:
        message = tr("{name} is damaged. {fault}").format(name=name, fault=error)
    except TooLargeError:
        message = tr("{name} is too large: unpacked, it is past the limit for what it holds.").format(
            name=name
        )
    except BROKEN:
        message = tr("{name} is damaged or was cut short, so it cannot be opened.").format(name=name)
    raise PlaygroundError(message)


def check_readable(manifest: bytes, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Put what is about to be written through the checks of opening. Raises DamagedError."""
    try:
        # Any bytes are good pixels, so no memory is spent on unpacking them.
        _Reader(lambda name, shape: arrays[name], lambda pixels: pixels).project(manifest)
    except ValidationError as error:
        raise DamagedError(first_fault(error)) from error


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"])) or MANIFEST
    return tr("At {place}: {fault}.").format(place=place, fault=first["msg"])


def _upgraded(manifest: bytes, name: str) -> bytes:
    version = records.Header.model_validate_json(manifest).version
    if version > records.VERSION:
        raise PlaygroundError(
            tr(
                "{name} was saved by a newer nnplayground (format version {version}; "
                "this one reads up to {newest}). Update nnplayground to open it."
            ).format(name=name, version=version, newest=records.VERSION)
        )
    if version == records.VERSION:
        return manifest
    document = json.loads(manifest)
    migrations.upgrade(document, version)
    return json.dumps(document).encode()


def _checked_schema(record: records.SchemaRecord) -> Schema:
    schema = record.build()
    spec, targets = schema.input, len(schema.targets)
    most = limits.MAX_PICTURE_INPUTS if spec.picture else limits.MAX_INPUTS
    fits = 1 <= spec.size <= most and (spec.can_be_plotted or not spec.can_be_painted)
    fits &= (spec.size == 2 or not spec.is_exhaustive) and (
        not schema.drawings or (spec.can_be_drawn and spec.size == DRAWING.size)
    )
    fits &= not schema.reconstructs or (spec.picture is not None and targets == spec.size)
    require(fits, tr("Its columns do not fit its data."))
    sources = [spec.sequence.position] if spec.sequence else [each.position for each in schema.features]
    count, places = len(sources), [at if each is None else each for at, each in enumerate(sources)]
    require(len(schema.target_positions) in (0, targets), tr("Its columns' places in their file are wrong."))
    places += schema.target_positions or range(count, count + targets)
    columns = schema.source_columns or count + targets
    placed = len(set(places)) == len(places) and 0 <= min(places) <= max(places) < columns <= limits.MAX_ROWS
    require(placed or spec.picture, tr("Its columns' places in their file are wrong."))
    return schema


def _check_fit(network: Network, first: Layer, schema: Schema) -> None:
    """Refuses a network whose input layer is not like `first`, or whose outputs do not suit the schema."""
    fits = network.architecture.shapes[0] == (first.height, first.width, first.size)
    fits &= network.architecture.letters == first.letters
    fits &= not schema.input.text or network.architecture.shapes[-1].positions == len(schema.targets)
    fits &= network.output_count in (output_layer(schema).size, len(schema.classes))
    require(fits, tr("Its network does not fit its data."))


def checked_description(record: records.SchemaRecord, network: Network) -> Schema:
    """What goes into and comes out of a network without data."""
    schema = _checked_schema(record)
    _check_fit(network, input_layer_for(schema, stated_encoder(schema).extras), schema)
    return schema


class _Reader:
    """Builds a project from its records. What the file stores once is one object in memory too."""

    def __init__(
        self, source: ArraySource, unpack: Callable[[NDArray[Any]], NDArray[Any]] = from_bytes
    ) -> None:
        self._source, self._unpack = source, unpack
        self._datasets: list[Dataset] = []
        self._arrays: dict[str, NDArray[Any] | None] = {}
        self._finite: dict[str, NDArray[np.float32]] = {}
        self._prepared: dict[str, PreparedData] = {}
        self._corpora: dict[object, Corpus] = {}
        self._window_cells = 0

    def project(self, manifest: bytes) -> Project:
        record = records.ProjectRecord.model_validate_json(manifest)
        try:
            self._datasets = [self._dataset(each) for each in record.datasets]
            pins = (
                Pin(pin.name, self._checkpoint(pin.checkpoint), build_scores(pin.scores))
                for pin in record.pins
            )
            return Project(record.title, self._checkpoint(record.current), tuple(pins))
        except PlaygroundError as error:  # from the checks in Architecture, Settings and Split
            raise DamagedError(str(error)) from error

    def _array(
        self, name: str, shape: tuple[int, ...], types: tuple[np.dtype[Any], ...] = FLOATS
    ) -> NDArray[Any]:
        if name not in self._arrays:
            self._arrays[name] = self._source(name, shape)
        array = self._arrays[name]
        if array is None or array.shape != shape or array.dtype not in types:
            raise DamagedError(tr("{array} does not hold the numbers it should.").format(array=name))
        return array

    def _numbers(self, name: str, *shape: int) -> NDArray[np.float32]:
        numbers = self._array(name, shape)
        if name not in self._finite:
            largest = np.maximum(numbers.max(initial=0), -numbers.min(initial=0))  # NaN if any is
            fault = tr("{array} holds numbers that are not finite.").format(array=name)
            require(largest <= np.finfo(np.float32).max, fault)
            self._finite[name] = numbers.astype(np.float32, copy=False)
        return self._finite[name]

    def _dataset(self, record: records.DatasetRecord) -> Dataset:
        timeline = None if record.timeline is None else self._timeline(record.timeline)
        if isinstance(record.columns.input, records.SeriesRecord):
            return self._series(record, record.columns.input.build(), timeline)
        if isinstance(record.columns.input, records.TextWindowRecord):
            return self._text(record, record.columns.input.build())
        if record.inputs is None or record.targets is None:
            require(record.builtin in NAMED_SETS, tr("Its data is missing."))
            named, schema = load_builtin(str(record.builtin)), _checked_schema(record.columns)
            if schema.input == named.schema.input and not schema.scaling:
                return as_saved(named, record.rows)
            fits = (
                schema.input.can_be_drawn and schema.classes == named.schema.classes
            )  # an imported reader's
            require(fits, tr("Its rows are not those of the built-in set that it names."))
            return replace(drawn_for(schema, named), schema=schema)
        schema = _checked_schema(record.columns)
        columns = len(schema.column_names)
        if record.rows * max(columns, len(schema.targets)) > 2 * limits.MAX_CELLS:
            raise TooLargeError
        known = record.builtin in (None, *CATALOGUE) and record.builtin not in NAMED_SETS
        require(known, tr("Its rows are not those of the built-in set that it names."))
        inputs = self._array(
            record.inputs, (record.rows, columns), PIXELS if schema.input.picture else FLOATS
        )
        several = len(schema.targets) > 1
        targets = self._array(
            record.targets, (record.rows, len(schema.targets)) if several else (record.rows,)
        )
        usable = ~np.isinf(inputs) if schema.input.standardise else np.isfinite(inputs)
        require(
            usable.all() and np.isfinite(targets).all(), tr("Its data holds numbers that are not finite.")
        )
        require(
            not schema.classes or np.isin(targets, range(len(schema.classes))).all(),
            tr("A class is unknown."),
        )
        if inputs.dtype == np.uint8:
            inputs = self._unpack(inputs)
        elif schema.input.picture:
            require((np.abs(inputs) <= 1.01).all(), tr("Its pixels are out of range."))
        elif letters := schema.input.letters:
            require(np.isin(inputs, range(len(letters.alphabet))).all(), tr("Its text is unusable."))
        require(record.test_rows <= record.rows, tr("It has more test rows than rows."))
        dated = timeline is None or len(timeline.times) == record.rows - record.test_rows
        require(dated, tr("Its times do not fit its data."))
        generated = Generated(**dict(record.generated)) if record.generated else None
        rest = record.test_rows, record.builtin, generated, record.notes
        once_trained = frozenset(record.once_trained)
        return Dataset(record.name, schema, inputs, targets, *rest, None, once_trained, timeline)

    def _timeline(self, record: records.TimelineRecord) -> Timeline:
        times = self._array(record.times, (record.count,))
        values = None if record.values is None else self._array(record.values, (record.count,))
        usable = (np.abs(times) < (1e12 if record.are_dates else 1e39)).all()
        require(
            usable and (values is None or (np.abs(values) < 1e39).all()), tr("Its times do not fit its data.")
        )
        return Timeline(record.name, times, record.are_dates, values)

    def _series(self, record: records.DatasetRecord, spec: Series, timeline: Timeline | None) -> Dataset:
        if timeline is None or timeline.values is None or (np.diff(timeline.times) < 0).any():
            raise DamagedError(tr("Its times do not fit its data."))
        self._window_cells += len(timeline.times) * spec.window  # these take memory, but no room in the file
        if self._window_cells > 2 * limits.MAX_CELLS:
            raise TooLargeError
        known = record.builtin is None or (
            record.builtin in CATALOGUE and CATALOGUE[record.builtin].kind == "series"
        )
        require(known, tr("Its rows are not those of the built-in set that it names."))
        dataset = series_dataset(record.name, spec, timeline, record.notes, record.columns.missing)
        return replace(dataset, builtin=record.builtin)

    def _text(self, record: records.DatasetRecord, spec: TextWindow) -> Dataset:
        cut = {
            "window": spec.window,
            "every_position": spec.every_position,
            "answer_after": spec.answer_after,
        }
        if record.text is None:
            require(record.builtin in records.NAMED_TEXTS, tr("Its data is missing."))
            dataset = recut(load_builtin(str(record.builtin)), **cut)
        else:
            letters = self._array(record.text.letters, (record.text.count,), (np.dtype(np.uint16),))
            start = record.text.test_start
            usable = (
                start < len(letters)
                and letters.max() < len(spec.alphabet)
                and not letters[[0, start, -1]].any()
            )
            require(usable, tr("Its text is unusable."))
            corpus = self._corpora.setdefault(
                (record.text.letters, spec.alphabet, spec.form, start),
                Corpus(spec.alphabet, letters, spec.form, start),
            )
            dataset = replace(recut(text_dataset(record.name, corpus), **cut), notes=record.notes)
        require(dataset.schema.input == spec, tr("Its text is unusable."))
        return dataset

    def _data(self, record: records.DataRecord, network: Network) -> PreparedData:
        require(max(record.dataset, record.own or 0) < len(self._datasets), tr("Its data is missing."))
        own = None if record.own is None else self._datasets[record.own]
        dataset = self._datasets[record.dataset]
        if record.autoencoder:
            require(dataset.schema.input.picture and own is None, tr("Its network does not fit its data."))
            dataset = dataset.for_autoencoder
        data = PreparedData(dataset, Split(**dict(record.split)), record.extras, own, record.scaled)
        data = self._prepared.setdefault(record.model_dump_json(), data)
        _check_fit(network, input_layer(data), data.schema)
        if own is not None:
            alike = (
                own.schema.classes == data.schema.classes
                and not data.schema.input.text
                and own.inputs.shape[1:] == data.dataset.inputs.shape[1:]
            )
            require(alike and len(own), tr("Its own samples do not fit its data."))
        return data

    def _checkpoint(self, record: records.CheckpointRecord) -> Checkpoint:
        architecture, settings = record.architecture.build(), Settings(**dict(record.settings))
        size = architecture.size
        cut = None if record.cut is None else self._array(record.cut, (size,), (np.dtype(bool),))
        network = Network(architecture, self._numbers(record.parameters, size), cut)
        if cut is not None:
            only_weights = not cut[architecture.weight_count :].any()
            require(only_weights and not network.parameters[cut].any(), tr("Its cut links are wrong."))
        kept = OPTIMIZERS[settings.optimizer].moments
        moments = None if record.moments is None else self._numbers(record.moments, kept, size)
        best = None
        if record.best is not None:
            best = Best(self._numbers(record.best.parameters, size), record.best.epoch, record.best.loss)
        described = None if record.described is None else checked_description(record.described, network)
        rate = RateState(**dict(record.rate))
        points = tuple(Point(each.epochs, each.step, build_scores(each.scores)) for each in record.points)
        return Checkpoint(
            network,
            settings,
            None if record.data is None else self._data(record.data, network),
            TrainerState(record.step, record.epoch, record.position, moments, record.updates, rate),
            Curve(points, tuple(Mark(**dict(each)) for each in record.marks)),
            best,
            record.epochs,
            described=described,
        )
