"""What looks like data and is not, and the other way round."""

import numpy as np
import pytest

from nnplayground.data.tables import build_dataset, guess_plan, read_table
from nnplayground.data.tables.cells import read_number

RANDOM = np.random.default_rng(5)
PLOTS = RANDOM.uniform([1, 20, 100], [9, 60, 900], (15, 3)).round(1)


def table_of(rows, separator="\t"):
    return read_table("\n".join(separator.join(map(str, row)) for row in rows))


def column_of(cells, name="v"):
    return table_of([(name, "x", "label"), *((cell, i % 7 + 0.5, i % 2) for i, cell in enumerate(cells))])


@pytest.mark.parametrize(
    ("cell", "value", "unit"),
    [
        ("R$ 1.234,50", 1234.5, "r$"),
        ("Rs.50", 50, "₹"),
        ("kr 99,-", 99, "kr"),
        ("CHF 1'200.–", 1200, "chf"),
        ("12 zł", 12, "zł"),
        ("15 тыс. руб.", 15, "тыс руб"),
        ("88 Square Metres", 88, "square metre"),
        ("5.5 mg / dl", 5.5, "mg / dl"),
        ("-3 °C", -3, "°c"),
        ("3:05.25", 185.25, "s"),
        ("26:00:01", 93_601, "s"),
        ("1 day, 0:00:10", 86_410, "s"),
        ("2 hours 5 mins", 7500, "s"),
        ("1:30 h", 5400, "s"),
        ("Room 12", None, ""),
        ("3-door", None, ""),
        ("10-19", None, ""),
    ],
)
def test_numbers_with_units(cell, value, unit):
    number = read_number(cell)
    assert (number and (next(iter(number.by_mark.values())), number.unit)) == (value and (value, unit))


@pytest.mark.parametrize("spelling", ["Rs.{}", "{} кв. м", "EUR {}", "(${})", "–{} m"])
def test_a_whole_column_is_read_as_its_cells_are(spelling):
    sign = -1 if spelling[0] in "(–" else 1
    column = column_of([spelling.format(i) for i in range(20)]).columns[0]
    assert column.numbers.tolist() == [sign * i for i in range(20)]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("time", [f"02:{i + 10}:07" for i in range(30)], "number"),
        ("time", [f"{i % 16 + 6:02}:30" for i in range(30)], "ignored"),
        ("duration", [f"{i % 16 + 6:02}:30" for i in range(30)], "number"),
        ("NO", RANDOM.permutation(90)[:30], "number"),
        ("NO", range(5, 35), "ignored"),
        ("No.", RANDOM.permutation(30), "ignored"),
        ("Index", RANDOM.integers(0, 6, 30), "number"),
    ],
)
def test_roles(name, cells, role):
    assert guess_plan(column_of(cells, name)).columns[0].role == role


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["Tt", "TT", "tt"], 3),
        (["RrYy", "rryy", "RRYy", "RRYy"], 3),
        (["XHY", "XhY", "XHXh", "XHXH"], 4),
        (["mW", "MW", "kW"], 3),
        (["a", "A", "b", "B"], 4),
        (["Yes", "yes", "NO", "no"], 2),
        (["m", "M", "f", "F"], 2),
        (["NY"] * 5 + ["ny", "CA"], 2),
        (["McLaren", "mclaren", "Lotus"], 2),
    ],
)
def test_case_separates_symbols_but_not_words(cells, categories):
    table = column_of(cells * 6)
    dataset = build_dataset(table, guess_plan(table))
    assert len(dataset.schema.features[0].categories) == categories
    verb = "kept apart" if categories == len(set(cells)) else "merged"
    assert any(f"“v”: {verb} values" in note for note in map(str, dataset.notes))


