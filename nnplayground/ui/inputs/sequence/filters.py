"""The Features tab for sequences: for each filter, the letters that it likes at each place of its window."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QResizeEvent,
    QTransform,
)

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import LetterSequence
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.inside.sequences import (
    FILTER_LAYER,
    favourite_classes_job,
    filters_of,
    letter_groups,
    likings,
)
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.painting import RIGHT, dot, thin_pen, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import column, scrolling
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.picture import ARROWS, Picture, is_on_screen

STACKED = 4  # letters at each place
LEAST_WIDTH, LEAST_HEIGHT, WIDE = 150, 104, 1.7  # of a card; and its usual width over its height
LINE, PADDING, KEY, LEAST_PITCH = 17, 7, 22, 20


@lru_cache(maxsize=256)
def _outline(letter: str) -> QPainterPath:
    """The letter's outline in the unit square. Narrow ones, such as I, stay narrow."""
    font, path = theme.font(strong=True), QPainterPath()
    font.setPixelSize(100)
    path.addText(0, 0, font, letter)
    box = path.boundingRect()
    scale = QTransform.fromTranslate(0.5, 0).scale(1 / max(box.width(), 55), 1 / max(box.height(), 1))
    return scale.translate(-box.center().x(), -box.top()).map(path)


def letter_colours(spec: LetterSequence) -> list[QColor]:
    """A colour for each letter: its chemical group's, or its own in a small alphabet."""
    colours, groups = theme.colours(), list(letter_groups(spec).values())
    groups = groups or (list(spec.alphabet[1:]) if len(spec.alphabet) <= 7 else [])
    own = {letter: colours.of_class(at) for at, group in enumerate(groups) for letter in group}
    return [own.get(letter, QColor(colours.faint if groups else colours.input)) for letter in spec.alphabet]


