"""Doubtful data stays as it is written, and options overrule every guess."""

import json
from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.cli import main
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.tables import load_dataset, load_test_set, read_rows, read_table
from nnplayground.data.tables.series import read_series
from nnplayground.data.tables.source import silent
from tests.data.tables.workbooks import workbook

SHOPS = [(f"s{n}", 3 + n * 7 % 11, 100 + n * 37 % 90) for n in range(12)]


def text(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def one_column(cells):
    return text("v,x,y", ((cell, n % 7 + 0.5, n % 2) for n, cell in enumerate(cells)))


def total(label, rows):
    return label, sum(row[1] for row in rows), sum(row[2] for row in rows)


def said(found):
    return " ".join(map(str, found.notes))


def built(path, **options):
    return api.build(path, **options).checkpoint.data.dataset


@pytest.mark.parametrize(
    "last",
    [[("", 3, 100), ("", 13, 189)], [("z", 8, 137)], [("Max", 13, 189)]],
    ids=["ends", "median", "name"],
)
def test_a_row_that_looks_like_a_statistic_is_data(last):
    table = read_table(text("shop,a,b", SHOPS + last))
    assert (len(table), table.notes) == (12 + len(last), ())


def test_one_sum_needs_a_label_and_is_otherwise_kept_with_a_note():
    rows = [row[:2] for row in SHOPS]
    first = sum(row[1] for row in rows[:4])
    assert len(read_table(text("shop,a", [*rows[:4], ("Zwischensumme", first), *rows[4:]]))) == 12
    doubtful = read_table(text("shop,a", [*rows, ("all", sum(row[1] for row in rows))]))
    assert len(doubtful) == 13 and "may be a total, in row 14" in said(doubtful)


def test_signed_numbers_that_happen_to_add_up_are_data():
    assert len(read_table(text("a,b", [(5, -4), (-3, 6), (1, 2), (3, 4), (2, 2)]))) == 5


def test_a_gap_in_the_first_record_does_not_reorder_the_columns():
    assert read_table('[{"b": null, "c": 1}, {"a": 1, "b": 2, "c": 3}]').names == ("a", "b", "c")


def test_totals_are_kept_on_request_and_always_get_a_prediction(save):
    path = save(text("shop,a,b", [*SHOPS[:5], total("", SHOPS[:5]), *SHOPS[5:], total("Total", SHOPS)]))
    dataset = built(path)
    assert len(dataset) == len(load_test_set(path, dataset.schema)) == 12 and "--keep-rows" in said(dataset)
    assert len(built(path, keep_rows=True)) == len(read_rows(path, dataset.schema).inputs) == 14


def test_ticks_are_ones_and_zeros_also_in_a_saved_project(save, tmp_path):
    api.build(save(one_column(["✓", "", ""] * 5))).save(tmp_path / "m.nnp")
    dataset = api.load(tmp_path / "m.nnp").checkpoint.data.dataset
    assert dataset.inputs[:, 0].tolist() == [1, 0, 0] * 5
    assert read_rows(save("v,x\n,1\n,2\n✓,3\n"), dataset.schema).inputs[:, 0].tolist() == [0, 0, 1]


def test_ticks_can_be_the_target(save):
    dataset = load_dataset(save(text("age,member", ((20 + 3 * n, "x" * (n % 2)) for n in range(10)))))
    assert dataset.targets[:, 0].tolist() == [0, 1] * 5


@pytest.mark.parametrize(
    ("cells", "options", "categories"),
    [
        (["Na", "K", "Ca", "NA"] * 3, {}, ("Ca", "K", "Na")),
        (["EU", "NA", "AS"] * 4, {}, ("AS", "EU", "NA")),
        (["EU", "NA", "AS"] * 4, {"missing": "NA"}, ("AS", "EU")),
        (["red", "NA", "blue"] * 4, {"missing": "none"}, ("blue", "NA", "red")),
        (["red", "Unknown", "blue"] * 4, {"missing": ["unknown"]}, ("blue", "red")),
        ([1, 2] * 10 + [">2"], {}, ("1", "2", ">2")),
        ([1, 2] * 10 + ["E"], {"roles": {"v": "category"}}, ("1", "2", "E")),
        (["ab", "aB", "Ab", "AB"] * 3, {}, ("AB", "Ab", "aB", "ab")),
        (["RGb", "rGB", "rgb"] * 4, {}, ("RGb", "rGB", "rgb")),
        (["Tea", "tea"] * 6, {"roles": {1: "category"}}, ("Tea", "tea")),
    ],
)
def test_which_words_are_categories(save, cells, options, categories):
    assert built(save(one_column(cells)), **options).schema.features[0].categories == categories


def test_limits_are_numbers_but_not_for_a_project_that_took_them_as_missing(save):
    dataset = load_dataset(path := save(one_column(["<0.2", "> 9", "<0.2", 0.7, 1.5, 4.1])))
    assert dataset.inputs[:3, 0].tolist() == [0.1, 9, 0.1] and "--role" in said(dataset)
    np.testing.assert_array_equal(read_rows(path, dataset.schema).inputs, dataset.inputs)
    older = tuple(replace(f, format=replace(f.format, reads_limits=False)) for f in dataset.schema.features)
    rows = read_rows(save("v,x\n<0.2,1\n3,1\n"), dataset.schema.with_features(older))
    assert np.isnan(rows.inputs[:, 0]).tolist() == [True, False]


def test_a_doubtful_code_stays_and_its_note_names_the_option(save, capsys):
    path = save(one_column([*range(100, 400, 20), 999, 999]))
    assert built(path).inputs[-1, 0] == 999 and "--missing 999" in said(built(path))
    assert np.isnan(built(path, missing=[999]).inputs[-1, 0])
    path = save(one_column([*range(15), -999, -999]))
    assert "--missing none" in said(built(path)) and built(path, missing="none").inputs[-1, 0] == -999
    options = "--missing -999,3 --role x=category --keep-rows --as table --epochs 1 --json"
    assert main(["train", "--data", str(path), *options.split()]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["inputs"] == 8 and "3 in “v”" in printed.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"w": "number"}}, "no column “w”"),
        ({"roles": {"v": "word"}}, "not one of number, category"),
        ({"roles": ["v"]}, "dictionary"),
        ({"read_as": "drawings"}, "256 or 784"),
    ],
)
def test_options_that_do_not_fit_are_refused(save, options, message):
    with pytest.raises(api.PlaygroundError, match=message):
        api.build(save(one_column(range(5, 15))), **options)


