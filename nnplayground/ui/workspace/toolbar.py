"""The bar that is always in view: the data, Train, and the numbers that matter most."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolBar, QToolButton, QWidget

from nnplayground.base.i18n import N_, ngettext, tr
from nnplayground.data.prepared import PreparedData
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.pace import SLOW_EPOCH_ROWS
from nnplayground.engine.inference import Score
from nnplayground.explain.evaluation.recall import recall_texts
from nnplayground.explain.notation.numbers import fixed, percent, show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.metrics import guessing_score, metric_text, part_name, score_text, shown_metric
from nnplayground.ui.charts.painting import elided
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import STRETCH, action_button, column, label, row
from nnplayground.ui.workspace.counter import ParameterCounter

SCORE_CAPTIONS = {
    "train": N_("on training · guessing {guess}"),
    "validation": N_("on validation · guessing {guess}"),
    "test": N_("on test · guessing {guess}"),
}
UNITS = {
    "accuracy": N_("{value} right"),
    "rows_right": N_("{value} right"),
    "balanced_accuracy": N_("{value} balanced"),
    "rmse": N_("{value} RMSE"),
    "perplexity": N_("unsure among {value} letters"),
}
MOST_RECALLS = 20
# What a narrow toolbar gives up, in this order, until it fits. Train and the counter always stay.
SAVINGS = (
    "undo_name",
    "links",
    "settings_name",
    "reset_name",
    "epoch",
    "lines",
    "undo",
    "door_names",
    "score",
)
NAMES = {
    "examples": "door_names",
    "lessons": "door_names",
    "reset": "reset_name",
    "undo": "undo_name",
    "settingsRow": "settings_name",
}
AS_ZEROS = str.maketrans("123456789", "0" * 9)


class _Counter(QWidget):
    """A number and its unit over a caption."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.value, self.unit, self.caption = label(role="title"), label(), label(role="caption")
        self.value.setObjectName(name)
        self.lead = label()  # words before the number
        self.lead.hide()
        for words in self.lead, self.unit:
            words.setAlignment(Qt.AlignmentFlag.AlignBottom)
            words.setContentsMargins(0, 0, 0, 1)
        line = row(self.lead, self.value, self.unit, STRETCH, spacing=4)
        self.setLayout(column(line, self.caption, spacing=0))
        self._fitted: list[str] = []

    def fit_text(self, may_shrink: bool) -> bool:
        """Resizes to fit the text, in coarse steps to spare layouts. Returns whether the size changed."""
        words = self.lead, self.value, self.unit
        pattern = [each.text().translate(AS_ZEROS) for each in (*words, self.caption)]
        if pattern == self._fitted and not may_shrink:  # the margin allows for digits of other widths
            return False
        before, step, self._fitted = self.size(), theme.px(24), pattern
        line = sum(each.sizeHint().width() for each in words if each.text())
        width = max(line, self.caption.sizeHint().width(), theme.px(104)) + theme.px(12)
        self.setFixedSize(
            max(math.ceil(width / step) * step, 0 if may_shrink else before.width()), theme.px(38)
        )
        return self.size() != before


