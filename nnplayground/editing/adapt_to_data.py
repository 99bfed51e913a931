"""The input layer, output layer and loss that a data set calls for."""

from dataclasses import replace

from nnplayground.data.encoding import EXTRA_FEATURES, ExtraFeature
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Schema
from nnplayground.editing.architecture_edits import with_fitting_layers
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import Layer
from nnplayground.state.checkpoint import Checkpoint


def input_layer(data: PreparedData) -> Layer:
    return input_layer_for(data.schema, data.encoder.extras)


def input_layer_for(schema: Schema, extras: tuple[ExtraFeature, ...] = ()) -> Layer:
    if picture := schema.input.picture:
        return layers.image_input(*picture.shape)
    if letters := schema.input.letters:
        return layers.letter_input(letters.window, len(letters.alphabet))
    columns = schema.input.size
    if schema.input.series:  # a value's id is its age, so it keeps its weights in a window of any length
        return Layer("input", tuple(reversed(range(columns))))
    # Each extra feature always has the same id, so ticking one leaves the others' weights alone.
    ids = (columns + list(EXTRA_FEATURES).index(feature.name) for feature in extras)
    return Layer("input", (*layers.inputs(columns).neurons, *ids))


def output_layer(schema: Schema) -> Layer:
    if schema.input.text and schema.input.text.every_position:
        return layers.per_position(len(schema.classes), "softmax")
    if schema.output.task == "multiclass":
        return layers.dense(len(schema.classes), "softmax")
    return layers.dense(len(schema.targets), "logistic" if schema.output.task == "binary" else "linear")


def usual_loss(schema: Schema) -> str:
    return "cross-entropy" if schema.classes else "squared-error"


def fitted_to(now: Checkpoint, data: PreparedData) -> tuple[Architecture, str]:
    """The present architecture and loss, changed no more than the data needs.

    An end layer that gets a new id gets fresh weights.
    """
    first, *hidden, last = now.network.layers
    old = now.schema if now.is_described else None
    schema = data.schema

    wanted = input_layer(data)
    if first.letters and wanted.letters:
        wanted = replace(first, width=wanted.width)
    old_columns = now.network.input_count if old is None else len(old.column_names)
    same_size = (wanted.height, wanted.width) == (first.height, first.width)
    both_series = old is not None and old.input.series and schema.input.series
    if both_series or (same_size and old_columns == len(schema.column_names)):
        wanted = first.with_neurons(wanted.neurons)

    output, loss = _output_for(last, now.settings.loss, old, schema)
    return with_fitting_layers(now.network.architecture, [wanted, *hidden, output]), loss


def _output_for(last: Layer, loss: str, old: Schema | None, schema: Schema) -> tuple[Layer, str]:
    usual = replace(output_layer(schema), biases=last.biases)
    if not schema.classes:
        if old is not None and not old.classes and old.targets == schema.targets:
            return last, loss
        return replace(last, activation="linear") if last.size == usual.size else usual, usual_loss(schema)
    fits = last.size in (usual.size, len(schema.classes))
    if old is None or not old.classes:
        activation = "softmax" if last.size > 1 else "logistic"
        return replace(last, activation=activation) if fits else usual, usual_loss(schema)
    if fits:
        return last, loss
    if last.size > 1 and usual.size > 1:
        return last.resized(usual.size), loss
    return usual, loss
