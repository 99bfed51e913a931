import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def commands(monkeypatch):
    """What run.py would have run."""
    called = []
    monkeypatch.setattr(subprocess, "call", lambda command, **_: called.append(list(map(str, command))) or 0)
    return called


@pytest.fixture
def script(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "run.py", tmp_path)
    (tmp_path / "pyproject.toml").write_text("first")
    return runpy.run_path(tmp_path / "run.py")


def test_it_installs_only_when_something_has_changed(script, commands, tmp_path):
    script["PYTHON"].parent.mkdir(parents=True)
    script["PYTHON"].touch()
    script["PYTHON"].with_name("pip").touch()
    for extra in ("onnx", "onnx", "test", "test", "onnx"):
        script["install_project"](extra)
    (tmp_path / "pyproject.toml").write_text("second")
    script["install_project"]("onnx")
    assert [command[-1] for command in commands] == [".[onnx]", ".[test]", ".[onnx]"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings all it needs")
@pytest.mark.parametrize(
    ("user", "ci", "apt", "installs"),
    [(0, "", True, True), (1000, "true", True, True), (1000, "", True, False), (0, "", False, False)],
)
def test_system_libraries_are_named_and_never_installed_unasked(
    script, commands, monkeypatch, capsys, user, ci, apt, installs
):
    script["QT_LIBRARIES"].clear()
    script["QT_LIBRARIES"]["libabsent.so.0"] = "libabsent0"
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(shutil, "which", lambda name: apt)
    monkeypatch.setenv("CI", ci)
    script["install_qt_libraries"]()
    assert "libabsent.so.0" in capsys.readouterr().err
    assert [command[-1] for command in commands] == ["update", "libabsent0"] * installs
