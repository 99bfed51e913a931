"""Generated sets with one or two inputs, small enough to plot and to follow by eye."""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
from numpy.random import Generator

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.base.limits import MAX_ROWS
from nnplayground.data.dataset import Dataset, Floats, Generated, Indices
from nnplayground.data.specs import Classes, Feature, Points, Schema, Values

PLANE_FEATURES = (Feature("x₁"), Feature("x₂"))
REACH = 2.9  # of the points from the origin along either axis, before noise


def class_schema(classes: int) -> Schema:
    return Schema(Points(PLANE_FEATURES), Classes((N_("class"),), tuple(ascii_uppercase[:classes])))


def value_schema() -> Schema:
    return Schema(Points(PLANE_FEATURES), Values(("y",)))


@dataclass(frozen=True)
class Shapes:
    """A generator of classes in the plane. Noise moves the points."""

    classes: int
    place: Callable[[Indices, Generator], Floats]  # each point's class → (points, 2)
    first_share: int = 1  # points of the first class for each one of another

    def __call__(self, settings: Generated) -> Dataset:
        rng = _random_source(settings)
        labels = np.arange(settings.count) % (self.classes + self.first_share - 1)
        labels[labels >= self.classes] = 0
        points = self.place(labels, rng) + rng.normal(0, settings.noise, (settings.count, 2))
        points /= 1 + 0.4 * settings.noise  # noisy points stay in view
        return Dataset("", class_schema(self.classes), points, labels.astype(float), generated=settings)


@dataclass(frozen=True)
class Function:
    """A function to learn from samples of it. Noise changes the answers."""

    schema: Schema
    function: Callable[..., Floats]  # takes one array per input
    domain: tuple[float, float] = (-REACH, REACH)
    bounds: tuple[float, float] = (-np.inf, np.inf)
    noise_scale: float = 1.0

    def __call__(self, settings: Generated) -> Dataset:
        rng = _random_source(settings)
        if self.schema.input.standardise:  # the split draws from the same seed, and would sort the rows by x
            (rng,) = rng.spawn(1)
        inputs = rng.uniform(*self.domain, (settings.count, len(self.schema.features)))
        noise = rng.normal(0, self.noise_scale * settings.noise, settings.count)
        targets = np.clip(self.function(*inputs.T) + noise, *self.bounds)
        return Dataset("", self.schema, inputs, targets, generated=settings)


def _random_source(settings: Generated) -> Generator:
    if not 1 <= settings.count <= MAX_ROWS:
        raise PlaygroundError(
            tr("The number of points must be from 1 to {limit:,}, not {count:,}.").format(
                limit=MAX_ROWS, count=settings.count
            )
        )
    if not 0 <= settings.noise <= 1:
        raise PlaygroundError(tr("Noise must be from 0 to 1, not {noise:g}.").format(noise=settings.noise))
    if settings.seed < 0:
        raise PlaygroundError(tr("The seed must be 0 or more, not {seed}.").format(seed=settings.seed))
    return np.random.default_rng(settings.seed)


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blob(count: int, radius: float, rng: Generator) -> Floats:
    """Random points in a disc, densest in the middle like a Gaussian.

    It has an edge, so that only noise makes blobs overlap.
    """
    return _polar(radius * np.sqrt(rng.beta(1, 2.5, count)), rng.uniform(0, 2 * np.pi, count))


def _evenly_spread(labels: Indices, rng: Generator) -> Floats:
    """Places in 0…1 that leave no long gap in any class's line."""
    return (np.arange(len(labels)) + rng.random(len(labels))) / len(labels)


def _blobs(labels: Indices, rng: Generator) -> Floats:
    return _polar(1.9, np.pi * (labels + 1.25)) + _blob(len(labels), 1.55, rng)


def _clusters(labels: Indices, rng: Generator) -> Floats:
    return _polar(1.9, np.pi * (labels / 2 + 0.15)) + _blob(len(labels), 1.15, rng)


