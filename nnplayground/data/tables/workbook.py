"""XLSX and ODS workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nnplayground.data.tables.source import Grid, Report, Row, check_bytes, check_shape, quoted
from nnplayground.errors import PlaygroundError

# Calamine fills the whole rectangle around a sheet's cells, and ends the process if memory runs out.
# No workbook within the size limit has this many cells that are really filled.
_MAX_AREA = 30_000_000
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>/]*>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d+)""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_grid(data: bytes, sheet: str | None, report: Report) -> Grid:
    """The named sheet, or the visible one with the most cells."""
    if not data.startswith(b"PK"):
        raise PlaygroundError("This workbook is an old XLS file or has a password. Save it as XLSX or CSV.")
    for name, content in _members(data):
        area = _ods_area(content, report) if name == "content.xml" else _xlsx_area(content, report)
        if area > _MAX_AREA:
            raise PlaygroundError(
                f"A sheet is too large: its cells are spread over more than {_MAX_AREA:,} places."
            )
    with _readable():
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tables = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = tuple(entry.name for entry in tables)
    if not names:
        raise PlaygroundError("The workbook has no sheet with cells.")
    if sheet is not None and sheet not in names:
        raise PlaygroundError(f"There is no sheet {quoted(sheet)}, only {', '.join(map(quoted, names))}.")
    visible = [entry.name for entry in tables if entry.visible == SheetVisibleEnum.Visible]

    def load(name: str) -> CalamineSheet:
        report(0.5)
        with _readable():
            return book.get_sheet_by_name(name, load_merged_cells=False)

    candidates = [sheet] if sheet is not None else visible or names
    chosen = max(map(load, candidates), key=lambda found: found.height * found.width)
    check_shape(columns=chosen.width)
    return Grid(_rows(chosen), chosen.height, None, names, chosen.name)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, GeneratorExit, PlaygroundError):
        raise
    except BaseException as error:  # a panic in Calamine's Rust is not an Exception
        raise PlaygroundError(
            "This is not a readable XLSX or ODS workbook: it is damaged, or another kind of zip file."
        ) from error


def _members(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Every file in the archive. One that understates its size fails its checksum here."""
    with _readable(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size + 1)


def _matches(pattern: re.Pattern[bytes], xml: bytes, report: Report) -> Iterator[re.Match[bytes]]:
    for count, match in enumerate(pattern.finditer(xml), 1):
        if count % 20_000 == 0:
            report(0.0)
        yield match


def _xlsx_area(xml: bytes, report: Report) -> int:
    letters, height = set(), 0
    for cell in _matches(_XLSX_CELL, xml, report):
        letters.add(cell[1])
        height = max(height, int(cell[2][:12]))
    columns = (sum(26**at * (code & 31) for at, code in enumerate(name[:8][::-1])) for name in letters)
    return height * max(columns, default=0)


def _ods_area(xml: bytes, report: Report) -> int:
    """All sheets together, as they are all loaded at once. Empty cells at the edges are free."""
    earlier = row = column = height = width = 0
    for tag in _matches(_ODS_TAG, xml, report):
        repeat = int(found[1][:12]) if (found := _ODS_REPEAT.search(tag[2])) else 1
        if tag[1] == b"table":
            earlier += height * width
            row = height = width = 0
        elif tag[1] == b"table-row":
            row, column = row + repeat, 0
        else:
            column += repeat
            if b"value" in tag[2] or b"formula" in tag[2]:
                height, width = row, max(width, column)
    return earlier + height * width


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    with _readable():
        rows = sheet.to_python()
    for number, cells in enumerate(rows, sheet.start[0] + 1):
        yield number, [_as_text(cell) for cell in cells]


def _as_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).replace("\0", "")
