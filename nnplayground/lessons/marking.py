"""Marking a folder of hand-ins against the teacher's copies. Every answer and network is judged again."""

import hashlib
import io
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.engine.cost import rows_within
from nnplayground.lessons.archive import unpack
from nnplayground.lessons.checks import MEASURES, Situation, same_data, same_rows
from nnplayground.lessons.conditions import conditions, measured
from nnplayground.lessons.course import CourseCopies
from nnplayground.lessons.editions import short_hash
from nnplayground.lessons.hand_in import (
    HAND_IN,
    MAX_HAND_IN_BYTES,
    HandIn,
    PageWork,
    kept_name,
    network_name,
    one_line,
    read_hand_in,
)
from nnplayground.lessons.judgements import Judged, earlier_of, page_key, stored_for
from nnplayground.lessons.lesson import Step, joined_choices, split_choices
from nnplayground.lessons.marks import Marks, PageMark, Row
from nnplayground.lessons.own import OwnLesson
from nnplayground.lessons.progress import WindowState
from nnplayground.lessons.reading import LessonFile, open_lesson
from nnplayground.project.nnp.archive import MANIFEST, MAX_MANIFEST_BYTES
from nnplayground.project.nnp.reader import read_project
from nnplayground.state.checkpoint import Checkpoint

MAX_NETWORK_MILLISECONDS = 60_000  # for all networks of one hand-in, as estimated from their sizes
ESSAY_LENGTH = 20  # a shorter open answer might be anybody's


def mark_folder(
    folder: Path, lesson: Path | None = None, report: Callable[[float], object] = lambda done: None
) -> Marks:
    """Marks every hand-in in a folder. `lesson` is the teacher's copy, which is otherwise looked for."""
    if not folder.is_dir():
        raise PlaygroundError(tr("There is no folder {path}.").format(path=folder))
    # Learning platforms give each learner a subfolder. Files that start with ._ are macOS's own.
    found = (path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern))
    paths = sorted(path for path in found if path.suffix.lower() == HAND_IN and path.name[:2] != "._")
    if not paths:
        text = tr("There are no handed-in files ({ending}) in {folder}.")
        raise PlaygroundError(text.format(ending=HAND_IN, folder=folder))
    copies, marks = _TeachersCopies(folder, lesson), Marks()
    for done, path in enumerate(paths):
        progress = partial(report, done / len(paths))
        progress()
        name = one_line(path.relative_to(folder).as_posix())
        try:
            work, entries = read_hand_in(path, name)
            file = copies.matching(work, name)
            marks.add(file, replace(Marker(file, work, entries, name, progress).row(), path=path))
        except PlaygroundError as error:
            marks.skipped.append(one_line(tr("Skipped {name}: {reason}").format(name=name, reason=error)))
    _add_judgements(marks, folder)
    return marks


def _add_judgements(marks: Marks, folder: Path) -> None:
    """Gives each row what the teacher has said about it, or about the learner's earlier hand-in."""
    rows, faults = [row for sheet in marks.sheets.values() for row in sheet.rows], list[str]()
    same: dict[str, Judged] = {}  # copies of one file share their judgements
    for row in rows:
        work = row.judged = same.setdefault(row.judged.fingerprint, row.judged)
        work.folder = one_line(str(folder.resolve()))
        work.namesakes = {
            each.judged.fingerprint
            for each in rows
            if each.name.casefold() == row.name.casefold() and each.judged.titles & work.titles
        } - {work.fingerprint}
        if (earlier := earlier_of(work, stored_for(work, faults))) is None:
            continue
        if earlier.fingerprint == work.fingerprint:
            work.judgements, work.saved, work.taken_from = (
                earlier.judgements,
                earlier.saved,
                earlier.taken_from,
            )
        elif earlier.is_continued_by(work):
            work.judgements, work.taken_from = earlier.moved_to(work), earlier.file
        else:
            row.namesake = earlier
        if work.judgements and not work.namesakes and work != earlier:
            with suppress(PlaygroundError):
                work.change({})  # so that the next hand-in is known by this one's place
    marks.skipped += dict.fromkeys(faults)


@dataclass(frozen=True)
class StepNetwork:
    now: Checkpoint
    window: WindowState | None  # what the learner was looking at
    caption: str  # whose network it is, and from when


