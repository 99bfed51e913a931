"""Finding the work with which a learner goes on in a lesson: on this computer, or in their hand-in."""

import os
from dataclasses import replace
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.work import LessonPlace, Work
from nnplayground.lessons.editions import lesson_key
from nnplayground.lessons.hand_in import KeptProject, read_hand_in
from nnplayground.lessons.reading import Known, LessonFile, open_lesson
from nnplayground.lessons.reopening import KeptProjects, Reopened, find_lesson, reopen
from nnplayground.state.checkpoint import Project
from nnplayground.ui.files.asking import ask_file_to_read
from nnplayground.ui.files.owners import same_learner
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.files.shelf import Slot
from nnplayground.ui.learn.learner import Learner, write_networks_soon
from nnplayground.ui.tasks.background import wait_in_background


def open_work(file: ProjectFile, lesson: LessonFile, learner: Learner) -> bool:
    """Make the learner's latest work on that lesson the open project. Returns whether it is."""
    key, document, previous = lesson_key(lesson.lesson), file.document, file.previous

    def is_it(work: Work) -> bool:
        return work.lesson is not None and work.lesson.key == key and same_learner(work.learner, learner.name)

    if is_it(document.work()):
        return True
    if previous is not None and is_it(previous.work):  # which still has its undo steps
        return file.replace(previous.work, previous.folder)
    file.autosaver.wait()
    title = tr("Opening {name}").format(name=lesson.say(lesson.lesson.title))
    for kept in learner.kept(lesson.lesson):
        try:
            work = wait_in_background(file.window, title, lambda report: kept.read())  # noqa: B023
        except PlaygroundError:  # File ▸ Recover still lists it, and says what is wrong
            continue
        return file.replace(_titled(work, lesson), kept.folder)
    return file.replace(_from_progress(lesson, learner))


def read_hand_in_and_lesson(
    file: ProjectFile, path: Path, known: Known
) -> tuple[Learner, LessonFile, Reopened] | None:
    """Read a hand-in and find its lesson. None if the user is asked for that lesson, and cancels."""
    title = tr("Opening {name}").format(name=path.name)
    work, entries = wait_in_background(file.window, title, lambda report: read_hand_in(path, path.name))
    learner = Learner(work.name)
    lesson = find_lesson(work, learner.own_lessons(), path.parent)
    if lesson is None:
        question = tr("Choose the Lesson “{title}”").format(title=work.lesson[:100])
        if not (source := ask_file_to_read(file.window, question, tr("Lessons"), "*.nnlesson *.toml")):
            text = tr("To go on with {name}, the file of the lesson “{title}” is needed too.")
            file.document.notify(text.format(name=path.name, title=work.lesson[:100]))
            return None
        if not work.is_for(lesson := open_lesson(source)):
            text = tr("{name} was made with another lesson: “{title}”.")
            raise PlaygroundError(text.format(name=path.name, title=work.lesson[:100]))
    if not lesson.past:
        lesson = open_lesson(lesson.path.absolute(), known)
    reopened = wait_in_background(file.window, title, lambda report: reopen(lesson, work, entries, path.name))
    return learner, lesson, reopened


def store_hand_in(file: ProjectFile, lesson: LessonFile, learner: Learner, reopened: Reopened) -> None:
    """Add a hand-in's answers and networks to what the learner has here."""
    edition = lesson.edition()
    progress = learner.progress(edition)
    for index in progress.merge(reopened.progress):
        learner.keep_network(edition, index, reopened.networks[index].current)
    progress.carried_to, progress.carried_whole = "", False
    learner.keep_edition(edition)
    learner.remember(edition, progress)
    write_networks_soon(file.window)


def shelve_projects(file: ProjectFile, lesson: LessonFile, learner: Learner, kept: KeptProjects) -> None:
    """Put a hand-in's projects on the shelf, unless they are there."""
    for record, project in reversed(kept):
        if not os.access((slot := Slot(record.id)).folder, os.F_OK):
            file.autosaver.put_copy(_work(lesson, learner, record, project), slot)


def _work(lesson: LessonFile, learner: Learner, record: KeptProject, project: Project) -> Work:
    place = LessonPlace(lesson_key(lesson.past or lesson.lesson), record.page)
    return Work(project, learner=learner.name, lesson=place, draft=record.draft, edited=True)


def merge_hand_in(file: ProjectFile, lesson: LessonFile, learner: Learner, reopened: Reopened) -> bool:
    """Add a hand-in to what the learner has here, and open its project. Returns whether that is open."""
    store_hand_in(file, lesson, learner, reopened)
    kept = reopened.kept
    if not file.replace(
        _titled(_work(lesson, learner, *kept[0]), lesson) if kept else _from_progress(lesson, learner)
    ):
        return False
    shelve_projects(file, lesson, learner, kept[1:])
    text = tr("Going on with the work of {name}.").format(name=learner.name)
    if file.previous is not None and file.previous.folder is not None:
        text += " " + tr("What was open before is kept under File ▸ Recover.")
    file.document.notify(text)
    return True


def _from_progress(file: LessonFile, learner: Learner) -> Work:
    """The network of the last step that has one, set up for the steps since; or the lesson's own start."""
    lesson, progress = file.lesson, learner.progress(file.lesson)
    last = len(lesson.pages) - 1
    unfinished = next((index for index in range(last) if index not in progress.done), last)
    page = unfinished if progress.page is None else min(progress.page, last)
    start, own = lesson.last_fresh_start(page), learner.latest_network(file, page)
    if own is None and progress.page is None:  # those steps may have been done on a network that is gone
        page = start
    project = Project(
        file.say(lesson.title), own or file.set_up(file.start(start), range(start + 1, page + 1))
    )
    return Work(project, project, learner=learner.name, lesson=LessonPlace(lesson_key(lesson), page))


def _titled(work: Work, file: LessonFile) -> Work:
    """The work with the lesson's title in the present language."""
    return replace(work, project=replace(work.project, title=file.say(file.lesson.title)))
