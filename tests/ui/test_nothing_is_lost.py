"""Rewinding and undo through the real window, and the agreement of its views in mid-training."""

import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from nnplayground import api
from nnplayground.project.nnp.reader import open_project
from tests.ui.driving import click, settle, train_for
from tests.ui.files.answering import Answer, answering, notice
from tests.ui.hands import Hands


@pytest.fixture
def saved(tmp_path):
    api.load("xor").train(3).save(tmp_path / "work.nnp")
    return tmp_path / "work.nnp"


def rewind_to_start(window):
    QTest.keyClick(window.workspace.panel("curves").chart, Qt.Key.Key_Home)
    assert window.document.checkpoint.epochs == 3


def test_closing_while_rewound_asks_and_saves_the_whole_run(qtbot, open_window, saved):
    window = open_window(str(saved))
    train_for(qtbot, window, 20)
    trained = window.document.checkpoint.epochs
    rewind_to_start(window)
    with answering(Answer.Save):
        assert window.close()
    assert open_project(saved).current.epochs == trained


def test_rewinding_saved_work_asks_nothing_until_the_moment_is_kept(qtbot, open_window, saved):
    window = open_window(str(saved))
    train_for(qtbot, window, 20)
    QTest.keyClick(window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    rewind_to_start(window)
    assert not window.isWindowModified()
    click(window.findChild(QWidget, "keepMomentButton"))
    assert window.isWindowModified() and "Going on from epoch 3" in notice(window)


def test_undo_after_training_offers_to_take_back_only_the_edit(qtbot, open_window):
    window = open_window("29-parameters")
    hands = Hands(window, qtbot)
    hands.carry("neuron", hands.neuron(1))
    train_for(qtbot, window, 23)
    trained = window.document.checkpoint.epochs
    click(window.findChild(QWidget, "undoButton"))
    assert "training from epoch 0" in notice(window)
    click(window.workspace.notices.fix_button)
    assert (hands.outline, window.document.checkpoint.epochs) == ("2-3-3-2", trained)


def test_views_of_the_input_agree_in_every_frame_and_a_lagging_one_names_its_step(qtbot, open_window):
    window = open_window("draw")
    document, workspace, frames = window.document, window.workspace, []
    canvas, activation, neuron = map(workspace.panel, ("canvas", "activation", "neuron"))
    document.reset()
    document.view.set_probe(document.view.stored_probe(5))

    def compare(changes):
        signals = document.view.trace
        assert workspace.diagram.scene.trace is signals
        assert window.findChild(QLabel, "predictedDigit").text() == str(signals.outputs.argmax())
        assert activation.chart.response.probe == pytest.approx(signals.z[1][0, 0])
        assert not (canvas._pending | neuron._pending)
        frames.append(document.checkpoint.progress.step)

    document.changed.connect(compare)
    document.set_pace(math.inf)
    document.train()
    qtbot.waitUntil(lambda: len(set(frames)) > 6, timeout=60_000)
    document.changed.disconnect(compare)
    stamp = window.findChild(QLabel, "shownStep")
    assert not stamp.isVisible()
    mistakes = workspace.panel("mistakes")
    qtbot.waitUntil(lambda: stamp.isVisible() and mistakes.review is not None, timeout=60_000)
    assert stamp.text() == f"Mistakes at step {mistakes.shown_step:,}"
    document.train(False)
    settle(qtbot, window)
    assert not stamp.isVisible()
