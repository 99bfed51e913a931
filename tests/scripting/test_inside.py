"""Weights, activations and history as arrays, and layers of any kind."""

import copy
import pickle
import re
from dataclasses import fields

import numpy as np
import pytest
from scipy.signal import correlate

from nnplayground import api
from nnplayground.data.read_options import ReadOptions
from nnplayground.engine.layers import KINDS
from nnplayground.engine.settings import SETTINGS
from nnplayground.project.data_options import DATA_OPTIONS

RNG = np.random.default_rng(0)
ROWS = RNG.normal(50, 10, (40, 3))
TABLE = api.table(ROWS, np.arange(40) % 3)
PICTURES = RNG.random((12, 8, 10, 3))
WORDS = [a + b + c for a in "bdk" for b in "aeio" for c in "lmn"]


def test_the_arrays_give_the_answer_by_hand():
    model = api.build(TABLE, hidden=[5], activation="tanh", skips=[(0, 2)], test=0).train(2)
    (w1, w2), (b1, b2), (x, h, y) = model.weights, model.biases, model.activations(ROWS)
    np.testing.assert_allclose(x, (ROWS - ROWS.mean(0)) / ROWS.std(0), atol=1e-6)
    np.testing.assert_allclose(h, np.tanh(x @ w1.T + b1), atol=1e-6)
    chances = np.exp(h @ w2.T + x @ model.parameters["2.weights_from_0"].T + b2)
    np.testing.assert_allclose(
        [y, model.probabilities(ROWS)], [chances / chances.sum(1, keepdims=True)] * 2, atol=1e-6
    )


def test_kernels_and_maps_have_their_channels_last():
    hidden = [
        api.layer("convolution", 4, "linear", kernel=5),
        "max-pool",
        api.layer("local", 2),
        "layer-norm",
        6,
    ]
    model = api.build((PICTURES, np.arange(12) % 2), hidden=hidden)
    assert [each.shape for each in model.weights] == [
        (4, 5, 5, 3),
        (0,),
        (4, 5, 2, 3, 3, 4),
        (2,),
        (6, 40),
        (1, 6),
    ]
    x, maps, pooled, *_ = model.activations(PICTURES)
    by_hand = correlate(np.pad(x[3], ((2, 2), (2, 2), (0, 0))), model.weights[0][1], "valid")[..., 0]
    np.testing.assert_allclose(maps[3, :, :, 1], by_hand, atol=1e-5)
    np.testing.assert_array_equal(pooled, maps.reshape(12, 4, 2, 5, 2, 4).max(axis=(2, 4)))


def test_a_transformer_from_a_list_is_the_recipes():
    usual = api.build(WORDS)
    listed = api.build(WORDS, hidden=[api.layer("embedding", 32), "position", "block", "block", "layer-norm"])
    np.testing.assert_array_equal(listed.probabilities("ba"), usual.probabilities("ba"))
    assert listed.parameters.keys() == usual.parameters.keys()
    np.testing.assert_array_equal(listed.weights[3][1], listed.parameters["4.keys"])
    assert listed.activations(["ba", "k"])[-1].shape == (2, 4, 11)
    assert api.build(WORDS, hidden=["one-hot", 7], window=2).info()["layers"] == "2-11-7-11"


def test_a_change_to_a_list_of_layers_keeps_what_was_learned():
    model = api.build(TABLE, hidden=[6, 6], activation="relu").train(5)
    before = model.probabilities(ROWS)
    model.change(hidden=[api.layer("dense", 9), 6], skips=[(0, 3)])
    assert model.info()["layers"] == "3-9-6-3" and "3.weights_from_0" in model.parameters
    np.testing.assert_allclose(model.probabilities(ROWS), before, atol=1e-4)
    assert "3.weights_from_0" not in model.change(skips=[]).parameters


