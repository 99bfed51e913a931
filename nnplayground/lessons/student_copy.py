"""A lesson in one file, with its data and pictures and without its solutions."""

import json
import tempfile
from pathlib import Path
from typing import Any

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.lessons.archive import pack
from nnplayground.lessons.markup import MAX_PICTURE_BYTES, figures_in, open_picture
from nnplayground.lessons.reading import STUDENT_COPY, STUDENT_MANIFEST, LessonFile
from nnplayground.lessons.setup import VIEW_KEYS
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Project

# What a student gets of a step. A key that is added later is left out until it is listed here.
STUDENT_KEYS = {
    "id",
    "title",
    "text",
    "setup",
    "point_at",
    "check",
    "lock_data",
    "choices",
    "ordered",
    "points",
    "predict",
    "task",
    "hints",
}


def save_student_copy(file: LessonFile, path: Path) -> None:
    if path.suffix.lower() != STUDENT_COPY:
        raise PlaygroundError(
            tr("The name of a student copy must end in {ending}.").format(ending=STUDENT_COPY)
        )
    lesson = file.lesson
    entries: dict[str, bytes] = {}
    pages = [_page(file, index, entries) for index in range(len(lesson.pages))]
    tables = lesson.model_dump(exclude={"step", "question", "notes"})
    tables |= {"student_copy": True, "step": pages[: len(lesson.step)], "question": pages[len(lesson.step) :]}
    if file.shipped:  # under the course's heading, it would pass for the course's own lesson
        tables |= {"from_course": True, "part": ""}
    entries[STUDENT_MANIFEST] = json.dumps(tables, ensure_ascii=False).encode()
    pack(path, entries, limits.MAX_FILE_BYTES)


def _page(file: LessonFile, index: int, entries: dict[str, bytes]) -> dict[str, Any]:
    """A page's tables for the student copy. The files that it needs are added to `entries`."""
    page = file.lesson.pages[index]
    tables = page.model_dump(include=STUDENT_KEYS, exclude_defaults=True)
    tables["ask"] = page.form
    if page.setup.example not in (None, *EXAMPLES):
        # As the step sets it up: the teacher's file may hold trained weights and pinned runs.
        # Named by the id, since work is carried over only while the name stays.
        name = f"step {page.id}.nnp" if page.id else f"step-{index + 1}.nnp"
        with tempfile.TemporaryDirectory() as folder:
            save_project(Project(file.lesson.title, file.start(index)), Path(folder, name))
            entries[name] = Path(folder, name).read_bytes()
        tables["setup"] = page.setup.model_dump(include=VIEW_KEYS, exclude_defaults=True) | {"example": name}
    figures = (
        each for text in (page.text, page.task, *page.choices, *page.hints) for each in figures_in(text)
    )
    for name in filter(None, [page.setup.photo, *(each.source for each in figures if each.is_picture)]):
        if name not in entries:
            open_picture(file, name)  # so that no other kind of file is handed out
            entries[name] = file.read(name, MAX_PICTURE_BYTES)
    return tables
