"""Reading picture files, for the window and the command line alike."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import lazy_tr
from nnplayground.base.limits import MAX_PHOTO_SIDE, MAX_PICTURE_PIXELS
from nnplayground.system.files import note_input

LONGEST_SIDE = 1024  # reading needs no more
PHOTO_SIDE = 4 * MAX_PHOTO_SIDE  # a JPEG is decoded several times faster if this much is enough
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "ICO", "TGA")
_PHONE_SUFFIXES = (".heic", ".heif", ".hif", ".avif")
_PHONE_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1", b"avif", b"avis")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".pbm", ".pgm", ".ppm", ".ico", ".tga", *_PHONE_SUFFIXES),
)
PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)  # for file dialogs


def is_picture(path: Path) -> bool:
    """Whether the name is a picture's."""
    return path.suffix.lower() in SUFFIXES


def refuse_phone_photo(name: str, start: bytes) -> None:
    """Raises with advice if a file's first bytes are those of HEIC or AVIF, whatever its name."""
    if start[4:8] == b"ftyp" and start[8:12] in _PHONE_BRANDS:
        message = lazy_tr(
            "{name} is a HEIC or AVIF photo, which cannot be read here. Save it as JPEG or PNG, or take a "
            "screenshot. An iPhone takes JPEG photos with Settings ▸ Camera ▸ Formats ▸ Most Compatible."
        )
        raise PlaygroundError(message.format(name=name))


def pictures_in(folder: Path) -> list[Path]:
    """The pictures in a folder and its subfolders, by name, without hidden files like a Mac's ._ copies."""
    return sorted(
        path
        for path in folder.rglob("*")
        if is_picture(path)
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def open_picture(path: Path, name: str = "") -> Image.Image:
    """The picture the right way up, as `flatten` leaves it. Messages call it `name`, if given."""
    return _open(path, name or path.name, LONGEST_SIDE, flatten)


def open_photo(path: Path, name: str = "") -> Image.Image:
    """The picture the right way up, as `flatten_photo` leaves it."""
    return _open(path, name or path.name, PHOTO_SIDE, flatten_photo)


def _open(path: Path, name: str, side: int, finish: Callable[[Image.Image], Image.Image]) -> Image.Image:
    too_large = lazy_tr("{name} is too large: the limit is {limit:,} million pixels.").format(
        name=name, limit=MAX_PICTURE_PIXELS // 10**6
    )
    if not path.is_file():
        raise PlaygroundError(lazy_tr("There is no file {path}.").format(path=path))
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            note_input(path)
            refuse_phone_photo(name, file.read(12))
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PICTURE_PIXELS:
                raise PlaygroundError(too_large)
            image.draft(None, (side, side))
            ImageOps.exif_transpose(image, in_place=True)
            return finish(image)
    except Image.DecompressionBombError:
        raise PlaygroundError(too_large) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        reason = getattr(error, "strerror", None) or lazy_tr("it is damaged, or of an unknown kind")
        message = lazy_tr("{name} cannot be read as a picture: {reason}.")
        raise PlaygroundError(message.format(name=name, reason=reason)) from error


def flatten_photo(image: Image.Image) -> Image.Image:
    """The picture as 8-bit RGB, as light as it was, and white where it is transparent."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0).clip(0)
        white = max(1.0 if image.mode == "F" else 65535.0, float(values.max()))
        image = Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def flatten(image: Image.Image) -> Image.Image:
    """The picture as 8-bit RGB, no larger than reading needs, on paper that suits its ink."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0).clip(0)
        image = Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
    if image.mode == "RGB":
        return image
    on_black, on_white = (
        Image.alpha_composite(Image.new("RGBA", image.size, paper), image).convert("RGB")
        for paper in ("black", "white")
    )
    dark, light = np.asarray(on_black).mean(axis=2), np.asarray(on_white).mean(axis=2)
    opaque = dark[light - dark < 8]
    if opaque.size and np.ptp(opaque) > 96:
        # What is opaque holds both ink and paper, so the rest should look like that paper.
        return on_white if np.median(opaque) > 127 else on_black
    return on_black if dark.std() > light.std() else on_white
