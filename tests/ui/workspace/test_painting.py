import re
import subprocess
import sys
import zlib

import numpy as np
from PySide6.QtCore import QPointF

from nnplayground.ui.charts.bars import Bars
from nnplayground.ui.charts.painting import polygon
from nnplayground.ui.files.pictures import save_picture, widget_picture
from tests.ui.driving import settle

NOTHING_PLOTTED = """
import sys
from PySide6.QtWidgets import QApplication
from nnplayground.ui import create_window
app = QApplication([])
window = create_window("spiral")
window.show()
window.grab()
before = "pyqtgraph" in sys.modules
app.processEvents()
app.processEvents()
window.document.close()
print(before, "pyqtgraph" in sys.modules)
"""


def test_a_polygon_has_the_points_of_any_array():
    points = np.arange(6, dtype=np.float32).reshape(2, 3).T
    assert list(polygon(points)) == [QPointF(0, 3), QPointF(1, 4), QPointF(2, 5)]
    assert polygon(points[:0]).isEmpty()


def test_a_class_name_with_a_newline_stays_on_its_row(qtbot):
    bars, pictures = Bars(), []
    qtbot.addWidget(bars)
    for name in ("a\nb", "a b"):
        bars.names = (name, "other")
        pictures.append(bars.grab().toImage())
    assert pictures[0] == pictures[1]


def test_exported_surfaces_have_no_empty_path(qtbot, open_window, tmp_path):
    window = open_window("and-gate")
    canvas = window.workspace.panel("surfaces").canvas
    settle(qtbot, window)
    save_picture(widget_picture(canvas), tmp_path / "surfaces.pdf")
    streams = re.findall(rb"stream\r?\n(x\x9c.*?)endstream", (tmp_path / "surfaces.pdf").read_bytes(), re.S)
    (page,) = (text for text in map(zlib.decompress, streams) if b"/GSa gs" in text)
    assert set(re.findall(rb"(\S+)\s+h\s", page)) <= {b"l", b"c"}  # only a line or a curve is closed


def test_pyqtgraph_waits_until_the_window_is_painted():
    done = subprocess.run(
        [sys.executable, "-c", NOTHING_PLOTTED], capture_output=True, text=True, check=False
    )
    assert done.stdout.strip() == "False True", done.stderr
