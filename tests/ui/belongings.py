"""The rule that the random user holds the window to: all that it made and did not delete can be reached."""

import io
from contextlib import contextmanager
from functools import cache
from unittest import mock

import numpy as np

from nnplayground.document.document import Document
from nnplayground.lessons.hand_in import read_hand_in
from nnplayground.lessons.marking import mark_folder
from nnplayground.project.nnp.reader import open_project, read_project
from nnplayground.ui.files.shelf import Slot, kept_work

DELETING = ("Erase points", "Move points", "Remove ", "Edit table", "Take back", "Add own sample")


def things_in(project, draft=None):
    """The rows that can only have come from the user, typed cells, pins, and the network's design."""
    now = project.current
    found = {
        ("network", now.network.architecture, now.settings),
        *(("pin", pin.name) for pin in project.pins),
    }
    if now.data is not None and (windows := now.data.dataset.windows):
        found |= set() if now.data.dataset.builtin else {("row", windows.corpus.own_text)}
    elif now.data is not None and not now.schema.input.series:  # whose rows are only windows on its values
        in_folder = now.schema.input.picture and not now.schema.drawings  # photos, which are only read
        sets = [now.data.own] if now.data.dataset.builtin or in_folder else [now.data.own, now.data.dataset]
        found |= {("row", row.tobytes()) for each in sets if each for row in each.inputs.astype(np.float32)}
    return found | {("cell", cell) for line in (draft.cells[1:] if draft else ()) for cell in line if cell}


@cache
def _weights_in(path):
    return open_project(path).current.network.parameters.tobytes()


class Belongings:
    def __init__(self):
        self.away = set()  # made by the user, and no longer on the screen
        self.typed = set()  # cells of the table editor that the last act left unused
        self.answers = []  # learner, lesson, page and what was given
        self.files = []  # projects and hand-ins that the user saved
        self.marks = {}  # a hand-in's path, the points and the comment, by its fingerprint and the page
        self.steps = []  # of own lessons: the lesson, the step's id and the weights
        self._read = {}

    @contextmanager
    def watching(self, user):
        """Whatever leaves the screen meanwhile, unless the user deletes it, must be found again."""
        document, deeds = user.document, []
        history, work = document.history, document.work()
        before = things_in(work.project, work.draft)

        def noted(name):
            def method(self, *arguments, **options):
                deeds.append(arguments[0] if arguments else "Take back")
                return original(self, *arguments, **options)

            original = getattr(Document, name)
            return mock.patch.object(Document, name, method)

        with noted("edit"), noted("undo"), noted("redo"):
            yield deeds
        now = user.document.work()
        shown = things_in(now.project, now.draft)
        kinds = set() if any(deed.startswith(DELETING) for deed in deeds) else {"row"}
        if user.document.history is not history and not deeds and work.modified and not work.is_example:
            kinds |= {"network", "pin"}
        if not {"Type table", "Edit table", "Remove cells", "Remove all"} & set(deeds):
            kinds |= {"cell"}
        if not work.needs_keeping and user.document.history is not history:
            kinds = set()  # it is just as its file or its lesson has it
        gone = {thing for thing in before - shown if thing[0] in kinds} | (self.typed - shown)
        self.typed = set()
        self.away = (self.away | gone) - shown
        if gone or user.document.history is not history:
            user.window.file.autosaver.wait()
            self.check()

    def check(self):
        missing = self.away - self._on_shelf() - self._in_files()
        self.away -= missing  # so that a loss is reported once
        assert not missing, f"lost: {sorted(kind for kind, *_ in missing)}"
        self.check_steps()
        handed_in = {
            (given, work.lesson)
            for work, _ in map(self._hand_in, self._hand_ins())
            for page in work.pages
            for given in page.tries
        }
        for learner, lesson, page, given in self.answers:
            progress = learner.progress(lesson)
            tries = [*progress.answers.get(page, []), progress.drafts.get(page)]
            assert given in tries or (given, lesson.title) in handed_in, f"lost: the answer {given}"

    def check_marks(self):
        for folder in {path.parent for path, *_ in self.marks.values()}:
            rows = {row.path: row for sheet in mark_folder(folder).sheets.values() for row in sheet.rows}
            for (_, index), (path, *given) in self.marks.items():
                found = rows[path].judgement(index)
                assert found and [found.points, found.comment] == given, f"lost: the mark {given}"

    def check_steps(self):
        """Each step that was added is in its lesson, or can be brought back."""
        for lesson, step_id, weights in self.steps:
            steps = [step.model_dump() for step in lesson.outline().steps] + lesson.removed()
            files = [
                lesson.path.with_name(step["setup"]["example"]) for step in steps if step["id"] == step_id
            ]
            assert weights in map(_weights_in, files), f"lost: the step {step_id}"

    def _on_shelf(self):
        works = {(work.folder, work.written): work for work in kept_work()}
        self._read = {key: things for key, things in self._read.items() if key in works or key in self.files}
        for key, work in works.items():
            if key not in self._read:
                self._read[key] = things_in(open_project(Slot(work.folder).project_file), work.origin.draft)
        return set().union(*map(self._read.get, works))

    def _in_files(self):
        for path in self.files:
            if path not in self._read and path.suffix == ".nnp":
                self._read[path] = things_in(open_project(path))
            elif path not in self._read:
                work, entries = self._hand_in(path)
                projects = (
                    read_project(io.BytesIO(entries[name]), name) for name in entries if ".nnp" in name
                )
                self._read[path] = set().union(*map(things_in, projects))
                self._read[path] |= {
                    ("cell", cell)
                    for kept in work.kept
                    if kept.draft
                    for line in kept.draft.cells
                    for cell in line
                }
        return set().union(*map(self._read.get, self.files))

    def _hand_ins(self):
        return [path for path in self.files if path.suffix == ".nnwork"]

    @staticmethod
    def _hand_in(path):
        return read_hand_in(path, path.name)
