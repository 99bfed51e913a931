"""Convolution and pooling along a sequence: the layers for pictures, with windows that are 1 high."""

from dataclasses import replace
from typing import Self

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.layers.convolutional import CONVOLUTION, Convolution
from nnplayground.engine.layers.kind import NEURONS, WINDOW
from nnplayground.engine.layers.pooling import AVERAGE_POOL, MAX_POOL, AveragePool, MaxPool
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.sliding_window import Windowed


class AlongSequence(Windowed):
    """A connection in which each unit sees one stretch of a sequence."""

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        kernel, padding, length = layer.kernel, layer.padding, source.width
        if kernel < 1 or layer.stride < 1 or padding < 0:
            raise PlaygroundError(tr("Kernel and stride must be at least 1, and padding at least 0."))
        if padding > (most := min(cls._most_padding(kernel), length)):
            text = tr("A window of {kernel} takes a padding of at most {padding} here.")
            raise PlaygroundError(text.format(kernel=kernel, padding=most))
        if max(kernel, layer.stride) > length + 2 * padding:
            text = tr("A window of {kernel} with a stride of {stride} does not fit a length of {length}.")
            raise PlaygroundError(text.format(kernel=kernel, stride=layer.stride, length=length))
        return Shape(1, (length + 2 * padding - kernel) // layer.stride + 1, cls._maps(source, layer))

    @property
    def kernel_shape(self) -> tuple[int, int]:
        return 1, self.kernel

    @property
    def border(self) -> tuple[int, int]:
        return 0, self.padding

    def _caption_and_place(self) -> tuple[str, str]:
        if not self.padding:
            caption = tr("{layer}, for neuron m at position t")
        elif self.counts_padding:
            caption = tr("{layer}, for neuron m at position t; padding counts as 0")
        else:
            caption = tr("{layer}, for neuron m at position t; padding is left out")
        return caption, self._place("t", "p")


class WholeSequence(AlongSequence):
    """A connection whose one window is as long as its source, whatever that becomes."""

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        return Shape(1, 1, source.channels)

    @classmethod
    def between(cls, source: int, target: int, shapes: tuple[Shape, Shape], layer: LayerSettings) -> Self:
        return cls(source, target, *shapes, kernel=shapes[0].width, stride=shapes[0].width, padding=0)

    def _caption_and_place(self) -> tuple[str, str]:
        return tr("{layer}, for neuron m"), "p"


class SequenceConvolution(AlongSequence, Convolution):
    forward_note = N_("All positions share these weights.")
    unit_formula = (
        r"($weights \ast $source)_{t,m} = \sum_n \sum_{p=1}^{$kernel} w^{($layer)}_{m,p,n}\,${a}_{$place,\,n}"
    )


class SequenceMaxPool(AlongSequence, MaxPool):
    unit_formula = r"a^{($layer)}_{t,m} = \max_{p \le $kernel} ${a}_{$place,\,m}"


class GlobalMaxPool(WholeSequence, MaxPool):
    unit_formula = r"a^{($layer)}_m = \max_{p \le $kernel} ${a}_{$place,\,m}"


class GlobalAveragePool(WholeSequence, AveragePool):
    unit_formula = r"a^{($layer)}_m = \frac{1}{$kernel} \sum_{p=1}^{$kernel} ${a}_{$place,\,m}"


SEQUENCE_CONVOLUTION = replace(
    CONVOLUTION,
    name="sequence-convolution",
    connection=SequenceConvolution,
    settings=(*NEURONS, *WINDOW),
    defaults={"kernel": 5, "padding": 2},
    tip=N_("A convolution: the same small set of weights slides along the whole sequence."),
)

SEQUENCE_MAX_POOL = replace(
    MAX_POOL,
    name="sequence-max-pool",
    connection=SequenceMaxPool,
    tip=N_("Max pooling: keeps the largest value of each stretch."),
)

GLOBAL_MAX_POOL = replace(
    MAX_POOL,
    name="global-max-pool",
    title=N_("global max pooling"),
    connection=GlobalMaxPool,
    settings=(),
    defaults={},
    piece=N_("max of all"),
    tip=N_("Global max pooling: keeps each neuron's largest value, wherever in the sequence it is."),
)

GLOBAL_AVERAGE_POOL = replace(
    AVERAGE_POOL,
    name="global-average-pool",
    title=N_("global average pooling"),
    connection=GlobalAveragePool,
    settings=(),
    defaults={},
    piece=N_("avg of all"),
    tip=N_("Global average pooling: keeps each neuron's mean over the whole sequence."),
)
