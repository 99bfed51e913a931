"""The kinds of layer. Each has a module with its mathematics (a `Connection`) and its record (a `Kind`)."""

from nnplayground.engine.layers.connection import PADDING, Buffers, Connection, Heads, Window
from nnplayground.engine.layers.fully_connected import Dense
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.layer import (
    HIDDEN_KINDS,
    KINDS,
    LETTER_KINDS,
    SKIP_KINDS,
    Layer,
    LayerKind,
    Skip,
    SkipKind,
    attention,
    average_pool,
    convolution,
    dense,
    embedding,
    image_input,
    inputs,
    layer_norm,
    letter_input,
    local,
    max_pool,
    of_kind,
    one_hot,
    per_position,
    position,
)
from nnplayground.engine.layers.parameter import Parameter
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.sliding_window import Windowed
from nnplayground.engine.layers.weighted_sum import WeightedSum

__all__ = [
    "HIDDEN_KINDS",
    "KINDS",
    "LETTER_KINDS",
    "PADDING",
    "SKIP_KINDS",
    "Buffers",
    "Connection",
    "Dense",
    "Heads",
    "Kind",
    "Layer",
    "LayerKind",
    "Parameter",
    "Shape",
    "Skip",
    "SkipKind",
    "WeightedSum",
    "Window",
    "Windowed",
    "attention",
    "average_pool",
    "convolution",
    "dense",
    "embedding",
    "image_input",
    "inputs",
    "layer_norm",
    "letter_input",
    "local",
    "max_pool",
    "of_kind",
    "one_hot",
    "per_position",
    "position",
]
