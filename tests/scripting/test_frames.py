"""Data frames, pictures and strings as data."""

import numpy as np
import pandas as pd
import pytest

from nnplayground import api

RNG = np.random.default_rng(0)
COUNT = 60
FLATS = pd.DataFrame(
    {
        "id": np.arange(COUNT) + 100,
        "day": pd.date_range("2024-01-01", periods=COUNT),
        "area": np.where(np.arange(COUNT) % 20 == 3, -999, RNG.uniform(30, 120, COUNT).round(2)),
        "rooms": pd.array([None if row % 9 == 0 else 1 + row % 4 for row in range(COUNT)], "Int64"),
        "side": pd.array(
            [["north", "south", "North", None, "east"][row % 5] for row in range(COUNT)], "string"
        ),
        "lift": pd.array([[True, False, None, False][row % 4] for row in range(COUNT)], "boolean"),
        "garden": [1.0 if row % 3 else np.nan for row in range(COUNT)],
        "height": [f"{2 + row % 7 / 4} m" for row in range(COUNT)],
        "sold": RNG.integers(3, size=COUNT),
    }
)


def in_polars(frame):
    polars = pytest.importorskip("polars")
    return polars.DataFrame(as_lists(frame))


def as_lists(frame):
    return {name: [None if pd.isna(cell) else cell for cell in frame[name].tolist()] for name in frame}


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    FLATS.to_csv(path := tmp_path_factory.mktemp("flats") / "flats.csv", index=False)
    return api.build(path, "sold", hidden=[4])


@pytest.mark.parametrize(
    "kind", [pd.DataFrame.copy, in_polars, as_lists, lambda frame: frame.to_dict("records")]
)
def test_a_frame_is_read_as_its_file_is(kind, from_file, caplog, tmp_path):
    model = api.build(kind(FLATS), target="sold", hidden=[4])
    ours, theirs = model.checkpoint.data, from_file.checkpoint.data
    assert ours.schema.column_names == theirs.schema.column_names
    np.testing.assert_array_equal(ours.dataset.inputs, theirs.dataset.inputs)
    np.testing.assert_array_equal(ours.dataset.timeline.times, theirs.dataset.timeline.times)
    assert model.info()["split"] == "ordered"
    assert "-999 is taken as a code" in caplog.text and "Left out “id”, “day”" in caplog.text

    model.save(tmp_path / "flats.nnp")
    shuffled = kind(FLATS[FLATS.columns[::-1]].drop(columns="id"))
    for each in model, from_file, api.load(tmp_path / "flats.nnp"):
        np.testing.assert_array_equal(each.probabilities(shuffled), model.probabilities(ours.dataset.inputs))
    with pytest.raises(api.PlaygroundError, match="no column “rooms”"):
        model.predict(kind(FLATS.drop(columns="rooms")))


def test_one_row_of_a_frame_and_lists_of_its_cells_are_predicted_alike():
    model = api.build(FLATS, "sold")
    expected = model.probabilities(FLATS)
    for row in range(5):
        np.testing.assert_allclose(model.probabilities(FLATS.iloc[row]), expected[[row]], atol=1e-6)
    np.testing.assert_array_equal(
        model.probabilities(FLATS.drop(columns="sold").to_numpy().tolist()), expected
    )


@pytest.mark.parametrize(
    "answers",
    [
        [True, False],
        pd.array([True, False], "boolean"),
        pd.array([7, -3], "Int64"),
        pd.Categorical([10.5, 2.0]),
        pd.Categorical(["01", "1.50"]),
        ["no", "yes"],
    ],
)
def test_a_frames_classes_come_back_in_their_type(answers):
    frame = pd.DataFrame({"x": [3, 8], "y": answers}).iloc[[0, 1] * 8]
    said = api.build(frame, "y", hidden=[], learning_rate=0.3, test=frame).train(10).predict(frame)
    assert [(type(each), each) for each in said] == [(type(each), each) for each in frame["y"].tolist()]


def test_categorical_numbers_are_categories_and_rows_without_a_target_are_dropped(caplog):
    frame = pd.DataFrame({"floor": pd.Categorical([1, 2, 5] * 4), "rent": [None, *np.arange(11) * 1.5]})
    model = api.build(frame)
    assert model.checkpoint.input_names == ("floor = 1", "floor = 2", "floor = 5")
    assert "Took “rent” as the target" in caplog.text and "Dropped 1 row" in caplog.text
    assert model.predict({"floor": 5.0}) == model.predict([0, 0, 1])


