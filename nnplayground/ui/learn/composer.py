"""The column in which a teacher makes a lesson out of states of the playground."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.document.changes import Change, Notice
from nnplayground.lessons.hand_in import one_line
from nnplayground.lessons.own import Outline, OwnLesson, as_markdown, as_words
from nnplayground.lessons.reading import STUDENT_COPY, LessonFile, open_lesson
from nnplayground.lessons.student_copy import save_student_copy
from nnplayground.project.examples import shown_title
from nnplayground.project.nnp.writer import project_bytes
from nnplayground.state.checkpoint import Project
from nnplayground.ui.files.asking import ask_file_to_write, confirm
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.learn.panel import KNOWN_NAMES
from nnplayground.ui.learn.scenes import Place, Scenes
from nnplayground.ui.learn.view_setup import apply_view_setup, clear_view, present_view
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text
from nnplayground.ui.tasks.background import wait_in_background
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Choice,
    IconButton,
    MenuButton,
    button,
    column,
    holding,
    label,
    row,
    set_name_and_tooltip,
)
from nnplayground.ui.workspace.workspace import Workspace

WIDTH = 272
TYPING_PAUSE = 600  # milliseconds, after which the words are stored
MAX_TITLE_LENGTH = 120
SUBJECTS = {
    "network": N_("Input, network and answer"),
    "diagram": N_("The network alone"),
    "input": N_("Input and answer"),
    "activation": N_("Activation"),
}
TAB_TITLES = {spec.name: spec.title for spec in PANELS}


class Composer(QWidget):
    shown_changed = Signal(bool)

    def __init__(
        self, file: ProjectFile, workspace: Workspace, scenes: Scenes, take: Callable[[Path], object]
    ) -> None:
        """`take` opens a lesson as a learner gets it."""
        super().__init__()
        self.setObjectName("myLesson")
        self._file, self._document, self._workspace = file, file.document, workspace
        self._scenes, self._take = scenes, take
        self.lesson = next(iter(OwnLesson.all()), None) or OwnLesson.new()
        self.outline, self.index = Outline("", []), -1
        self._source = b""  # the file as it is shown
        self._earlier: list[tuple[bytes, int]] = []  # the file and the chosen step before each change
        self._typed: dict[str, str] = {}  # not stored yet
        self._opened: Project | None = None  # the step that was opened last
        self._offer: Notice | None = None  # to undo the last change
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._pause.timeout.connect(self._store_words)

        self.name = self._line("lesson", tr("The lesson's title"))
        self.title = self._line("title", tr("The step's title"))
        self.text = QPlainTextEdit(placeholderText=tr("A few words"), tabChangesFocus=True)
        set_name_and_tooltip(self.text, tr("A few words"), tr("They stand under the step's title."))
        self.text.textChanged.connect(lambda: self._note_typed("text", self.text.toPlainText()))
        self.steps = QListWidget()
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        set_name_and_tooltip(self.steps, tr("Steps"), tr("A double click shows a step."))
        self.steps.currentRowChanged.connect(self._choose)
        self.steps.itemDoubleClicked.connect(lambda: self._try(self._show_step))
        tip = tr("What the step shows in Presentation Mode.")
        self.subject = Choice(tr("Fills the screen"), tip, {}, self._choose_subject)
        tools: dict[str, tuple[str, str, str, Callable[[], object]]] = {
            "show": ("eye-outline", tr("Show"), tr("Put this step on the screen."), self._show_step),
            "replace": (
                "camera-retake-outline",
                tr("Replace"),
                tr("Make this step show what is on the screen now. Its words stay."),
                self._replace,
            ),
            "up": ("arrow-up", tr("Move up"), tr("Show this step earlier."), partial(self._move, -1)),
            "down": ("arrow-down", tr("Move down"), tr("Show this step later."), partial(self._move, 1)),
            "remove": ("trash-can-outline", tr("Remove"), tr("Remove this step."), self._remove),
            "undo": ("undo", tr("Undo"), tr("Take back the last change to this lesson."), self._undo),
        }
        self.tools = {
            key: IconButton(icon, name, tip, partial(self._try, act))
            for key, (icon, name, tip, act) in tools.items()
        }
        tip = tr("Keep the network, its data and what you are looking at as a step of your own lesson.")
        self.add = button(tr("Add this as a step"), tip, partial(self._try, self.add_step), primary=True)
        tip = tr("Show the steps as scenes, from the first. Page Down and Page Up turn them.")
        self.present = button(tr("Present"), tip, partial(self._try, self._present))
        tip = tr("Save the lesson as one file, with its networks and data.")
        self.hand_on = button(tr("Hand on…"), tip, partial(self._try, self._hand_on))
        self.more = MenuButton(tr("More"), tr("Other lessons of yours, and removed steps."))
        self.more.menu().aboutToShow.connect(partial(self._try, self._fill_menu))
        close = IconButton("close", tr("Close"), tr("Close this column. Your lesson is kept."), self.dismiss)
        self.note = label(wrap=True)
        *of_step, undo = self.tools.values()
        self._tool_row = holding(row(*of_step, STRETCH, undo, spacing=0))
        caption = label(self.subject.accessibleName(), "caption")
        self._fields = holding(column(self.title, self.text, column(caption, self.subject, spacing=2)))
        head = row(self.name, self.more, close, spacing=2, stretch={0: 1})
        body = self.note, self.steps, self._tool_row, self._fields, self.add, row(self.present, self.hand_on)
        self.setLayout(column(head, *body, margin=12, stretch={2: 1}))
        self._fields.setContentsMargins(0, 0, 0, 2 * theme.GRID)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.hide()
        workspace.add_side_panel(self)
        scenes.began.connect(self._on_presenting)
        self._document.changed.connect(self._on_change)
        self._on_change(Change.THEME)

    def toggle(self) -> None:
        if self.isHidden():
            self._appear()
        else:
            self.dismiss()

    def dismiss(self) -> None:
        self._store_words()
        self._scenes.go_to(None)
        self.hide()
        self.shown_changed.emit(False)

    def add_step(self) -> None:
        """Adds the present state as the last step, and offers its title for typing."""
        setup = self._capture()
        is_tab = setup["scene"] == "tab" and "tab" in setup
        title = tr(TAB_TITLES[setup["tab"]]) if is_tab else shown_title(self._document.title)
        self._appear()
        last = len(self.outline.steps)
        self._edit(partial(self.lesson.insert, last, {"title": title, "text": "", "setup": setup}), last)
        if self.isVisible():
            self.title.setFocus()
            self.title.selectAll()
        else:  # in the middle of a talk
            self._document.notify(tr("Added as step {number}.").format(number=last + 1))

    def take_over(self, other: "Composer") -> None:
        """Goes on where another window's column is."""
        other._store_words()
        self.lesson, self.index, self._earlier = other.lesson, other.index, other._earlier
        self._source, self._opened = other._source, other._opened
        self._appear()
        if place := other._scenes.place:  # not opened anew, which would replace what is on the screen
            self._scenes.take_over(other._scenes, partial(self._turn_to, place.file))

    def may_close(self) -> bool:
        self._store_words()
        detail = tr("They could not be stored on this computer.")
        return not self._typed or confirm(
            self.window(), tr("Close, and lose the words that you typed?"), detail
        )

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowDeactivate:
            self._store_words()
        elif event.type() == QEvent.Type.WindowActivate and self._is_stale():  # as after an edit by hand
            self._read()
        return super().event(event)

    # Changing the lesson

    def _line(self, key: str, name: str) -> QLineEdit:
        field = QLineEdit(placeholderText=name, maxLength=MAX_TITLE_LENGTH)
        field.setObjectName(f"{key}Field")
        set_name_and_tooltip(field, name, name)
        field.textEdited.connect(partial(self._note_typed, key))
        field.editingFinished.connect(self._store_words)
        return field

    def _note_typed(self, key: str, words: str) -> None:
        self._typed[key] = words
        self._pause.start()

    def _store_words(self) -> None:
        self._pause.stop()
        if self._typed:
            self._try(self._write_words)

    def _write_words(self) -> None:
        words = {key: _printable(each) for key, each in self._typed.items()}
        if "lesson" in words:
            self._change(partial(self.lesson.retitle, one_line(words.pop("lesson"))))
        if "text" in words and as_words(self.outline.steps[self.index].text) is not None:
            words["text"] = as_markdown(words["text"])
        if words:
            self._change(partial(self.lesson.change, self._find_step(), **words))
        self._typed.clear()
        self._read(fields=False)

    def _find_step(self) -> int:
        """The chosen step's index in the file, which may have been changed elsewhere."""
        chosen, steps = self.outline.steps[self.index], self.lesson.outline().steps
        for index, step in enumerate(steps):
            if step.id == chosen.id and (step.id or step == chosen):
                self.index = index
                return index
        self._typed.clear()
        self._read()
        raise PlaygroundError(tr("That step has been removed elsewhere."))

    def _change(self, change: Callable[[], object]) -> None:
        if self._is_stale():
            self._earlier.clear()  # going back would drop what was written elsewhere
        before = self.lesson.source()
        change()
        self._withdraw_offer()
        self._source = self.lesson.source()
        if self._source != before:
            self._earlier.append((before, self.index))

    def _edit(self, change: Callable[[], object], then: int) -> None:
        """Makes a change that can be undone, and `then` chooses that step."""
        self._change(change)
        self.index = then
        self._read()

    def _choose_subject(self, name: str) -> None:
        self._try(lambda: self._edit(partial(self.lesson.choose_scene, self._find_step(), name), self.index))

    def _move(self, direction: int) -> None:
        index = self._find_step()
        self._edit(partial(self.lesson.move, index, index + direction), index + direction)

    def _replace(self) -> None:
        self._edit(partial(self.lesson.change, self._find_step(), setup=self._capture()), self.index)
        self._offer_undo(tr("Step {number} now shows this.").format(number=self.index + 1))

    def _remove(self) -> None:
        title = self.outline.steps[self.index].title
        self._edit(partial(self.lesson.remove, self._find_step()), self.index)
        self._offer_undo(tr("Removed “{title}”.").format(title=title))

    def _offer_undo(self, text: str) -> None:
        self._offer = Notice(text, False, tr("Undo"), partial(self._try, self._undo))
        self._document.noticed.emit(self._offer)

    def _withdraw_offer(self) -> None:
        if self._offer is not None and self._workspace.notices.notice is self._offer:
            self._workspace.notices.hide()

    def _undo(self) -> None:
        if self._earlier and not self._is_stale():
            source, self.index = self._earlier[-1]
            self.lesson.store(source)
            self._source, _ = self._earlier.pop()
        self._withdraw_offer()
        self._read()

    def _bring_back(self, step: dict[str, Any]) -> None:
        self._change(lambda: setattr(self, "index", self.lesson.bring_back(step)))
        self._read()

    def _capture(self) -> dict[str, Any]:
        """Stores the network and its data beside the lesson, and returns the set-up that shows them so."""
        project = Project(self._document.title, self._document.shown_project().current)
        view = present_view(self._document, self._workspace, self.lesson.keep_file)
        name = wait_in_background(
            self.window(),
            tr("Keeping your network"),
            lambda _: self.lesson.keep_file(project_bytes(project, shown_title(project.title)), ".nnp"),
        )
        return {"example": name, **view}

    # Showing it

    def _playable(self) -> LessonFile:
        return open_lesson(self.lesson.path, KNOWN_NAMES)

    def _show_step(self) -> None:
        self._turn_to(self._playable(), self._find_step())

    def _present(self) -> None:
        file = self._playable()
        if not all(page.is_scene for page in file.lesson.pages):
            self._take(file.path)  # its questions need the learner's column
        elif theme.presenting():
            self._turn_to(file, 0)
        else:
            self.steps.setCurrentRow(0)
        self._scenes.present()

    def _on_presenting(self) -> None:
        if not self.isHidden() and self.outline.steps:
            self._try(self._show_step)

    def _turn_to(self, file: LessonFile, index: int) -> None:
        """Opens that page. Whatever was open is kept, as when an example is opened."""
        document, pages = self._document, file.lesson.pages
        start = file.lesson.last_fresh_start(index)
        title = tr("Opening {name}").format(name=pages[index].title)
        place, since = Place(file, index, partial(self._turn_to, file)), range(start + 1, index + 1)
        try:
            now = wait_in_background(self.window(), title, lambda _: file.set_up(file.start(start), since))
        except PlaygroundError:
            self._scenes.go_to(place)  # so that the talk can go on past it
            raise
        previous, is_untouched = self._file.previous, document.work().saved is self._opened
        is_untouched &= not document.modified
        if not self._file.replace(project := Project(file.lesson.title, now)):
            return
        if is_untouched:  # so that Go Back leads to the teacher's own work, and not to the step before
            self._file.previous = previous
        self._opened = project
        clear_view(document, self._workspace)
        for at in range(start, index + 1):
            try:
                apply_view_setup(document, self._workspace, file, pages[at].setup)
            except PlaygroundError as error:
                document.refuse(file.placed(at, error))
        document.view.set_display(thresholds=any(page.setup.thresholds for page in pages[start : index + 1]))
        self._scenes.go_to(place)
        self.steps.setCurrentRow(min(index, self.steps.count() - 1))

    def _hand_on(self) -> None:
        file, title = self._playable(), tr("Hand the Lesson On")
        if path := ask_file_to_write(self.window(), title, file.lesson.title, {STUDENT_COPY: N_("Lesson")}):
            wait_in_background(self.window(), title, lambda _: save_student_copy(file, path))
            text = tr("Saved {name}.")
            if any(page.asks for page in file.lesson.pages):
                text = tr("Saved {name}, without the solutions. Keep {source} for marking.")
            self._document.notify(text.format(name=path.name, source=file.path))

    # The column

    def _try(self, action: Callable[[], object]) -> None:
        """Stores what was typed, and then acts. A refusal is shown as a notice."""
        try:
            if self._typed and action != self._write_words:
                self._write_words()
            action()
        except PlaygroundError as error:
            self._document.refuse(error)

    def _appear(self) -> None:
        self._store_words()
        self._read(fields=not self._typed)
        if self.isHidden():
            self.show()
            self.shown_changed.emit(True)

    def _is_stale(self) -> bool:
        with suppress(PlaygroundError):
            return self.lesson.source() != self._source
        return True

    def _switch_to(self, lesson: OwnLesson) -> None:
        self.lesson, self.index = lesson, 0
        self._scenes.go_to(None)
        self._read()

    def _choose(self, index: int) -> None:
        self._store_words()
        if not self._typed:
            self.index = index
        self._show_outline(fields=not self._typed)

    def _read(self, fields: bool = True) -> None:
        """Shows the file as it is now. The fields are left alone while they are typed in."""
        if self._is_stale():
            self._earlier.clear()
        note = tr("Set the playground up as you want to show it, and add it as a step.")
        try:
            self._source, self.outline = self.lesson.source(), self.lesson.outline()
        except PlaygroundError as error:
            self.outline, note = Outline("", []), str(error)
            self._typed.clear()
        self.note.setText(note)
        self.index = min(max(self.index, 0), len(self.outline.steps) - 1)
        with QSignalBlocker(self.steps):
            # The items are reused, since one of them may be under the mouse.
            self.steps.addItems([""] * (len(self.outline.steps) - self.steps.count()))
            while self.steps.count() > len(self.outline.steps):
                self.steps.takeItem(0)
            for index, step in enumerate(self.outline.steps):
                self.steps.item(index).setText(f"{index + 1}. {step.title}")
        self._show_outline(fields)

    def _show_outline(self, fields: bool) -> None:
        steps = self.outline.steps
        with QSignalBlocker(self.steps):
            self.steps.setCurrentRow(self.index)
        unusable = {"up": self.index == 0, "down": self.index + 1 == len(steps)}
        for key, tool in self.tools.items():
            tool.setEnabled(bool(self._earlier if key == "undo" else steps and not unusable.get(key)))
        self.note.setVisible(not steps)
        self._tool_row.setVisible(bool(steps or self._earlier))
        for widget in (self._fields, self.present, self.hand_on):
            widget.setVisible(bool(steps))
        if not fields:
            return
        self.name.setText(self.outline.title)
        self.name.setCursorPosition(0)
        if steps:
            step = steps[self.index]
            self.title.setText(step.title)
            self.title.setCursorPosition(0)
            with QSignalBlocker(self.text):
                self.text.setPlainText(as_words(step.text) or step.text)
            subjects = SUBJECTS | ({"tab": TAB_TITLES[tab]} if (tab := step.setup.tab) in TAB_TITLES else {})
            self.subject.set_options({key: tr(title) for key, title in subjects.items()})
            self.subject.show_value(step.setup.scene or "")

    def _fill_menu(self) -> None:
        (menu := self.more.menu()).clear()

        def add(text: str, action: Callable[[], object]) -> None:
            menu.addAction(plain_menu_text(text), partial(self._try, action))

        add(tr("New Lesson"), partial(self._switch_to, OwnLesson.new()))
        for lesson in (each for each in OwnLesson.all() if each != self.lesson):
            title = lesson.path.parent.name
            with suppress(PlaygroundError):
                title = lesson.outline().title or title
            add(tr("Go on with “{title}”").format(title=title), partial(self._switch_to, lesson))
        menu.addSeparator()
        if self.outline.steps:
            add(tr("Try It as a Learner"), partial(self._take, self.lesson.path))
        if self.lesson in OwnLesson.all():
            folder = QUrl.fromLocalFile(self.lesson.path.parent)
            add(tr("Show Its Files"), partial(QDesktopServices.openUrl, folder))
        menu.addSeparator()
        for step in self.lesson.removed():
            add(
                tr("Bring back “{title}”").format(title=step.get("title", "")),
                partial(self._bring_back, step),
            )

    def _on_change(self, changes: Change) -> None:
        if changes & Change.THEME:
            self.setFixedWidth(theme.px(WIDTH))
            self.text.setMaximumHeight(theme.px(84))
            self.text.setMinimumHeight(theme.px(28))
            self.steps.setMinimumHeight(theme.px(40))


def _printable(words: str) -> str:
    """The words without control codes, which a lesson file could not hold."""
    return "".join(
        each for each in words if each in "\n\t" or not (each < " " or "\ud800" <= each <= "\udfff")
    )
