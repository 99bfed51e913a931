"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from itertools import islice

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.tables.source import ColumnType, Declaration, Grid, Row, check_shape, quoted

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_UP_TO_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s}}])%)*+")  # 5% is a value
_VALUE = re.compile(rf"(?:^|,)(\s*(?:\d+\s+)?(?:{_QUOTED})\s*(?=,|$)|[^,]*)")
_SPACED_VALUE = re.compile(rf"{_QUOTED}|\S+")
_WEIGHT = re.compile(r"(?<=[,\s])\{[\d.eE+-]+\}$")
_SPARSE_VALUE = re.compile(r"(\d{1,9})\s+(.+)")
_TYPES: dict[str, ColumnType] = {"numeric": "numeric", "real": "numeric", "integer": "numeric"}
_TYPES |= {"string": "string", "date": "date", "{": "nominal"}


def is_arff(lines: list[str]) -> bool:
    """Whether the first lines declare an attribute. Some public files have unmarked prose above that."""
    head = islice((line for line in map(str.strip, lines) if line and line[0] != "%"), 200)
    return any(_ATTRIBUTE.match(line) for line in head)


def arff_grid(lines: list[str]) -> Grid:
    statements = ((number, text) for number, line in enumerate(lines, 1) if (text := _without_comment(line)))
    names, types, zeros, output = [], [], [], ""
    number = 0
    for number, line in statements:
        if attribute := _ATTRIBUTE.match(line):
            name, rest = _unquoted(attribute[1]), attribute[2]
            kind = next((kind for word, kind in _TYPES.items() if rest.lower().startswith(word)), None)
            if kind is None:
                message = tr("Row {row}: {name} has the type {type}, which cannot be read as a column.")
                raise PlaygroundError(message.format(row=number, name=quoted(name), type=quoted(rest)))
            names.append(name)
            types.append(kind)
            # A sparse row leaves out zeros, and a nominal attribute's first value.
            zeros.append(_unquoted(_values(rest.strip("{} "))[0]) if kind == "nominal" else "0")
            check_shape(columns=len(names))
        elif line.lower().startswith("@output"):
            output = line.split()[-1]
        elif line.lower().startswith("@data"):
            break
    if not names:
        raise PlaygroundError(tr("The ARFF file declares no attributes."))
    size = sum(line.lstrip()[:1] not in "%" for line in lines[number:])
    declaration = Declaration(names, types, names.index(output) if output in names else None)
    return Grid(_rows(statements, zeros), size, declaration=declaration)


def _rows(statements: Iterator[tuple[int, str]], zeros: list[str]) -> Iterator[Row]:
    for number, line in statements:
        if line.endswith("}"):
            line = _WEIGHT.sub("", line).rstrip(", \t")
        if line.startswith("{"):
            cells = zeros.copy()
            for value in filter(None, map(str.strip, _values(line.strip("{} ")))):
                pair = _SPARSE_VALUE.fullmatch(value)
                if pair is None or int(pair[1]) >= len(cells):
                    message = tr("Row {row}: {text} is not an attribute's index followed by a value.")
                    raise PlaygroundError(message.format(row=number, text=quoted(value)))
                cells[int(pair[1])] = pair[2]
        elif len(zeros) == 1 or "," in (re.sub(_QUOTED, "", line) if _has_quotes(line) else line):
            cells = _values(line)
        else:
            cells = _SPACED_VALUE.findall(line)
        yield number, list(map(_unquoted if _has_quotes(line) else str.strip, cells))


def _has_quotes(text: str) -> bool:
    return "'" in text or '"' in text


def _without_comment(line: str) -> str:
    code = _UP_TO_COMMENT.match(line) if "%" in line else None
    return (code[0] if code else line).strip()


def _values(text: str) -> list[str]:
    return _VALUE.findall(text) if _has_quotes(text) else text.split(",")


def _unquoted(value: str) -> str:
    value = value.strip()
    if not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1])
