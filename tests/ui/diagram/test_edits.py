"""Edits keep what was learned, the Rate field tells the truth, and an edit that adjusts weights says so."""

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from nnplayground.explain.notation.numbers import percent
from tests.benchmarks.edits import changed, score, train
from tests.ui.driving import click, drag, settle, type_into
from tests.ui.hands import Hands, Key


@pytest.fixture
def spiral(open_window, qtbot):
    hands = Hands(open_window("spiral"), qtbot)
    hands.document.edit("Train", lambda now: train(now, 500))
    return hands


def field(hands, name):
    return hands.window.findChild(QWidget, name)


def test_a_dropped_layer_eases_in_and_the_spiral_stays_learned(spiral, qtbot):
    click(field(spiral, "settingsRowButton"))
    spiral.carry("layer", spiral.gap(2))
    assert spiral.outline == "2-16-16-16-1" and "were adjusted" in spiral.notice
    assert float(field(spiral, "learningRate").text()) == pytest.approx(0.0001)
    assert field(spiral, "rateNote").isVisible() and "easing in" in field(spiral, "rateNote").text()
    for _ in range(5):
        spiral.document.step_epoch()
        settle(qtbot, spiral.window)
    now = spiral.document.checkpoint
    assert now.rate > 0.0001 and score(now) > 95
    qtbot.waitUntil(lambda: float(field(spiral, "learningRate").text()) == pytest.approx(now.rate, rel=0.01))


def test_the_menu_converts_an_activation_or_swaps_it_plainly(spiral):
    before, weights = spiral.outputs(), spiral.document.network.parameters
    spiral.choose(spiral.neuron(1), "Activation", "logistic")
    np.testing.assert_allclose(spiral.outputs(), before, atol=1e-4)
    spiral.document.undo()
    spiral.choose(spiral.neuron(1), "Activation", "Swap Without", "logistic")
    assert spiral.document.network.layers[1].activation == "logistic"
    np.testing.assert_array_equal(spiral.document.network.parameters, weights)


def test_a_drag_through_many_sizes_loses_no_more_than_going_there_directly(spiral):
    handle = spiral.control(2, "handle")
    x, y, zoom = handle.x(), handle.y(), spiral.diagram.transform.m11()
    drag(spiral.diagram, [(x, y - 14 * zoom * notches) for notches in (0, 2, 14, 12, 8)])
    dragged = spiral.document.network
    assert 2 < dragged.layers[2].size < 16
    spiral.document.undo()
    click(spiral.diagram, spiral.control(2, "size"))
    spiral.type(str(dragged.layers[2].size))
    np.testing.assert_array_equal(spiral.document.network.parameters, dragged.parameters)


def test_minus_takes_the_least_useful_neuron_and_delete_the_chosen_one(spiral):
    spiral.choose(spiral.neuron(1, 2), "Switch Off")
    click(spiral.diagram, spiral.control(1, "minus"))
    assert 2 not in spiral.document.network.layers[1].neurons and not spiral.document.network.layers[1].off
    spiral.document.undo()
    click(spiral.diagram, spiral.neuron(1, 1))
    spiral.keys(Key.Key_Delete)
    assert set(range(16)) - set(spiral.document.network.layers[1].neurons) == {1}


def shown(*checkpoints):
    return (percent(score(each) / 100) for each in checkpoints)


def test_a_click_on_sine_says_that_the_weights_were_adjusted_and_offers_not_to(open_window, qtbot):
    hands = Hands(open_window("draw"), qtbot)
    document, notices = hands.document, hands.window.workspace.notices
    before = document.checkpoint
    click(field(hands, "activationPanel").fold)
    click(field(hands, "activationPanel").picker.buttons["sine"])
    settle(qtbot, hands.window)
    adjusted, text = document.checkpoint, hands.notice
    assert adjusted.unadjusted is None and not notices.other_button.isVisible()
    click(notices.fix_button)
    settle(qtbot, hands.window)
    plain = document.checkpoint
    assert plain.network.layers[1].activation == "sine" and not hands.notice
    np.testing.assert_array_equal(plain.network.parameters, before.network.parameters)
    assert score(adjusted) > 95 and score(plain) < 50
    assert text == (
        "The weights were adjusted to keep what was learned. "
        "Test accuracy: {} before, {} after, {} without adjusting.".format(*shown(before, adjusted, plain))
    )
    document.undo()
    assert document.network is adjusted.network


