"""The list of acts, and the keys and texts that they choose from."""

from PySide6.QtCore import Qt

Key = Qt.Key
SHIFT = Qt.KeyboardModifier.ShiftModifier
KEYS = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Plus, Key.Key_Minus, Key.Key_L]
KEYS += [
    Key.Key_Delete,
    Key.Key_Space,
    Key.Key_Comma,
    Key.Key_Return,
    Key.Key_Escape,
    Key.Key_Home,
    Key.Key_End,
]
TYPED = ["0", "1", "3", "10", "40", "0,5", "1/3", "-2", "1e-3", "1e30", "99999999", "", "nan", "<b>x</b>"]
ACTS = {}


def act(weight):
    """Makes a method one of the random user's acts, chosen as often as its weight says."""

    def enter(method):
        ACTS[method] = weight
        return method

    return enter