@pytest.mark.parametrize(
    ("low", "high", "extra", "codes"),
    [
        (-20, 35, [-99.9] * 2, (-99.9,)),
        (600, 2000, [-200] * 9, (-200,)),
        (
            18,
            90,
            [
                999,
                999,
            ],
            (999,),
        ),
        (1950, 2020, [9999] * 3, (9999,)),
        (0, 5, [-9999], (-9999,)),
        (0, 5, [-999.25, 1e20] * 2, (-999.25, 1e20)),
        (-40, 3000, [-500] * 2, ()),  # an overdraft
        (60, 190, [0] * 9, ()),  # zeros
        (0, 40_000, [99_999] * 4, ()),  # a cap
        (10, 95, [99] * 5, ()),
        (-60, 80, [-100] * 3, ()),
        (0, 9, [500] * 3, ()),  # far, but no code
        (0, 9, [999], ()),
        (0, 1, [-1] * 9, ()),
    ],
)
def test_codes_for_missing_values(low, high, extra, codes):
    table = column_of([*extra, *np.linspace(low, high, 30).round(1)])
    dataset = build_dataset(table, guess_plan(table))
    assert table.columns[0].missing_codes == codes
    assert np.isnan(dataset.inputs[:, 0]).tolist() == [bool(codes)] * len(extra) + [False] * 30
    assert sum("code for a missing value" in note for note in map(str, dataset.notes)) == len(codes)


def test_the_ends_of_a_scale_are_no_codes():
    assert column_of([-200, 0, 200, 400] * 5).columns[0].missing_codes == ()


def test_a_price_that_ends_in_nines_is_no_code():
    assert column_of([4.99, 9.99, 14.99, 19.99, 99.99] * 5).columns[0].missing_codes == ()


def test_a_code_from_one_column_is_recognised_in_the_next():
    rows = [(-200 if i < 3 else i, -200 if i == 9 else 7 * i - 60) for i in range(20)]
    assert [column.missing_codes for column in table_of(rows).columns] == [(-200,), (-200,)]


SUM, MEAN, SD = PLOTS.sum(0).round(1), PLOTS.mean(0).round(2), PLOTS.std(0, ddof=1).round(2)


@pytest.mark.parametrize(
    "footer",
    [
        [("", *SUM)],
        [("Yhteensä", *SUM)],
        [("合計", SUM[0], MEAN[1], SUM[2])],
        [("Ø", *MEAN), ("σ", *SD), ("Source: a survey", "", "", "")],
        [("min", *PLOTS.min(0)), ("max", *PLOTS.max(0))],
        [("Mean", 1, 2, 3), ("Std. dev.", 4, 5, 6)],
        [("Медиана", *np.median(PLOTS, 0))],
        [("count", 15, 15, 15), ("mean", *MEAN)],
    ],
    ids=range(8),
)
def test_summary_rows_are_left_out(footer):
    table = table_of([("plot", "a", "b", "c"), *((f"P{i}", *row) for i, row in enumerate(PLOTS)), *footer])
    np.testing.assert_array_equal(np.transpose([column.numbers for column in table.columns[1:]]), PLOTS)
    assert len(table.notes) == len(footer)


@pytest.mark.parametrize("label", ["{} Ergebnis", "", "小計"])
def test_subtotals_are_left_out(label):
    rows = []
    for name, group in zip("ABCD", np.split(PLOTS, [5, 6, 11]), strict=True):
        rows += [*((name, *row) for row in group), (label.format(name), *group.sum(0).round(1))]
    table = table_of([("farm", "a", "b", "c"), *rows, ("Yhteensä", *SUM)])
    np.testing.assert_array_equal(np.transpose([column.numbers for column in table.columns[1:]]), PLOTS)
    assert (len(table.notes), table.row_numbers[5]) == (5, 8)


def test_points_group_thousands_where_smaller_numbers_have_none():
    table = read_table("area;sales\n358;3.517\n1.055;8.120\n920;2.004\n")
    assert [column.numbers[1] for column in table.columns] == [1055, 8120]


def test_a_first_row_without_numbers_is_no_row_of_units():
    assert len(table_of([("kind", "a", "b", "c"), ("ant", "", "", ""), *(("ant", *r) for r in PLOTS)])) == 16


