"""The record that describes a kind of layer or of skip connection."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nnplayground.engine.layers.connection import Connection

NEURONS = ("neurons", "activation", "biases")
WINDOW = ("kernel", "stride", "padding")


@dataclass(frozen=True, eq=False)
class Kind:
    """The description of a kind of layer, read by the menus, palette, glossary and project file."""

    name: str  # in saved files
    title: str
    connection: type[Connection] | None  # the mathematics; nothing feeds the input
    layer_name: str = ""  # of a hidden layer of this kind, with its {number}
    settings: tuple[str, ...] = ()  # the fields of `LayerSettings` that users may set
    defaults: Mapping[str, Any] = field(default_factory=dict)  # their values in a new layer
    least_maps: int = 0  # a new layer has as many maps as its source, and at least these; 0 for plain neurons
    piece: str = ""  # its short name in the palette
    icon: str = "layers-outline"
    tip: str = ""
    words: str = ""  # for the glossary: the ways it is written, parted by commas. By default its title
    meaning: str = ""  # for the glossary: one sentence. By default its tip