class Toolbar(QToolBar):
    def __init__(self, document: Document, actions: Mapping[str, QAction], data_chooser: QWidget) -> None:
        super().__init__(tr("Training"), movable=False)
        self.setObjectName("toolbar")
        self.setContentsMargins(4, 0, 0, 2)
        self.toggleViewAction().setVisible(False)
        self._document, self._actions = document, actions
        self._baseline = 0.0
        self._opened_at_step, self._has_trained = 0, False
        self._epoch = _Counter("epochCount")
        self._score = _Counter("score")
        self.counter = ParameterCounter(document)

        self._buttons: dict[str, QToolButton] = {}
        self._holders: dict[str, QAction] = {}  # a toolbar shows and hides its widgets through these
        self._add_buttons("examples", "lessons", "goBack")
        self._holders["first_line"] = self.addSeparator()
        self.addWidget(data_chooser)
        data_chooser.installEventFilter(self)
        self._add_buttons("train", "reset", "settingsRow")
        self._buttons["train"].setProperty("primary", True)
        self._holders["second_line"] = self.addSeparator()
        actions["undo"].setIconText(tr("Undo"))  # in the menu it also says what
        self._add_buttons("undo", "redo")
        gap = QLabel()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        _, self._holders["epoch"], self._holders["score"], _ = map(
            self.addWidget, (gap, self._epoch, self._score, self.counter)
        )
        document.changed.connect(self.refresh)
        for name in ("goBack", "redo"):
            actions[name].enabledChanged.connect(self._fit)
        self._buttons["settingsRow"].toggled.connect(self._fit)

    def refresh(self, changes: Change) -> None:
        now = self._document.checkpoint
        if changes & Change.THEME:
            self._fit_text()
        if changes & (Change.RUNNING | Change.THEME):
            self._actions["train"].setIcon(theme.icon("pause" if self._document.running else "play", "white"))
            self._actions["train"].setIconVisibleInMenu(False)
        if changes & Change.OPENED:
            self._opened_at_step, self._has_trained = now.progress.step, False
        if changes & (Change.WEIGHTS | Change.RUNNING):
            self._show_epoch(now)
        if changes & Change.DATA and now.data is not None and len(now.data.rows["train"]):
            self._baseline = guessing_score(now.data, shown_metric(now.data))
        if changes & Change.SCORES:
            self._show_score(now)
        begins = not self._has_trained and now.progress.step != self._opened_at_step
        self._has_trained |= begins
        resized = False
        if changes & (Change.WEIGHTS | Change.SCORES | Change.THEME):
            anew = bool(changes & (Change.THEME | Change.DATA))
            resized = self._epoch.fit_text(anew) | self._score.fit_text(anew)
        if begins or resized or changes & (Change.THEME | Change.ARCHITECTURE | Change.DISPLAY):
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # the data's name has changed
            self._fit()
        return False

    def _add_buttons(self, *names: str) -> None:
        for name in names:
            self._buttons[name] = action_button(self._actions[name], named=name == "train")
            self._holders[name] = self.addWidget(self._buttons[name])

    def _fit_text(self) -> None:
        for button in self._buttons.values():
            button.setIconSize(QSize(theme.px(20), theme.px(20)))
        metrics = QFontMetrics(theme.font(strong=True))
        name = max(metrics.horizontalAdvance(text.replace("&", "")) for text in (tr("&Train"), tr("&Pause")))
        self._buttons["train"].setFixedSize(max(theme.px(96), name + theme.px(64)), theme.px(32))

    def _fit(self) -> None:
        saved: list[str] = []
        while not self._fits_without(saved) and len(saved) < len(SAVINGS):
            saved.append(SAVINGS[len(saved)])
        if "door_names" not in saved:  # the last saving may have made room for earlier ones
            for saving in reversed(saved[:-1]):
                if self._fits_without(rest := [each for each in saved if each != saving]):
                    saved = rest
            self._fits_without(saved)

    def _fits_without(self, saved: list[str]) -> bool:
        """Shows all but the parts named in `saved`, and returns whether that fits."""
        style = Qt.ToolButtonStyle
        for name, saving in NAMES.items():
            self._buttons[name].setToolButtonStyle(
                style.ToolButtonIconOnly if saving in saved else style.ToolButtonTextBesideIcon
            )
        self.counter.name_links("links" not in saved)
        self.counter.updateGeometry()  # or the toolbar would reckon with its old width
        offers = self._document.view.display.offers
        wanted = {
            **dict.fromkeys(("train", "settingsRow"), offers("train")),
            "reset": offers("train") or offers("reset"),
            **dict.fromkeys(("first_line", "second_line"), "lines" not in saved),
            "goBack": self._actions["goBack"].isEnabled(),
            "undo": "undo" not in saved,
            "redo": "undo" not in saved and self._actions["redo"].isEnabled(),
            "epoch": "epoch" not in saved and (self._has_trained or self._actions["settingsRow"].isChecked()),
            "score": "score" not in saved and offers("score"),
        }
        wanted["second_line"] &= wanted["reset"]
        for name, shown in wanted.items():
            self._holders[name].setVisible(shown)
        self._buttons["undo"].setEnabled(self._actions["undo"].isEnabled())  # showing a holder enables it
        return self.sizeHint().width() <= self.width()

    def _show_epoch(self, now: Checkpoint) -> None:
        slow = now.data is not None and len(now.data.dataset) >= SLOW_EPOCH_ROWS
        watched = not self._document.running or self._document.pace <= 30
        decimal = (slow and self._document.running) or (now.progress.position and (slow or watched))
        places = 2 if slow and now.epochs < 1 else 1  # or thousands of steps would read as 0.0
        begun = fixed(math.floor(now.epochs * 10**places) / 10**places, places)
        self._epoch.value.setText(begun if decimal else str(now.progress.epoch))
        caption = tr("epoch · step {step:,}") if now.epochs == 1 else tr("epochs · step {step:,}")
        self._epoch.caption.setText(caption.format(step=now.progress.step))

    def _show_score(self, now: Checkpoint) -> None:
        data, shown = now.data, self._score
        part = "train" if data is None else data.held_out_part
        score = self._document.scores.get(part)
        metric = "" if data is None or score is None else shown_metric(data)
        lead, _, unit = tr(UNITS[metric]).partition("{value}") if metric else ("", "", "")
        shown.lead.setText(lead.strip())
        shown.lead.setVisible(bool(lead))
        shown.unit.setText(unit.strip())
        shown.value.setEnabled(self._document.scores_are_current or self._document.running)
        if data is None or score is None:
            shown.value.setText("–")
            shown.caption.setText(
                tr("no data") if data is None or not len(data.dataset) else tr("measuring…")
            )
            return
        count = len(data.rows[part])
        if metric == "rows_right":
            value, guess = percent(score.of(metric)), percent(self._baseline, 0)
            tip = tr(
                "The share of answers with every letter right, out of {count:,}. "
                "Guessing each letter blindly gets {guess}."
            )
        elif metric == "perplexity":
            value, guess, count = (
                metric_text(metric, score.perplexity),
                show(self._baseline),
                data.letter_count(part),
            )
            tip = tr(
                "The network is as unsure of the next letter as if it had to guess among {value} equally "
                "likely ones. This is the perplexity: e to the loss, which is {loss}. It is measured on "
                "{count:,} letters. Guessing blindly is a choice among all {guess}."
            )
        elif data.rare_classes:
            value, guess = (
                metric_text(data.lead_metric, score.of(data.lead_metric)),
                percent(self._baseline, 0),
            )
            tip = tr(
                "A class is rare, so this is the balanced accuracy on {count:,} rows: the mean of the shares "
                "found of each class. Always giving the commonest answer gets {guess}."
            )
        elif data.schema.classes:
            value, guess = percent(score.accuracy), percent(self._baseline, 0)
            tip = tr(
                "The share of right answers, out of {count:,}. "
                "Always giving the commonest answer gets {guess}."
            )
        else:
            value, guess = show(score.rmse), show(self._baseline, 2)
            tip = tr(
                "The root mean squared error over the rows, which number {count:,}. "
                "Always guessing the mean gives {guess}."
            )
            if data.schema.input.series:
                tip = tr(
                    "The root mean squared error over the rows, which number {count:,}. "
                    "Repeating the last value gives {guess}."
                )
        shown.value.setText(value)
        caption = tr(SCORE_CAPTIONS[part])
        epoch = self._document.scores_epoch
        if epoch is not None and metric != "perplexity":  # which says little without guessing beside it
            caption = tr("{part} · at epoch {epoch}").format(
                part=part_name(part), epoch=show(round(epoch, 2), 4)
            )
        elif data.schema.drawings and part == "test":  # the score says no more than these few do
            caption = ngettext("on {count:,} test drawing", "on {count:,} test drawings", count)
        elif len(data.dataset) == 1:  # guessing its answer is no feat
            caption = part_name(part)
        caption = caption.format(guess=guess, count=count)
        if epoch is None and not data.schema.drawings:
            caption = _rare_class_caption(data, score) or caption
        shown.caption.setText(caption)
        tip = tip.format(count=count, guess=guess, value=value, loss=show(score.loss))
        shown.setToolTip(plain_tip(tip + _by_class(data, score)))


def _rare_class_caption(data: PreparedData, score: Score) -> str:
    """A caption with the lowest recall of a rare class. Empty without a rare class."""
    if not data.rare_classes or len(score.recall) != len(data.class_counts):
        return ""
    worst = min(data.rare_classes, key=lambda each: (score.recall[each] is None, score.recall[each] or 0))
    recall, name = score.recall[worst], data.shown_schema.classes[worst]
    text = tr("{part} · no “{name}” to find") if recall is None else tr("{part} · {share} of “{name}” found")
    name = elided(name, theme.font(11), theme.px(72))
    return text.format(part=part_name(data.held_out_part), share=percent(recall or 0, 0), name=name)


def _by_class(data: PreparedData, score: Score) -> str:
    """The rest of the score's tooltip: the other kind of accuracy, and the recalls."""
    if not (recalls := [f"{name}: {text}" for name, text in recall_texts(data, score.recall)]):
        return ""
    other = score_text(data.held_out_part, "accuracy" if data.rare_classes else "balanced_accuracy", score)
    listed = "\n".join([*recalls[:MOST_RECALLS], *["…"] * (len(recalls) > MOST_RECALLS)])
    return f"\n\n{other}\n\n{tr('Recall by class')}\n{listed}"
