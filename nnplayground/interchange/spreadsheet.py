"""CSV and workbooks in which no text runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO, TextIO, TypeAlias

Cell: TypeAlias = str | float | None

WIDEST_COLUMN_PIXELS = 300
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def text_cell(text: str) -> str:
    """The text as a cell, with an apostrophe in front where a spreadsheet would run it as a formula."""
    text = re.sub("\r\n?", "\n", text)  # the writer quotes only the line ending that it uses itself
    runs = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t")
    return f"'{text}" if runs and not _NUMBER.fullmatch(text) else text


def write_rows(out: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(out, lineterminator="\n").writerows(rows)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    write_rows(text, rows)
    return text.getvalue()


def write_workbook(file: BinaryIO, title: str, rows: Sequence[Sequence[Cell]]) -> None:
    """Writes an .xlsx file of one sheet, whose first row is its header."""
    from xlsxwriter import Workbook

    with Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet(title)
        head = workbook.add_format({"bold": True})
        text = workbook.add_format({"num_format": "@"})  # so it stays text when the cell is edited
        for line, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                if isinstance(cell, int | float):
                    sheet.write_number(line, place, cell)
                elif cell and cell.startswith("<r>"):  # whole, XlsxWriter would take it for XML of its own
                    sheet.write_rich_string(line, place, cell[0], text, cell[1:], text)
                elif cell:
                    sheet.write_string(line, place, cell, text if line else head)
        sheet.freeze_panes(1, 1)
        sheet.autofit(WIDEST_COLUMN_PIXELS)
