"""A fault of ours is logged and shown briefly, and the program goes on, so that the work can be saved."""

import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Notice

QUIET_SECONDS = 5  # a fault that repeats is reported again only after it has been away this long
LOG_BYTES = 1_000_000


def log_path() -> Path:
    return home() / "errors.log"


class ExceptionHook(QObject):
    _caught = Signal(object)

    def __init__(self, show: Callable[[Notice], object], parent: QObject) -> None:
        super().__init__(parent)
        self._show = show
        self._last_seen: dict[object, float] = {}
        # Queued, because the fault may be on another thread or in the middle of painting.
        self._caught.connect(self._notify, Qt.ConnectionType.QueuedConnection)

    def _notify(self, notice: Notice) -> None:
        self._show(notice)

    def install(self) -> None:
        sys.excepthook = self.report
        threading.excepthook = lambda fault: self.report(fault.exc_type, fault.exc_value, fault.exc_traceback)

    def report(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None and isinstance(error.__context__, _EventLoopError):
            error.__context__ = None
        if isinstance(error, PlaygroundError):
            self._caught.emit(Notice(str(error), problem=True))
            return
        place = kind, *((frame.f_code, line) for frame, line in list(traceback.walk_tb(trace))[-1:])
        last, self._last_seen[place] = self._last_seen.get(place), time.monotonic()
        if last is not None and self._last_seen[place] - last < QUIET_SECONDS:
            return
        text = tr("Something went wrong inside the program ({kind}). Your work can still be saved.")
        text = text.format(kind=kind.__name__)
        with suppress(OSError):
            _log("".join(traceback.format_exception(kind, error, trace)))
            text += " " + tr("The details are in {path}.").format(path=log_path())
        self._caught.emit(Notice(text, problem=True))


def run_event_loop_safely(run: Callable[[], int]) -> int:
    """Runs the event loop so that a fault in a paint or event handler cannot crash the program.

    Python 3.11 puts off making an exception's object, and PySide crashes on such a half-made exception.
    While another exception is being handled, Python makes the object at once.
    """
    try:
        raise _EventLoopError
    except _EventLoopError:
        return run()


class _EventLoopError(Exception):
    """A dummy exception for `run_event_loop_safely`; never a real fault."""


def _log(details: str) -> None:
    home().mkdir(parents=True, exist_ok=True)
    log = RotatingFileHandler(log_path(), maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.handle(logging.makeLogRecord({"msg": details}))
    log.close()
