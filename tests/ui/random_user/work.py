"""Training, going back, saving and leaving."""

import numpy as np

from nnplayground.project.examples import EXAMPLES
from nnplayground.ui.files.owners import may_show
from nnplayground.ui.files.shelf import Slot, kept_work
from nnplayground.ui.widgets.pinning import pin_present
from nnplayground.ui.window import open_windows
from tests.ui.files.answering import choosing
from tests.ui.random_user.acts import act


class Work:
    @act(1)
    def train_for(self):
        self.document.train_for(self.random.randint(1, 3))

    @act(2)
    def pause(self):
        self.document.train(False)

    @act(5)
    def undo(self):
        self.window.menus.actions["undo"].trigger()

    @act(3)
    def redo(self):
        self.window.menus.actions["redo"].trigger()

    @act(0.5)
    def undo_everything(self):
        while self.document.undo_label:
            self.document.undo()
        assert self.document.network.architecture == self._firsts[self.document.history]

    @act(1.5)
    def open_example(self):
        self.window.open_example(self.random.choice(list(EXAMPLES)))

    @act(1)
    def rewind(self):
        self.document.rewind(self.random.choice(self.document.snapshots()))

    @act(1.5)
    def rewind_and_train(self):
        self.rewind()
        self.document.train()

    @act(1.5)
    def pin(self):
        pin_present(self.document)

    @act(1.5)
    def restore_pin(self):
        if pins := self.document.history.pins:
            self.document.restore(self.random.choice(pins))

    @act(1)
    def save_and_open(self):
        self.document.train(False)
        path, saved = self._new_file(".nnp"), self.document.project()
        with choosing(write=path):
            self.window.menus.actions["saveAs"].trigger()
        self.belongings.files.append(path)
        self._open(path)
        np.testing.assert_array_equal(self.document.network.parameters, saved.current.network.parameters)

    @act(1.5)
    def go_back(self):
        self.window.menus.actions["goBack"].trigger()

    @act(1.5)
    def recover(self):
        """It tidies up before the shelf is full, which deletes all that lies there."""
        self.window.file.autosaver.wait()
        works = kept_work()
        if len(works) > 60:
            for work in works:
                Slot(work.folder).discard()
            self.window.file.forget_previous()
            self.belongings.away.clear()
        elif mine := [work for work in works if may_show(work.origin.learner)]:
            self.window.recovery.recover(self.random.choice(mine))

    @act(0.4)
    def change_language(self):
        """The tests' language is fixed, so this is the part of a change that puts work at risk."""
        before = set(open_windows())
        self.window._replace_window()
        (successor,) = set(open_windows()) - before
        self._delete_window()
        self._use(successor)

    @act(0.4)
    def be_cut_off(self):
        self.window.shut_down(keep_work=True)
        self.window.hide()
        self._delete_window()
        self._open_window()

    @act(0.5)
    def close_and_reopen(self):
        self._deeds.append("Remove all")
        self.leave()
        self._open_window()
