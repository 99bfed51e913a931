"""Making data, and switching between data sets."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QWidget,
)

from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.painting import blank_points
from nnplayground.data.series import series_dataset
from nnplayground.data.specs import Series
from nnplayground.data.timeline import DAY, Timeline
from nnplayground.data.typed import can_be_typed
from nnplayground.project import recipes
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.files.importing import import_table
from nnplayground.ui.widgets.table_editor import edit_table, open_editor
from tests.ui.driving import click, drag, named, type_into, wait
from tests.ui.random_user.acts import TYPED, Key, act
from tests.ui.random_user.work import Work

DATA = [name for name in CATALOGUE if name not in ("usps", "mnist")]  # one downloads, the other is slow


class Data:
    @act(1.5)
    def paint_points(self):
        if (
            not self.window.workspace.shows("boundary")
            or self.document.checkpoint.data.schema.input.kind != "points"
        ):
            self.window.open_example("three-neurons")
        tools = self.window.findChildren(QAbstractButton)
        if brush := next((b for b in tools if b.accessibleName() == "Paint points" and b.isVisible()), None):
            if not brush.isChecked():
                click(brush)
            view = self.window.findChild(QWidget, "boundaryView")
            view.repaint()
            drag(view, [self._anywhere(view) for _ in range(2)])

    @act(3)
    def collect_drawings(self):
        if not self.document.checkpoint.encoder.schema.drawings:
            self.window.open_example("own-drawings")
        if not self.window.workspace.shows("drawings"):
            return
        pad, panel = self.window.workspace.panel("canvas").pad, self.window.workspace.panel("drawings")
        for _ in range(self.random.randint(1, 6)):
            drag(pad, [self._anywhere(pad) for _ in range(4)])
            QTest.keyClicks(pad, self.random.choice("1234"))
        drawings = self.random.choice(panel.cards).drawings
        drawings.selectAll()
        QTest.keyClick(drawings, self.random.choice([Key.Key_Delete, Key.Key_1, Key.Key_Home]))

    @act(2)
    def type_table(self):
        """Into the editor that is open, or a new one. It is used, or left open, or closed with Escape."""
        width, pick = self.random.randint(2, 5), self.random.choice
        cells = TYPED if self.random.random() < 0.2 else TYPED[:9]
        lines = ["\t".join(pick(cells) for _ in range(width)) for _ in range(self.random.randint(1, 4))]
        edit_table(self.window, self.document, "\n".join(lines))
        editor = open_editor(self.window)
        editor.grid.horizontalHeader().sectionClicked.emit(self.random.randrange(width))
        editor.grid.set_count(False, max(1, width - editor.grid.is_target.count(True)))
        for box in (editor.classes, editor.textbook):
            box.setChecked(self.random.random() < 0.6)
        self._deeds.append("Remove cells")  # pasting and counting columns can both do so
        self.belongings.typed = {("cell", cell) for line in editor.grid.cells()[1:] for cell in line if cell}
        if self.random.random() < 0.4:
            if self.document.checkpoint.data and can_be_typed(self.document.checkpoint.data.dataset):
                self.belongings.typed.clear()  # they may be just the rows of that table
            return self.random.choice([lambda: QTest.keyClick(editor, Key.Key_Escape), lambda: None])()
        self.belongings.typed.clear()
        editor.accept()
        if editor.isVisible():
            assert editor.problem.text() or self.window.workspace.notices.notice.problem
            click(editor.discard if editor.discard.isVisible() else named(editor, "Close"))
        return None

    @act(1)
    def preview_table(self):
        """Overrules guesses about a pasted table that has ticks, a code and a total."""
        rows = [f"2024-03-{n + 1:02},{'x' * (n % 2)},{n % 7 if n else -999},{n * n}" for n in range(28)]
        import_table(self.window.file, "\n".join(["day,tick,a,b", *rows, "Total,,,6930"]))
        self._finish_tasks()
        preview = next(each for each in self.window.findChildren(ImportPreview) if each.isVisible())
        for control in self.random.choices([preview.keep_rows, preview.series, preview.missing], k=3):
            if control is preview.missing:
                type_into(control, self.random.choice([*TYPED, "none", "x", "-999,x"]))
            elif control.isVisible():
                click(control, QPointF(8, control.height() / 2))
            self._finish_tasks()
            assert preview.summary.text() and bool(preview.reading.dataset) != bool(preview.reading.problem)
        QTest.keyClick(preview, Key.Key_Escape)

    @act(2.5)
    def switch_data(self):
        name = self.random.choice([*DATA, "digits", "blank", "series", "series"])
        if name == "series":
            days = np.arange(self.random.choice([20, 90]), dtype=float)
            timeline = Timeline("day", days * DAY, values=days + 5 * np.sin(days))
            dataset = series_dataset("sales", Series(name="sales", window=5), timeline)
        else:
            dataset = blank_points(self.random.random() < 0.3) if name == "blank" else load_builtin(name)
        self.document.edit("data", lambda now: recipes.on_dataset(now, dataset))

    @act(2)
    def train_and_add_data(self):
        """Leaves a moment to rewind to and a pin, both from before the latest drawings or points."""
        add = self.random.choice([self.collect_drawings, self.paint_points])
        add()
        self.document.train_for(1)
        wait(0.1)
        self.document.train(False)
        self.pin()
        wait(0.05)
        add()
        self._next = [self.random.choice([Work.rewind_and_train, Work.restore_pin])]
