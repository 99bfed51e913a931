"""What a drag would do if it were let go at a point."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from PySide6.QtCore import QPointF

from nnplayground.base.i18n import tr
from nnplayground.editing import architecture_edits, transformer_blocks
from nnplayground.editing.architecture_edits import new_layer
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import SKIP_KINDS
from nnplayground.ui.diagram.layout import Layout

PIXELS_PER_NEURON = 14
EVEN_UP_TO = 16  # neurons; past that the handle moves by ratios, and doubles a layer in 155 pixels
THAT_NEURON = {"these_neurons": True}
BLOCK = "block"  # in place of a kind of layer


@dataclass(frozen=True)
class Drop:
    label: str
    change: Callable[[Architecture], Architecture]
    layer: int | None = None  # the layer it lands on
    gap: int | None = None  # or the gap
    options: dict[str, bool] = field(default_factory=dict)  # of `edits.with_architecture`


Aim: TypeAlias = Callable[[Layout, QPointF], Drop | None]


def inserting(index: int, kind: str = "dense") -> Drop:
    return Drop(
        tr("Add layer"),
        lambda plan: architecture_edits.add_layer(plan, index, kind),
        gap=index,
    )


def inserting_block(gap: int) -> Drop:
    return Drop(tr("Add block"), lambda plan: transformer_blocks.insert_block(plan, gap), gap=gap)


def removing_block(block: range) -> Drop:
    return Drop(tr("Remove block"), lambda plan: transformer_blocks.remove_branches(plan, block))


def moving_block(block: range, gap: int) -> Drop:
    return Drop(tr("Move block"), lambda plan: transformer_blocks.move_block(plan, block, gap), gap=gap)


def inserting_near(plan: Architecture, gap: int, kind: str) -> Drop:
    """The edit that adds a layer or a block. Those that have only a few places go to the nearest."""
    if kind == BLOCK:
        return inserting_block(transformer_blocks.nearest_block_gap(plan, gap))
    if kind in ("attention", "embedding"):
        gap = min(architecture_edits.gaps_for(plan, kind), key=lambda each: abs(each - gap), default=gap)
    return inserting(gap, kind)


def usual_kind(plan: Architecture) -> str:
    """The kind of a plain new layer."""
    return "per-position" if plan.shapes[-1].is_map else "dense"


def growing(plan: Architecture, layer: int, by: int) -> Drop:
    """The edit of a layer's + or −: one neuron, head or letter more or fewer."""
    setting = architecture_edits.size_setting(plan, layer)
    if setting == "neurons":
        return adding_neuron(layer) if by > 0 else removing_least_useful(layer)
    label = (
        tr("Change the window") if setting == "window" else tr("Add head") if by > 0 else tr("Remove head")
    )
    return replace(resizing(layer, architecture_edits.size_of(plan, layer) + by), label=label)


def adding_neuron(layer: int) -> Drop:
    return Drop(tr("Add neuron"), lambda plan: architecture_edits.add_neuron(plan, layer), layer)


def resizing(layer: int, size: int) -> Drop:
    return Drop(
        tr("Resize to {size:,}").format(size=size),
        lambda plan: architecture_edits.resize_layer(plan, layer, size),
        layer,
    )


def removing_neuron(layer: int, neuron: int) -> Drop:
    return Drop(
        tr("Remove neuron"),
        lambda plan: architecture_edits.remove_neuron(plan, layer, neuron),
        options=THAT_NEURON,
    )


def removing_least_useful(layer: int) -> Drop:
    """The edit that removes the least useful neuron."""
    return Drop(
        tr("Remove neuron"),
        lambda plan: architecture_edits.remove_neuron(plan, layer, plan.channel_ids(layer)[-1]),
    )


def moving_neuron(layer: int, neuron: int, to: int) -> Drop:
    return Drop(
        tr("Move neuron"),
        lambda plan: architecture_edits.move_neuron(plan, layer, neuron, to),
        to,
        options=THAT_NEURON,
    )


def switching(layer: int, neuron: int) -> Drop:
    return Drop(tr("Switch neuron"), lambda plan: architecture_edits.switch_neuron(plan, layer, neuron))


def unskipping(source: int, target: int) -> Drop:
    return Drop(
        tr("Remove skip connection"), lambda plan: architecture_edits.remove_skip(plan, source, target)
    )


def removing_layer(layer: int) -> Drop:
    return Drop(tr("Remove layer"), lambda plan: architecture_edits.remove_layer(plan, layer))


def moving_layer(layer: int, to: int) -> Drop:
    return Drop(
        tr("Move layer"), lambda plan: architecture_edits.move_layer(plan, layer, to), gap=to + (to > layer)
    )


