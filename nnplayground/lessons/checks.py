"""What a lesson can check about the playground. One table; a lesson file only names its entries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from nnplayground.data.splitting import PARTS, Part
from nnplayground.engine.inference import Trace, classes_of
from nnplayground.engine.settings import SETTINGS
from nnplayground.explain.selection import Spot
from nnplayground.explain.tried import Tried
from nnplayground.project.checkpoint import Checkpoint, Scores

Value = float | str | bool


@dataclass(frozen=True)
class Situation:
    now: Checkpoint
    scores: Scores  # empty while they are still being measured
    trace: Trace | None = None  # of the probe
    drawn: bool = False  # the probe is the learner's own, not a stored row
    selection: Spot | None = None
    tab: str = ""
    pins: int = 0
    tried: Tried = field(default_factory=Tried)


@dataclass(frozen=True)
class Measure:
    kind: type[Value]
    read: Callable[[Situation], Value | None]  # None where it does not apply


def _score(part: Part, figure: str, situation: Situation) -> float | None:
    score = situation.scores.get(part)
    return None if score is None else float(getattr(score, figure))


def _setting(name: str, situation: Situation) -> Value:
    value: Value = getattr(situation.now.settings, name)
    return value


def _hidden_activation(situation: Situation) -> str | None:
    used = {layer.activation for layer in situation.now.network.layers[1:-1] if not layer.pools}
    return None if not used else used.pop() if len(used) == 1 else "mixed"


def _of_focus(signal: str, situation: Situation) -> float | None:
    if situation.trace is None:
        return None
    neuron = (situation.selection or Spot(1)).neuron
    return float(getattr(situation.trace, signal)[neuron.layer][0, neuron.unit])


def _answer(situation: Situation) -> str | None:
    data, trace = situation.now.data, situation.trace
    if data is None or trace is None or not data.schema.classes:
        return None
    return data.schema.classes[int(classes_of(trace.outputs)[0])]


def _selected(situation: Situation) -> str:
    spot = situation.selection
    return (
        "nothing"
        if spot is None
        else "layer"
        if spot.unit is None
        else "neuron"
        if spot.is_neuron
        else "link"
    )


def _stopped_early(situation: Situation) -> bool:
    return any(mark.kind == "stopped-early" for mark in situation.now.curve.marks)


MEASURES: dict[str, Measure] = {
    "data": Measure(str, lambda s: None if s.now.data is None else s.now.data.dataset.builtin),
    "parameters": Measure(float, lambda s: s.now.network.parameter_count),
    "hidden_layers": Measure(float, lambda s: len(s.now.network.layers) - 2),
    "hidden_neurons": Measure(
        float, lambda s: sum(shape.units for shape in s.now.network.architecture.shapes[1:-1])
    ),
    "neurons_off": Measure(float, lambda s: sum(len(layer.off) for layer in s.now.network.layers)),
    "activation": Measure(str, _hidden_activation),
    "output_activation": Measure(str, lambda s: s.now.network.layers[-1].activation),
    "epochs_trained": Measure(float, lambda s: s.now.epochs),
    "steps_trained": Measure(float, lambda s: s.now.progress.step),
    "stopped_early": Measure(bool, _stopped_early),
    **{
        f"{part}_{figure}": Measure(float, partial(_score, part, figure))
        for part in PARTS
        for figure in ("accuracy", "loss", "rmse")
    },
    **{
        name: Measure(float if isinstance(allowed, tuple) else str, partial(_setting, name))
        for name, (_, allowed) in SETTINGS.items()
    },
    "z": Measure(float, partial(_of_focus, "z")),
    "a": Measure(float, partial(_of_focus, "a")),
    "answer": Measure(str, _answer),
    "drawn": Measure(bool, lambda s: s.drawn),
    "selected": Measure(str, _selected),
    "selected_layer": Measure(float, lambda s: None if s.selection is None else s.selection.layer),
    "tab": Measure(str, lambda s: s.tab),
    "pins": Measure(float, lambda s: s.pins),
    "map_dragged": Measure(bool, lambda s: s.tried.map_dragged),
    "fooled": Measure(bool, lambda s: s.tried.fooled_by is not None),
    "fooled_by": Measure(float, lambda s: s.tried.fooled_by),
    "favourite_shown": Measure(bool, lambda s: s.tried.favourite_shown),
}
