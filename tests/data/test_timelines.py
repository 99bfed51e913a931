"""Reading dates, and splitting dated rows in order of time."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from nnplayground import api, cli
from nnplayground.data.painting import add_points, erase_points
from nnplayground.data.splitting import Split, split_rows
from nnplayground.data.tables import load_dataset
from nnplayground.data.tables.column import JOINT, read_column
from nnplayground.data.tables.dates import read_dates
from nnplayground.data.timeline import Timeline


def dates_of(cells):
    return read_dates(read_column("when", JOINT.join(cells), "."))


def seconds(*texts):
    return np.array([datetime.fromisoformat(each).replace(tzinfo=UTC).timestamp() for each in texts])


def dated_table(path, days):
    rng = np.random.default_rng(0)
    lines = [
        f"{datetime(2024, 1, 1) + timedelta(int(day)):%d.%m.%Y},{rng.random():.3f},{day}.5" for day in days
    ]
    path.write_text("\n".join(["date,x,y", *lines]))
    return path


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%d-%b-%y"],
        *["%a, %B %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%Y年%m月%d日"],
    ],
)
def test_dates_are_read_as_strftime_wrote_them(spelling):
    moments = [
        datetime(1998, 11, 20) + timedelta(days=9 * n, hours=5 * n * ("%M" in spelling)) for n in range(60)
    ]
    dates = dates_of([each.strftime(spelling) for each in moments])
    assert dates.times.tolist() == seconds(*map(str, moments)).tolist() and not dates.notes


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Jan-49", "Feb-49", "Dec-75"], ["1949-01-01", "1949-02-01", "1975-12-01"]),
        (["1949-01", "1949-02"], ["1949-01-01", "1949-02-01"]),
        (["3. März 2020", "mardi 7 juillet 2020"], ["2020-03-03", "2020-07-07"]),
        (["2020Q1", "2020 Q4"], ["2020-01-01", "2020-10-01"]),
        (["31.01.2020 12:00 +02:00", "31.01.2020 12:00"], ["2020-01-31 10:00", "2020-01-31 12:00"]),
        (["194912", "195001"], ["1949-12-01", "1950-01-01"]),
        (["45292", "45293.5"], ["2024-01-01", "2024-01-02 12:00"]),
    ],
)
def test_other_spellings(cells, expected):
    assert dates_of(cells).times.tolist() == seconds(*expected).tolist()


@pytest.mark.parametrize("spelling", ["01/{month:02}/{year}", "{month:02}/01/{year}"])
def test_the_even_reading_of_doubtful_dates_wins_and_is_named(spelling):
    months = [{"year": year, "month": month} for year in (2020, 2021) for month in range(1, 13)]
    dates = dates_of([spelling.format_map(each) for each in months])
    assert dates.times.tolist() == seconds(*map("{year}-{month:02}-01".format_map, months)).tolist()
    assert "was read as 2020-02-01" in str(dates.notes[0])


@pytest.mark.parametrize(
    ("known", "future"),
    [
        (["2023-11-01", "2023-12-01"], ["2024-01", "2024-02"]),
        (["2023-11-30", "2023-12-31"], ["2024-01-31", "2024-02-29"]),
        (["2023-01-15", "2023-04-15"], ["2023-07-15", "2023-10-15"]),
        (
            ["2024-01-05", "2024-01-08", "2024-01-09", "2024-01-11", "2024-01-12"],
            ["2024-01-15", "2024-01-16"],
        ),
        (["2024-01-05 22:00", "2024-01-05 23:00"], ["2024-01-06 00:00", "2024-01-06 01:00"]),
    ],
)
def test_times_go_on_by_the_calendar(known, future):
    timeline = Timeline("when", seconds(*known))
    assert timeline.texts(timeline.future(2)) == future


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_every_part_and_fold_is_later_than_what_it_is_learned_from(tmp_path, order):
    days = np.repeat(np.arange(30), 7)[::order]
    dataset = load_dataset(dated_table(tmp_path / "a.csv", days))
    assert dataset.is_in_time_order and "latest are kept for testing" in str(dataset.notes[-1])
    split = Split(validation=0.15, ordered=True)
    parts = split_rows(dataset, split)
    assert sorted(np.concatenate(list(parts.values()))) == list(range(210))
    assert set(days[parts["test"]]) == set(range(24, 30)) and len(parts["test"]) == 42
    folds = [split_rows(dataset, replace(split, fold=(fold, 3))) for fold in range(3)]
    assert [set(days[each["test"]]) for each in folds] == [set(range(n, n + 6)) for n in (6, 12, 18)]
    for each in (parts, *folds):
        train, validation, test = (days[rows] for rows in each.values())
        assert train.max() < validation.min() and validation.max() < test.min()


def test_the_split_can_be_overruled_and_is_saved(tmp_path, capsys):
    path, saved = dated_table(tmp_path / "a.csv", range(50)), tmp_path / "a.nnp"
    for options, expected in (([], "ordered"), (["--split", "random"], "random")):
        assert not cli.main(
            ["train", "--data", str(path), "--epochs", "1", "--json", "-o", str(saved), *options]
        )
        assert json.loads(capsys.readouterr().out)["split"] == expected
        again = api.load(saved).reset()
        assert again.info()["split"] == expected
        assert (again.checkpoint.data.rows["test"].min() == 40) == (expected == "ordered")
    assert again.use_data(again.checkpoint.data.dataset, test=path).info()["split"] == "random"
    assert api.load("xor").use_data(path).info()["split"] == "ordered"
    assert api.build(path).use_data("moons").info()["split"] == "random"


def test_shuffled_dates_are_split_at_random_unless_asked(tmp_path, caplog):
    days = np.random.default_rng(0).permutation(50)
    model = api.build(dated_table(tmp_path / "a.csv", days)).train(1)
    assert model.info()["split"] == "random"
    assert set(days[model.change(split="ordered").checkpoint.data.rows["test"]]) == set(range(40, 50))
    assert "already trained on" in caplog.text


def test_painted_points_are_trained_on(tmp_path):
    dataset = load_dataset(dated_table(tmp_path / "a.csv", range(50)))
    painted = erase_points(add_points(dataset, [[0.5]], 3.0), [0])
    assert sorted(split_rows(painted, Split(ordered=True))["test"]) == list(range(39, 49))


def test_years_order_a_table_and_stay_an_input(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("\n".join(["Jahr,x,y", *(f"{2000 + n // 5},{n % 7},{n}.5" for n in range(50))]))
    data = api.build(path).checkpoint.data
    assert sorted(set(data.dataset.inputs[data.rows["test"], 0])) == [2008, 2009]
