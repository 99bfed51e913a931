from nnplayground.ui.changes import Change
from nnplayground.ui.panel import Panel


class MistakesPanel(Panel):
    def refresh(self, changes: Change) -> None:
        """To be written."""
