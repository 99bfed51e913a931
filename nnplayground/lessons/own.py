"""A lesson that is made in the window: a folder with an ordinary lesson file and its steps' networks.

Every change reads the file anew and writes it at once, keeping whatever was written there by hand.
"""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import tr
from nnplayground.lessons.archive import read_file, too_large
from nnplayground.lessons.lesson import Step
from nnplayground.lessons.reading import MAX_LESSON_BYTES, parse_lesson
from nnplayground.system.files import note_input, replacing

_MARKUP = re.compile(r"[\\`*_\[\]$&|<>#~]|^[-+=]|(?<=\d)[.)](?= |$)")
_BREAK = "  \n"


def as_markdown(words: str) -> str:
    """The Markdown that shows those words as they were typed."""
    lines = (_MARKUP.sub(r"\\\g<0>", line.strip()) for line in words.strip().splitlines())
    return _BREAK.join(lines)


def as_words(markdown: str) -> str | None:
    """The words that `as_markdown` was given, or None if the text was formatted by hand."""
    words = re.sub(r"\\(.)", r"\1", markdown.replace(_BREAK, "\n"))
    return words if as_markdown(words) == markdown else None


@dataclass(frozen=True)
class Outline:
    title: str
    steps: list[Step]


@dataclass(frozen=True)
class OwnLesson:
    path: Path

    @staticmethod
    def new() -> "OwnLesson":
        """A lesson that has no file until it is first changed."""
        return OwnLesson(home() / "my-lessons" / f"lesson-{secrets.token_hex(4)}" / "lesson.toml")

    @staticmethod
    def all() -> list["OwnLesson"]:
        """The lessons on this computer, the last changed first."""
        found = (home() / "my-lessons").glob("*/lesson.toml")
        return [OwnLesson(path) for path in sorted(found, key=os.path.getmtime, reverse=True)]

    def source(self) -> bytes:
        if os.access(self.path, os.F_OK):
            return read_file(self.path, MAX_LESSON_BYTES)
        return tomlkit.dumps({"id": self.path.parent.name, "title": tr("My lesson")}).encode()

    def outline(self) -> Outline:
        """Its title and steps. Unlike a lesson that can be taken, it may have no steps yet."""
        return self._outline(self.source())

    def removed(self) -> list[dict[str, Any]]:
        """The steps that were removed, replaced or undone, the latest first."""
        present = list(map(_state, self._steps(self.source())))
        return [step for step in reversed(self._put_aside()) if _state(step) not in present]

    def keep_file(self, content: bytes, ending: str) -> str:
        """Puts a step's network or picture beside the lesson, for good, and returns its name."""
        path = self.path.with_name(hashlib.sha256(content).hexdigest()[:12] + ending)
        if not os.access(path, os.F_OK):
            _write(path, content)
        return path.name

    def retitle(self, title: str) -> None:
        with self._editing() as (tables, _):
            tables["title"] = title

    def insert(self, index: int, step: Mapping[str, Any]) -> None:
        with self._editing() as (_, steps):
            steps.insert(index, _table({"id": secrets.token_hex(4), **step}))

    def bring_back(self, step: Mapping[str, Any]) -> int:
        """Puts a removed step last, or a replaced set-up in its step again, and returns the step's index."""
        ids = [each.id or None for each in self.outline().steps]
        if step.get("id", "") not in ids:
            self.insert(len(ids), step)
            return len(ids)
        self.change(index := ids.index(step["id"]), setup=step.get("setup", {}))
        return index

    def change(self, index: int, **values: Any) -> None:
        with self._editing() as (_, steps):
            if "text" in values:  # by which a step without an id is known
                steps[index].setdefault("id", secrets.token_hex(4))
            for key, value in values.items():
                steps[index][key] = _item(value)

    def choose_scene(self, index: int, scene: str) -> None:
        with self._editing() as (_, steps):
            steps[index].setdefault("setup", tomlkit.inline_table())["scene"] = scene

    def move(self, index: int, to: int) -> None:
        with self._editing() as (_, steps):
            steps.insert(to, steps.pop(index))

    def remove(self, index: int) -> None:
        with self._editing() as (_, steps):
            del steps[index]

    def store(self, source: bytes) -> None:
        """Makes that the lesson's file, if it is a lesson. The steps that go are first put aside."""
        if len(source) > MAX_LESSON_BYTES:
            raise too_large(self.path.name, MAX_LESSON_BYTES)
        self._outline(source)
        staying = list(map(_state, self._steps(source)))
        if gone := [step for step in self._steps(self.source()) if _state(step) not in staying]:
            aside = [step for step in self._put_aside() if step not in gone]
            _write(self._removed_path, tomlkit.dumps({"step": list(map(_table, aside + gone))}).encode())
        _write(self.path, source)

    @contextmanager
    def _editing(self) -> Iterator[tuple[tomlkit.TOMLDocument, list[Table]]]:
        tables = _load(self.source(), self.path)
        steps = list(tables.get("step", []))
        yield tables, steps
        array = tomlkit.aot()
        for step in steps:
            array.append(step if isinstance(step, Table) else _table(step))
        for before, step in pairwise(array.body):  # one blank line, however often it is written
            step.trivia.indent = "" if before.as_string().endswith("\n\n") else "\n"
        tables["step"] = array
        self.store(tomlkit.dumps(tables).encode())

    def _outline(self, source: bytes) -> Outline:
        tables = _load(source, self.path)
        if not tables.get("step"):
            return Outline(str(tables.get("title", "")), [])
        lesson = parse_lesson(source, self.path).lesson
        return Outline(lesson.title, lesson.step)

    @property
    def _removed_path(self) -> Path:
        return self.path.with_name("removed.toml")

    def _steps(self, source: bytes, path: Path | None = None) -> list[dict[str, Any]]:
        return list(_load(source, path or self.path).unwrap().get("step", []))

    def _put_aside(self) -> list[dict[str, Any]]:
        path = self._removed_path
        return self._steps(read_file(path, 100 * MAX_LESSON_BYTES), path) if os.access(path, os.F_OK) else []


def _state(step: Mapping[str, Any]) -> object:
    """What tells a step from others, and from itself before it was replaced. A NaN equals itself here."""
    return step.get("id") or step.get("text"), repr({**step.get("setup", {}), "scene": None})


def _load(source: bytes, path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(source.decode("utf-8-sig"))
    except (TOMLKitError, ValueError, RecursionError) as error:
        text = tr("{name} is not valid TOML: {fault}.")
        raise PlaygroundError(text.format(name=path.name, fault=error)) from error


def _item(value: Any) -> Any:
    """The value as it is written: a table on one line, as in the course."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _table(step: Mapping[str, Any]) -> Table:
    table = tomlkit.table()
    table.update({key: _item(value) for key, value in step.items()})
    return table


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError):  # writing then says what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    note_input(path, is_project=True)  # like a project, it may replace the file that it was read from
    with replacing(path, is_project=True) as file:
        file.write(content)
