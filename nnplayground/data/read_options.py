"""The options that overrule the table reader's guesses. The reader is slow to import, and this is not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.limits import MAX_PHOTO_SIDE

FORMS = ("lines", "prose")  # of text
KINDS = ("table", "series", *FORMS, "drawings", "photos")
ROLES = ("number", "category", "sequence", "ignored")
IMAGE_SIZES = range(8, MAX_PHOTO_SIDE + 1)


@dataclass(frozen=True)
class ReadOptions:
    """What the user states about a file. The fields' names are the keywords of the Python interface."""

    read_as: str | None = None  # one of KINDS
    roles: Mapping[str, str] = field(default_factory=dict)  # a column's name or number from 1: one of ROLES
    missing: tuple[str, ...] | None = None  # the codes for missing values; with none, only empty cells are
    keep_rows: bool = False  # rows that look like totals or remarks are data too
    header: bool | None = None  # whether the first row names the columns
    image_size: int | None = None  # the side of photos, in pixels

    def __post_init__(self) -> None:
        chosen = [(role, ROLES) for role in self.roles.values()]
        for value, allowed in chosen if self.read_as is None else [(self.read_as, KINDS), *chosen]:
            if value not in allowed:
                message = tr("“{value}” is not one of {allowed}.")
                raise PlaygroundError(message.format(value=value, allowed=", ".join(allowed)))
        if self.image_size is None:
            return
        if self.image_size not in IMAGE_SIZES:
            message = tr("The image size must be from {least} to {most} pixels.")
            raise PlaygroundError(message.format(least=IMAGE_SIZES[0], most=IMAGE_SIZES[-1]))
        if self.read_as not in (None, "photos") and (self.read_as, self.image_size) != ("drawings", 16):
            raise PlaygroundError(tr("Only photos can be given a size. Drawings are always 16×16."))

    @property
    def pictures(self) -> str | None:
        """“drawings” or “photos”, if either was stated. A size alone means photos."""
        if self.read_as in ("drawings", "photos"):
            return self.read_as
        return None if self.image_size is None else "photos"

    def for_photos_of(self, side: int) -> "ReadOptions":
        """The options with what they leave open suited to a network for photos of that size."""
        if self.read_as not in (None, "photos") or side not in IMAGE_SIZES:
            return self
        return replace(self, image_size=self.image_size or side)


def split_codes(text: str) -> tuple[str, ...]:
    """The codes in text such as “-999,unknown”, or none for “none”."""
    return () if text.strip().lower() == "none" else tuple(map(str.strip, text.split(",")))


GUESS = ReadOptions()
READ_OPTIONS = tuple(each.name for each in fields(ReadOptions))
