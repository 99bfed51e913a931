"""Whether an image is unlike the training images, and which of them are nearest.

Images are compared by the directions of their edges (a histogram of oriented gradients). The network takes
no part, so the verdict holds for any network and stays current through every edit and training step.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from nnplayground.base.jobs import Job, finish
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.images.sizes import at_usual_size
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs.drawing import IMAGE_SIDE, PIXELS
from nnplayground.data.splitting import Split

FAMILIAR_SHARE = 0.97  # of the data's own images lie within the limit
DIGITS_LIMIT = 0.049  # that limit for the built-in digits, which spares every launch the measuring
_DIGITS_ROWS = 25_000  # it holds while at least this many of them are training rows
_MOST_ROWS = 60_000
_CANDIDATES = 150  # chosen by blurred pixels, then compared by edges
_BLENDED = 20
_CALIBRATION_ROWS = 300
_DIRECTIONS = np.arange(-3, 5, dtype=np.float32)[:, None]  # in eighths of a turn


def _pooling(cells: int, deviation: float) -> Floats:
    """A matrix of (256, cells²) that takes Gaussian means around a grid of points."""
    centres = (np.arange(cells) + 0.5) * IMAGE_SIDE / cells - 0.5
    weights = np.exp(-0.5 * ((np.arange(IMAGE_SIDE)[:, None] - centres) / deviation) ** 2)
    weights /= weights.sum(axis=0)
    return np.kron(weights, weights).astype(np.float32)


_BLUR, _CELLS = _pooling(8, 1.2), _pooling(5, 1.5)
# A data set's blurred training images under its latest split, shared by all views and windows.
_blurred_images: WeakKeyDictionary[Dataset, tuple[Split, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Neighbour:
    pixels: Floats
    answer: float  # its class's index, or its value
    stored_row: int | None  # in the data set; None for an own sample


@dataclass(frozen=True, eq=False)
class Familiarity:
    distance: float  # squared, from the best blend of the nearest training images
    limit: float
    nearest: tuple[Neighbour, ...]  # the nearest first

    @property
    def is_unfamiliar(self) -> bool:
        return self.distance > self.limit


class TrainingImages:
    """A search index over the training rows of image data. Making one costs nothing until it is used."""

    def __init__(self, data: PreparedData) -> None:
        self._data, self._dataset = data, data.dataset
        self._rows = data.rows["train"][:_MOST_ROWS]
        self._small = partial(at_usual_size, spec=data.schema.picture)
        is_usual = data.dataset.builtin is not None and data.schema.input.size == PIXELS
        is_known = is_usual and len(self._rows) >= _DIGITS_ROWS
        self._limit = DIGITS_LIMIT if is_known else None
        self._last_edges: dict[int, Floats] = {}  # by row

    def covers(self, data: PreparedData) -> bool:
        """Whether it indexes that data's training rows. Own samples are given to `judge` instead."""
        return data.dataset is self._dataset and data.split == self._data.split

    @property
    def is_ready(self) -> bool:
        """Whether `judge` would answer within milliseconds."""
        return self._limit is not None or len(self._rows) <= _CANDIDATES

    def prepare_job(self) -> Job[None]:
        """Measures the limit ahead of time, which the first `judge` would otherwise have to do."""
        yield 0.0
        if len(self._blurred) and self._limit is None:
            self._limit = yield from self.limit_job()

    def limit_job(self, count: int = _CALIBRATION_ROWS) -> Job[float]:
        """Measures the limit on held-out rows and, if those are few, on training rows, each left out."""
        parts = self._data.rows
        rows = np.concatenate([parts["test"], parts["validation"], self._rows])[:count]
        edges = np.zeros((len(self._rows), len(_DIRECTIONS) * _CELLS.shape[1]), np.float32)
        known = np.zeros(len(self._rows), bool)
        distances = []
        for done, image in enumerate(self._small(self._images(rows))):
            candidates = self._candidates(image)
            new = candidates[~known[candidates]]
            edges[new], known[new] = _edge_features(self._small(self._images(self._rows[new]))), True
            differences = edges[candidates] - _edge_features(image)
            differences = differences[np.abs(differences).max(axis=1) > 1e-5]
            if len(differences):
                distances.append(_distance_to_blend(differences)[0])
            yield done / len(rows)
        return float(np.quantile(distances, FAMILIAR_SHARE)) if distances else DIGITS_LIMIT

    def judge(self, pixels: Floats, data: PreparedData, count: int = 3) -> Familiarity:
        """The verdict on a drawing, with the `count` nearest images. `data` adds its own samples."""
        finish(self.prepare_job())
        pixels = self._small(pixels)
        rows = self._rows[self._candidates(pixels)]
        images, answers = self._images(rows), self._dataset.as_labelled.targets[rows, 0]
        edges = self._edges_of(rows.tolist(), self._small(images))
        if data.own is not None:
            images, answers = np.vstack([images, data.own.inputs]), np.append(answers, data.own.targets[:, 0])
            edges += list(_edge_features(self._small(data.own.inputs)))
        distance, order = (
            _distance_to_blend(np.array(edges) - _edge_features(pixels)) if edges else (0.0, rows)
        )
        nearest = (
            Neighbour(images[index], float(answers[index]), int(rows[index]) if index < len(rows) else None)
            for index in order[:count]
        )
        return Familiarity(distance, self._limit or DIGITS_LIMIT, tuple(nearest))

    def _edges_of(self, rows: list[int], images: Floats) -> list[Floats]:
        """The edges of those images, remembered because most candidates stay while a stroke grows."""
        new = [place for place, row in enumerate(rows) if row not in self._last_edges]
        known = self._last_edges | dict(
            zip((rows[place] for place in new), _edge_features(images[new]), strict=True)
        )
        self._last_edges = {row: known[row] for row in rows}
        return list(self._last_edges.values())

    def _images(self, rows: Indices) -> Floats:
        return np.nan_to_num(self._dataset.inputs[rows], copy=False, nan=-1)

    @cached_property
    def _blurred(self) -> Floats:
        known = _blurred_images.get(self._dataset)
        if known is None or known[0] != self._data.split:
            blocks = np.array_split(self._rows, 1 + len(self._rows) // 1000)
            images = np.concatenate([_blur(self._small(self._dataset.inputs[block])) for block in blocks])
            known = _blurred_images[self._dataset] = self._data.split, images
        return known[1]

    def _candidates(self, pixels: Floats) -> Indices:
        """The training images that are nearest when blurred, as places in `_rows`."""
        if len(self._rows) <= _CANDIDATES:
            return np.arange(len(self._rows))
        return np.argpartition(self._blurred @ -_blur(pixels), _CANDIDATES)[:_CANDIDATES]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))


