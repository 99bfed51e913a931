"""The scaling that an imported network brings with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scaling:
    """The network takes (x − centre) / spread, where x is in the units of its source, whatever its data is.

    Each tuple has one number for each column, or one for all.
    """

    centre: tuple[float, ...] = (0.0,)
    spread: tuple[float, ...] = (1.0,)
    fill: tuple[float, ...] = ()  # for a missing value; if empty, the centre
    target_centre: tuple[float, ...] = (0.0,)
    target_spread: tuple[float, ...] = (1.0,)
    extras: tuple[str, ...] = ()  # names of extra inputs, until there is data to say so
    planar: bool = False  # the source lists a picture channel by channel
