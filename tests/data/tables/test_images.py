"""Pixel tables and IDX files."""

import gzip
import struct

import numpy as np
import pytest

from nnplayground import api
from nnplayground.data.dataset import image_schema
from nnplayground.data.images.rasterize import fit_image
from nnplayground.data.tables import load_dataset, load_test_set, read_rows
from nnplayground.errors import PlaygroundError

LABELS = np.arange(30) % 3


def blots(side):
    """Round patches of ink, in greys that 0…255 holds exactly."""
    y, x = np.mgrid[:side, :side] / side
    centres = np.random.default_rng(0).uniform(0.35, 0.65, (len(LABELS), 2))
    return np.array([np.clip(2 - 8 * np.hypot(x - a, y - b), 0, 1) * 255 // 1 / 255 for a, b in centres])


INK = blots(16).reshape(-1, 256)


def text(*parts, separator=" "):
    return "\n".join(separator.join(f"{value:.4f}" for value in row) for row in np.column_stack(parts))


@pytest.mark.parametrize(("paper", "ink"), [(-1, 1), (0, 1), (0, 255), (255, 0)])
@pytest.mark.parametrize("label", ["first", "last", "one-hot"])
def test_pixels_in_any_range_with_the_label_anywhere(save, paper, ink, label):
    pixels = paper + INK * (ink - paper)
    parts = {"first": (LABELS, pixels), "last": (pixels, LABELS), "one-hot": (pixels, np.eye(3)[LABELS])}
    path = save(text(*parts[label]))
    dataset = load_dataset(path)
    schema = dataset.schema
    assert (schema.kind, schema.classes, schema.pixel_range) == ("image", ("0", "1", "2"), (paper, ink))
    for found in (dataset, read_rows(path, image_schema()), read_rows(path, schema)):
        np.testing.assert_allclose(found.inputs, 2 * INK - 1, atol=2e-4)
        np.testing.assert_array_equal(found.targets.ravel(), LABELS)


@pytest.mark.parametrize("label", [None, 0, 1, 2])
def test_a_single_image_with_or_without_its_label(save, label):
    pixels = 2 * INK[:1] - 1
    rows = read_rows(save(text(pixels) if label is None else text([label], pixels)), image_schema())
    np.testing.assert_allclose(rows.inputs, pixels, atol=2e-4)
    np.testing.assert_equal(rows.targets, None if label is None else [[label]])


@pytest.mark.parametrize("kind", ["noise", "shares", "spectra", "flags"])
def test_256_other_measurements_stay_a_table(save, kind):
    random = np.random.default_rng(1)
    values = {
        "noise": random.normal(50, 30, (30, 256)),
        "shares": random.random((30, 256)),
        "spectra": 0.5 + np.cumsum(random.normal(0, 0.005, (30, 256)), axis=1),
        "flags": random.integers(2, size=(30, 256)),
    }[kind]
    dataset = load_dataset(save(text(values, LABELS)))
    assert dataset.schema.kind == "table"
    np.testing.assert_allclose(dataset.inputs, values, atol=1e-4)


def idx(array):
    return struct.pack(f">3xB{array.ndim}I", array.ndim, *array.shape).replace(b"\0\0\0", b"\0\0\x08", 1) + (
        np.round(array).astype(np.uint8).tobytes()
    )


def test_mnist_is_fitted_to_16_by_16_from_idx_and_from_csv(save):
    images = blots(28)
    path = save(gzip.compress(idx(images * 255)), "t10k-images-idx3-ubyte.gz")
    assert read_rows(path, image_schema()).targets is None
    with pytest.raises(PlaygroundError, match=r"labels for .* were not found"):
        load_dataset(path)
    labels = save(idx(LABELS), "t10k-labels.idx1-ubyte")
    table = save(text(LABELS, images.reshape(-1, 784) * 255, separator=","))
    for found in (*map(load_dataset, (path, labels, table)), read_rows(path, image_schema())):
        np.testing.assert_allclose(found.inputs, [fit_image(image) for image in images], atol=1e-4)
        np.testing.assert_array_equal(found.targets.ravel(), LABELS)


def test_idx_files_that_do_not_add_up_are_refused(save):
    save(idx(LABELS[:5]), "labels.idx")
    with pytest.raises(PlaygroundError, match="images and labels differ: 30 and 5"):
        load_dataset(save(idx(blots(8)), "images.idx"))
    with pytest.raises(PlaygroundError, match="cut short"):
        load_dataset(save(idx(blots(8))[:-1], "images.idx"))


@pytest.mark.parametrize("first", [True, False])
def test_an_inked_corner_is_not_taken_for_the_label(save, first):
    pixels = np.round(INK) * 255
    pixels[::2, [0, -1]] = 255
    dataset = load_dataset(save(text(LABELS, pixels) if first else text(pixels, LABELS)))
    np.testing.assert_array_equal(dataset.targets[:, 0], LABELS)


@pytest.mark.parametrize(("shift", "first_class"), [(0, "0"), (3, "1")])
def test_digits_labelled_from_one_become_digits(save, shift, first_class):
    data = api.load("draw").checkpoint.data
    digits, images = data.answers("test")[:200, 0].astype(int), data.inputs("test")[:200]
    lines = [
        f"{(digit + shift) % 10 + 1} " + " ".join(f"{at}:{grey:.1f}" for at, grey in enumerate(image, 1))
        for digit, image in zip(digits, images, strict=True)
    ]
    dataset = load_dataset(save("\n".join(lines)))
    assert dataset.schema.classes[0] == first_class
    few = load_test_set(save("\n".join(lines[:4]), "few"), dataset.schema)
    assert few.targets[:, 0].tolist() == ((digits[:4] + shift) % 10).tolist()
