"""The file that a learner hands in: a name, questions, answers and networks. It holds no marks."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.typed import Draft
from nnplayground.lessons.archive import pack, read_file, unpack
from nnplayground.lessons.editions import Edition, pair_pages, questions_only, reworded
from nnplayground.lessons.lesson import MAX_PAGES, Step
from nnplayground.lessons.progress import MAX_ANSWER_LENGTH, MAX_TRIES, Progress, WindowState
from nnplayground.lessons.reading import LessonFile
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
    question: str  # its digest, by which a page without an id is found in the teacher's copy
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
    asked: Edition | None = None  # with solutions only if the lesson is shipped
    seed: Annotated[str, Field(max_length=100)] = ""  # for the order of the choices

    @model_validator(mode="after")
    def _check_pages(self) -> Self:
        if self.asked and len(self.asked.lesson.pages) != len(self.pages):
            raise ValueError(tr("its answers do not fit its questions"))
        return self

    @property
    def is_of_course(self) -> bool:
        return self.asked is not None and (self.asked.shipped or self.asked.lesson.from_course)

    @property
    def identities(self) -> list[tuple[str, str]]:
        """The id and the digest of each page."""
        ids = [page.id for page in self.asked.lesson.pages] if self.asked else [""] * len(self.pages)
        return [(name, page.question) for name, page in zip(ids, self.pages, strict=True)]

    def names(self, file: LessonFile) -> bool:
        """Whether that lesson has its title or its id. A teacher's copy of a shipped file has the id too."""
        lesson_id = self.asked.lesson.id if self.asked and self.is_of_course == file.shipped else ""
        return file.lesson.title == self.lesson or bool(lesson_id and lesson_id == file.lesson.id)

    def is_for(self, file: LessonFile) -> bool:
        """Whether it names that lesson, which has most of its questions."""
        found = (
            (at is not None for at in self.paired_with(file, by_place=False)) if self.names(file) else None
        )
        return found is not None and 2 * sum(found) >= len(self.pages)

    def paired_with(self, file: LessonFile, by_place: bool = True) -> list[int | None]:
        """The index of the learner's page for each of the lesson's: by its id, its text or its place."""
        ours = [(page.id, text) for page, text in zip(file.lesson.pages, file.digests, strict=True)]
        return pair_pages(self.identities, ours, by_place)

    def tries_at(self, at: int, page: Step) -> list[str]:
        """The answers on the learner's page, in the words of the lesson's `page`."""
        tries = self.pages[at].tries
        return [reworded(each, self.asked.lesson.pages[at], page) for each in tries] if self.asked else tries


def network_name(index: int) -> str:
    return f"step-{index + 1}.nnp"


def kept_name(place: int) -> str:
    return f"kept-{place + 1}.nnp"


def save_hand_in(
    path: Path,
    name: str,
    file: LessonFile,
    progress: Progress,
    networks: Mapping[int, bytes],
    kept: Sequence[tuple[KeptProject, bytes]] = (),
) -> None:
    lesson, progress, asked = file.lesson, progress.model_copy(deep=True), file.edition()
    if not file.shipped:
        asked = asked.model_copy(update={"lesson": questions_only(lesson)})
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
                question=file.digests[index],
                tries=tries[-MAX_TRIES:],
                hints=progress.hints.get(index, 0),
                revealed=index in progress.revealed,
                window=progress.windows.get(index) if index in networks else None,
            )
        )
    entries = {network_name(index): network for index, network in networks.items()}
    entries |= {kept_name(place): content for place, (_, content) in enumerate(kept)}
    records = [record for record, _ in kept]
    work = HandIn(
        name=name,
        lesson=lesson.title,
        pages=pages,
        page=progress.page,
        kept=records,
        asked=asked,
        seed=progress.seed,
    )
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
