import numpy as np
import pytest

from nnplayground.ui import theme
from nnplayground.ui.charts.marks import class_image
from tests.ui.driving import click, named, settle, train_for


def test_regions_have_their_class_colour_and_test_points_can_be_hidden(qtbot, open_window):
    window = open_window("overfitting")
    train_for(qtbot, window, 20)
    panel = window.workspace.panel("boundary")
    image, field = class_image(panel.plot.field, sharp=False), panel.plot.field
    for index in (0, 1):
        y, x = np.unravel_index(field.values[::-1, :, index].argmax(), field.values.shape[:2])
        assert image.pixelColor(x, y).hue() == pytest.approx(theme.colours().of_class(index).hue(), abs=8)
    everything, switch = len(panel.plot.scene.points), named(panel, "Test points")
    click(switch, (6, switch.height() / 2))
    settle(qtbot, window)
    assert len(panel.plot.scene.points) == everything - len(window.document.checkpoint.data.rows["test"])
    panel.grab()
    click(panel.tools.buttons["erase"])
    assert len(panel.plot.scene.points) == everything
