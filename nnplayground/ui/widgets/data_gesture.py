"""Small changes to the data, made while the run goes on: by a slider, a field or the brush."""

from collections.abc import Callable
from dataclasses import replace

from nnplayground.base.i18n import tr
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.editing import edits
from nnplayground.explain.evaluation.leaks import leak_warning
from nnplayground.state.checkpoint import Checkpoint


class DataGesture:
    """A run of changes to the data: all up to `finish` are one undo step and one mark on the curves."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._before: Checkpoint | None = None

    def change(self, label: str, change: Callable[[PreparedData], PreparedData]) -> bool:
        def edit(now: Checkpoint) -> Checkpoint:
            data = now.data and change(now.data)
            if data is None or now.data is None or _same(data, now.data):
                return now
            changed = edits.with_data(now, data, keep_run=True)
            if self._before is None:
                self._before = now
            elif now.progress.step:
                return replace(changed, curve=now.curve)
            return changed

        return self._document.edit(label, edit, gesture=self)

    def finish(self) -> None:
        document, before, self._before = self._document, self._before, None
        document.end_gesture()
        if before is not None:
            warn_of_leak(document, before)


def warn_of_leak(document: Document, before: Checkpoint) -> None:
    if warning := leak_warning(before, document.checkpoint):
        document.notify(warning, tr("Reset"), document.reset)


def _same(one: PreparedData, other: PreparedData) -> bool:
    return all(
        getattr(one, name) == getattr(other, name) for name in ("dataset", "split", "extras", "own", "scaled")
    )
