"""The training digits that are written by program, and the projects that were saved before them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from nnplayground.resources.digit_styles import write_digit

from nnplayground import api
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.explain.drawings.familiarity import TrainingImages
from nnplayground.lessons.checks import same_data
from tests.handwriting import RARER_DIGITS, strokes_of

OLDER = Path(__file__).parents[1] / "project" / "fixtures" / "version-2" / "digits.nnp"


@pytest.fixture(scope="module")
def rarer():
    rng = np.random.default_rng(0)
    return [(str(digit), ink_strokes(strokes_of(shape, rng))) for digit, shape in RARER_DIGITS * 10]


@pytest.mark.parametrize("name", ["draw", "convolution"])
def test_slashed_zeros_and_flat_fives_are_read(rarer, name):
    digits, images = zip(*rarer, strict=True)
    assert np.mean(np.equal(api.load(name).predict(images), digits)) > 0.96


def test_slashed_zeros_and_flat_fives_are_familiar(rarer):
    data = api.load("draw").checkpoint.data
    index = TrainingImages(data)
    assert np.mean([index.judge(image, data).is_unfamiliar for _, image in rarer]) < 0.04


def test_written_digits_lie_nearest_to_peoples_digits_of_their_kind():
    rng, digits, labels = np.random.default_rng(0), load_builtin("digits"), np.arange(200) % 10
    written = np.array([ink_strokes(write_digit(digit, rng)) for digit in labels])
    people = digits.inputs[:29_992]
    nearest = (np.square(people).sum(axis=1) - 2 * written @ people.T).argmin(axis=1)
    assert np.mean(digits.labels[nearest] == labels) > 0.85


def test_an_older_project_keeps_the_digits_it_was_saved_with(tmp_path):
    api.load(OLDER).save(tmp_path / "again.nnp")
    model, new = api.load(tmp_path / "again.nnp"), load_builtin("digits")
    old, scores = model.checkpoint.data, model.scores()
    found = [scores[f"{part}_loss"] for part in old.rows]
    assert found == pytest.approx([0.331973, 0.323161, 0.373202], abs=1e-5)  # as version 2.0.0 gave them
    assert (len(old.dataset), len(new)) == (32_992, 42_992)
    np.testing.assert_array_equal(old.dataset.inputs[old.rows["test"]], new.inputs[-3000:])
    # A lesson that was begun on them goes on, and is marked, as if its data were unchanged.
    assert same_data(old, replace(old, dataset=new))
    assert not same_data(old, replace(old, dataset=new.for_autoencoder))
    assert not same_data(old, replace(old, dataset=load_builtin("mnist")))
