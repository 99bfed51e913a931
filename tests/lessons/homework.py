"""A teacher's folder with a lesson that uses every kind of step."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from nnplayground.editing import edits
from nnplayground.project import recipes
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Pin

AND = [20, 20, -30]


def gate(parameters):
    now = recipes.open_model("and-gate").current
    return edits.with_weights(now, now.network.with_parameters(np.array(parameters, np.float32)))


def write_lesson(folder):
    """Its project file holds the solution, both as weights and as a pinned run."""
    folder.mkdir(exist_ok=True)
    solved = gate(AND)
    project = replace(recipes.open_model("and-gate"), current=solved, pins=(Pin("SECRET", solved, {}),))
    save_project(project, folder / "gate.nnp")
    for name in ("neuron.png", "solution.png"):
        Image.new("RGB", (600, 120), "steelblue").save(folder / name)
    return Path(shutil.copy(Path(__file__).with_suffix(".toml"), folder))
