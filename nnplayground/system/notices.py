"""The licences of the program and of all that it includes, as plain text."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import resources
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

RESOURCES = Path(str(resources.files("nnplayground.resources")))
BUNDLED = RESOURCES / "NOTICES.txt"  # written when a bundle is built, since it holds no packages to ask
LICENCE_FILE = re.compile(r"(^|-info/)(licenses/|LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)


def notices() -> str:
    if getattr(sys, "frozen", False):
        return BUNDLED.read_text("utf-8")
    own, *others = required_packages()
    texts = (section(path.stem, path.read_text("utf-8")) for path in sorted(RESOURCES.glob("licences/*")))
    licence = package_notice(own, re.compile("LICENSE$"))  # its other licence files follow
    packages = (package_notice(each) + crates_notice(each) for each in others)
    return "".join([licence, *_credits(), *texts, *packages])


def section(title: str, text: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n{text.strip()}\n\n\n"


def required_packages() -> list[Distribution]:
    """The program, and then those of its requirements and of theirs that are installed, ONNX included."""
    found: dict[str, Distribution] = {}
    names = ["nnplayground", "onnx"]
    while names:
        with suppress(PackageNotFoundError):
            package = distribution(names.pop(0))
            if found.setdefault(package.name, package) is package:
                lines = (line for line in package.requires or () if "extra" not in line.partition(";")[2])
                names += [re.split(r"[^\w.-]", line)[0] for line in lines]
    own, *others = found.values()
    return [own, *sorted(others, key=lambda each: each.name.lower())]


def package_notice(package: Distribution, pattern: re.Pattern[str] = LICENCE_FILE) -> str:
    """A package's licence files or, where it ships none, what its metadata says."""
    files = [path for path in package.files or () if pattern.search(path.as_posix())]
    texts = [Path(path.locate()).read_text("utf-8", "replace").strip() for path in files]
    keys = "License-Expression", "License", "Author", "Author-email", "Project-URL"
    facts = [f"{key}: {value}" for key in keys for value in package.metadata.get_all(key, [])]
    return section(f"{package.name} {package.version}", "\n\n".join(texts) or "\n".join(facts))


def crates_notice(package: Distribution) -> str:
    """The Rust crates compiled into a package, from the CycloneDX bill of materials in its wheel."""
    entries = set()
    for path in package.files or ():
        if path.parent.name == "sboms" and path.suffix == ".json":
            for crate in json.loads(path.read_binary()).get("components", ()):
                if crate.get("purl", "").startswith("pkg:cargo/") and crate.get("scope") != "excluded":
                    entries.add(_crate_entry(crate))
    return section(f"Rust crates in {package.name}", "\n\n".join(sorted(entries))) if entries else ""


def _crate_entry(crate: dict[str, Any]) -> str:
    name, version = crate["name"], crate["version"]
    licences = (
        each.get("expression") or each["license"].get("id") or each["license"]["name"]
        for each in crate.get("licenses", ())
    )
    sources = [each["url"] for each in crate.get("externalReferences", ()) if each["type"] == "vcs"]
    authors = crate.get("author") or f"the authors of {name}"
    return "\n".join([f"{name} {version}: {' AND '.join(licences)}", f"Copyright {authors}", *sources])


def _credits() -> Iterator[str]:
    """Yields a notice for each row of the tables in resources/README.md that have a licence column."""
    text = (RESOURCES / "README.md").read_text("utf-8").replace("`", "")
    text = re.sub(r"\[(.*?)\]\((.*?)\)", r"\1 (\2)", text)
    for table in re.findall(r"^(?:\|.*\n)+", text, re.MULTILINE):
        titles, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
        for name, *cells in rows if "Licence" in titles else ():
            yield section(name, "\n".join(map(": ".join, zip(titles[1:], cells, strict=True))))
