"""Marking what has been handed in."""

from unittest import mock

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from nnplayground.ui.learn.marking_window import MarkingWindow
from nnplayground.ui.learn.marks import MarksDialog
from tests.ui.random_user.acts import act


class Marking:
    @act(0.5)
    def mark_hand_ins(self):
        if not any(path.suffix == ".nnwork" and path.exists() for path in self.belongings.files):
            self.take_lesson()
            return self.hand_in()
        learner, history = self.document.learner, self.document.history
        with mock.patch.object(QFileDialog, "getExistingDirectory", return_value=str(self.file.parent)):
            self.window.menus.actions["marks"].trigger()
        self._finish_tasks()
        dialog = next(each for each in self.window.findChildren(MarksDialog) if each.isVisible())
        table = self.random.choice(dialog.tables)
        for _ in range(2):
            table.setCurrentCell(*map(self.random.randrange, (table.rowCount(), table.columnCount())))
            QTest.keyClick(table, Qt.Key.Key_Return)
            self._finish_tasks()
            column = next(each for each in dialog.findChildren(MarkingWindow) if each.isVisible()).column
            points = self.random.choice([0, 0.5, None]) if column.points.isVisible() else None
            column.points.clear()
            QTest.keyClicks(column.points, "" if points is None else str(points))
            column.comment.selectAll()
            QTest.keyClicks(column.comment, comment := f"<b>{next(self._numbers)}")
            self.belongings.marks[column.row.judged.fingerprint, column.index] = (
                column.row.path,
                points,
                comment,
            )
            column.go_on()
        assert dialog.close()
        assert self.document.learner == learner and self.document.history is history
        return None
