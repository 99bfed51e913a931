"""Setting one weight by hand."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.editing.pruning import LARGEST_WEIGHT, set_parameter
from nnplayground.engine.working import as_typed
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import round_up
from nnplayground.ui.widgets.controls import Slider
from nnplayground.ui.widgets.number_field import NumberField

SLIDER_STEPS = 200


def set_weight(document: Document, index: int, value: float, gesture: object = None) -> None:
    document.rewire(tr("Weights set"), lambda network: set_parameter(network, index, value), gesture)


def slider_reach(largest: float) -> float:
    """A round limit, with room to spare beyond the largest weight."""
    return min(round_up(max(1.5 * largest, 1.0)), LARGEST_WEIGHT)


class WeightControls(QObject):
    """A slider and a field, which serve whichever weight they were last shown."""

    def __init__(
        self, document: Document, parent: QWidget, decimals: int | None = None, sign: int = 1
    ) -> None:
        """With `sign` −1 they show the parameter's negative, as a threshold does a bias's."""
        super().__init__(parent)
        self._document, self._decimals, self._sign = document, decimals, sign
        self._index: int | None = None
        self.link: Spot | None = None
        self.slider = Slider(
            "", tr("Drag to change this weight. Every view follows."), -1, 1, self._slide, SLIDER_STEPS
        )
        self.slider.setProperty("quiet", True)
        self.slider.sliderReleased.connect(document.end_gesture)
        self.field = NumberField(
            "", tr("Type a weight, such as 0.5 or 1/2. That also restores a cut link."), self._set
        )
        self.field.setPlaceholderText(tr("cut"))
        for each in (self.slider, self.field):
            each.setParent(parent)
            each.installEventFilter(self)

    @property
    def is_in_use(self) -> bool:
        return self.slider.isSliderDown() or (self.field.hasFocus() and self.field.isModified())

    def show_weight(
        self, index: int | None, link: Spot | None = None, reach: float = 1.0, digits: int = 4
    ) -> None:
        for each in (self.slider, self.field):
            each.setVisible(index is not None)
        if (index, link) != (self._index, self.link):
            self._index, self.link = index, link
            self.field.clear()
            name = (
                tr("weight on padding")
                if link is None
                else link.symbol_in(self._document.network.architecture)
            )
            name = name if self._sign > 0 else "θ"
            self.field.setAccessibleName(name)
            self.slider.setAccessibleName(tr("Slider for {weight}").format(weight=name))
        if index is not None:
            network = self._document.network
            value = self._sign * as_typed(network.parameters[index]) + 0.0
            self.slider.low, self.slider.high = -reach, reach
            self.slider.show_value(value)
            shown = value if self._decimals is None else round(value, self._decimals)
            self.field.show_value(None if network.is_cut(index) else shown, digits)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Enter:
            self._document.view.hover(self.link)
        elif event.type() == QEvent.Type.Leave:
            self._document.view.hover(None)
        elif event.type() == QEvent.Type.FocusOut and watched is self.slider:
            self._document.end_gesture()
        return False

    def _slide(self, value: float) -> None:
        self._set(value, gesture=(self, self._index))

    def _set(self, value: float, gesture: object = None) -> None:
        if self._index is not None:
            set_weight(self._document, self._index, self._sign * value + 0.0, gesture)
