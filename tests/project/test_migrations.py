"""Files of older versions are upgraded to the current format."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from nnplayground import api
from nnplayground.project.nnp import migrations, records
from nnplayground.state.marks import Mark

FIXTURES = Path(__file__).parent / "fixtures"
VERSION_1_FILES = sorted(FIXTURES.glob("*.nnp"))
VERSION_2 = FIXTURES / "version-2"
EXPECTED = json.loads((VERSION_2 / "expected.json").read_text(encoding="utf-8"))


def manifest(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def without_array_names(document):
    return re.sub(r"arrays/[^.]*", "", json.dumps(document, sort_keys=True))


@pytest.mark.parametrize(
    "path", [*VERSION_1_FILES, *sorted(VERSION_2.glob("*.nnp"))], ids=lambda path: path.stem
)
def test_an_upgraded_document_is_what_saving_writes(path, tmp_path):
    document = manifest(path)
    assert document["version"] == (2 if path.parent == VERSION_2 else 1)
    migrations.upgrade(document, document["version"])
    api.load(path).save(tmp_path / "saved.nnp")
    saved = manifest(tmp_path / "saved.nnp")
    assert saved["version"] == 3
    upgraded = records.ProjectRecord.model_validate_json(json.dumps(document))
    assert without_array_names(json.loads(upgraded.model_dump_json())) == without_array_names(saved)


@pytest.mark.parametrize("name", EXPECTED)
def test_version_2_files_answer_and_go_on_training_as_they_did(name):
    model, expected = api.load(VERSION_2 / f"{name}.nnp"), EXPECTED[name]
    now = model.checkpoint
    rows = now.data.dataset.inputs[:2]
    exact = {
        "parameters": model.info()["parameters"],
        "classes": model.info()["classes"],
        "predictions": model.predict(rows) if now.data.schema.classes else None,
        "step": now.progress.step,
        "test_rows": sorted(now.data.rows["test"].tolist()),
        "marks": [mark.text for mark in now.curve.marks],
        "pins": [pin.name for pin in model.project.pins],
    }
    assert exact == {key: expected[key] for key in exact}
    np.testing.assert_allclose(model.probabilities(rows)[:, :10], expected["outputs"], rtol=1e-4, atol=1e-6)
    found = now.rate, model.scores()["train_loss"], model.train(1).scores()["train_loss"]
    assert found == pytest.approx(
        [expected[key] for key in ("rate", "loss", "loss_after_an_epoch")], rel=1e-4
    )


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("learning rate 1e-05", "learning_rate", 1e-5),
        ("batch size 1000000", "batch_size", 1_000_000),
        ("schedule length 40", "schedule_epochs", 40),
        ("schedule cosine", "schedule", "cosine"),
        ("network 256-24×16×16-10", "network", "256-24×16×16-10"),
        ("stopped early: back to epoch 12", "stopped-early", 12),
        ("worked step", "worked-step", None),
        ("paint {points}", "text", "paint {points}"),
    ],
)
def test_a_marks_english_text_becomes_a_kind_and_a_value(text, kind, value):
    document = manifest(VERSION_1_FILES[0])
    document["current"]["marks"] = [{"epochs": 3.0, "text": text, "points_before": 0}]
    migrations.upgrade(document, 1)
    (mark,) = records.ProjectRecord.model_validate_json(json.dumps(document)).current.marks
    mark = Mark(**dict(mark))
    assert (mark.kind, mark.value, mark.text) == (kind, value, text)


def test_every_older_version_has_a_step():
    assert list(migrations.STEPS) == list(range(1, records.VERSION))
