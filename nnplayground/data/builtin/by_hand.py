"""The one row of Matt Mazur's “A Step by Step Backpropagation Example”."""

import numpy as np

from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Feature, Schema, Table, Values


def load_by_hand() -> Dataset:
    schema = Schema(Table((Feature("x₁"), Feature("x₂")), standardise=True), Values(("y₁", "y₂")))
    return Dataset("by-hand", schema, np.array([[0.05, 0.10]]), np.array([[0.01, 0.99]]))
