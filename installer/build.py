"""Builds the bundles for this system into dist/, and tests the built program."""

import argparse
import lzma
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import time
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST, WORK = ROOT / "dist", ROOT / "build" / "bundle"
SOURCE, PROGRAM, APP = WORK / "source", WORK / "nnplayground", WORK / "nnplayground.app"
DRAWING = ROOT / "resources" / "look" / "icon.svg"
ICON = WORK / ("icon.icns" if sys.platform == "darwin" else "icon.ico")
MAX_BYTES = 80_000_000
RETRY_SECONDS = 10


def run(*command: str | Path, attempts: int = 1) -> None:
    for attempt in range(attempts):
        time.sleep(attempt * RETRY_SECONDS)
        if not subprocess.call(command, cwd=ROOT):
            return
    sys.exit(f"The build stopped, because {Path(command[0]).name} failed.")


def copy_source() -> None:
    """As pip would install it. PyInstaller cannot follow an editable install."""
    for folder in (SOURCE, PROGRAM, APP):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "nnplayground", SOURCE / "nnplayground", ignore=shutil.ignore_patterns("*.pyc"))
    scripts = shutil.ignore_patterns("*.pyc", "[!_]*.py")
    shutil.copytree(ROOT / "resources", SOURCE / "nnplayground" / "resources", ignore=scripts)
    manual = SOURCE / "nnplayground" / "docs"
    shutil.copytree(ROOT / "docs", manual, ignore=scripts)
    shutil.rmtree(manual / "pictures")  # the README's film
    metadata = SOURCE / f"nnplayground-{version('nnplayground')}.dist-info" / "METADATA"
    metadata.parent.mkdir()
    metadata.write_text(f"Metadata-Version: 2.1\nName: nnplayground\nVersion: {version('nnplayground')}\n")


def draw_icon() -> None:
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(1024, 1024, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    Image.frombytes("RGBA", (1024, 1024), bytes(image.constBits())).save(ICON)


def freeze() -> Path:
    """Returns the built command."""
    options: list[str | Path] = [
        "--noconfirm",
        "--log-level=WARN",
        "--distpath",
        WORK,
        "--workpath",
        WORK / "cache",
    ]
    run(sys.executable, "-m", "PyInstaller", *options, HERE / "nnplayground.spec")
    shutil.copy(WORK / "NOTICES.txt", PROGRAM)
    if sys.platform == "linux":  # a Python that was compiled here has debugging symbols
        files = PROGRAM / "nnplayground-files"
        run("strip", "--strip-debug", *files.glob("libpython*"), *files.glob("**/lib-dynload/*.so"))
    return (APP / "Contents" / "MacOS" if sys.platform == "darwin" else PROGRAM) / "nnplayground"


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def pack_for_linux(name: str) -> list[Path]:
    shutil.copytree(HERE / "linux", PROGRAM, dirs_exist_ok=True)
    shutil.copy(DRAWING, PROGRAM / "nnplayground.svg")
    path = DIST / f"{name}.tar.xz"
    filters = [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 26}]
    with lzma.open(path, "w", filters=filters) as file, tarfile.open(mode="w", fileobj=file) as archive:
        archive.add(PROGRAM, PROGRAM.name, filter=without_owner)
    return [path]


def pack_for_windows(name: str, setup: bool) -> list[Path]:
    portable = Path(shutil.make_archive(str(DIST / f"{name}-portable"), "zip", WORK, PROGRAM.name))
    kilobytes = sum(path.stat().st_size for path in PROGRAM.rglob("*")) // 1024
    values = {
        "VERSION": version("nnplayground"),
        "OUTPUT": f"../../dist/{name}-setup.exe",
        "KILOBYTES": kilobytes,
    }
    defines = "".join(f'!define {key} "{value}"\n' for key, value in values.items())
    (WORK / "setup.nsi").write_text(
        defines + (HERE / "windows" / "setup.nsi").read_text("utf-8"), "utf-8-sig"
    )
    if not setup:
        return [portable]
    run(find_nsis(), "-V2", WORK / "setup.nsi")
    return [portable, DIST / f"{name}-setup.exe"]


def find_nsis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    found = shutil.which("makensis") or shutil.which("makensis", path=usual)
    return found or sys.exit("The installer needs NSIS: winget install NSIS.NSIS. Or pass --no-setup.")


def pack_for_macos(name: str) -> list[Path]:
    volume, path = WORK / "volume", DIST / f"{name}.dmg"
    shutil.rmtree(volume, ignore_errors=True)
    volume.mkdir()
    run("ditto", APP, volume / APP.name)  # it keeps the signatures
    shutil.copy(WORK / "NOTICES.txt", volume)
    (volume / "Applications").symlink_to("/Applications")
    options = "-ov", "-format", "ULMO", "-volname", "nnplayground"
    # It fails with "Resource busy" while the system is still scanning the new files.
    run("hdiutil", "create", *options, "-srcfolder", volume, path, attempts=5)
    return [path]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py bundle", description=__doc__)
    parser.add_argument(
        "--no-setup", action="store_true", help="on Windows, leave build/bundle/setup.nsi uncompiled"
    )
    setup = not parser.parse_args().no_setup
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    if system == "windows" and setup:
        find_nsis()  # before the long work
    DIST.mkdir(exist_ok=True)
    copy_source()
    draw_icon()
    run(freeze(), "--self-test")  # before packing, so that dist/ never holds a program that failed
    name = f"nnplayground-{version('nnplayground')}-{system}-{platform.machine().lower()}"
    if system == "windows":
        bundles = pack_for_windows(name, setup)
    else:
        bundles = pack_for_macos(name) if system == "macos" else pack_for_linux(name)
    for path in bundles:
        print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.1f} MB")
    if any(path.stat().st_size >= MAX_BYTES for path in bundles):
        sys.exit(f"A bundle must be under {MAX_BYTES // 10**6} MB.")


if __name__ == "__main__":
    main()
