"""The edits that the diagnosis offers."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import output_layer, usual_loss
from nnplayground.editing.architecture_edits import insert_layer, replace_layer, with_layers
from nnplayground.editing.edits import Edit
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import dense
from nnplayground.state.checkpoint import Checkpoint

ADDED_WIDTH = 8


def settings(**changes: Any) -> Edit:
    return lambda now: edits.with_settings(now, **changes)


def rate(value: float) -> Edit:
    return lambda now: edits.with_rate(now, value)


def without_penalties(now: Checkpoint) -> Checkpoint:
    return edits.reset(edits.with_settings(now, weight_decay=0.0, l1=0.0, dropout=0.0))


def then_reset(edit: Edit) -> Edit:
    return lambda now: edits.reset(edit(now))


def both(first: Edit, second: Edit) -> Edit:
    return lambda now: second(first(now))


def activation(name: str, layers: Collection[int]) -> Edit:
    def edit(now: Checkpoint) -> Checkpoint:
        plan = [
            replace(layer, activation=name) if index in layers else layer
            for index, layer in enumerate(now.network.layers)
        ]
        return edits.with_architecture(now, with_layers(now.network.architecture, plan), plain_swap=True)

    return edit


def usual_output(now: Checkpoint) -> Checkpoint:
    """Sets the output activation and loss that belong to the task."""
    schema = now.require_data().schema
    name = "softmax" if schema.classes and now.network.output_count > 1 else output_layer(schema).activation
    now = activation(name, [now.network.architecture.output])(now)
    return edits.with_settings(now, loss=usual_loss(schema))


def reinitialise_neurons(layer: int, places: list[int]) -> Edit:
    """The edit that starts these neurons or maps afresh. All others keep what they have learned."""

    def edit(now: Checkpoint) -> Checkpoint:
        old, size = now.network, now.network.layers[layer].size
        drawn = initial_network(old.architecture, now.settings.seed + now.progress.step + 1, cut=old.cut)
        new = old.with_parameters(old.parameters.copy())
        for connection in (each for each in old.architecture.incoming[layer] if each.weight_count):
            shape = -1, size, connection.weight_shape[1]
            kept, fresh = (each.weights(connection).reshape(shape) for each in (new, drawn))
            kept[:, places] = fresh[:, places]
        if not old.layers[layer].fixed_biases:
            new.biases(layer).reshape(-1, size)[:, places] = 0
        return edits.with_weights(now, new, "fresh-neurons")

    return edit


def scale_weights(factors: dict[int, float]) -> Edit:
    """The edit that multiplies the weights and free biases of each of these layers by its factor."""

    def edit(now: Checkpoint) -> Checkpoint:
        new = now.network.with_parameters(now.network.parameters.copy())
        for layer, factor in factors.items():
            for connection in new.architecture.incoming[layer]:
                new.weights(connection)[...] *= factor
            if not new.layers[layer].fixed_biases:
                new.biases(layer)[...] *= factor
        return edits.with_weights(now, new, "weights-shrunk")

    return edit


def add_hidden_layer(now: Checkpoint) -> Checkpoint:
    """Adds a hidden layer before the output, and replaces a step output, which passes no gradient."""
    if now.network.layers[-1].activation == "step":
        now = usual_output(now)
    architecture = now.network.architecture
    width = max(ADDED_WIDTH, 2 * now.network.output_count)
    return edits.with_architecture(now, insert_layer(architecture, architecture.output, dense(width)))


def wider(layers: Collection[int]) -> Edit:
    def edit(now: Checkpoint) -> Checkpoint:
        plan = now.network.architecture
        for index in map(plan.channel_owner, layers):
            size = max(2 * now.network.layers[index].size, ADDED_WIDTH)
            plan = replace_layer(plan, index, plan.layers[index].resized(size))
        return edits.with_architecture(now, plan)

    return edit
