"""Importing an ONNX model, and changing its greys."""

from pathlib import Path

from onnx import parser
from PySide6.QtWidgets import QMenu

from nnplayground.project.imported import has_unstated_greys
from nnplayground.ui.files.models import greys_menu
from tests.interchange.digit_readers import digit_reader
from tests.ui.random_user.acts import act

EXPORTED = sorted(Path(__file__).parents[2].glob("interchange/exported/*.onnxtxt"))


class Models:
    @act(0.7)
    def import_model(self):
        if self.random.random() < 0.3:
            model = digit_reader(self.random.choice(["0-1", "0-255"]), (1, 28, 28))
        else:
            model = parser.parse_model(self.random.choice(EXPORTED).read_text(encoding="utf-8"))
        path = self.file.with_name("stranger.onnx")
        path.write_bytes(model.SerializeToString())
        self.window.opener.open_file(path)
        self._finish_tasks()
        self._next = [Models.change_greys]

    @act(0.3)
    def change_greys(self):
        document = self.window.document
        if has_unstated_greys(document.checkpoint):
            menu = greys_menu(document, QMenu())
            self.random.choice(menu.actions()).trigger()
