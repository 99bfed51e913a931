from nnplayground.ui.changes import Change
from nnplayground.ui.panel import Panel


class DataPanel(Panel):
    def refresh(self, changes: Change) -> None:
        """To be written."""
