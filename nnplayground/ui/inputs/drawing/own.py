"""The line under the outputs about the user's own samples: adding, learning, browsing and removing them."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QMenu, QWidget

from nnplayground.base.i18n import ngettext, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.document.collecting import put_in_class
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.document.stop_rules import own_samples_learned
from nnplayground.editing import edits
from nnplayground.explain.evaluation.leaks import held_out_part
from nnplayground.ui.charts.painting import CENTRE
from nnplayground.ui.charts.pictures import picture_image
from nnplayground.ui.style.text import plain_menu_text
from nnplayground.ui.widgets.controls import IconButton, label, row

MOST_LISTED = 20


class OwnSamples(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._hint = label(role="caption", wrap=True)
        self._hint.setAlignment(CENTRE)
        self._list = IconButton(
            "chevron-down",
            tr("Own samples"),
            tr("The drawings you have corrected; they are saved with the project. See or remove them."),
            named=True,
        )
        self._list.setObjectName("ownSamples")
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._list.setMenu(self._menu)
        self._list.setPopupMode(IconButton.ToolButtonPopupMode.InstantPopup)
        self._learn = IconButton(
            "school-outline",
            tr("Learn your samples"),
            tr("Train until your samples are read rightly. They are mixed among all the others."),
            self._start_learning,
            named=True,
        )
        self._learn.setObjectName("learnOwnSamples")
        for tool in self._list, self._learn:
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            tool.setProperty("framed", True)
        self.setLayout(row(self._hint, self._list, self._learn, spacing=4, stretch={0: 1, 1: 1, 2: 1}))

    @property
    def _data(self) -> PreparedData:
        assert self._document.checkpoint.data is not None
        return self._document.checkpoint.data

    def refresh(self) -> None:
        own, probe = self._data.own, self._document.view.probe
        correctable = probe is not None and probe.stored_row is None and bool(self._data.schema.classes)
        correctable &= not self._data.schema.drawings or self._document.checkpoint.progress.step > 0
        self._hint.setText(tr("Wrong? Click what it is.") if correctable else "")
        self._hint.setVisible(own is None)
        self._list.setVisible(own is not None)
        self._learn.setVisible(own is not None)
        self._learn.setEnabled(not self._document.running)
        if own is not None:
            counted = ngettext("{count:,} sample", "{count:,} samples", len(own))
            self._list.setText(counted.format(count=len(own)) + " ▾")
            self._learn.setText(ngettext("Learn it", "Learn them", len(own)))

    def _start_learning(self) -> None:
        self._document.train(until=own_samples_learned(self._document.checkpoint))

    def label_of_probe(self) -> int | None:
        own, shown = self._data.own, self._shown()
        return None if own is None or shown is None else int(own.labels[shown])

    def add_probe(self, answer: int) -> None:
        """Adds the drawing to the own samples, or relabels it if it is among them."""
        probe = self._document.view.probe
        if self._document.checkpoint.data is None:
            return
        if self._data.schema.drawings:
            put_in_class(self._document, answer)
            return
        if probe is None or answer == self.label_of_probe():
            return
        if probe.stored_row is not None or held_out_part(self._data, probe.row, None) is not None:
            # Training on a test row would spoil the test score.
            self._document.notify(tr("This image is in the data already. Draw your own to correct it."))
            return
        self._change(tr("Add own sample"), self._without(self._shown()).with_own_sample(probe.row, answer))

    def _shown(self) -> int | None:
        """Which own sample the probe is."""
        own, probe = self._data.own, self._document.view.probe
        if own is None or probe is None:
            return None
        same = np.flatnonzero((own.inputs == probe.row.astype(own.inputs.dtype)).all(axis=1))
        return int(same[0]) if len(same) else None

    def _without(self, index: int | None) -> PreparedData:
        own = self._data.own
        if own is None or index is None:
            return self._data
        rest = replace(
            own, inputs=np.delete(own.inputs, index, axis=0), targets=np.delete(own.targets, index, axis=0)
        )
        return replace(self._data, own=rest if len(rest) else None)

    def _change(self, name: str, data: PreparedData) -> None:
        self._document.edit(name, lambda now: edits.with_data(now, data, keep_run=True))

    def _fill_menu(self) -> None:
        own, menu, shown = self._data.own, self._menu, self._shown()
        menu.clear()
        if own is None:
            return
        for index in range(len(own))[::-1][:MOST_LISTED]:
            self._list_sample(own, index)
        menu.addSeparator()
        text, index = (
            (tr("Remove the last"), len(own) - 1) if shown is None else (tr("Remove this one"), shown)
        )
        menu.addAction(text, lambda: self._change(tr("Remove own sample"), self._without(index)))
        everything = replace(self._data, own=None)
        menu.addAction(tr("Remove all"), lambda: self._change(tr("Remove own samples"), everything))

    def _list_sample(self, own: Dataset, index: int) -> None:
        probe = Probe(own.inputs[index], own.targets[index])
        picture = picture_image(own.schema.picture, probe.row)
        text = tr("Target: {answer}").format(
            answer=plain_menu_text(own.schema.classes[int(own.labels[index])][:40])
        )
        self._menu.addAction(QIcon(QPixmap(picture)), text, lambda: self._document.view.set_probe(probe))
