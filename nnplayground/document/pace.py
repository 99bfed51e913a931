"""How fast training runs in the window."""

import math
from dataclasses import dataclass

from nnplayground.state.checkpoint import Checkpoint

FASTEST_WATCHED = 10_000  # steps a second
WATCHING_SECONDS = 15  # a small example's recipe takes about this long
SLOW_EPOCH_ROWS = 2000


@dataclass(frozen=True)
class Pace:
    watched: float  # steps a second; remembered while at full speed
    full_speed: bool = False

    @property
    def steps_per_second(self) -> float:
        return math.inf if self.full_speed else self.watched


def suitable_pace(now: Checkpoint) -> Pace:
    """A default pace: slow enough to watch on small data, full speed for large data or own drawings."""
    rows = len(now.data.rows["train"]) if now.data else 0
    steps = now.settings.epochs * math.ceil(rows / now.settings.batch_rows(rows)) if rows else 1000
    text = now.schema.input.text
    is_brief = text is not None and not text.every_position  # a row for each letter, learned in a second
    seconds = 2 * WATCHING_SECONDS if is_brief else WATCHING_SECONDS  # most happens in its first tenth
    return Pace(
        min(max(steps / seconds, 1), FASTEST_WATCHED),
        (rows >= SLOW_EPOCH_ROWS and not is_brief) or now.schema.drawings,
    )
