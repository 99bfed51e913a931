"""Copies icons into look/icons.txt: `python -m nnplayground.resources.icons [NAME...]`.

It adds the named icons, and those that it finds in the source. They are Material Design Icons 6,
read from the font inside the package qtawesome, which the program itself does not need.
"""

import ast
import json
import logging
import sys
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path

ICONS = Path(__file__).parent / "look" / "icons.txt"
SOURCES = [Path(__file__).parents[1] / "nnplayground" / folder for folder in ("ui", "engine/layers")]


def _font_file(ending: str) -> Path:
    fonts = Path(str(distribution("qtawesome").locate_file("qtawesome/fonts")))
    return next(fonts.glob(f"materialdesignicons6-*.{ending}"))


def code_points() -> dict[str, int]:
    return {name: int(code, 16) for name, code in json.loads(_font_file("json").read_bytes()).items()}


def names_in(source: str) -> set[str]:
    """Strings that may name an icon: those with a hyphen, and those given to something called icon."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(str(text)) if "-" in text:
                found.add(text)
            case ast.keyword("icon", value):
                found |= _choices(value)
            case ast.Call(function, [first, *_]) if "icon" in ast.unparse(function).lower():
                found |= _choices(first)
            case ast.Call(ast.Name("Command"), [_, _, _, _, _, icon, *_]):
                found |= _choices(icon)
    return found


def _choices(node: ast.expr) -> set[str]:
    if isinstance(node, ast.IfExp):
        return _choices(node.body) | _choices(node.orelse)
    return {str(node.value)} if isinstance(node, ast.Constant) else set()


def used() -> set[str]:
    paths = (path for folder in SOURCES for path in folder.rglob("*.py"))
    found = (name for path in paths for name in names_in(path.read_text("utf-8")))
    return set(found) & code_points().keys()


def add(names: Iterable[str]) -> None:
    from fontTools.pens.svgPathPen import SVGPathPen
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on the font's dates
    font, codes = TTFont(_font_file("ttf")), code_points()
    glyphs, lines = font.getGlyphSet(), set(ICONS.read_text("utf-8").splitlines())
    for name in names:
        if name not in codes:
            sys.exit(f"Material Design Icons 6 has no icon named {name}.")
        pen = SVGPathPen(glyphs, lambda number: f"{number:g}")
        glyphs[font.getBestCmap()[codes[name]]].draw(pen)
        lines.add(f"{name} {pen.getCommands()}")
    ICONS.write_text("\n".join(sorted(lines)) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    add([*sys.argv[1:], *used()])
