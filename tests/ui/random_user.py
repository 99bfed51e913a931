"""A seeded user who does anything at all to the real window while it trains, and checks it after each act."""

import random
from itertools import count
from unittest import mock
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QSlider,
    QWidget,
)
from shiboken6 import isValid

from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.painting import blank_points
from nnplayground.data.series import series_dataset
from nnplayground.data.specs import Series
from nnplayground.data.timeline import DAY, Timeline
from nnplayground.data.typed import can_be_typed
from nnplayground.explain.maths import formulas
from nnplayground.lessons.reading import shipped_lessons
from nnplayground.project import recipes
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui import create_window
from nnplayground.ui.diagram.palette import LayerPiece, PieceButton
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.files.importing import import_table
from nnplayground.ui.files.owners import may_show, set_present_learner
from nnplayground.ui.files.recovery import MENU_LENGTH
from nnplayground.ui.files.shelf import Slot, kept_work
from nnplayground.ui.learn.handing_in import HandInDialog
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.tasks.background import tasks_of
from nnplayground.ui.widgets.pinning import pin_present
from nnplayground.ui.widgets.table_editor import edit_table, open_editor
from nnplayground.ui.window import open_windows
from tests.ui.belongings import Belongings
from tests.ui.driving import NO_KEYS, click, drag, hover, move, named, press, release, type_into, wait
from tests.ui.files.answering import choosing, submenu

Key = Qt.Key
SHIFT = Qt.KeyboardModifier.ShiftModifier
KEYS = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Plus, Key.Key_Minus, Key.Key_L]
KEYS += [
    Key.Key_Delete,
    Key.Key_Space,
    Key.Key_Comma,
    Key.Key_Return,
    Key.Key_Escape,
    Key.Key_Home,
    Key.Key_End,
]
TYPED = ["0", "1", "3", "10", "40", "0,5", "1/3", "-2", "1e-3", "1e30", "99999999", "", "nan", "<b>x</b>"]
COMMANDS = ["step", "epoch", "reset", "fullSpeed", "biasNodes", "gradients", "zoomIn", "fit", "enlarge"]
COMMANDS += [
    "clearCanvas",
    "new",
    "settingsRow",
    "cutLinks",
    "pin",
    "logScale",
    "bothCurves",
    "activationCurve",
]
SHORTCUTS = ["new", "new", "goBack", "undo", "redo", "reset", "step", "clearCanvas", "enlarge", "lessons"]
NAMES = ["Ann", "ann", "Ben", "<b>Eve"]
DATA = [name for name in CATALOGUE if name not in ("usps", "mnist")]  # one downloads, the other is slow


