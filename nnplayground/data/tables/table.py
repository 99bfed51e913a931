"""A table as it was read: named columns of cells, with no roles yet."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, joined, lazy_ngettext, lazy_tr, ngettext, tr
from nnplayground.base.limits import MAX_CELLS
from nnplayground.data.dataset import Indices
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.tables.arff import arff_grid, is_arff
from nnplayground.data.tables.cells import fold, name_key, read_number
from nnplayground.data.tables.column import JOINT, Mark, TableColumn, decimal_mark, doubtful_row, read_column
from nnplayground.data.tables.fasta import fasta_grid, is_fasta
from nnplayground.data.tables.idx import is_idx
from nnplayground.data.tables.json_records import is_json, json_grid
from nnplayground.data.tables.layout import TableLayout, find_layout, is_filler, trimmed
from nnplayground.data.tables.libsvm import is_libsvm, libsvm_grid
from nnplayground.data.tables.missing_codes import with_missing_codes
from nnplayground.data.tables.names import default_name
from nnplayground.data.tables.source import (
    Declaration,
    Grid,
    Report,
    Row,
    check_bytes,
    check_shape,
    listed,
    quoted,
    read_bytes,
    silent,
    stage,
)
from nnplayground.data.tables.summaries import find_totals
from nnplayground.data.tables.symbols import as_categories, with_guessed_symbols
from nnplayground.data.tables.text import decode, split_lines, text_grid
from nnplayground.data.tables.workbook import is_workbook, workbook_grid

_HEAD_ROWS = 100
_FOOTER_ROWS = 10
_MOST_LISTED = 30
_CELLS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[TableColumn, ...]
    row_numbers: Indices  # each row's line in the text, or its row in the sheet, from 1
    has_header: bool
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    notes: tuple[Text, ...] = ()
    separator: str | None = None
    declaration: Declaration | None = None
    options: ReadOptions = GUESS
    has_totals: bool = False  # totals or footnotes were left out

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def declared_target(self) -> int | None:
        return self.declaration.target if self.declaration else None

    @property
    def is_fasta(self) -> bool:
        return any(column.type == "sequence" for column in self.columns)

    def preview(self, rows: int = 100) -> list[tuple[str, ...]]:
        """The first rows, as they are written in the source."""
        return list(zip(*(map(str.lstrip, column.cells(rows)) for column in self.columns), strict=True))

    def with_columns(self, changed: dict[int, TableColumn]) -> "Table":
        return replace(self, columns=tuple(changed.get(at, old) for at, old in enumerate(self.columns)))

    def find(self, column: str) -> int:
        """The place of the column with that name, in any case, or with that number from 1."""
        for key in (fold, name_key):
            if key(column) in (keys := [key(name) for name in self.names]):
                return keys.index(key(column))
        if column.strip() in (numbers := [str(at + 1) for at in range(len(self.columns))]):
            return numbers.index(column.strip())
        message = tr("There is no column {column}. Give a number from 1 to {count}, or one of {names}.")
        raise PlaygroundError(
            message.format(column=quoted(column), count=len(numbers), names=listed(self.names, 20))
        )

    def place(self, column: TableColumn, row: int) -> dict[str, object]:
        """The fields `cell`, `row` and `column` for a message about one cell."""
        return {"cell": quoted(column.cell(row)), "row": self.row_numbers[row], "column": quoted(column.name)}


def read_table(
    source: Path | str,
    *,
    sheet: str | None = None,
    report: Report = silent,
    options: ReadOptions = GUESS,
) -> Table:
    """Reads a file (a Path) or pasted text (a str). `report` gets the share done, and may raise to cancel."""
    if isinstance(source, Path):
        table = parse_table(source, read_bytes(source), report, sheet=sheet, options=options)
    else:
        check_bytes(len(source))
        text = source.encode(errors="replace").decode()  # a clipboard can hold half of a character
        table = _table_from_grid(tr("Pasted table"), _text_grid(text, ()), [], options, report)
    return with_guessed_formats(table)


def parse_table(
    path: Path,
    data: bytes,
    report: Report,
    *,
    sheet: str | None = None,
    wanted: Collection[str] = (),
    values: Collection[str] = (),
    for_testing: bool = False,
    keep_totals: bool = False,
    options: ReadOptions = GUESS,
) -> Table:
    """A file's content, with each column read by the decimal mark that its own cells prove.

    `wanted` are the names of columns to look for. `values` are folded words known to be data, not names.
    """
    if is_idx(data):
        message = tr("{file} is an IDX file, which has no columns to choose from.")
        raise PlaygroundError(message.format(file=path.name))
    notes: list[Text] = []
    if is_workbook(data):
        grid = workbook_grid(data, sheet, wanted, stage(report, 0.0, 0.1), for_testing)
    elif sheet is not None:
        raise PlaygroundError(tr("{file} is not a workbook, so it has no sheets.").format(file=path.name))
    else:
        grid = _text_grid(decode(data, notes), wanted, values)
    name = Path(re.sub(r"\.(?:gz|bz2|xz)$", "", path.name)).stem
    return _table_from_grid(name, grid, notes, options, stage(report, 0.1, 1.0), values, keep_totals)


def with_guessed_formats(table: Table) -> Table:
    """The table ready for training: with its decimal marks, ticks, limits and missing values settled."""
    notes, options = list(table.notes), table.options
    roles = {table.find(name): role for name, role in options.roles.items()}
    columns = [with_guessed_mark(table, column, notes) for column in table.columns]
    columns = [with_guessed_symbols(c, options.missing, roles.get(at)) for at, c in enumerate(columns)]
    columns = [as_categories(c) if roles.get(at) == "category" else c for at, c in enumerate(columns)]
    return replace(table, columns=tuple(with_missing_codes(columns, options.missing)), notes=tuple(notes))


def file_mark(table: Table, cell: str) -> Mark:
    """The decimal mark that the rest of the file shows for a cell such as 1,234, if it shows one."""
    proven = {column.mark for column in table.columns if column.mark}
    if table.declaration and "." in cell:
        return "."
    if len(proven) == 1:
        return proven.pop()
    if table.separator == ";" and not proven and any(map(_groups_by_points, table.columns[:50])):
        return ","
    # Between commas a point is a decimal point, and between semicolons a comma is a decimal comma.
    if len(table.columns) > 1 and (table.separator, "," in cell) in ((",", False), (";", True)):
        return "," if "," in cell else "."
    return ""


def _groups_by_points(column: TableColumn) -> bool:
    """Whether numbers such as 1.055 stand among ones such as 358."""
    cells = [cell.strip() for cell in column.cells(_HEAD_ROWS)]
    return all(any(re.fullmatch(form, cell) for cell in cells) for form in (r"\d{3}", r"[1-9]\.\d{3}"))


def with_guessed_mark(table: Table, column: TableColumn, notes: list[Text]) -> TableColumn:
    """A column whose cells prove no decimal mark, read by the file's or by the usual one."""
    row = None if column.mark else doubtful_row(column.text)
    if row is None:
        return column
    cell = column.cell(row)
    mark = file_mark(table, cell) or ("." if "." in cell or table.separator == "," else "")
    mark = mark or ("," if table.separator == ";" else "")
    if not mark:
        message = tr(
            "{cell} in row {row} of column {column} could have a decimal comma or a thousands separator. "
            "Save the numbers with a decimal point and without thousands separators."
        )
        raise PlaygroundError(message.format_map(table.place(column, row)))
    proven = {other.mark for other in table.columns} - {""}
    doubtful = len(proven) > 1 or (not proven and ("," in cell or table.separator == ";"))
    if doubtful and (number := read_number(cell)):
        note = lazy_tr("Read {cell} in row {row} of column {column} as {number:g}, and the others like it.")
        notes.append(note.format(number=number.by_mark[mark], **table.place(column, row)))
    return column.reread(mark, column.unit)


