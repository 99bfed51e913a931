"""What motion costs: xvfb-run -s "-screen 0 2800x1600x24" python -m tests.benchmarks.motion [PART…]"""

import math
import time

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from nnplayground.document.changes import Change
from nnplayground.ui.style.motion import Animation, choose_motion
from tests.benchmarks.timing import heading, line, opened, run_parts, settle, titled
from tests.ui.driving import wait

TURNS, TURN_SECONDS = 15, 0.6


class Events(QObject):
    """The times at which `watched` gets events of one kind."""

    def __init__(self, watched, kind):
        super().__init__()
        self.kind, self.times = kind, []
        watched.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == self.kind:
            self.times.append(time.perf_counter())
        return False


def timer_events():
    """Of the whole program, in two seconds."""
    ticks = Events(QApplication.instance(), QEvent.Type.Timer)
    wait(2)
    QApplication.instance().removeEventFilter(ticks)
    return len(ticks.times)


def signal(window):
    view = window.document.view
    view.set_probe(view.stored_probe(1))
    return window.workspace.diagram


def step(window):
    window.document.step()
    while window.workspace.diagram.animator.sweep is None:
        wait(0.005)
    return window.workspace.diagram


def flow(window):
    window.document.set_pace(20)
    window.document.train()
    return window.workspace.diagram


def slide(window):
    panel, view = window.workspace.panel("neuron"), window.document.view
    view.set_probe(view.stored_probe(1))
    wait(4)  # the first cells stand still, so that they can be read
    return panel.grids


# A title, an example, what starts the motion and returns the widget that moves, and seconds to watch it for.
CASES = [
    (title, name, start, seconds)
    for title, start, seconds in (("Signal", signal, 0.8), ("Step", step, 2.8), ("Flow", flow, 2))
    for name in ("spiral", "draw", "convolution")
]
CASES += [("Sliding kernel", name, slide, 3) for name in ("small-convolution", "convolution")]


def frames():
    names = (
        "Frames a second",
        "Longest gap",
        "Processor time a frame",
        "Frames afterwards",
        "Timer events before, after",
    )
    heading("Motion", "Network", *names, words=2)
    for title, name, start, seconds in CASES:
        with opened(name) as window:
            wait(1)
            for animation in window.findChildren(Animation):  # an example may open with one
                animation.stop()
            idle_ticks = timer_events()
            paints, began = Events(start(window), QEvent.Type.Paint), time.thread_time()
            wait(seconds)
            gaps, cost = np.diff(paints.times), (time.thread_time() - began) / len(paints.times)
            window.document.train(False)
            settle(window)
            while any(each.playing for each in window.findChildren(Animation)):
                wait(0.1)
            wait(0.3)
            paints.times.clear()
            ticks = timer_events()
            line(
                title,
                titled(name),
                f"{1 / gaps.mean():.0f}",
                f"{1000 * gaps.max():.0f} ms",
                f"{1000 * cost:.1f} ms",
                str(len(paints.times)),
                f"{idle_ticks}, {ticks}",
            )


def timed(animator):
    """A list that gains the processor time of each painting of the flow."""
    paint, costs = animator.paint_under_numbers, []

    def paint_timed(*arguments):
        began = time.thread_time()
        paint(*arguments)
        if animator.flowing:
            costs.append(time.thread_time() - began)

    animator.paint_under_numbers = paint_timed
    return costs


def training():
    heading("Network", "Rate with motion ÷ without", "Middle half of the turns", "Processor time a frame")
    for name in ("2-8-8-2", "spiral", "draw", "convolution"):
        with opened(name) as window:
            document, rates = window.document, {True: [], False: []}
            costs = timed(window.workspace.diagram.animator)
            document.set_pace(math.inf)
            document.train()
            wait(2)
            for turn in range(2 * TURNS):  # with, without, without, with…, since a machine's speed drifts
                choose_motion(wanted := turn % 4 in (0, 3))
                document.announce(Change.DISPLAY)
                wait(0.1)
                epochs, clock = document.project().current.epochs, time.perf_counter()
                wait(TURN_SECONDS)
                rates[wanted].append(
                    (document.project().current.epochs - epochs) / (time.perf_counter() - clock)
                )
            choose_motion(True)
            low, middle, high = np.percentile(np.divide(rates[True], rates[False]), (25, 50, 75))
            line(titled(name), f"{middle:.1%}", f"{low:.1%} to {high:.1%}", f"{1000 * np.mean(costs):.2f} ms")


if __name__ == "__main__":
    run_parts(frames, training)
