"""Keeps a field up to date: at once for a small network, in the background for a large one."""

import math
import time
from collections.abc import Callable

from nnplayground.document.document import Document
from nnplayground.document.worker import Ticket
from nnplayground.engine.network import Network
from nnplayground.explain.boundary import Field, Lattice, field_job, row_cost
from nnplayground.jobs import finish
from nnplayground.ui.panels.boundary.scene import BoundaryScene

INSTANT_COST = 10_000_000  # about a millisecond
QUICK_COST, FINE_COST = 300_000_000, 4_000_000_000
QUICK_SIDES, FINE_SIDES = (24, 44), (24, 128)
CURVE_NODES = 181  # its 180 steps can be thinned evenly to a half, a third, a quarter or a fifth
MOST_VALUES = 200_000  # in one field: they are turned into colours on the GUI thread
REST = 1.5  # jobs get a quarter of the worker, so resting this many times as long leaves them a tenth


class FieldFeed:
    """While the weights move it delivers a coarse field, and a fine one when they stand still."""

    def __init__(self, document: Document, deliver: Callable[[Field], object]) -> None:
        self._document, self._deliver = document, deliver
        self._scene: BoundaryScene | None = None
        self._ticket: Ticket | None = None
        self._shown: tuple[Network, Lattice] | None = None
        self._refining = False
        self._rested_at = 0.0

    def start(self, scene: BoundaryScene) -> None:
        """For a new plane, data or architecture."""
        self.stop()
        now, self._scene = self._document.checkpoint, scene
        cost = row_cost(now.network)
        fitting = MOST_VALUES // now.network.output_count
        sides = (
            max(low, min(high, math.isqrt(min(most // cost, fitting))))
            for most, (low, high) in ((QUICK_COST, QUICK_SIDES), (FINE_COST, FINE_SIDES))
        )
        self._quick, self._fine = (
            Lattice(now, scene.plane, CURVE_NODES if scene.flat else side) for side in sides
        )
        if self._fine.side == self._quick.side:
            self._fine = self._quick
        self._instant = cost * (len(self._quick) + len(scene.points)) <= INSTANT_COST

    def stop(self) -> None:
        if self._ticket is not None:
            self._ticket.cancel()
        self._scene = self._ticket = self._shown = None
        self._rested_at = 0.0

    def catch_up(self) -> None:
        document, scene = self._document, self._scene
        if scene is None:
            return
        now, began = document.checkpoint, time.perf_counter()
        stale = self._shown is None or self._shown[0] is not now.network
        if self._ticket is not None and self._ticket.active:
            if not (stale and self._refining):
                return
            self._ticket.cancel()
        if stale and self._instant:
            self._shown, stale = (now.network, self._quick), False
            self._deliver(finish(field_job(now, self._quick, scene.points, scene.output)))
        if stale:
            if document.running and document.pace > 30 and began < self._rested_at:
                return
        elif document.running or self._shown == (now.network, self._fine):
            return
        lattice, self._refining = (self._quick if stale else self._fine), not stale

        def done(field: Field) -> None:
            ended = time.perf_counter()
            self._shown, self._rested_at = (now.network, lattice), ended + stale * REST * (ended - began)
            self._deliver(field)
            self.catch_up()

        self._ticket = document.submit(field_job(now, lattice, scene.points, scene.output), done)
