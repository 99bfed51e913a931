import numpy as np
import pytest
from PIL import Image, ImageDraw

from nnplayground.data.images.pictures import read_digits
from nnplayground.data.images.rasterize import PEN_SHARE, fit_image, ink_strokes

SEVEN = [np.array([[0, 0], [0.7, 0], [0.25, 1]]), np.array([[0.2, 0.5], [0.7, 0.5]])]
TURN = np.linspace(0, 2 * np.pi, 400)
ZERO = [np.column_stack([0.35 + 0.35 * np.cos(TURN), 0.5 + 0.5 * np.sin(TURN)])]
ONE = [np.array([[0.3, 0], [0.3, 1]])]


def drawn(strokes, side=400, size=200, pen=8):
    """Pillow's idea of the same strokes: 0 is paper, 1 is ink."""
    picture = Image.new("L", (side, side))
    draw = ImageDraw.Draw(picture)
    for stroke in strokes:
        points = stroke * size + (side - size) / 2
        draw.line([tuple(point) for point in points], fill=255, width=pen)
        for point in points:
            draw.circle(tuple(point), pen / 2, fill=255)
    return np.asarray(picture) / 255


def read_picture(picture):
    (digit,) = read_digits(picture)
    return digit.pixels


def likeness(first, second):
    return np.corrcoef(first, second)[0, 1]


@pytest.mark.parametrize("strokes", [[], [np.empty((0, 2))]])
def test_no_strokes_give_no_image(strokes):
    assert ink_strokes(strokes) is None


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (300, -5000), (7, 1e7)])
def test_position_and_size_do_not_matter(scale, shift):
    moved = ink_strokes([stroke * scale + shift for stroke in SEVEN])
    np.testing.assert_allclose(moved, ink_strokes(SEVEN), atol=1e-4)


@pytest.mark.parametrize("strokes", [SEVEN, ZERO, ONE])
def test_strokes_match_a_scan_of_the_same_drawing(strokes):
    image = ink_strokes(strokes)
    assert (image.shape, image.dtype, image.min(), image.max()) == ((256,), np.float32, -1, 1)
    assert np.abs(image - fit_image(drawn(strokes, pen=30))).mean() < 0.04


def test_a_straight_line_keeps_the_pens_width():
    ink = (ink_strokes([[[5, 0], [5, 9]]]).reshape(16, 16) + 1) / 2
    assert ink[8].sum() == pytest.approx(PEN_SHARE * 16, abs=0.01)
    np.testing.assert_allclose(2 * ink.T.ravel() - 1, ink_strokes([[[0, 5], [9, 5]]]), atol=1e-5)


def test_a_dot_lands_in_the_middle():
    rows, columns = np.nonzero(ink_strokes([[[40, 3]]]).reshape(16, 16) > 0)
    assert set(rows) == set(columns) == {7, 8}


def test_a_frame_turns_normalising_off():
    image = ink_strokes([[[250, 25], [250, 75]]], frame=(320, 160)).reshape(16, 16)
    rows, columns = np.nonzero(image > 0.5)
    assert set(columns) == {12}
    assert set(rows) == set(range(2, 8))


def test_fitting_crops_keeps_the_aspect_and_averages():
    picture = np.zeros((90, 200))
    picture[10:42, 150:160] = 1  # 32 by 10 becomes 16 by 5, so both edge columns are half covered
    row = [-1] * 5 + [0, 1, 1, 1, 1, 0] + [-1] * 5
    np.testing.assert_allclose(fit_image(picture), row * 16, atol=1e-5)


def test_fitting_a_blank_gives_paper():
    assert (fit_image(np.zeros((5, 9))) == -1).all()


@pytest.mark.parametrize("strokes", [SEVEN, ZERO, ONE])
@pytest.mark.parametrize("pen", [2, 28])
@pytest.mark.parametrize("chalk", [False, True])
def test_a_poor_photo_reads_like_the_strokes(strokes, pen, chalk):
    rng = np.random.default_rng(0)
    ink = drawn(strokes, pen=pen)
    for row, column in rng.integers(0, 80, (6, 2)):
        ink[row : row + 3, 4 * column : 4 * column + 3] = 1
    light = np.linspace(150, 240, 400) * np.where(np.arange(400) > 260, 0.75, 1)[:, None]
    photo = light * (1 - 0.7 * ink) + rng.normal(0, 4, ink.shape)
    assert likeness(read_picture(255 - photo if chalk else photo), ink_strokes(strokes)) > 0.9


@pytest.mark.parametrize("strokes", [SEVEN, ZERO, ONE])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_tiny_picture_cropped_to_the_ink_is_read(strokes, sign):
    image = ink_strokes(strokes)
    assert likeness(read_picture(sign * image.reshape(16, 16)), image) > 0.95


def test_dark_corners_are_not_ink():
    light = 230 - 45 * (np.mgrid[-1:1:400j, -1:1:400j] ** 2).sum(axis=0)
    photo = light * (1 - 0.5 * drawn(SEVEN, pen=3))
    assert likeness(read_picture(photo), ink_strokes(SEVEN)) > 0.9


def test_a_small_digit_in_a_large_photo_is_read():
    photo = np.full((2000, 3000), 230, np.uint8)
    photo[300:700, 2200:2600] -= (180 * drawn(SEVEN, size=300, pen=5)).astype(np.uint8)
    assert likeness(read_picture(photo), ink_strokes(SEVEN)) > 0.9


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((0, 0)),
        np.zeros((30, 30)),
        np.full((1, 700), 255),
        np.linspace(100, 250, 300) + np.random.default_rng(0).normal(0, 5, (200, 300)),
    ],
)
def test_blank_paper_has_no_digit(picture):
    assert read_digits(picture) == []
