"""From names, files and options to a checkpoint that is ready to train."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.fasta_folders import is_picture_folder
from nnplayground.data.images import drawings
from nnplayground.data.images.folders import read_folder
from nnplayground.data.images.picture_files import is_picture, refuse_phone_photo
from nnplayground.data.prepared import PreparedData
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.series import longest_window, with_window
from nnplayground.data.specs import InputKind, Schema
from nnplayground.data.splitting import USUAL_VALIDATION, Split
from nnplayground.data.typed import can_be_typed
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer, output_layer, usual_loss
from nnplayground.editing.architecture_edits import with_layers
from nnplayground.engine import layers
from nnplayground.engine.activations import activation_named
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import FULL_BATCH, SETTINGS, Settings
from nnplayground.project import imported, own_drawings, text_recipes
from nnplayground.project.data_options import DATA_OPTIONS, with_data_options
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.nnp.reader import open_project
from nnplayground.state.checkpoint import Checkpoint, Project

# Where no model is named: hidden sizes, their activation, and the settings, for each kind of data.
# A user's own table gets `_table_starter` instead.
STARTERS: dict[InputKind, tuple[tuple[int, ...], str, Settings]] = {
    "gate": ((4,), "tanh", Settings(learning_rate=0.05, batch_size=FULL_BATCH, epochs=500)),
    "points": ((8, 8), "tanh", Settings(learning_rate=0.01, batch_size=20, epochs=300)),
    "drawing": ((128, 64), "relu", Settings(learning_rate=0.002, batch_size=64, epochs=30)),
    "table": ((32,), "tanh", Settings(learning_rate=0.005, epochs=300, patience=30)),
    # Series are short, so the weights are kept small, and no late values are lost to validation.
    "series": (
        (16,),
        "relu",
        Settings(learning_rate=0.01, epochs=150, weight_decay=0.05, schedule="cosine", schedule_epochs=150),
    ),
}
STARTERS |= {"picture": STARTERS["drawing"], "numbers": STARTERS["table"]}
PHOTO_SAMPLES = 1_000_000
SEQUENCE_LETTERS = 8_000_000
STARTER_SAMPLES = 2_000_000


def open_model(model: str) -> Project:
    """Opens an example by its name, or a .nnp file."""
    if model in EXAMPLES:
        return EXAMPLES[model].open()
    if not os.access(model, os.F_OK):
        raise PlaygroundError(
            tr("There is no file or example called “{name}”. The examples are {examples}.").format(
                name=model, examples=", ".join(EXAMPLES)
            )
        )
    return open_project(Path(model))


def open_dataset(
    source: str,
    target: str | Sequence[str] | None = None,
    report: Callable[[float], object] = lambda done: None,
    sheet: str | None = None,
    options: ReadOptions = GUESS,
    expects_text: bool = False,
) -> Dataset:
    """Loads a built-in set, a file, or a folder with one subfolder of pictures for each class."""
    built_in = source in CATALOGUE and not Path(source).is_file()
    for_pictures = ReadOptions(options.read_as and options.pictures, image_size=options.image_size)
    if built_in and options.pictures:
        message = tr("“{name}” is built in, so it cannot be read as other pictures or at another size.")
        raise PlaygroundError(message.format(name=source))
    if (built_in and options != GUESS) or (is_picture_folder(Path(source)) and options != for_pictures):
        raise PlaygroundError(tr("The options for reading apply only to a file with a table."))
    if built_in:
        if target is not None:
            raise PlaygroundError(
                tr("“{name}” is built in and has its own target; leave the target out.").format(name=source)
            )
        if sheet is not None:
            raise PlaygroundError(tr("“{name}” is built in, so it has no sheets.").format(name=source))
        return load_builtin(source, report=report)
    if not os.access(source, os.F_OK):
        raise PlaygroundError(
            tr("There is no file or data set called “{name}”. The built-in sets are {sets}.").format(
                name=source, sets=", ".join(CATALOGUE)
            )
        )
    if is_picture_folder(Path(source)):
        if target is not None or sheet is not None:
            raise PlaygroundError(tr("A folder's subfolders are its classes, so it has no target or sheet."))
        return read_folder(Path(source), report, options)
    if is_picture(Path(source)):
        with suppress(OSError), Path(source).open("rb") as file:
            refuse_phone_photo(Path(source).name, file.read(12))  # a folder of those would be no use
        raise PlaygroundError(
            tr("One picture is not a data set. Give a folder with a subfolder of pictures for each class.")
        )
    from nnplayground.data.files import load_file  # slow to import, and most starts do without it

    return load_file(Path(source), target, report, sheet, options, expects_text)


def starter(
    dataset: Dataset, options: Mapping[str, Any] | None = None, test: float = Split.test
) -> Checkpoint:
    """A sensible first network for that data.

    `options` are those that `restarted` is going to apply. A table's other settings are chosen to suit them.
    `test` is the share of the rows to hold out. Text and own drawings have their own.
    """
    if dataset.schema.drawings:
        return within_samples(own_drawings.start(PreparedData(dataset)), own_drawings.MOST_SAMPLES)
    if dataset.schema.input.text:
        has_hidden = (options or {}).get("hidden") is not None
        return (text_recipes.next_letter if has_hidden else text_recipes.transformer)(dataset)
    split = Split(test, ordered=dataset.is_in_time_order, own_stream=not dataset.builtin)
    if dataset.schema.input.kind == "table" and not dataset.builtin:  # lessons rely on those recipes
        return _table_starter(PreparedData(dataset, split), options or {})
    if dataset.schema.input.kind == "picture" and not dataset.schema.reconstructs:
        return _photo_starter(PreparedData(dataset, split), options or {})
    if dataset.schema.input.sequence:
        return _sequence_starter(PreparedData(dataset, split), options or {})
    sizes, usual, settings = _starter_for(dataset)
    data = PreparedData(dataset, replace(split, validation=USUAL_VALIDATION if settings.patience else 0.0))
    return _dense_network(data, sizes, usual, settings)


def _table_starter(data: PreparedData, options: Mapping[str, Any]) -> Checkpoint:
    """The recipe for a user's table. tests/benchmarks/default_recipe.py measures it.

    The L1 penalty mutes useless columns and curbs overfitting, so no rows are spent on early stopping. The
    more rows, the less of it is needed. Only hidden leaky ReLUs get it: it kills plain ones, flattens
    logistic ones, and would make a linear fit inexact.
    """
    rows, usual = len(data.rows["train"]), "leaky-relu"
    hidden, activation = options.get("hidden"), activation_named(options.get("activation") or usual)
    penalised = activation.name == usual and (hidden is None or len(hidden) > 0)
    settings = Settings(
        learning_rate=0.02,
        batch_size=min(max(math.ceil(rows / 16), 16), 128),
        epochs=50,
        l1=float(f"{2 / (rows + 300):.2g}") if penalised else 0.0,
        schedule="cosine",
    )
    start = _dense_network(data, (64, 64), usual, settings)
    epochs = options.get("epochs") or start.settings.epochs
    return replace(start, settings=replace(start.settings, schedule_epochs=epochs))


def _photo_starter(data: PreparedData, options: Mapping[str, Any]) -> Checkpoint:
    """The recipe for photos: convolutions, each pooled, until the maps are at most 7 pixels wide."""
    picture, rows = data.schema.picture, len(data.rows["train"])
    halvings = max(min(picture.height, picture.width).bit_length() - 3, 0)
    plan = [input_layer(data)]
    for maps in (16, 32, 48, 48)[:halvings]:
        plan += [layers.convolution(maps), layers.max_pool()]
    plan += [layers.dense(64, "relu"), output_layer(data.schema)]
    epochs = options.get("epochs") or min(max(PHOTO_SAMPLES // max(rows, 1), 3), 40)
    settings = Settings(
        usual_loss(data.schema),
        "adamw",
        0.002,
        batch_size=min(max(math.ceil(rows / 32), 8), 64),
        epochs=epochs,
        weight_decay=0.05,
        jitter=1.0,
        schedule="cosine",
        schedule_epochs=epochs,
    )
    return edits.fresh(Architecture.of(plan), settings, data)


def _sequence_starter(data: PreparedData, options: Mapping[str, Any]) -> Checkpoint:
    """The recipe for sequences. Pooling leaves four stretches, so it knows roughly where a motif lies."""
    length, rows = data.schema.input.size, len(data.rows["train"])
    plan = [input_layer(data), layers.embedding(8)]
    plan += [layers.sequence_convolution(32, kernel=min(11, length | 1))]
    plan += [layers.sequence_max_pool(length // 4)] * (length >= 8)
    plan += [layers.dense(32, "relu"), output_layer(data.schema)]
    epochs = options.get("epochs") or min(max(SEQUENCE_LETTERS // max(rows * length, 1), 3), 40)
    settings = Settings(
        usual_loss(data.schema),
        "adamw",
        0.01,
        batch_size=min(max(math.ceil(rows / 32), 8), 64),
        epochs=epochs,
        weight_decay=0.1,  # more loses rare classes: tests/benchmarks/sequences.py compares
        dropout=0.2,
        schedule="cosine",
        schedule_epochs=epochs,
    )
    return edits.fresh(Architecture.of(plan), settings, data)


def _dense_network(
    data: PreparedData, sizes: Sequence[int], activation: str, settings: Settings
) -> Checkpoint:
    hidden = [layers.dense(size, activation) for size in sizes]
    architecture = Architecture.of([input_layer(data), *hidden, output_layer(data.schema)])
    start = edits.fresh(architecture, replace(settings, loss=usual_loss(data.schema)), data)
    return within_samples(start, STARTER_SAMPLES)


def _starter_for(dataset: Dataset) -> tuple[tuple[int, ...], str, Settings]:
    return STARTERS[dataset.schema.input.kind]


def blank(inputs: int = 2, hidden: Sequence[int] = (3,), outputs: int = 1) -> Checkpoint:
    """A network without data."""
    plan = [layers.inputs(inputs), *map(layers.dense, hidden), layers.dense(outputs, "logistic")]
    return edits.fresh(Architecture.of(plan), STARTERS["points"][2], None)


def within_samples(start: Checkpoint, most_samples: int | None) -> Checkpoint:
    """The recipe with fewer epochs, if it would otherwise go through more than `most_samples`."""
    rows = 0 if start.data is None else len(start.data.rows["train"])
    if most_samples is None or start.settings.epochs * rows <= most_samples:
        return start
    epochs = max(3, most_samples // rows)
    return replace(start, settings=replace(start.settings, epochs=epochs, schedule_epochs=epochs))


def needs_new_network(old: Schema, new: Schema) -> bool:
    """Whether no layer suits both: networks for text and for sequences suit only their own kind."""
    return old.input.kind != new.input.kind and bool(old.input.letters or new.input.letters)


def on_dataset(now: Checkpoint, dataset: Dataset) -> Checkpoint:
    """The same network and way of splitting, on other data. An autoencoder stays one on other images.

    Between text, sequences and other data, the data's own first network takes over.
    """
    if needs_new_network(now.schema, dataset.schema):
        return starter(dataset)
    if dataset.schema.input.text:
        return text_recipes.on_text(now, dataset)
    old = now.data or PreparedData(dataset)
    if imported.fits(now, dataset.schema):
        dataset = imported.fitted(now, dataset)
        if now.data is None:  # the weights go on getting what they were trained on
            extras = tuple(feature.name for feature in now.encoder.extras)
            old = PreparedData(dataset, extras=extras, scaled=dataset.schema.scaling is not None)
            if len(dataset.schema.targets) == len(now.schema.targets) and not now.schema.classes:
                now = replace(
                    now,
                    described=replace(
                        now.schema, output=replace(now.schema.output, names=dataset.schema.targets)
                    ),
                )
    if now.data is None or (old.dataset.name, old.dataset.timeline) != (dataset.name, dataset.timeline):
        split = replace(old.split, ordered=dataset.is_in_time_order, own_stream=not dataset.builtin)
        old = replace(old, split=split)
    if (series := now.schema.input.series) and dataset.schema.input.series and dataset.timeline:
        dataset = with_window(dataset, min(series.window, longest_window(len(dataset.timeline.times))))
    if old.schema.drawings and not old.split.test:  # its drawings were put aside for testing one by one
        old = replace(old, split=replace(old.split, test=Split().test))
    if old.schema.drawings and dataset.schema.drawings and not len(old.dataset):
        return own_drawings.with_collection(
            now, drawings.without_test_leaks(old, PreparedData(dataset, old.split))
        )
    if old.schema.reconstructs and dataset.schema.input.picture:
        dataset = dataset.for_autoencoder
    alike = old.schema.input.can_be_drawn and old.schema.takes_rows_of(dataset.schema)
    scaled = old.scaled or old.schema.column_names != dataset.schema.column_names
    data = PreparedData(dataset, old.split, old.extras, old.own if alike else None, scaled)
    return edits.with_data(now, drawings.without_test_leaks(old, data))


def switched_to(now: Checkpoint, dataset: Dataset) -> Checkpoint:
    """The network on other data, like `on_dataset` but with settings that suit the window's switch.

    A rate that suited two inputs would saturate 256.
    """
    if now.schema.input.letters or dataset.schema.input.letters:
        return on_dataset(now, dataset)
    if now.data is not None and can_be_typed(now.data.dataset) and not now.settings.shuffles:
        # An exercise's conventions would leave real data unshuffled and untested.
        data = replace(now.data, split=Split(), scaled=True)
        now = replace(now, data=data, settings=replace(now.settings, row_order="shuffled"))
    changed, usual = on_dataset(now, dataset), _starter_for(dataset)[2]
    grown = changed.network.input_count >= 10 * now.network.input_count
    most = (
        usual.learning_rate
        * OPTIMIZERS[now.settings.optimizer].usual_rate
        / OPTIMIZERS[usual.optimizer].usual_rate
    )
    if not grown or changed.settings.learning_rate <= most:
        return changed
    return edits.with_settings(changed, learning_rate=float(f"{most:.2g}"))


def with_scaling(now: Checkpoint, scaled: bool) -> Checkpoint:
    """The run with its data scaled or not. Data that is never scaled stays as it is."""
    data = now.require_data()
    if not data.can_be_scaled or data.scaled == scaled:
        return now
    return edits.with_data(now, replace(data, scaled=scaled), keep_run=True)


def check_options(
    hidden: Sequence[int] | None = None, activation: str | None = None, **settings: Any
) -> None:
    """Refuse what no data could make work, before any is read."""
    _adjusted_architecture(blank(1).network.architecture, hidden, activation)
    Settings(**_given({name: value for name, value in settings.items() if name not in DATA_OPTIONS}))


def adjusted(
    now: Checkpoint,
    hidden: Sequence[int] | None = None,
    activation: str | None = None,
    plain_swap: bool = False,
    **settings: Any,
) -> Checkpoint:
    """Apply the options that were given, keeping what was learned. None leaves a thing as it is."""
    now = with_data_options(now, **{name: settings.pop(name, None) for name in DATA_OPTIONS})
    architecture = _adjusted_architecture(now.network.architecture, hidden, activation)
    if architecture != now.network.architecture:
        now = edits.with_architecture(now, architecture, plain_swap)
    changes = _given(settings)
    optimizer = OPTIMIZERS.get(changes.get("optimizer", ""))
    if optimizer and optimizer.usual_rate != OPTIMIZERS[now.settings.optimizer].usual_rate:
        changes.setdefault("learning_rate", optimizer.usual_rate)
    if changes.get("jitter") and now.data is not None and not now.schema.input.picture:
        raise PlaygroundError(tr("Jitter distorts pictures, and this data has none. Leave jitter out."))
    if changes.get("loss") not in (None, usual_loss(now.schema)) and now.schema.input.text:
        raise PlaygroundError(tr("Text is always learned by cross-entropy. Leave the loss out."))
    if changes.get("balance") and now.schema.input.text:
        raise PlaygroundError(
            tr("Balancing would make rare letters as likely as common ones. Leave balance out.")
        )
    if changes.get("balance") and now.data is not None and not now.schema.classes:
        text = tr("Balancing weighs classes, but “{target}” is a number to predict. Leave balance out.")
        raise PlaygroundError(text.format(target=now.shown_schema.target))
    now = edits.with_settings(now, **changes)
    spent = now.progress.rate.schedule_passed(now.settings, now.epochs) == 1
    if (
        spent
        and "learning_rate" in changes
        and "schedule" not in changes
        and now.rate != changes["learning_rate"]
    ):
        now = edits.with_rate(now, changes["learning_rate"])  # even the one that the schedule began at
    if changes.get("patience") and now.data is not None and not len(now.data.rows["validation"]):
        raise PlaygroundError(tr("Early stopping watches validation rows, and this data has none to spare."))
    return now


def restarted(
    now: Checkpoint, hidden: Sequence[int] | None = None, activation: str | None = None, **settings: Any
) -> Checkpoint:
    """Like `adjusted`, but from fresh weights, so that no time goes into fitting the old ones."""
    if now.schema.input.text and now.settings.schedule_epochs == now.settings.epochs:
        settings["schedule_epochs"] = settings.get("schedule_epochs") or settings.get("epochs") or None
    architecture = _adjusted_architecture(now.network.architecture, hidden, activation)
    if architecture.connections == now.network.architecture.connections:
        now = replace(now, network=replace(now.network, architecture=architecture))  # cut links stay cut
    else:
        now = replace(edits.fresh(architecture, now.settings, now.data), described=now.described)
    return edits.reset(adjusted(now, **settings))


def check_trainable(now: Checkpoint) -> None:
    """Refuse a run that could only waste time. The window lets it run, to show what goes wrong."""
    schema, network = now.require_data().shown_schema, now.network
    chances = targets_are_chances(now)
    yes_or_no = chances and bool(np.isin(now.require_data().dataset.targets, (0, 1)).all())
    if not (schema.classes or chances) and LOSSES[now.settings.loss].needs_probabilities:
        raise PlaygroundError(
            tr(
                "Cross-entropy compares chances of classes, but “{target}” is a number to predict. "
                "Use squared-error."
            ).format(target=schema.target)
        )
    if not (schema.classes or yes_or_no) and network.layers[-1].activation == "step":
        raise PlaygroundError(
            tr("A step output says only 0 or 1, but “{target}” is a number to predict.").format(
                target=schema.target
            )
        )
    if not network.is_perceptron and any(layer.activation == "step" for layer in network.layers):
        raise PlaygroundError(
            tr(
                "A step has slope 0 everywhere, so no gradient passes through it and the layers up to it "
                "cannot learn. Use logistic or tanh, or no hidden layers for the perceptron rule."
            )
        )


def targets_are_chances(now: Checkpoint) -> bool:
    """Whether numeric targets reach the network as chances that its outputs can give."""
    data, output = now.require_data(), now.network.activation(-1)
    if data.schema.classes or data.encoder.scales_targets or not output.gives_probabilities:
        return False
    targets = data.dataset.targets
    return bool(0 <= targets.min() <= targets.max() <= 1) and (
        output.elementwise or np.allclose(targets.sum(axis=1), 1)
    )


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    if unknown := [name for name in settings if name not in SETTINGS]:
        raise PlaygroundError(
            tr("There is no setting “{name}”. Choose from {settings}.").format(
                name=unknown[0], settings=", ".join(SETTINGS)
            )
        )
    return {name: value for name, value in settings.items() if value is not None}


def _adjusted_architecture(
    architecture: Architecture, hidden: Sequence[int] | None, activation: str | None
) -> Architecture:
    start = 2 if architecture.letters else 1  # an embedding stays
    first, (*middle, last) = architecture.layers[:start], architecture.layers[start:]
    if hidden is not None:
        _check_hidden(hidden)
        if last.kind == "per-position":
            raise PlaygroundError(
                tr("A transformer has blocks. For plain hidden layers, start from “next-letter”.")
            )
        usual = next((layer.activation for layer in reversed(middle) if layer.neurons), "tanh")
        plain = [layer for layer in middle if layer.kind == "dense"]
        middle = [layer.resized(size) for layer, size in zip(plain, hidden, strict=False)]
        middle += [layers.dense(size, usual) for size in hidden[len(middle) :]]
    if activation is not None:
        name = activation_named(activation).name
        # A transformer's linear layers write to its residual stream, and stay linear.
        bends = [
            bool(each.neurons) and (last.kind != "per-position" or each.activation != "linear")
            for each in middle
        ]
        middle = [
            replace(each, activation=name) if bent else each for each, bent in zip(middle, bends, strict=True)
        ]
        if not middle and name == "step":
            last = replace(last, activation=name)  # the classic perceptron
    return with_layers(architecture, [*first, *middle, last])


def _check_hidden(sizes: Sequence[int]) -> None:
    """Checks the sizes before layers are made, because even their lists of neurons can be too large."""
    if not isinstance(sizes, Sequence) or not all(isinstance(size, Integral) for size in sizes):
        raise PlaygroundError(
            tr("Give the hidden layers as a list of sizes, such as [12, 8], not {sizes!r}.").format(
                sizes=sizes
            )
        )
    if len(sizes) > limits.MAX_HIDDEN_LAYERS:
        raise PlaygroundError(
            tr("A network can have at most {limit} hidden layers.").format(limit=limits.MAX_HIDDEN_LAYERS)
        )
    if sum(before * after for before, after in pairwise(sizes)) > limits.MAX_PARAMETERS:
        raise PlaygroundError(
            tr("Those layers would pass the limit of {limit:,} parameters.").format(
                limit=limits.MAX_PARAMETERS
            )
        )
