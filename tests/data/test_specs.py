"""What goes in and what comes out."""

from typing import get_args

import numpy as np
import pytest

from nnplayground.data.specs import DRAWING, Classes, InputKind, Picture
from nnplayground.engine.inference import classes_of
from nnplayground.project import recipes
from nnplayground.ui.inputs.registry import INPUTS


def test_every_kind_of_input_has_a_starter_and_views():
    letters = {"text", "sequence"}  # their networks are not dense, and have recipes of their own
    assert set(get_args(InputKind)) == set(recipes.STARTERS) | letters == set(INPUTS)


def test_a_network_without_data_takes_plain_numbers():
    spec = recipes.blank(3).schema.input
    assert (spec.column_names, spec.can_be_typed) == (("x₁", "x₂", "x₃"), True)
    assert not (spec.can_be_painted or spec.can_be_plotted)


@pytest.mark.parametrize("units", [1, 2, 5])
def test_the_winner_is_the_one_that_the_engine_scores(units):
    outputs = np.random.default_rng(0).integers(3, size=(50, units)) / 2  # with ties
    output = Classes(("y",), tuple("abcde"[: max(units, 2)]))
    assert output.winners(outputs).ravel().tolist() == classes_of(outputs).tolist()


def test_a_pictures_channels_lie_side_by_side_and_it_is_no_drawing():
    assert Picture(height=1, width=2, channels=2).column_names == (
        "pixel 1.1",
        "pixel 1.2",
        "pixel 2.1",
        "pixel 2.2",
    )
    assert not DRAWING.takes_rows_of(Picture(height=16, width=16))
