"""One step or question of a lesson."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton, QSizePolicy, QWidget

from nnplayground.errors import PlaygroundError
from nnplayground.explain.numbers import percent, show
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.progress import measure_title
from nnplayground.ui.widgets.controls import STRETCH, IconButton, button, column, explain, label, restyle, row


def markdown_to_html(text: str) -> str:
    """HTML in a lesson stays text, and pictures, which could name any file, are not loaded."""
    document = QTextDocument()
    document.setDefaultFont(theme.font())
    features = QTextDocument.MarkdownFeature
    document.setMarkdown(
        text.replace("![", "!\\["), features.MarkdownDialectCommonMark | features.MarkdownNoHTML
    )
    return document.toHtml().replace("margin-bottom:0px", f"margin-bottom:{theme.GRID}px")


def prose(text: str) -> QLabel:
    made = QLabel(markdown_to_html(text), textFormat=Qt.TextFormat.RichText, wordWrap=True)
    made.setAccessibleName(text)
    return made


class WrappingButton(QPushButton):
    """A button whose lines of text wrap."""

    def __init__(self, name: str, tip: str, *lines: QLabel) -> None:
        super().__init__()
        explain(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = column(*lines, spacing=0)
        layout.setContentsMargins(theme.GRID, 5, theme.GRID, 5)
        self.setLayout(layout)


class Page(QWidget):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt, page = attempt, attempt.page
        self._hints_shown = 0
        self.choices = [
            WrappingButton(text, tr("Choose this answer."), label(text, wrap=True)) for text in page.choices
        ]
        for choice, text in zip(self.choices, page.choices, strict=True):
            choice.setCheckable(True)
            choice.setAutoExclusive(True)
            choice.clicked.connect(lambda _, text=text: self._answer(text))
        self.field = QLineEdit(placeholderText=tr("your answer"))
        explain(self.field, tr("Your answer"), tr("Type a number and press Enter."))
        self.field.returnPressed.connect(self._answer_typed)
        self._typing = QWidget()
        self._typing.setLayout(
            row(self.field, button(tr("Check"), tr("Check this answer."), self._answer_typed))
        )
        self.verdict = label(role="strong", wrap=True)
        self._readings = label(role="muted")
        attempt.measured.connect(self._show_readings)
        self._explanation = prose(page.explanation)
        self.hints = column()
        self.hint_button = IconButton(
            "lightbulb-outline", tr("Hint"), tr("Show a hint."), self._show_hint, named=True
        )
        self.setLayout(
            column(
                label(
                    page.title or (tr("Check yourself") if page.asks else attempt.lesson.title),
                    "title",
                    wrap=True,
                ),
                prose(page.text),
                *self.choices,
                self._typing,
                self._readings,
                self.hints,
                row(self.hint_button, STRETCH),
                self.verdict,
                self._explanation,
                STRETCH,
            )
        )
        self._typing.setVisible(page.answer is not None)
        given = attempt.progress.answers.get(attempt.index, [""])[-1]
        self.field.setText(given)
        for choice, text in zip(self.choices, page.choices, strict=True):
            choice.setChecked(text == given)
        self.show_progress()

    def show_progress(self) -> None:
        attempt, page = self._attempt, self._attempt.page
        done, best = attempt.is_done, attempt.progress.best
        words = tr("✓ Right") if page.asks else tr("✓ Done") if page.check else ""
        if best is not None and attempt.lesson.fewest:
            words = tr("✓ Your best: {best:,.6g} {measure}").format(
                best=best, measure=measure_title(attempt.lesson.fewest)
            )
        self._say(words if done else "", "success")
        self._readings.setVisible(bool(self._readings.text()) and (not done or best is not None))
        self._explanation.setVisible(done and bool(page.explanation))
        self.hint_button.setVisible(self._hints_shown < len(page.hints) and (not done or best is not None))

    def _show_readings(self, readings: dict[str, float]) -> None:
        lines = []
        for name, value in readings.items():
            words = measure_title(name)
            lines.append(f"{words}: {percent(value) if 'accuracy' in name else show(value)}")
        if lines:  # while they are being measured, the last ones stay
            self._readings.setText("\n".join(lines))
            self._readings.show()

    def _say(self, words: str, role: str) -> None:
        self.verdict.setText(words)
        self.verdict.setVisible(bool(words))
        restyle(self.verdict, "role", role)

    def _answer_typed(self) -> None:
        self._answer(self.field.text())

    def _answer(self, given: str) -> None:
        try:
            if self._attempt.answer(given):
                self.show_progress()
            else:
                self._say(tr("Not quite. Try again."), "problem")
        except PlaygroundError as error:
            self._say(str(error), "problem")

    def _show_hint(self) -> None:
        hint = prose(self._attempt.page.hints[self._hints_shown])
        hint.setProperty("role", "muted")
        self.hints.addWidget(hint)
        self._hints_shown += 1
        self.hint_button.setVisible(self._hints_shown < len(self._attempt.page.hints))
