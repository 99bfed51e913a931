"""The one row of Matt Mazur's “A Step by Step Backpropagation Example”."""

import numpy as np

from nnplayground.data.dataset import Dataset, Feature, Schema


def load_by_hand() -> Dataset:
    schema = Schema("table", (Feature("x₁"), Feature("x₂")), ("y₁", "y₂"), standardise=True)
    return Dataset("by-hand", schema, np.array([[0.05, 0.10]]), np.array([[0.01, 0.99]]))
