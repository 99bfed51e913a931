import ast
import inspect
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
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
    assert [command[-1] for command in commands] == [".[onnx]", ".[test]", "onnxruntime", ".[onnx]"]


def test_the_tests_are_installed_where_onnxruntime_has_no_wheel(script, monkeypatch, capsys):
    script["ENVIRONMENT"].mkdir()
    monkeypatch.setattr(subprocess, "call", lambda command, **_: "onnxruntime" in command)
    script["install_project"]("test")
    assert "without onnxruntime" in capsys.readouterr().err
    assert (script["ENVIRONMENT"] / "installed-test").exists()
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    assert "onnxruntime" not in str(project)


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


def test_an_old_python_is_told_before_anything_else_runs(monkeypatch, tmp_path, script):
    source = (tmp_path / "run.py").read_text("utf-8")
    ast.parse(source, feature_version=(3, 6))
    monkeypatch.setattr(sys, "version_info", (3, 8))
    names = {}
    with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        exec(source, names)
    assert not any(map(inspect.isfunction, names.values()))


def test_a_failed_install_is_not_blamed_on_the_network_and_is_tried_again(script, monkeypatch):
    monkeypatch.setattr(subprocess, "call", lambda command, **_: "pip" in command)
    with pytest.raises(SystemExit, match=r"the reason that pip gives above\.$"):
        script["install_project"]("onnx")
    assert not list(script["ENVIRONMENT"].glob("installed-*"))
