"""The real window's speed: xvfb-run -s "-screen 0 2800x1600x24" python -m tests.benchmarks.window [PART…]

Set QT_SCALE_FACTOR=2 for scale 2. The parts are those in PARTS; `memory` takes 15 minutes.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.engine import layers
from nnplayground.engine.editing import architecture_edits
from nnplayground.project import recipes
from nnplayground.project.checkpoint import Project
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run
from nnplayground.ui import create_window
from nnplayground.ui.panels.registry import PANELS
from tests.ui.driving import move, press, release, wait

# Beside the examples: (example, hidden layers).
SHAPES = {
    "2-8-8-2": ("29-parameters", [8, 8]),
    "6×8": ("spiral", [8] * 6),
    "256-512-512-10": ("draw", [512, 512]),
}
LAUNCH = """
import sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QWidget
from nnplayground import cli
from tests.ui.driving import drag

def draw():
    window = next(each for each in app.topLevelWidgets() if each.isVisible())
    window.repaint()
    drag(window.findChild(QWidget, "digitCanvas"), [(50, 40), (150, 40), (90, 160)])
    print(window.findChild(QLabel, "predictedDigit").text(), time.time(), flush=True)
    app.exit()

app = QApplication([])
QTimer.singleShot(0, draw)
cli.main([])
"""


def milliseconds(action):
    """Until the result is painted."""
    began = time.perf_counter()
    action()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - began)


@contextmanager
def opened(name):
    example, hidden = SHAPES.get(name, (name, None))
    window = create_window(example)
    if hidden:
        window.document.open(Project(name, recipes.adjusted(window.document.checkpoint, hidden)))
    window.resize(1366, 768)
    window.show()
    window.document.set_pace(math.inf)
    wait(0.3)
    yield window
    window.shut_down(keep_work=False)
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class PaintTimes(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.times = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.times.append(time.perf_counter())
        return False


def frames(names=(*(name for name, each in EXAMPLES.items() if not each.collects), *SHAPES), seconds=1.5):
    print("Frames while training, for the worst tab: a second, 95th percentile and longest gap")
    for name in names:
        with opened(name) as window:
            document, found = window.document, {}
            paints = PaintTimes(window.workspace.diagram)
            if document.view.probe is None:
                document.view.set_probe(document.view.stored_probe(0))
            for tab in (p.name for p in PANELS if p.area == "tabs" and window.workspace.shows(p.name)):
                window.workspace.panel(tab)
                document.train()
                wait(0.5)
                paints.times.clear()
                wait(seconds)
                gaps = 1000 * np.diff(paints.times)
                found[tab] = 1000 / gaps.mean(), np.percentile(gaps, 95), gaps.max()
            worst = [choose(found, key=lambda tab: found[tab][i]) for i, choose in enumerate((min, max, max))]
            print(f"  {name:20}", *(f"{found[tab][i]:6.1f} ({tab:10})" for i, tab in enumerate(worst)))


def share(names=("2-8-8-2", "6×8", "spiral", "protein", "zip-code", "draw", "256-512-512-10", "convolution")):
    print("Training speed in the window, as a share of the command line's train_seconds rate")
    for name in names:
        with opened(name) as window:
            document, shares = window.document, []
            # Short turns, since a shared machine changes speed, but long enough for an epoch's scoring.
            seconds, turns = (12, 3) if name == "convolution" else (1.5, 7)
            for _ in range(turns):
                run, began = Run(document.checkpoint), document.checkpoint.epochs
                while run.train_seconds < 0.6:
                    run.advance()
                alone = (run.trainer.epochs - began) / run.train_seconds
                document.train()
                wait(0.5)
                epochs, clock = document.checkpoint.epochs, time.perf_counter()
                wait(seconds)
                shares.append((document.checkpoint.epochs - epochs) / (time.perf_counter() - clock) / alone)
                document.train(False)
                wait(0.1)
            print(f"  {name:20} {statistics.median(shares):.0%}")


def _gesture(widget, start):
    press(widget, start)
    path = [start + QPointF(30 * math.sin(turn / 9), 30 - 30 * math.cos(turn / 9)) for turn in range(90)]
    times = [milliseconds(lambda point=point: move(widget, point)) for point in path]
    release(widget, start)
    return f"{1000 / statistics.mean(times):.0f} a second, 95% within {np.percentile(times, 95):.1f} ms"


def gestures():
    print("While paused, from each mouse move to its painted result")
    for name in ("draw", "convolution"):
        with opened(name) as window:
            wait(1.5)
            print(f"  drawing, {name}:", _gesture(window.findChild(QWidget, "digitCanvas"), QPointF(100, 60)))
            diagram = window.workspace.diagram
            column = diagram.scene.layout.columns[1]
            print(f"  dragging, {name}:", _gesture(diagram, diagram.transform.map(column.rect(0).center())))
    with opened("three-neurons") as window:
        window.workspace.panel("surfaces")
        wait(1)
        print("  rotating:", _gesture(window.findChild(QWidget, "surfacesCanvas"), QPointF(200, 60)))


def latency():
    edits = {
        "add a neuron": lambda plan: architecture_edits.add_neuron(plan, 1),
        "remove a neuron": lambda plan: architecture_edits.remove_neuron(plan, 1, 0),
        "insert a layer": lambda plan: architecture_edits.insert_layer(plan, 2, layers.dense(512, "relu")),
        "remove a layer": lambda plan: architecture_edits.remove_layer(plan, 2),
        "reorder": lambda plan: architecture_edits.move_layer(plan, 1, 2),
    }
    print("Edit to painted diagram on 256-512-512-10 while training, median of 5")
    with opened("256-512-512-10") as window:
        document = window.document
        document.train()
        for title, edit in edits.items():
            times = []
            for _ in range(5):
                wait(0.3)
                times.append(milliseconds(lambda edit=edit: document.reshape("edit", edit)))
                document.undo()
            print(f"  {title}: {statistics.median(times):.0f} ms")
    print("Pause, longest of 10")
    for name in ("256-512-512-10", "convolution"):
        for batch in (64, 0):
            with opened(name) as window:
                document, times = window.document, []
                document.edit(
                    "batch", lambda now, b=batch: replace(now, settings=replace(now.settings, batch_size=b))
                )
                for _ in range(10):
                    document.train()
                    wait(0.31)
                    times.append(milliseconds(window.menus.actions["train"].trigger))
                print(f"  {name}, batch {batch or 'of all rows'}: {max(times):.0f} ms")


def launch():
    times = []
    for _ in range(6):
        began = time.time()
        answer, answered = subprocess.check_output([sys.executable, "-c", LAUNCH], text=True).split()
        assert answer == "7"
        times.append(float(answered) - began)
    print(f"Launch to an answered stroke, median of 5 after a first: {statistics.median(times[1:]):.2f} s")


def idle():
    with opened("draw"):
        wait(3)
        used = time.process_time()
        wait(10)
        print(f"Processor use when idle: {(time.process_time() - used) / 10:.2%}")


def memory(minutes=15):
    with opened("draw") as window:
        window.document.train()
        sizes = []
        for _ in range(minutes):
            wait(60)
            sizes.append(round(psutil.Process().memory_info().rss / 1e6))
        print("Resident megabytes after each minute of training `draw`:", *sizes)


PARTS = {part.__name__: part for part in (memory, launch, idle, gestures, latency, share, frames)}


def main(names=()):
    with tempfile.TemporaryDirectory() as home:
        os.environ["NNPLAYGROUND_HOME"] = home
        _app = QApplication.instance() or QApplication([])
        for name in names or PARTS:
            PARTS[name]()
            sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
