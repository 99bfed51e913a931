"""The line to type in."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from nnplayground.base.i18n import tr
from nnplayground.data.specs.alphabet import END, shown_letter
from nnplayground.ui.widgets.controls import set_name_and_tooltip
from nnplayground.ui.widgets.host import host_of

END_SIGN = shown_letter(END)
Keys = QKeySequence.StandardKey


class TextLine(QLineEdit):
    """One line of text, in which a line's end is a visible sign. The network reads up to the cursor."""

    moved = Signal()  # the text or the cursor

    def __init__(self) -> None:
        super().__init__(clearButtonEnabled=True)
        self.setObjectName("textInput")
        tip = tr(
            "Type here, and the network says which letter comes next. "
            "Move the cursor back to see what it expected at each letter."
        )
        set_name_and_tooltip(self, tr("Text to continue"), tip)
        self.setAcceptDrops(False)  # what is dropped is data, and goes to the window
        self.textChanged.connect(self.moved)
        self.cursorPositionChanged.connect(self.moved)

    def halves(self) -> tuple[str, str]:
        """The text before the cursor and the text after it."""
        text = self.text().replace(END_SIGN, END)
        before = text.encode("utf-16-le", "replace")[: 2 * self.cursorPosition()]  # Qt counts in UTF-16
        place = len(before.decode("utf-16-le", "ignore"))
        return text[:place], text[place:]

    def show_text(self, before: str, after: str = "") -> None:
        """Replaces the text, without a signal."""
        self.blockSignals(True)
        self.setText((before + after).replace(END, END_SIGN))
        self.setCursorPosition(len(before.encode("utf-16-le")) // 2)
        self.blockSignals(False)

    def add(self, letter: str) -> None:
        self.deselect()
        self.insert(letter.replace(END, END_SIGN))

    def event(self, event: QEvent) -> bool:
        """Leaves Undo, Redo and Enlarge to the window, since the line is a question and not the work."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            enlarges = event.keyCombination() == Qt.Modifier.CTRL | Qt.Key.Key_E
            if enlarges or event.matches(Keys.Undo) or event.matches(Keys.Redo):
                event.ignore()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Takes several pasted lines as text to learn from."""
        if event.matches(Keys.Paste) and END in (pasted := QGuiApplication.clipboard().text()).strip():
            host_of(self).import_text(pasted)
        else:
            super().keyPressEvent(event)
