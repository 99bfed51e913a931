"""The line to type in."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from nnplayground.base.i18n import tr
from nnplayground.data.specs.alphabet import END, shown_letter
from nnplayground.ui.widgets.controls import set_name_and_tooltip
from nnplayground.ui.widgets.host import host_of

END_SIGN = shown_letter(END)
LONGEST_PASTE = 1000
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
        self._is_quiet, self._last = False, ("", "")
        for signal in self.textChanged, self.cursorPositionChanged:
            signal.connect(self._announce)

    def _announce(self) -> None:
        """Emits `moved` once for a key, which changes both the text and the cursor."""
        before, self._last = self._last, self.halves()
        if self._last != before and not self._is_quiet:
            self.moved.emit()

    def halves(self) -> tuple[str, str]:
        """The text before the cursor and the text after it."""
        text = self.text().replace(END_SIGN, END)
        before = text.encode("utf-16-le", "replace")[: 2 * self.cursorPosition()]  # Qt counts in UTF-16
        place = len(before.decode("utf-16-le", "ignore"))
        return text[:place], text[place:]

    def show_text(self, before: str, after: str = "") -> None:
        """Replaces the text, without emitting `moved`."""
        self._is_quiet = True
        self.setText((before + after).replace(END, END_SIGN))
        self.setCursorPosition(len(before.encode("utf-16-le")) // 2)
        self._is_quiet = False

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
        """Takes several pasted lines, or a very long one, as text to learn from."""
        pasted = QGuiApplication.clipboard().text() if event.matches(Keys.Paste) else ""
        if END in pasted.strip() or len(pasted) >= LONGEST_PASTE:
            host_of(self).import_text(pasted)
        else:
            super().keyPressEvent(event)
