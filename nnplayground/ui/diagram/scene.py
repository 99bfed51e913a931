"""The network at one moment: what its links and nodes show."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.document.view_state import Emphasis, shows_signals
from nnplayground.engine.arrays import Array, largest
from nnplayground.engine.inference import Trace
from nnplayground.explain.input_space.plane import Plane
from nnplayground.explain.inside.selection import BIAS, Spot
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram import lighting, link_painting, links
from nnplayground.ui.diagram.layout import Column, Layout
from nnplayground.ui.diagram.links import Links
from nnplayground.ui.style import theme

Quantity: TypeAlias = Literal["weights", "signals", "gradients", "values"]
T = TypeVar("T")

GRADIENT_DECADES = 6  # gradient sizes from 10⁻⁶ to 1 span the scale
FADED = 0.3
MOST_NUMBERED_INTO_ONE = 9
FOLLOW_THE_INPUT = "links", "lines", "numbers", "flow"  # of what is kept; the small pictures do not


@dataclass(eq=False)
class DiagramScene:
    now: Checkpoint
    layout: Layout
    trace: Trace | None = None
    plane: Plane | None = None
    selection: Spot | None = None
    emphasis: Emphasis | None = None
    gradient: Array | None = None  # shown instead of the weights
    signals: bool | None = None  # as in `Display`
    decoded: tuple[Array | None, ...] = ()  # per layer, where the signal starts in a hidden one
    head: int | None = None  # the one head whose attention is shown
    grid: int | None = None  # the id of the layer whose attention is shown as a grid
    pointed: Spot | None = None  # a unit whose letter is in focus; otherwise the last letter is
    link_budget: int = links.LINK_BUDGET
    wide_links: int = link_painting.WIDE_BUDGET
    kept: dict[object, Any] = field(default_factory=dict)  # see `keep`

    def keep(self, key: object, make: Callable[[], T]) -> T:
        """Caches `make()` under that key, for what is costly and changes slowly. Training frames share it."""
        if key not in self.kept:
            self.kept[key] = make()
        return cast(T, self.kept[key])

    @property
    def quantity(self) -> Quantity:
        """What the links show. Where there are none, the colours are the units' values."""
        if not self.layout.node_columns:
            return "values"
        if self.gradient is not None:
            return "gradients"
        wanted = shows_signals(self.now, self.signals)
        return "signals" if wanted and self.trace is not None and self.emphasis is None else "weights"

    @property
    def shows_errors(self) -> bool:
        """Whether the nodes are lit by δ instead of by their activation."""
        return self.emphasis is not None and self.emphasis.stage in ("backward", "chain", "update")

    @property
    def links(self) -> Links:
        network, signals = self.now.network, self.trace if self.quantity == "signals" else None
        return self.keep(
            "links", lambda: links.choose_links(network, self.layout, self._vector, signals, self.link_budget)
        )

    @cached_property
    def selected_links(self) -> Links | None:
        spot = self.selection
        if (
            spot is None
            or spot.unit is None
            or self.layout.columns[spot.layer] not in self.layout.node_columns
            or not spot.layer
        ):
            return None
        found = links.links_into(self.now.network, self.layout, spot.neuron)
        strongest = largest(np.abs(self.values(found)), links.MOST_INTO_ONE)
        return found.where(np.sort(strongest))

    @cached_property
    def emphasised_links(self) -> Links:
        """The links whose weights the worked step's stage multiplies or changes."""
        drawn, emphasis = self.links, self.emphasis
        if emphasis is None or emphasis.stage == "loss":
            return drawn.where(drawn.layers[:0])
        if emphasis.stage == "backward":
            return drawn.where((drawn.origins == emphasis.layer) & (drawn.sources != BIAS))
        return drawn.where(drawn.layers == emphasis.layer)

    @cached_property
    def full_strength(self) -> float:
        return link_painting.full_strength(self._link_values)

    @cached_property
    def link_strengths(self) -> Array:
        """The strengths of `links`."""
        return self._strengths_of(self._link_values)

    @cached_property
    def has_heat_maps(self) -> bool:
        return lighting.has_heat_maps(self.now, self.plane)

    @cached_property
    def letters(self) -> list[str]:
        """The input's letters as they are shown, with an empty text for padding."""
        spec = self.now.schema.input.letters
        if spec is None or self.trace is None:
            return []
        row = self.trace.a[0][0]
        return ["" if pads else spec.names[int(n)] for n, pads in zip(row, spec.is_padding(row), strict=True)]

    @cached_property
    def last_letter(self) -> int:
        return max((row for row, letter in enumerate(self.letters) if letter), default=0)

    def lit_rows(self, strip: Column) -> int:
        """How many of a strip's rows matter. Padding does not, where each letter has its own answer."""
        return len(strip.ys) if self.layout.node_columns else min(self.last_letter + 1, len(strip.ys))

    def row_in_focus(self, strip: Column) -> int | None:
        """The row of the unit that is pointed at, or else that of the last letter if the answer is there."""
        spot, shapes = self.pointed, self.layout.architecture.shapes
        if spot is not None and spot.unit is not None and shapes[spot.layer].is_map:
            same_rows = shapes[spot.layer].positions == strip.shape.positions
            return spot.unit // shapes[spot.layer].channels if same_rows else None
        return None if self.layout.node_columns or self.trace is None else self.lit_rows(strip) - 1

    def attention(self, layer: int) -> Array:
        """An attention layer's weights as (heads, lit rows, lit rows)."""
        if layer not in self._attention:
            network, count = self.now.network, self.lit_rows(self.layout.columns[layer])
            main = network.architecture.incoming[layer][0]
            assert self.trace is not None
            with np.errstate(all="ignore"):
                heads = main.attend(self.trace.a[layer - 1][0], network.parameters_of(main))
            assert heads is not None
            self._attention[layer] = np.nan_to_num(heads.weights[:, :count, :count])
        return self._attention[layer]

    @cached_property
    def _attention(self) -> dict[int, Array]:
        return {}

    @cached_property
    def focus_curves(self) -> dict[int, list[tuple[QPainterPath, int, float]]]:
        """A cache by layer, which the painted lines of attention share with the pulses along them."""
        return {}

    def values(self, drawn: Links) -> Array:
        values = self._vector[drawn.parameters]
        return (
            values * drawn.inputs(self.layout.architecture, self.trace)
            if self.trace and self.quantity == "signals"
            else values
        )

    def strengths(self, drawn: Links) -> Array:
        return self.link_strengths if drawn is self.links else self._strengths_of(self.values(drawn))

    def lights(self, layer: int) -> Array | None:
        """One number per unit, or None where the layer is dark."""
        if self.emphasis is not None:
            return self.emphasis.values[layer] if layer < len(self.emphasis.values) else None
        if self.decoded:
            return self.decoded[layer]
        return None if self.trace is None else self.trace.a[layer][0]

    def ends_in_image(self, layer: int) -> bool:
        return layer == self.layout.architecture.output and self.now.schema.redraws_in_grey

    def brightness(self, values: Array) -> Array:
        if self.emphasis is not None and self.shows_errors:
            return np.asarray(values / (self.emphasis.reach or np.abs(values).max() + 1e-30))
        return lighting.brightness(values)

    def pixels(self, lit: ArrayLike) -> NDArray[np.uint32]:
        """The colours of those brightnesses."""
        colours = theme.colours()
        return colours.error_pixels(lit) if self.shows_errors else colours.signed_pixels(lit)

    def has_pictures(self, column: Column) -> bool:
        return column.is_map or self.has_heat_maps or lighting.shows_weight_pictures(self.now, column.layer)

    def paint_links(self, painter: QPainter) -> None:
        drawn, front = self.links, self.selected_links
        if self.emphasis is not None and front is None:
            front = self.emphasised_links
        if front is None or not (len(front.lines) or self.emphasis):
            self._paint(painter, drawn, 1.0, self.wide_links)
            return
        numbered = self.layout.numbered  # then the others keep their width, since they keep their numbers
        self._paint(painter, drawn, FADED + 0.2 * numbered, self.wide_links * numbered)
        self._paint(painter, front, 1.0, self.wide_links)

    def paint_numbers(self, painter: QPainter) -> None:
        """Paints the numbers on all links of a small network, or else on the few into the selected neuron."""
        drawn = self.links if self.layout.numbered else self.selected_links
        if drawn is None or self.gradient is not None:
            return
        if not self.layout.numbered and (
            len(drawn.lines) > MOST_NUMBERED_INTO_ONE or self.layout.pitch < 110
        ):
            return
        boxes = self.keep("numbers", lambda: link_painting.place_numbers(drawn.lines))
        texts = list(map(link_painting.number_text, self.values(drawn).tolist()))
        link_painting.paint_numbers(painter, boxes, texts, theme.colours().text)

    @property
    def _vector(self) -> Array:
        return self.now.network.parameters if self.gradient is None else self.gradient

    @cached_property
    def _link_values(self) -> Array:
        return self.values(self.links)

    def _strengths_of(self, values: Array) -> Array:
        if self.gradient is None:
            return values / self.full_strength
        return np.asarray((1 + np.log10(np.abs(values) + 1e-30) / GRADIENT_DECADES).clip(0, 1))

    def _paint(self, painter: QPainter, drawn: Links, fade: float, wide: int) -> None:
        if (cut := self.now.network.cut) is not None:
            gone = cut[drawn.parameters]
            painter.setPen(QPen(QColor(theme.colours().border), 0, Qt.PenStyle.DotLine))
            painter.drawLines(link_painting.as_lines(drawn.lines[gone]))
            drawn = drawn.where(~gone)
        make = partial(link_painting.as_lines, drawn.lines)
        lines = self.keep("lines", make) if drawn is self.links else make()
        link_painting.paint_links(painter, lines, self.strengths(drawn), fade, wide, self.layout.numbered)
