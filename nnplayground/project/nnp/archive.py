"""The zip archive around a project. Every size is checked before memory is spent on it."""

import hashlib
import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.base import limits
from nnplayground.base.i18n import tr

MANIFEST = "project.json"
MAX_MANIFEST_BYTES = 50_000_000
MAX_PROJECT_BYTES = 4_000_000_000  # room for the largest table and the largest network that the limits allow
ALWAYS_PACKED_BYTES = 2_000_000
ARRAY_HEADER_BYTES = 4096
PACKINGS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # the others cannot be unpacked a little at a time
# What zipfile and NumPy raise on broken or encrypted entries, and migrations on a malformed document.
BROKEN = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    AttributeError,
    EOFError,
    LookupError,
    NotImplementedError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


class DamagedError(Exception):
    """A fault in a project file. The message is a sentence that says what is wrong."""


class TooLargeError(Exception):
    pass


def require(condition: object, fault: str) -> None:
    if not condition:
        raise DamagedError(fault)


def is_project(path: Path) -> bool:
    """Whether the file is a project. A broken .nnp counts, so that it is not read as a table."""
    if path.suffix.lower() == ".nnp":
        return True
    with suppress(OSError, *BROKEN), zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def fingerprint(path: Path) -> str | None:
    """A hash of the content, which does not depend on clocks. None if there is no such file."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [(entry.filename, entry.file_size, entry.CRC) for entry in archive.infolist()]
    except FileNotFoundError:
        return None
    except (OSError, *BROKEN):
        return "unreadable"
    return hashlib.sha256(ascii(entries).encode()).hexdigest()


def write_archive(file: IO[bytes], manifest: bytes, arrays: Mapping[str, NDArray[Any]]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            archive.compression = zipfile.ZIP_DEFLATED if _worth_compressing(array) else zipfile.ZIP_STORED
            with archive.open(name, "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)
        # Without the time of saving, so that the same work gives the same bytes.
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest, zipfile.ZIP_DEFLATED)


def _worth_compressing(array: NDArray[Any]) -> bool:
    """Whether to compress it. Learned weights shrink by under a tenth, for ten times the time."""
    if array.nbytes < ALWAYS_PACKED_BYTES:
        return True
    starts = np.linspace(0, array.size - 4096, 16, dtype=np.intp)
    sample = b"".join(array.flat[start : start + 4096].tobytes() for start in starts)
    return len(zlib.compress(sample, 1)) < 0.85 * len(sample)


def check_size(manifest_bytes: int, array_bytes: int) -> None:
    if manifest_bytes > MAX_MANIFEST_BYTES or manifest_bytes + array_bytes > MAX_PROJECT_BYTES:
        raise TooLargeError


class ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unread = {entry.filename: entry.file_size for entry in archive.infolist()}
        size = self._unread.pop(MANIFEST)
        check_size(size, sum(self._unread.values()))
        packed = all(entry.compress_type in PACKINGS for entry in archive.infolist())
        require(packed, tr("It is compressed in a way that projects never are."))
        with archive.open(MANIFEST) as entry:
            self.manifest = entry.read(size)

    def array(self, name: str, shape: tuple[int, ...]) -> NDArray[Any] | None:
        """The named array; or None, with nothing unpacked, if it is not plain numbers of that shape."""
        if self._unread.pop(name) > 8 * math.prod(shape) + ARRAY_HEADER_BYTES:
            raise TooLargeError
        with self._archive.open(name) as entry:
            np.lib.format.read_magic(entry)
            found, _, dtype = np.lib.format.read_array_header_1_0(entry)
            if found != shape or dtype.kind not in "bfu":
                return None
            entry.seek(0)
            return np.lib.format.read_array(entry, allow_pickle=False)

    def check_unread_entries(self) -> None:
        if sum(self._unread.values()) > limits.MAX_FILE_BYTES:
            raise TooLargeError
