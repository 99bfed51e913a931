"""How far the learner has come in each lesson, kept between starts."""

import hashlib
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from nnplayground.i18n import N_, tr
from nnplayground.lessons.lesson import Lesson
from nnplayground.ui.preferences import preferences

# The scores that a page shows, and the counts that a challenge can ask to keep small.
MEASURE_TITLES = {
    "train_accuracy": N_("training accuracy"),
    "validation_accuracy": N_("validation accuracy"),
    "test_accuracy": N_("test accuracy"),
    "train_loss": N_("training loss"),
    "validation_loss": N_("validation loss"),
    "test_loss": N_("test loss"),
    "train_scaled_loss": N_("training loss (scaled)"),
    "validation_scaled_loss": N_("validation loss (scaled)"),
    "test_scaled_loss": N_("test loss (scaled)"),
    "train_rmse": N_("training RMSE"),
    "validation_rmse": N_("validation RMSE"),
    "test_rmse": N_("test RMSE"),
    "parameters": N_("parameters"),
    "hidden_neurons": N_("hidden neurons"),
    "hidden_layers": N_("hidden layers"),
    "epochs_trained": N_("epochs trained"),
    "steps_trained": N_("steps trained"),
}


def measure_title(name: str) -> str:
    return tr(MEASURE_TITLES.get(name, name.replace("_", " ")))


class Progress(BaseModel):
    done: set[int] = set()  # pages, from 0
    answers: dict[int, list[str]] = {}  # every try, in order
    best: float | None = None  # in a challenge


def _key(lesson: Lesson) -> str:
    """By what it asks, so that a teacher's rewritten lesson does not start half ticked off."""
    asked = [(page.check, page.choices, page.correct, page.answer) for page in lesson.pages]
    return "lessons/" + hashlib.sha256(repr((lesson.title, asked)).encode()).hexdigest()[:16]


def progress_in(lesson: Lesson) -> Progress:
    with suppress(ValidationError):
        return Progress.model_validate_json(str(preferences().value(_key(lesson), "{}")))
    return Progress()


def remember(lesson: Lesson, progress: Progress) -> None:
    preferences().setValue(_key(lesson), progress.model_dump_json())
