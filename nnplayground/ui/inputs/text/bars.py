"""The bars for the next letter, the likeliest first."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPen

from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import TextWindow
from nnplayground.data.specs.alphabet import END, shown_letter
from nnplayground.explain.notation.numbers import percent
from nnplayground.ui.charts.bars import MORE, Bars
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip

WORDS = {END: N_("end of the line"), " ": N_("space"), "\t": N_("tab")}


def letter_words(letter: str) -> str:
    """The letter's sign, with its meaning if it is not the letter itself."""
    return shown_letter(letter) + (f" ({tr(WORDS[letter])})" if letter in WORDS else "")


class LetterBars(Bars):
    """One bar for each letter's chance. A tick marks where it would end at temperature 1."""

    letter_chosen = Signal(int)
    letter_questioned = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("letterBars")
        self.setProperty("picture", tr("Next letter"))
        tip = tr("How likely the network finds each letter to come next. Click one to add it to the line.")
        set_name_and_tooltip(self, tr("Next letter"), tip)
        self.order: list[int] = []  # the letter of each bar
        self._alphabet = ""
        self._untempered: Floats | None = None
        self.chosen.connect(lambda place: self.letter_chosen.emit(self.order[place]))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Asks why a bar is as long as it is. Elsewhere, the picture's own menu opens."""
        place = self._class_at(QPointF(event.pos()))
        if place is None or place == MORE or self.values is None:
            return event.ignore()
        return self.letter_questioned.emit(self.order[place])

    def present(
        self, spec: TextWindow, chances: Floats | None, tempered: Floats | None, outlined: int | None
    ) -> None:
        """Shows the `tempered` chances if there are any, and otherwise the network's own."""
        ranked = np.arange(len(spec.names)) if chances is None else np.argsort(-chances, kind="stable")
        self.order, self._alphabet = ranked.tolist(), spec.alphabet
        self.names = tuple(spec.names[letter] for letter in self.order)
        self.values = None if chances is None else (chances if tempered is None else tempered)[ranked]
        self._untempered = None if chances is None or tempered is None else chances[ranked]
        self.truth = None if outlined is None else self.order.index(outlined)
        self.update()

    def value_of(self, index: int) -> float | None:
        """The last bar holds all the letters that have none, so that the bars add up to 1."""
        if index == MORE and self.values is not None:
            return float(self.values[len(self.places()) - 1 :].sum())
        return super().value_of(index)

    def track_in(self, place: QRectF) -> QRectF:
        return super().track_in(place).adjusted(theme.px(4), 0, 0, 0)  # ⏎ and щ are wider than a digit

    def tip_at(self, at: QPointF) -> str:
        place = self._class_at(at)
        if place is None or self.values is None:
            return ""
        if place == MORE:
            rest = self.value_of(MORE) or 0
            return tr("All other letters together: {chance}").format(chance=percent(rest))
        text = f"{letter_words(self._alphabet[self.order[place]])}: {percent(self.values[place])}"
        if self._untempered is not None:
            text += "\n" + tr("At temperature 1: {chance}").format(chance=percent(self._untempered[place]))
        return f"{text}\n{tr('Click to add it to the line, or right-click to see why.')}"

    def paint(self, painter: QPainter, box: QRectF) -> None:
        super().paint(painter, box)
        if self._untempered is None:
            return
        painter.setPen(QPen(QColor(theme.colours().muted), 1.5))
        for place, room in self.places().items():
            track = self.track_in(room)
            if place != MORE and (length := float(self._untempered[place]) * track.width()) >= 1:
                x = track.left() + length
                painter.drawLine(QLineF(x, track.top() + 1, x, track.bottom() - 1))
