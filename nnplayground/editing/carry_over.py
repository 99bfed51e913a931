"""Carrying a run over to a changed architecture: its weights, and how training goes on."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Output
from nnplayground.editing.architecture_edits import with_fitting_layers
from nnplayground.editing.correspondence import matched_by_place
from nnplayground.editing.distillation import HARMLESS, distilled, unexplained
from nnplayground.editing.neuron_selection import keeping_most_useful, useful_heads_first
from nnplayground.editing.signals import LazyForward, fitting_rows
from nnplayground.editing.weight_transfer import Transfer, only_grows
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import predict
from nnplayground.engine.layers import Layer
from nnplayground.engine.losses import UNSCORED, is_numbered
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.state.checkpoint import Checkpoint

LEARNED = 0.85  # of the error of guessing: a network below this is worth imitating
NEGLIGIBLE = 1e-6  # of the outputs' variance: no weight is adjusted to gain less
HEAD_ROWS = 64  # enough to rank heads
TYPICAL_ROWS = 500  # enough for a mean


def carried_over(
    now: Checkpoint, architecture: Architecture, plain_swap: bool, these_neurons: bool
) -> Checkpoint:
    """The run in that architecture. Weights are fitted to the old signals, never to the targets."""
    old = _with_switches_of(now.network, architecture, plain_swap)
    if old.architecture == architecture:
        return replace(now, network=old)
    if not _has_rows(now.data) or only_grows(old.architecture, architecture):
        return _unadjusted(now, old, architecture, now.data)
    rows, targets = _training_rows(now, fitting_rows(old.architecture, architecture))
    if (order := useful_heads_first(old, architecture, rows[:HEAD_ROWS])) is not None:
        old = Network(old.architecture, old.parameters[order], None if old.cut is None else old.cut[order])
        if (moments := now.progress.moments) is not None:
            now = replace(now, progress=replace(now.progress, moments=moments[:, order]))
    before = LazyForward(old, rows)
    said = before.outputs(old.architecture.output)
    # Imitating a network that has learned nothing would only spoil a good start.
    if not _has_learned(said, targets, now.schema.output):
        return _unadjusted(now, old, architecture, now.data)

    if not these_neurons:
        architecture = keeping_most_useful(before, architecture)
    plain = _unadjusted(now, old, architecture, now.data)
    if (to_beat := _unexplained_variance(plain.network, before) - NEGLIGIBLE) < 0:
        return plain
    network, transfer, variance = _imitation(now, before, architecture)
    if variance < to_beat:
        return replace(_with_network(now, network, transfer), unadjusted=plain)
    return plain


def carried_to_data(now: Checkpoint, architecture: Architecture, data: PreparedData) -> Checkpoint:
    """The run with end layers that were changed to fit other data. No weight is adjusted."""
    return _unadjusted(now, now.network, architecture, data)


def with_other_binary_output(now: Checkpoint, output: Layer) -> Checkpoint:
    """The run with one output for two, or two for one: a logistic of z equals a softmax of (−z/2, z/2)."""
    old = now.network
    if output.size == 2 and output.activation == "logistic":
        output = replace(output, activation="softmax")
    elif output.size == 1 and output.activation == "softmax":
        output = replace(output, activation="logistic")
    output = replace(output, biases=old.layers[-1].biases)
    *hidden, _ = old.layers
    architecture = with_fitting_layers(old.architecture, [*hidden, output])
    plain = _unadjusted(now, old, architecture, now.data)
    new = replace(plain.network, parameters=plain.network.parameters.copy())
    mix = np.array([[-0.5], [0.5]] if output.size == 2 else [[-1.0, 1.0]], np.float32)
    weighted = (each for each in old.architecture.incoming[-1] if each.weight_count)
    for before, after in zip(weighted, architecture.incoming[-1], strict=True):
        new.weights(after)[...] = mix @ old.weights(before)
    if output.biases:
        new.biases(-1)[...] = mix @ old.biases(-1)
    if new.cut is not None:
        new = replace(new, cut=new.cut & (new.parameters == 0))
    return replace(plain, network=new, unadjusted=plain)


def warming_up(now: Checkpoint) -> Checkpoint:
    """Starts the warm-up that follows every change of the layers in mid-run."""
    progress = now.progress
    if not progress.step or not _has_rows(now.data):
        return now
    rows, targets = _training_rows(now, min(TYPICAL_ROWS, fitting_rows(now.network.architecture)))
    error = float(np.fmin(_error(predict(now.network, rows), targets), 1))
    rate = progress.rate.after_edit(now.settings, now.epochs, progress.step, error)
    return replace(now, progress=replace(progress, rate=rate))


def _imitation(
    now: Checkpoint, before: LazyForward, architecture: Architecture
) -> tuple[Network, Transfer, float]:
    """The network that answers most like the old one, its transfer, and the variance left unexplained."""
    old, rows = before.network, before.z[0]
    plans = [architecture]
    if by_place := matched_by_place(old.architecture, architecture):
        plans.append(keeping_most_useful(before, by_place))
    fits = (Transfer(old, plan, _seed(now, architecture), rows, before) for plan in plans)
    variance, best = min(
        ((_unexplained_variance(each.network, before), each) for each in fits), key=lambda pair: pair[0]
    )
    network = replace(best.network, architecture=architecture)
    if variance > HARMLESS:
        network = distilled(network, rows, before.outputs(old.architecture.output), now.settings.loss)
        variance = _unexplained_variance(network, before)
    return network, best, variance


def _unexplained_variance(network: Network, before: LazyForward) -> float:
    """The share of the old outputs' variance that this network leaves unexplained."""
    return unexplained(predict(network, before.z[0]), before.outputs(before.network.architecture.output))


