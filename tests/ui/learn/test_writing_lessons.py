"""What Write and the temperature tell a lesson, in the real window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.ui.style.motion import choose_motion
from tests.lessons.playing import shipped
from tests.ui.driving import click
from tests.ui.inputs.test_text import write


def test_writing_ticks_a_step_and_the_next_starts_afresh(open_window, qtbot):
    choose_motion(False)
    window = open_window("xor")
    window.lessons.open(shipped("making-things-up").path)
    lessons, panel = window.lessons.panel, window.workspace.panel("text")
    lessons.attempt.turn_to(1)
    click(lessons.page.choices[0])
    QTest.keyClick(panel.temperature, Qt.Key.Key_Home)
    write(qtbot, window, panel)
    assert not lessons.attempt.is_done and not panel.samples.samples
    QTest.keyClicks(panel.line, "XXX")
    write(qtbot, window, panel)
    tried = window.document.view.tried
    assert lessons.attempt.is_done and (tried.lines_written, tried.written_at) == (2, 0)
    lessons.attempt.turn_to(3)
    qtbot.waitUntil(lambda: panel.line.text() == "17+25=" and panel.temperature.number == 1)
    lessons.dismiss()
    qtbot.waitUntil(lambda: bool(panel.samples.samples))