def test_the_last_group_of_a_sorted_table_is_no_label_of_summaries():
    rows = [("ant", *row) for row in PLOTS] + [("bee", *np.median(PLOTS, 0)), ("bee", 3.5, 41, 250)]
    assert len(table_of(rows)) == len(rows)


def test_a_total_may_come_first():
    table = table_of(
        [("land", "a", "b", "c"), ("World", *SUM), *((f"L{i}", *r) for i, r in enumerate(PLOTS))]
    )
    assert table.columns[0].cells(1) == ["L0"]


def test_a_header_of_two_merged_rows():
    rows = [("kind", "size", "", "mass"), ("kind", "length", "width", "mass"), *(("a", *r) for r in PLOTS)]
    table = table_of(rows)
    assert (table.names, len(table)) == (rows[1], len(PLOTS))


def test_a_sum_needs_no_label_and_no_header():
    assert len(table_of([*PLOTS, SUM])) == len(PLOTS)


@pytest.mark.parametrize(
    "rows",
    [
        [(a, b, a & b) for a in (0, 1) for b in (0, 1)],
        [(x, y, x * y) for x in range(30) for y in range(30)],
        [(n, 2**n) for n in range(20)],
        [(n, n, "abcd"[n // 5], 20 + n % 7) for n in range(1, 20)],
        [*zip("ABCDEFGHIJKLMNO", *PLOTS.T, strict=True), ("Max", 3.5, 41, 250)],
        [*((a, b, c, a + b + c) for a in (100, 200) for b in (1, 3) for c in (10, 30)), (150, 2, 20, 172)],
        [(f"month {n}", f, 2 * f) for n, f in enumerate([1, 2, 3, 5, 8, 13, 21, 34, 55, 89])],
    ],
    ids=["gate", "grid", "doubling", "counters", "name", "centre point", "fibonacci"],
)
def test_ordinary_last_rows_stay(rows):
    assert len(table_of(rows)) == len(rows)


@pytest.mark.parametrize(
    ("line", "width"),
    [
        ('{0}.5   {0}   ?   12.\t"car {0}"', 5),
        ("name{0} 0.{0} 1.5\tyes", 4),
        ("{0} 250\tNew York\t1", 3),
        ("030 {0}55 21\tx\t1", 3),
        ("{0},5;Ode, to joy;7", 3),
        ("{0},2,a;b", 3),
        ("'a, {0}',2,'b'", 3),
        ("'s-Hertogenbosch,{0},'t Zand", 3),
    ],
)
def test_the_separator(line, width):
    table = read_table("\n".join(line.format(i) for i in range(1, 13)))
    assert (len(table), len(table.columns)) == (12, width)


@pytest.mark.parametrize("first", [True, False])
def test_among_words_the_label_is_the_end_that_the_rest_predicts(first):
    traits = np.random.default_rng(0).choice(list("uvw"), (200, 4))
    rows = [("edible" if row[0] == "u" else "toxic", *row) for row in traits]
    table = table_of(row if first else row[::-1] for row in rows)
    assert guess_plan(table).places("target") == [0 if first else 4]


@pytest.mark.parametrize(("cell", "value"), [("PT4M5S", 245), ("6.5 l/100km", 6.5)])
def test_more_spellings_of_numbers(cell, value):
    assert read_number(cell).by_mark["."] == value


def test_without_a_header_the_label_may_come_first():
    random = np.random.default_rng(0)
    kinds = random.integers(1, 4, 90)
    sizes = (kinds[:, None] + random.normal(0, 0.3, (90, 3))).round(2)
    assert guess_plan(table_of(zip(kinds, *sizes.T, strict=True))).places("target") == [0]
    # A category that says little about the measurements is an input.
    a, b = random.random((2, 90)).round(2)
    assert guess_plan(table_of(zip(kinds, a, b, (kinds / 9 + a + b).round(2), strict=True))).places(
        "target"
    ) == [3]
