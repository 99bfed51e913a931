"""What goes into a network and what comes out of it, each described once.

Other code asks a description what can be done with it, and does not test its kind.
"""

from nnplayground.data.specs.drawing import DRAWING, Drawing, drawing_schema
from nnplayground.data.specs.inputs import (
    Feature,
    Input,
    InputKind,
    Letters,
    LetterSequence,
    NumberFormat,
    Numbers,
    Picture,
    Points,
    Series,
    Table,
    TextWindow,
    TruthTable,
)
from nnplayground.data.specs.outputs import (
    Classes,
    LabelType,
    NextLetter,
    Output,
    Reconstruction,
    Task,
    Values,
)
from nnplayground.data.specs.scaling import Scaling
from nnplayground.data.specs.schema import Schema, text_schema

__all__ = [
    "DRAWING",
    "Classes",
    "Drawing",
    "Feature",
    "Input",
    "InputKind",
    "LabelType",
    "LetterSequence",
    "Letters",
    "NextLetter",
    "NumberFormat",
    "Numbers",
    "Output",
    "Picture",
    "Points",
    "Reconstruction",
    "Scaling",
    "Schema",
    "Series",
    "Table",
    "Task",
    "TextWindow",
    "TruthTable",
    "Values",
    "drawing_schema",
    "text_schema",
]
