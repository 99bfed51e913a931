"""Training through the real toolbar and actions, checked against the same run without a window."""

import math
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from nnplayground import api
from nnplayground.editing.architecture_edits import with_layers
from nnplayground.engine import layers
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Project
from tests.ui.driving import click, named, settle, train_for

EXAMPLE = "29-parameters"


@pytest.fixture
def window(open_window):
    return open_window(EXAMPLE)


def push(window, name):
    click(window.findChild(QWidget, f"{name}Button"))


def epochs(qtbot, window, count):
    for _ in range(count):
        push(window, "epoch")
        settle(qtbot, window)


def weights(window):
    return window.document.network.parameters


def weights_at(start, step):
    run = Run(start)
    while run.trainer.step < step:
        run.advance(step - run.trainer.step)
    return run.checkpoint().network.parameters


def deeper(plan):
    return with_layers(plan, [*plan.layers[:-1], layers.dense(3), plan.layers[-1]])


def run_past(qtbot, window, steps):
    document = window.document
    goal = document.checkpoint.progress.step + steps
    qtbot.waitUntil(lambda: document.checkpoint.progress.step >= goal, timeout=60_000)


def test_train_runs_until_paused(qtbot, window):
    action = window.findChild(QAction, "trainAction")
    push(window, "train")
    assert action.isChecked()
    run_past(qtbot, window, 20)
    push(window, "train")
    paused = window.document.checkpoint
    settle(qtbot, window)
    assert not action.isChecked()
    assert window.document.checkpoint is paused
    assert window.isWindowModified()


def test_steps_and_epochs_are_exact_even_when_pressed_quickly(qtbot, window):
    for _ in range(3):
        push(window, "step")
    settle(qtbot, window)
    assert window.document.checkpoint.progress.step == 3
    epochs(qtbot, window, 2)
    assert window.findChild(QLabel, "epochCount").text() == "2"
    np.testing.assert_array_equal(weights(window), api.load(EXAMPLE).train(2).checkpoint.network.parameters)


def test_pace_and_pauses_change_nothing(qtbot, window):
    window.workspace.panel("training")
    slider = named(window, "Pace")
    for key, pace in ((Qt.Key.Key_Home, 1), (Qt.Key.Key_End, 10_000), (None, math.inf)):
        push(window, "fullSpeed") if key is None else QTest.keyClick(slider, key)
        assert window.document.pace == pace
        push(window, "train")
        run_past(qtbot, window, 1)
        push(window, "train")
        if pace == 1:
            assert window.document.checkpoint.progress.step < 10
    epochs(qtbot, window, 1)
    expected = api.load(EXAMPLE).train(window.document.checkpoint.progress.epoch).checkpoint
    np.testing.assert_array_equal(weights(window), expected.network.parameters)
    shown = window.document.checkpoint.curve
    assert [point.scores for point in shown.points] == [point.scores for point in expected.curve.points]


def test_reset_returns_to_the_same_start_and_a_new_seed_does_not(qtbot, window):
    start = weights(window)
    epochs(qtbot, window, 1)
    trained = weights(window)
    push(window, "reset")
    np.testing.assert_array_equal(weights(window), start)
    assert not window.document.checkpoint.curve.points
    push(window, "undo")
    np.testing.assert_array_equal(weights(window), trained)
    window.findChild(QAction, "newSeedAction").trigger()
    assert window.document.checkpoint.progress.step == 0
    assert not np.array_equal(weights(window), start)


def test_an_epoch_under_way_does_not_outlive_a_reset(qtbot, window):
    epochs(qtbot, window, 2)
    push(window, "epoch")
    push(window, "reset")
    settle(qtbot, window)
    assert window.document.checkpoint.progress.step == 0


def test_a_setting_resets_nothing_is_marked_and_is_undone_alone(qtbot, window):
    document = window.document
    epochs(qtbot, window, 1)
    before = weights(window)
    document.change_settings(learning_rate=0.05)
    assert weights(window) is before
    assert [(mark.epochs, mark.text) for mark in document.checkpoint.curve.marks] == [
        (1, "learning rate 0.05")
    ]
    epochs(qtbot, window, 1)
    expected = api.load(EXAMPLE).train(1).change(learning_rate=0.05).train(1)
    push(window, "undo")
    assert document.checkpoint.settings.learning_rate == api.load(EXAMPLE).checkpoint.settings.learning_rate
    np.testing.assert_array_equal(weights(window), expected.checkpoint.network.parameters)


def test_undo_and_redo_bring_the_weights_along(qtbot, window):
    epochs(qtbot, window, 1)
    before = weights(window)
    window.document.reshape("Add a layer", deeper)
    epochs(qtbot, window, 1)
    after = weights(window)
    push(window, "undo")
    np.testing.assert_array_equal(weights(window), before)
    push(window, "redo")
    np.testing.assert_array_equal(weights(window), after)


