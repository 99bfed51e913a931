"""The process that does for the Python interface what needs Qt. See `scripting/qt_process.py`."""

import gc
import json
import os
import sys
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.project.loan import Loan
from nnplayground.project.nnp.reader import open_project
from nnplayground.scripting.views import View
from nnplayground.ui.launch import export_figure, launch


def draw() -> None:
    """Draws a figure for each line of the input, and answers with a line that has any fault."""
    answers, sys.stdout = sys.stdout, sys.stderr
    os.chdir(Path(sys.executable).anchor)  # Windows cannot delete a folder that a process is in
    for request in map(json.loads, sys.stdin):
        fault = ""
        try:
            if (saved := Path(request["project"])).exists():  # otherwise it is the same as last time
                project = open_project(saved)
            export_figure(project, View(**request["view"]), Path(request["picture"]), request["scale"])
        except PlaygroundError as error:
            fault = str(error)
        print(json.dumps(fault), file=answers, flush=True)
        gc.collect()


def show(folder: str) -> int | str:
    sys.stdout = sys.stderr
    try:
        return launch(None, loan=Loan(Path(folder)))
    except PlaygroundError as error:
        if sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY"):
            return str(error)
        return tr(
            "There is no display to open the window on, as in Colab or on a server. model.figure() needs "
            "none, and model.save() writes a file that the window opens on your own computer."
        )


if __name__ == "__main__":
    gc.disable()  # the window's GarbageCollector takes over
    if sys.argv[1] == "show":
        sys.exit(show(sys.argv[2]))
    draw()
