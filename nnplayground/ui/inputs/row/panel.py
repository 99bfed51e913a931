"""The current input as a row to edit, and the answer to it: for tables, and for networks without data."""

from collections.abc import Callable

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.encoding import LARGEST
from nnplayground.data.typed import can_be_typed
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.input_space.extrapolation import Ranges
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.inputs.row.sample import SamplePanel
from nnplayground.ui.inputs.row.table import RowTable
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, row, set_name_and_tooltip
from nnplayground.ui.widgets.table_editor import edit_table


class RowPanel(SamplePanel):
    watches = SamplePanel.watches | Change.DISPLAY

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._ranges: Ranges | None = None
        self.inputs = RowTable(tr("Inputs"), tr("Change a value, and every view follows."), self._type)
        self.inputs.setObjectName("probeRow")
        self._edit = IconButton("table-edit", "", "", lambda: edit_table(self, document), named=True)
        self._edit.setObjectName("editTable")
        self.setLayout(
            column(self.heading, self.inputs, row(self._edit, STRETCH), STRETCH, spacing=4, stretch={1: 1000})
        )

    def refresh(self, changes: Change) -> None:
        super().refresh(changes)
        data = self.document.checkpoint.data
        is_typed = data is None or can_be_typed(data.dataset)
        self._edit.setVisible(is_typed and not self.document.view.display.data_locked)

    def arrange(self) -> None:
        now = self.document.checkpoint
        has_data = now.data is not None
        self._ranges = None if now.data is None else Ranges(now.data.dataset)
        self.inputs.show_features(now.shown_schema.features, has_data, self.zoom)
        self._edit.setText(tr("Edit the table…") if has_data else tr("Type a table…"))
        set_name_and_tooltip(
            self._edit, self._edit.text(), tr("Type or paste rows of inputs and targets to train on.")
        )
        super().arrange()

    def show_input(self, probe: Probe) -> None:
        self.inputs.lines.show_row(probe.row, self._extrapolation_warnings(probe))
        self.is_doubted = bool(self.inputs.lines.doubts)

    def _extrapolation_warnings(self, probe: Probe) -> dict[int, str]:
        """For each column whose value lies far outside the data, a sentence that says so."""
        if self._ranges is None or probe.stored_row is not None:
            return {}
        low, high = self._ranges.ends
        text = tr(
            "The data runs only from {low} to {high}. The network has learned nothing about such a value."
        )
        far = self._ranges.far_columns(probe.row).tolist()
        return {column: text.format(low=show(low[column], 5), high=show(high[column], 5)) for column in far}

    def _type(self, changed_row: Callable[[], Floats]) -> None:
        try:
            values = changed_row()
            if self.document.checkpoint.data is None and np.abs(values).max() > LARGEST:
                raise PlaygroundError(
                    tr("An input must lie between −{most} and {most}.").format(most=show(LARGEST))
                )
        except PlaygroundError as error:
            self.document.refuse(error)
        else:
            self.document.view.set_probe(Probe(values))
