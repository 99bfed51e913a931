"""Pinning the present run, from wherever it is offered."""

from itertools import count

from nnplayground.base.i18n import N_, tr
from nnplayground.document.document import Document
from nnplayground.project.run import measure
from nnplayground.state.checkpoint import Pin, Scores, why_no_drawings
from nnplayground.ui.widgets.controls import IconButton

PIN_TIP = N_("Keep this run, weights and curves, to compare others with it or to come back to it.")


def pin_button(document: Document) -> IconButton:
    made = IconButton("pin-outline", tr("Pin"), tr(PIN_TIP), lambda: pin_present(document), named=True)
    made.setObjectName("pinButton")
    return made


def pin_present(document: Document) -> None:
    now, history = document.checkpoint, document.history
    if now.data is None or not len(now.data.rows["train"]):
        document.notify(
            why_no_drawings(now.data)
            if now.data is not None and now.data.schema.drawings
            else tr("There is no run to pin yet. Paint some points first.")
        )
        return

    def add(scores: Scores) -> None:
        if document.history is not history:  # another project was opened meanwhile
            return
        if twin := next((pin for pin in history.pins if pin.checkpoint is now), None):
            document.notify(tr("This run is pinned already, as “{name}”.").format(name=twin.name))
            return
        taken = {pin.name for pin in history.pins}
        names = (tr("Run {number}").format(number=number) for number in count(len(history.pins) + 1))
        document.set_pins((*history.pins, Pin(next(n for n in names if n not in taken), now, scores)))

    if document.scores_are_current:
        add(document.scores)
    else:  # the scores on screen are those of earlier weights
        document.submit(measure(now.network, now.data, now.loss), add)