def test_test_rows_are_a_share_a_frame_a_pair_or_a_table():
    assert api.build(FLATS, "sold", test=0.5).info()["test_rows"] == 30
    assert "test_loss" not in api.build(FLATS, "sold", test=0).scores()
    rows, answers = FLATS[["rooms", "side"]], FLATS["sold"]
    train, test = slice(45), slice(45, None)
    models = [
        api.build(rows.join(answers)[train], "sold", test=FLATS[test]),
        api.build((rows[train], answers[train]), test=(rows[test], answers[test])),
        api.build(api.table(rows[train], answers[train]), test=api.table(rows[test], answers[test])),
    ]
    for model in models:
        assert (model.info()["train_rows"], model.info()["test_rows"]) == (45, 15)
        chances = model.probabilities(rows[test])[np.arange(15), answers[test]]
        assert model.scores()["test_loss"] == pytest.approx(-np.log(chances).mean(), rel=1e-5)


def test_the_answers_may_follow_the_rows_and_several_targets_come_as_an_index():
    model = api.build(FLATS[["rooms", "side"]], FLATS["sold"])
    assert model.info()["classes"] == ["0", "1", "2"] and model.predict(FLATS[:0]) == []
    assert api.build(FLATS, FLATS.columns[2:4]).checkpoint.schema.targets == ("area", "rooms")


def test_a_large_table_with_gaps_is_standardised_by_its_training_rows():
    rows = RNG.normal(1e6, [1, 10, 100], (70_000, 3)) + np.arange(70_000)[:, None] / 1e4
    rows[:40_000, 0] = rows[::7, 1] = np.nan
    data = api.build((rows, rows[:, 2])).checkpoint.data
    np.testing.assert_allclose(data.encoder.centre, np.nanmean(rows[data.rows["train"]], axis=0), rtol=1e-12)
    np.testing.assert_allclose(data.encoder.spread, np.nanstd(rows[data.rows["train"]], axis=0), rtol=1e-9)


def test_lists_may_mix_words_and_numbers_and_a_frame_may_have_numbers_for_names():
    rows = [[["red", "blue"][row % 2], row * 7 % 10] for row in range(20)]
    model = api.build(api.table(rows, [row % 2 for row in range(20)]))
    assert model.predict([["red", 3]]) == model.predict(["red", 3]) == model.predict([[0, 1, 3]])
    frame = pd.DataFrame([[*row, at * 0.3] for at, row in enumerate(rows)])
    model = api.build(frame, target=2)
    assert model.predict(frame[[1, 0]]) == model.predict(rows)


@pytest.mark.parametrize(
    "index", [pd.date_range("2020", periods=COUNT), pd.period_range("2020-01", periods=COUNT, freq="M")]
)
def test_a_dated_series_is_forecast(index):
    sales = pd.Series(np.sin(np.arange(COUNT)), index, name="sales")
    for data in sales, sales.to_frame():
        model = api.build(data)
        assert model.checkpoint.data.dataset.timeline.are_dates
        assert model.predict(data, steps=3) == model.predict(sales.tolist(), steps=3)


