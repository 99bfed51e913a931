"""The random user at length: python -m tests.benchmarks.endurance [ACTIONS [SEED]]"""

import os
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from nnplayground.ui.desktop.crashes import run_event_loop_safely
from tests.ui.random_user import RandomUser


def main(actions=20_000, seed=0):
    faults = Counter()

    def note(kind, detail=""):
        if not faults[kind]:
            print(f"action {len(user.log)}, after {user.log[-4:]}: {kind}\n{detail}", flush=True)
        faults[kind] += 1

    def note_exception(kind, error, trace):
        place = traceback.extract_tb(trace)[-1]
        detail = "".join(traceback.format_exception(error, limit=-7, chain=False))
        note(f"{kind.__name__} at {Path(place.filename).name}:{place.lineno}", detail)

    with tempfile.TemporaryDirectory() as home:
        os.environ["NNPLAYGROUND_HOME"] = home
        _app = QApplication([])
        user, began = RandomUser(seed, Path(home)), time.perf_counter()
        sys.excepthook = note_exception
        warnings.simplefilter("error", RuntimeWarning)
        qInstallMessageHandler(
            lambda kind, context, text: "This plugin does not support" in text or note(text)
        )
        for _ in range(actions):
            try:
                user.act()
            except Exception:
                note_exception(*sys.exc_info())
        user.leave()
    print(
        f"{actions:,} actions in {time.perf_counter() - began:.0f} s, {faults.total()} faults", dict(faults)
    )


if __name__ == "__main__":
    run_event_loop_safely(lambda: main(*map(int, sys.argv[1:])))
