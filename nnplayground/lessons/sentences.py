"""What the learner is told about a check that does not hold yet."""

from typing import Literal

from nnplayground.base.i18n import N_
from nnplayground.lessons.lesson import Range

# How the value misses: it is too low, too high, another name, or not there at all.
Miss = Literal["low", "high", "other", "absent"]

# {goal} is one of these, or the wanted value itself.
AT_LEAST, AT_MOST, BETWEEN = N_("at least {low}"), N_("at most {high}"), N_("between {low} and {high}")
USUAL = N_("The {measure} must be {goal} (now {value}).")
USUAL_WITHOUT_VALUE = N_("The {measure} must be {goal}.")

_COUNT = N_("The number of {measure} must be {goal} (now {value}).")
_COUNTED = (
    *("rows", "train_rows", "own_samples", "extra_inputs", "parameters", "hidden_layers", "hidden_neurons"),
    *("heads", "letters_typed"),
    *("neurons_off", "classes_predicted", "classes", "pins", "stuck_runs", "skips"),
)
_DRAW = N_("Draw something first.")
_OWN: dict[str | tuple[str, Miss], str] = {
    **dict.fromkeys(_COUNTED, _COUNT),
    "layers": N_("The network must be {goal} (now {value})."),
    "epochs_trained": N_("Train for {goal} epochs ({value} so far)."),
    ("epochs_trained", "high"): N_(
        "It has trained for too long. Set the step up again, with the round arrow."
    ),
    "steps_trained": N_("The number of training steps must be {goal} (now {value})."),
    ("steps_trained", "high"): N_(
        "It has trained for too long. Set the step up again, with the round arrow."
    ),
    "batch_size": USUAL_WITHOUT_VALUE,  # the full batch is 0 here, but not on the screen
    ("balance", "low"): N_("Tick Balance classes."),
    ("balance", "high"): N_("Untick Balance classes."),
    "loss_gap": N_("The validation loss must exceed the training loss by {goal} (now {value})."),
    "accuracy_gap": N_("The training accuracy must exceed the validation accuracy by {goal} (now {value})."),
    ("undecided", "high"): N_("Some rows lie exactly on the boundary, so the network cannot decide them."),
    "answer": N_("The network must answer “{goal}”, but it answers “{value}”."),
    "answer_number": N_("The network must answer class number {goal}, but it answers number {value}."),
    ("ink", "low"): N_("Use more ink: it must cover {goal} of the picture (now {value})."),
    ("extra_ink", "low"): N_("The drawings of the last class need clearly more ink than the others."),
    ("ink_size", "high"): N_("Draw smaller: what the network gets still fills most of its picture."),
    **{(name, "absent"): _DRAW for name in ("answer", "answer_number", "ink", "ink_size", "extra_ink")},
    "drawings_per_class": N_("The number of drawings in each class must be {goal} (one has {value})."),
    "typed": N_("Make the text read {goal}"),
    "lines_written": N_("Press Write. The number of finished lines must be {goal} (now {value})."),
    "written_after": N_("Type {goal} and press Write."),
    "written_at": N_("Press Write while the temperature is {goal}."),
    "tab": N_("Open {goal}."),
    "selected_layer": N_("Select something in layer {goal}. The first hidden layer is layer 1."),
    "race_winner": N_("{value} won, but with the lesson's rates {goal} does."),
    ("race_winner", "absent"): N_("Run a race in which one optimizer reaches the bottom."),
    ("stuck_runs", "absent"): N_("Start the runs, and wait until all have ended."),
}
_SELECT = {
    "nothing": N_("Click an empty place in the diagram."),
    "layer": N_("Click the name of a layer."),
    "neuron": N_("Click a neuron."),
    "link": N_("Click a link."),
}


def sentence_for(name: str, miss: Miss, wanted: object) -> str:
    if name == "selected" and wanted in _SELECT:
        return _SELECT[str(wanted)]
    if (name, miss) == ("epochs_trained", "low") and wanted in (1, Range(at_least=1)):
        return N_("Train for one epoch ({value} so far).")
    return _OWN.get((name, miss)) or _OWN.get(name) or (USUAL_WITHOUT_VALUE if miss == "absent" else USUAL)