class FilterLogos(Picture):
    """A sequence logo for each filter, all on one scale."""

    picked = Signal(int)

    def __init__(self) -> None:
        tip = tr(
            "Each column is one place of a filter's window. The taller a letter, the more it adds to the "
            "filter's sum there. Click a filter to find the stretch that it responds to most."
        )
        super().__init__(tr("Features"), "filterLogos", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.spec: LetterSequence | None = None
        self.likings: Floats = np.zeros((0, 1, 2))
        self.remarks: list[str] = []
        self.selected: int | None = None

    def most_across(self, width: float) -> int:
        return max(int(width // px(max(LEAST_WIDTH, LEAST_PITCH * self.likings.shape[1]))), 1)

    def columns_in(self, width: float, height: float) -> int:
        """How many cards go across, so that they are as large as can be."""
        count, most = max(len(self.likings), 1), self.most_across(width)
        sizes = [min(width / n, WIDE * height / math.ceil(count / n)) for n in range(1, min(most, count) + 1)]
        return int(np.argmax(sizes)) + 1

    def cards(self) -> list[QRectF]:
        count, room = len(self.likings), self.height() - px(KEY)
        across = self.columns_in(self.width(), room)
        width = self.width() / across
        height = min(room / max(math.ceil(count / across), 1), width)
        places = (divmod(at, across) for at in range(count))
        return [
            QRectF(x * width, px(KEY) + y * height, width, height).adjusted(2, 2, -2, -2) for y, x in places
        ]

    def _logo_in(self, card: QRectF) -> QRectF:
        return card.adjusted(px(PADDING), px(LINE + PADDING), -px(PADDING), -px(PADDING))

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.spec is None:
            return
        colours, inks, names = theme.colours(), letter_colours(self.spec), self.spec.names
        self._paint_key(painter, box, self.spec)
        best = np.argsort(self.likings[..., 1:], axis=2)[..., -STACKED:] + 1
        heights = np.take_along_axis(self.likings, best, axis=2).clip(0)
        heights /= heights.sum(axis=2).max(initial=1e-9)
        seen = QRectF(self.visibleRegion().boundingRect()) if is_on_screen(painter) else box
        for number, card in enumerate(self.cards()):
            if not (card.intersects(seen) or seen.isEmpty()):
                continue
            chosen = number == self.selected and is_on_screen(painter)
            painter.setPen(thin_pen(colours.accent if chosen else colours.line))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(card, 6, 6)
            line = QRectF(
                card.left() + px(PADDING), card.top() + px(3), card.width() - px(2 * PADDING), px(LINE)
            )
            painter.setFont(theme.font(12, strong=True))
            write(painter, line, str(number + 1), colours.text)
            painter.setFont(theme.font(12))
            remark = "".join(self.remarks[number : number + 1])
            write(painter, line.adjusted(px(20), 0, 0, 0), remark, colours.muted, RIGHT)
            logo = self._logo_in(card)
            pitch = logo.width() / best.shape[1]
            for place, (letters, shares) in enumerate(zip(best[number], heights[number], strict=True)):
                top = logo.bottom()
                for letter, tall in zip(letters.tolist(), (shares * logo.height()).tolist(), strict=True):
                    top -= tall
                    if tall >= 2:
                        shape = QTransform(
                            0.86 * pitch, 0, 0, tall - 1, logo.left() + (place + 0.07) * pitch, top
                        )
                        painter.fillPath(shape.map(_outline(names[letter])), inks[letter])

    def _paint_key(self, painter: QPainter, box: QRectF, spec: LetterSequence) -> None:
        colours, line = theme.colours(), QRectF(px(4), 0, box.width() - px(8), px(KEY - 2))
        painter.setFont(theme.font(12))
        for number, name in reversed(list(enumerate(letter_groups(spec)))):
            write(painter, line, tr(name), colours.text, RIGHT)
            line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(tr(name)) - px(22))
            dot(painter, QPointF(line.right() + px(13), line.center().y()), colours.of_class(number), 4)
        write(painter, line, tr("The letters that each filter likes"), colours.muted)

    def _card_at(self, at: QPointF) -> int | None:
        return next((number for number, card in enumerate(self.cards()) if card.contains(at)), None)

    def tip_at(self, at: QPointF) -> str:
        if (number := self._card_at(at)) is None or self.spec is None:
            return ""
        if not (logo := self._logo_in(self.cards()[number])).contains(at):
            return ""
        places = self.likings.shape[1]
        place = min(int((at.x() - logo.left()) / logo.width() * places), places - 1)
        added, names = self.likings[number, place], self.spec.names
        lines = [f"{names[each]}  {show(added[each], 2)}" for each in np.argsort(-added[1:])[:STACKED] + 1]
        text = tr("At place {place} of filter {number}, these add so much more than the average letter:")
        return "\n".join([text.format(place=place + 1, number=number + 1), *lines])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (number := self._card_at(event.position())) is not None:
            self.picked.emit(number)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS or not len(self.likings):
            return super().keyPressEvent(event)
        x, y = ARROWS[event.key()]
        step = x + y * self.columns_in(self.width(), self.height() - px(KEY))
        return self.picked.emit(0 if self.selected is None else (self.selected + step) % len(self.likings))


class FiltersPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.SELECTION | Change.RUNNING
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._search = self.background(self._find_classes, self._show_classes)
        self.logos = FilterLogos()
        self.logos.picked.connect(self._select)
        self.setLayout(column(scrolling(self.logos)))

    def refresh(self, changes: Change) -> None:
        now, spot, logos = self.document.checkpoint, self.document.view.selection, self.logos
        if not now.schema.input.sequence or filters_of(now.network) is None:
            return
        logos.spec, logos.likings = now.schema.sequence, likings(now.network)
        is_filter = spot is not None and spot.layer == FILTER_LAYER
        logos.selected = (
            spot.unit % len(logos.likings) if is_filter and spot and spot.unit is not None else None
        )
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED) or now.is_untrained:
            logos.remarks = []
            self._make_room()
        if changes != Change.SELECTION:
            self._search.ask(urgent=changes not in LIVE)
        logos.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def hideEvent(self, event: QHideEvent) -> None:
        self.drop_jobs()

    def _make_room(self) -> None:
        across = self.logos.most_across(self.width() - px(16))
        self.logos.setMinimumHeight(px(KEY) + px(LEAST_HEIGHT) * math.ceil(len(self.logos.likings) / across))

    def _find_classes(self) -> Job[list[int | None]] | None:
        now = self.document.checkpoint
        applies = now.data and now.schema.classes and filters_of(now.network) and len(now.training_rows)
        return favourite_classes_job(now) if applies and not now.is_untrained else None

    def _show_classes(self, found: list[int | None]) -> None:
        names, text = dict(enumerate(self.document.checkpoint.shown_schema.classes)), tr("finds “{name}”")
        self.logos.remarks = [text.format(name=names[each]) if each in names else "" for each in found]
        self.logos.update()

    def _select(self, number: int) -> None:
        """Selects the filter at the position where its sum is largest."""
        if (trace := self.document.view.trace) is not None:
            count = len(self.logos.likings)
            place = int(trace.z[FILTER_LAYER].reshape(-1, count)[:, number].argmax())
            self.document.view.select(Spot(FILTER_LAYER, place * count + number))
