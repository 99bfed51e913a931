"""The example gallery: a thumbnail and one line for each."""

from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QEvent, QLineF, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QWidget

from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.dataset import PIXELS
from nnplayground.i18n import N_, tr
from nnplayground.project.examples import EXAMPLES, Example
from nnplayground.ui import theme
from nnplayground.ui.panels.data.thumbnails import SIDE, builtin_thumbnail
from nnplayground.ui.widgets.controls import STRETCH, column, explain, holding, label, row, scrolling

SECTIONS = {
    N_("Start here"): ("draw", "own-drawings", "and-gate", "perceptron", "three-neurons", "rain", "spiral"),
    N_("How learning works, and fails"): (
        "line",
        "xor",
        "xor-stuck",
        "by-hand",
        "29-parameters",
        "overfitting",
        "vanishing-gradients",
    ),
    N_("Going further"): ("small-convolution", "convolution", "autoencoder", "protein"),
    N_("Classic digit readers"): ("zip-code", "net-1", "net-2", "net-3", "net-4", "net-5"),
}
TILE = 326, 72
MOST_DOTS = 5


def _sketch(example: Example, ratio: float) -> QPixmap:
    """The network's outline: dots for neurons, squares for maps."""
    colours, scale = theme.colours(), ratio * theme.px(SIDE) / SIDE
    pixmap = QPixmap(round(SIDE * scale), round(SIDE * scale))
    pixmap.fill(Qt.GlobalColor.transparent)
    layers = [layer for layer in example.layers if not layer.pools]
    is_image = CATALOGUE[example.data].kind == "image"  # too slow to load for a sketch
    inputs = PIXELS if is_image else len(load_builtin(example.data).schema.features)
    sizes = [inputs, *(each.size for each in layers)]
    step = min((SIDE - 8) / len(layers), 22)
    dots = [
        [
            QPointF(SIDE / 2 + step * (x - len(layers) / 2), SIDE / 2 + 9 * (y - (count - 1) / 2))
            for y in range(count)
        ]
        for x, count in enumerate(min(size, MOST_DOTS) for size in sizes)
    ]
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        painter.setPen(theme.translucent(colours.faint, 0.35))
        painter.drawLines([QLineF(a, b) for left, right in pairwise(dots) for a in left for b in right])
        painter.setPen(Qt.PenStyle.NoPen)
        for index, centres in enumerate(dots):
            painter.setBrush(QColor(colours.muted))
            corner = 0.5 if index and layers[index - 1].uses_window else 3
            for centre in centres:
                painter.drawRoundedRect(
                    QRectF(centre.x() - 2.75, centre.y() - 2.75, 5.5, 5.5), corner, corner
                )
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


class Gallery(QFrame):
    """Pops up over the top left of `over`."""

    def __init__(self, over: QWidget, open_example: Callable[[str], object]) -> None:
        super().__init__(over.window(), Qt.WindowType.Popup)
        self.setObjectName("exampleGallery")
        self.setAccessibleName(tr("Examples"))
        self.setProperty("card", True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._open_example = open_example
        room = over.size()
        across = next(
            n for n in (len(SECTIONS), 2, 1) if n == 1 or n * theme.px(TILE[0]) <= room.width() - 56
        )
        self._sections = [[self._tile(EXAMPLES[name]) for name in names] for names in SECTIONS.values()]
        grid = QGridLayout()
        grid.setContentsMargins(12, 12, 12, 12)
        grid.setHorizontalSpacing(2)
        for place, (title, tiles) in enumerate(zip(SECTIONS, self._sections, strict=True)):
            heading = label(tr(title), "heading")
            heading.setContentsMargins(6, 0, 0, 4)
            grid.addLayout(column(heading, *tiles, STRETCH, spacing=2), *divmod(place, across))
        content = holding(grid)
        self.setLayout(column(scrolling(content), margin=1))
        corner = QPoint(theme.GRID, 0)
        wanted = content.sizeHint()
        self.resize(wanted.width() + 12, min(wanted.height() + 4, room.height() - theme.GRID))
        self.move(over.mapToGlobal(corner))
        self._sections[0][0].setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Left and right move between sections; Qt would take them for up and down."""
        if (
            event.type() != QEvent.Type.KeyPress
            or not isinstance(event, QKeyEvent)
            or not isinstance(watched, QPushButton)
        ):
            return False
        by = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if by:
            here = next(index for index, tiles in enumerate(self._sections) if watched in tiles)
            there = self._sections[(here + by) % len(self._sections)]
            there[min(self._sections[here].index(watched), len(there) - 1)].setFocus()
        return bool(by)

    def _tile(self, example: Example) -> QPushButton:
        tile, ratio = QPushButton(), self.devicePixelRatioF()
        tile.setProperty("quiet", True)
        tile.setAutoDefault(True)  # so that Enter opens it
        tile.setFixedSize(*map(theme.px, TILE))
        explain(
            tile,
            tr(example.title),
            tr("{description} On the command line: {name}").format(
                description=tr(example.description), name=example.name
            ),
        )
        pictures = [
            QLabel(pixmap=each) for each in (builtin_thumbnail(example.data, ratio), _sketch(example, ratio))
        ]
        words = column(
            STRETCH,
            label(tr(example.title), "strong"),
            label(tr(example.description), "caption", True),
            STRETCH,
            spacing=1,
        )
        layout = row(*pictures, words, margin=6)
        layout.setStretch(2, 1)
        tile.setLayout(layout)
        tile.installEventFilter(self)
        tile.clicked.connect(lambda: self._open(example.name))
        return tile

    def _open(self, name: str) -> None:
        self.close()
        self._open_example(name)
