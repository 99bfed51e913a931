"""What single tabs offer."""

from unittest import mock

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
)

from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths import formulas
from nnplayground.ui.widgets.picture import Picture
from tests.ui.driving import click, drag, wait
from tests.ui.random_user.acts import KEYS, TYPED, Key, act


class Panels:
    @act(1.5)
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

    @act(1)
    def export_sheet(self):
        path = str(self.file.with_suffix(".tex"))
        with mock.patch.object(QFileDialog, "getSaveFileName", return_value=(path, "")):
            self.window.menus.actions[self.random.choice(["exportSolution", "exportExercise"])].trigger()

    @act(3)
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

    @act(3)
    def roam_map(self):
        if self.window.workspace.shows("map"):
            panel = self.window.workspace.panel("map")
            wait(0.05)
            view = self.random.choice(
                [panel.plot, panel.strip if panel.decoded.isHidden() else panel.decoded]
            )
            view.repaint()
            drag(view, [self._anywhere(view, 10) for _ in range(3)])

    @act(1)
    def weigh_classes(self):
        self.document.change_settings(balance=not self.document.checkpoint.settings.balance)
        if self.window.workspace.shows("threshold"):
            panel = self.window.workspace.panel("threshold")
            wait(0.05)
            drag(panel.chart, [self._anywhere(panel.chart, 10) for _ in range(3)])
            QTest.keyClick(panel.slider, self.random.choice(KEYS))

    @act(3)
    def fool(self):
        if self.window.workspace.shows("fool"):
            panel = self.window.workspace.panel("fool")
            click(self.random.choice([panel.start, panel.start, *panel.mode.buttons.values()]))
            wait(0.05)
            panel.steps.setValue(self.random.randint(0, panel.steps.maximum()))
            click(panel.place)

    @act(2)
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

    @act(2)
    def work_out_a_letter(self):
        if not self.document.network.architecture.letters:
            self.window.open_example("sums")
        plan = self.document.network.architecture
        layers = [at for at, layer in enumerate(plan.layers) if layer.kind == "attention"]
        layer = self.random.choice([*layers, plan.output])
        self.document.view.select(Spot(layer, self.random.randrange(plan.shapes[layer].units)))
        self.window.show_panel("neuron")
        panel = self.window.workspace.panel("neuron")
        for _ in range(8):
            parts = [*panel.findChildren(QAbstractButton), *panel.findChildren(Picture)]
            if shown := [each for each in parts if each.isVisible()]:
                click(widget := self.random.choice(shown), self._anywhere(widget))
                QTest.keyClick(widget, self.random.choice([Key.Key_Left, Key.Key_Right, Key.Key_Down]))
