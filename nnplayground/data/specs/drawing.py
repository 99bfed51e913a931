"""Drawings: ink on paper, at the canvas's size."""

from dataclasses import dataclass

from nnplayground.base.i18n import N_
from nnplayground.data.specs.inputs import Picture
from nnplayground.data.specs.outputs import Classes
from nnplayground.data.specs.schema import Schema

IMAGE_SIDE = 16
PIXELS = IMAGE_SIDE * IMAGE_SIDE
PAPER = -1.0  # and ink is 1


@dataclass(frozen=True, kw_only=True)
class Drawing(Picture):
    """A square picture of ink. `pixel_range` is paper and ink in the file that it came from.

    Only an imported network has another size than the usual one, or three equal channels.
    """

    height: int = IMAGE_SIDE
    width: int = IMAGE_SIDE

    kind = "drawing"
    can_be_drawn = True


DRAWING = Drawing()


def drawing_schema(classes: tuple[str, ...] = tuple("0123456789")) -> Schema:
    return Schema(DRAWING, Classes((N_("digit"),), classes))
