"""ONNX files in the window."""

import numpy as np
from onnx import parser
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.files.recent import recent_files
from tests.interchange.digit_readers import digit_reader
from tests.interchange.test_import import EXPORTED
from tests.ui.driving import click, train_for
from tests.ui.files.answering import drop, finish_tasks, notice, run
from tests.ui.hands import Hands
from tests.ui.test_main_job import SEVEN, read


def test_a_dropped_digit_reader_reads_takes_a_neuron_trains_on_and_is_saved(qtbot, open_window, tmp_path):
    path, content = tmp_path / "mine.onnx", digit_reader("0-255", (1, 28, 28)).SerializeToString()
    path.write_bytes(content)
    window = open_window("xor")
    drop(qtbot, window, path)
    document, hands = window.document, Hands(window, qtbot)
    assert "With the greys 0…255" in notice(window) and recent_files()[0] == path
    assert read(window, SEVEN) == "7"
    assert all(each.any() for each in document.view.trace.a) and document.view.trace.a[0].max() == 255

    click(window.workspace.notices.fix_button)
    menu = QApplication.activePopupWidget()
    click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert document.view.trace.a[0].max() == 1
    document.undo()

    hands.carry("neuron", hands.neuron(1))
    document.change_settings(batch_size=1000, learning_rate=1e-5)
    train_for(qtbot, window, 0.1)
    assert hands.outline == "784-61-10" and read(window, SEVEN) == "7"
    run(qtbot, window, "save", write=str(tmp_path / "mine.nnp"))
    assert open_project(tmp_path / "mine.nnp").current.schema == document.checkpoint.schema
    assert path.read_bytes() == content


def test_a_model_for_tables_answers_at_once_and_takes_a_table(qtbot, open_window, tmp_path):
    model = parser.parse_model((EXPORTED / "keras-table.onnxtxt").read_text(encoding="utf-8"))
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    window = open_window(str(tmp_path / "m.onnx"))
    before = window.document.checkpoint
    assert "shown as they are" in notice(window) and window.findChild(QWidget, "probeRow").isVisible()
    rows = np.random.default_rng(0).normal(size=(30, 3)).round(2)
    lines = [f"{a},{b},{c},{'yes' if a > 0 else 'no'}" for a, b, c in rows]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,label", *lines]))
    drop(qtbot, window, tmp_path / "t.csv")
    click(window.findChild(ImportPreview).use_button)
    finish_tasks(qtbot, window)
    now = window.document.checkpoint
    assert now.schema.classes == ("no", "yes") and now.network.layers[-1].activation == "softmax"
    assert np.array_equal(now.network.parameters, before.network.parameters)
    assert np.array_equal(now.encoder.encode(rows), before.encoder.encode(rows))

    (tmp_path / "m.pt").write_bytes(b"PK")
    drop(qtbot, window, tmp_path / "m.pt")
    assert "torch.onnx.export" in notice(window) and window.document.checkpoint is now
