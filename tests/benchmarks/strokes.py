"""How many pen-drawn digits a network reads when they are drawn on the real canvas.

python -m tests.benchmarks.strokes [EXAMPLE…]
"""

import argparse
import gzip
import json
import os
import tempfile
import time

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from nnplayground.ui import create_window
from tests.conftest import SHARED_DATA
from tests.ui.driving import move, press, release

STROKES = SHARED_DATA / "strokes" / "digits.jsonl.gz"
SMALLEST, LARGEST = 0.25, 0.95  # of the canvas's shorter side


def placed(strokes, canvas, random):
    """At a random size and position, on whole pixels as a mouse reports them."""
    room = np.array([canvas.width(), canvas.height()]) - 1
    scaled = [np.array(stroke) for stroke in strokes]
    size = random.uniform(SMALLEST, LARGEST) * room.min()
    corner = random.uniform(0, room - size * np.concatenate(scaled).max(axis=0))
    return [list(map(tuple, (corner + size * stroke).round().tolist())) for stroke in scaled]


def replay(model, drawings, seed):
    """The share read rightly, and the seconds from each stroke's end to its answer."""
    window = create_window(model)
    window.show()
    QApplication.processEvents()
    canvas, answer = window.findChild(QWidget, "digitCanvas"), window.findChild(QLabel, "predictedDigit")
    clear = window.findChild(QAction, "clearCanvasAction")
    random, right, delays = np.random.default_rng(seed), 0, []
    for drawing in drawings:
        clear.trigger()
        for stroke in placed(drawing["strokes"], canvas, random):
            press(canvas, stroke[0])
            for point in stroke[1:]:
                move(canvas, point)
            began = time.perf_counter()
            release(canvas, stroke[-1])
            delays.append(time.perf_counter() - began)
        right += answer.text() == str(drawing["digit"])
    window.close()
    return right / len(drawings), delays


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", default=["draw", "convolution"], metavar="EXAMPLE")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not STROKES.is_file():
        print(f"Skipped: {STROKES} is not here.")
        return
    with gzip.open(STROKES, "rt") as lines:
        drawings = [json.loads(line) for line in lines]
    app = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as home:
        os.environ["NNPLAYGROUND_HOME"] = home
        for model in options.models:
            share, delays = replay(model, drawings, options.seed)
            median, slow = 1000 * np.quantile(delays, [0.5, 0.95])
            print(
                f"{model}: {share:.2%} of {len(drawings):,} digits; "
                f"the answer follows a stroke in {median:.1f} ms (95% within {slow:.1f} ms)"
            )
            app.processEvents()


if __name__ == "__main__":
    main()
