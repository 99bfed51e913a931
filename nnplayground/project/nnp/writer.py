"""Writing a .nnp file."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.files import replacing
from nnplayground.project.checkpoint import Best, Checkpoint, Project
from nnplayground.project.nnp import schema

MANIFEST = "project.json"
# Every installation has these, and they never change, so a project only names them.
NAMED_SETS = ("digits", "mnist")


def save_project(project: Project, path: Path) -> None:
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        writer = _Writer(archive)
        current = writer.checkpoint(project.current)
        pins = tuple(
            schema.PinRecord(name=pin.name, checkpoint=writer.checkpoint(pin.checkpoint), scores=pin.scores)
            for pin in project.pins
        )
        record = schema.ProjectRecord(
            format="nnplayground",
            version=schema.VERSION,
            title=project.title,
            datasets=tuple(writer.datasets.values()),
            current=current,
            pins=pins,
        )
        # A name taken from a file's name need not be valid Unicode, which must not stop the saving.
        text = json.dumps(record.model_dump(), ensure_ascii=False, separators=(",", ":"))
        archive.writestr(MANIFEST, text.encode(errors="replace"))


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.datasets: dict[Dataset, schema.DatasetRecord] = {}

    def checkpoint(self, checkpoint: Checkpoint) -> schema.CheckpointRecord:
        network, progress = checkpoint.network, checkpoint.progress
        data, best, moments = checkpoint.data, checkpoint.best, progress.moments
        if moments is not None and len(moments) != OPTIMIZERS[checkpoint.settings.optimizer].moments:
            moments = None  # another optimizer's, which the trainer would drop too
        return schema.CheckpointRecord(
            architecture=network.architecture,
            parameters=self._array("parameters", network.parameters),
            cut=None if network.cut is None else self._array("cut", network.cut),
            settings=checkpoint.settings,
            data=None if data is None else self._data(data),
            step=progress.step,
            epoch=progress.epoch,
            position=progress.position,
            epochs=checkpoint.epochs,
            moments=None if moments is None else self._array("moments", np.nan_to_num(moments)),
            updates=progress.updates,
            points=checkpoint.curve.points,
            marks=checkpoint.curve.marks,
            best=None if best is None else self._best(best),
        )

    def _data(self, data: PreparedData) -> schema.DataRecord:
        dataset = self._dataset(data.dataset)
        own = self._dataset(data.own) if data.own else None
        return schema.DataRecord(dataset=dataset, split=data.split, extras=data.extras, own=own)

    def _best(self, best: Best) -> schema.BestRecord:
        parameters = self._array("best", best.parameters)
        return schema.BestRecord(parameters=parameters, epoch=best.epoch, loss=best.loss)

    def _dataset(self, dataset: Dataset) -> int:
        if dataset not in self.datasets:
            named = dataset.builtin in NAMED_SETS
            self.datasets[dataset] = schema.DatasetRecord(
                name=dataset.name,
                columns=dataset.schema,
                rows=len(dataset),
                inputs=None if named else self._array("inputs", dataset.inputs),
                targets=None if named else self._array("targets", dataset.targets),
                test_rows=dataset.test_rows,
                builtin=dataset.builtin,
                generated=dataset.generated,
                notes=dataset.notes,
            )
        return list(self.datasets).index(dataset)

    def _array(self, role: str, array: NDArray[Any]) -> str:
        name = f"arrays/{len(self._archive.filelist)}-{role}.npy"
        with self._archive.open(name, "w", force_zip64=True) as entry:
            np.save(entry, array, allow_pickle=False)
        return name
