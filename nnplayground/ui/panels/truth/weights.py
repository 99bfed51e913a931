"""Setting a gate's weights by hand, for a network without hidden layers."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from nnplayground.engine.wiring import set_parameter
from nnplayground.explain.spots import spot_of_parameter
from nnplayground.ui import theme
from nnplayground.ui.document import Document
from nnplayground.ui.panels.boundary.frame import round_up
from nnplayground.ui.text import sentence, tr
from nnplayground.ui.widgets.controls import Slider, label
from nnplayground.ui.widgets.number_field import NumberField

LEAST_REACH = 5.0
SLIDER_STEPS = 100


class WeightControls(QWidget):
    """A field and a slider for each parameter. Made anew for each architecture."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("gateWeights")
        self._document = document
        self.fields: list[NumberField] = []
        self.sliders: list[Slider] = []
        self._reach = LEAST_REACH
        now, grid = document.checkpoint, QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(2, 1)
        for index in range(len(now.network.parameters)):
            spot = spot_of_parameter(now.network, index)
            name = sentence(spot.describe(now))
            tip = tr("{name}. It is added to z.") if spot.is_bias else tr("{name}. It multiplies that input.")
            field = NumberField(name, tip.format(name=name), partial(self._set, index))
            field.setFixedWidth(theme.px(68))
            slider = Slider(name, tip.format(name=name), -1, 1, partial(self._slide, index), SLIDER_STEPS)
            slider.setProperty("quiet", True)
            slider.sliderReleased.connect(document.end_gesture)
            for place, widget in enumerate((label(spot.symbol, "muted"), field, slider)):
                grid.addWidget(widget, index, place)
            self.fields.append(field)
            self.sliders.append(slider)

    def show_values(self) -> None:
        values = self._document.network.parameters.tolist()
        self._reach = round_up(max(self._reach, *map(abs, values)))  # it only grows, so no handle jumps back
        for field, slider, value in zip(self.fields, self.sliders, values, strict=True):
            field.show_value(value, 4)
            slider.low, slider.high = -self._reach, self._reach
            slider.show_value(value)

    def _slide(self, index: int, value: float) -> None:
        self._set(index, value, self if self.sliders[index].isSliderDown() else None)

    def _set(self, index: int, value: float, gesture: object = None) -> None:
        if not self._document.rewire(tr("Set weight"), lambda old: set_parameter(old, index, value), gesture):
            self.show_values()
