"""Pixel tables and IDX files."""

import gzip
import struct

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.images.pixel_names import named_pixels
from nnplayground.data.images.rasterize import fit_image
from nnplayground.data.new_rows import rows_for
from nnplayground.data.specs import drawing_schema
from nnplayground.data.tables import load_dataset, load_test_set, read_rows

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
    assert (schema.input.kind, schema.classes, schema.input.pixel_range) == (
        "drawing",
        ("0", "1", "2"),
        (paper, ink),
    )
    for found in (dataset, read_rows(path, drawing_schema()), read_rows(path, schema)):
        np.testing.assert_allclose(found.inputs, 2 * INK - 1, atol=2e-4)
        np.testing.assert_array_equal(found.targets.ravel(), LABELS)


@pytest.mark.parametrize("label", [None, 0, 1, 2])
def test_a_single_image_with_or_without_its_label(save, label):
    pixels = 2 * INK[:1] - 1
    rows = read_rows(save(text(pixels) if label is None else text([label], pixels)), drawing_schema())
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
    assert dataset.schema.input.kind == "table"
    np.testing.assert_allclose(dataset.inputs, values, atol=1e-4)


def idx(array):
    return struct.pack(f">3xB{array.ndim}I", array.ndim, *array.shape).replace(b"\0\0\0", b"\0\0\x08", 1) + (
        np.round(array).astype(np.uint8).tobytes()
    )


def test_mnist_is_fitted_to_16_by_16_from_idx_and_from_csv(save):
    images = blots(28)
    path = save(gzip.compress(idx(images * 255)), "t10k-images-idx3-ubyte.gz")
    assert read_rows(path, drawing_schema()).targets is None
    with pytest.raises(PlaygroundError, match=r"labels for .* were not found"):
        load_dataset(path)
    labels = save(idx(LABELS), "t10k-labels.idx1-ubyte")
    table = save(text(LABELS, images.reshape(-1, 784) * 255, separator=","))
    for found in (*map(load_dataset, (path, labels, table)), read_rows(path, drawing_schema())):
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


HEADERS = {
    "pixel0": lambda side: [f"pixel{at}" for at in range(side**2)],
    "pixel1": lambda side: [f"pixel{at + 1}" for at in range(side**2)],
    "pixel 1": lambda side: [f"Pixel {at + 1}" for at in range(side**2)],
    "1x1": lambda side: [f"{y + 1}x{x + 1}" for y, x in np.ndindex(side, side)],
    "V1": lambda side: [f"V{at + 1}" for at in range(side**2)],
}


def named_columns(header, side, label="label", shuffled=False):
    """A file's columns by name, and the inputs that they stand for."""
    images = blots(side)[:6]
    columns = [(label, LABELS[:6])] * bool(label)
    columns += zip(HEADERS[header](side), (255 * images).round().reshape(6, -1).T, strict=True)
    order = np.random.default_rng(0).permutation(len(columns)) if shuffled else range(len(columns))
    inputs = 2 * INK[:6] - 1 if side == 16 else [fit_image(image) for image in images]
    return dict(columns[at] for at in order), inputs


def as_csv(columns):
    return ",".join(columns) + "\n" + text(*columns.values(), separator=",")


@pytest.mark.parametrize(
    ("header", "side", "label", "shuffled"),
    [
        ("pixel0", 28, "label", False),
        ("pixel1", 28, "y", True),
        ("pixel 1", 28, "digit", False),
        ("1x1", 28, "label", True),
        ("V1", 28, "label", True),
        ("pixel0", 16, "y", True),
        ("pixel1", 16, "label", False),
    ],
)
def test_named_pixels_are_the_same_picture_in_training_testing_and_python(
    save, header, side, label, shuffled
):
    columns, inputs = named_columns(header, side, label, shuffled)
    unlabelled, _ = named_columns(header, side, None, not shuffled)
    path, other = save(as_csv(columns)), save(as_csv(unlabelled), "new.csv")
    dataset = load_dataset(path)
    for found in dataset, load_test_set(path, dataset.schema), load_test_set(path, drawing_schema()):
        np.testing.assert_allclose(found.inputs, inputs, atol=1e-4)
        np.testing.assert_array_equal(found.targets.ravel(), LABELS[:6])
    as_array = np.column_stack([columns[name] for name in HEADERS[header](side)])
    for rows in columns, unlabelled, as_array:
        np.testing.assert_allclose(rows_for(dataset.schema, rows, []), inputs, atol=1e-4)
    np.testing.assert_allclose(read_rows(other, dataset.schema).inputs, inputs, atol=1e-4)


@pytest.mark.parametrize(("header", "side"), [("pixel1", 20), ("pixel0", 32), ("1x1", 8)])
def test_named_pixels_of_other_sizes_are_fitted_for_an_image_network(save, header, side):
    columns, inputs = named_columns(header, side)
    found = load_test_set(save(as_csv(columns | {"writer": LABELS[:6] + 7})), drawing_schema())
    np.testing.assert_allclose(found.inputs, inputs, atol=1e-4)
    np.testing.assert_array_equal(found.targets.ravel(), LABELS[:6])
    np.testing.assert_allclose(rows_for(drawing_schema(), columns, []), inputs, atol=1e-4)


@pytest.mark.parametrize(("header", "trained", "given"), [("pixel0", 8, 28), ("V1", 16, 20)])
def test_the_first_pixels_of_a_larger_picture_are_never_taken_for_the_picture(save, header, trained, given):
    schema = load_dataset(save(as_csv(named_columns(header, trained)[0]))).schema
    columns, _ = named_columns(header, given)
    with pytest.raises(PlaygroundError, match=r"trained on smaller ones|256 or 784"):
        read_rows(save(as_csv(columns)), schema)
    with pytest.raises(PlaygroundError, match=r"trained on smaller ones|needs 256"):
        rows_for(schema, columns, [])


def test_pixels_named_by_x_and_y_stay_in_their_order():
    names = [f"x{x}y{y}" for y, x in np.ndindex(16, 16)]
    assert named_pixels(names) == list(range(256))
