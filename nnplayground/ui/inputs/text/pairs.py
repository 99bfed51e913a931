"""The Letter pairs tab: the table of counts beside the table that the network has learned."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.letter_pairs import PairTables, pair_tables_job
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.explain.text import pair_counts
from nnplayground.project.writing import text_spec
from nnplayground.ui.charts.painting import CENTRE, ONE_LINE, is_on_screen, thin_pen, write, write_placeholder
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import column
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.picture import ARROWS, Picture
from nnplayground.ui.widgets.readout import Readout

Pair = tuple[int, int]  # a letter, and the one that follows
EDGE, TITLE, WORKING, GAP = 18, 22, 44, 12  # the room for letters, and above, below and between the tables
LEAST_BARS, TALLEST_BARS = 70, 280
SMALLEST_LABEL, LARGEST_LABEL = 9, 14


class PairChart(Picture):
    """The two tables, the marked pair worked out under each, and its row as bars if there is room."""

    covers_card = True
    picked = Signal(int, int)

    def __init__(self) -> None:
        tip = tr(
            "Each row is a letter, and each column a letter that may follow it. The stronger the colour, "
            "the likelier. Click a square, or use the arrow keys, to select its weight."
        )
        super().__init__(tr("Letter pairs"), "letterPairs", tip)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.tables: PairTables | None = None
        self.pair: Pair | None = None
        self._pointed: Pair | None = None

    def squares(self) -> tuple[QRectF, QRectF]:
        """Where the counted and the learned table lie."""
        half = (self.width() - px(GAP)) / 2
        side = max(min(half - px(EDGE), self.height() - px(TITLE + EDGE + WORKING)), 1)
        left = QRectF((half - side + px(EDGE)) / 2 - 1, px(TITLE + EDGE), side, side)
        return left, left.translated(half + px(GAP), 0)

    def cell(self, square: QRectF, pair: Pair) -> QRectF:
        assert self.tables is not None
        size, (down, across) = square.width() / len(self.tables.shown), map(self.tables.shown.index, pair)
        return QRectF(square.left() + across * size, square.top() + down * size, size, size)

    def working(self, pair: Pair) -> tuple[tuple[str, str], tuple[str, str]]:
        """Under each table, a sentence about that pair and the sum that gives its chance."""
        assert self.tables is not None
        tables, names = self.tables, text_spec(self.tables.now).names
        words = {"letter": names[pair[0]], "next": names[pair[1]]}
        count, total = int(tables.counts[pair]), int(tables.counts[pair[0]].sum())
        share = tr("{count:,} ÷ {total:,} = {share}").format(
            count=count, total=total, share=percent(tables.counted[pair])
        )
        counted = tr("How often “{next}” came after “{letter}”").format(**words), share if total else "–"
        if tables.weight_of(*pair) is None:
            text = tr("The chance of “{next}” after “{letter}”")
            return counted, (text.format(**words), percent(tables.learned[pair]))
        with np.errstate(over="ignore"):
            weight, powers = show(tables.z[pair]), show(np.exp(tables.z[pair[0]]).sum())
        text = tr("The weight from “{letter}” to “{next}” is {weight}").format(weight=weight, **words)
        return counted, (text, f"exp({weight}) ÷ {powers} = {percent(tables.learned[pair])}")

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (tables := self.tables) is None:
            return write_placeholder(painter, box, tr("Counting…"))
        colours, squares = theme.colours(), self.squares()
        pair = self._pointed if self._pointed and is_on_screen(painter) else self.pair
        pair = pair if pair and set(pair) <= set(tables.shown) else None
        titles = tr("Counted in the text"), tr("Learned by the network")
        for side, shares in enumerate((tables.counted, tables.learned)):
            square, words = squares[side], QRectF(0, 0, (box.width() - px(GAP)) / 2, px(TITLE))
            words.moveCenter(QPointF(square.center().x(), px(TITLE) / 2))
            painter.setFont(theme.font(strong=True))
            write(painter, words, titles[side], colours.text, CENTRE)
            self._paint_table(painter, square, shares, pair)
            for line, text in enumerate(self.working(pair)[side] if pair else ()):
                painter.setFont(theme.font(13 if line else 12, strong=bool(line)))
                words.moveTop(square.bottom() + px(3 + 19 * line))
                write(painter, words, text, colours.text if line else colours.muted, CENTRE)
        room = QRectF(QPointF(squares[0].left(), squares[0].bottom() + px(WORKING + GAP)), box.bottomRight())
        if pair and room.height() >= px(LEAST_BARS):
            room.setHeight(min(room.height(), px(TALLEST_BARS)))
            room.setRight(squares[1].right())
            self._paint_row(painter, room, pair)
        return None

    def _paint_table(self, painter: QPainter, square: QRectF, shares: Floats, pair: Pair | None) -> None:
        assert self.tables is not None
        colours, shown, names = theme.colours(), self.tables.shown, text_spec(self.tables.now).names
        # Most chances are small, and the root keeps them visible.
        painter.drawImage(square, colours.heat_image(np.sqrt(shares[np.ix_(shown, shown)].clip(0))))
        size, font = square.width() / len(shown), theme.font()
        font.setPixelSize(round(min(max(0.95 * size, SMALLEST_LABEL), px(LARGEST_LABEL))))
        painter.setFont(font)
        flags, muted, (left, top) = CENTRE.value | ONE_LINE, QColor(colours.muted), square.topLeft().toTuple()
        lanes = [px(EDGE) * (0.5 if size >= SMALLEST_LABEL else share) for share in (0.3, 0.8)]  # one, or two
        for place, letter in enumerate(shown):
            away, along = lanes[place % 2], (place + 0.5) * size
            for side, at in enumerate(((left - away, top + along), (left + along, top - away))):
                is_marked = pair is not None and pair[side] == letter
                if is_marked or 2 * size >= SMALLEST_LABEL:
                    painter.setPen(colours.accent if is_marked else muted)
                    painter.drawText(QRectF(*at, 0, 0), flags, names[letter])
        if pair is not None:
            cell = self.cell(square, pair)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(thin_pen(colours.faint))
            painter.drawRect(QRectF(square.left(), cell.top(), square.width(), size))
            painter.setPen(QPen(QColor(colours.text), 1.5))
            painter.drawRect(cell)

    def _paint_row(self, painter: QPainter, room: QRectF, pair: Pair) -> None:
        """Paints one row of both tables: the learned chances as bars, and the counted ones as ticks."""
        assert self.tables is not None
        tables, colours, names = self.tables, theme.colours(), text_spec(self.tables.now).names
        counted, learned = (each[pair[0], tables.shown] for each in (tables.counted, tables.learned))
        painter.setFont(theme.font(12))
        text = tr("After “{letter}”: the bars are learned, the lines are counted").format(
            letter=names[pair[0]]
        )
        write(painter, QRectF(room.left(), room.top(), room.width(), px(18)), text, colours.muted)
        area, width = room.adjusted(0, px(24), 0, -px(18)), room.width() / len(tables.shown)
        scale = area.height() / max(counted.max(), learned.max(), 1e-9)
        painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), QColor(colours.border))
        for place, letter in enumerate(tables.shown):
            foot = QRectF(area.left() + place * width, area.bottom(), width, px(18))
            bar = QRectF(foot.left() + 0.15 * width, foot.top(), 0.7 * width, -scale * max(learned[place], 0))
            painter.fillRect(bar, theme.translucent(colours.positive, 1 if letter == pair[1] else 0.45))
            if counted[place]:
                tick = QRectF(bar.left() - 1, foot.top() - scale * counted[place] - 1, bar.width() + 2, 2)
                painter.fillRect(tick, QColor(colours.text))
            painter.setPen(colours.accent if letter == pair[1] else colours.muted)
            painter.drawText(foot, CENTRE.value | ONE_LINE, names[letter])

    def _pair_at(self, at: QPointF) -> Pair | None:
        square = next((each for each in self.squares() if each.contains(at)), None)
        if self.tables is None or square is None:
            return None
        shown, (x, y) = self.tables.shown, ((at - square.topLeft()) / square.width()).toTuple()
        down, across = (shown[min(int(share * len(shown)), len(shown) - 1)] for share in (y, x))
        return down, across

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (pair := self._pair_at(event.position())) != self._pointed:
            self._pointed = pair
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pair := self._pair_at(event.position()):
            self.picked.emit(*pair)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS or self.tables is None:
            return super().keyPressEvent(event)
        shown, self._pointed = self.tables.shown, None
        places = np.searchsorted(shown, self.pair or (0, 0)) + ARROWS[event.key()][::-1]
        return self.picked.emit(*(shown[place % len(shown)] for place in places))


class PairsPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.SELECTION
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job = self.background(self._start, self._show)
        self._counted: tuple[PreparedData, Indices] | None = None
        self._picked: Pair | None = None
        self.chart, self.caption = PairChart(), Readout("muted", CENTRE)
        self.caption.setObjectName("pairsCaption")
        self.chart.picked.connect(self._pick)
        self.setLayout(column(self.chart, self.caption, spacing=0, stretch={0: 1}))

    def refresh(self, changes: Change) -> None:
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED):
            self.chart.tables = self._picked = None
            self._job.restart()
        elif changes & Change.WEIGHTS:
            self._job.ask(urgent=changes not in LIVE)
        self._mark()

    def hideEvent(self, event: QHideEvent) -> None:
        self.drop_jobs()

    def _start(self) -> Job[PairTables] | None:
        now, counted = self.document.checkpoint, self._counted
        if (data := now.data) is None or now.schema.input.text is None or now.schema.input.size > 1:
            return None

        def job() -> Job[PairTables]:
            return (
                yield from pair_tables_job(
                    now, counted[1] if counted and counted[0] is data else pair_counts(data)
                )
            )

        return job()

    def _show(self, tables: PairTables) -> None:
        self.chart.tables, self._counted = tables, (tables.now.require_data(), tables.counts)
        self.caption.setText(
            tr("The two tables have {share} in common.").format(share=percent(tables.agreement))
        )
        self._mark()
        self.chart.update()

    def _mark(self) -> None:
        """Marks the last letter typed, with the one that was picked after it or else the likeliest."""
        tables, probe, pair = self.chart.tables, self.document.view.probe, None
        if tables is not None and probe is not None:
            letter = int(probe.row[0])
            likeliest = letter, int(tables.learned[letter].argmax())
            pair = self._picked if self._picked and self._picked[0] == letter else likeliest
        if pair != self.chart.pair:
            self.chart.pair = pair
            self.chart.update()

    def _pick(self, letter: int, following: int) -> None:
        view, tables = self.document.view, self.chart.tables
        assert tables is not None
        self._picked = letter, following
        if view.probe is None or view.probe.row[0] != letter:
            spec = text_spec(tables.now)
            text = spec.alphabet[letter] * bool(letter)
            view.set_probe(Probe(spec.row(text), text=text))
        view.select(tables.weight_of(letter, following))
        self._mark()
