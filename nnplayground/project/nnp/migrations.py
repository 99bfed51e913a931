"""Upgrades the project.json of an older format version to the current one, before it is validated.

A step changes the parsed JSON in place. That JSON is not yet checked: the reader reports a step's
KeyError, TypeError and the like as a damaged file.
"""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

from nnplayground.project.nnp.records import VERSION

Json: TypeAlias = dict[str, Any]


def upgrade(project: Json, version: int) -> None:
    for older in range(version, VERSION):
        STEPS[older](project)
    project["version"] = VERSION


def _checkpoints(project: Json) -> list[Json]:
    return [project["current"], *(pin["checkpoint"] for pin in project["pins"])]


def _from_version_1(project: Json) -> None:
    for dataset in project["datasets"]:
        _dataset_from_version_1(dataset)
    for checkpoint in _checkpoints(project):
        _checkpoint_from_version_1(checkpoint)


def _dataset_from_version_1(dataset: Json) -> None:
    columns = dataset["columns"]
    position = columns.pop("target_position", None)
    columns["targets"] = [columns.pop("target")]
    columns["target_positions"] = [] if position is None else [position]


def _checkpoint_from_version_1(checkpoint: Json) -> None:
    checkpoint["rate"] = {}
    for mark in checkpoint["marks"]:
        mark["kind"], mark["value"] = _mark_from_version_1(mark.pop("text"))


def _mark_from_version_1(text: str) -> tuple[str, float | str | None]:
    """A mark's kind and value. Version 1 stored English text, and unknown text stays as it is."""
    if text in PLAIN_MARKS_OF_VERSION_1:
        return PLAIN_MARKS_OF_VERSION_1[text], None
    start, _, value = text.rpartition(" ")
    if start not in VALUED_MARKS_OF_VERSION_1:
        return "text", text
    kind = VALUED_MARKS_OF_VERSION_1[start]
    is_number = kind != "network" and value[:1].isdigit()
    return kind, json.loads(value) if is_number else value


PLAIN_MARKS_OF_VERSION_1 = {
    **{text: text.replace(" ", "-") for text in ("worked step", "weights set", "weights shrunk")},
    **{text: text.replace(" ", "-") for text in ("fresh neurons", "own samples", "test file")},
    **dict.fromkeys(("cut link", "cut links", "prune"), "links-cut"),
    **dict.fromkeys(("restore link", "restore links"), "links-restored"),
    **dict.fromkeys(("validation set", "new split"), "split"),
    "new points": "data",
}
VALUED_MARKS_OF_VERSION_1 = {
    **{
        name: name
        for name in ("network", "loss", "optimizer", "dropout", "jitter", "schedule", "patience", "seed")
    },
    "stopped early: back to epoch": "stopped-early",
    "learning rate": "learning_rate",
    "batch size": "batch_size",
    "weight decay": "weight_decay",
    "L1 penalty": "l1",
    "schedule length": "schedule_epochs",
    "starting weights": "start",
}


def _from_version_2(project: Json) -> None:
    for dataset in project["datasets"]:
        _columns_from_version_2(dataset["columns"])
        dataset["once_trained"] = []
    for checkpoint in _checkpoints(project):
        architecture = checkpoint["architecture"]
        architecture["layers"] = list(map(_layer_from_version_2, architecture["layers"]))
        architecture["skips"] = [
            {"source": source, "target": target, "kind": "dense"} for source, target in architecture["skips"]
        ]


def _columns_from_version_2(columns: Json) -> None:
    kind, features, standardise, pixel_range = map(
        columns.pop, ("kind", "features", "standardise", "pixel_range")
    )
    columns["input"] = {"kind": kind, "features": features, "standardise": standardise}
    if kind == "image":
        from_file = any(each["position"] is not None for each in features)
        size = {"height": 16, "width": 16, "channels": 1}
        columns["input"] = {
            "kind": "drawing",
            **size,
            "pixel_range": pixel_range,
            "features": features * from_file,
        }
    names, classes = columns.pop("targets"), columns.pop("classes")
    columns["output"] = {
        "kind": "classes" if classes else "values",
        "names": names,
        "classes": classes,
        "label_type": "text",
    }


def _layer_from_version_2(layer: Json) -> Json:
    record = {key: layer.pop(key) for key in ("kind", "id", "neurons", "off", "activation")}
    layer["height"] = layer["width"] = layer.pop("side")
    defaults = dict.fromkeys(("kernel", "stride", "height", "width"), 1)  # the others are 0 or false
    return record | {"options": {key: value for key, value in layer.items() if value != defaults.get(key, 0)}}


STEPS: dict[int, Callable[[Json], None]] = {1: _from_version_1, 2: _from_version_2}
