"""Whatever is in a file, it either loads or gets a clear refusal."""

import contextlib
import gzip
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.specs import (
    Classes,
    Feature,
    NumberFormat,
    Points,
    Schema,
    Table,
    Values,
    drawing_schema,
)
from nnplayground.data.tables import build_dataset, guess_plan, load_dataset, read_rows, read_table

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

SCHEMAS = [
    Schema(
        Table((Feature("a", format=NumberFormat(1, 9, ",", "kg")), Feature("b", ("1", "x")))),
        Classes(("label",), ("0", "1")),
    ),
    Schema(Points((Feature("x₁"),)), Values(("y",))),
    drawing_schema(),
]
AWKWARD = ["", " ", "NA", "-", "a", "b", "x", "label", "id", "Total", "#", '"', "'", "---", "1,234", "1.234"]
AWKWARD += ["1,5", "inf", "1e999", "(3)", "5 kg", "²", "٣", ".", "2024-01-31", "\0", "x:", "sep=;", "\ud800"]
AWKWARD += ["1:2", "4:45", "-999", "5%", "{", "}", "{0 1", "%", "qid:1", "1h 5m", "A"]
cells = st.sampled_from(AWKWARD) | st.integers(-1, 3).map(str) | st.floats().map(str) | st.text(max_size=3)


@st.composite
def texts(draw):
    width = draw(st.integers(1, 4))
    row = st.lists(cells, min_size=width, max_size=width)
    rows = draw(st.lists(row | row | row | st.lists(cells, max_size=6), max_size=10))
    separator = draw(st.sampled_from([",", ";", "\t", " ", "|"]))
    arff = "".join(
        f"@attribute {name} {draw(st.sampled_from(['real', '{a,1}', 'string']))}\n" for name in "abcd"[:width]
    )
    start = draw(st.sampled_from(["", "", "", arff + "@data\n", "1 1:0.5 2:1\n" * 20]))
    return start + "\n".join(map(separator.join, rows))


def small_workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["a", "label"], [1, 0], [2, 1]):
        book.active.append(row)
    book.save(file)
    return file.getvalue()


WHOLE_FILES = [
    small_workbook(),
    gzip.compress(b"a,label\n1,0\n2,1\n", mtime=0),
    b"\0\0\x08\x03" + b"\0\0\0\x02" * 3 + bytes(range(8)),
]


@st.composite
def damaged_files(draw):
    data = draw(st.sampled_from(WHOLE_FILES))
    at, patch = draw(st.integers(0, 5_000)) % len(data), draw(st.binary(max_size=4))
    return data[:at] + patch + draw(st.sampled_from([data[at + len(patch) :], b""]))


def assert_sound(dataset):
    assert dataset.inputs.shape == (len(dataset.targets), len(dataset.schema.column_names))
    assert np.isfinite(dataset.targets[:, 0]).all()
    assert not np.isinf(dataset.inputs).any()
    if dataset.schema.classes:
        assert set(dataset.targets[:, 0]) <= set(range(len(dataset.schema.classes)))


@seeded
@given(texts(), st.sampled_from([None, True, False]), st.data())
def test_any_text_under_any_plan(text, header, data):
    with contextlib.suppress(PlaygroundError):
        table = read_table(text, options=ReadOptions(header=header))
        plan = guess_plan(table)
        role = data.draw(st.sampled_from(["number", "category", "ignored", "target"]))
        changed = plan.with_role(data.draw(st.integers(0, len(plan.columns) - 1)), role)
        for each in (plan, changed, changed.with_task("regression"), changed.with_task("multiclass")):
            with contextlib.suppress(PlaygroundError):
                dataset = build_dataset(table, each)
                assert_sound(dataset)
                assert (dataset.inputs.shape[1], dataset.schema.output.task) == (each.input_count, each.task)


@seeded
@given(st.binary(max_size=200) | damaged_files() | texts().map(lambda text: text.encode(errors="replace")))
def test_any_file(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed-table"
    path.write_bytes(content)
    with contextlib.suppress(PlaygroundError):
        assert_sound(load_dataset(path))
    for schema in SCHEMAS:
        with contextlib.suppress(PlaygroundError):
            assert read_rows(path, schema).inputs.shape[1] == len(schema.column_names)
