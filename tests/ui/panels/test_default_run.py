import numpy as np
from PySide6.QtGui import QAction

from nnplayground import api
from tests.project.test_default_recipe import table
from tests.ui.driving import settle


def test_the_window_pauses_where_the_command_line_ends_and_can_go_on(qtbot, open_window):
    model, window = api.build(table(100), epochs=6), open_window("protein")
    document = window.document
    document.open(model.project)
    document.step_epoch()
    settle(qtbot, window)
    document.set_pace(float("inf"))
    window.findChild(QAction, "trainAction").trigger()
    settle(qtbot, window)
    np.testing.assert_array_equal(
        document.checkpoint.network.parameters, model.train().checkpoint.network.parameters
    )
    window.findChild(QAction, "trainAction").trigger()
    qtbot.waitUntil(lambda: document.checkpoint.epochs > 20)
