"""The folder through which Python lends a project to a window in another process, and gets it back."""

import os
import time
from contextlib import suppress
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Project

PATIENCE = 3.0  # seconds; Python looks many times a second for as long as it waits


class Loan:
    """Files, not pipes: they outlive a crash of either side, and a window never blocks on them."""

    def __init__(self, folder: Path) -> None:
        self.given = folder / "model.nnp"
        self.opened = folder / "opened"  # the window is on screen
        self.recalled = folder / "recalled"  # Python asks it to close
        self.left = folder / "left"  # it closed on another project
        self._draft, self._offered, self._taken = (folder / f"{n}.nnp" for n in ("draft", "offered", "taken"))
        self._autosave = folder / "autosave"  # holds the path of a copy that is newer than what was taken

    def give_back(self, project: Project) -> None:
        """Returns once Python has taken it. Raises PlaygroundError if it does not, as after a restart."""
        with suppress(OSError):
            if self.given.exists():
                save_project(project, self._draft)
                self._draft.replace(self._offered)
                deadline = time.monotonic() + PATIENCE
                while self._offered.exists() and time.monotonic() < deadline:
                    time.sleep(0.01)
                if not self._offered.exists():
                    return self._autosave.unlink(missing_ok=True)
        raise PlaygroundError(tr("Python is no longer waiting for this model."))

    def note_autosave(self, path: Path) -> None:
        with suppress(OSError):  # Python has gone
            self._draft.with_name("note").write_bytes(os.fsencode(path.absolute()))
            self._draft.with_name("note").replace(self._autosave)

    def take(self) -> None:
        """Accepts what the window has offered, if anything."""
        with suppress(OSError):
            self._offered.replace(self._taken)

    def newest(self) -> Path | None:
        """The file with the latest state that the window has written. None if nothing has changed."""
        self.take()
        noted = [Path(os.fsdecode(self._autosave.read_bytes()))] if self._autosave.exists() else []
        return next((path for path in (*noted, self._taken) if path.exists()), None)
