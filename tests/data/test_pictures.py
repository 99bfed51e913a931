import csv
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.cli import main
from nnplayground.data.images import picture_files
from nnplayground.data.images.morphology import connected_components
from nnplayground.data.images.picture_files import open_picture
from nnplayground.data.images.pictures import read_digits
from tests.handwriting import DIGITS, PAPERS, photograph, strokes_of, written

STRAIGHT = [shape for digit, shape in DIGITS if digit in (1, 4, 7)]
HEIC = b"\0\0\0\x18ftypheic" + bytes(range(256))


def image_of(digit):
    return written(strokes_of(dict(DIGITS)[digit]))


def on_paper(ink, border=40):
    return ImageOps.invert(ImageOps.expand(ink, border))


def assert_shows(picture, *inks):
    found = read_digits(np.asarray(picture))
    assert len(found) == len(inks)
    for digit, ink in zip(found, inks, strict=True):
        (clean,) = read_digits(np.asarray(on_paper(ink)))
        assert np.corrcoef(digit.pixels, clean.pixels)[0, 1] > 0.75


def test_blots_are_those_that_scipy_finds():
    mask = np.random.default_rng(0).random((40, 50)) < 0.4
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    expected = [np.argwhere(labels == label + 1)[:, ::-1].tolist() for label in range(count)]
    assert sorted(blot.tolist() for blot in connected_components(mask)) == sorted(expected)


@pytest.mark.parametrize("paper", PAPERS)
def test_printed_lines_go_and_straight_strokes_stay(paper):
    rng = np.random.default_rng(0)
    for shape in STRAIGHT:
        ink = written(strokes_of(shape))
        assert_shows(photograph([ink], paper, rng), ink)


@pytest.mark.parametrize("border", [0, 2, 8])
def test_a_picture_cut_to_the_ink_keeps_its_bars(border):
    for _, shape in DIGITS[1 + (border < 8) :]:  # a bare 1 cut so close is a black picture
        ink = written(strokes_of(shape))
        assert_shows(on_paper(ink, border), ink)


def test_a_one_that_joins_two_rules_stays():
    picture = Image.new("L", (200, 140), 255)
    draw = ImageDraw.Draw(picture)
    for line in (0, 20, 200, 20), (0, 120, 200, 120), (100, 20, 100, 120):
        draw.line(line, 0, 3)
    assert_shows(picture, written(strokes_of("30 39")))


def test_a_red_margin_and_a_stub_of_a_box_go():
    picture = on_paper(image_of(7)).convert("RGB")
    ImageDraw.Draw(picture).line((60, 0, 66, picture.height), "red", 3)
    ImageDraw.Draw(picture).line((90, 6, picture.width, 4), "black", 4)
    assert_shows(picture, image_of(7))


@pytest.mark.parametrize(
    "print_form",
    [
        lambda draw: draw.rectangle((0, 0, 219, 239), outline=0, width=10),
        lambda draw: draw.rounded_rectangle((25, 25, 195, 215), 20, outline=0, width=3),
        lambda draw: draw.line([(25, 110), (25, 200), (195, 200), (195, 110)], 0, 3),
        lambda draw: draw.line([(30, 20), (33, 220)], 0, 3),
        lambda draw: draw.line([(x, 100 + (x - 110) ** 2 / 2000) for x in range(220)], 0, 2),
    ],
)
def test_thick_open_and_bent_lines_go(print_form):
    for digit in 1, 4, 7:
        picture = Image.new("L", (220, 240), 255)
        print_form(ImageDraw.Draw(picture))
        picture.paste(0, (70, 55), image_of(digit))
        assert_shows(picture, image_of(digit))


def test_a_four_whose_stem_stands_apart_keeps_it():
    ink = written(strokes_of("00 05 45|50 59"))
    (found,) = read_digits(np.asarray(on_paper(ink, 10)))
    assert found.pixels.reshape(16, 16)[-1].max() > 0
    assert (found.pixels > 0).sum() > 45


@pytest.mark.parametrize("paper", PAPERS)
def test_several_digits_come_in_order(paper):
    inks = [image_of(digit) for digit in (4, 1, 7, 5, 0)]
    assert_shows(photograph(inks, paper, np.random.default_rng(1)), *inks)


