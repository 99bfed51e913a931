"""A strip in the status line that says what is going wrong with training, and offers the fix."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.diagnosis.notes import Note, diagnose
from nnplayground.ui.charts.painting import write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text
from nnplayground.ui.widgets.controls import IconButton, button, column, row, set_name_and_tooltip
from nnplayground.ui.widgets.panel import Panel

INTERVAL = 1.0  # seconds between two diagnoses while training
# While training, a note comes and goes only after this many diagnoses in a row agree.
ROUNDS_TO_APPEAR, ROUNDS_TO_GO = 2, 3
NARROW = 640


class _Words(QWidget):
    """A title and a sentence: side by side, or smaller and one above the other where room is short."""

    def __init__(self) -> None:
        super().__init__()
        self.title = self.text = ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, side = theme.colours(), theme.px(16)
        with QPainter(self) as painter:
            icon = theme.icon("lightbulb-on-outline", colours.warning)
            icon.paint(painter, 0, (self.height() - side) // 2, side, side)
            room = QRectF(self.rect()).adjusted(side + theme.px(6), 0, 0, 0)
            indent = QFontMetrics(theme.font(12, True)).horizontalAdvance(self.title) + theme.px(6)
            if indent + QFontMetrics(theme.font(12)).horizontalAdvance(self.text) <= room.width():
                size, places = 12, (room, room.adjusted(indent, 0, 0, 0))
            else:
                half = room.height() / 2
                size, places = 11, (room.adjusted(0, 0, 0, -half), room.adjusted(0, half, 0, 0))
            for text, place, strong in zip((self.title, self.text), places, (True, False), strict=True):
                painter.setFont(theme.font(size, strong))
                write(painter, place, text, colours.text if strong else colours.muted)


class _Strip(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, theme.colours().line)


class DiagnosisPanel(Panel):
    watches = (
        Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.SETTINGS | Change.CURVE | Change.RUNNING
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.notes: list[Note] = []  # the most important first
        self._application = cast(QApplication, QApplication.instance())
        self._front = ""  # the name of the check that the user has turned to
        self._dismissed: set[str] = set()
        self._doubts: dict[str, int] = {}  # diagnoses in a row that disagree with what is shown
        self._job = self.background(self._start, self._diagnosed, INTERVAL)

        self.words = _Words()
        self.show_button = IconButton("target", tr("Show me"), "", self._show_me, named=True)
        self.fix_button = button(tr("Fix"), "", self._fix)
        self.fix_button.setObjectName("diagnosisFix")
        self.next_button = IconButton("chevron-right", tr("Next note"), tr("Show the next note."), self._next)
        self.dismiss_button = IconButton(
            "close", tr("Dismiss note"), tr("Keep quiet about this until it has cleared up."), self._dismiss
        )
        self._actions = self.show_button, self.fix_button
        self.strip = _Strip()
        layout = row(self.words, *self._actions, self.next_button, self.dismiss_button, spacing=4)
        layout.setContentsMargins(12, 1, 4, 0)
        self.strip.setLayout(layout)
        self.setLayout(column(self.strip))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.strip.hide()

    @property
    def note(self) -> Note | None:
        return next(
            (note for note in self.notes if note.check.name == self._front), next(iter(self.notes), None)
        )

    def refresh(self, changes: Change) -> None:
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.SETTINGS | Change.OPENED):
            self._job.cancel()  # its findings would be about the network as it was
            # The words stay until the next diagnosis, so that the diagram does not jump twice.
            for action in self._actions:
                action.setEnabled(False)
        if changes & Change.OPENED:
            self._dismissed.clear()
            self._present([])
        self._job.ask()

    def resizeEvent(self, event: QResizeEvent) -> None:
        style, narrow = Qt.ToolButtonStyle, self.width() < theme.px(NARROW)
        self.show_button.setToolButtonStyle(
            style.ToolButtonIconOnly if narrow else style.ToolButtonTextBesideIcon
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self._application.removeEventFilter(self)
            self._job.ask()
        return False

    def _waits_for_release(self) -> bool:
        """Whether a drag is under way, in which case the diagnosis is made again when it ends.

        Nothing may move under a drag.
        """
        dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if dragging:
            self._application.installEventFilter(self)
        return dragging

    def _start(self) -> Job[list[Note]] | None:
        # Looking back along the curves does not change what is wrong with the run.
        now = self.document.present
        if now.network.architecture != self.document.network.architecture:
            now = self.document.checkpoint
        return None if self._waits_for_release() else diagnose(now)

    def _diagnosed(self, found: list[Note]) -> None:
        if not self._waits_for_release():
            self._present(self._steadied(found))

    def _steadied(self, found: list[Note]) -> list[Note]:
        new = {note.check.name: note for note in found}
        old = {note.check.name: note for note in self.notes}
        self._dismissed &= new.keys()
        # After an edit the old notes are void, and while paused there is no next diagnosis to wait for.
        patient = self.document.running and self.fix_button.isEnabled()
        self._doubts = {
            name: rounds
            for name in new.keys() ^ old.keys()
            if patient
            and (rounds := self._doubts.get(name, 0) + 1)
            < (ROUNDS_TO_GO if name in old else ROUNDS_TO_APPEAR)
        }
        kept = [note for name, note in new.items() if name not in self._doubts.keys() | self._dismissed]
        return kept + [note for name, note in old.items() if name in self._doubts]

    def _present(self, notes: list[Note]) -> None:
        self.notes = notes
        for action in self._actions:
            action.setEnabled(True)
        self._show_note()

    def _show_note(self) -> None:
        note = self.note
        self.strip.setVisible(note is not None)
        if note is None:
            self._front = ""
            return
        finding, words = note.finding, self.words
        words.title, words.text = tr(note.check.title), finding.text
        set_name_and_tooltip(
            words, f"{words.title}. {finding.text}", f"{finding.text}\n\n{tr(note.check.reason)}"
        )
        words.update()
        self.fix_button.setText(plain_menu_text(finding.fix_label))
        set_name_and_tooltip(self.fix_button, finding.fix_label, tr("Apply this fix. Undo takes it back."))
        where = (
            tr("Select the place in the diagram.")
            if finding.spot
            else tr("Rewind the curves to that moment.")
        )
        set_name_and_tooltip(self.show_button, tr("Show me"), where)
        self.next_button.setVisible(len(self.notes) > 1)

    def _show_me(self) -> None:
        document, note = self.document, self.note
        if note is None:
            return
        if note.check.shows_gradients:
            document.view.set_display(gradients=True)
        if note.finding.spot is not None:
            document.view.select(note.finding.spot)
        elif (epoch := note.finding.epoch) is not None:
            document.rewind(min(document.snapshots(), key=lambda snapshot: abs(snapshot.epochs - epoch)))

    def _fix(self) -> None:
        note = self.note
        if note is not None and self.document.edit(note.finding.fix_label, note.finding.fix):
            self._job.restart()
            self.notes.remove(note)
            self._show_note()

    def _next(self) -> None:
        if self.note is not None:
            self._front = self.notes[(self.notes.index(self.note) + 1) % len(self.notes)].check.name
            self._show_note()

    def _dismiss(self) -> None:
        if (note := self.note) is not None:
            self._dismissed.add(note.check.name)
            self.notes.remove(note)
            self._show_note()
