"""Carrying a run over to a changed architecture: its weights, its optimizer's averages and its rate."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from nnplayground.data.prepared import PreparedData
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.editing import warm_up
from nnplayground.engine.editing.architecture_edits import replace_layer
from nnplayground.engine.editing.bottleneck import drawing_again, narrowest
from nnplayground.engine.editing.correspondence import matched_by_place, matching_columns
from nnplayground.engine.editing.distillation import HARMLESS, distillation_steps, distilled, unexplained
from nnplayground.engine.editing.least_squares import unsaturated
from nnplayground.engine.editing.neuron_selection import keeping_most_useful
from nnplayground.engine.editing.rescaling import softened, with_starting_gains
from nnplayground.engine.editing.signals import FITTING_PRODUCTS, MEAN_PRODUCTS, LazyForward, fitting_rows
from nnplayground.engine.editing.weight_transfer import Transfer, only_grows
from nnplayground.engine.inference import backpropagate, classes_of, predict
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import Layer
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.project.checkpoint import Checkpoint

LEARNED = 0.85  # of the error of guessing: a network below this is worth imitating
JUDGING_ROWS = (64, 500)  # the least that will do, and the most
MUCH_BETTER = 0.85  # of the squared error
MEASURED_BATCHES = 4
LEAST_MEASURED_ROWS = 16  # in each
MUCH_TOO_SMALL = 4  # times


def carried_over(
    now: Checkpoint, architecture: Architecture, plain_swap: bool, these_neurons: bool
) -> Checkpoint:
    """See `edits.with_architecture`. Everything is fitted to training rows."""
    if (unblocked := _without_bottleneck(now, architecture)) is not None:
        return relearning(unblocked, warm_up.AFTER_LOSS).marked("fitted-anew")
    old = now.network
    grows = only_grows(old.architecture, architecture)
    products = MEAN_PRODUCTS if grows else FITTING_PRODUCTS
    before = LazyForward(old, _inputs(now, fitting_rows(old.architecture, architecture, products=products)))
    if grows:
        transfer = _transfer(now, before, architecture)
        return relearning(_with_network(now, transfer.network, transfer), warm_up.SHORT)

    # Imitating a network that has learned nothing would only spoil a good start.
    error = _training_error(now, before)
    learned = error < LEARNED
    plain = _with_switches_of(old, architecture, activations=plain_swap or not learned)
    if now.progress.step and now.data is not None and not (learned or plain_swap):
        plain = with_starting_gains(plain, old)
    if plain.architecture == architecture:
        switched = replace(now, network=plain)
        lost = _training_error(switched, LazyForward(plain, before.z[0])) - error
        easing = _easing(now, switched, plain.architecture, before.z[0], error, lost)
        if lost > warm_up.MUCH_LOST and not plain_swap:  # neurons were switched, and nothing made up for it
            is_eased = now.progress.rate.warm_up_factor(now.progress.step) < 1  # as an earlier edit needs
            easing = warm_up.SHORT if is_eased else warm_up.AT_ONCE
        return relearning(switched, easing if learned else None)
    if plain.architecture != old.architecture:
        before = LazyForward(plain, before.z[0])
    if not learned:
        transfer = _transfer(now, before, architecture, correct=False)
        return relearning(_with_network(now, transfer.network, transfer), None)
    if error > warm_up.CONVERGED and 2 not in OPTIMIZERS[now.settings.optimizer].powers:
        before = _with_room_to_learn(before, architecture)
    if not these_neurons:
        architecture = keeping_most_useful(before, architecture)
    after, lost = _closest_imitation(now, before, architecture)
    easing = _easing(now, after, plain.architecture, before.z[0], error, lost)
    return relearning(_with_measured_squares(after, before.z[0]), easing)


def carried_to_data(now: Checkpoint, architecture: Architecture, data: PreparedData) -> Checkpoint:
    """The old network can be imitated only where the rows stay the same and their encoding changes."""
    count = fitting_rows(now.network.architecture, architecture, products=MEAN_PRODUCTS)
    rows = Checkpoint(initial_network(architecture), data=data).sample(count)
    same_rows = now.data is not None and now.data.dataset is data.dataset and now.data.split == data.split
    before = LazyForward(now.network, now.sample(count)) if same_rows else None
    transfer = Transfer(now.network, architecture, _seed(now, architecture), rows, before, correct=False)
    return relearning(_with_network(now, transfer.network, transfer), warm_up.AFTER_LOSS)


def with_other_binary_output(now: Checkpoint, output: Layer) -> Checkpoint:
    """One logistic output of z and a softmax over (−z/2, z/2) say exactly the same."""
    old = now.network
    if output.size == 2 and output.activation == "logistic":
        output = replace(output, activation="softmax")
    output = replace(output, biases=old.layers[-1].biases)
    architecture = replace_layer(old.architecture, old.architecture.output, output)
    transfer = Transfer(old, architecture, _seed(now, architecture), now.sample(2), None)
    new = transfer.network
    mix = np.array([[-0.5], [0.5]] if output.size == 2 else [[-1.0, 1.0]], np.float32)
    for before, after in zip(old.architecture.incoming[-1], architecture.incoming[-1], strict=True):
        new.weights(after)[...] = mix @ old.weights(before)
    if output.biases:
        new.biases(-1)[...] = mix @ old.biases(-1)
    if new.cut is not None:
        new.cut[new.parameters != 0] = False
    return relearning(_with_network(now, new, transfer), warm_up.SHORT)


def relearning(now: Checkpoint, easing: warm_up.WarmUp | None) -> Checkpoint:
    """Winds a spent schedule back, and starts that warm-up."""
    state = now.progress.rate.rewound(now.settings, now.epochs)
    if easing is not None and now.progress.step:
        state = easing.started(state, now.settings, now.epochs, now.progress.step)
    return replace(now, progress=replace(now.progress, rate=state))


def _easing(
    now: Checkpoint, after: Checkpoint, old: Architecture, rows: Array, error: float, lost: float
) -> warm_up.WarmUp:
    def amplification() -> float:
        was, new = (float(_mean_squares(each, rows).sum(dtype=np.float64)) for each in (now, after))
        return (new + 1e-30) / (was + 1e-30)

    return warm_up.suited(old, after.network.architecture, error, lost, now.settings, amplification)


def _without_bottleneck(now: Checkpoint, architecture: Architecture) -> Checkpoint | None:
    """An autoencoder whose middle has been widened, with weights fitted anew, if they draw much better.

    Its old ones are all bent on a few numbers. They would take many epochs to use the room.
    """
    old = now.network
    if now.data is None or not now.data.schema.reconstructs or not now.progress.step:
        return None
    if narrowest(architecture) <= narrowest(old.architecture) or old.trainable() is not None:
        return None
    rows = _inputs(now, fitting_rows(old.architecture, architecture))
    unseen, fitted = np.split(rows, [len(rows) // 5])
    if not len(unseen):
        return None
    new = drawing_again(initial_network(architecture, _seed(now, architecture)), fitted)
    if not unexplained(predict(new, unseen), unseen) < MUCH_BETTER * unexplained(
        predict(old, unseen), unseen
    ):
        return None
    return replace(now, network=new, progress=replace(now.progress, moments=None, updates=0))


def _with_room_to_learn(before: LazyForward, architecture: Architecture) -> LazyForward:
    """Large weights behind an inserted layer would hold gradient descent to a rate that learns nothing.

    So a deeply saturated layer in that place is toned down first, if that hardly changes the outputs.
    """
    old = before.network
    for inserted, following in pairwise(architecture.layers):
        index = old.architecture.find(following.id)
        if index and old.architecture.find(inserted.id) is None and not inserted.pools:
            gentler = LazyForward(unsaturated(before, index), before.z[0])
            lost = unexplained(*(each.outputs(old.architecture.output) for each in (gentler, before)))
            if lost < HARMLESS and not any(layer.frozen for layer in old.layers):
                return gentler
    return before


def _closest_imitation(
    now: Checkpoint, before: LazyForward, architecture: Architecture
) -> tuple[Checkpoint, float]:
    """The new network that answers most like the old, and the share of output variance that it loses."""
    old = before.network
    # A fit to few rows flatters itself, so it is judged on further training rows, if there are any.
    rows = _inputs(now, before.rows + min(before.rows, JUDGING_ROWS[1]))
    unseen = rows[before.rows :] if len(rows) - before.rows >= JUDGING_ROWS[0] else rows
    said = predict(old, unseen)

    def lost_by(network: Network) -> float:
        return unexplained(predict(network, unseen), said)

    best = _transfer(now, before, architecture)
    lost = lost_by(best.network)
    if lost > HARMLESS and (by_place := matched_by_place(old.architecture, architecture)):
        other = _transfer(now, before, keeping_most_useful(before, by_place))
        if (other_lost := lost_by(other.network)) < lost:
            best, lost = other, other_lost
    network = replace(best.network, architecture=architecture)
    if lost > HARMLESS and architecture.layers[-1].activation == old.layers[-1].activation:
        if distillation_steps(architecture):
            starts = [network]
            if lost > warm_up.MUCH_LOST and not any(layer.frozen for layer in architecture.layers):
                # The little that is left can be a dead end, which fresh weights avoid.
                starts.append(initial_network(architecture, _seed(now, architecture), cut=network.cut))
            wanted = before.outputs(old.architecture.output)
            network = min(
                (distilled(each, before.z[0], wanted, now.settings.loss) for each in starts), key=lost_by
            )
            lost = lost_by(network)
        if lost > warm_up.MUCH_LOST and network.output_count > 2:  # with two classes it does harm
            network = softened(network)
    return _with_network(now, network, best), lost


def _transfer(
    now: Checkpoint, before: LazyForward, architecture: Architecture, correct: bool = True
) -> Transfer:
    old = before.network
    rows = matching_columns(before.z[0], old.layers[0].neurons, architecture.layers[0].neurons)
    return Transfer(old, architecture, _seed(now, architecture), rows, before, correct)


def _with_network(now: Checkpoint, network: Network, transfer: Transfer) -> Checkpoint:
    moments = transfer.moments(now.progress.moments, OPTIMIZERS[now.settings.optimizer])
    return replace(now, network=network, progress=replace(now.progress, moments=moments))


def _with_measured_squares(now: Checkpoint, rows: Array) -> Checkpoint:
    """An edit can make gradients far larger, and a mean square that lags behind them makes huge steps.

    So each is raised, where it is much too small, to what a few batches of those training rows show.
    """
    optimizer, moments = OPTIMIZERS[now.settings.optimizer], now.progress.moments
    if moments is None or 2 not in optimizer.powers:
        return now
    squares = _mean_squares(now, rows) * optimizer.square_weight(now.progress.updates)
    sums = moments[optimizer.powers.index(2)]  # made by this edit, so no other checkpoint shares it
    np.copyto(sums, np.nan_to_num(squares), where=squares > MUCH_TOO_SMALL * sums)
    return now


def _mean_squares(now: Checkpoint, rows: Array) -> Array:
    """Of a batch's gradient, per parameter, from a few batches of those training rows."""
    batch = now.settings.batch_rows(len(now.require_data().rows["train"]))
    count = max(1, min(max(batch, LEAST_MEASURED_ROWS), len(rows) // (4 * MEASURED_BATCHES)))
    targets = _targets(now, len(rows))
    starts = range(0, len(rows), count)[:MEASURED_BATCHES]
    squares = np.zeros_like(now.network.parameters)
    with np.errstate(all="ignore"):
        for start in starts:
            part = slice(start, start + count)
            squares += np.square(
                backpropagate(now.network, rows[part], targets[part], now.settings.loss).gradient
            )
        return np.nan_to_num(squares * (count / batch / len(starts)))


def _inputs(now: Checkpoint, count: int) -> Array:
    """The last training rows. The curves are measured on the first ones, which a fit must not flatter."""
    data = now.data
    if data is None or not len(data.rows["train"]):
        return now.sample(count)
    return data.encoder.encode(data.dataset.inputs[data.rows["train"][::-1][:count]])


def _targets(now: Checkpoint, count: int) -> Array:
    data = now.require_data()
    return data.encoder.encode_targets(
        data.dataset.targets[data.rows["train"][::-1][:count]], now.network.output_count
    )


def _training_error(now: Checkpoint, signals: LazyForward) -> float:
    """On the signals' rows, as a share of the error of one constant answer."""
    if now.data is None or not len(now.data.rows["train"]):
        return 1.0
    outputs = signals.outputs(now.network.architecture.output)
    targets = _targets(now, signals.rows)
    error = unexplained(outputs, targets)
    if error >= LEARNED and now.data.schema.classes:  # outputs that are no probabilities can still be right
        labels = classes_of(targets)
        if 2 * np.sum(classes_of(outputs) != labels) < len(labels) - np.bincount(labels).max():
            return 0.5
    return error


def _with_switches_of(network: Network, architecture: Architecture, activations: bool) -> Network:
    """The same weights, with the changes that nothing makes up for: freezing, switching off, a plain swap."""
    layers = list(network.layers)
    for new in architecture.layers:
        if (index := network.architecture.find(new.id)) is not None:
            old = layers[index]
            off = new.off if new.neurons == old.neurons else old.off
            swaps = activations and (old.size > 1 or new.activation != "softmax")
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
    """Repeatable, yet different from edit to edit, so that two added neurons are not twins."""
    entropy = now.settings.seed, now.progress.step, architecture.size, now.network.architecture.size
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])
