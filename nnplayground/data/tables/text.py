"""Text split into rows and cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat

import chardet

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_tr, tr
from nnplayground.base.limits import MAX_INPUTS, MAX_ROWS
from nnplayground.data.tables.cells import read_number
from nnplayground.data.tables.source import Grid, Row, check_shape

_SEPARATORS = "\t;|,"  # the later, the likelier to be part of a cell
# Tables hold few letters, and among all encodings a lone umlaut is often taken for Chinese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1251", "cp1252", "cp1253", "cp932", "gb18030")
_RARER_CODE_PAGES = ("cp1250", "cp850", "cp866", "koi8-r", "koi8-u", "mac-roman", "mac-cyrillic")
_LEAST_SIGNS = 3  # different ones beyond ASCII, to tell those: a lone € would be a Cyrillic А, and £ an Ł
_RARITY = {"MacRoman": 0.6, "Windows-1250": 0.8}  # they read signs as likely letters: “Bobís”, “Ł5”
_BEYOND_ASCII = re.compile(r"[^\W\x00-\x7f]")
_ASCII_SAMPLE = 200_000  # bytes, to tell text from UTF-16 and from other content
_LONGEST_LINE = 2_000_000
_SAMPLE_LINES = 60
_SINGLE_QUOTED = re.compile(r"(?<![^\s,;|])'[^']*'(?![^\s,;|])")
_NUMERAL = re.compile(r"[-+]?\d*[.,]?\d*(?<=[\d.])(?:[eE][-+]?\d+)?|\?|NA")
_COMMA_NUMBER = re.compile(r"[-+−]?[\d.]+(,\d+)+([eE][-+]?\d+)?")


def decode(data: bytes, notes: list[Text]) -> str:
    """The text in its likeliest encoding, with a note if any letter depends on that guess."""
    sample = data[:_ASCII_SAMPLE] if data.isascii() else data  # a lone umlaut may come in the last row
    signs = set(sample.translate(None, bytes(range(128))))
    known = _ENCODINGS + _CODE_PAGES + (_RARER_CODE_PAGES if len(signs) >= _LEAST_SIGNS else ())
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=known
    )
    best = max(guesses, key=lambda each: each["confidence"] * _RARITY.get(each["encoding"] or "", 1))
    if (encoding := best["encoding"]) is None:
        raise PlaygroundError(tr("This is not a table: the file holds neither text nor a workbook."))
    text = data.decode(encoding, errors="replace")
    if not text.isascii() and not encoding.lower().startswith("utf") and _BEYOND_ASCII.search(text):
        note = lazy_tr("Guessed the code page {name}. If letters look wrong, save the file as UTF-8.")
        notes.append(note.format(name=encoding))
    return text


def split_lines(text: str) -> list[str]:
    text = text.replace("\0", "") if "\0" in text else text
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    # Splitting costs memory, so it is limited. Some programs put empty lines between all rows.
    lines = text.split("\n", 3 * (MAX_ROWS + 1))
    check_shape(rows=(len(lines) - 1) // 3)
    if max(map(len, lines)) > _LONGEST_LINE:
        message = tr("A line is too long to be a table's row: the limit is {limit:,} inputs.")
        raise PlaygroundError(message.format(limit=MAX_INPUTS))
    return lines


def text_grid(lines: list[str]) -> Grid:
    size = len(lines) - lines.count("")
    if size > MAX_ROWS:  # lines that end inside quotes are not rows
        size -= sum(line.count('"') % 2 for line in lines if '"' in line) // 2

    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0], re.IGNORECASE):
        lines[0] = ""
        separator, quote = declared[1], '"'
    elif _is_one_column(lines):
        separator, quote = ";", '"'
    else:
        separator, quote = _dialect(lines)
    if not any(quote in line for line in lines):  # then splitting does the csv module's job, and is quicker
        cells = map(str.split, lines, repeat(None if separator == " " else separator))
        return Grid(enumerate(cells, 1), size, separator)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    return Grid(_split(lines, separator, quote), size, separator)


def _is_one_column(lines: list[str]) -> bool:
    """Whether this is one name above numbers such as 1,5 or 2 kg, which would pass for two columns."""
    numbers = [line for line in lines[1:_SAMPLE_LINES] if line]
    named = bool(lines[0]) and "," not in lines[0]
    spaced = re.search("[ \t]", re.sub(r" [(\[].*[)\]]$", "", lines[0]))  # “mass (kg)” is one name
    is_number = re.compile(r"-?\d+(,\d+)?").fullmatch if spaced else read_number
    return named and bool(numbers) and all(map(is_number, numbers))


def _agreement(counts: Iterable[int]) -> int:
    """How many lines have the commonest number of cells, if that is more than one."""
    return max((lines for cells, lines in Counter(counts).items() if cells > 1), default=0)


def _dialect(lines: list[str]) -> tuple[str, str]:
    """The separator and the quote that split the first lines most evenly."""
    filled = [line for line in lines[: 10 * _SAMPLE_LINES] if line.strip()]
    head = ([line for line in filled if not line.startswith("#")] or filled)[:_SAMPLE_LINES]
    sample = "\n".join(head)
    singles = len(_SINGLE_QUOTED.findall(sample))
    quote = "'" if singles and singles > sum(line.count('"') for line in lines) // 2 else '"'
    # An apostrophe can also open a cell that it never closes: 's-Hertogenbosch.
    if re.search(r"(?<![^\s,;|])'", _SINGLE_QUOTED.sub("x", sample)):
        quote = '"'
    head = (_SINGLE_QUOTED if quote == "'" else re.compile('"[^"]*"')).sub("x", sample).split("\n")
    body = head[len(head) // 3 :]  # below any title

    found = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in body) >= len(body)]
    if _is_spaced(body, found):
        return " ", quote
    # A comma that only ever stands between digits, beside another separator, is part of the numbers.
    if len(found) > 1 and "," in found and not any(re.search(r"\D,|,\D", line) for line in body):
        found.remove(",")

    def merit(mark: str) -> tuple[int, float]:
        cells = [cell for line in body[:10] for cell in line.split(mark)[:50]]
        numbers = sum(read_number(cell) is not None for cell in cells)
        return _agreement(line.count(mark) + 1 for line in head), numbers / len(cells)

    return max(found or ",", key=merit), quote


def _is_spaced(lines: list[str], separators: list[str]) -> bool:
    """Whether runs of white space separate the cells, though the lines may hold these other separators."""
    spaced = _agreement(len(line.split()) for line in lines)
    if 2 * spaced <= len(lines):
        return False
    if separators == [","]:
        return all(
            _COMMA_NUMBER.fullmatch(word) for line in lines for word in line.split()[:50] if "," in word
        )
    if separators == ["\t"]:
        uneven_tabs = spaced == len(lines) > _agreement(line.count("\t") + 1 for line in lines)
        crowded = sum(any(map(_holds_several_numbers, line.split("\t")[:50])) for line in lines)
        return uneven_tabs or 2 * crowded > len(lines)
    return not separators


def _holds_several_numbers(cell: str) -> bool:
    """Whether the text is several numbers, unlike 1 234, a date and time, or a telephone number."""
    words = cell.split()
    numbers = sum(bool(_NUMERAL.fullmatch(word)) for word in words)
    telephone = re.match(r"\s*(?:\+|0)\d", cell) and "." not in cell
    return numbers > max(1, len(words) / 2) and not telephone and read_number(cell) is None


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
                message = tr("Row {row} opens a quotation mark that is never closed.")
                raise PlaygroundError(message.format(row=number))
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        message = tr("Row {row} has a cell that is too long, or a quotation mark that is never closed.")
        raise PlaygroundError(message.format(row=number)) from error
