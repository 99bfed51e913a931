"""Reading lesson files. A mistake is named with its place."""

import tomllib
from collections.abc import Collection, Mapping
from importlib import resources
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nnplayground.errors import PlaygroundError
from nnplayground.files import note_input
from nnplayground.lessons.lesson import Lesson, Range, Setup, Step

MAX_LESSON_BYTES = 1_000_000
_KEYS = {key for model in (Lesson, Step, Setup, Range) for key in model.model_fields}
_PLAIN_WORDS = {"extra_forbidden": "this key is not known; check its spelling", "missing": "this is missing"}


def shipped_lessons() -> list[Path]:
    return sorted(Path(str(resources.files("nnplayground.resources") / "lessons")).glob("*.toml"))


def read_lesson(path: Path, known: Mapping[str, Collection[str]] | None = None) -> Lesson:
    """`known` lists the window's names for "panel" and "control"."""
    note_input(path)
    try:
        if path.stat().st_size > MAX_LESSON_BYTES:
            raise PlaygroundError(f"{path.name} is larger than 1 MB, the limit for a lesson.")
        return Lesson.model_validate(tomllib.loads(path.read_text("utf-8-sig")), context=known)
    except OSError as error:
        raise PlaygroundError(f"Cannot open {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise PlaygroundError(
            f"{path.name} is not UTF-8 text, as TOML must be. Save it again as UTF-8."
        ) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PlaygroundError(f"{path.name} is not valid TOML: {error}.") from error
    except ValidationError as error:
        # A misspelt key also leaves one missing, and the misspelling is the more useful to hear of.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        cause = _PLAIN_WORDS.get(first["type"]) or first["msg"].removeprefix("Value error, ").rstrip(".")
        raise PlaygroundError(f"{', '.join([path.name, *_place(first)])}: {cause}.") from error


def _place(error: ErrorDetails) -> list[str]:
    """Such as "step 2", "setup", "hidden"."""
    words: list[str] = []
    for index, part in enumerate(error["loc"]):
        if isinstance(part, int):
            words[-1] += f" {part + 1}"
        elif part in _KEYS or words[-1:] in (["check"], ["settings"]):
            words.append(part)
        elif error["type"] == "extra_forbidden" and index == len(error["loc"]) - 1:
            words.append(part)  # anything else is pydantic's name for one side of a union
    return words
