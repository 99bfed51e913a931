"""The worked step in the real window: what it trains on, what it prints and what it lights."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.selection import spot_of_parameter
from nnplayground.ui.panels.worked_step.stage import StageView
from nnplayground.ui.style import theme
from tests.explain.calculator import ACTIVATIONS, calculate, rounds_to
from tests.projects import PROJECTS
from tests.ui.driving import click, drag, named, settle, train_for, type_into, wait


@pytest.fixture
def one_step(open_window, qtbot):
    def show(example):
        window = open_window(example)
        panel = window.workspace.panel("step")
        settle(qtbot, window)
        return window, window.document, panel

    return show


def go_to(panel, title):
    QTest.keyClick(panel.track, Qt.Key.Key_Home)
    for _ in range(panel.track.maximum()):
        if not panel.page.title.startswith(title):
            click(named(panel, "Next"))
    assert panel.page.title.startswith(title)


@pytest.mark.parametrize("part", ["test", "validation"])
def test_a_held_out_row_or_a_copy_of_it_is_shown_but_never_applied(one_step, qtbot, part):
    window, document, panel = one_step("overfitting")
    before, warning = document.network, panel.findChild(QWidget, "heldOutNote")
    stored = document.view.stored_probe(int(document.checkpoint.data.rows[part][0]))
    for probe in (stored, Probe(stored.row.copy(), stored.answers)):
        document.view.set_probe(probe)
        settle(qtbot, window)
        click(named(panel, "Apply"))
        assert document.network is before
        assert panel.page.rows and warning.isVisible() and part in warning.text()
    click(named(panel, "Another sample"))
    settle(qtbot, window)
    assert not warning.isVisible()
    click(named(panel, "Apply"))
    assert document.network is not before


def test_a_drawing_is_worked_through_once_its_label_is_given(one_step, qtbot):
    window, document, panel = one_step("draw")
    canvas, before = window.findChild(QWidget, "digitCanvas"), document.network
    shares = [(0.3, 0.2), (0.65, 0.25), (0.45, 0.48), (0.68, 0.68), (0.3, 0.8)]
    drag(canvas, [(x * canvas.width(), y * canvas.height()) for x, y in shares])
    settle(qtbot, window)
    np.testing.assert_array_equal(panel.step.row, document.view.probe.row)
    go_to(panel, "Forward: output")
    click(named(panel, "Next"))
    assert not panel.page.rows and "right answer" in panel.page.note
    assert not named(panel, "Apply").isEnabled()

    QTest.keyClick(named(panel, "Target", QComboBox), Qt.Key.Key_3)
    settle(qtbot, window)
    assert panel.page.note.startswith("The target is 3,")
    go_to(panel, "Update")
    for printed in panel.sums.accessibleName().split("; "):
        if printed.count(" = ") == 2:
            _, arithmetic, result = printed.split(" = ")
            assert rounds_to(calculate(arithmetic), result), printed
    click(named(panel, "Apply"))
    assert document.network is not before

    drag(canvas, [(10, 10), (40, 40)])
    settle(qtbot, window)
    assert not named(panel, "Apply").isEnabled()  # another drawing needs another label


def test_a_regression_asks_for_a_number_and_calls_its_loss_scaled(one_step, qtbot):
    window, document, _ = one_step("xor")
    document.open(PROJECTS["regression"]())
    panel = window.workspace.panel("step")
    document.view.set_probe(Probe(np.nan_to_num(document.view.probe.row) + 0.5))
    settle(qtbot, window)
    type_into(named(panel, document.checkpoint.encoder.schema.target, QLineEdit), "12,5")
    settle(qtbot, window)
    go_to(panel, "Scaled loss")
    assert panel.page.rows[0][0].arithmetic.startswith("(12.5 − ")


def test_each_stage_lights_the_links_that_it_multiplies(one_step):
    window, document, panel = one_step("29-parameters")
    diagram = window.findChild(QWidget, "networkDiagram")

    def lit(title):
        go_to(panel, title)
        indices = diagram.scene.emphasised_links.parameters
        spots = [spot_of_parameter(document.network, int(index)) for index in indices]
        return {(spot.source[0], spot.layer, spot.is_bias) for spot in spots}

    assert lit("Forward: hidden 1") == {(0, 1, False), (0, 1, True)}
    assert lit("Backward: output") == set()
    assert lit("Backward: hidden 2") == {(2, 3, False)}
    assert lit("Backward: hidden 1") == {(1, 2, False)}
    go_to(panel, "Update")
    assert not re.search(r"\bg\b", panel.page.rule + panel.page.note + panel.sums.accessibleName())


def test_the_rate_shown_is_the_rate_in_force(one_step):
    _, document, panel = one_step("draw")
    go_to(panel, "Update")
    rate = next(each for row in panel.page.rows for each in row if each.symbol == "η")
    assert "[schedule]" in rate.arithmetic
    assert calculate(rate.arithmetic) == pytest.approx(document.checkpoint.rate, rel=1e-3)


def test_the_truth_table_holds_by_hand(open_window, qtbot):
    window = open_window("xor")
    table = window.findChild(QWidget, "truthTable")
    for _ in range(3):
        train_for(qtbot, window, 20)
        assert len(table.cases) == 4
        for case in table.cases:
            z, output = map(calculate, case.numbers[2:4])
            assert ACTIVATIONS["logistic"](z) == pytest.approx(output, abs=5.0001e-6)


def test_enlarged_it_scrolls_to_any_stage_until_the_user_scrolls(one_step, qtbot):
    window, _, panel = one_step("draw")
    click(window.findChild(QWidget, "tabsEnlargeButton"))
    area = named(panel, "The numbers of this stage")
    for place in (panel.track.maximum(), 3, 0, 6, 2):
        panel.track.setValue(place)
        settle(qtbot, window)
        wait(0.05)
        assert panel.sums.visibleRegion().boundingRect().height() >= min(panel.sums.height(), 400), place
    QTest.keyClick(area, Qt.Key.Key_PageDown)
    scrolled = area.verticalScrollBar().value()
    click(named(panel, "Another sample"))
    settle(qtbot, window)
    assert area.verticalScrollBar().value() == scrolled


def test_at_the_loss_the_diagram_and_the_text_show_the_outputs(one_step):
    window, _, panel = one_step("draw")
    go_to(panel, "Loss")
    outputs = panel.step.backprop.trace.outputs[0]
    np.testing.assert_array_equal(window.workspace.diagram.scene.lights(3), outputs)
    printed = panel.page.note.partition("ŷ = (")[2].removesuffix(").").split(", ")
    assert 0.9995 < outputs.max() < 1 and 0.999 < calculate(printed[outputs.argmax()]) < 1


def test_enlarged_it_shows_the_stage_whole_among_its_neighbours(one_step, qtbot):
    window, _, panel = one_step("protein")
    views = panel.findChildren(StageView)
    assert sum(view.isVisible() for view in views) == 1
    click(window.findChild(QWidget, "tabsEnlargeButton"))
    go_to(panel, "Backward")
    qtbot.waitUntil(lambda: panel.sums.visibleRegion().boundingRect() == panel.sums.rect())
    sums = [view.sums.accessibleName() for view in views if view.isVisible()]
    assert len(set(sums)) == 6
    assert any(each.startswith("E = ") for each in sums)
    for racing, shown in ((True, 1), (False, 6)):
        window.document.train(racing)
        qtbot.waitUntil(lambda shown=shown: sum(view.isVisible() for view in views) == shown)


def play_out(panel):
    """Lets each stage's time run out, and returns the titles that were played."""
    titles = []
    while panel.playback.playing:
        titles.append(panel.page.title)
        panel.playback.setCurrentTime(panel.playback.duration())
    return titles