def test_a_costly_edit_offers_undo_too_and_one_that_adds_says_nothing(open_window, qtbot):
    hands = Hands(open_window("draw"), qtbot)
    notices = hands.window.workspace.notices
    for size, says in (("130", False), ("4", True)):
        before = hands.document.checkpoint
        click(hands.diagram, hands.control(1, "size"))
        hands.type(size)
        settle(qtbot, hands.window)
        assert bool(hands.notice) == says
    assert "{} before, {} after".format(*shown(before, hands.document.checkpoint)) in hands.notice
    assert notices.other_button.isVisible() and notices.other_button.text() == "Don’t adjust"
    click(notices.fix_button)
    assert hands.document.network is before.network


def test_a_costly_edit_that_adjusts_nothing_gives_both_scores(spiral, qtbot):
    before = spiral.document.checkpoint
    spiral.choose(spiral.neuron(1), "Activation", "Swap Without", "ReLU")
    settle(qtbot, spiral.window)
    figures = shown(before, spiral.document.checkpoint)
    assert spiral.notice == "The test accuracy fell from {} to {} with “Swap activation”.".format(*figures)


def test_not_adjusting_after_further_training_goes_back_to_the_edit_and_says_so(spiral, qtbot):
    weights = spiral.document.network.parameters
    spiral.choose(spiral.neuron(1), "Activation", "logistic")
    spiral.document.step_epoch()
    settle(qtbot, spiral.window)
    click(spiral.window.workspace.notices.fix_button)
    np.testing.assert_array_equal(spiral.document.network.parameters, weights)
    assert spiral.notice == "Going on from epoch 500. Undo returns to epoch 501."


def test_taking_back_only_an_edit_says_that_it_adjusted_the_weights(spiral, qtbot):
    spiral.choose(spiral.neuron(1), "Activation", "logistic")
    spiral.document.step_epoch()
    settle(qtbot, spiral.window)
    spiral.document.undo()
    click(spiral.window.workspace.notices.fix_button)
    settle(qtbot, spiral.window)
    assert spiral.document.network.layers[1].activation == "tanh" and "were adjusted" in spiral.notice


def test_adopting_a_sweeps_width_says_that_it_adjusted_the_weights(spiral, qtbot):
    panel = spiral.window.workspace.panel("compare")
    click(panel.kinds.buttons["sweep"])
    page = panel.sweep
    QTest.keyClick(page.setting, Key.Key_Down)
    type_into(page.seeds, "2")
    type_into(page.epochs, "2")
    click(page.start)
    settle(qtbot, spiral.window)
    page.grab()
    click(page.chart, page.chart.column(2).center())
    click(page.adopt)
    assert spiral.outline == "2-4-4-1" and "were adjusted" in spiral.notice


def test_the_rate_field_shows_the_rate_in_force_and_a_typed_one_holds(open_window, qtbot):
    hands = Hands(open_window("draw"), qtbot)
    click(field(hands, "settingsRowButton"))
    rate, document = field(hands, "learningRate"), hands.document
    shown = rate.text()
    assert float(shown.replace("−", "-")) == pytest.approx(0.003 / 100, rel=0.01)
    assert field(hands, "rateNote").text() == "Rate lowered from 0.003 by the schedule"
    type_into(rate, "0.003")
    document.step()
    settle(qtbot, hands.window)
    assert (document.checkpoint.rate, rate.text()) == (0.003, "0.003")
    document.undo()
    assert rate.text() == shown


def test_an_eased_rate_fits_its_field(spiral):
    click(field(spiral, "settingsRowButton"))
    rate = field(spiral, "learningRate")
    type_into(rate, "0.000888")
    places = []
    for key in Key.Key_Home, Key.Key_End:
        QTest.keyClick(rate, key)
        rate.grab()  # a text that is too long scrolls as it is painted
        places.append(rate.cursorRect().x())
    assert places[1] - places[0] >= rate.fontMetrics().horizontalAdvance(rate.text()) - 1


def test_a_mark_says_what_changed_where_the_shape_does_not(spiral):
    for change, text in (
        (lambda plan: changed(plan, 1, activation="relu"), "activation changed"),
        (lambda plan: changed(plan, 1, off=(0,)), "neuron switched"),
        (lambda plan: changed(plan, 1, frozen=True), "layer changed"),
        (lambda plan: changed(plan, 1, neurons=tuple(range(17))), "network 2-17-16-1"),
    ):
        spiral.document.reshape("Edit", change)
        assert spiral.document.checkpoint.curve.marks[-1].text == text


def test_a_score_that_lags_behind_fast_training_names_its_epoch(open_window, qtbot):
    window = open_window("draw")

    def captions():
        return [each.text() for each in window.findChildren(QLabel) if "at epoch" in each.text()]

    window.document.train()
    qtbot.waitUntil(lambda: bool(captions()))
    points = window.document.checkpoint.curve.points
    assert captions()[0] in [f"test · at epoch {round(point.epochs, 2):.4g}" for point in points]
    window.document.train(False)
    settle(qtbot, window)
    assert not captions()
