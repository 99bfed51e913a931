"""Saved and copied pictures show the data, and no trace of the pointer or the keyboard."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.ui.files.pictures import raster, widget_picture
from tests.ui.driving import click, drag, hover, settle


def place_to_click(picture):
    if picture.objectName() == "confusionMatrix":
        return picture, picture.cell_box((0, 1)).center()
    if picture.objectName() == "residualCharts":
        plot = picture.plots[0]
        return plot, plot.graphs[0].point(*plot.points[1, 1:])
    return picture, picture.rect().center()


@pytest.mark.parametrize(
    ("example", "name"),
    [("spiral", "confusionMatrix"), ("rain", "residualCharts"), ("spiral", "boundaryView")],
)
def test_hover_selection_and_focus_are_on_screen_only(qtbot, open_window, example, name):
    window = open_window(example)
    window.workspace.panel("mistakes")
    picture = window.findChild(QWidget, name)
    for _ in range(2):  # once it is laid out, it may ask for more
        QApplication.processEvents()
        settle(qtbot, window)
    shown, saved = picture.grab().toImage(), raster(widget_picture(picture), 2)
    picture.grab()
    target, at = place_to_click(picture)
    drag(target, [at], button=Qt.MouseButton.RightButton)
    assert picture.grab().toImage() == shown
    hover(target, at)
    if name != "boundaryView":  # where a click would paint
        click(target, at)
    QApplication.processEvents()
    assert picture.grab().toImage() != shown
    window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    target.setFocus()
    assert raster(widget_picture(picture), 2) == saved
