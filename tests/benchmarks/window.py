"""The real window's speed: xvfb-run -s "-screen 0 2800x1600x24" python -m tests.benchmarks.window [PART…]

Set QT_SCALE_FACTOR=2 for scale 2. The parts are named at the end of this file.
"""

import math
import statistics
import subprocess
import sys
import time
from functools import partial
from itertools import cycle

import numpy as np
import psutil
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.document.changes import Change
from nnplayground.editing import architecture_edits, pruning
from nnplayground.engine import layers
from nnplayground.explain.inside.selection import Spot
from nnplayground.project import recipes
from nnplayground.project.run import Run
from nnplayground.ui.style.motion import choose_motion
from nnplayground.ui.widgets.pinning import pin_present
from tests.benchmarks.timing import heading, line, opened, run_parts, settle, tabs_of, titled
from tests.ui.driving import LEFT, wait

PACE = 100  # steps a second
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


def watch_frames(document, seconds):
    """Frames with new weights: how many a second, the longest gap, and the GUI thread's time for each."""
    times, began = [], time.thread_time()

    def note(changes):
        if changes & Change.WEIGHTS:
            times.append(time.perf_counter())

    document.changed.connect(note)
    wait(seconds)
    document.changed.disconnect(note)
    gaps = np.diff(times) if len(times) > 1 else np.array([seconds])
    return 1 / gaps.mean(), 1000 * gaps.max(), 1000 * (time.thread_time() - began) / (len(gaps) + 1)


def frames():
    heading("Network", "Views", "Frames a second", "Worst", "Longest gap", "Processor time a frame", words=2)
    for name in ("spiral", "protein", "draw"):
        with opened(name) as window:
            document, workspace = window.document, window.workspace
            document.set_pace(PACE)
            document.train()
            for enlarged in (False, True):
                found = {}
                views = {each.title: each.name for each in tabs_of(window)} | (
                    {"Diagram": ""} if enlarged else {}
                )
                for title, tab in views.items():
                    (workspace.panel(tab) if tab else workspace.diagram).setFocus()
                    workspace.enlarge(enlarged)
                    wait(0.3)
                    found[title] = watch_frames(document, 0.7)
                    workspace.enlarge(False)
                rates, gaps, costs = np.transpose([*found.values()])
                line(
                    titled(name),
                    "enlarged" if enlarged else "in front",
                    f"{np.median(rates):.0f}",
                    f"{rates.min():.0f} ({[*found][rates.argmin()]})",
                    f"{gaps.max():.0f} ms",
                    f"{np.median(costs):.1f} to {costs.max():.1f} ms",
                )


def share():
    heading("Network", "Share of the command line's rate", "Frames a second", "Processor time a frame")
    for name in ("2-8-8-2", "spiral", "protein", "draw", "256-512-512-10", "convolution"):
        with opened(name) as window:
            document, found = window.document, []
            document.set_pace(math.inf)
            for _ in range(3):  # in short turns, since a shared machine changes speed
                run, began = Run(document.checkpoint, curves=False), document.checkpoint.epochs
                while run.train_seconds < 0.5:
                    run.advance()
                alone = (run.trainer.epochs - began) / run.train_seconds
                document.train()
                wait(0.4)
                epochs, clock = document.project().current.epochs, time.perf_counter()
                rate, _, cost = watch_frames(document, 1.4)
                speed = (document.project().current.epochs - epochs) / (time.perf_counter() - clock)
                found.append((speed / alone, rate, cost))
                document.train(False)
                settle(window, 0.5)
            kept, rate, cost = np.median(found, axis=0)
            line(titled(name), f"{kept:.0%}", f"{rate:.0f}", f"{cost:.1f} ms")


def moves_a_second(widget, start):
    """Each move is painted before the next is sent. Where moves change the input, only those count."""
    document, moves, readings = widget.window().document, 0, []

    def note(changes):
        readings.extend([changes] * bool(changes & Change.PROBE))

    handle, start = widget.window().windowHandle(), widget.mapTo(widget.window(), start)
    QTest.mousePress(handle, LEFT, pos=start.toPoint())
    document.changed.connect(note)
    began = time.perf_counter()
    while (took := time.perf_counter() - began) < 0.6:
        moves += 1
        place = start + QPointF(30 * math.sin(moves / 6), 30 - 30 * math.cos(moves / 6))
        QTest.mouseMove(handle, place.toPoint())
        wait(0.001)
    document.changed.disconnect(note)
    QTest.mouseMove(handle, start.toPoint())
    QTest.mouseRelease(handle, LEFT, pos=start.toPoint())
    return f"{(len(readings) or moves) / took:.0f}"


def gestures():
    def on(name, tab=None, switch=None):
        def aim(window):
            if tab:
                window.workspace.panel(tab)
            if switch:
                window.findChild(QWidget, switch).click()
            settle(window, 2)
            widget = window.findChild(QWidget, name)
            return widget, QPointF(widget.rect().center())

        return aim

    def neuron(window):
        diagram = window.workspace.diagram
        column = diagram.scene.layout.columns[1]
        return diagram, diagram.transform.map(column.rect(column.shown[0]).center())

    heading("Gesture", "Frames a second", "Enlarged", "While training at full speed")
    for title, name, aim in (
        ("Drawing for `draw`", "draw", on("digitCanvas")),
        ("Drawing for `convolution`", "convolution", on("digitCanvas")),
        ("Dragging a neuron of `draw`", "draw", neuron),
        ("Dragging a neuron of `spiral`", "spiral", neuron),
        ("Dragging over the map of `autoencoder`", "autoencoder", on("layerMap", "map")),
        ("Rotating the surfaces of `three-neurons`", "three-neurons", on("surfacesCanvas", "surfaces")),
        ("Rotating the landscape of `xor`", "xor", on("landscapeSurface", "landscape")),
    ):
        with opened(name) as window:
            rates = []
            for enlarged, training in ((False, False), (True, False), (False, True)):
                aim(window)[0].setFocus()
                window.workspace.enlarge(enlarged)
                place = aim(window)
                window.document.set_pace(math.inf)
                window.document.train(training)
                wait(0.1)
                rates.append(moves_a_second(*place))
            line(title, *rates)


