"""The format of version 3 is pinned. A change here changes saved files, and needs a migration."""

import dataclasses
import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from nnplayground.data.dataset import Generated
from nnplayground.data.specs import Feature, NumberFormat
from nnplayground.data.splitting import Split
from nnplayground.engine.inference import Score
from nnplayground.engine.layers import Layer
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.settings import Settings
from nnplayground.project.nnp import records
from nnplayground.state.checkpoint import Point
from nnplayground.state.marks import Mark

PINNED = Path(__file__).parent / "fixtures" / "version-3.txt"
# A layer's options are written only where they differ from these. New ones can be added freely.
LAYER_OPTIONS = {
    **dict.fromkeys(("biases", "bias_per_unit", "frozen", "fixed_biases", "on_at_zero"), False),
    "kernel": 1,
    "stride": 1,
    "padding": 0,
}


def described(name, value):
    """A part of a JSON schema on one line, without its prose."""
    value = {key: each for key, each in value.items() if key != "title"}
    return f"{name} {json.dumps(value, sort_keys=True)}".replace("#/$defs/", "").replace('"', "")


def outline():
    whole = records.ProjectRecord.model_json_schema()
    parts = {**whole["$defs"], "ProjectRecord": whole}
    return [
        described(f"{name}.{key}", value)
        for name, part in parts.items()
        for key, value in part["properties"].items()
    ]


def test_the_keys_and_their_types_are_those_pinned():
    assert outline() == PINNED.read_text(encoding="utf-8").splitlines()


def test_the_format_is_made_of_records_alone():
    for name in records.ProjectRecord.model_json_schema()["$defs"]:
        assert issubclass(getattr(records, name), BaseModel)


def test_a_layers_options_keep_their_names_and_defaults():
    defaults = {field.name: field.default for field in dataclasses.fields(Layer)}
    assert LAYER_OPTIONS.items() <= defaults.items()


@pytest.mark.parametrize(
    "cls", [Settings, RateState, Split, Generated, Point, Score, Mark, Feature, NumberFormat]
)
def test_no_field_is_left_out_of_its_record(cls):
    name = cls.__name__.removesuffix("State").removeprefix("Number")
    assert set(getattr(records, f"{name}Record").model_fields) == set(cls.__dataclass_fields__) - {"recall"}


if __name__ == "__main__":
    PINNED.write_text("\n".join(outline()) + "\n", encoding="utf-8")
