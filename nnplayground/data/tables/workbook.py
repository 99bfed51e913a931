"""XLSX, XLS and ODS workbooks."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.tables.cells import fold, name_key, number_cell
from nnplayground.data.tables.source import (
    MAX_COLUMNS,
    Grid,
    Report,
    Row,
    check_bytes,
    check_shape,
    listed,
    quoted,
)

# Calamine fills the whole rectangle around a sheet's cells, and ends the process if memory runs out.
# No workbook within the size limit has this many cells that are really filled.
_MAX_AREA = 30_000_000
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>/]*>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_SIZE = re.compile(rb"""number-(\w+-(?:repeated|spanned))=["'](\d{1,12})""")
_XLSX_STYLE = re.compile(rb"""\ss=["'](\d+)""")
_HEAD_ROWS = 200


@dataclass
class _Formatting:
    """What a sheet's formatting adds to its values. Rows and columns count from 0."""

    merged: list[tuple[int, int, int]] = field(default_factory=list)  # column, first row, last row
    percent_from: dict[int, int] = field(default_factory=dict)  # each column's first percentage
    area: int = 0


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_grid(
    data: bytes, sheet: str | None, wanted: Collection[str], report: Report, for_testing: bool = False
) -> Grid:
    """The named sheet; else the visible one that has the most of the `wanted` columns, then the largest."""
    parts = dict(_members(data)) if data.startswith(b"PK") else {}
    ods = _ods_formatting(parts["content.xml"], report) if "content.xml" in parts else []
    for content in parts.values():
        # An ODS file's sheets are all loaded at once.
        if max(sum(each.area for each in ods), _xlsx_area(content, report)) > _MAX_AREA:
            message = tr("A sheet is too large: its cells are spread over more than {limit:,} places.")
            raise PlaygroundError(message.format(limit=_MAX_AREA))
    with _readable():
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tables = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = tuple(entry.name for entry in tables)
    if not names:
        raise PlaygroundError(tr("The workbook has no sheet with cells."))
    visible = [entry.name for entry in tables if entry.visible == SheetVisibleEnum.Visible]
    candidates = visible or names if sheet is None else [_find_sheet(sheet, names)]
    keys = set(map(name_key, wanted))

    def load(name: str) -> CalamineSheet:
        report(0.5)
        with _readable():
            return book.get_sheet_by_name(name, load_merged_cells=not ods)

    def merit(found: CalamineSheet) -> tuple[int, int]:
        with _readable():
            head = found.to_python(nrows=20) if keys and found.start else []
        named = (keys & {name_key(cell) for cell in row if isinstance(cell, str)} for row in head)
        return max(map(len, named), default=0), found.height * found.width

    if for_testing and keys and len(candidates) > 1:
        candidates = _test_sheets({name: merit(load(name))[0] for name in candidates})
    chosen = max(map(load, candidates), key=merit)
    check_shape(columns=chosen.width)
    if ods:
        formatting = next(islice(ods, names.index(chosen.name), None), _Formatting())
    else:
        merged = [(left, top, bottom) for (top, left), (bottom, _) in chosen.merged_cell_ranges or ()]
        with _readable():
            formatting = _Formatting(merged, _xlsx_percentages(parts, chosen.name))
    return Grid(_rows(chosen, formatting), chosen.height, None, names, chosen.name)


def _test_sheets(matches: dict[str, int]) -> list[str]:
    """The sheets to test on. Among equals the name decides, since the largest is likely the training data."""
    best = [name for name, count in matches.items() if count == max(matches.values())]
    named = [name for name in best if re.search("test|тест", fold(name))]
    if len(named or best) > 1 and max(matches.values()):
        message = tr("The sheets {names} all have the network's columns. Name the one to test on “test”.")
        raise PlaygroundError(message.format(names=listed(named or best, 20)))
    return named or best


