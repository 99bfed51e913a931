"""What the network makes of the canvas: the column on the right of the diagram."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.throttled_job import ThrottledJob
from nnplayground.engine.network import Network
from nnplayground.explain.drawings.saliency import evidence_job
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.bars import LEAST_ROW, Bars
from nnplayground.ui.charts.painting import CENTRE
from nnplayground.ui.inputs.drawing.answer import Answer
from nnplayground.ui.inputs.drawing.evidence import Evidence
from nnplayground.ui.inputs.drawing.own import OwnSamples
from nnplayground.ui.inputs.drawing.reconstruction import Reconstruction
from nnplayground.ui.inputs.drawing.unfamiliar import Unfamiliar
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import label

LEAST_WIDTH, WIDEST, FOOT = 150, 440, 84


def name_of(outputs: Floats, classes: Sequence[str]) -> str:
    return classes[int(outputs.argmax())] if classes else show(outputs[0])


class ReadingView(QWidget):
    """The answer to a drawing. Each part has a fixed share of the room, so nothing moves with the notes."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("canvasAnswer")
        self._document = document
        self._question: tuple[Network, Floats, int, Callable[[Floats], Floats]]  # whose evidence is wanted
        self.answer, self.bars, self.evidence = Answer(), Bars(), Evidence()
        self.own = OwnSamples(document)
        self.unfamiliar = Unfamiliar(document, lambda: document.announce(Change.RUNNING))
        self.untrained = label("", "strong", wrap=True)
        self.untrained.setObjectName("untrainedNote")
        self.untrained.setAlignment(CENTRE)
        self._evidence_job = ThrottledJob(
            document, lambda: evidence_job(*self._question), self.evidence.present
        )
        self.bars.chosen.connect(self.own.add_probe)
        self.reconstruction = Reconstruction()
        self._foot = QStackedWidget()
        for page in self.evidence, self.unfamiliar, self.untrained:
            self._foot.addWidget(page)
        for part in self.answer, self.bars, self.own, self._foot, self.reconstruction:
            part.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(LEAST_WIDTH), 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        self.bars.zoom = 1.4 if self.height() > theme.px(560) else 1.0
        width = min(self.width() - 2 * theme.GRID, theme.px(WIDEST))
        own = 0 if self.own.isHidden() else theme.px(28)
        foot = min(max(theme.px(FOOT), self.height() // 5), self.height() // 4)
        rest = self.height() - own - foot
        answer = max(min(self.height() // 4, rest - theme.px(10 * LEAST_ROW + 4)), theme.px(52))
        left, top = (self.width() - width) // 2, answer
        self.answer.setGeometry(0, 0, self.width(), answer - answer // 12)
        for part, height in (self.bars, rest - answer), (self.own, own), (self._foot, foot):
            part.setGeometry(left, top, width, height)
            top += height
        self.own.setGeometry(self.own.geometry().adjusted(-6, 0, 6, 0))  # so that its hint keeps to one line
        self.reconstruction.setGeometry(self.rect().adjusted(theme.GRID, 0, -theme.GRID, 0))

    def refresh(self, changes: Change, code: Sequence[str], is_dot: bool) -> None:
        """Shows the present answer. `code` is the answer for each digit of a postcode."""
        now, view = self._document.checkpoint, self._document.view
        classes, signals, untrained = now.schema.classes, view.trace, now.is_untrained
        draws = now.schema.reconstructs
        if Change.THEME in changes:
            for note in self.unfamiliar.note, self.untrained:
                note.setStyleSheet(f"color: {theme.colours().warning}; font-size: {theme.px(12)}px")
        if changes not in LIVE:
            if now.data is not None:  # both compare the drawing with the data
                self.own.refresh()
                self.unfamiliar.refresh()
            self.reconstruction.setVisible(draws)
            for part in self.answer, self.bars, self._foot:
                part.setVisible(not draws)
            self.own.setVisible(view.display.edits_data and not draws and now.data is not None)
            self._arrange()
            self.bars.truth = None if now.data is None else self.own.label_of_probe()
            if view.probe and view.probe.stored_row is not None and view.probe.answer is not None and classes:
                self.bars.truth = int(view.probe.answer)
        if draws:
            self._evidence_job.cancel()
            self.reconstruction.present(view.snapshot)
            return
        outputs = None if signals is None else now.encoder.decode(signals.outputs)[0]
        self.bars.names, self.bars.values = classes, outputs if classes else None
        self.bars.are_shares = now.network.layers[-1].activation == "softmax"
        self.bars.update()
        awaits_drawings = now.data is not None and not len(now.data.dataset)
        self.untrained.setText(
            tr("This network is untrained. Add drawings.")
            if awaits_drawings
            else tr("This network is untrained. Press Train.")
        )
        page = self.untrained if untrained else self.unfamiliar if self.unfamiliar.applies else self.evidence
        self._foot.setCurrentWidget(page)
        if signals is None or outputs is None:
            self.answer.present("", tr("only a dot so far") if is_dot else tr("no answer yet"))
        else:
            joined = ("" if all(len(name) == 1 for name in code) else " ").join(code) if len(code) > 1 else ""
            remark = tr("only a guess") if untrained else self._remark(outputs, in_code=bool(joined))
            self.answer.present(name_of(outputs, classes), remark, joined, page is not self.evidence)
            self.bars.writes_winner = self.bars.text_of(outputs.max()) not in remark
        if view.probe is None or outputs is None or page is not self.evidence:
            self._evidence_job.cancel()
            self.evidence.present(None)
        else:
            answer = int(outputs.argmax()) if classes else 1
            self._question = now.network, view.probe.row.astype("float32"), answer, now.encoder.encode
            self._evidence_job.ask(urgent=changes not in LIVE)

    def _remark(self, outputs: Floats, in_code: bool) -> str:
        if not self.bars.names:
            return ""
        if in_code:
            return tr("outputs for the {digit}:").format(digit=name_of(outputs, self.bars.names))
        if self.unfamiliar.applies:
            return tr("only a guess")
        number = self.bars.text_of(outputs.max())
        remark = (tr("{value} sure") if self.bars.are_shares else tr("output {value}")).format(value=number)
        if self.bars.truth is None:
            return remark
        right = self.bars.truth == outputs.argmax()
        return (tr("right · {remark}") if right else tr("wrong · {remark}")).format(remark=remark)
