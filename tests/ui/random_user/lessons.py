"""Taking lessons and handing them in."""

from unittest import mock

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPushButton

from nnplayground.lessons.reading import shipped_lessons
from nnplayground.ui.files.recovery import MENU_LENGTH
from nnplayground.ui.files.shelf import kept_work
from nnplayground.ui.learn.handing_in import HandInDialog
from tests.lessons.changed_course import RELEASED
from tests.ui.driving import click, type_into
from tests.ui.files.answering import choosing, submenu
from tests.ui.random_user.acts import Key, act

NAMES = ["Ann", "ann", "Ben", "<b>Eve"]


class Lessons:
    @act(1)
    def open_lesson(self):
        self.window.lessons.open(self.random.choice(shipped_lessons()))
        self._say_name()

    def _say_name(self):
        if fields := [
            each for each in self.window.findChildren(QLineEdit, "learnerName") if each.isVisible()
        ]:
            type_into(fields[0], self.random.choice(NAMES))

    @act(3)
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
            if attempt.page.several:
                click(page.submit)
        if self.random.random() < 0.6:
            attempt.turn_to(self.random.randrange(len(attempt.lesson.pages)), self.random.random() < 0.2)
        return None

    @act(1)
    def add_step(self):
        self.document.train(False)
        now = self.document.checkpoint
        self.window.menus.actions["addStep"].trigger()
        composer = self.window.lessons.composer
        type_into(composer.title, title := f"<i>Step {next(self._numbers)}")
        step = composer.lesson.outline().steps[-1]
        assert step.title == title
        self.belongings.steps.append((composer.lesson, step.id, now.network.parameters.tobytes()))

    @act(1.5)
    def arrange_steps(self):
        if not self.window.lessons.composing:
            return self.add_step()
        composer = self.window.lessons.composer
        composer.steps.setCurrentRow(self.random.randrange(max(composer.steps.count(), 1)))
        tool = self.random.choice([*composer.tools.values(), composer.present])
        tool.click()
        return self.belongings.check_steps()

    @act(1)
    def turn_scene(self):
        if self.window.lessons.composing and not self.window.look.presenting:
            self.window.menus.actions["presentation"].trigger()
        key = self.random.choice([Key.Key_PageDown, Key.Key_PageUp, Key.Key_Escape])
        QTest.keyClick(self.window.focusWidget() or self.window, key)

    @act(0.5)
    def change_learner(self):
        self.window.menus.actions["changeLearner"].trigger()
        self.window.file.autosaver.wait()
        assert self.document.learner is None and not self.document.lesson
        common = sum(work.origin.learner is None for work in kept_work())
        listed = sum("“" in action.text() for action in submenu(self.window, "Recover"))
        assert listed == min(common, MENU_LENGTH)
        self._say_name()

    @act(1)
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

    @act(0.3)
    def reopen_hand_in(self):
        if paths := [path for path in self.belongings.files if path.suffix == ".nnwork"]:
            self._open(self.random.choice(paths))
            assert self.window.lessons.under_way

    @act(0.3)
    def open_earlier_work(self):
        self.window.lessons.open(RELEASED / "class" / "ann-first-gates.nnwork")
        buttons = self.window.lessons.panel.findChildren(QPushButton)
        self.random.choice([each for each in buttons if each.isVisible()]).click()
