"""What the links show, and what their colours mean."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QActionGroup, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.document.view_state import ViewState
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.diagram.scene import DiagramScene, Quantity
from nnplayground.ui.diagram.text import TO_THE_LEFT, TO_THE_RIGHT, write
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip

SCALE_SIZE = QSize(104, 20)
# On the button, on it where room is short, and in its menu.
WORDINGS: dict[Quantity, tuple[str, str, str]] = {
    "weights": (N_("Links: weights"), N_("Weights"), N_("Weights")),
    "signals": (N_("Links: signals"), N_("Signals"), N_("Signals (Weight × Activation)")),
    "gradients": (N_("Links: gradient sizes"), N_("Gradients"), N_("Gradient Sizes")),
    "values": (N_("Colours: values"), N_("Values"), N_("Values")),
}


def _scale_ends(scene: DiagramScene) -> tuple[str, str]:
    if scene.quantity == "gradients":
        return "10⁻⁶", "1"
    if scene.quantity == "values":  # each layer has a scale of its own
        return "−", "+"
    full = scene.full_strength
    size = show(full) if full < 1000 else f"{full:.0e}".replace("+0", "")
    return f"−{size}", f"+{size}"


def _paint_scale(painter: QPainter, rect: QRectF, ends: tuple[str, str]) -> None:
    colours = theme.colours()
    bar = QRectF(rect.center().x() - 17, rect.center().y() - 2.5, 34, 5)
    shades = QLinearGradient(bar.topLeft(), bar.topRight())
    for place, value in ((0, -1), (0.5, 0), (1, 1)) if ends[0].startswith("−") else ((0, 0), (1, 1)):
        shades.setColorAt(place, colours.signed(value))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shades)
    painter.drawRoundedRect(bar, 2.5, 2.5)
    beside = rect.width() / 2 + 20
    write(painter, rect.adjusted(0, 0, -beside, 0), ends[0], colour=colours.muted, align=TO_THE_RIGHT)
    write(painter, rect.adjusted(beside, 0, 0, 0), ends[1], colour=colours.muted, align=TO_THE_LEFT)


def paint_legend(painter: QPainter, within: QRectF, scene: DiagramScene) -> None:
    """Paints the legend at the right end of `within`, for a figure."""
    scale = within.adjusted(within.width() - SCALE_SIZE.width(), 0, 0, 0)
    _paint_scale(painter, scale, _scale_ends(scene))
    words = within.adjusted(0, 0, -scale.width() - 4, 0)
    write(painter, words, tr(WORDINGS[scene.quantity][0]), colour=theme.colours().muted, align=TO_THE_RIGHT)


class ColourScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ends = "−1", "+1"
        set_name_and_tooltip(
            self,
            tr("Colour scale"),
            tr(
                "Red is negative and blue is positive, for links and neurons alike; stronger colour "
                "is larger. Where there are very many links, only some of the strongest are drawn. "
                "Select a neuron to see its own."
            ),
        )

    def sizeHint(self) -> QSize:
        return QSize(theme.px(SCALE_SIZE.width()), theme.px(SCALE_SIZE.height()))

    def show_scene(self, scene: DiagramScene) -> None:
        if (ends := _scale_ends(scene)) != self._ends:
            self._ends = ends
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        zoom = theme.px(100) / 100
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(zoom, zoom)
            _paint_scale(painter, QRectF(0, 0, self.width() / zoom, self.height() / zoom), self._ends)


class QuantityButton(QPushButton):
    """Says what the links show, and offers the others."""

    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self.setObjectName("linkQuantity")
        self.setProperty("quiet", True)
        self.setProperty("piece", True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_name_and_tooltip(
            self,
            tr("What the links show"),
            tr("A weight belongs to the network. A signal is what the link carries for this input."),
        )
        self.quantity: Quantity = "weights"
        menu, group = QMenu(self), QActionGroup(self)
        self._choices = {quantity: group.addAction(tr(texts[2])) for quantity, texts in WORDINGS.items()}
        for quantity, action in self._choices.items():
            action.setCheckable(True)
            action.triggered.connect(
                lambda _=False, chosen=quantity: view.set_display(
                    signals=chosen == "signals", gradients=chosen == "gradients"
                )
            )
        menu.addActions(group.actions())
        menu.aboutToShow.connect(lambda: self._choices[self.quantity].setChecked(True))
        self.setMenu(menu)

    def show_quantity(self, quantity: Quantity, brief: bool) -> None:
        self.quantity = quantity
        for each, action in self._choices.items():
            action.setVisible((each == "values") == (quantity == "values"))
        self.setText(f"{tr(WORDINGS[quantity][brief])} ▾")
