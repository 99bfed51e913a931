"""A dated column of numbers, from its file to its forecasts."""

import csv
import runpy
from datetime import date, timedelta
from importlib.util import find_spec

import numpy as np
import pytest

from nnplayground import api, cli
from nnplayground.api import PlaygroundError

T = np.arange(150.0)
NOISE = np.random.default_rng(5).normal(0, 1, len(T))
SERIES = {
    "trend": 100 + 2 * T + NOISE,
    "season": 20 * np.sin(T * np.pi / 6) + NOISE,
    "both": 500 - T + 9 * np.sin(2 * T * np.pi / 7) + NOISE,
}


def write_series(path, values, days=None):
    days = range(len(values)) if days is None else days
    lines = [
        f"{date(2024, 1, 1) + timedelta(int(day))},{value}" for day, value in zip(days, values, strict=True)
    ]
    path.write_text("\n".join(["day,sales", *lines]))
    return path


def notes_of(model):
    return " ".join(map(str, model.checkpoint.data.dataset.notes))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = write_series(tmp_path_factory.mktemp("series") / "sales.csv", SERIES["both"])
    model = api.build(path, window=14).train()
    model.save(path.with_suffix(".nnp"))
    return model, path


@pytest.mark.parametrize("kind", SERIES)
def test_the_default_beats_repeating_the_last_value(tmp_path, kind):
    values = SERIES[kind]
    model = api.build(write_series(tmp_path / "a.csv", values)).train()
    scores, forecasts = model.scores(), [model.predict(values[:at], 1)[0] for at in range(120, 150)]
    assert scores["baseline_rmse"] == pytest.approx(np.sqrt(np.mean(np.diff(values[119:]) ** 2)))
    assert scores["test_rmse"] == pytest.approx(np.sqrt(np.mean((values[120:] - forecasts) ** 2)), rel=1e-4)
    assert scores["test_rmse"] < 0.7 * scores["baseline_rmse"]


def test_nothing_of_the_test_part_reaches_training(trained, tmp_path):
    other = np.r_[SERIES["both"][:120], 1e6 * NOISE[120:]]
    now, model = trained[0].checkpoint, api.build(write_series(tmp_path / "a.csv", other), window=14).train()
    np.testing.assert_array_equal(model.checkpoint.network.parameters, now.network.parameters)
    assert model.predict(other[:50]) == trained[0].predict(other[:50])


def test_the_future_is_fed_its_own_answers(trained):
    model, values = trained[0], list(SERIES["both"])
    for _ in range(14):
        values += model.predict([values[-14:]])
    assert model.predict(SERIES["both"]) == pytest.approx(values[150:])
    later = np.arange(150, 164)
    assert values[150:] == pytest.approx(500 - later + 9 * np.sin(2 * later * np.pi / 7), abs=3)


def test_the_saved_file_the_command_line_and_the_exports_agree(trained, capsys):
    (model, path), values = trained, SERIES["both"]
    expected, again = model.predict(values, 20), api.load(path.with_suffix(".nnp"))
    assert again.predict({"day": T, "sales": values}, 20) == expected and again.scores() == model.scores()
    assert not cli.main(["predict", str(path.with_suffix(".nnp")), str(path), "--steps", "20"])
    head, *rows = csv.reader(capsys.readouterr().out.splitlines())
    assert head == ["day", "prediction"] and rows[0][0] == "2024-05-30"
    assert [float(each) for _, each in rows] == pytest.approx(expected)
    again.export(path.with_suffix(".tex"))
    for torch in [False, True][: 1 + bool(find_spec("torch"))]:
        again.export(path.with_suffix(".py"), torch)
        assert runpy.run_path(str(path.with_suffix(".py")))["forecast"](values, 20) == pytest.approx(expected)
    again.export(path.with_suffix(".onnx"))
    session = pytest.importorskip("onnxruntime").InferenceSession(path.with_suffix(".onnx"))
    assert session.run(None, {"inputs": [values[-14:]]})[0][0, 0] == pytest.approx(expected[0])


def test_a_longer_window_keeps_the_test_part_and_what_was_learned(trained):
    model = api.load(trained[1].with_suffix(".nnp"))
    before, after = model.scores(), model.change(window=20).scores()
    assert model.info()["inputs"] == 20 and after["baseline_rmse"] == pytest.approx(before["baseline_rmse"])
    assert after["test_rmse"] < 0.5 * after["baseline_rmse"]