def _text_grid(text: str, wanted: Collection[str], values: Collection[str] = ()) -> Grid:
    if is_json(text := text.removeprefix("\ufeff")):
        return json_grid(text)
    lines = split_lines(text)
    if is_fasta(lines):
        return fasta_grid(lines, values)
    if is_arff(lines):
        return arff_grid(lines)
    return libsvm_grid(lines, wanted) if is_libsvm(lines) else text_grid(lines)


def _table_from_grid(
    name: str,
    grid: Grid,
    notes: list[Text],
    options: ReadOptions,
    report: Report,
    values: Collection[str] = (),
    keep_totals: bool = False,
) -> Table:
    report(0.0)
    keep_totals = keep_totals or options.keep_rows
    layout, rows, skipped = _find_rows(grid, options, values, keep_totals)
    titles = len(skipped)
    check_shape(rows=grid.size - layout.start)
    if grid.size * layout.width > 1.1 * MAX_CELLS:
        message = tr("The data has too many cells: the limit is {limit:,}.")
        raise PlaygroundError(message.format(limit=MAX_CELLS))
    if grid.sheet and len(grid.sheets) > 1:
        notes.append(lazy_tr("Read the sheet {sheet}.").format(sheet=quoted(grid.sheet)))
    rows = _fitted(rows, layout, grid, notes)
    row_numbers, texts = _gather(rows, layout.width, grid.size, stage(report, 0.0, 0.5))
    if not len(row_numbers):
        raise PlaygroundError(tr("There is no data: the table has column names or a title, but no rows."))

    for word in options.missing or ():
        if word and not read_number(word):
            cell = re.compile(rf"(?<![^\0]) *{re.escape(word)} *(?![^\0])", re.IGNORECASE)
            texts = [cell.sub("", text) for text in texts]
    columns = _columns(texts, layout, grid, stage(report, 0.5, 1.0))
    totals, doubtful = ([], []) if grid.declaration or keep_totals else find_totals(columns)
    if doubtful:
        note = lazy_tr(
            "Kept as data what may be a total, in row {rows}. If it is one, delete it from the file."
        )
        notes.append(note.format(rows=", ".join(map(str, row_numbers[doubtful]))))
    if totals:
        picked = ([cells[row] for row in totals] for cells in map(TableColumn.cells, columns))
        skipped += zip(row_numbers[totals].tolist(), map(list, zip(*picked, strict=True)), strict=True)
        columns, row_numbers = tuple(c.without(totals) for c in columns), np.delete(row_numbers, totals)
    has_totals = not keep_totals and len(skipped) > titles
    notes += _skipped_notes(sorted(skipped), has_totals)
    report(1.0)
    table = Table(name, columns, row_numbers, bool(layout.header), grid.sheets, grid.sheet, tuple(notes))
    return replace(
        table, separator=grid.separator, declaration=grid.declaration, options=options, has_totals=has_totals
    )


