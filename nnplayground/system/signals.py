"""The signals that ask the program to end: Ctrl+C, a kill, and a terminal that closes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

STOP_SIGNALS = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"  # no system has all four


@contextmanager
def on_stop_signal(handle: Callable[[], object]) -> Iterator[None]:
    """Makes the stop signals call `handle` during the block, instead of ending the program."""
    with ExitStack() as restore:
        for name in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            number = getattr(signal, name, None)
            under_nohup = name == "SIGHUP" and number and signal.getsignal(number) == signal.SIG_IGN
            if number and not under_nohup:
                restore.callback(signal.signal, number, signal.signal(number, lambda *_: handle()))
        yield


@contextmanager
def deferring_ctrl_c(report: Callable[[float], object]) -> Iterator[Callable[[float], None]]:
    """Defers Ctrl+C until the function that this yields is called, so that no update is left half made.

    A second Ctrl+C does not wait, and a handler of the caller's own stays in charge.
    """
    pressed: list[bool] = []

    def press(*_: object) -> None:
        if pressed:
            raise KeyboardInterrupt
        pressed.append(True)

    def report_or_stop(done: float) -> None:
        if pressed:
            raise KeyboardInterrupt
        report(done)

    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as restore:
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            restore.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, press))
        yield report_or_stop
    if pressed:
        raise KeyboardInterrupt