@pytest.mark.parametrize("digit", [1, 2, 5, 7])
def test_a_digit_with_broken_ink_stays_one(digit):
    ink = np.array(image_of(digit))
    middle = len(ink) // 2
    ink[middle - 4 : middle + 4] = 0
    (found,) = read_digits(on_paper(Image.fromarray(ink)))
    assert found.box[1] < 0.35 < 0.65 < found.box[3]


def test_a_wide_nought_beside_a_narrow_digit_is_not_cut():
    ink = Image.new("L", (170, 80))
    ImageDraw.Draw(ink).ellipse((0, 0, 110, 79), outline=255, width=6)
    ImageDraw.Draw(ink).line((150, 0, 150, 79), 255, 6)
    assert len(read_digits(on_paper(ink))) == 2


def test_digits_that_touch_are_cut_apart():
    zero, sheet = image_of(0), Image.new("L", (400, 130))
    for x in 0, zero.width - 3, 260:
        sheet.paste(255, (x, 0), zero)
    assert_shows(on_paper(sheet), zero, zero, zero)


@pytest.mark.parametrize("paper", ["ruled", "squared", "box"])
def test_empty_lined_paper_has_no_digit(paper):
    assert read_digits(photograph([Image.new("L", (120, 120))], paper, np.random.default_rng(2))) == []


def test_files_are_read_as_they_are_shown(tmp_path):
    ink, exif = image_of(7), Image.Exif()
    grey, exif[0x0112] = on_paper(ink), 6
    grey.rotate(90, expand=True).save(tmp_path / "sideways.jpg", exif=exif)
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 200 + 9000).save(tmp_path / "deep.png")
    for name, shade in ("black.png", 0), ("white.webp", 255):
        Image.merge("LA", [Image.new("L", grey.size, shade), ImageOps.invert(grey)]).save(tmp_path / name)
    grey.convert("CMYK").save(tmp_path / "print.tif")
    grey.convert("1").save(tmp_path / "fax.bmp")
    for path in tmp_path.iterdir():
        assert_shows(open_picture(path), ink)


def test_too_large_a_picture_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(picture_files, "MAX_PICTURE_PIXELS", 1000)
    image_of(7).save(tmp_path / "large.png")
    with pytest.raises(PlaygroundError, match="too large"):
        open_picture(tmp_path / "large.png")


@pytest.mark.parametrize("name", ["photo.HEIC", "photo.jpg", "photo"])
def test_a_heic_photo_gets_advice(tmp_path, capsys, name):
    (tmp_path / name).write_bytes(HEIC)
    assert main(["predict", "draw", str(tmp_path / name)]) == 1
    assert "JPEG" in capsys.readouterr().err
    with pytest.raises(PlaygroundError, match="JPEG"):
        api.build(tmp_path / name)


def test_predict_takes_a_picture_or_a_folder(tmp_path, capsys):
    (tmp_path / "more").mkdir()
    on_paper(image_of(7)).save(tmp_path / "=seven.PNG")
    code = photograph([image_of(digit) for digit in (0, 4, 2)], "squared", np.random.default_rng(0))
    Image.fromarray(code).save(tmp_path / "more" / "code.jpg")
    Image.new("L", (50, 50)).save(tmp_path / "blank.png")
    for name in "cut.png", "._hidden.png", "notes.txt":
        (tmp_path / name).write_bytes((tmp_path / "=seven.PNG").read_bytes()[:200])
    assert main(["predict", "draw", str(tmp_path)]) == 0
    out, notes = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(out)))
    answers = {"'=seven.PNG": "7", "blank.png": "", "cut.png": "", "more/code.jpg": "042"}
    assert {row["file"]: row["prediction"] for row in rows} == answers
    assert float(rows[0]["7"]) > 0.9
    assert "blank.png" in notes
    assert "cut.png" in notes
    assert main(["predict", "draw", str(tmp_path / "=seven.PNG")]) == 0
    assert capsys.readouterr().out.splitlines() == out.splitlines()[:2]
    assert main(["predict", "xor", str(tmp_path)]) == 1
    assert "network for images" in capsys.readouterr().err
