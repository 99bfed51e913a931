"""What holds for all panels."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QWidget,
)

from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.widgets.controls import Fold, Segments
from tests.ui.driving import click, settle

CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider)


def takes_tab(widget):
    """Of buttons that exclude each other, Tab reaches the chosen one and the arrows reach the others."""
    group = widget.group() if isinstance(widget, QAbstractButton) else None
    members = group.buttons() if group else [widget]
    return any(each.focusPolicy() & Qt.FocusPolicy.TabFocus for each in members)


def answers_the_mouse(widget):
    painted = type(widget).__module__.startswith("nnplayground") and any(
        "mousePressEvent" in vars(kind) and kind.__module__.startswith("nnplayground")
        for kind in type(widget).__mro__
    )
    deaf = widget.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return (painted or isinstance(widget, CONTROLS)) and not deaf


def faults_in(panel):
    for widget in panel.findChildren(QWidget):
        if widget.isVisible() and answers_the_mouse(widget):
            has = {"tooltip": widget.toolTip(), "name": widget.accessibleName(), "focus": takes_tab(widget)}
            name = f"{panel.objectName()}: {type(widget).__name__} {widget.accessibleName()}"
            yield from (f"{name} has no {what}" for what, found in has.items() if not found)


@pytest.mark.parametrize("example", ["draw", "autoencoder", "and-gate", "rain", "protein"])
def test_every_control_has_a_tooltip_a_name_and_the_keyboard(qtbot, open_window, example):
    window, faults = open_window(example), set()
    for place in PANELS:
        if window.workspace.shows(place.name):
            panel = window.workspace.panel(place.name)
            for fold in panel.findChildren(Fold):
                fold.unfold()
            pages = [page for each in panel.findChildren(Segments) for page in each.buttons.values()]
            for page in pages or [None]:
                if page is not None and page.isVisible():
                    click(page)
                settle(qtbot, window)
                QApplication.processEvents()
                faults.update(faults_in(panel), faults_in(panel.companion or panel))
    assert not faults, "\n".join(sorted(faults))
