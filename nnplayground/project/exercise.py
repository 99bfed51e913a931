"""A textbook exercise: a typed table as data, and typed matrices as weights."""

from dataclasses import replace

import numpy as np

from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Classes, Schema
from nnplayground.data.splitting import Split
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import replace_layer
from nnplayground.engine.settings import TEXTBOOK
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Checkpoint

CAUTIOUS_RATE = 0.01  # for an unbounded output, which unscaled numbers would send flying


def with_typed_table(now: Checkpoint, dataset: Dataset, as_textbook: bool) -> Checkpoint:
    """The network on a typed table. `as_textbook` takes all rows in order and unscaled, one at a time."""
    if not as_textbook:
        return recipes.switched_to(now, dataset)
    changed = _with_rows(now, PreparedData(dataset, Split(test=0.0), scaled=False), keep_run=False)
    rate = TEXTBOOK.learning_rate if changed.network.activation(-1).finite_bounds else CAUTIOUS_RATE
    settings = replace(TEXTBOOK, loss=changed.settings.loss, learning_rate=rate, seed=now.settings.seed)
    return replace(changed, settings=settings)


def with_edited_table(now: Checkpoint, dataset: Dataset) -> Checkpoint:
    """The checkpoint on an edited table. The settings stay, and the run goes on if only rows changed."""
    old = now.data or PreparedData(dataset)
    dataset = _with_classes_of(old.schema, dataset)
    changed = _with_rows(now, replace(old, dataset=dataset), keep_run=old.schema == dataset.schema)
    output_stays = changed.network.layers[-1].activation == now.network.layers[-1].activation
    return replace(changed, settings=now.settings) if output_stays else changed


def _with_classes_of(old: Schema, dataset: Dataset) -> Dataset:
    """Restores the classes' type, spelling and order: the editor reads 01 and 1.0 as 1, and sorts anew."""
    if not dataset.schema.classes:
        return dataset
    spelled = {_number_or_text(name): name for name in old.classes}
    names = tuple(spelled.get(_number_or_text(name), name) for name in dataset.schema.classes)
    if len(set(names)) < len(names):  # among words, 01 and 1 are two classes
        names = dataset.schema.classes
    classes = old.classes if set(names) == set(old.classes) else names
    targets = np.array([classes.index(name) for name in names], float)[dataset.targets.astype(np.intp)]
    schema = replace(dataset.schema, output=Classes(dataset.schema.targets, classes, old.output.label_type))
    return replace(dataset, schema=schema, targets=targets)


def _number_or_text(name: str) -> float | str:
    try:
        return float(name.replace("−", "-"))
    except ValueError:
        return name


def _with_rows(now: Checkpoint, data: PreparedData, keep_run: bool) -> Checkpoint:
    """The checkpoint on that data, keeping an exercise's output activation if it can give the targets."""
    changed, wanted = edits.with_data(now, data, keep_run), now.network.activation(-1)
    architecture = changed.network.architecture
    outputs = architecture.layers[-1].size
    targets = data.encoder.encode_targets(data.dataset.targets, outputs)
    reaches = wanted.bounds[0] <= targets.min() and targets.max() <= wanted.bounds[1]
    if data.schema.classes:
        reaches = wanted.jumps and outputs == 1
    elif not wanted.elementwise:
        reaches = reaches and outputs > 1 and np.allclose(targets.sum(axis=1), 1)
    if not reaches:
        return changed
    output = replace(architecture.layers[-1], activation=wanted.name)
    architecture = replace_layer(architecture, architecture.output, output)
    return replace(changed, network=replace(changed.network, architecture=architecture))
