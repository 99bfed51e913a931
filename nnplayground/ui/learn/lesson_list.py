"""The list of lessons."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.lessons.course import by_part
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.learn.learner import Learner
from nnplayground.ui.learn.lists import chain_tabs, entry, state_text, teachers_notes
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Role,
    Segments,
    check_box,
    column,
    holding,
    label,
    row,
)


def on_short_path() -> bool:
    return bool(preferences().value("short_path", False, bool))


class LessonList(QWidget):
    """The learner's own lessons, and the course: in parts of which one is open, or its short path."""

    chosen = Signal(Path)
    earlier_chosen = Signal()
    notes_toggled = Signal(bool)

    def __init__(self, document: Document, learner: Learner, last: Path | None, with_notes: bool) -> None:
        """`last` is the lesson that was just left."""
        super().__init__()
        self._document, self._learner, self._with_notes = document, learner, with_notes
        files = learner.lessons()
        self._course = course = [file for file in files if file.shipped]
        self._numbers = {
            file: at for at, file in enumerate((each for each in course if not each.lesson.fewest), 1)
        }
        self._states = {file: state_text(file.lesson, learner.progress(file.lesson)) for file in files}
        self._own = [file for file in files if not file.shipped]
        self._last = last
        self._open_part: str | None = None

        paths = {
            "all": (tr("Whole course"), tr("Every lesson, part by part.")),
            "short": (tr("Short path"), tr("The main ideas in a few lessons, for schools.")),
        }
        switch = Segments(paths, self._choose_path)
        switch.setObjectName("coursePath")
        switch.show_value("short" if on_short_path() else "all")
        self._own_box, self._course_box = holding(column()), holding(column())
        foot: list[QWidget] = []
        if learner.earlier(files):
            title, tip = (
                tr("Your earlier work"),
                tr("Your answers and networks in lessons that have changed since."),
            )
            foot.append(
                entry(self.earlier_chosen.emit, title, tip, (title, "muted"), after=_chevron("right"))
            )
        if any(file.lesson.notes or any(page.notes for page in file.lesson.pages) for file in files):
            tip = tr("Show them here, and beside each lesson. They may give answers away.")
            foot.append(check_box(tr("Notes for the teacher"), tip, self._show_notes, with_notes))
        self.setLayout(column(self._own_box, row(switch, STRETCH), self._course_box, STRETCH, *foot))
        self._fill()

    def _choose_path(self, name: str) -> None:
        preferences().setValue("short_path", name == "short")
        self._fill()

    def _show_notes(self, on: bool) -> None:
        self._with_notes = on
        self.notes_toggled.emit(on)
        self._fill()

    def _fill(self) -> None:
        path = [file for file in self._course if file.lesson.short_path or not on_short_path()]
        ahead = path[next((at for at, file in enumerate(path) if file.path == self._last), 0) :]
        self._due = next((file for file in ahead if self._states[file] != "✓"), None)
        if self._open_part is None:
            self._open_part = self._due.say(self._due.lesson.part) if self._due else ""
        own: list[QWidget] = []
        for part, files in by_part(self._own).items():
            own += [label(part or tr("Your own lessons"), "heading", wrap=True), self._entries(files)]
        own += [label(tr("The course"), "heading")] * bool(own)
        self._parts: dict[str, tuple[QLabel, QWidget]] = {}
        if on_short_path():
            course = [self._entries(path)]
        else:
            course = [each for part in by_part(path).items() for each in self._part(*part)]
        _refill(self._own_box, own)
        _refill(self._course_box, course)
        self._show_open_part()
        chain_tabs(self)

    def _part(self, name: str, files: list[LessonFile]) -> list[QWidget]:
        done = sum(
            self._states[file] == "✓" or self._learner.progress(file.lesson).best is not None
            for file in files
        )
        title = f"{name}  {'✓' if done == len(files) else f'{done}/{len(files)}' * bool(done)}"
        tip = ", ".join(file.say(file.lesson.title) for file in files)
        chevron, body = _chevron("down"), self._entries(files)
        self._parts[name] = chevron, body
        return [entry(partial(self._toggle, name), name, tip, (title, "heading"), after=chevron), body]

    def _toggle(self, name: str) -> None:
        self._open_part = "" if name == self._open_part else name
        self._show_open_part()

    def _show_open_part(self) -> None:
        for name, (chevron, body) in self._parts.items():
            body.setVisible(name == self._open_part)
            chevron.setPixmap(_chevron_picture("up" if name == self._open_part else "down"))

    def _entries(self, files: list[LessonFile]) -> QWidget:
        widgets: list[QWidget] = []
        for file in files:
            lesson, number = file.lesson, f"{self._numbers[file]}. " if file in self._numbers else ""
            title, summary = file.say(lesson.title), file.say(lesson.summary)
            role: Role = "strong" if file is self._due else ""
            lines: list[tuple[str, Role]] = [(f"{number}{title}  {self._states[file]}", role)]
            lines += [(summary, "caption")] * (file is self._due or not file.shipped)
            lines += [(file.path.name, "caption")] * (not file.shipped)
            length = label(
                tr("{minutes} min").format(minutes=lesson.minutes) if lesson.minutes else "", "caption"
            )
            widgets.append(entry(partial(self.chosen.emit, file.path), title, summary, *lines, after=length))
            widgets += teachers_notes(self._document, file, lesson.notes * self._with_notes)
        return holding(column(*widgets, spacing=0))


def _refill(box: QWidget, widgets: list[QWidget]) -> None:
    layout = box.layout()
    assert layout is not None
    for old in box.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        old.hide()
        old.deleteLater()
    layout.addWidget(new := holding(column(*widgets, spacing=2)))
    new.show()
    box.setVisible(bool(widgets))


def _chevron_picture(direction: str) -> QPixmap:
    return theme.icon(f"chevron-{direction}").pixmap(theme.px(16))


def _chevron(direction: str) -> QLabel:
    made = QLabel()
    made.setPixmap(_chevron_picture(direction))
    return made
