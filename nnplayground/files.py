"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nnplayground.errors import PlaygroundError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the file's place only once all of it is on the disk."""
    target = path.resolve()
    draft = target.parent / f".{secrets.token_hex(6)}.part"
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
