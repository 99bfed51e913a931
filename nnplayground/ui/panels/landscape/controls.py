"""The lists that choose the weights, and the rate that the one-weight curve tries out."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from nnplayground.base.i18n import tr
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.landscape.choosing import choose_two_parameters, index_of, selectable_parameters
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.panels.landscape.race import checked_rate
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Choice, Slider, column, label, row
from nnplayground.ui.widgets.number_field import NumberField


class WeightChoices(QWidget):
    """The lists that choose the weights. `changed` hears only of choices made in them."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self.spots: list[Spot] = []
        self.indices: tuple[int, ...] = ()
        self._changed = changed
        self._now: Checkpoint | None = None
        self._offered: dict[int, Spot] = {}
        tip = tr("The weight or bias along this axis. Clicking a link in the diagram chooses it too.")
        names = tr("First weight"), tr("Second weight")
        self.lists = [Choice(name, tip, {}, partial(self._choose, axis)) for axis, name in enumerate(names)]
        for choice, name in zip(self.lists, ("landscapeFirst", "landscapeSecond"), strict=True):
            choice.setObjectName(name)
        self._box = column(*self.lists, spacing=theme.GRID // 2)
        self.setLayout(self._box)

    def arrange(self, axes: int, side_by_side: bool) -> None:
        self.setVisible(axes > 0)
        self.lists[1].setVisible(axes > 1)
        direction = QBoxLayout.Direction
        self._box.setDirection(direction.LeftToRight if side_by_side else direction.TopToBottom)

    def follow(self, now: Checkpoint, opened: bool, clicked: Spot | None) -> None:
        """Keeps the choices up to date with the network.

        A clicked link takes the first axis, and moves the one before it to the second.
        """
        old, self._now, network = None if opened else self._now, now, now.network
        kept: list[Spot | None] = list(self.spots) if old else []
        rebuilt = old is None or old.network.architecture != network.architecture
        if old and rebuilt:
            kept = [spot.follow(old.network.architecture, network) for spot in self.spots]
        if old is None or rebuilt or old.network.cut is not network.cut or old.data is not now.data:
            self._offered = {}
        self._show([clicked, *kept])

    def _choose(self, axis: int, key: str) -> None:
        spot, (first, *others) = self._offered[int(key)], self.spots
        if len(self.indices) < 2 or int(key) == self.indices[axis]:  # one parameter leaves no choice
            return
        swapped = int(key) in self.indices
        self._show([*self.spots[::-1]] if swapped else [first, spot] if axis else [spot, *others])
        self._changed()

    def _show(self, wanted: list[Spot | None]) -> None:
        assert self._now is not None
        now, network = self._now, self._now.network
        self.spots = choose_two_parameters(wanted, now)
        self.indices = tuple(index for spot in self.spots if (index := index_of(spot, network)) is not None)
        if not self._offered.keys() >= set(self.indices) or not self.indices:
            self._offered = selectable_parameters(network) | dict(zip(self.indices, self.spots, strict=True))
            options = {
                str(index): f"{spot.symbol_in(now.network.architecture)}   {spot.describe(now)}"
                for index, spot in self._offered.items()
            }
            for choice in self.lists:
                choice.set_options(options)
        for choice, index in zip(self.lists, self.indices, strict=False):
            if choice.currentData() != str(index):
                choice.show_value(str(index))


class TrialRate(QWidget):
    """A learning rate to try without changing the training. Until one is typed, it is the network's."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self.tried: float | None = None
        self._changed = changed
        tip = tr("A learning rate to try out here. The network's own rate stays as it is.")
        self.field = NumberField(tr("Rate to try"), tip, lambda rate: self._try(checked_rate(rate)))
        self.field.setObjectName("landscapeRate")
        self.slider = Slider(
            tr("Rate to try"), tip, -3, 2, lambda power: self._try(float(f"{10**power:.2g}"))
        )
        self.slider.setObjectName("landscapeRateSlider")
        caption = label(tr("Rate", "beside a slider"), "muted")
        self.setLayout(row(caption, self.field, self.slider, stretch={2: 1}))

    def rate_for(self, now: Checkpoint) -> float:
        rate = self.tried or now.rate
        self.field.show_value(rate, 3)
        self.slider.show_value(math.log10(max(rate, 1e-12)))
        return rate

    def _try(self, rate: float) -> None:
        self.tried = rate
        self._changed()