def _find_sheet(sheet: str, names: tuple[str, ...]) -> str:
    """The sheet with that name in any letter case, or with that number from 1."""
    known = {str(at): name for at, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if fold(sheet) not in known:
        message = tr("There is no sheet {sheet}, only {names}.")
        raise PlaygroundError(message.format(sheet=quoted(sheet), names=listed(names, 20)))
    return sheet if sheet in names else known[fold(sheet)]


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, GeneratorExit, PlaygroundError):
        raise
    except PasswordError as error:
        raise PlaygroundError(tr("This workbook has a password. Save a copy without one.")) from error
    except BaseException as error:  # a panic in Calamine's Rust is not an Exception
        raise PlaygroundError(
            tr("This is not a readable XLSX, XLS or ODS workbook: it is damaged, or another kind of file.")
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
    return height * max(map(_column_number, letters), default=0)


def _column_number(letters: bytes) -> int:
    """The number of a column's letters: A is 1 and AA is 27."""
    return sum(26**at * (code & 31) for at, code in enumerate(letters[:8][::-1]))


def _xlsx_percentages(parts: dict[str, bytes], sheet: str) -> dict[int, int]:
    """Each column's first row in percent. Calamine gives 0.1 for 10%, and does not tell the format."""

    def elements(part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(parts.get(f"xl/{part}", b"<a/>")).findall(path)

    formats = {"9": "0%", "10": "0.00%"}  # built in
    formats |= {f.get("numFmtId", ""): f.get("formatCode", "") for f in elements("styles.xml", "*/{*}numFmt")}
    codes = [formats.get(xf.get("numFmtId", ""), "") for xf in elements("styles.xml", "{*}cellXfs/*")]
    # A quoted or escaped sign is only printed, and does not scale the number.
    styles = {b"%d" % at for at, code in enumerate(codes) if "%" in re.sub(r'"[^"]*"|[\\_].', "", code)}
    if not styles:
        return {}
    entry = next(each for each in elements("workbook.xml", "{*}sheets/*") if each.get("name") == sheet)
    ids = {value for key, value in entry.items() if key.endswith("}id")}
    link = next(each for each in elements("_rels/workbook.xml.rels", "*") if each.get("Id") in ids)
    first_rows: dict[int, int] = {}
    for cell in _XLSX_CELL.finditer(parts.get("xl/" + re.sub("^/?xl/", "", link.get("Target", "")), b"")):
        if (row := int(cell[2][:12]) - 1) >= _HEAD_ROWS:
            break
        if (style := _XLSX_STYLE.search(cell[0])) and style[1] in styles:
            first_rows.setdefault(_column_number(cell[1]) - 1, row)
    return first_rows


def _ods_formatting(xml: bytes, report: Report) -> list[_Formatting]:
    """Each sheet's formatting. Empty cells at the edges take no memory, so they are not part of its area."""
    sheets = [_Formatting()]  # the first takes what a damaged file has outside any sheet
    top = bottom = column = width = 0
    for tag in _matches(_ODS_TAG, xml, report):
        sizes = {name: int(size) for name, size in _ODS_SIZE.findall(tag[2])}
        if tag[1] == b"table":
            sheets.append(_Formatting())
            bottom = width = 0
        elif tag[1] == b"table-row":
            top, bottom, column = bottom, bottom + sizes.get(b"rows-repeated", 1), 0
        else:
            left, column = column, column + sizes.get(b"columns-repeated", 1)
            if b"value" in tag[2] or b"formula" in tag[2]:
                width = max(width, column)
                sheets[-1].area = bottom * width
            if b"rows-spanned" in sizes:
                sheets[-1].merged.append((left, top, top + sizes[b"rows-spanned"] - 1))
            if b'type="percentage"' in tag[2] and top < _HEAD_ROWS:
                for at in range(left, min(column, MAX_COLUMNS)):
                    sheets[-1].percent_from.setdefault(at, top)
    return sheets[1:]


def _rows(sheet: CalamineSheet, formatting: _Formatting) -> Iterator[Row]:
    if sheet.start is None:
        return
    with _readable():
        rows = sheet.to_python()
    top, left = sheet.start
    for column, first in formatting.percent_from.items():
        for row in rows[max(first - top, 0) :] if 0 <= column - left < sheet.width else ():
            if isinstance(value := row[column - left], int | float):
                row[column - left] = _as_text(float(f"{100 * value:.15g}")) + "%"
    for column, first, last in formatting.merged:
        if 0 <= column - left < sheet.width and 0 <= first - top < len(rows):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, cells in enumerate(rows, top + 1):
        yield number, [_as_text(cell) for cell in cells]


def _as_text(cell: object) -> str:
    return (
        number_cell(repr(cell).removesuffix(".0")) if isinstance(cell, float) else str(cell).replace("\0", "")
    )
