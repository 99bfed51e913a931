"""Everything a user can change, as pure functions from checkpoint to checkpoint."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import USUAL_VALIDATION
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.editing.architecture_edits import resize_layer
from nnplayground.engine.editing.weight_transfer import FITTING_ROWS, carry_moments, carry_over
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.network import Network
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.errors import PlaygroundError
from nnplayground.project.adapt_to_data import fitted_to
from nnplayground.project.checkpoint import Checkpoint

Edit: TypeAlias = Callable[[Checkpoint], Checkpoint]


def fresh(architecture: Architecture, settings: Settings, data: PreparedData | None) -> Checkpoint:
    return Checkpoint(initial_network(architecture, settings.seed, settings.start), settings, data)


def reset(now: Checkpoint, seed: int | None = None) -> Checkpoint:
    """Back to the seeded start. Cut links stay cut."""
    settings = now.settings if seed is None else replace(now.settings, seed=seed)
    network = initial_network(now.network.architecture, settings.seed, settings.start, now.network.cut)
    return Checkpoint(network, settings, now.data)


def with_weights(now: Checkpoint, network: Network, mark: str = "weights set") -> Checkpoint:
    """For a network of the same architecture."""
    return replace(now, network=network, best=None).marked(mark)


def check_ends(now: Checkpoint, architecture: Architecture) -> None:
    """Data fixes the input and output layers' sizes."""
    if now.data is None:
        return
    network, name = now.network, now.data.dataset.name
    if architecture.layers[0].neurons != network.layers[0].neurons:
        raise PlaygroundError(
            f"The data fixes the input layer: “{name}” gives {network.input_count:,} inputs. "
            "File ▸ New Network starts one without data."
        )
    # Two classes can be told by one output or by two.
    allowed = (1, 2) if now.data.schema.task == "binary" else (network.output_count,)
    if architecture.layers[-1].size not in allowed:
        needs = " or ".join(map(str, allowed))
        raise PlaygroundError(
            f"The data fixes the output layer: “{name}” needs {needs}. "
            "File ▸ New Network starts one without data."
        )


def with_architecture(now: Checkpoint, architecture: Architecture) -> Checkpoint:
    """Keeps what was learned."""
    check_ends(now, architecture)
    if now.data is not None and architecture.layers[-1].size != now.network.output_count:
        return _with_other_binary_output(now, architecture)
    old_rows = rows = now.sample(FITTING_ROWS[1])
    if architecture.layers[0].neurons != now.network.layers[0].neurons:
        rows = _matching_columns(old_rows, now.network.layers[0].neurons, architecture.layers[0].neurons)
    return _rebuilt(now, carry_over(now.network, architecture, rows, old_rows, _edit_seed(now, architecture)))


def with_settings(now: Checkpoint, **changes: Any) -> Checkpoint:
    """Resets nothing, and marks each change on the curves."""
    before = now.settings
    now = replace(now, settings=replace(before, **changes))
    for name, value in changes.items():
        if value != getattr(before, name) and name != "epochs":  # which changes no step of the run
            title = SETTINGS[name][0]
            now = now.marked(f"{title} {value:g}" if isinstance(value, float) else f"{title} {value}", title)
    if now.settings.optimizer != before.optimizer:
        now = replace(now, progress=replace(now.progress, moments=None, updates=0))
    if now.settings.loss != before.loss or not now.settings.patience:
        now = replace(now, best=None)
    data = now.data
    if changes.get("patience") and data is not None and not data.split.validation:
        share = min(USUAL_VALIDATION, 0.95 - data.split.test)
        now = with_data(now, replace(data, split=replace(data.split, validation=share)), "validation set")
    return now


def with_data(now: Checkpoint, data: PreparedData, mark: str | None = None) -> Checkpoint:
    """Adapts the input and output layers and keeps the hidden ones.

    With a `mark` this is the same problem a little changed, and the run goes on. Without, a new run starts.
    """
    output = now.network.layers[-1]
    if mark and len(data.schema.classes) > 2 and (output.size, output.activation) == (1, "logistic"):
        plan = now.network.architecture  # a third class was painted; as a softmax, the first two carry over
        now = _with_other_binary_output(now, resize_layer(plan, plan.output, 2))
    architecture, loss = fitted_to(now, data)
    changed = replace(now, data=data, settings=replace(now.settings, loss=loss), best=None)
    if architecture != now.network.architecture:
        rows = Checkpoint(initial_network(architecture), data=data).sample(FITTING_ROWS[1])
        same_rows = now.data is not None and now.data.dataset is data.dataset and now.data.split == data.split
        old_rows = now.sample(FITTING_ROWS[1]) if same_rows else None
        network = carry_over(now.network, architecture, rows, old_rows, _edit_seed(now, architecture))
        changed = replace(changed, network=network, progress=replace(now.progress, moments=None, updates=0))
    return changed.marked(mark) if mark else Checkpoint(changed.network, changed.settings, data)


def _rebuilt(now: Checkpoint, network: Network) -> Checkpoint:
    moments = carry_moments(now.network.architecture, network.architecture, now.progress.moments)
    progress = replace(now.progress, moments=moments, updates=0 if moments is None else now.progress.updates)
    changed = replace(now, network=network, progress=progress, best=None)
    return changed.marked(f"network {network.architecture.outline()}", "network ")


def _with_other_binary_output(now: Checkpoint, architecture: Architecture) -> Checkpoint:
    """One logistic output of z and a softmax over (−z/2, z/2) say exactly the same."""
    old, output = now.network, architecture.layers[-1]
    if output.size == 2 and output.activation == "logistic":
        layers = (*architecture.layers[:-1], replace(output, activation="softmax"))
        architecture = replace(architecture, layers=layers)
    rows = now.sample(FITTING_ROWS[1])
    new = carry_over(old, architecture, rows, rows, _edit_seed(now, architecture))
    if architecture.layers[:-1] == old.layers[:-1]:
        mix = np.array([[-0.5], [0.5]] if output.size == 2 else [[-1.0, 1.0]], np.float32)
        for before, after in zip(old.architecture.incoming[-1], architecture.incoming[-1], strict=True):
            new.weights(after)[...] = mix @ old.weights(before)
        if output.biases:
            new.biases(-1)[...] = mix @ old.biases(-1)
        if new.cut is not None:
            new.cut[new.parameters != 0] = False
    return _rebuilt(now, new)


def _matching_columns(rows: Floats, old_ids: tuple[int, ...], new_ids: tuple[int, ...]) -> Floats:
    """Rows for a changed input layer: kept inputs keep their columns, and new ones are 0."""
    padded = np.hstack([rows, np.zeros((len(rows), 1), rows.dtype)])
    place = {neuron: column for column, neuron in enumerate(old_ids)}
    return padded[:, [place.get(neuron, -1) for neuron in new_ids]]


def _edit_seed(now: Checkpoint, architecture: Architecture) -> int:
    """Repeatable, yet different from edit to edit, so that two added neurons are not twins."""
    entropy = now.settings.seed, now.progress.step, architecture.size, now.network.architecture.size
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])