class RandomUser:
    def __init__(self, seed, folder):
        self.random, self.file = random.Random(seed), folder / "random.nnp"
        self.log, self.belongings, self._numbers, self._next = [], Belongings(), count(), []
        self._open_window()

    def act(self):
        (act,), self._next = self._next or self.random.choices(list(ACTS), list(ACTS.values())), []
        self.log.append(act.__name__)
        with (
            mock.patch.object(QMessageBox, "exec", return_value=QMessageBox.StandardButton.Discard),
            mock.patch.object(QFileDialog, "getOpenFileName", return_value=("", "")),
            mock.patch.object(QFileDialog, "getSaveFileName", return_value=("", "")),
            mock.patch.object(QFileDialog, "getExistingDirectory", return_value=""),
            mock.patch.object(HandInDialog, "exec", return_value=0),
            self.belongings.watching(self) as self._deeds,
        ):
            if self.random.random() < 0.3:
                self.document.train()
            act(self)
            wait(self.random.choice([0, 0, 0.002, 0.01, 0.04]))
            while popup := QApplication.activePopupWidget():
                popup.close()
        self.check()

    def check(self):
        engine, shown = self.document.shown_project().current.network, self.diagram.scene
        if self.diagram.isVisible():  # and not behind an enlarged panel
            assert shown.layout.architecture == shown.now.network.architecture == engine.architecture
            channels = [column.channels for column in shown.layout.columns]
            assert channels == [shape.channels for shape in engine.architecture.shapes]
        cut = 0 if engine.cut is None else int(engine.cut.sum())
        assert self.window.findChild(QLabel, "parameterCount").text() == f"{len(engine.parameters) - cut:,}"
        assert np.isfinite(engine.parameters).all()
        assert not cut or not engine.parameters[engine.cut].any()

    def leave(self):
        """Discarding the open project is its own deed."""
        self.belongings.check()
        self.undo_everything()
        self._finish_tasks()
        with mock.patch.object(QMessageBox, "exec", return_value=QMessageBox.StandardButton.Discard):
            assert self.window.close()
        self._delete_window()

    def _delete_window(self):
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _open_window(self):
        set_present_learner(None)  # as at any start
        self._firsts = WeakKeyDictionary()
        self._use(create_window(self.random.choice(list(EXAMPLES))))

    def _use(self, window):
        self.window, self.document, self.diagram = window, window.document, window.workspace.diagram
        self.document.changed.connect(self._note_first_architecture)
        self._note_first_architecture()
        window.show()

    def _note_first_architecture(self, changes=None):
        self._firsts.setdefault(self.document.history, self.document.network.architecture)

    def _anywhere(self, widget, beyond=0):
        return QPointF(*(self.random.uniform(-beyond, side + beyond) for side in widget.size().toTuple()))

    def _on_diagram(self):
        if not self.diagram.isVisible():  # nobody can click what is behind an enlarged panel
            self.window.workspace.enlarge(False)
        layout = self.diagram.scene.layout
        column = self.random.choice(layout.columns)
        places = [
            *layout.controls(column.layer).values(),
            *[column.rect(self.random.choice(column.shown))] * 4,
            *column.rects(self.random.randrange(column.channels)) * 2,
        ]
        exact = self.diagram.transform.map(self.random.choice(places).center())
        return exact if self.random.random() < 0.75 else self._anywhere(self.diagram, 30)

    def _visible(self, kind):
        found = self.window.workspace.findChildren(kind)
        found = [each for each in found if each.isVisible() and each.isEnabled() and not each.isWindow()]
        return self.random.choice(found) if found else None

    def drag_piece(self):
        if (layer := self._visible(LayerPiece)) and self.random.random() < 0.4:
            QTest.keyClick(layer, Qt.Key.Key_Down)  # folds or unfolds the other kinds
        piece = self._visible(PieceButton)
        if piece is None:  # hidden while presenting
            return
        there = piece.mapFromGlobal(self.diagram.mapToGlobal(self._on_diagram()))
        drag(piece, [piece.rect().center(), there])

    def drag_in_diagram(self):
        start, end, keys = self._on_diagram(), self._on_diagram(), self.random.choice([NO_KEYS] * 4 + [SHIFT])
        press(self.diagram, start, keys)
        move(self.diagram, end, keys)
        self.diagram.repaint()
        if self.random.random() < 0.1:
            self.undo()
        release(self.diagram, end, keys)

    def click_in_diagram(self):
        point = self._on_diagram()
        hover(self.diagram, point)
        self.diagram.repaint()
        click(self.diagram, point)

    def press_key(self):
        widget = (
            self.diagram
            if self.diagram.isVisible() and self.random.random() < 0.7
            else self._visible(QWidget)
        )
        if not isinstance(widget, QComboBox):
            QTest.keyClick(widget, self.random.choice(KEYS), self.random.choice([NO_KEYS] * 5 + [SHIFT]))

    def use_menu(self):
        menu = self.window.menuBar().actions()[2].menu()
        menu.aboutToShow.emit()
        while menu is not None:
            entry = self.random.choice([each for each in menu.actions() if not each.isSeparator()])
            menu = entry.menu()
        entry.trigger()

    def press_button(self):
        click(self._visible(QAbstractButton))

    def type_something(self):
        if field := self._visible(QLineEdit):
            field.selectAll()
            QTest.keyClicks(field, self.random.choice(TYPED))
            QTest.keyClick(field, Key.Key_Return)

    def slide(self):
        if slider := self._visible(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def choose(self):
        if (box := self._visible(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def _picture(self):
        """The canvas, the boundary, the curves or any other picture."""
        painted = [
            each
            for each in self.window.workspace.findChildren(QWidget)
            if each.isVisible() and (each.property("picture") or each.objectName() == "digitCanvas")
        ]
        return self.random.choice(painted) if painted else None

    def scribble(self):
        if widget := self._picture():
            hover(widget, self._anywhere(widget))
            drag(widget, [self._anywhere(widget, 10 * bool(n)) for n in range(self.random.randint(1, 5))])

    def press_shortcut_in_mid_drag(self):
        self.turn_tab()
        wait(0.03)
        if widget := self._picture():
            widget.repaint()
            press(widget, self._anywhere(widget))
            move(widget, self._anywhere(widget))
            self.window.menus.actions[self.random.choice(SHORTCUTS)].trigger()
            wait(self.random.choice([0, 0.02]))
            for finish in move, release:
                if isValid(widget):
                    finish(widget, self._anywhere(widget))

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

    def paste_matrix(self):
        if not self.window.workspace.shows("formula"):
            return
        panel = self.window.workspace.panel("formula")
        click(panel.pages.buttons["matrices"])
        block = self.random.choice(formulas.blocks(self.document.network))
        if panel.matrices.isVisible() and block.count < 1000:
            click(panel.matrices, panel.matrices.cell(block.span.start).center())
            count = block.count + (self.random.random() < 0.2)
            QApplication.clipboard().setText(" ".join(self.random.choices(TYPED[:10], k=count)))
            QTest.keyClick(panel.matrices, Key.Key_V, Qt.KeyboardModifier.ControlModifier)

    def train_for(self):
        self.document.train_for(self.random.randint(1, 3))

    def export_sheet(self):
        path = str(self.file.with_suffix(".tex"))
        with mock.patch.object(QFileDialog, "getSaveFileName", return_value=(path, "")):
            self.window.menus.actions[self.random.choice(["exportSolution", "exportExercise"])].trigger()

    def turn_tab(self):
        workspace = self.window.workspace
        if names := [each.name for each in PANELS if workspace.shows(each.name)]:  # a lesson may show none
            workspace.panel(self.random.choice(names))

    def roam_landscape(self):
        if not self.window.workspace.shows("landscape"):
            return
        panel = self.window.workspace.panel("landscape")
        click(self.random.choice(list(panel.modes.buttons.values())))
        wait(0.08)
        panel.plot.repaint()
        drag(panel.plot, [self._anywhere(panel.plot, 10 * bool(n)) for n in range(3)])
        QTest.keyClick(panel.plot, self.random.choice(KEYS))
        for control in (panel.board.start_button, panel.take_step):
            if control.isVisible():
                click(control)

    def roam_map(self):
        if self.window.workspace.shows("map"):
            panel = self.window.workspace.panel("map")
            wait(0.05)
            view = self.random.choice(
                [panel.plot, panel.strip if panel.decoded.isHidden() else panel.decoded]
            )
            view.repaint()
            drag(view, [self._anywhere(view, 10) for _ in range(3)])

    def weigh_classes(self):
        self.document.change_settings(balance=not self.document.checkpoint.settings.balance)
        if self.window.workspace.shows("threshold"):
            panel = self.window.workspace.panel("threshold")
            wait(0.05)
            drag(panel.chart, [self._anywhere(panel.chart, 10) for _ in range(3)])
            QTest.keyClick(panel.slider, self.random.choice(KEYS))

    def fool(self):
        if self.window.workspace.shows("fool"):
            panel = self.window.workspace.panel("fool")
            click(self.random.choice([panel.start, panel.start, *panel.mode.buttons.values()]))
            wait(0.05)
            panel.steps.setValue(self.random.randint(0, panel.steps.maximum()))
            click(panel.place)

    def try_luck(self):
        if not self.window.workspace.shows("compare"):
            return
        panel = self.window.workspace.panel("compare")
        click(panel.kinds.buttons["luck"])
        page = panel.luck
        if page.chart.luck is None or self.random.random() < 0.3:
            page.epochs.set_count(self.random.randint(1, 3))
            click(page.start)
            wait(0.2)
        page.chart.repaint()
        if page.chart.tiles:
            click(page.chart, self.random.choice(page.chart.tiles).center())

    def command(self):
        if action := self.window.findChild(QAction, f"{self.random.choice(COMMANDS)}Action"):
            action.trigger()

    def pause(self):
        self.document.train(False)

    def undo(self):
        self.window.menus.actions["undo"].trigger()

    def redo(self):
        self.window.menus.actions["redo"].trigger()

    def undo_everything(self):
        while self.document.undo_label:
            self.document.undo()
        assert self.document.network.architecture == self._firsts[self.document.history]

    def switch_data(self):
        name = self.random.choice([*DATA, "digits", "blank", "series", "series"])
        if name == "series":
            days = np.arange(self.random.choice([20, 90]), dtype=float)
            timeline = Timeline("day", days * DAY, values=days + 5 * np.sin(days))
            dataset = series_dataset("sales", Series(name="sales", window=5), timeline)
        else:
            dataset = blank_points(self.random.random() < 0.3) if name == "blank" else load_builtin(name)
        self.document.edit("data", lambda now: recipes.on_dataset(now, dataset))

    def open_example(self):
        self.window.open_example(self.random.choice(list(EXAMPLES)))

    def rewind(self):
        self.document.rewind(self.random.choice(self.document.snapshots()))

    def rewind_and_train(self):
        self.rewind()
        self.document.train()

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
        self._next = [self.random.choice([RandomUser.rewind_and_train, RandomUser.restore_pin])]

    def pin(self):
        pin_present(self.document)

    def restore_pin(self):
        if pins := self.document.history.pins:
            self.document.restore(self.random.choice(pins))

    def save_and_open(self):
        self.document.train(False)
        path, saved = self._new_file(".nnp"), self.document.project()
        with choosing(write=path):
            self.window.menus.actions["saveAs"].trigger()
        self.belongings.files.append(path)
        self._open(path)
        np.testing.assert_array_equal(self.document.network.parameters, saved.current.network.parameters)

    def _new_file(self, ending):
        return self.file.with_name(f"{next(self._numbers)}{ending}")

    def _open(self, path):
        self.window.opener.open_file(path)
        self._finish_tasks()

    def _finish_tasks(self):
        for task in tasks_of(self.window):
            task.wait()

    def go_back(self):
        self.window.menus.actions["goBack"].trigger()

    def recover(self):
        """It tidies up before the shelf is full, which deletes all that lies there."""
        self.window.file.autosaver.wait()
        works = kept_work()
        if len(works) > 60:
            for work in works:
                Slot(work.folder).discard()
            self.window.file.forget_previous()
            self.belongings.away.clear()
        elif mine := [work for work in works if may_show(work.origin.learner)]:
            self.window.recovery.recover(self.random.choice(mine))

    def open_lesson(self):
        self.window.lessons.open(self.random.choice(shipped_lessons()))
        self._say_name()

    def _say_name(self):
        if fields := [
            each for each in self.window.findChildren(QLineEdit, "learnerName") if each.isVisible()
        ]:
            type_into(fields[0], self.random.choice(NAMES))

    def take_lesson(self):
        if not self.window.lessons.under_way:
            return self.open_lesson()
        panel = self.window.lessons.panel
        attempt, page = panel.attempt, panel.page
        if attempt.page.kind == "number" and not attempt.is_answered and len(attempt.tries) < 20:
            type_into(page.field, given := str(1_000_000 + next(self._numbers)))
            if attempt.learner.name:
                self.belongings.answers.append((attempt.learner, attempt.lesson, attempt.index, given))
        elif attempt.page.kind == "words" and attempt.learner.name and not page.essay.toPlainText():
            QTest.keyClicks(page.essay, given := f"Because {next(self._numbers)}")
            self.belongings.answers.append((attempt.learner, attempt.lesson, attempt.index, given))
        elif page.choices and self.random.random() < 0.7:
            click(self.random.choice(page.choices))
        if self.random.random() < 0.6:
            attempt.turn_to(self.random.randrange(len(attempt.lesson.pages)), self.random.random() < 0.2)
        return None

    def change_learner(self):
        self.window.menus.actions["changeLearner"].trigger()
        self.window.file.autosaver.wait()
        assert self.document.learner is None and not self.document.lesson
        common = sum(work.origin.learner is None for work in kept_work())
        listed = sum("“" in action.text() for action in submenu(self.window, "Recover"))
        assert listed == min(common, MENU_LENGTH)
        self._say_name()

    def hand_in(self):
        def sign(dialog):
            dialog.name.setText(dialog.name.text() or self.random.choice(NAMES))
            dialog.leave.setChecked(self.random.random() < 0.6)
            return 1

        if self.window.lessons.under_way:
            with (
                mock.patch.object(HandInDialog, "exec", sign),
                choosing(write=(path := self._new_file(".nnwork"))),
            ):
                self.window.menus.actions["handIn"].trigger()
            self.belongings.files.append(path)

    def reopen_hand_in(self):
        if paths := [path for path in self.belongings.files if path.suffix == ".nnwork"]:
            self._open(self.random.choice(paths))
            assert self.window.lessons.under_way

    def change_language(self):
        """The tests' language is fixed, so this is the part of a change that puts work at risk."""
        before = set(open_windows())
        self.window._replace_window()
        (successor,) = set(open_windows()) - before
        self._delete_window()
        self._use(successor)

    def be_cut_off(self):
        self.window.shut_down(keep_work=True)
        self.window.hide()
        self._delete_window()
        self._open_window()

    def resize(self):
        self.window.resize(self.random.randint(900, 1920), self.random.randint(560, 1080))

    def close_and_reopen(self):
        self._deeds.append("Remove all")
        self.leave()
        self._open_window()


ACTS = {
    RandomUser.drag_piece: 8,
    RandomUser.drag_in_diagram: 10,
    RandomUser.click_in_diagram: 8,
    RandomUser.press_key: 10,
    RandomUser.use_menu: 8,
    RandomUser.press_button: 10,
    RandomUser.type_something: 5,
    RandomUser.slide: 4,
    RandomUser.choose: 4,
    RandomUser.scribble: 10,
    RandomUser.collect_drawings: 3,
    RandomUser.type_table: 2,
    RandomUser.preview_table: 1,
    RandomUser.paste_matrix: 1.5,
    RandomUser.train_for: 1,
    RandomUser.export_sheet: 1,
    RandomUser.turn_tab: 8,
    RandomUser.roam_landscape: 3,
    RandomUser.roam_map: 3,
    RandomUser.fool: 3,
    RandomUser.try_luck: 2,
    RandomUser.command: 5,
    RandomUser.pause: 2,
    RandomUser.weigh_classes: 1,
    RandomUser.undo: 5,
    RandomUser.redo: 3,
    RandomUser.undo_everything: 0.5,
    RandomUser.switch_data: 2.5,
    RandomUser.open_example: 1.5,
    RandomUser.rewind: 1,
    RandomUser.rewind_and_train: 1.5,
    RandomUser.train_and_add_data: 2,
    RandomUser.pin: 1.5,
    RandomUser.restore_pin: 1.5,
    RandomUser.paint_points: 1.5,
    RandomUser.press_shortcut_in_mid_drag: 4,
    RandomUser.go_back: 1.5,
    RandomUser.recover: 1.5,
    RandomUser.open_lesson: 1,
    RandomUser.take_lesson: 3,
    RandomUser.change_learner: 0.5,
    RandomUser.hand_in: 1,
    RandomUser.reopen_hand_in: 0.3,
    RandomUser.change_language: 0.4,
    RandomUser.be_cut_off: 0.4,
    RandomUser.save_and_open: 1,
    RandomUser.resize: 0.7,
    RandomUser.close_and_reopen: 0.5,
}
