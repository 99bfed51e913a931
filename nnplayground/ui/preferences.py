"""What is remembered from one start to the next."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings


def home() -> Path:
    """Holds preferences, lesson progress, autosaves and the log. NNPLAYGROUND_HOME moves it."""
    return Path(
        os.environ.get("NNPLAYGROUND_HOME") or platformdirs.user_data_path("nnplayground", appauthor=False)
    )


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)
