"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from typing import TextIO

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def text_cell(text: str) -> str:
    """An apostrophe in front stops a spreadsheet from running the text as a formula."""
    text = re.sub("\r\n?", "\n", text)  # the writer quotes only the line ending that it uses itself
    runs = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t")
    return f"'{text}" if runs and not _NUMBER.fullmatch(text) else text


def write_rows(out: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(out, lineterminator="\n").writerows(rows)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    write_rows(text, rows)
    return text.getvalue()
