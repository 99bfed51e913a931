"""A model's pictures for scripts and notebooks, drawn by a second process."""

import atexit
import base64
import html
import io
import json
import os
import subprocess
import threading
import weakref
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import language, ngettext, tr
from nnplayground.explain.notation.numbers import show
from nnplayground.project.examples import shown_title
from nnplayground.project.nnp.writer import project_bytes
from nnplayground.scripting import arguments, qt_process
from nnplayground.scripting.views import View, picture_ending
from nnplayground.state.checkpoint import Project
from nnplayground.system.files import replacing

INLINE_SCALE = 2  # sharp on a dense screen, yet small in the notebook's file
SUMMARY_SCALE, SUMMARY_WIDTH = 1.5, 760  # smaller, since every cell that ends in `train` shows one


class Figure:
    """One view of a model, as it was when the figure was made. A notebook shows it inline."""

    def __init__(self, project: Project, view: View) -> None:
        self._project, self._view = project, view
        self._inline: bytes | None = None

    def save(self, path: str | Path) -> None:
        """Writes it as .png, .svg or .pdf, by the ending."""
        path = Path(arguments.file_name("path", path))
        ending = picture_ending(path)
        with replacing(path) as file:
            file.write(_drawer.draw(self._project, self._view, ending))

    def __repr__(self) -> str:
        return f"<Figure {self._view.name!r} of {self._project.title!r}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        self._inline = self._inline or _drawer.draw(self._project, self._view, ".png", INLINE_SCALE)
        return self._inline, {"width": _width(self._inline, INLINE_SCALE)}


def _width(png: bytes, scale: float) -> int:
    from PIL import Image

    return round(Image.open(io.BytesIO(png)).width / scale)


def facts_line(project: Project) -> str:
    """Such as “XOR: 2-2-1, 9 parameters, epoch 0”."""
    now = project.current
    count = now.network.parameter_count
    facts = [
        now.network.architecture.outline(),
        ngettext("{count:,} parameter", "{count:,} parameters", count).format(count=count),
    ]
    if now.data is not None:
        facts.append(tr("epoch {epoch}").format(epoch=show(round(now.epochs, 1), 7)))
    return f"{shown_title(project.title)}: {', '.join(facts)}"


def summary_html(project: Project) -> str:
    """The diagram above the line of facts. Where Qt cannot run, the reason takes its place."""
    view = View("diagram", language=language().code)
    try:
        png = _drawer.draw(project, view, ".png", SUMMARY_SCALE)
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        name, width = html.escape(tr("Diagram")), min(_width(png, SUMMARY_SCALE), SUMMARY_WIDTH)
        picture = f'<img src="{source}" width="{width}" alt="{name}" style="max-width:100%">'
    except PlaygroundError as error:
        picture = html.escape(str(error))
    no_maths = "tex2jax_ignore mathjax_ignore"  # or a name with dollar signs would be set as a formula
    return f'<div class="{no_maths}">{picture}<p>{html.escape(facts_line(project))}</p></div>'


class _Drawer:
    """The process that draws. Starting it takes longer than most figures, so it stays until Python ends."""

    _process: "subprocess.Popen[bytes] | None"
    _sent: "weakref.ref[Project] | None"  # the one that the process has open

    def __init__(self) -> None:
        self._forget()
        atexit.register(self._stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def draw(self, project: Project, view: View, ending: str, scale: float | None = None) -> bytes:
        with self._lock, TemporaryDirectory() as folder:
            process = self._running()  # it starts up while the project is written
            saved, picture = Path(folder, "model.nnp"), Path(folder, "figure" + ending)
            if self._sent is None or self._sent() is not project:  # large data takes longer than drawing
                saved.write_bytes(project_bytes(project, saved.name))
            self._sent = None
            request = {"project": str(saved), "picture": str(picture), "view": asdict(view), "scale": scale}
            assert process.stdin and process.stdout
            answer = b""
            try:
                with suppress(OSError):  # it has ended
                    process.stdin.write(json.dumps(request).encode() + b"\n")
                    process.stdin.flush()
                    answer = process.stdout.readline()
                fault = json.loads(answer) if answer else qt_process.last_words(process, self._log)
            finally:
                if not answer:  # after Ctrl+C it would answer the next request with this one's result
                    self._stop()
            if fault:
                raise PlaygroundError(tr("The figure cannot be drawn. {reason}").format(reason=fault))
            self._sent = weakref.ref(project)
            return picture.read_bytes()

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self._stop()
            self._sent = None
            self._log = TemporaryFile()  # noqa: SIM115
            self._process = qt_process.start("draw", log=self._log, without=_is_for_qt)
        return self._process

    def _stop(self) -> None:
        if (process := self._process) is not None:
            self._process = None
            process.kill()
            process.communicate()
            self._log.close()

    def _forget(self) -> None:
        self._process = None
        self._lock = threading.Lock()


def _is_for_qt(variable: str) -> bool:
    """Whether it sets Qt's scale, fonts or style, on which a figure must not depend."""
    return variable.startswith(("QT_", "PYQTGRAPH_"))


_drawer = _Drawer()
