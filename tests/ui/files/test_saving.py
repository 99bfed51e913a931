import errno
import os

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground import api
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files.opening import open_source
from nnplayground.ui.files.recent import recent_files, remember_file
from tests.ui.driving import train_for
from tests.ui.files.answering import Answer, answering, choosing, drop, finish_tasks, notice, run, submenu


@pytest.fixture
def window(open_window):
    window = open_window("xor")
    window.document.change_settings(learning_rate=0.123)
    return window


def test_saved_work_comes_back_from_the_recent_files(qtbot, window, tmp_path):
    train_for(qtbot, window, 5)
    trained = window.document.checkpoint
    with choosing(write=tmp_path / "R&D v1.2"):
        QTest.keyClick(window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert recent_files() == [tmp_path / "R&D v1.2.nnp"]
    assert not window.isWindowModified()

    with answering():
        run(qtbot, window, "new")
        assert window.document.checkpoint.data is None and window.document.path is None
        submenu(window, "Open Recent")[0].trigger()
        finish_tasks(qtbot, window)
    assert window.windowTitle().startswith("R&D v1.2.nnp")
    assert np.array_equal(window.document.network.parameters, trained.network.parameters)


def test_work_is_dropped_only_when_saved_or_discarded(window, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    work = window.document.checkpoint
    with answering(Answer.Cancel):
        assert not window.close()
    with answering(Answer.Save), choosing(write=""):
        assert not window.close()
    with answering(Answer.Save), choosing(write=tmp_path / "a.nnp"), monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full_disk)
        assert not window.close()
    assert "No space left" in notice(window) and not list(tmp_path.iterdir())
    assert window.document.checkpoint is work and window.document.modified

    with answering(Answer.Save), choosing(write=tmp_path / "a.nnp"):
        assert window.close()
    assert open_project(tmp_path / "a.nnp").current.settings.learning_rate == 0.123


def test_training_goes_on_after_cancel(window):
    window.document.train()
    with answering(Answer.Cancel):
        window.close()
    assert window.document.running


def test_a_bad_project_leaves_the_open_one_alone(qtbot, window, tmp_path):
    path, work = tmp_path / "bad.nnp", window.document.checkpoint
    api.load("rain").save(path)
    for content, cause in ((path.read_bytes()[:300], "cut short"), (b"a,b\n1,2\n", "not an nnplayground")):
        path.write_bytes(content)
        with answering():
            drop(qtbot, window, path)
        assert cause in notice(window)
    assert window.document.checkpoint is work and window.document.history.undo_steps
    assert recent_files() == []


def test_no_file_is_replaced_unasked(qtbot, window, tmp_path):
    path = tmp_path / "mine.nnp"
    run(qtbot, window, "save", write=path)
    with answering():
        run(qtbot, window, "save")
    before = path.stat()
    api.load("rain").save(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # as on a disk with a coarse clock
    with answering(Answer.Cancel, Answer.Cancel):
        run(qtbot, window, "save")
        run(qtbot, window, "saveAs", write=tmp_path / "mine")
    assert open_project(path).title == "rain"
    with answering(Answer.Yes):
        run(qtbot, window, "save")
    assert open_project(path).title == "xor"


def test_reopening_a_file_keeps_the_changes_made_since(qtbot, window, tmp_path):
    run(qtbot, window, "save", write=tmp_path / "a.nnp")
    window.document.change_settings(learning_rate=0.25)
    with answering():
        run(qtbot, window, "open", read=tmp_path / "a.nnp")
        assert window.document.checkpoint.settings.learning_rate == 0.123
        run(qtbot, window, "goBack")
        run(qtbot, window, "save")
    assert open_project(tmp_path / "a.nnp").current.settings.learning_rate == 0.25


@pytest.mark.parametrize("read_in_this_process", [True, False])
def test_no_export_replaces_the_data_file(qtbot, open_window, tmp_path, monkeypatch, read_in_this_process):
    data, other, text = (
        tmp_path / "flats.csv",
        tmp_path / "new.csv",
        "area,price\n" + "3,7.5\n9,1.5\n4,2.25\n" * 9,
    )
    for path in data, other:
        path.write_text(text)
    window = open_window(str(data))
    if not read_in_this_process:
        remember_file(data)
        monkeypatch.setattr("nnplayground.system.files._inputs", {})
    train_for(qtbot, window, 2)
    for command, target in ("exportCurves", data), ("predictFile", data), ("predictFile", other):
        window.workspace.notices.hide()
        run(qtbot, window, command, read=other, write=target)
        assert "input files" in notice(window) and target.read_text() == text


def test_a_source_is_told_by_its_content(tmp_path):
    api.load("xor").save(tmp_path / "no ending")
    assert open_source(str(tmp_path / "no ending"))[1] == tmp_path / "no ending"
    (tmp_path / "t.csv").write_text("a;label\n1,5;x\n2,5;y\n3,5;x\n")
    project, path, _ = open_source(str(tmp_path / "t.csv"))
    assert path is None and project.current.data.dataset.inputs.tolist() == [[1.5], [2.5], [3.5]]
