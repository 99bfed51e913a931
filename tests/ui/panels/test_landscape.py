from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.document.document import Document
from nnplayground.editing.architecture_edits import add_skip, resize_layer
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.landscape import survey
from nnplayground.project.examples import EXAMPLES
from nnplayground.state.checkpoint import Project
from nnplayground.ui.panels.landscape import race
from nnplayground.ui.panels.landscape.panel import LandscapePanel
from tests.ui.driving import click, drag, settle, train_for, type_into, wait
from tests.ui.panels.test_surfaces import odd_checkpoints


@pytest.fixture
def landscape(open_window, qtbot, monkeypatch):
    monkeypatch.setattr(race, "STEPS_PER_SECOND", 1e6)

    def open_one(example):
        window = open_window(example)
        panel = window.workspace.panel("landscape")

        def rest(mode=None):
            if mode:
                click(panel.modes.buttons[mode])
            QTest.qWait(1)
            settle(qtbot, window)
            panel.grab()
            return panel.land

        rest()
        return window, panel, rest

    return open_one


def test_dragging_the_ball_is_one_edit_that_the_scores_follow(landscape):
    window, panel, rest = landscape("line")
    document, graph, before = window.document, panel.plot.graphs[0], panel.land
    assert panel.rows.text() == "Squared error on all 80 training rows · in scaled units"
    drag(panel.plot, [graph.point(*place) for place in (before.ball, (0, 0), (1, 0.5))])
    land = rest()
    np.testing.assert_allclose(document.network.parameters, [1, 0.5], atol=1e-5)
    assert land.loss == pytest.approx(document.scores["train"].loss, rel=1e-5)
    assert land.heights is before.heights and land.is_sharp
    assert len(document.history.undo_steps) == 1
    document.undo()
    np.testing.assert_array_equal(rest().ball, before.ball)
    QTest.keyClick(panel.plot, Qt.Key.Key_Up)
    np.testing.assert_allclose(rest().ball - before.ball, [0, 0.2], atol=1e-6)
    QTest.keyClick(panel.plot, Qt.Key.Key_Plus)
    assert rest().extent.reach == before.extent.reach / 2


def test_one_weight_creeps_or_overshoots_and_its_step_is_the_trainers(landscape):
    window, panel, rest = landscape("line")
    document, foreseen = window.document, rest("one").steps.places[1]
    document.step()
    assert rest().ball == pytest.approx(foreseen, rel=1e-5)
    for rate, verdict in (
        ("0.001", "hardly moves"),
        ("1.7", "overshoots"),
        ("2.5", "loss goes up"),
        ("1", "downhill"),
    ):
        type_into(panel.rate.field, rate)
        rest()
        assert verdict in panel.words.text()
    click(panel.take_step)
    assert rest().gradient == pytest.approx([0], abs=1e-5)
    assert document.checkpoint.settings.learning_rate == 0.045


def test_weights_are_chosen_in_the_diagram_or_the_lists_and_outlast_an_edit(landscape):
    window, panel, rest = landscape("29-parameters")
    document, link, bias = window.document, Spot(3, 1, (2, 0)), Spot.bias_of(2, 0)
    diagram = window.workspace.diagram
    document.view.select(link)
    click(diagram, diagram.transform.map(diagram.scene.layout.controls(2)["bias"].center()))
    document.view.select(Spot(1, 0))
    assert panel.choices.spots == [bias, link]
    document.reshape("skip", lambda plan: add_skip(plan, 0, 2))
    assert rest().request.indices == (bias.parameter(document.network), link.parameter(document.network))
    QTest.keyClick(panel.choices.lists[1], Qt.Key.Key_Home)
    assert rest().request.indices[1] == 0 and panel.plot.names == ["b₁⁽²⁾", "w₁₁⁽¹⁾"]


def test_the_whole_runs_path_rewinds(landscape, qtbot):
    window, panel, rest = landscape("29-parameters")
    assert rest("run") is None and "Train the network" in panel.plot.empty_text
    train_for(qtbot, window, 10)
    document, land = window.document, rest()
    assert f"holds {100 * land.path.share:.1f}%" in panel.words.text()
    click(panel.plot, panel.plot.graphs[0].point(*land.path.places[2]))
    assert document.checkpoint.epochs == 2 and document.rewound_from
    assert rest().heights is land.heights
    np.testing.assert_allclose(panel.land.ball, land.path.places[2], atol=1e-5)
    QTest.keyClick(panel.plot, Qt.Key.Key_Left)
    assert document.checkpoint.epochs == 1
    click(panel.plot, panel.plot.graphs[0].point(0, 0))
    assert document.rewound_from is None


def test_a_race_names_its_winner_and_leaves_the_network_alone(landscape, qtbot):
    window, panel, rest = landscape("line")
    document, board, view = window.document, panel.board, window.document.view
    before = document.checkpoint
    rest("race")
    type_into(board.fields["sgd"], "1")
    assert (view.tried.landscape_mode, view.tried.race_winner) == ("race", None)
    click(board.start_button)
    qtbot.waitUntil(lambda: view.tried.race_winner == "sgd")
    assert board.verdict.text() == "Gradient descent wins" and len(panel.plot.trails) == 4
    assert document.checkpoint is before
    click(panel.scaled)
    qtbot.waitUntil(lambda: view.tried.race_winner != "sgd")
    assert board.standings["sgd"].text() == "diverged" and not document.checkpoint.data.scaled


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_mode_copes_with_odd_networks(qtbot, monkeypatch):
    monkeypatch.setattr(survey, "SIDES", {1: (9, 9), 2: (5, 5)})
    document = Document(EXAMPLES["xor"].open())
    panel = LandscapePanel(document)
    qtbot.addWidget(panel)
    panel.resize(710, 190)
    panel.show()
    try:
        for now in odd_checkpoints():
            document.open(Project("odd", now))
            for mode in ("one", "race"):
                click(panel.modes.buttons[mode])
                while document.is_busy:
                    wait(0.001)
                    document.tick()
                panel.grab()
                has_rows = now.data is not None and len(now.data.dataset)
                assert np.isfinite(panel.land.heights).all() if has_rows else panel.land is None
    finally:
        document.close()


def test_rewound_to_before_an_edit_the_path_is_that_of_the_earlier_layers(landscape, qtbot):
    window, panel, rest = landscape("29-parameters")
    document = window.document
    train_for(qtbot, window, 5)
    document.reshape("Shrink", lambda plan: resize_layer(plan, 1, 1))
    train_for(qtbot, window, 5)
    document.rewind(document.snapshots()[3])
    for mode in panel.modes.buttons:
        assert {each.network.architecture.outline() for each in rest(mode).path.snapshots} == {"2-3-3-2"}


def test_a_network_with_one_parameter_leaves_no_second_weight_to_choose(open_window):
    window = open_window("line")
    window.document.reshape(
        "No bias", lambda plan: replace(plan, layers=(plan.layers[0], replace(plan.layers[1], biases=False)))
    )
    choices = window.workspace.panel("landscape").choices
    choices.lists[1].activated.emit(0)
    assert choices.indices == (0,)
