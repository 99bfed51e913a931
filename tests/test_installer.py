"""The parts of a bundle that can be tried without building one. Each build runs installer/self_test.py."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from importlib.metadata import Distribution
from pathlib import Path
from xml.etree import ElementTree

import pytest

from installer import build, macos, self_test
from nnplayground import api
from nnplayground.ui.panels.registry import PANELS

ROOT = Path(__file__).parents[1]
ENDINGS = [".nnp", ".nnlesson", ".nnwork"]


def test_every_bundle_registers_every_ending():
    folder = ROOT / "installer"
    types = ElementTree.parse(folder / "linux" / "nnplayground.xml").getroot()
    assert [each.find("{*}glob").get("pattern") for each in types] == [f"*{ending}" for ending in ENDINGS]
    entry = (folder / "linux" / "nnplayground.desktop").read_text("utf-8")
    assert f"MimeType={';'.join(each.get('type') for each in types)};\n" in entry
    script = (folder / "windows" / "setup.nsi").read_text("utf-8")
    assert re.findall(r"\$\{action\} (\S+)", script) == ENDINGS
    plist = plistlib.loads(plistlib.dumps(macos.info_plist()))
    declared = {
        each["UTTypeIdentifier"]: each["UTTypeTagSpecification"]["public.filename-extension"][0]
        for each in plist["UTExportedTypeDeclarations"]
    }
    assert [
        f".{declared[name]}" for name in plist["CFBundleDocumentTypes"][0]["LSItemContentTypes"]
    ] == ENDINGS
    assert (plist["LSMinimumSystemVersion"], plist["CFBundleLocalizations"]) == ("14.0", ["en", "de", "ru"])


def test_a_wheel_for_a_newer_macos_stops_the_build(tmp_path):
    (tmp_path / "METADATA").write_text("Name: quick")
    (tmp_path / "WHEEL").write_text("Tag: cp311-abi3-macosx_14_0_arm64")
    macos.check_wheels([Distribution.at(tmp_path)])
    (tmp_path / "WHEEL").write_text("Tag: cp311-abi3-macosx_15_0_arm64")
    with pytest.raises(SystemExit, match="quick needs macOS 15"):
        macos.check_wheels([Distribution.at(tmp_path)])


@pytest.mark.parametrize("failures", [4, 5])
def test_a_busy_hdiutil_is_tried_five_times(failures, tmp_path, monkeypatch):
    def call(command, **options):
        called.append(command[0])
        return command[0] == "hdiutil" and called.count("hdiutil") <= failures

    called = []
    (tmp_path / "NOTICES.txt").touch()
    monkeypatch.setattr(build, "WORK", tmp_path)
    monkeypatch.setattr(build, "RETRY_SECONDS", 0)
    monkeypatch.setattr(Path, "symlink_to", lambda *_: None)  # Windows allows it only to administrators
    monkeypatch.setattr(subprocess, "call", call)
    with pytest.raises(SystemExit, match="hdiutil failed") if failures == 5 else nullcontext():
        build.pack_for_macos("name")
    assert called == ["ditto", *["hdiutil"] * 5]


def test_waylands_app_id_is_the_name_of_the_desktop_file():
    code = "from nnplayground.ui.launch import application as a; print(a().desktopFileName())"
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    name = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()
    assert (ROOT / "installer" / "linux" / f"{name}.desktop").is_file()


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


def test_the_self_tests_examples_have_most_panels():
    examples = [api.load(name).checkpoint for name in self_test.EXAMPLES]
    assert sum(not any(map(spec.applies, examples)) for spec in PANELS) < len(PANELS) / 4
