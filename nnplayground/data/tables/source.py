"""From a file to bytes, and the rows that every format hands on."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from nnplayground.errors import PlaygroundError
from nnplayground.files import note_input
from nnplayground.limits import MAX_FILE_BYTES, MAX_INPUTS, MAX_ROWS

Report: TypeAlias = Callable[[float], object]
Row: TypeAlias = tuple[int, list[str]]  # its number in the source, from 1, and its cells

MAX_COLUMNS = MAX_INPUTS + 100  # room for the target and for columns that are left out


@dataclass(frozen=True)
class Grid:
    """The rows of a text or a sheet, before anything is known about what they mean."""

    rows: Iterator[Row]
    size: int  # about how many rows there are
    separator: str | None = None  # " " for runs of white space, None in a workbook
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def silent(share_done: float) -> None:
    """The report for callers that show no progress."""


def stage(report: Report, start: float, end: float) -> Report:
    """The report for one stretch of a longer piece of work."""
    return lambda done: report(start + (end - start) * min(done, 1.0))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text, short and on one line, for a message."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def check_bytes(count: int) -> None:
    if count > MAX_FILE_BYTES:
        raise PlaygroundError(
            f"The data is too large: the limit is {MAX_FILE_BYTES // 1_000_000} MB after unpacking."
        )


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise PlaygroundError(f"The data has too many rows: the limit is {MAX_ROWS:,}.")
    if columns > MAX_COLUMNS:
        raise PlaygroundError(f"The data has {columns:,} columns: the limit is {MAX_INPUTS:,} inputs.")


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    try:
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            data = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise PlaygroundError(f"{path.name} cannot be unpacked: it is damaged or cut short.") from error
    except OSError as error:
        raise PlaygroundError(f"{path} cannot be read: {error.strerror}.") from error
    check_bytes(len(data))
    note_input(path)
    return data
