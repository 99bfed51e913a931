"""nnplayground from Python, without a window. The command line is built on this."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnplayground import limits
from nnplayground.data.dataset import Dataset, Feature, Floats, Schema
from nnplayground.data.encoding import pixels_from_file_units
from nnplayground.data.prepared import with_test_set
from nnplayground.engine.inference import classes_of, predict
from nnplayground.engine.threads import blas_threads_for
from nnplayground.engine.trainer import DivergedError
from nnplayground.errors import PlaygroundError
from nnplayground.explain.divergence import divergence_message
from nnplayground.export.formats import export_network
from nnplayground.jobs import Job, T, finish
from nnplayground.project import recipes
from nnplayground.project.checkpoint import Checkpoint, Project
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.experiments import Spread, cross_validate
from nnplayground.project.nnp.writer import save_project
from nnplayground.project.run import Run, measure

__all__ = ["Model", "PlaygroundError", "build", "load", "table"]

Report = Callable[[float], object]
Source = str | Path | Dataset


class Model:
    """A network with its data and settings."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.train_seconds = 0.0

    @property
    def checkpoint(self) -> Checkpoint:
        return self.project.current

    @checkpoint.setter
    def checkpoint(self, checkpoint: Checkpoint) -> None:
        self.project = replace(self.project, current=checkpoint)

    def info(self) -> dict[str, Any]:
        network, data = self.checkpoint.network, self.checkpoint.data
        return {
            "name": self.project.title,
            "layers": network.architecture.outline(),
            "parameters": network.parameter_count,
            "links": network.link_count,
            "inputs": network.input_count,
            "outputs": network.output_count,
            "data": data and data.dataset.name,
            "task": data and data.schema.task,
            "classes": list(data.schema.classes) if data else [],
            "rows": len(data.dataset) if data else 0,
            **{
                f"{part}_rows": len(data.rows[part]) if data else 0
                for part in ("train", "validation", "test")
            },
            "epochs": self.checkpoint.progress.epoch,
        }

    def use_data(self, data: Source, target: str | None = None, test: str | Path | None = None) -> "Model":
        """Adapts the input and output layers to other data, and keeps the hidden ones."""
        self.checkpoint = recipes.on_dataset(self.checkpoint, _dataset(data, target, test))
        if example := EXAMPLES.get(self.project.title):
            self.checkpoint = recipes.within_samples(self.checkpoint, example.most_samples)
        return self

    def change(
        self, hidden: Sequence[int] | None = None, activation: str | None = None, **settings: Any
    ) -> "Model":
        """Changes the hidden layers or any training setting, keeping what was learned."""
        self.checkpoint = recipes.adjusted(self.checkpoint, hidden, activation, **settings)
        return self

    def reset(self, **options: Any) -> "Model":
        """Back to the seeded starting weights, with any of the options of `change`."""
        self.checkpoint = recipes.restarted(self.checkpoint, **options)
        return self

    def train(self, epochs: int | None = None, report: Report = lambda done: None) -> "Model":
        """Goes on from where it is, for that many epochs or the recipe's."""
        recipes.check_options(epochs=epochs)
        recipes.check_trainable(self.checkpoint)
        run = Run(self.checkpoint)
        more = self.checkpoint.settings.epochs if epochs is None else epochs
        self.checkpoint = self._finish(run.until(run.trainer.epoch + more), report)
        self.train_seconds = run.train_seconds
        return self

    def scores(self) -> dict[str, float]:
        """Loss, and accuracy or RMSE, on all rows of each part that has some."""
        now, data = self.checkpoint, self.checkpoint.require_data()
        figure = data.schema.metric
        scores = {f"baseline_{figure}": data.baseline(data.held_out_part)}
        for part, score in self._finish(measure(now.network, data, now.settings.loss, sample=None)).items():
            scores |= {f"{part}_{figure}": getattr(score, figure), f"{part}_loss": score.loss}
        return scores

    def cross_validate(self, folds: int = 5, report: Report = lambda done: None) -> Spread:
        recipes.check_trainable(self.checkpoint)
        return self._finish(cross_validate(self.checkpoint, folds), report)

    def probabilities(self, rows: ArrayLike) -> Floats:
        """One column per class; for regression, one column of values. Rows are in the user's units."""
        return self.checkpoint.encoder.decode(self._outputs(rows))

    def predict(self, rows: ArrayLike) -> list[str] | list[float]:
        """Each row's class, or its value."""
        now = self.checkpoint
        # A network without data has no classes: of several outputs, the largest is its answer.
        names = now.encoder.schema.classes or now.output_names
        if len(names) == 1:
            return [float(value) for value in self.probabilities(rows)[:, 0]]
        return [names[index] for index in classes_of(self._outputs(rows))]

    def save(self, path: str | Path) -> None:
        save_project(self.project, Path(path))

    def export(self, path: str | Path, torch: bool = False) -> None:
        """As .onnx, .py or .tex, by the ending."""
        export_network(self.project, Path(path), torch)

    def _outputs(self, rows: ArrayLike) -> Floats:
        encoder = self.checkpoint.encoder
        columns = len(encoder.schema.column_names)
        numbers = np.atleast_2d(_numbers(rows))
        if numbers.shape[1:] != (columns,):
            raise PlaygroundError(f"Each row needs {columns} numbers, but these have shape {numbers.shape}.")
        if encoder.schema.kind == "image":
            numbers = pixels_from_file_units(numbers, encoder.schema)
        return predict(self.checkpoint.network, encoder.encode(numbers))

    def _finish(self, job: Job[T], report: Report = lambda done: None) -> T:
        try:
            with blas_threads_for(self.checkpoint.network.architecture, self.checkpoint.settings):
                return finish(job, report)
        except DivergedError as error:
            raise DivergedError(divergence_message(error, self.checkpoint)) from None


