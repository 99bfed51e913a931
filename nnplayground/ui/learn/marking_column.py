"""The column in which the teacher reads one learner's answer, scores it and comments on it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import quoted, tr
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import parse_number, show
from nnplayground.lessons.feedback import out_of
from nnplayground.lessons.marks import Row, Sheet, is_marked, mark_details, page_title
from nnplayground.ui.learn.earlier import PICTURE
from nnplayground.ui.learn.prose import Prose
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    Role,
    button,
    card,
    column,
    holding,
    label,
    row,
    scrolling,
    set_name_and_tooltip,
    set_style_property,
)

WIDTH = 380


class MarkingColumn(QFrame):
    """It stands at one learner's `row` and one page's `index`, which is None for the whole hand-in."""

    turned = Signal()
    judged = Signal()

    def __init__(self, document: Document, sheet: Sheet, unstored: dict[Row, str]) -> None:
        """`unstored` gets the rows whose judgements could not be stored, and why."""
        super().__init__()
        self.setProperty("area", True)
        self.setFixedWidth(theme.px(WIDTH))
        self._document, self.sheet, self._unstored = document, sheet, unstored
        self.row, self._places = sheet.rows[0], [*sheet.steps, None]
        self.index: int | None = None
        self._was_waiting = False
        self._points_before: float | None = None  # which hold while the field has no valid number
        self._name, self._total, self._step = _text(role="title"), label(role="title"), _text(role="strong")
        self._count, self._most, self._left = label(role="caption"), label(), label(role="muted")
        self._body, self.problem = scrolling(QWidget()), _text(role="problem")
        self._answer: QWidget = self._body
        self._body.verticalScrollBar().rangeChanged.connect(lambda: self._scroll_to_answer())
        self.points = QLineEdit(maxLength=12)
        self.points.setFixedWidth(theme.px(64))
        set_name_and_tooltip(self.points, tr("Points", "of a mark"), tr("Type the points, and press Enter."))
        self.points.textEdited.connect(self._store)
        self.points.returnPressed.connect(self.go_on)
        self.comment = QPlainTextEdit(tabChangesFocus=True)
        self.comment.setFixedHeight(theme.px(84))
        set_name_and_tooltip(self.comment, tr("Comment"), tr("The learner reads it in their feedback."))
        self.comment.textChanged.connect(self._store)
        tip = tr("Remove your points, so that the program’s own mark counts.")
        self._back = button(tr("Take Back"), tip, self._take_back)
        caption = label(self.points.accessibleName(), "muted")
        self._scoring = holding(row(caption, self.points, self._most, STRETCH, self._back))
        tip = tr("Go on to the next answer. Enter does the same, and Ctrl+Enter in a comment.")
        onward = button(tr("Next"), tip, self.go_on, primary=True)
        learners = (
            self._arrow("chevron-up", tr("Previous learner"), "PgUp", partial(self._turn, -1, 0)),
            self._arrow("chevron-down", tr("Next learner"), "PgDown", partial(self._turn, 1, 0)),
        )
        steps = (
            self._arrow("chevron-left", tr("Previous step"), "Ctrl+PgUp", partial(self._turn, 0, -1)),
            self._arrow("chevron-right", tr("Next step"), "Ctrl+PgDown", partial(self._turn, 0, 1)),
        )
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self.go_on)
        who = column(self._name, self._count, spacing=0)
        self.setLayout(
            column(
                row(who, self._total, row(*learners, spacing=0), stretch={0: 1}),
                row(self._step, *steps, spacing=0, stretch={0: 1}),
                self._body,
                self._scoring,
                self.comment,
                self.problem,
                row(self._left, STRETCH, onward),
                margin=12,
                stretch={2: 1},
            )
        )
        QWidget.setTabOrder(self.points, self.comment)
        QWidget.setTabOrder(self.comment, onward)
        QWidget.setTabOrder(onward, self._back)

    def turn_to(self, learner: Row, index: int | None) -> None:
        self.row, self.index = learner, index
        sheet, judgement = self.sheet, learner.judgement(index)
        self._was_waiting = sheet.waits(learner, index)
        self._points_before = None if judgement is None else judgement.points
        self._name.setText(learner.name)
        place = tr("{number} of {count}").format(number=sheet.rows.index(learner) + 1, count=len(sheet.rows))
        self._count.setText(place)
        self._count.setToolTip(plain_tip(learner.file))
        self.points.setText("" if self._points_before is None else show(self._points_before, 6))
        with QSignalBlocker(self.comment):
            self.comment.setPlainText(judgement.comment if judgement else "")
        self.comment.moveCursor(QTextCursor.MoveOperation.End)
        self.comment.setPlaceholderText(tr("Comment on the whole") if index is None else tr("Comment"))
        self._scoring.setVisible(index is not None and bool(sheet.most(index)))
        if index is None:
            self._step.setText(tr("The whole hand-in"))
        else:
            title, mark = sheet.file.say(sheet.pages[index].title), learner.marks[index]
            self._step.setText(f"q{index + 1}  {title}")
            self._most.setText(f"/ {show(sheet.most(index), 6)}")
            is_given = mark.right is not None and is_marked(sheet.pages[index])
            self.points.setPlaceholderText(show(mark.points, 6) if is_given else "")
        content = self._overview() if index is None else self._question_and_answer(index)
        self._answer = content[-1]
        self._body.takeWidget().deleteLater()  # later, since its button may be what was pressed
        self._body.setWidget(holding(column(*content, STRETCH, spacing=12)))
        self._show_state()
        self.turned.emit()
        (self.comment if self._scoring.isHidden() else self.points).setFocus()
        self.points.selectAll()

    def go_on(self) -> None:
        """Confirms this mark, and goes to the next learner or, if this one waited, to the next that waits."""
        if self.row.has_changed(self.index) or self.points.property("invalid"):
            self._store()
            if self.points.property("invalid"):
                return
        order = [(each, index) for index in self._places for each in self.sheet.rows]
        here = order.index((self.row, self.index))
        others = [*order[here + 1 :], *order[:here]]
        waiting = (place for place in others if self._was_waiting and self.sheet.waits(*place))
        self.turn_to(*next(waiting, order[min(here + 1, len(order) - 1)]))

    def _turn(self, learners: int, steps: int) -> None:
        rows, places = self.sheet.rows, self._places
        line, place = rows.index(self.row) + learners, places.index(self.index) + steps
        if line in range(len(rows)) and place in range(len(places)):
            self.turn_to(rows[line], places[place])

    def _arrow(self, icon: str, name: str, keys: str, turn: Callable[[], None]) -> IconButton:
        shortcut = QShortcut(QKeySequence(keys), self, turn)
        said = shortcut.key().toString(QKeySequence.SequenceFormat.NativeText)
        return IconButton(icon, name, f"{name} ({said})", turn)

    def _question_and_answer(self, index: int) -> list[QWidget]:
        file, page, mark = self.sheet.file, self.sheet.pages[index], self.row.marks[index]

        def prose(text: str, *heading: QWidget) -> QWidget:
            holder = holding(column(*heading, made := Prose(self._document, file), spacing=0))
            made.show_markdown(PICTURE.sub(r"\1", text) if file.past else text)
            return holder

        parts = [prose(f"{file.say(page.text)}\n\n{file.say(page.task)}")]
        right = file.say_answer(page, page.right_answer) if page.right_answer else ""
        for caption, text in (
            (tr("Solution"), right or file.say(page.model_answer)),
            (tr("Notes for the teacher"), file.say(page.notes)),
        ):
            parts += [prose(text, label(caption, "caption"))] if text else []
        verdict = label("" if mark.right is None else "✓" if mark.right else "✗")
        verdict.setProperty("role", "success" if mark.right else "problem")
        whose = _text(tr("The work of {name}").format(name=self.row.name), "caption")
        lines = [holding(row(whose, verdict, stretch={0: 1}))]
        lines += [_text(mark.answer(file, page), "strong" if page.kind != "words" else "")] * bool(mark.tries)
        lines += [_text(line, "muted") for line in mark_details(file, page, mark)]
        if (judgement := self.row.judgement(index)) and judgement.answer not in ("", *mark.tries[-1:]):
            before = quoted(file.say_answer(page, judgement.answer))
            lines.append(_text(tr("The answer that you marked: {answer}").format(answer=before), "muted"))
        return [*parts, *self._offer(), card(column(*lines, spacing=4, margin=theme.GRID))]

    def _overview(self) -> list[QWidget]:
        sheet, learner, parts = self.sheet, self.row, list[QWidget]()
        for index in sheet.steps:
            points, worth = sheet.points(learner, index), sheet.worth(index)
            score = "?" if sheet.is_unscored(learner, index) else out_of(points or 0, worth) if worth else ""
            title = _text(f"q{index + 1}  {page_title(sheet.file, sheet.pages[index])}")
            parts.append(holding(row(title, label(score, "strong"), stretch={0: 1})))
            if (judgement := learner.judgement(index)) and judgement.comment.strip():
                parts.append(_text(quoted(judgement.comment.strip()), "muted"))
        return [*parts, *self._offer(), _text("\n".join([learner.file, *sheet.notes(learner)]), "caption")]

    def _offer(self) -> list[QWidget]:
        if (namesake := self.row.namesake) is None or self.row.judged.judgements:
            return []
        text = tr("You marked another hand-in of this name: {file}.").format(file=namesake.file)
        take = button(tr("Take Over Its Marks"), tr("If it is the same learner’s."), self._take_over)
        return [_text(text, "muted"), holding(row(take, STRETCH))]

    def _scroll_to_answer(self) -> None:
        """Scrolls as far as it takes to show the answer, or the beginning of a long one."""
        answer = self._answer
        below = answer.geometry().bottom() + 1 - self._body.viewport().height()
        self._body.verticalScrollBar().setValue(0 if self.index is None else min(below, answer.y()))

    def _take_over(self) -> None:
        self._keep(self.row.take_over)
        self.turn_to(self.row, self.index)

    def _take_back(self) -> None:
        self.points.clear()
        self.points.setFocus()
        self._store()

    def _store(self) -> None:
        """Stores the fields at every key, so that a crash loses nothing."""
        points, fault = None, ""
        if self.index is not None and (text := self.points.text().strip()):
            most, points = self.sheet.most(self.index), self._points_before
            with suppress(PlaygroundError):
                fault = tr("Give from 0 to {most} points.").format(most=show(most, 6))
                if 0 <= (typed := parse_number(text)) <= most:
                    points, fault = typed, ""
        self._keep(partial(self.row.judge, self.index, points, self.comment.toPlainText()), fault)

    def _keep(self, change: Callable[[], None], fault: str = "") -> None:
        try:
            change()
            self._unstored.pop(self.row, None)
        except PlaygroundError as error:
            self._unstored[self.row] = str(error)
        self._show_state(fault)
        self.judged.emit()

    def _show_state(self, fault: str = "") -> None:
        sheet, judgement = self.sheet, self.row.judgement(self.index)
        set_style_property(self.points, "invalid", bool(fault))
        if self._unstored and not fault:
            fault = f"{unstored_text()} {next(iter(self._unstored.values()))}"
        if self.row.has_changed(self.index) and not fault:
            fault = tr("This has changed since you marked it. Next keeps your mark.")
        self.problem.setText(fault)
        self.problem.setVisible(bool(fault))
        self._back.setEnabled(judgement is not None and judgement.points is not None)
        self._total.setText(out_of(sheet.score(self.row), sheet.out_of))
        self._left.setText(waiting_text(len(sheet.waiting())))


def waiting_text(count: int) -> str:
    return tr("Still to mark: {count}.").format(count=count) if count else tr("All is marked.")


def unstored_text() -> str:
    return tr("Your marks cannot be stored. Save the table and the feedback before you close it.")


def _text(text: str = "", role: Role = "") -> QLabel:
    """Plain text that wraps, and never widens the column."""
    made = label(text, role, wrap=True)
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(True)
    made.setSizePolicy(policy)
    return made
