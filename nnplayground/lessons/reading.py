"""Reading a lesson, as a TOML file or a student copy, and the files that come with it."""

import io
import json
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import resources
from pathlib import Path, PurePosixPath

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, language, tr
from nnplayground.lessons.archive import read_file, unpack
from nnplayground.lessons.editions import Edition, digest, lesson_key, questions_and_solutions
from nnplayground.lessons.lesson import Lesson, Range, Step, split_choices
from nnplayground.lessons.setup import Setup
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.system.files import note_input
from nnplayground.system.own_files import refuse_own_file

STUDENT_COPY = ".nnlesson"
STUDENT_MANIFEST = "lesson.json"
MAX_LESSON_BYTES = 1_000_000
_KEYS = {key for model in (Lesson, Step, Setup, Range) for key in model.model_fields}
_PLAIN_WORDS = {
    "extra_forbidden": N_("this key is not known; check its spelling"),
    "missing": N_("this is missing"),
}

Known = Mapping[str, Collection[str]] | None  # the window's names for "panel" and "control"


@dataclass(frozen=True, eq=False)
class LessonFile:
    lesson: Lesson
    path: Path
    packed: Mapping[str, bytes] | None = None  # a student copy's files
    past: Edition | None = None  # if it is only the record of a lesson that has changed since
    _starts: dict[int, Checkpoint] = field(default_factory=dict)

    @staticmethod
    def of_past(edition: Edition) -> "LessonFile":
        return LessonFile(edition.lesson, Path(), {}, edition)

    @cached_property
    def shipped(self) -> bool:
        return self.past.shipped if self.past else self.path.parent == shipped_folder()

    @cached_property
    def digests(self) -> list[str]:
        return (self.past and self.past.digests) or list(map(digest, self.lesson.pages))

    def edition(self) -> Edition:
        """What it asks, with its words in the user's language."""
        if self.past:
            return self.past
        lesson = questions_and_solutions(self.lesson)
        said = {text.strip(): self.say(text) for text in lesson.texts()}
        words = {text: {language().code: each} for text, each in said.items() if each.strip() != text}
        return Edition(key=lesson_key(self.lesson), lesson=lesson, shipped=self.shipped, words=words)

    def say(self, text: str) -> str:
        """One of its texts in the user's language. A teacher's words stay as they are."""
        if self.past:
            return self.past.words.get(text.strip(), {}).get(language().code, text)
        return tr(text.strip()) if text and (self.shipped or self.lesson.from_course) else text

    def say_answer(self, page: Step, given: str) -> str:
        return "; ".join(map(self.say, split_choices(given))) if page.choices else given

    def read(self, name: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
        """Reads a file in the lesson's folder or below it, and from nowhere else."""
        if self.packed is not None:
            if name in self.packed and len(self.packed[name]) <= limit:
                return self.packed[name]
        else:
            folder, parts = self.path.parent.resolve(), PurePosixPath(name.replace("\\", "/"))
            # Judged by its spelling first, since on Windows even resolving //server/share uses the network.
            if not (parts.is_absolute() or ".." in parts.parts or ":" in name or "\0" in name):
                path = (folder / parts).resolve()
                if path.is_relative_to(folder):
                    content = read_file(path, limit)
                    note_input(path, is_project=name.endswith(".nnp"))
                    return content
        raise PlaygroundError(tr("{name} is not a file beside the lesson.").format(name=name))

    def start(self, index: int) -> Checkpoint:
        """The playground as the last step that starts afresh, up to that page, sets it up."""
        index = self.lesson.last_fresh_start(index)
        if index not in self._starts:
            self._starts[index] = self._apply(index, recipes.blank())
        return self._starts[index]

    def set_up(self, now: Checkpoint, pages: range) -> Checkpoint:
        for index in pages:
            now = (
                self.start(index) if self.lesson.pages[index].setup.starts_afresh else self._apply(index, now)
            )
        return now

    def placed(self, index: int, error: PlaygroundError) -> PlaygroundError:
        text = tr("“{title}”, step {step}, setup: {fault}")
        return PlaygroundError(text.format(title=self.say(self.lesson.title), step=index + 1, fault=error))

    def _apply(self, index: int, now: Checkpoint) -> Checkpoint:
        try:
            return self.lesson.pages[index].setup.apply(now, self.read)
        except PlaygroundError as error:
            raise self.placed(index, error) from error


def shipped_folder() -> Path:
    return Path(str(resources.files("nnplayground.resources") / "lessons"))


def shipped_lessons() -> list[Path]:
    return sorted(shipped_folder().glob("*.toml"))


def shipped_messages() -> Iterator[tuple[str, str]]:
    """Yields the file name and text of all that the shipped lessons add to the gettext catalogue.

    They are Markdown and never formatted, so their braces are LaTeX's and not placeholders.
    """
    for path in shipped_lessons():
        texts = (text.strip() for text in open_lesson(path).lesson.texts())
        yield from ((path.name, text) for text in texts if text)


def open_lesson(path: Path, known: Known = None) -> LessonFile:
    """Reads and validates a lesson. A mistake is named with its place."""
    note_input(path)
    limit = limits.MAX_FILE_BYTES if path.suffix.lower() == STUDENT_COPY else MAX_LESSON_BYTES
    return parse_lesson(read_file(path, limit), path, known)


def parse_lesson(source: bytes, path: Path, known: Known = None) -> LessonFile:
    try:
        if path.suffix.lower() == STUDENT_COPY:
            content = io.BytesIO(source)
            packed = unpack(content, path.name, limits.MAX_FILE_BYTES, STUDENT_MANIFEST, 2 * MAX_LESSON_BYTES)
            tables = json.loads(packed[STUDENT_MANIFEST])
        else:
            refuse_own_file(path.name, source)
            packed, tables = None, tomllib.loads(source.decode("utf-8-sig"))
        return LessonFile(Lesson.model_validate(tables, context=known), path, packed)
    except UnicodeDecodeError:
        message = tr("{name} is not UTF-8 text, as TOML must be. Save it again as UTF-8.").format(
            name=path.name
        )
    except ValidationError as error:
        # A misspelt key also leaves one missing, and the misspelling is the more useful to hear of.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        cause = str(first.get("ctx", {}).get("error") or tr(_PLAIN_WORDS.get(first["type"], first["msg"])))
        message = f"{', '.join([path.name, *_place(first)])}: {cause.rstrip('.')}."
    except json.JSONDecodeError:
        message = tr("{name} is damaged or was cut short, so it cannot be opened.").format(name=path.name)
    except (ValueError, RecursionError) as error:
        message = tr("{name} is not valid TOML: {fault}.").format(name=path.name, fault=error)
    raise PlaygroundError(message)


def _place(error: ErrorDetails) -> list[str]:
    """The place of a validation error in words, such as "step 2", "setup", "hidden"."""
    words: list[str] = []
    for index, part in enumerate(error["loc"]):
        if isinstance(part, int):
            words[-1] += f" {part + 1}"
        elif part in _KEYS or words[-1:] in (["check"], ["settings"], ["replies"]):
            words.append(part)
        elif error["type"] == "extra_forbidden" and index == len(error["loc"]) - 1:
            words.append(part)  # anything else is pydantic's name for one side of a union
    return words
