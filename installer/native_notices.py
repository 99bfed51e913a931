"""The notices of what a bundle holds besides packages: Python, PyInstaller's starter and libraries."""

import json
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path

from nnplayground.system.notices import notices, package_notice, section

PYTHON = Path(sys.base_prefix)


def bundle_notices(libraries: Iterable[Path]) -> str:
    outside_packages = {path.resolve() for path in libraries if "site-packages" not in path.parts}
    folders = Path(sysconfig.get_path("stdlib")), PYTHON
    licence = next(path for folder in folders for path in folder.glob("LICENSE*.txt"))
    return "".join(
        [
            notices(),
            section(f"Python {platform.python_version()}", licence.read_text("utf-8", "replace")),
            package_notice(distribution("pyinstaller")),
            *_from_conda(outside_packages),
            *(_from_debian(outside_packages) if sys.platform == "linux" else ()),
        ]
    )


def _from_conda(libraries: set[Path]) -> Iterator[str]:
    """python.org's builds name their libraries in Python's own licence file. conda's are packages."""
    for path in sorted(PYTHON.glob("conda-meta/*.json")):
        package = json.loads(path.read_bytes())
        if libraries & {PYTHON.resolve() / name for name in package["files"]}:
            yield section(f"{package['name']} {package['version']}", f"License: {package['license']}")


def _from_debian(libraries: set[Path]) -> Iterator[str]:
    if not shutil.which("dpkg-query"):
        sys.exit("Build on Debian or Ubuntu, whose packages give the licences of the system's libraries.")
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    patterns = [f"*/{path.parent.name}/{path.name}" for path in libraries]  # /lib is a link to /usr/lib
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for name in sorted({line.partition(":")[0] for line in found.splitlines()}):
        text = Path("/usr/share/doc", name, "copyright").read_text("utf-8", "replace")
        yield section(name, f"Unaltered from {system}, whose archive has its source.\n\n{text}")
    for name in ("LGPL-2.1", "GPL-2"):  # those notices refer to them by their paths
        yield section(name, Path("/usr/share/common-licenses", name).read_text("utf-8"))
