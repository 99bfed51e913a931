"""The USPS postcode digits, which are downloaded on request and kept in the user's cache folder."""

import ssl
from collections.abc import Callable, Iterator
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import numpy as np
from platformdirs import user_cache_path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data import tables
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import drawing_schema

BASE_URL = "https://hastie.su.domains/ElemStatLearn/datasets/"
ROWS = {"zip.train.gz": 7291, "zip.test.gz": 2007}
MAX_DOWNLOAD_BYTES = 10_000_000  # for each file; the larger is under 2 MB

_BYTES_PER_ROW = 250  # packed, roughly: for progress when the server gives no length
_TIMEOUT_SECONDS = 15


def cache_folder() -> Path:
    return user_cache_path("nnplayground", appauthor=False) / "usps"


def download_usps(report: Callable[[float], object], base_url: str = BASE_URL) -> None:
    """Fetch both files into the cache, which is left as it was unless both are valid.

    `report` gets the share done, and may raise to cancel.
    """
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            rows_done = 0
            for name, rows in ROWS.items():
                for share in _fetch(f"{base_url.rstrip('/')}/{name}", Path(scratch, name)):
                    report((rows_done + share * rows) / sum(ROWS.values()))
                _read(Path(scratch, name))
                rows_done += rows
            for name in ROWS:
                Path(scratch, name).replace(folder / name)
    except (OSError, HTTPException, _BadFileError) as error:
        cause = getattr(error, "reason", None) or error
        raise PlaygroundError(
            tr(
                "The USPS digits could not be downloaded: {cause}. To open them by hand, get zip.train.gz "
                "and zip.test.gz from {address} and open them as data files (on the command line: "
                "--data zip.train.gz --test zip.test.gz), or put both into {folder}."
            ).format(cause=cause, address=base_url, folder=folder)
        ) from error


def load_usps(report: Callable[[float], object] = lambda share: None, base_url: str = BASE_URL) -> Dataset:
    """The training digits and then the test digits, downloaded first if the cache lacks a valid copy."""
    try:
        train, test = (_read(cache_folder() / name) for name in ROWS)
    except _BadFileError:
        download_usps(report, base_url)
        train, test = (_read(cache_folder() / name) for name in ROWS)
    images = np.concatenate([train.inputs, test.inputs], dtype=np.float32)
    return Dataset("", drawing_schema(), images, np.concatenate([train.targets, test.targets]), len(test))


class _BadFileError(PlaygroundError):
    """A file is missing or is not what was expected."""


def _fetch(url: str, path: Path) -> Iterator[float]:
    """Save an address to a file, yielding the share done."""
    import truststore  # the system's certificates: on macOS, python.org's builds come without any

    yield 0.0
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with urlopen(url, timeout=_TIMEOUT_SECONDS, context=context) as response, path.open("wb") as file:
        expected = response.length or ROWS[path.name] * _BYTES_PER_ROW
        while chunk := response.read1(1 << 16):
            file.write(chunk)
            if max(expected, file.tell()) > MAX_DOWNLOAD_BYTES:
                raise _BadFileError(tr("{file} is far larger than it should be").format(file=path.name))
            yield min(file.tell() / expected, 1.0)


def _read(path: Path) -> Dataset:
    problem = _BadFileError(
        tr("{file} does not hold the {count:,} digits that it should").format(
            file=path.name, count=ROWS[path.name]
        )
    )
    try:
        dataset = tables.load_dataset(path)
    except PlaygroundError as error:
        raise problem from error
    schema = dataset.schema
    if not schema.input.can_be_drawn or (schema.classes, len(dataset)) != (
        drawing_schema().classes,
        ROWS[path.name],
    ):
        raise problem
    return dataset
