"""The zip files that go between teacher and learner. They are read into memory, within limits."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.project.nnp.archive import BROKEN, PACKINGS
from nnplayground.system.files import replacing


def too_large(name: str, limit: int) -> PlaygroundError:
    text = tr("{name} is larger than {limit:,} MB, the limit for such a file.")
    return PlaygroundError(text.format(name=name, limit=limit // 1_000_000))


def read_file(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():  # a pipe or a device would never end
            raise PlaygroundError(tr("There is no file {path}.").format(path=path))
        if path.stat().st_size > limit:
            raise too_large(path.name, limit)
        return path.read_bytes()
    except OSError as error:
        text = tr("Cannot open {path}: {reason}.")
        raise PlaygroundError(text.format(path=path, reason=error.strerror or error)) from error


def unpack(file: IO[bytes], name: str, limit: int, manifest: str, manifest_limit: int) -> dict[str, bytes]:
    """Reads every entry, by name. The limits are on unpacked sizes: of all, and of the manifest."""
    try:
        with zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
            if sum(entry.file_size for entry in entries) > limit:
                raise too_large(name, limit)
            if archive.getinfo(manifest).file_size > manifest_limit:
                raise too_large(name, manifest_limit)
            if any(entry.compress_type not in PACKINGS for entry in entries):
                raise zipfile.BadZipFile
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (OSError, *BROKEN) as error:
        text = tr("{name} is damaged or was cut short, so it cannot be opened.")
        raise PlaygroundError(text.format(name=name)) from error


def pack(path: Path, entries: Mapping[str, bytes], limit: int) -> None:
    """Writes the entries as a zip file, unless it would pass the limit that `unpack` applies."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, entry in entries.items():
            archive.writestr(name, entry)
    if max(content.tell(), sum(map(len, entries.values()))) > limit:
        raise too_large(path.name, limit)
    with replacing(path) as file:
        file.write(content.getvalue())