def skipping(source: int, target: int, kind: str = "dense") -> Drop:
    return Drop(
        tr("Add {kind}").format(kind=tr(SKIP_KINDS[kind].title)),
        lambda plan: architecture_edits.add_skip(plan, source, target, kind),
        target,
    )


def skipping_into(plan: Architecture, target: int, kind: str) -> Drop:
    """The edit that adds a skip connection from the nearest layer of the same shape.

    If there is none, it starts two layers back, and may be refused.
    """
    target = max(target, 2)
    alike = (source for source in range(target - 1) if plan.shapes[source] == plan.shapes[target])
    return skipping(max(alike, default=target - 2), target, kind)


def changing(label: str, layer: int, **fields: Any) -> Drop:
    def change(plan: Architecture) -> Architecture:
        return architecture_edits.replace_layer(plan, layer, replace(plan.layers[layer], **fields))

    return Drop(label, change, layer)


def using_biases(layer: int, used: bool) -> Drop:
    return changing(tr("Add biases") if used else tr("Remove biases"), layer, biases=used)


def swapping(layer: int, activation: str) -> Drop:
    """The edit that swaps the activation and leaves the weights, to show what it alone does."""
    return replace(
        changing(tr("Swap activation"), layer, activation=activation), options={"plain_swap": True}
    )


def _is_inside(layout: Layout, point: QPointF) -> bool:
    return 0 <= point.x() <= layout.size.width() and 0 <= point.y() <= layout.size.height()


def aim_new_neuron(layout: Layout, point: QPointF) -> Drop | None:
    if not _is_inside(layout, point):
        return None
    layer = layout.layer_at(point)
    if layer is not None:
        return growing(layout.architecture, layer, 1)
    if (
        layout.architecture.output > 1
    ):  # a near miss of a hidden layer is not meant as a one-neuron bottleneck
        near = min(max(layout.nearest_layer(point), 1), layout.architecture.output - 1)
        return growing(layout.architecture, near, 1)
    return Drop(
        tr("Start a hidden layer"),
        lambda plan: architecture_edits.insert_layer(plan, 1, new_layer(plan, 1).resized(1)),
        gap=1,
    )


def aim_new_layer(kind: str) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        return (
            inserting_near(layout.architecture, layout.gap_at(point), kind)
            if _is_inside(layout, point)
            else None
        )

    return aim


def aim_block(block: range) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        if not _is_inside(layout, point):
            return removing_block(block)
        gap = transformer_blocks.nearest_block_gap(layout.architecture, layout.gap_at(point))
        return None if block.start <= gap <= block.stop else moving_block(block, gap)

    return aim


def aim_new_skip(kind: str) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        target = layout.nearest_layer(point)
        return skipping_into(layout.architecture, target, kind) if _is_inside(layout, point) else None

    return aim


def aim_new_bias(layout: Layout, point: QPointF) -> Drop | None:
    """The edit that gives biases to the layer under the point, or behind the gap there."""
    return (
        using_biases(layout.layer_at(point) or layout.gap_at(point), True)
        if _is_inside(layout, point)
        else None
    )


def aim_bias(layer: int) -> Aim:
    return lambda layout, point: None if _is_inside(layout, point) else using_biases(layer, False)


def aim_neuron(layer: int, neuron: int) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        if not _is_inside(layout, point):
            return removing_neuron(layer, neuron)
        to = layout.layer_at(point)
        return None if to is None or to == layer else moving_neuron(layer, neuron, to)

    return aim


def aim_layer(layer: int) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        if not _is_inside(layout, point):
            return removing_layer(layer)
        gap = layout.gap_at(point)
        to = gap - (gap > layer)
        return None if to == layer else moving_layer(layer, to)

    return aim


def aim_handle(layer: int, start: QPointF) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        size = architecture_edits.size_of(layout.architecture, layer)
        place = size if size <= EVEN_UP_TO else EVEN_UP_TO * (1 + math.log(size / EVEN_UP_TO))
        place += round((point.y() - start.y()) / PIXELS_PER_NEURON)
        wanted = round(
            place if place <= EVEN_UP_TO else EVEN_UP_TO * math.exp(min(place / EVEN_UP_TO - 1, 20))
        )
        return None if wanted == size else resizing(layer, max(1, wanted))

    return aim


def aim_skip(source: int) -> Aim:
    def aim(layout: Layout, point: QPointF) -> Drop | None:
        target = layout.nearest_layer(point)
        kind = "residual" if layout.architecture.letters and layout.columns[target].is_map else "dense"
        return skipping(source, target, kind) if _is_inside(layout, point) and target != source else None

    return aim
