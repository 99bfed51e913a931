"""Small changes to the data, made while the run goes on: by a slider, a field or the brush."""

from collections.abc import Callable
from dataclasses import replace

from nnplayground.base.i18n import tr
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.editing import edits
from nnplayground.explain.evaluation.leaks import leak_warning
from nnplayground.project.recipes import needs_new_network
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
            _warn_of_leak(document, before)


def switch_data(document: Document, change: edits.Edit) -> None:
    """Makes an edit that brings other data, and says if that cost the network or spoils the test."""
    before = document.checkpoint
    if not document.edit(tr("Change data"), change):
        return
    data = document.checkpoint.require_data()
    if needs_new_network(before.schema, data.schema):
        text = tr("No layer suits both kinds of data, so this is a new network for “{name}”.")
        document.notify(text.format(name=data.dataset.title), tr("Undo"), document.undo)
    elif data.schema.input.text:
        _warn_of_leak(document, before)


def _warn_of_leak(document: Document, before: Checkpoint) -> None:
    if warning := leak_warning(before, document.checkpoint):
        document.notify(warning, tr("Reset"), document.reset)


def _same(one: PreparedData, other: PreparedData) -> bool:
    return all(
        getattr(one, name) == getattr(other, name) for name in ("dataset", "split", "extras", "own", "scaled")
    )
