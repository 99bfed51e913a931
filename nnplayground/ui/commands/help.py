"""The Help menu."""

import html
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from nnplayground.i18n import N_, tr
from nnplayground.ui import theme
from nnplayground.ui.commands.command import Command, Context, Submenu
from nnplayground.ui.diagram.keys import DIAGRAM_KEYS
from nnplayground.ui.widgets.controls import STRETCH, button, column, label, row, scrolling

CREDITS = (
    (N_("MNIST"), N_("Yann LeCun, Corinna Cortes and Christopher Burges. CC BY-SA 3.0.")),
    (N_("Pen digits"), N_("Ethem Alpaydin and Fevzi Alimoglu, UCI Machine Learning Repository. CC BY 4.0.")),
    (N_("E. coli proteins"), N_("Kenta Nakai and Paul Horton, UCI Machine Learning Repository. CC BY 4.0.")),
    (N_("USPS postcodes"), N_("AT&T's neural network group (LeCun et al. 1990). Downloaded on request.")),
    (
        N_("Net-1 to Net-5"),
        N_("After Hastie, Tibshirani and Friedman, The Elements of Statistical Learning."),
    ),
    (N_("Type and icons"), N_("Inter (SIL Open Font License) and Material Design Icons (Apache 2.0).")),
    (N_("Built with"), N_("Qt for Python (LGPL 3) and NumPy.")),
)


def _table(title: str, lines: list[tuple[str, str]] | tuple[tuple[str, str], ...]) -> QWidget:
    body = "".join(
        f'<tr><td style="font-weight: 600">{html.escape(tr(name))}</td><td>{html.escape(tr(text))}</td></tr>'
        for name, text in lines
    )
    table = QLabel(f'<table cellpadding="3">{body}</table>', textFormat=Qt.TextFormat.RichText)
    holder = QWidget()
    holder.setLayout(column(label(title, "heading"), table, STRETCH))
    return holder


def _show_sheet(parent: QWidget, title: str, content: QWidget) -> None:
    sheet = QDialog(parent)
    sheet.setObjectName("helpSheet")
    sheet.setWindowTitle(title)
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    close = button(tr("Close"), tr("Close this window."), sheet.close, primary=True)
    sheet.setLayout(column(scrolling(content), row(STRETCH, close), margin=2 * theme.GRID))
    wanted = content.sizeHint()
    sheet.resize(wanted.width() + theme.px(48), min(wanted.height() + theme.px(84), parent.height() - 48))
    sheet.show()


def _show_shortcuts(context: Context) -> None:
    commands = [
        (action.shortcut().toString(QKeySequence.SequenceFormat.NativeText), action.iconText())
        for action in context.window.actions()
        if not action.shortcut().isEmpty()
    ]
    content = QWidget()
    content.setLayout(
        row(_table(tr("Everywhere"), commands), _table(tr("In the diagram"), DIAGRAM_KEYS), spacing=24)
    )
    _show_sheet(context.window, tr("Keyboard Shortcuts"), content)


def _show_about(context: Context) -> None:
    icon = QLabel(pixmap=context.window.windowIcon().pixmap(theme.px(56)))
    words = (
        label(f"nnplayground {version('nnplayground')}", "title"),
        label(tr("A playground for neural networks."), "muted"),
    )
    content = QWidget()
    content.setLayout(
        column(row(icon, column(*words, spacing=0), STRETCH), _table(tr("Credits"), CREDITS), spacing=16)
    )
    _show_sheet(context.window, tr("About nnplayground"), content)


MENU = Submenu(
    N_("&Help"),
    (
        Command(
            "shortcuts",
            N_("&Keyboard Shortcuts"),
            N_("List all keys."),
            _show_shortcuts,
            "Ctrl+/",
            "keyboard-outline",
        ),
        Command("about", N_("&About"), N_("The version, and who made the data."), _show_about),
    ),
)
