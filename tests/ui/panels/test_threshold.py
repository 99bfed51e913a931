"""Rare classes in the window: the toolbar, the setting, and the Threshold tab."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QToolButton
from sklearn import metrics

from nnplayground import api
from tests.projects import lopsided
from tests.ui.driving import click, drag, named, settle


@pytest.fixture
def rare(qtbot, open_window, tmp_path):
    model = api.build(lopsided(450, 50)).train(30)
    model.save(tmp_path / "rare.nnp")
    window = open_window(str(tmp_path / "rare.nnp"))
    settle(qtbot, window)
    return model, window


def test_the_toolbar_leads_with_the_rare_class_and_balancing_is_undone(qtbot, rare):
    model, window = rare
    scores, value = model.scores(), window.findChild(QLabel, "score")
    qtbot.waitUntil(lambda: value.text() == f"{scores['test_balanced_accuracy']:.1%}")
    assert value.parent().caption.text() == f"test · {scores['test_recall'][1]:.0%} of “1” found"
    assert f"{scores['test_accuracy']:.1%}" in value.parent().toolTip()
    click(window.findChild(QToolButton, "settingsRowButton"))
    click(window.findChild(QToolButton, "moreSettings"))
    box = named(window, "Balance classes")
    QTest.keyClick(box, Qt.Key.Key_Space)
    settle(qtbot, window)
    weighted = model.change(balance=True).scores()["test_loss"]
    qtbot.waitUntil(lambda: window.document.scores["test"].loss == pytest.approx(weighted))
    window.document.undo()
    assert not window.document.checkpoint.settings.balance
    assert not box.isChecked()


def test_the_threshold_moves_by_keys_and_by_dragging_and_changes_no_answer(qtbot, rare):
    model, window = rare
    before, data = window.document.checkpoint, model.checkpoint.data
    panel = window.workspace.panel("threshold")
    QApplication.processEvents()
    qtbot.waitUntil(lambda: bool(panel.chart.graphs))
    truth = data.dataset.labels[data.rows["test"]]
    chances = model.probabilities(data.dataset.inputs[data.rows["test"]])[:, 1]

    def agrees(threshold):
        counts = metrics.confusion_matrix(truth, chances > threshold)
        (_, alarms), (misses, hits) = counts
        assert f"Recall: {hits} / {hits + misses}" in panel.sums.text()
        assert f"Precision: {hits} / {hits + alarms}" in panel.sums.text()
        return (
            np.array_equal(panel.matrix.review.confusion, counts) and f"{threshold:.1%}" in panel.rule.text()
        )

    assert agrees(0.5)
    for key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_Left):
        QTest.keyClick(panel.slider, key)
    assert agrees(0.29)
    graph = panel.chart.graphs[0]
    drag(panel.chart, [graph.point(0.1, 0.5), graph.point(0.5, 1)])
    assert panel.slider.number < 0.2
    assert window.document.view.tried.threshold == pytest.approx(panel.slider.number)
    assert agrees(panel.slider.number)
    assert window.document.checkpoint is before
