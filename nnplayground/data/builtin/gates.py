"""Logic gates as data sets of four rows."""

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.data.builtin.points import PLANE_FEATURES
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Classes, Schema, TruthTable


def gate(outputs: tuple[int, int, int, int]) -> Dataset:
    """The truth table with these outputs for the inputs 00, 01, 10 and 11."""
    schema = Schema(TruthTable(PLANE_FEATURES), Classes((N_("output"),), ("0", "1")))
    return Dataset("", schema, np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float), np.array(outputs, float))
