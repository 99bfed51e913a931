"""A lesson's text on screen. Formulas and pictures are prepared on the worker."""

import base64
import math

from PIL import ImageQt
from PySide6.QtCore import QBuffer, QPointF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy
from shiboken6 import isValid

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.jobs import Job
from nnplayground.document.document import Document
from nnplayground.lessons.markup import Figure, figures_in, open_picture, plain, safe_latex, to_html
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Role
from nnplayground.ui.widgets.maths import AXIS, Typeset, typeset

MATHS_SIZE = 15
LARGEST_FORMULA = 100  # ems, either way

Prepared = dict[Figure, QImage | Typeset | PlaygroundError]


def _prepare(file: LessonFile, figures: list[Figure]) -> Job[Prepared]:
    """Loads the pictures and typesets the formulas.

    A formula that is refused or cannot be typeset is left out, and so shows as it was written.
    """
    prepared: Prepared = {}
    for done, figure in enumerate(figures):
        yield done / len(figures)
        if figure.is_picture:
            try:
                prepared[figure] = QImage(ImageQt.ImageQt(open_picture(file, figure.source))).copy()
            except PlaygroundError as error:
                prepared[figure] = error
        elif latex := safe_latex(figure.source):
            try:
                formula = typeset(latex, figure.inline)
            except Exception:  # the typesetter has no error type of its own
                continue
            if 0 < formula.width < LARGEST_FORMULA > formula.ascent + formula.descent:
                prepared[figure] = formula
    return prepared


class Prose(QLabel):
    def __init__(self, document: Document, file: LessonFile, text: str = "", role: Role = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._document, self._file, self._muted = document, file, role == "muted"
        self.setProperty("role", role)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.source = ""
        self._prepared: Prepared = {}
        self.say(text)

    def say(self, *texts: str) -> None:
        """Shows those texts of the lesson's file, in the user's language. Without any it hides."""
        self.show_markdown("\n\n".join(self._file.say(text) for text in texts if text))

    def show_markdown(self, source: str) -> None:
        if not source or self.parent() is not None:
            self.setVisible(bool(source))
        if source == self.source:
            return
        self.source = source
        self.setAccessibleName(plain(source))
        self._render()
        if figures := [each for each in dict.fromkeys(figures_in(source)) if each not in self._prepared]:
            self._document.submit(_prepare(self._file, figures), self._take)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._prepared and event.size().width() != event.oldSize().width():
            self._render()

    def _take(self, prepared: Prepared) -> None:
        if isValid(self):
            self._prepared |= prepared
            self._render()
            for fault in (each for each in prepared.values() if isinstance(each, PlaygroundError)):
                self._document.refuse(fault)

    def _render(self) -> None:
        colours = theme.colours()
        style = (
            f"<style>p, ul, ol, table {{ margin-top: {theme.GRID}px; margin-bottom: 0; }}"
            "ul, ol { margin-left: -20px; } strong, th { font-weight: 600; }"
            f"pre {{ margin-top: {theme.GRID}px; margin-bottom: 0; white-space: pre-wrap; }}"
            f"td {{ border-bottom: 1px solid {colours.line}; }}"
            f"th {{ border-bottom: 1px solid {colours.border}; text-align: left; }}</style>"
        )
        body = to_html(self.source, self._draw).replace(
            "<table ", '<table style="border-collapse: collapse" '
        )
        flags = Qt.TextInteractionFlag  # code is there to be copied
        self.setTextInteractionFlags(
            flags.TextSelectableByMouse if "<pre>" in body else flags.NoTextInteraction
        )
        self.setText(style + body.replace(" = ", "&nbsp;=&nbsp;"))  # "x = 0" stays on one line

    def _draw(self, figure: Figure) -> str:
        made, room, ratio = self._prepared.get(figure), max(self.width() - 2, 40), self.devicePixelRatioF()
        if isinstance(made, QImage):
            size = made.size() * theme.px(100) / 100
            size = size.scaled(size.boundedTo(QSize(room, 2 * room)), Qt.AspectRatioMode.KeepAspectRatio)
            size = size.expandedTo(QSize(1, 1))
            image = made.scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
        elif isinstance(made, Typeset):
            em = min(theme.px(MATHS_SIZE), room / made.width)
            half = em * max(made.ascent - AXIS, made.descent + AXIS)
            size = QSize(math.ceil(em * made.width), math.ceil(2 * half))
            image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(0)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(ratio, ratio)
                colour = theme.colours().muted if self._muted else theme.colours().text
                made.paint(painter, QPointF(0, half + em * AXIS), em, colour)
        else:
            return ""
        buffer = QBuffer()
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        source = "data:image/png;base64," + base64.b64encode(buffer.data().data()).decode()
        place = f'width="{size.width()}" height="{size.height()}" style="vertical-align: middle"'
        return f'<img src="{source}" {place}>'