def test_order_gaps_and_missing_values(tmp_path):
    values = SERIES["trend"]
    backwards = api.build(write_series(tmp_path / "a.csv", values[::-1], T[::-1]))
    assert backwards.checkpoint.data.dataset.timeline.values.tolist() == values.tolist()
    assert "gaps" not in notes_of(backwards)
    holed = api.build(write_series(tmp_path / "a.csv", [*values[:30], "", *values[31:]], T + 9 * (T > 30)))
    assert "left out (1): 32." in notes_of(
        holed
    ) and "(1), most of all from 2024-01-30 to 2024-02-10" in notes_of(holed)


@pytest.mark.parametrize(("head", "line"), [("flow,year", "{1},{0}"), ("year,flow\n,-", "{0},{1}")])
def test_years_may_come_last_or_under_a_row_of_units(tmp_path, head, line):
    (path := tmp_path / "a.csv").write_text("\n".join([head, *map(line.format, range(1990, 2020), NOISE)]))
    assert api.build(path).checkpoint.data.dataset.timeline.values.tolist() == NOISE[:30].tolist()


def test_any_column_can_be_read_as_a_series(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("\n".join(["year,flow,rain", *(f"{1900 + n},{n % 7}.5,{n % 5}.1" for n in range(40))]))
    with pytest.raises(PlaygroundError, match="--as series"):
        api.build(path, window=3)
    dataset = api.build(path, "flow", read_as="series").checkpoint.data.dataset
    assert dataset.timeline.texts(dataset.timeline.future(1)) == ["1940"] and dataset.schema.input.size == 10


def test_a_row_counter_is_left_out_and_a_clock_is_added_to_the_date(tmp_path):
    path = tmp_path / "a.csv"
    lines = (f"{n},0{1 + n // 24}.03.2024,{n % 24:02}:00,{NOISE[n]}" for n in range(48))
    path.write_text("\n".join([",date,time,level", *lines]))
    timeline = api.build(path).checkpoint.data.dataset.timeline
    assert timeline.values.tolist() == NOISE[:48].tolist()
    assert timeline.texts(timeline.future(1)) == ["2024-03-03 00:00"]


def test_refusals_name_their_cause(trained, tmp_path):
    model, path = trained
    for attempt, words in (
        (lambda: api.build(write_series(tmp_path / "a.csv", T[:12] + 0.5)), "needs 20 values, and has 12"),
        (lambda: api.build(write_series(tmp_path / "a.csv", NOISE, T // 2)), "one value for each time"),
        (lambda: api.build(path, window=76), "between 1 and 75"),
        (lambda: api.build(path, window=0), "between 1 and 75"),
        (lambda: api.build(path, test=path), "latest values"),
        (lambda: api.build(path, split="late"), "random, ordered"),
        (lambda: model.predict(T[:13]), "too short to continue"),
        (lambda: model.predict([*T, np.nan]), "is missing"),
        (lambda: model.predict(T, 0), "number of steps"),
        (lambda: api.load("xor").predict([0, 0], 3), "Only a series"),
    ):
        with pytest.raises(PlaygroundError, match=words):
            attempt()


@pytest.mark.parametrize(
    ("name", "years", "options", "is_series"),
    [
        ("Year", range(1990, 2020), {}, True),
        ("Год", range(2019, 1989, -1), {}, True),
        ("Year", range(1990, 2020), {"read_as": "table"}, False),
        ("Year", range(1990, 2020), {"roles": {"Year": "number"}}, False),
        ("Year", range(2010, 2020), {}, False),
        ("Year", [*range(2000, 2015)] * 2, {}, False),
        ("year_built", range(1990, 2020), {}, False),
    ],
)
def test_one_amount_for_each_of_many_years_is_a_series(tmp_path, name, years, options, is_series):
    path = tmp_path / "a.csv"
    path.write_text("\n".join([f"{name},value", *map("{},{}".format, years, SERIES["trend"])]), "utf-8")
    dataset = api.build(path, **options).checkpoint.data.dataset
    assert bool(dataset.schema.input.series) == is_series
    if is_series:
        assert dataset.timeline.texts(dataset.timeline.future(2)) == ["2020", "2021"]