def test_a_unit_where_training_had_none_is_called_ambiguous(save):
    schema = load_dataset(save(one_column(range(5, 900, 50)))).schema
    assert "ambiguous" in said(read_rows(save("v,x\n500 g,1\n"), schema))


def test_a_name_does_not_make_names_the_target(save):
    assert load_dataset(save(text("class,a,b", SHOPS))).schema.targets == ("b",)


@pytest.mark.parametrize("header", ["shop,1990,2000", '"","a","b"', "shop,a 'b',c"])
def test_unusual_headers(header):
    table = read_table(text(header, [*SHOPS * 6, ('"s, t"', 1, 2)]))
    assert (table.has_header, len(table), len(table.columns)) == (True, 73, 3)


def test_a_first_row_of_gaps_and_limits_is_data():
    assert len(read_table(text("a,b,c", [("", "<2", "u"), *((*row[1:], "u") for row in SHOPS)]))) == 13


def test_feet_and_inches():
    assert read_table(one_column(["5'11\"", "6'", "4 ft 2 in"] * 3)).columns[0].numbers[:3].tolist() == [
        71,
        72,
        50,
    ]


def test_text_in_a_workbook_is_read_like_text_and_its_numbers_as_they_are(save):
    for cell, value in (("2.125", 2125), (2.125, 2.125)):
        path = save(workbook({"s": [["a", "b"], [cell, "1,5"], [cell, "2,5"]]}), "b.xlsx")
        assert read_table(path).columns[0].numbers[0] == value


RECORDS = [{"size": {"w": n + 0.125}, "ok": n > 1, "tag": "a, b" if n else None} for n in range(3)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=1),
        json.dumps({"n": 3, "data": RECORDS}),
        "\n".join(map(json.dumps, RECORDS)),
        f"```json\n// three\n{json.dumps(RECORDS)}\n```",
    ],
    ids=["list", "wrapped", "lines", "fenced"],
)
def test_json(content):
    table = read_table(content)
    assert table.names == ("size.w", "ok", "tag") and table.columns[0].numbers[2] == 2.125
    assert table.preview()[:2] == [("0.125", "false", ""), ("1.125", "false", "a, b")]


