"""A new file's numbers are read on the scale of the training file, or refused."""

import io
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.tables import load_dataset, load_test_set, read_rows, schema_for_new_rows
from nnplayground.interchange.predictions import write_predictions
from tests.data.tables.workbooks import workbook

STEPS = range(1, 21)
TRAINING = {
    "litres": [f"{i}.5 l" for i in STEPS],
    "dollars": [f"${i * 100}" for i in STEPS],
    "bare": [f"{i}.5" for i in STEPS],
    "large": [f"{i * 4000}" for i in STEPS],
    "german": [f"{i * 4}.250,5" for i in STEPS],
    "small german": [f"{i},25" for i in STEPS],
    "percent": [f"{i * 4}%" for i in STEPS],
    "fractions": [f"{i / 25}" for i in STEPS],
    "rates": [f"{i / 25 - 0.04:.2f}%" for i in STEPS],
    "laps": [f"{i}:30" for i in STEPS],
    "coded": ["-200" if i < 3 else f"{i}.5" for i in STEPS],
    "one stray": ["3 lb" if i == 3 else f"{i} kg" for i in STEPS],
}


def text(cells, separator="\t"):
    rows = [("v", "label"), *((cell, str(row % 2)) for row, cell in enumerate(cells))]
    return "\n".join(map(separator.join, rows))


@pytest.fixture
def trained(save):
    return lambda kind: load_dataset(save(text(TRAINING[kind]), "train.tsv"))


@pytest.mark.parametrize(
    ("kind", "cells", "numbers"),
    [
        ("litres", ["250 ml", "3 L", "4", "2,5l"], [0.25, 3, 4, 2.5]),
        ("dollars", ["USD 300", "$1.5k", "($20)", "$1,200"], [300, 1500, -20, 1200]),
        ("bare", ["7 kg", "8", "1.250"], [7, 8, 1.25]),
        ("large", ["12.000", "8000"], [12_000, 8000]),
        ("german", ["12.000", "9.500,5", "7"], [12_000, 9500.5, 7]),
        ("small german", ["2,125", "3,5"], [2.125, 3.5]),
        ("percent", ["30", "1%", "55 %"], [30, 1, 55]),
        ("fractions", ["1%", "80%"], [0.01, 0.8]),
        ("laps", ["0:45", "1:02:03", "2 min", "1m 5s"], [45, 3723, 120, 65]),
        ("coded", ["-200", "-9999", "-3"], [np.nan, np.nan, -3]),
        ("one stray", ["3 lb", "500 g"], [np.nan, 0.5]),
    ],
)
def test_a_row_is_read_the_same_alone_and_among_others(save, trained, kind, cells, numbers):
    schema = trained(kind).schema
    np.testing.assert_allclose(read_rows(save(text(cells)), schema).inputs[:, 0], numbers)
    alone = [read_rows(save(text([cell])), schema).inputs[0, 0] for cell in cells]
    np.testing.assert_allclose(alone, numbers)


def test_a_file_may_show_that_it_is_written_in_another_way(save, trained):
    assert read_rows(save(text(["2,125"], ";")), trained("bare").schema).inputs[0, 0] == 2.125
    german = trained("small german").schema
    assert read_rows(save(text(["2.125"], ",")), german).inputs[0, 0] == 2.125
    assert read_rows(save(workbook({"S": [["v"], [2.125]]})), german).inputs[0, 0] == 2.125


@pytest.mark.parametrize(
    ("kind", "cells", "message"),
    [
        ("litres", ["2 l", "3 gal"], "numbers in “gal”, but the network was trained on “l”"),
        ("dollars", ["300 €"], "“€”.*“\\$”"),
        ("bare", ["500 g"], "“g” that are far from those of the training data, 1.5 to 20.5"),
        ("bare", ["5 g", "5 kg"], "mixes “g” and “kg”"),
        ("bare", ["1,250"], "“1,250” in row 2 of column “v” could be 1250 or 1.25"),
        ("german", ["12.000", "1.5"], "could be 12 or 12000"),
        ("percent", ["0.3", "0.75"], "fractions or percentages"),
        ("laps", ["04:45:00"], "far from"),
    ],
)
def test_what_cannot_be_matched_is_refused(save, trained, kind, cells, message):
    with pytest.raises(PlaygroundError, match=message):
        read_rows(save(text(cells)), trained(kind).schema)