def network_at(file: LessonFile, row: Row, index: int) -> StepNetwork | None:
    """The learner's network at that page, or else the one that they went on from. It changes nothing."""
    work, entries = read_hand_in(row.path, row.file)
    if _fingerprint(entries) != row.judged.fingerprint:
        raise PlaygroundError(tr("{name} has changed. Mark the folder again.").format(name=row.file))
    pairs, start = work.paired_with(file), file.lesson.last_fresh_start(index)

    def read(entry: str) -> Checkpoint:
        return read_project(io.BytesIO(entries.get(entry, b"")), row.file).current

    for step in range(index, start - 1, -1):
        if (at := pairs[step]) is None:
            continue
        caption = tr("The network of {name} at step {step}").format(name=row.name, step=step + 1)
        if (window := work.pages[at].window) is not None:
            now = read(network_name(at))
            return StepNetwork(now, window if _fits(window, now) else None, caption)
        for place in (place for place, kept in enumerate(work.kept) if kept.page == at):
            return StepNetwork(read(kept_name(place)), None, caption)
    if file.past:  # whose set-ups are not known
        return None
    now, setup = file.set_up(file.start(start), range(start + 1, index + 1)), file.lesson.pages[index].setup
    window = WindowState(probe=None if setup.probe is None else [*setup.probe], tab=setup.tab or "")
    caption = tr("The lesson’s own network, since none was handed in for this step")
    return StepNetwork(now, window if _fits(window, now) else None, caption)


def _fingerprint(entries: Mapping[str, bytes]) -> str:
    return short_hash("".join(hashlib.sha256(entries[name]).hexdigest() for name in sorted(entries)))


class _TeachersCopies:
    def __init__(self, folder: Path, chosen: Path | None) -> None:
        self._folder, self._faults, self._course = folder, list[str](), CourseCopies()
        self._chosen = None if chosen is None else open_lesson(chosen)
        if self._chosen and self._chosen.lesson.student_copy:
            text = tr("{name} is a student copy. Use the .toml file that it was made from.")
            raise PlaygroundError(text.format(name=self._chosen.path.name))

    @cached_property
    def _nearby(self) -> list[LessonFile]:
        return self._readable(
            sorted([*self._folder.glob("*.toml"), *self._folder.resolve().parent.glob("*.toml")])
        )

    @cached_property
    def _own(self) -> list[LessonFile]:
        files = []
        for lesson in OwnLesson.all():
            with suppress(PlaygroundError):  # it may have no steps yet
                files.append(open_lesson(lesson.path))
        return files

    def _readable(self, paths: Iterable[Path]) -> list[LessonFile]:
        files = []
        for path in paths:
            try:
                files.append(open_lesson(path))
            except PlaygroundError as error:
                self._faults.append(str(error))
        return [file for file in files if not file.lesson.student_copy]

    def matching(self, work: HandIn, name: str) -> LessonFile:
        """The copy with the work's id or title and most of its questions.

        It never chooses between two that differ.
        """
        if self._chosen:
            fitting = [self._chosen] * work.names(self._chosen)
        else:
            fitting = [*filter(work.is_for, self._nearby)] or [*filter(work.is_for, self._own)]
            fitting = [file for file in fitting if file.lesson.title == work.lesson] or fitting
        if any(file.lesson != fitting[0].lesson for file in fitting):
            text = tr("These files differ, and each could be the teacher's copy: {names}. Choose one.")
            raise PlaygroundError(text.format(names=", ".join(str(file.path) for file in fitting)))
        if fitting:
            return fitting[0]
        if not self._chosen and (file := self._course.matching(work)):
            return file
        text = tr("The teacher's copy of “{title}” was not found. Put it into the folder, or choose it.")
        raise PlaygroundError(" ".join([text.format(title=work.lesson[:100]), *self._faults[:3]]))


