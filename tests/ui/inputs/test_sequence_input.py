"""Sequences in the window: typing one, the filters, every tab, and a FASTA file."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.panels.registry import PANELS
from tests.ui.driving import click, settle
from tests.ui.files.answering import drop, finish_tasks


def test_a_typed_sequence_is_answered_and_a_filter_finds_its_stretch(qtbot, open_window):
    window = open_window("peptides")
    panel, view = window.workspace.panel("sequence"), window.document.view
    panel.line.selectAll()
    QTest.keyClicks(panel.line, "lavilaglivlavilagliv")
    assert panel.view.text == "LAVILAGLIV" * 2 and panel.verdict.readings[0].answer == "membrane"
    QGuiApplication.clipboard().setText(">one\nKKRKC\nKKZ\n")
    QTest.keyClick(panel.line, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: len(panel.view.evidence) == 28)
    assert panel.view.text.endswith("VKKRKCKK?") and "never seen Z" in panel.note.text()
    assert panel.view.keys[0] == "speaks for “antimicrobial”"

    logos = window.workspace.panel("filters").logos
    qtbot.waitUntil(lambda: bool(logos.remarks))
    click(logos, logos.cards()[0].center().toPoint())
    place = int(np.argmax(view.trace.z[2][0, ::6]))
    assert view.selection == Spot(2, 6 * place) and panel.view.framed == range(place - 2, place + 3)
    click(panel.view, panel.view.cells()[4].center().toPoint())
    assert panel.view.framed == range(2, 7) and logos.selected == view.selection.unit % 6


@pytest.mark.parametrize(
    ("line", "summary"),
    [
        ("{letters}\n", "20 lines"),
        ("{letters:.9}\n", "20 lines"),
        (">p{n}|{kind}\n{letters}\n", "up to 28 letters"),
    ],
)
def test_many_sequences_pasted_into_the_line_are_data(qtbot, open_window, line, summary):
    window, random = open_window("peptides"), np.random.default_rng(0)
    lines = (
        line.format(n=n, kind="ab"[n % 2], letters="".join(random.choice([*"ACGT"], 9 + n)))
        for n in range(20)
    )
    QGuiApplication.clipboard().setText("".join(lines))
    QTest.keyClick(window.workspace.panel("sequence").line, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    finish_tasks(qtbot, window)
    assert summary in window.findChild(ImportPreview).summary.text()


def test_a_dropped_fasta_file_gets_a_network_that_every_tab_shows(qtbot, open_window, tmp_path):
    window, random = open_window("xor"), np.random.default_rng(0)
    records = (f">p{n}|{'ab'[n % 2]}\n{''.join(random.choice([*'ACGT'], 9 + n))}\n" for n in range(20))
    (tmp_path / "own.fa").write_text("".join(records))
    drop(qtbot, window, tmp_path / "own.fa")
    preview = window.findChild(ImportPreview)
    assert "up to 28 letters" in preview.summary.text() and not preview.network.isVisible()
    click(preview.use_button)
    finish_tasks(qtbot, window)
    tabs = [each.name for each in PANELS if each.area == "tabs" and window.workspace.shows(each.name)]
    assert {"filters", "neuron", "mistakes"} <= set(tabs) and not {"features", "fool", "slice"} & set(tabs)
    for name in tabs:
        window.workspace.panel(name)
        for layer in range(1, len(window.document.network.layers)):
            window.document.view.select(Spot(layer, 0))
        settle(qtbot, window)
        assert not window.workspace.panel(name).grab().isNull()
