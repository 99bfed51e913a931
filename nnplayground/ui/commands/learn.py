"""The Learn menu. What it opens is imported only when asked for, to keep the start quick."""

from nnplayground.i18n import N_, tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Context, Submenu
from nnplayground.ui.files.asking import ask_file_to_read, ask_file_to_write


def _show_gallery(context: Context) -> None:
    from nnplayground.ui.learn.gallery import Gallery

    Gallery(context.workspace, context.opener.open_example).show()


def _choose_lesson(context: Context) -> None:
    if path := ask_file_to_read(context.window, tr("Open a Lesson"), tr("Lessons"), "*.toml"):
        context.lessons.open(path)


def _save_report(context: Context) -> None:
    from nnplayground.ui.learn.report import save_report

    document = context.document
    if path := ask_file_to_write(
        context.window, tr("Save a Report"), document.title, {".pdf": N_("PDF document")}
    ):
        save_report(document, path, context.lessons.current)
        document.notify(tr("Saved {name}.").format(name=path.name))


MENU = Submenu(
    N_("&Learn"),
    (
        Command(
            "examples",
            N_("&Examples"),
            N_("Open a ready-made example."),
            _show_gallery,
            "Ctrl+Shift+O",
            "view-grid-outline",
        ),
        Command(
            "lessons",
            N_("&Lessons"),
            N_("A short course, and challenges, beside the playground."),
            lambda context: context.lessons.toggle(),
            "F1",
            "school-outline",
            checked=lambda context: context.lessons.shown,
        ),
        SEPARATOR,
        Command(
            "openLesson",
            N_("&Open a Lesson…"),
            N_("Take a lesson from a file that a teacher gave you."),
            _choose_lesson,
        ),
        Command(
            "report",
            N_("Save a &Report…"),
            N_("A PDF of your network, its curves and your answers."),
            _save_report,
        ),
    ),
)
