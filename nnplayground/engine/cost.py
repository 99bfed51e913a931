"""How much work a forward pass is. Views size their samples by it, so the same on any computer."""

from nnplayground.engine.architecture import Architecture

COST_PER_MILLISECOND = 10_000_000  # on an ordinary laptop
LONGEST_PASS = 15  # milliseconds, for a sample that a frame waits for
CACHED_UNITS = 100_000  # the signals of more do not fit in the processor's cache


def row_cost(architecture: Architecture) -> int:
    """The work of one row, in multiplications. An activation or a scaled input costs many of them."""
    units = sum(shape.units for shape in architecture.shapes)
    in_fresh_memory = max(units - CACHED_UNITS, 0)
    return architecture.products + 25 * units + 100 * (architecture.shapes[0].units + in_fresh_memory)


def rows_within(architecture: Architecture, milliseconds: float) -> int:
    """How many rows pass forward in about that time."""
    return int(milliseconds * COST_PER_MILLISECOND) // row_cost(architecture)


def sample_rows(architecture: Architecture, fewest: int, most: int, milliseconds: float = 1) -> int:
    """How many rows pass in that time, up to `most`. Only a huge network gets fewer than `fewest`."""
    wanted = min(max(rows_within(architecture, milliseconds), fewest), most)
    return max(1, min(wanted, rows_within(architecture, LONGEST_PASS)))
