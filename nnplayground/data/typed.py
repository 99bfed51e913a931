"""Small tables and matrices as people type or paste them."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from nnplayground.data.dataset import Dataset

Cells: TypeAlias = list[list[str]]

MOST_ROWS, MOST_COLUMNS = 200, 40
LONGEST_TEXT = 200_000


@dataclass(frozen=True)
class Draft:
    """A table that has been typed and not yet used. The first line holds the names."""

    cells: Cells
    is_target: list[bool]
    as_classes: bool
    as_textbook: bool

    def __post_init__(self) -> None:
        width = len(self.is_target)
        fits = 0 < len(self.cells) <= MOST_ROWS + 1 and 0 < width <= MOST_COLUMNS
        if not fits or any(len(line) != width for line in self.cells):
            raise ValueError("cells")


def can_be_typed(dataset: Dataset) -> bool:
    """Whether it is a small table of plain numbers, with nothing remembered from a file."""
    schema = dataset.schema
    plain = schema.input.can_be_typed and schema.source_columns is None and not dataset.test_rows
    small = len(dataset) <= MOST_ROWS and len(schema.features) + len(schema.targets) <= MOST_COLUMNS
    return plain and small and not any(feature.categories for feature in schema.features)


def split_cells(text: str, commas_separate: bool = False) -> Cells:
    """Splits text into cells at tabs, semicolons, spaces or commas. Brackets end lines.

    A comma between two digits is a decimal comma, unless it cannot be one.
    """
    lines = [line for line in re.split(r"\]\s*,?|[\[\r\n]", text) if line.strip()]
    for separator in "\t;":
        if separator in text:
            return [[cell.strip() for cell in line.split(separator)] for line in lines]
    if "," in text and not commas_separate:
        from nnplayground.data.tables.cells import read_number  # slow to import

        if len(lines) > 1 and all(map(read_number, lines[1:])):  # one column, with its thousands set apart
            return [[line.strip()] for line in lines]
    commas_separate = commas_separate or "." in text or bool(re.search(r",[^\s,]*,\S", text))
    between = r"\s*,\s*|\s+" if commas_separate else r"\s*(?:(?<!\d),|,(?!\d))\s*|\s+"
    return [re.split(between, line.strip().removesuffix(",")) for line in lines]


def matrix_readings(text: str) -> list[Cells]:
    """The ways to read that text as a matrix, likeliest first. Semicolons may end rows, as in MATLAB."""
    return [split_cells(each, commas) for commas in (False, True) for each in (text, text.replace(";", "\n"))]