def test_percentages_mean_the_same_in_workbooks_and_in_text(save, trained):
    book = workbook({"S": [["v", "label"], *([i / 10, i % 2] for i in STEPS)]}, percent_column=1)
    assert read_rows(save(book), trained("percent").schema).inputs[[0, -1], 0].tolist() == [10, 200]
    assert read_rows(save(text(["1%", "150%"])), load_dataset(save(book, "b")).schema).inputs.tolist() == [
        [1],
        [150],
    ]


def test_targets_are_matched_too_but_do_not_stop_a_prediction(save):
    schema = load_dataset(save("x,mass\n" + "".join(f"{i}.5,{i}.5 kg\n" for i in STEPS))).schema
    assert load_test_set(save("x,mass\n1,500 g\n2,-9999\n"), schema).targets.tolist() == [[0.5]]
    assert len(read_rows(save("x,mass\n1,5 lb\n"), schema).inputs) == 1
    with pytest.raises(PlaygroundError, match="“lb”"):
        load_test_set(save("x,mass\n1,5 lb\n"), schema)


def test_formats_are_saved_with_the_project(save, trained, tmp_path):
    model = api.build(trained("litres"))
    model.save(tmp_path / "saved.nnp")
    loaded, out = api.load(tmp_path / "saved.nnp").checkpoint, io.StringIO()
    assert loaded.data.schema == model.checkpoint.data.schema
    write_predictions(loaded, save("v\n2500 ml\n2.5 l\n"), out)
    _, first, second = out.getvalue().split()
    assert first == second


@pytest.mark.parametrize(
    ("kind", "cell", "number"),
    [("german", "12.000", 12_000), ("fractions", "10%", 0.1), ("rates", "0.5%", 0.5)],
)
def test_without_stored_formats_the_training_rows_decide(save, trained, kind, cell, number):
    dataset = trained(kind)
    features = tuple(replace(feature, format=None) for feature in dataset.schema.features)
    version_1 = replace(dataset, schema=replace(dataset.schema.with_features(features), target_formats=()))
    assert read_rows(save(text([cell])), schema_for_new_rows(version_1)).inputs[0, 0] == number


def test_case_tells_new_categories_apart_only_if_it_did_in_training(save):
    rows = "".join(f"{['Rr', 'RR', 'rr'][i % 3]},{['Wet', 'dry'][i % 2]},{i % 2}\n" for i in STEPS)
    schema = load_dataset(save("gene,soil,label\n" + rows)).schema
    inputs = read_rows(save("gene,soil\nrr,WET\nRr,Dry\nrR,wet\n"), schema).inputs
    np.testing.assert_array_equal(inputs, [[0, 0, 1, 0, 1], [0, 1, 0, 1, 0], [np.nan] * 3 + [0, 1]])


def test_several_targets(save):
    dataset = load_dataset(save("a,x,b\n1.5,2,3\n4,5,\n7,8,9.5\n"), ["b", "A"])
    assert (dataset.schema.targets, dataset.targets.tolist()) == (("a", "b"), [[1.5, 3], [7, 9.5]])
    for content in ("b,x,a\n1,2,3\n", "3,2,1\n"):
        assert load_test_set(save(content), dataset.schema).targets.tolist() == [[3, 1]]


def test_a_unit_in_the_columns_name_counts(save):
    trained = load_dataset(save("mass (kg),y\n" + "".join(f"{3 * n},{n % 2}\n" for n in range(1, 12))))
    rows = read_rows(save("mass (kg)\n100 g\n2 kilograms\n7\n", "new.csv"), trained.schema)
    assert rows.inputs[:, 0].tolist() == [0.1, 2, 7]
