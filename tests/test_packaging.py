"""Packages and resources are listed by hand in pyproject.toml, and an editable install would hide a gap."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SETUP = PYPROJECT["tool"]["setuptools"]
SPDX_NAMES = {"SIL Open Font License 1.1": "OFL-1.1"}


def test_every_package_goes_into_the_wheel():
    found = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "nnplayground").rglob("__init__.py")
    }
    assert found | {"nnplayground.docs", "nnplayground.resources"} == set(SETUP["packages"])


@pytest.mark.parametrize("package", SETUP["package-dir"])
def test_every_resource_goes_into_the_wheel(package):
    folder = ROOT / SETUP["package-dir"][package]
    packed = {path for pattern in SETUP["package-data"][package] for path in folder.glob(pattern)}
    left_out = ".py", ".pyc", ".gif"  # the README's film
    assert {path for path in folder.rglob("*") if path.is_file() and path.suffix not in left_out} == packed


def test_the_wheels_licence_covers_all_that_is_credited():
    credits = (ROOT / "resources" / "README.md").read_text("utf-8")
    named = re.findall(r"^\| .+? \| .+? \| \[?(.*?\d\.\d).*? \| .+ \|$", credits, re.MULTILINE)
    licences = {SPDX_NAMES.get(name, name.replace(" ", "-")) for name in named}
    assert set(PYPROJECT["project"]["license"].split(" AND ")) == {"MIT", *licences}
    assert all((ROOT / name).is_file() for name in PYPROJECT["project"]["license-files"])
