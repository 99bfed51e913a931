"""A folder with one subfolder of pictures for each class, read and written."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_ngettext, lazy_tr, tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.images.drawings import as_bytes, collection, fingerprints, name_key
from nnplayground.data.images.guess import are_photos, evenly
from nnplayground.data.images.photos import (
    USUAL_SIDE,
    check_room,
    from_bytes,
    photo_bytes,
    photo_spec,
    reading_note,
)
from nnplayground.data.images.picture_files import open_photo, open_picture, pictures_in
from nnplayground.data.images.pictures import drawing_picture, read_drawing
from nnplayground.data.images.sizes import resized
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.specs import DRAWING, Classes, Picture, Schema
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


def read_folder(
    folder: Path, report: Report = lambda done: None, options: ReadOptions = GUESS, least_classes: int = 2
) -> Dataset:
    """Reads a folder's subfolders as drawings or photos, leaving out unreadable, blank and copied ones."""
    paths = _listed(folder, least_classes)
    as_photos = options.pictures == "photos" if options.pictures else _are_photos(paths)
    spec = photo_spec(options.image_size or USUAL_SIDE, 3) if as_photos else DRAWING
    dataset = _read(folder, paths, spec, report, least_classes, may_be_grey=True)
    return replace(
        dataset, notes=(reading_note(dataset.schema.picture, not options.pictures), *dataset.notes)
    )


def holds_photos(folder: Path) -> bool:
    """Whether `read_folder` would guess that they are photos."""
    return _are_photos(_listed(folder, 1))


def read_test_folder(folder: Path, schema: Schema, report: Report = lambda done: None) -> Dataset:
    """A test set from a folder, with the classes numbered as in `schema`."""
    if not schema.input.picture or not schema.classes:
        raise PlaygroundError(tr("A folder of pictures can test only a network that classifies images."))
    test = _read(folder, _listed(folder, 1), schema.picture, report, 1)
    keys = list(map(name_key, schema.classes))
    if unknown := [name for name in test.schema.classes if name_key(name) not in keys]:
        text = tr("{folder} has a subfolder “{name}”, but the training data has no such class.")
        raise PlaygroundError(text.format(folder=folder, name=unknown[0]))
    places = np.array([keys.index(name_key(name)) for name in test.schema.classes], float)
    inputs = resized(test.inputs, schema.picture) if schema.input.can_be_drawn else test.inputs
    return replace(test, schema=schema, inputs=inputs, targets=places[test.labels])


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


def _listed(folder: Path, least_classes: int) -> dict[Path, str | None]:
    """Each picture in the folder, and its class if it has one."""
    paths = {
        path: unquote(path.relative_to(folder).parts[0])
        if path.parent != folder and "__MACOSX" not in path.parts
        else None
        for path in pictures_in(folder)
    }
    named = list(filter(None, paths.values()))
    if len(named) > MOST_PICTURES or len(set(named)) > limits.MAX_CLASSES:
        text = tr("{folder} is too large: the limit is {pictures:,} pictures in {classes:,} subfolders.")
        raise PlaygroundError(text.format(folder=folder, pictures=MOST_PICTURES, classes=limits.MAX_CLASSES))
    _check_classes(folder, len(set(named)), least_classes, [])
    return paths


def _are_photos(paths: dict[Path, str | None]) -> bool:
    def sample() -> Iterator[Image.Image]:
        for path in evenly([path for path, name in paths.items() if name]):
            with suppress(PlaygroundError):  # reading will note it
                yield open_picture(path)

    return are_photos(sample())


def _read(
    folder: Path,
    paths: dict[Path, str | None],
    spec: Picture,
    report: Report,
    least_classes: int,
    may_be_grey: bool = False,
) -> Dataset:
    """The pictures as that input takes them. With `may_be_grey`, photos without colour get one channel."""
    named = {path: name for path, name in paths.items() if name}
    classes: dict[str, str] = {}
    found: dict[bytes, tuple[NDArray[Any], str]] = {}
    notes: list[Text] = []
    for done, (path, name) in enumerate(named.items()):
        report(done / len(named))
        shown = path.relative_to(folder).as_posix()
        try:
            pixels: NDArray[Any] = (
                _drawing(path, shown) if spec.can_be_drawn else _photo(path, shown, spec, may_be_grey)
            )
            if (key := sha256((as_bytes(pixels) if spec.can_be_drawn else pixels).data).digest()) in found:
                raise PlaygroundError(lazy_tr("{name} is a copy of another picture.").format(name=shown))
        except PlaygroundError as error:
            notes.append(error.args[0])
        else:
            check_room(len(named), pixels.size)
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
    title = folder.resolve().name
    if spec.can_be_drawn:
        return replace(collection(title, list(places), images, labels), notes=tuple(notes))
    spec = replace(spec, channels=max(each.shape[2] for each in images), features=())
    inputs = np.empty((len(images), spec.size), np.float32)
    for row, pixels in zip(inputs, images, strict=True):
        row.reshape(spec.shape)[...] = from_bytes(pixels)
    schema = Schema(spec, Classes(("class",), tuple(places)))
    return Dataset(title, schema, inputs, np.array(labels, float), notes=tuple(notes))


def _drawing(path: Path, name: str) -> Floats:
    pixels = read_drawing(np.asarray(open_picture(path, name)))
    if pixels is None:
        raise PlaygroundError(lazy_tr("No ink was found in {name}.").format(name=name))
    return pixels


def _photo(path: Path, name: str, spec: Picture, may_be_grey: bool) -> NDArray[np.uint8]:
    pixels = photo_bytes(open_photo(path, name), spec)
    return pixels[:, :, :1].copy() if may_be_grey and (pixels == pixels[:, :, :1]).all() else pixels


def _check_classes(folder: Path, count: int, least: int, notes: list[Text]) -> None:
    if count < least:
        text = tr(
            "{folder} needs a subfolder of pictures for each class, such as sun and house. "
            "Subfolders with pictures that can be read: {count}."
        )
        raise PlaygroundError(
            " ".join([text.format(folder=folder, count=count), *map(str, notes[:MOST_NOTES])])
        )
