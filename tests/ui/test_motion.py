"""Motion: the switch, the animation, and what moves in the diagram."""

from PySide6.QtWidgets import QWidget

from nnplayground.ui import motion
from nnplayground.ui.motion import Animation, choose_motion, motion_wanted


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
