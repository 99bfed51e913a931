"""Opening a folder of photos, and pasting one."""

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QColor, QImage

from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.files.pasting import receive
from tests.discs import discs
from tests.ui.driving import click
from tests.ui.random_user.acts import act


class Photos:
    @act(0.7)
    def open_photos(self):
        self.window.opener.open_file(discs(self.file.parent / "discs", 4))
        self._finish_tasks()  # the guess, which starts the reading
        self._finish_tasks()
        preview = next(each for each in self.window.findChildren(ImportPreview) if each.isVisible())
        if self.random.random() < 0.3:
            click(preview.pictures.kind.buttons["drawings"])
            self._finish_tasks()
        click(preview.use_button)
        self._finish_tasks()
        self._next = [Photos.paste_photo]

    @act(1)
    def paste_photo(self):
        """A network for photos must list it."""
        photo = QImage(self.random.randint(1, 99), self.random.randint(1, 99), QImage.Format.Format_ARGB32)
        photo.fill(QColor(*self.random.choices(range(256), k=4)))
        content, workspace = QMimeData(), self.window.workspace
        content.setImageData(photo)
        listed = workspace.panel("picture").photos.menu() if workspace.shows("picture") else None
        before = len(listed.actions()) if listed else 0
        receive(self.window.opener, content)
        assert listed is None or len(listed.actions()) == before + 1
