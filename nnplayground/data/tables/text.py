"""Text split into rows and cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import chardet
import clevercsv

from nnplayground.data.tables.source import Grid, Row, check_shape
from nnplayground.errors import PlaygroundError
from nnplayground.limits import MAX_INPUTS, MAX_ROWS

_SEPARATORS = "\t;|,"  # the later, the likelier to be part of a cell
# Tables hold few letters, and among all encodings a lone umlaut is often taken for Chinese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp932", "gb18030")
_LONGEST_LINE = 2_000_000
_SAMPLE_LINES = 60
_COMMA_NUMBER = re.compile(r"[-+−]?[\d.]+(,\d+)+([eE][-+]?\d+)?")


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS + _CODE_PAGES)[
        "encoding"
    ]
    if encoding is None:
        raise PlaygroundError("This is not a table: the file holds neither text nor an XLSX or ODS workbook.")
    return data.decode(encoding, errors="replace")


def text_grid(text: str) -> Grid:
    text = text.removeprefix("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    # Splitting costs memory, so count first. Some programs put empty lines between all rows.
    check_shape(rows=text.count("\n") // 3)
    lines = text.split("\n")
    if max(map(len, lines)) > _LONGEST_LINE:
        raise PlaygroundError(f"A line is too long to be a table's row: the limit is {MAX_INPUTS:,} inputs.")
    size = len(lines) - lines.count("")
    if size > MAX_ROWS and '"' in text:  # lines that end inside quotes are not rows
        size -= sum(line.count('"') % 2 for line in lines if '"' in line) // 2

    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0], re.IGNORECASE):
        lines[0] = ""
        separator, quote = declared[1], '"'
    elif _is_one_column(lines):
        separator, quote = ";", '"'
    else:
        separator, quote = _dialect(_sample(lines))
    if separator == " " and quote not in text:
        return Grid(enumerate(map(str.split, lines), 1), size, separator)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    return Grid(_split(lines, separator, quote), size, separator)


def _is_one_column(lines: list[str]) -> bool:
    """Whether this is one name above numbers with decimal commas, which would pass for two columns."""
    numbers = [line for line in lines[1:_SAMPLE_LINES] if line]
    named = bool(lines[0]) and "," not in lines[0]
    return named and bool(numbers) and all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in numbers)


def _sample(lines: list[str]) -> list[str]:
    """Lines from near the top, but below any title."""
    filled = [line for line in lines[: 10 * _SAMPLE_LINES] if line.strip()]
    sample = ([line for line in filled if not line.startswith("#")] or filled)[:_SAMPLE_LINES]
    return sample[len(sample) // 3 :]


def _agreement(counts: Iterable[int]) -> int:
    """How many lines have the commonest number of cells, if that is more than one."""
    return max((lines for cells, lines in Counter(counts).items() if cells > 1), default=0)


def _dialect(sample: list[str]) -> tuple[str, str]:
    """The separator and the quote. CleverCSV does not know runs of white space, so they are tried first."""
    bare = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    found = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in bare) >= max(len(bare), 1)]
    spaced = _agreement(len(line.split()) for line in bare)
    if not found:
        return " " if 2 * spaced > len(bare) else ",", '"'
    words = [word for line in bare for word in line.split()[:50]]
    if found == [","] and 2 * spaced > len(bare):
        decimal_commas = all(_COMMA_NUMBER.fullmatch(word) for word in words if "," in word)
        if decimal_commas:
            return " ", '"'
    if found == ["\t"] and spaced == len(bare) > _agreement(line.count("\t") + 1 for line in bare):
        return " ", '"'
    # A comma that only ever stands between digits, beside another separator, is part of the numbers.
    if len(found) > 1 and "," in found and not any(re.search(r"\D,|,\D", line) for line in bare):
        found.remove(",")
    dialect = clevercsv.Sniffer().sniff("\n".join(line[:400] for line in sample), delimiters=found)
    if dialect is None or dialect.delimiter not in found:
        return found[0], '"'
    return dialect.delimiter, "'" if dialect.quotechar == "'" else '"'


def _split(lines: list[str], separator: str, quote: str) -> Iterator[Row]:
    # The empty line at the end is a row of its own, unless a quote that was never closed swallows it.
    lines.append("")
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, quotechar=quote, skipinitialspace=True
    )
    number = 1
    try:
        for cells in reader:
            if cells and reader.line_num == len(lines):
                raise PlaygroundError(f"Row {number} opens a quotation mark that is never closed.")
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise PlaygroundError(
            f"Row {number} has a cell that is too long, or a quotation mark that is never closed."
        ) from error
