"""A seeded user who does anything at all to the real window while it trains, and checks it after each act."""

import random
from itertools import count
from unittest import mock
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLabel,
    QMessageBox,
)

from nnplayground.project.examples import EXAMPLES
from nnplayground.ui import create_window
from nnplayground.ui.files.owners import set_present_learner
from nnplayground.ui.learn.handing_in import HandInDialog
from nnplayground.ui.tasks.background import tasks_of
from tests.ui.belongings import Belongings
from tests.ui.driving import wait
from tests.ui.random_user.acts import ACTS
from tests.ui.random_user.controls import Controls
from tests.ui.random_user.data import Data
from tests.ui.random_user.diagram import Diagram
from tests.ui.random_user.lessons import Lessons
from tests.ui.random_user.marking import Marking
from tests.ui.random_user.models import Models
from tests.ui.random_user.panels import Panels
from tests.ui.random_user.photos import Photos
from tests.ui.random_user.text import Text
from tests.ui.random_user.work import Work


class RandomUser(Diagram, Controls, Data, Panels, Models, Photos, Text, Work, Lessons, Marking):
    def __init__(self, seed, folder):
        self.random, self.file = random.Random(seed), folder / "random.nnp"
        self.log, self.belongings, self._numbers, self._next = [], Belongings(), count(), []
        self._open_window()

    def act(self):
        (act,), self._next = self._next or self.random.choices(list(ACTS), list(ACTS.values())), []
        self.log.append(act.__name__)
        with (
            mock.patch.object(QMessageBox, "exec", return_value=QMessageBox.StandardButton.Discard),
            mock.patch.object(QFileDialog, "getOpenFileName", return_value=("", "")),
            mock.patch.object(QFileDialog, "getSaveFileName", return_value=("", "")),
            mock.patch.object(QFileDialog, "getExistingDirectory", return_value=""),
            mock.patch.object(HandInDialog, "exec", return_value=0),
            self.belongings.watching(self) as self._deeds,
        ):
            if self.random.random() < 0.3:
                self.document.train()
            act(self)
            wait(self.random.choice([0, 0, 0.002, 0.01, 0.04]))
            while popup := QApplication.activePopupWidget():
                popup.close()
        self.check()

    def check(self):
        engine, shown = self.document.shown_project().current.network, self.diagram.scene
        if self.diagram.isVisible():  # and not behind an enlarged panel
            assert shown.layout.architecture == shown.now.network.architecture == engine.architecture
            channels = [column.channels for column in shown.layout.columns]
            assert channels == [shape.channels for shape in engine.architecture.shapes]
        cut = 0 if engine.cut is None else int(engine.cut.sum())
        assert self.window.findChild(QLabel, "parameterCount").text() == f"{len(engine.parameters) - cut:,}"
        assert np.isfinite(engine.parameters).all()
        assert not cut or not engine.parameters[engine.cut].any()

    def leave(self):
        """Discarding the open project is its own deed."""
        self.belongings.check()
        self.belongings.check_marks()
        self.undo_everything()
        self._finish_tasks()
        with mock.patch.object(QMessageBox, "exec", return_value=QMessageBox.StandardButton.Discard):
            assert self.window.close()
        self._delete_window()

    def _delete_window(self):
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _open_window(self):
        set_present_learner(None)  # as at any start
        self._firsts = WeakKeyDictionary()
        self._use(create_window(self.random.choice(list(EXAMPLES))))

    def _use(self, window):
        self.window, self.document, self.diagram = window, window.document, window.workspace.diagram
        self.document.changed.connect(self._note_first_architecture)
        self._note_first_architecture()
        window.show()

    def _note_first_architecture(self, changes=None):
        self._firsts.setdefault(self.document.history, self.document.network.architecture)

    def _anywhere(self, widget, beyond=0):
        return QPointF(*(self.random.uniform(-beyond, side + beyond) for side in widget.size().toTuple()))

    def _visible(self, kind):
        found = self.window.workspace.findChildren(kind)
        found = [each for each in found if each.isVisible() and each.isEnabled() and not each.isWindow()]
        return self.random.choice(found) if found else None

    def _new_file(self, ending):
        return self.file.with_name(f"{next(self._numbers)}{ending}")

    def _open(self, path):
        self.window.opener.open_file(path)
        self._finish_tasks()

    def _finish_tasks(self):
        for task in tasks_of(self.window):
            task.wait()
