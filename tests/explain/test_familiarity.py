from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.data.dataset import Dataset
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import drawing_schema
from nnplayground.explain.drawings.familiarity import TrainingImages
from tests.handwriting import DIGITS, LETTERS, SIGNS, strokes_of

SHAPES = [shape for _, shape in DIGITS]


def images(shapes, seed=0):
    rng = np.random.default_rng(seed)
    return np.array([ink_strokes(strokes_of(shape, rng)) for shape in shapes])


def flagged(data, shapes):
    index = TrainingImages(data)
    return np.mean([index.judge(image, data).is_unfamiliar for image in images(shapes, seed=1)])


@pytest.fixture(scope="module")
def digits():
    return api.load("draw").checkpoint.data


def test_letters_and_signs_are_unlike_digits(digits):
    assert flagged(digits, SHAPES * 2) == 0
    assert flagged(digits, [*LETTERS.values(), *SIGNS.values()] * 2) > 0.9


def test_a_training_image_is_its_own_nearest(digits):
    row = digits.rows["train"][-1]
    found = TrainingImages(digits).judge(digits.dataset.inputs[row], digits)
    assert (found.nearest[0].stored_row, found.nearest[0].answer) == (row, digits.dataset.labels[row])
    assert {each.stored_row for each in found.nearest} <= set(digits.rows["train"])
    assert not found.is_unfamiliar


def test_a_verdict_does_not_depend_on_the_drawings_before_it(digits):
    index, stroke = TrainingImages(digits), strokes_of(SHAPES[0], np.random.default_rng(0))[0]
    for share in (0.6, 0.8, 0.9, 1):
        image = ink_strokes([stroke[: max(2, int(share * len(stroke)))]])
        found, afresh = index.judge(image, digits), TrainingImages(digits).judge(image, digits)
        assert found.distance == pytest.approx(afresh.distance, rel=1e-3)
        assert [each.stored_row for each in found.nearest] == [each.stored_row for each in afresh.nearest]


@pytest.mark.parametrize("copies", [1, 3])
def test_other_data_gets_a_limit_of_its_own(copies):
    shapes = [LETTERS[letter] for letter in "AKW"]
    inputs = np.tile(images(shapes * 25), (copies, 1))
    data = PreparedData(Dataset("", drawing_schema(tuple("AKW")), inputs, np.arange(len(inputs)) % 3.0))
    assert flagged(data, shapes * 10) < 0.15
    assert flagged(data, SHAPES) == 1


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_hardly_any_data_still_gives_a_verdict(digits, rows):
    few = replace(digits.dataset, inputs=images(SHAPES)[:rows], targets=np.zeros(rows), test_rows=0)
    data = PreparedData(few)
    found = TrainingImages(data).judge(np.full(256, -1.0), data)
    assert len(found.nearest) == len(data.rows["train"])
    assert np.isfinite(found.distance)
