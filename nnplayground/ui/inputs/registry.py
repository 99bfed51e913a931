"""What each kind of input brings to the window. Its modules are imported when they are first needed."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from PySide6.QtGui import QPainter

from nnplayground.base.i18n import N_
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Input, InputKind


@dataclass(frozen=True)
class Editor:
    """The panel in which the current input is made or chosen. Its companion shows the answer."""

    name: str  # as lessons know it
    title: str
    source: str  # module:class within `ui`
    area: Literal["input", "answer"] = "input"


@dataclass(frozen=True)
class InputViews:
    editor: Editor
    thumbnail: str  # module:function within `ui`, which paints a data set on a tile; see `tiles.py`


CANVAS = Editor("canvas", N_("Canvas"), "inputs.drawing.panel:CanvasPanel")
PICTURE = Editor("picture", N_("Picture"), "inputs.picture.panel:PicturePanel")
ROW = Editor("row", N_("Row"), "inputs.row.panel:RowPanel")
WINDOW = Editor("window", N_("Window"), "inputs.series.panel:WindowPanel")
TEXT = Editor("text", N_("Text"), "inputs.text.panel:TextPanel")
SEQUENCE = Editor("sequence", N_("Sequence"), "inputs.sequence.panel:SequencePanel")
BOUNDARY = Editor("boundary", N_("Boundary"), "inputs.points.panel:BoundaryPanel", "answer")

INPUTS: dict[InputKind, InputViews] = {
    "drawing": InputViews(CANVAS, "inputs.picture.thumbnail:paint_pictures"),
    "picture": InputViews(PICTURE, "inputs.picture.thumbnail:paint_pictures"),
    "numbers": InputViews(ROW, "inputs.row.thumbnail:paint_rows"),
    "table": InputViews(ROW, "inputs.row.thumbnail:paint_rows"),
    "series": InputViews(WINDOW, "inputs.series.thumbnail:paint_series"),
    "text": InputViews(TEXT, "inputs.text.thumbnail:paint_text"),
    "sequence": InputViews(SEQUENCE, "inputs.sequence.thumbnail:paint_sequences"),
    "points": InputViews(BOUNDARY, "inputs.points.thumbnail:paint_points"),
    "gate": InputViews(BOUNDARY, "inputs.points.thumbnail:paint_gate"),
}
EDITORS = tuple(dict.fromkeys(views.editor for views in INPUTS.values()))


def editor_for(spec: Input) -> Editor:
    return INPUTS[spec.kind].editor


def paint_thumbnail(painter: QPainter, dataset: Dataset) -> None:
    resolve_name(f"nnplayground.ui.{INPUTS[dataset.schema.input.kind].thumbnail}")(painter, dataset)
