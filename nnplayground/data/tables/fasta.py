"""FASTA files: a header line that begins with >, then the sequence, on any number of lines."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from nnplayground.data.tables.cells import fold
from nnplayground.data.tables.source import Declaration, Grid, check_shape

MOST_CLASSES = 50  # in a field that does not say that it is the class
_LETTERS = re.compile(r"[A-Za-z*.\-]+|[A-Z*.\-\s]+")
_STATED = re.compile(r".*\b(?:class|label|target)\s*[=:]\s*(.*?)\s*(?:[|;\]]|\s\w+=|$)", re.IGNORECASE)
_DATABASES = {"sp", "tr", "gi", "gb", "ref", "emb", "dbj", "pdb", "nm", "np", "xm", "xp", "wp", "yp"}


def is_fasta(lines: list[str]) -> bool:
    head = [line for _, line in islice(_statements(lines), 40)]
    letters = [line for line in head if line[0] != ">"]
    fitting = sum(bool(_LETTERS.fullmatch(line)) for line in letters)
    return bool(letters) and head[0][0] == ">" and fitting > 0.8 * len(letters)


def fasta_grid(lines: list[str], known: Collection[str] = ()) -> Grid:
    """The records, under `name`, `sequence` and `class`. `known` are a trained network's classes, folded."""
    records: list[tuple[int, str, list[str]]] = []
    for number, line in _statements(lines):
        if line[0] == ">":
            records.append((number, line[1:].strip(), []))
        else:
            records[-1][2].append(line)
    check_shape(rows=len(records))
    classes = _classes([header for _, header, _ in records], known)
    rows = (
        (number, [header, "".join(parts).upper().removesuffix("*"), label])
        for (number, header, parts), label in zip(records, classes, strict=True)
    )
    declaration = Declaration(["name", "sequence", "class"], ["string", "sequence", None], target=2)
    return Grid(rows, len(records), declaration=declaration)


def _statements(lines: list[str]) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, lines), 1)
    return ((number, line) for number, line in stripped if line and line[0] not in ";#")


def _classes(headers: list[str], known: Collection[str]) -> list[str]:
    """Each header's class: what follows class=, or else the field that has few values. Empty if none does."""
    stated = [found[1] if (found := _STATED.match(header)) else "" for header in headers]
    if any(stated):
        return stated
    most = min(MOST_CLASSES, max(2, len(headers) // 3))
    for field in _fields(headers):
        values = set(map(fold, set(field)))
        is_class = all(values) and not values <= _DATABASES and not any("=" in each for each in values)
        if values <= {*known} if known else is_class and 2 <= len(values) <= most:
            return field
    return stated


def _fields(headers: list[str]) -> Iterator[list[str]]:
    """Each part of the headers that could be a class, the likeliest first."""
    for separator in r"\s*[|;,\t]\s*", r"\s*[|;,\s]\s*", r"[|;,\s_:]+":
        parts = [re.split(separator, header) for header in headers]
        for at in -1, *range(min(5, *map(len, parts))):
            yield [each[at] for each in parts]
    yield [header.partition(" ")[2] for header in headers]  # >P1 signal peptide
    yield [header.partition(" ")[0].rstrip("0123456789_-") for header in headers]  # >positive12
