import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from nnplayground.data import encoding
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.encoding import EXTRA_FEATURES, fit_encoder
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Classes, Drawing, Feature, Schema, Table, Values

pytestmark = pytest.mark.filterwarnings("error")


def numbers(inputs):
    features = tuple(Feature(f"x{column}") for column in range(inputs.shape[1]))
    return Dataset(
        "", Schema(Table(features, standardise=True), Values(("y",))), inputs, 50.0 + np.arange(len(inputs))
    )


def test_scaling_and_filling_match_scikit_learn_on_the_training_rows(monkeypatch):
    monkeypatch.setattr(encoding, "BLOCK_CELLS", 100)
    inputs = np.random.default_rng(0).normal((5, -1e6, 0), (2, 300, 1e-4), (60, 3))
    inputs[::4, 1] = np.nan
    data = PreparedData(numbers(inputs))
    known = inputs[data.rows["train"]]
    filler, scaler = SimpleImputer().fit(known), StandardScaler().fit(known)
    for part in ("train", "test"):
        expected = scaler.transform(filler.transform(inputs[data.rows[part]]))
        np.testing.assert_allclose(data.inputs(part), expected, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_a_column_does_not_matter(unit):
    inputs = np.random.default_rng(0).normal(size=(20, 2))
    scaled, plain = (PreparedData(numbers(each)).inputs("train") for each in (inputs * unit, inputs))
    np.testing.assert_allclose(scaled, plain, atol=1e-6)


def test_constant_and_empty_columns_do_no_harm():
    data = PreparedData(numbers(np.tile([0.1, 0.0, np.nan], (30, 1))))
    np.testing.assert_allclose(data.inputs("train"), 0, atol=1e-9)
    assert np.abs(data.encoder.encode(np.array([[0.2, 1.0, 1.0]]))).max() <= 1


def test_categories_stay_one_hot_and_a_missing_one_is_the_shares():
    schema = Schema(
        Table((Feature("colour", ("red", "blue")),), standardise=True), Classes(("y",), ("a", "b"))
    )
    dataset = Dataset("", schema, np.eye(2)[[0, 0, 0, 1]], np.zeros(4))
    encoded = fit_encoder(dataset, np.arange(4), ()).encode(np.array([[0, 1], [np.nan, np.nan]]))
    assert encoded.tolist() == [[0, 1], [0.75, 0.25]]


def test_targets_go_to_the_network_and_come_back_in_the_users_units():
    data = PreparedData(numbers(np.zeros((30, 1))))
    scaled = data.targets("train", 1)
    assert (scaled.mean(), scaled.std()) == pytest.approx((0, 1), abs=1e-6)
    np.testing.assert_allclose(data.encoder.decode(scaled)[:, 0], data.answers("train")[:, 0], rtol=1e-6)


def test_built_in_points_are_not_scaled_and_extras_follow_them():
    encoder = PreparedData(load_builtin("moons"), extras=tuple(EXTRA_FEATURES)).encoder
    np.testing.assert_allclose(encoder.encode(np.array([[2.0, -3.0]])), [[2, -3, 4, 9, -6, *np.sin([2, -3])]])
    assert np.isfinite(encoder.encode(np.array([[1e300, -1e300]]))).all()


def test_pixels_go_from_the_files_paper_and_ink_to_minus_one_and_one():
    drawing = Drawing(pixel_range=(255, 0))
    assert drawing.from_source(np.array([255, 0, 127.5, 300, np.nan])).tolist() == [
        -1,
        1,
        0,
        -1,
        -1,
    ]


def test_own_samples_are_repeated_but_stay_a_small_share():
    data = PreparedData(load_builtin("moons")).with_own_sample(np.array([9.0, 9.0]), 1)
    inputs, targets = data.training_set(1)
    own = inputs[:, 0] == 9
    assert (own.sum(), len(inputs), targets[own].min()) == (12, 252, 1)


def test_the_baseline_guesses_from_the_training_rows():
    data = PreparedData(load_builtin("protein"))
    commonest = np.bincount(data.dataset.labels).argmax()
    assert data.baseline("test") == np.mean(data.answers("test")[:, 0] == commonest)
