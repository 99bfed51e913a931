"""The one time budget for costly views while the network trains.

Views of the current input refresh with every frame. Any other asks a `Throttle`, and after each refresh
it rests in proportion to what that cost, so that all of them together stay within the budget.
"""

import math
import time
from collections.abc import Callable

from nnplayground.document.events import Event

SHARE_AT_FULL_SPEED = 0.05  # of the time
SHARE_AT_A_PACE = 0.15
SHARE_AT_A_SLOW_PACE = 0.4  # when most frames have no new weights to show
LONGEST_REST = 2.0  # seconds; no view stands still for longer, unless it asks to


class Throttle:
    def __init__(self, budget: "Budget", refresh: Callable[[], object], least_rest: float = 0.0) -> None:
        self.budget, self.refresh, self.least_rest = budget, refresh, least_rest
        self.due_at = 0.0

    def request(self) -> None:
        """Refresh at once while paused, and otherwise when the budget allows."""
        if self.budget.share is None:
            self.cancel()
            self.refresh()
        else:
            self.budget.waiting[self] = None

    def cancel(self) -> None:
        self.budget.waiting.pop(self, None)


class Budget:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.share: float | None = None  # None while paused, when nothing is throttled
        self._began_at = -math.inf  # when training was last started
        self.waiting: dict[Throttle, None] = {}
        self.served: Event[None] = Event()  # after each frame's refreshes
        self._clock = clock
        self._charged_at: dict[Throttle, float] = {}
        self._served: tuple[Throttle, float] | None = None  # in this frame, and the seconds that took
        self._usual_painting = 0.0

    def set_share(self, share: float | None) -> None:
        if self.share is None:
            self._began_at = self._clock()
        self.share = share

    def serve(self) -> None:
        """Refreshes the waiting views, once a frame.

        In training only the longest overdue view refreshes, which keeps frames even.
        """
        began = self._clock()
        queue = sorted(self.waiting, key=lambda throttle: throttle.due_at)
        if self.share is None:
            for throttle in queue:
                throttle.request()
        elif queue and queue[0].due_at <= began:
            queue[0].cancel()
            queue[0].refresh()
            self._served = queue[0], self._clock() - began
        self.served.emit(None)

    def painted(self, seconds: float) -> None:
        """Records a frame's painting time. Any beyond the usual is charged to the view refreshed in it."""
        served, self._served = self._served, None
        if served is None:
            self._usual_painting += 0.2 * (seconds - self._usual_painting)
        else:
            self.charge(served[0], served[1] + max(seconds - self._usual_painting, 0.0))

    def charge(self, throttle: Throttle, seconds: float) -> None:
        now = self._charged_at[throttle] = self._clock()
        self._charged_at = {each: at for each, at in self._charged_at.items() if now - at <= LONGEST_REST}
        longest = min(now - self._began_at, LONGEST_REST)  # a run changes fastest at its beginning
        rest = min(seconds * len(self._charged_at) / (self.share or 1.0), longest)
        throttle.due_at = max(throttle.due_at, now + max(rest, throttle.least_rest))
