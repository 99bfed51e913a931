"""The user's own folder."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder for preferences, lesson progress, autosaves and the log. NNPLAYGROUND_HOME moves it."""
    return Path(
        os.environ.get("NNPLAYGROUND_HOME") or platformdirs.user_data_path("nnplayground", appauthor=False)
    )
