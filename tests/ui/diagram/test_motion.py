"""Motion: the switch, the animation, and what moves in the diagram."""

import math
import time
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from nnplayground.document.changes import Change
from nnplayground.editing.architecture_edits import add_skip
from nnplayground.ui.diagram.sweeps import SignalSweep, StepSweep
from nnplayground.ui.style import motion
from nnplayground.ui.style.motion import Animation, choose_motion, motion_wanted
from tests.ui.driving import click, move, press, release


def frame(diagram, progress=None):
    """The diagram's pixels as (rows, columns, RGB), at that point of its animation."""
    if progress is not None:
        animation = diagram.animator.animation
        animation.setCurrentTime(round(progress * animation.duration()))
    image = diagram.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def take_a_step(window):
    """Without the event loop, in which the animation would run on."""
    document, before = window.document, window.document.checkpoint.progress.step
    document.step()
    while document.checkpoint.progress.step == before:
        time.sleep(0.001)
        document.tick()
    return window.workspace.diagram.animator.sweep


def is_still(widget):
    return not any(each.playing for each in widget.findChildren(Animation))


def test_motion_follows_the_system_until_the_user_chooses(qapp, monkeypatch):
    assert motion_wanted()
    monkeypatch.setattr(motion, "_system_reduces_motion", lambda: True)
    assert not motion_wanted()
    choose_motion(True)
    assert motion_wanted()


def test_an_animation_ends_by_itself_or_when_hidden_and_obeys_the_switch(qtbot):
    qtbot.addWidget(widget := QWidget())
    widget.show()
    seen = []
    animation = Animation(widget, lambda: seen.append(animation.progress))
    assert animation.play(0.05)
    qtbot.waitUntil(lambda: not animation.playing)
    assert seen == sorted(seen) and (seen[0], seen[-1]) == (0, 1)
    choose_motion(False)
    assert not animation.play(60) and animation.play(60, asked_for=True)
    assert animation.progress == 0
    widget.hide()
    assert not animation.playing


def test_the_signal_sets_out_when_the_pen_lifts_and_leaves_the_answer_alone(open_window):
    window = open_window("draw")
    diagram, view, canvas = (
        window.workspace.diagram,
        window.document.view,
        window.findChild(QWidget, "digitCanvas"),
    )
    before = diagram.scene.layout.columns[2].shown, view.focus
    press(canvas, (50, 40))
    for point in (150, 40), (90, 160):
        move(canvas, point)
        canvas.drawn.emit()  # as its timer does
        assert view.trace is not None and is_still(window)
        assert (diagram.scene.layout.columns[2].shown, view.focus) == before
    release(canvas, (90, 160))
    sweep, layout = diagram.animator.sweep, diagram.scene.layout
    assert isinstance(sweep, SignalSweep) and sweep.seconds < 1
    assert window.findChild(QWidget, "predictedDigit").text() == "7"

    carried = window.document.network.weights(layout.architecture.incoming[3][0])[7] * view.trace.a[2][0]
    strongest = max((each for each in sweep.pulses if each.target == 3), key=lambda each: abs(each.strength))
    assert strongest.path.pointAtPercent(0).y() == layout.columns[2].heights(np.abs(carried).argmax())

    frames = [frame(diagram, progress) for progress in (0.1, 0.4, 0.7, 1)]
    assert is_still(window) and diagram.animator.sweep is None

    def is_lit(layer, pixels):
        column = layout.columns[layer]
        x, y = (
            diagram.transform.map(column.rect(7 if layer == 3 else column.shown[0]).center())
            .toPoint()
            .toTuple()
        )
        return (pixels == frames[-1])[y - 3 : y + 3, x - 3 : x + 3].all()

    lit = [[is_lit(layer, pixels) for layer in (1, 2, 3)] for pixels in frames[:3]]
    assert lit == [[False, False, True], [True, False, True], [True, True, True]]


def test_a_chosen_point_sends_the_signal_over_a_skip_unless_motion_is_off(open_window):
    window = open_window("29-parameters")
    diagram, plot = window.workspace.diagram, window.findChild(QWidget, "boundaryPlot")
    window.document.reshape("Skip", lambda old: add_skip(old, 1, 3))
    diagram.findChildren(Animation)[-1].stop()
    click(plot)
    assert all(each.target == each.source + 1 for each in diagram.animator.sweep.pulses)  # its weights are 0
    window.document.reset()
    click(plot)
    assert {(each.source, each.target) for each in diagram.animator.sweep.pulses} == {
        (0, 1),
        (1, 2),
        (2, 3),
        (1, 3),
    }
    window.menus.actions["motion"].trigger()
    click(plot, (60, 60))
    assert take_a_step(window) is None and is_still(window)


@pytest.mark.parametrize("example", ["xor", "small-convolution"])
def test_a_step_sends_the_error_back_in_its_own_colour(open_window, example):
    window = open_window(example)
    diagram, before = window.workspace.diagram, window.document.network
    sweep = take_a_step(window)
    assert isinstance(sweep, StepSweep)
    change = window.document.network.parameters - before.parameters
    assert np.abs(sweep.changes).max() == np.abs(change).max()

    def leftmost_violet(progress):
        red, green, blue = frame(diagram, progress)[: diagram.height() - 90].T  # above the words
        return min(np.nonzero((red > green + 35) & (blue > red + 60))[0], default=math.inf)

    places = [leftmost_violet(progress) for progress in (0.2, 0.42, 0.52)]
    assert math.inf == places[0] > places[1] > places[2]
    frame(diagram, 1)
    window.document.undo()
    window.document.redo()
    assert is_still(diagram)


def test_a_step_plays_on_when_the_same_weights_are_shown_again(open_window):
    window = open_window("xor")
    sweep, now = take_a_step(window), window.document.checkpoint
    window.document._show(replace(now, network=now.network.with_parameters(now.network.parameters.copy())))
    assert sweep is not None and window.workspace.diagram.animator.sweep is sweep


def test_the_returning_error_uncovers_each_number_whole(open_window):
    window = open_window("29-parameters")
    diagram = window.workspace.diagram
    take_a_step(window)
    node = diagram.transform.mapRect(diagram.scene.layout.columns[1].rect(0)).toRect()
    number = np.s_[node.top() - 2 : node.top() + 12, node.right() + 4 : node.right() + 60]
    inked = {
        int((frame(diagram, each)[number].sum(axis=2) < 250).sum()) for each in np.arange(0.45, 0.6, 0.005)
    }
    assert len(inked) == 2


def test_training_shows_steps_when_slow_and_flows_when_fast(open_window, qtbot):
    window = open_window("xor")
    document, diagram = window.document, window.workspace.diagram
    document.set_pace(5)
    document.train()
    qtbot.waitUntil(lambda: isinstance(diagram.animator.sweep, StepSweep))
    document.set_pace(20)
    assert diagram.animator.sweep is None and not is_still(window)
    document.set_pace(math.inf)
    assert diagram.animator.flowing and is_still(window)  # it asks for no frames of its own
    flowing = frame(diagram)
    choose_motion(False)
    document.announce(Change.DISPLAY)
    assert (np.abs(frame(diagram) - flowing).max(axis=2) > 60).any()
    choose_motion(True)
    document.set_pace(20)
    document.train(False)
    assert not diagram.animator.flowing and is_still(window)
