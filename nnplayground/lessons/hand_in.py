"""The file that a learner hands in: a name, answers, attempts and networks. It holds no marks."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.typed import Draft
from nnplayground.lessons.archive import pack, read_file, unpack
from nnplayground.lessons.lesson import MAX_PAGES, Lesson, Step
from nnplayground.lessons.progress import MAX_ANSWER_LENGTH, MAX_TRIES, Progress, WindowState
from nnplayground.project.nnp.reader import first_fault
from nnplayground.system.files import note_input

HAND_IN = ".nnwork"
MANIFEST = "work.json"
MAX_HAND_IN_BYTES = 100_000_000
MAX_MANIFEST_BYTES = 5_000_000
MAX_NAME_LENGTH = 100


def one_line(text: str) -> str:
    """The text without line breaks, and without the codes that a terminal would obey."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


class PageWork(BaseModel):
    question: str  # its digest, by which the page is found in the teacher's copy
    tries: list[Annotated[str, Field(max_length=MAX_ANSWER_LENGTH)]] = Field(max_length=MAX_TRIES)
    hints: int = Field(ge=0, le=10_000)
    revealed: bool
    window: WindowState | None  # if a network comes with it


class KeptProject(BaseModel):
    """A project that the learner can go on with. It is not marked."""

    page: int = Field(ge=0)
    draft: Draft | None = None
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")] | None = None  # so that it comes back only once


class HandIn(BaseModel):
    format: Literal["nnplayground-work"] = "nnplayground-work"
    version: Literal[1] = 1
    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(one_line)]
    lesson: str  # its title
    pages: list[PageWork] = Field(max_length=2 * MAX_PAGES)
    page: int | None = Field(default=None, ge=0)  # where the learner was
    kept: list[KeptProject] = Field(default=[], max_length=MAX_PAGES)  # the newest first

    def is_for(self, lesson: Lesson) -> bool:
        """Whether that lesson has its title and most of its questions."""
        asked = {page.question for page in self.pages}
        return lesson.title == self.lesson and 2 * len(asked & set(map(digest, lesson.pages))) >= len(asked)

    def paired_with(self, lesson: Lesson) -> list[int | None]:
        """The index of the learner's page for each of the lesson's: by its text, or if reworded its place."""
        theirs: list[str | None] = [page.question for page in self.pages]
        pairs: list[int | None] = []
        for page in lesson.pages:
            pairs.append(at := theirs.index(digest(page)) if digest(page) in theirs else None)
            if at is not None:
                theirs[at] = None
        if len(theirs) != len(pairs):
            return pairs
        return [index if at is None and theirs[index] else at for index, at in enumerate(pairs)]


def digest(page: Step) -> str:
    """A hash of the page that is the same in the teacher's copy, the student copy and every language."""
    return hashlib.sha256(ascii((page.text.split(), page.kind)).encode()).hexdigest()[:16]


def network_name(index: int) -> str:
    return f"step-{index + 1}.nnp"


def kept_name(place: int) -> str:
    return f"kept-{place + 1}.nnp"


def save_hand_in(
    path: Path,
    name: str,
    lesson: Lesson,
    progress: Progress,
    networks: Mapping[int, bytes],
    kept: Sequence[tuple[KeptProject, bytes]] = (),
) -> None:
    progress = progress.model_copy(deep=True)
    for index, draft in list(progress.drafts.items()):
        if draft.strip() and [draft] != progress.answers.get(index, [])[-1:]:
            progress.add_try(index, draft)
    pages = []
    for index, page in enumerate(lesson.pages):
        tries = progress.answers.get(index, [])
        if page.graded:  # the last try is the one that is marked
            tries = tries[: next((at + 1 for at, given in enumerate(tries) if page.accepts(given)), None)]
        pages.append(
            PageWork(
                question=digest(page),
                tries=tries[-MAX_TRIES:],
                hints=progress.hints.get(index, 0),
                revealed=index in progress.revealed,
                window=progress.windows.get(index) if index in networks else None,
            )
        )
    entries = {network_name(index): network for index, network in networks.items()}
    entries |= {kept_name(place): content for place, (_, content) in enumerate(kept)}
    records = [record for record, _ in kept]
    work = HandIn(name=name, lesson=lesson.title, pages=pages, page=progress.page, kept=records)
    entries[MANIFEST] = work.model_dump_json().encode()
    pack(path, entries, MAX_HAND_IN_BYTES)


def read_hand_in(path: Path, name: str) -> tuple[HandIn, dict[str, bytes]]:
    """Reads a hand-in, and returns the work and the files in it. Messages call it `name`."""
    content = io.BytesIO(read_file(path, MAX_HAND_IN_BYTES))
    note_input(path)
    entries = unpack(content, name, MAX_HAND_IN_BYTES, MANIFEST, MAX_MANIFEST_BYTES)
    try:
        return HandIn.model_validate_json(entries[MANIFEST]), entries
    except ValidationError as error:
        text = tr("{name} is damaged. {fault}")
        raise PlaygroundError(text.format(name=name, fault=first_fault(error)[:200])) from error
