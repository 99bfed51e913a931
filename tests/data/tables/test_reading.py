"""A table gives the same data however it was saved."""

import datetime
import gzip

import numpy as np
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.tables import load_dataset, read_table
from tests.data.tables.workbooks import ods, workbook

HEADER = "Größe,price,city,label\n"
BODY = """1.5,1200,Köln,yes
-2.25,950,New York,no
3,12500,Köln,no
,3100,New York,yes
0.125,700,Köln,yes
4.5,8000,New York,no
"""
CLEAN = HEADER + BODY
INPUTS = [
    [1.5, 1200, 1, 0],
    [-2.25, 950, 0, 1],
    [3, 12500, 1, 0],
    [np.nan, 3100, 0, 1],
    [0.125, 700, 1, 0],
    [4.5, 8000, 0, 1],
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FILLED = CLEAN.replace("\n,", "\nNA,")
SPACED = FILLED.replace("New York", '"New York"').replace(",", "   ")
SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("12500", "12.500"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("12500", '"12,500"'),
    "thousands spaces": CLEAN.replace("12500", "12\u202f500"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "single quotes": CLEAN.replace("New York", "'New York'"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": SPACED,
    "spaces and decimal commas": SPACED.replace(".", ","),
    "numpy header": "# " + SPACED,
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in (HEADER + "---,---,---,---\n" + BODY).splitlines()
    ),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "NA": FILLED,
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Prices, by city\nExported:,2024-01-31\n\n" + CLEAN,
    "padded title": "Prices,,,\n,,,\n" + CLEAN,
    "units row": HEADER + "m,EUR,,\n" + BODY,
    "total and footnote": CLEAN + "Total,26450,,\nSource: a survey\n",
    "repeated header": CLEAN.replace("3,12500", HEADER + "3,12500"),
    "separator line": "sep=;\n" + GERMAN,
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "case and spaces": CLEAN.replace("3,12500,Köln,no", "3,12500, KÖLN ,No"),
    "minus sign": CLEAN.replace("-", "−"),
    "currency": CLEAN.replace("00,", "00 €,"),
}


def assert_is_clean(dataset):
    assert dataset.schema.column_names == ("Größe", "price", "city = Köln", "city = New York")
    assert dataset.schema.classes == ("no", "yes")
    np.testing.assert_array_equal(dataset.inputs, INPUTS)
    np.testing.assert_array_equal(dataset.targets[:, 0], [1, 0, 0, 1, 1, 0])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_data(save, spelling):
    assert_is_clean(load_dataset(save(SPELLINGS[spelling])))


def test_pasted_text_tells_names_cells_and_source_rows():
    table = read_table("A title\n\nx\ty\n1\t2\n\n3\t4\n")
    assert (table.has_header, table.names) == (True, ("x", "y"))
    assert table.preview() == [("1", "2"), ("3", "4")]
    assert table.row_numbers.tolist() == [4, 6]


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("1,2,a\n3,4,b\n5,6,a\n", False, 3),
        ("oops,2,a\n3,4,b\n5,6,a\n7,8,b\n", False, 4),
        ("0,1,2\n1,1,0\n2,0,1\n", False, 3),
        ("0,1,2\n1.5,1,0\n2.5,0,1\n", True, 2),
        ("town,2019,2020,2021\na,1,5,2\nb,7,3,2\n", True, 2),
        ("red,big\nblue,small\nred,small\nblue,big\n", False, 4),
        ("colour,size\nblue,small\nred,small\nblue,big\n", True, 3),
        ("rating,n\ngood,1\naverage,2\ngood,3\naverage,4\n", True, 4),
        ("x\n1,5\n2\n3,25\n", True, 3),
    ],
)
def test_the_header_is_told_from_data(text, header, rows):
    table = read_table(text)
    assert (table.has_header, len(table)) == (header, rows)


def test_the_header_can_be_overridden():
    assert read_table("7,8\n3,4\n5,6\n", options=ReadOptions(header=True)).names == ("7", "8")
    assert read_table("a,b\n3,4\n5,6\n", options=ReadOptions(header=False)).preview(1) == [("a", "b")]


