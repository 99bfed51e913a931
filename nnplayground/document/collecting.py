"""Putting the image on the canvas into one of the user's own classes."""

from collections.abc import Callable, Sequence

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.images import drawings
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.project.own_drawings import with_collection
from nnplayground.state.checkpoint import Checkpoint


def edit_collection(document: Document, label: str, change: Callable[[PreparedData], PreparedData]) -> bool:
    def edit(now: Checkpoint) -> Checkpoint:
        if now.data is None or not now.data.schema.drawings:
            raise PlaygroundError(tr("The data has changed meanwhile, and is no collection of drawings."))
        return with_collection(now, change(now.data))

    return document.edit(label, edit)


def put_in_class(document: Document, label: int) -> None:
    """Adds the canvas's drawing to a class, or moves a stored one there, and clears the canvas."""
    shown = document.view.probe
    if shown is None:
        document.notify(tr("Draw on the canvas first, then add the drawing to its class."))
    elif shown.stored_row is not None:
        move_to_class(document, [shown.stored_row], label)
    else:

        def added(data: PreparedData) -> PreparedData:
            more = drawings.with_drawings(data, shown.row[None], np.array([label]))
            if more is data:
                raise PlaygroundError(tr("This drawing is in the collection already."))
            return more

        document.view.set_probe(None)
        edit_collection(document, tr("Add drawing"), added)


def move_to_class(document: Document, rows: Sequence[int], label: int) -> None:
    def moved(data: PreparedData) -> PreparedData:
        is_there = data.dataset.has_class(label)[list(rows)].all()
        return data if is_there else drawings.relabelled(data, rows, label)

    edit_collection(document, tr("Relabel drawing"), moved)
