"""The bar that is always in view: training controls, and the numbers that matter most."""

import math
from collections.abc import Mapping
from itertools import chain

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolBar, QToolButton, QWidget

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.pace import FASTEST_WATCHED, SLOW_EPOCH_ROWS
from nnplayground.explain.numbers import fixed, percent, show
from nnplayground.i18n import N_, ngettext, tr
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui import theme
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.counter import ParameterCounter
from nnplayground.ui.text import plain_tip
from nnplayground.ui.widgets.controls import Slider, column, label, restyle

SCORE_CAPTIONS = {
    "train": N_("on training · guessing {guess}"),
    "validation": N_("on validation · guessing {guess}"),
    "test": N_("on test · guessing {guess}"),
}


class _Counter(QWidget):
    """A number over its caption, in a width that does not jump as the number changes."""

    def __init__(self, name: str, caption: str = "") -> None:
        super().__init__()
        self.value, self.caption = label(role="title"), label(caption, "caption")
        self.value.setObjectName(name)
        self.setLayout(column(self.value, self.caption, spacing=0))


class Toolbar(QToolBar):
    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__(tr("Training"), movable=False)
        self.setObjectName("toolbar")
        self.setContentsMargins(4, 0, 0, 2)
        self.toggleViewAction().setVisible(False)
        self._document = document
        self._train_action = actions["train"]
        self._pace = Slider(
            tr("Pace"),
            tr("How many training steps a second. Slow it down to watch single updates."),
            0,
            math.log10(FASTEST_WATCHED),
            lambda power: document.set_pace(10**power),
            steps=40,
        )
        self._baseline = 0.0
        self._pace_text = label(role="caption")
        self._epoch = _Counter("epochCount")
        self._epoch.setToolTip(
            plain_tip(tr("An epoch is one pass through all training rows; a step is one update."))
        )
        self._score = _Counter("score")
        self.counter = ParameterCounter(document)

        self._doors = self._add_buttons(actions, ("examples", "lessons"), named=True)
        self.addSeparator()
        (self._train_button,) = self._add_buttons(actions, ("train",), named=True)
        self._train_button.setProperty("primary", True)
        self._named_buttons = self._add_buttons(actions, ("step", "epoch", "reset"), named=True)
        self.addSeparator()
        self._pace_box = QWidget()
        self._pace_box.setLayout(column(self._pace, self._pace_text, spacing=0))
        pace = self.addWidget(self._pace_box)
        self._add_buttons(actions, ("fullSpeed",))
        self.addSeparator()
        self._undo_buttons = self._add_buttons(actions, ("undo", "redo"))
        undoing = self.actions()[-2:]
        separators = [action for action in self.actions() if action.isSeparator()]
        gap = QLabel()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        _, epoch, score, _ = map(self.addWidget, (gap, self._epoch, self._score, self.counter))
        self._dispensable = [pace], separators, undoing, [epoch], [score]  # the first give way first
        document.changed.connect(self.refresh)

    def refresh(self, changes: Change) -> None:
        now = self._document.checkpoint
        if changes & Change.THEME:
            self._fit_text()
        if changes & (Change.RUNNING | Change.THEME):
            self._show_running()
        if changes & (Change.WEIGHTS | Change.RUNNING):
            self._show_epoch(now)
        if changes & Change.DATA and now.data is not None and len(now.data.rows["train"]):
            self._baseline = now.data.baseline(now.data.held_out_part)
        if changes & Change.SCORES:
            self._show_score(now)

    def _add_buttons(
        self, actions: Mapping[str, QAction], names: tuple[str, ...], named: bool = False
    ) -> list[QToolButton]:
        buttons = [QToolButton() for _ in names]
        for name, button in zip(names, buttons, strict=True):
            button.setDefaultAction(actions[name])
            button.setObjectName(f"{name}Button")
            button.setAccessibleName(actions[name].iconText())
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if named:
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            self.addWidget(button)
        return buttons

    def _fit_text(self) -> None:
        for button in self.findChildren(QToolButton):
            button.setIconSize(QSize(theme.px(20), theme.px(20)))
        metrics = QFontMetrics(theme.font(strong=True))
        name = max(metrics.horizontalAdvance(text.replace("&", "")) for text in (tr("&Train"), tr("&Pause")))
        self._train_button.setFixedWidth(max(theme.px(100), name + theme.px(64)))
        self._train_button.setFixedHeight(theme.px(32))
        self._pace_box.setFixedWidth(theme.px(104))
        # Fixed sizes spare the whole window a new layout for every frame.
        self._epoch.setFixedSize(theme.px(136), theme.px(38))
        self._score.setFixedSize(theme.px(156), theme.px(38))
        self._drop_names_to_fit()

    def _drop_names_to_fit(self) -> None:
        """The counter must stay in view, so in a narrow window the buttons give up their names first."""
        style = Qt.ToolButtonStyle
        named = [self._doors, *([each] for each in self._named_buttons)]  # the last go first
        for button in (*self._doors, *self._named_buttons):
            button.setToolButtonStyle(style.ToolButtonTextBesideIcon)
        for holder in chain(*self._dispensable):
            holder.setVisible(True)
        while named and self.sizeHint().width() > self.width():
            for button in named.pop():
                button.setToolButtonStyle(style.ToolButtonIconOnly)
        for holders in self._dispensable:
            fits = self.sizeHint().width() <= self.width()
            for holder in holders:
                holder.setVisible(fits)
        for button in self._undo_buttons:  # showing a holder enables what it holds
            button.setEnabled(button.defaultAction().isEnabled())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._drop_names_to_fit()
        super().resizeEvent(event)

    def _show_running(self) -> None:
        pace = self._document.pace
        self._train_action.setIcon(theme.icon("pause" if self._document.running else "play", "white"))
        self._train_action.setIconVisibleInMenu(False)
        self._pace.show_value(math.log10(self._document.watched_pace))
        restyle(self._pace, "quiet", math.isinf(pace))
        if math.isinf(pace):
            self._pace_text.setText(tr("full speed"))
        else:
            self._pace_text.setText(tr("{pace} steps/s").format(pace=show(pace, 2)))

    def _show_epoch(self, now: Checkpoint) -> None:
        slow = now.data is not None and len(now.data.dataset) >= SLOW_EPOCH_ROWS
        watched = not self._document.running or self._document.pace <= 30
        decimal = now.progress.step and (slow or (watched and now.progress.position))
        places = 2 if slow and now.epochs < 1 else 1  # or thousands of steps would read as 0.0
        begun = fixed(math.floor(now.epochs * 10**places) / 10**places, places)
        self._epoch.value.setText(begun if decimal else str(now.progress.epoch))
        self._epoch.caption.setText(tr("epochs · step {step:,}").format(step=now.progress.step))

    def _show_score(self, now: Checkpoint) -> None:
        data, shown = now.data, self._score
        part = "train" if data is None else data.held_out_part
        score = self._document.scores.get(part)
        shown.value.setEnabled(self._document.scores_are_current or self._document.running)
        if data is None or score is None:
            shown.value.setText("–")
            shown.caption.setText(
                tr("no data") if data is None or not len(data.dataset) else tr("measuring…")
            )
            return
        if data.schema.classes:
            value, guess = percent(score.accuracy), percent(self._baseline, 0)
            tip = tr(
                "The share of rows put in the right class, out of {count:,}. "
                "Always guessing the commonest class gets {guess}."
            )
        else:
            value, guess = tr("{error} RMSE").format(error=show(score.rmse)), show(self._baseline, 2)
            tip = tr(
                "The root mean squared error over the rows, which number {count:,}. "
                "Always guessing the mean gives {guess}."
            )
        shown.value.setText(value)
        caption, count = tr(SCORE_CAPTIONS[part]), len(data.rows[part])
        if (epoch := self._document.scores_epoch) is not None:
            caption = tr("{part} · at epoch {epoch}").format(part=part_name(part), epoch=show(epoch, 4))
        elif data.schema.drawings and part == "test":  # the score says no more than these few do
            caption = ngettext("on {count:,} test drawing", "on {count:,} test drawings", count)
        elif len(data.dataset) == 1:  # guessing its answer is no feat
            caption = part_name(part)
        shown.caption.setText(caption.format(guess=guess, count=count))
        shown.setToolTip(plain_tip(tip.format(count=len(data.rows[part]), guess=guess)))
