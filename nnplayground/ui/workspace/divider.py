"""Dividers that suit the window until they are dragged, and are remembered from then on."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter, QSplitterHandle, QWidget

from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.style import theme
from nnplayground.ui.workspace.situation import Situation, Sizes

GROUP = "dividers"


class _Handle(QSplitterHandle):
    def paintEvent(self, event: QPaintEvent) -> None:
        colours, upright = theme.colours(), self.orientation() == Qt.Orientation.Horizontal
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.card)
            line = (2, 0, 1, self.height()) if upright else (0, 2, self.width(), 1)
            painter.fillRect(*line, colours.line)


class Divider(QSplitter):
    """A splitter. `usual` gives each part's size for the situation and the divider's own size."""

    def __init__(
        self,
        name: str,
        orientation: Qt.Orientation,
        parts: Sequence[QWidget],
        usual: Callable[[Situation, QSize], Sizes],
    ) -> None:
        super().__init__(orientation, handleWidth=5, childrenCollapsible=False)
        self.setObjectName(f"{name}Divider")
        self._usual, self._situation = usual, Situation()
        self._key = name
        self._shares: list[float] | None = None
        for part in parts:
            self.addWidget(part)
        self.splitterMoved.connect(self._remember)

    def createHandle(self) -> QSplitterHandle:
        return _Handle(self.orientation(), self)

    def arrange(self, situation: Situation) -> None:
        """Restores the sizes remembered for that situation, such as drawing or presenting."""
        self._situation = situation
        shown = "".join(str(int(not part.isHidden())) for part in self.parts)
        self._key = f"{GROUP}/{self.objectName()}-{situation.key}-{shown}"
        try:
            self._shares = [float(share) for share in str(preferences().value(self._key)).split()]
        except ValueError:
            self._shares = None
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    @property
    def parts(self) -> list[QWidget]:
        return [part for part in map(self.widget, range(self.count())) if part is not None]

    def _fit(self) -> None:
        shown = [not part.isHidden() for part in self.parts]
        length = self.width() if self.orientation() == Qt.Orientation.Horizontal else self.height()
        length -= self.handleWidth() * (sum(shown) - 1)
        sizes = self._usual(self._situation, self.size())
        if self._shares and len(self._shares) == len(shown) and all(0 <= each <= 1 for each in self._shares):
            sizes = tuple(share * length for share in self._shares)
        rest = length - sum(size or 0 for size, on in zip(sizes, shown, strict=True) if on)
        self.setSizes([max(round(rest if size is None else size), 1) for size in sizes])

    def _remember(self) -> None:
        self._shares = [size / sum(self.sizes()) for size in self.sizes()]
        preferences().setValue(self._key, " ".join(f"{share:.4f}" for share in self._shares))


def forget_dividers() -> None:
    preferences().remove(GROUP)
