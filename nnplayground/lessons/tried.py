"""What the user has done with the map, the landscape, fooling, seeds and the threshold, for lessons."""

from dataclasses import dataclass

from nnplayground.explain.evaluation.roc import OWN_THRESHOLD


@dataclass(frozen=True)
class Tried:
    map_dragged: bool = False
    fooled_by: float | None = None  # the size of the last change that fooled the network
    favourite_shown: bool = False
    landscape_mode: str | None = None  # "one", "two", "run" or "race", once the landscape has been shown
    ball_moved: bool = False  # weights were set in the landscape
    race_winner: str | None = None  # the optimizer that won the last race, or "" if none did
    stuck_runs: int | None = None  # the last time that many seeds were trained to the end
    took_seed: bool = False
    chose_test: bool = False  # Mistakes is set to the test rows
    lines_written: int = 0  # by Write; the next three are about the last of them
    written_after: str | None = None  # the start that it was given
    written_at: float | None = None  # the temperature
    written_new: bool = False  # it is not in the training text
    threshold: float = OWN_THRESHOLD
