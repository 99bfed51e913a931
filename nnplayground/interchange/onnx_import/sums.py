"""The sum of two branches, as a residual connection, a skip connection or wider layers."""

import math
from dataclasses import replace

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.interchange.onnx_import.graph import Tensor, UnsupportedError
from nnplayground.interchange.onnx_import.stages import Signal, Stage, as_layer, check_count, scaled


def added(first: Signal, second: Signal) -> Signal:
    """The sum of two signals: the later one's layer gets a skip connection from the earlier one's."""
    early, late = sorted((second, first), key=lambda each: len(each.stage.chain))
    if early.units.shape != late.units.shape or not np.array_equal(early.units, late.units):
        raise UnsupportedError(tr("It joins two branches."))
    if early.stage is late.stage:
        return scaled(replace(late, scale=late.scale + early.scale), 1.0, early.shift)
    source, weights, shift = early.stage, None, early.shift
    if source not in late.stage.chain and source.layer.kind == "convolution":
        return _with_shortcut(late, early)
    if source not in late.stage.chain and source.source and source.is_sum and source.layer.kind == "dense":
        if source.biases is not None:
            shift = shift + source.biases[0, early.units]
        source, weights = source.source, source.weights
    if source not in late.stage.chain or (early.scale != 1).any():
        raise UnsupportedError(tr("It joins two branches."))
    is_open = late.stage.is_sum and late.is_plain and not late.is_shared
    if not is_open or source in (late.stage.source, *dict(late.stage.skips)):
        late = as_layer(late)
    joined = Signal.of(replace(late.stage, skips=(*late.stage.skips, (source, weights))), late.units)
    return scaled(joined, 1.0, shift) if shift.any() else joined


def _with_shortcut(late: Signal, shortcut: Signal) -> Signal:
    """The sum of a run of convolutions and a 1×1 convolution of the same source.

    We have no such skip connection. So each layer of the run gets more maps, which hand the source on
    unchanged, and the last one weights those as the shortcut does.
    """
    short, chain = shortcut.stage, late.stage.chain
    source, run = short.source, chain[len(short.chain) - 1 :]
    if not (
        source in chain
        and len(run) > 1
        and all(each.is_plain and each.stage.is_sum for each in (late, shortcut))
        and (short.layer.kernel, short.layer.stride) == (1, math.prod(each.layer.stride for each in run))
        and all(each.layer.kind == "convolution" and not each.skips for each in (short, *run))
        and all(each.layer.activation in ("relu", "linear") for each in run)
    ):
        raise UnsupportedError(tr("It joins two branches."))
    assert source is not None and short.weights is not None
    # A ReLU stops what is below 0, so unless the source is a ReLU's, its negative goes along too.
    sender = next(each for each in reversed(source.chain) if not each.layer.kind.endswith("pool"))
    handed = np.eye(source.shape.channels)
    handed = handed if sender.layer.activation == "relu" else np.vstack([handed, -handed])
    for stage in run[:-1]:
        more = handed if stage is run[0] else np.eye(len(handed))
        source = _widened(stage, source, more, len(more))
    joined = _widened(run[-1], source, short.weights @ handed.T, 0)
    shifts = 0.0 if short.biases is None else short.biases.ravel()[late.units % short.biases.size]
    return scaled(Signal.of(joined, late.units), 1.0, shifts)


def _widened(stage: Stage, source: Stage, links: Tensor, more: int) -> Stage:
    """The convolution with `more` maps, behind a source that may have more too.

    The `links` join the last maps of both, place to place.
    """
    assert stage.weights is not None
    layer, maps = stage.layer, stage.shape.channels
    old = stage.weights.reshape(maps, layer.kernel, layer.kernel, -1)
    margins = (0, more), (0, 0), (0, 0), (0, source.shape.channels - old.shape[3])
    check_count((maps + more) * layer.kernel**2 * source.shape.channels)
    cut = np.zeros(old.shape, bool) if stage.cut is None else stage.cut.reshape(old.shape)
    weights, cut = np.pad(old, margins), np.pad(cut, margins, constant_values=True)
    place = np.s_[-len(links) :, layer.padding, layer.padding, -links.shape[1] :]
    weights[place], cut[place] = links, links == 0
    return Stage(
        replace(layer, neurons=tuple(range(maps + more))),
        stage.shape._replace(channels=maps + more),
        source,
        weights.reshape(maps + more, -1),
        cut.reshape(maps + more, -1),
        None if stage.biases is None else np.pad(stage.biases, ((0, 0), (0, more))),
    )