@pytest.mark.parametrize(
    "content", ['[{"a": 1},\n{"a":', '{"a": [1, 2]}', "[" * 9000], ids=["cut", "object", "deep"]
)
def test_json_that_is_no_table_is_refused(content):
    with pytest.raises(api.PlaygroundError, match="This JSON is"):
        read_table(content)


RUSSIAN = "город,население,климат\nМосква,13,умеренный\nЯкутск,1,холодный\nСочи,2,тёплый\n"
GERMAN = "Größe,Länge,Qualität\n1,2,mäßig\n3,4,schön\n5,6,dürftig\n"


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        *((RUSSIAN, each) for each in ("cp866", "koi8-r", "mac-cyrillic", "cp1251")),
        *((GERMAN, each) for each in ("cp850", "mac-roman", "cp1252")),
        ("it’s,b\n1,2\n", "cp1252"),
        ("answer,n\n" + "I don’t know,1\nyes,2\n" * 20, "cp1252"),
        ("price,n\n" + "5 €,1\n7 €,2\n" * 20, "cp1252"),
        ("price,n\n£5,1\n£7,2\n", "cp1252"),
        ("item,price (£)\nCafé latte,1\nTea,2\n", "cp1252"),
        ("item,price\nCafé’s,£5\nTea,£2\n", "cp1252"),
        ("name,price\n" + "Bob’s – tea,£5\n" * 30, "cp1252"),
        ("name,n\nŁukasz,1\nGrażyna,2\nMałgorzata,3\n", "cp1250"),
    ],
    ids=range(15),
)
def test_code_pages(save, content, encoding):
    table = read_table(save(content.encode(encoding)))
    assert [table.names, *table.preview()] == [tuple(line.split(",")) for line in content.splitlines()]


@pytest.mark.parametrize(
    "header", ["land,1990,2000,2005", "land,2021,2020,2019", ",1950,1975,2000", "2018,2019,2020,2021"]
)
def test_years_in_order_are_a_header(header):
    first = (lambda n: n + 50) if header[0] == "2" else "s{}".format
    table = read_table(text(header, ((first(n), n * 7, 90 - n, n * n) for n in range(12))))
    assert len(table) == 12 and table.names[1:] == tuple(header.split(",")[1:])


def test_years_above_years_are_data():
    assert len(read_table("\n".join(f"p{n},{1901 + 3 * n},{1990 - n}" for n in range(12)))) == 12


@pytest.mark.parametrize("tick", ["x", "1"])
def test_a_row_without_any_tick_is_an_answer(save, tick):
    rows = [(tick * (n % 2), tick * (n % 3 == 1), tick * (n % 2)) for n in range(13)]
    dataset = load_dataset(save(text("smoker,drinker,ill", rows)))
    assert dataset.targets[:, 0].tolist() == [n % 2 for n in range(13)]
    new = read_rows(save(f"smoker,drinker\n,\n{tick},\n,\n,{tick}\n,\n"), dataset.schema)
    assert new.inputs.tolist() == [[0, 0], [1, 0], [0, 0], [0, 1], [0, 0]]


def test_ticks_in_either_case_but_not_a_constant_with_a_gap():
    assert read_table(one_column(["x", "", "X"] * 6)).columns[0].numbers.tolist() == [1, 0, 1] * 6
    assert not read_table(one_column(["USA"] * 30 + [""])).columns[0].tick


def test_bands_may_be_open_below():
    assert not read_table(one_column(["-19", "20-", "30-"] * 4)).columns[0].is_numeric
    assert read_table(one_column(["-19", "-20", "-30"] * 4)).columns[0].is_numeric


def test_json_with_one_record_or_with_lists_under_a_header():
    assert read_table('{"a": 1, "b": "x"}').preview() == [("1", "x")]
    table = read_table(json.dumps([["shop", "staff", "sales"], *SHOPS]))
    assert table.names == ("shop", "staff", "sales") and len(table) == 12


def test_content_outranks_the_names_of_times_and_remarks(save):
    rows = [(20_000 + 977 * n, 45_000 + n, n % 2, ["", "windy", "", "record"][n % 4]) for n in range(24)]
    dataset = load_dataset(save(text("salary_at_start,start,won,note", rows)))
    assert (dataset.schema.column_names, dataset.schema.targets) == (("salary_at_start",), ("won",))