def test_r_leaves_the_column_of_row_names_unnamed():
    assert read_table('"a" "b"\n"1" 2.5 3\n"2" 4.5 5\n').names == ("column 1", "a", "b")


def test_a_workbook_is_read_from_its_largest_sheet(save):
    rows = [[None], ["Prices"], ["day", *HEADER.strip().split(",")]]
    for day, (line, inputs) in enumerate(zip(BODY.splitlines(), INPUTS, strict=True), 1):
        size = None if np.isnan(inputs[0]) else inputs[0]
        rows.append([datetime.date(2024, 1, day), size, inputs[1], *line.split(",")[2:]])
    path = save(workbook({"About": [["a", "b"], [1, 2]], "Data": rows}), "data.xlsx")
    assert_is_clean(load_dataset(path))
    table = read_table(path)
    assert (table.sheets, table.sheet, table.row_numbers[0]) == (("About", "Data"), "Data", 4)
    assert read_table(path, sheet="About").preview() == [("1", "2")]
    with pytest.raises(PlaygroundError, match="no sheet “Other”"):
        read_table(path, sheet="Other")


def ods_row(value, columns, rows):
    content = "" if value is None else f'office:value-type="float" office:value="{value}"'
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" {content}/></table:table-row>'
    )


def test_ods_is_read_despite_the_empty_rows_that_fill_the_sheet(save):
    path = save(ods(ods_row(1.234, 2, 1) + ods_row(5, 2, 2) + ods_row(None, 1024, 1_048_000)), "data.ods")
    assert read_table(path).columns[1].numbers.tolist() == [1.234, 5, 5]


@pytest.mark.parametrize(
    "content",
    [ods(ods_row(1, 16_000, 1_000_000)), workbook({"S": [{"A": 1}, *[[]] * 5_000, {"XFD": 2}]})],
    ids=["ods", "xlsx"],
)
def test_a_small_workbook_with_a_huge_sheet_is_refused(save, content):
    with pytest.raises(PlaygroundError, match="sheet is too large"):
        read_table(save(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b,c\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Row 3 has 3 cells"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n9 1 2\n", "Row 3 has 2 cells"),
        ('a,b\n1,2\n3,"x\n4,5\n6,7', "Row 3 opens a quotation mark"),
        ("a\tb\n1,234\t0\n2,500\t1\n", "“1,234” in row 2 of column “a” could have a decimal comma"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or cut short"),
        (b"PK\x03\x04 and no more", "not a readable XLSX, XLS or ODS"),
        (b"\xd0\xcf\x11\xe0", "not a readable XLSX, XLS"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_cause(save, content, message):
    with pytest.raises(PlaygroundError, match=message):
        load_dataset(save(content))


def test_a_file_that_is_not_there_is_named(tmp_path):
    with pytest.raises(PlaygroundError, match=r"gone\.csv cannot be read"):
        load_dataset(tmp_path / "gone.csv")


def test_limits_hold_after_unpacking(save, monkeypatch):
    monkeypatch.setattr("nnplayground.data.tables.source.MAX_FILE_BYTES", 20_000)
    for content in (b"1,2\n" * 6_000, gzip.compress(b"1,2\n" * 6_000), workbook({"S": [[1, 2]] * 500})):
        with pytest.raises(PlaygroundError, match="too large"):
            read_table(save(content))


def test_too_many_rows_are_refused_before_they_are_split():
    shares = []
    with pytest.raises(PlaygroundError, match="limit is 1,000,000"):
        read_table("a,b\n" + "1,2\n" * 1_000_001, report=shares.append)
    assert shares == [0]


@pytest.mark.parametrize("columns", [5_002, 9_000])
def test_too_many_inputs_are_refused(save, columns):
    with pytest.raises(PlaygroundError, match="limit is 5,000"):
        load_dataset(save("".join(",".join([value] * columns) + "\n" for value in ("300", "7"))))


def test_progress_rises_to_one_and_can_cancel(save):
    path = save("a,b\n" + "1,2\n3,4\n" * 20_000)
    shares = []
    load_dataset(path, report=shares.append)
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        load_dataset(path, report=cancel)
