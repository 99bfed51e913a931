"""Writing a .nnp file."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import in_english, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.images.photos import exact_bytes
from nnplayground.data.prepared import PreparedData
from nnplayground.data.text.corpus import Corpus
from nnplayground.data.timeline import Timeline
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.project.nnp import records
from nnplayground.project.nnp.archive import (
    ARRAY_HEADER_BYTES,
    DamagedError,
    TooLargeError,
    check_size,
    write_archive,
)
from nnplayground.project.nnp.reader import check_readable, first_fault
from nnplayground.state.checkpoint import Best, Checkpoint, Project, Scores
from nnplayground.system.files import replacing


def save_project(project: Project, path: Path) -> None:
    """Writes the file. A project that could not be opened again is refused, and the earlier file stays."""
    manifest, arrays = _checked_contents(project, path.name)
    with replacing(path, is_project=True) as file:
        write_archive(file, manifest, arrays)


def project_bytes(project: Project, name: str) -> bytes:
    """The bytes that `save_project` would write. `name` is the file's, for messages."""
    file = io.BytesIO()
    write_archive(file, *_checked_contents(project, name))
    return file.getvalue()


def _checked_contents(project: Project, name: str) -> tuple[bytes, dict[str, NDArray[Any]]]:
    writer = _Writer()
    try:
        manifest = writer.manifest(project)
        check_size(len(manifest), sum(each.nbytes + ARRAY_HEADER_BYTES for each in writer.arrays.values()))
        check_readable(manifest, writer.arrays)
    except TooLargeError:
        raise PlaygroundError(
            tr(
                "{name} was not saved: the project is too large to be opened again. "
                "Remove some pinned runs, or use less data, and save again."
            ).format(name=name)
        ) from None
    except (DamagedError, ValidationError) as error:
        fault = first_fault(error) if isinstance(error, ValidationError) else error
        message = tr("{name} was not saved, because it could not be opened again. {fault}")
        raise PlaygroundError(message.format(name=name, fault=fault)) from error
    return manifest, writer.arrays


class _Writer:
    """Turns a project into records, and collects the arrays that they name. Equal arrays get one name."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self.datasets: dict[Dataset, records.DatasetRecord] = {}
        self._names: dict[object, str] = {}

    def manifest(self, project: Project) -> bytes:
        current = self.checkpoint(project.current)
        pins = tuple(
            records.PinRecord(
                name=pin.name, checkpoint=self.checkpoint(pin.checkpoint), scores=_scores(pin.scores)
            )
            for pin in project.pins
        )
        record = records.ProjectRecord(
            format="nnplayground",
            version=records.VERSION,
            title=project.title,
            datasets=tuple(self.datasets.values()),
            current=current,
            pins=pins,
        )
        # A name taken from a file's name need not be valid Unicode, which must not stop the saving.
        text = json.dumps(record.model_dump(), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace")

    def checkpoint(self, checkpoint: Checkpoint) -> records.CheckpointRecord:
        network, progress = checkpoint.network, checkpoint.progress
        data, best, moments = checkpoint.data, checkpoint.best, progress.moments
        if moments is not None and len(moments) != OPTIMIZERS[checkpoint.settings.optimizer].moments:
            moments = None  # another optimizer's, which the trainer would drop too
        return records.CheckpointRecord(
            architecture=records.ArchitectureRecord.of(network.architecture),
            parameters=self._array("parameters", network.parameters),
            cut=None if network.cut is None else self._array("cut", network.cut),
            settings=records.SettingsRecord.model_validate(checkpoint.settings),
            data=None if data is None else self._data(data),
            described=records.SchemaRecord.of(checkpoint.described) if checkpoint.described else None,
            step=progress.step,
            epoch=progress.epoch,
            position=progress.position,
            epochs=checkpoint.epochs,
            moments=None if moments is None else self._array("moments", _finite(moments)),
            updates=progress.updates,
            rate=records.RateRecord.model_validate(progress.rate),
            points=tuple(map(records.PointRecord.model_validate, checkpoint.curve.points)),
            marks=tuple(map(records.MarkRecord.model_validate, checkpoint.curve.marks)),
            best=None if best is None else self._best(best),
        )

    def _data(self, data: PreparedData) -> records.DataRecord:
        dataset = self._dataset(data.dataset.as_labelled)
        own = self._dataset(data.own) if data.own else None
        return records.DataRecord(
            dataset=dataset,
            split=records.SplitRecord.model_validate(data.split),
            extras=data.extras,
            own=own,
            scaled=data.scaled,
            autoencoder=data.schema.reconstructs,
        )

    def _best(self, best: Best) -> records.BestRecord:
        parameters = self._array("best", best.parameters)
        return records.BestRecord(parameters=parameters, epoch=best.epoch, loss=best.loss)

    def _dataset(self, dataset: Dataset) -> int:
        if dataset not in self.datasets:
            rebuilt = dataset.builtin in records.NAMED_SETS or dataset.schema.input.series or dataset.windows
            made = dataset.generated
            targets = (
                dataset.targets if rebuilt or len(dataset.schema.targets) > 1 else dataset.targets.ravel()
            )
            with in_english():
                notes = tuple(map(str, dataset.notes))
            self.datasets[dataset] = records.DatasetRecord(
                name=dataset.name,
                columns=records.SchemaRecord.of(dataset.schema),
                rows=0 if dataset.windows else len(dataset),
                inputs=None if rebuilt else self._array("inputs", _compact(dataset)),
                targets=None if rebuilt else self._array("targets", targets),
                test_rows=0 if dataset.windows else dataset.test_rows,
                builtin=dataset.builtin,
                generated=records.GeneratedRecord.model_validate(made) if made else None,
                notes=notes,
                once_trained=tuple(sorted(dataset.once_trained)),
                timeline=None if dataset.timeline is None else self._timeline(dataset.timeline),
                text=self._text(dataset.windows.corpus) if dataset.windows and not dataset.builtin else None,
            )
        return list(self.datasets).index(dataset)

    def _timeline(self, timeline: Timeline) -> records.TimelineRecord:
        return records.TimelineRecord(
            name=timeline.name,
            count=len(timeline.times),
            times=self._array("times", timeline.times),
            are_dates=timeline.are_dates,
            values=None if timeline.values is None else self._array("values", timeline.values),
        )

    def _text(self, corpus: Corpus) -> records.TextRecord:
        letters = self._array("letters", corpus.letters)
        return records.TextRecord(letters=letters, count=len(corpus.letters), test_start=corpus.test_start)

    def _array(self, role: str, array: NDArray[Any]) -> str:
        for name, known in self.arrays.items():
            if known is array:
                return name
        content = array.shape, array.dtype, hashlib.sha256(array.ravel().data).digest()
        name = self._names.setdefault(content, f"arrays/{len(self.arrays)}-{role}.npy")
        self.arrays.setdefault(name, array)
        return name


def _compact(dataset: Dataset) -> NDArray[Any]:
    """The inputs, with one byte for each value of a photo if that loses nothing."""
    spec = dataset.schema.input
    packed = exact_bytes(dataset.inputs) if spec.picture and not spec.can_be_drawn else None
    return dataset.inputs if packed is None else packed


def _scores(scores: Scores) -> records.ScoreRecords:
    return {part: records.ScoreRecord.model_validate(score) for part, score in scores.items()}


def _finite(array: NDArray[Any]) -> NDArray[Any]:
    return array if np.isfinite(array).all() else np.nan_to_num(array)
