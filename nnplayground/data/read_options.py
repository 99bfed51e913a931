"""The options that overrule the table reader's guesses. The reader is slow to import, and this is not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr

KINDS = ("table", "series", "drawings")
ROLES = ("number", "category", "ignored")


@dataclass(frozen=True)
class ReadOptions:
    """What the user states about a file. The fields' names are the keywords of the Python interface."""

    read_as: str | None = None  # one of KINDS
    roles: Mapping[str, str] = field(default_factory=dict)  # a column's name or number from 1: one of ROLES
    missing: tuple[str, ...] | None = None  # the codes for missing values; with none, only empty cells are
    keep_rows: bool = False  # rows that look like totals or remarks are data too
    header: bool | None = None  # whether the first row names the columns

    def __post_init__(self) -> None:
        chosen = [(role, ROLES) for role in self.roles.values()]
        for value, allowed in chosen if self.read_as is None else [(self.read_as, KINDS), *chosen]:
            if value not in allowed:
                message = tr("“{value}” is not one of {allowed}.")
                raise PlaygroundError(message.format(value=value, allowed=", ".join(allowed)))


def split_codes(text: str) -> tuple[str, ...]:
    """The codes in text such as “-999,unknown”, or none for “none”."""
    return () if text.strip().lower() == "none" else tuple(map(str.strip, text.split(",")))


GUESS = ReadOptions()
READ_OPTIONS = tuple(each.name for each in fields(ReadOptions))
