"""What the thumbnails of data sets share. Each is painted on a tile of SIDE × SIDE, whatever the zoom."""

import numpy as np
from PySide6.QtGui import QColor

from nnplayground.data.dataset import Dataset, Floats
from nnplayground.ui.style import theme

SIDE = 52


def random_rows(dataset: Dataset, count: int) -> tuple[Floats, Floats]:
    rows = np.random.default_rng(0).choice(len(dataset), min(count, len(dataset)), replace=False)
    return dataset.inputs[rows], dataset.targets[rows, 0]


def min_max_scaled(values: Floats) -> Floats:
    """Each column stretched to 0…1."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    with np.errstate(all="ignore"):
        shares: Floats = np.nan_to_num((values - low) / (high - low), nan=0.5)
    return shares


def answer_colours(dataset: Dataset, targets: Floats) -> list[QColor]:
    colours = theme.colours()
    if dataset.schema.classes:
        return [colours.of_class(int(target)) for target in targets]
    return [colours.signed(3 * share - 1.5) for share in min_max_scaled(targets)]
