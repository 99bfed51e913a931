"""The example gallery: eight cards, and the rest on request."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.worker import Ticket
from nnplayground.project.examples import EXAMPLES, LADDER
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.learn.example_pictures import FRAME, HEIGHT, WIDTH, Paint, picture_job
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    button,
    column,
    holding,
    label,
    row,
    scrolling,
    set_name_and_tooltip,
)
from nnplayground.ui.widgets.picture import ARROWS
from nnplayground.ui.workspace.workspace import Workspace

FIRST = "draw", "own-drawings", "small-convolution", "transformer", "line", "xor", "spiral", "protein"
MORE = (
    *("and-gate", "perceptron", "three-neurons", "rain"),
    *("29-parameters", "by-hand", "xor-stuck", "overfitting"),
    *("vanishing-gradients", "residuals", "convolution", "zip-code"),
    *("autoencoder", "bigram", "next-letter", "sums"),
    *(LADDER[0], "peptides"),
)
SHOWS_MORE = "galleryShowsMore"
MARGIN, WORDS_HEIGHT = 7, 70

_pictures: dict[str, Paint] = {}  # worked out once


class CardPicture(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self.setFixedSize(theme.px(WIDTH), theme.px(HEIGHT))

    def present(self, paint: Paint) -> None:
        _pictures[self._name] = paint
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(FRAME.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.width() / WIDTH, self.height() / HEIGHT)
            painter.fillPath(outline, QColor(theme.colours().field))
            painter.setClipPath(outline)
            if self._name in _pictures:
                _pictures[self._name](painter)
            painter.setClipping(False)
            painter.strokePath(outline, QColor(theme.colours().border))


class Gallery(QFrame):
    """The gallery, a popup over the workspace. It opens at once, and the worker fills in the pictures."""

    def __init__(self, over: Workspace, open_example: Callable[[str], object]) -> None:
        super().__init__(over.window(), Qt.WindowType.Popup)
        self.setObjectName("exampleGallery")
        self.setAccessibleName(tr("Examples"))
        self.setProperty("card", True)
        self.setStyleSheet(f"#exampleGallery {{ border-color: {theme.colours().faint} }}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._open_example, self._document, self._room = open_example, over.diagram.document, over.size()
        self._across = next(
            n for n in (4, 3, 2, 1) if n == 1 or n * theme.px(WIDTH + 2 * MARGIN) <= over.width() - 48
        )
        self._cards: list[QPushButton] = []
        self._waiting: list[tuple[str, CardPicture]] = []
        self._ticket: Ticket | None = None
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        self._add_cards(FIRST)
        self._more = button(tr("More examples"), tr("Show the other examples too."), self._toggle_more)
        self._more.setAutoDefault(True)
        self._content = holding(column(self._grid, row(STRETCH, self._more, STRETCH), margin=theme.GRID))
        self._scroller = scrolling(self._content)
        self.setLayout(column(self._scroller, margin=1))
        self._show_more(preferences().contains(SHOWS_MORE))
        self.move(over.mapToGlobal(QPoint(theme.GRID, 0)))
        self._cards[0].setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._ticket is not None:
            self._ticket.cancel()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Moves through the grid with the arrow keys, which Qt would all take for Tab."""
        if (
            event.type() != QEvent.Type.KeyPress
            or not isinstance(event, QKeyEvent)
            or event.key() not in ARROWS
        ):
            return False
        across, down = ARROWS[event.key()]
        stops = [*(card for card in self._cards if card.isVisible()), self._more]
        here = next(place for place, stop in enumerate(stops) if stop is watched)
        there = stops[min(max(here + across + down * self._across, 0), len(stops) - 1)]
        there.setFocus()
        self._scroller.ensureWidgetVisible(there, 0, theme.GRID)
        return True

    def _toggle_more(self) -> None:
        more = not preferences().contains(SHOWS_MORE)
        preferences().setValue(SHOWS_MORE, True) if more else preferences().remove(SHOWS_MORE)
        self._show_more(more)

    def _show_more(self, on: bool) -> None:
        if on and len(self._cards) == len(FIRST):
            self._add_cards(MORE)
        for card in self._cards[len(FIRST) :]:
            card.setVisible(on)
        self._more.setText(tr("Fewer examples") if on else tr("More examples"))
        self._more.setAccessibleName(self._more.text())
        self._grid.invalidate()
        wanted = self._content.sizeHint()
        self.resize(wanted.width() + 14, min(wanted.height() + 4, self._room.height() - theme.GRID))
        self._ask_for_picture()

    def _ask_for_picture(self) -> None:
        """Starts the job for the next picture: one at a time, so that they appear in reading order."""
        if self._waiting and not (self._ticket and self._ticket.active):
            name, picture = self._waiting.pop(0)

            def done(paint: Paint) -> None:
                picture.present(paint)
                self._ask_for_picture()

            self._ticket = self._document.submit(picture_job(name), done)

    def _add_cards(self, names: tuple[str, ...]) -> None:
        for name in names:
            card = self._card(name)
            self._grid.addWidget(card, *divmod(len(self._cards), self._across))
            self._cards.append(card)

    def _card(self, name: str) -> QPushButton:
        example, picture = EXAMPLES[name], CardPicture(name)
        if name not in _pictures:
            self._waiting.append((name, picture))
        if name in LADDER:
            title, description = tr("Net-1 to Net-5"), tr("Five readers, and their parameters.")
            extras = [row(*(self._rung(each) for each in LADDER), spacing=2)]
        else:
            title, description, extras = tr(example.title), tr(example.description), []
        card = self._opener(name, title)
        card.setProperty("quiet", True)
        card.setFixedSize(theme.px(WIDTH + 2 * MARGIN), theme.px(HEIGHT + WORDS_HEIGHT + 2 * MARGIN))
        words = column(label(title, "strong"), label(description, "caption", True), *extras, spacing=1)
        card.setLayout(column(picture, words, STRETCH, spacing=5, margin=theme.px(MARGIN)))
        card.installEventFilter(self)
        return card

    def _rung(self, name: str) -> QPushButton:
        rung = self._opener(name, tr(EXAMPLES[name].title))
        rung.setText(str(LADDER.index(name) + 1))
        rung.setStyleSheet("padding: 2px 0")
        return rung

    def _opener(self, name: str, title: str) -> QPushButton:
        made = QPushButton(autoDefault=True)  # so that Enter opens it
        example = EXAMPLES[name]
        unsaid = example.description if name in LADDER else example.invitation  # on the card itself
        tip = tr("{description} On the command line: {name}")
        set_name_and_tooltip(made, title, tip.format(description=tr(unsaid), name=name))
        made.clicked.connect(partial(self._open, name))
        return made

    def _open(self, name: str) -> None:
        self.close()
        self._open_example(name)
