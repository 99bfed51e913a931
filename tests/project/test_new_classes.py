from dataclasses import replace

import numpy as np

from nnplayground import api
from nnplayground.data.painting import add_points
from nnplayground.editing import edits
from nnplayground.engine.inference import classes_of, predict


def test_painting_a_new_class_changes_no_answer():
    now = api.load("spiral").train(100).checkpoint
    rows = now.data.dataset.inputs
    before = classes_of(predict(now.network, rows))
    for new_class in (2, 3):
        painted = add_points(now.data.dataset, [[0.0, new_class]], new_class)
        now = edits.with_data(now, replace(now.data, dataset=painted), keep_run=True)
        assert now.network.output_count == new_class + 1
        np.testing.assert_array_equal(classes_of(predict(now.network, rows)), before)
