"""A table as it was read: named columns of cells, with no roles yet."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from nnplayground.data.dataset import Indices
from nnplayground.data.tables.cells import fold, read_number
from nnplayground.data.tables.column import JOINT, Column, decimal_mark, read_column
from nnplayground.data.tables.idx import is_idx
from nnplayground.data.tables.layout import Layout, find_layout, is_filler, trimmed
from nnplayground.data.tables.source import (
    Grid,
    Report,
    Row,
    check_bytes,
    check_shape,
    counted,
    quoted,
    read_bytes,
    silent,
    stage,
)
from nnplayground.data.tables.text import decode, text_grid
from nnplayground.data.tables.workbook import is_workbook, workbook_grid
from nnplayground.errors import PlaygroundError
from nnplayground.limits import MAX_CELLS

_HEAD_ROWS = 100
_FOOTER_ROWS = 5
_CELLS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    row_numbers: Indices  # each row's line in the text, or its row in the sheet, from 1
    has_header: bool
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def preview(self, rows: int = 100) -> list[tuple[str, ...]]:
        """The first rows, as they are written in the source."""
        return list(zip(*(column.cells(rows) for column in self.columns), strict=True))

    def stray_note(self, column: Column) -> list[str]:
        """A line that says where a number column holds something else, if it does."""
        if not len(column.words):
            return []
        shown = column.words[:3]
        cells = column.cells(int(shown[-1]) + 1)
        places = ", ".join(f"{quoted(cells[row])} in row {self.row_numbers[row]}" for row in shown)
        more = f" and {len(column.words) - 3:,} more" if len(column.words) > 3 else ""
        return [f"Column {quoted(column.name)}: not a number, so counted as missing: {places}{more}."]


def read_table(
    source: Path | str, *, sheet: str | None = None, header: bool | None = None, report: Report = silent
) -> Table:
    """Read a file (a Path) or pasted text (a str). `report` gets the share done, and may raise to cancel."""
    if isinstance(source, str):
        check_bytes(len(source))
        text = source.encode(errors="replace").decode()  # a clipboard can hold half of a character
        return _arrange("Pasted table", text_grid(text), header, (), report)
    return parse_table(source, read_bytes(source), report, sheet=sheet, header=header)


def parse_table(
    path: Path,
    data: bytes,
    report: Report,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    values: Collection[str] = (),
) -> Table:
    """Read a file's content. `values` are folded words that are known to be data, not column names."""
    if is_idx(data):
        raise PlaygroundError(f"{path.name} is an IDX file, which has no columns to choose from.")
    if is_workbook(data):
        grid = workbook_grid(data, sheet, stage(report, 0.0, 0.1))
    else:
        grid = text_grid(decode(data))
    return _arrange(Path(path.name.removesuffix(".gz")).stem, grid, header, values, stage(report, 0.1, 1.0))


def _arrange(name: str, grid: Grid, header: bool | None, values: Collection[str], report: Report) -> Table:
    report(0.0)
    rows = (row for row in grid.rows if not is_filler(row[1]))
    head = []
    for row in islice(rows, _HEAD_ROWS):
        check_shape(columns=len(row[1]))
        head.append(row)
    if not head:
        raise PlaygroundError("There is no data: the table is empty.")
    layout = find_layout(head, header, values)
    check_shape(rows=grid.size - layout.start)
    if grid.size * layout.width > 1.1 * MAX_CELLS:
        raise PlaygroundError(f"The data has too many cells: the limit is {MAX_CELLS:,}.")

    notes = [f"Read the sheet {quoted(grid.sheet)}."] if grid.sheet and len(grid.sheets) > 1 else []
    skipped = [row for row in head[: layout.start] if not layout.header or row[0] != layout.header[0]]
    body = _fitted(_without_footer(chain(head[layout.start :], rows), layout, skipped), layout, grid, notes)
    row_numbers, texts = _gather(body, layout.width, grid.size, stage(report, 0.0, 0.5))
    if not len(row_numbers):
        raise PlaygroundError("There is no data: the table has column names or a title, but no rows.")
    notes += [
        f"Left out row {number}, which is not data: {quoted(' '.join(cells))}." for number, cells in skipped
    ]

    titles = layout.header[1] if layout.header else []
    titles = [" ".join(title.split()) for title in titles] + [""] * (layout.width - len(titles))
    kept = list(range(layout.width))
    # Separators at the ends of all rows make no columns. Without a header, empty columns keep their places.
    blank = {at for at in kept if not titles[at] and not texts[at].strip(JOINT + " \t")}
    kept = [at for at in kept if at not in blank] if layout.header else kept[: max({*kept} - blank) + 1]
    names = _unique_names([titles[at] for at in kept])
    texts = [texts[at] for at in kept]
    marks = _decimal_marks(names, texts, row_numbers, grid.separator, notes)
    columns = []
    for at, parts in enumerate(zip(names, texts, marks, strict=True)):
        report(0.5 + 0.5 * at / len(kept))
        columns.append(read_column(*parts))
    report(1.0)
    return Table(
        name, tuple(columns), row_numbers, bool(layout.header), grid.sheets, grid.sheet, tuple(notes)
    )


