"""Everything that one picture of the landscape shows. Each survey keeps what it can of the one before."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nnplayground.base.jobs import Job, finish
from nnplayground.data.dataset import Floats
from nnplayground.engine.network import Network
from nnplayground.explain.landscape.path import Path, best_plane, path_snapshots, project_path
from nnplayground.explain.landscape.race import Descent, fair_rates
from nnplayground.explain.landscape.slices import Sample, Slice
from nnplayground.explain.notation.numbers import round_up
from nnplayground.state.checkpoint import Checkpoint

# Nodes along each axis, for one axis and for two. Each mesh holds the one before, whose heights are kept.
SIDES = {1: (17, 33, 65, 129, 257), 2: (9, 17, 33, 65, 129)}
FIRST_MILLISECONDS, LAST_MILLISECONDS = 60, 3000
STEPS_AHEAD = 8
LEAST_REACH = 3.0


def usual_reach(network: Network, indices: tuple[int, ...]) -> float:
    """The default reach of the view around those parameters.

    Other valleys tend to lie where these parameters are as large as the others.
    """
    edges = sorted(edge for index in indices for edge in (index, index + 1))
    others = np.split(network.parameters, edges)[::2]
    size = max(max(each.max(initial=0), -each.min(initial=0)) for each in others)  # without copying them
    return max(LEAST_REACH, 1.5 * float(size))


@dataclass(frozen=True)
class Extent:
    """What is in view. Both axes have one scale, so that downhill is at right angles to the contours."""

    centre: tuple[float, ...]
    reach: float  # from the centre to the nearer edge
    aspect: float = 1.0  # width over height

    @staticmethod
    def around_zero(network: Network, indices: tuple[int, ...], aspect: float = 1.0) -> "Extent":
        ball = float(np.abs(network.parameters[list(indices)]).max())
        reach = round_up(max(usual_reach(network, indices), 2 * ball), (1, 1.5, 2, 3, 4, 6, 8))
        return Extent((0.0,) * len(indices), reach, aspect)

    @property
    def spans(self) -> list[tuple[float, float]]:
        halves = self.reach * max(self.aspect, 1), self.reach / min(self.aspect, 1)
        return [(middle - half, middle + half) for middle, half in zip(self.centre, halves, strict=False)]

    def shares(self, places: Floats) -> Floats:
        """The places as shares from 0 to 1 along each axis."""
        low, high = np.transpose(self.spans)
        return np.asarray((places - low) / (high - low))

    def holds(self, place: Floats) -> bool:
        return bool((np.abs(self.shares(place) - 0.5) <= 0.501).all())


@dataclass(frozen=True, eq=False)
class Request:
    now: Checkpoint
    snapshots: Sequence[Checkpoint]  # ending with the present
    indices: tuple[int, ...]  # the parameters along the axes; none for the plane of the whole run
    extent: Extent  # for the whole run, a reach of 1 just holds the path
    rate: float | None = None  # asks for the steps of gradient descent at this rate
    racing: bool = False


@dataclass(frozen=True, eq=False)
class Landscape:
    request: Request
    ground: Slice
    path: Path
    extent: Extent
    heights: Floats  # (x,) or (y, x)
    ball: Floats
    loss: float  # on the slice, at the ball
    gradient: Floats
    true_loss: float  # of the network itself, which may lie off the plane of the whole run
    steps: Descent | None = None
    rates: dict[str, float] = field(default_factory=dict)  # fair ones for a race from here

    @property
    def is_sharp(self) -> bool:
        return len(self.heights) >= _side_within(self.ground, LAST_MILLISECONDS, least=1)

    def heights_at(self, places: Floats) -> Floats:
        """The heights at those places, interpolated between the nodes of a plane, for drawing on it."""
        last = len(self.heights) - 1
        nodes = self.extent.shares(places).clip(0, 1) * last
        cells = np.minimum(nodes.astype(int), last - 1)
        (x, y), (right, up), at = cells.T, (nodes - cells).T, self.heights
        below, above = ((1 - right) * at[row, x] + right * at[row, x + 1] for row in (y, y + 1))
        return np.asarray((1 - up) * below + up * above)


def survey(request: Request, last: Landscape | None = None) -> Job[Landscape | None]:
    """Computes a quick first landscape, which `refine_job` refines. None if the run has no path yet."""
    now, extent = request.now, request.extent
    sample = last.ground.sample if last and _same_problem(last.request.now, now) else Sample.of(now)
    if request.indices:
        ground = Slice.along(now.network, request.indices, sample)
        ground = last.ground if last and ground.has_heights_of(last.ground) else ground
        path = project_path(ground, path_snapshots(request.snapshots))
    else:
        if last and last.ground.sample is sample and _same_run(last.request, request):
            ground, path = last.ground, last.path
        elif found := best_plane(path_snapshots(request.snapshots), sample):
            ground, path = found
        else:
            return None
        extent = _around_path(path.places, extent)
    yield 0.0
    if last and last.ground is ground and last.extent == extent:
        heights = last.heights
    else:
        heights = yield from _mesh(ground, extent, _side_within(ground, FIRST_MILLISECONDS))
    ball = ground.place_of(now.network)
    loss, gradient = ground.loss_and_gradient(ball)
    true_loss, steps = loss, None
    if not request.indices:
        here = replace(ground, origin=now.network)
        true_loss = float(finish(here.heights(np.zeros((1, 2))))[0])
    if request.rate is not None:
        steps = Descent(ground, ball, "sgd", request.rate)
        for _ in range(STEPS_AHEAD):
            yield 1.0
            steps.step()
    rates = fair_rates(ground, ball, extent.reach) if request.racing else {}
    return Landscape(request, ground, path, extent, heights, ball, loss, gradient, true_loss, steps, rates)


def refine_job(land: Landscape) -> Job[Landscape]:
    """Refines the landscape with a new node between every two."""
    heights = yield from _mesh(land.ground, land.extent, 2 * len(land.heights) - 1, land.heights)
    return replace(land, heights=heights)


def _same_problem(old: Checkpoint, new: Checkpoint) -> bool:
    same_network = old.network.architecture == new.network.architecture
    return same_network and old.data is new.data and old.loss == new.loss


def _same_run(old: Request, new: Request) -> bool:
    same_end = old.snapshots[-1].network is new.snapshots[-1].network
    return not old.indices and same_end and len(old.snapshots) == len(new.snapshots)


def _around_path(places: Floats, asked: Extent) -> Extent:
    """The extent around the path. Zooming in closes in on the path's end, which is the origin."""
    low, high = places.min(axis=0), places.max(axis=0)
    halves = np.diff(Extent((0, 0), 0.5, asked.aspect).spans).ravel()
    reach = 0.7 * float(((high - low) / halves).max())
    return Extent(tuple(((low + high) / 2 * min(asked.reach, 1)).tolist()), reach * asked.reach, asked.aspect)


def _side_within(ground: Slice, milliseconds: float, least: int = 0) -> int:
    axes = len(ground.directions)
    sides = SIDES[axes]
    return max([sides[least], *(side for side in sides if side**axes * ground.milliseconds <= milliseconds)])


def _mesh(ground: Slice, extent: Extent, side: int, coarser: Floats | None = None) -> Job[Floats]:
    places = np.stack(np.meshgrid(*(np.linspace(*span, side) for span in extent.spans)), axis=-1)
    heights = np.full(places.shape[:-1], np.nan)
    if coarser is not None:
        heights[(slice(None, None, 2),) * coarser.ndim] = coarser
    unknown = np.isnan(heights)
    heights[unknown] = yield from ground.heights(places[unknown])
    return heights
