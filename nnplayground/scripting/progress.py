"""Progress and passing messages for the Python interface: in a notebook's cell, or in a terminal."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

from nnplayground.base.i18n import tr
from nnplayground.scripting import arguments

Report = Callable[[float], object]
DELAY, INTERVAL = 1.0, 0.2  # seconds until a bar appears, and between its updates


class Say(Protocol):
    def __call__(self, text: str, done: float | None = None) -> None: ...


@contextmanager
def reporting(report: Report | None, title: str) -> Iterator[Report]:
    """Yields the caller's own `report`, or else one that shows a bar if the work takes long."""
    if report is not None:
        arguments.check("report", report, arguments.FUNCTION)
        yield report
        return
    started = time.monotonic()
    due = started + DELAY

    def show(done: float) -> None:
        nonlocal due
        if (now := time.monotonic()) < due:
            return
        from tqdm import tqdm

        due, elapsed, done = now + INTERVAL, now - started, min(done, 1.0)
        left = tqdm.format_interval(elapsed * (1 - done) / done) if done else "?"
        times = tr("{elapsed}, {remaining} left").format(
            elapsed=tqdm.format_interval(elapsed), remaining=left
        )
        say(f"{title} {100 * done:.0f}%, {times}", done)

    with status_line() as say:
        yield show


@contextmanager
def status_line() -> Iterator[Say]:
    """Yields a function that shows one line, with a bar if there is a share done. The line goes at the end.

    Where the output is a file or a pipe, nothing is shown.
    """
    shown: Any = None

    def in_notebook(text: str, done: float | None = None) -> None:
        nonlocal shown
        bar = "" if done is None else f'<progress value="{done:.3f}"></progress> '
        content = {"text/plain": text, "text/html": bar + html.escape(text)}
        if shown is None:
            shown = sys.modules["IPython"].display.display(content, raw=True, display_id=True)
            at_end.callback(shown.update, {"text/plain": "", "text/html": ""}, raw=True)
        else:
            shown.update(content, raw=True)

    def in_terminal(text: str, done: float | None = None) -> None:
        nonlocal shown
        from tqdm import tqdm

        layout = "{desc}" if done is None else "{bar:20} {desc}"
        if shown is None:
            shown = at_end.enter_context(tqdm(total=1.0, bar_format=layout, leave=False, disable=None))
        shown.n = done or 0
        shown.set_description_str(text)

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    with ExitStack() as at_end:
        yield in_notebook if hasattr(shell, "kernel") else in_terminal if sys.stderr else _say_nothing


def _say_nothing(text: str, done: float | None = None) -> None:
    """For pythonw, which has no output."""
