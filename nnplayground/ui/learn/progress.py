"""How far the learner has come in each lesson, kept between starts."""

import hashlib
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from nnplayground.lessons.lesson import Lesson
from nnplayground.ui.preferences import preferences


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
