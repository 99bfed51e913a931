"""Rebuilds the data and the trained examples: python -m nnplayground.resources.rebuild [data] [EXAMPLE…]"""

import sys
from dataclasses import replace
from pathlib import Path

from nnplayground.api import Model
from nnplayground.project.examples import EXAMPLES
from nnplayground.state.checkpoint import Project

from .build_data import build_data


def train_example(name: str) -> None:
    for file, recipe in EXAMPLES[name].recipes_by_file().items():
        model = Model(Project(name, recipe)).train()
        # The optimizer's memory would triple the file, and it builds up again within a few steps.
        progress = replace(model.checkpoint.progress, moments=None, updates=0)
        model.checkpoint = replace(model.checkpoint, progress=progress)
        model.save(Path(__file__).parent / "examples" / file)
        print(file, model.scores())


def main(names: list[str]) -> None:
    for name in names or ["data", *(name for name, example in EXAMPLES.items() if example.ships_trained)]:
        if name == "data":
            build_data()
        else:
            train_example(name)


if __name__ == "__main__":
    main(sys.argv[1:])
