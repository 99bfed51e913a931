"""A key is painted once."""

from unittest.mock import Mock

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtTest import QTest

from nnplayground.ui.diagram import viewer
from nnplayground.ui.style.motion import choose_motion
from nnplayground.ui.tasks.frames import FrameClock
from tests.ui.driving import settle


@pytest.fixture
def typing(qtbot, open_window):
    window = open_window("bigram")
    settle(qtbot, window)
    return window, window.workspace.panel("text").line


def test_the_sweep_after_a_key_does_not_paint_the_network_again(typing, monkeypatch):
    window, line = typing
    choose_motion(True)
    window.document.view.set_display(temperature=0.5)  # at which the diagram reads that choice
    monkeypatch.setattr(viewer, "paint_moving_parts", painted := Mock())
    QTest.keyClick(line, "q")
    for _ in range(3):
        window.workspace.diagram.repaint()
    assert window.workspace.diagram.animator.sweep is not None
    assert painted.call_count == 1


@pytest.mark.parametrize(("painting_seconds", "frames"), [(0, 0), (100, 1)])
def test_a_key_brings_a_frame_forward_only_if_it_would_fall_due_in_the_paint(
    typing, monkeypatch, painting_seconds, frames
):
    window, line = typing
    clock = window.findChild(FrameClock)
    window.document.train()
    clock._timer.start(60_000)
    clock._usual_seconds = painting_seconds
    monkeypatch.setattr(window.document, "tick", tick := Mock(return_value=False))
    QTest.keyClick(line, "q")
    QCoreApplication.sendPostedEvents(clock, QEvent.Type.None_)
    assert tick.call_count == frames
