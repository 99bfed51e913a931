"""Keeps a field up to date: at once for a small network, in the background for a large one."""

import math
from collections.abc import Callable

from nnplayground.base.jobs import Job, finish
from nnplayground.document.document import Document
from nnplayground.document.throttled_job import ThrottledJob
from nnplayground.engine.cost import rows_within
from nnplayground.engine.network import Network
from nnplayground.explain.input_space.boundary import Field, Lattice, field_job
from nnplayground.ui.inputs.points.scene import BoundaryScene

QUICK_MILLISECONDS, FINE_MILLISECONDS = 30, 400
QUICK_SIDES, FINE_SIDES = (24, 44), (24, 128)
CURVE_NODES = 181  # its 180 steps can be thinned evenly to a half, a third, a quarter or a fifth
MOST_VALUES = 200_000  # in one field: they are turned into colours on the GUI thread


class FieldFeed:
    """Computes the answer over the plane: coarsely while the weights move, and finely once they stop."""

    def __init__(self, document: Document, deliver: Callable[[Field], object]) -> None:
        self._document, self._deliver = document, deliver
        self._scene: BoundaryScene | None = None
        self._asked_for: Network | None = None
        self._coarse = ThrottledJob(document, lambda: self._job(self._quick), self._show_coarse)
        self._refined = ThrottledJob(document, lambda: self._job(self._fine), deliver)
        self._may_refine = False

    def start(self, scene: BoundaryScene) -> None:
        """Starts over, for a new plane, data or architecture."""
        self.stop()
        now, self._scene = self._document.checkpoint, scene
        architecture, fitting = now.network.architecture, MOST_VALUES // now.network.output_count
        sides = (
            max(low, min(high, math.isqrt(min(rows_within(architecture, milliseconds), fitting))))
            for milliseconds, (low, high) in (
                (QUICK_MILLISECONDS, QUICK_SIDES),
                (FINE_MILLISECONDS, FINE_SIDES),
            )
        )
        self._quick, self._fine = (
            Lattice(now, scene.plane, CURVE_NODES if scene.flat else side) for side in sides
        )
        self._instant = len(self._quick) + len(scene.points) <= rows_within(architecture, 1)

    def stop(self) -> None:
        self._coarse.cancel()
        self._refined.cancel()
        self._scene = self._asked_for = None
        self._may_refine = False

    def catch_up(self) -> None:
        network, first = self._document.network, self._asked_for is None
        if self._scene is None:
            return
        if network is self._asked_for:
            self._refine()
        elif (job := self._job(self._quick)) is not None:
            self._asked_for, self._may_refine = network, False
            self._refined.cancel()
            self._show_coarse(finish(job)) if self._instant else self._coarse.ask(urgent=first)

    def _job(self, lattice: Lattice) -> Job[Field] | None:
        now, scene = self._document.checkpoint, self._scene
        return None if scene is None else field_job(now, lattice, scene.points, scene.output)

    def _show_coarse(self, field: Field) -> None:
        self._deliver(field)
        self._may_refine = self._fine.side > self._quick.side and not self._coarse.is_pending
        self._refine()

    def _refine(self) -> None:
        if self._may_refine and not self._document.running:
            self._may_refine = False
            self._refined.restart()
