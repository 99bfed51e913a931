"""The scores of the weights on screen."""

from collections.abc import Callable
from functools import partial

from nnplayground.base.jobs import Job, finish
from nnplayground.document.budget import Budget, Throttle
from nnplayground.document.worker import Ticket
from nnplayground.engine.cost import rows_within
from nnplayground.project.run import measure
from nnplayground.state.checkpoint import Checkpoint, Curve, Point, Scores

READABLE_SECONDS = 0.09  # digits that change faster than this cannot be read anyway


class Scoring:
    """Keeps the scores of the weights on screen up to date.

    A small network is measured on the spot, and a large one on the worker unless it is training fast.
    """

    def __init__(
        self,
        budget: Budget,
        submit: Callable[[Job[Scores], Callable[[Scores], object]], Ticket],
        announce: Callable[[], object],
    ) -> None:
        self.scores: Scores = {}
        self.are_current = False  # if not, they belong to earlier weights of the run
        self.measured_at = 0.0  # the epochs of those weights
        self.borrowed_from: Point | None = None  # that point, while training is too fast to measure anew
        self._submit, self._announce = submit, announce
        self._throttle = Throttle(budget, self._catch_up, READABLE_SECONDS)
        self._ticket: Ticket | None = None
        self._curve: Curve | None = None  # of the checkpoint that was last measured
        self._subject: tuple[Checkpoint, bool]

    def measure(self, now: Checkpoint, racing: bool) -> None:
        self._throttle.cancel()
        if self._ticket:
            self._ticket.cancel()
        last = now.curve.points[-1] if now.curve.points else None
        if racing or now.curve is not self._curve:  # or else the last measurement is the newer one
            self.scores, self.measured_at = (last.scores, last.epochs) if last else ({}, 0.0)
        self._curve, self.are_current, self.borrowed_from = now.curve, False, None
        if now.data is None:
            return
        job = measure(now.network, now.data, now.loss)
        if len(now.data.dataset) <= rows_within(now.network.architecture, 1):
            self.scores, self.measured_at, self.are_current = finish(job), now.epochs, True
        elif not racing:
            self._ticket = self._submit(job, partial(self._measured, now.epochs))
        else:
            self.borrowed_from = last

    def measure_soon(self, now: Checkpoint, racing: bool) -> None:
        """Asks for new scores when the time budget allows, for a frame of training."""
        self._subject, self.are_current = (now, racing), False
        self._throttle.request()

    def _catch_up(self) -> None:
        self.measure(*self._subject)
        self._announce()

    def _measured(self, epochs: float, scores: Scores) -> None:
        self.measured_at = epochs
        self.scores, self.are_current = scores, self._throttle not in self._throttle.budget.waiting
        self._announce()
