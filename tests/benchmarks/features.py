"""How long each feature keeps its user waiting, on a small and a large input.

xvfb-run -s "-screen 0 2800x1600x24" python -m tests.benchmarks.features [PART…]
"""

import os
import subprocess
import sys
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from nnplayground import api
from nnplayground.project.nnp.writer import save_project
from nnplayground.ui.files.animation import Animation
from nnplayground.ui.tasks.background import run_in_background
from tests.benchmarks.timing import heading, line, opened, run_parts, settle, tabs_of
from tests.ui.driving import wait

SIZES = "Small", "Large table", "Large network"


def scratch(name):
    return Path(os.environ["NNPLAYGROUND_HOME"]) / name


@cache
def projects():
    """`spiral`; 100,000 rows of 20 numbers; and 256-1024-1024-10 on the digits. All are trained a little."""
    rows = np.random.default_rng(0).standard_normal((100_000, 20)).round(3)
    table = api.table(rows, (rows[:, 0] * rows[:, 1] > 0).astype(int))
    models = (
        api.load("spiral").reset().train(60),
        api.build(table, hidden=[64, 32]).train(3),
        api.load("zip-code").change(hidden=[1024, 1024]).reset(batch_size=128).train(2),
    )
    paths = [scratch(f"{number}.nnp") for number in range(len(models))]
    for model, path in zip(models, paths, strict=True):
        model.save(path)
    return paths


def seconds(action):
    """By the clock, or with CPU=1 in processor time, which suits a busy machine."""
    clock = (lambda: sum(os.times()[:4])) if os.environ.get("CPU") else time.perf_counter
    began = clock()
    action()
    return f"{clock() - began:.2f} s"


def table(title, columns):
    heading(title, *SIZES)
    for name in dict.fromkeys(name for column in columns for name in column):
        line(name, *(column.get(name, "") for column in columns))


def python():
    def timed(path):
        model = api.load(path)
        rows = model.checkpoint.data.dataset.inputs
        actions = {
            "`load`": partial(api.load, path),
            "`scores`": model.scores,
            "`predict`, all rows": partial(model.predict, rows),
            "`save`, as in autosave": partial(save_project, model.project, scratch("copy.nnp")),
            "`export` to ONNX": partial(model.export, scratch("out.onnx")),
            "`export` to NumPy": partial(model.export, scratch("out.py")),
            "`export` to PyTorch": partial(model.export, scratch("out.py"), torch=True),
            "`export` to LaTeX": partial(model.export, scratch("out.tex")),
        }
        return {name: seconds(action) for name, action in actions.items()}

    table("Python", [*map(timed, projects())])


def commands():
    def run(*arguments):
        command = [sys.executable, "-m", "nnplayground", *map(str, arguments)]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True))

    def timed(path):
        return {
            "`--version`": run("--version"),
            "`info`": run("info", path),
            "`export` to ONNX": run("export", path, scratch("out.onnx")),
            "`export` to SVG": run("export", path, scratch("out.svg")),
        }

    table("Command line", [*map(timed, projects())])


def window():
    def timed(path):
        with opened("xor") as window:
            document, found = window.document, {}

            def until_settled(action):
                return seconds(lambda: (action(), settle(window)))

            def open_file():
                window.opener.open_file(path)
                while document.path != path:
                    wait(0.01)

            def animate():
                write = partial(Animation(document, window).write, scratch("run.gif"))
                run_in_background(window, "GIF", write, lambda _: None).wait()

            found["Open"] = until_settled(open_file)
            document.set_pace(float("inf"))
            document.train_for(60 if len(document.checkpoint.data.dataset) < 1000 else 2)
            settle(window)
            for tab in tabs_of(window):
                found[f"{tab.title}, in full detail"] = until_settled(
                    partial(window.workspace.panel, tab.name)
                )
            window.workspace.panel("landscape").modes.buttons["race"].click()
            settle(window)
            found["The optimizers' race, worked out"] = until_settled(
                window.findChild(QWidget, "startRace").click
            )
            window.workspace.panel("curves")
            found["GIF of 60 epochs (large: 2)"] = seconds(animate)
            return found

    table("Window", [*map(timed, projects())])


if __name__ == "__main__":
    run_parts(python, commands, window)
