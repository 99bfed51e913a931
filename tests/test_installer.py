"""The parts of a bundle that can be tried without building one. Each build runs installer/self_test.py."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from installer import self_test
from nnplayground import api
from nnplayground.data.tables import load_dataset
from nnplayground.ui.panels.registry import PANELS

ROOT = Path(__file__).parents[1]


def test_the_self_tests_workbook_is_read(tmp_path):
    self_test.write_workbook(tmp_path / "a.xlsx")
    assert load_dataset(tmp_path / "a.xlsx").inputs.tolist() == [list(row[:2]) for row in self_test.ROWS[1:]]


@pytest.mark.skipif(sys.platform != "linux", reason="a desktop entry is for Linux")
def test_the_menu_entry_starts_the_program_where_it_lies_and_can_be_removed(tmp_path):
    folder, share = tmp_path / 'Bob\'s "100%" & more', tmp_path / "share"
    shutil.copytree(ROOT / "installer" / "linux", folder)
    (folder / "nnplayground.svg").touch()
    environment = os.environ | {"XDG_DATA_HOME": str(share)}
    subprocess.run([folder / "add-to-menu.sh"], env=environment, check=True)
    entry = (share / "applications" / "nnplayground.desktop").read_text("utf-8")
    command = entry.partition("\nExec=")[2].replace("\\\\", "\\").replace("%%", "%")
    assert shlex.split(command) == [str(folder / "nnplayground-window"), "%f"]
    assert {path.suffix for path in share.rglob("nnplayground.*")} == {".desktop", ".svg", ".xml"}
    subprocess.run([folder / "add-to-menu.sh", "--remove"], env=environment, check=True)
    assert not list(share.rglob("nnplayground.*"))


def test_the_self_tests_examples_have_every_panel():
    examples = [api.load(name).checkpoint for name in self_test.EXAMPLES]
    assert [spec.name for spec in PANELS if not any(map(spec.applies, examples))] == []
