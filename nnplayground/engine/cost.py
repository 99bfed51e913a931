"""How much work a forward pass is. Views size their samples by it, so the same on any computer."""

from nnplayground.engine.architecture import Architecture

COST_PER_MILLISECOND = 10_000_000  # on an ordinary laptop


def row_cost(architecture: Architecture) -> int:
    """The work of one row, in multiplications. An activation or a scaled input costs many of them."""
    units = sum(shape.units for shape in architecture.shapes)
    return architecture.products + 25 * units + 100 * architecture.shapes[0].units


def rows_within(architecture: Architecture, milliseconds: float) -> int:
    """How many rows pass forward in about that time."""
    return int(milliseconds * COST_PER_MILLISECOND) // row_cost(architecture)
