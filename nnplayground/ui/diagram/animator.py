"""Decides what moves in the diagram, and when."""

import time
from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.inside.step_trace import trace_step
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram import pulses
from nnplayground.ui.diagram.magnifier import Magnifier
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.sweeps import SignalSweep, StepSweep
from nnplayground.ui.style.motion import Animation, motion_wanted

FRAMES_A_SECOND = 60
FLOW_SECONDS = 2.5  # for a bead to travel its link
LONGEST_FRAME = 0.05  # seconds; after a longer one the beads go on, and do not jump
NOT_BY_THE_USER = Change.OPENED | Change.ARCHITECTURE | Change.RECALLED


def _weights_moved(before: Checkpoint, now: Checkpoint) -> bool:
    """Whether the weights really differ: the worker publishes the same ones again after measuring them."""
    return now.network is not before.network and not (
        now.progress.step == before.progress.step
        and np.array_equal(now.network.parameters, before.network.parameters)
    )


class StageSweep:
    """One stage of the worked step: the signal into a layer, or the error back to it."""

    seconds = 0.9

    def __init__(self, scene: DiagramScene) -> None:
        assert scene.emphasis is not None and scene.trace is not None
        emphasis, shapes = scene.emphasis, scene.layout.architecture.shapes
        self._backward = scene.shows_errors
        self._target = emphasis.layer + (emphasis.stage == "backward")
        if self._backward:
            errors = [
                np.zeros(shape.units) if (lights := scene.lights(layer)) is None else lights
                for layer, shape in enumerate(shapes)
            ]
            found = pulses.error_pulses(scene, errors, emphasis.reach)
        else:
            found = pulses.signal_pulses(scene, scene.trace)
        self.pulses = [each for each in found if each.target == self._target]

    def paint(self, painter: QPainter, progress: float) -> None:
        gone = progress * (1 + pulses.TAIL + pulses.LAG)
        front = self._target - gone if self._backward else self._target - 1 + gone
        pulses.paint_pulses(painter, self.pulses, front, self._backward)


class Animator:
    def __init__(
        self,
        widget: QWidget,
        document: Document,
        magnifier: Magnifier,
        render: Callable[[DiagramScene], QPixmap],
    ) -> None:
        """Follows the document for that widget. `render` paints a scene as the widget would."""
        self._document, self._render, self._widget = document, render, widget
        self._magnifier = magnifier
        self.sweep: SignalSweep | StepSweep | StageSweep | None = None
        self.animation = Animation(widget, self._next_frame)
        self.flowing = False
        self._flow = Animation(widget, widget.update)
        self._flow.setLoopCount(-1)
        self._phase = self._flowed_at = 0.0
        self._wanted = motion_wanted()
        self._shown, self._chosen = document.checkpoint, document.view.chosen
        self._emphasis = document.view.display.emphasis

    def follow(self, scene: DiagramScene, changes: Change) -> None:
        document, view = self._document, self._document.view
        before, self._shown = self._shown, scene.now
        chosen, self._chosen = self._chosen, view.chosen
        emphasis, self._emphasis = self._emphasis, scene.emphasis
        if changes & (Change.DISPLAY | Change.RUNNING):
            self._wanted = motion_wanted()
        was_flowing = self.flowing  # then a pause is no step, though it may bring the weights of one
        self.update_flow()
        if not self._wanted or changes & NOT_BY_THE_USER or view.dragging:
            self.stop()
        elif scene.emphasis is not None:
            if scene.emphasis is not emphasis:
                moves = scene.trace is not None and scene.emphasis.stage != "loss"
                self._play(StageSweep(scene) if moves else None)
        elif view.chosen is not chosen:  # while the beads flow, a sweep for each key would halve the frames
            self._play(None if scene.trace is None or self.flowing else SignalSweep(scene, scene.trace))
        elif isinstance(self.sweep, StepSweep) and (
            document.is_racing or changes & Change.SELECTION or self._is_pointing
        ):
            self.stop()  # the live picture is wanted
        elif _weights_moved(before, scene.now) and not (document.running and self.sweep):
            unwatched = document.is_racing or was_flowing or self._is_pointing
            step = None if unwatched else trace_step(before, scene.now)
            self._play(None if step is None else StepSweep(scene, step, self._magnifier, self._render))

    def stop(self) -> None:
        self.animation.stop()

    def update_flow(self) -> None:
        """Starts or stops the beads.

        They ask for frames only at a pace too slow to bring new weights in each.
        """
        document = self._document
        self.flowing = self._wanted and document.is_racing
        if not self.flowing or document.pace >= FRAMES_A_SECOND:
            self._flow.stop()
        elif not self._flow.playing:
            self._flow.play(FLOW_SECONDS)

    def paint_under_numbers(self, painter: QPainter, scene: DiagramScene) -> None:
        if isinstance(self.sweep, SignalSweep | StageSweep):
            self.sweep.paint(painter, self.animation.progress)
        elif self.flowing:
            now = time.perf_counter()
            self._phase += min(now - self._flowed_at, LONGEST_FRAME) / FLOW_SECONDS
            self._flowed_at = now
            pulses.paint_flow(painter, scene, self._phase)

    def paint_over_all(self, painter: QPainter) -> None:
        if isinstance(self.sweep, StepSweep):
            self.sweep.paint(painter, self.animation.progress)

    @property
    def _is_pointing(self) -> bool:
        view = self._document.view
        return view.hovering or view.hovered is not None

    def _play(self, sweep: SignalSweep | StepSweep | StageSweep | None) -> None:
        self.stop()
        if sweep is not None and self.animation.play(sweep.seconds):
            self.sweep = sweep

    def _next_frame(self) -> None:
        if not self.animation.playing:
            self.sweep = None  # and with it the pictures and weights that it held
        self._widget.update()
