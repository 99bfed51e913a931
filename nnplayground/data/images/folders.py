"""A folder with one subfolder of pictures for each class, read and written."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from PIL import Image

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_ngettext, lazy_tr, tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.images.drawings import as_bytes, collection, fingerprints, name_key
from nnplayground.data.images.picture_files import open_picture, pictures_in
from nnplayground.data.images.pictures import drawing_picture, read_drawing
from nnplayground.data.specs import Schema
from nnplayground.system.files import replacing

Report = Callable[[float], object]

MOST_PICTURES = 100_000
MOST_NOTES = 5
# What Windows forbids or drops, what would hide the folder, and a % that would be taken for an escape.
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|%(?=[0-9a-f]{2})|^[. _]|[. ]$|^(?=(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)).',
    re.IGNORECASE,
)


def folder_name(name: str) -> str:
    """A class's name as one that every system allows, with %XX for the rest."""
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)


def read_folder(folder: Path, report: Report = lambda done: None, least_classes: int = 2) -> Dataset:
    """Reads a folder's subfolders as a data set, leaving out unreadable, blank and copied pictures."""
    paths = pictures_in(folder)
    sorted_in = [path for path in paths if path.parent != folder and "__MACOSX" not in path.parts]
    named = [unquote(path.relative_to(folder).parts[0]) for path in sorted_in]
    if len(sorted_in) > MOST_PICTURES or len(set(named)) > limits.MAX_CLASSES:
        text = tr("{folder} is too large: the limit is {pictures:,} pictures in {classes:,} subfolders.")
        raise PlaygroundError(text.format(folder=folder, pictures=MOST_PICTURES, classes=limits.MAX_CLASSES))
    _check_classes(folder, len(set(named)), least_classes, [])
    classes: dict[str, str] = {}
    found: dict[bytes, tuple[Floats, str]] = {}
    notes: list[Text] = []
    for done, (path, name) in enumerate(zip(sorted_in, named, strict=True)):
        report(done / len(sorted_in))
        shown = path.relative_to(folder).as_posix()
        try:
            pixels = read_drawing(np.asarray(open_picture(path, shown)))
            if pixels is None:
                raise PlaygroundError(lazy_tr("No ink was found in {name}.").format(name=shown))
            if (key := as_bytes(pixels).tobytes()) in found:
                raise PlaygroundError(lazy_tr("{name} is a copy of another picture.").format(name=shown))
        except PlaygroundError as error:
            notes.append(error.args[0])
        else:
            found[key] = pixels, classes.setdefault(name_key(name), name)
    _check_classes(folder, len(classes), least_classes, notes)
    if left_out := len(paths) - len(found):
        total = lazy_ngettext(
            "{count:,} picture was left out.", "{count:,} pictures were left out.", left_out
        )
        if any(path.parent == folder for path in paths):
            notes.insert(0, lazy_tr("Pictures outside the subfolders have no class."))
        notes = [total.format(count=left_out), *notes[:MOST_NOTES]]
    places = {name: place for place, name in enumerate(classes.values())}
    images, labels = zip(*((pixels, places[name]) for pixels, name in found.values()), strict=True)
    return replace(collection(folder.resolve().name, list(places), images, labels), notes=tuple(notes))


def read_test_folder(folder: Path, schema: Schema, report: Report = lambda done: None) -> Dataset:
    """A test set from a folder, with the classes numbered as in `schema`."""
    if not schema.input.can_be_drawn or not schema.classes:
        raise PlaygroundError(tr("A folder of pictures can test only a network that classifies images."))
    test, keys = read_folder(folder, report, least_classes=1), list(map(name_key, schema.classes))
    if unknown := [name for name in test.schema.classes if name_key(name) not in keys]:
        text = tr("{folder} has a subfolder “{name}”, but the training data has no such class.")
        raise PlaygroundError(text.format(folder=folder, name=unknown[0]))
    places = np.array([keys.index(name_key(name)) for name in test.schema.classes], float)
    return replace(test, schema=schema, targets=places[test.labels])


def write_folder(dataset: Dataset, folder: Path, report: Report = lambda done: None) -> None:
    """Writes each drawing as a file named by its content, so that many people can share one folder."""
    for done, (pixels, label) in enumerate(zip(dataset.inputs, dataset.labels, strict=True)):
        report(done / len(dataset))
        place = folder / folder_name(dataset.schema.classes[label])
        try:
            place.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            text = tr("Cannot make the folder {path}: {reason}.")
            raise PlaygroundError(
                text.format(path=place, reason=getattr(error, "strerror", error))
            ) from error
        path = place / f"{fingerprints(pixels[None])[0]}.png"
        if not path.exists():
            with replacing(path) as file:
                Image.fromarray(drawing_picture(pixels)).save(file, "PNG")


def _check_classes(folder: Path, count: int, least: int, notes: list[Text]) -> None:
    if count < least:
        text = tr(
            "{folder} needs a subfolder of pictures for each class, such as sun and house. "
            "Subfolders with pictures that can be read: {count}."
        )
        raise PlaygroundError(
            " ".join([text.format(folder=folder, count=count), *map(str, notes[:MOST_NOTES])])
        )