def test_weights_can_be_set_in_every_usual_way(tmp_path):
    model = api.build("xor", hidden=[2], activation="step")
    first, kept = model.checkpoint, model.weights
    model.weights = [[[1, 1], [1, 1]], [[0, 0]]]
    model.biases[0] = [-0.5, -1.5]
    model.weights[1][0] = 5, -5
    model.weights[1] *= 2
    model.parameters["2.biases"] = [-5]
    model.save(tmp_path / "xor.nnp")
    for each in model, api.load(tmp_path / "xor.nnp"), pickle.loads(pickle.dumps(model)):
        assert each.predict([[0, 0], [0, 1], [1, 0], [1, 1]]) == list("0110")
    copy.copy(model).weights[1][...] = 0
    assert model.weights[1].tolist() == [[10, -10]]
    model.weights, model.biases = kept, [[0, 0], [0]]
    np.testing.assert_array_equal(model.checkpoint.network.parameters, first.network.parameters)


def test_training_starts_from_set_weights_and_leaves_earlier_arrays_alone():
    model = api.build(TABLE, hidden=[], optimizer="sgd", learning_rate=1e-4)
    before = model.weights[0]
    before[...] = 0.5
    change = np.abs(model.train(1).weights[0] - before).max()
    assert 0 < change < 0.01 and (before == 0.5).all()


def test_a_refused_value_changes_nothing():
    model = api.build("xor", hidden=[2])
    first = model.checkpoint
    with pytest.raises(api.PlaygroundError, match=r"weights\[1\] has the shape \(1, 2\), not \(2,\)"):
        model.weights = [np.zeros((2, 2)), [1, 2]]
    model.weights[0][0, 0] = np.nan
    with pytest.raises(api.PlaygroundError, match="finite"):
        model.predict([0, 0])
    assert model.checkpoint is first


def test_the_history_ends_with_the_scores():
    model = api.build(TABLE)
    assert len(model.history["train_loss"]) == 0
    history, scores = model.train(3).history, model.scores()
    assert history.pop("epoch").tolist() == [0, 1, 2, 3] and history.pop("step").tolist() == [0, 2, 4, 6]
    assert {name: column[-1] for name, column in history.items()} == pytest.approx(
        {
            f"{part}_{score}": scores[f"{part}_{score}"]
            for part in ("train", "test")
            for score in ("loss", "accuracy")
        }
    )


def test_the_help_lists_every_option_and_kind():
    options = {*SETTINGS, *DATA_OPTIONS, *(each.name for each in fields(ReadOptions))}
    assert options <= set(re.findall(r"(?m)^ *(\w+)  ", api.build.__doc__))
    assert all(
        allowed in api.build.__doc__
        for _, choices in SETTINGS.values()
        for allowed in choices
        if isinstance(allowed, str)
    )
    assert {*KINDS} - {"input"} <= set(re.findall(r"[\w-]+", api.layer.__doc__))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.layer("conv", 8), "“conv” is not one of dense"),
        (lambda: api.layer("max-pool", 2), "no setting “size”"),
        (lambda: api.layer("convolution"), "Give this layer a size"),
        (lambda: api.layer("convolution", 8, kernel=(3, 3)), "“kernel” must be a whole number"),
        (lambda: api.layer("block", heads=0), "“heads” must be at least 1"),
        (lambda: api.build(TABLE, hidden=[api.layer("convolution", 8)]), "must follow an image input"),
        (lambda: api.build(TABLE, hidden=["block"]), "reads letters"),
        (lambda: api.build(TABLE, skips=[(0, 9)]), "numbered from 0"),
        (lambda: api.build(TABLE, skips=(0, 2)), "Give the skips as a list"),
        (lambda: api.build(TABLE, skips=[(0, 2, "residual")]), "same size"),
        (lambda: setattr(api.build(TABLE), "weights", 0), "one array for each layer"),
        (lambda: api.build(TABLE).parameters.update(w=0), "names 1.weights"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(api.PlaygroundError, match=cause):
        call()