PHOTOS = RNG.integers(256, size=(12, 8, 10, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("pictures", "channels"),
    [
        (PHOTOS, 3),
        (PHOTOS.transpose(0, 3, 1, 2), 3),
        (PHOTOS / 255, 3),
        (PHOTOS[..., 0], 1),
        (PHOTOS[..., :1], 1),
        (PHOTOS[:, None, :, :, 0], 1),
    ],
)
def test_pictures_keep_their_pixels_in_any_layout(pictures, channels, tmp_path):
    api.build((pictures, np.arange(12) % 3)).train(1).save(tmp_path / "photos.nnp")
    model = api.load(tmp_path / "photos.nnp")
    np.testing.assert_allclose(model.activations(pictures)[0], PHOTOS[..., :channels] / 127.5 - 1, atol=1e-6)
    np.testing.assert_allclose(model.probabilities(pictures[0]), model.probabilities(pictures)[:1], atol=1e-6)


def test_pictures_can_be_drawings_or_have_another_size():
    strokes = np.zeros((12, 28, 28))
    strokes[::2, 4:24, 13:15] = strokes[1::2, 13:15, 4:24] = 1
    for options, shape in ({"read_as": "drawings"}, (16, 16, 1)), ({"image_size": 14}, (14, 14, 1)):
        model = api.build((strokes, np.arange(12) % 2), **options)
        stored = model.checkpoint.data.dataset.inputs.reshape(12, *shape)
        np.testing.assert_allclose(model.activations(strokes)[0], stored, atol=1e-6)


WORDS = [a + b + c for a in "bdk" for b in "aeio" for c in "lmn"]


def test_strings_alone_are_a_text_and_with_classes_sequences():
    model = api.build(pd.Series(WORDS[:30]), test=WORDS[30:])
    assert (
        model.checkpoint.data.texts("test") == WORDS[30:]
        and model.checkpoint.data.texts("train") == WORDS[:30]
    )
    assert api.build("\n".join(WORDS)).info() == api.build(set(WORDS)).info()
    answers = [word[1] in "ae" for word in WORDS]
    assert api.build((WORDS, answers), test=0).train(10).predict(pd.Series(WORDS)) == answers


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.build(FLATS, "price"), "no column “price”"),
        (lambda: api.build(FLATS[:0], "sold"), "empty"),
        (lambda: api.build(FLATS, "sold", test=20), "share of the rows"),
        (lambda: api.build(FLATS, "sold", test=FLATS.drop(columns="sold")), "no values for the target"),
        (lambda: api.build(FLATS.assign(area=np.inf), "sold"), "“area” holds an infinite number"),
        (lambda: api.build(FLATS[["area", "area", "sold"]]), "same name"),
        (lambda: api.build("to be or not " * 99), "cannot be the name of a file"),
        (lambda: api.build(np.eye(3)), "no answers"),
        (lambda: api.build("xor", test=0.5), "leave the share out"),
        (lambda: api.build(([[1], [2]], "ab")), "one answer per row"),
        (lambda: api.build(([[1], [2]], ["a", "b"]), test=([[1]], ["c"])), "class “c”"),
        (lambda: api.table(FLATS, [1, 2]), "rows: 60, answers: 2"),
        (lambda: api.table(np.zeros((2, 5, 5, 5)), [0, 1]), "channels"),
        (lambda: api.build(FLATS, "sold").predict(FLATS.assign(area="large")), "“area” must hold numbers"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(api.PlaygroundError, match=cause):
        call()


@pytest.mark.parametrize("start", [None, "moons"])
def test_a_column_from_the_splits_own_seed_does_not_choose_the_test_rows(start, tmp_path):
    x = np.random.default_rng(0).uniform(size=500)
    model = api.build(start).use_data((x, 2 * x)) if start else api.build((x, 2 * x))
    test = model.checkpoint.data.rows["test"]
    assert x[test].mean() == pytest.approx(0.5, abs=0.1)
    model.save(tmp_path / "x.nnp")
    np.testing.assert_array_equal(api.load(tmp_path / "x.nnp").checkpoint.data.rows["test"], test)
    assert model.use_data("peptides").checkpoint.data.split == api.build("peptides").checkpoint.data.split


def test_advice_names_keywords_that_work(caplog):
    api.build(FLATS, target="sold")
    assert 'missing="none"' in caplog.text and 'roles={"garden": "number"}' in caplog.text
    assert "--" not in caplog.text
    with pytest.raises(api.PlaygroundError, match='read_as="series"'):
        api.build(FLATS[["area"]], target="area")


def test_answers_may_be_a_list_in_the_place_of_the_target():
    assert api.build([[1], [2], [3], [4]], [0, 0, 1, 1]).info()["classes"] == ["0", "1"]


def test_pictures_of_several_sizes_get_the_median_one():
    shapes = [(8, 10), (16, 20, 3), (3, 8, 10), (6, 6), (8, 10), (9, 30)]
    pictures = [np.full(shape, 51 * at, np.uint8) for at, shape in enumerate(shapes)]
    inputs = api.build((pictures, [0, 1] * 3)).activations(pictures)[0]
    assert inputs.shape == (6, 8, 10, 3)
    np.testing.assert_allclose(inputs.mean(axis=(1, 2, 3)), np.linspace(-1, 1, 6), atol=0.01)
