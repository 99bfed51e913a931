"""Painting, moving and erasing points. Each function returns a new data set that is the user's own."""

import math
from dataclasses import replace
from itertools import count, islice
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.limits import MAX_ROWS
from nnplayground.data.builtin.points import class_schema, value_schema
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.specs import Schema
from nnplayground.data.timeline import Timeline

MAX_PAINTED_CLASSES = 6


def blank_points(regression: bool = False) -> Dataset:
    """An empty plane to paint on, with two classes to begin with or a value to predict."""
    schema = value_schema() if regression else class_schema(2)
    return Dataset(tr("My points"), schema, np.empty((0, 2)), np.empty(0))


def add_points(dataset: Dataset, points: ArrayLike, target: ArrayLike) -> Dataset:
    """Add one point or several. `target` is a class's index or, for regression, the value."""
    new_points = _coordinates(dataset, points)
    new_targets = np.broadcast_to(_finite(target), len(new_points))
    if len(dataset) + len(new_points) > MAX_ROWS:
        raise PlaygroundError(tr("A data set can have at most {limit:,} rows.").format(limit=MAX_ROWS))
    place = len(dataset) - dataset.test_rows  # a test set that came with the data stays as it is
    return replace(
        _own(dataset),
        schema=_with_classes(dataset.schema, new_targets),
        inputs=np.insert(dataset.inputs, place, new_points, axis=0),
        targets=np.insert(dataset.targets, place, new_targets[:, None], axis=0),
        timeline=_with_points(dataset.timeline, len(new_points)),
    )


def move_point(dataset: Dataset, row: int, point: ArrayLike, target: float | None = None) -> Dataset:
    """Move a point. On a one-input plot its height is its target, so that can change too."""
    inputs, targets = dataset.inputs.copy(), dataset.targets.copy()
    inputs[row] = _coordinates(dataset, point)[0]
    if target is not None:
        targets[row] = _finite(target)
    schema = _with_classes(dataset.schema, targets[[row]])
    return replace(_own(dataset), schema=schema, inputs=inputs, targets=targets)


def erase_points(dataset: Dataset, rows: ArrayLike) -> Dataset:
    """Erase rows by their numbers. Classes stay, even empty ones, so that the outputs keep their meaning."""
    kept = np.ones(len(dataset), bool)
    kept[np.asarray(rows, np.intp)] = False
    if kept.all():
        return dataset
    test_rows = int(kept[len(dataset) - dataset.test_rows :].sum())
    timeline = dataset.timeline
    return replace(
        _own(dataset),
        inputs=dataset.inputs[kept],
        targets=dataset.targets[kept],
        test_rows=test_rows,
        timeline=timeline and replace(timeline, times=timeline.times[kept[: len(timeline.times)]]),
    )


def _with_points(timeline: Timeline | None, count: int) -> Timeline | None:
    """The timeline with painted points, which count as the oldest so that they are trained on."""
    if timeline is None or not len(timeline.times):
        return None
    return replace(timeline, times=np.r_[timeline.times, [timeline.times.min()] * count])


def _own(dataset: Dataset) -> Dataset:
    if not dataset.schema.input.can_be_painted:
        raise PlaygroundError(tr("Only data sets of points can be painted on."))
    name = tr("{name}, edited").format(name=dataset.title) if dataset.builtin else dataset.name
    return replace(dataset, name=name, builtin=None, generated=None)


def _coordinates(dataset: Dataset, points: ArrayLike) -> Floats:
    return _finite(points).reshape(-1, _own(dataset).inputs.shape[1])


def _finite(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, float)
    if not np.isfinite(numbers).all():
        raise PlaygroundError(tr("A point's position and value must be finite numbers."))
    return numbers


def _with_classes(schema: Schema, targets: Floats) -> Schema:
    """The schema, with a letter or the next number for each class that the targets need and it lacks."""
    if not schema.classes:
        return schema
    allowed = max(MAX_PAINTED_CLASSES, len(schema.classes))
    if not np.isin(targets, np.arange(allowed)).all():
        raise PlaygroundError(tr("Points can be painted in up to {limit} classes.").format(limit=allowed))
    missing = int(targets.max(initial=0)) + 1 - len(schema.classes)
    if missing <= 0:
        return schema
    labels = schema.output.typed_classes
    numbers = [label for label in labels if isinstance(label, int | float) and math.isfinite(label)]
    names = (
        map(str, count(int(max(numbers)) + 1))
        if numbers and schema.output.label_type != "boolean"
        else ascii_uppercase
    )
    unused = (name for name in names if name not in schema.classes)
    return schema.with_classes((*schema.classes, *islice(unused, missing)))
