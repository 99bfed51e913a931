"""Writing a file so that a crash or a full disk leaves the earlier one whole, and no input is replaced."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nnplayground.errors import PlaygroundError
from nnplayground.i18n import tr

if sys.platform != "win32":
    import fcntl

DRAFTS = "." + "[0-9a-f]" * 12 + ".part"
UNLOCKED_DRAFT_SECONDS = 600  # where no lock can tell, a draft this long untouched is taken as abandoned
UNSUPPORTED = errno.EINVAL, errno.ENOSYS, errno.ENOTSUP

_inputs: dict[Path, bool] = {}  # the files that this process has read, and whether each is a project


def note_input(path: Path, is_project: bool = False) -> None:
    """From now on no output replaces that file, except that a project can be saved over a project."""
    _inputs[Path(os.path.realpath(path))] = is_project


def check_writable(path: Path, is_project: bool = False) -> None:
    """Find out before long work that its result can be written, by trying. Nothing is left behind."""
    with _draft_for(path, is_project) as (file, _, target):
        file.write(bytes(4096))
        _flush_to_disk(file)
        if target.exists():
            target.open("r+b").close()
        else:  # the name itself may be one that the disk cannot hold
            target.touch(exist_ok=False)
            target.unlink()


@contextmanager
def replacing(path: Path, is_project: bool = False) -> Iterator[BinaryIO]:
    """What is written takes the file's place only once all of it is on the disk."""
    with _draft_for(path, is_project) as (file, draft, target):
        with suppress(OSError):  # there may be no earlier file, and network shares have no modes
            shutil.copymode(target, draft)
        yield file
        _flush_to_disk(file)
        if sys.platform == "win32":  # which cannot rename an open file; elsewhere closing would unlock it
            file.close()
        draft.replace(target)


@contextmanager
def _draft_for(path: Path, is_project: bool) -> Iterator[tuple[BinaryIO, Path, Path]]:
    """A temporary file beside the target, open and locked; its path; and the target's real path."""
    target = None
    try:
        target = Path(os.path.realpath(path))
        _check_target(path, target, is_project)
        _clear_abandoned_drafts(target.parent)
        while True:
            draft = target.parent / f".{secrets.token_hex(6)}.part"
            try:
                with draft.open("xb") as file:
                    _lock(file, wait=True)
                    if draft.exists():  # another process may have cleared it just before it was locked
                        yield file, draft, target
                        return
            finally:
                with suppress(OSError):
                    draft.unlink()
    except OSError as error:
        of_target = str(target) in (error.filename, error.filename2)
        if of_target and isinstance(error, PermissionError) and sys.platform == "win32":
            message = tr("Cannot write {path}: if it is open in another program, close it there first.")
        else:
            message = tr("Cannot write {path}: {reason}.")
        raise PlaygroundError(message.format(path=path, reason=error.strerror or error)) from error


def _check_target(path: Path, target: Path, is_project: bool) -> None:
    """Renaming would replace even a read-only file or a device, so those are refused here."""
    if not target.parent.is_dir():
        message = tr("Cannot write {path}: that folder does not exist.")
    elif not target.exists():
        return
    elif not target.is_file():
        message = tr("Cannot write {path}: it is a folder or a device.")
    elif _is_input(target, is_project):
        message = tr("{path} is one of the input files, so it is left as it is. Choose another name.")
    elif not os.access(target, os.W_OK):
        message = tr("Cannot write {path}: it is read-only.")
    else:
        return
    raise PlaygroundError(message.format(path=path))


def _is_input(target: Path, is_project: bool) -> bool:
    # Whether letter case matters depends on the disk, so `samefile` has the last word.
    return any(
        path.name.casefold() == target.name.casefold() and path.exists() and path.samefile(target)
        for path, holds_project in _inputs.copy().items()
        if not (is_project and holds_project)
    )


def _flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise


def _clear_abandoned_drafts(folder: Path) -> None:
    """A writer holds its draft's lock, and the system frees the locks of a process that is killed."""
    for draft in folder.glob(DRAFTS):
        with suppress(OSError):
            if not draft.is_file():
                continue
            with draft.open("r+b") as file:
                if _lock(file, wait=False):
                    draft.unlink()
                    continue
            if time.time() - draft.stat().st_mtime > UNLOCKED_DRAFT_SECONDS:
                draft.unlink()


def _lock(file: BinaryIO, wait: bool) -> bool:
    """False where the disk has no such locks. Raises BlockingIOError if another holds it."""
    if sys.platform != "win32":
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            return True
        except BlockingIOError:
            raise
        except OSError:
            pass
    return False