def _without_footer(rows: Iterator[Row], layout: Layout, skipped: list[Row]) -> Iterator[Row]:
    last = list(islice(rows, _FOOTER_ROWS))
    for row in rows:
        last.append(row)
        yield last.pop(0)
    end = len(last)
    while end > 1 and layout.is_footer(last[end - 1][1]):
        end -= 1
    skipped += last[end:]
    yield from last[:end]


def _fitted(rows: Iterable[Row], layout: Layout, grid: Grid, notes: list[str]) -> Iterator[Row]:
    """The rows at the table's width, without comments and repeats of the header."""
    width, short = layout.width, []
    header = layout.header[1] if layout.header and layout.numeric else None
    for number, cells in rows:
        if cells == header:
            continue
        if len(cells) != width:
            if cells[0].startswith("#"):
                continue
            # Between spaces, nothing tells which cell is absent.
            if len(trimmed(cells)) > width or grid.separator == " ":
                raise PlaygroundError(
                    f"Row {number} has {counted(len(cells), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Look for a missing or extra separator."
                )
            if len(cells) < width:
                short.append(number)
            cells = cells[:width] + [""] * (width - len(cells))
        yield number, cells
    if short:
        notes.append(
            f"{counted(len(short), 'row')} ended early, first row {short[0]}: the last cells are missing."
        )


def _gather(rows: Iterator[Row], width: int, size: int, report: Report) -> tuple[Indices, list[str]]:
    """The rows' numbers, and each column's cells joined into one text."""
    numbers: list[int] = []
    pieces: list[list[str]] = [[] for _ in range(width)]
    while batch := list(islice(rows, max(50, _CELLS_AT_ONCE // width))):
        numbers += [number for number, _ in batch]
        check_shape(rows=len(numbers))
        for piece, cells in zip(pieces, zip(*(cells for _, cells in batch), strict=True), strict=True):
            piece.append(JOINT.join(cells))
        report(len(numbers) / max(size, 1))
    return np.array(numbers, dtype=np.intp), [JOINT.join(piece) for piece in pieces]


def _unique_names(titles: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for place, title in enumerate(titles, 1):
        name = title or f"column {place}"
        while fold(name) in names:
            name = f"{name} ({place})"
        names[fold(name)] = name
    return list(names.values())


def _decimal_marks(
    names: list[str], texts: list[str], row_numbers: Indices, separator: str | None, notes: list[str]
) -> list[str]:
    """Each column's decimal mark: its own, or the one that the rest of the file uses."""
    findings = [decimal_mark(text) for text in texts]
    proven = {mark for mark, _ in findings if mark}
    marks = []
    for name, text, (mark, row) in zip(names, texts, findings, strict=True):
        if row is not None:
            cell = text.split(JOINT, row + 1)[row]
            place = f"{quoted(cell)} in row {row_numbers[row]} of column {quoted(name)}"
            if "." in cell and (separator is None or proven != {","}):
                mark = "."
            elif len(proven) == 1:
                (mark,) = proven
            elif separator in (",", ";"):
                mark = "." if separator == "," else ","
            else:
                raise PlaygroundError(
                    f"{place} could have a decimal comma or a thousands separator. "
                    "Save the numbers with a decimal point and without thousands separators."
                )
            if not proven and ("," in cell or separator == ";") and (number := read_number(cell)):
                notes.append(f"Read {place} as {number.by_mark[mark]:g}, and the others like it.")
        marks.append(mark or ".")
    return marks
