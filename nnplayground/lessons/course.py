"""The course that comes with the program: its parts, its short path, and what it asked in past releases."""

from collections.abc import Iterable
from functools import cache

from nnplayground.lessons.editions import Edition, lesson_key, questions_only, same_pages, with_solutions
from nnplayground.lessons.hand_in import HandIn
from nnplayground.lessons.reading import LessonFile, open_lesson, shipped_folder, shipped_lessons


def by_part(files: Iterable[LessonFile]) -> dict[str, list[LessonFile]]:
    """The lessons by their translated part, in the order in which the parts first occur."""
    parts: dict[str, list[LessonFile]] = {}
    for file in files:
        parts.setdefault(file.lesson.part and file.say(file.lesson.part), []).append(file)
    return parts


def course() -> list[LessonFile]:
    return [file for files in by_part(map(open_lesson, shipped_lessons())).values() for file in files]


def course_lesson(lesson_id: str) -> LessonFile | None:
    return next((file for file in course() if file.lesson.id == lesson_id), None)


def next_on_short_path(file: LessonFile) -> LessonFile | None:
    if not (file.shipped and file.lesson.short_path):
        return None
    path = [each for each in course() if each.lesson.short_path]
    return next(iter(path[[each.path for each in path].index(file.path) + 1 :]), None)


@cache
def released_editions() -> list[Edition]:
    """The lessons of the releases whose progress and hand-ins did not say what was asked, newest first."""
    lines = (shipped_folder() / "released.jsonl").read_bytes().splitlines()
    return [Edition.model_validate_json(line) for line in lines]


class CourseCopies:
    """Finds the edition of the course that a hand-in was made with. Equal editions get the same file."""

    def __init__(self) -> None:
        self._course = {file.lesson.id: file for file in course()}
        self._past: dict[str, LessonFile] = {}

    def matching(self, work: HandIn) -> LessonFile | None:
        if work.asked is None:
            files = (self._file(edition) for edition in released_editions())
            return next(filter(work.is_for, (*files, *self._course.values())), None)
        if not work.is_of_course:
            return next(filter(work.is_for, self._course.values()), None)
        lesson = work.asked.lesson
        if file := self._course.get(lesson.id):
            now = questions_only(file.lesson) if lesson.student_copy else file.lesson
            if len(same_pages(lesson, now)) == len(lesson.pages) == len(now.pages):
                return file
            lesson = with_solutions(lesson, file.lesson) if lesson.student_copy else lesson
        return self._file(
            Edition(key=lesson_key(lesson), lesson=lesson, shipped=True, words=work.asked.words)
        )

    def _file(self, edition: Edition) -> LessonFile:
        return self._past.setdefault(edition.key, LessonFile.of_past(edition))
