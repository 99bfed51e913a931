"""JSON and JSON Lines: one row for each record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.tables.source import Declaration, Grid, check_shape

_BETWEEN = re.compile(r"(?:\s|(?:```|//|#).*)*+")  # white space, comments and Markdown's fences
_START = re.compile(_BETWEEN.pattern + r'(?:\[\s*[{\[]|\{\s*")')


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def json_grid(text: str) -> Grid:
    """The records of a list, of an object's one list, or of the lines. Nested fields are `outer.inner`."""
    try:
        records = list(_values(text))
        inner = records[0].values() if isinstance(records[0], dict) else records
        if len(records) == 1 and any(map(_is_nested, inner)):
            lists = [each for each in inner if isinstance(each, list) and each and _is_nested(each[0])]
            records = lists[0] if len(lists) == 1 else []
        check_shape(rows=len(records))
        rows = [dict(_fields(record, "")) for record in records]
    except json.JSONDecodeError as error:
        message = tr("This JSON is damaged or cut short in line {line}, at character {column}.")
        raise PlaygroundError(message.format(line=error.lineno, column=error.colno)) from None
    except RecursionError:
        rows = []
    names = list(dict.fromkeys(name for row in (max(rows, key=len, default={}), *rows) for name in row))
    if not names:
        raise PlaygroundError(
            tr("This JSON is not a table: it must hold one list of records, or one on each line.")
        )
    check_shape(columns=len(names))
    cells = ([row.get(name, "") for name in names] for row in rows)
    # Lists name nothing, so the first of them may be a header.
    declaration = Declaration(names, [None] * len(names)) if isinstance(records[0], dict) else None
    return Grid(enumerate(cells, 1), len(rows), declaration=declaration)


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def _values(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        value, end = decoder.raw_decode(text, gap.end())
        yield value


def _fields(value: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _fields(inner, f"{name}.{key}" if name else str(key))
    else:
        cell = value if isinstance(value, str) else "" if value is None else json.dumps(value)
        # An escape can stand for half of a character.
        yield name.encode(errors="replace").decode(), cell.encode(errors="replace").decode().replace("\0", "")
