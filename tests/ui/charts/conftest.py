import pytest
from PySide6.QtWidgets import QApplication

from nnplayground.ui.style import theme


@pytest.fixture
def shown(qtbot):
    theme.apply_theme("light")

    def show(chart, size=(560, 240)):
        qtbot.addWidget(chart)
        chart.resize(*size)
        chart.show()
        QApplication.processEvents()
        return chart

    return show
