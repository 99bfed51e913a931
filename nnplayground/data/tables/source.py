"""From a file to bytes, the rows that every format yields, and wording shared by the reader's messages."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Message, Text, joined, lazy_tr, tr
from nnplayground.base.limits import MAX_FILE_BYTES, MAX_INPUTS, MAX_ROWS
from nnplayground.data.fasta_folders import fasta_files, unpacked_name
from nnplayground.data.images.picture_files import refuse_phone_photo
from nnplayground.system.files import note_input
from nnplayground.system.own_files import refuse_own_file

Report: TypeAlias = Callable[[float], object]
Row: TypeAlias = tuple[int, list[str]]  # its number in the source, from 1, and its cells
ColumnType: TypeAlias = Literal["numeric", "nominal", "string", "date", "sequence"]

MAX_COLUMNS = MAX_INPUTS + 100  # room for the target and for columns that are left out
_DECOMPRESSORS = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ\0": lzma}


@dataclass(frozen=True)
class Declaration:
    """What an ARFF, LIBSVM or JSON file states about its columns, so that it need not be guessed."""

    names: list[str]
    types: Sequence[ColumnType | None]
    target: int | None = None


@dataclass(frozen=True)
class Grid:
    """The rows of a text or a sheet, before anything is known about what they mean."""

    rows: Iterator[Row]
    size: int  # about how many rows there are
    separator: str | None = None  # " " for runs of white space; None for formats that have none
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    declaration: Declaration | None = None


def silent(share_done: float) -> None:
    """The report for callers that show no progress."""


def stage(report: Report, start: float, end: float) -> Report:
    """The report for one stretch of a longer piece of work."""
    return lambda done: report(start + (end - start) * min(done, 1.0))


def quoted(text: str) -> Message:
    """A user's text, short and on one line, for a message."""
    text = " ".join(text.split())
    return lazy_tr("“{text}”").format(text=text if len(text) <= 60 else text[:59] + "…")


def listed(items: Sequence[Text], most: int = 10, quote: bool = True) -> Message:
    """The first few items, for a message."""
    shown = [quoted(str(item)) if quote else item for item in items[:most]]
    return joined(", ", [*shown, *["…"] * (len(items) > most)])


def check_bytes(count: int) -> None:
    if count > MAX_FILE_BYTES:
        message = tr("The data is too large: the limit is {limit} MB after unpacking.")
        raise PlaygroundError(message.format(limit=MAX_FILE_BYTES // 1_000_000))


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        message = tr("The data has too many rows: the limit is {limit:,}.")
        raise PlaygroundError(message.format(limit=MAX_ROWS))
    if columns > MAX_COLUMNS:
        message = tr("The data has {count:,} columns: the limit is {limit:,} inputs.")
        raise PlaygroundError(message.format(count=columns, limit=MAX_INPUTS))


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is compressed with gzip, bzip2 or xz.

    A folder of FASTA files reads as one such file, in which each file's name is its records' class.
    """
    if files := fasta_files(path):
        return _joined_fasta(files)
    try:
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            # Windows commits as much memory as the limit, so only what may be endless is read with one.
            data = file.read(-1 if path.is_file() else MAX_FILE_BYTES + 1)
        if packing := next((each for key, each in _DECOMPRESSORS.items() if data.startswith(key)), None):
            data = packing.open(io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if reason := getattr(error, "strerror", None):
            message = tr("{file} cannot be read: {reason}.").format(file=path, reason=reason)
        else:
            message = tr("{file} cannot be unpacked: it is damaged or cut short.").format(file=path.name)
        raise PlaygroundError(message) from error
    check_bytes(len(data))
    refuse_own_file(path.name, data[:2])
    refuse_phone_photo(path.name, data[:12])
    note_input(path)
    return data


def _joined_fasta(files: list[Path]) -> bytes:
    joined = bytearray()
    for file in files:
        label = f"|class={unpacked_name(file).stem}".encode(errors="replace").replace(b"\\", b"/")
        content = read_bytes(file).removeprefix(codecs.BOM_UTF8)
        joined += re.sub(rb">[^\r\n]*", rb"\g<0>" + label * (len(files) > 1), content) + b"\n"
        check_bytes(len(joined))
    return bytes(joined)
