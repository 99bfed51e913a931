"""The main job from end to end: draw, edit in mid-training, rewind, undo, save, crash, recover, reopen."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from nnplayground.base.home import home
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files import autosave
from tests.explain.calculator import calculate, rounds_to
from tests.ui.driving import click, drag, settle
from tests.ui.files.answering import answering, choosing
from tests.ui.hands import Hands, Key

THREE = [
    (0.3, 0.25),
    (0.5, 0.18),
    (0.68, 0.28),
    (0.45, 0.48),
    (0.66, 0.55),
    (0.7, 0.72),
    (0.5, 0.83),
    (0.28, 0.75),
]
SEVEN = [(0.25, 0.2), (0.5, 0.2), (0.75, 0.2), (0.6, 0.5), (0.45, 0.85)]


def read(window, shape):
    click(window.findChild(QWidget, "clearButton"))
    canvas = window.findChild(QWidget, "digitCanvas")
    drag(canvas, [(x * canvas.width(), y * canvas.height()) for x, y in shape])
    return window.findChild(QLabel, "predictedDigit").text()


def edits(h):
    def resize():
        click(h.diagram, h.control(1, "size"))
        h.type("96")

    def cut_link():
        click(h.diagram, h.neuron(2))
        h.keys(Key.Key_Period, Key.Key_Period, Key.Key_Delete)

    def switch_off():
        click(h.diagram, h.neuron(1))
        h.keys(Key.Key_Space)

    return [
        lambda: h.carry("neuron", h.neuron(2)),
        lambda: drag(h.diagram, [h.neuron(1), QPointF(200, -60)]),
        resize,
        lambda: h.carry("layer", h.gap(3)),
        lambda: h.choose(h.neuron(2), "Activation", "tanh"),
        lambda: drag(h.diagram, [h.control(1, "port"), h.neuron(4)]),
        cut_link,
        switch_off,
        lambda: h.choose(h.neuron(3), "Remove Layer"),
    ]


def test_the_main_job(qtbot, open_window, monkeypatch, tmp_path):
    monkeypatch.setattr(autosave, "DELAY", 0)
    window, path = open_window("draw"), tmp_path / "mine.nnp"
    document, hands = window.document, Hands(window, qtbot)
    assert read(window, THREE) == "3"

    click(window.findChild(QWidget, "trainButton"))
    for count, edit in enumerate(edits(hands), 1):
        step = document.checkpoint.progress.step
        qtbot.waitUntil(lambda step=step: document.checkpoint.progress.step > step + 5, timeout=60_000)
        edit()
        qtbot.waitUntil(lambda count=count: len(document.history.undo_steps) == count, timeout=60_000)
        assert document.running and read(window, SEVEN if count % 2 else THREE) == "37"[count % 2]
    click(window.findChild(QWidget, "trainButton"))
    settle(qtbot, window)
    assert document.scores["test"].accuracy > 0.965

    click(hands.diagram, hands.neuron(1))
    z, value = window.findChild(QLabel, "activationReading").text().split("   ")[0].split(" → ")
    assert rounds_to(calculate(f"max(0, {z.split(' = ')[1]})"), value.split(" = ")[1])

    present = document.checkpoint
    QTest.keyClick(window.workspace.panel("curves").chart, Key.Key_Home)
    assert hands.outline == "256-128-64-10"
    with choosing(write=path):
        window.menus.actions["save"].trigger()
    np.testing.assert_array_equal(open_project(path).current.network.parameters, present.network.parameters)
    for _ in range(4):  # the rewinding, the stroke, clearing the canvas, and then the last edit
        click(window.findChild(QWidget, "undoButton"))
    unsaved = document.checkpoint
    assert len(unsaved.network.layers) == 5

    # This leaves what a kill would. test_recovery.py sends the real signals.
    qtbot.waitUntil(lambda: any(home().glob("autosave/*/project.nnp")), timeout=60_000)
    window.shut_down(keep_work=True)

    recovered = open_window()
    with answering():
        click(recovered.workspace.notices.fix_button)
        recovered.menus.actions["save"].trigger()
    reopened = open_window(str(path))
    now = reopened.document.checkpoint
    np.testing.assert_array_equal(now.network.parameters, unsaved.network.parameters)
    assert (now.epochs, now.rate, now.curve.marks) == (unsaved.epochs, unsaved.rate, unsaved.curve.marks)
    assert read(reopened, THREE) == "3"
