"""The kinds of layer. Each has a module with its mathematics (a `Connection`) and its record (a `Kind`)."""

from nnplayground.engine.layers.connection import PADDING, Buffers, Connection
from nnplayground.engine.layers.fully_connected import Dense
from nnplayground.engine.layers.kind import Kind, LayerKind
from nnplayground.engine.layers.layer import (
    HIDDEN_KINDS,
    KINDS,
    Layer,
    average_pool,
    convolution,
    dense,
    image_input,
    inputs,
    local,
    max_pool,
    of_kind,
)
from nnplayground.engine.layers.pooling import Pool
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.sliding_window import Windowed

__all__ = [
    "HIDDEN_KINDS",
    "KINDS",
    "PADDING",
    "Buffers",
    "Connection",
    "Dense",
    "Kind",
    "Layer",
    "LayerKind",
    "Pool",
    "Shape",
    "Windowed",
    "average_pool",
    "convolution",
    "dense",
    "image_input",
    "inputs",
    "local",
    "max_pool",
    "of_kind",
]
