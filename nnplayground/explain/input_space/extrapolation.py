"""Which of a row's values lie so far from the data that the network's answer is only a guess."""

from functools import cached_property

import numpy as np

from nnplayground.data.dataset import Dataset, Floats, Indices

FAR = 0.25  # of a column's range, beyond either end


class Ranges:
    """The lowest and highest value of each column, found when first needed."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """Each column's lowest and highest value; NaN for a column without values."""
        inputs = self._dataset.inputs
        return np.fmin.reduce(inputs, axis=0, initial=np.nan), np.fmax.reduce(inputs, axis=0, initial=np.nan)

    def far_columns(self, row: Floats) -> Indices:
        low, high = self.ends
        with np.errstate(over="ignore"):
            slack = FAR * (high - low)
            return np.flatnonzero((row < low - slack) | (row > high + slack))
