"""Setting a gate's weights by hand, for a network without hidden layers."""

from PySide6.QtWidgets import QGridLayout, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.explain.inside.selection import spot_of_parameter
from nnplayground.explain.notation.numbers import round_up
from nnplayground.state.checkpoint import subscript
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised, plain_tip
from nnplayground.ui.widgets.controls import label
from nnplayground.ui.widgets.weights import WeightControls

LEAST_REACH = 5.0
DECIMALS = 4
FIELD_WIDTH = 80


class GateWeights(QWidget):
    """A field and a slider for each parameter. Made anew for each architecture."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("gateWeights")
        self._document = document
        self._reach, self._has_sliders = LEAST_REACH, True
        network, grid = document.network, QGridLayout(self)
        self._spots = [spot_of_parameter(network, index) for index in range(len(network.parameters))]
        self.as_threshold = document.view.display.thresholds
        signs = [-1 if spot.is_bias and self.as_threshold else 1 for spot in self._spots]
        self.controls = [WeightControls(document, self, DECIMALS, sign) for sign in signs]
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(2, 1)
        for index, (spot, controls) in enumerate(zip(self._spots, self.controls, strict=True)):
            tip = tr("{name}. It is added to z.") if spot.is_bias else tr("{name}. It multiplies that input.")
            symbol = spot.symbol
            if network.output_count == 1:  # a lone neuron needs no indices of its own
                symbol = "b" if spot.is_bias else f"w{subscript(index + 1)}"
            if signs[index] < 0:
                symbol, tip = (
                    "θ" + symbol[1:],
                    tr("The threshold, which the sum must pass. It is minus the bias."),
                )
            for place, widget in enumerate((label(symbol, "muted"), controls.field, controls.slider)):
                widget.setToolTip(plain_tip(tip.format(name=capitalised(spot.describe(document.checkpoint)))))
                grid.addWidget(widget, index, place)

    def fit(self, zoom: float, sliders: bool) -> None:
        self._has_sliders = sliders
        for controls in self.controls:
            controls.slider.setVisible(sliders)
            controls.field.setFixedWidth(theme.px(FIELD_WIDTH * zoom))

    def show_values(self) -> None:
        values = self._document.network.parameters.tolist()
        self._reach = round_up(max(self._reach, *map(abs, values)))  # it only grows, so no handle jumps back
        for index, controls in enumerate(self.controls):
            controls.show_weight(index, self._spots[index], self._reach, DECIMALS + 2)
            controls.slider.setVisible(self._has_sliders)
