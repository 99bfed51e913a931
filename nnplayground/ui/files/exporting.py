"""Networks, pictures, curves and predictions on their way out of the window."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from nnplayground.errors import PlaygroundError
from nnplayground.export.formats import FORMATS, Format, export_network
from nnplayground.files import replacing
from nnplayground.i18n import tr
from nnplayground.ui.background import Report, run_in_background
from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu
from nnplayground.ui.files import pictures
from nnplayground.ui.files.asking import DATA_FILES, ask_file_to_read, ask_file_to_write
from nnplayground.ui.files.importing import with_notes
from nnplayground.ui.files.saving import project_name
from nnplayground.ui.text import plain_menu_text, sentence

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow

CSV = {".csv": "CSV table"}

PictureUse = Callable[["MainWindow", pictures.Picture], None]


def predict_file(window: "MainWindow") -> None:
    from nnplayground.export.predictions import write_predictions

    if not (source := ask_file_to_read(window, tr("Predict a File"), tr("Data"), DATA_FILES)):
        return
    if not (path := ask_file_to_write(window, tr("Save Predictions"), f"{source.stem} predictions", CSV)):
        return
    if path.resolve() == source.resolve():
        raise PlaygroundError(tr("The predictions would replace the file they are for. Choose another name."))
    now = window.document.shown_project().current

    def write(report: Report) -> tuple[str, ...]:
        with replacing(path) as file:
            text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
            notes = write_predictions(now, source, text, report)
            text.detach()
        return notes

    _write_in_background(window, path, write)


def offer_picture_menu(window: "MainWindow", at: QPoint) -> None:
    """For the plot under that point of the window, if there is one."""
    widget = window.childAt(at)
    while widget is not None and not widget.property("picture"):
        widget = widget.parentWidget()
    if widget is not None:
        menu = QMenu(window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Copy Picture"), partial(_use_picture, window, _copy_picture, widget))
        menu.addAction(tr("Save Picture…"), partial(_use_picture, window, _save_picture, widget))
        menu.popup(window.mapToGlobal(at))


def _ask_file(window: "MainWindow", what: str, kinds: Mapping[str, str]) -> Path | None:
    return ask_file_to_write(window, tr("Export"), f"{project_name(window)} {what.lower()}", kinds)


def _write_in_background(
    window: "MainWindow", path: Path, write: Callable[[Report], tuple[str, ...] | None]
) -> None:
    run_in_background(window, tr("Writing {}").format(path.name), write, partial(_written, window, path))


def _written(window: "MainWindow", path: Path, notes: tuple[str, ...] | None = None) -> None:
    window.document.notify(with_notes(tr("Wrote {}.").format(path.name), notes or ()))


def _export_network(kind: Format, window: "MainWindow") -> None:
    if path := _ask_file(window, "torch" if kind.torch else "", {kind.ending: kind.title}):
        project = window.document.shown_project()
        title = tr("Writing {}").format(path.name)
        run_in_background(
            window,
            title,
            lambda report: export_network(project, path, kind.torch),
            partial(_written, window, path),
        ).wait()


def _export_curves(window: "MainWindow") -> None:
    from nnplayground.export.curves import curves_csv

    if path := _ask_file(window, tr("curves"), CSV):
        with replacing(path) as file:
            file.write(curves_csv(window.document.checkpoint).encode(errors="replace"))
        _written(window, path)


def _export_animation(window: "MainWindow") -> None:
    from nnplayground.ui.files.animation import Animation

    animation = Animation(window.document, window)
    if path := _ask_file(window, tr("training"), {".gif": "Animated GIF"}):
        _write_in_background(window, path, partial(animation.write, path))
    else:
        animation.deleteLater()


def _has_trained(window: "MainWindow") -> bool:
    return window.document.checkpoint.progress.step > 0 or window.document.running


def _fill_with_pictures(use: PictureUse, window: "MainWindow", menu: QMenu) -> None:
    menu.addAction(tr("Diagram"), partial(_use_picture, window, use, window.workspace.diagram))
    for widget in window.findChildren(QWidget):
        if (
            widget.isVisible()
            and widget is not window.workspace.diagram
            and (name := widget.property("picture"))
        ):
            menu.addAction(plain_menu_text(sentence(name)), partial(_use_picture, window, use, widget))


def _use_picture(window: "MainWindow", use: PictureUse, widget: QWidget) -> None:
    document = window.document
    try:
        if widget is window.workspace.diagram:
            use(window, pictures.diagram_picture(document.checkpoint, document.view.trace))
        else:
            use(window, pictures.widget_picture(widget))
    except PlaygroundError as error:
        document.refuse(error)


def _save_picture(window: "MainWindow", picture: pictures.Picture) -> None:
    if path := _ask_file(window, picture.name, {ending: kind[0] for ending, kind in pictures.KINDS.items()}):
        pictures.save_picture(picture, path)
        _written(window, path)


def _copy_picture(window: "MainWindow", picture: pictures.Picture) -> None:
    pictures.copy_picture(picture)
    window.document.notify(tr("The picture is on the clipboard."))


EXPORTS = (
    Submenu(
        "&Export",
        (
            *(
                Command(
                    f"export{'Torch' if kind.torch else kind.ending[1:].capitalize()}",
                    f"{kind.title}…",
                    "Write the network, with its present weights, for use outside the playground.",
                    partial(_export_network, kind),
                )
                for kind in FORMATS
            ),
            SEPARATOR,
            Command(
                "exportCurves",
                "Learning curves as CSV…",
                "Write every measurement of this run as a table.",
                _export_curves,
                enabled=_has_trained,
            ),
            Command(
                "exportAnimation",
                "Training as an animated GIF…",
                "Replay this run from its start, for a slide or a web page.",
                _export_animation,
                enabled=_has_trained,
            ),
        ),
    ),
    Submenu("Save P&icture", fill=partial(_fill_with_pictures, _save_picture)),
    Submenu("&Copy Picture", fill=partial(_fill_with_pictures, _copy_picture)),
)
