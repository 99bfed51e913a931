"""The File menu."""

from PySide6.QtGui import QKeySequence

from nnplayground.base.i18n import N_, tr
from nnplayground.interchange.formats import FORMATS, Format
from nnplayground.project import recipes
from nnplayground.project.examples import shown_title
from nnplayground.state.checkpoint import Project
from nnplayground.ui.commands.command import SEPARATOR, Command, Context, Submenu
from nnplayground.ui.files import drawing_folders, exporting, importing
from nnplayground.ui.style.text import plain_menu_text


def _export(kind: Format) -> Command:
    return Command(
        f"export{'Torch' if kind.torch else kind.ending[1:].capitalize()}",
        kind.title,
        N_("Write the network, with its present weights, for use outside the playground."),
        lambda context: exporting.export_as(context.file, kind),
        retitle=lambda context: f"{tr(kind.title)}…",
    )


def _picture_menu(text: str, use: exporting.PictureUse) -> Submenu:
    return Submenu(text, fill=lambda context, menu: exporting.fill_picture_menu(context.file, use, menu))


def _going_back(context: Context) -> str:
    if context.file.previous is None:
        return tr("Go &Back")
    return tr("Go &Back to “{name}”").format(
        name=plain_menu_text(shown_title(context.file.previous.work.project.title)[:40])
    )


def _has_trained(context: Context) -> bool:
    return context.document.checkpoint.progress.step > 0 or context.document.running


def _collects(context: Context) -> bool:
    return context.document.checkpoint.schema.drawings


def _has_sheet(context: Context) -> bool:
    """Whether a step can be written out as a sheet. Even the smallest network for text is too large."""
    now = context.document.checkpoint
    return now.data is not None and not now.schema.input.text


def _takes_test_rows(context: Context) -> bool:
    data = context.document.checkpoint.data
    return data is not None and not data.schema.input.is_exhaustive


MENU = Submenu(
    N_("&File"),
    (
        Command(
            "new",
            N_("&New Network"),
            N_("Start a small network without data: any number of inputs and outputs."),
            lambda context: context.file.replace(Project(tr("Untitled"), recipes.blank())),
            QKeySequence.StandardKey.New,
            "file-outline",
        ),
        Command(
            "open",
            N_("&Open…"),
            N_("Open a saved project, or a table of your own."),
            lambda context: context.opener.choose_file(),
            QKeySequence.StandardKey.Open,
            "folder-open-outline",
        ),
        Submenu(N_("Open &Recent"), fill=lambda context, menu: context.opener.fill_recent_menu(menu)),
        Submenu(N_("Reco&ver"), fill=lambda context, menu: context.recovery.fill_menu(menu)),
        Command(
            "goBack",
            N_("Go &Back"),
            N_("Return to the project that was open before, just as you left it."),
            lambda context: context.file.go_back(),
            "Ctrl+Shift+B",
            "chevron-left",
            enabled=lambda context: context.file.previous,
            retitle=_going_back,
        ),
        SEPARATOR,
        Command(
            "save",
            N_("&Save"),
            N_("Keep the network, its data and its run in one file."),
            lambda context: context.file.save(),
            QKeySequence.StandardKey.Save,
            "content-save-outline",
        ),
        Command(
            "saveAs",
            N_("Save &As…"),
            N_("Save under another name."),
            lambda context: context.file.save_as(),
            "Ctrl+Shift+S",
        ),
        SEPARATOR,
        Submenu(
            N_("Your Own &Data"),
            (
                Command(
                    "openData",
                    N_("Open &Data…"),
                    N_("Learn from a table of your own: CSV, text, XLSX, ODS or IDX."),
                    lambda context: importing.choose_data_file(context.file),
                    icon="table",
                ),
                Command(
                    "openFolder",
                    N_("Open a Fo&lder of Pictures…"),
                    N_("Learn from a folder that has one subfolder of pictures for each class."),
                    lambda context: drawing_folders.choose_folder(context.file),
                ),
                Command(
                    "addDrawings",
                    N_("Add Dra&wings from a Folder…"),
                    N_(
                        "Pool the pictures in a folder, one subfolder for each class, with your own drawings."
                    ),
                    lambda context: drawing_folders.choose_folder_to_add(context.file),
                    enabled=_collects,
                ),
                Command(
                    "addTestFile",
                    N_("Add &Test File…"),
                    N_("Test on the rows of another file, instead of holding some back from training."),
                    lambda context: importing.choose_test_file(context.file),
                    enabled=_takes_test_rows,
                ),
                SEPARATOR,
                Command(
                    "predictFile",
                    N_("&Predict a File…"),
                    N_("Write the network's answer for every row of a file, as CSV."),
                    lambda context: exporting.predict_file(context.file),
                ),
                Command(
                    "predictFolder",
                    N_("Predict a &Folder of Pictures…"),
                    N_("Write the network's answer for every picture in a folder, as CSV."),
                    lambda context: exporting.predict_folder(context.file),
                    enabled=lambda context: context.document.checkpoint.schema.input.picture is not None,
                ),
            ),
        ),
        Submenu(
            N_("&Export"),
            (
                *map(_export, FORMATS),
                SEPARATOR,
                Command(
                    "exportSolution",
                    N_("Worked step with the answers…"),
                    N_("Write one whole training step of a small network as a sheet, in PDF or LaTeX."),
                    lambda context: exporting.export_sheet(context.file, blanks=False),
                    enabled=_has_sheet,
                ),
                Command(
                    "exportExercise",
                    N_("Worked step with blanks…"),
                    N_("The same sheet as an exercise: what is given, and a blank for each answer."),
                    lambda context: exporting.export_sheet(context.file, blanks=True),
                    enabled=_has_sheet,
                ),
                Command(
                    "exportDrawings",
                    N_("Export drawings as a folder…"),
                    N_("Write your drawings as pictures, with one subfolder for each class."),
                    lambda context: drawing_folders.export_drawings(context.file),
                    enabled=_collects,
                ),
                Command(
                    "exportCurves",
                    N_("Learning curves as CSV…"),
                    N_("Write every measurement of this run as a table."),
                    lambda context: exporting.export_curves(context.file),
                    enabled=_has_trained,
                ),
                Command(
                    "exportAnimation",
                    N_("Training as an animated GIF…"),
                    N_("Replay this run from its start, for a slide or a web page."),
                    lambda context: exporting.export_animation(context.file),
                    enabled=_has_trained,
                ),
            ),
        ),
        _picture_menu(N_("Save P&icture"), exporting.save_picture),
        _picture_menu(N_("&Copy Picture"), exporting.copy_picture),
        SEPARATOR,
        Command(
            "quit", N_("&Quit"), N_("Close the playground."), lambda context: context.window.close(), "Ctrl+Q"
        ),
    ),
)
