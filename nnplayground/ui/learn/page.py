"""One step or question of a lesson."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.checks import MEASURES
from nnplayground.lessons.lesson import joined_choices, split_choices
from nnplayground.lessons.markup import figures_in, plain
from nnplayground.lessons.progress import MAX_ANSWER_LENGTH
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.prose import Prose
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    Role,
    button,
    column,
    label,
    row,
    set_name_and_tooltip,
    set_style_property,
)

PANEL_TITLES = {spec.name: spec.title for spec in PANELS}


class WrappingButton(QPushButton):
    def __init__(
        self, name: str, tip: str, *lines: QLabel, before: QWidget | None = None, after: QWidget | None = None
    ) -> None:
        super().__init__()
        set_name_and_tooltip(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for each in filter(None, (before, *lines, after)):
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = row()
        if before:
            layout.addWidget(before)
        layout.addLayout(column(*lines, spacing=0), 1)
        if after:
            layout.addWidget(after, alignment=Qt.AlignmentFlag.AlignTop)
        layout.setContentsMargins(theme.GRID, 5, theme.GRID, 5)
        self.setLayout(layout)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignores the second click: the first may have put this button under the pointer."""


class LessonPage(QWidget):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt, page, say = attempt, attempt.page, attempt.file.say
        self._page = page
        given = attempt.progress.drafts.get(attempt.index, "".join(attempt.tries[-1:]))
        self.choices = [self._choice(text, text in split_choices(given)) for text in page.choices]
        self.field = QLineEdit(given, placeholderText=tr("your answer"), maxLength=40)
        set_name_and_tooltip(self.field, tr("Your answer"), tr("Type a number and press Enter."))
        self.field.returnPressed.connect(self._answer_typed)
        self.essay = QPlainTextEdit(given, placeholderText=tr("your answer"), tabChangesFocus=True)
        set_name_and_tooltip(self.essay, tr("Your answer"), tr("Answer in your own words."))
        self.essay.setFixedHeight(theme.px(104))
        self.essay.textChanged.connect(self._keep_essay)
        if not (page.graded or page.predict):  # what is typed is handed in, even without Enter
            self.field.textEdited.connect(attempt.draft)
        words = tr("Check") if page.graded else tr("Predict") if page.predict else tr("Answer")
        self.submit = button(words, tr("Give this answer."), self._answer_typed)
        typing = {
            "number": lambda: row(self.field, self.submit),
            "words": lambda: column(self.essay, row(STRETCH, self.submit)),
            "several": lambda: row(
                label(tr("Choose all that apply."), "caption", True), self.submit, stretch={0: 1}
            ),
        }.get(page.form or "", column)()
        self.verdict, self.outcome = label(role="strong", wrap=True), label(wrap=True)
        self.conditions = label(wrap=True)
        self.reply, self.task, self.solution, self.explanation = (self._prose() for _ in range(4))
        self.hints = self._prose(role="muted")
        self.hint_button = IconButton(
            "lightbulb-outline", tr("Hint"), tr("Show a hint."), attempt.show_hint, named=True
        )
        tip = tr("A question whose solution you have seen earns no mark.")
        self.solution_button = IconButton(
            "eye-outline", tr("Show the solution"), tip, attempt.reveal, named=True
        )
        usual = (
            tr("Predict")
            if page.predict
            else tr("Check yourself")
            if page.asks
            else say(attempt.lesson.title)
        )
        self.setLayout(
            column(
                label(say(page.title) or usual, "title", wrap=True),
                *self._points(),
                self._prose(page.text),
                *(self.choices[at] for at in page.choice_order(attempt.seed)),
                typing,
                self.verdict,
                self.reply,
                self.task,
                self.conditions,
                self.hints,
                row(self.hint_button, self.solution_button, STRETCH),
                self.solution,
                self.outcome,
                self.explanation,
            )
        )
        self.show_progress()
        attempt.checked.connect(self._show_conditions)

    def show_progress(self) -> None:
        attempt, page, say = self._attempt, self._page, self._attempt.file.say
        done, answered, last = attempt.is_done, attempt.is_answered, "".join(attempt.tries[-1:])
        revealed, hints = (
            attempt.index in attempt.progress.revealed,
            attempt.progress.hints.get(attempt.index, 0),
        )
        settled = answered and (page.graded or page.predict)
        for control in (*self.choices, self.submit):
            control.setEnabled(not settled or (control.isChecked() and not page.several))
        self.field.setReadOnly(settled)
        self.essay.setReadOnly(settled)
        right = any(map(page.accepts, attempt.tries))
        if not attempt.tries or (revealed and page.graded and not right):
            _say(self.verdict, "")
        elif page.graded:
            _say(
                self.verdict,
                *((tr("✓ Right"), "success") if right else (tr("Not quite. Try again."), "problem")),
            )
        elif page.predict:
            _say(self.verdict, tr("Your prediction is noted.") if done else tr("Noted. Now try it."), "muted")
        else:
            _say(self.verdict, tr("Your answer is saved. You can still change it."), "muted")
        replies = page.replies_to(last) if last else []
        self.reply.say(*replies * (page.graded and not answered))
        self.task.say(page.task if answered else "")
        working = not done or attempt.needs_passing_network or attempt.lesson.student_copy
        self.hints.say(*page.hints[: hints * working])
        waits = page.predict and not answered  # then the hints are for the task
        self.hint_button.setVisible(working and hints < len(page.hints) and not waits)
        self.solution_button.setVisible(attempt.offers_solution)

        value = attempt.file.say_answer(page, page.right_answer)
        solution = [
            tr("**The answer:** {answer}").format(answer=value) * (page.graded and not right),
            say(page.solution),
        ]
        self.solution.show_markdown("\n\n".join(filter(None, solution)) * revealed)
        _say(self.outcome, self._outcome() * done, "success")
        after: list[str] = []
        if page.predict and replies:  # they speak of the learner's prediction, not of the outcome
            predicted = attempt.file.say_answer(page, last)
            after += tr("**You predicted:** {answer}").format(answer=predicted), *map(say, replies)
        if page.predict and value:
            after.append(tr("**What happens:** {answer}").format(answer=value))
        if page.model_answer:
            after.append(tr("**A model answer, to compare with yours:**"))
        after += map(say, (page.model_answer, page.explanation))
        self.explanation.show_markdown("\n\n".join(filter(None, after)) * done)
        self._show_conditions()

    def _points(self) -> list[QLabel]:
        """What the page is worth, in a lesson that gives points."""
        points = self._page.worth
        if not points or all(page.points is None for page in self._attempt.lesson.pages):
            return []
        text = ngettext("{count} point", "{count} points", int(points) if points.is_integer() else 2)
        return [label(text.format(count=show(points, 6)), "caption")]

    def _outcome(self) -> str:
        attempt = self._attempt
        best, fewest = attempt.progress.best, attempt.lesson.fewest
        if best is None or not fewest:
            is_judged = attempt.lesson.tick(attempt.index) == "✓"
            return "" if not self._page.check else tr("✓ Done") if is_judged else tr("The checks hold.")
        return tr("✓ Your best, in {measure}: {best}").format(
            best=show(best, 6), measure=tr(MEASURES[fewest].title)
        )

    def _show_conditions(self) -> None:
        attempt = self._attempt
        unmet = (each for each in attempt.conditions if attempt.needs_passing_network and not each.holds)
        first = next(unmet, None)  # the others often follow from it, and would give the outcome away
        text = "" if first is None else first.words(PANEL_TITLES if first.name == "tab" else {})
        _say(self.conditions, text and f"○ {text}", "muted")

    def _prose(self, text: str = "", role: Role = "") -> Prose:
        return Prose(self._attempt.document, self._attempt.file, text, role)

    def _choice(self, text: str, chosen: bool) -> WrappingButton:
        said = self._attempt.file.say(text)
        shown = self._prose(text) if figures_in(said) else label(said, wrap=True)
        box = QCheckBox() if self._page.several else None
        choice = WrappingButton(plain(said), tr("Choose this answer."), shown, before=box)
        choice.setCheckable(True)
        if box is None:
            choice.setAutoExclusive(True)
            choice.clicked.connect(lambda: self._answer(text))
        else:
            box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            box.setAccessibleName(plain(said))
            choice.toggled.connect(box.setChecked)
            if not (self._page.graded or self._page.predict):  # it is handed in, even without Answer
                choice.clicked.connect(lambda: self._attempt.draft(self._chosen()))
        choice.setChecked(chosen)
        return choice

    def _chosen(self) -> str:
        choices = zip(self._page.choices, self.choices, strict=True)
        return joined_choices(text for text, choice in choices if choice.isChecked())

    def _keep_essay(self) -> None:
        text = self.essay.toPlainText()
        if len(text) > MAX_ANSWER_LENGTH:
            words = tr("That is too long: only the first {limit:,} characters are kept.")
            _say(self.verdict, words.format(limit=MAX_ANSWER_LENGTH), "problem")
        self._attempt.draft(text[:MAX_ANSWER_LENGTH])

    def _answer_typed(self) -> None:
        if self.submit.isEnabled():
            read = {"words": self.essay.toPlainText, "number": self.field.text, "choice": self._chosen}
            self._answer(read[self._page.kind]())

    def _answer(self, given: str) -> None:
        try:
            self._attempt.answer(given)
        except PlaygroundError as error:
            _say(self.verdict, str(error), "problem")


def _say(line: QLabel, words: str, role: str = "") -> None:
    line.setText(words)
    line.setVisible(bool(words))
    set_style_property(line, "role", role)
