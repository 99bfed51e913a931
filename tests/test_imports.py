"""The contracts in pyproject.toml order the packages. This rules out cycles among single modules too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "nnplayground").rglob("*.py")
}


def imported_by(path):
    """Those inside functions, and those only for types, included."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: set(imported_by(path)) & MODULES.keys() for name, path in MODULES.items()}
    order = list(TopologicalSorter(graph).static_order())  # raises CycleError, which lists the circle
    assert order.index("nnplayground.ui.commands.command") < order.index("nnplayground.ui.window")