def _blur(images: Floats) -> Floats:
    return _unit(images.astype(np.float32, copy=False) @ _BLUR + 1)


def _edge_features(images: Floats) -> Floats:
    """Edge features, as (images, 200) of length 1: how much edge faces 8 directions in 5×5 cells."""
    ink = np.pad(images.reshape(-1, IMAGE_SIDE, IMAGE_SIDE).astype(np.float32) + 1, ((0, 0), (1, 1), (1, 1)))
    across, down = ink[:, :, 2:] - ink[:, :, :-2], ink[:, 2:] - ink[:, :-2]  # Sobel's operator
    across = (across[:, 2:] + 2 * across[:, 1:-1] + across[:, :-2]).reshape(-1, 1, PIXELS)
    down = (down[:, :, 2:] + 2 * down[:, :, 1:-1] + down[:, :, :-2]).reshape(-1, 1, PIXELS)
    angle = np.arctan2(down, across) * np.float32(4 / np.pi)
    shares = np.maximum(np.abs(np.abs(angle - _DIRECTIONS) - 4) - 3, 0)  # between the two nearest directions
    pooled = (shares * np.sqrt(across**2 + down**2)).reshape(-1, PIXELS) @ _CELLS
    return _unit(np.sqrt(pooled).reshape(len(ink), len(_DIRECTIONS) * _CELLS.shape[1]))


def _distance_to_blend(differences: Floats) -> tuple[float, Indices]:
    """The squared distance to the best blend of the nearest, and all in order of distance.

    A new hand's 7 lies between 7s that were seen, while no blend of digits comes near a K.
    """
    order = np.argsort(np.square(differences).sum(axis=1))
    near = differences[order[:_BLENDED]].astype(np.float64)
    gram = near @ near.T
    ridge = 0.05 * gram.diagonal().mean() + 1e-12
    weights = np.linalg.solve(gram + ridge * np.eye(len(near)), np.ones(len(near)))
    return float(np.square(weights @ near / weights.sum()).sum()), order
