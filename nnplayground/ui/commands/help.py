"""The Help menu."""

import html
import re
import unicodedata
from importlib.metadata import version

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QPlainTextEdit, QTextBrowser, QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.explain.notation.glossary import GLOSSARY
from nnplayground.project.examples import START_UP_EXAMPLE
from nnplayground.system.notices import notices
from nnplayground.ui.commands.command import Command, Context, Submenu
from nnplayground.ui.diagram.keys import DIAGRAM_KEYS
from nnplayground.ui.panels.first_steps import FirstStepsPanel
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, button, column, holding, label, row, scrolling
from nnplayground.ui.widgets.word_tips import entry_html

CREDITS = (
    (N_("MNIST"), N_("Yann LeCun, Corinna Cortes and Christopher Burges. CC BY-SA 3.0.")),
    (N_("Pen digits"), N_("Ethem Alpaydin and Fevzi Alimoglu, UCI Machine Learning Repository. CC BY 4.0.")),
    (N_("E. coli proteins"), N_("Kenta Nakai and Paul Horton, UCI Machine Learning Repository. CC BY 4.0.")),
    (N_("USPS postcodes"), N_("AT&T's neural network group (LeCun et al. 1990). Downloaded on request.")),
    (
        N_("Net-1 to Net-5"),
        N_("After Hastie, Tibshirani and Friedman, The Elements of Statistical Learning."),
    ),
    (
        N_("Type and icons"),
        N_("Inter and STIX Two (SIL Open Font License), Material Design Icons (Apache 2.0)."),
    ),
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


def _show_sheet(parent: QWidget, title: str, content: QWidget, *buttons: QWidget) -> None:
    content.setContentsMargins(*[2 * theme.GRID] * 4)
    size = content.sizeHint() + QSize(theme.px(48), theme.px(84))
    _show_dialog(parent, title, scrolling(content), size, *buttons)


def _show_dialog(parent: QWidget, title: str, content: QWidget, size: QSize, *buttons: QWidget) -> None:
    sheet = QDialog(parent)
    sheet.setObjectName("helpSheet")
    sheet.setWindowTitle(title)
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    close = button(tr("Close"), tr("Close this window."), sheet.close, primary=True)
    sheet.setLayout(column(content, row(*buttons, STRETCH, close), margin=2 * theme.GRID))
    close.setDefault(True)
    sheet.resize(size.width(), min(size.height(), parent.height() - 48))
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


def _show_glossary(context: Context) -> None:
    terms = sorted(GLOSSARY, key=lambda term: unicodedata.normalize("NFD", term.name.casefold()))
    page = QTextBrowser()
    page.setAccessibleName(tr("Glossary"))

    def show_entries(wanted: str) -> None:
        found = (term for term in terms if re.search(re.escape(wanted.strip()), tr(term.forms), re.I))
        page.setHtml("".join(map(entry_html, found)) or html.escape(tr("No word matches.")))

    search = QLineEdit(placeholderText=tr("Find a word"), clearButtonEnabled=True)
    search.setAccessibleName(search.placeholderText())
    search.textChanged.connect(show_entries)
    show_entries("")
    note = label(tr("Rest the pointer on one of these words, anywhere in the window."), "muted", wrap=True)
    size = QSize(theme.px(560), theme.px(640))
    _show_dialog(context.window, tr("Glossary"), holding(column(note, search, page)), size)


def _show_manual(context: Context) -> None:
    from nnplayground.ui.learn.manual import show_manual  # not needed to start

    show_manual(context.window, context.look)


def _show_hints(context: Context) -> None:
    hints = context.workspace.panel("first")
    assert isinstance(hints, FirstStepsPanel)
    context.workspace.notices.hide()
    if not hints.bring_back():
        context.opener.open_example(START_UP_EXAMPLE)


def _show_about(context: Context) -> None:
    icon = QLabel(pixmap=context.window.windowIcon().pixmap(theme.px(56)))
    words = (
        label(f"nnplayground {version('nnplayground')}", "title"),
        label(tr("A playground for neural networks."), "muted"),
        label(tr("© The nnplayground authors. You may use and share it under the MIT licence."), "muted"),
    )
    licences = button(
        tr("Licences…"),
        tr("The licences of the program and of all that it includes."),
        lambda: _show_licences(context.window),
    )
    content = QWidget()
    content.setLayout(
        column(row(icon, column(*words, spacing=0), STRETCH), _table(tr("Credits"), CREDITS), spacing=16)
    )
    _show_sheet(context.window, tr("About nnplayground"), content, licences)


def _show_licences(parent: QWidget) -> None:
    text = QPlainTextEdit(notices(), readOnly=True)
    text.setAccessibleName(tr("Licences"))
    _show_dialog(parent, tr("Licences"), text, QSize(theme.px(720), theme.px(640)))


MENU = Submenu(
    N_("&Help"),
    (
        Command(
            "manual", N_("&Manual"), N_("A guide with pictures, from the first ten minutes on."), _show_manual
        ),
        Command(
            "hints",
            N_("Show &Hints"),
            N_("Bring back the hints at the foot of the window. If there are none, open the first example."),
            _show_hints,
            enabled=lambda context: not context.lessons.under_way,
        ),
        Command(
            "glossary", N_("&Glossary"), N_("Every technical word, in a plain sentence."), _show_glossary
        ),
        Command(
            "shortcuts",
            N_("&Keyboard Shortcuts"),
            N_("List all keys."),
            _show_shortcuts,
            "Ctrl+/",
            "keyboard-outline",
        ),
        Command("about", N_("&About"), N_("The version, the credits and the licences."), _show_about),
    ),
)
