"""An edit that takes long leaves the window alive, and can be cancelled."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nnplayground.base.jobs import allow_cancel
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import resize_layer
from nnplayground.project.run import Run
from tests.ui.driving import click, move, press, release


def edit_slowly(window, meanwhile):
    """The edit lasts until `meanwhile` has dealt with the progress card. Returns whether it was made."""
    dealt_with = threading.Event()

    def change(now):
        while not dealt_with.wait(0.005):
            allow_cancel()
        return edits.with_architecture(now, resize_layer(now.network.architecture, 1, 9))

    def look():
        cards = [each for each in window.findChildren(QWidget, "backgroundTask") if each.isVisible()]
        if cards:
            timer.stop()
            try:
                meanwhile(cards[0])
            finally:
                dealt_with.set()

    timer = QTimer(interval=5)
    timer.timeout.connect(look)
    timer.start()
    return window.document.edit("Grow", change)


@pytest.mark.parametrize(
    "cancel",
    [
        lambda card: click(card.cancel_button),
        lambda card: QTest.keyClick(card.window().windowHandle(), Qt.Key.Key_Escape),
    ],
)
def test_cancelling_leaves_everything_as_it_was_and_training_goes_on(qtbot, open_window, cancel):
    window = open_window("29-parameters")
    document, before = window.document, window.document.network.architecture
    document.train()
    assert not edit_slowly(window, cancel)
    assert document.network.architecture is before and document.undo_label is None
    step = document.project().current.progress.step
    qtbot.waitUntil(lambda: document.checkpoint.progress.step > step)


def test_meanwhile_nothing_else_is_heard_but_the_work_can_be_read(open_window):
    window = open_window("29-parameters")
    document = window.document
    document.reset(5)
    before = document.checkpoint

    def meddle(card):
        assert card.accessibleName() == "Grow"
        click(window.findChild(QWidget, "trainButton"))
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert not window.close() and not document.reset(6)
        assert document.project().current is before

    assert edit_slowly(window, meddle)
    assert document.network.layers[1].size == 9 and not document.running
    assert [step.label for step in document.history.undo_steps] == ["Reset", "Grow"]
    assert window.menuBar().isEnabled()


def test_a_button_that_is_let_go_meanwhile_does_not_stay_down(qtbot, open_window):
    window = open_window("29-parameters")
    button = window.findChild(QWidget, "fullSpeedButton")
    press(button, QPoint(5, 5))
    move(button, QPoint(6, 5))
    assert button.isDown()
    edit_slowly(window, lambda card: release(button, QPoint(-50, -50)))
    qtbot.waitUntil(lambda: not button.isDown())


def test_the_window_lives_while_pause_waits_for_a_slow_step(open_window, monkeypatch):
    window = open_window("29-parameters")
    began, heard, advance = threading.Event(), threading.Event(), Run.advance

    def slow(run, steps):
        began.set()
        heard.wait(10)
        advance(run, steps)

    monkeypatch.setattr(Run, "advance", slow)
    window.document.train()
    window.document.may_work.set()
    assert began.wait(10)
    QTimer.singleShot(0, heard.set)
    window.document.train(False)
    assert heard.is_set() and not window.document.running
