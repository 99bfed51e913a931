"""What is remembered from one start to the next."""

from PySide6.QtCore import QSettings

from nnplayground.base.home import home


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)
