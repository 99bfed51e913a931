"""ARFF, LIBSVM, old workbooks, and what a sheet's formatting adds to its values."""

import bz2
import gzip
import io
import lzma

import numpy as np
import openpyxl
import pytest
import xlwt
from sklearn.datasets import dump_svmlight_file

from nnplayground import api, cli
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.tables import load_dataset, load_test_set, read_rows, read_table
from tests.data.tables.workbooks import ods, workbook

ARFF_HEADER = r"""% A remark, with commas, and a 'quote
Prose that nobody marked as a remark
@RELATION 'bus stops'

@Attribute 'waiting time'  REAL   % minutes
@attribute zone{2,1,3}
@attribute "driver's mood" { 'so, so', 'it\'s fine' }
@attribute seen DATE "yyyy-MM-dd HH:mm"
@attribute late	{no,yes}
@DATA
"""
ARFF_BODIES = {
    "dense": r"""4.5,1,'so, so',"2024-01-02 10:00",no
% between rows
0, 2, 'it\'s fine', "2024-01-03 10:00", yes % at the end
?,3,"so, so",?,no,{2.5}
""",
    "sparse": r"""{0 4.5, 1 1, 3 "2024-01-02 10:00"}
{2 'it\'s fine',3 '2024-01-03 10:00',4 yes}, {3}
{0 ?, 1 3, 2 'so, so', 3 ?}
""",
    "tabs": "4.5\t1\t'so, so'\t?\tno\n0 2 \"it's fine\" ? yes\n?\t3\t'so, so'\t?\tno\n",
}


@pytest.mark.parametrize("body", ARFF_BODIES)
def test_arff_is_read_as_it_is_declared(save, body):
    dataset = load_dataset(save(ARFF_HEADER + ARFF_BODIES[body]))
    assert [(f.name, f.categories) for f in dataset.schema.features] == [
        ("waiting time", ()),
        ("zone", ("1", "2", "3")),
        ("driver's mood", ("it's fine", "so, so")),
    ]
    expected = [[4.5, 1, 0, 0, 0, 1], [0, 0, 1, 0, 1, 0], [np.nan, 0, 0, 1, 0, 1]]
    np.testing.assert_array_equal(dataset.inputs, expected)
    assert (dataset.schema.classes, dataset.labels.tolist()) == (("no", "yes"), [0, 1, 0])


def test_a_declared_target_and_type_are_obeyed(save):
    text = "@attribute rooms integer [1,3]\n@attribute area real\n@inputs area\n@outputs rooms\n@data\n"
    schema = load_dataset(save(text + "".join(f"{i % 3 + 1},{i}.5\n" for i in range(12)))).schema
    assert (schema.target, schema.output.task) == ("rooms", "regression")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_as_scikit_learn_writes_it(save, pack, zero_based):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(20, 5)).round(3) * (random.random((20, 5)) < 0.6)
    inputs[3] = 0
    labels, file = np.tile([-1, 1], 10), io.BytesIO()
    dump_svmlight_file(
        inputs, labels, file, zero_based=zero_based, comment="a, b", query_id=np.arange(20) // 5
    )
    dataset = load_dataset(save(pack(file.getvalue())))
    np.testing.assert_array_equal(dataset.inputs, inputs)
    assert (dataset.schema.classes, dataset.labels.tolist()) == (("-1", "1"), [0, 1] * 10)


def test_a_libsvm_test_file_may_stop_short_of_the_last_feature_or_pass_it(save):
    schema = load_dataset(save("+1 1:0.5 3:2 # first\n-1 2:1e-3\n+1 1:7 3:4\n")).schema
    assert read_rows(save("1 1:9\n"), schema).inputs.tolist() == [[9, 0, 0]]
    assert read_rows(save("2:5 8:1\n"), schema).inputs.tolist() == [[0, 5, 0]]


