"""What a model's file leaves open: the greys that it expects, and the data to go with it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.images.photos import as_photos
from nnplayground.data.images.sizes import drawn_for, resized
from nnplayground.data.prepared import PreparedData
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.specs import Scaling, Schema
from nnplayground.editing import edits
from nnplayground.engine.inference import predict
from nnplayground.state.checkpoint import Checkpoint, Project


@dataclass(frozen=True)
class Opened:
    project: Project
    notes: tuple[str, ...] = ()  # what an import guessed or changed


class Greys(NamedTuple):
    title: str
    ends: tuple[float, float]  # paper and ink, or black and white


MNIST_MEAN, MNIST_SPREAD = 0.1307, 0.3081
GREYS = {
    "0-1": Greys("0…1", (0, 1)),
    "0-255": Greys("0…255", (0, 255)),
    "standardised": Greys(
        N_("standardised as MNIST"), (-MNIST_MEAN / MNIST_SPREAD, (1 - MNIST_MEAN) / MNIST_SPREAD)
    ),
    "centred": Greys("−1…1", (-1, 1)),
    "0-16": Greys("0…16", (0, 16)),  # scikit-learn's digits, of 8×8
    "1-0": Greys("1…0", (1, 0)),
    "255-0": Greys("255…0", (255, 0)),
}
TRIED_DIGITS = 200
READS_DIGITS = 0.5  # the least share that a digit reader gets right
CLOSE = 0.05  # about the sampling error. Greys within this of the best are told apart by their loss


class Trial(NamedTuple):
    """How a network did on the shipped digits."""

    greys: str | None  # None for those that it had
    accuracy: float
    loss: float


def has_unstated_greys(now: Checkpoint) -> bool:
    return now.schema.scaling is not None and now.schema.input.picture is not None


def with_greys(now: Checkpoint, name: str) -> Checkpoint:
    """The same weights, given pictures in other greys."""
    if name not in GREYS:
        text = tr("There is no {setting} “{value}”. Choose from {choices}.")
        raise PlaygroundError(text.format(setting=tr("scale of greys"), value=name, choices=", ".join(GREYS)))
    if not has_unstated_greys(now):
        raise PlaygroundError(tr("Only an imported network for pictures has a scale of greys to choose."))
    schema = replace(now.schema, input=replace(now.schema.picture, pixel_range=GREYS[name].ends))
    if (data := now.data) is None:
        return replace(now, described=schema)
    own = None if data.own is None else replace(data.own, schema=schema)
    data = replace(data, dataset=replace(data.dataset, schema=schema), own=own)
    return edits.with_data(now, data, keep_run=True)


def trial(now: Checkpoint, greys: str | None = None) -> Trial:
    """Scores a network for drawings on some of the shipped test digits."""
    now, digits = now if greys is None else with_greys(now, greys), load_builtin("digits")
    rows = np.linspace(len(digits) - digits.test_rows, len(digits) - 1, TRIED_DIGITS, dtype=np.intp)
    outputs = predict(now.network, now.encoder.encode(resized(digits.inputs[rows], now.schema.picture)))
    right = np.nan_to_num(outputs[np.arange(len(rows)), digits.labels[rows]])
    accuracy = np.mean(outputs.argmax(axis=1) == digits.labels[rows])
    return Trial(greys, float(accuracy), float(-np.log(right.clip(1e-30, 1)).mean()))


def best_greys(now: Checkpoint) -> Trial:
    """The best of the usual greys. Dark ink on light paper is tried only if none of those works.

    A network of ReLUs reads greys that are far too large nearly as well, but is then sure of its mistakes.
    """
    usual = ["0-1", "0-255", "standardised", "centred", *["0-16"] * (now.schema.picture.width == 8)]
    trials = [trial(now, name) for name in usual]
    if max(each.accuracy for each in trials) < READS_DIGITS:
        trials += [trial(now, name) for name in ("1-0", "255-0")]
    most = max(each.accuracy for each in trials)
    return min((each for each in trials if each.accuracy >= most - CLOSE), key=lambda each: each.loss)


def on_digits(now: Checkpoint) -> Checkpoint:
    """A digit reader with the shipped digits as its data."""
    digits = drawn_for(now.schema, load_builtin("digits"))
    output = replace(digits.schema.output, label_type=now.schema.output.label_type)
    digits = replace(digits, schema=replace(digits.schema, output=output))
    return Checkpoint(now.network, now.settings, PreparedData(digits))


def fits(now: Checkpoint, schema: Schema) -> bool:
    """Whether that data's rows can go to an imported network as its source's did."""
    own = now.schema
    if own.scaling is None:
        return False
    if own.input.picture and schema.input.picture:
        return True
    alike = bool(own.input.series) == bool(schema.input.series) and not schema.input.text
    is_new = _takes_any_columns(now) or own.column_names == schema.column_names
    return alike and is_new and own.input.size == schema.input.size


def _takes_any_columns(now: Checkpoint) -> bool:
    """Whether no table has named its inputs yet. The shipped digits name no pixel."""
    return now.data is None or now.schema.input.picture is not None


def options_to_fit(now: Checkpoint, schema: Schema, options: ReadOptions) -> ReadOptions | None:
    """Options that read a table as all numbers, if that would make it fit an import and the guesses did not.

    They leave out a constant column, for one, but the network has an input for it.
    """
    if not _takes_any_columns(now) or now.schema.scaling is None or options.roles or fits(now, schema):
        return None
    places = [at for at in range(schema.source_columns or 0) if at not in schema.target_positions]
    if len(places) != now.schema.input.size or any(
        each.categories and not each.format for each in schema.features
    ):
        return None
    return replace(options, roles={str(at + 1): "number" for at in places})


def fitted(now: Checkpoint, dataset: Dataset) -> Dataset:
    """Data that `fits`, in the network's order of columns and classes, and with its size and scaling."""
    own, spec = now.schema, dataset.schema.input
    assert own.scaling is not None
    if own.input.can_be_drawn and spec.can_be_drawn:
        dataset = drawn_for(own, dataset)
    elif own.input.picture and spec.picture:
        dataset = _as_photos_for(own, dataset)
    elif own.input.picture:
        inputs = own.from_source(dataset.inputs).clip(-1, 1).astype(np.float32)
        dataset = replace(dataset, inputs=inputs, schema=replace(dataset.schema, input=own.input))
    elif sorted(spec.column_names) == sorted(own.column_names):
        dataset = _with_column_order(own, dataset)
    scaling = own.scaling
    if dataset.schema.classes or len(dataset.schema.targets) != len(own.targets):
        scaling = replace(scaling, target_centre=(0.0,), target_spread=(1.0,))
    # Where the file scales nothing, the usual switch for scaling stays the user's.
    is_plain = scaling == Scaling() and not own.input.picture
    schema = replace(dataset.schema, scaling=None if is_plain else scaling)
    if schema.classes and schema.classes != own.classes and set(schema.classes) <= set(own.classes):
        places = np.array([own.classes.index(name) for name in schema.classes], float)
        return replace(dataset, schema=schema.with_classes(own.classes), targets=places[dataset.labels])
    return replace(dataset, schema=schema)


def _as_photos_for(own: Schema, dataset: Dataset) -> Dataset:
    old, (height, width, channels) = dataset.schema.picture, own.picture.shape
    spec = replace(old, height=height, width=width, channels=channels, features=(), pixel_range=(-1, 1))
    images = dataset.inputs.reshape(-1, *old.shape[: 2 if old.channels == 1 else 3])
    inputs = dataset.inputs if old.shape == spec.shape else as_photos(images, spec)
    spec = own.picture if old.can_be_drawn else replace(spec, pixel_range=own.picture.pixel_range)
    schema = replace(dataset.schema, input=spec, drawings=False)
    return replace(dataset, schema=schema, inputs=inputs, builtin=None)


def _with_column_order(own: Schema, dataset: Dataset) -> Dataset:
    schema = dataset.schema
    if schema.column_names == own.column_names:
        return dataset
    known = {feature.name: feature for feature in schema.features}
    features = tuple(replace(known.get(each.name, each), categories=each.categories) for each in own.features)
    columns = [schema.column_names.index(name) for name in own.column_names]
    return replace(dataset, schema=schema.with_features(features), inputs=dataset.inputs[:, columns])
