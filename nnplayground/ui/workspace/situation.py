"""How much room each area gets, until the user drags a divider."""

from dataclasses import dataclass

from PySide6.QtCore import QSize

from nnplayground.ui.style import theme

Sizes = tuple[float | None, ...]  # one for each part of a divider; None takes the rest
LOWER_SHARE, SMALL_LOWER_SHARE = 0.34, 0.28  # of the height; the second where the attraction is above
LOW_WINDOW = 560
LOWEST_TABS = 176  # in less, their charts are mere strips
TALL_TABS_SHARE, LEAST_TALL_TABS_SHARE = 0.54, 0.46  # of the width
WIDE_DIAGRAM = 570  # enough for seven layers with their kernels, or for three with long names
FORECAST_SHARE = 0.45  # a series is looked at in its tab
UNDER_CANVAS, BESIDE_BOUNDARY = 32, 108  # how much taller and wider than their squares those areas are


@dataclass(frozen=True)
class Situation:
    """All that the usual sizes depend on."""

    inputs: tuple[str, ...] = ()  # the names of the input panels
    attraction: str = ""
    has_boundary: bool = False
    has_diagram: bool = True
    tall_tabs: bool = False
    presenting: bool = False
    folded: bool = False  # of the tabs, only their bar is left

    @property
    def key(self) -> str:
        """The name under which dragged dividers are remembered."""
        parts = *self.inputs, "large" * self.presenting, "folded" * self.folded, self.attraction
        return "-".join(filter(None, parts))

    def half_widths(self, size: QSize) -> Sizes:
        width = size.width()
        is_low = size.height() < theme.px(LOW_WINDOW)  # then the diagram is scaled down, and fits
        spare = width - theme.px(WIDE_DIAGRAM) if "canvas" in self.inputs and not is_low else width
        return None, min(max(spare, LEAST_TALL_TABS_SHARE * width), TALL_TABS_SHARE * width)

    def row_heights(self, size: QSize) -> Sizes:
        if self.tall_tabs:
            return None, size.height() * (0.44 if "text" in self.inputs else 0.5)
        if self.folded:
            return None, 1  # which leaves it the height of the tab bar
        share = SMALL_LOWER_SHARE if self.attraction in ("diagram", "row") else LOWER_SHARE
        share = FORECAST_SHARE if "window" in self.inputs else share
        return None, max(share * size.height(), min(theme.px(LOWEST_TABS), 0.4 * size.height()))

    def stage_widths(self, size: QSize) -> Sizes:
        """The usual widths of the stage's areas.

        The canvas and the boundary are square, so they get as much width as their height can use.
        """
        width, height = size.width(), size.height()
        canvas = height - theme.px(UNDER_CANVAS)
        if {"text", "sequence"} & {*self.inputs}:
            answer = max(theme.px(164), 0.13 * width)
            if self.tall_tabs or not self.has_diagram:
                return None, 0, 0.38 * width
            return max(theme.px(236), 0.2 * width), None, answer
        if self.tall_tabs or not self.has_diagram:
            return min(canvas, 0.55 * width), 0, None
        if self.has_boundary:
            return (
                0,
                None,
                min(height + theme.px(BESIDE_BOUNDARY), (0.45 if self.presenting else 0.4) * width),
            )
        answer = max(theme.px(176), 0.14 * width)
        if "canvas" in self.inputs:
            share = 0.2 if self.attraction == "diagram" else 0.33 if self.folded else 0.28
            return min(canvas, max(share * width, theme.px(240))), None, answer
        if self.attraction == "row":
            side = min(max((width - theme.px(WIDE_DIAGRAM)) / 2, theme.px(220)), 0.27 * width)
            return side, None, min(side, 0.25 * width)
        return max(theme.px(220), 0.19 * width), None, 1.15 * answer

    def lower_widths(self, size: QSize) -> Sizes:
        return None, max(min(theme.px(290), 0.4 * size.width()), 0.29 * size.width())