def _with_network(now: Checkpoint, network: Network, transfer: Transfer) -> Checkpoint:
    moments = transfer.moments(now.progress.moments, OPTIMIZERS[now.settings.optimizer])
    return replace(now, network=network, progress=replace(now.progress, moments=moments))


def _unadjusted(
    now: Checkpoint, old: Network, architecture: Architecture, data: PreparedData | None
) -> Checkpoint:
    count = min(TYPICAL_ROWS, fitting_rows(architecture))
    if _has_rows(data):
        rows = data.sample(count)
    else:
        rows = np.random.default_rng(0).standard_normal((count, architecture.shapes[0].units), np.float32)
    transfer = Transfer(old, architecture, _seed(now, architecture), rows)
    return _with_network(now, transfer.network, transfer)


def _has_rows(data: PreparedData | None) -> TypeGuard[PreparedData]:
    return data is not None and len(data.rows["train"]) > 0


def _training_rows(now: Checkpoint, count: int) -> tuple[Array, Array]:
    """The last rows' inputs and targets. The curves use the first, which a fit must not flatter."""
    data = now.require_data()
    chosen = data.rows["train"][::-1][:count]
    targets = data.dataset.targets[chosen]
    if not data.schema.input.text:
        targets = data.encoder.encode_targets(targets, now.network.output_count)
    return data.encoder.encode(data.dataset.inputs[chosen]), targets


def _error(outputs: Array, targets: Array) -> float:
    """The error as a share of that of guessing. For letters it is the perplexity."""
    if not is_numbered(targets):
        return unexplained(outputs, targets)
    scored = targets.ravel() != UNSCORED
    letters = targets.ravel()[scored]
    chances = outputs.reshape(targets.size, -1)[scored, letters]
    guesses = np.bincount(letters)[letters] / len(letters)
    return float(np.exp(np.log(guesses / (chances.clip(0) + 1e-12)).mean()))


def _has_learned(outputs: Array, targets: Array, output: Output) -> bool:
    """Whether the outputs are clearly better than one constant answer."""
    if _error(outputs, targets) < LEARNED:
        return True
    if not output.classes or is_numbered(targets):
        return False
    labels = output.winners(targets).ravel()  # outputs that are no probabilities can still be right
    return bool(
        2 * np.sum(output.winners(outputs).ravel() != labels) < len(labels) - np.bincount(labels).max()
    )


def _with_switches_of(network: Network, architecture: Architecture, plain_swap: bool) -> Network:
    """The same weights, with the changes that nothing makes up for.

    These are freezing, switching off, a plain swap, and the outputs' activation, which no layer follows.
    """
    layers = list(network.layers)
    for new in architecture.layers:
        if (index := network.architecture.find(new.id)) is not None:
            old = layers[index]
            off = new.off if new.neurons == old.neurons else old.off
            is_plain = plain_swap or new is architecture.layers[-1]
            swaps = is_plain and (old.size > 1 or new.activation != "softmax")
            activation = new.activation if swaps else old.activation
            switched = replace(
                old,
                frozen=new.frozen,
                fixed_biases=new.fixed_biases,
                on_at_zero=new.on_at_zero,
                off=off,
                activation=activation,
            )
            layers[index] = old if switched == old else switched
    return replace(network, architecture=replace(network.architecture, layers=tuple(layers)))


def _seed(now: Checkpoint, architecture: Architecture) -> int:
    """A seed for new weights: repeatable, yet different for each edit, so that no two are twins."""
    entropy = now.settings.seed, now.progress.step, architecture.size, now.network.architecture.size
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])
