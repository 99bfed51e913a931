"""What the user has done with the map and with fooling, for lessons to check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tried:
    map_dragged: bool = False
    fooled_by: float | None = None  # the size of the last change that fooled the network
    wish_shown: bool = False