def _skipped_notes(skipped: list[Row], has_totals: bool) -> list[Text]:
    note = lazy_tr("Left out row {row}, which is not data: {text}.")
    notes: list[Text] = [
        note.format(row=row, text=quoted(" ".join(cells))) for row, cells in skipped[:_MOST_LISTED]
    ]
    if (more := len(skipped) - _MOST_LISTED) > 0:
        note = lazy_ngettext("Left out {count:,} more such row.", "Left out {count:,} more such rows.", more)
        notes.append(note.format(count=more))
    if has_totals:
        notes[-1] = joined(" ", [notes[-1], lazy_tr("--keep-rows keeps totals and footnotes as data.")])
    return notes


def _find_rows(
    grid: Grid, options: ReadOptions, values: Collection[str], keep_totals: bool
) -> tuple[TableLayout, Iterator[Row], list[Row]]:
    """The layout, the rows of data, and the other rows, to which the footer is added once it is reached."""
    if grid.declaration:
        names = grid.declaration.names
        return TableLayout((0, names), 0, len(names), frozenset(), frozenset()), grid.rows, []
    first = _head(grid.rows)
    # Where one word fills all the cells that are filled, it is a tick, and a row without any is an answer.
    ticks = len({cell.strip().lower() for _, cells in first[1:] for cell in cells} - {""}) == 1
    rows = (row for row in chain(first, grid.rows) if not is_filler(row[1]) or (ticks and len(row[1]) > 1))
    if not (head := _head(rows)):
        raise PlaygroundError(tr("There is no data: the table is empty."))
    layout = find_layout([(row, [*map(str.lstrip, cells)]) for row, cells in head], options.header, values)
    skipped = [row for row in head[: layout.start] if not layout.header or row[0] != layout.header[0]]
    body = chain(head[layout.start :], rows)
    return layout, body if options.keep_rows else _without_footer(body, layout, keep_totals, skipped), skipped


