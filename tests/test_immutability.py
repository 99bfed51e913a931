"""Nothing in a project can be changed in place, since undo, pins and the worker share its parts."""

import copy
import dataclasses
from pathlib import Path

import numpy as np
import pytest

from nnplayground import api

FIXTURES = Path(__file__).parent / "project" / "fixtures" / "version-2"


def changeable(value, place):
    """The places of all that could be changed, through fields and through what properties remember."""
    if isinstance(value, np.ndarray):
        yield from [place] * value.flags.writeable
    elif isinstance(value, tuple):
        for index, each in enumerate(value):
            yield from changeable(each, f"{place}[{index}]")
    elif isinstance(value, dict):
        yield from [place] * (type(value) is dict)
        yield from changeable(tuple(value.values()), place)
    elif dataclasses.is_dataclass(value):
        yield from [place] * (not value.__dataclass_params__.frozen)
        for name, each in vars(value).items():
            if not name.startswith("_") and name != "for_autoencoder":  # which leads back here
                yield from changeable(each, f"{place}.{name}")
    elif isinstance(value, list | set):
        yield place


@pytest.mark.parametrize("name", ["pins", "file", "drawings", "autoencoder"])
def test_a_project_is_immutable_when_opened_trained_and_edited(name):
    model = api.load(FIXTURES / f"{name}.nnp")
    for step in model.scores, lambda: model.train(1), lambda: model.change(activation="gelu"), model.reset:
        step()
        assert list(changeable(model.project, "project")) == []


def test_writing_is_refused_but_a_copy_can_be_changed():
    rows = np.random.default_rng(0).normal(size=(20, 3))
    model = api.build(api.table(rows, rows[:, 0])).train(1)
    now, before = model.checkpoint, model.predict(rows)
    for array in now.network.parameters, now.network.biases(1), now.data.inputs("train"):
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 0
    with pytest.raises(TypeError, match="read-only"):
        now.curve.points[0].scores.clear()
    assert copy.deepcopy(model).predict(rows) == before
    rows[:] = 0  # the caller's own array is neither frozen nor shared
    assert now.data.dataset.inputs.all()
