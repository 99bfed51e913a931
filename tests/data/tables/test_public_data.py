"""Public files that nobody on this project made. They lie beside the project, if they are there at all."""

from pathlib import Path

import numpy as np
import pytest

from nnplayground.data.tables import load_dataset, load_test_set

FOLDER = Path(__file__).parents[4] / "shared" / "data"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the public data is absent")


@pytest.mark.parametrize(
    ("name", "kind", "shape", "classes"),
    [
        ("points/circles.txt", "points", (300, 2), 2),
        ("points/linearly_separable.txt", "points", (300, 2), 2),
        ("points/non_linearly_separable.txt", "points", (300, 2), 2),
        ("tables/Aktienkauf.csv", "table", (700, 3), 2),
        ("tables/Iris.xlsx", "table", (150, 4), 3),
        ("tables/iris.data", "table", (150, 4), 3),
        ("tables/messnetz.csv", "table", (218, 23), 0),
        ("tables/penguins.csv", "table", (344, 10), 3),
        ("tables/penguins_raw.csv", "table", (344, 16), 3),
        ("tables/semeion.data", "drawing", (1593, 256), 10),
        ("tables/titanic_train.csv", "table", (891, 10), 2),
        ("tables/winequality-red.csv", "table", (1599, 11), 6),
        ("tables/yeast.data", "table", (1484, 8), 10),
        ("usps/zip.test.gz", "drawing", (2007, 256), 10),
    ],
)
def test_a_file_reads_the_same_for_training_and_testing(name, kind, shape, classes):
    dataset = load_dataset(FOLDER / name)
    assert (dataset.schema.input.kind, dataset.inputs.shape, len(dataset.schema.classes)) == (
        kind,
        shape,
        classes,
    )
    again = load_test_set(FOLDER / name, dataset.schema)
    np.testing.assert_array_equal(again.inputs, dataset.inputs)
    np.testing.assert_array_equal(again.targets[:, 0], dataset.targets[:, 0])


def test_a_few_umlauts_among_many_digits_are_read_right():
    assert "Näherung" in load_dataset(FOLDER / "tables/messnetz.csv").schema.target
