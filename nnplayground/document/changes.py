"""What the document tells its views."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from nnplayground.state.checkpoint import Checkpoint


class Change(Flag):
    NONE = 0
    WEIGHTS = auto()  # comes with every change of ARCHITECTURE or DATA too
    ARCHITECTURE = auto()
    DATA = auto()
    SETTINGS = auto()
    CURVE = auto()
    SCORES = auto()
    RUNNING = auto()  # started, paused, or the pace
    PROJECT = auto()  # title, file, unsaved state, undo steps, pins
    OPENED = auto()  # a different project altogether
    PROBE = auto()
    SELECTION = auto()
    HOVER = auto()
    DISPLAY = auto()  # display options, and the worked step's emphasis
    THEME = auto()
    RECALLED = auto()  # by undo, redo or rewinding, so nothing in it is new
    ASIDE = auto()  # what is kept beside the project: the lesson's page, or typed cells
    ALL = (1 << 16) - 1


# What arrives with every frame of training.
LIVE = Change.WEIGHTS | Change.CURVE | Change.SCORES


@dataclass(frozen=True)
class Notice:
    """A refusal or a piece of advice, shown in place."""

    text: str
    problem: bool = False
    fix_label: str = ""
    fix: Callable[[], object] | None = None
    passing: bool = False  # it goes by itself although it has a button
    other_label: str = ""  # of a second, quieter button
    other: Callable[[], object] | None = None


def changes_between(old: Checkpoint, new: Checkpoint) -> Change:
    found = Change.NONE
    if new.network is not old.network:
        found |= Change.WEIGHTS
    before, after = old.network.architecture, new.network.architecture
    if after is not before and after != before:
        found |= Change.ARCHITECTURE
    if new.data is not old.data:
        found |= Change.DATA | Change.WEIGHTS
    if new.settings is not old.settings:
        found |= Change.SETTINGS
    if new.curve is not old.curve:
        found |= Change.CURVE
    return found
