import gc
import threading
import weakref

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from nnplayground.ui import create_window
from tests.ui.random_user import RandomUser


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_user_breaks_nothing(qtbot, tmp_path, seed):
    user = RandomUser(seed, tmp_path)
    try:
        for _ in range(120):
            user.act()
    finally:
        user.leave()


def test_photos_from_a_folder_are_not_missed_after_other_data_and_undo_has_them(qtbot, tmp_path):
    user = RandomUser(1, tmp_path)
    try:
        user.open_photos()
        photos = user.document.checkpoint.data.dataset
        assert len(photos) == 8 and not photos.schema.drawings
        with user.belongings.watching(user):
            user.switch_data()
        user.document.undo()
        assert user.document.checkpoint.data.dataset is photos
    finally:
        user.leave()


def test_closed_windows_leave_no_thread_or_widget(qtbot):
    def open_and_close():
        window = create_window("xor")
        window.show()
        window.document.train()
        qtbot.wait(1)
        window.document.train(False)
        window.document.mark_saved(window.document.project(), None)
        assert window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return weakref.ref(window.document.history)

    open_and_close()
    gc.collect()
    before = threading.active_count(), len(QApplication.allWidgets())
    histories = [open_and_close() for _ in range(10)]
    gc.collect()
    assert threading.active_count() <= before[0] and len(QApplication.allWidgets()) <= before[1]
    assert sum(history() is not None for history in histories) == 0
