"""The canvas's earlier drawings, and their place among the document's edits."""

from collections import deque
from collections.abc import MutableSequence
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from nnplayground.document.document import Document
from nnplayground.ui.inputs.drawing.strokes import Strokes

UNDO_DEPTH = 200


class _Step(NamedTuple):
    strokes: Strokes
    edits: float  # how many edits had been made by then


class StrokeHistory(QObject):
    """The undo stack of the strokes, which are no part of the project. Undo takes from the newer stack."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.earlier: deque[_Step] = deque(maxlen=UNDO_DEPTH)
        self.later: list[_Step] = []

    @property
    def undoes_next(self) -> bool:
        """Whether the drawing has changed since the last edit."""
        return bool(self.earlier) and (self.earlier[-1].edits >= self._edits or not self._document.undo_label)

    @property
    def redoes_next(self) -> bool:
        return bool(self.later) and (self.later[-1].edits <= self._edits or not self._document.redo_label)

    def record(self, before: Strokes) -> None:
        self.earlier.append(_Step(before, self._edits))
        self.later.clear()
        self.changed.emit()

    def forget(self) -> None:
        self.earlier.clear()
        self.later.clear()
        self.changed.emit()

    def undo(self, now: Strokes) -> Strokes:
        return self._swap(now, self.earlier, self.later)

    def redo(self, now: Strokes) -> Strokes:
        return self._swap(now, self.later, self.earlier)

    @property
    def _edits(self) -> float:
        """How many edits the project could undo. Rewinding is undone first, so it counts as half of one."""
        history = self._document.history
        return len(history.undo_steps) + history.merged_steps + bool(self._document.rewound_from) / 2

    def _swap(
        self, now: Strokes, source: MutableSequence[_Step], destination: MutableSequence[_Step]
    ) -> Strokes:
        strokes = source.pop().strokes
        destination.append(_Step(now, self._edits))
        self.changed.emit()
        return strokes
