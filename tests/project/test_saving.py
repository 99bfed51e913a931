"""What saving promises: the file opens again, inputs stay, and nothing is left lying about."""

import errno
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.project.nnp import archive
from nnplayground.project.nnp.reader import open_project
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Pin
from nnplayground.system import files


def pinned(checkpoints):
    project = api.load("xor").project
    return replace(project, current=checkpoints[0], pins=tuple(Pin("pin", each, {}) for each in checkpoints))


def with_parameters(now, parameters):
    return replace(now, network=now.network.with_parameters(parameters))


def test_equal_arrays_are_stored_once_and_shared_on_opening(tmp_path):
    now = api.load("xor").train(3).checkpoint
    copy, other = (with_parameters(now, now.network.parameters + step) for step in (0, 1))
    save_project(pinned([now] * 15 + [copy, other]), tmp_path / "pins.nnp")
    with zipfile.ZipFile(tmp_path / "pins.nnp") as saved:
        assert sum("parameters" in name for name in saved.namelist()) == 2
    opened = open_project(tmp_path / "pins.nnp")
    *same, last = (pin.checkpoint for pin in opened.pins)
    for each in same:
        assert each.network.parameters is opened.current.network.parameters
        assert each.progress.moments is opened.current.progress.moments
        assert each.data is opened.current.data
    np.testing.assert_array_equal(last.network.parameters, other.network.parameters)


@pytest.mark.parametrize("limit", ["MAX_MANIFEST_BYTES", "MAX_PROJECT_BYTES"])
def test_a_project_too_large_to_open_is_not_written(limit, tmp_path, monkeypatch):
    now, path = api.load("xor").checkpoint, tmp_path / "work.nnp"
    monkeypatch.setattr(archive, limit, 30_000)
    save_project(pinned([now]), path)
    with pytest.raises(PlaygroundError, match=r"not saved.*Remove some pinned runs"):
        save_project(pinned([with_parameters(now, now.network.parameters + n) for n in range(99)]), path)
    assert len(open_project(path).pins) == 1


@pytest.mark.parametrize(
    "spoil",
    [lambda now: with_parameters(now, now.network.parameters * np.nan), lambda now: replace(now, epochs=-1)],
)
def test_whatever_opening_would_refuse_is_not_written(spoil, tmp_path):
    with pytest.raises(PlaygroundError, match="could not be opened again"):
        save_project(pinned([spoil(api.load("xor").checkpoint)]), tmp_path / "work.nnp")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("function", ["chmod", "fsync"])
def test_saving_works_on_a_share_that_lacks(function, tmp_path, monkeypatch):
    def unsupported(*arguments, **options):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    api.load("and-gate").save(tmp_path / "work.nnp")
    monkeypatch.setattr(os, function, unsupported)
    api.load("xor").save(tmp_path / "work.nnp")
    assert api.load(tmp_path / "work.nnp").info() == api.load("xor").info()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "work.nnp").touch(0o600)
    api.load("xor").save(tmp_path / "work.nnp")
    assert (tmp_path / "work.nnp").stat().st_mode & 0o777 == 0o600


def test_a_killed_saves_draft_is_cleared_and_a_running_ones_is_not(tmp_path, monkeypatch):
    if sys.platform == "win32":
        monkeypatch.setattr(files, "UNLOCKED_DRAFT_SECONDS", -1)
    (tmp_path / "download.part").touch()
    code = "from nnplayground.system.files import *\nos.fsync = lambda _: input('?')\n"
    code += "with replacing(Path(sys.argv[1])): pass"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "other.nnp"], **pipes) as writer:
        writer.stdout.read(1)
        api.load("xor").save(tmp_path / "work.nnp")
        assert len(list(tmp_path.glob(".*.part"))) == 1
        writer.kill()
        writer.wait()
    api.load("xor").save(tmp_path / "work.nnp")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["download.part", "work.nnp"]


def test_no_output_replaces_an_input(tmp_path):
    data, test, project = (tmp_path / name for name in ("data.tex", "test.nnp", "project.py"))
    for path in data, test:
        path.write_text("x,y\n" + "".join(f"{n},{n / 3}\n" for n in range(30)))
    api.build(data, test=test).save(project)
    before = [path.read_bytes() for path in (data, test, project)]
    model = api.load(project)
    for write, path in (model.export, data), (model.save, data), (model.save, test), (model.export, project):
        with pytest.raises(PlaygroundError, match="input files"):
            write(tmp_path / ".." / tmp_path.name / path.name)
    assert [path.read_bytes() for path in (data, test, project)] == before
    model.train(1).save(project)
    assert api.load(project).info()["epochs"] == 1
