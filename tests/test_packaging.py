"""Packages and resources are listed by hand in pyproject.toml, and an editable install would hide a gap."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]


def test_every_package_goes_into_the_wheel():
    found = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "nnplayground").rglob("__init__.py")
    }
    assert found | {"nnplayground.resources"} == set(SETUP["packages"])


def test_every_resource_goes_into_the_wheel():
    folder = ROOT / "resources"
    packed = {
        path for pattern in SETUP["package-data"]["nnplayground.resources"] for path in folder.glob(pattern)
    }
    assert {
        path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")
    } == packed