def _head(rows: Iterator[Row]) -> list[Row]:
    head = []
    for row in islice(rows, _HEAD_ROWS):
        check_shape(columns=len(row[1]))
        head.append(row)
    return head


def _without_footer(
    rows: Iterator[Row], layout: TableLayout, keep_totals: bool, skipped: list[Row]
) -> Iterator[Row]:
    last = deque(islice(rows, _FOOTER_ROWS))
    for row in rows:
        last.append(row)
        yield last.popleft()
    skipped += (footer := layout.footer(list(last), keep_totals))
    yield from (row for row in last if row not in footer)


def _fitted(rows: Iterable[Row], layout: TableLayout, grid: Grid, notes: list[Text]) -> Iterator[Row]:
    """The rows at the table's width, without comments and repeats of the header."""
    width, short = layout.width, []
    header = layout.header[1] if layout.header and layout.numeric else None
    for number, cells in rows:
        if header and header[-1] in cells[-1] and [*map(str.lstrip, cells)] == header:
            continue
        if len(cells) != width:
            if cells[0].lstrip().startswith("#"):
                continue
            # Between spaces, nothing tells which cell is absent.
            if len(trimmed(cells)) > width or grid.separator == " ":
                message = ngettext(
                    "Row {row} has {count:,} cell, not {width:,}. Look for a missing or extra separator.",
                    "Row {row} has {count:,} cells, not {width:,}. Look for a missing or extra separator.",
                    len(cells),
                )
                raise PlaygroundError(message.format(row=number, count=len(cells), width=width))
            if len(cells) < width:
                short.append(number)
            cells = cells[:width] + [""] * (width - len(cells))
        yield number, cells
    if short:
        note = lazy_ngettext(
            "{count:,} row ended early, first row {row}: the last cells are missing.",
            "{count:,} rows ended early, first row {row}: the last cells are missing.",
            len(short),
        )
        notes.append(note.format(count=len(short), row=short[0]))


def _gather(rows: Iterator[Row], width: int, size: int, report: Report) -> tuple[Indices, list[str]]:
    """The rows' numbers, and each column's cells joined into one text."""
    numbers: list[int] = []
    pieces: list[list[str]] = [[] for _ in range(width)]
    while True:
        cells: list[str] = []  # one flat list spares the garbage collector a list for each row
        for number, row in islice(rows, max(50, _CELLS_AT_ONCE // width)):
            numbers.append(number)
            cells += row
        if not cells:
            return np.array(numbers, dtype=np.intp), [JOINT.join(piece) for piece in pieces]
        check_shape(rows=len(numbers))
        for at, piece in enumerate(pieces):
            piece.append(JOINT.join(cells[at::width]))
        report(len(numbers) / max(size, 1))


def _columns(texts: list[str], layout: TableLayout, grid: Grid, report: Report) -> tuple[TableColumn, ...]:
    titles = layout.header[1] if layout.header else []
    titles = [" ".join(title.split()) for title in titles] + [""] * (layout.width - len(titles))
    kept = [
        at for at, text in enumerate(texts) if titles[at] or text.strip(JOINT + " \t") or grid.declaration
    ]
    # Separators at the ends of all rows make no columns. Without a header, empty columns keep their places.
    columns: dict[str, TableColumn] = {}
    for place, at in enumerate(kept if layout.header else range(kept[-1] + 1)):
        report(at / len(texts))
        name = titles[at] or default_name(place)
        while fold(name) in columns:
            name = f"{name} ({place + 1})"
        column = read_column(name, texts[at], decimal_mark(texts[at]))
        columns[fold(name)] = replace(column, type=grid.declaration.types[at]) if grid.declaration else column
    return tuple(columns.values())
