"""Which sheet is tested on, and which column is the target, when the file does not say."""

import openpyxl
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.tables import load_dataset, load_test_set


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, count in sheets.items():
        sheet = book.create_sheet(name)
        for cells in [("width", "price"), *((n * n % 17 + 0.5, n * 7 % 23 + 0.25) for n in range(count))]:
            sheet.append(cells)
    book.save(path)
    return path


def test_a_test_set_never_comes_from_the_training_sheet_by_default(tmp_path):
    path = workbook(tmp_path / "both.xlsx", {"Training": 30, "Testdaten": 8})
    training = load_dataset(path)
    assert (len(training), len(load_test_set(path, training.schema))) == (30, 8)
    with pytest.raises(PlaygroundError, match="all have the network's columns"):
        load_test_set(workbook(tmp_path / "years.xlsx", {"2020": 30, "2021": 8}), training.schema)


@pytest.mark.parametrize(("groups", "target"), [(("clay", "sand", "loam"), "crop"), (("yes", "no"), "soil")])
def test_a_file_named_after_its_groups_predicts_the_measurement(tmp_path, groups, target):
    lines = (f"{groups[n % len(groups)]},{n * 3 % 11}.5,{n * n % 31}.25" for n in range(30))
    (tmp_path / "soil.csv").write_text("\n".join(["soil,rain,crop", *lines]))
    assert load_dataset(tmp_path / "soil.csv").schema.targets == (target,)
