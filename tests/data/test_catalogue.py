import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.data.images.rasterize import ink_strokes

GENERATED = [name for name, entry in CATALOGUE.items() if entry.generated]


@pytest.mark.parametrize("name", [name for name in CATALOGUE if name != "usps"])
def test_every_set_agrees_with_its_entry_and_schema(name):
    dataset, entry = load_builtin(name), CATALOGUE[name]
    assert (dataset.builtin, dataset.name) == (name, entry.title)
    assert (dataset.schema.input.kind, dataset.generated) == (entry.kind, entry.generated)
    assert dataset.inputs.shape == (len(dataset.targets), len(dataset.schema.column_names))
    assert np.isfinite(dataset.inputs).all()
    if dataset.schema.classes and not dataset.schema.input.text:
        assert set(dataset.targets[:, 0]) == set(range(len(dataset.schema.classes)))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(PlaygroundError, match=r"spirl.*spiral"):
        load_builtin("spirl")


def test_stored_sets_are_shared_and_cannot_be_changed():
    assert load_builtin("protein") is load_builtin("protein")
    with pytest.raises(ValueError, match="read-only"):
        load_builtin("protein").inputs[0, 0] = 1


def test_importing_the_catalogue_leaves_the_slow_modules_alone():
    script = "import sys, nnplayground.data.builtin.catalogue; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"nnplayground.data.tables", "urllib.request", "PIL"} & set(modules.stdout.split())


@pytest.mark.parametrize("name", GENERATED)
def test_generated_sets_follow_their_controls(name):
    dataset = load_builtin(name, Generated(101, 0.3, 5))
    assert len(dataset) == 101
    assert dataset.schema.input.standardise == (name == "line")
    assert dataset.schema.input.standardise or np.abs(dataset.inputs).max() < 3.6
    if name == "rare":
        assert np.bincount(dataset.labels).tolist() == [96, 5]
    elif dataset.schema.classes:
        assert np.ptp(np.bincount(dataset.labels)) <= 1

    def rows(*controls):
        other = load_builtin(name, Generated(*controls))
        return np.column_stack([other.inputs, other.targets[:, 0]]).tolist()

    assert rows(101, 0.3, 5) == rows(101, 0.3, 5) != rows(101, 0.3, 6)
    assert rows(101, 0.3, 5) != rows(101, 0, 5)


@pytest.mark.parametrize("name", [name for name in GENERATED if name != "rare"])  # its classes overlap
def test_generated_sets_can_be_learned(name):
    dataset = load_builtin(name)
    model, least = (
        (KNeighborsClassifier(3), 0.98) if dataset.schema.classes else (KNeighborsRegressor(3), 0.9)
    )
    held_out = np.arange(len(dataset)) % 5 == 0
    model.fit(dataset.inputs[~held_out], dataset.targets[~held_out, 0])
    assert model.score(dataset.inputs[held_out], dataset.targets[held_out, 0]) >= least


@pytest.mark.parametrize("name", ["blobs", "curve", "moons", "circles", "xor-points", "spiral"])
def test_a_line_separates_only_the_blobs(name):
    dataset = load_builtin(name)
    score = (
        LogisticRegression()
        .fit(dataset.inputs, dataset.targets[:, 0])
        .score(dataset.inputs, dataset.targets[:, 0])
    )
    assert score == 1 if name == "blobs" else score < 0.92


def test_the_spirals_arms_keep_clear_of_each_other():
    spiral = load_builtin("spiral")
    first, second = (spiral.inputs[spiral.targets[:, 0] == label] for label in (0, 1))
    assert np.linalg.norm(first[:, None] - second, axis=2).min() > 0.25


def test_rain_stays_a_chance():
    rain = load_builtin("rain", Generated(noise=1))
    assert 0 <= rain.inputs.min() < rain.inputs.max() <= 1
    assert 0 <= rain.targets[:, 0].min() < rain.targets[:, 0].max() <= 1


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        (Generated(0), "number"),
        (Generated(10**9), "number"),
        (Generated(noise=np.nan), "Noise"),
        (Generated(seed=-1), "seed"),
    ],
)
def test_impossible_controls_are_refused(controls, cause):
    with pytest.raises(PlaygroundError, match=cause):
        load_builtin("moons", controls)


@pytest.mark.parametrize(
    ("name", "negated", "rule"),
    [("and", "nand", np.logical_and), ("or", "nor", np.logical_or), ("xor", "xnor", np.logical_xor)],
)
def test_gates_follow_logic(name, negated, rule):
    gate = load_builtin(name)
    assert gate.inputs.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    np.testing.assert_array_equal(gate.targets[:, 0], rule(*gate.inputs.T))
    np.testing.assert_array_equal(load_builtin(negated).targets[:, 0], 1 - gate.targets[:, 0])


def test_proteins_have_the_published_class_sizes():
    assert np.bincount(load_builtin("protein").labels).tolist() == [143, 52, 77, 35, 2, 2, 20, 5]
    assert load_builtin("protein-membrane").targets[:, 0].sum() == 77 + 35 + 2 + 2 + 20 + 5


def test_the_predicted_protein_score_is_not_among_the_inputs():
    score = load_builtin("protein-score")
    assert score.schema.output.task == "regression"
    assert score.schema.target not in score.schema.column_names
    assert (score.inputs[0].tolist(), score.targets[0, 0]) == ([0.49, 0.29, 0.48, 0.5, 0.56, 0.35], 0.24)


def test_mnist_has_its_standard_split():
    mnist = load_builtin("mnist")
    assert (len(mnist), mnist.test_rows) == (70_000, 10_000)
    assert mnist.targets[:5, 0].tolist() == [5, 0, 4, 1, 9]
    assert mnist.targets[60_000:60_005, 0].tolist() == [7, 2, 1, 0, 4]


def test_digits_keep_test_images_out_of_training():
    digits, mnist = load_builtin("digits"), load_builtin("mnist")
    assert (digits.inputs.dtype, digits.inputs.min(), digits.inputs.max()) == (np.float32, -1, 1)
    train, test, mnist_test = (
        {hash(image.tobytes()) for image in images}
        for images in (*np.split(digits.inputs, [-digits.test_rows]), mnist.inputs[-mnist.test_rows :])
    )
    assert not train & (test | mnist_test)
    assert (len(test), len(test & mnist_test)) == (3000, 2000)


def test_drawings_lie_nearest_to_stored_digits_of_their_kind():
    drawings = {
        1: [[[0, 0.5], [0.4, 0], [0.4, 1]]],
        4: [[[0.2, 0], [0, 0.6], [0.7, 0.6]], [[0.5, 0.2], [0.5, 1]]],
        7: [[[0, 0], [0.6, 0], [0.25, 1]], [[0.15, 0.5], [0.7, 0.5]]],
    }
    digits = load_builtin("digits")
    neighbours = KNeighborsClassifier().fit(digits.inputs, digits.targets[:, 0])
    assert neighbours.predict([ink_strokes(strokes) for strokes in drawings.values()]).tolist() == [1, 4, 7]


def test_the_stored_data_fits_its_share_of_the_wheel():
    stored = (files("nnplayground.resources") / "data").iterdir()
    assert sum(len(file.read_bytes()) for file in stored) < 11_000_000
