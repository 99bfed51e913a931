"""Checks the types of the Python interface's arguments, so that a wrong one gets a plain message."""

import os
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from types import NoneType
from typing import Any, TypeAlias

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.read_options import READ_OPTIONS, ReadOptions
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.state.checkpoint import Checkpoint, Project

Expected: TypeAlias = tuple[Any, str]  # the types that will do, and the message for any other

LONGEST_NAME = 255  # of a file or folder, in every usual file system

CHECKPOINT = Checkpoint, N_("“{argument}” must be a Checkpoint, not {value}.")
CODES = (Iterable, Real), N_("“{argument}” must be a list of codes or “none”, not {value}.")
COLUMN = (str, Integral, NoneType), N_("“{argument}” must be a column's name or number, not {value}.")
COUNT = Integral, N_("“{argument}” must be a whole number, not {value}.")
DATA = (
    (str, os.PathLike, Dataset),
    N_("“{argument}” must be a name, a path, a data frame, strings or an api.table, not {value}."),
)
FLAG = (Integral, np.bool_, NoneType), N_("“{argument}” must be True or False, not {value}.")
FUNCTION = Callable, N_("“{argument}” must be a function, not {value}.")
NAME = (str, NoneType), N_("“{argument}” must be a name, not {value}.")
NUMBER = (Real, NoneType), N_("“{argument}” must be a number, not {value}.")
PATH = (str, os.PathLike), N_("“{argument}” must be a name or a path, not {value}.")
PROJECT = Project, N_("“{argument}” must be a Project, not {value}. Use api.load or api.build.")
ROLES = Mapping, N_("“{argument}” must be a dictionary of columns and their roles, not {value}.")
TEST = PATH[0], N_("“{argument}” must be a share, a path, a data frame or (rows, answers), not {value}.")
TEXT = str, N_("“{argument}” must be text, not {value}.")


def check(argument: str, value: object, expected: Expected) -> None:
    types, message = expected
    if not isinstance(value, types):
        raise PlaygroundError(tr(message).format(argument=argument, value=reprlib.repr(value)))


def texts(argument: str, value: Any) -> list[str]:
    """One string, or any number of them, as a list."""
    found = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    for each in found:
        check(argument, each, TEXT)
    return found


def checked_options(options: dict[str, Any]) -> dict[str, Any]:
    """Returns the options of `Model.change` once their types are checked. `recipes` checks their values."""
    check("activation", options.get("activation"), NAME)
    check("split", options.get("split"), NAME)
    check("window", options.get("window") or 0, COUNT)
    for name, (_, allowed) in SETTINGS.items():
        is_flag = isinstance(getattr(Settings, name), bool)
        check(name, options.get(name), FLAG if is_flag else NUMBER if isinstance(allowed, tuple) else NAME)
    hidden = options.get("hidden")
    return options | {"hidden": hidden.tolist()} if isinstance(hidden, np.ndarray) else options


def pop_read_options(options: dict[str, Any]) -> ReadOptions:
    """Removes the options for reading a file from the keywords, and returns them checked."""
    given = {name: value for name in READ_OPTIONS if (value := options.pop(name, None)) is not None}
    check("image_size", given.get("image_size", 0), COUNT)
    check("keep_rows", given.get("keep_rows"), FLAG)
    check("header", given.get("header", False), ((bool, np.bool_), FLAG[1]))  # pandas' 0 would mean “no”
    check("roles", roles := given.get("roles", {}), ROLES)
    check("read_as", given.get("read_as"), NAME)
    for role in roles.values():
        check("roles", role, NAME)
    given["roles"] = {str(column): role for column, role in roles.items()}
    if (codes := given.get("missing")) is not None:
        check("missing", codes, CODES)
        words = str(codes).split(",") if isinstance(codes, str | Real) else map(str, codes)
        given["missing"] = () if str(codes).lower() == "none" else tuple(map(str.strip, words))
    return ReadOptions(**given)


def only_read_options(options: dict[str, Any]) -> ReadOptions:
    reading = pop_read_options(options)
    if options:
        raise PlaygroundError(tr("“{name}” is no option for reading a file.").format(name=min(options)))
    return reading


def file_name(argument: str, value: str | os.PathLike[str]) -> str:
    check(argument, value, PATH)
    name = os.fsdecode(value)
    if not name or "\0" in name or max(map(len, re.split(r"[/\\]", name))) > LONGEST_NAME:
        raise PlaygroundError(tr("{name!r} cannot be the name of a file.").format(name=name[:100]))
    return name
