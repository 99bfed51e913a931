"""Writing a file so that a crash or a full disk leaves the earlier one whole, and no input is replaced.

A file is written as a draft beside its target and then renamed. A drop folder, such as one for homework,
lets files be made but not renamed or deleted, so there the target is written directly.
"""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr

if sys.platform == "win32":
    import _winapi
else:
    import fcntl

DRAFTS = "." + "[0-9a-f]" * 12 + ".part"
UNLOCKED_DRAFT_SECONDS = 600  # where no lock can tell, a draft this long untouched is taken as abandoned
UNSUPPORTED = errno.EINVAL, errno.ENOSYS, errno.ENOTSUP
MAX_BUFFER_BYTES = 100_000_000  # larger content waits in the system's temporary folder
RETRY_SECONDS = 0.02, 0.05, 0.1, 0.25, 0.5, 1.0
SHARING_VIOLATION = 32  # Windows's error for a file that is open

_inputs: dict[Path, bool] = {}  # the files that this process has read, and whether each is a project


def note_input(path: Path, is_project: bool = False) -> None:
    """Registers an input file, which no output may then replace, except a project over a project."""
    _inputs[Path(os.path.realpath(path))] = is_project


def check_writable(path: Path, is_project: bool = False) -> None:
    """Checks before long work that its result can be written. Makes no file: a drop folder would keep it."""
    with _checked_target(path, is_project) as target:
        with suppress(FileNotFoundError):  # a name that the disk cannot hold gives another error
            target.open("r+b").close()
        if sys.platform == "win32":  # where os.access ignores permissions
            add_file, share_all, is_folder = 2, 7, 0x02000000
            _winapi.CloseHandle(
                _winapi.CreateFile(
                    str(target.parent), add_file, share_all, 0, _winapi.OPEN_EXISTING, is_folder, 0
                )
            )
        elif not os.access(target.parent, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if sys.platform == "linux":  # a file without a name shows whether there is room
            with (
                _ignoring_unsupported(),
                os.fdopen(os.open(target.parent, os.O_TMPFILE | os.O_RDWR), "wb") as file,
            ):
                file.write(bytes(4096))
                _flush_to_disk(file)


@contextmanager
def replacing(path: Path, is_project: bool = False) -> Iterator[BinaryIO]:
    """Yields a file whose content goes to `path` once the block has ended without an error."""
    with _checked_target(path, is_project) as target, SpooledTemporaryFile(MAX_BUFFER_BYTES) as buffer:
        content = cast(BinaryIO, buffer)
        yield content
        if not _write_if_undeletable(content, target):
            _write_by_renaming(content, target)


def _write_if_undeletable(content: BinaryIO, target: Path) -> bool:
    """Writes the target directly if it cannot be deleted, since then a draft could not be either."""
    try:
        file = target.open("xb")
    except FileExistsError:
        # Neither call changes a file, but each first checks the right to delete it.
        probe = (lambda: target.rename(target)) if sys.platform == "win32" else target.rmdir
        if not (_is_denied(probe) and os.access(target.parent, os.W_OK)):
            return False
        _overwrite(content, target)
        return True
    with file:  # it stays open, because a drop folder may not let it be opened again
        if _is_denied(target.unlink):
            _copy(content, file)
            return True
    if sys.platform == "win32":  # which deletes no open file
        _with_retries(target.unlink)
        if os.path.lexists(target):  # a server may report success and keep the file
            _overwrite(content, target)
            return True
    return False


def _write_by_renaming(content: BinaryIO, target: Path) -> None:
    with _draft_in(target.parent) as (file, draft):
        with suppress(OSError):  # there may be no earlier file, and network shares have no modes
            shutil.copymode(target, draft)
        _copy(content, file)
        if sys.platform == "win32":  # which cannot rename an open file; elsewhere closing would unlock it
            file.close()
        try:
            _with_retries(lambda: draft.replace(target))
        except PermissionError:
            with suppress(OSError):
                draft.unlink()
            if target.exists() and not draft.exists():
                raise  # the target itself is in use or protected
            _overwrite(content, target)  # a server may tell of its rules only now


def _overwrite(content: BinaryIO, target: Path) -> None:
    """Overwrites the file in place. It is grown first, so a full disk leaves the earlier content."""
    earlier = target.stat().st_size if target.exists() else 0
    try:
        with target.open("ab") as file:
            _copy(content, file, earlier)
    except OSError:
        with suppress(OSError):
            os.truncate(target, earlier)
        raise
    with target.open("r+b") as file:
        _copy(content, file)
        file.truncate()


def _copy(content: BinaryIO, file: BinaryIO, start: int = 0) -> None:
    content.seek(start)
    shutil.copyfileobj(content, file)
    _flush_to_disk(file)


def _is_denied(action: Callable[[], object]) -> bool:
    """Whether the action fails for lack of permission. Any other failure is ignored."""
    try:
        action()
    except OSError as error:
        return isinstance(error, PermissionError) and getattr(error, "winerror", None) != SHARING_VIOLATION
    return False


def _with_retries(action: Callable[[], object]) -> None:
    """Calls `action`, and on Windows tries again while permission is denied.

    On Windows a virus scanner or OneDrive holds a new file open for a moment, which blocks changes.
    """
    for seconds in RETRY_SECONDS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            action()
            return
        time.sleep(seconds)
    action()


@contextmanager
def _draft_in(folder: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """A temporary file, open and locked, and its path."""
    _clear_abandoned_drafts(folder)
    while True:
        draft = folder / f".{secrets.token_hex(6)}.part"
        try:
            with draft.open("xb") as file:
                _lock(file, wait=True)
                if draft.exists():  # another process may have cleared it just before it was locked
                    yield file, draft
                    return
        finally:
            with suppress(OSError):
                _with_retries(draft.unlink)


@contextmanager
def _checked_target(path: Path, is_project: bool) -> Iterator[Path]:
    """Yields the real path, and turns the block's OSError into a message about it."""
    target = None
    try:
        target = Path(os.path.realpath(path))
        _check_target(path, target, is_project)
        yield target
    except OSError as error:
        of_target = str(target) in (error.filename, error.filename2) and os.path.lexists(path)
        if of_target and isinstance(error, PermissionError) and sys.platform == "win32":
            message = tr("Cannot write {path}: if it is open in another program, close it there first.")
        else:
            message = tr("Cannot write {path}: {reason}.")
        raise PlaygroundError(message.format(path=path, reason=error.strerror or error)) from error


def _check_target(path: Path, target: Path, is_project: bool) -> None:
    """Refuses a target that cannot or must not be written.

    Renaming would replace even a read-only file or a device, so those are refused here.
    """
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
    with _ignoring_unsupported():
        os.fsync(file.fileno())


@contextmanager
def _ignoring_unsupported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise


def _clear_abandoned_drafts(folder: Path) -> None:
    """Deletes the folder's drafts that nobody is writing.

    A writer holds its draft's lock, and the system frees the locks of a process that is killed.
    """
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
    """Locks the file, and returns False where the disk has no such locks.

    Raises BlockingIOError if another process holds the lock.
    """
    if sys.platform != "win32":
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            return True
        except BlockingIOError:
            raise
        except OSError:
            pass
    return False
