"""The README's film. It draws a digit, makes the network forget and learn again, and drags in a layer."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF

from docs.pictures.camera import canvas_of, opened, path_of_piece, pen_paths, photograph, settle
from nnplayground.ui.style.motion import Animation
from tests.ui.driving import click, move, press, release, wait

THREE = "~01 30 51 53 34 24 24 44 56 58 39 08"
FRAME_MILLISECONDS = 100
PALETTE_FRAMES = 12


def film_drag(window, widget, path, every=1):
    frames = []
    press(widget, path[0])
    for count, point in enumerate(path):
        move(widget, point)
        if count % every == 0:
            wait(0.03)
            frames.append(photograph(window, widget.mapTo(window, point)))
    release(widget, path[-1])
    return frames


def film_motion(window):
    """What is moving now, at its own speed."""
    wait(0.05)
    frames, moving = [], [each for each in window.findChildren(Animation) if each.playing]
    for time in range(0, max((each.duration() for each in moving), default=0), FRAME_MILLISECONDS):
        for each in moving:
            each.setCurrentTime(time)
        frames.append(photograph(window))
    for each in moving:
        each.stop()
    return frames


def film_hint_button(window):
    """Points at the first button of the hint bar, and clicks it."""
    button = window.workspace.panel("first").buttons[0]
    frames = [photograph(window, button.mapTo(window, QPointF(button.rect().center())))] * 14
    click(button)
    return frames


def film_training(window):
    """Until it stops, at a little over the real speed."""
    frames = []
    while window.document.running:
        wait(0.3)
        frames += [photograph(window)] * 2
    return frames


def still(window, frames):
    settle(window, 0.6)
    return [photograph(window)] * frames


def tour(path):
    with opened("draw", captions=True, motion=True) as window:
        film = still(window, 8)
        film += film_drag(window, canvas_of(window), *pen_paths(window, THREE), every=12)
        film += film_motion(window) + still(window, 6)
        film += film_hint_button(window) + still(window, 10)
        film += film_hint_button(window) + film_training(window) + still(window, 14)
        gap = window.workspace.diagram.scene.layout.gap_x(3)
        film += film_drag(window, *path_of_piece(window, "layer", gap))
        film += film_motion(window) + still(window, 30)
    # One palette for all frames keeps the still parts still.
    samples = Image.fromarray(np.vstack(film[:: -len(film) // PALETTE_FRAMES]))
    palette = samples.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in film)
    first.save(path, save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0)
