"""python run.py opens the playground. `test` runs its tests, and `bundle` builds an installer into dist/.

The first run makes a virtual environment and installs the project there; later ones need no network.
Other arguments go on to nnplayground, or after `test` to pytest.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

# Before anything that an older Python cannot run. Python 2 fails to read the message, and so shows it.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"nnplayground needs Python 3.11 or newer, not {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt needs on Linux, and the Debian package that holds it.
QT_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def is_installed(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_qt_libraries() -> None:
    """Where they cannot be had it only names them: the command line works without."""
    missing = [library for library in QT_LIBRARIES if sys.platform == "linux" and not is_installed(library)]
    if not missing:
        return
    print("Qt needs these system libraries:", ", ".join(missing), file=sys.stderr)
    if not shutil.which("apt-get"):
        return
    sudo = ["sudo"] if os.geteuid() else []
    install = [
        *sudo,
        "apt-get",
        "install",
        "-y",
        "--no-install-recommends",
        *map(QT_LIBRARIES.__getitem__, missing),
    ]
    print("They are installed by:", *install, file=sys.stderr)
    if sudo and not (shutil.which("sudo") and (os.environ.get("CI") or agrees("Run that now?"))):
        return
    for command in ([*sudo, "apt-get", "update"], install):
        subprocess.call(command, stdout=sys.stderr)


def agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(question, "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def install_project(extra: str) -> None:
    """Only if pyproject.toml has changed or this folder has moved since the last time."""
    stamp = ENVIRONMENT / f"installed-{extra}"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    stamps = ENVIRONMENT.glob("installed-*") if extra == "onnx" else [stamp]  # the other extras include it
    if PYTHON.exists() and any(each.exists() and each.read_bytes() == wanted for each in stamps):
        return
    print("Installing into .venv, which takes a minute or two.", file=sys.stderr)
    has_pip = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    if not has_pip and subprocess.call(
        [sys.executable, "-m", "venv", "--clear", ENVIRONMENT], stdout=sys.stderr
    ):
        sys.exit("Cannot make the virtual environment. Debian and Ubuntu need the package python3-venv.")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".[{extra}]"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed, for the reason that pip gives above.")
    if extra == "test" and subprocess.call([*pip, "--only-binary=:all:", "onnxruntime"], stdout=sys.stderr):
        print("Going on without onnxruntime. The tests that need it are skipped.", file=sys.stderr)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments[:1] in (["test"], ["bundle"]) else None
    install_qt_libraries()
    install_project(task or "onnx")
    command = [str(PYTHON), "-m", "nnplayground", *arguments]
    if task == "bundle":
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "installer.build", *arguments[1:]]
    if task == "test":
        os.chdir(ROOT)
        for library in ("OPENBLAS", "OMP"):  # NumPy's and PyTorch's; the cores go to pytest's workers
            os.environ.setdefault(f"{library}_NUM_THREADS", "1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each program that a test starts compiles anew
        workers = ["--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"]
        in_parallel = workers if (os.cpu_count() or 1) > 1 else []
        command = [str(PYTHON), "-m", "pytest", *in_parallel, *arguments[1:]]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that signals reach the program itself
    signal.signal(signal.SIGINT, lambda number, frame: None)  # the program gets Ctrl+C too, and ends on it
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
