import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QSlider, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin import usps
from nnplayground.data.builtin.catalogue import CATALOGUE
from tests.ui.driving import click, drag, named, train_for, type_into

# The offscreen platform cannot raise a popup or give it the keyboard, and says so.
pytestmark = pytest.mark.qt_log_ignore("This plugin does not support", extend=True)


def find(window, name):
    return window.findChild(QWidget, name)


def pick(window, key):
    click(find(window, "chooseData"))
    click(window.workspace.panel("data").picker.tiles[key])


def test_every_set_is_offered_and_choosing_keeps_the_hidden_layers(open_window):
    window = open_window("29-parameters")
    document = window.document
    for key, outline in (("clusters", "2-3-3-4"), ("protein", "7-3-3-8"), ("wave", "1-3-3-1")):
        pick(window, key)
        assert document.network.architecture.outline() == outline
        assert find(window, "chooseData").title == CATALOGUE[key].title
    assert find(window, "dataOptions").text() == "120 training · 30 test"
    picker = window.workspace.panel("data").picker
    assert set(CATALOGUE) - {"by-hand"} < set(picker.tiles) and not picker.isVisible()
    document.undo()
    assert document.checkpoint.data.dataset.builtin == "protein"


def test_digits_on_a_new_network_train_at_full_speed_in_view_of_the_curves(qtbot, open_window):
    window = open_window("xor")
    document = window.document
    window.menus.actions["new"].trigger()
    pick(window, "digits")
    assert document.pace == float("inf") and window.workspace.front_tab == "curves"
    train_for(qtbot, window, 1)
    assert np.mean(np.abs(document.view.snapshot.sample_trace.a[1]) > 0.99) < 0.5
    assert document.scores["test"].accuracy > 0.5


def test_the_picker_works_by_keyboard(open_window):
    window = open_window("perceptron")
    QTest.keyClick(find(window, "chooseData"), Qt.Key.Key_Space)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(window.workspace.panel("data").picker.focusWidget(), key)
    assert window.document.checkpoint.data.dataset.builtin == "plane"


def test_a_failed_download_is_explained_and_files_go_to_the_importer(open_window, qtbot, monkeypatch):
    def offline(report):
        raise PlaygroundError("No network.")

    asked = []
    monkeypatch.setattr(usps, "load_usps", offline)
    monkeypatch.setattr("nnplayground.ui.window.choose_data_file", lambda file: asked.append(file.window))
    window = open_window("perceptron")
    heard = []
    window.document.noticed.connect(heard.append)
    pick(window, "usps")
    qtbot.waitUntil(lambda: bool(heard))
    assert heard[0].text == "No network."
    assert window.document.checkpoint.data.dataset.builtin == "blobs"
    pick(window, "open-file")
    assert asked == [window]


def test_generated_points_follow_their_controls(open_window, qtbot):
    window = open_window("perceptron")
    document, noise = window.document, window.findChild(QSlider, "noise")
    click(find(window, "settingsRowButton"))
    click(find(window, "dataOptions"))
    train_for(qtbot, window, 2)
    middle = noise.height() / 2
    drag(noise, [(x, middle) for x in (16, 40, 60, noise.width())])
    assert document.checkpoint.data.dataset.generated.noise == 1
    assert len(document.history.undo_steps) == len(document.checkpoint.curve.marks) == 1
    count = find(window, "pointCount")
    type_into(count, "40")
    type_into(count, "0")
    assert "from 1 to" in window.workspace.notices.notice.text
    assert count.text() == "40" and len(document.checkpoint.data.dataset) == 40
    train_for(qtbot, window, 2)
    click(named(window, "x₁x₂", QAbstractButton))
    assert document.checkpoint.input_names == ("x₁", "x₂", "x₁x₂")


def test_moving_trained_rows_into_the_test_set_offers_reset(open_window, qtbot):
    window = open_window("perceptron")
    notices, share = window.workspace.notices, window.findChild(QSlider, "testShare")
    QTest.keyClick(share, Qt.Key.Key_Right)
    assert not notices.isVisible()
    train_for(qtbot, window, 1)
    before = len(window.document.checkpoint.data.rows["test"])
    QTest.keyClick(share, Qt.Key.Key_End)
    assert f"trained on {270 - before} of the test rows" in notices.notice.text
    click(notices.fix_button)
    assert window.document.checkpoint.progress.step == 0
    QTest.keyClick(window.findChild(QSlider, "validationShare"), Qt.Key.Key_End)
    assert window.document.checkpoint.data.split.validation == pytest.approx(0.05)


def test_settings_change_and_a_refused_one_goes_back(open_window):
    window = open_window("spiral")
    document, rate = window.document, find(window, "learningRate")
    type_into(rate, "1/4")
    type_into(rate, "-1")
    assert "learning rate must lie between" in window.workspace.notices.notice.text
    assert (rate.text(), document.checkpoint.settings.learning_rate) == ("0.25", 0.25)
    QTest.keyClick(find(window, "optimizer"), Qt.Key.Key_Up)  # RMSProp has Adam's usual rate
    assert rate.text() == "0.25"
    QTest.keyClick(find(window, "optimizer"), Qt.Key.Key_Home)
    assert (document.checkpoint.settings.optimizer, rate.text()) == ("sgd", "0.1")
    QTest.keyClick(find(window, "fullBatch"), Qt.Key.Key_Space)
    assert (document.checkpoint.settings.batch_size, find(window, "batchSize").text()) == (0, "400")
    type_into(find(window, "batchSize"), "1")
    assert document.checkpoint.settings.batch_size == 1 and not find(window, "fullBatch").isChecked()


def test_folded_settings(open_window):
    window = open_window("spiral")
    document, notices = window.document, window.workspace.notices
    click(find(window, "settingsRowButton"))
    click(find(window, "moreSettings"))
    assert not find(window, "jitter").isVisible() and not find(window, "scheduleLength").isVisible()
    QTest.keyClick(find(window, "schedule"), Qt.Key.Key_Down)
    assert find(window, "scheduleLength").isVisible() and find(window, "learningRate").text() == "0.01"
    type_into(find(window, "patience"), "5")
    assert "15%" in notices.notice.text and "validation" in find(window, "dataOptions").text()
    QTest.keyClick(find(window, "startingWeights"), Qt.Key.Key_Down)
    assert document.network.parameters.any()
    click(notices.fix_button)
    assert not document.network.parameters.any()
