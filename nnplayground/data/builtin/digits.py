"""The stored handwritten digits.

They are kept in parts that unpack separately, so `digits` and `mnist` share the rows they have in common
and `digits` never pays for the rest of MNIST.
"""

from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np

from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import drawing_schema

ARCHIVE = "digits.npz"
FULL_INK = 63  # stored pixels run from 0 to this; finer greys would only make the file larger
STYLED_ROWS = 10_000  # written by program. They are the last training rows of `digits`


def load_digits() -> Dataset:
    """Part of MNIST mixed with digits drawn by pen, and further styles to train on."""
    train = "mnist_train_shared", "pen_train", "styled"
    return _load(train, ("mnist_test_shared", "pen_test"), order="digits_order")


def as_saved(stored: Dataset, rows: int) -> Dataset:
    """The set as a project that was saved with that many rows knew it.

    Older projects began without the styled rows. With them, rows that they were trained on could become
    validation rows.
    """
    is_older = stored.builtin == "digits" and rows == len(stored) - STYLED_ROWS
    return _without_styled_rows(stored) if is_older else stored


@cache
def _without_styled_rows(digits: Dataset) -> Dataset:
    styled = slice(-digits.test_rows - STYLED_ROWS, -digits.test_rows)
    inputs, targets = (np.delete(table, styled, axis=0) for table in (digits.inputs, digits.targets))
    return replace(digits, inputs=inputs, targets=targets)


def load_mnist() -> Dataset:
    """All of MNIST, with its standard split."""
    return _load(("mnist_train_shared", "mnist_train_rest"), ("mnist_test_shared", "mnist_test_rest"))


def _load(train: tuple[str, ...], test: tuple[str, ...], order: str | None = None) -> Dataset:
    source = files("nnplayground.resources") / "data" / ARCHIVE
    with source.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        rows = archive[order] if order else slice(None)
        greys = np.concatenate([archive[f"{part}_images"] for part in train + test])[rows]
        labels = [archive[f"{part}_labels"] for part in train + test]
    images = np.divide(greys, FULL_INK / 2, dtype=np.float32)
    images -= 1
    test_rows = sum(len(part) for part in labels[len(train) :])
    return Dataset("", drawing_schema(), images, np.concatenate(labels)[rows].astype(float), test_rows)