def _curve(labels: Indices, rng: Generator) -> Floats:
    across = rng.uniform(-REACH, REACH, len(labels))
    side = 2 * labels - 1
    edge = 1.6 * np.cos(1.1 * across) + 0.25 * side
    return np.column_stack([across, edge + rng.random(len(labels)) * (side * REACH - edge)])


def _moons(labels: Indices, rng: Generator) -> Floats:
    moon = _polar(rng.uniform(1.55, 2.0, len(labels)), np.pi * _evenly_spread(labels, rng)) - [0.9, 0.4]
    placed: Floats = moon * (1 - 2 * labels)[:, None]
    return placed


def _circles(labels: Indices, rng: Generator) -> Floats:
    radius = np.where(labels, rng.uniform(2.0, REACH, len(labels)), 1.3 * np.sqrt(rng.random(len(labels))))
    return _polar(radius, 2 * np.pi * _evenly_spread(labels, rng))


def _rare(labels: Indices, rng: Generator) -> Floats:
    """A blob within an evenly filled disc."""
    disc = _polar(REACH * np.sqrt(rng.random(len(labels))), rng.uniform(0, 2 * np.pi, len(labels)))
    return np.where(labels[:, None], _blob(len(labels), 1.45, rng) + 0.9, disc)


def _xor(labels: Indices, rng: Generator) -> Floats:
    right = np.arange(len(labels)) // 2 % 2
    signs = 2 * np.column_stack([right, right ^ labels]) - 1
    corners: Floats = np.copysign(rng.uniform(0.3, REACH, (len(labels), 2)), signs)
    return corners


def _spirals(arms: int, turns: float) -> Shapes:
    def place(labels: Indices, rng: Generator) -> Floats:
        # The outer turns are longer, so they get more of the points.
        outwards = _evenly_spread(labels, rng) ** 0.7
        return _polar(0.35 + (REACH - 0.35) * outwards, 2 * np.pi * (turns * outwards + labels / arms))

    return Shapes(arms, place)


def _hills(x1: Floats, x2: Floats) -> Floats:
    def hill(centre1: float, centre2: float) -> Floats:
        bell: Floats = np.exp(-((x1 - centre1) ** 2 + (x2 - centre2) ** 2) / 1.8)
        return bell

    height: Floats = hill(-1.4, -1.3) + hill(1.4, 1.3) - hill(1.4, -1.3) - hill(-1.4, 1.3) / 2
    return 1.5 * height


blobs = Shapes(2, _blobs)
curve = Shapes(2, _curve)
moons = Shapes(2, _moons)
circles = Shapes(2, _circles)
xor_points = Shapes(2, _xor)
spiral = _spirals(arms=2, turns=1.5)
three_spirals = _spirals(arms=3, turns=1.0)
clusters = Shapes(4, _clusters)
rare = Shapes(2, _rare, first_share=19)
plane = Function(value_schema(), lambda x1, x2: 0.3 * x1 + 0.2 * x2)
hills = Function(value_schema(), _hills)
line = Function(
    Schema(Points((Feature("x"),), standardise=True), Values(("y",))),
    lambda x: 0.5 * x + 1,
    (0, 10),
    noise_scale=3,
)
# With a mean of 0 and a spread of 1, x needs no scaling to make the loss a round bowl.
slope = Function(
    Schema(Points((Feature("x"),)), Values(("y",))), lambda x: x + 0.5, (-(3**0.5), 3**0.5), noise_scale=2
)
wave = Function(Schema(Points((Feature("x"),)), Values(("y",))), lambda x: np.sin(2 * x))
rain = Function(
    Schema(Points((Feature(N_("cloud cover")),)), Values((N_("chance of rain"),))),
    lambda cover: 1 / (1 + np.exp(6 - 10 * cover)),
    domain=(0, 1),
    bounds=(0, 1),
    noise_scale=0.5,
)
