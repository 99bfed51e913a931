"""What a lesson can check about the playground. A lesson file only names the entries of MEASURES."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.data.builtin.texts import PLACES
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import Trace, predict, trace
from nnplayground.engine.settings import SETTINGS
from nnplayground.explain.input_space.plane import encode
from nnplayground.explain.inside.letter_map import embedding_of
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.progress import WindowState
from nnplayground.project.own_drawings import starts_from_digits
from nnplayground.state.checkpoint import Checkpoint, Scores

Value = float | str | bool

CLASS_SAMPLE = 300  # training rows on which the predicted classes are counted


@dataclass(frozen=True)
class Situation:
    """All that a check can read. A hand-in holds `now` and `window`; the rest is worked out again."""

    now: Checkpoint
    start: Checkpoint  # as the last step that starts afresh set it up
    scores: Scores  # empty while they are still being measured
    window: WindowState

    @cached_property
    def trace(self) -> Trace | None:
        probe = self.window.probe
        return None if probe is None else trace(self.now.network, encode(self.now, np.array([probe], float)))

    @property
    def neuron(self) -> Spot:
        return (self.window.selection or Spot(1)).neuron

    @cached_property
    def predicted(self) -> Indices:
        return self.now.schema.output.winners(
            predict(self.now.network, self.now.sample(CLASS_SAMPLE))
        ).ravel()


@dataclass(frozen=True)
class Measure:
    kind: type[Value]
    title: str  # for true or false, what to do to make it true
    read: Callable[[Situation], Value | None]  # None where it does not apply
    share: bool = False  # runs up to 1, and is shown in percent
    scored: bool = False  # reads the scores
    otherwise: str = ""  # for true or false, what to do to make it false


@lru_cache(maxsize=2)
def same_rows(one: Dataset, other: Dataset) -> bool:
    """Whether two data sets have the same rows, up to rounding.

    Generated sets differ in their last bits from one computer to another. Older projects have `digits`
    without its styled rows, which counts as the same: no file can bring rows of its own under that name.
    A text may be cut to any window. The lists of place names count as one, since the language chooses them.
    """
    if one.windows and other.windows:
        is_equal = one.windows.corpus.own_text == other.windows.corpus.own_text
        return {one.builtin, other.builtin} <= {*PLACES} or (is_equal and one.test_rows == other.test_rows)
    if one.windows or other.windows:
        return False
    if one is other or (one.builtin == other.builtin == "digits" and one.schema == other.schema):
        return True
    return one.test_rows == other.test_rows and all(
        mine.shape == theirs.shape and np.allclose(mine, theirs, atol=1e-6, equal_nan=True)
        for mine, theirs in ((one.inputs, other.inputs), (one.targets, other.targets))
    )


def same_data(one: PreparedData | None, other: PreparedData | None) -> bool:
    """Whether both have the same rows in the same parts. Extra inputs and scaling count as design."""
    if one is None or other is None:
        return one is other
    same_own = same_rows(one.own, other.own) if one.own and other.own else not (one.own or other.own)
    return one.split == other.split and same_own and same_rows(one.dataset, other.dataset)


def _of_data(read: Callable[[PreparedData], Value | None]) -> Callable[[Situation], Value | None]:
    return lambda situation: None if situation.now.data is None else read(situation.now.data)


def _score(part: Part, metric: str, title: str) -> Measure:
    def read(situation: Situation) -> float | None:
        score = situation.scores.get(part)
        return None if score is None else score.of(metric)

    return Measure(float, title, read, share=metric.endswith("accuracy"), scored=True)


def _gap(metric: str, larger: Part, smaller: Part, title: str) -> Measure:
    def read(situation: Situation) -> float | None:
        one, other = (situation.scores.get(part) for part in (larger, smaller))
        return float(getattr(one, metric) - getattr(other, metric)) if one and other else None

    return Measure(float, title, read, share=metric == "accuracy", scored=True)


def _flag(true: str, false: str, read: Callable[[Situation], Any]) -> Measure:
    return Measure(bool, true, lambda situation: bool(read(situation)), otherwise=false)


def _setting(name: str, situation: Situation) -> Value:
    value: Value = getattr(situation.now.settings, name)
    return value


def _hidden_activation(situation: Situation) -> str | None:
    plan = situation.now.network.architecture
    used = {plan.layers[index].activation for index in plan.neuron_layers}
    return None if not used else used.pop() if len(used) == 1 else "mixed"


def _signal(name: str, situation: Situation) -> float | None:
    neuron = situation.neuron
    trace = situation.trace
    return None if trace is None else float(getattr(trace, name)[neuron.layer][0, neuron.unit])


def _bias(situation: Situation) -> float | None:
    network, neuron = situation.now.network, situation.neuron
    index = network.bias_index(neuron.layer, neuron.unit or 0)
    return None if index is None else float(network.parameters[index])


def _weight(source: int, situation: Situation) -> float | None:
    network, neuron = situation.now.network, situation.neuron
    index = Spot(neuron.layer, neuron.unit, (neuron.layer - 1, source)).parameter(network)
    return None if index is None else float(network.parameters[index])


def _undecided(situation: Situation) -> int | None:
    """The number of rows with an output of 0.5, for two classes.

    Accuracy gives such a row to the first class, so it can be right by luck.
    """
    now = situation.now
    if now.data is None or now.schema.output.task != "binary":
        return None
    return int(np.sum(np.abs(predict(now.network, now.sample(CLASS_SAMPLE))[:, -1] - 0.5) < 5e-6))


def _largest_weight(situation: Situation) -> float:
    network = situation.now.network
    return float(np.abs(network.parameters[: network.architecture.weight_count]).max(initial=0))


def _input(index: int, situation: Situation) -> float | None:
    probe = situation.window.probe or ()
    return probe[index] if index < len(probe) else None


def _answer_outputs(situation: Situation) -> Floats | None:
    """The outputs that choose the class, as one row. For a text, those after its last letter."""
    data, trace = situation.now.data, situation.trace
    if data is None or trace is None or not data.schema.classes:
        return None
    text, row = data.schema.input.text, np.array(situation.window.probe, float)
    return text.next_of(row, trace.outputs[0])[None] if text else trace.outputs


def _answer_number(situation: Situation) -> int | None:
    outputs = _answer_outputs(situation)
    return None if outputs is None else situation.now.schema.output.winner(outputs) + 1


def _answer_chance(situation: Situation) -> float | None:
    if (outputs := _answer_outputs(situation)) is None:
        return None
    return float(max(outputs.max(), 1 - outputs.max()) if outputs.size == 1 else outputs.max())


def _has_unseen_start(situation: Situation) -> bool:
    data, start = situation.now.data, situation.window.tried.written_after
    if not (start and data and data.schema.input.text):
        return False
    return not any(line.startswith(start) for line in data.training_lines)


def _answer(situation: Situation) -> str | None:
    number = _answer_number(situation)
    return None if number is None else situation.now.encoder.schema.classes[number - 1]


def _ink(situation: Situation) -> float | None:
    trace = situation.trace
    is_ink = situation.now.schema.input.can_be_drawn
    return float(trace.a[0].mean() + 1) / 2 if trace is not None and is_ink else None


def _ink_size(situation: Situation) -> float | None:
    """The ink's longer side, as a share of the picture's."""
    spec, probe = situation.now.schema.input, situation.window.probe
    if probe is None or spec.picture is None or not spec.can_be_drawn:
        return None
    inked = np.argwhere(np.array(probe, float).reshape(spec.picture.shape[:2]) > -0.5)
    return float(((np.ptp(inked, axis=0) + 1) / spec.picture.shape[:2]).max()) if len(inked) else None


def _extra_ink(data: PreparedData) -> float | None:
    if not data.schema.drawings:
        return None
    images, last = data.dataset.inputs, data.dataset.has_class(len(data.schema.classes) - 1)
    return float(images[last].mean() - images[~last].mean()) / 2 if 0 < last.sum() < len(last) else None


def _by_class(read: Callable[[Indices, Indices], float], situation: Situation) -> float | None:
    """Applies `read` to the true and the predicted classes of the first training rows."""
    data = situation.now.data
    if data is None or not data.schema.classes or not len(data.rows["train"]):
        return None
    return float(read(data.answers("train", CLASS_SAMPLE).ravel().astype(np.intp), situation.predicted))


_class_count = partial(_by_class, lambda true, given: len(set(given)))
_worst_class = partial(_by_class, lambda true, given: min(np.mean(given[true == c] == c) for c in set(true)))


def _selected(situation: Situation) -> str:
    spot = situation.window.selection
    if spot is None:
        return "nothing"
    return "layer" if spot.unit is None else "neuron" if spot.is_neuron else "link"


# The names that `starts_from` and `activation` give, as they are shown.
VALUE_TITLES = N_("nothing"), N_("mixed")


def _fewest_drawings(situation: Situation) -> float | None:
    data = situation.now.data
    return int(data.dataset.class_counts().min()) if data and data.schema.drawings else None


def _starts_from(situation: Situation) -> str | None:
    if not situation.now.encoder.schema.drawings:
        return None
    return "digits" if starts_from_digits(situation.now) else "nothing"


MEASURES: dict[str, Measure] = {
    "data": Measure(str, N_("data"), _of_data(lambda data: data.dataset.builtin)),
    "data_unchanged": _flag(
        N_("The data is no longer the lesson's. Undo the change, or set the step up again."),
        N_("Change the data."),
        lambda s: same_data(s.now.data, s.start.data),
    ),
    "rows": Measure(float, N_("rows of data"), _of_data(lambda data: len(data.dataset))),
    "train_rows": Measure(float, N_("training rows"), _of_data(lambda data: len(data.rows["train"]))),
    "own_samples": Measure(float, N_("own samples"), _of_data(lambda data: len(data.own or ()))),
    "extra_inputs": Measure(float, N_("extra inputs"), _of_data(lambda data: len(data.extras))),
    "parameters": Measure(float, N_("parameters"), lambda s: s.now.network.parameter_count),
    "layers": Measure(str, N_("layers"), lambda s: s.now.network.architecture.outline()),
    "hidden_layers": Measure(float, N_("hidden layers"), lambda s: len(s.now.network.layers) - 2),
    "hidden_neurons": Measure(
        float,
        N_("hidden neurons"),
        lambda s: sum(shape.units for shape in s.now.network.architecture.shapes[1:-1]),
    ),
    "neurons_off": Measure(
        float, N_("neurons switched off"), lambda s: sum(len(layer.off) for layer in s.now.network.layers)
    ),
    "skips": Measure(float, N_("skip connections"), lambda s: len(s.now.network.architecture.skips)),
    "heads": Measure(
        float,
        N_("attention heads"),
        lambda s: sum(layer.heads for layer in s.now.network.layers if layer.has("heads")),
    ),
    "embedding_size": Measure(
        float,
        N_("size of the embedding"),
        lambda s: None if (vectors := embedding_of(s.now.network)) is None else vectors.shape[1],
    ),
    "activation": Measure(str, N_("hidden activation"), _hidden_activation),
    "output_activation": Measure(str, N_("output activation"), lambda s: s.now.network.layers[-1].activation),
    "largest_weight": Measure(float, N_("largest weight"), _largest_weight),
    "epochs_trained": Measure(float, N_("epochs trained"), lambda s: s.now.epochs),
    "steps_trained": Measure(float, N_("steps trained"), lambda s: s.now.progress.step),
    "rate": Measure(float, N_("learning rate in force"), lambda s: s.now.rate),
    "stopped_early": _flag(
        N_("Train until it stops by itself."),
        N_("Training must not stop by itself."),
        lambda s: any(mark.kind == "stopped-early" for mark in s.now.curve.marks),
    ),
    "changed_midway": _flag(
        N_("Train, and then change the network or a setting."),
        N_("Something was changed after training had begun. Press Reset, and train again."),
        lambda s: any(mark.kind not in ("stopped-early", "worked-step") for mark in s.now.curve.marks),
    ),
    "train_accuracy": _score("train", "accuracy", N_("training accuracy")),
    "train_loss": _score("train", "loss", N_("training loss")),
    "train_rmse": _score("train", "rmse", N_("training RMSE")),
    "validation_accuracy": _score("validation", "accuracy", N_("validation accuracy")),
    "validation_balanced_accuracy": _score(
        "validation", "balanced_accuracy", N_("balanced validation accuracy")
    ),
    "validation_loss": _score("validation", "loss", N_("validation loss")),
    "validation_rmse": _score("validation", "rmse", N_("validation RMSE")),
    "test_accuracy": _score("test", "accuracy", N_("test accuracy")),
    "test_loss": _score("test", "loss", N_("test loss")),
    "test_rmse": _score("test", "rmse", N_("test RMSE")),
    "train_perplexity": _score("train", "perplexity", N_("training perplexity")),
    "accuracy_gap": _gap("accuracy", "train", "validation", N_("training minus validation accuracy")),
    "loss_gap": _gap("loss", "validation", "train", N_("validation minus training loss")),
    "classes_predicted": Measure(float, N_("classes predicted"), _class_count),
    "undecided": Measure(float, N_("undecided rows"), _undecided),
    "worst_class_accuracy": Measure(float, N_("accuracy in the worst class"), _worst_class, share=True),
    **{
        name: Measure(float if isinstance(allowed, tuple) else str, title, partial(_setting, name))
        for name, (title, allowed) in SETTINGS.items()
    },
    "z": Measure(float, N_("neuron's sum z"), partial(_signal, "z")),
    "a": Measure(float, N_("neuron's output"), partial(_signal, "a")),
    "bias": Measure(float, N_("neuron's bias"), _bias),
    "theta": Measure(float, N_("threshold θ"), lambda s: None if (bias := _bias(s)) is None else 0 - bias),
    "w1": Measure(float, N_("first weight"), partial(_weight, 0)),
    "w2": Measure(float, N_("second weight"), partial(_weight, 1)),
    "x1": Measure(float, N_("first input"), partial(_input, 0)),
    "x2": Measure(float, N_("second input"), partial(_input, 1)),
    "answer": Measure(str, N_("network's answer"), _answer),
    "answer_number": Measure(float, N_("number of the class that it answers"), _answer_number),
    "answer_chance": Measure(float, N_("chance of the likeliest answer"), _answer_chance, share=True),
    "typed": Measure(str, N_("typed text"), lambda s: s.window.typed),
    "letters_typed": Measure(float, N_("letters typed"), lambda s: len(s.window.typed)),
    "lines_written": Measure(float, N_("lines written"), lambda s: s.window.tried.lines_written),
    "written_after": Measure(str, N_("start of the written line"), lambda s: s.window.tried.written_after),
    "written_at": Measure(float, N_("temperature of the written line"), lambda s: s.window.tried.written_at),
    "written_new": _flag(
        N_("Press Write until it writes something new."),
        N_("Press Write until it copies a line."),
        lambda s: s.window.tried.written_new,
    ),
    "unseen_start": _flag(
        N_("Type a start that no line of its text has, and press Write."),
        N_("Type the start of a line of its text, and press Write."),
        _has_unseen_start,
    ),
    "ink": Measure(float, N_("ink in the image"), _ink, share=True),
    "ink_size": Measure(float, N_("size of the drawing"), _ink_size, share=True),
    "extra_ink": Measure(float, N_("extra ink in the last class"), _of_data(_extra_ink), share=True),
    "drawn": _flag(
        N_("Give it an input of your own."), N_("Choose an input from the data."), lambda s: s.window.drawn
    ),
    "clicked": _flag(
        N_("Click in the plot to place the input."),
        N_("Leave the input where the step put it."),
        lambda s: s.window.clicked,
    ),
    "hovering": _flag(
        N_("Move the pointer over the plot."),
        N_("Move the pointer off the plot."),
        lambda s: s.window.hovering,
    ),
    "selected": Measure(str, N_("selected"), _selected),
    "selected_layer": Measure(
        float, N_("selected layer"), lambda s: s.neuron.layer if s.window.selection else None
    ),
    "tab": Measure(str, N_("tab in front"), lambda s: s.window.tab),
    "classes": Measure(
        float, N_("classes"), lambda s: len(s.now.data.schema.classes) if s.now.data else None
    ),
    "drawings_per_class": Measure(float, N_("drawings in the smallest class"), _fewest_drawings),
    "starts_from": Measure(str, N_("starting point"), _starts_from),
    "pins": Measure(float, N_("pinned runs"), lambda s: s.window.pins),
    "map_dragged": _flag(
        N_("Drag across the map."),
        N_("Leave the map untouched."),
        lambda s: s.window.tried.map_dragged,
    ),
    "fooled": _flag(
        N_("Fool the network."),
        N_("The network must not be fooled."),
        lambda s: s.window.tried.fooled_by is not None,
    ),
    "fooled_by": Measure(float, N_("size of the change that fooled it"), lambda s: s.window.tried.fooled_by),
    "favourite_shown": _flag(
        N_("Find a neuron's favourite image."),
        N_("Do this without a favourite image."),
        lambda s: s.window.tried.favourite_shown,
    ),
    "landscape_mode": Measure(str, N_("view of the landscape"), lambda s: s.window.tried.landscape_mode),
    "ball_moved": _flag(
        N_("Move the ball by hand."),
        N_("Let training move the ball. Set the step up again, with the round arrow."),
        lambda s: s.window.tried.ball_moved,
    ),
    "raced": _flag(
        N_("Run a race."), N_("Do this without a race."), lambda s: s.window.tried.race_winner is not None
    ),
    "race_winner": Measure(str, N_("winner of the race"), lambda s: s.window.tried.race_winner),
    "stuck_runs": Measure(float, N_("runs that got stuck"), lambda s: s.window.tried.stuck_runs),
    "threshold": Measure(float, N_("threshold"), lambda s: s.window.tried.threshold, share=True),
    "took_seed": _flag(
        N_("Take the seed of one of the runs."),
        N_("Keep the lesson's seed."),
        lambda s: s.window.tried.took_seed,
    ),
    "chose_test": _flag(
        N_("In Mistakes, choose Test."),
        N_("In Mistakes, choose something other than Test."),
        lambda s: s.window.tried.chose_test,
    ),
}

# Where the targets are scaled, so is the loss, and its title says so.
SCALED_TITLES = {
    "train_loss": N_("training loss (scaled)"),
    "validation_loss": N_("validation loss (scaled)"),
    "test_loss": N_("test loss (scaled)"),
}
