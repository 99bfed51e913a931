"""The files that were last opened or saved, shared by all windows."""

from pathlib import Path

from nnplayground.ui.desktop.preferences import preferences

MOST_RECENT_FILES = 10


def recent_files() -> list[Path]:
    """The recent files, newest first."""
    names = preferences().value("recent", [], list)
    return [Path(str(name)) for name in names] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    path = path.absolute()
    set_recent_files([path, *(each for each in recent_files() if each != path)])


def set_recent_files(paths: list[Path]) -> None:
    preferences().setValue("recent", [str(path) for path in paths[:MOST_RECENT_FILES]])
