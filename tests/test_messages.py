"""All text that users read can be translated: it is marked, whole, and has named placeholders."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

PACKAGE = Path(__file__).parents[1] / "nnplayground"
MARKERS = {"tr", "lazy_tr", "N_", "ngettext", "lazy_ngettext"}
PROSE = re.compile(r"\b[A-Za-z][a-z]+,? [a-z]{2,}\b")
# These stay English: exported networks, licences, word of a broken catalogue, and the column names in files.
NOT_FOR_USERS = re.compile(
    r"(interchange/(\w*source|onnx_model|latex)|base/i18n|system/notices"
    r"|project/nnp/migrations|data/builtin/protein)\.py"
)
NOT_MESSAGES = {"compile", "Thread", "ThreadPoolExecutor", "qWarning", "Schema", "Dataset"}
MARKUP = re.compile(r"^\s*<|^nnplayground |font-|QToolButton|\\[a-zA-Z]")


def called(node):
    return getattr(node.func, "id", getattr(node.func, "attr", "")) if isinstance(node, ast.Call) else ""


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def unmarked_prose(node):
    """Docstrings, patterns, threads' names and the messages of our own faults are not for users."""
    name = called(node)
    if name in MARKERS | NOT_MESSAGES or isinstance(node, ast.Assert):
        return
    if name.endswith("Error") and name in dir(__import__("builtins")):
        return
    if isinstance(node, ast.Expr) and is_text(node.value):
        return
    if is_text(node) and PROSE.search(node.value) and not MARKUP.search(node.value):
        yield node
    for child in ast.iter_child_nodes(node):
        yield from unmarked_prose(child)


@pytest.fixture(scope="module")
def modules():
    paths = sorted(PACKAGE.rglob("*.py"))
    return {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8")) for path in paths}


def test_no_prose_is_left_unmarked(modules):
    found = [
        f"{name}:{node.lineno}: {node.value[:60]!r}"
        for name, tree in modules.items()
        if not NOT_FOR_USERS.fullmatch(name)
        for node in unmarked_prose(tree)
    ]
    assert not found, "\n".join(found)


def test_messages_are_literal_and_their_placeholders_have_names(modules):
    found = []
    for name, tree in modules.items():
        for call in (node for node in ast.walk(tree) if called(node) in MARKERS):
            for argument in call.args[: 2 if called(call).endswith("ngettext") else 1]:
                if is_text(argument):
                    fields = [field for _, field, _, _ in Formatter().parse(argument.value)]
                    good = all(field is None or field.isidentifier() for field in fields)
                else:  # a message from a table, marked there
                    good = not any(map(is_text, ast.iter_child_nodes(argument))) or isinstance(
                        argument, ast.Subscript
                    )
                if not good:
                    found.append(f"{name}:{call.lineno}: {ast.unparse(argument)[:60]}")
    assert not found, "\n".join(found)


def test_no_translation_has_its_case_changed(modules):
    """German nouns keep their capitals anywhere in a sentence."""
    found = [
        f"{name}:{node.lineno}: {ast.unparse(node)[:60]}"
        for name, tree in modules.items()
        for node in ast.walk(tree)
        if called(node) in ("lower", "upper", "capitalize", "title", "casefold")
        and any(called(inner) in MARKERS for inner in ast.walk(node.func))
    ]
    assert not found, "\n".join(found)
