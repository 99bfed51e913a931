"""Typeset mathematics. Only our own LaTeX comes here, never a user's text."""

from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from nnplayground.base.jobs import Job
from nnplayground.document.document import Document
from nnplayground.document.worker import Ticket
from nnplayground.explain.notation.numbers import localize_formula
from nnplayground.ui.style import theme

EM = 100  # the size at which outlines are made; they are scaled when painted
PIECE_GAP, LINE_GAP = 0.12, 0.25  # in ems
AXIS = 0.24  # of an equals sign, in ems above the baseline


@dataclass(frozen=True)
class Typeset:
    """A formula as outlines. Lengths are in ems, from the baseline."""

    svg: str
    overhang: float  # ziamath leaves room before an accented letter, which would spoil alignment
    width: float
    ascent: float
    descent: float

    def paint(self, painter: QPainter, baseline: QPointF, size: float, colour: QColor | str) -> None:
        top = baseline.y() - size * self.ascent
        left, width = baseline.x() - size * self.overhang, size * (self.width + self.overhang)
        box = QRectF(left, top, width, size * (self.ascent + self.descent))
        _renderer(self.svg, QColor(colour).name()).render(painter, box)


_made: dict[tuple[str, bool], Typeset] = {}


def typeset(latex: str, inline: bool = False) -> Typeset:
    """Typesets a formula, cached. A new one takes some 30 ms, the first ten times that: use a job."""
    if (latex, inline) not in _made:
        from ziamath.config import config
        from ziamath.zmath import Latex

        config.svg2 = False  # Qt reads only SVG Tiny
        formula = Latex(latex, size=EM, inline=inline, color="#000000")
        left, top, width, height = (float(each) / EM for each in formula.svgxml().attrib["viewBox"].split())
        overhang = max(-left - 0.05, 0) if latex.startswith(r"\hat") else 0
        _made[latex, inline] = Typeset(formula.svg(), overhang, width - overhang, -top, height + top)
    return _made[latex, inline]


@lru_cache(maxsize=512)
def _renderer(svg: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(svg.replace('"#000000"', f'"{colour}"').replace('"black"', f'"{colour}"').encode())


def _typeset_all(pieces: tuple[str, ...], inline: bool) -> Job[list[Typeset]]:
    made = []
    for index, piece in enumerate(pieces):
        made.append(typeset(piece, inline))
        yield index / len(pieces)
    return made


class Maths(QWidget):
    """Shows a formula once the worker has typeset it. Lines break between pieces; a wide piece shrinks.

    `colour` names a colour of the theme. `inline` sets fractions and sums small, to fit a line of text.
    """

    changed = Signal()

    def __init__(
        self, document: Document, *pieces: str, size: float = 16, colour: str = "text", inline: bool = False
    ) -> None:
        super().__init__()
        self._document, self._size, self._colour, self._inline = document, size, colour, inline
        self.pieces: tuple[str, ...] = ()
        self._typeset: list[Typeset] = []
        self._ticket: Ticket | None = None
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.set_latex(*pieces)

    def set_latex(self, *pieces: str) -> None:
        pieces = tuple(localize_formula(piece, latex=True) for piece in pieces if piece)
        if pieces == self.pieces:
            return
        self.pieces = pieces
        self.setAccessibleName(" ".join(pieces))
        if self._ticket:
            self._ticket.cancel()
        if all((piece, self._inline) in _made for piece in pieces):
            self._show([typeset(piece, self._inline) for piece in pieces])
        else:
            self._show([])
            self._ticket = self._document.submit(_typeset_all(pieces, self._inline), self._show)

    def set_size(self, size: float) -> None:
        if size != self._size:
            self._size = size
            self._show(self._typeset)

    @property
    def lean(self) -> int:
        """How much more of a line lies below its equals sign than above, in pixels."""
        ascent = max((each.ascent for each in self._typeset), default=0)
        descent = max((each.descent for each in self._typeset), default=0)
        return theme.px(self._size * (descent - ascent + 2 * AXIS))

    def sizeHint(self) -> QSize:
        width = int(theme.px(self._size) * sum(each.width + PIECE_GAP for each in self._typeset)) + 1
        return QSize(width, self.heightForWidth(width))

    def minimumSizeHint(self) -> QSize:
        return QSize(1, theme.px(1.4 * self._size))

    def heightForWidth(self, width: int) -> int:
        return max(int(self._arrange(width)[1]) + 1, self.minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        places, height = self._arrange(self.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fit = min(1.0, self.height() / max(height, 1))
            painter.translate(0, (self.height() - fit * height) / 2)
            painter.scale(fit, fit)
            for piece, baseline, size in places:
                piece.paint(painter, baseline, size, getattr(theme.colours(), self._colour))

    def _show(self, made: list[Typeset]) -> None:
        if isValid(self):  # it may have been deleted while the worker was busy
            self._typeset = made
            self.updateGeometry()
            self.update()
            self.changed.emit()

    def _arrange(self, width: int) -> tuple[list[tuple[Typeset, QPointF, float]], float]:
        """Each piece with its baseline and size, and the height of them all."""
        if not self._typeset:
            return [], 0.0
        size = min(theme.px(self._size), max(width, 1) / max(each.width for each in self._typeset))
        ascent = size * max(each.ascent for each in self._typeset)
        descent = size * max(each.descent for each in self._typeset)
        places, x, y = [], 0.0, ascent
        for piece in self._typeset:
            if x and x + size * piece.width > width:
                x = max(0.0, min(2 * size, width - size * piece.width))
                y += ascent + descent + LINE_GAP * size
            places.append((piece, QPointF(x, y), size))
            x += size * (piece.width + PIECE_GAP)
        return places, y + descent
