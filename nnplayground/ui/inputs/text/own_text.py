"""The dialog into which the user's own text is pasted or typed."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from nnplayground.base.i18n import ngettext, tr
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, button, column, label, row, set_name_and_tooltip
from nnplayground.ui.widgets.host import host_of

LONGEST_SHOWN = 100_000  # letters; laying out more would hold up the window


class _TextField(QPlainTextEdit):
    passed_on = Signal(object)  # a dropped file, or a text too long to show

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := [url.toLocalFile() for url in source.urls() if url.isLocalFile()]:
            self.passed_on.emit(Path(files[0]))
        elif len(source.text()) > LONGEST_SHOWN:
            self.passed_on.emit(source.text())
        else:
            super().insertFromMimeData(source)


class OwnTextDialog(QDialog):
    """A sheet to paste text into. Closing only hides it, so what was typed is still there next time."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setObjectName("ownTextDialog")
        self.setWindowTitle(tr("Your own text"))
        self._host = host_of(parent)
        advice = tr(
            "Paste a list with one item on each line, such as names, towns or dinosaurs, or else a story. "
            "Any alphabet will do. 200 lines are enough to start with."
        )
        self.text = _TextField(tabChangesFocus=True)
        self.text.passed_on.connect(self._read)
        self.text.setObjectName("ownText")
        self.text.setPlaceholderText(tr("Paste or type here"))
        set_name_and_tooltip(self.text, tr("Your own text"), "")
        self._size = label(role="muted")
        self._use = button(
            tr("Use this text"),
            tr("See how it is read, and start."),
            lambda: self._read(self.text.toPlainText()),
            primary=True,
        )
        self._use.setObjectName("useOwnText")
        self._use.setDefault(True)
        from_file = button(tr("Open a file…"), tr("Learn from a text file."), self._open_file)
        cancel = button(tr("Cancel"), tr("Close this, and keep what is typed here."), self.reject)
        buttons = row(from_file, self._size, STRETCH, cancel, self._use)
        self.setLayout(column(label(advice, wrap=True), self.text, buttons, spacing=12, margin=16))
        self.resize(theme.px(560), theme.px(420))
        self.text.textChanged.connect(self._show_size)
        self._show_size()

    def _show_size(self) -> None:
        document = self.text.document()
        lines = document.blockCount() - (not document.lastBlock().text())
        self._size.setText(ngettext("{count:,} line", "{count:,} lines", lines).format(count=lines))
        self._size.setVisible(lines > 0)
        self._use.setEnabled(lines > 0)

    def _read(self, text: str | Path) -> None:
        self.accept()
        self._host.import_text(text)

    def _open_file(self) -> None:
        self.accept()
        self._host.choose_data_file()


def ask_for_text(parent: QWidget) -> None:
    window = parent.window()
    direct = Qt.FindChildOption.FindDirectChildrenOnly
    dialog = window.findChild(OwnTextDialog, options=direct) or OwnTextDialog(parent)
    dialog.open()
    dialog.text.setFocus()
