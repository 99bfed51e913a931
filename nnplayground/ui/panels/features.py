from nnplayground.ui.changes import Change
from nnplayground.ui.panel import Panel


class FeaturesPanel(Panel):
    def refresh(self, changes: Change) -> None:
        """To be written."""
