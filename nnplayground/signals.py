"""The signals that ask the program to end: Ctrl+C, a kill, and a terminal that closes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

STOP_SIGNALS = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"  # no system has all four


@contextmanager
def on_stop_signal(handle: Callable[[], object]) -> Iterator[None]:
    """Meanwhile those signals call `handle`, and do not end the program."""
    with ExitStack() as restore:
        for name in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            number = getattr(signal, name, None)
            under_nohup = name == "SIGHUP" and number and signal.getsignal(number) == signal.SIG_IGN
            if number and not under_nohup:
                restore.callback(signal.signal, number, signal.signal(number, lambda *_: handle()))
        yield