@pytest.mark.parametrize("read_as", ["table", "series"])
@pytest.mark.parametrize(("missing", "gaps"), [(None, 1), ("none", 0), ("unknown", 30)])
def test_a_saved_project_reads_new_files_by_the_stated_missing_values(save, tmp_path, read_as, missing, gaps):
    path = save(one_column([n * 7 % 31 for n in range(60)]))
    model = api.build(path, "v" if read_as == "series" else "y", missing=missing, read_as=read_as)
    if read_as == "series":
        model.change(window=3)
    model.save(tmp_path / "m.nnp")
    schema = api.load(tmp_path / "m.nnp").checkpoint.data.schema
    cells = [*range(20), 9999, *["unknown"] * (30 if missing == "unknown" else 0)]
    new = save(one_column(cells), "new.csv")
    if read_as == "series":
        assert len(read_series(new, schema, silent)[0].times) == len(cells) - gaps
    else:
        assert np.isnan(read_rows(new, schema).inputs[:, 0]).sum() == gaps


def test_a_last_row_like_a_footnote_is_kept_on_request(save):
    path = save(text("shop,a,b", [*SHOPS, ("New York", "", "")]))
    dataset = built(path, target="a")
    assert "--keep-rows" in said(dataset) and len(read_table(path)) == 12
    assert read_table(path, options=ReadOptions(keep_rows=True)).preview()[-1] == ("New York", "", "")
    new = read_rows(path, dataset.schema)
    assert len(new.inputs) == 12 and "--keep-rows" not in said(new)


def test_a_stated_number_is_not_a_tick(save):
    path = save(one_column([1, "", ""] * 5))
    assert built(path).inputs[:2, 0].tolist() == [1, 0] and '--role "v=number"' in said(built(path))
    dataset = built(path, roles={"v": "number"})
    for found in (dataset, read_rows(path, dataset.schema)):
        np.testing.assert_array_equal(found.inputs[:2, 0], [1, np.nan])
    assert built(save(one_column(["x", ""] * 6)), roles={"v": "number"}).inputs[:2, 0].tolist() == [1, 0]


def test_na_among_words_names_the_option_that_keeps_it(save):
    path = save(one_column(["APAC", "NA", "EMEA"] * 4))
    assert "--missing none" in said(built(path))
    kept = built(path, missing="none")
    assert kept.schema.features[0].categories == ("APAC", "EMEA", "NA") and "--missing" not in said(kept)


def test_whether_the_first_row_is_a_header_can_be_stated(save, capsys):
    path = save(text("7,8", (row[1:] for row in SHOPS)))
    assert (len(built(path)), len(built(path, header=True))) == (13, 12)
    for answer, target in (("yes", "8"), ("no", "column 2")):
        assert main(["train", "--data", str(path), "--header", answer, "--epochs", "1", "--json"]) == 0
        assert f"{target}: target" in capsys.readouterr().err
    with pytest.raises(api.PlaygroundError, match="True or False"):
        api.build(path, header=0)  # in pandas, this means the first row


@pytest.mark.parametrize(
    ("content", "encoding", "noted"),
    [
        (RUSSIAN, "koi8-r", True),
        (RUSSIAN, "utf-8", False),
        (GERMAN, "utf-16", False),
        ("it’s,b\n1,2\n", "cp1252", False),
    ],
    ids=range(4),
)
def test_a_guessed_code_page_is_named(save, content, encoding, noted):
    notes = said(read_table(save(content.encode(encoding))))
    assert (encoding in notes.lower() and "UTF-8" in notes) if noted else not notes


def test_a_new_file_is_known_by_names_that_are_numbers(save):
    rows = [row[1:] for row in SHOPS]
    schema = built(save(text("400,410", rows)), header=True).schema
    for first, count in (("400,410", 12), ("3,4", 13)):
        assert len(read_rows(save(text(first, rows)), schema).inputs) == count


def test_a_last_column_of_years_that_repeat_is_the_target(save):
    path = save(text("price,year", ((100.5 + n, 2000 + n % 15) for n in range(30))))
    assert built(path).schema.targets == ("year",)


@pytest.mark.parametrize("trained", [None, [-1]])
def test_codes_given_with_a_test_file_add_to_those_of_training(save, trained):
    model = api.build(save(one_column(range(10, 40)).encode()), missing=trained)
    test = save(one_column([12, 77, "gone", -1]).encode())
    data = model.use_data(model.checkpoint.data.dataset, test=test, missing=[77, "gone"]).checkpoint.data
    np.testing.assert_array_equal(
        data.dataset.inputs[-4:, 0], [12, np.nan, np.nan, np.nan if trained else -1]
    )
    assert "gone" not in said(data.dataset)
