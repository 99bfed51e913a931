from dataclasses import replace

import pytest
from PySide6.QtWidgets import QAbstractButton

from nnplayground.base.jobs import finish
from nnplayground.editing.architecture_edits import replace_layer
from nnplayground.explain.inside.selection import Spot
from nnplayground.project.run import Run
from nnplayground.ui.panels import diagnosis
from tests.ui.driving import click, named, settle, train_for


@pytest.fixture
def open_panel(open_window, monkeypatch):
    monkeypatch.setattr(diagnosis, "INTERVAL", 0.01)

    def open_one(name):
        window = open_window(name)
        return window, window.document, window.workspace.panel("diagnosis")

    return open_one


def set_activation(document, layer, name):
    document.reshape(
        "Activation", lambda a: replace_layer(a, layer, replace(a.layers[layer], activation=name))
    )


def wait_for(qtbot, panel, *names):
    qtbot.waitUntil(
        lambda: panel.fix_button.isEnabled() and tuple(note.check.name for note in panel.notes) == names
    )


def test_step_units_are_named_without_training_and_fixed_in_one_undo_step(open_panel, qtbot):
    window, document, panel = open_panel("xor")
    assert panel.height() == 0
    set_activation(document, 1, "step")
    settle(qtbot, window)
    window.workspace.notices.hide()  # what the edit cost
    wait_for(qtbot, panel, "step-units")
    qtbot.waitUntil(lambda: 0 < panel.height() < 48)
    click(named(panel, "Use logistic"))
    assert document.network.layers[1].activation == "logistic"
    qtbot.waitUntil(lambda: panel.height() == 0)
    document.undo()
    assert document.network.layers[1].activation == "step"
    wait_for(qtbot, panel, "step-units")


def test_show_me_selects_the_layer_and_shows_the_gradients(open_panel, qtbot):
    _, document, panel = open_panel("vanishing-gradients")
    document.edit("Train", lambda now: finish(Run(now).until(20)))
    wait_for(qtbot, panel, "vanishing-gradients")
    click(named(panel, "Show me"))
    assert document.view.selection == Spot(1)
    assert document.view.display.gradients


def test_show_me_rewinds_to_where_overfitting_began(open_panel, qtbot):
    window, document, panel = open_panel("overfitting")
    train_for(qtbot, window, 400)
    wait_for(qtbot, panel, "overfitting")
    best = min(document.checkpoint.curve.points, key=lambda point: point.scores["validation"].loss)
    click(named(panel, "Show me"))
    assert document.checkpoint.epochs == best.epochs


def test_notes_are_paged_and_a_dismissed_one_stays_away_until_it_has_cleared(open_panel, qtbot):
    _, document, panel = open_panel("xor")
    set_activation(document, 1, "step")
    set_activation(document, 2, "linear")
    wait_for(qtbot, panel, "step-units", "unsuitable-loss")
    click(named(panel, "Next note"))
    assert panel.words.accessibleName().startswith("Unsuitable loss")
    click(named(panel, "Dismiss note"))
    document.change_settings(learning_rate=0.3)
    wait_for(qtbot, panel, "step-units")
    for name, expected in (("logistic", ()), ("linear", ("unsuitable-loss",))):
        set_activation(document, 2, name)
        wait_for(qtbot, panel, "step-units", *expected)


def test_a_stale_fix_cannot_be_applied_to_a_changed_network(open_panel, qtbot):
    _, document, panel = open_panel("xor")
    set_activation(document, 1, "step")
    wait_for(qtbot, panel, "step-units")
    set_activation(document, 1, "relu")
    click(panel.fix_button)
    assert document.network.layers[1].activation == "relu"


def test_while_training_a_passing_finding_never_shows_and_a_lasting_one_survives_a_gap(
    open_panel, qtbot, monkeypatch
):
    _, document, panel = open_panel("xor")
    set_activation(document, 1, "step")
    wait_for(qtbot, panel, "step-units")
    found, shown = list(panel.notes), []
    document.undo()
    wait_for(qtbot, panel)
    script = [found, [], found, found, [], found, [], [], []]

    def scripted(now):
        shown.append(bool(panel.notes))
        return script.pop(0) if script else []
        yield

    monkeypatch.setattr(diagnosis, "diagnose", scripted)
    document.train()
    qtbot.waitUntil(lambda: len(shown) >= 10)
    assert shown[1:10] == [False] * 3 + [True] * 5 + [False]


def test_a_divergence_offers_one_mend_and_it_works(open_panel, qtbot):
    window, document, panel = open_panel("rain")
    document.change_settings(optimizer="sgd", learning_rate=5)
    train_for(qtbot, window, 200)
    assert not document.running
    (mend,) = (b for b in window.findChildren(QAbstractButton) if b.isVisible() and "Mend" in b.text())
    assert not panel.isVisible()
    click(mend)
    train_for(qtbot, window, 50)
    assert document.checkpoint.progress.epoch >= 50
    wait_for(qtbot, panel)
