"""What the window says when a network for text gets other data."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.project.recipes import switched_to
from nnplayground.ui.widgets.data_gesture import switch_data
from tests.ui.driving import click
from tests.ui.files.answering import finish_tasks, notice
from tests.ui.files.test_importing import preview_of


def test_a_network_that_is_replaced_can_be_brought_back(open_window):
    window = open_window("bigram")
    before = window.document.network
    switch_data(window.document, lambda now: switched_to(now, load_builtin("xor")))
    assert "this is a new network" in notice(window)
    click(window.workspace.notices.fix_button)
    assert (window.document.network.parameters == before.parameters).all()


def test_a_kept_network_says_that_it_knows_the_new_test_lines(open_window, qtbot):
    window = open_window("bigram")
    window.import_text("\n".join(window.document.checkpoint.data.texts("train")[:50]))
    finish_tasks(qtbot, window)
    preview_of(window).network.show_value("keep")
    QTest.keyClick(preview_of(window), Qt.Key.Key_Return)
    finish_tasks(qtbot, window)
    assert "already trained on" in notice(window)
