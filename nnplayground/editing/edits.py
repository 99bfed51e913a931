"""Everything a user can change, as pure functions from checkpoint to checkpoint."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.data.prepared import PreparedData
from nnplayground.data.text.datasets import recut
from nnplayground.editing.adapt_to_data import fitted_to
from nnplayground.editing.alphabets import with_alphabet
from nnplayground.editing.carry_over import (
    carried_over,
    carried_to_data,
    warming_up,
    with_other_binary_output,
)
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.network import Network
from nnplayground.engine.settings import Settings
from nnplayground.engine.subnetworks import with_layers_of
from nnplayground.state.checkpoint import Checkpoint

Edit: TypeAlias = Callable[[Checkpoint], Checkpoint]


def fresh(architecture: Architecture, settings: Settings, data: PreparedData | None) -> Checkpoint:
    return Checkpoint(initial_network(architecture, settings.seed, settings.start), settings, data)


def reset(now: Checkpoint, seed: int | None = None) -> Checkpoint:
    """The run at its seeded start. Cut links stay cut, and own drawings keep their frozen layers."""
    settings = now.settings if seed is None else replace(now.settings, seed=seed)
    network = initial_network(now.network.architecture, settings.seed, settings.start, now.network.cut)
    if now.data is not None and now.data.schema.drawings:
        frozen = [index for index, layer in enumerate(network.layers) if layer.frozen]
        network = with_layers_of(network, now.network, frozen)
    return Checkpoint(network, settings, now.data, described=now.described)


def with_weights(now: Checkpoint, network: Network, mark: str = "weights-set") -> Checkpoint:
    """The run with other weights in the same architecture. `mark` is a kind of `Mark` for the curves."""
    if fewer_links := now.network.parameter_count - network.parameter_count:
        mark = "links-cut" if fewer_links > 0 else "links-restored"
    changed = replace(now, network=network, best=None, unadjusted=None)
    state = now.progress.rate.rewound(now.settings, now.epochs).without_warm_up()
    return _with_rate_state(changed, state).marked(mark)


def check_ends(now: Checkpoint, architecture: Architecture) -> None:
    """Refuses other sizes of the input and output layers than those that the schema calls for."""
    if now.data is None:
        ends = architecture.shapes[0].units, architecture.layers[-1].size
        if now.described and ends != (now.network.input_count, now.network.output_count):
            raise PlaygroundError(
                tr("This network's inputs and outputs have names, so their number is fixed.")
            )
        return
    network, name = now.network, now.data.dataset.title
    other_window = architecture.shapes[0] != network.architecture.shapes[0] and not now.schema.input.text
    if other_window or architecture.layers[0].neurons != network.layers[0].neurons:
        text = ngettext(
            "The data fixes the input layer: “{name}” gives {count:,} input. "
            "File ▸ New Network starts one without data.",
            "The data fixes the input layer: “{name}” gives {count:,} inputs. "
            "File ▸ New Network starts one without data.",
            network.input_count,
        )
        raise PlaygroundError(text.format(name=name, count=network.input_count))
    binary = now.schema.output.task == "binary"  # two classes can be told by one output or by two
    if architecture.layers[-1].size not in ((1, 2) if binary else (network.output_count,)):
        text = tr(
            "The data fixes the output layer: “{name}” needs {count}. "
            "File ▸ New Network starts one without data."
        )
        raise PlaygroundError(text.format(name=name, count=tr("1 or 2") if binary else network.output_count))


def with_architecture(
    now: Checkpoint, architecture: Architecture, plain_swap: bool = False, these_neurons: bool = False
) -> Checkpoint:
    """The run in another architecture. It keeps what was learned, and eases training back in.

    A layer that was cut short keeps its most useful neurons, unless `these_neurons` are meant.
    Another window cuts the text anew.
    With `plain_swap`, a change of activation leaves the weights as they are.
    Where weights were adjusted, the result's `unadjusted` is the network without that.
    """
    check_ends(now, architecture)
    if (
        now.data is not None
        and architecture.letters
        and architecture.shapes[0].width != now.network.input_count
    ):
        windows = recut(now.data.dataset, window=architecture.shapes[0].width)
        return with_data(now, replace(now.data, dataset=windows), keep_run=True)
    before, now = now.network.architecture, replace(now, best=None, unadjusted=None)
    mark = _mark_for(before, architecture)
    if now.data is not None and architecture.layers[-1].size != now.network.output_count:
        now = with_other_binary_output(now, architecture.layers[-1])
        architecture = replace(architecture, layers=(*architecture.layers[:-1], now.network.layers[-1]))
    if architecture != now.network.architecture:
        now = carried_over(replace(now, unadjusted=None), architecture, plain_swap, these_neurons)
    plain = now.unadjusted and warming_up(now.unadjusted).marked(*mark)
    return replace(warming_up(now).marked(*mark), unadjusted=plain)


def _mark_for(old: Architecture, new: Architecture) -> tuple[str, str | None]:
    """The mark for the curves: the new outline, or if that is the old one, what else has changed."""
    if new.outline() != old.outline():
        return "network", new.outline()
    if [layer.id for layer in old.layers] == [layer.id for layer in new.layers]:
        for name, kind in ("activation", "activation-changed"), ("off", "neuron-switched"):
            if any(getattr(a, name) != getattr(b, name) for a, b in zip(old.layers, new.layers, strict=True)):
                return kind, None
    return "layer-changed", None


def with_rate(now: Checkpoint, rate: float) -> Checkpoint:
    """The run with that rate from now on. It ends a warm-up, and in mid-run overrides the schedule."""
    changed = replace(now, settings=replace(now.settings, learning_rate=rate))
    state = RateState(held=now.progress.step > 0 and now.settings.schedule != "constant")
    return _with_rate_state(changed, state).marked("learning_rate", changed.settings.learning_rate)


def with_earlier_settings(now: Checkpoint, settings: Settings) -> Checkpoint:
    """The run with earlier settings, for undo. Going back to a patience sets no validation rows aside."""
    return replace(with_settings(replace(now, data=None), **vars(settings)), data=now.data)


def with_settings_of(now: Checkpoint, then: Checkpoint) -> Checkpoint:
    """Takes back changes of settings, a typed rate included, and leaves the weights as they are."""
    return _with_rate_state(with_earlier_settings(now, then.settings), then.progress.rate)


def with_settings(now: Checkpoint, **changes: Any) -> Checkpoint:
    """The run with those settings changed. It resets nothing, and marks each change on the curves."""
    before = now.settings
    now = replace(now, settings=replace(before, **changes))
    changed = [name for name in changes if getattr(now.settings, name) != getattr(before, name)]
    for name in changed:
        if name != "epochs":  # which changes no step of the run
            now = now.marked(name, getattr(now.settings, name))
    if changed:
        now = replace(now, unadjusted=None)
    state = now.progress.rate
    if "schedule" in changed or "schedule_epochs" in changed:
        if state.held or state.schedule_passed(now.settings, now.epochs) == 1:
            now = _with_rate_state(now, replace(state, held=False, schedule_start=now.epochs))
    elif "learning_rate" in changed:  # given together with a schedule, it is that schedule's first rate
        given = _with_rate_state(now, replace(state, held=False))
        now = given if "schedule" in changes else with_rate(now, now.settings.learning_rate)
    if now.settings.optimizer != before.optimizer:
        now = replace(now, progress=replace(now.progress, moments=None, updates=0))
    if {"loss", "balance"} & set(changed) or not now.settings.patience:
        now = replace(now, best=None)
    data = now.data
    if changes.get("patience") and data is not None and not data.split.validation:
        now = with_data(now, replace(data, split=data.split.with_validation()), keep_run=True)
    return now


def with_data(now: Checkpoint, data: PreparedData, keep_run: bool = False) -> Checkpoint:
    """Adapts the input and output layers and keeps the hidden ones.

    With `keep_run` it is the same problem a little changed, and the run goes on. Otherwise a new one starts.
    """
    network, output = now.network, now.network.layers[-1]
    if keep_run and len(data.schema.classes) > 2 and (output.size, output.activation) == (1, "logistic"):
        # A third class was painted. As a softmax, the first two carry over.
        now = with_other_binary_output(now, output.resized(2))
    now = with_alphabet(now, data.schema)
    architecture, loss = fitted_to(now, data)
    if architecture != now.network.architecture:
        now = carried_to_data(now, architecture, data)
    changed = replace(now, data=data, settings=replace(now.settings, loss=loss), best=None, unadjusted=None)
    if not keep_run:
        earlier = now.trained_on if now.schema.input.text and data.schema.input.text else None
        return Checkpoint(changed.network, changed.settings, data, earlier_text=earlier)
    changed = _with_rate_state(changed, now.progress.rate.without_warm_up())  # there may be more to learn now
    if changed.network is not network:
        changed = warming_up(changed)
    return changed.marked(_data_mark(now.data or data, data))


def _data_mark(old: PreparedData, new: PreparedData) -> str:
    differences = {
        "data": new.schema.drawings and old.dataset is not new.dataset,
        "window": (new.schema.input.series or new.schema.input.letters)
        and old.schema.input.size != new.schema.input.size,
        "own-samples": old.own is not new.own,
        "features": old.extras != new.extras,
        "test-file": old.dataset.test_rows != new.dataset.test_rows,
        "scaling": old.scaled != new.scaled,
        "split": old.split != new.split,
    }
    return next((kind for kind, differs in differences.items() if differs), "data")


def _with_rate_state(now: Checkpoint, state: RateState) -> Checkpoint:
    return replace(now, progress=replace(now.progress, rate=state))
