"""A pyqtgraph plot in the house style."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame

from nnplayground.ui import theme

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Labelled axes, no stock menu or zooming, and colours that follow the theme.

    Panels recolour their own items when they hear Change.THEME.
    """

    def __init__(self, name: str, x_name: str = "", y_name: str = "", **options: Any) -> None:
        super().__init__(enableMenu=False, **options)
        self.setAccessibleName(name)
        self.setProperty("picture", name)  # offered for export under this name
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.name_axes(x_name, y_name)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(240), theme.px(160))

    def name_axes(self, x_name: str, y_name: str) -> None:
        self._axis_names = {"bottom": x_name, "left": y_name}
        colours = theme.colours()
        self.setBackground(colours.card)
        for side, name in self._axis_names.items():
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=theme.font(10), tickLength=3, maxTickLevel=1, maxTextLevel=1)
            axis.enableAutoSIPrefix(False)
            axis.label.setFont(theme.font(11))
            axis.setLabel(html.escape(name), color=colours.muted)
            axis.showLabel(bool(name))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and "_axis_names" in vars(self):
            self.name_axes(*self._axis_names.values())
        super().changeEvent(event)


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> Any:
    """Pens wider than 1 are many times slower: keep them for lines of few points."""
    return pg.mkPen(colour, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