def test_play_goes_through_every_stage_once_and_changes_nothing(one_step):
    _, document, panel = one_step("by-hand")
    before = document.checkpoint
    click(named(panel, "Play"))
    panel.playback.setCurrentTime(panel.playback.duration())
    click(named(panel, "Pause"))
    assert panel.track.place == 1 and not play_out(panel)
    click(named(panel, "Play"))
    phases = [title.split(":")[0] for title in play_out(panel)]
    assert phases == ["Forward", "Forward", "Loss", "Backward", "Backward", "The chain rule"]
    assert panel.page.title.startswith("Update") and document.checkpoint is before
    click(named(panel, "Replay"))
    assert panel.track.place == 0 and panel.playback.playing
    click(named(panel, "Next"))
    assert not panel.playback.playing


def test_play_pauses_training_and_waits_for_the_right_answer(one_step, qtbot):
    window, document, panel = one_step("xor")
    document.view.set_probe(Probe(np.array([0.3, 0.8])))
    document.train()
    click(named(panel, "Play"))
    settle(qtbot, window)
    play_out(panel)
    assert not document.running and "right answer" in panel.page.note
    assert named(panel, "Target", QComboBox).hasFocus()
    QTest.keyClick(named(panel, "Target", QComboBox), Qt.Key.Key_1)
    settle(qtbot, window)
    play_out(panel)
    assert panel.page.title.startswith("Update")


def test_the_errors_of_all_layers_share_one_scale_of_colour(one_step):
    _, document, panel = one_step("by-hand")
    # Matt Mazur's δs: the first output's, which is the largest, and the first hidden neuron's.
    for title, error in (("Backward: output", 0.138499), ("Backward: hidden", 0.008771)):
        go_to(panel, title)
        assert document.view.display.emphasis.reach == pytest.approx(0.138499, abs=1e-6)
        image = panel.sums.grab().toImage().convertToFormat(QImage.Format.Format_ARGB32)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
        wanted = theme.colours().of_error(error / 0.138499).getRgb()[:3]
        assert (np.abs(pixels - wanted).max(axis=1) <= 1).sum() > 300