@pytest.mark.parametrize(
    ("labels", "task"),
    [([i % 26 + 1 for i in range(130)], "multiclass"), ([i * i // 99 for i in range(130)], "regression")],
)
def test_libsvm_labels_are_classes_or_amounts(save, labels, task):
    text = "".join(f"{label} 1:{row} 2:0.{row}\n" for row, label in enumerate(labels))
    assert load_dataset(save(text)).schema.output.task == task


@pytest.mark.parametrize("written", [lambda d: d, lambda d: d + 1, lambda d: d or 10], ids=["0", "1", "10"])
def test_postcode_digits_in_libsvm_test_a_network_for_digits(save, written):
    digits = load_builtin("digits")
    pixels, labels = digits.inputs[:60].astype(float).round(2), digits.labels[:60]
    pixels[:, -3:] = -1
    file = io.BytesIO()
    dump_svmlight_file((pixels + 1) / 2, [written(label) for label in labels], file, zero_based=False)
    path = save(file.getvalue())
    test = load_test_set(path, digits.schema)
    np.testing.assert_allclose(test.inputs, pixels, atol=1e-6)
    assert test.labels.tolist() == labels.tolist()
    assert load_dataset(path).schema.input.can_be_drawn


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@relation r\n@attribute bag relational\n@data\n", "“bag” has the type “relational”"),
        ("@relation r\n@attribute a real\n@attribute b real\n@data\n{2 1}\n", "Row 5: “2 1” is not"),
        ("@relation r\n@attribute a real\n@attribute b real\n@data\n1,2,3\n", "Row 5 has 3 cells"),
        ("1 1:0.5\n2,3 1:0.7\n", "Row 2 is not one label"),
        ("1 1:0.5\n2 900000:1\n", "900,000 columns"),
        (bz2.compress(b"1 1:0.5\n" * 9)[:-9], "damaged or cut short"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_cause(save, text, message):
    with pytest.raises(PlaygroundError, match=message):
        load_dataset(save(text))


def test_an_old_workbook_with_merged_cells(save):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    for row, value in enumerate(["size", 1.5, 2, 3.25], 2):
        sheet.write(row, 1, value)
    sheet.write(2, 2, "kind")
    sheet.write_merge(3, 4, 2, 2, "a")
    sheet.write(5, 2, "b")
    book.save(file)
    assert read_table(save(file.getvalue())).preview() == [("1.5", "a"), ("2", "a"), ("3.25", "b")]


def test_an_xlsx_sheet_shows_merged_cells_and_percentages(save):
    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("Data")
    for row in [
        [],
        [None, "site", "share", "printed"],
        *([None, s, 0.07, 5] for s in ["a", None, None, "b"]),
    ]:
        sheet.append(row)
    sheet.merge_cells("B3:B4")
    for row in range(3, 7):
        sheet.cell(row, 3).number_format, sheet.cell(row, 4).number_format = "0.0%", '0"%"'
    book.save(file)
    assert read_table(save(file.getvalue())).preview() == [(site, "7%", "5") for site in ["a", "a", "", "b"]]


def test_an_ods_sheet_shows_merged_cells_and_percentages(save):
    share = '<table:table-cell office:value-type="percentage" office:value="0.25"/>'
    merged = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="3"/>'
    rows = [merged + share, "<table:covered-table-cell/>" + share]
    path = save(ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows)))
    assert read_table(path).preview() == [("3", "25%")] * 2


def test_the_sheet_is_the_one_that_is_named_or_that_has_the_columns(save, capsys, tmp_path):
    diary = [["rain", "sun"], *([i, i * i] for i in range(30))]
    bees = [["Hives 2024"], ["frames", "Honey (kg)"], *([i + 3, i * 1.5] for i in range(12))]
    path = save(workbook({"Diary": diary, "Bees": bees}), "farm.xlsx")
    assert len(load_dataset(path)) == 30
    for choice in ({"target": "honey kg"}, {"sheet": "bees"}, {"sheet": "2"}):
        assert api.build(path, **choice).info()["rows"] == 12
    model = str(tmp_path / "bees.nnp")
    assert cli.main(["train", "--data", str(path), "--sheet", "Bees", "--epochs", "1", "-o", model]) == 0
    capsys.readouterr()
    assert cli.main(["predict", model, str(path)]) == 0
    assert len(capsys.readouterr().out.split()) == 1 + 12
    assert cli.main(["predict", model, str(path), "--sheet", "Diary"]) == 1
    assert "no column “frames”" in capsys.readouterr().err
    with pytest.raises(PlaygroundError, match="not a workbook"):
        load_dataset(save("a,b\n1,2\n"), sheet="Bees")
