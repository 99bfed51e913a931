"""The teacher's view of a hand-in. It has a document of its own, which is never stored."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QSizePolicy, QStackedWidget, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.document.work import Work
from nnplayground.explain.maths.worked_step import WorkedStep
from nnplayground.lessons.marking import StepNetwork, network_at
from nnplayground.lessons.marks import Row, Sheet
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project
from nnplayground.ui.charts.metrics import score_text, shown_metric
from nnplayground.ui.learn.marking_column import MarkingColumn
from nnplayground.ui.learn.pointer import panel_of
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.tasks.background import Task, run_in_background, tasks_of
from nnplayground.ui.tasks.frames import FrameClock
from nnplayground.ui.widgets.controls import button, column, holding, label, row
from nnplayground.ui.workspace.counter import ParameterCounter
from nnplayground.ui.workspace.workspace import Workspace

NAMES = frozenset(spec.name for spec in PANELS)
LEFT_OUT = {"first", "diagnosis", "data"}  # which invite to train, or to choose other data


class MarkingWindow(QMainWindow):
    closed = Signal()

    def __init__(self, parent: QWidget, sheet: Sheet, unstored: dict[Row, str]) -> None:
        super().__init__(parent)
        self.setObjectName("markingWindow")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{tr('Marks')} – {sheet.file.say(sheet.file.lesson.title)}")
        self.document = Document(Project("", recipes.blank()))
        FrameClock(self.document, self)
        self.workspace = Workspace(self.document, self)
        self.column = MarkingColumn(self.document, sheet, unstored)
        self.column.turned.connect(self._load)
        self._loading: Task | None = None
        self.caption, self._score = label(role="strong", wrap=True), label(role="muted")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._absence = label(role="muted", wrap=True)
        self._absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        counter = ParameterCounter(self.document)
        counter.setMinimumSize(counter.layout().sizeHint())  # type: ignore[union-attr]
        self._back = button(
            tr("Back to the Original"), tr("Show the network as it was handed in."), self._load
        )
        self._train = button(tr("Train"), tr("Train a copy of this network."), self._toggle_training)
        head = QFrame()
        head.setProperty("area", True)
        head.setLayout(
            row(self.caption, self._back, self._train, self._score, counter, spacing=16, stretch={0: 1})
        )
        head.setContentsMargins(12, 4, 12, 4)
        self._stage = QStackedWidget()
        self._stage.addWidget(self._absence)
        self._stage.addWidget(holding(column(head, self.workspace, spacing=1, stretch={1: 1})))
        self.setCentralWidget(holding(row(self.column, self._stage, spacing=1, stretch={1: 1})))
        self.document.changed.connect(self._show_head)

    # The panels' host

    def show_panel(self, name: str) -> None:
        if self.workspace.shows(name):
            self.workspace.panel(name)

    def open_example(self, name: str) -> bool:
        self.choose_data_file()
        return False

    def choose_data_file(self) -> None:
        self.document.notify(tr("That can be done only in the main window."))

    def import_text(self, text: str | Path) -> None:
        self.choose_data_file()

    def export_sheet(self, step: WorkedStep, blanks: bool) -> None:
        self.choose_data_file()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self.document.announce(Change.THEME)
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        for task in tasks_of(self):
            task.stop()
        self.document.close()
        self.closed.emit()

    def _load(self) -> None:
        if self._loading is not None and self._loading in tasks_of(self):
            self._loading.cancel()
        file, learner, index = self.column.sheet.file, self.column.row, self.column.index
        index = len(learner.marks) - 1 if index is None else index
        self.caption.setText(title := tr("Opening {name}").format(name=learner.file))
        self._loading = run_in_background(
            self,
            title,
            lambda report: network_at(file, learner, index),
            self._show,
            self._fail,
        )

    def _fail(self, error: Exception) -> None:
        self._absence.setText(str(error))
        self._stage.setCurrentIndex(0)
        if not isinstance(error, PlaygroundError):
            raise error

    def _show(self, found: StepNetwork | None) -> None:
        if found is None:
            raise PlaygroundError(tr("No network was handed in for this step."))
        document, lesson, focus = self.document, self.column.sheet.file.lesson, self.focusWidget()
        project = Project("", found.now)
        document.resume(Work(project, project, learner=self.column.row.name))
        pointed = {panel_of(page.point_at) or "" for page in lesson.pages}
        wanted = NAMES if lesson.show is None else {*lesson.show, *pointed}
        self.workspace.set_lesson(True, frozenset(wanted - LEFT_OUT))
        document.view.set_display(editing_aids=False)
        self._stage.setCurrentIndex(1)
        self.caption.setText(found.caption)
        if window := found.window:
            if window.probe is not None:
                document.view.set_probe(Probe(np.array(window.probe, np.float32)))
            document.view.select(window.selection)
            if window.tab in NAMES:
                self.show_panel(window.tab)
        if focus is not None:
            focus.setFocus()

    def _toggle_training(self) -> None:
        self.document.train(not self.document.running)

    def _show_head(self, changes: Change) -> None:
        self._train.setText((tr("&Pause") if self.document.running else tr("&Train")).replace("&", ""))
        self._train.setVisible(self.document.checkpoint.data is not None)
        self._back.setVisible(self.document.modified)
        if changes & Change.PROJECT and self.document.modified:
            self.caption.setText(tr("You are trying out a copy. Nothing of it is kept."))
        if changes & (Change.SCORES | Change.OPENED):
            data, text = self.document.checkpoint.data, ""
            if data and (score := self.document.scores.get(data.held_out_part)):
                text = score_text(data.held_out_part, shown_metric(data), score)
            self._score.setText(text)
