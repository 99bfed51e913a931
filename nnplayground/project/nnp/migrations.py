"""Upgrades the project.json of an older format version to the current one, before it is validated.

A step changes the parsed JSON in place. That JSON is not yet checked: the reader reports a step's
KeyError, TypeError and the like as a damaged file.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from nnplayground.project.nnp.schema import VERSION

Json: TypeAlias = dict[str, Any]


def upgrade(project: Json, version: int) -> None:
    for older in range(version, VERSION):
        STEPS[older](project)
    project["version"] = VERSION


def _from_version_1(project: Json) -> None:
    for dataset in project["datasets"]:
        _dataset_from_version_1(dataset)
    for checkpoint in (project["current"], *(pin["checkpoint"] for pin in project["pins"])):
        _checkpoint_from_version_1(checkpoint)


def _dataset_from_version_1(dataset: Json) -> None:
    """One entry of `datasets`."""
    columns = dataset["columns"]
    position = columns.pop("target_position", None)
    columns["targets"] = [columns.pop("target")]
    columns["target_positions"] = [] if position is None else [position]


def _checkpoint_from_version_1(checkpoint: Json) -> None:
    """The current checkpoint, or a pinned one."""


STEPS: dict[int, Callable[[Json], None]] = {1: _from_version_1}
