"""What Windows and macOS need. `sys.platform` is changed, so these show our part, not the system's."""

import ctypes
import errno
import io
import os
import runpy
import sys
import tracemalloc
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest

import nnplayground
from nnplayground import api, cli
from nnplayground.base import i18n
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.tables.source import read_bytes
from nnplayground.system import files


@pytest.mark.parametrize("released_after", [3, 99])
def test_a_target_that_is_open_elsewhere_is_tried_again_and_then_explained(
    released_after, tmp_path, monkeypatch
):
    def replace(draft, target):
        if not reader.closed:
            raise PermissionError(errno.EACCES, "Access is denied", str(draft), None, str(target))
        os.replace(draft, target)  # noqa: PTH105

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == released_after:
            reader.close()

    model, path, waits = api.load("xor"), tmp_path / "model.py", []
    path.write_text("earlier")
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=sleep))
    if sys.platform != "win32":
        monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
        monkeypatch.setattr(Path, "replace", replace)
    with path.open() as reader:
        if released_after == 3:
            model.export(path)
            assert len(waits) == 3 and "def predict" in path.read_text("utf-8")
        else:
            with pytest.raises(PlaygroundError, match="open in another program"):
                model.export(path)
            assert 1 < sum(waits) < 3 and path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_windows_is_asked_for_all_its_languages(monkeypatch):
    def ask(flags, count, buffer, size):
        names = "uk-UA\0ru-RU\0en-US\0\0"
        buffer[: len(names)] = names

    windll = SimpleNamespace(kernel32=SimpleNamespace(GetUserPreferredUILanguages=ask))
    monkeypatch.setattr(ctypes, "windll", windll, raising=False)
    monkeypatch.setattr(i18n, "sys", SimpleNamespace(platform="win32"))
    assert i18n.system_languages() == ["uk-UA", "ru-RU", "en-US"]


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
