"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nnplayground.errors import PlaygroundError


def check_writable(path: Path) -> None:
    """Renaming would replace even a read-only file or a device, so those are refused here."""
    target = os.path.realpath(path)
    folder = Path(target).parent
    if not (os.access(folder, os.F_OK) and folder.is_dir()):
        fault = "that folder does not exist"
    elif not os.access(folder, os.W_OK):
        fault = "that folder is read-only"
    elif not os.access(target, os.F_OK):
        return
    elif not Path(target).is_file():
        fault = "it is a folder or a device"
    elif not os.access(target, os.W_OK):
        fault = "it is read-only"
    else:
        return
    raise PlaygroundError(f"Cannot write {path}: {fault}.")


def last_written(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the file's place only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    check_writable(path)
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise PlaygroundError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
