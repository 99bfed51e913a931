"""The schema of a text."""

from nnplayground.data.specs.inputs import Letters, TextWindow
from nnplayground.data.specs.outputs import NextLetter
from nnplayground.data.specs.schema import Schema

__all__ = ["Letters", "NextLetter", "TextWindow", "text_schema"]


def text_schema(spec: TextWindow) -> Schema:
    places = range(spec.window - spec.predictions + 2, spec.window + 2)
    return Schema(spec, NextLetter(tuple(f"letter {each}" for each in places), spec.names))
