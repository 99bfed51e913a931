"""The shape of a layer's signal."""

from typing import NamedTuple, TypeVar

from nnplayground.engine.arrays import Array, Indices

Units = TypeVar("Units", int, Indices)


class Shape(NamedTuple):
    """The shape of a layer's signal.

    `channels` maps of `height` × `width`. A row of plain neurons is that many maps of 1 × 1,
    and a sequence is 1 high.

    Units are numbered (row·width + column)·channels + channel.
    """

    height: int
    width: int
    channels: int

    @property
    def positions(self) -> int:
        return self.height * self.width

    @property
    def units(self) -> int:
        return self.positions * self.channels

    @property
    def is_map(self) -> bool:
        return self.positions > 1

    @property
    def is_sequence(self) -> bool:
        return self.height == 1 and self.width > 1

    @property
    def middle_unit(self) -> int:
        """The unit in the middle of the first map."""
        return self.unit_at(self.height // 2, self.width // 2)

    @property
    def map_size(self) -> str:
        """The height and width as text, such as 16×16."""
        return f"{self.height}×{self.width}"

    @property
    def outline(self) -> str:
        """The shape as text, such as 12 or 4×8×8."""
        return f"{self.channels}×{self.map_size}" if self.is_map else str(self.channels)

    def unit_at(self, row: int, column: int, channel: int = 0) -> int:
        return (row * self.width + column) * self.channels + channel

    def locate(self, unit: Units) -> tuple[Units, Units, Units]:
        """The unit's row, column and channel."""
        position = unit // self.channels
        return position // self.width, position % self.width, unit % self.channels

    def indices(self, unit: int) -> tuple[int, ...]:
        """The unit's indices in a formula: its position and channel in a sequence, or else its number."""
        return divmod(unit, self.channels) if self.is_sequence and self.channels > 1 else (unit,)

    def as_maps(self, signal: Array) -> Array:
        """A view of (rows, units) as (rows, height, width, channels)."""
        return signal.reshape(len(signal), *self)

    def by_position(self, signal: Array) -> Array:
        """A view of (rows, units) as (rows·positions, channels)."""
        return signal.reshape(-1, self.channels)
