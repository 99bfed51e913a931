"""Gestures in the diagram."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QComboBox,
    QWidget,
)

from nnplayground.ui.diagram.palette import LayerPiece, PieceButton
from tests.ui.driving import NO_KEYS, click, drag, hover, move, press, release
from tests.ui.random_user.acts import KEYS, SHIFT, act


class Diagram:
    def _on_diagram(self):
        if not self.diagram.isVisible():  # nobody can click what is behind an enlarged panel
            self.window.workspace.enlarge(False)
        layout = self.diagram.scene.layout
        column = self.random.choice(layout.columns)
        places = [
            *layout.controls(column.layer).values(),
            *[column.rect(self.random.choice(column.shown)) if column.shown else column.span()] * 4,
            column.unit_box(self.random.randrange(column.shape.units)) if column.is_map else layout.lane(0),
            *column.rects(self.random.randrange(column.channels)) * 2,
        ]
        exact = self.diagram.transform.map(self.random.choice(places).center())
        return exact if self.random.random() < 0.75 else self._anywhere(self.diagram, 30)

    @act(8)
    def drag_piece(self):
        if (layer := self._visible(LayerPiece)) and self.random.random() < 0.4:
            QTest.keyClick(layer, Qt.Key.Key_Down)  # folds or unfolds the other kinds
        piece = self._visible(PieceButton)
        if piece is None:  # hidden while presenting
            return
        there = piece.mapFromGlobal(self.diagram.mapToGlobal(self._on_diagram()))
        drag(piece, [piece.rect().center(), there])

    @act(10)
    def drag_in_diagram(self):
        start, end, keys = self._on_diagram(), self._on_diagram(), self.random.choice([NO_KEYS] * 4 + [SHIFT])
        press(self.diagram, start, keys)
        move(self.diagram, end, keys)
        self.diagram.repaint()
        if self.random.random() < 0.1:
            self.undo()
        release(self.diagram, end, keys)

    @act(8)
    def click_in_diagram(self):
        point = self._on_diagram()
        hover(self.diagram, point)
        self.diagram.repaint()
        click(self.diagram, point)

    @act(6)
    def rebuild_transformer(self):
        """Works the controls that only attention and blocks have, which are too few to be met by chance."""
        self._on_diagram()
        layout = self.diagram.scene.layout
        layers = [each.layer for each in getattr(layout, "attending", ())]
        if not layers:
            return
        layer = self.random.choice(layers)
        controls = [
            *layout.controls(layer).values(),
            *layout.controls(layer - 1).values(),
            layout.lane(layer),
        ]
        rect = self.random.choice(controls)
        point = self.diagram.transform.map(
            rect.center() + QPointF(self.random.uniform(-0.4, 0.4) * rect.width(), 0)
        )
        if self.random.random() < 0.3:
            drag(self.diagram, [point, self._anywhere(self.diagram, 60)])
        else:
            hover(self.diagram, point)
            click(self.diagram, point)
        QTest.keyClick(self.diagram, self.random.choice([Qt.Key.Key_H, Qt.Key.Key_G, Qt.Key.Key_Down]))
        self.diagram.repaint()

    @act(10)
    def press_key(self):
        widget = (
            self.diagram
            if self.diagram.isVisible() and self.random.random() < 0.7
            else self._visible(QWidget)
        )
        if not isinstance(widget, QComboBox):
            QTest.keyClick(widget, self.random.choice(KEYS), self.random.choice([NO_KEYS] * 5 + [SHIFT]))

    @act(8)
    def use_menu(self):
        menu = self.window.menuBar().actions()[2].menu()
        menu.aboutToShow.emit()
        while menu is not None:
            entry = self.random.choice([each for each in menu.actions() if not each.isSeparator()])
            menu = entry.menu()
        entry.trigger()
