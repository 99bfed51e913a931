"""Working the diagram with real events."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.engine.inference import predict
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.diagram.links import line_of
from tests.ui.driving import move, press, release

Key = Qt.Key


class Hands:
    """Finds things on the diagram as an eye would, once any animation is over."""

    def __init__(self, window, qtbot):
        self.window, self.document, self.qtbot = window, window.document, qtbot
        self.diagram = window.findChild(QWidget, "networkDiagram")

    @property
    def layout(self):
        self.qtbot.waitUntil(lambda: not self.diagram.is_moving)
        return self.diagram.scene.layout

    @property
    def outline(self):
        return self.document.network.architecture.outline()

    @property
    def notice(self):
        bar = self.window.workspace.notices
        return bar.text.text() if bar.isVisible() else ""

    def neuron(self, layer, unit=None):
        column = self.layout.columns[layer]
        centre = column.rect(column.shown[0] if unit is None else unit).center()
        return self.diagram.transform.map(centre)

    def control(self, layer, name):
        centre = self.layout.controls(layer)[name].center()
        return self.diagram.transform.map(centre)

    def gap(self, index):
        return self.diagram.transform.map(QPointF(self.layout.gap_x(index), 150))

    def link(self, layer, unit, source):
        line = line_of(self.document.network, self.layout, Spot(layer, unit, (layer - 1, source)))
        return self.diagram.transform.map(line.pointAt(0.7))

    def cell(self, layer, unit):
        return self.diagram.transform.map(self.layout.columns[layer].cell(unit).center())

    def carry(self, piece, point, let_go=True):
        button = self.window.findChild(QWidget, f"{piece}Piece")
        there = button.mapFromGlobal(self.diagram.mapToGlobal(point))
        press(button, button.rect().center())
        move(button, there)
        if let_go:
            release(button, there)
        return button, there

    def keys(self, *keys, held=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            QTest.keyClick(self.diagram, key, held)

    def type(self, text):
        QTest.keyClicks(self.diagram.value_editor, text)
        QTest.keyClick(self.diagram.value_editor, Key.Key_Return)

    def choose(self, point, *texts):
        place = point.toPoint()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, self.diagram.mapToGlobal(place))
        QApplication.sendEvent(self.diagram, event)
        top = menu = QApplication.activePopupWidget()
        for text in texts:
            action = next(each for each in menu.actions() if each.text().startswith(text))
            menu = action.menu() or menu
        action.trigger()
        top.close()

    def outputs(self):
        return predict(self.document.network, self.document.checkpoint.sample(50))
