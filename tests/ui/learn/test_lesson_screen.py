"""The screen beside a lesson shows what its text says."""

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel

from nnplayground.document.snapshot import Probe
from nnplayground.ui.learn.page import LessonPage
from tests.ui.driving import click, settle
from tests.ui.learn.test_lessons import Learner, lesson_named


def at_step(open_window, qtbot, lesson, step):
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(lesson_named(lesson))
    attempt = learner.panel.attempt
    attempt.turn_to([page.id for page in attempt.lesson.pages].index(step))
    settle(qtbot, learner.window)
    return learner


def test_the_map_stays_while_the_ball_climbs_out_and_unused_tools_are_away(open_window, qtbot):
    learner = at_step(open_window, qtbot, "learning", "too-large-a-step")
    panel, unused = learner.find("landscapePanel"), ("neuronPiece", "layerPiece", "optimizer", "score")
    assert not any(learner.find(name).isVisible() for name in unused)
    qtbot.waitUntil(lambda: panel.land is not None and panel.land.request.now is learner.document.checkpoint)
    reach = panel.land.extent.reach
    for steps, in_view in (2, True), (1, False):
        learner.step_at("2.5", steps)
        qtbot.waitUntil(lambda: panel.land.request.now is learner.document.checkpoint)
        assert panel.land.extent.reach == reach and panel.land.extent.holds(panel.land.ball) == in_view
    assert "out of view" in panel.words.text()
    learner.panel.dismiss()
    learner.window.workspace.unfold_settings()
    qtbot.waitUntil(lambda: all(learner.find(name).isVisible() for name in unused))


def test_a_threshold_is_minus_the_bias_and_a_probed_row_has_its_target(open_window, qtbot):
    learner = at_step(open_window, qtbot, "perceptron", "a-threshold")
    learner.set_gate(1, 2, 2.5)
    learner.document.view.set_probe(Probe(np.array([1.0, 1.0])))
    settle(qtbot, learner.window)
    table = learner.find("truthTable")
    assert learner.document.network.parameters.tolist() == [1, 2, -2.5]
    assert [case.numbers[2:4] for case in table.cases] == [("0", "0"), ("2", "0"), ("1", "0"), ("3", "1")]
    assert table.current == 3 and learner.find("probeReadout").answer.endswith("target: 1")
    learner.window.menus.actions["thresholds"].trigger()
    qtbot.waitUntil(lambda: table.cases[0].numbers[2] == "−2.5")


def test_the_chain_rule_is_that_of_the_link_asked_about(open_window, qtbot):
    learner = at_step(open_window, qtbot, "backpropagation", "a-weights-gradient")
    step = learner.find("stepPanel").step
    gradient = step.backprop.gradient[step.parameter_for(learner.document.view.selection)]
    assert round(float(gradient), 6) == 0.082167  # as in Mazur's exercise
    assert learner.document.checkpoint.output_names == ("ŷ₁", "ŷ₂")


def test_the_test_score_is_out_of_sight_until_asked_for(open_window, qtbot):
    learner = at_step(open_window, qtbot, "overfitting", "weight-decay")
    captions = [label.text() for label in learner.find("toolbar").findChildren(QLabel)]
    assert any(text.startswith("on validation") for text in captions)
    curves = learner.find("curvesPanel")
    assert [line.name for line in curves.chart.curves.lines] == ["training", "validation"]
    next(each for each in curves.findChildren(QAction) if each.text() == "Test curve").trigger()
    assert curves.chart.curves.lines[-1].name == "test"


def test_a_reply_follows_the_prediction_and_the_tab_returns_with_its_title(open_window, qtbot):
    learner = at_step(open_window, qtbot, "perceptron", "until-all-are-right")
    attempt = learner.panel.attempt
    attempt.answer(predicted := "Move the line to the middle of the gap")
    learner.step(10)
    qtbot.waitUntil(lambda: attempt.is_done)
    page = next(each for each in learner.panel.findChildren(LessonPage) if each.isVisible())
    parts = "You predicted", predicted, "That would be safer", "What happens"
    places = [page.explanation.source.index(part) for part in parts]
    assert places == sorted(places)
    for _ in range(2):  # past a step without tabs
        click(learner.panel.next)
        settle(qtbot, learner.window)
    qtbot.waitUntil(lambda: learner.find("lowerTabs").height() > 20)


def test_only_the_settings_in_use_are_shown_and_gradient_sizes_end_with_the_lesson(open_window, qtbot):
    learner = at_step(open_window, qtbot, "overfitting", "stop-in-time")
    assert learner.find("patience").isVisible()
    assert not any(learner.find(name).isVisible() for name in ("dropout", "seed", "fullBatch"))
    learner.document.view.set_display(gradients=True)
    learner.panel.dismiss()
    learner.window.workspace.unfold_settings()
    qtbot.waitUntil(learner.find("seed").isVisible)
    assert not learner.document.view.display.gradients


def test_written_names_stay_to_be_compared(open_window, qtbot):
    learner = at_step(open_window, qtbot, "next-letter", "writing")
    for count in 1, 2, 3:
        click(learner.find("writeButton"))
        qtbot.waitUntil(lambda count=count: learner.document.view.tried.lines_written == count)
    sheet = learner.find("writtenText")
    assert [bool(each.verdict) for each in sheet.samples] == [True] * 3
    assert sheet.height() >= 3 * sheet.line_height
    click(learner.panel.next)  # to the transformer, which wrote none of them
    settle(qtbot, learner.window)
    assert not sheet.samples


def test_the_test_points_judge_only_once_they_are_chosen(open_window, qtbot):
    learner = at_step(open_window, qtbot, "overfitting", "judge-once")
    learner.window.workspace.tabs.bring_to_front("mistakes")
    panel = learner.find("mistakesPanel")
    qtbot.waitUntil(lambda: panel.review is not None)
    assert not learner.panel.attempt.is_done
    click(panel.parts.buttons["test"])
    qtbot.waitUntil(lambda: learner.panel.attempt.is_done)
