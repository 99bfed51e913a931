"""Writing where files can be made, but neither renamed nor deleted."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nnplayground import api, cli
from nnplayground.base.errors import PlaygroundError
from nnplayground.system.files import check_writable, replacing


def deny(*arguments, **options):
    raise PermissionError(errno.EACCES, "Permission denied")


@pytest.fixture(params=["append-only", "imitated"])
def folder(request, tmp_path, monkeypatch):
    """The imitated one cannot be listed either."""
    if request.param == "imitated":
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir", "scandir", "listdir"):
                patch.setattr(os, name, deny)
            yield tmp_path
    elif shutil.which("chattr") and not subprocess.run(["chattr", "+a", tmp_path]).returncode:
        yield tmp_path
        subprocess.run(["chattr", "-a", tmp_path], check=True)
    else:
        pytest.skip("chattr needs Linux, root and a disk that has attributes")


def contents(folder, listdir=os.listdir):
    return {name: (folder / name).read_bytes() for name in listdir(folder)}


def test_a_file_is_written_and_written_again_and_nothing_else_is_left(folder):
    for content in b"first", b"a longer second", b"third":
        check_writable(folder / "ann.nnwork")
        with replacing(folder / "ann.nnwork") as file:
            file.write(content)
        assert contents(folder) == {"ann.nnwork": content}


def test_work_that_fails_leaves_no_file(folder):
    with pytest.raises(KeyboardInterrupt), replacing(folder / "a.gif") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert cli.main(["train", "no-such-example", "-o", str(folder / "a.nnp")]) == 1
    assert contents(folder) == {}
    assert cli.main(["train", "xor", "--epochs", "2", "-o", str(folder / "a.nnp")]) == 0
    assert list(contents(folder)) == ["a.nnp"] and api.load(folder / "a.nnp").info()["epochs"] == 2


def test_a_full_disk_leaves_the_earlier_content(folder, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder / "a").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(PlaygroundError, match="No space left"), replacing(folder / "a") as file:
        file.write(b"later and longer")
    assert contents(folder) == {"a": b"earlier"}


def test_a_server_that_refuses_only_the_renaming_of_a_draft_still_gets_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("nnplayground.system.files.RETRY_SECONDS", ())
    monkeypatch.setattr(Path, "replace", deny)
    with replacing(tmp_path / "a") as file:
        file.write(b"work")
    assert contents(tmp_path) == {"a": b"work"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows replaces no open file")
def test_elsewhere_a_file_appears_whole_and_a_reader_keeps_the_earlier_one(tmp_path, monkeypatch):
    seen, path = [], tmp_path / "a"
    monkeypatch.setattr(os, "fsync", lambda descriptor: seen.append(path.exists() and path.read_bytes()))
    with replacing(path) as file:
        file.write(b"first")
    with path.open("rb") as reader:
        with replacing(path) as file:
            file.write(b"second")
        assert reader.read() == b"first"
    assert seen == [False, b"first"] and contents(tmp_path) == {"a": b"second"}
