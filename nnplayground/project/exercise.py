"""A textbook exercise: a typed table as data, and typed matrices as weights."""

from dataclasses import replace

import numpy as np

from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Split
from nnplayground.engine.editing.architecture_edits import replace_layer
from nnplayground.engine.settings import TEXTBOOK
from nnplayground.project import edits, recipes
from nnplayground.project.checkpoint import Checkpoint

CAUTIOUS_RATE = 0.01  # for an unbounded output, which unscaled numbers would send flying


def with_typed_table(now: Checkpoint, dataset: Dataset, as_textbook: bool) -> Checkpoint:
    """`as_textbook` takes all rows in order and unscaled, one at a time, by plain gradient descent."""
    if not as_textbook:
        return recipes.switched_to(now, dataset)
    changed = _with_rows(now, PreparedData(dataset, Split(test=0.0), scaled=False), keep_run=False)
    rate = TEXTBOOK.learning_rate if changed.network.activation(-1).finite_bounds else CAUTIOUS_RATE
    settings = replace(TEXTBOOK, loss=changed.settings.loss, learning_rate=rate, seed=now.settings.seed)
    return replace(changed, settings=settings)


def with_edited_table(now: Checkpoint, dataset: Dataset) -> Checkpoint:
    """The settings stay, and the run goes on if only rows have changed."""
    old = now.data or PreparedData(dataset)
    changed = _with_rows(now, replace(old, dataset=dataset), keep_run=old.schema == dataset.schema)
    output_stays = changed.network.layers[-1].activation == now.network.layers[-1].activation
    return replace(changed, settings=now.settings) if output_stays else changed


def _with_rows(now: Checkpoint, data: PreparedData, keep_run: bool) -> Checkpoint:
    """The output activation, which an exercise prescribes, stays if it can give the targets."""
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
