"""The collection of the user's own drawings, class by class, and where the network starts from."""

from itertools import count

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QScrollArea, QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.data.images import drawings
from nnplayground.data.prepared import PreparedData
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.collecting import edit_collection, move_to_class, put_in_class
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.few_samples import honest_score
from nnplayground.project import own_drawings
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.inputs.drawing.collection.card import ClassCard
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Choice, IconButton, Segments, column, holding, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

PAGE = 100  # cards shown at once
ENOUGH = 4  # drawings in each class, of which one is then a test drawing


class DrawingsPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.cards: list[ClassCard] = []
        self._results: dict[bool, int] = {}  # test drawings read rightly, by whether it started from digits
        self.advice = Readout("muted")
        self.advice.setObjectName("drawingsScore")
        starts = {
            "digits": (
                tr("From digits"),
                tr(
                    "Transfer learning: keep the feature maps that Convolution learned on digits, frozen, "
                    "and train only the last layer."
                ),
            ),
            "nothing": (tr("From nothing"), tr("The same layers with random weights, all of them trained.")),
        }
        self.start = Segments(starts, self._start_from)
        self.start.setObjectName("startFrom")
        self.new_class = IconButton(
            "plus", tr("Class"), tr("Add another class."), self._add_class, named=True
        )
        self.new_class.setObjectName("addClass")
        tip = tr("Add drawings from a folder, or export yours as one.")
        self.folder = IconButton("folder-open-outline", tr("Folder"), tip, named=True)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.folder.setMenu(self._menu)
        self.folder.setPopupMode(IconButton.ToolButtonPopupMode.InstantPopup)
        self.page = Choice(tr("Classes"), tr("Which classes are shown."), {}, lambda key: self._turn_page())
        self.page.setMinimumContentsLength(7)
        self.page.setObjectName("classPage")
        self._row = row(spacing=6)
        self._area = QScrollArea(widgetResizable=True)
        self._area.setWidget(holding(self._row))
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        head = row(self.advice, self.start, self.page, self.new_class, self.folder, spacing=4, stretch={0: 1})
        self.setLayout(column(head, self._area, spacing=4, stretch={1: 1}))

    def refresh(self, changes: Change) -> None:
        now = self.document.checkpoint
        if now.data is None or not now.data.schema.drawings:
            return
        if Change.DATA in changes:
            self._results.clear()
        if changes & (Change.DATA | Change.THEME):
            self._show_cards(now.data)
        if changes not in LIVE:
            for card in self.cards:
                card.show_input()
            self.start.show_value("digits" if own_drawings.starts_from_digits(now) else "nothing")
        self.advice.setText(self._advice(now, now.data))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_tiles()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        classes = len(self.document.checkpoint.schema.classes)
        place = (int(event.text()) - 1) % 10 if event.text().isdecimal() else classes
        if place >= classes:
            super().keyPressEvent(event)
        elif rows := [each for card in self.cards for each in card.drawings.chosen]:
            move_to_class(self.document, rows, place)
        else:
            put_in_class(self.document, place)

    def _show_cards(self, data: PreparedData) -> None:
        places = self._page_of(len(data.schema.classes))
        wanted = len(places)
        while len(self.cards) > wanted:
            card = self.cards.pop()
            card.name.blockSignals(True)  # losing the focus would finish an edit of its name
            card.hide()
            card.deleteLater()
        while len(self.cards) < wanted:
            self.cards.append(ClassCard(self.document))
            self._row.addWidget(self.cards[-1], 1)
            self.cards[-1].show()
        self._size_tiles()
        for card, place in zip(self.cards, places, strict=True):
            card.show_class(data, place)

    def _page_of(self, classes: int) -> range:
        """Lists the pages, and returns the classes on the chosen one."""
        pages = [range(first, min(first + PAGE, classes)) for first in range(0, classes, PAGE)]
        chosen = min(max(self.page.currentIndex(), 0), len(pages) - 1)
        names = (f"{page.start + 1}–{page.stop}" if len(page) > 1 else str(page.stop) for page in pages)
        self.page.set_options({name: name for name in names})
        self.page.setCurrentIndex(chosen)
        self.page.setVisible(len(pages) > 1)
        return pages[chosen]

    def _turn_page(self) -> None:
        if data := self.document.checkpoint.data:
            self._show_cards(data)
            for card in self.cards:
                card.show_input()

    def _size_tiles(self) -> None:
        for card in self.cards:
            card.drawings.tile.side = 64 if self.height() > theme.px(380) else 32
            card.drawings.doItemsLayout()

    def _advice(self, now: Checkpoint, data: PreparedData) -> str:
        score, tested = self.document.scores.get("test"), len(data.rows["test"])
        if not now.progress.step:
            if data.dataset.class_counts().min() < ENOUGH:
                return tr("Add at least {count} drawings to each class.").format(count=ENOUGH)
            return tr("Press Train. Framed drawings are kept for testing.")
        if score is None or not tested:
            return tr("No test yet: that takes four drawings in a class.")
        if self.document.scores_are_current and not self.document.running:
            self._results[own_drawings.starts_from_digits(now)] = round(score.accuracy * tested)
            if len(self._results) == 2:
                text = tr(
                    "Test drawings right, of {count:,}: {digits:,} from digits, {nothing:,} from nothing."
                )
                return text.format(count=tested, digits=self._results[True], nothing=self._results[False])
        return honest_score(score, tested)

    def _start_from(self, key: str) -> None:
        def restarted(now: Checkpoint) -> Checkpoint:
            if now.data is None or own_drawings.starts_from_digits(now) == (key == "digits"):
                return now
            return own_drawings.start(now.data, key == "digits", now.settings)

        self.document.train(False)
        self.document.edit(
            tr("Start from digits") if key == "digits" else tr("Start from nothing"), restarted
        )
        self.refresh(Change.PROJECT)  # a refused choice goes back

    def _add_class(self) -> None:
        def added(data: PreparedData) -> PreparedData:
            taken = set(map(drawings.name_key, data.schema.classes))
            names = (tr("class {number}").format(number=n) for n in count(len(taken) + 1))
            return drawings.with_class(data, next(n for n in names if drawings.name_key(n) not in taken))

        if edit_collection(self.document, tr("Add class"), added):
            self.page.setCurrentIndex(self.page.count() - 1)
            self._turn_page()
            self.cards[-1].name.setFocus()
            self.cards[-1].name.selectAll()
            QTimer.singleShot(0, self, self._scroll_to_end)  # once the cards are laid out

    def _scroll_to_end(self) -> None:
        bar = self._area.horizontalScrollBar()
        bar.setValue(bar.maximum())

    def _fill_menu(self) -> None:
        self._menu.clear()
        for name in "addDrawingsAction", "exportDrawingsAction":
            if action := self.window().findChild(QAction, name):
                self._menu.addAction(action)