def text():
    heading("Network", "Typing", "Writing prose", "Typing while it trains", "Writing while it trains")
    names = load_builtin("places-en").windows.corpus.text()
    prose = text_dataset("prose", corpus_of(names.replace("\n", " ") + "\n", "prose"))
    for name in ("bigram", "next-letter", "transformer"):
        with opened(name) as window:
            document, panel, rates = window.document, window.workspace.panel("text"), []
            document.edit("Prose", partial(recipes.switched_to, dataset=prose))  # lines are written slowly
            document.set_pace(math.inf)
            choose_motion(True)
            window.activateWindow()
            for training in (False, True):
                document.train(False)
                document.reset()
                settle(window)
                if training:
                    document.train_for(10**6)
                panel.line.setFocus()
                keys = cycle([*"newton ", *[Qt.Key.Key_Backspace] * 7])
                presses = map(partial(QTest.keyPress, window.windowHandle()), keys)  # one event, like a move
                rates.append(inputs_a_second(document, partial(next, presses)))
                panel.write.trigger()
                rates.append(inputs_a_second(document, lambda: None))
            line(titled(name), *rates)


def inputs_a_second(document, act):
    """How often the input changes while `act` is repeated, and the GUI thread's time for each change."""
    began, used = time.perf_counter(), time.thread_time()
    count, last = 0, document.view.probe
    while (took := time.perf_counter() - began) < 1.5:
        act()
        wait(0.001)
        count, last = count + (document.view.probe is not last), document.view.probe
    return f"{count / took:.0f} ({1000 * (time.thread_time() - used) / max(count, 1):.1f} ms)"


class Pulse:
    """Notes the longest time for which the event loop stands still."""

    def __init__(self):
        self.timer = QTimer(interval=2)
        self.timer.timeout.connect(self.beat)
        self.timer.start()
        self.last, self.longest = time.perf_counter(), 0.0

    def beat(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)

    def during(self, action):
        """How long it took, and the longest freeze until its result has been shown."""
        self.last, self.longest = time.perf_counter(), 0.0
        began = self.last
        action()
        took = time.perf_counter() - began
        wait(0.25)
        return took, self.longest


def freezes():
    heading("Network", "Longest freeze", "Slowest edit")
    pulse, points = Pulse(), recipes.open_dataset("spiral")
    for name in ("convolution", "256-512-512-10", "256-4000-4000-10", "2-900000-8-2"):
        with opened(name) as window:
            document, plan = window.document, window.document.network.architecture

            def reshape(change, *arguments, document=document):
                return partial(document.reshape, "Edit", lambda old: change(old, *arguments))

            document.set_pace(math.inf)
            actions = {
                "train": lambda document=document: (document.train(), wait(1)),
                "pause": partial(document.train, False),
                "select": partial(document.view.select, Spot(2, 0)),
                "add a neuron": reshape(architecture_edits.add_neuron, 1),
                "halve a layer": reshape(architecture_edits.resize_layer, 1, plan.layers[1].size // 2),
                "insert a layer": reshape(
                    architecture_edits.insert_layer, plan.output, layers.dense(8, "relu")
                ),
                "undo": document.undo,
                "prune": partial(document.rewire, "Prune", partial(pruning.prune, share=0.5)),
                "pin": partial(pin_present, document),
                "reset": document.reset,
                "change the data": partial(
                    document.edit, "Data", partial(recipes.switched_to, dataset=points)
                ),
            }
            found = {title: pulse.during(action) for title, action in actions.items()}
            edits = found | {"train": (0, 0)}
            frozen, slowest = max(found, key=lambda t: found[t][1]), max(edits, key=edits.get)
            line(
                titled(name), f"{found[frozen][1]:.2f} s ({frozen})", f"{found[slowest][0]:.2f} s ({slowest})"
            )


def footprint():
    """First of all, while this process has done nothing else."""
    heading("What", "Measured")
    times = []
    for _ in range(6):
        began = time.time()
        answer, answered = subprocess.check_output([sys.executable, "-c", LAUNCH], text=True).split()
        assert answer == "7"
        times.append(float(answered) - began)
    line("From starting Python to an answered stroke", f"{statistics.median(times[1:]):.2f} s")
    with opened("draw") as window:
        document, process = window.document, psutil.Process()
        settle(window)
        wait(1)
        used = time.process_time()
        wait(4)
        line("Processor use when idle", f"{(time.process_time() - used) / 4:.2%}")
        line("Memory after the launch", f"{process.memory_info().rss / 1e6:.0f} MB")
        document.train()
        while document.history.bytes_used < 0.95 * document.history.budget:
            document.set_rate(0.999 * document.checkpoint.rate)  # each change is kept, as after an epoch
            wait(0.04)
        for tab in tabs_of(window):
            window.workspace.panel(tab.name)
            wait(0.5)
        title = "Memory while `draw` trains, with the history full and every tab opened"
        line(title, f"{process.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    run_parts(footprint, frames, share, gestures, text, freezes)
