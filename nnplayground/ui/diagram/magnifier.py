"""Which nodes of a wide layer are magnified: the most active, until the user scrolls."""

from collections.abc import Sequence
from dataclasses import replace

from nnplayground.engine.arrays import Array
from nnplayground.explain.inside.activity import most_active
from nnplayground.ui.diagram.layout import Column, Layout


class Magnifier:
    def __init__(self) -> None:
        self._firsts: dict[int, int] = {}  # by layer id, where the user has scrolled to

    def forget(self) -> None:
        self._firsts.clear()

    def scroll(self, layout: Layout, layer: int, by: int) -> None:
        """Scrolls a layer's magnified nodes. The most active nodes come before the first ones."""
        column, layer_id = layout.columns[layer], layout.architecture.layers[layer].id
        first = self._firsts.pop(layer_id, None)
        if first is None and column.shown[-1] == len(column.ys) - 1:  # as without an input
            first = 0
        if first is None and by > 0:
            self._firsts[layer_id] = 0
        elif first is not None and (first or by >= 0):
            self._firsts[layer_id] = min(max(first + by, 0), column.channels - len(column.ys))

    def applied(
        self,
        layout: Layout,
        activations: Sequence[Array | None],
        wanted: Sequence[tuple[int, int]] = (),
        stale: bool = False,
    ) -> Layout:
        """The layout with the magnified nodes of each wide layer chosen.

        `wanted` holds (layer, unit) pairs that take the place of the last or least active nodes.

        Nodes chosen by `stale` activations are not called the most active. Returns the layout
        itself if nothing changes.
        """
        columns = tuple(
            self._magnified(layout, column, values, wanted, stale) if column.folded else column
            for column, values in zip(layout.columns, activations, strict=True)
        )
        return layout if columns == layout.columns else replace(layout, columns=columns)

    def _magnified(
        self,
        layout: Layout,
        column: Column,
        values: Array | None,
        wanted: Sequence[tuple[int, int]],
        stale: bool,
    ) -> Column:
        count, first = len(column.ys), self._firsts.get(layout.architecture.layers[column.layer].id)
        if first is None and values is not None:
            usual = most_active(layout.architecture, column.layer, values, count)
        else:
            first = min(first or 0, column.channels - count)
            usual = list(range(first, first + count))
        extra = [unit % column.channels for layer, unit in wanted if layer == column.layer]
        shown = tuple(sorted(list(dict.fromkeys(extra + usual))[:count]))
        is_most_active = first is None and not stale and shown == tuple(sorted(usual))
        if (shown, is_most_active) == (column.magnified, column.most_active):
            return column
        return replace(column, magnified=shown, most_active=is_most_active)