class Marker:
    """Marks one hand-in, within one budget of bytes and of time for all its networks."""

    def __init__(
        self,
        file: LessonFile,
        work: HandIn,
        entries: Mapping[str, bytes],
        name: str,
        report: Callable[[], object],
    ) -> None:
        self._file, self._work, self._entries, self._name, self._report = file, work, entries, name, report
        self._bytes, self._milliseconds = 4 * MAX_HAND_IN_BYTES, float(MAX_NETWORK_MILLISECONDS)
        self._notes: list[str] = []
        self._fewest_values: list[float] = []
        self._weights: dict[int, str] = {}  # a digest of each network that was read, by the learner's page

    def row(self) -> Row:
        file, work = self._file, self._work
        if file.past and work.asked:
            self._notes.append(
                tr("Marked by the questions in the file itself, since the course asks others now.")
            )
        elif [page.question for page in work.pages] != file.digests or self._chose_what_is_gone():
            self._notes.append(tr("It was made with another version of the lesson."))
        marks = [self._mark(index, at) for index, at in enumerate(work.paired_with(file))]
        best = min(self._fewest_values, default=None)
        return Row(work.name, self._name, marks, best, self._notes, self._unjudged(marks))

    def _chose_what_is_gone(self) -> bool:
        """Whether an answer names a choice that the teacher's copy no longer has."""
        return any(
            not {*split_choices(given)} <= {*page.choices}
            for page, at in zip(self._file.lesson.pages, self._work.paired_with(self._file), strict=True)
            if page.choices and at is not None
            for given in self._work.tries_at(at, page)[-1:]
        )

    def _unjudged(self, marks: list[PageMark]) -> Judged:
        work, pages = self._work, self._file.lesson.pages
        essays = (mark.tries for mark, page in zip(marks, pages, strict=True) if page.kind == "words")
        return Judged(
            name=work.name,
            fingerprint=_fingerprint(self._entries),
            work=short_hash(
                ascii([page.tries[-1:] for page in work.pages]) + str(sorted(self._weights.items()))
            ),
            titles={work.lesson, self._file.lesson.title},
            file=self._name,
            pages=work.identities,
            essays={short_hash(each) for tries in essays for each in tries if len(each) >= ESSAY_LENGTH},
        )

    def _mark(self, index: int, at: int | None) -> PageMark:
        page = self._file.lesson.pages[index]
        if at is None:
            return PageMark(key=page_key(page.id, self._file.digests[index]))
        work: PageWork = self._work.pages[at]
        unmet = None if not page.check or work.window is None else self._unmet(index, at, work.window)
        tries = self._work.tries_at(at, page)
        answered = bool(tries) and page.accepts(tries[-1]) and not work.revealed
        right = (answered or not page.graded) and (unmet == [] or not page.check)
        at_once = right and not work.revealed and (not page.graded or page.accepts(tries[0]))
        tried = (page.graded and bool(tries)) or unmet is not None
        return PageMark(
            right if tried else None,
            tried and at_once,
            [_printable(given, page) for given in tries],
            work.hints,
            work.revealed,
            unmet or [],
            page.worth * (tried and right),
            str(at),
            short_hash(ascii((work.tries[-1:], work.revealed, self._weights.get(at)))),
        )

    def _unmet(self, index: int, at: int, window: WindowState) -> list[str]:
        lesson, start = self._file.lesson, self._file.start(index)
        now = self._network(network_name(at))
        self._weights[at] = hashlib.sha256(now.network.parameters.tobytes()).hexdigest()
        if not _fits(window, now):
            raise PlaygroundError(tr("Its input or selection does not fit its network."))
        situation = finish(measured(Situation(now, start, {}, window)), lambda _: self._report())
        page = lesson.pages[index]
        unmet = [each.words() for each in conditions(lesson.checks(page), situation) if not each.holds]
        if not unmet and not same_data(now.data, start.data):
            if "data" in page.check and not _is_genuine(now, start):
                return [tr("Its rows are not those of the built-in set that it names.")]
            self._notes.append(
                tr("Step {step} was done on other data than it began with.").format(step=index + 1)
            )
        if not unmet and lesson.fewest and (value := MEASURES[lesson.fewest].read(situation)) is not None:
            self._fewest_values.append(float(value))
        return unmet

    def _network(self, name: str) -> Checkpoint:
        content = self._entries.get(name, b"")
        limit = min(self._bytes, 2 * MAX_HAND_IN_BYTES)
        unpacked = unpack(io.BytesIO(content), name, limit, MANIFEST, MAX_MANIFEST_BYTES // 5)
        self._bytes -= sum(map(len, unpacked.values()))
        del unpacked
        now = read_project(io.BytesIO(content), name).current
        rows = 1 if now.data is None else len(now.data.dataset)
        self._milliseconds -= 1000 * rows / max(rows_within(now.network.architecture, 1000), 0.01)
        if self._milliseconds < 0:
            raise PlaygroundError(tr("Its networks are too large to be checked within a minute."))
        return now


def _printable(given: str, page: Step) -> str:
    if page.kind == "words":
        return "\n".join(map(one_line, given.strip().splitlines()))
    return joined_choices(map(one_line, split_choices(given)))


def _fits(window: WindowState, now: Checkpoint) -> bool:
    shapes, spot = now.network.architecture.shapes, window.selection
    columns = now.network.input_count if now.data is None else len(now.data.schema.column_names)
    return (window.probe is None or len(window.probe) == columns) and (
        spot is None or (0 <= spot.layer < len(shapes) and 0 <= (spot.unit or 0) < shapes[spot.layer].units)
    )


def _is_genuine(now: Checkpoint, start: Checkpoint) -> bool:
    """Whether rows that bear a built-in set's name are that set's. Marking never downloads USPS."""
    rows = now.require_data().dataset
    if rows.builtin == "usps" or (start.data and same_rows(rows, start.data.dataset)):
        return True
    with suppress(ValueError):  # controls that the generator does not take
        return rows.builtin in CATALOGUE and same_rows(rows, load_builtin(str(rows.builtin), rows.generated))
    return False
