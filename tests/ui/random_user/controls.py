"""Any button, field, picture or command."""

from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLineEdit,
    QSlider,
    QWidget,
)
from shiboken6 import isValid

from nnplayground.ui.panels.registry import PANELS
from tests.ui.driving import click, drag, hover, move, press, release, wait
from tests.ui.random_user.acts import TYPED, Key, act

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


class Controls:
    @act(10)
    def press_button(self):
        click(self._visible(QAbstractButton))

    @act(5)
    def type_something(self):
        if field := self._visible(QLineEdit):
            field.selectAll()
            QTest.keyClicks(field, self.random.choice(TYPED))
            QTest.keyClick(field, Key.Key_Return)

    @act(4)
    def slide(self):
        if slider := self._visible(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    @act(4)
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

    @act(10)
    def scribble(self):
        if widget := self._picture():
            hover(widget, self._anywhere(widget))
            drag(widget, [self._anywhere(widget, 10 * bool(n)) for n in range(self.random.randint(1, 5))])

    @act(4)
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

    @act(8)
    def turn_tab(self):
        workspace = self.window.workspace
        if names := [each.name for each in PANELS if workspace.shows(each.name)]:  # a lesson may show none
            workspace.panel(self.random.choice(names))

    @act(5)
    def command(self):
        if action := self.window.findChild(QAction, f"{self.random.choice(COMMANDS)}Action"):
            action.trigger()

    @act(0.7)
    def resize(self):
        self.window.resize(self.random.randint(900, 1920), self.random.randint(560, 1080))
