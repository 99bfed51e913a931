"""What Windows and macOS need. `sys.platform` is changed, so these show our part, not the system's."""

import errno
import io
import runpy
import sys
import tracemalloc
import warnings
from pathlib import Path

import pytest

import nnplayground
from nnplayground import api, cli
from nnplayground.data.tables.source import read_bytes
from nnplayground.errors import PlaygroundError


def test_a_target_that_is_open_elsewhere_is_explained_and_kept(tmp_path, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(draft), None, str(target))

    model, path = api.load("xor"), tmp_path / "model.py"
    path.write_text("earlier")
    if sys.platform != "win32":
        monkeypatch.setattr("nnplayground.files.sys", type("sys", (), {"platform": "win32"}))
        monkeypatch.setattr(Path, "replace", refuse)
    with path.open(), pytest.raises(PlaygroundError, match="open in another program"):
        model.export(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("platform", "heard"), [("darwin", ["exp"]), ("linux", ["matmul", "exp"])])
def test_only_our_matrix_products_are_silenced_and_only_on_macos(monkeypatch, platform, heard):
    monkeypatch.setattr(sys, "platform", platform)
    with warnings.catch_warnings(record=True, action="always") as caught:
        runpy.run_path(nnplayground.__file__)
        for name in ("matmul", "exp"):
            message = f"overflow encountered in {name}"
            warnings.warn_explicit(message, RuntimeWarning, "dense.py", 1, "nnplayground.engine.dense")
    assert [str(each.message).split()[-1] for each in caught] == heard


@pytest.mark.parametrize(("platform", "status"), [("win32", 0), ("linux", 1)])
def test_a_closed_pipe_is_no_error_on_windows(monkeypatch, platform, status):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", ClosedPipe())
    monkeypatch.setattr(sys, "platform", platform)
    assert cli.main(["examples"]) == status


def test_a_small_file_asks_for_little_memory(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"a,b")
    tracemalloc.start()
    data, (_, peak) = read_bytes(tmp_path / "a.csv"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert data == b"a,b" and peak < 10**6