def test_an_edit_in_mid_training_lands_between_two_steps(qtbot, window):
    document, start = window.document, window.document.checkpoint
    push(window, "fullSpeed")
    push(window, "train")
    run_past(qtbot, window, 30)
    document.reshape("Add a layer", deeper)
    edited, replaced = document.checkpoint, document.history.undo_steps[-1].state
    run_past(qtbot, window, 30)
    push(window, "train")
    assert document.network.architecture.outline() == "2-3-3-3-2"
    np.testing.assert_array_equal(replaced.network.parameters, weights_at(start, edited.progress.step))
    np.testing.assert_array_equal(weights(window), weights_at(edited, document.checkpoint.progress.step))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"learning_rate": 10}, "learning rate 10"), ({"learning_rate": 0.3, "weight_decay": 10}, "decay 10")],
)
def test_divergence_pauses_says_why_and_its_fix_helps(qtbot, open_window, settings, cause):
    window = open_window("rain")
    document, notices = window.document, window.workspace.notices
    document.change_settings(optimizer="sgd", **settings)
    push(window, "fullSpeed")
    push(window, "train")
    qtbot.waitUntil(lambda: not document.running, timeout=60_000)
    assert np.isfinite(weights(window)).all()
    assert notices.isVisible()
    assert "diverged" in notices.text.text()
    assert cause in notices.text.text()
    window.grab()  # every view copes with the huge weights
    assert not any("nan" in label.text().lower().split() for label in window.findChildren(QLabel))
    click(notices.fix_button)
    train_for(qtbot, window, 100)
    assert document.scores["test"].rmse < 0.5 * document.checkpoint.data.baseline("test")


def test_early_stopping_restores_the_best_weights(qtbot, open_window):
    window = open_window("overfitting")
    document = window.document
    document.change_settings(patience=5)
    push(window, "fullSpeed")
    push(window, "train")
    qtbot.waitUntil(lambda: not document.running, timeout=60_000)
    assert "Stopped early" in window.workspace.notices.text.text()
    assert not window.findChild(QAction, "trainAction").isChecked()
    settle(qtbot, window)
    lowest = min(point.scores["validation"].loss for point in document.checkpoint.curve.points)
    assert document.scores["validation"].loss <= lowest
    expected = api.load("overfitting").change(patience=5).train()
    np.testing.assert_array_equal(weights(window), expected.checkpoint.network.parameters)


def test_rewinding_crosses_an_edit_and_resuming_repeats_exactly(qtbot, window):
    document = window.document
    epochs(qtbot, window, 3)
    before_edit = weights(window)
    document.reshape("Add a layer", deeper)
    epochs(qtbot, window, 2)
    tip = document.checkpoint
    document.rewind(next(moment for moment in document.snapshots() if moment.epochs == 4))
    epochs(qtbot, window, 1)
    np.testing.assert_array_equal(weights(window), tip.network.parameters)
    document.rewind(next(moment for moment in document.snapshots() if moment.epochs == 1))
    assert document.network.architecture.outline() == "2-3-3-2"
    epochs(qtbot, window, 2)
    np.testing.assert_array_equal(weights(window), before_edit)


def test_an_opened_run_can_be_rewound_to(qtbot, window):
    saved = api.load(EXAMPLE).train(2).checkpoint
    window.document.open(Project("saved", saved))
    epochs(qtbot, window, 1)
    assert window.document.snapshots()[0] is saved


def test_looking_changes_no_training_state(qtbot, window):
    document, start = window.document, window.document.checkpoint
    push(window, "train")
    for tab in ("mistakes", "compare", "curves"):
        window.workspace.panel(tab)
        document.view.set_display(gradients=tab == "mistakes", bias_nodes=tab == "curves")
        document.view.set_probe(document.view.stored_probe(len(tab)))
        run_past(qtbot, window, 5)
    push(window, "train")
    paused = document.checkpoint
    document.view.set_display(rounded=True)
    assert document.project().current is paused
    assert not document.history.undo_steps
    np.testing.assert_array_equal(weights(window), weights_at(start, paused.progress.step))


def test_closing_in_mid_training_ends_the_worker(qtbot, open_window, monkeypatch):
    threads = set(threading.enumerate())
    window = open_window(EXAMPLE)
    monkeypatch.setattr(window.file, "may_close", lambda: True)
    push(window, "fullSpeed")
    push(window, "train")
    run_past(qtbot, window, 30)
    assert window.close()
    assert set(threading.enumerate()) <= threads


def test_a_rate_that_is_typed_but_not_entered_is_used_by_train(open_window):
    window = open_window("rain")
    field = window.findChild(QWidget, "learningRate")
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "0.007")
    push(window, "train")
    assert window.document.checkpoint.settings.learning_rate == 0.007
