"""The tooltip and the cursor of each control in the diagram."""

from PySide6.QtCore import Qt

from nnplayground.base.i18n import N_
from nnplayground.ui.diagram.layout import Control

Cursor = Qt.CursorShape
CONTROLS: dict[Control, tuple[str, Cursor]] = {
    "title": (
        N_("Drag sideways to reorder, or off the diagram to remove. Right-click for more."),
        Cursor.OpenHandCursor,
    ),
    "port": (N_("Drag to a later layer to add a skip connection."), Cursor.CrossCursor),
    "minus": (N_("Remove the neuron that is missed least."), Cursor.PointingHandCursor),
    "plus": (N_("Add a neuron. Nothing changes until it learns."), Cursor.PointingHandCursor),
    "size": (N_("Click to type the size."), Cursor.IBeamCursor),
    "earlier": (
        N_("Magnify the ones before, or the most active. You can also scroll, or click one in the grid."),
        Cursor.PointingHandCursor,
    ),
    "later": (
        N_("Magnify the next ones. You can also scroll, or click one in the grid."),
        Cursor.PointingHandCursor,
    ),
    "handle": (N_("Drag down for more neurons, up for fewer."), Cursor.SizeVerCursor),
    "settings": (N_("The activation function and the layer's other settings."), Cursor.PointingHandCursor),
    "bias": (
        N_(
            "Always 1. Its links carry the biases of this layer. Click to select one, "
            "or drag it off the diagram to remove them."
        ),
        Cursor.PointingHandCursor,
    ),
    "block": (
        N_("Drag the block sideways to reorder, or off the diagram to remove it."),
        Cursor.OpenHandCursor,
    ),
    "heads": (
        N_("Show the attention of all heads, or of one. Each head has a colour."),
        Cursor.PointingHandCursor,
    ),
    "grid": (N_("Show all the attention of this layer as a grid of numbers."), Cursor.PointingHandCursor),
}
RESIZING = {  # by `size_setting`, in place of the tips above
    ("heads", "plus"): N_("Add a head. Nothing changes until it learns."),
    ("heads", "minus"): N_("Remove the last head."),
    ("heads", "size"): N_("Click to type the number of heads."),
    ("window", "plus"): N_("Look one letter further back."),
    ("window", "minus"): N_("Look one letter less far back."),
    ("window", "size"): N_("The window: how many letters the network sees. Click to type it."),
}
FIXED_LAYER = N_("This layer stays in its place. Right-click for what can be changed.")
MAGNIFIED = N_(
    "Only a few of this layer are shown large. The most active are those that respond most to this input."
)
NO_BIASES = N_("This layer has no biases. Click to add them.")
DISMISS = N_("Hide these captions. The View menu brings them back.")
