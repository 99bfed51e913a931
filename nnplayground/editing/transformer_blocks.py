"""Edits to the architecture of a transformer: blocks and attention, along the residual stream."""

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import Layer, Skip
from nnplayground.engine.transformer import with_block

USUAL_HEADS = 4


def branches(plan: Architecture) -> list[range]:
    """In a network that reads letters, the layers that each residual passes, with the one that it ends in."""
    residuals = (each for each in plan.connections if each.ties_channels and plan.letters)
    return [range(each.source + 1, each.target + 1) for each in residuals]


def blocks_in(plan: Architecture) -> list[range]:
    """Each branch with attention, with the plain branches that follow. An edited block stays a block."""
    found: list[range] = []
    for branch in branches(plan):
        attends = any(plan.layers[index].has("heads") for index in branch)
        if attends and (not found or found[-1].stop <= branch.start):
            found.append(branch)
        elif found and found[-1].stop == branch.start:
            found[-1] = range(found[-1].start, branch.stop)
    return found


def stream_layers(plan: Architecture) -> list[int]:
    """The first run of layers that residual connections join end to end."""
    found: list[int] = []
    for branch in branches(plan):
        if not found or found[-1] == branch.start - 1:
            found += [branch.start - 1] * (not found) + [branch[-1]]
    return found


def block_gaps(plan: Architecture) -> list[int]:
    """The numbers that a new block's first layer could get: on the stream, and outside other blocks."""
    inside = {index for run in (*branches(plan), *blocks_in(plan)) for index in run[1:]}
    stream = stream_layers(plan)
    gaps = [each + 1 for each in stream] or range(2, plan.output + 1)
    return [
        gap
        for gap in gaps
        if plan.letters
        and gap <= plan.output
        and gap not in inside
        and plan.shapes[gap - 1].is_map
        and plan.layers[gap].kind != "position"
        and plan.layers[plan.channel_owner(gap - 1)].kind != "one-hot"
    ]


def nearest_block_gap(plan: Architecture, gap: int) -> int:
    return min(block_gaps(plan), key=lambda each: abs(each - gap), default=gap)


def insert_block(plan: Architecture, gap: int) -> Architecture:
    """Inserts a block whose heads are like those of the others."""
    if gap not in block_gaps(plan):
        raise PlaygroundError(
            tr(
                "Attention needs several letters and their embedding before it, "
                "and a place outside other blocks."
            )
        )
    like = next((layer for layer in plan.layers if layer.has("heads")), None)
    if like is None:
        return with_block(plan, gap, USUAL_HEADS)
    return with_block(plan, gap, like.heads, like.head_size, like.slopes)


def insert_attention(plan: Architecture, gap: int) -> Architecture:
    """Inserts the first half of a block: normalisation and attention, with a residual around them."""
    return remove_branches(insert_block(plan, gap), range(gap + 2, gap + 5))


def remove_branches(plan: Architecture, layers: range) -> Architecture:
    """Removes those layers. What read the stream behind them reads it from before them."""
    gone, before = [plan.layers[index].id for index in layers], plan.layers[layers.start - 1].id
    moved = (skip._replace(source=before) if skip.source == gone[-1] else skip for skip in plan.skips)
    kept = tuple(layer for layer in plan.layers if layer.id not in gone)
    return _joined(kept, [skip for skip in moved if skip.source not in gone and skip.target not in gone])


def move_block(plan: Architecture, block: range, gap: int) -> Architecture:
    """Moves a block to a gap of `block_gaps`."""
    if gap in (block.start, block.stop) or gap in block:
        return plan
    own, rest = plan.layers[block.start : block.stop], remove_branches(plan, block)
    gap -= len(block) * (gap > block.start)
    was_before, before, ids = (
        plan.layers[block.start - 1].id,
        rest.layers[gap - 1].id,
        [each.id for each in own],
    )
    skips = [skip._replace(source=ids[-1]) if skip.source == before else skip for skip in rest.skips]
    skips += [
        skip._replace(source=before) if skip.source == was_before else skip
        for skip in plan.skips
        if skip.target in ids and skip.source in (was_before, *ids)
    ]
    return _joined((*rest.layers[:gap], *own, *rest.layers[gap:]), skips)


def _joined(layers: tuple[Layer, ...], skips: list[Skip]) -> Architecture:
    place = {layer.id: index for index, layer in enumerate(layers)}
    return Architecture(layers, tuple(skip for skip in skips if place[skip.target] > place[skip.source] + 1))