def load(model: str | Path) -> Model:
    """A .nnp file, or an example by name."""
    return Model(recipes.open_model(str(model)))


def build(data: Source, target: str | None = None, test: str | Path | None = None, **options: Any) -> Model:
    """A fresh network for a built-in set, a file or a `table`. Options are those of `Model.change`."""
    recipes.check_options(**options)
    dataset = _dataset(data, target, test)
    start = recipes.starter(dataset)
    if options.get("patience") == 0 and start.data is not None:  # then no rows are needed for validation
        start = replace(start, data=replace(start.data, split=replace(start.data.split, validation=0.0)))
    return Model(Project(dataset.name, start)).reset(**options)


def table(rows: ArrayLike, answers: ArrayLike, names: Sequence[str] | None = None) -> Dataset:
    """Data from arrays. Answers that are floats are values to predict; any others are classes."""
    inputs, given = _numbers(rows), np.asarray(answers)
    if inputs.ndim != 2 or not inputs.size or given.shape != inputs.shape[:1]:
        raise PlaygroundError("Give a table of rows, and one answer per row.")
    count, width = inputs.shape
    if count > limits.MAX_ROWS or inputs.size > limits.MAX_CELLS:
        raise PlaygroundError(f"The limits are {limits.MAX_ROWS:,} rows and {limits.MAX_CELLS:,} cells.")
    names = [f"x{column + 1}" for column in range(width)] if names is None else list(map(str, names))
    if len(names) != width:
        raise PlaygroundError(f"There are {width} columns but {len(names)} names.")
    if given.dtype == object:  # as pandas keeps text
        if any(answer is None or answer != answer for answer in given):
            raise PlaygroundError("Every row needs an answer.")
        given = np.array(given.tolist())
    classes: tuple[str, ...] = ()
    if given.dtype.kind != "f":
        values, given = np.unique(given, return_inverse=True)
        classes = tuple(map(str, values))
    if len(classes) == 1 or len(classes) > limits.MAX_CLASSES or not np.isfinite(given).all():
        raise PlaygroundError(
            f"The answers must be finite numbers, or from 2 to {limits.MAX_CLASSES:,} classes."
        )
    features = tuple(map(Feature, names))
    schema = Schema(
        "points" if len(features) <= 2 else "table", features, ("answer",), classes, standardise=True
    )
    return Dataset("table", schema, inputs, given.astype(np.float64))


def _numbers(rows: ArrayLike) -> Floats:
    try:
        numbers = np.array(rows, np.float64)
    except (TypeError, ValueError) as error:
        raise PlaygroundError(f"Rows must hold numbers only: {error}.") from error
    if np.isinf(numbers).any():
        raise PlaygroundError("Rows cannot hold infinite numbers.")
    return numbers


def _dataset(data: Source, target: str | None, test: str | Path | None) -> Dataset:
    dataset = data if isinstance(data, Dataset) else recipes.open_dataset(str(data), target)
    if test is None:
        return dataset
    from nnplayground.data.tables import load_test_set  # slow to import

    return with_test_set(dataset, load_test_set(Path(test), dataset.schema))
