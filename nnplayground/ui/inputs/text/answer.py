"""The answer to a text: the likeliest next letter, over the bars of all."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import TextWindow
from nnplayground.explain.notation.numbers import chance
from nnplayground.project.writing import tempered
from nnplayground.ui.charts.painting import CENTRE
from nnplayground.ui.inputs.drawing.answer import Headline
from nnplayground.ui.inputs.text.bars import LetterBars
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import button
from nnplayground.ui.widgets.readout import Readout

WIDEST, LARGE = 440, 420
HEADLINE_SHARE = 0.2


class NextLetterView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("textAnswer")
        self.letter = Headline(
            "predictedLetter", tr("The letter that the network finds likeliest to come next.")
        )
        self.remark = Readout("muted", CENTRE)
        self.remark.setObjectName("letterRemark")
        self.bars = LetterBars()
        tip = tr("Show the sum that made this letter likely. Right-click a bar to ask about another letter.")
        self.why = button(tr("Why?"), tip, lambda: self.bars.letter_questioned.emit(self.bars.order[0]))
        self.why.setObjectName("whyButton")
        self.why.setProperty("piece", True)
        for part in self.letter, self.remark, self.why, self.bars:
            part.setParent(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.px(120), theme.px(130))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def arrange(self) -> None:
        width, line = min(self.width() - theme.GRID, theme.px(WIDEST)), theme.px(24)
        top = max(round(HEADLINE_SHARE * self.height()), theme.px(40))
        self.bars.zoom = 1.5 if min(self.height(), self.width()) > theme.px(LARGE) else 1.15
        self.letter.setGeometry(0, 0, self.width(), top)
        self.remark.setGeometry(0, top, self.width(), line - 4)
        size = self.why.sizeHint().expandedTo(QSize(0, line))
        self.why.setGeometry((self.width() - size.width()) // 2, self.height() - line - 4, size.width(), line)
        self.bars.setGeometry(
            (self.width() - width) // 2, top + line, width, self.height() - top - 2 * line - 8
        )

    def present(
        self,
        spec: TextWindow,
        chances: Floats | None,
        temperature: float,
        doubtful: bool,
        outlined: int | None,
    ) -> None:
        shaped = None if chances is None or temperature == 1 else tempered(chances, temperature)
        self.bars.present(spec, chances, shaped, outlined)
        name = "" if self.bars.values is None else self.bars.names[0]
        if (name, doubtful) != (self.letter.text(), self.letter.is_doubtful):
            self.letter.is_doubtful = doubtful
            self.letter.setText(name)
            self.letter.update()
        self.why.setEnabled(self.bars.values is not None)
        if self.bars.values is None:
            self.remark.setText(tr("no answer"))
        elif doubtful:
            self.remark.setText(tr("only a guess"))
        elif chances is not None and shaped is not None:  # the diagram has the first of the two
            self.remark.setText(f"{chance(chances.max())} → {chance(shaped.max())}")
        else:
            text = tr("next, with {chance}") if self.bars.order[0] else tr("the end, with {chance}")
            self.remark.setText(text.format(chance=chance(self.bars.values[0])))
